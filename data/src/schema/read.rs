//! Turns a schema's keywords into rules.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::documents::{Dialect, Documents, Location, split};
use super::{Entity, Id, Limit, Members, Node, Rule, Schema, Side};
use crate::format::{self, TextFormat};
use crate::pattern::Pattern;
use crate::value::{Kinds, Name, Number, Value, kind};
use crate::{Error, Result};

const TYPES: [(&str, Kinds); 7] = [
    ("null", kind::NULL),
    ("boolean", kind::BOOL),
    ("integer", kind::INTEGER),
    ("number", kind::NUMBER),
    ("string", kind::TEXT),
    ("array", kind::LIST),
    ("object", kind::OBJECT),
];
/// Before 2019-09 these mean nothing.
const MODERN_KEYWORDS: &str = "prefixItems minContains maxContains dependentRequired dependentSchemas $dynamicRef \
    $recursiveRef unevaluatedItems unevaluatedProperties";

/// The outermost dynamic anchor of each name. A schema is read once for each scope, so no reference stays dynamic.
type Scope = BTreeMap<String, Location>;

#[derive(Default)]
struct Reader {
    documents: Documents,
    schema: Schema,
    ids: HashMap<(Location, Scope), Id>,
    /// With the keyword under which each was met.
    unread: Vec<(Id, Location, Scope, &'static str)>,
}

/// One schema that is being read.
struct Keywords<'r> {
    reader: &'r mut Reader,
    json: Map<String, Json>,
    id: Id,
    at: Location,
    scope: Scope,
    dialect: Dialect,
    rules: Vec<Rule>,
}

impl Schema {
    pub fn read(entity: &Entity) -> Result<Self> {
        let mut reader = Reader::default();
        reader.documents.within.clone_from(&entity.within);
        let uri = format!("file:///{}", entity.path);
        let root = reader.documents.add(&entity.path, &uri, entity.document.clone(), Dialect::Modern)?;
        reader.schema.root = reader.node(Location { pointer: entity.pointer.clone(), ..root }, Scope::new(), "false");
        while let Some((id, at, scope, keyword)) = reader.unread.pop() {
            reader.read(id, at, scope, keyword)?;
        }
        let schema = Self { written: reader.schema.nodes.len(), ..reader.schema };
        let is_endless = |id: &Id| {
            let below = schema.nodes[*id].rules.iter().flat_map(Rule::in_place).collect_vec();
            schema.reach(&below, Rule::in_place).contains(id)
        };
        match (0..schema.written).find(is_endless) {
            Some(id) => Err(Error::at("$ref", &schema.nodes[id].place, "leads back to itself; break the circle")),
            None => Ok(schema),
        }
    }
}

impl Reader {
    fn node(&mut self, at: Location, mut scope: Scope, keyword: &'static str) -> Id {
        for (name, anchor) in self.documents.dynamic_anchors(&at) {
            scope.entry(name.clone()).or_insert_with(|| anchor.clone());
        }
        *self.ids.entry((at, scope)).or_insert_with_key(|(at, scope)| {
            self.unread.push((self.schema.nodes.len(), at.clone(), scope.clone(), keyword));
            self.schema.nodes.push(Node { place: self.documents.place(at).into(), ..Node::default() });
            self.schema.nodes.len() - 1
        })
    }

    fn read(&mut self, id: Id, at: Location, scope: Scope, keyword: &'static str) -> Result<()> {
        let (document, node) = (&self.documents.list[at.document], &mut self.schema.nodes[id]);
        let mut json = match document.json.pointer(&at.pointer) {
            Some(Json::Object(json)) => json.clone(),
            Some(Json::Bool(allows)) => {
                node.rules.extend((!allows).then_some(Rule::Never(keyword)));
                return Ok(());
            }
            _ => return Err(Error::Input(format!("{} is no schema; write an object, true or false", node.place))),
        };
        let listed = json.get("examples").and_then(Json::as_array).into_iter().flatten();
        node.examples = listed.chain(json.get("example")).map(Value::from).collect();
        node.is_unique = ["x-unique", "unique"].iter().any(|key| json.get(*key) == Some(&Json::Bool(true)));
        node.references = json.get("x-references").and_then(Json::as_str).map(String::from);
        let dialect = document.dialect;
        if dialect != Dialect::Modern {
            let is_reference = json.contains_key("$ref");
            json.retain(
                |key, _| if is_reference { key == "$ref" } else { !MODERN_KEYWORDS.split(' ').contains(&key.as_str()) },
            );
        }
        let mut keywords = Keywords { reader: self, json, id, at, scope, dialect, rules: Vec::new() };
        keywords.read_scalars()?;
        keywords.read_lists()?;
        keywords.read_objects()?;
        keywords.read_combinators()?;
        self.schema.nodes[id].rules = keywords.rules;
        Ok(())
    }
}

fn number(json: &Json) -> Option<Number> {
    if let Value::Number(number) = json.into() { Some(number) } else { None }
}

fn names(json: &Json) -> Option<Vec<Name>> {
    json.as_array()?.iter().map(|name| name.as_str().map(Name::from)).collect()
}

impl Keywords<'_> {
    fn error(&self, keyword: &str, trouble: impl std::fmt::Display) -> Error {
        Error::at(keyword, &self.reader.schema.nodes[self.id].place, trouble)
    }

    fn get<T>(&self, keyword: &str, wanted: &str, read: impl Fn(&Json) -> Option<T>) -> Result<Option<T>> {
        let value = self.json.get(keyword);
        value.map(|value| read(value).ok_or_else(|| self.error(keyword, format!("must be {wanted}")))).transpose()
    }

    fn text(&self, keyword: &str) -> Result<Option<String>> {
        self.get(keyword, "a string", |json| json.as_str().map(String::from))
    }

    fn count(&self, keyword: &str) -> Result<Option<usize>> {
        let whole = |json: &Json| json.as_f64().filter(|size| *size >= 0.0 && size.fract() == 0.0);
        self.get(keyword, "a whole number, 0 or more", |json| whole(json).map(|size| size as usize))
    }

    fn pattern(&self, keyword: &str, source: &str) -> Result<Rc<Pattern>> {
        let unreadable = |reason| self.error(keyword, format!("cannot be read ({reason}); write it more plainly"));
        Pattern::new(source).map(Rc::new).map_err(unreadable)
    }

    fn schema(&mut self, keyword: &'static str) -> Option<Id> {
        self.json.get(keyword)?;
        Some(self.reader.node(self.at.child(keyword), self.scope.clone(), keyword))
    }

    fn inner(&mut self, keyword: &'static str, key: &str) -> Id {
        self.reader.node(self.at.child(keyword).child(key), self.scope.clone(), keyword)
    }

    fn list(&mut self, keyword: &'static str) -> Result<Option<Vec<Id>>> {
        let length = self.get(keyword, "a list of schemas", |json| json.as_array().map(Vec::len))?;
        Ok(length.map(|length| (0..length).map(|position| self.inner(keyword, &position.to_string())).collect()))
    }

    fn entries(&self, keyword: &str) -> Result<Map<String, Json>> {
        Ok(self.get(keyword, "an object", |json| json.as_object().cloned())?.unwrap_or_default())
    }

    fn read_scalars(&mut self) -> Result<()> {
        let named = |json: &Json| TYPES.iter().find(|(name, _)| json == name).map(|&(_, kinds)| kinds);
        let listed = |json: &Json| json.as_array()?.iter().try_fold(0, |kinds, name| Some(kinds | named(name)?));
        let wanted = format!("one or more of {}", TYPES.iter().map(|(name, _)| name).join(", "));
        let is_nullable = self.dialect == Dialect::OpenApi && self.json.get("nullable") == Some(&Json::Bool(true));
        let kinds = self.get("type", &wanted, |json| named(json).or_else(|| listed(json)))?;
        self.rules.extend(kinds.map(|kinds| Rule::Type(if is_nullable { kinds | kind::NULL } else { kinds })));
        self.rules.extend(self.json.get("const").map(|value| Rule::Among("const", [value.into()].into())));
        let options = self.get("enum", "a list", |json| Some(json.as_array()?.iter().map(Value::from).collect()))?;
        self.rules.extend(options.map(|options| Rule::Among("enum", options)));
        for side in [Side::Low, Side::High] {
            let exclusive = side.pick("exclusiveMinimum", "exclusiveMaximum");
            // In draft 4 it is a flag on the other keyword.
            let flag = self.json.get(exclusive).and_then(Json::as_bool);
            let limit = |is_exclusive| move |value| Rule::Limit(Limit { side, value, is_exclusive });
            self.rules
                .extend(self.get(side.pick("minimum", "maximum"), "a number", number)?.map(limit(flag == Some(true))));
            if flag.is_none() {
                self.rules.extend(self.get(exclusive, "a number", number)?.map(limit(true)));
            }
            for kind in [kind::TEXT, kind::LIST, kind::OBJECT] {
                let size = self.count(Rule::Size(kind, side, 0).keyword())?;
                self.rules.extend(size.map(|size| Rule::Size(kind, side, size)));
            }
        }
        let step =
            self.get("multipleOf", "a number above 0", |json| number(json).filter(|step| step.as_f64() > 0.0))?;
        self.rules.extend(step.map(Rule::MultipleOf));
        if let Some(source) = self.text("pattern")? {
            self.rules.push(Rule::Pattern(self.pattern("pattern", &source)?));
        }
        let Some(name) = self.text("format")? else { return Ok(()) };
        match TextFormat::named(&name) {
            Some(format) => self.rules.push(Rule::Format(format)),
            None if format::is_descriptive(&name) => {}
            None => {
                let warning = self.error("format", format!("names {name:?}, which is unknown and so ignored"));
                self.reader.schema.warnings.push(warning.to_string());
            }
        }
        Ok(())
    }

    fn read_lists(&mut self) -> Result<()> {
        let is_tuple = self.json.get("items").is_some_and(Json::is_array);
        let (prefix, rest) = if is_tuple { ("items", "additionalItems") } else { ("prefixItems", "items") };
        let (prefix, rest) = (self.list(prefix)?, self.schema(rest));
        if prefix.is_some() || rest.is_some() {
            self.rules.push(Rule::Items { prefix: prefix.unwrap_or_default(), rest });
        }
        if let Some(schema) = self.schema("contains") {
            let (least, most) = (self.count("minContains")?, self.count("maxContains")?);
            self.rules.push(Rule::Contains { schema, least: least.unwrap_or(1), most: most.unwrap_or(usize::MAX) });
        }
        if self.get("uniqueItems", "true or false", Json::as_bool)? == Some(true) {
            self.rules.push(Rule::UniqueItems);
        }
        Ok(())
    }

    fn read_objects(&mut self) -> Result<()> {
        let mut members = Members { others: self.schema("additionalProperties"), ..Members::default() };
        for name in self.entries("properties")?.keys() {
            members.named.push((name.as_str().into(), self.inner("properties", name)));
        }
        for source in self.entries("patternProperties")?.keys() {
            members
                .patterns
                .push((self.pattern("patternProperties", source)?, self.inner("patternProperties", source)));
        }
        if !members.named.is_empty() || !members.patterns.is_empty() || members.others.is_some() {
            self.rules.push(Rule::Members(members));
        }
        self.rules.extend(self.get("required", "a list of names", names)?.map(Rule::Required));
        let name_schema = self.schema("propertyNames");
        self.rules.extend(name_schema.map(Rule::Names));
        for keyword in ["dependencies", "dependentRequired", "dependentSchemas"] {
            for (name, needs) in self.entries(keyword)? {
                let id = match names(&needs) {
                    Some(names) => self.reader.schema.derive(self.id, vec![Rule::Required(names)]),
                    None => self.inner(keyword, &name),
                };
                self.rules.push(Rule::Dependent(keyword, name.into(), id));
            }
        }
        Ok(())
    }

    fn read_combinators(&mut self) -> Result<()> {
        for keyword in ["$ref", "$dynamicRef", "$recursiveRef"] {
            let Some(reference) = self.text(keyword)? else { continue };
            let mut target = self.reader.documents.resolve(&self.at, keyword, &reference)?;
            let anchor = (split(&reference).1.to_owned(), target.clone());
            if keyword != "$ref" && self.reader.documents.dynamic_anchors(&target).contains(&anchor) {
                target = self.scope.get(&anchor.0).cloned().unwrap_or(target);
            }
            self.rules.push(Rule::AllOf(vec![self.reader.node(target, self.scope.clone(), keyword)]));
        }
        let mut rules = vec![
            self.list("allOf")?.map(Rule::AllOf),
            self.list("anyOf")?.map(Rule::AnyOf),
            self.list("oneOf")?.map(Rule::OneOf),
            self.schema("not").map(Rule::Not),
        ];
        if let Some(condition) = self.schema("if") {
            let [then, otherwise] = ["then", "else"]
                .map(|keyword| self.schema(keyword).unwrap_or_else(|| self.reader.schema.derive(self.id, Vec::new())));
            rules.push(Some(Rule::If { condition, then, otherwise }));
        }
        for (kind, keyword) in [(kind::LIST, "unevaluatedItems"), (kind::OBJECT, "unevaluatedProperties")] {
            rules.push(self.schema(keyword).map(|id| Rule::Unevaluated(kind, id)));
        }
        self.rules.extend(rules.into_iter().flatten());
        Ok(())
    }
}
