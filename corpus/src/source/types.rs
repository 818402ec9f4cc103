//! The one type model, for both languages.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::Param;
use crate::case::{Expr, Item};

#[derive(Debug, Clone, Default, PartialEq)]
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
    /// A name as written in `file`, for `Sources::expand` to look up.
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

#[derive(Debug, Clone, PartialEq)]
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
