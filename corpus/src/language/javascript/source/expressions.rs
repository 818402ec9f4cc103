//! Reads expressions.

use tree_sitter::Node;

use super::{Binding, calls, classes, functions, modules, types};
use crate::case::{Expr, SeqKind};
use crate::language::javascript::literal::{key_name, literal};
use crate::source::Type;
use crate::source::outline::{Id, Note, Part, Use, Value};
use crate::source::reader::Reader;
use crate::syntax::{children, field};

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
    if let Some(exports) = modules::exports_object(reader, node) {
        return exports;
    }
    match node.kind() {
        "identifier" | "shorthand_property_identifier" | "this" | "super" => reader.name(node),
        "meta_property" => reader.global(reader.text(node)),
        "member_expression" => {
            let object = evaluate_field(reader, node, "object");
            if field(node, "optional_chain").is_some() {
                reader.test(object);
            }
            reader.member(object, field(node, "property").map_or("", |name| reader.text(name)))
        }
        "subscript_expression" => {
            let (object, key) = (evaluate_field(reader, node, "object"), evaluate_field(reader, node, "index"));
            if field(node, "optional_chain").is_some() {
                reader.test(object);
            }
            reader.index(object, key)
        }
        "call_expression" | "new_expression" => calls::call(reader, node),
        "binary_expression" | "augmented_assignment_expression" => binary(reader, node),
        "unary_expression" | "update_expression" => unary(reader, node),
        "assignment_expression" => assignment(reader, node),
        "ternary_expression" => {
            let condition = evaluate_field(reader, node, "condition");
            reader.test(condition);
            let arms =
                ["consequence", "alternative"].map(|arm| reader.in_branch(|reader| evaluate_field(reader, node, arm)));
            reader.either(&arms)
        }
        "arrow_function" | "function_expression" | "generator_function" => {
            functions::function(reader, field(node, "name").map_or("", |name| reader.text(name)), node)
        }
        "class" => classes::class(reader, node),
        "object" => object(reader, node),
        "array" => {
            let items = children(node).into_iter().map(|item| evaluate(reader, item)).collect();
            reader.sequence(SeqKind::List, items)
        }
        "regex" => {
            reader.note(node, Note::Regex(field(node, "pattern").map_or("", |pattern| reader.text(pattern)).into()));
            reader.typed(Type::External("RegExp".into()))
        }
        "as_expression" | "satisfies_expression" => cast(reader, node),
        _ => wrapper(reader, node),
    }
}

/// Syntax that matters only for the expressions inside it.
fn wrapper<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let is_value = |child: &Node| !matches!(child.kind(), "type_arguments" | "string_fragment" | "jsx_closing_element");
    let inner: Vec<Id> = children(node).into_iter().filter(is_value).map(|child| evaluate(reader, child)).collect();
    match (node.kind(), inner.last().copied()) {
        ("template_string", _) => {
            inner.into_iter().for_each(|part| reader.print(part));
            reader.typed(Type::Text)
        }
        ("yield_expression", _) => reader.unknown(),
        ("await_expression", Some(promise)) => reader.part(promise, Part::Awaited),
        ("spread_element", Some(list)) => reader.part(list, Part::Item),
        ("jsx_element" | "jsx_self_closing_element", _) => {
            let shown = children(node).into_iter().zip(inner).filter(|(child, _)| child.kind() == "jsx_expression");
            shown.for_each(|(_, value)| reader.print(value));
            reader.typed(Type::External("JSX.Element".into()))
        }
        ("jsx_attribute", Some(value)) => {
            let is_handler =
                reader.text(node).strip_prefix("on").is_some_and(|rest| rest.starts_with(char::is_uppercase));
            reader.ask(value, Use::Suggests(if is_handler { Type::any_function() } else { Type::Text }));
            value
        }
        (_, Some(last)) => last,
        (_, None) => reader.unknown(),
    }
}

fn assignment<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let value = evaluate_field(reader, node, "right");
    let Some(target) = field(node, "left") else { return value };
    reader.locate(value, node);
    functions::bind(reader, target, value, Binding::Assigned);
    // `var proto = X.prototype = {}` gets its methods later.
    if reader.text(target).ends_with(".prototype") { evaluate(reader, target) } else { value }
}

fn cast<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let parts = children(node);
    let Some(&inner) = parts.first() else { return reader.unknown() };
    let value = evaluate(reader, inner);
    match parts.get(1) {
        None => reader.outline[value].is_exact = true,
        Some(&ty) if node.kind() == "as_expression" || reader.outline.closure(value).is_some() => {
            let stated = types::read(reader, ty);
            return reader.annotated(value, stated);
        }
        Some(_) => {}
    }
    value
}

fn object<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let object = reader.add(Value::Object);
    for entry in children(node) {
        let key = field(entry, "key").or(field(entry, "name")).unwrap_or(entry);
        let value = match entry.kind() {
            "spread_element" => {
                let Some(spread) = entry.named_child(0).map(|inner| evaluate(reader, inner)) else { continue };
                spread_into(reader, object, spread);
                continue;
            }
            "pair" => evaluate_field(reader, entry, "value"),
            "method_definition" => functions::function(reader, reader.text(key), entry),
            _ => evaluate(reader, entry),
        };
        match key_name(reader.syntax, key) {
            Some(name) => {
                reader.locate(value, entry);
                reader.store_member(object, &name, value);
            }
            None => _ = evaluate(reader, key),
        }
    }
    object
}

pub(super) fn spread_into(reader: &mut Reader, object: Id, spread: Id) {
    // `{ ...defaults, ...options }`
    for earlier in reader.outline[object].parents.clone() {
        reader.ask(spread, Use::DefaultsTo(earlier));
    }
    reader.outline[object].parents.push(spread);
    reader.ask(spread, Use::Flows(object));
    reader.ask(spread, Use::Suggests(Type::Dict(Box::new(Type::Text), Box::default())));
}

fn unary<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let operand = evaluate_field(reader, node, "argument");
    match field(node, "operator").map_or("", |operator| operator.kind()) {
        "!" | "delete" => {
            reader.test(operand);
            reader.typed(Type::Bool)
        }
        "typeof" => reader.add(Value::TypeName(operand)),
        "void" => reader.add(Value::Literal(Expr::Undefined)),
        "~" | "++" | "--" => reader.arithmetic(&[operand], Type::Int),
        _ => reader.arithmetic(&[operand], Type::Number),
    }
}

fn binary<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let (Some(left), Some(operator), Some(right)) =
        (field(node, "left"), field(node, "operator"), field(node, "right"))
    else {
        return reader.unknown();
    };
    let first = reader.quietly(reader.text(right).starts_with("typeof "), |reader| evaluate(reader, left));
    let second = reader.in_branch(|reader| compared(reader, first, right));
    if test_type(reader, first, second) || test_type(reader, second, first) {
        return reader.typed(Type::Bool);
    }
    if node.kind() == "binary_expression" {
        return reader.binary(operator.kind(), first, second);
    }
    let result = reader.binary(operator.kind().trim_end_matches('='), first, second);
    if left.kind() == "identifier" {
        reader.assign(reader.text(left), result);
    }
    result
}

/// What `subject` is compared with. The name of a type is no constant.
pub(super) fn compared<'a>(reader: &mut Reader<'a>, subject: Id, node: Node<'a>) -> Id {
    reader.quietly(matches!(reader.outline[subject].value, Value::TypeName(_)), |reader| evaluate(reader, node))
}

/// False unless `subject` is a `typeof` and `label` the name of a type.
pub(super) fn test_type(reader: &mut Reader, subject: Id, label: Id) -> bool {
    let Value::TypeName(value) = reader.outline[subject].value else { return false };
    let ty = match reader.outline.text(label) {
        Some("string") => Type::Text,
        Some("number") => Type::Number,
        Some("boolean") => Type::Bool,
        Some("bigint") => Type::BigInt,
        Some("function") => Type::any_function(),
        Some("object") => Type::Dict(Box::new(Type::Text), Box::default()),
        Some("undefined") => {
            reader.test(value);
            return true;
        }
        _ => return false,
    };
    reader.ask(value, Use::Tested(ty));
    true
}
