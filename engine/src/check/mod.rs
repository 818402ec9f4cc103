//! Puts a test file through the gate, whoever wrote it. `file.rs` takes one through the steps.

mod file;
mod read;
mod report;
mod steady;
mod subject;
mod worth;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use camino::Utf8PathBuf;
use itertools::Itertools;
use precedent_corpus::source::Sources;
use precedent_corpus::workspace::{File, Role, Workspace};
use rayon::prelude::*;
pub use report::{CheckReport, CheckedFile, ModuleScore, Problem, ProblemKind};

use crate::learn::Scope;
use crate::runner::Runner;
use crate::settings::Settings;
use crate::{Error, GenerateOptions, Progress, Result};

/// What [`check_tests`] is asked to judge.
#[derive(Debug, Clone, Default)]
pub struct CheckOptions {
    /// The folder that the user stands in, absolute.
    pub cwd: Utf8PathBuf,
    /// Test files or folders, absolute or relative to `cwd`. None means `cwd`.
    pub paths: Vec<Utf8PathBuf>,
    /// Measure no mutation score, which takes most of the time. The verdict is the same.
    pub no_mutants: bool,
    pub no_sandbox: bool,
}

/// Runs each test file in its project's own runner, confined, and refuses one that is red, flaky or holds a test that
/// cannot fail. It also measures the branches and the mutants of the modules that each tests. It writes nothing.
///
/// A refusal is part of the report. The call fails only on bad input, or where the machine lacks something.
///
/// ```
/// # let project = precedent_tests::Project::for_rustdoc();
/// # let cwd = project.root().to_owned();
/// use precedent_engine::{CheckOptions, Silent, check_tests};
///
/// let options = CheckOptions { cwd, paths: vec!["tests/test_tax.py".into()], no_mutants: true, ..Default::default() };
/// assert!(check_tests(&options, &Silent)?.passed);
/// # Ok::<(), precedent_engine::Error>(())
/// ```
pub fn check_tests(options: &CheckOptions, progress: &dyn Progress) -> Result<CheckReport> {
    let (workspace, scope) = Scope::discover(&options.cwd, &options.paths)?;
    let files = test_files(&workspace, &scope)?;
    let locate = |at: usize| {
        let package = &workspace.packages[at];
        let stated = GenerateOptions { no_sandbox: options.no_sandbox, ..GenerateOptions::default() };
        let settings = Settings::load(&workspace, package, &stated)?;
        Runner::locate(&workspace, package, settings.framework, &settings.sandbox)
    };
    let runners: BTreeMap<_, _> = files.iter().map(|file| file.package).unique().map(|at| (at, locate(at))).collect();
    let sources = Sources::new(&workspace);

    progress.stage("Checking tests", Some(files.len() as u64));
    let check = |file: &&File| {
        crate::sandbox::check_interrupt()?;
        let runner = runners[&file.package].as_ref().map_err(Clone::clone)?;
        catch_unwind(AssertUnwindSafe(|| file::check(&sources, runner, &file.path, !options.no_mutants)))
            .unwrap_or_else(|_| {
                Err(Error::Module("Precedent met a fault of its own; please report it with this file".into()))
            })
    };
    let outcomes: Vec<_> = files.par_iter().with_max_len(1).map(check).inspect(|_| progress.advance(1)).collect();
    crate::sandbox::check_interrupt()?;
    // One file's trouble is the run's own only where no other was checked.
    if let (Some(Err(error)), true) = (outcomes.first(), outcomes.iter().all(Result::is_err)) {
        return Err(error.clone());
    }
    let finish = |(file, outcome): (&&File, Result<CheckedFile>)| {
        outcome.unwrap_or_else(|error| CheckedFile {
            test_file: file.path.clone(),
            passed: false,
            tests: 0,
            problems: vec![Problem::of_file(ProblemKind::Unchecked, error.to_string())],
            warnings: Vec::new(),
            modules: Vec::new(),
        })
    };
    let files = files.iter().zip(outcomes).map(finish).collect_vec();
    Ok(CheckReport { passed: files.iter().all(|file| file.passed), files })
}

/// A file that is named is left to the runner to judge, unless it is plainly no test.
fn test_files<'w>(workspace: &'w Workspace, scope: &Scope) -> Result<Vec<&'w File>> {
    let named = scope.files(workspace).collect_vec();
    for path in &named {
        let refusal = match workspace.file(path).map(|file| file.role) {
            Some(Role::Test | Role::Support) => continue,
            Some(Role::Source) => "is a source file",
            Some(Role::Excluded(reason)) => &format!("is no test file ({reason})"),
            None => "is ignored by git, or is no part of a package",
        };
        return Err(Error::Input(format!("{path} {refusal}; name a test file or a folder")));
    }
    let is_wanted =
        |file: &&File| named.contains(&file.path.as_path()) || (file.role == Role::Test && scope.contains(&file.path));
    let files = workspace.files.iter().filter(is_wanted).collect_vec();
    if files.is_empty() {
        return Err(Error::Input("no test file is there; name one, or a folder that holds some".into()));
    }
    Ok(files)
}
