//! Finds a module's own test files: those that are dedicated to it, by its team or by us.

use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use heck::ToSnakeCase;
use itertools::Itertools;
use precedent_corpus::mine::{GENERATED_END_MARK, GENERATED_MARK, Suite, generated_parts, without_generated};
use precedent_corpus::source::Sources;
use precedent_corpus::syntax::Syntax;
use precedent_corpus::workspace::Role;

use crate::generate::names::module_name;

pub struct OwnFile {
    pub path: Utf8PathBuf,
    /// Without its byte order mark.
    pub text: String,
    /// What we wrote of it.
    pub parts: Vec<Range<usize>>,
}

impl OwnFile {
    pub fn has_ours(&self) -> bool {
        !self.parts.is_empty()
    }

    /// What the team wrote of it, unless we made the file.
    pub fn theirs(&self) -> Option<String> {
        let is_ours = self.parts.first().is_some_and(|part| !self.text[part.clone()].contains(GENERATED_END_MARK));
        (!is_ours).then(|| without_generated(&self.text))
    }
}

/// The team's come first, and of those the one with the shortest name.
pub fn own_files(sources: &Sources, module: &Utf8Path, suites: &[Suite]) -> Vec<OwnFile> {
    let own = |suite: &Suite| {
        let is_dedicated = match &suite.tests_module {
            Some(tested) => tested == module,
            None => is_named_for(sources, suite, module) || tests_only(suite, module),
        };
        let is_test = sources.workspace.file(&suite.path)?.role == Role::Test;
        let leads_there = || conftests(suites, suite).chain([suite]).any(|it| leads_to(sources, it, module));
        let may_be_marked = || (suite.is_generated || suite.imports.iter().any(|it| it == module)) && leads_there();
        if !is_test || !(is_dedicated || may_be_marked()) {
            return None;
        }
        let text = Syntax::read(&sources.workspace.root, &suite.path).ok()?.text;
        if crate::generate::placeholders::is_untouched(&text, suite.examples.len()) {
            return None;
        }
        let file = OwnFile { path: suite.path.clone(), parts: generated_parts(&text), text };
        (is_dedicated || is_marked_for(&file, module)).then_some(file)
    };
    let mut files: Vec<_> = suites.iter().filter_map(own).collect();
    files.sort_by_cached_key(|file| (file.theirs().is_none(), file.path.file_name().map(str::len)));
    files
}

/// It leads to the module and has its name, or imports it and has that name with more behind or its folder's in front:
/// `cart-more`, `test_cart_errors`, `orders-cart`.
fn is_named_for(sources: &Sources, suite: &Suite, module: &Utf8Path) -> bool {
    let stem = suite.path.file_stem().unwrap_or_default().to_snake_case();
    let words = stem.split('_').filter(|word| !["test", "tests", "spec"].contains(word)).join("_");
    let name = module_name(module).to_snake_case();
    let folder = module.parent().and_then(Utf8Path::file_name).unwrap_or_default().to_snake_case();
    let is_longer = words.starts_with(&format!("{name}_")) || words == format!("{folder}_{name}");
    let imports_it = suite.imports.iter().any(|import| import == module);
    (is_longer && imports_it) || (words == name && leads_to(sources, suite, module))
}

/// Most of its tests have a subject, and all of these are the module's.
fn tests_only(suite: &Suite, module: &Utf8Path) -> bool {
    let homes = suite.examples.iter().filter_map(|example| Some(&example.subject.as_ref()?.file)).collect_vec();
    2 * homes.len() > suite.examples.len() && homes.into_iter().all(|home| home == module)
}

/// It imports the module or, with no namesake of it, a file that leads there.
fn leads_to(sources: &Sources, suite: &Suite, module: &Utf8Path) -> bool {
    let has_namesake = suite.imports.iter().any(|import| import.file_name() == module.file_name());
    suite.imports.iter().any(|import| import == module || (!has_namesake && sources.leads_to(import, module)))
}

/// Those whose fixtures a suite can name, and so need not import what it tests.
fn conftests<'s>(suites: &'s [Suite], suite: &Suite) -> impl Iterator<Item = &'s Suite> {
    suites
        .iter()
        .filter(|it| !it.fixtures.is_empty() && it.path.parent().is_some_and(|dir| suite.path.starts_with(dir)))
}

/// A mark holds only the module's file name.
fn is_marked_for(file: &OwnFile, module: &Utf8Path) -> bool {
    let mark = file.parts.first().and_then(|part| file.text[part.clone()].lines().next());
    let words = mark.and_then(|line| line.split_once(GENERATED_MARK)).map_or("", |(_, words)| words);
    words.contains(&format!(" {} ", module.file_name().unwrap_or_default()))
}
