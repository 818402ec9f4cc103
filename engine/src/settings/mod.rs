//! A job's settings: the defaults, then `precedent.toml` at the root, then the package's, then the caller's.

mod file;

use std::time::Duration;

use camino::Utf8PathBuf;
use file::Layer;
use precedent_corpus::workspace::{Framework, Package, Workspace};
use serde::Serialize;

use crate::sandbox::SandboxSettings;
use crate::{Aim, Error, Existing, LlmOptions, Result, Shard};

const DEFAULT_BUDGET_SECONDS: u64 = 120;
/// A day. It keeps a deadline from overflowing the clock.
const MAX_BUDGET_SECONDS: u64 = 86_400;

/// What [`generate_tests`](crate::generate_tests) is asked to do.
#[derive(Debug, Clone, Default)]
pub struct GenerateOptions {
    /// The folder that the user stands in, absolute.
    pub cwd: Utf8PathBuf,
    /// Source files or folders, absolute or relative to `cwd`. None means `cwd`.
    pub paths: Vec<Utf8PathBuf>,
    /// Gate the tests and report them, but write no test file.
    pub dry_run: bool,
    pub no_sandbox: bool,
    /// Also write placeholders for what could not be tested.
    pub stubs: bool,
    pub aim: Aim,
    pub existing: Existing,
    /// Test only this part of the modules.
    pub shard: Option<Shard>,
    pub overrides: Overrides,
    /// Ask this model for cases where the search misses branches.
    pub llm: Option<LlmOptions>,
}

/// Where the line of stubs is drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TestType {
    /// Collaborators that have effects are stubbed.
    #[default]
    Unit,
    /// The project's own modules are real, and only the outside world is stubbed.
    Integration,
    /// The application is driven by requests or a command line, in process.
    E2e,
}

impl TestType {
    pub const ALL: [Self; 3] = [Self::Unit, Self::Integration, Self::E2e];

    pub fn name(self) -> &'static str {
        match self {
            Self::Unit => "unit",
            Self::Integration => "integration",
            Self::E2e => "e2e",
        }
    }
}

/// The settings that one layer states.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub framework: Option<Framework>,
    pub test_type: Option<TestType>,
    pub coverage_target: Option<f64>,
    pub max_tests_per_function: Option<usize>,
    pub edge_cases: Option<bool>,
    pub boundary_tests: Option<bool>,
    pub harvest: Option<bool>,
    pub patterns: Option<bool>,
    pub tools: Option<bool>,
    pub seed: Option<u64>,
    /// Seconds a module.
    pub budget: Option<u64>,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub framework: Framework,
    pub test_type: TestType,
    /// Set by the user, and so binding.
    pub coverage_target: Option<f64>,
    /// Set by the user, and so hard.
    pub max_tests_per_function: Option<usize>,
    pub edge_cases: bool,
    pub boundary_tests: bool,
    /// Replay the team's tests for the calls that they make.
    pub harvest: bool,
    /// Fill the retrieved patterns.
    pub patterns: bool,
    /// Run the project's formatter, linter and type checker.
    pub tools: bool,
    pub seed: u64,
    pub budget: Duration,
    pub sandbox: SandboxSettings,
}

impl Overrides {
    /// These settings, with `below`'s where they state none.
    fn over(self, below: Self) -> Self {
        Self {
            framework: self.framework.or(below.framework),
            test_type: self.test_type.or(below.test_type),
            coverage_target: self.coverage_target.or(below.coverage_target),
            max_tests_per_function: self.max_tests_per_function.or(below.max_tests_per_function),
            edge_cases: self.edge_cases.or(below.edge_cases),
            boundary_tests: self.boundary_tests.or(below.boundary_tests),
            harvest: self.harvest.or(below.harvest),
            patterns: self.patterns.or(below.patterns),
            tools: self.tools.or(below.tools),
            seed: self.seed.or(below.seed),
            budget: self.budget.or(below.budget),
        }
    }

    /// The first setting that is out of range, and what it must be.
    fn out_of_range(&self) -> Option<(&'static str, &'static str)> {
        if self.coverage_target.is_some_and(|target| !(0.0..=100.0).contains(&target)) {
            Some(("coverage-target", file::PERCENTAGE))
        } else if self.max_tests_per_function == Some(0) {
            Some(("max-tests-per-function", file::COUNT))
        } else if self.budget.is_some_and(|seconds| !(1..=MAX_BUDGET_SECONDS).contains(&seconds)) {
            Some(("budget", file::SECONDS))
        } else {
            None
        }
    }

    /// Fails with `Error::Input`, naming the flag, if a setting is out of range.
    pub fn check(&self) -> Result<()> {
        self.out_of_range().map_or(Ok(()), |(flag, wanted)| Err(Error::Input(format!("--{flag} must be {wanted}"))))
    }
}

impl Settings {
    /// Fails with `Error::Input`, naming the file, the key and the fix. It writes nothing.
    pub fn load(workspace: &Workspace, package: &Package, options: &GenerateOptions) -> Result<Self> {
        options.overrides.check()?;
        let suits = |framework: &Framework| framework.language() == package.language;
        if let Some(framework) = options.overrides.framework.filter(|framework| !suits(framework)) {
            return Err(Error::Input(format!(
                "--framework {} cannot test the package {}, which uses {}; leave the flag out, or name other paths",
                framework.name(),
                package.name,
                package.framework.name(),
            )));
        }
        let mut stated = Overrides::default();
        let mut sandbox = SandboxSettings { disabled: options.no_sandbox, ..Default::default() };
        for mut layer in layers(workspace, package)? {
            // A file may stand above packages of both languages.
            layer.overrides.framework = layer.overrides.framework.filter(suits);
            stated = layer.overrides.over(stated);
            sandbox.env.extend(layer.env);
            sandbox.allow.extend(layer.allow);
        }
        let stated = options.overrides.clone().over(stated);
        Ok(Self {
            framework: stated.framework.unwrap_or(package.framework),
            test_type: stated.test_type.unwrap_or_default(),
            coverage_target: stated.coverage_target,
            max_tests_per_function: stated.max_tests_per_function,
            edge_cases: stated.edge_cases.unwrap_or(true),
            boundary_tests: stated.boundary_tests.unwrap_or(true),
            harvest: stated.harvest.unwrap_or(true),
            patterns: stated.patterns.unwrap_or(true),
            tools: stated.tools.unwrap_or(true),
            seed: stated.seed.unwrap_or(0),
            budget: Duration::from_secs(stated.budget.unwrap_or(DEFAULT_BUDGET_SECONDS)),
            sandbox,
        })
    }

    /// The packs that the root's `precedent.toml` names.
    pub(crate) fn packs(workspace: &Workspace) -> Result<Vec<String>> {
        Ok(Layer::read(&workspace.root, "".into())?.packs)
    }

    /// Fails as `load` would on the `precedent.toml` at the root, or in one of `packages`.
    pub(crate) fn check_files<'a>(workspace: &Workspace, packages: impl Iterator<Item = &'a Package>) -> Result<()> {
        let dirs = packages.map(|package| package.dir.as_path());
        std::iter::once("".into()).chain(dirs).try_for_each(|dir| Layer::read(&workspace.root, dir).map(drop))
    }
}

/// The root's file, then the package's.
fn layers(workspace: &Workspace, package: &Package) -> Result<Vec<Layer>> {
    let own = Some(package.dir.as_path()).filter(|dir| !dir.as_str().is_empty());
    std::iter::once("".into()).chain(own).map(|dir| Layer::read(&workspace.root, dir)).collect()
}

#[cfg(test)]
mod tests;
