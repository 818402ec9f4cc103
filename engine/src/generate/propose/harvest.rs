//! Turns the calls that reached the module through other code into direct calls, and into values for other drafts.

use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr};
use precedent_corpus::source::{Param, Passing, Type};

use super::types::Want;
use super::{Proposer, values::SHALLOW};
use crate::generate::draft::{Builder, Draft};
use crate::runner::{Call, MapKind, Value};

const MAX_TEXT: usize = 200;
const MAX_ITEMS: usize = 12;
/// A number above this may be a timestamp.
pub const TIMESTAMP: i64 = 1_000_000_000;

impl Proposer<'_> {
    /// `is_unsteady` says that the run read the clock or drew random numbers.
    pub fn harvest(&mut self, calls: &[Call], is_unsteady: bool) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for call in calls {
            let params =
                call.params.iter().map(|(name, value)| (name.clone(), steady(value, is_unsteady))).collect_vec();
            let is_new = params.iter().filter(|(name, value)| self.pools.note_traced(name, value)).count() > 0;
            let line = self.scene.site(call.site).line;
            let takes_them = |subject: &super::Subject| {
                let declared = &subject.function.params;
                subject.function.lines.contains(&line)
                    && self.scene.entry_of(&subject.function) == Some(call.site)
                    && !declared.is_empty()
            };
            if let Some(subject) = self.subjects.iter().position(takes_them).filter(|_| is_new) {
                self.aim_at(line);
                self.given = Some((subject, params));
                drafts.extend(self.call(subject));
                self.given = None;
            }
        }
        drafts
    }

    /// The arguments of the call that is being harvested, if these are its parameters.
    pub(super) fn given_arguments(&mut self, builder: &mut Builder, params: &[Param]) -> Option<Vec<Arg>> {
        let subjects = self.subjects;
        let (_, given) = self.given.take_if(|(subject, _)| subjects[*subject].function.params == params)?;
        let parts = given.iter().filter(|(name, _)| params.iter().all(|param| param.name != *name));
        let entries = parts.map(|(name, value)| (Value::Text(name.clone()), value.clone())).collect_vec();
        let destructured = Value::Map { kind: MapKind::Literal, len: entries.len(), entries };
        let (mut args, mut has_skipped) = (Vec::new(), false);
        builder.guess(0);
        builder.is_harvested = true;
        for param in params.iter().filter(|param| !matches!(param.passing, Passing::Rest | Passing::KeywordRest)) {
            let value = given.iter().find(|(name, _)| *name == param.name).map_or(&destructured, |(_, value)| value);
            let mut value = self.rebuilt(builder, value, &Want::of(param), 0);
            if self.scene.is_python() && param.default.as_ref() == Some(&value) {
                has_skipped = true;
                continue;
            }
            if value.any(&super::is_spy) {
                value = builder.bind(&self.scene.spell(&param.name), value);
            }
            let is_named = param.passing == Passing::Keyword || has_skipped;
            args.push(Arg { keyword: is_named.then(|| param.name.clone()), value });
        }
        while args.last().is_some_and(|arg| arg.value == Expr::Undefined) && params[args.len() - 1].optional {
            args.pop();
        }
        Some(args)
    }

    /// One of the values that a parameter of this name was seen to take.
    pub(super) fn traced(&mut self, builder: &mut Builder, want: &Want, depth: usize) -> Option<Expr> {
        let value = self.rng.choice(self.pools.traced(&want.name))?.clone();
        let mut own = builder.clone();
        own.guess(0);
        own.is_harvested = true;
        let rebuilt = self.rebuilt(&mut own, &value, want, depth);
        let fits = !want.is_declared || self.types.fits(&rebuilt, &want.ty);
        fits.then(|| {
            *builder = own;
            rebuilt
        })
    }

    /// Data is spelled as it was seen. What is no data is made as for any other draft.
    fn rebuilt(&mut self, builder: &mut Builder, value: &Value, want: &Want, depth: usize) -> Expr {
        let has_room = depth <= SHALLOW + 1;
        match value {
            Value::Null => Expr::Null,
            Value::Undefined => self.nothing(),
            Value::Bool(value) => Expr::Bool(*value),
            Value::Int(value) => Expr::Int(*value),
            Value::Float(value) => Expr::Float(*value),
            Value::Text(text) if text.len() <= MAX_TEXT && !text.contains("/precedent-") => Expr::text(text),
            Value::Bytes(bytes) if bytes.len() <= MAX_TEXT => Expr::Bytes(bytes.clone()),
            Value::Seq { kind, items, .. } if has_room => {
                let rebuild = |(at, item)| {
                    let want = self.types.want_of_item(want, at);
                    self.rebuilt(builder, item, &want, depth + 1)
                };
                Expr::Seq(*kind, items.iter().take(MAX_ITEMS).enumerate().map(rebuild).collect())
            }
            Value::Map { kind: MapKind::Literal, entries, .. } if has_room => {
                let rebuild = |(key, value): &(Value, Value)| {
                    let want = self.types.want_of_member(want, if let Value::Text(key) = key { key } else { "value" });
                    let key = self.rebuilt(builder, key, &Want::default(), depth + 1);
                    (key, self.rebuilt(builder, value, &want, depth + 1))
                };
                Expr::Map(entries.iter().filter(|(_, value)| *value != Value::Undefined).map(rebuild).collect())
            }
            Value::Date(_) => self.external(builder, want, "Date", depth),
            Value::Function { .. } | Value::Spy { .. } => {
                let known = self.types.options(&want.ty).into_iter().find(|ty| matches!(ty, Type::Function { .. }));
                self.built(builder, &Want { ty: known.unwrap_or_else(Type::any_function), ..want.clone() }, depth)
            }
            Value::Instance(instance) => {
                let class =
                    self.types.classes.get(&instance.class.name).map(|(class, _)| Type::Instance(class.clone()));
                match (&instance.contents, class) {
                    (_, Some(ty)) => self.built(builder, &Want { ty, ..want.clone() }, depth),
                    (Some(contents), _) => self.rebuilt(builder, contents, want, depth),
                    _ => self.built(builder, want, depth),
                }
            }
            _ => self.built(builder, want, depth),
        }
    }
}

/// The value without the parts that may come from the clock or from chance, and would make two runs differ.
fn steady(value: &Value, is_unsteady: bool) -> Value {
    let inner = |value| steady(value, is_unsteady);
    match value {
        Value::Date(_) => Value::Date(None),
        _ if !is_unsteady => value.clone(),
        Value::Int(TIMESTAMP..) => Value::Int(1000),
        Value::Text(text) if text.chars().filter(char::is_ascii_digit).count() < 4 => value.clone(),
        Value::Seq { kind, len, items } => {
            Value::Seq { kind: *kind, len: *len, items: items.iter().map(inner).collect() }
        }
        Value::Map { kind, len, entries } => {
            let entries = entries.iter().map(|(key, value)| (inner(key), inner(value))).collect();
            Value::Map { kind: *kind, len: *len, entries }
        }
        Value::Instance(instance) => {
            let (class, bases) = (instance.class.clone(), instance.bases.clone());
            let contents = instance.contents.as_ref().map(inner);
            Value::Instance(Box::new(crate::runner::Instance {
                class,
                bases,
                fields: Vec::new(),
                text: None,
                repr: None,
                contents,
            }))
        }
        Value::Text(_) | Value::Float(_) | Value::Bytes(_) | Value::BigInt(_) | Value::Spy { .. } => Value::Unavailable,
        _ => value.clone(),
    }
}
