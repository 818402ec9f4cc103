//! The tests and assertions of pytest, unittest and `unittest.mock`.

use precedent_corpus::syntax::{Syntax, children, field, has_token};
use tree_sitter::Node;

use super::flaw::{Claim, Flaw, Relation};
use super::{Assertion, Grammar, Test, ancestors, begins_with, is_conditional, is_function, names};
use crate::instrument::Edits;
use crate::runner::TestResult;

/// They assert about the block of a `with`, or about a function that they are given.
const CONTEXTS: [&str; 5] = ["raises", "warns", "deprecated_call", "assertRaises", "assertRaisesRegex"];
const MATCHERS: [&str; 3] = ["fnmatch_lines", "re_match_lines", "no_fnmatch_line"];
const EQUAL: [&str; 5] = ["assertEqual", "assertAlmostEqual", "assertListEqual", "assertDictEqual", "assertCountEqual"];
/// Methods that are known to run none of the project's code.
const PLAIN: [&str; 8] = [
    "assertIs",
    "assertIsNone",
    "assertIsNotNone",
    "assertNotEqual",
    "assertIn",
    "assertGreater",
    "assertLess",
    "assertFalse",
];
/// A `Mock`'s assertions without their `assert_`.
const MADE_UP: [&str; 5] = ["called_once", "called_once_with", "called_with", "not_called", "has_calls"];
/// The fixtures that bring none of the project's code.
const PLAIN_FIXTURES: [&str; 9] =
    ["self", "cls", "tmp_path", "tmpdir", "monkeypatch", "mocker", "capsys", "caplog", "recwarn"];

pub struct Python;

/// A test's name without the id of its row.
pub fn function_of(title: &str) -> &str {
    title.split('[').next().unwrap_or(title)
}

/// `c`, of `a.b.c` or of `c`.
fn last_name<'s>(syntax: &'s Syntax, node: Node) -> Option<&'s str> {
    field(node, "attribute").or(Some(node).filter(|it| it.kind() == "identifier")).map(|name| syntax.text_of(name))
}

fn callee<'s>(syntax: &'s Syntax, node: Node) -> Option<&'s str> {
    last_name(syntax, field(node, "function")?)
}

/// The block of the `with` that holds `context` ends in a `raise`, with no other manager between.
fn raises_itself(context: Node) -> bool {
    let statement = ancestors(context).find(|outer| outer.kind().ends_with("_statement"));
    let body = statement.filter(|it| it.kind() == "with_statement").and_then(|it| field(it, "body"));
    let is_only_manager = ancestors(context).any(|it| it.kind() == "with_clause" && children(it).len() == 1);
    is_only_manager && body.and_then(|body| children(body).pop()).is_some_and(|last| last.kind() == "raise_statement")
}

fn condition<'t>(syntax: &Syntax, mut node: Node<'t>) -> Claim<'t> {
    while let ("parenthesized_expression", [inner]) = (node.kind(), &children(node)[..]) {
        node = *inner;
    }
    match (node.kind(), children(node)) {
        ("tuple", parts) if !parts.is_empty() => Claim { flaw: Some(Flaw::Tuple), ..Claim::default() },
        ("boolean_operator", parts) if has_token(node, "or") && parts[1].kind() == "true" => {
            condition(syntax, parts[1])
        }
        ("attribute" | "call", _)
            if last_name(syntax, node).or(callee(syntax, node)).is_some_and(|name| MADE_UP.contains(&name)) =>
        {
            Claim { flaw: Some(Flaw::MadeUpMember), ..Claim::default() }
        }
        ("comparison_operator", operands) => {
            let relation = if has_token(node, "==") {
                Relation::Equal
            } else if has_token(node, "is") {
                Relation::Identical
            } else {
                Relation::Other
            };
            Claim { operands, relation, flaw: None }
        }
        _ => Claim { operands: vec![node], ..Claim::default() },
    }
}

impl Grammar for Python {
    fn test<'t>(&self, syntax: &Syntax, node: Node<'t>, reported: &[TestResult]) -> Option<Test<'t>> {
        let name = syntax.text_of(field(node, "name").filter(|_| node.kind() == "function_definition")?);
        let is_reported = reported.iter().filter_map(|test| test.path.last()).any(|title| function_of(title) == name);
        if !is_reported || ancestors(node).any(is_function) {
            return None;
        }
        let classes = ancestors(node).filter_map(|outer| field(outer, "name")).map(|name| syntax.text_of(name));
        let mut path: Vec<String> = std::iter::once(name).chain(classes).map(Into::into).collect();
        path.reverse();
        let whole = node.parent().filter(|parent| parent.kind() == "decorated_definition").unwrap_or(node);
        // A table names its parameters, and a patch gives a mock.
        let decorators = &syntax.text[whole.start_byte()..node.start_byte()];
        let parameters = children(field(node, "parameters")?).into_iter().filter_map(|it| names(it).first().copied());
        let takes_fixtures = parameters
            .map(|name| syntax.text_of(name))
            .any(|name| !PLAIN_FIXTURES.contains(&name) && !decorators.contains(name) && !name.contains("mock"));
        Some(Test { takes_fixtures, ..Test::new(path, node, whole, field(node, "body")?) })
    }

    fn claim<'t>(&self, syntax: &Syntax, node: Node<'t>) -> Option<Claim<'t>> {
        let unfinished = || Claim { flaw: Some(Flaw::Unfinished), ..Claim::default() };
        let is_statement = || node.parent().is_some_and(|parent| parent.kind() == "expression_statement");
        match node.kind() {
            "assert_statement" => children(node).first().map(|claimed| condition(syntax, *claimed)),
            "attribute" => (begins_with(last_name(syntax, node)?, "assert") && is_statement()).then(unfinished),
            "call" => {
                let name = callee(syntax, node)?;
                let mut operands = children(field(node, "arguments")?);
                operands.retain(|operand| operand.kind() != "keyword_argument");
                operands.truncate(2);
                Some(match name {
                    _ if CONTEXTS.contains(&name)
                        && name != "deprecated_call"
                        && operands.len() < 2
                        && is_statement() =>
                    {
                        unfinished()
                    }
                    "raises" | "assertRaises" if raises_itself(node) => {
                        Claim { flaw: Some(Flaw::RaisesItself), ..Claim::default() }
                    }
                    "assertTrue" => condition(syntax, *operands.first()?),
                    _ if EQUAL.contains(&name) => Claim { operands, relation: Relation::Equal, flaw: None },
                    _ if PLAIN.contains(&name) => Claim { operands, ..Claim::default() },
                    _ if CONTEXTS.contains(&name) || MATCHERS.contains(&name) => Claim::default(),
                    _ if begins_with(name, "assert") || begins_with(name, "expect") => Claim::default(),
                    _ => return None,
                })
            }
            _ => None,
        }
    }

    fn is_guard(&self, syntax: &Syntax, node: Node) -> bool {
        match node.kind() {
            "raise_statement" => is_conditional(node) || syntax.text_of(node).contains("AssertionError"),
            // A filter can turn every warning into a failure.
            "call" => matches!(callee(syntax, node), Some("fail" | "simplefilter" | "filterwarnings")),
            _ => false,
        }
    }

    fn is_import(&self, _: &Syntax, node: Node) -> bool {
        matches!(node.kind(), "import_statement" | "import_from_statement")
    }

    fn binding<'t>(&self, statement: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
        let assignment = statement.named_child(0).filter(|it| it.kind() == "assignment")?;
        Some((field(assignment, "left")?, field(assignment, "right")?))
    }

    fn swallows(&self, syntax: &Syntax, statement: Node) -> bool {
        let only_prints = |statement: Node| {
            statement.kind() == "pass_statement"
                || statement.named_child(0).is_some_and(|it| callee(syntax, it) == Some("print"))
        };
        let is_wide = |name: Node| matches!(syntax.text_of(name), "Exception" | "BaseException" | "AssertionError");
        if statement.kind() == "with_statement" {
            let managers = children(statement).first().map(|clause| names(*clause)).unwrap_or_default();
            return managers.iter().any(|name| syntax.text_of(*name) == "suppress")
                && managers.into_iter().any(is_wide);
        }
        let drops_all = |clause: Node| {
            let mut parts = children(clause);
            let is_idle = parts.pop().is_some_and(|block| children(block).into_iter().all(only_prints));
            is_idle && (parts.is_empty() || parts.into_iter().flat_map(names).any(is_wide))
        };
        children(statement).into_iter().find(|clause| clause.kind() == "except_clause").is_some_and(drops_all)
    }

    fn mark_assertion(&self, edits: &mut Edits, Assertion { node, mark, .. }: &Assertion) {
        let value = if node.kind() == "assert_statement" { children(*node)[0] } else { *node };
        edits.open(value.start_byte(), format!("(_precedent_hits[{mark}] or ("));
        edits.close(value.end_byte(), "))");
    }
}
