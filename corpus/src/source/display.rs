//! Writes types for people, in a notation near TypeScript's.

use std::fmt::{Display, Formatter, Result};

use itertools::Itertools;

use super::{Field, Param, Passing, Type};
use crate::case::Expr;

impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Unknown => write!(out, "unknown"),
            Self::Null => write!(out, "null"),
            Self::Undefined => write!(out, "undefined"),
            Self::Bool => write!(out, "bool"),
            Self::Int => write!(out, "int"),
            Self::Number => write!(out, "number"),
            Self::BigInt => write!(out, "bigint"),
            Self::Text => write!(out, "text"),
            Self::Bytes => write!(out, "bytes"),
            Self::Literal(Expr::Text(text)) => write!(out, "'{}'", text.escape_debug()),
            Self::Literal(Expr::Int(number)) => write!(out, "{number}"),
            Self::Literal(Expr::Float(number)) => write!(out, "{:?}", number.0),
            Self::Literal(Expr::Bool(value)) => write!(out, "{value}"),
            Self::Literal(other) => write!(out, "{}", Self::base_of(other)),
            Self::List(item) => write!(out, "list<{item}>"),
            Self::Tuple(items) => write!(out, "[{}]", items.iter().format(", ")),
            Self::Set(item) => write!(out, "set<{item}>"),
            Self::Dict(key, value) => write!(out, "dict<{key}, {value}>"),
            Self::Map(key, value) => write!(out, "map<{key}, {value}>"),
            Self::Record(fields) => write!(out, "dict{{{}}}", fields.iter().format(", ")),
            Self::Shape(fields) => write!(out, "{{{}}}", fields.iter().format(", ")),
            Self::Function { params, returns } => write!(out, "({}) => {returns}", params.iter().format(", ")),
            Self::Promise(value) => write!(out, "promise<{value}>"),
            Self::Union(members) => write!(out, "{}", members.iter().format(" | ")),
            Self::Intersection(parts) => write!(out, "{}", parts.iter().format(" & ")),
            Self::Named { name, args, .. } if !args.is_empty() => write!(out, "{name}<{}>", args.iter().format(", ")),
            Self::Named { name, .. } | Self::External(name) => write!(out, "{name}"),
            Self::Instance(definition) => write!(out, "class {}", definition.name),
            Self::Enum { definition, members } => write!(out, "enum {}({})", definition.name, members.join(", ")),
        }
    }
}

impl Display for Field {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}{}: {}", self.name, if self.optional { "?" } else { "" }, self.ty)
    }
}

/// `name: declared`, or else `name ~ used_as`.
impl Display for Param {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let (before, after) = match self.passing {
            Passing::Rest => ("...", ""),
            Passing::KeywordRest => ("**", ""),
            Passing::Keyword => ("=", if self.optional { "?" } else { "" }),
            _ => ("", if self.optional { "?" } else { "" }),
        };
        write!(out, "{before}{}{after}", self.name)?;
        match (&self.declared, &self.used_as) {
            (Type::Unknown, Type::Unknown) => Ok(()),
            (Type::Unknown, used_as) => write!(out, " ~ {used_as}"),
            (declared, _) => write!(out, ": {declared}"),
        }
    }
}
