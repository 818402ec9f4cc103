//! Reads what a Python condition claims.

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

/// For a case that names one value and has no guard.
pub fn case(syntax: &Syntax, subject: Node, case: Node) -> Option<Claim> {
    let [pattern, _block] = children(case)[..] else { return None };
    let value = pattern.child(0).filter(|_| pattern.child_count() == 1 && token(case, ",").is_none())?;
    let value = match value.kind() {
        "dotted_name" if value.named_child_count() > 1 => {
            Term::name(&children(value).iter().map(|part| syntax.text_of(*part)).collect::<Vec<_>>())
        }
        _ => term(syntax, value),
    };
    Claim::comparison(&term(syntax, subject)?, "==", &value?)
}

/// The parts of `a.b.c`.
pub fn path<'a>(syntax: &'a Syntax, node: Node) -> Option<Vec<&'a str>> {
    match node.kind() {
        "identifier" => Some(vec![syntax.text_of(node)]),
        "attribute" if node.byte_range().len() <= MAX_CONDITION => {
            let mut parts = path(syntax, field(node, "object")?)?;
            parts.push(syntax.text_of(field(node, "attribute")?));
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
        "integer" | "float" | "true" | "false" | "none" => Some(Term::Literal(text.into())),
        "unary_operator" if matches!(field(node, "argument")?.kind(), "integer" | "float") => {
            Some(Term::Literal(text.split_whitespace().collect()))
        }
        "string" if matches!(syntax.text_of(node.named_child(0)?), "'" | "\"") => {
            Term::string(text.get(1..text.len() - 1)?)
        }
        "call" if syntax.text_of(field(node, "function")?) == "len" => {
            name(syntax, field(node, "arguments").filter(|list| list.kind() == "argument_list")?.named_child(0)?)?
                .size()
        }
        _ => name(syntax, node),
    }
}

fn read(syntax: &Syntax, node: Node) -> Option<Claim> {
    let node = Some(unwrapped(node)).filter(|node| node.byte_range().len() <= MAX_CONDITION)?;
    match node.kind() {
        "not_operator" => Some(read(syntax, field(node, "argument")?)?.negated()),
        "boolean_operator" => {
            let (left, operator, right) = sides(node)?;
            let (left, right) = (read(syntax, left)?, read(syntax, right)?);
            Some(if operator.kind() == "and" { left.and(right) } else { left.or(right) })
        }
        "comparison_operator" => {
            let [left, right] = children(node)[..] else { return None };
            Claim::comparison(&term(syntax, left)?, field(node, "operators")?.kind(), &term(syntax, right)?)
        }
        _ => call(syntax, node).or_else(|| Claim::truthy(&term(syntax, node)?)),
    }
}

fn call(syntax: &Syntax, node: Node) -> Option<Claim> {
    let callee = path(syntax, field(node, "function")?)?;
    let (&method, owner) = callee.split_last()?;
    let arguments = children(field(node, "arguments").filter(|list| list.kind() == "argument_list")?);
    match (owner, method, &arguments[..]) {
        ([], "isinstance", &[value, class]) => {
            Some(Claim::is(&name(syntax, value)?, &with_article(path(syntax, class)?.last()?)))
        }
        ([], "callable", &[value]) => Some(Claim::is(&name(syntax, value)?, "callable")),
        ([], _, &[value]) if method.trim_start_matches('_').starts_with("is_") => {
            Claim::flag(&name(syntax, value)?.text(), &words(method))
        }
        ([_, ..], _, []) => Claim::flag(&Term::name(owner)?.text(), &words(method)),
        ([_, ..], _, &[argument]) => Claim::search(&Term::name(owner)?, method, &term(syntax, argument)?),
        _ => None,
    }
}
