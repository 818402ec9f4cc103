//! Reads functions, their parameters, and the patterns that bind names.

use tree_sitter::Node;

use super::expressions::{evaluate, evaluate_field};
use super::jsdoc::Comment;
use super::{Binding, modules, types};
use crate::language::javascript::literal::{key_name, literal};
use crate::source::outline::{Id, Part, Use, Value};
use crate::source::reader::{Body, Reader};
use crate::source::{FunctionKind, Param, Passing, Type};
use crate::syntax::{Syntax, children, field, has_token};

pub(super) fn function<'a>(reader: &mut Reader<'a>, name: &str, node: Node<'a>) -> Id {
    let (slot, closure) = reader.function(name, node);
    closure.is_async = has_token(node, "async");
    closure.is_generator = has_token(node, "*");
    closure.is_abstract = has_token(node, "abstract");
    if has_token(node, "get") || has_token(node, "static get") {
        closure.kind = FunctionKind::Getter;
    } else if has_token(node, "set") {
        closure.kind = FunctionKind::Setter;
    }
    slot
}

pub(super) fn read_body<'a>(reader: &mut Reader<'a>, body: &Body<'a>) {
    let (node, syntax) = (body.node, reader.syntax);
    let closure = &reader.outline.closures[body.closure];
    let (receiver, result) = (closure.receiver, closure.result);
    if node.kind() != "arrow_function" {
        let this = receiver.unwrap_or_else(|| reader.part(body.slot, Part::prototype()));
        reader.declare("this", this);
    }
    let signatures = body.overloads.iter().map(|overload| types::signature(reader, syntax, *overload));
    let overloads: Vec<Vec<Param>> = signatures.map(|(params, _)| params).collect();
    types::bind_bounds(reader, syntax, node);
    let comment = Comment::of_function(reader, node);
    let mut params = Vec::new();
    for written in parameter_nodes(syntax, node) {
        let mut param = parameter(reader, syntax, written);
        comment.complete(reader, params.len(), &mut param);
        let slot = reader.unknown();
        bind_parameter(reader, written, slot, receiver);
        params.push((param, slot));
    }
    reader.set_params(body, params, &overloads);
    let stated = field(node, "return_type").map(|ty| types::read(reader, ty));
    reader.outline[result].declared = stated.unwrap_or_else(|| comment.returns(reader));
    match field(node, "body") {
        Some(block) if block.kind() == "statement_block" => super::statements(reader, block),
        Some(expression) => {
            let value = evaluate(reader, expression);
            reader.returns(value);
        }
        None => {}
    }
}

/// Without TypeScript's `this`.
pub(super) fn parameter_nodes<'t>(syntax: &Syntax, function: Node<'t>) -> Vec<Node<'t>> {
    let listed = field(function, "parameters").map(children).unwrap_or_default();
    let is_real = |node: &Node| node.kind() != "decorator" && syntax.text_of(pattern_of(*node)) != "this";
    listed.into_iter().chain(field(function, "parameter")).filter(is_real).collect()
}

fn pattern_of(parameter: Node<'_>) -> Node<'_> {
    field(parameter, "pattern").or(field(parameter, "left")).unwrap_or(parameter)
}

fn default_of(parameter: Node<'_>) -> Option<Node<'_>> {
    field(parameter, "value").or(field(parameter, "right"))
}

pub(super) fn parameter(reader: &mut Reader, syntax: &Syntax, node: Node) -> Param {
    let mut pattern = pattern_of(node);
    let mut declared = field(node, "type").map(|ty| types::read_in(reader, syntax, ty)).unwrap_or_default();
    let mut passing = Passing::Position;
    if let Some(inner) = pattern.named_child(0).filter(|_| pattern.kind() == "rest_pattern") {
        (pattern, passing, declared) = (inner, Passing::Rest, types::item_of(declared));
    }
    Param {
        declared,
        default: default_of(node).and_then(|value| literal(syntax, value)),
        optional: passing == Passing::Rest || node.kind() == "optional_parameter" || default_of(node).is_some(),
        ..Param::new(if pattern.kind() == "identifier" { syntax.text_of(pattern) } else { "options" }, passing)
    }
}

fn bind_parameter<'a>(reader: &mut Reader<'a>, node: Node<'a>, slot: Id, receiver: Option<Id>) {
    let pattern = pattern_of(node);
    default_to(reader, slot, default_of(node));
    bind(
        reader,
        pattern.named_child(0).filter(|_| pattern.kind() == "rest_pattern").unwrap_or(pattern),
        slot,
        Binding::Block,
    );
    // `constructor(private readonly store: Store)`
    let access = children(node).into_iter().find(|part| part.kind() == "accessibility_modifier");
    if let Some(instance) = receiver.filter(|_| access.is_some() || has_token(node, "readonly")) {
        let property = reader.store_member(instance, reader.text(pattern), slot);
        super::classes::apply_modifiers(reader, property, node);
    }
}

fn default_to<'a>(reader: &mut Reader<'a>, slot: Id, default: Option<Node<'a>>) {
    if let Some(default) = default {
        let default = evaluate(reader, default);
        reader.ask(slot, Use::DefaultsTo(default));
        reader.test(slot);
    }
}

/// Gives the names of a pattern, or the target of an assignment, their parts of `value`.
pub(super) fn bind<'a>(reader: &mut Reader<'a>, pattern: Node<'a>, value: Id, binding: Binding) {
    match pattern.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => match binding {
            Binding::Block => reader.declare(reader.text(pattern), value),
            Binding::Hoisted => reader.declare_hoisted(reader.text(pattern), value),
            Binding::Assigned if modules::exports_object(reader, pattern).is_some() => {}
            Binding::Assigned => reader.assign(reader.text(pattern), value),
        },
        "assignment_pattern" | "object_assignment_pattern" => {
            default_to(reader, value, field(pattern, "right"));
            field(pattern, "left").inspect(|left| bind(reader, *left, value, binding));
        }
        "object_pattern" | "array_pattern" => {
            for (position, entry) in children(pattern).into_iter().enumerate() {
                let key = field(entry, "key").or(field(entry, "left")).unwrap_or(entry);
                let (inner, part) = match (entry.kind(), pattern.kind()) {
                    ("rest_pattern", _) => (entry.named_child(0), reader.either(&[value])),
                    (_, "array_pattern") => (Some(entry), reader.part(value, Part::Unpacked(position))),
                    _ => {
                        let part = key_name(reader.syntax, key).map_or(Part::AnyValue, Part::Member);
                        (field(entry, "value").or(Some(entry)), reader.part(value, part))
                    }
                };
                inner.inspect(|inner| bind(reader, *inner, part, binding));
            }
        }
        "member_expression" => assign_member(reader, pattern, value),
        _ => {
            let target = evaluate(reader, pattern);
            reader.store(target, value);
        }
    }
}

fn assign_member<'a>(reader: &mut Reader<'a>, target: Node<'a>, value: Id) {
    if modules::exports_object(reader, target).is_some() {
        reader.outline.exports = value;
        return;
    }
    let object = evaluate_field(reader, target, "object");
    let name = field(target, "property").map_or("", |name| reader.text(name));
    if name != "prototype" {
        let member = reader.store_member(object, name, value);
        if let Some(statement) = target.parent().and_then(|assignment| assignment.parent())
            && reader.outline[member].declared == Type::Unknown
        {
            reader.outline[member].declared = super::jsdoc::stated_type(reader, statement);
        }
        return;
    }
    let prototype = reader.part(object, Part::prototype());
    reader.adopt(prototype, value);
    let parents = match reader.outline[value].value {
        Value::Call { callee, is_new: true } => vec![reader.part(callee, Part::prototype())],
        _ => reader.outline[value].parents.clone(),
    };
    reader.outline[prototype].parents.extend(parents);
}
