//! Reads calls, and knows the standard ones that do more than take and give values.

use tree_sitter::Node;

use super::classes;
use super::expressions::evaluate;
use crate::case::SeqKind;
use crate::source::Type;
use crate::source::outline::{Argument, Id, Part, Use, Value, is_capitalized};
use crate::source::reader::Reader;
use crate::syntax::{children, field};

pub(super) fn call<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let Some((written, list)) = field(node, "function").zip(field(node, "arguments")) else { return reader.unknown() };
    let callee = evaluate(reader, written);
    let name = reader.outline.outside_name(callee).unwrap_or_default();
    if let Some(class) = classes::named_tuple(reader, node, &name) {
        return class;
    }
    let nodes = if list.kind() == "argument_list" { children(list) } else { vec![list] };
    let is_unbound = field(written, "object").is_some_and(|owner| is_capitalized(reader.text(owner)))
        && nodes.first().is_some_and(|first| reader.text(*first) == "self");
    let args: Vec<Argument> = reader.quietly(reader.takes_message(written), |reader| {
        nodes.into_iter().skip(is_unbound.into()).map(|arg| argument(reader, arg)).collect()
    });
    let slots: Vec<Id> =
        args.iter().filter(|arg| arg.keyword.is_none() && !arg.is_spread).map(|arg| arg.slot).collect();
    if let Some(result) = built_in(reader, &name, &slots) {
        return result;
    }
    let entry = dictionary_entry(reader, callee, &slots);
    let result = reader.call(written, callee, args, false);
    if let Some(entry) = entry {
        reader.ask(entry, Use::Flows(result));
    }
    result
}

fn argument<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Argument {
    let is_spread = matches!(node.kind(), "list_splat" | "dictionary_splat");
    let keyword = field(node, "name").filter(|_| node.kind() == "keyword_argument");
    let inner = if is_spread { node.named_child(0) } else { keyword.and(field(node, "value")) };
    let slot = evaluate(reader, inner.unwrap_or(node));
    if is_spread {
        reader.part(slot, if node.kind() == "list_splat" { Part::Item } else { Part::AnyKey });
    }
    Argument { slot, keyword: keyword.map(|name| reader.text(name).into()), is_spread }
}

fn built_in(reader: &mut Reader, name: &str, args: &[Id]) -> Option<Id> {
    Some(match (name, args) {
        ("isinstance", &[value, class]) => reader.binary("instanceof", value, class),
        ("callable", &[value]) => {
            reader.ask(value, Use::Tested(Type::any_function()));
            reader.typed(Type::Bool)
        }
        ("getattr" | "hasattr", &[object, key, ref default @ ..]) => {
            let member =
                reader.part(object, Part::member(reader.outline.text(key).filter(|key| !key.starts_with("__"))?));
            if name == "hasattr" || !default.is_empty() {
                reader.test(member);
            }
            default.first().inspect(|default| reader.ask(member, Use::DefaultsTo(**default)));
            if name == "hasattr" { reader.typed(Type::Bool) } else { member }
        }
        ("super", _) => reader.bound(classes::SUPER)?,
        ("typing.cast", &[_, value]) => value,
        ("enumerate" | "zip" | "itertools.product" | "itertools.zip_longest", _) => {
            let count = if name == "enumerate" { 1 } else { args.len() };
            let mut columns: Vec<Id> = args.iter().take(count).map(|list| reader.part(*list, Part::Item)).collect();
            if name == "enumerate" {
                columns.insert(0, reader.typed(Type::Int));
            }
            reader.rows(columns)
        }
        ("map" | "filter", &[function, list]) => {
            reader.feed(list, Part::Item, function, 0);
            reader.typed(Type::list(Type::Unknown))
        }
        ("min" | "max", &[list]) => {
            let item = reader.part(list, Part::Item);
            reader.ask(item, Use::Suggests(Type::Number));
            item
        }
        ("min" | "max", _) => {
            args.iter().for_each(|arg| reader.ask(*arg, Use::Suggests(Type::Number)));
            reader.either(args)
        }
        ("set" | "frozenset", &[list]) => {
            let Value::Seq(_, items) = reader.outline[list].value.clone() else { return None };
            reader.sequence(SeqKind::Set, items)
        }
        ("dict" | "collections.OrderedDict", &[other]) => {
            reader.ask(other, Use::Suggests(Type::Dict(Box::new(Type::Text), Box::default())));
            let copy = reader.add(Value::Object);
            reader.ask(other, Use::Flows(copy));
            copy
        }
        _ => return None,
    })
}

/// What `x.get(key, default)` reads, if `x` is a `dict`.
fn dictionary_entry(reader: &mut Reader, callee: Id, args: &[Id]) -> Option<Id> {
    let Value::Part(receiver, Part::Member(method)) = &reader.outline[callee].value else { return None };
    let (receiver, &key) = (*receiver, args.first()?);
    let is_lookup =
        matches!(method.as_str(), "get" | "setdefault") || (method == "pop" && reader.outline.text(key).is_some());
    if !is_lookup || !reader.may_be_built_in(receiver) {
        return None;
    }
    let entry = reader.optional_entry(receiver, key);
    args.get(1).inspect(|default| reader.ask(entry, Use::DefaultsTo(**default)));
    Some(entry)
}
