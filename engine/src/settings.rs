//! A job's settings: the defaults, then `precedent.toml` at the root, then the package's, then the caller's.

use std::time::Duration;

use camino::Utf8PathBuf;
use precedent_corpus::workspace::{Framework, Package, Workspace};

use crate::Result;
use crate::sandbox::SandboxSettings;

#[derive(Debug, Clone, Default)]
pub struct GenerateOptions {
    /// The folder that the user stands in, absolute.
    pub cwd: Utf8PathBuf,
    /// Source files or folders, absolute or relative to `cwd`. None means `cwd`.
    pub paths: Vec<Utf8PathBuf>,
    /// Gate the tests and report them, but write no test file.
    pub dry_run: bool,
    pub no_sandbox: bool,
    pub overrides: Overrides,
}

/// The settings that one layer states.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub framework: Option<Framework>,
    pub coverage_target: Option<f64>,
    pub max_tests_per_function: Option<usize>,
    pub edge_cases: Option<bool>,
    pub boundary_tests: Option<bool>,
    pub seed: Option<u64>,
    /// Seconds a module.
    pub budget: Option<u64>,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub framework: Framework,
    /// Set by the user, and so binding.
    pub coverage_target: Option<f64>,
    /// Set by the user, and so hard.
    pub max_tests_per_function: Option<usize>,
    pub edge_cases: bool,
    pub boundary_tests: bool,
    pub seed: u64,
    pub budget: Duration,
    pub sandbox: SandboxSettings,
}

impl Settings {
    pub fn load(_workspace: &Workspace, _package: &Package, _options: &GenerateOptions) -> Result<Self> {
        todo!()
    }
}
