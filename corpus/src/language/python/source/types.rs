//! Reads annotations and type aliases.

use itertools::Itertools;
use tree_sitter::Node;

use super::library::outside_type;
use crate::case::Expr;
use crate::language::python::literal::{literal, text};
use crate::source::outline::{Alias, Value, is_capitalized};
use crate::source::reader::Reader;
use crate::source::{Field, Type};
use crate::syntax::{Syntax, children, field, walk};

pub(super) fn read(reader: &mut Reader, node: Node) -> Type {
    read_in(reader, reader.syntax, node)
}

/// A type in quotes, or in a docstring.
pub(super) fn parse(reader: &mut Reader, written: &str) -> Type {
    let Some(syntax) =
        Syntax::parse("annotation.py".into(), format!("({written})")).ok().filter(|syntax| syntax.check().is_ok())
    else {
        return Type::Unknown;
    };
    syntax.root().named_child(0).map(|statement| read_in(reader, &syntax, statement)).unwrap_or_default()
}

fn read_in(reader: &mut Reader, syntax: &Syntax, node: Node) -> Type {
    let parts = children(node);
    match (node.kind(), parts.as_slice()) {
        ("type" | "parenthesized_expression" | "expression_statement", &[inner]) => read_in(reader, syntax, inner),
        ("none", _) => Type::Null,
        ("string" | "concatenated_string", _) => {
            text(syntax, node).map(|written| parse(reader, &written)).unwrap_or_default()
        }
        ("identifier" | "attribute" | "member_type", _) => named(reader, syntax.text_of(node), Vec::new()),
        ("union_type" | "binary_operator", _) => {
            Type::stated_union(parts.iter().map(|part| read_in(reader, syntax, *part)).collect())
        }
        ("list" | "tuple", _) => Type::Tuple(parts.iter().map(|part| read_in(reader, syntax, *part)).collect()),
        ("ellipsis", _) => Type::External("...".into()),
        ("generic_type", &[name, list]) => applied(reader, syntax, syntax.text_of(name), &children(list)),
        ("subscript", [name, args @ ..]) => applied(reader, syntax, syntax.text_of(*name), args),
        _ => Type::Unknown,
    }
}

fn applied(reader: &mut Reader, syntax: &Syntax, name: &str, args: &[Node]) -> Type {
    let is_literal = name.rsplit('.').next() == Some("Literal");
    let mut argument = |node: Node| {
        let inner = node.named_child(0).filter(|_| node.kind() == "type").unwrap_or(node);
        match literal(syntax, inner).filter(|_| is_literal) {
            Some(value) => Type::of_literal(&value),
            None => read_in(reader, syntax, inner),
        }
    };
    let args = args.iter().map(|node| argument(*node)).collect();
    named(reader, name, args)
}

/// The full name of something from outside the workspace. A name that is not bound yet may be a later class.
fn outside_name(reader: &Reader, dotted: &str) -> Option<String> {
    let first = dotted.split('.').next()?;
    match reader.bound(first) {
        Some(value) => Some(reader.outline.outside_name(value)? + &dotted[first.len()..]),
        None => (!is_capitalized(first) && !first.starts_with('_')).then(|| dotted.into()),
    }
}

fn named(reader: &Reader, name: &str, args: Vec<Type>) -> Type {
    reader.type_parameter(name).unwrap_or_else(|| match outside_name(reader, name) {
        Some(outside) => outside_type(&outside, &args),
        None => reader.named_type(name, args),
    })
}

/// A key of a `TypedDict`.
pub(super) fn key_field(reader: &mut Reader, name: &str, ty: Node, is_partial: bool) -> Field {
    let wrapper = reader.text(ty).split('[').next().and_then(|name| name.rsplit(['.', '"', '\'']).next());
    let optional = wrapper == Some("NotRequired") || (is_partial && wrapper != Some("Required"));
    Field { name: name.into(), ty: read(reader, ty), optional }
}

pub(super) fn is_record(ty: &Type) -> bool {
    match ty {
        Type::Intersection(parts) => parts.iter().any(is_record),
        _ => matches!(ty, Type::Record(_)),
    }
}

/// The `[T: Bound]` of a function, a class or a `type` statement.
fn type_parameters<'a>(reader: &mut Reader<'a>, list: Option<Node>) -> Vec<(String, Type)> {
    let parameter = |node: Node| {
        let (name, bound) = reader.text(node).split_once(':').unwrap_or((reader.text(node), ""));
        let bound = match parse(reader, bound) {
            Type::Tuple(options) => Type::union(options),
            bound => bound,
        };
        (name.trim().to_owned(), bound)
    };
    list.map(children).unwrap_or_default().into_iter().map(parameter).collect()
}

pub(super) fn bind_bounds(reader: &mut Reader, definition: Node) {
    for (name, bound) in type_parameters(reader, field(definition, "type_parameters")) {
        reader.bind_type_parameter(&name, bound);
    }
}

/// `type Pair[T] = tuple[T, T]`.
pub(super) fn declare_statement(reader: &mut Reader, node: Node) {
    let Some((left, body)) = field(node, "left").and_then(|left| left.named_child(0)).zip(field(node, "right")) else {
        return;
    };
    let name = reader.text(left.named_child(0).unwrap_or(left));
    let parameters = type_parameters(reader, left.named_child(1));
    let alias = alias(reader, parameters, body);
    reader.outline.aliases.insert(name.into(), alias);
    let placeholder = reader.unknown();
    reader.declare(name, placeholder);
}

fn alias(reader: &mut Reader, parameters: Vec<(String, Type)>, body: Node) -> Alias {
    reader.in_scope(|reader| {
        parameters.iter().for_each(|(name, _)| reader.bind_type_parameter(name, Type::parameter(name)));
        Alias { body: read(reader, body), parameters }
    })
}

/// Declares `name` as a type if this top-level assignment makes one.
pub(super) fn declare_assignment(reader: &mut Reader, node: Node, name: &str) -> bool {
    let Some(value) = field(node, "right") else { return false };
    let is_marked =
        field(node, "type").is_some_and(|ty| reader.text(ty).trim_end_matches(['"', '\'']).ends_with("TypeAlias"));
    let alias = if value.kind() == "call" {
        let Some(body) = made_by_call(reader, name, value) else { return false };
        Alias { parameters: Vec::new(), body }
    } else if is_marked || (matches!(value.kind(), "subscript" | "binary_operator") && is_type(reader, value)) {
        let mut variables = Vec::new();
        walk(value, |node| {
            variables
                .extend(reader.type_parameter(reader.text(node)).map(|bound| (reader.text(node).to_owned(), bound)));
            true
        });
        alias(reader, variables.into_iter().unique().collect(), value)
    } else {
        return false;
    };
    reader.outline.aliases.insert(name.into(), alias);
    true
}

fn is_type(reader: &Reader, node: Node) -> bool {
    let name = reader.text(node);
    match node.kind() {
        "none" => true,
        "subscript" => field(node, "value")
            .is_some_and(|generic| is_type(reader, generic) && !is_class(reader, reader.text(generic))),
        "binary_operator" => {
            field(node, "operator").is_some_and(|operator| operator.kind() == "|")
                && children(node).iter().all(|part| is_type(reader, *part))
        }
        "identifier" | "attribute" => match outside_name(reader, name) {
            Some(outside) => {
                !matches!(outside_type(&outside, &[]), Type::External(_))
                    || (outside.contains('.') && is_class_name(name))
            }
            None => reader.outline.aliases.contains_key(name) || is_class_name(name),
        },
        _ => false,
    }
}

/// `Color["RED"]` is a value.
fn is_class(reader: &Reader, name: &str) -> bool {
    reader.bound(name).is_some_and(|value| matches!(reader.outline[value].value, Value::Class(_)))
}

/// `Path`, but not `re.IGNORECASE`.
fn is_class_name(dotted: &str) -> bool {
    dotted.rsplit('.').next().is_some_and(|name| is_capitalized(name) && name.contains(char::is_lowercase))
}

/// `TypeVar(…)`, `NewType(…)` or `TypedDict(…)`.
fn made_by_call(reader: &mut Reader, name: &str, call: Node) -> Option<Type> {
    let callee = outside_name(reader, reader.text(field(call, "function")?))?;
    let args = children(field(call, "arguments")?);
    let positional = args.iter().skip(1).filter(|arg| arg.kind() != "keyword_argument").copied();
    match callee.strip_prefix("typing.").or(callee.strip_prefix("typing_extensions."))? {
        "NewType" => Some(read(reader, *args.get(1)?)),
        "TypeVar" | "ParamSpec" | "TypeVarTuple" => {
            let bounds = positional.chain(super::keyword_argument(reader, call, "bound")).collect_vec();
            let bound = Type::union(bounds.into_iter().map(|bound| read(reader, bound)));
            reader.bind_type_parameter(name, bound.clone());
            Some(bound)
        }
        "TypedDict" => {
            let is_partial =
                super::keyword_argument(reader, call, "total").is_some_and(|total| total.kind() == "false");
            let key = |pair: Node| {
                let Expr::Text(name) = literal(reader.syntax, field(pair, "key")?)? else { return None };
                Some(key_field(reader, &name, field(pair, "value")?, is_partial))
            };
            Some(Type::Record(children(*args.get(1)?).into_iter().filter_map(key).collect()))
        }
        _ => None,
    }
}
