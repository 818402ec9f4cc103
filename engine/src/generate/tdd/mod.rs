//! Test-driven work: the one job whose expected values come from the user.

mod body;
mod example;
mod green;
mod memory;
mod red;
mod refactor;
mod search;
mod signature;

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::Language;
use precedent_corpus::source::{Module, Sources};
use precedent_corpus::syntax::Syntax;
use precedent_corpus::workspace::{File, Role, Workspace};
pub use refactor::{Difference, Suggestion};
use serde::Serialize;

use super::desk::Desk;
use super::living;
use super::plan::Kit;
use crate::knowledge::Knowledge;
use crate::learn::Scope;
use crate::runner::{Runner, Status, TestResult};
use crate::settings::Settings;
use crate::{Error, Event, GenerateOptions, Overrides, Progress, Result, files};

/// What [`generate_tdd`] is asked to do.
#[derive(Debug, Clone, Default)]
pub struct TddOptions {
    /// The folder that the user stands in, absolute.
    pub cwd: Utf8PathBuf,
    /// The source file, absolute or relative to `cwd`. For red it need not exist yet.
    pub path: Utf8PathBuf,
    pub phase: TddPhase,
    /// Prove and report, but change no file.
    pub dry_run: bool,
    pub no_sandbox: bool,
    /// Of these, the framework, the tools and the seed count.
    pub overrides: Overrides,
}

/// One step of test-driven work.
#[derive(Debug, Clone, Default)]
pub enum TddPhase {
    Red(Red),
    /// With `fake_it`, a function that the search cannot find becomes a labelled look-up table.
    Green {
        fake_it: bool,
    },
    #[default]
    Refactor,
}

/// The behaviour that a new test should demand.
#[derive(Debug, Clone, Default)]
pub struct Red {
    /// The test's title.
    pub behavior: String,
    /// Each like `area(2, 3) == 6` or `area(-1, 3) throws`.
    pub examples: Vec<String>,
    /// The names of a new function's parameters. With none, they are guessed.
    pub params: Vec<String>,
}

/// How a phase ended, and what it wrote.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TddReport {
    pub phase: &'static str,
    /// False where refactor found a failing test or a difference. Red and green fail with an error instead.
    pub passed: bool,
    pub source_file: Utf8PathBuf,
    pub test_file: Option<Utf8PathBuf>,
    /// The whole test file.
    pub test_code: Option<String>,
    /// The whole module, if the phase changes it.
    pub implementation_code: Option<String>,
    /// Of the module.
    pub diff: Option<String>,
    pub written: bool,
    /// How many ran.
    pub tests: usize,
    pub failures: Vec<Failure>,
    /// The functions that became look-up tables.
    pub faked: Vec<String>,
    pub suggestions: Vec<Suggestion>,
    /// How many calls were compared with the last green.
    pub compared: usize,
    pub differences: Vec<Difference>,
    /// The functions and classes that only the tests vouch for.
    pub not_compared: Vec<String>,
}

/// A test that does not pass.
#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    pub test: String,
    pub message: String,
}

/// Runs one phase on one module, and emits [`Event::TddPhaseCompleted`] if it passes.
///
/// # Errors
///
/// `Error::Module`, with no file changed, if red's test does not fail on an assertion or green finds nothing that
/// passes. `Error::Input` for an example that cannot be read, or a phase out of order.
///
/// # Examples
///
/// ```
/// # let project = precedent_tests::Project::for_rustdoc();
/// # let cwd = project.root().to_owned();
/// use precedent_engine::{Red, Silent, TddOptions, TddPhase, generate_tdd};
///
/// let examples = vec!["area(2, 3) == 6".into(), "area(5, 7) == 35".into()];
/// let red = Red { behavior: "multiplies the sides".into(), examples, params: Vec::new() };
/// for phase in [TddPhase::Red(red), TddPhase::Green { fake_it: false }] {
///     let options = TddOptions { cwd: cwd.clone(), path: "src/shapes.py".into(), phase, ..Default::default() };
///     assert!(generate_tdd(&options, &Silent)?.passed);
/// }
/// assert!(std::fs::read_to_string(cwd.join("src/shapes.py"))?.contains(" * "));
/// # Ok::<(), precedent_engine::Error>(())
/// ```
pub fn generate_tdd(options: &TddOptions, progress: &dyn Progress) -> Result<TddReport> {
    let TddOptions { cwd, phase, dry_run, no_sandbox, overrides, .. } = options;
    let may_be_new = matches!(phase, TddPhase::Red(_));
    let (mut workspace, path) = locate(cwd, &options.path, may_be_new)?;
    let language = Language::of(&path).ok_or(precedent_corpus::Error::UnsupportedLanguage { path: path.clone() })?;
    let is_new = !workspace.root.join(&path).exists();
    let package = match workspace.file(&path) {
        Some(File { role: Role::Source, package, .. }) => *package,
        None if is_new => package_for(&workspace, &path, language)?,
        _ => return Err(Error::Input(format!("{path} is a test, is ignored or is in no package; name a source file"))),
    };
    let suites = Knowledge::open(&Sources::new(&workspace), progress)?.suites(&workspace.packages[package])?;
    if is_new {
        let position = workspace.files.partition_point(|file| file.path < path);
        workspace.files.insert(position, File { path: path.clone(), package, role: Role::Source });
    }
    let sources = Sources::new(&workspace);
    let (module, syntax) = match is_new {
        true => (Arc::new(empty_module(&workspace, &path, package)), Syntax::parse(&path, String::new())?),
        false => (sources.module(&path)?, Syntax::read(&workspace.root, &path)?),
    };
    let options =
        GenerateOptions { no_sandbox: *no_sandbox, overrides: overrides.clone(), ..GenerateOptions::default() };
    let package = &workspace.packages[package];
    let settings = Settings::load(&workspace, package, &options)?;
    let runner = Runner::locate(&workspace, package, settings.framework, &settings.sandbox)?;
    let kit = Kit { package, settings, runner, suites, packs: Vec::new() };
    let desk = Desk::new(&sources, &kit, module, syntax);
    progress.stage("Running tests", None);
    let report = match phase {
        TddPhase::Red(red) => red::red(&desk, red, *dry_run, progress),
        TddPhase::Green { fake_it } => green::green(&desk, *fake_it, *dry_run, progress),
        TddPhase::Refactor => refactor::refactor(&desk),
    }?;
    if report.passed {
        let TddReport { phase, test_code, implementation_code, .. } = report.clone();
        progress.event(&Event::TddPhaseCompleted { phase, test_code, implementation_code });
    }
    Ok(report)
}

/// The workspace, and the file's path in it.
fn locate(cwd: &Utf8Path, given: &Utf8Path, may_be_new: bool) -> Result<(Workspace, Utf8PathBuf)> {
    let whole = cwd.join(given);
    let existing = whole.ancestors().find(|path| !may_be_new || path.exists()).unwrap_or(&whole);
    let (workspace, _) = Scope::discover(cwd, &[existing.into()])?;
    let real: Utf8PathBuf =
        existing.canonicalize_utf8()?.iter().chain(whole.strip_prefix(existing).into_iter().flatten()).collect();
    let path = real.strip_prefix(&workspace.root).ok().filter(|path| path.iter().all(|part| part != ".."));
    let path = path.ok_or_else(|| Error::Input(format!("{given} is outside the workspace; name a file in it")))?;
    Ok((workspace, path.into()))
}

fn package_for(workspace: &Workspace, path: &Utf8Path, language: Language) -> Result<usize> {
    let around =
        workspace.packages.iter().enumerate().filter(|(_, it)| it.language == language && path.starts_with(&it.dir));
    let nearest = around.max_by_key(|(_, package)| package.dir.as_str().len()).map(|(position, _)| position);
    nearest
        .ok_or_else(|| Error::Input(format!("no package of its language holds {path}; create the file, empty, first")))
}

fn empty_module(workspace: &Workspace, path: &Utf8Path, package: usize) -> Module {
    let package = &workspace.packages[package];
    let is_script = path.extension() == Some("js") && !package.is_esm && package.framework != crate::Framework::Vitest;
    let (imports, functions, classes, variables, env_names) = Default::default();
    let is_commonjs = is_script || path.extension() == Some("cjs");
    Module {
        path: path.into(),
        language: package.language,
        is_commonjs,
        imports,
        functions,
        classes,
        variables,
        env_names,
    }
}

/// Makes the file, or changes it if it still holds `before`.
fn write(desk: &Desk, path: &Utf8Path, before: &str, after: &str) -> Result<()> {
    let file = desk.sources.workspace.root.join(path);
    if file.exists() { files::replace(&file, before, after) } else { files::write_new(&file, after) }
}

/// How many of the module's own tests ran on this text of it, and those that failed.
fn run_own_tests(desk: &Desk, source: &str) -> Result<(usize, Vec<Failure>)> {
    if desk.own.is_empty() {
        return Err(Error::Input(format!("{} has no tests of its own; begin with `generate-tdd red`", desk.path())));
    }
    let (shadow, mut tests) = (desk.shadow(source)?, Vec::new());
    for own in &desk.own {
        tests.extend(desk.run(&shadow, &own.path, &own.text)?.tests);
    }
    Ok((
        tests.iter().filter(|test| test.status != Status::Skipped).count(),
        tests.iter().filter_map(Failure::of).collect(),
    ))
}

impl Failure {
    fn of(test: &TestResult) -> Option<Self> {
        let message = test.failure.clone().filter(|_| test.status == Status::Failed)?;
        Some(Self { test: test.path.join(" "), message })
    }
}

impl TddReport {
    fn new(phase: &'static str, desk: &Desk, source: Option<String>, may_write: bool) -> Self {
        Self {
            phase,
            passed: true,
            source_file: desk.path().into(),
            diff: source.as_ref().map(|source| living::diff(desk.path(), &desk.syntax.text, source)),
            written: may_write && (source.is_some() || phase == "red"),
            implementation_code: source,
            ..Self::default()
        }
    }
}
