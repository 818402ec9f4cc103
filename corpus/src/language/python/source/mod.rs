//! Reads a Python file into its outline. This file has the statements.

mod calls;
mod classes;
mod docstring;
mod expressions;
mod functions;
mod library;
mod types;

use expressions::{bind, evaluate, evaluate_field};
pub(crate) use library::{LIBRARY, outside_type};
use tree_sitter::Node;

use super::imports::imports_of;
use super::literal::literal;
use crate::case::{Expr, Item};
use crate::source::outline::{Id, Note, Outline, Part, Use, Value};
use crate::source::reader::Reader;
use crate::source::{Import, Sources};
use crate::syntax::{Syntax, children, field, walk};

pub(crate) fn outline<'a>(sources: &'a Sources<'a>, syntax: &'a Syntax) -> Outline {
    let mut reader = Reader::new(sources, syntax, &LIBRARY);
    statement(&mut reader, syntax.root());
    for (name, value) in reader.own_names() {
        reader.store_member(reader.outline.exports, &name, value);
    }
    let names = reader.outline.aliases.keys().map(|name| (name.clone(), name.clone()));
    reader.outline.exported_names = names.collect();
    reader.finish(functions::read_body, is_branch)
}

fn is_branch(node: Node) -> bool {
    matches!(
        node.kind(),
        "if_statement"
            | "elif_clause"
            | "for_statement"
            | "while_statement"
            | "except_clause"
            | "case_clause"
            | "conditional_expression"
            | "boolean_operator"
            | "for_in_clause"
            | "if_clause"
    )
}

fn statement<'a>(reader: &mut Reader<'a>, node: Node<'a>) {
    match node.kind() {
        "module" | "block" | "else_clause" | "finally_clause" | "with_statement" | "with_clause" => {
            children(node).into_iter().for_each(|inner| statement(reader, inner));
        }
        "import_statement" | "import_from_statement" => {
            imports_of(reader.sources, reader.syntax, node)
                .into_iter()
                .for_each(|import| add_import(reader, node, import));
        }
        "function_definition" | "class_definition" | "decorated_definition" => define(reader, node),
        "type_alias_statement" => types::declare_statement(reader, node),
        "expression_statement" => {
            let is_code = |inner: &Node| !matches!(inner.kind(), "string" | "concatenated_string");
            children(node).into_iter().filter(is_code).for_each(|inner| _ = evaluate(reader, inner));
        }
        "return_statement" => {
            let value = children(node).first().map(|value| evaluate(reader, *value));
            let value = value.unwrap_or_else(|| reader.add(Value::Literal(Expr::Null)));
            reader.returns(value);
        }
        "raise_statement" => {
            reader.note(node, Note::Throw);
            reader.quietly(true, |reader| evaluate(reader, node));
        }
        "assert_statement" => {
            for (position, part) in children(node).into_iter().enumerate() {
                reader.quietly(position > 0, |reader| evaluate(reader, part));
            }
        }
        "if_statement" | "elif_clause" | "while_statement" | "for_statement" | "try_statement" | "except_clause" => {
            control(reader, node);
        }
        "match_statement" => match_cases(reader, node),
        "future_import_statement" | "global_statement" | "nonlocal_statement" => {}
        _ => _ = evaluate(reader, node),
    }
}

fn control<'a>(reader: &mut Reader<'a>, node: Node<'a>) {
    let (target, collection) = (field(node, "left"), field(node, "right"));
    if let Some(target) = target {
        let collection = evaluate_field(reader, node, "right");
        let item = reader.part(collection, Part::Item);
        bind(reader, target, item);
    }
    for part in children(node).into_iter().filter(|part| Some(*part) != target && Some(*part) != collection) {
        if Some(part) == field(node, "condition") {
            let condition = evaluate(reader, part);
            reader.test(condition);
        } else {
            reader.in_branch(|reader| statement(reader, part));
        }
    }
}

fn match_cases<'a>(reader: &mut Reader<'a>, node: Node<'a>) {
    let subject = evaluate_field(reader, node, "subject");
    for case in field(node, "body").map(children).unwrap_or_default() {
        for part in children(case) {
            if part.kind() == "case_pattern" {
                match_pattern(reader, subject, part);
            } else {
                reader.in_branch(|reader| statement(reader, part));
            }
        }
    }
}

fn match_pattern(reader: &mut Reader, subject: Id, pattern: Node) {
    walk(pattern, |node| {
        if let Some(constant) = literal(reader.syntax, node) {
            let constant = reader.constant(node, constant);
            reader.ask(subject, Use::ComparedWith(constant));
        } else if let Some(name) = node.named_child(0).filter(|_| node.kind() == "class_pattern") {
            let class = reader.name(name);
            reader.ask(subject, Use::InstanceOf(class));
        }
        matches!(node.kind(), "case_pattern" | "union_pattern" | "as_pattern")
    });
}

fn add_import(reader: &mut Reader, statement: Node, mut import: Import) {
    // `import a.b` binds `a`.
    let is_aliased = children(statement)
        .iter()
        .any(|part| field(*part, "alias").is_some_and(|alias| reader.text(alias) == import.name));
    let value = if statement.kind() == "import_statement" && !is_aliased {
        reader.imported(&reader.sources.resolve(&reader.syntax.path, &import.name), &Item::Whole)
    } else {
        reader.imported(&import.module, &import.item)
    };
    if import.name.is_empty() {
        let exports = reader.outline.exports;
        reader.outline[exports].parents.push(value);
    } else if reader.bound(&import.name).is_none() || !is_fallback(statement) {
        reader.declare(&import.name, value);
    }
    if !reader.is_top_level() {
        import.name.clear();
    }
    reader.outline.imports.push(import);
}

/// In an `except`, as after an import that may fail.
fn is_fallback(statement: Node) -> bool {
    statement.parent().and_then(|block| block.parent()).is_some_and(|clause| clause.kind() == "except_clause")
}

/// A function or a class. Returns nothing for an overload.
fn definition<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Option<(&'a str, Id)> {
    let inner = field(node, "definition").unwrap_or(node);
    let name = reader.text(field(inner, "name")?);
    let decorators = children(node).into_iter().filter(|part| part.kind() == "decorator");
    let decorators: Vec<Decorator> = decorators.filter_map(|part| Decorator::read(reader, part)).collect();
    if inner.kind() == "class_definition" {
        return Some((name, classes::class(reader, name, inner, &decorators)));
    }
    Some((name, functions::function(reader, name, inner, &decorators)?))
}

fn define<'a>(reader: &mut Reader<'a>, node: Node<'a>) {
    let Some((name, value)) = definition(reader, node) else { return };
    // A stand-in for a failed import is not what runs.
    if reader.bound(name).is_none() || !is_fallback(node) {
        reader.declare(name, value);
    }
}

struct Decorator<'a> {
    /// The last word of its name: `setter` for `@size.setter`.
    name: &'a str,
    call: Option<Node<'a>>,
}

impl<'a> Decorator<'a> {
    fn read(reader: &Reader<'a>, node: Node<'a>) -> Option<Self> {
        let expression = node.named_child(0)?;
        let callee = field(expression, "function");
        Some(Self {
            name: reader.text(callee.unwrap_or(expression)).rsplit('.').next()?,
            call: callee.and(Some(expression)),
        })
    }
}

/// The value of a call's keyword argument.
fn keyword_argument<'t>(reader: &Reader, call: Node<'t>, name: &str) -> Option<Node<'t>> {
    let args = children(field(call, "arguments").unwrap_or(call));
    field(args.into_iter().find(|arg| field(*arg, "name").is_some_and(|key| reader.text(key) == name))?, "value")
}
