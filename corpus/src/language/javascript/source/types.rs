//! Reads TypeScript's types.

use tree_sitter::Node;

use super::functions::{parameter, parameter_nodes};
use super::library::container;
use crate::case::Expr;
use crate::language::javascript::literal::{key_name, literal, text};
use crate::source::outline::Alias;
use crate::source::reader::Reader;
use crate::source::{Field, Param, Type};
use crate::syntax::{Syntax, children, field, has_token, walk};

pub(super) fn read(reader: &mut Reader, node: Node) -> Type {
    read_in(reader, reader.syntax, node)
}

/// `syntax` is the file's, or that of a type in one of its comments.
pub(super) fn read_in(reader: &mut Reader, syntax: &Syntax, node: Node) -> Type {
    let parts = children(node);
    let each = |reader: &mut Reader, nodes: &[Node]| {
        nodes.iter().map(|node| read_in(reader, syntax, *node)).collect::<Vec<_>>()
    };
    let is_possible = |part: &Node| syntax.text_of(*part) != "never";
    match node.kind() {
        "predefined_type" => keyword(syntax.text_of(node)),
        "literal_type" => {
            parts.first().and_then(|inner| literal(syntax, *inner)).as_ref().map(Type::of_literal).unwrap_or_default()
        }
        "template_literal_type" => Type::Text,
        "type_identifier" | "nested_type_identifier" | "identifier" => named(reader, syntax.text_of(node), Vec::new()),
        "generic_type" => {
            let args = each(reader, &field(node, "type_arguments").map(children).unwrap_or_default());
            named(reader, field(node, "name").map_or("", |name| syntax.text_of(name)), args)
        }
        "member_expression" => imported(reader, syntax, node).unwrap_or_default(),
        "array_type" => Type::list(each(reader, &parts).pop().unwrap_or_default()),
        "tuple_type" => {
            let is_rest = |part: &Node| syntax.text_of(*part).starts_with("...");
            let fixed = each(reader, &parts.iter().copied().filter(|part| !is_rest(part)).collect::<Vec<_>>());
            if fixed.is_empty() && !parts.is_empty() { each(reader, &parts[..1]).remove(0) } else { Type::Tuple(fixed) }
        }
        "union_type" => Type::stated_union(each(reader, &parts.into_iter().filter(is_possible).collect::<Vec<_>>())),
        "intersection_type" => Type::Intersection(each(reader, &parts)),
        // Which branch holds is left open.
        "conditional_type" => {
            let arms =
                ["consequence", "alternative"].into_iter().filter_map(|arm| field(node, arm)).filter(is_possible);
            reader.in_scope(|reader| {
                field(node, "right").inspect(|pattern| bind_inferred(reader, syntax, *pattern));
                Type::stated_union(each(reader, &arms.collect::<Vec<_>>()))
            })
        }
        "object_type" | "interface_body" => object(reader, syntax, &parts),
        "function_type" | "constructor_type" => function(reader, syntax, node),
        "index_type_query" => Type::operation("keyof", each(reader, &parts)),
        "lookup_type" => Type::operation("[]", each(reader, &parts)),
        "type_query" => parts.first().map_or(Type::Unknown, |value| {
            reader.named_type(&format!("typeof {}", syntax.text_of(*value)), Vec::new())
        }),
        "type_predicate" | "type_predicate_annotation" => Type::Bool,
        "asserts" | "asserts_annotation" => Type::Undefined,
        "type_annotation"
        | "opting_type_annotation"
        | "adding_type_annotation"
        | "omitting_type_annotation"
        | "parenthesized_type"
        | "readonly_type"
        | "optional_type"
        | "rest_type"
        | "constraint"
        | "default_type"
        | "required_parameter"
        | "optional_parameter" => parts.last().map_or(Type::Unknown, |inner| read_in(reader, syntax, *inner)),
        _ => Type::Unknown,
    }
}

fn keyword(word: &str) -> Type {
    match word {
        "string" => Type::Text,
        "number" => Type::Number,
        "boolean" => Type::Bool,
        "void" | "never" => Type::Undefined,
        "object" => Type::Dict(Box::new(Type::Text), Box::default()),
        "symbol" | "unique symbol" => Type::External("Symbol".into()),
        _ => Type::Unknown,
    }
}

fn named(reader: &Reader, name: &str, args: Vec<Type>) -> Type {
    let is_own = reader.bound(name).is_some() || reader.outline.aliases.contains_key(name);
    let known = reader.type_parameter(name).or_else(|| container(name, &args).filter(|_| !is_own));
    known.unwrap_or_else(|| reader.named_type(name, args))
}

/// `import("./order").Order`.
fn imported(reader: &Reader, syntax: &Syntax, node: Node) -> Option<Type> {
    let specifier = text(syntax, field(field(node, "object")?, "arguments")?.named_child(0)?)?;
    let name = syntax.text_of(field(node, "property")?);
    let module = reader.sources.resolve(&reader.syntax.path, &specifier);
    Some(match module.file {
        Some(file) => Type::Named { name: name.into(), args: Vec::new(), file },
        None => Type::External(format!("{specifier}.{name}")),
    })
}

fn bind_inferred(reader: &mut Reader, syntax: &Syntax, pattern: Node) {
    walk(pattern, |node| {
        if let Some(name) = node.named_child(0).filter(|_| node.kind() == "infer_type") {
            reader.bind_type_parameter(syntax.text_of(name), Type::Unknown);
        }
        true
    });
}

/// The type of one item of a rest parameter.
pub(super) fn item_of(list: Type) -> Type {
    match list {
        Type::List(item) => *item,
        Type::Tuple(items) => Type::union(items),
        Type::Unknown => Type::Unknown,
        other => Type::operation("[]", vec![other, Type::Number]),
    }
}

fn function(reader: &mut Reader, syntax: &Syntax, node: Node) -> Type {
    let (params, returns) = signature(reader, syntax, node);
    Type::Function { params, returns: Box::new(returns) }
}

pub(super) fn signature(reader: &mut Reader, syntax: &Syntax, node: Node) -> (Vec<Param>, Type) {
    reader.in_scope(|reader| {
        bind_bounds(reader, syntax, node);
        let params = parameter_nodes(syntax, node).into_iter().map(|param| parameter(reader, syntax, param)).collect();
        let returns = field(node, "return_type").or(field(node, "type")).map(|ty| read_in(reader, syntax, ty));
        (params, returns.unwrap_or_default())
    })
}

fn object(reader: &mut Reader, syntax: &Syntax, members: &[Node]) -> Type {
    let mut fields: Vec<Field> = Vec::new();
    let mut indexed = None;
    for &member in members {
        let ty = match member.kind() {
            "call_signature" | "construct_signature" => return function(reader, syntax, member),
            "index_signature" => {
                indexed = index_signature(reader, syntax, member);
                continue;
            }
            "method_signature" if has_token(member, "get") => signature(reader, syntax, member).1,
            "method_signature" => function(reader, syntax, member),
            _ => field(member, "type").map(|ty| read_in(reader, syntax, ty)).unwrap_or_default(),
        };
        let name = field(member, "name").and_then(|name| key_name(syntax, name));
        if let Some(name) = name.filter(|name| fields.iter().all(|known| known.name != *name)) {
            fields.push(Field { name, ty, optional: has_token(member, "?") });
        }
    }
    indexed.filter(|_| fields.is_empty()).unwrap_or(Type::Shape(fields))
}

fn index_signature(reader: &mut Reader, syntax: &Syntax, node: Node) -> Option<Type> {
    let value = field(node, "type")?;
    let Some(clause) = children(node).into_iter().find(|part| part.kind() == "mapped_type_clause") else {
        let key = read_in(reader, syntax, field(node, "index_type")?);
        return Some(Type::Dict(Box::new(key), Box::new(read_in(reader, syntax, value))));
    };
    let (name, keys) = (syntax.text_of(field(clause, "name")?), read_in(reader, syntax, field(clause, "type")?));
    let mapped = reader.in_scope(|reader| {
        reader.bind_type_parameter(name, Type::parameter(name));
        Type::operation("in", vec![keys, Type::Literal(Expr::text(name)), read_in(reader, syntax, value)])
    });
    Some(match value.kind() {
        "opting_type_annotation" | "adding_type_annotation" => Type::operation("Partial", vec![mapped]),
        "omitting_type_annotation" => Type::operation("Required", vec![mapped]),
        _ => mapped,
    })
}

fn type_parameters<'t>(syntax: &'t Syntax, node: Node<'t>) -> Vec<(&'t str, Node<'t>)> {
    let all = field(node, "type_parameters").map(children).unwrap_or_default();
    all.into_iter().filter_map(|parameter| Some((syntax.text_of(field(parameter, "name")?), parameter))).collect()
}

/// In a function or a class, a type parameter stands for its bound, or else its default.
pub(super) fn bind_bounds(reader: &mut Reader, syntax: &Syntax, node: Node) {
    let parameters = type_parameters(syntax, node);
    parameters.iter().for_each(|(name, _)| reader.bind_type_parameter(name, Type::Unknown));
    for (name, parameter) in parameters {
        // Nothing infers a class's parameter from the calls of its methods, so its default is what holds.
        let default = field(parameter, "value").filter(|_| node.kind().contains("class"));
        let bound = default
            .or(field(parameter, "constraint"))
            .or(field(parameter, "value"))
            .map(|ty| read_in(reader, syntax, ty));
        reader.bind_type_parameter(name, bound.unwrap_or_default());
    }
}

/// An `interface` or a `type`. Interfaces of one name merge.
pub(super) fn declare(reader: &mut Reader, node: Node) {
    let Some(name) = field(node, "name").map(|name| reader.text(name)) else { return };
    let mut alias = reader.in_scope(|reader| {
        let written = type_parameters(reader.syntax, node);
        written.iter().for_each(|(name, _)| reader.bind_type_parameter(name, Type::parameter(name)));
        let mut parameters = Vec::new();
        for (name, parameter) in written {
            let ty = field(parameter, "value").or(field(parameter, "constraint"));
            parameters.push((name.to_owned(), ty.map(|ty| read(reader, ty)).unwrap_or_default()));
        }
        let bases = children(node).into_iter().filter(|part| part.kind() == "extends_type_clause").flat_map(children);
        let mut parts: Vec<Type> =
            bases.chain(field(node, "value").or(field(node, "body"))).map(|ty| read(reader, ty)).collect();
        Alias { parameters, body: if parts.len() == 1 { parts.remove(0) } else { Type::Intersection(parts) } }
    });
    if let Some(earlier) = reader.outline.aliases.get(name) {
        if !reader.is_top_level() {
            return;
        }
        if node.kind() == "interface_declaration" {
            let mut parts =
                if let Type::Intersection(parts) = &earlier.body { parts.clone() } else { vec![earlier.body.clone()] };
            parts.push(alias.body);
            alias.body = Type::Intersection(parts);
        }
    }
    reader.outline.aliases.insert(name.into(), alias);
}
