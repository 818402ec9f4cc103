//! Writes an observed value as an expression, and compares values as an assertion would.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Float, Item, ModuleRef, Provider, SeqKind, Symbol};
use precedent_corpus::source::Definition;

use crate::generate::names::is_identifier;
use crate::generate::propose::Types;
use crate::generate::scene::Scene;
use crate::runner::{ClassName, MapKind, Value};

pub struct Writer<'a> {
    pub scene: &'a Scene<'a>,
    pub types: &'a Types<'a>,
    /// Text that belongs to this run alone, such as the scratch folder.
    pub private: &'a [String],
}

impl Writer<'_> {
    /// `None` where the value, or any part of it, cannot be written.
    pub fn literal(&self, value: &Value) -> Option<Expr> {
        let is_python = self.scene.is_python();
        Some(match value {
            Value::Null => Expr::Null,
            Value::Undefined => Expr::Undefined,
            Value::Bool(value) => Expr::Bool(*value),
            Value::Int(value) => Expr::Int(*value),
            Value::Float(value) if !(is_python && value.0.is_nan()) => Expr::Float(*value),
            Value::BigInt(digits) => Expr::BigInt(digits.clone()),
            Value::Text(text) if !self.is_private(text) && !self.names_platform(text) => Expr::text(text),
            Value::IllFormedText(points) => Expr::IllFormedText(points.clone()),
            Value::Bytes(bytes) if !self.is_private(&String::from_utf8_lossy(bytes)) => Expr::Bytes(bytes.clone()),
            Value::Seq { kind, len, items } if *len == items.len() => {
                Expr::Seq(*kind, items.iter().map(|item| self.literal(item)).collect::<Option<_>>()?)
            }
            Value::Map { kind, len, entries } if *len == entries.len() => {
                let entries = entries.iter().map(|(key, value)| Some((self.literal(key)?, self.literal(value)?)));
                let entries = entries.collect::<Option<Vec<_>>>()?;
                if *kind == MapKind::Literal {
                    return Some(Expr::Map(entries));
                }
                let pairs = entries.into_iter().map(|(key, value)| Expr::list(vec![key, value])).collect_vec();
                Expr::global("Map").construct((!pairs.is_empty()).then(|| Expr::list(pairs)))
            }
            Value::Date(Some(iso)) => Expr::global("Date").construct([Expr::text(iso)]),
            Value::EnumMember { class, name } if is_identifier(name) => self.class(class)?.member(name),
            Value::Class(class) => self.class(class)?,
            _ => return None,
        })
    }

    /// Whether the text would be another on a colleague's machine, since the module itself does not spell it.
    fn names_platform(&self, text: &str) -> bool {
        let is_spelled =
            || self.scene.module.callables().any(|(_, function)| function.constants.contains(&Expr::text(text)));
        [std::env::consts::OS, "posix", "cpython"].iter().any(|name| name.eq_ignore_ascii_case(text)) && !is_spelled()
    }

    pub fn is_private(&self, text: &str) -> bool {
        self.private_part(text).is_some()
    }

    /// Where the text first shows a path of this run, an object's address, the insides of a double, or an interpreter's
    /// own words for a crash.
    pub fn private_part(&self, text: &str) -> Option<usize> {
        let marks = [
            " at 0x",
            "<Mock ",
            "<MagicMock ",
            "[native code]",
            "__precedent",
            "Cannot read propert",
            "is not a function",
            "is not iterable",
            "object has no attribute",
        ];
        self.private.iter().map(String::as_str).chain(marks).filter_map(|mark| text.find(mark)).min()
    }

    /// How a test names a class, if it can import it.
    pub fn class(&self, class: &ClassName) -> Option<Expr> {
        let name = &class.name;
        if !is_identifier(name) || name.starts_with('_') {
            return None;
        }
        match class.module.as_deref() {
            Some("" | "builtins") if name != "NoneType" => Some(Expr::global(name)),
            Some(module) => {
                let module = ModuleRef { specifier: module.into(), file: class.file.clone() };
                let provider = Provider::Import { module, item: Item::Named(name.clone()), types_only: false };
                Some(Symbol { name: name.clone(), provider }.into())
            }
            None if self.scene.is_python() => None,
            None => {
                self.types.classes.get(name).and_then(|(definition, _): &(Definition, _)| self.scene.symbol(definition))
            }
        }
    }
}

/// Rewrites each `new Date('…Z')` by its parts in local time. The first probe's zone is UTC, so they mean the same there.
pub fn in_local_time(literal: &Expr) -> Option<Expr> {
    let mut local = literal.clone();
    local.rewrite(&mut |expr| {
        let Expr::New(class, args) = expr else { return };
        let (true, [iso]) = (**class == Expr::global("Date"), args.as_slice()) else { return };
        let Expr::Text(iso) = &iso.value else { return };
        let mut parts: Vec<i64> =
            iso.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect();
        if parts.len() == 7 && parts[0] >= 100 && !iso.starts_with('-') {
            parts[1] -= 1;
            while parts.len() > 3 && parts.last() == Some(&0) {
                parts.pop();
            }
            *args = parts.into_iter().map(|part| Expr::Int(part).into()).collect();
        }
    });
    (local != *literal).then_some(local)
}

pub fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(value) => Some(*value as f64),
        Value::Float(Float(value)) => Some(*value),
        _ => None,
    }
}

/// As `toEqual` or Python's `==` would judge.
pub fn are_equal(left: &Value, right: &Value, is_python: bool) -> bool {
    let equal = |left, right| are_equal(left, right, is_python);
    let defined = |entries: &[(Value, Value)]| entries.iter().filter(|(_, value)| *value != Value::Undefined).count();
    match (left, right) {
        _ if left == right => true,
        (Value::Seq { kind, len, items }, Value::Seq { kind: other_kind, len: other_len, items: others }) => {
            let in_order = || items.iter().zip(others).all(|(item, other)| equal(item, other));
            let as_sets = || items.iter().all(|item| others.iter().any(|other| equal(item, other)));
            (kind, len) == (other_kind, other_len) && if *kind == SeqKind::Set { as_sets() } else { in_order() }
        }
        (Value::Map { kind, entries, .. }, Value::Map { kind: other_kind, entries: others, .. }) => {
            let is_there = |(key, value): &(Value, Value)| {
                *value == Value::Undefined
                    || others.iter().any(|(other_key, other)| key == other_key && are_equal(value, other, is_python))
            };
            kind == other_kind && defined(entries) == defined(others) && entries.iter().all(is_there)
        }
        (_, Value::Instance(instance)) if is_python && instance.bases.iter().any(|base| is_built_in(base)) => {
            instance.contents.as_ref().is_some_and(|contents| equal(left, contents))
        }
        _ if is_python => {
            let numeric =
                |value: &Value| if let Value::Bool(value) = value { Some(f64::from(*value)) } else { number(value) };
            numeric(left).is_some() && numeric(left) == numeric(right)
        }
        _ => false,
    }
}

/// Python's types whose subclasses equal a plain value.
pub fn is_built_in(class: &str) -> bool {
    ["str", "int", "float", "list", "tuple", "dict", "set", "frozenset", "bytes"].contains(&class)
}
