//! Tells what a run would find on this machine. It runs none of the project's code, and writes and downloads nothing.

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::workspace::{Framework, Package, Role, Workspace};
use serde::Serialize;

use crate::runner::Runner;
use crate::settings::Settings;
use crate::{GenerateOptions, Result, sandbox};

/// What the machine has for each job.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    pub root: Utf8PathBuf,
    pub sandbox: Found<&'static str>,
    /// The embedding model's folder. Without it, the first learn downloads the model or hashes words.
    pub model: Option<Utf8PathBuf>,
    /// Why a pack that is in use cannot be read. One that is named by a URL is not looked at.
    pub pack_problems: Vec<String>,
    /// Those that hold sources.
    pub packages: Vec<PackageDiagnosis>,
}

/// Something that is ready, or why it is not.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Found<T> {
    Ready(T),
    /// The cause, and the next step.
    Problem(String),
}

/// What was found for one package.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PackageDiagnosis {
    pub name: String,
    pub dir: Utf8PathBuf,
    pub sources: usize,
    pub test_files: usize,
    pub setup: Found<Setup>,
}

/// How the tests of a package would be run.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    pub runner: &'static str,
    pub version: String,
    pub interpreter: Utf8PathBuf,
    /// The files where the runner starts that may configure it.
    pub configs: Vec<Utf8PathBuf>,
    /// What `scripts.test` passes to it.
    pub arguments: Vec<String>,
    /// The formatters, linters and type checkers that would judge a new test.
    pub tools: Vec<&'static str>,
    /// Those that are configured, but not installed.
    pub missing_tools: Vec<&'static str>,
}

impl<T> From<Result<T>> for Found<T> {
    fn from(result: Result<T>) -> Self {
        result.map_or_else(|error| Self::Problem(error.to_string()), Self::Ready)
    }
}

impl Diagnosis {
    pub fn is_healthy(&self) -> bool {
        matches!(self.sandbox, Found::Ready(_))
            && self.pack_problems.is_empty()
            && self.packages.iter().all(|it| matches!(it.setup, Found::Ready(_)))
    }
}

/// Looks at the workspace around `cwd`.
pub fn diagnose(cwd: &Utf8Path) -> Result<Diagnosis> {
    let workspace = Workspace::discover(cwd)?;
    let files = workspace.files.iter().into_group_map_by(|file| file.package);
    let packages = workspace.packages.iter().enumerate().filter_map(|(index, package)| {
        let of_role = |role| Some(files.get(&index)?.iter().filter(|file| file.role == role).collect_vec());
        let (sources, tests) = (of_role(Role::Source)?, of_role(Role::Test)?);
        let sample = &tests.first().unwrap_or(sources.first()?).path;
        Some(PackageDiagnosis {
            name: package.name.clone(),
            dir: package.dir.clone(),
            sources: sources.len(),
            test_files: tests.len(),
            setup: setup(&workspace, package, sample).into(),
        })
    });
    Ok(Diagnosis {
        sandbox: sandbox::describe().into(),
        model: precedent_index::cached_model().and_then(|folder| folder.try_into().ok()),
        pack_problems: crate::pack::problems(&workspace),
        packages: packages.collect(),
        root: workspace.root,
    })
}

/// `sample` stands where a new test would, and so has its tools.
fn setup(workspace: &Workspace, package: &Package, sample: &Utf8Path) -> Result<Setup> {
    let settings = Settings::load(workspace, package, &GenerateOptions::default())?;
    let runner = Runner::locate(workspace, package, settings.framework, &settings.sandbox)?;
    let starts: &[&str] = match settings.framework {
        Framework::Vitest => &["vitest.config.", "vitest.workspace.", "vite.config."],
        Framework::Jest => &["jest.config.", "package.json"],
        Framework::Mocha => &[".mocharc", "package.json"],
        Framework::Pytest => &["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"],
    };
    let entries = workspace.root.join(&package.runner_dir).read_dir_utf8()?.flatten();
    let configs = entries.filter(|entry| starts.iter().any(|start| entry.file_name().starts_with(start)));
    let ((major, minor), interpreter) = runner.installation();
    let (tools, missing) = runner.tool_kinds(sample);
    Ok(Setup {
        runner: settings.framework.name(),
        version: format!("{major}.{minor}"),
        interpreter: interpreter.into(),
        configs: configs.map(|entry| package.runner_dir.join(entry.file_name())).sorted().collect(),
        arguments: package.runner_args.clone(),
        tools: tools.into_iter().map(|kind| kind.name()).unique().collect(),
        missing_tools: missing.into_iter().map(|kind| kind.name()).unique().collect(),
    })
}
