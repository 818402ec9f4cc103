//! Finds the functions and fixtures through which a test can assert where no mark shows it.

use std::collections::BTreeSet;

use itertools::Itertools;
use precedent_corpus::case::Item;
use precedent_corpus::source::Sources;
use precedent_corpus::syntax::{Syntax, field};
use precedent_corpus::workspace::Role;
use tree_sitter::Node;

use super::{Flaw, Reading, ancestors, holds, is_function, names};

/// Stands for a function that is a module's whole export.
const WHOLE: &str = "exports";

/// Their names: those in the support files that assert, those in the test file that hold a guard, and those that name
/// one of these.
pub fn helpers(sources: &Sources, reading: &Reading) -> BTreeSet<String> {
    let (workspace, path) = (sources.workspace, &reading.syntax.path);
    let conftests = path.ancestors().skip(1).map(|folder| folder.join("conftest.py"));
    let is_support = |path: &camino::Utf8Path| {
        workspace.file(path).is_some_and(|file| matches!(file.role, Role::Support | Role::Test))
    };
    let support = sources.reachable_among(path, |file| is_support(&file.path));
    let support = support.into_iter().chain(conftests.filter(|path| is_support(path)));
    let support = support.flat_map(|path| Syntax::read(&workspace.root, &path)).collect_vec();
    let support = support.iter().map(|syntax| Reading::of(syntax, &[])).collect_vec();

    let mut found = BTreeSet::new();
    for file in &support {
        let assertions = file.assertions.iter().map(|assertion| assertion.node);
        found.extend(assertions.chain(file.guards.iter().copied()).flat_map(|node| owners(file, node)));
    }
    let traps =
        reading.assertions.iter().filter(|it| it.flaw == Some(Flaw::Literals { same: false })).map(|it| it.node);
    found.extend(traps.chain(reading.guards.iter().copied()).flat_map(|node| owners(reading, node)));

    let imports = sources.module(path).map(|module| module.imports.clone()).unwrap_or_default();
    let imports = imports.iter().filter(|import| import.module.file.as_deref().is_some_and(is_support)).collect_vec();
    let files = support.iter().chain([reading]).map(|file| (file, names(file.syntax.root()))).collect_vec();
    loop {
        let mut more = Vec::new();
        for (file, names) in &files {
            let uses = names.iter().filter(|name| found.contains(file.syntax.text_of(**name)));
            more.extend(uses.flat_map(|name| owners(file, *name)));
        }
        let asserts = |item: &Item| found.contains(if let Item::Named(name) = item { name.as_str() } else { WHOLE });
        more.extend(imports.iter().filter(|import| asserts(&import.item)).map(|import| import.name.clone()));
        let count = found.len();
        found.extend(more);
        if found.len() == count {
            return found;
        }
    }
}

/// The names of the functions that hold `node`, unless a test does.
fn owners(file: &Reading, node: Node) -> Vec<String> {
    if file.tests.iter().any(|test| holds(test.whole, node)) {
        return Vec::new();
    }
    let names_of = |function: Node| {
        let holder = function.parent();
        let given = holder.and_then(|holder| ["name", "key", "left"].into_iter().find_map(|role| field(holder, role)));
        let own = field(function, "name").into_iter().chain(given).filter_map(|name| names(name).pop());
        let is_default = holder.is_some_and(|holder| precedent_corpus::syntax::has_token(holder, "default"));
        own.map(|name| file.syntax.text_of(name)).chain(is_default.then_some(WHOLE)).map(String::from).collect_vec()
    };
    ancestors(node).filter(|outer| is_function(*outer)).flat_map(names_of).collect()
}
