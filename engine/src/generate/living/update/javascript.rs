//! Reads the assertions and tables of vitest, jest, chai and Node's `assert`.

use precedent_corpus::syntax::{Syntax, children, field};
use tree_sitter::Node;

use super::assertion::{Assertion, Expected, Reading};
use crate::generate::edit::Edit;
use crate::runner::Value;

const ERROR: Reading = Reading::Error { is_regex: false };

/// One `.name` or `.name(…)` of a chain.
struct Link<'t> {
    name: Node<'t>,
    object: Node<'t>,
    args: Option<Vec<Node<'t>>>,
}

pub fn assertion<'t>(syntax: &Syntax, statement: Node<'t>) -> Option<Assertion<'t>> {
    let whole = statement.named_child(0).filter(|_| statement.kind() == "expression_statement")?;
    let whole = if whole.kind() == "await_expression" { whole.named_child(0)? } else { whole };
    let (root, links) = chain(whole);
    let word = |link: &Link| syntax.text_of(link.name);
    let (last, should) = (links.last()?, links.iter().position(|link| word(link) == "should"));
    let mut args = last.args.clone().unwrap_or_default();
    let (mut actual, links) = match (should, field(root, "function").map(|callee| syntax.text_of(callee))) {
        (Some(at), _) => (links[at].object, &links[at..]),
        (None, Some("expect")) => (*children(field(root, "arguments")?).first()?, &links[..]),
        (None, _) if syntax.text_of(root) == "assert" && !args.is_empty() => (args.remove(0), &links[..]),
        _ => return None,
    };
    let has = |wanted: &str| links.iter().any(|link| word(link) == wanted);
    let is_of_message = |link: &Link| link.args.iter().flatten().any(|key| is_text(syntax, *key, "message"));
    let calls_between = links[..links.len() - 1].iter().filter(|link| link.args.is_some()).collect::<Vec<_>>();
    let implied =
        |value, from: Node, general| Expected::Implied { value, words: from.start_byte()..whole.end_byte(), general };
    let truth =
        |holds, opposite: &str| Expected::Truth { holds, flip: Edit::replace(last.name.byte_range(), opposite) };
    let written = |values: &[Node<'t>]| Expected::Written { values: values.into(), verb: Some(last.name) };
    let first = || args.get(..1).filter(|first| first[0].kind() != "spread_element").map(written);
    let (reading, expected) = match word(last) {
        "toHaveBeenCalled" if has("not") => {
            (Reading::CallCount, implied(Value::Int(0), links[0].name, "toHaveBeenCalledTimes"))
        }
        _ if has("not") => return None,
        "includes" | "include" if matches!(calls_between[..], [only] if is_of_message(only)) => (ERROR, first()?),
        "include" if field(actual, "property").is_some_and(|name| syntax.text_of(name) == "message") => {
            actual = field(actual, "object")?;
            (ERROR, first()?)
        }
        "ok" => {
            let difference = distance_in(syntax, actual)?;
            actual = field(difference, "left")?;
            (Reading::Near, written(&[field(difference, "right")?]))
        }
        "toThrow" | "toThrowError" | "throw" | "throws" | "rejects" | "rejectedWith" => {
            let values = args.iter().map(|arg| message_in(syntax, *arg).unwrap_or(*arg));
            (ERROR, Expected::Written { values: values.collect(), verb: None })
        }
        _ if !calls_between.is_empty() || has("rejects") => return None,
        "toBe" | "toEqual" | "toStrictEqual" | "equal" | "equals" | "eq" | "eql" | "strictEqual" | "deepEqual"
        | "deepStrictEqual" => (Reading::Value, first()?),
        "toMatchObject" => (Reading::Subset, first()?),
        "toBeCloseTo" | "closeTo" => (Reading::Near, first()?),
        "toHaveLength" | "lengthOf" | "length" => (Reading::Length, first()?),
        "toHaveBeenCalledTimes" | "toBeCalledTimes" => (Reading::CallCount, first()?),
        "toHaveBeenCalledWith" | "toBeCalledWith" | "toHaveBeenLastCalledWith" => (
            Reading::Arguments,
            first().filter(|_| args.iter().all(|arg| arg.kind() != "spread_element")).map(|_| written(&args))?,
        ),
        "toBeNull" => (Reading::Value, implied(Value::Null, last.name, "toEqual")),
        "toBeUndefined" => (Reading::Value, implied(Value::Undefined, last.name, "toEqual")),
        "null" => (Reading::Value, implied(Value::Null, last.name, "eql")),
        "undefined" => (Reading::Value, implied(Value::Undefined, last.name, "eql")),
        "true" => (Reading::Value, truth(true, "false")),
        "false" => (Reading::Value, truth(false, "true")),
        "isTrue" => (Reading::Value, truth(true, "isFalse")),
        "isFalse" => (Reading::Value, truth(false, "isTrue")),
        "toBeTruthy" => (Reading::Value, truth(true, "toBeFalsy")),
        "toBeFalsy" => (Reading::Value, truth(false, "toBeTruthy")),
        _ => return None,
    };
    Some(Assertion { statement, actual, is_promise: has("resolves") || has("eventually"), reading, expected })
}

/// What a chain begins with, and its links in the order of the text.
fn chain(mut node: Node<'_>) -> (Node<'_>, Vec<Link<'_>>) {
    let mut links = Vec::new();
    loop {
        let member = field(node, "function").unwrap_or(node);
        let (Some(object), Some(name)) = (field(member, "object"), field(member, "property")) else { break };
        links.insert(0, Link { name, object, args: field(node, "arguments").map(children) });
        node = object;
    }
    (node, links)
}

fn is_text(syntax: &Syntax, node: Node, text: &str) -> bool {
    syntax.text_of(node).trim_matches(['\'', '"']) == text
}

/// The difference in `Math.abs(actual - expected) < limit`.
fn distance_in<'t>(syntax: &Syntax, test: Node<'t>) -> Option<Node<'t>> {
    let call = field(test, "left")?;
    field(call, "function").filter(|callee| syntax.text_of(*callee) == "Math.abs")?;
    children(field(call, "arguments")?)
        .pop()
        .filter(|inner| field(*inner, "operator").is_some_and(|it| it.kind() == "-"))
}

/// The text in `(error) => error.message.includes(text)`, or in `{ message: text }`.
fn message_in<'t>(syntax: &Syntax, check: Node<'t>) -> Option<Node<'t>> {
    if check.kind() == "object" {
        return member(syntax, check, "message");
    }
    let (_, links) = chain(field(check, "body")?);
    links.last().filter(|last| syntax.text_of(last.name) == "includes")?.args.as_ref()?.first().copied()
}

fn member<'t>(syntax: &Syntax, object: Node<'t>, name: &str) -> Option<Node<'t>> {
    let is_wanted = |pair: &Node| field(*pair, "key").is_some_and(|key| is_text(syntax, key, name));
    field(children(object).into_iter().find(is_wanted)?, "value")
}

pub fn title(syntax: &Syntax, node: Node) -> Option<String> {
    let callee = syntax.text_of(field(node, "function")?);
    let is_test = ["it", "test", "specify"].contains(&callee.split(['.', '(']).next()?);
    let title = syntax.text_of(*children(field(node, "arguments")?).first().filter(|_| is_test)?);
    Some(title.trim_matches(['\'', '"', '`']).into())
}

/// If `scope` takes `name` from a table's rows, as `it.each`, `forEach` and `for … of` do: the cell of each.
pub fn cells<'t>(syntax: &'t Syntax, scope: Node<'t>, name: &str) -> Option<Vec<Node<'t>>> {
    let (pattern, rows) = match scope.kind() {
        "for_in_statement" => (field(scope, "left")?, field(scope, "right")?),
        "arrow_function" | "function_expression" => {
            let (callee, params) = (field(scope.parent()?.parent()?, "function")?, field(scope, "parameters")?);
            let last = chain(callee).1.pop()?;
            match (syntax.text_of(last.name), last.args) {
                // `each` spreads a row that is a list over the parameters.
                ("each", Some(args)) if children(params).len() > 1 => (params, *args.first()?),
                ("each" | "for", Some(args)) => (*children(params).first()?, *args.first()?),
                ("forEach", None) => (*children(params).first()?, last.object),
                _ => return None,
            }
        }
        _ => return None,
    };
    let rows =
        super::literal::written_value(syntax, untyped(rows)).map(untyped).filter(|rows| rows.kind() == "array")?;
    children(rows).into_iter().map(|row| cell(syntax, pattern, row, name)).collect()
}

fn cell<'t>(syntax: &Syntax, pattern: Node, value: Node<'t>, name: &str) -> Option<Node<'t>> {
    let (pattern, value) = (field(pattern, "pattern").unwrap_or(pattern), untyped(value));
    let inner = |(pattern, value)| cell(syntax, pattern, value, name);
    match pattern.kind() {
        "identifier" => (syntax.text_of(pattern) == name).then_some(value),
        "array_pattern" | "formal_parameters" => children(pattern).into_iter().zip(children(value)).find_map(inner),
        "object_pattern" if children(pattern).iter().any(|key| syntax.text_of(*key) == name) => {
            member(syntax, value, name)
        }
        _ => None,
    }
}

/// Without `as const` and the like.
pub fn untyped(node: Node<'_>) -> Node<'_> {
    let is_wrapper = ["as_expression", "satisfies_expression", "parenthesized_expression"].contains(&node.kind());
    children(node).first().filter(|_| is_wrapper).map_or(node, |inner| untyped(*inner))
}
