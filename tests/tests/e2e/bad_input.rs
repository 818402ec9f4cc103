//! Bad input gets one clear message and the documented exit code, and one bad file does not stop the rest.

use precedent_tests::{Changes, Output, Project};

use crate::generation::{generate, list, text};
use crate::stack::{CLAMP_FAULT, Stack};

on_each_stack!(
    a_broken_manifest,
    a_missing_runner,
    a_declared_dependency_that_is_not_installed,
    bad_files_are_named_and_the_others_go_on,
);

/// `generate-tests` ends with this code and a message that holds these words, and changes none of the user's files.
#[track_caller]
fn assert_stops(project: &Project, args: &[&str], code: i32, words: &[&str]) -> Output {
    let before = project.snapshot();
    let output = project.precedent(&[&["generate-tests"], args].concat());
    output.assert_code(code);
    for word in words {
        output.assert_stderr(word);
    }
    assert!(!output.stderr.contains("panicked"), "{output}");
    assert_eq!(project.changes_since(&before), Changes::default(), "{output}");
    output
}

/// As `assert_stops`, for what is plain before any work begins: there is no result, and no store either.
#[track_caller]
fn assert_refuses(project: &Project, args: &[&str], code: i32, words: &[&str]) {
    let output = assert_stops(project, args, code, words);
    assert_eq!(output.stdout, "", "{output}");
    assert!(!project.path(".precedent").exists(), "a store was made: {output}");
}

#[test]
fn a_missing_path() {
    let stack = Stack::Vitest;
    let (project, source) = stack.project_with_clamp();
    let missing = stack.source("nowhere");
    assert_refuses(&project, &[&source, &missing], 2, &[&missing]);
    project.precedent(&["learn-patterns", "nowhere"]).assert_code(2).assert_stderr("nowhere");
}

#[test]
fn an_unsupported_language() {
    let project = Project::vitest(&[("src/main.go", "package main\n")]);
    assert_refuses(&project, &["src/main.go"], 2, &["src/main.go", "TypeScript", "Python"]);
}

#[test]
fn a_flag_out_of_range() {
    let (project, source) = Stack::Vitest.project_with_clamp();
    assert_refuses(&project, &[&source, "--coverage-target", "101"], 2, &["target", "100"]);
    assert_refuses(&project, &[&source, "--framework", "tape"], 2, &["tape", "vitest"]);
}

#[test]
fn a_broken_precedent_toml() {
    let (project, source) = Stack::Pytest.project_with_clamp();
    for (content, cause) in [("seed = = 1", "seed"), ("seed = 'one'", "seed"), ("sead = 1", "sead")] {
        project.write("precedent.toml", content);
        assert_refuses(&project, &[&source], 2, &["precedent.toml", cause]);
    }
}

fn a_broken_manifest(stack: Stack) {
    let (project, source) = stack.project_with_clamp();
    let (manifest, content) = stack.pick(("package.json", "{ \"name\": "), ("pyproject.toml", "[project\nname ="));
    project.write(manifest, content);
    assert_refuses(&project, &[&source], 2, &[manifest]);
}

#[test]
fn a_broken_vitest_config() {
    let (project, source) = Stack::Vitest.project_with_clamp();
    for content in ["export default { test: {", "throw new Error('no such preset');\n"] {
        project.write("vitest.config.ts", content);
        assert_stops(&project, &[&source], 2, &["vitest.config.ts"]);
    }
}

fn a_missing_runner(stack: Stack) {
    let (mut project, source) = stack.project_with_clamp();
    match stack {
        Stack::Vitest => {
            project.write("package.json", r#"{ "name": "fixture", "type": "module" }"#);
            project.remove("node_modules/.bin/vitest");
            project.remove("node_modules/vitest");
        }
        Stack::Pytest => {
            project.remove(".venv");
            project = project.with_empty_venv();
        }
    }
    assert_stops(&project, &[&source], 3, &stack.pick(["npm install", "vitest"], ["pip install", "pytest"]));
}

#[test]
fn a_runner_that_is_too_old() {
    let project = Project::new(&[
        ("package.json", r#"{ "scripts": { "test": "jest" } }"#),
        ("src/half.js", "exports.half = (whole) => whole / 2;\n"),
        ("node_modules/jest/package.json", r#"{ "version": "24.9.0", "bin": "package.json" }"#),
    ]);
    assert_refuses(&project, &["src"], 3, &["jest 24.9.0", "jest@latest"]);
}

#[test]
fn no_node_modules() {
    let (project, source) = Stack::Vitest.project_with_clamp();
    project.remove("node_modules");
    assert_refuses(&project, &[&source], 3, &["npm install"]);
}

fn a_declared_dependency_that_is_not_installed(stack: Stack) {
    let (project, source) = stack.project_with_clamp();
    let (manifest, anchor, declaration, import) = stack.pick(
        ("package.json", "\"private\"", "\"dependencies\": { \"absentlib\": \"1\" },\n", "import 'absentlib';\n"),
        ("pyproject.toml", "version =", "dependencies = [\"absentlib\"]\n", "import absentlib\n"),
    );
    project.write(manifest, project.read(manifest).replace(anchor, &format!("{declaration}{anchor}")));
    project.write(&source, format!("{import}{}", stack.clamp()));
    assert_stops(&project, &[&source], 3, &["absentlib", stack.pick("npm install", "pip install")]);
}

fn bad_files_are_named_and_the_others_go_on(stack: Stack) {
    let (project, good) = stack.project_with_clamp();
    let (garbled, failing) = (stack.source("garbled"), stack.source("failing"));
    project
        .write(&garbled, stack.pick("export function broken(a: {\n  return ((;\n", "def broken(a:\n    return ((\n"));
    let raise = stack.pick("throw new Error('no licence key');\n", "raise RuntimeError('no licence key')\n");
    project.write(&failing, format!("{}{raise}", stack.clamp()));
    let eager = stack.source("eager");
    let work =
        stack.pick("(await import('node:fs')).writeFileSync('made.txt', '');\n", "open('made.txt', 'w').close()\n");
    project.write(&eager, format!("{}{work}", stack.clamp()));
    let (red_file, red_test) = stack.pick(
        ("src/old.test.ts", "import { expect, it } from 'vitest';\nimport { clamp } from './limits';\nit('is red', () => expect(clamp(3)).toBe(99));\n"),
        ("tests/test_old.py", "from app.limits import clamp\n\ndef test_red():\n    assert clamp(3) == 99\n"),
    );
    project.write(red_file, red_test);

    let generation = generate(&project, &["src"], 0);
    for (source, cause) in [(&garbled, "parse"), (&failing, "no licence key"), (&eager, "importing it tried to change")]
    {
        let skip = generation.skip_of(source);
        assert!(skip["isFailure"] == true && text(&skip["reason"]).contains(cause), "{skip}");
    }
    generation.assert_catches(&project, &good, &[CLAMP_FAULT]);

    let nothing_testable = generate(&project, &[&garbled], 1);
    assert!(list(&nothing_testable.report["tests"]).is_empty());
}
