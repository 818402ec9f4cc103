//! One file as a graph of values: where each comes from, and what the code asks of it.
//!
//! An outline needs no other file, so imports may form cycles. The questions that cross files are asked of it later.

use std::ops::{Index, IndexMut, Range, RangeInclusive};

use camino::Utf8PathBuf;

use super::{FunctionKind, Import, Param, Type};
use crate::Language;
use crate::case::{Expr, Item, ModuleRef, SeqKind};
use crate::hashed::{HashMap, IndexMap};

/// The longest chain of aliases or members that is followed.
const MAX_LINKS: usize = 32;

/// An index into `Outline::slots`.
pub(crate) type Id = usize;

pub(crate) struct Outline {
    pub path: Utf8PathBuf,
    pub language: Language,
    pub is_commonjs: bool,
    pub imports: Vec<Import>,
    pub slots: Vec<Slot>,
    pub closures: Vec<Closure>,
    pub classes: Vec<ClassOutline>,
    /// The top-level names.
    pub names: IndexMap<String, Id>,
    /// The module as its importers see it.
    pub exports: Id,
    /// What the module defines, by the origin of its value.
    pub entries: IndexMap<Id, Entry>,
    pub aliases: HashMap<String, Alias>,
    /// The local name behind each exported one, since a type has no slot.
    pub exported_names: HashMap<String, String>,
    /// By byte offset.
    pub notes: Vec<(usize, Note)>,
}

/// The value of an expression, a parameter or a member.
#[derive(Default)]
pub(crate) struct Slot {
    pub value: Value,
    pub declared: Type,
    /// What is assigned to it.
    pub sources: Vec<Id>,
    /// Where its other members come from: base prototypes, spread objects, `export *`.
    pub parents: Vec<Id>,
    pub parts: IndexMap<Part, Id>,
    pub uses: Vec<Use>,
    /// The closure in which it is first assigned.
    pub assigned_in: Option<usize>,
    /// The bytes of the expression that names it.
    pub span: Range<usize>,
    pub is_private: bool,
    pub is_readonly: bool,
    /// `as const`.
    pub is_exact: bool,
}

#[derive(Default, Clone, PartialEq)]
pub(crate) enum Value {
    /// A parameter, or whatever its sources are.
    #[default]
    Open,
    /// One of its sources.
    Either,
    Literal(Expr),
    Typed(Type),
    Seq(SeqKind, Vec<Id>),
    Object,
    Sum(Id, Id),
    /// `typeof x`.
    TypeName(Id),
    Closure(usize),
    Class(usize),
    Module(ModuleRef),
    Global(String),
    Part(Id, Part),
    Call {
        callee: Id,
        is_new: bool,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Member(String),
    /// Python's `x["name"]`.
    Key(String),
    /// `x[0]`.
    Position(usize),
    /// A place in `a, b = x`.
    Unpacked(usize),
    /// What iterating gives.
    Item,
    AnyKey,
    AnyValue,
    Awaited,
}

impl Part {
    pub fn member(name: &str) -> Self {
        Self::Member(name.into())
    }

    /// Stands for a class's instances, in both languages.
    pub fn prototype() -> Self {
        Self::member("prototype")
    }
}

pub(crate) enum Use {
    /// The operation takes nothing else.
    Needs(Type),
    /// Serves when nothing firmer is known.
    Suggests(Type),
    /// `typeof` or `Array.isArray` asks for this.
    Tested(Type),
    InstanceOf(Id),
    DefaultsTo(Id),
    ComparedWith(Id),
    AddedTo(Id),
    /// It is looked for in this collection.
    Among(Id),
    /// It indexes this collection.
    KeyOf(Id),
    IndexedBy(Id),
    /// This is looked for in it, or added to it.
    Holds(Id),
    /// It has a length, or is sliced.
    Sized,
    /// The code copes without it.
    Optional,
    Called {
        args: Vec<Argument>,
        result: Id,
    },
    /// What is asked of that slot is asked of this one.
    Flows(Id),
    Passed {
        callee: Id,
        position: usize,
        keyword: Option<String>,
    },
}

#[derive(Clone)]
pub(crate) struct Argument {
    pub slot: Id,
    pub keyword: Option<String>,
    pub is_spread: bool,
}

impl From<Id> for Argument {
    fn from(slot: Id) -> Self {
        Self { slot, keyword: None, is_spread: false }
    }
}

pub(crate) struct Closure {
    pub name: String,
    pub kind: FunctionKind,
    pub params: Vec<(Param, Id)>,
    /// Its sources are what the body returns.
    pub result: Id,
    /// The object that it is a method of.
    pub receiver: Option<Id>,
    pub enclosing: Option<usize>,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_abstract: bool,
    pub span: Range<usize>,
    pub lines: RangeInclusive<u32>,
}

pub(crate) struct ClassOutline {
    pub name: String,
    /// The annotated names of its body, from which a constructor may follow.
    pub fields: Vec<(Param, Id)>,
    pub is_dataclass: bool,
    pub is_abstract: bool,
    pub is_generic: bool,
    /// A TypeScript `enum`.
    pub is_enum: bool,
    pub enclosing: Option<usize>,
    pub lines: RangeInclusive<u32>,
}

pub(crate) struct Entry {
    pub name: String,
    pub export: Option<Item>,
}

/// A named type. Its body refers to its parameters as [`Type::parameter`].
pub(crate) struct Alias {
    /// Each with the type that it has when no argument is given.
    pub parameters: Vec<(String, Type)>,
    pub body: Type,
}

#[derive(PartialEq)]
pub(crate) enum Note {
    Branch,
    Throw,
    Constant(Expr),
    Regex(String),
    Call(String),
    /// A top-level name, or `this`.
    Read(String),
    Environment(String),
}

impl Index<Id> for Outline {
    type Output = Slot;

    fn index(&self, id: Id) -> &Slot {
        &self.slots[id]
    }
}

impl IndexMut<Id> for Outline {
    fn index_mut(&mut self, id: Id) -> &mut Slot {
        &mut self.slots[id]
    }
}

impl Slot {
    /// False for a member that is only read.
    pub fn is_defined(&self) -> bool {
        !self.sources.is_empty() || self.declared != Type::Unknown
    }
}

impl Outline {
    /// The slot that an alias or an assigned member stands for, within this file.
    pub fn origin(&self, mut id: Id) -> Id {
        for _ in 0..MAX_LINKS {
            match (&self[id].value, self.main_source(id)) {
                (Value::Open | Value::Part(..), Some(source)) => id = source,
                _ => break,
            }
        }
        id
    }

    /// The first source that is no placeholder such as `null`.
    pub fn main_source(&self, id: Id) -> Option<Id> {
        let sources = &self[id].sources;
        sources.iter().find(|source| !matches!(self[**source].value, Value::Literal(_))).or(sources.first()).copied()
    }

    pub fn closure(&self, id: Id) -> Option<&Closure> {
        if let Value::Closure(index) = self[id].value { Some(&self.closures[index]) } else { None }
    }

    pub fn literal(&self, id: Id) -> Option<&Expr> {
        if let Value::Literal(literal) = &self[self.origin(id)].value { Some(literal) } else { None }
    }

    pub fn text(&self, id: Id) -> Option<&str> {
        if let Expr::Text(text) = self.literal(id)? { Some(text) } else { None }
    }

    /// The members that are assigned or declared, with Python's constant keys.
    pub fn members(&self, id: Id) -> impl Iterator<Item = (&str, Id)> {
        self[id].parts.iter().filter_map(|(part, &slot)| match part {
            Part::Member(name) | Part::Key(name) if self[slot].is_defined() && name != "prototype" => {
                Some((name.as_str(), slot))
            }
            _ => None,
        })
    }

    /// The full name of something from outside the workspace: `len`, `os.path.join`, `react.memo`.
    pub fn outside_name(&self, mut id: Id) -> Option<String> {
        let mut names = Vec::new();
        for _ in 0..MAX_LINKS {
            id = self.origin(id);
            let first = match &self[id].value {
                Value::Part(object, Part::Member(name)) => {
                    names.extend(Some(name.as_str()).filter(|name| *name != "default"));
                    id = *object;
                    continue;
                }
                Value::Global(name) => name,
                Value::Module(ModuleRef { specifier, file: None }) => specifier.trim_start_matches("node:"),
                _ => return None,
            };
            names.push(first);
            names.reverse();
            return Some(names.join("."));
        }
        None
    }

    pub fn is_imported(&self, mut id: Id) -> bool {
        while let Value::Part(object, _) = self[id].value {
            id = object;
        }
        matches!(self[id].value, Value::Module(_))
    }

    pub fn notes_in(&self, span: &Range<usize>) -> impl Iterator<Item = &Note> + Clone {
        let first_from = |offset: usize| self.notes.partition_point(|(at, _)| *at < offset);
        self.notes[first_from(span.start)..first_from(span.end)].iter().map(|(_, note)| note)
    }

    /// A `class`, or a function that is written as one.
    pub fn is_class(&self, id: Id) -> bool {
        let Some(closure) = self.closure(id) else { return matches!(self[id].value, Value::Class(_)) };
        let Some(&prototype) = self[id].parts.get(&Part::prototype()) else { return false };
        let name = self.entries.get(&id).map_or(&closure.name, |entry| &entry.name);
        let is_telling = |member: Id| is_capitalized(name) || self[member].assigned_in == closure.enclosing;
        !self[prototype].parents.is_empty() || self.members(prototype).any(|(_, member)| is_telling(member))
    }
}

pub(crate) fn is_capitalized(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}
