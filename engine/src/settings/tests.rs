//! Tests of settings.

use camino::Utf8Path;

use super::*;
use crate::sandbox::Grant;

/// The settings of the vitest package `shop`, under these files of the root and of the package.
fn load(root_file: &str, package_file: &str, overrides: Overrides) -> Result<Settings> {
    let dir = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(dir.path()).unwrap();
    fs_err::create_dir(root.join("shop")).unwrap();
    for (path, text) in [
        ("package.json", r#"{ "workspaces": ["shop"] }"#),
        ("shop/package.json", r#"{ "name": "shop", "devDependencies": { "vitest": "3" } }"#),
        ("shop/cart.ts", "export const size = 1"),
        ("precedent.toml", root_file),
        ("shop/precedent.toml", package_file),
    ] {
        fs_err::write(root.join(path), text).unwrap();
    }
    let workspace = Workspace::discover(root).unwrap();
    let package = workspace.package_of("shop/cart.ts".into()).unwrap();
    Settings::load(&workspace, package, &GenerateOptions { overrides, ..Default::default() })
}

fn problem(outcome: Result<Settings>) -> String {
    match outcome {
        Err(Error::Input(message)) => message,
        other => panic!("expected bad input, got {other:?}"),
    }
}

#[test]
fn empty_files_leave_the_defaults() {
    let settings = load("", "", Overrides::default()).unwrap();

    assert_eq!((settings.framework, settings.seed, settings.budget.as_secs()), (Framework::Vitest, 0, 120));
    assert_eq!((settings.coverage_target, settings.max_tests_per_function), (None, None));
    assert!(settings.edge_cases && settings.boundary_tests && !settings.sandbox.disabled);
}

#[test]
fn a_flag_beats_the_package_which_beats_the_root() {
    let flags = Overrides { seed: Some(3), ..Default::default() };

    let settings = load("seed = 1\nbudget = 10\ncoverage-target = 92.5", "seed = 2\nbudget = 20", flags).unwrap();

    assert_eq!((settings.seed, settings.budget.as_secs(), settings.coverage_target), (3, 20, Some(92.5)));
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let settings = load("\u{feff}seed = 7\r\n\tedge-cases = false\r\n", "", Overrides::default()).unwrap();

    assert_eq!((settings.seed, settings.edge_cases), (7, false));
}

#[test]
fn grants_add_up_and_paths_start_at_their_file() {
    let root = "[sandbox]\nenv = { TZ = 'UTC', PORT = 1 }\nallow = ['localhost:5432']";
    let package = "[sandbox]\nenv = { PORT = 2 }\nallow = ['data']";

    let sandbox = load(root, package, Overrides::default()).unwrap().sandbox;

    assert_eq!(Vec::from_iter(sandbox.env), [("PORT".into(), "2".into()), ("TZ".into(), "UTC".into())]);
    assert!(matches!(
        &sandbox.allow[..],
        [Grant::LocalPort(5432), Grant::Path(path)] if path.is_absolute() && path.ends_with("shop/data")
    ));
}

#[test]
fn a_list_of_names_passes_on_the_variables_that_are_set() {
    let sandbox = load("sandbox.env = ['PATH', 'PRECEDENT_UNSET']", "", Overrides::default()).unwrap().sandbox;

    assert_eq!(Vec::from_iter(sandbox.env), [("PATH".into(), std::env::var("PATH").unwrap())]);
}

#[test]
fn a_framework_of_the_other_language_is_ignored_in_a_file_and_refused_as_a_flag() {
    let flags = Overrides { framework: Some(Framework::Pytest), ..Default::default() };

    assert_eq!(
        load("framework = 'jest'", "framework = 'pytest'", Overrides::default()).unwrap().framework,
        Framework::Jest
    );
    assert!(problem(load("", "", flags)).starts_with("--framework pytest cannot test the package shop"));
}

#[test]
fn a_broken_file_is_named_with_the_key_and_the_fix() {
    for (text, expected) in [
        ("seed = 1\nbudget =", "line 2, which sets budget, is not valid TOML"),
        ("coverage_target = 80", "unknown key `coverage_target`; write it `coverage-target`"),
        ("colour = true", "unknown key `colour`; remove it, or use one of: framework,"),
        ("[sandbox]\nseed = 1", "unknown key `sandbox.seed`; move it above [sandbox]"),
        ("coverage-target = 101", "`coverage-target` must be a percentage"),
        ("coverage-target = nan", "`coverage-target` must be a percentage"),
        ("max-tests-per-function = 0", "`max-tests-per-function` must be a whole number of at least 1"),
        ("budget = -1", "`budget` must be a whole number of seconds"),
        ("edge-cases = 'no'", "`edge-cases` must be true or false"),
        ("framework = 'ava'", r#"`framework` must be "vitest""#),
        ("sandbox.env = ['A=1']", "`sandbox.env` must be a list of names"),
        ("sandbox.allow = 'data'", "`sandbox.allow` must be a list"),
        ("sandbox.allow = ['db.example:5432']", r#"`sandbox.allow` holds "db.example:5432", but only a port"#),
    ] {
        let message = problem(load("", text, Overrides::default()));
        assert!(message.starts_with(&format!("shop/precedent.toml: {expected}")), "{text}: {message}");
    }
}

#[test]
fn a_flag_out_of_range_is_named() {
    let flags = Overrides { budget: Some(u64::MAX), ..Default::default() };

    assert!(problem(load("", "", flags)).starts_with("--budget must be a whole number of seconds"));
}
