//! Reads a TypeScript or JavaScript file into its outline. This file has the statements.

mod calls;
mod classes;
mod expressions;
mod functions;
mod jsdoc;
mod library;
mod modules;
mod types;

use expressions::{evaluate, evaluate_field};
pub(crate) use library::{LIBRARY, outside_type};
use tree_sitter::Node;

use crate::case::Expr;
use crate::source::Sources;
use crate::source::outline::{Note, Outline, Part, Use, Value};
use crate::source::reader::Reader;
use crate::syntax::{Syntax, children, field, has_token};

pub(crate) fn outline<'a>(sources: &'a Sources<'a>, syntax: &'a Syntax) -> Outline {
    let mut reader = Reader::new(sources, syntax, &LIBRARY);
    jsdoc::read_typedefs(&mut reader);
    statements(&mut reader, syntax.root());
    modules::export_names(&mut reader, syntax.root());
    reader.finish(functions::read_body, is_branch)
}

fn is_branch(node: Node) -> bool {
    matches!(
        node.kind(),
        "if_statement"
            | "for_statement"
            | "for_in_statement"
            | "while_statement"
            | "do_statement"
            | "switch_case"
            | "catch_clause"
            | "ternary_expression"
            | "&&"
            | "||"
            | "??"
            | "&&="
            | "||="
            | "??="
    )
}

/// Imports and functions are known before the first statement runs.
fn statements<'a>(reader: &mut Reader<'a>, block: Node<'a>) {
    let all = children(block);
    for &node in &all {
        if reader.is_top_level() {
            modules::import(reader, node);
        }
        let declaration = field(node, "declaration").unwrap_or(node);
        let name = field(declaration, "name").map(|name| reader.text(name)).unwrap_or_default();
        match declaration.kind() {
            "function_signature" => reader.overloads.entry(name.into()).or_default().push(declaration),
            "function_declaration" | "generator_function_declaration" => {
                let function = functions::function(reader, name, declaration);
                reader.declare_hoisted(name, function);
            }
            _ => {}
        }
    }
    all.into_iter().for_each(|node| statement(reader, node));
}

fn statement<'a>(reader: &mut Reader<'a>, node: Node<'a>) {
    match node.kind() {
        "import_statement" | "function_signature" | "ambient_declaration" => {}
        "function_declaration" | "generator_function_declaration" => {}
        "export_statement" => modules::export(reader, node),
        "statement_block" => reader.in_scope(|reader| statements(reader, node)),
        "lexical_declaration" | "variable_declaration" => {
            children(node).into_iter().for_each(|declarator| declare(reader, node, declarator));
        }
        "class_declaration" | "abstract_class_declaration" | "enum_declaration" | "internal_module" | "module" => {
            let value = match node.kind() {
                "enum_declaration" => classes::enumeration(reader, node),
                "internal_module" | "module" => modules::namespace(reader, node),
                _ => classes::class(reader, node),
            };
            if let Some(name) = field(node, "name") {
                reader.declare(reader.text(name), value);
            }
        }
        "interface_declaration" | "type_alias_declaration" => types::declare(reader, node),
        "expression_statement" => match node.named_child(0) {
            // A directive such as "use strict".
            Some(inner) if inner.kind() == "string" => {}
            Some(inner) => statement(reader, inner),
            None => {}
        },
        "return_statement" => {
            let value = children(node).first().map(|value| evaluate(reader, *value));
            let value = value.unwrap_or_else(|| reader.add(Value::Literal(Expr::Undefined)));
            reader.returns(value);
        }
        "throw_statement" => {
            reader.note(node, Note::Throw);
            reader.quietly(true, |reader| children(node).into_iter().for_each(|error| statement(reader, error)));
        }
        "for_in_statement" => reader.in_scope(|reader| for_each(reader, node)),
        "switch_statement" => switch(reader, node),
        "if_statement" | "while_statement" | "do_statement" | "for_statement" | "try_statement" | "catch_clause" => {
            reader.in_scope(|reader| control(reader, node));
        }
        "else_clause" | "finally_clause" | "labeled_statement" => {
            children(node).into_iter().for_each(|inner| statement(reader, inner));
        }
        _ => _ = evaluate(reader, node),
    }
}

fn control<'a>(reader: &mut Reader<'a>, node: Node<'a>) {
    for part in children(node) {
        if Some(part) == field(node, "condition") {
            let condition = evaluate(reader, part);
            reader.test(condition);
        } else if Some(part) == field(node, "parameter") {
            let error = reader.unknown();
            functions::bind(reader, part, error, Binding::Block);
        } else if Some(part) == field(node, "initializer") {
            statement(reader, part);
        } else if part.kind() != "type_annotation" {
            reader.in_branch(|reader| statement(reader, part));
        }
    }
}

/// How a pattern's names get their values.
#[derive(Clone, Copy)]
enum Binding {
    Block,
    /// `var`.
    Hoisted,
    Assigned,
}

fn declare<'a>(reader: &mut Reader<'a>, declaration: Node<'a>, declarator: Node<'a>) {
    let Some(pattern) = field(declarator, "name") else { return };
    let value = evaluate_field(reader, declarator, "value");
    let stated = field(declarator, "type").map(|ty| types::read(reader, ty));
    let stated = stated.unwrap_or_else(|| jsdoc::stated_type(reader, declaration));
    let value = reader.annotated(value, stated);
    reader.locate(value, declarator);
    let binding = if declaration.kind() == "variable_declaration" { Binding::Hoisted } else { Binding::Block };
    functions::bind(reader, pattern, value, binding);
}

fn for_each<'a>(reader: &mut Reader<'a>, node: Node<'a>) {
    let collection = evaluate_field(reader, node, "right");
    let item = reader.part(collection, if has_token(node, "in") { Part::AnyKey } else { Part::Item });
    if let Some(pattern) = field(node, "left") {
        functions::bind(reader, pattern, item, Binding::Block);
    }
    if let Some(body) = field(node, "body") {
        reader.in_branch(|reader| statement(reader, body));
    }
}

fn switch<'a>(reader: &mut Reader<'a>, node: Node<'a>) {
    let Some((value, body)) = field(node, "value").zip(field(node, "body")) else { return };
    let subject = evaluate(reader, value);
    for case in children(body) {
        let label = field(case, "value");
        if let Some(label) = label.map(|label| expressions::compared(reader, subject, label))
            && !expressions::test_type(reader, subject, label)
        {
            reader.ask(subject, Use::ComparedWith(label));
        }
        let body = children(case).into_iter().filter(|part| Some(*part) != label);
        reader.in_branch(|reader| body.for_each(|inner| statement(reader, inner)));
    }
}
