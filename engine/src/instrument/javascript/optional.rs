//! Counts each `?.` both ways, and adds the mutant that drops its `?`.

use precedent_corpus::syntax::{field, token};
use tree_sitter::Node;

use super::claim;
use crate::instrument::rewrite::{NO_SITE, Rewrite, end_of};

fn sign(link: Node) -> Option<Node> {
    token(link, "optional_chain").or_else(|| token(link, "?."))
}

pub fn is_optional(link: Node) -> bool {
    sign(link).is_some()
}

fn below(link: Node) -> Option<Node> {
    match link.kind() {
        "non_null_expression" => link.named_child(0),
        _ => field(link, "object").or_else(|| field(link, "function")),
    }
}

/// Wrapping the object of a link would end an optional chain early, unless that link is optional too.
pub fn can_wrap_object(link: Node) -> bool {
    let mut lower = std::iter::successors(below(link), |node| below(*node));
    is_optional(link) || !lower.any(|node| is_optional(node) || matches!(node.kind(), "super" | "meta_property"))
}

/// A member or an element.
pub fn link(rewrite: &mut Rewrite, link: Node, object: Node) -> Option<()> {
    let arguments = sites(rewrite, link, object)?;
    rewrite.pass(object, "optional", &arguments);
    Some(())
}

pub fn call(rewrite: &mut Rewrite, call: Node, callee: Node) -> Option<()> {
    if !is_counted(call) {
        return None;
    }
    let Some(receiver) = field(callee, "object") else { return link(rewrite, call, callee) };
    let arguments = sites(rewrite, call, callee)?;
    rewrite.pass(callee, "bound", &arguments);
    rewrite.edits.close(end_of(receiver), ",it=>it");
    Some(())
}

/// A method must keep its receiver, which only some shapes of callee let us do.
fn is_counted(link: Node) -> bool {
    is_optional(link)
        && field(link, "function").is_none_or(|callee| match callee.kind() {
            "identifier" | "call_expression" => true,
            "member_expression" => can_wrap_object(callee),
            _ => false,
        })
}

/// The last arguments of the counters' `optional`.
fn sites(rewrite: &mut Rewrite, link: Node, object: Node) -> Option<String> {
    let sign = sign(link)?;
    let site = rewrite.both_ways(link, false, claim::present(rewrite.syntax, object));
    let plain = if link.kind() == "member_expression" { "." } else { "" };
    let shown = ["?.", plain].map(|sign| format!("{}{sign}…", rewrite.excerpt(object)));
    let mutant = rewrite.mutant_shown(sign, plain.into(), shown).unwrap_or(NO_SITE);
    let mut above = std::iter::successors(Some(link), |node| node.parent().filter(|up| below(*up) == Some(*node)));
    above.next();
    let is_member = if link.kind() == "call_expression" { "" } else { ",1" };
    Some(format!("{site},{mutant},{}{is_member}", u8::from(above.any(is_counted))))
}
