//! A value as a probe saw it.

use camino::Utf8PathBuf;
use precedent_corpus::case::{Float, SeqKind};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Null,
    Undefined,
    Bool(bool),
    Int(i64),
    /// In JavaScript, only a number that is no safe integer (and `-0`).
    Float(Float),
    /// Decimal digits: a JavaScript `BigInt`, or a Python `int` past 64 bits.
    BigInt(String),
    Text(String),
    /// The code points of a string with a lone surrogate.
    IllFormedText(Vec<u32>),
    /// A string of more than 2,000 characters. `len` is as the language counts.
    LongText {
        len: usize,
    },
    /// Python's `bytes`, up to 2,000.
    Bytes(Vec<u8>),
    /// Exactly an array, list, tuple or set. `items` may hold fewer than `len`. Python's sets are sorted.
    Seq {
        kind: SeqKind,
        len: usize,
        items: Vec<Value>,
    },
    /// `entries` may hold fewer than `len`.
    Map {
        kind: MapKind,
        len: usize,
        entries: Vec<(Value, Value)>,
    },
    /// A JavaScript `Date`, in ISO form; `None` if invalid.
    Date(Option<String>),
    Instance(Box<Instance>),
    /// A member of a Python enum.
    EnumMember {
        class: ClassName,
        name: String,
    },
    /// A class itself.
    Class(ClassName),
    /// `arity` counts the parameters that must be given.
    Function {
        arity: usize,
    },
    /// A `vi.fn`, `jest.fn`, sinon spy or `Mock`, with the positional arguments of its first calls.
    Spy {
        count: usize,
        calls: Vec<Vec<Value>>,
    },
    /// A promise or a coroutine that was not awaited.
    Awaitable,
    /// A generator or another iterator that reading would use up.
    Iterator {
        is_async: bool,
    },
    /// In a recording, the number of an object that is no plain data.
    Reference(usize),
    /// Past a limit, part of a cycle, a symbol, or the expression threw.
    Unavailable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum MapKind {
    /// A plain object with only string keys, or exactly a `dict`.
    Literal,
    /// JavaScript's `Map`.
    Map,
}

/// Any other object, subclasses of the built-in types included.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    pub class: ClassName,
    /// Its ancestors' names, nearest first, without `Object` or `object`.
    pub bases: Vec<String>,
    /// Public data: own fields, slots, getters and properties. No methods, and no name that starts with `_`.
    pub fields: Vec<(String, Value)>,
    /// `String(x)` or `str(x)`, where its class defines `toString` or `__str__`.
    pub text: Option<String>,
    /// Python's `repr(x)`, where its class defines one.
    pub repr: Option<String>,
    /// What it holds, where it can be read again and again: `dict(x)` of a mapping, `set(x)` of a set, `list(x)` or
    /// `[...x]` of another collection, and the plain value of a subclass of a number or a string.
    pub contents: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ClassName {
    pub name: String,
    /// In Python, the module from which `name` imports it; `builtins` too. In JavaScript, empty for a global.
    pub module: Option<String>,
    /// In Python, the workspace file that defines it.
    pub file: Option<Utf8PathBuf>,
}

/// Whether a text shows that something missing or of the wrong kind went into it.
pub(in crate::runner) fn is_garbled(text: &str) -> bool {
    ["NaN", "undefined", "[object Object]", "<Mock ", "unittest.mock."].iter().any(|mark| text.contains(mark))
}

impl Value {
    pub fn is_garbled(&self) -> bool {
        self.any(&|value| match value {
            Self::Float(number) => number.0.is_nan(),
            Self::Text(text) => is_garbled(text),
            Self::Map { entries, .. } => entries.iter().any(|(key, _)| key.is_garbled()),
            // An accident that the code caught, and handed on.
            Self::Instance(instance) => instance.class.name == "TypeError",
            _ => false,
        })
    }

    /// Whether this holds of it, or of any value in it.
    pub fn any(&self, holds: &impl Fn(&Self) -> bool) -> bool {
        holds(self)
            || match self {
                Self::Seq { items, .. } => items.iter().any(|item| item.any(holds)),
                Self::Map { entries, .. } => entries.iter().any(|(_, value)| value.any(holds)),
                Self::Spy { calls, .. } => calls.iter().flatten().any(|arg| arg.any(holds)),
                Self::Instance(instance) => instance
                    .fields
                    .iter()
                    .map(|(_, value)| value)
                    .chain(&instance.contents)
                    .any(|value| value.any(holds)),
                _ => false,
            }
    }
}
