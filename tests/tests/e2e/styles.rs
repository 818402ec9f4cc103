//! One source gets the tests that each of three teams would write. `UPDATE_SNAPSHOTS=1` writes the snapshots anew.

use camino::Utf8Path;

use crate::generation::generate;
use crate::stack::Stack;

/// `marks` are the habits that no new snapshot may lose.
fn check(stack: Stack, style: &str, expected_file: &str, marks: &[&str]) {
    let sources = format!("fixtures/styles/{}", stack.pick("javascript", "python"));
    let project = stack.project().with_folder(&sources).with_folder(&format!("fixtures/styles/{style}"));
    let source = stack.pick("src/fees.js", "src/app/fees.py");
    let generation = generate(&project, &[source], 0);
    let code = generation.code_for(source);

    assert_eq!(generation.file_for(source), expected_file);
    marks.iter().for_each(|mark| assert!(code.contains(mark), "no {mark:?} in:\n{code}"));
    generation.assert_catches(&project, source, &[(">= 5000", "> 5000")]);
    let snapshot = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/styles/{style}.snap"));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs_err::write(&snapshot, code).unwrap();
    }
    let stored = fs_err::read_to_string(&snapshot).unwrap();
    assert!(code == stored, "{snapshot} differs. If this is right, run with UPDATE_SNAPSHOTS=1:\n{code}");
}

#[test]
fn flat_vitest_with_an_alias_and_prettier() {
    let marks = ["from \"#shop/fees.js\"\n", "\ntest(\"shippingFee ", "\n\texpect(", ".toEqual(499)\n"];
    check(Stack::Vitest, "vitest-flat", "src/fees.spec.js", &marks);
}

#[test]
fn nested_mocha_with_should() {
    let marks =
        ["\ndescribe('fees', function () {\n    describe(", "\n        it(", ".should.equal(499);", "should();"];
    check(Stack::Vitest, "mocha-should", "test/fees.js", &marks);
}

#[test]
fn mocha_suites_with_nodes_assert() {
    let marks =
        ["import assert from 'node:assert/strict';", "\nsuite('shippingFee', () => {\n  test(", "assert.equal("];
    check(Stack::Vitest, "mocha-tdd", "src/__tests__/fees-test.js", &marks);
}

#[test]
fn annotated_pytest_functions() {
    let marks = ["from __future__ import annotations", "from app.fees import ", "\ndef test_", ") -> None:"];
    check(Stack::Pytest, "pytest-typed", "tests/test_fees.py", &marks);
}

#[test]
fn pytest_classes_beside_the_source() {
    let marks = ["from app import fees\n", "\nclass TestShippingFee:", "assert fees.shipping_fee("];
    check(Stack::Pytest, "pytest-classes", "src/app/fees_test.py", &marks);
}

#[test]
fn unittest_cases() {
    let marks = ["(unittest.TestCase):", "self.assertEqual(", "with self.assertRaisesRegex(ValueError, 'total must"];
    check(Stack::Pytest, "unittest", "src/app/tests/test_fees.py", &marks);
}

#[test]
fn use_strict_and_a_namespace_import_of_assert_are_followed() {
    let team = "'use strict';\nimport * as assert from 'node:assert';\nimport { it } from 'vitest';\n\nit('adds', () => {\n  assert.equal(1 + 1, 2);\n});\n";
    let project = Stack::Vitest
        .project()
        .with_files(&[("src/half.js", "export const half = (whole) => whole / 2;\n"), ("src/sum.test.js", team)]);
    let generation = generate(&project, &["src/half.js"], 0);
    let code = generation.code_for("src/half.js");
    assert!(code.contains("today.\n'use strict';\n\nimport * as assert from 'node:assert';"), "{code}");
}
