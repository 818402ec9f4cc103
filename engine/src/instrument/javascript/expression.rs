//! Counters, logs of compared values and mutants for JavaScript's expressions.

use precedent_corpus::syntax::{children, field, sides, token, unwrapped};
use tree_sitter::Node;

use super::optional::{self, can_wrap_object};
use super::{claim, regex};
use crate::instrument::operator::{Chain, counterpart};
use crate::instrument::rewrite::{NO_SITE, REMOVED, Rewrite};

/// Returns the nodes inside to go on with.
pub fn visit<'a>(rewrite: &mut Rewrite<'a>, node: Node<'a>) -> Vec<Node<'a>> {
    let mut inner = children(node);
    match node.kind() {
        "as_expression" | "satisfies_expression" => inner.truncate(1),
        "expression_statement" | "jsx_attribute" => inner.retain(|child| child.kind() != "string"),
        "call_expression" if loads_module(rewrite, node) => inner.clear(),
        "call_expression" => {
            // A tagged template is not a string of its own.
            if let Some(template) = inner.pop_if(|last| last.kind() == "template_string") {
                inner.extend(children(template));
            }
        }
        "binary_expression" if is_logical(node) => return logical(rewrite, node).unwrap_or_default(),
        _ => {}
    }
    let keys = ["key", "name", "property", "index"].map(|name| field(node, name));
    inner.retain(|child| match child.kind() {
        "string" => !keys.contains(&Some(*child)),
        "number" => !keys[..3].contains(&Some(*child)),
        _ => true,
    });
    if !node.has_error() {
        rewrite_node(rewrite, node);
    }
    inner
}

fn rewrite_node(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    match node.kind() {
        "binary_expression" => binary(rewrite, node)?,
        "unary_expression" => {
            let operator = field(node, "operator").filter(|operator| matches!(operator.kind(), "!" | "-"))?;
            rewrite.drop_unary(node, field(node, "argument")?, operator.kind())?;
        }
        "update_expression" => update(rewrite, node)?,
        "augmented_assignment_expression" => rewrite.augmented_assignment(node)?,
        "ternary_expression" => {
            let condition = field(node, "condition")?;
            rewrite.test(node, condition, true, claim::of(rewrite.syntax, condition), &[true, false]);
        }
        "assignment_pattern" | "object_assignment_pattern" => {
            default_value(rewrite, field(node, "left")?, field(node, "right")?);
        }
        "required_parameter" | "optional_parameter" => {
            default_value(rewrite, field(node, "pattern")?, field(node, "value")?);
        }
        "member_expression" => optional::link(rewrite, node, field(node, "object")?)?,
        "subscript_expression" => subscript(rewrite, node)?,
        "call_expression" => call(rewrite, node)?,
        "number" => rewrite.number(node)?,
        "true" | "false" => rewrite.substitute(node, rewrite.boolean(node.kind() == "false")),
        "string" | "template_string" => {
            rewrite.substitute(node, if rewrite.text(node).len() > 2 { "\"\"" } else { "\"mutant\"" });
        }
        "regex" => regex::mutate(rewrite, node)?,
        "array" | "object" if is_constant(node) => {}
        "array" => rewrite.substitute(node, if children(node).is_empty() { "[\"mutant\"]" } else { "[]" }),
        "object" if !children(node).is_empty() => rewrite.substitute(node, "{}"),
        _ => {}
    }
    Some(())
}

/// Under `as const`, a switch would turn a tuple into an array for the modules that import it.
fn is_constant(literal: Node) -> bool {
    std::iter::successors(literal.parent(), Node::parent)
        .find(|above| !matches!(above.kind(), "array" | "object" | "pair" | "parenthesized_expression"))
        .is_some_and(|above| above.kind() == "as_expression" && token(above, "const").is_some())
}

fn loads_module(rewrite: &Rewrite, call: Node) -> bool {
    field(call, "function").is_some_and(|callee| {
        matches!(rewrite.text(callee), "import" | "require" | "require.resolve" | "import.meta.glob")
    })
}

fn is_logical(node: Node) -> bool {
    sides(node).is_some_and(|(_, operator, _)| matches!(operator.kind(), "&&" | "||" | "??"))
}

/// `a || b` becomes `stops(a) ? held : b`, where the operator is a value that a mutant can switch.
fn logical<'a>(rewrite: &mut Rewrite<'a>, node: Node<'a>) -> Option<Vec<Node<'a>>> {
    let chain = Chain::of(node).filter(|_| !node.has_error())?;
    let operator = chain.operators[0].kind();
    let slip = if operator == "&&" { "||" } else { "&&" };
    let mut symbol = format!("\"{operator}\"");
    if let Some(mutant) = rewrite.swap_chain(node, &chain, slip) {
        symbol = rewrite.switch(mutant, &format!("\"{slip}\""), &symbol);
    }
    let is_condition = rewrite.is_condition(node) && operator != "??";
    rewrite.wrap(node, "(", ")");
    for (index, &operand) in chain.operands.iter().enumerate() {
        let claim =
            if operator == "??" { claim::present(rewrite.syntax, operand) } else { claim::of(rewrite.syntax, operand) };
        if let Some(&after) = chain.operators.get(index) {
            let site = if is_condition { NO_SITE } else { rewrite.both_ways(operand, false, claim.clone()) };
            rewrite.pass(operand, "stops", &format!("{symbol},{site}"));
            rewrite.replace(after, &format!("?{}:", rewrite.counter("held")));
        }
        // Istanbul counts the leaves of a tree of logical operators.
        if !is_logical(unwrapped(operand)) {
            let site = rewrite.branch(operand, true, None);
            rewrite.wrap(operand, format!("({},", rewrite.at(site)), ")");
        }
        if is_condition {
            rewrite.test(operand, operand, false, claim, &[operator == "&&"]);
        }
    }
    Some(chain.operands)
}

fn binary(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let (left, operator, right) = sides(node)?;
    let is_text = |side: Node| matches!(side.kind(), "string" | "template_string");
    match operator.kind() {
        "+" if is_text(left) || is_text(right) => None,
        "+" | "-" | "*" | "/" | "%" => rewrite.arithmetic(node),
        "in" if left.kind() == "private_property_identifier" => None,
        kind @ ("==" | "!=" | "===" | "!==" | "<" | "<=" | ">" | ">=" | "in") => {
            let boundary = rewrite.boundary(left, kind, claim::equal(rewrite.syntax, left, right));
            let symbol = rewrite.symbol(left, operator, right);
            rewrite.pass(node, "compare", &format!("{symbol},{boundary}"));
            rewrite.replace(operator, ",");
            Some(())
        }
        _ => None,
    }
}

/// The one mutant that repeats its operand, so only for a plain name.
fn update(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let operator = field(node, "operator")?;
    let target = claim::path(rewrite.syntax, field(node, "argument")?)?.join(".");
    let slip = if operator.kind() == "++" { "--" } else { "++" };
    let is_prefix = operator.start_byte() == node.start_byte();
    let replacement = if is_prefix { format!("{slip}{target}") } else { format!("{target}{slip}") };
    rewrite.substitute(node, &replacement);
    Some(())
}

fn default_value(rewrite: &mut Rewrite, target: Node, value: Node) {
    let site = rewrite.branch(value, true, claim::omitted(rewrite.syntax, target));
    rewrite.wrap(value, format!("({},", rewrite.at(site)), ")");
    let takes_name =
        matches!(unwrapped(value).kind(), "arrow_function" | "function_expression" | "generator_function" | "class");
    if takes_name && matches!(target.kind(), "identifier" | "shorthand_property_identifier_pattern") {
        // A property names an anonymous function just as the default did.
        let name = rewrite.text(target);
        rewrite.wrap(value, format!("{{{name}:"), format!("}}.{name}"));
    }
}

fn subscript(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let (object, index) = (field(node, "object")?, field(node, "index")?);
    optional::link(rewrite, node, object);
    let is_computed = !matches!(index.kind(), "number" | "string" | "binary_expression" | "update_expression");
    if is_computed && can_wrap_object(node) {
        log_search(rewrite, object, index, "key");
    }
    Some(())
}

fn log_search(rewrite: &mut Rewrite, container: Node, value: Node, log: &str) {
    // Without parentheses, the `new` of `new kinds[name]()` would take our call.
    rewrite.wrap(container, "(", ")");
    rewrite.pass(container, "within", "");
    rewrite.pass(value, log, "");
}

fn call(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let callee = field(node, "function")?;
    if optional::is_optional(node) {
        return optional::call(rewrite, node, callee);
    }
    let (object, property) = (field(callee, "object")?, field(callee, "property")?);
    let arguments = field(node, "arguments").filter(|arguments| arguments.kind() == "arguments")?;
    let name = rewrite.text(property);
    let log = match name {
        "startsWith" | "endsWith" | "includes" | "indexOf" | "lastIndexOf" | "split" => Some("sought"),
        "get" | "has" | "hasOwnProperty" => Some("key"),
        _ => None,
    };
    if let (Some(log), Some(&first)) = (log, children(arguments).first())
        && first.kind() != "spread_element"
        && can_wrap_object(callee)
    {
        log_search(rewrite, object, first, log);
    }

    let slip = method_slip(name)?;
    let shown = if slip == "valueOf" { REMOVED.into() } else { format!(".{slip}(…)") };
    let mutant = rewrite.mutant_shown(property, slip.into(), [format!(".{name}(…)"), shown])?;
    rewrite.replace(property, &format!("[{}]", rewrite.switch(mutant, &format!("\"{slip}\""), &format!("\"{name}\""))));
    rewrite.replace(token(callee, ".")?, "");
    Some(())
}

/// `valueOf` returns a string or an array as it is, and so stands for no call.
fn method_slip(name: &str) -> Option<&'static str> {
    const PAIRS: &[[&str; 2]] = &[
        ["startsWith", "endsWith"],
        ["some", "every"],
        ["min", "max"],
        ["floor", "ceil"],
        ["toUpperCase", "toLowerCase"],
        ["toLocaleUpperCase", "toLocaleLowerCase"],
        ["trimStart", "trimEnd"],
        ["padStart", "padEnd"],
    ];
    if matches!(name, "trim" | "slice" | "substring" | "substr" | "charAt" | "sort" | "filter" | "reverse") {
        return Some("valueOf");
    }
    counterpart(PAIRS, name)
}
