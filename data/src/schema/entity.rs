//! Picks the schemas to draw from, out of a file.

use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use serde_json::Value as Json;

use super::documents::{escaped, load};
use crate::{Error, Result};

/// Where a document keeps its named schemas.
const SHELVES: [&str; 3] = ["/components/schemas", "/$defs", "/definitions"];

/// A kind of record: one schema in a document.
pub struct Entity {
    pub name: String,
    /// A folder, with links resolved, that its references must not leave.
    pub within: Option<Utf8PathBuf>,
    pub(super) path: Utf8PathBuf,
    pub(super) document: Rc<Json>,
    pub(super) pointer: String,
}

impl Entity {
    /// A schema that is in memory. Errors name its places after `path`.
    pub fn new(name: &str, path: &Utf8Path, schema: Json) -> Self {
        Self { name: name.into(), within: None, path: path.into(), document: Rc::new(schema), pointer: String::new() }
    }

    /// `part` is a definition's name or a JSON pointer. With none, a document that only holds definitions, as
    /// OpenAPI's do, gives all those that describe objects.
    pub fn read(path: &Utf8Path, part: Option<&str>) -> Result<Vec<Self>> {
        let document = Rc::new(load(path)?);
        let entity = |name: &str, pointer: &str| Self {
            name: name.into(),
            within: None,
            path: path.into(),
            document: document.clone(),
            pointer: pointer.into(),
        };
        let shelves = SHELVES.iter().filter_map(|shelf| Some((shelf, document.pointer(shelf)?.as_object()?)));
        let named = shelves.flat_map(|(shelf, schemas)| {
            schemas.iter().map(move |(name, schema)| (name, format!("{shelf}/{}", escaped(name)), schema))
        });
        let named = named.collect_vec();
        if let Some(part) = part.filter(|part| !part.is_empty()) {
            let pointer = named.iter().find(|(name, ..)| *name == part).map_or(part, |(_, pointer, _)| pointer);
            if document.pointer(pointer).is_none() {
                let names = named.iter().map(|(name, ..)| name).join(", ");
                let next = if names.is_empty() { "leave that part out".into() } else { format!("name one of {names}") };
                return Err(Error::Input(format!("{path} has no schema #{part}; {next}")));
            }
            return Ok(vec![entity(part.rsplit('/').next().unwrap_or(part), pointer)]);
        }
        let is_api = ["openapi", "swagger"].iter().any(|mark| document.get(mark).is_some());
        let is_aside = |key: &String| {
            ["$schema", "$id", "$comment", "$defs", "definitions", "title", "description"].contains(&key.as_str())
        };
        let is_shelf = document.as_object().is_some_and(|keywords| keywords.keys().all(is_aside));
        let is_object = |schema: &Json| ["properties", "allOf", "oneOf"].iter().any(|key| schema.get(key).is_some());
        let objects = named.iter().filter(|(.., schema)| (is_api || is_shelf) && is_object(schema));
        match objects.map(|(name, pointer, _)| entity(name, pointer)).collect_vec() {
            objects if !objects.is_empty() => Ok(objects),
            _ if is_api => {
                Err(Error::Input(format!("{path} has no component that is an object; name one as FILE#NAME")))
            }
            _ => {
                let stem = path.file_name().and_then(|name| name.split('.').next()).unwrap_or_default();
                Ok(vec![entity(document["title"].as_str().unwrap_or(stem), "")])
            }
        }
    }
}
