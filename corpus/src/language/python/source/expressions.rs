//! Reads expressions, and the targets of assignments.

use itertools::Itertools;
use tree_sitter::Node;

use super::{calls, types};
use crate::case::SeqKind;
use crate::language::python::literal::literal;
use crate::source::Type;
use crate::source::outline::{Id, Part, Use, Value};
use crate::source::reader::Reader;
use crate::syntax::{children, field, has_token};

pub(super) fn evaluate_field<'a>(reader: &mut Reader<'a>, node: Node<'a>, name: &str) -> Id {
    match field(node, name) {
        Some(inner) => evaluate(reader, inner),
        None => reader.unknown(),
    }
}

pub(super) fn evaluate<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    if let Some(constant) = literal(reader.syntax, node) {
        return reader.constant(node, constant);
    }
    match node.kind() {
        "identifier" => reader.name(node),
        "attribute" => {
            let object = evaluate_field(reader, node, "object");
            reader.member(object, field(node, "attribute").map_or("", |name| reader.text(name)))
        }
        "subscript" => subscript(reader, node),
        "call" => calls::call(reader, node),
        "assignment" | "named_expression" => assignment(reader, node),
        "binary_operator" | "boolean_operator" | "augmented_assignment" => binary(reader, node),
        "comparison_operator" => comparison(reader, node),
        "lambda" => reader.function("", node).0,
        "dictionary" => dictionary(reader, node),
        "list_comprehension" | "set_comprehension" | "generator_expression" | "dictionary_comprehension" => {
            reader.in_scope(|reader| comprehension(reader, node))
        }
        "as_pattern" => entered(reader, node),
        "interpolation" => {
            let value = evaluate_field(reader, node, "expression");
            match field(node, "format_specifier").and_then(|format| reader.text(format).chars().last()) {
                Some('f' | 'e' | 'g' | '%' | ',') => reader.ask(value, Use::Needs(Type::Number)),
                Some('d' | 'x' | 'X' | 'b' | 'o') => reader.ask(value, Use::Needs(Type::Int)),
                _ => reader.print(value),
            }
            value
        }
        _ => wrapper(reader, node),
    }
}

/// Syntax whose parts are all read in turn.
fn wrapper<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let inner: Vec<Id> = children(node).into_iter().map(|child| evaluate(reader, child)).collect();
    match (node.kind(), inner.as_slice()) {
        ("string" | "concatenated_string", _) => reader.typed(Type::Text),
        ("list", _) => reader.sequence(SeqKind::List, inner),
        ("set", _) => reader.sequence(SeqKind::Set, inner),
        ("tuple" | "expression_list", _) => reader.sequence(SeqKind::Tuple, inner),
        ("parenthesized_expression", &[only]) => only,
        ("not_operator" | "if_clause", &[condition]) => {
            reader.test(condition);
            reader.typed(Type::Bool)
        }
        ("unary_operator", _) => reader.arithmetic(&inner, Type::Number),
        ("conditional_expression", &[chosen, condition, other]) => {
            reader.test(condition);
            reader.either(&[chosen, other])
        }
        ("await", &[awaitable]) => reader.part(awaitable, Part::Awaited),
        ("list_splat", &[list]) => reader.part(list, Part::Item),
        ("yield", _) => {
            reader.yields();
            if let Some(&delegate) = inner.first().filter(|_| has_token(node, "from")) {
                reader.part(delegate, Part::Item);
            }
            reader.unknown()
        }
        _ => reader.unknown(),
    }
}

fn subscript<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let object = evaluate_field(reader, node, "value");
    match field(node, "subscript") {
        Some(slice) if slice.kind() == "slice" => {
            let bounds = children(slice).into_iter().map(|bound| evaluate(reader, bound)).collect_vec();
            reader.slice(object, &bounds)
        }
        _ => {
            let key = evaluate_field(reader, node, "subscript");
            reader.index(object, key)
        }
    }
}

fn binary<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let (left, right) = (evaluate_field(reader, node, "left"), evaluate_field(reader, node, "right"));
    let result = reader.binary(
        field(node, "operator").map_or("", |operator| operator.kind().trim_end_matches('=')),
        left,
        right,
    );
    if let Some(name) =
        field(node, "left").filter(|name| node.kind() == "augmented_assignment" && name.kind() == "identifier")
    {
        reader.assign(reader.text(name), result);
    }
    result
}

fn comparison<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let operands = children(node).into_iter().map(|operand| evaluate(reader, operand)).collect_vec();
    let operators =
        node.children_by_field_name("operators", &mut node.walk()).map(|operator| operator.kind()).collect_vec();
    for (operator, (left, right)) in operators.into_iter().zip(operands.into_iter().tuple_windows()) {
        reader.binary(operator, left, right);
    }
    reader.typed(Type::Bool)
}

fn dictionary<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let object = reader.add(Value::Object);
    for entry in children(node) {
        if let Some(spread) = entry.named_child(0).filter(|_| entry.kind() == "dictionary_splat") {
            let spread = evaluate(reader, spread);
            reader.part(spread, Part::AnyKey);
            reader.ask(spread, Use::Flows(object));
            reader.outline[object].parents.push(spread);
            continue;
        }
        let (key, value) = (evaluate_field(reader, entry, "key"), evaluate_field(reader, entry, "value"));
        let target = reader.index(object, key);
        reader.store(target, value);
    }
    object
}

fn comprehension<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    for clause in children(node).into_iter().skip(1) {
        if let Some(target) = field(clause, "left") {
            let collection = evaluate_field(reader, clause, "right");
            let item = reader.part(collection, Part::Item);
            bind(reader, target, item);
        } else {
            evaluate(reader, clause);
        }
    }
    let item = evaluate_field(reader, node, "body");
    match node.kind() {
        "dictionary_comprehension" => reader.add(Value::Object),
        "set_comprehension" => reader.sequence(SeqKind::Set, vec![item]),
        _ => reader.sequence(SeqKind::List, vec![item]),
    }
}

/// `with value as name`, or `except value as name`.
fn entered<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    node.named_child(0).map(|value| evaluate(reader, value));
    let value = reader.unknown();
    field(node, "alias").and_then(|alias| alias.named_child(0)).inspect(|target| bind(reader, *target, value));
    value
}

fn assignment<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let Some(target) = field(node, "left").or(field(node, "name")) else { return reader.unknown() };
    let written = field(node, "right").or(field(node, "value"));
    if reader.is_top_level()
        && target.kind() == "identifier"
        && types::declare_assignment(reader, node, reader.text(target))
    {
        let placeholder = reader.unknown();
        reader.declare(reader.text(target), placeholder);
        return placeholder;
    }
    let value = written.map(|value| evaluate(reader, value)).unwrap_or_else(|| reader.unknown());
    let stated = field(node, "type").map(|ty| types::read(reader, ty)).unwrap_or_default();
    if target.kind() == "attribute" && stated != Type::Unknown {
        let member = evaluate(reader, target);
        reader.outline[member].declared = stated;
        reader.store(member, value);
        return value;
    }
    let value = reader.annotated(value, stated);
    reader.locate(value, node);
    bind(reader, target, value);
    value
}

pub(super) fn bind<'a>(reader: &mut Reader<'a>, target: Node<'a>, value: Id) {
    match target.kind() {
        "identifier" => reader.assign(reader.text(target), value),
        "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => {
            let targets = children(target);
            let literal_items = match &reader.outline[value].value {
                Value::Seq(SeqKind::Tuple, items) if items.len() == targets.len() => Some(items.clone()),
                _ => None,
            };
            for (position, inner) in targets.into_iter().enumerate() {
                let (inner, part) = match (inner.named_child(0), &literal_items) {
                    (Some(rest), _) if inner.kind() == "list_splat_pattern" => (rest, reader.slice(value, &[])),
                    (_, Some(items)) => (inner, items[position]),
                    _ => (inner, reader.part(value, Part::Unpacked(position))),
                };
                bind(reader, inner, part);
            }
        }
        _ => {
            let place = evaluate(reader, target);
            reader.store(place, value);
        }
    }
}
