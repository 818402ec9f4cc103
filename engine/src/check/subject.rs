//! Finds the modules that a test file is about, and the tests that call none of the project's code.

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::Item;
use precedent_corpus::mine::{Depth, suites};
use precedent_corpus::source::{Definition, Import, Sources};
use precedent_corpus::syntax::field;
use precedent_corpus::workspace::Role;
use tree_sitter::Node;

use super::read::{Reading, holds};
use super::report::{Problem, ProblemKind};
use super::worth::Runs;
use crate::instrument::{Site, SiteId, SiteKind};
use crate::measure::Measurement;

/// Each costs a start of the runner.
const MAX_MODULES: usize = 3;
/// A test can run or read the project through these without naming any of it.
const GATEWAYS: [&str; 9] =
    ["child_process", "execa", "worker_threads", "fs", "subprocess", "importlib", "runpy", "doctest", "pkgutil"];

pub struct Subject {
    pub path: Utf8PathBuf,
    pub sites: Vec<Site>,
    pub measurement: Measurement,
}

impl Subject {
    pub fn is_loaded(&self) -> bool {
        self.measurement.unloaded.is_empty()
    }

    fn is_entry(&self, site: SiteId) -> bool {
        self.sites.get(site as usize).is_some_and(|site| site.kind == SiteKind::Entry)
    }
}

/// The module that the file is named for or, without one, those from which it imports the most.
pub fn modules(sources: &Sources, test_file: &Utf8Path) -> Vec<Utf8PathBuf> {
    let Some(Ok(suite)) = suites(sources, &[test_file], Depth::Deep, &|| ()).pop() else { return Vec::new() };
    if let Some(module) = suite.tests_module {
        return vec![module];
    }
    let tested = suite.examples.iter().filter_map(|example| Some(&example.subject.as_ref()?.file)).collect_vec();
    let files = if tested.is_empty() { suite.imports.iter().collect() } else { tested };
    let is_source = |path: &&Utf8PathBuf| sources.workspace.file(path).is_some_and(|file| file.role == Role::Source);
    let counts = files.into_iter().filter(is_source).counts();
    let most = counts.values().copied().max().unwrap_or(0);
    let main = counts.into_iter().filter(|(_, count)| count * 2 >= most);
    main.sorted_by_key(|&(path, count)| (most - count, path)).take(MAX_MODULES).map(|(path, _)| path.clone()).collect()
}

/// The tests that entered no function of the measured modules, and name no other code of the project that may have run.
pub fn never_called(sources: &Sources, reading: &Reading, subjects: &[Subject], runs: &Runs) -> Vec<Problem> {
    let Ok(file) = sources.module(&reading.syntax.path) else { return Vec::new() };
    let own = file.imports.iter().filter(|import| !import.types_only && leads_to_project(sources, &file.path, import));
    let own = own.collect_vec();
    // What it takes from such an import cannot be told.
    if own.iter().any(|import| import.name.is_empty()) {
        return Vec::new();
    }
    let import_of = |name: Node| own.iter().find(|import| import.name == reading.syntax.text_of(name));
    let uses = reading.uses().into_iter().filter_map(|name| Some((name, import_of(name)?)));
    let idle = |(name, import): (Node, &&Import)| {
        let definition = definition(sources, reading, import, name).filter(|it| never_ran(sources, subjects, it));
        (reading.tests.iter().position(|test| holds(test.whole, name)), definition.map(|it| it.name))
    };
    let uses = uses.map(idle).collect_vec();
    let callers = subjects.iter().flat_map(|subject| {
        let calls = subject
            .measurement
            .tests
            .iter()
            .filter(|run| run.played.sites.iter().chain(&run.played.set_up).any(|&site| subject.is_entry(site)));
        calls.filter_map(|run| reading.test_of(&run.path, &run.played.sites))
    });
    let callers = callers.unique().collect_vec();
    let suspects =
        reading.tests.iter().enumerate().filter(|(index, test)| {
            runs.contains_key(&Some(*index)) && !callers.contains(index) && !test.takes_fixtures
        });
    let problem = |(index, test): (usize, &super::read::Test)| {
        let seen = uses.iter().filter(|(owner, _)| owner.is_none_or(|owner| owner == index));
        let idle: Vec<_> = seen.map(|(_, name)| name.as_deref()).collect::<Option<_>>()?;
        let reason = match idle.iter().unique().map(|name| format!("`{name}`")).join(", ") {
            names if names.is_empty() => "it uses none of the project's code".into(),
            names => format!("it calls none of the project's code: {names} never ran"),
        };
        Some(Problem { kind: ProblemKind::SubjectNeverCalled, test: Some(test.name()), line: Some(test.line), reason })
    };
    suspects.filter_map(problem).collect()
}

fn leads_to_project(sources: &Sources, from: &Utf8Path, import: &Import) -> bool {
    let specifier = import.module.specifier.trim_start_matches("node:");
    let is_below =
        |name: &str| specifier.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.']));
    // `from package import module`, where the package has no file of its own.
    import.module.file.is_some()
        || submodule(sources, from, import).is_some()
        || ["@/", "~", "#", ".", "/"].iter().any(|start| specifier.starts_with(start))
        || GATEWAYS.into_iter().any(is_below)
        || sources.workspace.packages.iter().any(|package| is_below(&package.name))
}

fn submodule(sources: &Sources, from: &Utf8Path, import: &Import) -> Option<Utf8PathBuf> {
    let (Item::Named(name), Some(Language::Python)) = (&import.item, Language::of(from)) else { return None };
    sources.resolve(from, &format!("{}.{name}", import.module.specifier)).file
}

/// The function or class that a use of an imported name stands for. A member of a class may be a constant.
fn definition(sources: &Sources, reading: &Reading, import: &Import, name: Node) -> Option<Definition> {
    let member = name.parent().filter(|parent| field(*parent, "object") == Some(name));
    let member = member.and_then(|parent| field(parent, "property").or(field(parent, "attribute")));
    let module = submodule(sources, &reading.syntax.path, import);
    match (module.or(import.module.file.clone().filter(|_| import.item == Item::Whole)), member) {
        (Some(module), Some(member)) => {
            sources.definition(&module, &Item::Named(reading.syntax.text_of(member).into()))
        }
        _ => sources
            .definition(import.module.file.as_ref()?, &import.item)
            .filter(|found| member.is_none() || sources.class(found).is_none()),
    }
}

fn never_ran(sources: &Sources, subjects: &[Subject], definition: &Definition) -> bool {
    let subject = subjects.iter().find(|subject| subject.path == definition.file && subject.is_loaded());
    let (Some(subject), Ok(module)) = (subject, sources.module(&definition.file)) else { return false };
    let functions = module.functions.iter().map(|function| (&function.name, &function.lines));
    let classes = module.classes.iter().filter(|it| it.constructor.is_some()).map(|class| (&class.name, &class.lines));
    let Some((_, lines)) = functions.chain(classes).find(|(name, _)| **name == definition.name) else { return false };
    let entries = (0..).zip(&subject.sites).filter(|(id, site)| subject.is_entry(*id) && lines.contains(&site.line));
    let entries = entries.collect_vec();
    !entries.is_empty() && entries.iter().all(|(id, _)| !subject.measurement.reached.contains(id))
}
