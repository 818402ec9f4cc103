//! Gates a change to a file that exists. The change answers only for what was not wrong before.

use camino::Utf8Path;
use itertools::Itertools;

use crate::generate::gate::TIMEOUT;
use crate::generate::scene::Scene;
use crate::runner::{FileRun, Shadow, Status, Surroundings, TestResult};
use crate::{Error, Result};

/// Where the scene's test file runs.
pub struct Ground<'a> {
    pub scene: &'a Scene<'a>,
    pub shadow: &'a Shadow,
    pub surroundings: &'a Surroundings,
}

impl Ground<'_> {
    pub fn run(&self, text: &str) -> Result<FileRun> {
        self.scene.runner.run_file(self.shadow, &self.scene.test_file, text, self.surroundings, TIMEOUT)
    }

    /// The tests that do not pass in `text`, but for those that end in the same way in `baseline`.
    pub fn new_failures(&self, text: &str, baseline: Option<&str>) -> Result<Vec<TestResult>> {
        let run = self.run(text)?;
        if let Some(error) = run.error {
            return Err(Error::Gate(error));
        }
        let mut failed = run.tests.into_iter().filter(|test| test.status != Status::Passed).collect_vec();
        if let Some(baseline) = baseline.filter(|_| !failed.is_empty()) {
            let known = self.run(baseline)?.tests;
            failed.retain(|test| !known.iter().any(|known| (&known.path, known.status) == (&test.path, test.status)));
        }
        Ok(failed)
    }
}

pub fn describe(test: &TestResult) -> String {
    format!("{}: {}", test.path.join(" "), test.failure.as_deref().unwrap_or_default())
}

/// A unified diff.
pub fn diff(path: &Utf8Path, before: &str, after: &str) -> String {
    let lines = similar::TextDiff::from_lines(before, after);
    lines.unified_diff().context_radius(2).header(&format!("a/{path}"), &format!("b/{path}")).to_string()
}
