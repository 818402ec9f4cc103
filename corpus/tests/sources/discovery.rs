//! Roots, packages, roles and import resolution.

use precedent_corpus::source::Sources;
use precedent_corpus::workspace::{Framework, Workspace};

use crate::{Project, check_rows};

#[test]
fn the_tests_own_requirements_make_no_root() {
    let project = Project::new(&[("pyproject.toml", ""), ("tests/requirements.txt", ""), ("tests/test_a.py", "")]);
    assert_eq!(Workspace::discover(&project.path("tests/test_a.py")).unwrap().root, project.path(""));
}

#[test]
fn finds_the_root_and_each_package_from_inside_one() {
    let project = Project::new(&[
        ("package.json", r#"{"workspaces": ["packages/*"], "devDependencies": {"vitest": "3"}}"#),
        ("packages/a/package.json", r#"{"name": "a", "type": "module"}"#),
        ("packages/a/src/x.ts", ""),
        (
            "packages/b/package.json",
            r#"{"scripts": {"test": "tsc && TZ=UTC mocha -r ts-node/register --watch test/*.ts"}}"#,
        ),
        ("packages/c/package.json", r#"{"jest": {"rootDir": "src"}}"#),
        ("tools/x.py", ""),
    ]);
    let workspace = Workspace::discover(&project.path("packages/a/src/x.ts")).unwrap();
    assert_eq!(workspace.root, project.path(""));
    let found: Vec<_> = workspace.packages.iter().map(|package| (package.dir.as_str(), package.framework)).collect();
    let expected = [
        ("", Framework::Vitest),
        ("", Framework::Pytest),
        ("packages/a", Framework::Vitest),
        ("packages/b", Framework::Mocha),
        ("packages/c", Framework::Jest),
    ];
    assert_eq!(found, expected);
    assert!(workspace.packages[2].is_esm);
    assert_eq!(workspace.packages[3].runner_args, ["-r", "ts-node/register"]);
    assert_eq!(workspace.packages[3].runner_env, [("TZ".into(), "UTC".into())]);
}

#[test]
fn gives_each_file_its_role() {
    let rows = [
        ("src/a.ts", "Source"),
        ("src/a.js", "Excluded"),
        ("src/a.d.ts", "Excluded"),
        ("src/a.test.ts", "Test"),
        ("src/__tests__/factories.ts", "Support"),
        ("src/lib.min.js", "Excluded"),
        ("src/api.generated.ts", "Excluded"),
        ("dist/a.js", "Excluded"),
        ("dist/a.test.js", "Excluded"),
        ("src/a.test.js", "Excluded"),
        ("vitest.config.ts", "Excluded"),
        ("ignored/b.ts", "unlisted"),
        ("node_modules/x/index.js", "unlisted"),
        ("env/lib/x.py", "unlisted"),
        ("shop/cart.py", "Source"),
        ("tests/test_cart.py", "Test"),
        ("tests/conftest.py", "Support"),
    ];
    let project = Project::new(&[("package.json", "{}"), (".gitignore", "ignored/"), ("env/pyvenv.cfg", "")]);
    rows.iter().for_each(|(path, _)| project.write(path, ""));
    let workspace = project.workspace();
    check_rows(&rows, |path| {
        let role = workspace.file(path.into()).map_or("unlisted".into(), |file| format!("{:?}", file.role));
        role.split('(').next().unwrap().into()
    });
}

#[test]
fn a_broken_config_stops_only_its_package() {
    let project = Project::new(&[
        ("pnpm-workspace.yaml", ""),
        ("a/package.json", "{"),
        ("b/package.json", "{}"),
        ("b/tsconfig.json", "{ // comments are fine\n}"),
        ("c/pyproject.toml", "\n[project"),
        ("d/package.json", "{}"),
        ("d/tsconfig.json", "{ nope"),
    ]);
    let workspace = project.workspace();
    let culprits = workspace.packages.iter().filter_map(|package| package.broken.as_ref().map(ToString::to_string));
    let culprits: Vec<_> = culprits.map(|message| message.split(" is not valid").next().unwrap().to_owned()).collect();
    assert_eq!(culprits, ["a/package.json", "c/pyproject.toml", "d/tsconfig.json"]);
}

#[test]
fn resolves_javascript_specifiers_to_sources() {
    let project = Project::new(&[
        ("package.json", r#"{"workspaces": ["p/*"]}"#),
        ("base.json", r#"{"compilerOptions": {"baseUrl": ".", "paths": {"@app/*": ["p/app/src/*"]}}}"#),
        ("p/app/package.json", r#"{"name": "app"}"#),
        ("p/app/tsconfig.json", r#"{"extends": "../../base.json"}"#),
        (
            "p/app/jest.config.js",
            "module.exports = { rootDir: 'src', moduleNameMapper: { '^#(.*)$': '<rootDir>/$1' } }",
        ),
        ("p/app/vite.config.ts", "export default { resolve: { alias: { '~': resolve(__dirname, 'src') } } }"),
        ("p/app/src/main.ts", ""),
        ("p/app/src/cart.ts", ""),
        ("p/app/src/tax/index.ts", ""),
        ("p/money/package.json", r#"{"name": "@shop/money", "main": "dist/index.js"}"#),
        ("p/money/dist/index.js", ""),
        ("p/money/src/index.ts", ""),
    ]);
    let workspace = project.workspace();
    let sources = Sources::new(&workspace);
    let rows = [
        ("./cart.js", "p/app/src/cart.ts"),
        ("./tax", "p/app/src/tax/index.ts"),
        ("@app/cart", "p/app/src/cart.ts"),
        ("#cart", "p/app/src/cart.ts"),
        ("~/tax", "p/app/src/tax/index.ts"),
        ("@shop/money", "p/money/src/index.ts"),
        ("../../money/dist/index.js", "p/money/src/index.ts"),
        ("node:fs", ""),
        ("react", ""),
    ];
    check_rows(&rows, |specifier| {
        sources.resolve("p/app/src/main.ts".into(), specifier).file.unwrap_or_default().into()
    });
}

#[test]
fn python_names_start_below_src() {
    let project =
        Project::new(&[("pyproject.toml", ""), ("src/corp/shop/cart.py", ""), ("src/corp/shop/types.py", "")]);
    let workspace = project.workspace();
    let sources = Sources::new(&workspace);
    let cart = "src/corp/shop/cart.py".into();
    assert_eq!(sources.dotted_name(cart), "corp.shop.cart");
    assert_eq!(sources.resolve(cart, ".types").specifier, "corp.shop.types");
    assert_eq!(sources.resolve(cart, "types").file, None);
}
