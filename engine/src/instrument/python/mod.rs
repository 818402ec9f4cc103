//! Instruments Python. Every line keeps its number, and no scope is added.

mod claim;
mod counting;
mod expression;
mod statement;

use std::collections::HashMap;

use precedent_corpus::syntax::{Syntax, children, field, is_docstring, token, unwrapped};
use tree_sitter::Node;

use self::counting::Counting;
use super::Instrumented;
use super::rewrite::{Rewrite, Visitor, end_of};

/// Types, patterns and targets, which are not evaluated, and what the grammar misreads as a statement of its own.
const UNTOUCHED: &[&str] = &[
    "as_pattern_target",
    "case_pattern",
    "decorator",
    "delete_statement",
    "exec_statement",
    "print_statement",
    "type",
    "type_alias_statement",
    "type_parameter",
];

pub fn instrument(syntax: &Syntax) -> Instrumented {
    Rewrite::run(syntax, Python { counting: Counting::of(syntax), leads: HashMap::new(), imported_at: 0 })
}

struct Python {
    counting: Counting,
    /// For a statement, the call to make just before it. Each returns something false.
    leads: HashMap<usize, String>,
    /// The offset from which the counters have been imported.
    imported_at: usize,
}

impl<'a> Visitor<'a> for Python {
    /// CPython takes 200 open brackets, and one level may add seven.
    const MAX_NESTING: usize = 20;

    fn visit(&mut self, rewrite: &mut Rewrite<'a>, node: Node<'a>) -> Vec<Node<'a>> {
        if node == rewrite.syntax.root() {
            self.header(rewrite, node);
        }
        let is_function = matches!(node.kind(), "function_definition" | "lambda");
        rewrite.is_early = node.start_byte() < self.imported_at && (rewrite.at_import || is_function);
        self.statement(rewrite, node);
        if UNTOUCHED.contains(&node.kind()) || is_docstring(node) {
            Vec::new()
        } else {
            expression::visit(rewrite, node)
        }
    }

    fn defers(parent: Node, child: Node) -> bool {
        matches!(parent.kind(), "function_definition" | "lambda") && field(parent, "body") == Some(child)
    }
}

impl Python {
    /// Imports the counters on the first line that has room for it.
    fn header(&mut self, rewrite: &mut Rewrite, module: Node) {
        rewrite.is_early = true;
        let loaded = rewrite.at(0);
        let statements = children(module);
        let prologue =
            statements.iter().take_while(|node| is_docstring(**node) || node.kind() == "future_import_statement");
        let (offset, code) = match (prologue.last(), statements.iter().find(|node| !is_compound(**node))) {
            (Some(&last), _) => (end_of(last), format!("; {loaded}")),
            (None, Some(simple)) => (simple.start_byte(), format!("{loaded}; ")),
            (None, None) => (rewrite.syntax.text.len(), format!("\n{loaded}\n")),
        };
        rewrite.edits.open(offset, code);
        self.imported_at = offset;
    }
}

fn is_compound(statement: Node) -> bool {
    token(statement, "block").is_some() || statement.kind() == "decorated_definition"
}

fn is_text(node: Node) -> bool {
    matches!(unwrapped(node).kind(), "string" | "concatenated_string")
}
