//! JSON values, equal as JSON Schema holds them: `1` is `1.0`, and the order of members does not count.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use serde::{Serialize, Serializer};
use serde_json::Value as Json;
use xxhash_rust::xxh3::xxh3_64_with_seed as hash;

/// Records share their field names.
pub type Name = Rc<str>;

#[derive(Debug, Clone)]
pub enum Value {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    List(Vec<Value>),
    Object(Vec<(Name, Value)>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    Int(i128),
    /// A fraction, or a very large number.
    Float(f64),
}

/// A set of kinds of values, one bit each.
pub type Kinds = u8;

pub mod kind {
    use super::Kinds;

    pub const NULL: Kinds = 1;
    pub const BOOL: Kinds = 2;
    pub const INTEGER: Kinds = 4;
    pub const FRACTION: Kinds = 8;
    pub const TEXT: Kinds = 16;
    pub const LIST: Kinds = 32;
    pub const OBJECT: Kinds = 64;
    pub const NUMBER: Kinds = INTEGER | FRACTION;
    pub const ANY: Kinds = 127;
}

impl Number {
    pub fn new(value: f64) -> Self {
        if value.fract() == 0.0 && value.abs() < 1e19 { Self::Int(value as i128) } else { Self::Float(value) }
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Self::Int(whole) => whole as f64,
            Self::Float(value) => value,
        }
    }

    pub fn is_multiple_of(self, step: Self) -> bool {
        if let (Self::Int(value), Self::Int(step)) = (self, step) {
            return value % step == 0;
        }
        let quotient = self.as_f64() / step.as_f64();
        (quotient - quotient.round()).abs() <= quotient.abs() * 4.0 * f64::EPSILON
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => left.partial_cmp(right),
            _ => self.as_f64().partial_cmp(&other.as_f64()),
        }
    }
}

impl Value {
    pub fn kind(&self) -> Kinds {
        match self {
            Self::Null => kind::NULL,
            Self::Bool(_) => kind::BOOL,
            Self::Number(Number::Float(value)) if value.fract() != 0.0 => kind::FRACTION,
            Self::Number(_) => kind::INTEGER,
            Self::Text(_) => kind::TEXT,
            Self::List(_) => kind::LIST,
            Self::Object(_) => kind::OBJECT,
        }
    }

    /// In characters, items or members.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.chars().count(),
            Self::List(items) => items.len(),
            Self::Object(members) => members.len(),
            _ => 0,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Object(members) = self else { return None };
        members.iter().find(|(known, _)| **known == *name).map(|(_, value)| value)
    }

    /// The same for equal values, on every machine.
    pub fn fingerprint(&self) -> u64 {
        match self {
            Self::Null => 0,
            Self::Bool(value) => hash(&[u8::from(*value)], 1),
            Self::Number(Number::Int(value)) => hash(&value.to_le_bytes(), 2),
            Self::Number(Number::Float(value)) => hash(&value.to_le_bytes(), 3),
            Self::Text(text) => hash(text.as_bytes(), 4),
            Self::List(items) => items.iter().fold(5, |sum, item| hash(&item.fingerprint().to_le_bytes(), sum)),
            Self::Object(members) => {
                members.iter().fold(6, |sum, (name, value)| sum ^ hash(name.as_bytes(), value.fingerprint()))
            }
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left == right,
            (Self::Text(left), Self::Text(right)) => left == right,
            (Self::List(left), Self::List(right)) => left == right,
            (Self::Object(left), Self::Object(right)) => {
                left.len() == right.len() && left.iter().all(|(name, value)| other.get(name) == Some(value))
            }
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint());
    }
}

impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(number) => Self::Number(
                number.as_i128().map_or_else(|| Number::new(number.as_f64().unwrap_or_default()), Number::Int),
            ),
            Json::String(text) => Self::Text(text.clone()),
            Json::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Json::Object(members) => {
                Self::Object(members.iter().map(|(name, value)| (name.as_str().into(), value.into())).collect())
            }
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Number(Number::Int(value)) => serializer.serialize_i128(*value),
            Self::Number(Number::Float(value)) => serializer.serialize_f64(*value),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Object(members) => serializer.collect_map(members.iter().map(|(name, value)| (&**name, value))),
        }
    }
}
