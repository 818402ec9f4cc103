//! Instruments JavaScript and TypeScript. Every line keeps its number.

mod claim;
mod erase;
mod expression;
mod hint;
mod optional;
pub(super) mod record;
mod regex;
mod statement;

use precedent_corpus::language::is_typescript;
use precedent_corpus::syntax::{Syntax, children, field, token, walk};
use tree_sitter::Node;

use self::hint::Hints;
use super::rewrite::{Rewrite, Visitor, end_of};
use super::{Edits, Instrumented, JAVASCRIPT_COUNTERS};

/// A hoisted function gives the counters, because a circular import can call into a module before its body ran.
const GETTER: &str = "__precedent_";

const FUNCTIONS: &[&str] = &[
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
];
const FIELDS: &[&str] = &["field_definition", "public_field_definition"];

/// Types, and what a compiler or a bundler must read as it was written.
const UNTOUCHED: &[&str] = &[
    "abstract_method_signature",
    "ambient_declaration",
    "asserts_annotation",
    "decorator",
    "enum_declaration",
    "function_signature",
    "implements_clause",
    "import_statement",
    "index_signature",
    "interface_declaration",
    "method_signature",
    "type_alias_declaration",
    "type_annotation",
    "type_arguments",
    "type_parameters",
    "type_predicate_annotation",
];

pub fn instrument(syntax: &Syntax) -> Instrumented {
    let erased = erase::misread_types(syntax);
    let syntax = erased.as_ref().unwrap_or(syntax);
    let mut instrumented = Rewrite::run(syntax, JavaScript { hints: Hints::of(syntax) });
    instrumented.text += &format!(
        "\nfunction {GETTER}() {{\n{JAVASCRIPT_COUNTERS}const counters = globalThis.__precedent;\n\
         {GETTER} = () => counters;\nreturn counters;\n}}\n"
    );
    instrumented
}

struct JavaScript {
    hints: Hints,
}

impl<'a> Visitor<'a> for JavaScript {
    const MAX_NESTING: usize = 100;

    fn visit(&mut self, rewrite: &mut Rewrite<'a>, node: Node<'a>) -> Vec<Node<'a>> {
        if node == rewrite.syntax.root() {
            header(rewrite, node);
        } else if UNTOUCHED.contains(&node.kind()) {
            return Vec::new();
        }
        let first = rewrite.next_site();
        statement::visit(rewrite, node);
        let inner = expression::visit(rewrite, node);
        self.hints.apply(rewrite, node, first);
        inner
    }

    fn defers(parent: Node, child: Node) -> bool {
        let is_instance_field = FIELDS.contains(&parent.kind()) && token(parent, "static").is_none();
        (FUNCTIONS.contains(&parent.kind()) || is_instance_field) && child.kind() != "computed_property_name"
    }
}

fn header(rewrite: &mut Rewrite, program: Node) {
    if is_typescript(&rewrite.syntax.path) {
        forgo_type_checks(rewrite.syntax, &mut rewrite.edits);
    }
    let loaded = format!("{};", rewrite.at(0));
    match children(program).into_iter().find(|node| node.kind() != "hash_bang_line" && !is_directive(*node)) {
        Some(first) => rewrite.edits.open(first.start_byte(), loaded),
        None => rewrite.edits.open(rewrite.syntax.text.len(), format!("\n{loaded}")),
    }
}

/// The pragma needs a line of its own, which the first line break that means nothing makes up for.
fn forgo_type_checks(syntax: &Syntax, edits: &mut Edits) {
    let program = syntax.root();
    let shebang = token(program, "hash_bang_line");
    match shebang {
        Some(shebang) => edits.close(shebang.end_byte(), "\n// @ts-nocheck"),
        None => edits.open(0, "// @ts-nocheck\n"),
    }
    let text = &syntax.text;
    let mut spare = None;
    walk(program, |node| {
        if spare.is_some() || Some(node) == shebang {
            return false;
        }
        let is_top = node.parent() == Some(program);
        let is_line = !syntax.text_of(node).contains('\n');
        let end = if node.is_extra() { node.end_byte() } else { end_of(node) };
        let rest = text[end..].trim_start_matches([' ', '\t']);
        let line_break = ["\n", "\r\n"].into_iter().find(|ending| rest.starts_with(ending)).map(|ending| {
            let start = text.len() - rest.len();
            start..start + ending.len()
        });
        spare = line_break.and_then(|line_break| match node.kind() {
            "{" | "(" | "[" | "," | ";" | "=>" => Some((line_break, " ")),
            "comment" if text[line_break.end..].starts_with(['\r', '\n']) => Some((line_break, " ")),
            "comment" => {
                (is_top && syntax.text_of(node).starts_with("/*") && !follows_code(node)).then_some((line_break, " "))
            }
            _ => (is_top && is_line).then_some((line_break, ";")),
        });
        !matches!(node.kind(), "string" | "template_string")
    });
    if let Some((line_break, separator)) = spare {
        edits.join_lines(line_break, separator);
    }
}

fn follows_code(comment: Node) -> bool {
    std::iter::successors(comment.prev_sibling(), Node::prev_sibling).any(|before| !before.is_extra())
}

/// `"use strict"` and the like.
fn is_directive(statement: Node) -> bool {
    statement.kind() == "expression_statement" && statement.named_child(0).is_some_and(|first| first.kind() == "string")
}

fn is_super_call(expression: Node) -> bool {
    field(expression, "function").is_some_and(|callee| callee.kind() == "super")
}
