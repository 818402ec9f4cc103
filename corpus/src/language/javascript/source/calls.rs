//! Reads calls, and knows the standard ones that do more than take and give values.

use tree_sitter::Node;

use super::expressions::{evaluate, spread_into};
use super::{modules, types};
use crate::case::{Expr, SeqKind};
use crate::source::outline::{Argument, Id, Part, Use, Value};
use crate::source::reader::Reader;
use crate::source::{Param, Passing, Type};
use crate::syntax::{children, field, has_token};

pub(super) fn call<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let Some(written) = field(node, "function").or(field(node, "constructor")) else { return reader.unknown() };
    if let Some(module) = modules::required(reader, node, written) {
        return module;
    }
    let callee = evaluate(reader, written);
    if has_token(node, "?.") || field(node, "optional_chain").is_some() {
        reader.test(callee);
    }
    let nodes = field(node, "arguments").map(children).unwrap_or_default();
    let args: Vec<Argument> = reader
        .quietly(reader.takes_message(written), |reader| nodes.into_iter().map(|arg| argument(reader, arg)).collect());
    let slots: Vec<Id> = args.iter().map(|arg| arg.slot).collect();
    if let Some(result) = on_objects(reader, callee, &slots).or_else(|| by_method(reader, callee, &args)) {
        return result;
    }
    // A function that is called where it is written, to hide its variables.
    let inline = reader.outline.closure(callee).filter(|closure| closure.span.start >= node.start_byte());
    let inline_result = inline.filter(|closure| !closure.is_async).map(|closure| closure.result);
    let result = reader.call(written, callee, args, node.kind() == "new_expression");
    if let Some(returned) = inline_result {
        reader.outline[result].value = Value::Open;
        reader.outline[returned].value = Value::Open;
        reader.store(result, returned);
    }
    if reader.outline.closure(result).is_some() {
        state_props(reader, node, written, result);
    }
    result
}

fn argument<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Argument {
    let spread = node.named_child(0).filter(|_| node.kind() == "spread_element");
    Argument { slot: evaluate(reader, spread.unwrap_or(node)), keyword: None, is_spread: spread.is_some() }
}

/// `memo<Props>(…)` and `forwardRef<Element, Props>(…)`.
fn state_props(reader: &mut Reader, call: Node, callee: Node, component: Id) {
    let is_react = ["memo", "forwardRef"].iter().any(|name| reader.text(callee).ends_with(name));
    if let Some(props) = field(call, "type_arguments").filter(|_| is_react).and_then(|list| children(list).pop()) {
        let props = Param { declared: types::read(reader, props), ..Param::new("props", Passing::Position) };
        reader.outline[component].declared = Type::Function { params: vec![props], returns: Box::default() };
    }
}

fn on_objects(reader: &mut Reader, callee: Id, args: &[Id]) -> Option<Id> {
    let name = reader.outline.outside_name(callee)?;
    Some(match (name.as_str(), args) {
        ("Array.isArray" | "Buffer.isBuffer" | "Number.isInteger", &[value]) => {
            let ty = match name.as_str() {
                "Array.isArray" => Type::list(Type::Unknown),
                "Buffer.isBuffer" => Type::External("Buffer".into()),
                _ => Type::Number,
            };
            reader.ask(value, Use::Tested(ty));
            reader.typed(Type::Bool)
        }
        ("Object.hasOwn" | "Object.prototype.hasOwnProperty.call" | "Reflect.has", &[object, key]) => {
            reader.binary("in", key, object)
        }
        ("Object.create", &[prototype, ..]) => {
            let object = reader.add(Value::Object);
            reader.outline[object].parents.push(prototype);
            object
        }
        ("Object.setPrototypeOf", &[object, prototype]) => {
            reader.outline[object].parents.push(prototype);
            object
        }
        ("util.inherits" | "inherits", &[class, base]) => {
            reader.inherit(class, base);
            reader.unknown()
        }
        ("Object.assign", &[target, ref others @ ..]) => {
            for &other in others {
                if reader.outline[other].value == Value::Object && reader.outline[other].span.is_empty() {
                    reader.adopt(target, other);
                } else {
                    spread_into(reader, target, other);
                }
            }
            target
        }
        ("Set", &[list]) => {
            let Value::Seq(_, items) = reader.outline[list].value.clone() else { return None };
            reader.sequence(SeqKind::Set, items)
        }
        _ => return None,
    })
}

fn by_method(reader: &mut Reader, callee: Id, args: &[Argument]) -> Option<Id> {
    let Value::Part(receiver, Part::Member(method)) = reader.outline[callee].value.clone() else { return None };
    match (method.as_str(), args) {
        ("hasOwnProperty", [key]) => Some(reader.binary("in", key.slot, receiver)),
        ("bind", [_]) | ("call" | "apply", [_, ..]) if is_invocation(reader, callee, receiver, args) => {
            reader.outline[receiver].parts.shift_remove(&Part::Member(method.clone()));
            if method == "bind" {
                reader.ask(receiver, Use::Needs(Type::any_function()));
                return Some(receiver);
            }
            let rest =
                args[1..].iter().map(|arg| Argument { is_spread: arg.is_spread || method == "apply", ..arg.clone() });
            let result = reader.add(Value::Call { callee: receiver, is_new: false });
            reader.pass(receiver, rest.collect(), result);
            Some(result)
        }
        ("reduce" | "reduceRight", [function, ..]) => {
            reader.feed(receiver, Part::Item, function.slot, 1);
            None
        }
        _ => None,
    }
}

/// Tells `listener.apply(this, args)` from an object's own method of that name, as in `patch.apply(doc, op)`.
fn is_invocation(reader: &Reader, callee: Id, receiver: Id, args: &[Argument]) -> bool {
    let outline = &reader.outline;
    let is_context = |arg: &Argument| match &outline[arg.slot].value {
        Value::Literal(literal) => matches!(literal, Expr::Null | Expr::Undefined),

        _ => {
            reader.bound("this") == Some(arg.slot)
                || matches!(outline[receiver].value, Value::Part(owner, _) if owner == arg.slot)
        }
    };
    let is_function = outline.closure(receiver).is_some()
        || args.first().is_some_and(is_context)
        || args.get(1).is_some_and(|arg| outline[arg.slot].value == Value::Global("arguments".into()));
    is_function && !outline[callee].is_defined() && outline.outside_name(receiver).is_none()
}
