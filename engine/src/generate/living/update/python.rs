//! Reads the assertions and tables of pytest, `unittest` and its mocks.

use precedent_corpus::syntax::{Syntax, children, field};
use tree_sitter::Node;

use super::assertion::{Assertion, Expected, Reading};
use super::javascript::untyped;
use crate::generate::edit::Edit;

pub fn assertion<'t>(syntax: &Syntax, statement: Node<'t>) -> Option<Assertion<'t>> {
    let first = *children(statement).first()?;
    let (actual, reading, expected) = match statement.kind() {
        "assert_statement" => asserted(syntax, untyped(first))?,
        "expression_statement" => called(syntax, first)?,
        "with_statement" => children(first).into_iter().find_map(|item| raises(syntax, item))?,
        _ => return None,
    };
    // Only there can a `with` be put before it.
    let margin = &syntax.text[statement.start_byte() - statement.start_position().column..statement.start_byte()];
    margin.trim().is_empty().then_some(Assertion { statement, actual, is_promise: false, reading, expected })
}

type Parts<'t> = (Node<'t>, Reading, Expected<'t>);

fn asserted<'t>(syntax: &Syntax, test: Node<'t>) -> Option<Parts<'t>> {
    if let (Some(verb), [actual, expected]) = (field(test, "operators"), &children(test)[..]) {
        let near = argument_of(syntax, *expected, "approx");
        let reading = if near.is_some() { Reading::Near } else { Reading::Value };
        let expected = Expected::Written { values: vec![near.unwrap_or(*expected)], verb: Some(verb) };
        return ["==", "is"].contains(&verb.kind()).then_some((*actual, reading, expected));
    }
    let (actual, flip) = match field(test, "argument").filter(|_| test.kind() == "not_operator") {
        Some(actual) => (actual, Edit::replace(test.start_byte()..actual.start_byte(), "")),
        None => (test, Edit::insert(test.start_byte(), "not ")),
    };
    let is_value = ["call", "identifier", "attribute", "await"].contains(&actual.kind())
        && call_of(syntax, actual).is_none_or(|(name, _)| name != "isinstance");
    is_value.then_some((actual, Reading::Value, Expected::Truth { holds: actual == test, flip }))
}

fn called<'t>(syntax: &Syntax, call: Node<'t>) -> Option<Parts<'t>> {
    let (name, args) = call_of(syntax, call)?;
    let written = |values: &[Node<'t>]| Expected::Written { values: values.into(), verb: None };
    let positional = &args
        [..args.iter().take_while(|arg| !arg.kind().ends_with("_splat") && arg.kind() != "keyword_argument").count()];
    match (name, positional) {
        ("assertEqual" | "assertIs", [actual, expected, ..]) => Some((*actual, Reading::Value, written(&[*expected]))),
        ("assertAlmostEqual", [actual, expected, ..]) => Some((*actual, Reading::Near, written(&[*expected]))),
        ("assert_called_with" | "assert_called_once_with" | "assert_any_call", [_, ..]) => {
            Some((field(field(call, "function")?, "object")?, Reading::Arguments, written(positional)))
        }
        _ => None,
    }
}

fn raises<'t>(syntax: &Syntax, item: Node<'t>) -> Option<Parts<'t>> {
    let value = untyped(field(item, "value")?);
    let call = if value.kind() == "as_pattern" { value.named_child(0)? } else { value };
    let (_, args) =
        call_of(syntax, call).filter(|(name, _)| ["raises", "assertRaises", "assertRaisesRegex"].contains(name))?;
    let pattern =
        args.get(1).map(|arg| field(*arg, "value").filter(|_| arg.kind() == "keyword_argument").unwrap_or(*arg));
    let text = pattern.and_then(|pattern| argument_of(syntax, pattern, "escape"));
    let values = args.first().copied().into_iter().chain(text.or(pattern)).collect();
    Some((item, Reading::Error { is_regex: text.is_none() }, Expected::Written { values, verb: None }))
}

/// The last name of what a node calls, and its arguments.
fn call_of<'s, 't>(syntax: &'s Syntax, node: Node<'t>) -> Option<(&'s str, Vec<Node<'t>>)> {
    let callee = field(node, "function")?;
    Some((syntax.text_of(field(callee, "attribute").unwrap_or(callee)), children(field(node, "arguments")?)))
}

fn argument_of<'t>(syntax: &Syntax, node: Node<'t>, function: &str) -> Option<Node<'t>> {
    call_of(syntax, node).filter(|(name, _)| *name == function)?.1.first().copied()
}

pub fn title(syntax: &Syntax, node: Node) -> Option<String> {
    let name = syntax.text_of(field(node, "name").filter(|_| node.kind() == "function_definition")?);
    name.starts_with("test").then(|| name.into())
}

/// If `scope` is a function that `parametrize` gives `name`: the cell of each row.
pub fn cells<'t>(syntax: &'t Syntax, scope: Node<'t>, name: &str) -> Option<Vec<Node<'t>>> {
    let decorators = children(scope.parent().filter(|outer| outer.kind() == "decorated_definition")?);
    decorators.into_iter().filter(|node| node.kind() == "decorator").find_map(|decorator| {
        let (_, args) = call_of(syntax, decorator.named_child(0)?).filter(|(callee, _)| *callee == "parametrize")?;
        let words = syntax.text_of(*args.first()?).split(|c: char| !c.is_alphanumeric() && c != '_');
        let columns: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let column = columns.iter().position(|column| *column == name)?;
        let cell = |row: Node<'t>| match call_of(syntax, row) {
            Some(("param", args)) => args.get(column).copied(),
            _ if columns.len() == 1 && args[0].kind() == "string" => Some(row),
            _ => children(row).get(column).copied().filter(|_| ["tuple", "list"].contains(&row.kind())),
        };
        children(super::literal::written_value(syntax, *args.get(1)?)?).into_iter().map(cell).collect()
    })
}
