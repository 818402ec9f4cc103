//! A new file lands where the team would put it. The example covers `__tests__` and a flat `tests`.

use crate::generation::{assert_green, generate};
use crate::stack::{CLAMP_FAULT, Stack};

on_each_stack!(in_a_mirrored_tree, two_modules_of_one_name);

/// The team tests `orders/tax` in the file `existing`, so the tests of `stock/limits` belong in `expected`.
fn check(stack: Stack, existing: &str, import_from: &str, expected: &str) {
    let tax = stack.pick(
        "export function tax(net: number): number {\n  return net / 5;\n}\n",
        "def tax(net: int) -> float:\n    return net / 5\n",
    );
    let test = stack.pick(
        "import { expect, it } from 'vitest';\nimport { tax } from 'FROM';\n\nit('is a fifth', () => {\n  expect(tax(10)).toBe(2);\n});\n",
        "from FROM import tax\n\n\ndef test_tax_is_a_fifth():\n    assert tax(10) == 2\n",
    );
    let source = stack.source("stock/limits");
    let project = stack.project().with_files(&[
        (&stack.source("orders/tax"), tax),
        (existing, &test.replace("FROM", import_from)),
        (&source, stack.clamp()),
    ]);
    if stack == Stack::Pytest {
        project.write("src/app/orders/__init__.py", "");
        project.write("src/app/stock/__init__.py", "");
    }

    assert_eq!(generate(&project, &[&source], 0).file_for(&source), expected);
    assert_green(&project, &[existing, expected]);
}

#[test]
fn beside_the_source() {
    check(Stack::Vitest, "src/orders/tax.spec.ts", "./tax", "src/stock/limits.spec.ts");
}

fn in_a_mirrored_tree(stack: Stack) {
    match stack {
        Stack::Vitest => check(stack, "tests/orders/tax.test.ts", "../../src/orders/tax", "tests/stock/limits.test.ts"),
        Stack::Pytest => check(stack, "tests/orders/test_tax.py", "app.orders.tax", "tests/stock/test_limits.py"),
    }
}

#[test]
fn in_the_test_folder_above() {
    let test = "from app.limits import clamp\n\n\ndef test_keeps_1():\n    assert clamp(1) == 1\n";
    let (source, project) = ("src/app/helpers/caps.py", Stack::Pytest.project_with_clamp().0);
    let project = project.with_files(&[("src/app/tests/test_limits.py", test), (source, Stack::Pytest.clamp())]);
    // Where case does not count, this has the plainest name.
    project.write("src/app/tests/test_Caps.py", "");

    assert_eq!(generate(&project, &[source], 0).file_for(source), "src/app/tests/test_helpers_caps.py");
}

/// The second has only an `async` function.
fn two_modules_of_one_name(stack: Stack) {
    let (orders, stock) = (stack.source("orders/limits"), stack.source("stock/limits"));
    let later = stack.clamp().replace("10", "70").replace("def ", "async def ").replace("function", "async function");
    let later = later.replace("): number", "): Promise<number>");
    let project = stack.project().with_files(&[(&orders, stack.clamp()), (&stock, &later)]);
    let generation = generate(&project, &["src"], 0);

    // Together, since pytest refuses two test modules of one name.
    assert_green(&project, &[generation.file_for(&orders), generation.file_for(&stock)]);
    generation.assert_catches(&project, &orders, &[CLAMP_FAULT]);
    generation.assert_catches(&project, &stock, &[("return 70", "return 71")]);
}

#[test]
fn a_module_named_tests_is_no_model() {
    let (project, source) = Stack::Pytest.project_with_clamp();
    project.write("src/app/tests.py", "def test_odd(value):\n    assert value >= 0\n    return value % 2 == 1\n");
    assert_eq!(generate(&project, &[&source], 0).file_for(&source), "tests/test_limits.py");
}

#[test]
fn with_no_tests_a_file_goes_where_jest_looks() {
    let project = Stack::Vitest.project().with_files(&[
        ("package.json", r#"{ "scripts": { "test": "jest" } }"#),
        ("jest.config.js", "module.exports = { testMatch: ['<rootDir>/checks/**/*-@(spec|check).[jt]s?(x)'] };"),
        ("src/half.js", "exports.half = (amount) => amount / 2;\n"),
    ]);

    assert_eq!(generate(&project, &["src/half.js"], 0).file_for("src/half.js"), "checks/half-spec.js");
}
