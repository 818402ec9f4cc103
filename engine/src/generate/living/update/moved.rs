//! Works out what an assertion that failed expects, what it saw, and the edits that would make it pass.

use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::{Expr, Float, SeqKind};
use tree_sitter::Node;

use super::assertion::{Assertion, Expected, Reading};
use super::literal::{Rewriter, origin};
use crate::generate::edit::Edit;
use crate::generate::observe::{Failure, are_equal, is_regex_syntax};
use crate::runner::{Thrown, Value, Watched};

#[derive(Default)]
pub struct Moved {
    /// As code. `None` where only the runner's message tells.
    pub values: Option<(String, String)>,
    /// Empty where only a person can mend it.
    pub edits: Vec<Edit>,
}

impl Rewriter<'_> {
    /// `turn` says which run of the assertion this is, and of how many.
    pub fn moved(&self, assertion: &Assertion, seen: &Watched, turn: (usize, usize)) -> Option<Moved> {
        let old = match &assertion.expected {
            Expected::Written { .. } => seen.expected.clone(),
            Expected::Implied { value, .. } => vec![value.clone()],
            Expected::Truth { holds, .. } => vec![Value::Bool(*holds)],
        };
        let new = self.read(assertion.reading, seen.actual.as_ref()?, &old)?;
        let edits = match &assertion.expected {
            Expected::Written { values, verb } if new.len() == values.len() => {
                let edits = |(node, old, new): (&Node, _, _)| {
                    let Some(origin) = origin(self.syntax, *node, turn) else { return Vec::new() };
                    let mut edits = self.edits(origin, old, new);
                    let is_replaced = edits.iter().any(|edit| edit.range == node.byte_range());
                    edits.extend(verb.filter(|_| is_replaced).and_then(|verb| self.rephrase(verb, new)));
                    edits
                };
                itertools::izip!(values, &old, &new).flat_map(edits).collect()
            }
            Expected::Implied { words, general, .. } => {
                let call = |literal: Expr| format!("{general}({})", self.printer.expr(&literal));
                Vec::from_iter(self.literal(&new[0]).map(|literal| Edit::replace(words.clone(), call(literal))))
            }
            Expected::Truth { flip, .. } if matches!(new[0], Value::Bool(_)) => vec![flip.clone()],
            _ => Vec::new(),
        };
        let [old, new] = [old, new].map(|values| values.iter().map(|value| self.show(value)).join(", "));
        (old != new).then_some(Moved { values: Some((old, new)), edits })
    }

    /// What the assertion would have to expect now, in the place of `old`.
    fn read(&self, reading: Reading, actual: &Value, old: &[Value]) -> Option<Vec<Value>> {
        let count = |count: usize| Value::Int(count as i64);
        Some(vec![match (reading, actual) {
            (Reading::Near, Value::Float(Float(number))) if (0.1..1e6).contains(&number.abs()) => {
                Value::Float(Float((number * 1e8).round() / 1e8))
            }
            (Reading::Value | Reading::Near, _) => actual.clone(),
            (Reading::Subset, _) => subset(actual, old.first()?),
            (Reading::Length, Value::Seq { len, .. } | Value::Map { len, .. } | Value::LongText { len }) => count(*len),
            (Reading::Length, Value::Text(text)) => count(text.encode_utf16().count()),
            (Reading::CallCount, Value::Spy { count: calls, .. }) => count(*calls),
            (Reading::Arguments, Value::Spy { calls, .. }) => {
                let is_python = self.syntax.language == Language::Python;
                let likeness = |args: &&Vec<Value>| {
                    args.iter().zip(old).filter(|(new, old)| are_equal(new, old, is_python)).count()
                };
                return calls.iter().max_by_key(likeness).cloned();
            }
            (Reading::Error { is_regex }, Value::Seq { kind: SeqKind::List, items, .. }) => {
                return old.iter().map(|old| self.read_error(items, old, is_regex)).collect();
            }
            _ => return None,
        }])
    }

    /// `seen` holds the error's message and the error.
    fn read_error(&self, seen: &[Value], old: &Value, is_regex: bool) -> Option<Value> {
        let [Value::Text(message), Value::Instance(error)] = seen else { return None };
        let escape = |c: char| (is_regex && is_regex_syntax(c)).then_some('\\').into_iter().chain([c]);
        Some(match old {
            Value::Class(class) if error.bases.contains(&class.name) || error.class.name == class.name => old.clone(),
            Value::Class(_) => Value::Class(error.class.clone()),
            Value::Text(part) if message.contains(part) => old.clone(),
            Value::Text(_) => {
                let (class, message) = (error.class.clone(), Some(message.clone()));
                let failure = Failure::of(self.writer, &Thrown { class, message, deliberate: true, injected: false });
                Value::Text(failure.message?.chars().flat_map(escape).collect())
            }
            _ => return None,
        })
    }

    /// The matcher or operator for a value of another kind, where the old one would be wrong for it.
    fn rephrase(&self, verb: Node, new: &Value) -> Option<Edit> {
        let is_singleton = matches!(new, Value::Null | Value::Bool(_));
        let is_object = matches!(new, Value::Seq { .. } | Value::Map { .. } | Value::Date(_));
        let is_in_chai_chain =
            || verb.parent().is_some_and(|member| !self.syntax.text_of(member).starts_with("assert"));
        let word = match self.syntax.text_of(verb) {
            "==" if is_singleton => "is",
            "is" if !is_singleton && !matches!(new, Value::EnumMember { .. } | Value::Class(_)) => "==",
            "toBe" if is_object => "toEqual",
            "strictEqual" if is_object => "deepStrictEqual",
            "equal" if is_object && is_in_chai_chain() => "eql",
            "equal" if is_object => "deepEqual",
            _ => return None,
        };
        Some(Edit::replace(verb.byte_range(), word))
    }

    fn show(&self, value: &Value) -> String {
        match (self.writer.literal(value), value) {
            (Some(literal), _) => self.printer.expr(&literal),
            (None, Value::Class(class)) => class.name.clone(),
            (None, Value::Instance(object)) => {
                object.repr.clone().or(object.text.clone()).unwrap_or_else(|| format!("<a {}>", object.class.name))
            }
            (None, _) => "<a value that cannot be written>".into(),
        }
    }
}

/// Only the keys that `wanted` has, at every depth.
fn subset(actual: &Value, wanted: &Value) -> Value {
    let (fields, Value::Map { kind, entries: keys, .. }) = (fields_of(actual), wanted) else { return actual.clone() };
    let Some(fields) = fields else { return actual.clone() };
    let entry = |(key, wanted): &(Value, Value)| {
        Some((key.clone(), subset(&fields.iter().find(|(own, _)| own == key)?.1, wanted)))
    };
    let entries = keys.iter().filter_map(entry).collect_vec();
    Value::Map { kind: *kind, len: entries.len(), entries }
}

fn fields_of(value: &Value) -> Option<Vec<(Value, Value)>> {
    match value {
        Value::Map { entries, .. } => Some(entries.clone()),
        Value::Instance(object) => {
            Some(object.fields.iter().map(|(name, value)| (Value::Text(name.clone()), value.clone())).collect())
        }
        _ => None,
    }
}
