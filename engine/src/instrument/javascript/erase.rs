//! Erases the type syntax that the grammar groups wrongly: it reads `a && b!.c` as `(a && b)!.c`.

use precedent_corpus::language::is_typescript;
use precedent_corpus::syntax::{Syntax, children, field};
use tree_sitter::Node;

use crate::instrument::edits::Edits;
use crate::instrument::rewrite::end_of;

/// Erasing one can show the next, as in `a && b!.c as T`.
const MAX_ROUNDS: usize = 4;

/// The same module with the same offsets, or `None` if it is read rightly as it is.
pub fn misread_types(syntax: &Syntax) -> Option<Syntax> {
    let mut erased = erase(syntax)?;
    for _ in 1..MAX_ROUNDS {
        let Some(next) = erase(&erased) else { break };
        erased = next;
    }
    Some(erased)
}

fn erase(syntax: &Syntax) -> Option<Syntax> {
    let mut edits = Edits::default();
    let mut pending = Vec::from_iter(is_typescript(&syntax.path).then(|| syntax.root()));
    while let Some(node) = pending.pop() {
        let inner = children(node);
        if let Some(operand) = inner.first().filter(|first| is_operation(**first)) {
            let types = match node.kind() {
                "non_null_expression" | "as_expression" | "satisfies_expression" | "instantiation_expression" => {
                    Some(end_of(*operand)..end_of(node))
                }
                "call_expression" => field(node, "type_arguments").map(|arguments| arguments.byte_range()),
                _ => None,
            };
            types.into_iter().for_each(|range| edits.blank(&syntax.text, range));
        }
        pending.extend(inner);
    }
    (edits.count() > 0).then(|| Syntax::parse(&syntax.path, edits.apply(&syntax.text)).ok())?
}

fn is_operation(node: Node) -> bool {
    matches!(
        node.kind(),
        "binary_expression" | "unary_expression" | "update_expression" | "await_expression" | "ternary_expression"
    )
}
