//! Reads what a JavaScript condition claims.

use precedent_corpus::syntax::{Syntax, children, field, sides, token, unwrapped};
use tree_sitter::Node;

use crate::instrument::phrase::{Claim, MAX_CONDITION, Term, with_article, words};
use crate::instrument::rebound::is_rebound;

pub fn of(syntax: &Syntax, condition: Node) -> Claim {
    read(syntax, condition).unwrap_or_default()
}

pub fn equal(syntax: &Syntax, left: Node, right: Node) -> Option<String> {
    Claim::comparison(&term(syntax, left)?, "==", &term(syntax, right)?)?.holds
}

pub fn empty(syntax: &Syntax, items: Node) -> Claim {
    name(syntax, items).map(|items| Claim::is(&items, "empty")).unwrap_or_default()
}

/// It is neither `null` nor `undefined`.
pub fn present(syntax: &Syntax, value: Node) -> Claim {
    name(syntax, value).map(|value| Claim::is(&value, "missing").negated()).unwrap_or_default()
}

pub fn omitted(syntax: &Syntax, target: Node) -> Option<String> {
    Claim::is(&name(syntax, target)?, "given").fails
}

/// The parts of `a.b.c`.
pub fn path<'a>(syntax: &'a Syntax, node: Node) -> Option<Vec<&'a str>> {
    if node.byte_range().len() > MAX_CONDITION {
        return None;
    }
    match node.kind() {
        "identifier" | "this" | "shorthand_property_identifier_pattern" => Some(vec![syntax.text_of(node)]),
        "non_null_expression" => path(syntax, node.named_child(0)?),
        // What holds of `a?.b` may hold only because `a` is missing.
        "member_expression" if token(node, "optional_chain").is_none() => {
            let mut parts = path(syntax, field(node, "object")?)?;
            parts.push(syntax.text_of(field(node, "property")?));
            Some(parts)
        }
        _ => None,
    }
}

fn name(syntax: &Syntax, node: Node) -> Option<Term> {
    Term::name(&path(syntax, unwrapped(node)).filter(|parts| !is_rebound(syntax, node, parts[0]))?)
}

fn term(syntax: &Syntax, node: Node) -> Option<Term> {
    let node = unwrapped(node);
    let text = syntax.text_of(node);
    match node.kind() {
        "number" | "true" | "false" | "null" | "undefined" => Some(Term::Literal(text.into())),
        "unary_expression" if text.starts_with('-') && field(node, "argument")?.kind() == "number" => {
            Some(Term::Literal(text.split_whitespace().collect()))
        }
        "string" => Term::string(text.get(1..text.len() - 1)?),
        _ => match path(syntax, node)?.split_last()? {
            (&"length", [_, ..]) => name(syntax, field(node, "object")?)?.size(),
            _ => name(syntax, node),
        },
    }
}

fn read(syntax: &Syntax, node: Node) -> Option<Claim> {
    let node = Some(unwrapped(node)).filter(|node| node.byte_range().len() <= MAX_CONDITION)?;
    match node.kind() {
        "unary_expression" if token(node, "!").is_some() => Some(read(syntax, field(node, "argument")?)?.negated()),
        "binary_expression" => binary(syntax, node),
        "call_expression" => call(syntax, node),
        _ => Claim::truthy(&term(syntax, node)?),
    }
}

fn binary(syntax: &Syntax, node: Node) -> Option<Claim> {
    let (left, operator, right) = sides(node)?;
    let equality = |claim: Claim| if operator.kind().starts_with('!') { claim.negated() } else { claim };
    match operator.kind() {
        "&&" => Some(read(syntax, left)?.and(read(syntax, right)?)),
        "||" => Some(read(syntax, left)?.or(read(syntax, right)?)),
        "instanceof" => Some(Claim::is(&name(syntax, left)?, &with_article(path(syntax, right)?.last()?))),
        "==" | "!=" | "===" | "!==" if token(left, "typeof").is_some() && right.kind() == "string" => {
            let kind = syntax.text_of(right.named_child(0)?);
            let quality = if kind == "undefined" { kind.into() } else { with_article(kind) };
            Some(equality(Claim::is(&name(syntax, field(left, "argument")?)?, &quality)))
        }
        "==" | "!=" if matches!(right.kind(), "null" | "undefined") => Some(equality(present(syntax, left).negated())),
        operator => Claim::comparison(&term(syntax, left)?, operator, &term(syntax, right)?),
    }
}

fn call(syntax: &Syntax, node: Node) -> Option<Claim> {
    let callee = path(syntax, field(node, "function")?)?;
    let (&method, owner) = callee.split_last()?;
    match (owner, method, &children(field(node, "arguments")?)[..]) {
        (["Array"], "isArray", &[value]) => Some(Claim::is(&name(syntax, value)?, "an array")),
        (["Number"], "isInteger", &[value]) => Some(Claim::is(&name(syntax, value)?, "an integer")),
        (["Number"], "isNaN", &[value]) => Some(Claim::is(&name(syntax, value)?, "NaN")),
        (_, "isNaN", _) => None,
        ([] | ["Number"], _, &[value]) if method.starts_with("is") => {
            Claim::flag(&name(syntax, value)?.text(), &words(method))
        }
        ([_, ..], _, []) => Claim::flag(&Term::name(owner)?.text(), &words(method)),
        ([_, ..], _, &[argument]) => Claim::search(&Term::name(owner)?, method, &term(syntax, argument)?),
        _ => None,
    }
}
