//! Runs one test file in a fresh process, and reads the report, which has the same shape for every runner.

use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use super::adapter::Purpose;
use super::launch::{Launch, without_colours};
use super::shadow::Replica;
use super::{Surroundings, Value};
use crate::Result;
use crate::sandbox::Effect;

/// How a run of one test file went.
#[derive(Debug, Clone, Default)]
pub struct FileRun {
    /// The exit code, the report and the count of tests all agree that it passed.
    pub green: bool,
    pub tests: Vec<TestResult>,
    /// Why it failed, where no single test did: it did not load, was not found, or left a rejection unhandled.
    pub error: Option<String>,
    /// The file's lines that this error names.
    pub error_lines: Vec<usize>,
    /// Without those of the runner's own start-up.
    pub effects: Vec<Effect>,
    /// In the order in which they ran. Only a file that was rewritten to report its assertions has any.
    pub watched: Vec<Watched>,
}

/// One run of one assertion. Values are noted only if it failed.
#[derive(Debug, Clone)]
pub struct Watched {
    pub id: usize,
    pub failure: Option<String>,
    pub actual: Option<Value>,
    pub expected: Vec<Value>,
}

#[derive(Debug, Clone)]
pub struct TestResult {
    /// The titles of its groups and its own; in Python, its class and function.
    pub path: Vec<String>,
    /// `None` if it passed. A skipped test has failed.
    pub failure: Option<String>,
    pub status: Status,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Passed,
    #[default]
    Failed,
    /// Also one that is still to be written, or is expected to fail.
    #[serde(other)]
    Skipped,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Report {
    test_results: Vec<FileReport>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct FileReport {
    pub name: Utf8PathBuf,
    message: Option<String>,
    pub assertion_results: Vec<TestReport>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct TestReport {
    ancestor_titles: Vec<String>,
    title: String,
    status: Status,
    failure_messages: Option<Vec<Option<String>>>,
}

pub(super) fn run(
    replica: &Arc<Replica>,
    test_file: &Utf8Path,
    text: &str,
    surroundings: &Surroundings,
    timeout: Duration,
) -> Result<FileRun> {
    replica.write(test_file, text)?;
    let launch = Launch::new(replica)?;
    let mut process = launch.spawn(Purpose::Report, test_file, surroundings)?;
    let status = process.wait(timeout)?;
    let (output, effects) = (process.output(), tests_effects(&launch, process.take_effects()));
    drop(process);
    for effect in &effects {
        if let Effect::Change(path) = effect {
            replica.mend(path)?;
        }
    }
    let mut run = match status {
        Some(status) => read(&launch, test_file, status, &output),
        None => FileRun { error: Some(format!("it did not end within {timeout:.0?}")), ..FileRun::default() },
    };
    run.effects = effects;
    run.watched = super::probe::wire::watched(&launch);
    Ok(run)
}

/// What a runner that has ended says about a file.
pub(super) fn read(launch: &Launch, test_file: &Utf8Path, status: ExitStatus, output: &str) -> FileRun {
    let reports = reports(launch);
    let is_empty = reports.as_ref().is_some_and(Vec::is_empty);
    // Vitest also writes an empty report when its global set-up fails, and then prints that error.
    let is_uncollected = ["No test files found", "No tests found"].iter().any(|text| output.contains(text))
        || (is_empty && !output.contains("Error"));
    let wanted = launch.replica.root.join(test_file);
    let (mut tests, mut messages) = (Vec::new(), String::new());
    for file in reports.unwrap_or_default().into_iter().filter(|file| file.name == wanted) {
        messages.extend(file.message);
        tests.extend(file.assertion_results.into_iter().map(|test| result_of(launch, test)));
    }
    let ended_well = status.success() && !tests.is_empty();
    let green = ended_well && tests.iter().all(|test| test.status == Status::Passed);
    let error = (!ended_well && tests.iter().all(|test| test.status != Status::Failed)).then(|| {
        let runner = launch.replica.project.framework.name();
        if !messages.trim().is_empty() {
            launch.tidy(&messages)
        } else if is_uncollected {
            uncollected(runner, test_file)
        } else if status.success() {
            format!("{runner} ran no test from {test_file}")
        } else {
            format!("{runner} ended with {status}\n{}", launch.tidy(output))
        }
    });
    let place = format!("{}:", test_file.file_name().unwrap_or_default());
    let plain = without_colours(&messages);
    let error_lines = plain.split(&place).skip(1).filter_map(|rest| rest.split(':').next()?.parse().ok()).collect();
    FileRun { green, tests, error, error_lines, ..FileRun::default() }
}

/// `None` where the runner left no report.
pub(super) fn reports(launch: &Launch) -> Option<Vec<FileReport>> {
    let bytes = std::fs::read(Some(launch.report()).filter(|path| path.is_file())?).ok()?;
    Some(serde_json::from_str::<Report>(&well_formed(&String::from_utf8_lossy(&bytes))).ok()?.test_results)
}

pub(super) fn uncollected(runner: &str, test_file: &Utf8Path) -> String {
    format!("{runner} does not take {test_file} for a test file. Add it to the files that its config includes")
}

pub(super) fn result_of(launch: &Launch, test: TestReport) -> TestResult {
    let failure = (test.status != Status::Passed).then(|| {
        let messages: Vec<_> = test.failure_messages.into_iter().flatten().flatten().collect();
        match test.status {
            _ if !messages.is_empty() => launch.tidy(&messages.join("\n")),
            Status::Skipped => "it was skipped".into(),
            _ => "it failed".into(),
        }
    });
    // Vitest 1 counts the file as a group without a title.
    let groups = test.ancestor_titles.into_iter().skip_while(String::is_empty);
    TestResult { path: groups.chain([test.title]).collect(), failure, status: test.status }
}

/// Replaces the lone surrogates that `JSON.stringify` escapes, which a Rust string cannot hold.
fn well_formed(json: &str) -> String {
    let mend = |piece: &str| {
        let mut parts = piece.split("\\ud");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| text + "?" + part.get(3..).unwrap_or_default())
    };
    json.split("\\\\").map(mend).collect::<Vec<_>>().join("\\\\")
}

/// Those between a mark that opens and one that closes.
fn tests_effects(launch: &Launch, effects: Vec<Effect>) -> Vec<Effect> {
    let (marks, mut is_open) = (launch.marks(), false);
    let keep = |effect: &Effect| match effect {
        Effect::Change(path) if path.starts_with(&marks) => {
            is_open = path.file_name().is_some_and(|name| name.starts_with("open"));
            false
        }
        _ => is_open && launch.counts(effect),
    };
    effects.into_iter().filter(keep).collect()
}
