//! Finds the modules to test, and what each package needs for it. Bad input is refused before anything is written.

pub mod aim;
pub mod borrow;
mod placement;
pub mod schedule;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::mine::{Pattern, Suite};
use precedent_corpus::source::{Module, Sources};
use precedent_corpus::text::is_among;
use precedent_corpus::workspace::{File, Package, Role, is_machine_made};
use precedent_index::Digest;

use self::aim::{Lines, LinesByFile};
pub use self::placement::Placement;
use super::living::{Existing, OwnFile};
use crate::learn::Scope;
use crate::report::Skipped;
use crate::runner::Runner;
use crate::settings::Settings;
use crate::{Error, GenerateOptions, Result, TestType};

/// What the modules of one package share.
pub struct Kit<'w> {
    pub package: &'w Package,
    pub settings: Settings,
    pub runner: Runner,
    pub suites: Vec<Suite>,
    /// Stands for the packs in use.
    pub packs: Vec<Digest>,
}

pub struct Target<'a> {
    pub path: Utf8PathBuf,
    pub test_file: Utf8PathBuf,
    /// `None` where all are aimed at.
    pub lines: Option<&'a Lines>,
    /// The one that every test must follow.
    pub pattern: Option<&'a Pattern>,
    /// Its own test files. New tests may be appended to the first.
    pub own: Vec<OwnFile>,
    pub existing: Existing,
    /// Even if an earlier run found all that it could.
    pub must_search: bool,
    pub kit: &'a Kit<'a>,
}

impl Target<'_> {
    /// The file that the new tests join.
    pub fn host(&self) -> Option<&OwnFile> {
        self.own.first().filter(|_| self.existing == Existing::Append)
    }
}

pub struct Plan<'w> {
    pub files: Vec<&'w File>,
    /// Those that are aimed at, unless that is all of them.
    pub lines: Option<LinesByFile>,
    /// By the package's index. Their suites are not filled in yet.
    pub kits: BTreeMap<usize, Kit<'w>>,
    pub skipped: Vec<Skipped>,
}

pub fn plan<'w>(sources: &Sources<'w>, scope: &Scope, options: &GenerateOptions) -> Result<Plan<'w>> {
    let workspace = sources.workspace;
    let mut plan = Plan { files: Vec::new(), lines: None, kits: BTreeMap::new(), skipped: Vec::new() };
    for path in scope.files(workspace) {
        let refusal = match workspace.file(path).map(|file| file.role) {
            Some(Role::Source) => continue,
            Some(Role::Test | Role::Support) => "is part of the tests",
            Some(Role::Excluded(reason)) => &format!("is not tested ({reason})"),
            None => "is ignored by git, or is no part of a package",
        };
        return Err(Error::Input(format!("{path} {refusal}; name a source file or a folder")));
    }
    let files: Vec<_> =
        workspace.files.iter().filter(|file| file.role == Role::Source && scope.contains(&file.path)).collect();
    if files.is_empty() {
        return Err(Error::Input(
            "no TypeScript, JavaScript or Python source is there; name a source file or a folder that holds some"
                .into(),
        ));
    }
    let mut unusable: BTreeMap<usize, Error> = BTreeMap::new();
    plan.lines = options.aim.lines_in(workspace, &options.cwd, &files)?;
    let is_e2e = |package| Settings::load(workspace, package, options).is_ok_and(|it| it.test_type == TestType::E2e);
    for file in files {
        if plan.lines.as_ref().is_some_and(|lines| !lines.contains_key(&file.path)) {
            // In a folder, most files are beside the point.
            plan.skipped.extend(scope.names(&file.path).then(|| skip(&file.path, options.aim.why_not(), false)));
            continue;
        }
        let package = &workspace.packages[file.package];
        let reason = match sources.module(&file.path) {
            // The handlers of an application may all be written inline.
            Ok(_) if scope.names(&file.path) && is_e2e(package) => None,
            Ok(_) if is_sample(scope, package, &file.path) => {
                Some(("it is an example or a benchmark; name it or its folder to test it all the same".into(), false))
            }
            Ok(_) if !scope.names(&file.path) && is_machine_made(&workspace.root, &file.path) => {
                Some(("it is generated or minified; name the file itself to test it all the same".into(), false))
            }
            Ok(module) => needs_no_tests(&module).map(|reason| (reason.into(), false)),
            Err(error) => Some((error.to_string(), true)),
        };
        if let Some((reason, is_failure)) = reason {
            plan.skipped.push(skip(&file.path, reason, is_failure));
            continue;
        }
        if !plan.kits.contains_key(&file.package) && !unusable.contains_key(&file.package) {
            let settings = Settings::load(workspace, package, options)?;
            match Runner::locate(workspace, package, settings.framework, &settings.sandbox) {
                Ok(runner) => drop(
                    plan.kits
                        .insert(file.package, Kit { package, settings, runner, suites: Vec::new(), packs: Vec::new() }),
                ),
                Err(error) => drop(unusable.insert(file.package, error)),
            }
        }
        match unusable.get(&file.package) {
            Some(error) => plan.skipped.push(skip(&file.path, error.to_string(), true)),
            None => plan.files.push(file),
        }
    }
    // One package's trouble stops the run only where no other is left.
    match unusable.into_values().next() {
        Some(error) if plan.files.is_empty() => Err(error),
        _ => Ok(plan),
    }
}

pub fn skip(path: &Utf8Path, reason: String, is_failure: bool) -> Skipped {
    Skipped { source_file: path.into(), subject: None, reason, is_failure }
}

/// Whether a file is in the run only because its whole package is, and shows the product rather than being part of it.
fn is_sample(scope: &Scope, package: &Package, path: &Utf8Path) -> bool {
    let top = path.strip_prefix(&package.dir).ok().and_then(|inner| inner.parent()?.iter().next());
    scope.contains(&package.dir)
        && !scope.names(path)
        && top.is_some_and(|top| is_among("example examples benchmark benchmarks", top))
}

fn needs_no_tests(module: &Module) -> Option<&'static str> {
    let has_methods = module.classes.iter().any(|class| !class.methods.is_empty() || class.constructor.is_some());
    let exports_any = module.functions.iter().any(|function| function.export.is_some())
        || module.classes.iter().any(|class| class.export.is_some())
        || module.variables.iter().any(|variable| variable.export.is_some());
    match (has_methods || !module.functions.is_empty(), exports_any) {
        (false, _) => Some("it defines no function: it only holds types and constants, or re-exports"),
        (true, false) => Some("it exports nothing that a test could call"),
        (true, true) => None,
    }
}
