//! Property tests, for fast-check and Hypothesis. `module.rs` takes one module through the stages.

mod claim;
mod invariants;
mod judge;
mod laws;
mod library;
mod models;
mod module;
mod shrink;
mod signature;
mod stated;
mod team;

use camino::{Utf8Path, Utf8PathBuf};
use heck::ToSnakeCase;
use precedent_corpus::Language;
use precedent_corpus::source::Sources;
use precedent_corpus::syntax::Syntax;
use serde::Serialize;

use super::desk::Desk;
use super::names::module_name;
use super::plan::{self, Placement, Plan, skip};
use crate::files::write_new;
use crate::knowledge::Knowledge;
use crate::learn::Scope;
use crate::report::{Finding, Skipped, Tally};
use crate::{Error, GenerateOptions, Overrides, Progress, Result};

/// The names that a property's own text uses, which no parameter may hide.
const TAKEN: &str =
    "result before item part fc st seed settings given copy len list set str sum min max all sorted self expect assert";
const SUFFIX: &str = "properties";

/// What [`generate_properties`] is asked to do.
#[derive(Debug, Clone, Default)]
pub struct PropertyOptions {
    /// The folder that the user stands in, absolute.
    pub cwd: Utf8PathBuf,
    /// Source files or folders, absolute or relative to `cwd`.
    pub paths: Vec<Utf8PathBuf>,
    /// Expressions such as `decode(encode(x)) == x`, about one file. With any, no others are proposed.
    pub properties: Vec<String>,
    pub dry_run: bool,
    pub no_sandbox: bool,
    /// Of these, the framework, the tools, the seed and the budget count.
    pub overrides: Overrides,
}

/// What [`generate_properties`] wrote and refuted.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PropertyReport {
    pub tests: Vec<PropertyFile>,
    /// Near misses, and stated properties that are false. `call` holds the shrunk counterexample.
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    /// The modules that have their properties already.
    pub unchanged: Vec<Utf8PathBuf>,
    /// A stated property is false, or a file failed the gate.
    pub has_failed: bool,
}

/// A file of properties that passed the gate.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PropertyFile {
    pub source_file: Utf8PathBuf,
    pub test_file: Utf8PathBuf,
    pub test_code: String,
    pub properties: Vec<PropertySummary>,
    /// Of all in the module, those that the properties caught on 100 inputs each.
    pub mutants: Tally,
    pub written: bool,
}

/// One property that held.
#[derive(Debug, Clone, Serialize)]
pub struct PropertySummary {
    pub subject: String,
    pub title: String,
    /// How many different ones it held on, before the gate drew its own.
    pub inputs: usize,
}

impl PropertyReport {
    pub fn succeeded(&self) -> bool {
        !(self.has_failed || (self.tests.is_empty() && self.unchanged.is_empty()))
    }
}

/// Writes one file of properties for each module that has some. One that cannot be tested is reported as skipped.
///
/// # Errors
///
/// `Error::Environment`, with the command that installs it, if a package lacks fast-check or Hypothesis.
pub fn generate_properties(options: &PropertyOptions, progress: &dyn Progress) -> Result<PropertyReport> {
    let PropertyOptions { cwd, paths, properties, dry_run, no_sandbox, overrides } = options.clone();
    let (workspace, scope) = Scope::discover(&cwd, &paths)?;
    let sources = Sources::new(&workspace);
    let settings = GenerateOptions { cwd, no_sandbox, overrides, ..GenerateOptions::default() };
    let Plan { files, mut kits, skipped, .. } = plan::plan(&sources, &scope, &settings)?;
    if !properties.is_empty() && files.len() > 1 {
        return Err(Error::Input("`--property` is about one source file; name that file alone".into()));
    }
    for kit in kits.values() {
        kit.runner.require(if kit.package.language == Language::Python { "hypothesis" } else { "fast-check" })?;
    }
    let knowledge = Knowledge::open(&sources, progress)?;
    for kit in kits.values_mut() {
        kit.suites = knowledge.suites(kit.package)?;
    }
    let (mut report, mut placement) =
        (PropertyReport { skipped, ..PropertyReport::default() }, Placement::new(&workspace));
    progress.stage("Writing properties", Some(files.len() as u64));
    for file in files {
        let (path, kit) = (&file.path, &kits[&file.package]);
        let desk = Desk::new(&sources, kit, sources.module(path)?, Syntax::read(&workspace.root, path)?);
        let joint = if kit.package.language == Language::Python { '_' } else { '-' };
        let stem = format!("{}{joint}{SUFFIX}", module_name(path));
        let is_named_so =
            |file: &Utf8Path| file.file_name().unwrap_or_default().to_snake_case().contains(&stem.to_snake_case());
        if properties.is_empty() && desk.own.iter().any(|own| own.has_ours() && is_named_so(&own.path)) {
            report.unchanged.push(path.clone());
            progress.advance(1);
            continue;
        }
        let named = path.with_file_name(format!("{stem}.{}", path.extension().unwrap_or_default()));
        let test_file = placement.place(&named, kit.package, kit.settings.framework, &kit.suites);
        let written = module::properties_of(&desk, &test_file, &properties, progress).and_then(|mut own| {
            for test in own.tests.iter_mut().filter(|_| !dry_run) {
                write_new(&workspace.root.join(&test.test_file), &test.test_code)?;
                test.written = true;
            }
            Ok(own)
        });
        match written {
            Ok(own) => {
                report.tests.extend(own.tests);
                report.findings.extend(own.findings);
                report.skipped.extend(own.skipped);
                report.has_failed |= own.has_failed;
            }
            Err(error @ (Error::Module(_) | Error::Gate(_))) => {
                report.has_failed |= matches!(error, Error::Gate(_));
                report.skipped.push(skip(path, error.to_string(), true));
            }
            Err(error) => return Err(error),
        }
        progress.advance(1);
    }
    Ok(report)
}
