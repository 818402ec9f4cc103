//! The values that the search computes with, and their types.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use precedent_corpus::case::{Expr, SeqKind};

#[derive(Debug, Clone)]
pub enum Value {
    /// The expression fails on this example, or the two languages would not agree on it.
    Fault,
    Bool(bool),
    Number(f64),
    Text(Rc<str>),
    List(Rc<[Value]>),
    /// Anything else, which can only be passed on or have its fields read.
    Other(Rc<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    Bool,
    Number,
    Text,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty {
    pub base: Base,
    pub is_list: bool,
}

impl Base {
    pub fn one(self) -> Ty {
        Ty { base: self, is_list: false }
    }
}

impl Ty {
    /// What most of these values are.
    pub fn of(values: &[Value]) -> Self {
        let base = |value: &Value| match value {
            Value::Bool(_) => Some(Base::Bool),
            Value::Number(_) => Some(Base::Number),
            Value::Text(_) => Some(Base::Text),
            _ => None,
        };
        let is_list = values.iter().any(|value| value.list().is_some());
        let mut items = values.iter().flat_map(|value| value.list().unwrap_or(std::slice::from_ref(value)));
        Self { base: items.find_map(base).unwrap_or(Base::Other), is_list }
    }
}

impl Value {
    pub fn of(literal: &Expr) -> Self {
        match literal {
            Expr::Bool(value) => Self::Bool(*value),
            Expr::Int(value) => Self::Number(*value as f64),
            Expr::Float(value) => Self::Number(value.0),
            Expr::Text(text) => Self::Text(text.as_str().into()),
            Expr::Seq(SeqKind::List, items) => Self::List(items.iter().map(Self::of).collect()),
            other => Self::Other(Rc::new(other.clone())),
        }
    }

    pub fn bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(value) = self { Some(*value) } else { None }
    }

    /// A whole number that is fit to be a length or a position.
    pub fn count(&self) -> Option<usize> {
        self.number().filter(|value| value.fract() == 0.0 && (0.0..=200.0).contains(value)).map(|value| value as usize)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn list(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn numbers(&self) -> Option<Vec<f64>> {
        self.list()?.iter().map(Self::number).collect()
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &Expr)> {
        let entries = match self {
            Self::Other(other) if let Expr::Map(entries) = &**other => &entries[..],
            _ => &[],
        };
        entries.iter().filter_map(|(key, value)| Some((key.as_text()?, value)))
    }

    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Fault)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(left), Self::Bool(right)) => left == right,
            // `toBe` tells 0 from -0.
            (Self::Number(left), Self::Number(right)) => left.to_bits() == right.to_bits(),
            (Self::Text(left), Self::Text(right)) => left == right,
            (Self::List(left), Self::List(right)) => left == right,
            (Self::Other(left), Self::Other(right)) => left == right,
            (Self::Fault, Self::Fault) => true,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Fault => state.write_u8(2),
            Self::Bool(value) => value.hash(state),
            Self::Number(value) => value.to_bits().hash(state),
            Self::Text(text) => text.hash(state),
            Self::List(items) => items.hash(state),
            Self::Other(other) => other.hash(state),
        }
    }
}
