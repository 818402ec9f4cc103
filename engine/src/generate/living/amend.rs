//! Gates a change to a file that exists, and makes it. The change answers only for what was not wrong before.

use std::io::Write;

use camino::Utf8Path;
use itertools::Itertools;

use crate::generate::gate::TIMEOUT;
use crate::generate::scene::Scene;
use crate::runner::{FileRun, Shadow, Status, Surroundings, TestResult};
use crate::{Error, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";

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

/// The file changes whole or not at all, and only if it still holds `before`. It keeps its byte order mark, its
/// permissions and the links to it.
pub fn replace(path: &Utf8Path, before: &str, after: &str) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let path = path.canonicalize_utf8()?;
        let (now, permissions) = (std::fs::read_to_string(&path)?, path.metadata()?.permissions());
        let mark = now.strip_suffix(before).filter(|mark| ["", BYTE_ORDER_MARK].contains(mark));
        let mark = mark.ok_or_else(|| std::io::Error::other("it was changed during the run"))?;
        if permissions.readonly() {
            return Err(std::io::Error::other("it is read-only"));
        }
        let mut file = tempfile::Builder::new().prefix(".precedent-").tempfile_in(path.with_file_name(""))?;
        file.as_file().set_permissions(permissions)?;
        file.write_all([mark, after].concat().as_bytes())?;
        file.persist(path)?;
        Ok(())
    };
    crate::sandbox::check_interrupt()?;
    write().map_err(|error| Error::Module(format!("cannot change {path}: {error}; `--dry-run` shows the change")))
}

/// A unified diff.
pub fn diff(path: &Utf8Path, before: &str, after: &str) -> String {
    let lines = similar::TextDiff::from_lines(before, after);
    lines.unified_diff().context_radius(2).header(&format!("a/{path}"), &format!("b/{path}")).to_string()
}
