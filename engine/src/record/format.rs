//! What is kept of a call. The recorders in `engine/runtime` write it, with values as the probes encode them.

use camino::Utf8PathBuf;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use crate::runner::{ClassName, Decoder, Value};

/// Stands in a module's place, for the requests that applications served.
pub const REQUESTS: &str = "(requests)";

pub struct Recording {
    pub records: Vec<Record>,
    /// The module's text is no longer the one that was recorded.
    pub has_changed: bool,
}

/// A call that took a new branch of the module, in the module or on its way there. It needs no other record.
#[derive(Deserialize, Clone)]
pub struct Record {
    pub call: Call,
    pub sites: Vec<u32>,
    /// Neither is known of a generator.
    #[serde(default, deserialize_with = "present")]
    pub returned: Option<Value>,
    #[serde(default, deserialize_with = "present")]
    pub threw: Option<Value>,
    /// In the order in which they ended.
    pub events: Vec<Event>,
    /// The objects that the call's module imports or holds in a variable.
    pub names: Vec<Argument>,
    /// What `Value::Reference` counts.
    pub objects: Vec<Object>,
    /// It repeats another record with the events of the project's other modules too. Its names are `file:name`.
    #[serde(default, rename = "isDeep")]
    pub is_deep: bool,
    /// In a record of `REQUESTS`, which has no call.
    pub served: Option<Served>,
}

#[derive(Deserialize, Clone)]
pub struct Served {
    pub app: Value,
    pub framework: WebFramework,
    /// Some earlier writes, and last the request itself.
    pub requests: Vec<Request>,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum WebFramework {
    Express,
    Flask,
    Django,
    /// FastAPI is built on it.
    Starlette,
}

#[derive(Deserialize, Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub headers: Value,
    /// As data, if it was JSON.
    pub body: Option<Value>,
    pub status: i64,
}

/// With no name, a call of its object's class.
#[derive(Deserialize, Clone, Default)]
#[serde(default)]
pub struct Call {
    pub file: Utf8PathBuf,
    pub class: Option<String>,
    pub name: Option<String>,
    pub line: u32,
    /// The receiver, or what the maker of a closure returned.
    pub on: Option<Value>,
    pub args: Vec<Argument>,
    /// These order the calls of one process.
    pub started: u64,
    pub ended: u64,
    /// Which item of its result the object is.
    pub item: Option<i64>,
}

#[derive(Deserialize, Clone)]
#[serde(rename_all = "camelCase")]
pub struct Argument {
    pub name: Option<String>,
    pub value: Value,
    #[serde(default)]
    pub is_keyword: bool,
}

/// A read of a member, a call, a read of a variable or a look at the clock.
#[derive(Deserialize, Clone, Default)]
#[serde(rename_all = "camelCase", default)]
pub struct Event {
    pub on: Option<Value>,
    /// `None` where the object itself was called.
    pub key: Option<String>,
    /// `None` for a read.
    pub args: Option<Vec<Argument>>,
    pub variable: Option<String>,
    pub clock: Option<String>,
    /// What it gave, or threw.
    #[serde(deserialize_with = "present")]
    pub value: Option<Value>,
    pub threw: bool,
    pub is_async: bool,
    /// It reached a store, another machine, a request or chance, itself or through other code.
    pub is_effect: bool,
    /// Which of the served requests it belongs to.
    pub turn: usize,
}

#[derive(Deserialize, Clone)]
pub struct Object {
    #[serde(deserialize_with = "class")]
    pub class: ClassName,
    pub kind: Kind,
    /// The calls that gave it, from the innermost.
    pub makers: Vec<Call>,
    /// The first calls that may have changed it.
    pub uses: Vec<Call>,
    /// A plain object's members.
    pub fields: Option<Value>,
    /// For a temporary path: itself, then what lies below it.
    pub files: Option<Vec<File>>,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Of one of the project's classes.
    Own,
    Foreign,
    /// Of one of the language's classes.
    Inert,
    /// A JavaScript object with methods and no class.
    Plain,
    Function,
    Class,
    Module,
    Iterator,
    Path,
}

#[derive(Deserialize, Clone)]
#[serde(rename_all = "camelCase")]
pub struct File {
    pub path: String,
    pub text: Option<String>,
    pub is_folder: bool,
}

impl Call {
    /// `Class.method` or `function`.
    pub fn title(&self) -> String {
        self.class.iter().chain(&self.name).map(String::as_str).collect::<Vec<_>>().join(".")
    }
}

const DECODER: Decoder = Decoder { own_path: &|path| path.is_relative().then(|| path.into()) };

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(DECODER.value(&Json::deserialize(deserializer)?))
    }
}

/// `null` is a value too.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

fn class<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ClassName, D::Error> {
    DECODER.class(&Json::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("no class"))
}
