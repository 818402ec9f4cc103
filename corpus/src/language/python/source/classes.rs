//! Reads classes, with the fields of dataclasses, named tuples, `TypedDict`s and protocols.

use tree_sitter::Node;

use super::expressions::evaluate;
use super::{Decorator, functions, keyword_argument, types};
use crate::language::python::literal::{literal, text};
use crate::source::outline::{Alias, Id, Value};
use crate::source::reader::Reader;
use crate::source::{Field, FunctionKind, Param, Passing, Type};
use crate::syntax::{children, field, walk};

/// Where a class body keeps what `super()` gives. No code can spell this name.
pub(super) const SUPER: &str = "super()";
const DATACLASS_DECORATORS: &[&str] = &["dataclass", "define", "frozen", "mutable", "s", "attrs"];

pub(super) fn class<'a>(reader: &mut Reader<'a>, name: &str, node: Node<'a>, decorators: &[Decorator]) -> Id {
    let bases = field(node, "superclasses").map(children).unwrap_or_default();
    let bases: Vec<Node> = bases.into_iter().filter(|base| base.kind() != "keyword_argument").collect();
    let plain = |base: &Node<'a>| field(*base, "value").unwrap_or(*base);
    let has_base = |wanted: &str| bases.iter().any(|base| reader.text(plain(base)).rsplit('.').next() == Some(wanted));
    let is_record =
        |base: &Node| reader.outline.aliases.get(reader.text(*base)).is_some_and(|alias| types::is_record(&alias.body));
    let (is_protocol, is_tuple) = (has_base("Protocol"), has_base("NamedTuple"));
    let is_typed_dict = has_base("TypedDict") || bases.iter().any(is_record);
    if is_protocol || is_typed_dict {
        declare_structure(reader, name, node, &bases, is_protocol);
    }
    let (class, prototype, outline) = reader.class(name, node);
    let decorator = decorators.iter().find(|decorator| DATACLASS_DECORATORS.contains(&decorator.name));
    outline.is_dataclass = is_tuple || decorator.is_some();
    reader.outline[class].parents.push(prototype);
    let inherited = reader.add(Value::Object);
    for base in bases.iter().map(plain) {
        let base = evaluate(reader, base);
        reader.inherit(class, base);
    }
    reader.outline[inherited].parents = reader.outline[prototype].parents.clone();
    let option = |name: &str| keyword_argument(reader, decorator?.call?, name).map(|value| value.kind() == "true");
    let is_frozen =
        is_tuple || option("frozen") == Some(true) || decorator.is_some_and(|decorator| decorator.name == "frozen");
    let passing = if option("kw_only") == Some(true) { Passing::Keyword } else { Passing::PositionOrKeyword };
    reader.in_scope(|reader| {
        types::bind_bounds(reader, node);
        reader.declare(SUPER, inherited);
        reader.in_class_body((class, prototype), |reader| read_members(reader, node, prototype));
        read_fields(reader, node, (class, prototype), passing, is_frozen);
    });
    class
}

fn read_members<'a>(reader: &mut Reader<'a>, node: Node<'a>, prototype: Id) {
    let mut setters = Vec::new();
    for statement in field(node, "body").map(children).unwrap_or_default() {
        if statement.kind() != "decorated_definition" {
            super::statement(reader, statement);
            continue;
        }
        let Some((name, value)) = super::definition(reader, statement) else { continue };
        match reader.outline.closure(value) {
            Some(closure) if closure.kind == FunctionKind::Setter => setters.push((name.to_owned(), value)),
            _ => reader.declare(name, value),
        }
    }
    for (name, value) in reader.own_names().into_iter().chain(setters) {
        reader.store_member(prototype, &name, value);
    }
}

/// The `name: type` statements of a class body, and `name = attr.ib()`.
fn field_nodes<'t>(reader: &Reader<'t>, class: Node<'t>) -> Vec<(&'t str, Node<'t>)> {
    let statements = field(class, "body").map(children).unwrap_or_default();
    let is_attrs = |node: Node| {
        field(node, "right")
            .is_some_and(|value| ["attr.ib(", "attrib("].iter().any(|start| reader.text(value).starts_with(start)))
    };
    let assignments = statements.into_iter().filter_map(|statement| statement.named_child(0));
    let fields =
        assignments.filter(|node| node.kind() == "assignment" && (field(*node, "type").is_some() || is_attrs(*node)));
    fields.filter_map(|node| Some((reader.text(field(node, "left")?), node))).collect()
}

fn read_fields<'a>(
    reader: &mut Reader<'a>,
    node: Node<'a>,
    (class, prototype): (Id, Id),
    mut passing: Passing,
    is_frozen: bool,
) {
    for (name, assignment) in field_nodes(reader, node) {
        let annotation = field(assignment, "type");
        let written = annotation.map_or("", |ty| reader.text(ty));
        if written.ends_with("KW_ONLY") {
            passing = Passing::Keyword;
        }
        if written.ends_with("KW_ONLY") || written.contains("ClassVar") {
            continue;
        }
        let mut param = Param {
            declared: annotation.map(|ty| types::read(reader, ty)).unwrap_or_default(),
            ..Param::new(name, passing)
        };
        let is_taken = field(assignment, "right").is_none_or(|value| apply_default(reader, &mut param, value));
        let member = reader.member(prototype, name);
        reader.outline[member].declared = param.declared.clone();
        reader.outline[member].is_readonly = is_frozen || written.starts_with("Final");
        if is_taken {
            reader.add_field(class, param, member);
        }
    }
}

/// Reads a plain default, or the options of `field(…)`. False if the constructor does not take the field.
fn apply_default(reader: &Reader, param: &mut Param, value: Node) -> bool {
    let callee = field(value, "function").and_then(|callee| reader.text(callee).rsplit('.').next());
    let option = |name: &str| keyword_argument(reader, value, name);
    let default = if matches!(callee, Some("field" | "Field" | "ib" | "attrib")) {
        let first = field(value, "arguments").and_then(|args| args.named_child(0));
        param.optional = option("default_factory").or(option("factory")).is_some();
        if option("kw_only").is_some_and(|value| value.kind() == "true") {
            param.passing = Passing::Keyword;
        }
        if let Some(alias) = option("alias").and_then(|alias| text(reader.syntax, alias)) {
            param.name = alias;
        }
        option("default")
            .or(first.filter(|first| first.kind() != "keyword_argument"))
            .filter(|value| value.kind() != "ellipsis")
    } else {
        Some(value)
    };
    param.optional |= default.is_some();
    param.default = default.and_then(|value| literal(reader.syntax, value));
    option("init").is_none_or(|value| value.kind() != "false")
}

/// A protocol or a `TypedDict`, which is a type rather than something to construct.
fn declare_structure<'a>(reader: &mut Reader<'a>, name: &str, node: Node<'a>, bases: &[Node<'a>], is_protocol: bool) {
    let total = field(node, "superclasses").and_then(|list| keyword_argument(reader, list, "total"));
    let is_partial = total.is_some_and(|total| total.kind() == "false");
    let mut fields = Vec::new();
    for (name, assignment) in field_nodes(reader, node) {
        fields.extend(field(assignment, "type").map(|ty| types::key_field(reader, name, ty, is_partial)));
    }
    for statement in field(node, "body").map(children).unwrap_or_default() {
        let method = field(statement, "definition").unwrap_or(statement);
        let Some(name) = field(method, "name").filter(|_| method.kind() == "function_definition") else { continue };
        let params = functions::parameters(reader, method).into_iter().skip(1).map(|(param, _)| param).collect();
        let returns = field(method, "return_type").map(|ty| types::read(reader, ty)).unwrap_or_default();
        let returns = if reader.text(method).starts_with("async") { Type::Promise(Box::new(returns)) } else { returns };
        let is_property = reader.text(statement).starts_with("@property");
        fields.push(Field::new(
            reader.text(name),
            if is_property { returns } else { Type::Function { params, returns: Box::new(returns) } },
        ));
    }
    let own = match fields.iter().find(|field| field.name == "__call__") {
        Some(call) => call.ty.clone(),
        None if is_protocol => Type::Shape(fields),
        None => Type::Record(fields),
    };
    let mut parts: Vec<Type> = bases.iter().map(|base| types::read(reader, *base)).filter(Type::is_deferred).collect();
    let body = if parts.is_empty() {
        own
    } else {
        parts.push(own);
        Type::Intersection(parts)
    };
    reader.outline.aliases.insert(name.into(), Alias { parameters: Vec::new(), body });
}

/// The class that `namedtuple("Point", "x y")` or `NamedTuple("Point", [("x", int)])` makes.
pub(super) fn named_tuple(reader: &mut Reader, call: Node, callee: &str) -> Option<Id> {
    if !matches!(callee, "collections.namedtuple" | "typing.NamedTuple") {
        return None;
    }
    let args = children(field(call, "arguments")?);
    let (name, list) = (text(reader.syntax, *args.first()?)?, *args.get(1)?);
    let mut params = Vec::new();
    walk(list, |node| {
        let pair = Some(children(node)).filter(|pair| callee.starts_with("typing") && node != list && pair.len() == 2);
        let Some(names) = text(reader.syntax, pair.as_ref().map_or(node, |pair| pair[0])) else { return true };
        for name in names.split([',', ' ', '\n']).filter(|name| !name.is_empty()) {
            let declared = pair.as_ref().map(|pair| types::read(reader, pair[1])).unwrap_or_default();
            params.push(Param { declared, ..Param::new(name, Passing::PositionOrKeyword) });
        }
        false
    });
    let (class, prototype, outline) = reader.class(&name, call);
    outline.is_dataclass = true;
    for param in params {
        let value = reader.typed(param.declared.clone());
        let member = reader.store_member(prototype, &param.name, value);
        reader.outline[member].is_readonly = true;
        reader.add_field(class, param, member);
    }
    Some(class)
}
