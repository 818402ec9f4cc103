//! Which decisions coverage.py counts: those with two ways that lead to different lines, neither of them excluded.
//!
//! It also gives two branches to a `def` or a `class` on a single line. We do not, since no input decides those.

use std::ops::RangeInclusive;

use precedent_corpus::syntax::{Syntax, children, field, token, unwrapped};
use tree_sitter::Node;

pub struct Counting {
    /// Rows under a `pragma: no cover` or an `if TYPE_CHECKING`.
    excluded: Vec<RangeInclusive<usize>>,
}

impl Counting {
    pub fn of(syntax: &Syntax) -> Self {
        let (mut marked, mut statements, mut pending) = (Vec::new(), Vec::new(), vec![syntax.root()]);
        while let Some(node) = pending.pop() {
            let is_marker = match node.kind() {
                "comment" => is_pragma(syntax.text_of(node)),
                "if_statement" => field(node, "condition")
                    .is_some_and(|test| matches!(syntax.text_of(test), "TYPE_CHECKING" | "typing.TYPE_CHECKING")),
                _ => false,
            };
            marked.extend(is_marker.then(|| node.start_position().row));
            if ["_statement", "_definition", "_clause"].iter().any(|end| node.kind().ends_with(end)) {
                statements.push(node);
            }
            pending.extend(node.named_children(&mut node.walk()));
        }
        let excluded = statements.into_iter().filter_map(|node| {
            let start = node.start_position().row;
            let suite = token(node, "block").or_else(|| token(field(node, "definition")?, "block"));
            let colon = suite.and_then(|suite| token(suite.parent()?, ":"));
            let head = start..=colon.unwrap_or(node).end_position().row;
            marked.iter().any(|row| head.contains(row)).then(|| start..=suite.unwrap_or(node).end_position().row)
        });
        Self { excluded: excluded.collect() }
    }

    /// For an `if`, an `elif`, a loop or a `case`.
    pub fn counts(&self, decision: Node) -> bool {
        let Some(&first) = token(decision, "block").map(children).unwrap_or_default().first() else { return false };
        let is_inline =
            token(decision, ":").is_some_and(|colon| colon.end_position().row == first.start_position().row);
        let jumps = || {
            let kinds = ["return_statement", "raise_statement", "break_statement", "continue_statement"];
            first.parent().is_some_and(|block| children(block).iter().any(|node| kinds.contains(&node.kind())))
        };
        let other_way = match decision.kind() {
            "elif_clause" | "case_clause" => next(decision).or_else(|| next(decision.parent()?)),
            _ => field(decision, "alternative").or_else(|| next(decision)),
        };
        let has_alternative = other_way.is_some_and(|node| node.kind().ends_with("_clause"));
        let ways = [Some(decision), Some(first), other_way];
        (!is_inline || has_alternative || jumps())
            && !ways
                .iter()
                .flatten()
                .any(|node| self.excluded.iter().any(|rows| rows.contains(&node.start_position().row)))
    }
}

/// The compiler drops the other way of such a condition.
pub fn is_constant(syntax: &Syntax, condition: Node) -> bool {
    let condition = unwrapped(condition);
    matches!(condition.kind(), "true" | "false" | "none" | "integer") || syntax.text_of(condition) == "__debug__"
}

fn next(node: Node) -> Option<Node> {
    std::iter::successors(node.next_named_sibling(), Node::next_named_sibling).find(|next| !next.is_extra())
}

fn is_pragma(comment: &str) -> bool {
    let letters: String = comment.to_lowercase().chars().filter(|c| !c.is_whitespace() && *c != ':').collect();
    letters.contains("#pragmanocover")
}
