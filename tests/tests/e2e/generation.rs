//! Runs `generate-tests`, and judges what it wrote with the project's own runner.

use precedent_tests::{Changes, Output, Project};
use serde_json::Value;

pub struct Generation {
    pub output: Output,
    pub report: Value,
}

/// Runs `generate-tests --json`, and checks its exit code and that the only changes are the files that it reports.
#[track_caller]
pub fn generate(project: &Project, args: &[&str], code: i32) -> Generation {
    let before = project.snapshot();
    let output = project.precedent(&[&["generate-tests", "--json"], args].concat());
    let report = output.assert_code(code).json();
    let written: Vec<_> = list(&report["tests"]).iter().filter(|test| test["written"] == true).collect();
    let files = written.iter().map(|test| text(&test["testFile"]));
    assert_eq!(project.changes_since(&before), Changes::adding(files), "{output}");
    for test in written {
        assert_eq!(project.read(text(&test["testFile"])), text(&test["testCode"]));
    }
    Generation { output, report }
}

impl Generation {
    #[track_caller]
    pub fn test_for(&self, source: &str) -> &Value {
        self.entry("tests", |test| test["sourceFile"] == source, source)
    }

    #[track_caller]
    pub fn file_for(&self, source: &str) -> &str {
        text(&self.test_for(source)["testFile"])
    }

    #[track_caller]
    pub fn code_for(&self, source: &str) -> &str {
        text(&self.test_for(source)["testCode"])
    }

    /// The entry that says why the whole of `source` got no tests.
    #[track_caller]
    pub fn skip_of(&self, source: &str) -> &Value {
        self.entry("skipped", |skip| skip["sourceFile"] == source && skip["subject"].is_null(), source)
    }

    /// The file written for `source` passes, and fails under each `(original, faulty)` change to the source.
    #[track_caller]
    pub fn assert_catches(&self, project: &Project, source: &str, faults: &[(&str, &str)]) {
        let (file, original) = (self.file_for(source), project.read(source));
        assert_green(project, &[file]);
        let mut missed = Vec::new();
        for fault @ (right, wrong) in faults {
            assert_eq!(original.matches(right).count(), 1, "{right:?} should occur once in {source}");
            project.write(source, original.replace(right, wrong));
            if !has_failed_test(&project.run_tests(&[file])) {
                missed.push(fault);
            }
        }
        project.write(source, original);
        let skipped = &self.report["skipped"];
        assert!(missed.is_empty(), "no test fails on {missed:?}:\n{}\nskipped: {skipped:#}", project.read(file));
    }

    /// As `assert_catches` in one run, for `(subject, original, faulty)` changes to subjects that never call each other.
    #[track_caller]
    pub fn assert_catches_in(&self, project: &Project, source: &str, faults: &[(&str, &str, &str)]) {
        let (file, original) = (self.file_for(source), project.read(source));
        assert_green(project, &[file]);
        let faulty = faults.iter().fold(original.clone(), |code, (_, right, wrong)| {
            assert_eq!(code.matches(right).count(), 1, "{right:?} should occur once in {source}");
            code.replace(right, wrong)
        });
        project.write(source, faulty);
        let run = project.run_tests(&[file]);
        project.write(source, original);
        let plain = |text: &str| text.to_lowercase().replace('_', "");
        let lines = run.stdout.lines().chain(run.stderr.lines()).filter(|line| line.trim_start().starts_with("FAIL"));
        let failed: Vec<_> =
            lines.filter_map(|line| Some(plain(line.split_once(" > ").or(line.split_once("::"))?.1))).collect();
        let missed: Vec<_> =
            faults.iter().filter(|(subject, ..)| !failed.iter().any(|it| it.contains(&plain(subject)))).collect();
        assert!(missed.is_empty(), "no test fails on {missed:?}, only {failed:?}:\n{}", project.read(file));
    }

    #[track_caller]
    fn entry(&self, key: &str, wanted: impl Fn(&Value) -> bool, source: &str) -> &Value {
        let found = list(&self.report[key]).iter().find(|entry| wanted(entry));
        found.unwrap_or_else(|| panic!("`{key}` has no entry for {source}: {}", self.output))
    }
}

#[track_caller]
pub fn assert_green(project: &Project, files: &[&str]) {
    let run = project.run_tests(files);
    let code: Vec<_> = files.iter().map(|file| project.read(file)).collect();
    assert!(run.code == Some(0) && tally(&run).contains(" pass"), "{run}\n{}", code.join("\n"));
}

/// A file that does not even load has no failed test.
fn has_failed_test(run: &Output) -> bool {
    run.code.is_some_and(|code| code > 0) && tally(run).contains(" fail")
}

/// The last line in which the runner counts its tests.
fn tally(run: &Output) -> &str {
    let mut lines = run.stdout.lines().chain(run.stderr.lines()).map(str::trim).rev();
    let is_mochas = |line: &str| line.ends_with(" failing") || line.contains(" passing (");
    lines.find(|line| line.starts_with("Tests") || line.starts_with('=') || is_mochas(line)).unwrap_or_default()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("not a number: {value}"))
}
