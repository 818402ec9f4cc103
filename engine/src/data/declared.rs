//! What a declaration says beyond its type: the values of an enum, and the limits on a Pydantic model's fields.

use precedent_corpus::case::Expr;
use precedent_corpus::language::literal;
use precedent_corpus::source::{Definition, Sources};
use precedent_corpus::syntax::{Syntax, children, field, line_of, walk};
use serde_json::{Value as Json, json};
use tree_sitter::Node;

use crate::{Error, Progress, Result};

/// The options of `Field` and its like, and the keywords that say the same.
const OPTIONS: [(&str, &[&str]); 11] = [
    ("ge", &["minimum"]),
    ("gt", &["exclusiveMinimum"]),
    ("le", &["maximum"]),
    ("lt", &["exclusiveMaximum"]),
    ("multiple_of", &["multipleOf"]),
    ("min_length", &["minLength", "minItems"]),
    ("max_length", &["maxLength", "maxItems"]),
    ("min_items", &["minItems"]),
    ("max_items", &["maxItems"]),
    ("pattern", &["pattern"]),
    ("regex", &["pattern"]),
];
/// The calls that take those options, and the type that each implies.
const CALLS: [(&str, Option<&str>); 8] = [
    ("Field", None),
    ("StringConstraints", None),
    ("conint", Some("integer")),
    ("confloat", Some("number")),
    ("condecimal", Some("number")),
    ("constr", Some("string")),
    ("conlist", Some("array")),
    ("conset", Some("array")),
];
const LISTS: [&str; 7] = ["list", "List", "set", "Set", "frozenset", "Sequence", "tuple"];
const MAX_ALIAS_DEPTH: usize = 4;

pub fn json(value: &Expr) -> Option<Json> {
    Some(match value {
        Expr::Null => Json::Null,
        Expr::Bool(value) => json!(value),
        Expr::Int(value) => json!(value),
        Expr::Float(value) if value.0.is_finite() => json!(value.0),
        Expr::Text(value) => json!(value),
        _ => return None,
    })
}

/// The body of the class or the enum.
fn body<'s>(syntax: &'s Syntax, definition: &Definition) -> Vec<Node<'s>> {
    let (name, mut found) = (definition.name.rsplit('.').next(), None);
    walk(syntax.root(), |node| {
        let is_named = field(node, "name").map(|name| syntax.text_of(name)) == name;
        if is_named && ["class_definition", "enum_declaration"].contains(&node.kind()) {
            found = found.or(field(node, "body"));
        }
        found.is_none()
    });
    found.map(children).unwrap_or_default()
}

fn assignment(statement: Node) -> Option<Node> {
    statement.named_child(0).filter(|node| node.kind() == "assignment")
}

/// What the top of the module assigns to a name.
fn assigned<'s>(syntax: &'s Syntax, name: Node) -> Option<Node<'s>> {
    let is_own = |node: &Node| field(*node, "left").is_some_and(|left| syntax.text_of(left) == syntax.text_of(name));
    field(children(syntax.root()).into_iter().filter_map(assignment).find(is_own)?, "right")
}

fn constant(syntax: &Syntax, node: Node) -> Result<Json> {
    let value = literal(syntax, node).or_else(|| literal(syntax, assigned(syntax, node)?));
    value.as_ref().and_then(json).ok_or_else(|| {
        let (place, text) = (format!("{}:{}", syntax.path, line_of(node)), syntax.text_of(node));
        Error::Input(format!("{place}: `{text}` is known only when the code runs; write a literal, or use a schema"))
    })
}

pub fn enum_values(sources: &Sources, definition: &Definition) -> Result<Vec<Json>> {
    let syntax = Syntax::read(&sources.workspace.root, &definition.file)?;
    let mut values: Vec<Json> = Vec::new();
    for member in body(&syntax, definition) {
        let next = |first: i64| json!(values.last().and_then(Json::as_i64).map_or(first, |last| last + 1));
        let python = assignment(member).and_then(|node| field(node, "left").zip(field(node, "right")));
        values.push(match (member.kind(), python) {
            ("enum_assignment", _) => constant(&syntax, field(member, "value").unwrap_or(member))?,
            ("property_identifier" | "string", _) => next(0),
            (_, Some((name, value))) if !syntax.text_of(name).starts_with('_') => {
                let bases = member.parent().and_then(|body| field(body.parent()?, "superclasses"));
                match syntax.text_of(value).ends_with("auto()") {
                    true if bases.is_some_and(|bases| syntax.text_of(bases).contains("StrEnum")) => {
                        json!(syntax.text_of(name).to_lowercase())
                    }
                    true => next(1),
                    false => constant(&syntax, value)?,
                }
            }
            _ => continue,
        });
    }
    Ok(values)
}

/// Adds to the schemas in `properties` what this class's own body says of them.
pub fn add_constraints(
    sources: &Sources,
    class: &Definition,
    properties: &mut Json,
    progress: &dyn Progress,
) -> Result<()> {
    let syntax = Syntax::read(&sources.workspace.root, &class.file)?;
    for statement in body(&syntax, class) {
        let mut decorators = children(statement).into_iter().filter(|node| node.kind() == "decorator");
        if decorators.any(|decorator| syntax.text_of(decorator).contains("validator")) {
            let place = format!("{}:{}", class.file, line_of(statement));
            progress.warn(&format!("{place}: this validator is not run, so it may refuse some records"));
        }
        let Some((node, left)) = assignment(statement).and_then(|node| Some((node, field(node, "left")?))) else {
            continue;
        };
        let alias =
            field(node, "right").into_iter().flat_map(|call| options(&syntax, call)).find(|(name, _)| *name == "alias");
        let alias = alias.and_then(|(_, value)| literal(&syntax, value));
        let Some(schema) = properties.get_mut(alias.as_ref().and_then(Expr::as_text).unwrap_or(syntax.text_of(left)))
        else {
            continue;
        };
        for part in [field(node, "type"), field(node, "right")].into_iter().flatten() {
            constrain(&syntax, part, schema, 0)?;
        }
    }
    Ok(())
}

fn options<'s>(syntax: &'s Syntax, call: Node<'s>) -> impl Iterator<Item = (&'s str, Node<'s>)> {
    let args = field(call, "arguments").map(children).unwrap_or_default();
    args.into_iter().filter_map(|arg| Some((syntax.text_of(field(arg, "name")?), field(arg, "value")?)))
}

/// Limits hold only of numbers, which Pydantic takes for a `Decimal` as well as texts.
fn limit_decimal(syntax: &Syntax, call: Node, schema: &mut Json) -> Result<()> {
    let count = |wanted: &str| {
        let given = options(syntax, call).find(|(name, _)| *name == wanted).map(|(_, value)| constant(syntax, value));
        given.transpose().map(|count| count.and_then(|count| i32::try_from(count.as_i64()?).ok()))
    };
    let (digits, places) = (count("max_digits")?, count("decimal_places")?);
    let mut keywords = OPTIONS.iter().flat_map(|(_, keywords)| *keywords);
    if digits.or(places).is_none() && keywords.all(|keyword| schema[keyword].is_null()) {
        return Ok(());
    }
    schema["type"] = if schema["type"].is_array() { json!(["number", "null"]) } else { json!("number") };
    schema.as_object_mut().map(|schema| schema.shift_remove("format"));
    let places = places.or(digits.map(|_| 0));
    if let Some(places) = places.filter(|_| schema["multipleOf"].is_null()) {
        schema["multipleOf"] = json!(1.0 / 10f64.powi(places));
    }
    if let Some(whole) = digits.zip(places).map(|(digits, places)| 10f64.powi(digits - places)) {
        schema["allOf"] = json!([{"exclusiveMinimum": -whole, "exclusiveMaximum": whole}]);
    }
    Ok(())
}

fn constrain(syntax: &Syntax, node: Node, schema: &mut Json, aliases: usize) -> Result<()> {
    let head = node.named_child(0).and_then(|head| syntax.text_of(head).rsplit('.').next()).unwrap_or_default();
    let inner = match node.kind() {
        "identifier" if aliases < MAX_ALIAS_DEPTH => {
            return assigned(syntax, node).map_or(Ok(()), |value| constrain(syntax, value, schema, aliases + 1));
        }
        "call" => {
            let Some((_, implied)) = CALLS.iter().find(|(name, _)| *name == head) else { return Ok(()) };
            implied.iter().for_each(|implied| schema["type"] = json!(implied));
            for (option, value) in options(syntax, node) {
                let is_list = schema["type"] == "array" || schema["type"][0] == "array";
                let other_kind = if is_list {
                    "Length"
                } else if schema["type"].is_null() {
                    "?"
                } else {
                    "Items"
                };
                let keywords = OPTIONS.iter().filter(|(name, _)| *name == option).flat_map(|(_, keywords)| *keywords);
                for keyword in keywords.filter(|keyword| !keyword.ends_with(other_kind)) {
                    schema[keyword] = constant(syntax, value)?;
                }
            }
            if schema["format"] == "decimal" || head == "condecimal" {
                limit_decimal(syntax, node, schema)?;
            }
            return Ok(());
        }
        "generic_type" | "subscript" if LISTS.contains(&head) => Some("items"),
        "generic_type" | "subscript" if ["dict", "Dict", "Mapping"].contains(&head) => Some("additionalProperties"),
        _ => None,
    };
    let schema = match inner {
        Some(key) if schema[key].is_object() => &mut schema[key],
        Some(_) => return Ok(()),
        None => schema,
    };
    children(node).into_iter().try_for_each(|child| constrain(syntax, child, schema, aliases))
}
