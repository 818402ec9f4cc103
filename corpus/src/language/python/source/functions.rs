//! Reads functions and their parameters.

use tree_sitter::Node;

use super::expressions::evaluate;
use super::{Decorator, docstring, types};
use crate::language::python::literal::literal;
use crate::source::outline::{Id, Use};
use crate::source::reader::{Body, Reader};
use crate::source::{FunctionKind, Param, Passing, Type};
use crate::syntax::{children, field, has_token};

/// Nothing for an overload or a property's deleter.
pub(super) fn function<'a>(
    reader: &mut Reader<'a>,
    name: &str,
    node: Node<'a>,
    decorators: &[Decorator],
) -> Option<Id> {
    let has = |names: &[&str]| decorators.iter().any(|decorator| names.contains(&decorator.name));
    if has(&["overload"]) {
        reader.overloads.entry(name.into()).or_default().push(node);
    }
    if has(&["overload", "deleter"]) {
        return None;
    }
    let owner = reader.class_being_read();
    let (slot, closure) = reader.function(name, node);
    closure.is_async = has_token(node, "async");
    closure.is_abstract = decorators.iter().any(|decorator| decorator.name.starts_with("abstract"));
    closure.kind = if has(&["staticmethod", "classmethod"]) {
        FunctionKind::Static
    } else if has(&["setter"]) {
        FunctionKind::Setter
    } else if decorators.iter().any(|decorator| decorator.name.ends_with("property")) {
        FunctionKind::Getter
    } else {
        FunctionKind::Function
    };
    let owner = owner.filter(|_| !has(&["staticmethod"]));
    closure.receiver =
        owner.map(|(class, prototype)| if has(&["classmethod"]) || name == "__new__" { class } else { prototype });
    Some(slot)
}

pub(super) fn read_body<'a>(reader: &mut Reader<'a>, body: &Body<'a>) {
    let node = body.node;
    let closure = &reader.outline.closures[body.closure];
    let (receiver, result) = (closure.receiver, closure.result);
    types::bind_bounds(reader, node);
    let signature = |reader: &mut Reader, function: Node<'a>| {
        let mut params = parameters(reader, function);
        let has_receiver =
            receiver.is_some() && params.first().is_some_and(|(first, _)| first.passing != Passing::Rest);
        (has_receiver.then(|| params.remove(0).0.name), params)
    };
    let without_defaults = |params: Vec<(Param, Option<Node>)>| params.into_iter().map(|(param, _)| param).collect();
    let overloads: Vec<Vec<Param>> =
        body.overloads.iter().map(|stub| without_defaults(signature(reader, *stub).1)).collect();
    let (own_name, written) = signature(reader, node);
    let notes = docstring::of_function(reader, node);
    let mut params = Vec::new();
    for (param, default) in written {
        let slot = reader.unknown();
        if let Some(default) = default {
            let default = evaluate(reader, default);
            reader.ask(slot, Use::DefaultsTo(default));
        }
        if param.declared == Type::Unknown && !matches!(param.passing, Passing::Rest | Passing::KeywordRest) {
            let noted = docstring::type_of(reader, &notes, &param.name);
            reader.ask(slot, Use::Needs(noted));
        }
        params.push((param, slot));
    }
    params.iter().for_each(|(param, slot)| reader.declare(&param.name, *slot));
    if let Some((name, receiver)) = own_name.zip(receiver) {
        reader.declare(&name, receiver);
    }
    reader.set_params(body, params, &overloads);
    reader.outline[result].declared = field(node, "return_type").map(|ty| types::read(reader, ty)).unwrap_or_default();
    match field(node, "body") {
        Some(block) if block.kind() == "block" => super::statement(reader, block),
        Some(expression) => {
            let value = evaluate(reader, expression);
            reader.returns(value);
        }
        None => {}
    }
}

/// Each with its default.
pub(super) fn parameters<'t>(reader: &mut Reader, function: Node<'t>) -> Vec<(Param, Option<Node<'t>>)> {
    let mut params: Vec<(Param, Option<Node>)> = Vec::new();
    let mut plain = Passing::PositionOrKeyword;
    for node in field(function, "parameters").map(children).unwrap_or_default() {
        let pattern =
            if node.kind() == "typed_parameter" { node.named_child(0) } else { field(node, "name") }.unwrap_or(node);
        let passing = match pattern.kind() {
            "positional_separator" => {
                params.iter_mut().for_each(|(param, _)| param.passing = Passing::Position);
                continue;
            }
            "keyword_separator" => {
                plain = Passing::Keyword;
                continue;
            }
            "list_splat_pattern" => {
                plain = Passing::Keyword;
                Passing::Rest
            }
            "dictionary_splat_pattern" => Passing::KeywordRest,
            _ => plain,
        };
        let mut param = Param::new(reader.text(pattern).trim_start_matches(['*', ' ']), passing);
        let default = field(node, "value");
        param.declared = field(node, "type").map(|ty| types::read(reader, ty)).unwrap_or_default();
        param.default = default.and_then(|value| literal(reader.syntax, value));
        param.optional |= default.is_some();
        params.push((param, default));
    }
    params
}
