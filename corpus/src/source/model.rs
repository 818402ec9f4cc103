//! What a module defines.

use std::ops::RangeInclusive;

use camino::Utf8PathBuf;

use super::Type;
use crate::Language;
use crate::case::{Expr, Item, ModuleRef};

/// How much of a function or a class is worked out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// All but what only inputs are made from: `used_as`, the types of properties, constants and regular expressions.
    Signature,
    Whole,
}

#[derive(Debug, Clone)]
pub struct Module {
    pub path: Utf8PathBuf,
    pub language: Language,
    /// It uses `require` and `module.exports`.
    pub is_commonjs: bool,
    pub imports: Vec<Import>,
    /// Also the methods of its plain objects, as `object.method` with no export: see that variable's `Shape`.
    pub functions: Vec<Function>,
    pub classes: Vec<Class>,
    pub variables: Vec<Variable>,
    /// The environment variables that it reads by name.
    pub env_names: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Import {
    /// The local name; empty for a re-export, or an import for its effects.
    pub name: String,
    pub module: ModuleRef,
    pub item: Item,
    pub types_only: bool,
}

#[derive(Debug, Clone)]
pub struct Function {
    pub name: String,
    pub kind: FunctionKind,
    /// How callers import it. `None` for a method, and for what the module keeps to itself (Python's `_name`).
    pub export: Option<Item>,
    /// False for `private`, `protected`, `#name` and `_name`. Python's `__special__` methods are public.
    pub is_public: bool,
    /// Without `self`, `cls` or `this`.
    pub params: Vec<Param>,
    /// As declared. Without a declaration, what the body plainly returns: a closure as `Function`, an object of
    /// closures as `Shape`, a construction as `Named`.
    pub returns: Type,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_abstract: bool,
    pub throws: bool,
    /// Cyclomatic.
    pub complexity: u32,
    pub lines: RangeInclusive<u32>,
    /// The distinct number and string literals of its body, without error messages and docstrings.
    pub constants: Vec<Expr>,
    /// The regular expressions in its body, as their source.
    pub regexes: Vec<String>,
    /// What it calls, as dotted names: `validate`, `os.path.exists`, `self.flush`.
    pub calls: Vec<String>,
    /// The module's variables that it names.
    pub reads: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    Function,
    Method,
    /// Called on the class: `static`, `@staticmethod`, `@classmethod`.
    Static,
    Getter,
    Setter,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Param {
    /// For a destructured parameter, `options`.
    pub name: String,
    /// From its annotation or its JSDoc.
    pub declared: Type,
    /// What its default and the body's use of it suggest, here and in the workspace's functions that it is passed to.
    pub used_as: Type,
    /// Set where the default is a literal.
    pub default: Option<Expr>,
    pub optional: bool,
    pub passing: Passing,
}

impl Param {
    /// One of which nothing more is known.
    pub fn new(name: impl Into<String>, passing: Passing) -> Self {
        let optional = matches!(passing, Passing::Rest | Passing::KeywordRest);
        Self { name: name.into(), declared: Type::Unknown, used_as: Type::Unknown, default: None, optional, passing }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Passing {
    /// Any JavaScript parameter, or one before Python's `/`.
    Position,
    PositionOrKeyword,
    Keyword,
    /// `...rest` or `*args`; its types are those of one item.
    Rest,
    /// `**kwargs`; `used_as` is a `Record` of the keys that the body reads.
    KeywordRest,
}

#[derive(Debug, Clone)]
pub struct Class {
    pub name: String,
    pub export: Option<Item>,
    /// Each an `Instance`, or an `External`.
    pub bases: Vec<Type>,
    /// Also the one that a dataclass, a `NamedTuple` or a Pydantic model implies.
    pub constructor: Option<Function>,
    pub methods: Vec<Function>,
    pub properties: Vec<Property>,
    pub is_abstract: bool,
    /// It has TypeScript's type parameters.
    pub is_generic: bool,
    pub lines: RangeInclusive<u32>,
}

#[derive(Debug, Clone)]
pub struct Property {
    pub name: String,
    pub ty: Type,
    pub is_public: bool,
    pub is_readonly: bool,
}

/// A top-level name that is neither a function nor a class, or an enum.
#[derive(Debug, Clone)]
pub struct Variable {
    pub name: String,
    pub export: Option<Item>,
    /// Declared, or plain from its value: `new Cache()` is `Named`, an object of functions a `Shape`.
    pub ty: Type,
    /// The distinct number and string literals in its value.
    pub constants: Vec<Expr>,
    pub regexes: Vec<String>,
}

impl Module {
    /// Its functions, constructors and methods, each with its class's name.
    pub fn callables(&self) -> impl Iterator<Item = (Option<&str>, &Function)> {
        let methods = self.classes.iter().flat_map(|class| {
            class.constructor.iter().chain(&class.methods).map(|method| (Some(class.name.as_str()), method))
        });
        self.functions.iter().map(|function| (None, function)).chain(methods)
    }
}
