//! Spells a source type as a JSON Schema: the schema of what its values are in JSON.

use camino::Utf8Path;
use indexmap::IndexMap;
use itertools::Itertools;
use precedent_corpus::source::{Definition, Field, Passing, Sources, Type};
use precedent_data::Entity;
use serde_json::{Map, Value as Json, json};

use super::declared;
use crate::learn::Scope;
use crate::{Error, Progress, Result};

/// Generic types can expand without end.
const MAX_DEFINITIONS: usize = 2_000;

/// Types of the language and of Pydantic, by the last part of their names.
const KNOWN: [(&str, &str); 19] = [
    ("Date datetime AwareDatetime PastDatetime", r#"{"type": "string", "format": "date-time"}"#),
    ("date PastDate", r#"{"type": "string", "format": "date"}"#),
    ("time", r#"{"type": "string", "format": "time"}"#),
    ("timedelta", r#"{"type": "string", "format": "duration"}"#),
    ("UUID UUID4", r#"{"type": "string", "format": "uuid"}"#),
    ("Decimal", r#"{"type": "string", "format": "decimal"}"#),
    ("EmailStr", r#"{"type": "string", "format": "email"}"#),
    ("URL AnyUrl HttpUrl AnyHttpUrl", r#"{"type": "string", "format": "uri"}"#),
    ("IPv4Address IPvAnyAddress", r#"{"type": "string", "format": "ipv4"}"#),
    ("IPv6Address", r#"{"type": "string", "format": "ipv6"}"#),
    ("RegExp Pattern", r#"{"type": "string", "format": "regex"}"#),
    ("Path PurePath SecretStr StrictStr", r#"{"type": "string"}"#),
    ("StrictBool", r#"{"type": "boolean"}"#),
    ("StrictInt", r#"{"type": "integer"}"#),
    ("PositiveInt", r#"{"type": "integer", "minimum": 1}"#),
    ("NonNegativeInt", r#"{"type": "integer", "minimum": 0}"#),
    ("NegativeInt", r#"{"type": "integer", "maximum": -1}"#),
    ("PositiveFloat", r#"{"type": "number", "exclusiveMinimum": 0}"#),
    ("NonNegativeFloat", r#"{"type": "number", "minimum": 0}"#),
];

struct Speller<'a> {
    sources: &'a Sources<'a>,
    progress: &'a dyn Progress,
    /// The named types that were met, each with its key under `$defs` and its schema.
    definitions: IndexMap<Type, (String, Json)>,
}

pub fn entity(path: &Utf8Path, name: &str, progress: &dyn Progress) -> Result<Entity> {
    let (workspace, scope) = Scope::discover(path, &[path.into()])?;
    let file =
        scope.files(&workspace).next().ok_or_else(|| Error::Input(format!("{path} is a folder; name a file")))?;
    let sources = Sources::new(&workspace);
    sources.module(file)?;
    let ty = Type::Named { name: name.into(), args: Vec::new(), file: file.into() };
    if matches!(sources.expand(&ty), Type::Unknown | Type::External(_)) {
        return Err(Error::Input(format!(
            "{file} has no type {name}; name an interface, a type alias or a class of it"
        )));
    }
    let mut speller = Speller { sources: &sources, progress, definitions: IndexMap::new() };
    let mut schema = speller.schema(&ty, &format!("{file}#{name}"))?;
    schema["$defs"] = speller.definitions.into_values().collect();
    Ok(Entity::new(name, file, schema))
}

impl Speller<'_> {
    fn schema(&mut self, ty: &Type, place: &str) -> Result<Json> {
        let unsupported = |what: &str| {
            Error::Input(format!(
                "{place} is {what}, which has no known form in JSON; make it optional, or use a schema"
            ))
        };
        Ok(match ty {
            Type::Named { name, .. } => self.reference(ty, name, place)?,
            Type::Intersection(_) => self.reference(ty, "", place)?,
            Type::Unknown => json!({}),
            Type::Null | Type::Undefined => json!({"type": "null"}),
            Type::Bool => json!({"type": "boolean"}),
            Type::Int | Type::BigInt => json!({"type": "integer"}),
            Type::Number => json!({"type": "number"}),
            Type::Text => json!({"type": "string"}),
            Type::Bytes => json!({"type": "string", "format": "byte"}),
            Type::Literal(value) => json!({"const": declared::json(value).ok_or_else(|| unsupported("a literal"))?}),
            Type::List(item) => json!({"type": "array", "items": self.schema(item, place)?}),
            Type::Set(item) => json!({"type": "array", "items": self.schema(item, place)?, "uniqueItems": true}),
            Type::Tuple(items) => {
                json!({"type": "array", "prefixItems": self.all(items, place)?, "minItems": items.len(), "items": false})
            }
            Type::Dict(key, value) | Type::Map(key, value) => {
                let names = match self.sources.expand(key) {
                    Type::Int | Type::Number => json!({"pattern": "^[1-9][0-9]{0,3}$"}),
                    _ => self.schema(key, place)?,
                };
                json!({"type": "object", "propertyNames": names, "additionalProperties": self.schema(value, place)?})
            }
            Type::Record(fields) | Type::Shape(fields) => self.object(fields, place)?,
            Type::Union(members) => {
                let present = members.iter().filter(|member| **member != Type::Undefined).cloned().collect_vec();
                union(self.all(&present, place)?)
            }
            Type::Instance(definition) => self.instance(definition, place)?,
            Type::Enum { definition, .. } => json!({"enum": declared::enum_values(self.sources, definition)?}),
            Type::External(name) => {
                let short = name.rsplit('.').next().unwrap_or(name);
                let known = KNOWN.iter().find(|(names, _)| names.split(' ').contains(&short));
                known.and_then(|(_, schema)| serde_json::from_str(schema).ok()).ok_or_else(|| unsupported(name))?
            }
            Type::Function { .. } => return Err(unsupported("a function")),
            Type::Promise(_) => return Err(unsupported("a promise")),
        })
    }

    fn all(&mut self, types: &[Type], place: &str) -> Result<Vec<Json>> {
        types.iter().map(|ty| self.schema(ty, place)).collect()
    }

    fn reference(&mut self, ty: &Type, name: &str, place: &str) -> Result<Json> {
        if !self.definitions.contains_key(ty) {
            let position = self.definitions.len();
            if position == MAX_DEFINITIONS {
                return Err(Error::Input(format!("{place} expands without end; use a schema")));
            }
            let key: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
            let is_taken = key.is_empty() || self.definitions.values().any(|(known, _)| *known == key);
            self.definitions.insert(ty.clone(), (if is_taken { format!("{key}_{position}") } else { key }, Json::Null));
            let expanded = self.sources.expand(ty);
            if expanded == Type::Unknown {
                self.progress.warn(&format!("{place}: what {name} stands for is not known, so it takes any value"));
            }
            self.definitions[position].1 =
                self.schema(&expanded, place).inspect_err(|_| self.definitions.truncate(position))?;
        }
        Ok(json!({"$ref": format!("#/$defs/{}", self.definitions[ty].0)}))
    }

    fn object(&mut self, fields: &[Field], place: &str) -> Result<Json> {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for Field { name, ty, optional } in fields.iter().filter(|field| !matches!(field.ty, Type::Function { .. })) {
            let is_optional = *optional || ty.alternatives().contains(&Type::Undefined);
            match self.schema(ty, &format!("{place}.{name}")) {
                Ok(schema) => drop(properties.insert(name.clone(), schema)),
                Err(_) if is_optional => {
                    self.progress.warn(&format!("{place}.{name} has no form in JSON, and is left out"))
                }
                Err(error) => return Err(error),
            }
            required.extend((!is_optional).then_some(name));
        }
        Ok(json!({"type": "object", "properties": properties, "required": required}))
    }

    /// In Python, what the constructor takes. In TypeScript, the public properties.
    fn instance(&mut self, definition: &Definition, place: &str) -> Result<Json> {
        let class = self.sources.class(definition);
        let class =
            class.ok_or_else(|| Error::Input(format!("{place} is a class that cannot be read; use a schema")))?;
        let is_python = definition.file.extension() == Some("py");
        let fields = match class.constructor.as_ref().filter(|_| is_python) {
            Some(constructor) => {
                let params =
                    constructor.params.iter().filter(|it| !matches!(it.passing, Passing::Rest | Passing::KeywordRest));
                params
                    .map(|it| Field { name: it.name.clone(), ty: it.declared.clone(), optional: it.optional })
                    .collect()
            }
            None => class
                .properties
                .iter()
                .filter(|it| it.is_public)
                .map(|it| Field::new(&it.name, it.ty.clone()))
                .collect_vec(),
        };
        let mut schema = self.object(&fields, place)?;
        let bases =
            class.bases.iter().filter_map(|base| if let Type::Instance(base) = base { Some(base) } else { None });
        for owner in bases.rev().chain([definition]).filter(|_| is_python) {
            declared::add_constraints(self.sources, owner, &mut schema["properties"], self.progress)?;
        }
        Ok(schema)
    }
}

/// Literals make one `enum`, and a plain type with `null` stays one schema, so that errors and limits read well.
fn union(mut members: Vec<Json>) -> Json {
    let null = json!({"type": "null"});
    let constants = members.iter().map(|member| if *member == null { Some(&Json::Null) } else { member.get("const") });
    if let Some(constants) = constants.collect::<Option<Vec<_>>>() {
        return json!({"enum": constants});
    }
    match &mut members[..] {
        [only] => only.take(),
        [plain, last] if *last == null && plain["type"].is_string() => {
            plain["type"] = json!([plain["type"], "null"]);
            plain.take()
        }
        _ => json!({"anyOf": members}),
    }
}
