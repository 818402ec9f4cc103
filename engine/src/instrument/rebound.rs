//! Tells whether a parameter may have stopped holding what the caller passed.

use precedent_corpus::syntax::{Syntax, field, walk};
use tree_sitter::Node;

const ASSIGNMENTS: [&str; 5] = [
    "assignment",
    "augmented_assignment",
    "assignment_expression",
    "augmented_assignment_expression",
    "update_expression",
];
/// In bytes. Looking further back for each condition would make a huge function cost its square.
const REACH: usize = 4000;

/// Whether `name` is a parameter of the function around `place`, and is assigned to before it.
pub fn is_rebound(syntax: &Syntax, place: Node, name: &str) -> bool {
    let mut ancestors = std::iter::successors(place.parent(), Node::parent);
    let Some((params, body)) = ancestors.find_map(|node| field(node, "parameters").zip(field(node, "body"))) else {
        return false;
    };
    let names = |target: Node| {
        let mut found = false;
        walk(target, |node| {
            found |= node.child_count() == 0 && syntax.text_of(node) == name;
            !matches!(node.kind(), "attribute" | "subscript" | "member_expression" | "subscript_expression")
        });
        found
    };
    if !names(params) {
        return false;
    }
    let (start, mut is_assigned) = (place.start_byte(), false);
    walk(body, |node| {
        is_assigned |= ASSIGNMENTS.contains(&node.kind())
            && node.end_byte() <= start
            && field(node, "left").or(field(node, "argument")).is_some_and(names);
        node.start_byte() < start && node.end_byte() + REACH > start
    });
    is_assigned
}
