//! An assertion as it stands in a file's syntax tree, and the copy of it that reports what it saw and never fails.

use precedent_corpus::Language;
use precedent_corpus::syntax::{Syntax, walk};
use tree_sitter::Node;

use super::{javascript, python};
use crate::generate::edit::{Edit, apply};
use crate::generate::living::OwnFile;
use crate::runner::Value;

pub struct Assertion<'t> {
    pub statement: Node<'t>,
    /// What it looks at. For `pytest.raises`, that item of the `with`.
    pub actual: Node<'t>,
    /// It looks at what `actual` resolves to.
    pub is_promise: bool,
    pub reading: Reading,
    pub expected: Expected<'t>,
}

/// What an assertion compares its expected values with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Value,
    /// Only the keys that the expected object has.
    Subset,
    Near,
    Length,
    CallCount,
    Arguments,
    /// Its class, and a part of its message; with `is_regex`, a pattern for it.
    Error {
        is_regex: bool,
    },
}

pub enum Expected<'t> {
    /// `verb` is the matcher's name or the operator.
    Written { values: Vec<Node<'t>>, verb: Option<Node<'t>> },
    /// The matcher's name holds the value. `general` takes any value, and can stand in the place of `words`.
    Implied { value: Value, words: std::ops::Range<usize>, general: &'static str },
    /// A bare test of truth, and the edit that makes it the opposite.
    Truth { holds: bool, flip: Edit },
}

/// Those in our parts of a file whose form is known.
pub fn assertions<'t>(syntax: &'t Syntax, file: &OwnFile) -> Vec<Assertion<'t>> {
    let read = if syntax.language == Language::Python { python::assertion } else { javascript::assertion };
    let mut found = Vec::new();
    walk(syntax.root(), |node| {
        let is_ours = file.parts.iter().any(|part| part.contains(&node.start_byte()));
        let assertion = is_ours.then(|| read(syntax, node)).flatten();
        let is_new = assertion.is_some();
        found.extend(assertion);
        !is_new
    });
    found
}

/// The text in which each assertion reports under its index, through `assertions.cjs` or `precedent_assertions.py`.
pub fn watched(syntax: &Syntax, assertions: &[Assertion]) -> String {
    let is_python = syntax.language == Language::Python;
    let first = precedent_corpus::syntax::children(syntax.root()).into_iter().find(|it| it.kind() != "hash_bang_line");
    // ts-jest checks types.
    let unchecked = first.filter(|_| !is_python).map(|first| Edit::insert(first.start_byte(), "// @ts-nocheck\n"));
    let mut edits = Vec::from_iter(unchecked);
    for (id, assertion) in assertions.iter().enumerate() {
        let Assertion { statement, actual, .. } = assertion;
        let around = |node: &Node, before: String, after: &str| {
            [Edit::insert(node.start_byte(), before), Edit::insert(node.end_byte(), after)]
        };
        let watch = format!("__import__(\"precedent_assertions\").Watch({id}) as _seen");
        let method = match assertion.reading {
            Reading::Error { .. } => "thrown",
            _ if assertion.is_promise => "resolved",
            _ => "value",
        };
        match (is_python, method) {
            (true, "thrown") => edits.extend(around(actual, format!("{watch}, "), ", _seen.thrown()")),
            (true, _) => edits.push(Edit::insert(statement.start_byte(), format!("with {watch}: "))),
            (false, _) => edits.extend(around(
                statement,
                format!("{{const _seen = process.watchAssertion({id}, globalThis); try {{"),
                "} catch (error) {_seen.fail(error)} _seen.end()}",
            )),
        }
        if !is_python || method == "value" {
            edits.extend(around(actual, format!("_seen.{method}("), ")"));
        }
        if let Expected::Written { values, .. } = &assertion.expected {
            edits.extend(values.iter().flat_map(|value| around(value, "_seen.expected(".into(), ")")));
        }
    }
    apply(&syntax.text, edits)
}

/// The title or the name of the test around a node.
pub fn test_around(syntax: &Syntax, node: Node) -> Option<String> {
    let title = if syntax.language == Language::Python { python::title } else { javascript::title };
    std::iter::successors(Some(node), Node::parent).find_map(|outer| title(syntax, outer))
}
