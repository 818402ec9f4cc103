//! Workspaces as pnpm, yarn and uv really install them, where one package uses another.

use precedent_tests::{Project, toolchain};
use serde_json::json;

use crate::generation::generate;
use crate::stack::Stack;

const MONEY: &str = "class Money {\n  constructor(cents) {\n    this.cents = cents;\n  }\n}\n";
const SHIPPING: &str = "/** @param {Money} total */\nfunction shipping(total) {\n  \
    return new Money(total.cents >= 5000 ? 0 : 499);\n}\n";

fn javascript_workspace(runner: &str, module_type: &str, money: &str, shipping: &str) -> Project {
    let link = format!("link:{}", toolchain::installed("node_modules").join(runner));
    let cart = json!({
        "name": "@shop/cart", "type": module_type, "scripts": { "test": runner },
        "dependencies": { "@shop/money": "workspace:*" }, "devDependencies": { runner: link },
    });
    let sibling = json!({ "name": "@shop/money", "type": module_type, "exports": "./src/index.js" });
    Project::new(&[
        ("package.json", r#"{"private": true, "workspaces": ["packages/*"]}"#),
        ("packages/cart/package.json", &cart.to_string()),
        ("packages/cart/src/shipping.js", shipping),
        ("packages/money/package.json", &sibling.to_string()),
        ("packages/money/src/index.js", money),
    ])
}

/// `run` is the package manager's way to run the package's tests.
fn assert_tested(project: &Project, source: &str, sibling: &str, run: &[&str]) {
    let generation = generate(project, &[source], 0);
    let code = generation.code_for(source);
    assert!(code.contains(sibling) && !code.contains("money/src"), "{code}");
    project.run(run).assert_code(0);
    project.write(source, project.read(source).replace("499", "599"));
    project.run(run).assert_code(1);
}

#[test]
fn pnpm() {
    let shipping =
        format!("import {{ Money }} from '@shop/money';\n{}", SHIPPING.replace("function", "export function"));
    let mut project = javascript_workspace("vitest", "module", &format!("export {MONEY}"), &shipping);
    project.write("pnpm-workspace.yaml", "packages: [packages/*]\n");
    project.write("package.json", r#"{"private": true, "scripts": {"test": "jest"}}"#);
    project.write("vitest.config.js", "throw new Error('not the config of the package');\n");
    project.write("packages/cart/vitest.config.js", "export default { test: { include: ['checks/*.test.js'] } };\n");
    project.set_env("HOME", project.outside("home"));
    // Without its install script, it is a shell script with no first line.
    let pnpm = toolchain::installed("node_modules").join(".bin/pnpm");
    project.run(&["/bin/sh", pnpm.as_str(), "install", "--offline"]).assert_code(0);
    assert_tested(
        &project,
        "packages/cart/src/shipping.js",
        "'@shop/money'",
        &["/bin/sh", pnpm.as_str(), "--filter", "cart", "test"],
    );
}

#[test]
fn yarn() {
    let shipping = format!("const {{ Money }} = require('@shop/money');\n{SHIPPING}module.exports = {{ shipping }};\n");
    let mut project =
        javascript_workspace("jest", "commonjs", &format!("{MONEY}module.exports = {{ Money }};\n"), &shipping);
    project.write(".yarnrc.yml", "nodeLinker: node-modules\nenableTelemetry: false\nenableImmutableInstalls: false\n");
    project.set_env("HOME", project.outside("home"));
    let yarn = toolchain::installed("node_modules").join(".bin/yarn");
    project.run(&[yarn.as_str(), "install"]).assert_code(0);
    // yarn makes no command of a package that is linked.
    let run = ["node_modules/jest/bin/jest.js", "--rootDir", "packages/cart"];
    assert_tested(&project, "packages/cart/src/shipping.js", "'@shop/money'", &run);
}

#[test]
fn uv() {
    let manifest = |name: &str, rest: &str| {
        format!(
            "[build-system]\nrequires = ['uv_build']\nbuild-backend = 'uv_build'\n[project]\nname = '{name}'\nversion = '1'\n{rest}"
        )
    };
    let shipping = "from money import Money\n\n\ndef shipping(total: Money) -> Money:\n    return Money(0 if total.cents >= 5000 else 499)\n";
    let mut project = Project::new(&[
        (
            "pyproject.toml",
            "[tool.uv.workspace]\nmembers = ['packages/*']\n[tool.uv.sources]\nmoney = { workspace = true }\n",
        ),
        ("packages/cart/pyproject.toml", &manifest("cart", "dependencies = ['money']\n")),
        ("packages/cart/src/cart/__init__.py", ""),
        ("packages/cart/src/cart/shipping.py", shipping),
        ("packages/money/pyproject.toml", &manifest("money", "")),
        (
            "packages/money/src/money/__init__.py",
            "from dataclasses import dataclass\n\n\n@dataclass\nclass Money:\n    cents: int\n",
        ),
    ]);
    project.set_env("UV_CACHE_DIR", project.outside("uv"));
    let [uv, python] = ["uv", "python"].map(|program| toolchain::installed(".venv").join("bin").join(program));
    project.run(&[uv.as_str(), "sync", "--offline", "--all-packages", "--python", python.as_str()]).assert_code(0);
    // pytest comes from the toolchain, so that nothing is fetched.
    let site =
        |python: &str| project.run(&[python, "-c", "import site; print(site.getsitepackages()[0], end='')"]).stdout;
    project.write(&format!("{}/toolchain.pth", site(".venv/bin/python")), site(python.as_str()));
    let run = [uv.as_str(), "run", "--no-sync", "python", "-m", "pytest", "packages/cart"];
    assert_tested(&project, "packages/cart/src/cart/shipping.py", "from money import Money", &run);
}

#[test]
fn an_active_environment_and_poetrys_are_found() {
    let (mut project, _) = Stack::Pytest.project_with_clamp();
    let environment = project.outside("elsewhere").join("venv");
    fs_err::rename(project.path(".venv"), &environment).unwrap();
    let finds_it = |project: &Project| project.precedent(&["doctor"]).stdout.contains(environment.as_str());
    assert!(!finds_it(&project));

    // All that is asked of Poetry is `poetry env info --path`.
    let tools = project.outside("tools");
    project.write("../tools/poetry", format!("#!/bin/sh\n[ \"$*\" = 'env info --path' ] && echo '{environment}'\n"));
    project.run(&["/bin/chmod", "+x", "../tools/poetry"]).assert_code(0);
    project.set_env("PATH", format!("{tools}:{}", std::env::var("PATH").unwrap()));
    project.write("poetry.lock", "");
    assert!(finds_it(&project));

    project.remove("poetry.lock");
    project.set_env("VIRTUAL_ENV", &environment);
    assert!(finds_it(&project));
}
