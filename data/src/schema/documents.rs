//! Loads schema files, and finds what a reference points at. Nothing is fetched.

use std::collections::HashMap;
use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};
use percent_encoding::percent_decode_str;
use serde_json::Value as Json;

use crate::{Error, Result};

/// Their values are data, in which `$id` means nothing.
const DATA_KEYWORDS: [&str; 5] = ["const", "enum", "default", "example", "examples"];
/// Their keys are names, not keywords.
const NAMING_KEYWORDS: [&str; 7] =
    ["properties", "patternProperties", "$defs", "definitions", "dependencies", "dependentSchemas", "schemas"];

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Drafts 4 to 7.
    Classic,
    /// OpenAPI 2 and 3.0, which add `nullable` to draft 4.
    OpenApi,
    /// 2019-09 and 2020-12.
    Modern,
}

pub struct Document {
    pub path: Utf8PathBuf,
    pub json: Rc<Json>,
    pub dialect: Dialect,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub document: usize,
    pub pointer: String,
}

#[derive(Default)]
pub struct Documents {
    pub list: Vec<Document>,
    pub within: Option<Utf8PathBuf>,
    /// By URI, which for an anchor ends in `#name`.
    known: HashMap<String, Location>,
    /// The URI of each document and of each schema with an `$id`.
    bases: HashMap<Location, String>,
    /// The dynamic anchors under each base.
    dynamic: HashMap<String, Vec<(String, Location)>>,
}

pub fn escaped(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

impl Location {
    pub fn child(&self, key: &str) -> Self {
        Self { document: self.document, pointer: format!("{}/{}", self.pointer, escaped(key)) }
    }
}

/// A file that does not exist is left for its reader to refuse.
pub fn check_within(folder: Option<&Utf8Path>, path: &Utf8Path) -> Result<()> {
    match folder.filter(|folder| path.canonicalize_utf8().is_ok_and(|real| !real.starts_with(folder))) {
        Some(folder) => Err(Error::Input(format!("{path} is outside the workspace {folder}; name a file inside it"))),
        None => Ok(()),
    }
}

pub fn load(path: &Utf8Path) -> Result<Json> {
    const MAX_MIB: u64 = 64;
    if path.metadata().is_ok_and(|file| file.len() > MAX_MIB << 20) {
        return Err(Error::Input(format!("{path} is larger than {MAX_MIB} MiB; put the schema in a file of its own")));
    }
    let bytes = fs_err::read(path).map_err(|error| Error::Input(format!("{error}; name a schema file that exists")))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(Error::Input(format!("{path} is not Unicode text; save it as UTF-8")));
    }
    let text = &*text;
    let parsed = match serde_json::from_str(text) {
        Err(_) if path.extension() != Some("json") => from_yaml(text).map_err(|error| error.to_string()),
        parsed => parsed.map_err(|error| error.to_string()),
    };
    parsed.map_err(|reason| Error::Input(format!("{path} cannot be read: {reason}; give a schema in JSON or YAML")))
}

fn from_yaml(text: &str) -> Result<Json, Box<dyn std::error::Error>> {
    // The parser refuses 128 levels, but only after a scan whose time grows with the square of the depth.
    const HOPELESS_DEPTH: usize = 2000;
    let mut depths = text.matches(['[', '{', ']', '}']).scan(0_usize, |depth, bracket| {
        *depth = if "[{".contains(bracket) { *depth + 1 } else { depth.saturating_sub(1) };
        Some(*depth)
    });
    if depths.any(|depth| depth > HOPELESS_DEPTH) {
        return Err("it is nested more than 128 levels deep".into());
    }
    let mut yaml: serde_yaml_ng::Value = serde_yaml_ng::from_str(text)?;
    yaml.apply_merge()?;
    Ok(serde_json::to_value(yaml)?)
}

impl Documents {
    /// `dialect` holds unless the document names its own.
    pub fn add(&mut self, path: &Utf8Path, uri: &str, json: Rc<Json>, dialect: Dialect) -> Result<Location> {
        let dialect = dialect_of(path, &json)?.unwrap_or(dialect);
        let root = Location { document: self.list.len(), pointer: String::new() };
        self.list.push(Document { path: path.into(), json: json.clone(), dialect });
        self.known.insert(uri.into(), root.clone());
        self.bases.insert(root.clone(), uri.into());
        self.index(&json, &root, uri);
        Ok(root)
    }

    fn index(&mut self, json: &Json, at: &Location, base: &str) {
        if let Json::Array(items) = json {
            items
                .iter()
                .enumerate()
                .for_each(|(position, item)| self.index(item, &at.child(&position.to_string()), base));
        }
        let Json::Object(keywords) = json else { return };
        let text = |keyword: &str| keywords.get(keyword).and_then(Json::as_str);
        let is_hidden = self.list[at.document].dialect != Dialect::Modern && keywords.contains_key("$ref");
        let (address, id_anchor) = split(text("$id").filter(|_| !is_hidden).unwrap_or_default());
        let base = join(base, address);
        if !address.is_empty() {
            self.known.insert(base.clone(), at.clone());
            self.bases.insert(at.clone(), base.clone());
        }
        let anchors = [Some(id_anchor), text("$anchor"), text("$dynamicAnchor")];
        for anchor in anchors.into_iter().flatten().filter(|anchor| !anchor.is_empty()) {
            self.known.insert(format!("{base}#{anchor}"), at.clone());
        }
        if let Some(name) = text("$dynamicAnchor").or((json["$recursiveAnchor"] == true).then_some("")) {
            self.dynamic.entry(base.clone()).or_default().push((name.into(), at.clone()));
        }
        for (keyword, value) in keywords.iter().filter(|(keyword, _)| !DATA_KEYWORDS.contains(&keyword.as_str())) {
            let at = at.child(keyword);
            match value.as_object().filter(|_| NAMING_KEYWORDS.contains(&keyword.as_str())) {
                Some(named) => named.iter().for_each(|(name, schema)| self.index(schema, &at.child(name), &base)),
                None => self.index(value, &at, &base),
            }
        }
    }

    fn base_of(&self, at: &Location) -> &str {
        let mut at = at.clone();
        while !self.bases.contains_key(&at) {
            at.pointer.truncate(at.pointer.rfind('/').unwrap_or_default());
        }
        &self.bases[&at]
    }

    /// Those of the resource that holds this location.
    pub fn dynamic_anchors(&self, at: &Location) -> &[(String, Location)] {
        self.dynamic.get(self.base_of(at)).map_or(&[], Vec::as_slice)
    }

    pub fn place(&self, at: &Location) -> String {
        format!("{}#{}", self.list[at.document].path.file_name().unwrap_or_default(), at.pointer)
    }

    /// A relative address that no `$id` claims is a file beside the one that refers to it.
    pub fn resolve(&mut self, from: &Location, keyword: &str, reference: &str) -> Result<Location> {
        let place = self.place(from);
        let broken = |trouble: &str| Error::at(keyword, &place, format!("points at {reference}, {trouble}"));
        let (address, fragment) = split(reference);
        let (uri, fragment) = (join(self.base_of(from), address), percent_decode_str(fragment).decode_utf8_lossy());
        if !self.known.contains_key(&uri) {
            if has_scheme(address) {
                return Err(broken("which is not fetched; save it beside the schema and refer to that file"));
            }
            let Document { path, dialect, .. } = &self.list[from.document];
            let path = path.with_file_name(&*percent_decode_str(address).decode_utf8_lossy());
            let json = check_within(self.within.as_deref(), &path)
                .and_then(|()| load(&path))
                .map_err(|error| broken(&format!("but: {error}")))?;
            self.add(&path, &uri, Rc::new(json), *dialect)?;
        }
        let root = &self.known[&uri];
        let target = match fragment.is_empty() || fragment.starts_with('/') {
            true => Some(Location { document: root.document, pointer: format!("{}{fragment}", root.pointer) }),
            false => self.known.get(&format!("{}#{fragment}", self.base_of(root))).cloned(),
        };
        let target = target.filter(|at| self.list[at.document].json.pointer(&at.pointer).is_some());
        target.ok_or_else(|| broken("which does not exist; correct the reference"))
    }
}

fn dialect_of(path: &Utf8Path, json: &Json) -> Result<Option<Dialect>> {
    if let Some(version) = json.get("openapi").or(json.get("swagger")) {
        let is_old = ["2", "3.0"].iter().any(|old| version.to_string().trim_matches('"').starts_with(old));
        return Ok(Some(if is_old { Dialect::OpenApi } else { Dialect::Modern }));
    }
    let Some(uri) = json["$schema"].as_str() else { return Ok(None) };
    let is_any = |marks: &[&str]| marks.iter().any(|mark| uri.contains(mark));
    match () {
        () if is_any(&["/draft-04/", "/draft-06/", "/draft-07/"]) => Ok(Some(Dialect::Classic)),
        () if is_any(&["/draft/2019-09/", "/draft/2020-12/schema", "json-schema.org/schema", "/oas/3."]) => {
            Ok(Some(Dialect::Modern))
        }
        () => {
            let trouble = format!("names {uri}, which is not supported; use draft 4, 6, 7, 2019-09 or 2020-12");
            Err(Error::at("$schema", &format!("{}#", path.file_name().unwrap_or_default()), trouble))
        }
    }
}

pub fn split(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}

fn has_scheme(address: &str) -> bool {
    address.split('/').next().is_some_and(|first| first.contains(':'))
}

/// Resolves an address with no fragment against a base. File names need no escapes here, unlike in a URL.
fn join(base: &str, address: &str) -> String {
    if address.is_empty() || has_scheme(address) {
        return if address.is_empty() { base } else { address }.into();
    }
    // The scheme, nothing, and the host.
    const ORIGIN: usize = 3;
    let mut parts: Vec<&str> = base.split('/').collect();
    parts.truncate(if address.starts_with('/') { ORIGIN } else { (parts.len() - 1).max(ORIGIN) });
    for part in address.trim_start_matches('/').split('/') {
        match part {
            "." => {}
            ".." if parts.len() > ORIGIN && parts.last() != Some(&"..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
