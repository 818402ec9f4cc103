//! Reads classes and enums.

use tree_sitter::Node;

use super::expressions::{evaluate, evaluate_field};
use super::{functions, jsdoc, types};
use crate::case::Expr;
use crate::language::javascript::literal::key_name;
use crate::source::outline::{Id, Value};
use crate::source::reader::Reader;
use crate::syntax::{children, field, has_token};

pub(super) fn class<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let (class, prototype, outline) = reader.class(field(node, "name").map_or("", |name| reader.text(name)), node);
    outline.is_abstract = node.kind() == "abstract_class_declaration";
    outline.is_generic = field(node, "type_parameters").is_some();
    reader.in_scope(|reader| {
        types::bind_bounds(reader, reader.syntax, node);
        if let Some(base) = base_of(node) {
            let base = evaluate(reader, base);
            reader.inherit(class, base);
            reader.declare("super", base);
        }
        for member in field(node, "body").map(children).unwrap_or_default() {
            let holder = if has_token(member, "static") || has_token(member, "static get") { class } else { prototype };
            reader.in_scope(|reader| {
                reader.declare("this", holder);
                add_member(reader, holder, member);
            });
        }
    });
    class
}

fn base_of(class: Node<'_>) -> Option<Node<'_>> {
    let heritage = children(class).into_iter().find(|part| part.kind() == "class_heritage")?;
    let clause = children(heritage).into_iter().find(|clause| clause.kind() != "implements_clause")?;
    if clause.kind() == "extends_clause" { field(clause, "value") } else { Some(clause) }
}

/// A member with a computed name keeps that text, as in `[Symbol.iterator]`, and is not public.
fn add_member<'a>(reader: &mut Reader<'a>, holder: Id, node: Node<'a>) {
    let Some(key) = field(node, "name").or(field(node, "property")) else { return };
    let name = key_name(reader.syntax, key).unwrap_or_else(|| reader.text(key).into());
    let value = match node.kind() {
        "method_signature" => return reader.overloads.entry(name).or_default().push(node),
        "method_definition" | "abstract_method_signature" => functions::function(reader, &name, node),
        _ => evaluate_field(reader, node, "value"),
    };
    let member = reader.store_member(holder, &name, value);
    if let Value::Closure(index) = reader.outline[value].value {
        reader.outline.closures[index].receiver = Some(holder);
    }
    let stated = field(node, "type").map(|ty| types::read(reader, ty));
    let stated = stated.unwrap_or_else(|| jsdoc::stated_type(reader, node));
    let described = if reader.outline.closure(value).is_some() { value } else { member };
    reader.outline[described].declared = stated;
    apply_modifiers(reader, member, node);
    reader.outline[member].is_private |= key.kind() == "computed_property_name";
}

pub(super) fn apply_modifiers(reader: &mut Reader, member: Id, node: Node) {
    let is_hidden = |part: &Node| part.kind() == "accessibility_modifier" && reader.text(*part) != "public";
    let is_private = children(node).iter().any(is_hidden) || jsdoc::is_private(reader, node);
    reader.outline[member].is_private = is_private;
    reader.outline[member].is_readonly = has_token(node, "readonly");
}

pub(super) fn enumeration<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let (class, prototype, outline) = reader.class(field(node, "name").map_or("", |name| reader.text(name)), node);
    outline.is_enum = true;
    reader.outline[class].parents.push(prototype);
    let mut next = 0;
    for member in field(node, "body").map(children).unwrap_or_default() {
        let Some(name) = key_name(reader.syntax, field(member, "name").unwrap_or(member)) else { continue };
        let value = match field(member, "value") {
            Some(value) => evaluate(reader, value),
            None => reader.add(Value::Literal(Expr::Int(next))),
        };
        if let Some(Expr::Int(number)) = reader.outline.literal(value) {
            next = number + 1;
        }
        reader.store_member(prototype, &name, value);
    }
    class
}
