//! `check` refuses each kind of worthless test, and no good one. A fixture's comments say what each line must get.

use std::collections::BTreeSet;

use precedent_tests::{Changes, Project};
use serde_json::Value;

use crate::generation::{list, number, text};
use crate::stack::Stack;

on_each_stack!(refuses_each_kind_of_worthless_test, passes_good_tests_and_measures_them, refuses_a_syntax_error);

fn test_file(stack: Stack, name: &str) -> String {
    stack.pick(format!("test/{name}.test.ts"), format!("tests/test_{name}.py"))
}

fn check(project: &Project, args: &[&str], code: i32) -> Vec<Value> {
    let before = project.snapshot();
    let report = project.precedent(&[&["check", "--json"], args].concat()).assert_code(code).json();
    assert_eq!(project.changes_since(&before), Changes::default());
    let files = list(&report["files"]).to_vec();
    files.iter().for_each(|file| assert_as_commented(project, file));
    files
}

fn assert_as_commented(project: &Project, file: &Value) {
    let source = project.read(text(&file["testFile"]));
    for (key, comment) in [("problems", " refused: "), ("warnings", " warned: ")] {
        let lines = (1..).zip(source.lines());
        let wanted: BTreeSet<_> =
            lines.filter_map(|(at, line)| Some((Some(at), line.split_once(comment)?.1))).collect();
        let found: BTreeSet<_> = list(&file[key]).iter().map(|it| (it["line"].as_u64(), text(&it["kind"]))).collect();
        assert_eq!(found, wanted, "{file:#}");
        let names_its_test = |it: &Value| it["test"].is_string() || it["kind"] == "syntax-error";
        assert!(list(&file[key]).iter().all(names_its_test), "{file:#}");
    }
}

fn refuses_each_kind_of_worthless_test(stack: Stack) {
    let paths = ["worthless", "mocked", "silent", "skipped", "flaky"].map(|name| test_file(stack, name));
    let args: Vec<_> = paths.iter().map(String::as_str).chain(["--no-mutants"]).collect();
    let files = check(&stack.fixture(&["check"]), &args, 1);
    assert!(files.len() == paths.len() && files.iter().all(|file| file["passed"] == false));
}

/// The file is saved as a Windows editor would.
fn passes_good_tests_and_measures_them(stack: Stack) {
    let (project, path) = (stack.fixture(&["check"]), test_file(stack, "price"));
    project.write(&path, format!("\u{feff}{}", project.read(&path).replace('\n', "\r\n")));
    let module = &check(&project, &[&path], 0)[0]["modules"][0];
    assert_eq!((text(&module["sourceFile"]), number(&module["coverage"])), (stack.source("price").as_str(), 100.0));
    let survivors: Vec<_> = list(&module["survivors"]).iter().map(|it| text(&it["original"])).collect();
    assert!(survivors.contains(&"-total") && !survivors.contains(&"a + b"), "{module:#}");
    assert!(!survivors.contains(&"total >= 100") && module["untried"] == 0, "{module:#}");
}

fn refuses_a_syntax_error(stack: Stack) {
    let path = test_file(stack, "broken");
    let broken =
        stack.pick("\nconst a = (1 + ; // refused: syntax-error\n", "\ndef test_a(: # refused: syntax-error\n");
    let project = stack.project().with_files(&[(&path, broken)]);
    check(&project, &[&path], 1);
    let summary = project.precedent(&["check", &path]);
    assert!(summary.stdout.contains(&format!("{path}:2")) && summary.stdout.contains("Refused 1 of 1"), "{summary}");
}

const CALLBACKS: &str = "const assert = require('node:assert');
const { add, later } = require('../src/m');

describe('m', () => {
  it('calls back', (done) => later(done));
  it('asserts in a callback', (done) => {
    later(() => {
      assert.strictEqual(add(1, 2), 3);
      done();
    });
  });
  it('only calls done', (done) => { // warned: no-assertion
    add(1, 2);
    done();
  });
  it('does not wait', () => {
    later(() => assert.strictEqual(add(1, 2), 3)); // refused: assertion-never-runs
  });
});
";

#[test]
fn follows_callbacks_under_jest_and_mocha() {
    for runner in ["jest", "mocha"] {
        let manifest = format!(r#"{{"scripts":{{"test":"{runner}"}},"devDependencies":{{"{runner}":"*"}}}}"#);
        let source = "exports.add = (a, b) => a + b;\nexports.later = (callback) => void setTimeout(callback, 200);\n";
        let project = Project::new(&[("package.json", &manifest), ("src/m.js", source), ("test/m.test.js", CALLBACKS)]);
        let files = check(&project.with_node_modules(""), &["--no-mutants", "test"], 1);
        assert!(files[0]["tests"] == 4 && files[0]["modules"][0]["mutationScore"].is_null());
    }
}

#[test]
fn names_what_is_no_test_file() {
    let (project, source) = Stack::Pytest.project_with_clamp();
    project.precedent(&["check", &source]).assert_code(2).assert_stderr("is a source file");
    project.precedent(&["check", "src"]).assert_code(2).assert_stderr("no test file is there");
    project.precedent(&["check", "tests/test_gone.py"]).assert_code(2).assert_stderr("does not exist");
}
