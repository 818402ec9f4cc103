//! Reads a test file for its tests and assertions, and marks them in a copy, so that a run tells which were reached.

mod flaw;
mod helpers;
mod javascript;
mod python;

pub use flaw::Flaw;
pub use helpers::helpers;
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::syntax::{Syntax, line_of, walk};
use tree_sitter::Node;

use self::flaw::Claim;
use super::report::{Problem, ProblemKind};
use crate::instrument::{Edits, SiteId};
use crate::measure::MeasuredTest;
use crate::runner::TestResult;

/// Marks are counted as sites, past those of any module.
const FIRST_MARK: SiteId = 1 << 20;

pub struct Reading<'t> {
    pub syntax: &'t Syntax,
    pub tests: Vec<Test<'t>>,
    pub assertions: Vec<Assertion<'t>>,
    /// What can fail a test without running in one that passes: `fail()`, a `throw` under a condition, `done` as a
    /// callback, an expected type error.
    pub guards: Vec<Node<'t>>,
}

pub struct Test<'t> {
    /// The titles of its groups and its own, as they are written.
    pub path: Vec<String>,
    pub line: u32,
    /// With its table or its decorators.
    pub whole: Node<'t>,
    body: Node<'t>,
    /// It names a fixture, which may call the project's code for it.
    pub takes_fixtures: bool,
}

pub struct Assertion<'t> {
    pub node: Node<'t>,
    pub mark: SiteId,
    /// The test that it is written in.
    pub test: Option<usize>,
    pub flaw: Option<Flaw<'t>>,
}

/// What a language tells the reader.
trait Grammar {
    /// `reported` are the tests that the runner found.
    fn test<'t>(&self, syntax: &Syntax, node: Node<'t>, reported: &[TestResult]) -> Option<Test<'t>>;
    fn claim<'t>(&self, syntax: &Syntax, node: Node<'t>) -> Option<Claim<'t>>;
    fn is_guard(&self, syntax: &Syntax, node: Node) -> bool;
    fn is_import(&self, syntax: &Syntax, node: Node) -> bool;
    /// The name and the value, if a statement only binds one to the other.
    fn binding<'t>(&self, statement: Node<'t>) -> Option<(Node<'t>, Node<'t>)>;
    /// Whether a `try` or `with` statement drops the error of an assertion in its body.
    fn swallows(&self, syntax: &Syntax, statement: Node) -> bool;
    fn mark_assertion(&self, edits: &mut Edits, assertion: &Assertion);
    /// A language whose runner reports tests by the names in the file needs no such mark.
    fn mark_test(&self, _edits: &mut Edits, _body: Node, _mark: SiteId) {}
}

fn grammar(syntax: &Syntax) -> &'static dyn Grammar {
    match syntax.language {
        Language::JavaScript => &javascript::JavaScript,
        Language::Python => &python::Python,
    }
}

impl<'t> Reading<'t> {
    pub fn of(syntax: &'t Syntax, reported: &[TestResult]) -> Self {
        let grammar = grammar(syntax);
        let mut reading = Self { syntax, tests: Vec::new(), assertions: Vec::new(), guards: Vec::new() };
        walk(syntax.root(), |node| {
            let current = reading.tests.last().filter(|test| holds(test.whole, node)).map(|_| reading.tests.len() - 1);
            if grammar.is_guard(syntax, node) {
                reading.guards.push(node);
            } else if let Some(claim) = grammar.claim(syntax, node) {
                let (mark, flaw) = (FIRST_MARK + reading.assertions.len() as SiteId, claim.flaw(grammar, syntax, node));
                reading.assertions.push(Assertion { node, mark, test: current, flaw });
            } else if current.is_none() {
                reading.tests.extend(grammar.test(syntax, node, reported));
            }
            true
        });
        reading
    }

    /// The file's text, in which each test and each assertion reports that it began. Every line keeps its number.
    pub fn marked(&self) -> String {
        let (grammar, mut edits) = (grammar(self.syntax), Edits::default());
        if self.syntax.check().is_ok() {
            (self.first_test_mark()..)
                .zip(&self.tests)
                .for_each(|(mark, test)| grammar.mark_test(&mut edits, test.body, mark));
            self.assertions.iter().for_each(|assertion| grammar.mark_assertion(&mut edits, assertion));
        }
        edits.apply(&self.syntax.text)
    }

    fn first_test_mark(&self) -> SiteId {
        FIRST_MARK + self.assertions.len() as SiteId
    }

    /// The index of the test that a run was of, by its mark or else by its titles.
    pub fn test_of(&self, path: &[String], sites: &[SiteId]) -> Option<usize> {
        let marked = sites.iter().find_map(|site| site.checked_sub(self.first_test_mark()));
        marked.map(|index| index as usize).or_else(|| {
            let (title, groups) = path.split_last()?;
            let title = if self.syntax.language == Language::Python { python::function_of(title) } else { title };
            let alike = self.tests.iter().positions(|test| test.path.last().is_some_and(|own| own == title));
            // A class may inherit its tests, and a later function takes the name of an earlier one.
            alike.max_by_key(|&index| self.tests[index].path.split_last().is_some_and(|(_, own)| own == groups))
        })
    }

    /// Blames the test that the runner calls `path`, which `runs` may help to find. An empty path is the whole file.
    pub fn problem(&self, kind: ProblemKind, path: &[String], runs: &[MeasuredTest], reason: String) -> Problem {
        let sites = runs.iter().find(|run| run.path == path).map_or(&[][..], |run| &run.played.sites);
        let line = self.test_of(path, sites).map(|index| self.tests[index].line);
        Problem { kind, test: (!path.is_empty()).then(|| path.join(SEPARATOR)), line, reason }
    }

    /// The variables that the file names outside its imports.
    pub fn uses(&self) -> Vec<Node<'t>> {
        let mut uses = Vec::new();
        walk(self.syntax.root(), |node| {
            uses.extend(matches!(node.kind(), "identifier" | "shorthand_property_identifier").then_some(node));
            !grammar(self.syntax).is_import(self.syntax, node)
        });
        uses
    }
}

const SEPARATOR: &str = " > ";

impl<'t> Test<'t> {
    fn new(path: Vec<String>, declaration: Node, whole: Node<'t>, body: Node<'t>) -> Self {
        Self { path, line: line_of(declaration), whole, body, takes_fixtures: false }
    }

    pub fn name(&self) -> String {
        self.path.join(SEPARATOR)
    }
}

pub fn holds(outer: Node, inner: Node) -> bool {
    outer.start_byte() <= inner.start_byte() && inner.end_byte() <= outer.end_byte()
}

/// Every variable and member that is named in `node`.
pub fn names(node: Node<'_>) -> Vec<Node<'_>> {
    let mut names = Vec::new();
    walk(node, |part| {
        names.extend(part.kind().ends_with("identifier").then_some(part));
        true
    });
    names
}

fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

fn is_function(node: Node) -> bool {
    let kind = node.kind();
    node.is_named()
        && (kind.contains("function") && kind != "function_type" || matches!(kind, "method_definition" | "lambda"))
}

/// `node` and what holds it, inside its function.
fn enclosing(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::once(node).chain(ancestors(node)).take_while(|outer| !is_function(*outer))
}

/// A `throw` or `raise` that its function does not always reach. One that it does is how a stub fails.
fn is_conditional(statement: Node) -> bool {
    enclosing(statement)
        .skip(1)
        .any(|outer| matches!(outer.kind(), "if_statement" | "try_statement" | "switch_statement" | "for_statement"))
}

/// Whether a name such as `assertEqual`, `assert_called` or `expectType` begins with the word.
fn begins_with(name: &str, word: &str) -> bool {
    name.trim_start_matches('_').strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

#[cfg(test)]
mod tests;
