//! Runs code in the project's own runner, confined, on a copy of the project.

mod protocol;
mod value;

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::workspace::{Framework, Package, Workspace};
pub use protocol::{Compared, Detail, Import, Observation, Outcome, Program, Thrown, Touch};
pub use value::{ClassName, Instance, MapKind, Value};

use crate::Result;
use crate::sandbox::{Effect, SandboxSettings};

/// A package's installed runner and interpreter.
pub struct Runner {
    pub framework: Framework,
    /// The runner's major version.
    pub major: u32,
}

/// Everything that differs between two machines, so that each process can see a different one.
#[derive(Debug, Clone, Default)]
pub struct Surroundings {
    /// Picks a time zone, a locale and a hash seed. 0 is UTC and `en_US`; any other also moves a probe's clock by more
    /// than a year. The zones of 1 and 2 lie far east and far west.
    pub variant: u32,
    /// Environment variables to set to stand-in values, which differ by variant.
    pub decoys: Vec<String>,
}

/// A copy of a package in scratch space, with the rest of the workspace linked around it. Dropping it removes it.
pub struct Shadow {}

/// A runner that has been started on our probe, and evaluates programs.
pub struct Probe {}

/// How a run of one test file went.
#[derive(Debug, Clone, Default)]
pub struct FileRun {
    /// The exit code, the report and the count of tests all agree that it passed.
    pub green: bool,
    pub tests: Vec<TestResult>,
    /// Why it failed, where no single test did: it did not load, was not found, or left a rejection unhandled.
    pub error: Option<String>,
    /// Without those of the runner's own start-up.
    pub effects: Vec<Effect>,
}

#[derive(Debug, Clone)]
pub struct TestResult {
    /// The titles of its groups and its own; in Python, its class and function.
    pub path: Vec<String>,
    /// `None` if it passed. A skipped test has failed.
    pub failure: Option<String>,
}

impl Runner {
    /// Fails with `Error::Environment`, and the command that fixes it, if the runner or the package's dependencies
    /// are not installed. Starts no runner.
    pub fn locate(
        _workspace: &Workspace,
        _package: &Package,
        _framework: Framework,
        _sandbox: &SandboxSettings,
    ) -> Result<Self> {
        todo!()
    }

    /// Whether the package's tests can import a dependency, such as `sinon` or `pytest_asyncio`.
    pub fn has(&self, _dependency: &str) -> bool {
        todo!()
    }

    /// `replaced` gives files other contents in the copy. Two shadows that live at once never share a path.
    pub fn shadow(&self, _replaced: &[(&Utf8Path, &str)]) -> Result<Shadow> {
        todo!()
    }

    /// Starts the runner and returns at once. The probe stands at `test_file`, so that it gets the config, set-up and
    /// fixtures that a test there would. It imports `subject` first.
    pub fn probe(
        &self,
        _shadow: &Shadow,
        _test_file: &Utf8Path,
        _subject: &Import,
        _surroundings: &Surroundings,
    ) -> Result<Probe> {
        todo!()
    }

    /// Puts `text` at `test_file` in the shadow, and runs that file alone in a fresh process.
    pub fn run_file(
        &self,
        _shadow: &Shadow,
        _test_file: &Utf8Path,
        _text: &str,
        _surroundings: &Surroundings,
        _timeout: Duration,
    ) -> Result<FileRun> {
        todo!()
    }
}

impl Shadow {
    /// The folder that holds the copy, its temporary folder and its home folder. No test may mention it.
    pub fn scratch(&self) -> Utf8PathBuf {
        todo!()
    }
}

impl Probe {
    /// Waits until the subject is imported, and tells what the import did. Fails with `Error::Module` and the import's
    /// own error if it can't be, and with `Error::Input` or `Error::Environment` if the runner itself does not start.
    pub fn ready(&mut self) -> Result<Observation> {
        todo!()
    }

    /// Evaluates batches, and gives one observation a program, in order. Each batch starts from freshly imported
    /// modules and runs inside the project's per-test hooks. A program that hangs or kills the probe is
    /// `Outcome::Stopped`, and the rest still run.
    pub fn run(&mut self, _batches: &[&[Program]]) -> Result<Vec<Observation>> {
        todo!()
    }
}
