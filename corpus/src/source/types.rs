//! The one type model, for both languages.

use camino::Utf8PathBuf;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Param;
use crate::case::{Expr, Item};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Type {
    /// Not stated, `any`, `unknown`, or a type parameter with no bound.
    #[default]
    Unknown,
    Null,
    /// `void` too.
    Undefined,
    Bool,
    Int,
    /// `number` or `float`.
    Number,
    BigInt,
    Text,
    Bytes,
    Literal(Expr),
    /// Any sequence or iterable.
    List(Box<Type>),
    Tuple(Vec<Type>),
    Set(Box<Type>),
    /// An object or `dict` with any keys.
    Dict(Box<Type>, Box<Type>),
    /// JavaScript's `Map`.
    Map(Box<Type>, Box<Type>),
    /// Known keys: a `TypedDict`, or a `dict` that is read by name.
    Record(Vec<Field>),
    /// Known members: an interface, an object type, a `Protocol`, or whatever the code asks of an untyped value.
    Shape(Vec<Field>),
    Function {
        params: Vec<Param>,
        returns: Box<Type>,
    },
    Promise(Box<Type>),
    Union(Vec<Type>),
    /// `A & B`, which `Sources::expand` merges.
    Intersection(Vec<Type>),
    /// A name as written in `file`, for `Sources::expand` to look up. An operator such as `keyof` is one too.
    Named {
        name: String,
        args: Vec<Type>,
        file: Utf8PathBuf,
    },
    /// An instance of a workspace class.
    Instance(Definition),
    Enum {
        definition: Definition,
        members: Vec<String>,
    },
    /// From the language or a dependency, by its full name: `Date`, `RegExp`, `pathlib.Path`, `decimal.Decimal`.
    External(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub optional: bool,
}

/// Where a function, class or variable is defined.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Definition {
    pub file: Utf8PathBuf,
    pub name: String,
    /// How to import it from `file`, if it can be.
    pub export: Option<Item>,
}

impl Field {
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, optional: false }
    }
}

impl Type {
    pub fn list(item: Self) -> Self {
        Self::List(Box::new(item))
    }

    pub fn any_function() -> Self {
        Self::Function { params: Vec::new(), returns: Box::default() }
    }

    /// Flat, with no repeats and no `Unknown`. Of one type it is that type, and of none `Unknown`.
    pub fn union(types: impl IntoIterator<Item = Self>) -> Self {
        let flat = types.into_iter().flat_map(|ty| if let Self::Union(members) = ty { members } else { vec![ty] });
        let mut members = flat.filter(|ty| *ty != Self::Unknown).unique().collect_vec();
        if members.len() > 1 { Self::Union(members) } else { members.pop().unwrap_or_default() }
    }

    /// The members of a union; any other type alone.
    pub fn alternatives(&self) -> &[Self] {
        if let Self::Union(members) = self { members } else { std::slice::from_ref(self) }
    }

    /// This type, unless it is `Unknown`.
    pub fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::Unknown { other() } else { self }
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Null | Self::Undefined)
    }

    /// The type of all the values of a literal's kind.
    pub fn base_of(literal: &Expr) -> Self {
        match literal {
            Expr::Null => Self::Null,
            Expr::Undefined => Self::Undefined,
            Expr::Bool(_) => Self::Bool,
            Expr::Int(_) => Self::Int,
            Expr::Float(_) => Self::Number,
            Expr::BigInt(_) => Self::BigInt,
            Expr::Text(_) | Expr::IllFormedText(_) => Self::Text,
            Expr::Bytes(_) => Self::Bytes,
            _ => Self::Unknown,
        }
    }

    pub(crate) fn of_literal(literal: &Expr) -> Self {
        if matches!(literal, Expr::Null | Expr::Undefined) {
            Self::base_of(literal)
        } else {
            Self::Literal(literal.clone())
        }
    }

    /// A union as the code states it: `T | string` keeps its `Unknown`, and `any | null` is anything.
    pub(crate) fn stated_union(members: Vec<Self>) -> Self {
        let is_open = members.iter().flat_map(Self::alternatives).any(|ty| *ty == Self::Unknown);
        match Self::union(members) {
            known if !is_open => known,
            known if known.alternatives().iter().all(|ty| *ty == Self::Unknown || ty.is_nothing()) => Self::Unknown,
            known => Self::Union(known.alternatives().iter().cloned().chain([Self::Unknown]).collect()),
        }
    }

    /// A type parameter, in the body of an alias.
    pub(crate) fn parameter(name: &str) -> Self {
        Self::operation(&format!("<{name}>"), Vec::new())
    }

    /// An operator or a utility type, which belongs to no file.
    pub(crate) fn operation(name: &str, args: Vec<Self>) -> Self {
        Self::Named { name: name.into(), args, file: Utf8PathBuf::new() }
    }

    /// Whether `Sources::expand` has work to do.
    pub(crate) fn is_deferred(&self) -> bool {
        matches!(self, Self::Named { .. } | Self::Intersection(_))
    }

    /// Visits this type and all inside it, children first.
    pub(crate) fn rewrite(&mut self, change: &mut impl FnMut(&mut Self)) {
        let children: Vec<&mut Self> = match self {
            Self::List(item) | Self::Set(item) | Self::Promise(item) => vec![item],
            Self::Dict(key, value) | Self::Map(key, value) => vec![key, value],
            Self::Tuple(types) | Self::Union(types) | Self::Intersection(types) | Self::Named { args: types, .. } => {
                types.iter_mut().collect()
            }
            Self::Record(fields) | Self::Shape(fields) => fields.iter_mut().map(|field| &mut field.ty).collect(),
            Self::Function { params, returns } => {
                params.iter_mut().map(|param| &mut param.declared).chain([&mut **returns]).collect()
            }
            _ => Vec::new(),
        };
        children.into_iter().for_each(|child| child.rewrite(change));
        change(self);
    }

    /// With arguments in place of these type parameters.
    pub(crate) fn substituted(&self, arguments: &[(&str, Self)]) -> Self {
        let mut copy = self.clone();
        copy.rewrite(&mut |ty| match ty {
            Self::Named { name, .. } => {
                let parameter = name.strip_prefix('<').and_then(|name| name.strip_suffix('>'));
                if let Some((_, argument)) = arguments.iter().find(|(known, _)| Some(*known) == parameter) {
                    *ty = argument.clone();
                }
            }
            Self::Union(members) => *ty = Self::stated_union(std::mem::take(members)),
            _ => {}
        });
        copy
    }

    pub(crate) fn size(&self) -> usize {
        let mut size = 0;
        self.clone().rewrite(&mut |_| size += 1);
        size
    }
}
