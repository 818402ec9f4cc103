//! Sets of plain values from which inputs are drawn: by us for the probe, and by fast-check or Hypothesis in a test.

use fastrand::Rng;
use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr, Float, SeqKind};
use precedent_corpus::source::{Function, Param, Passing, Type};

use super::scene::Scene;

const MAX_DEPTH: usize = 3;
pub const WIDEST: i64 = 1000;
pub const MAX_LENGTH: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Domain {
    Among(Vec<Expr>),
    Bool,
    Number {
        least: i64,
        most: i64,
        has_fractions: bool,
    },
    /// Printable ASCII, or only the letters from one to another.
    Text {
        least: usize,
        only: Option<(char, char)>,
    },
    Bytes,
    List {
        item: Box<Domain>,
        least: usize,
    },
    Tuple(Vec<Domain>),
    /// With text for keys.
    Dict(Box<Domain>),
    Record(Vec<(String, Domain)>),
    OneOf(Vec<Domain>),
    /// One of the team's arbitraries or strategies, with values that it gave.
    Drawn {
        generator: Expr,
        values: Vec<Expr>,
    },
}

impl Domain {
    pub const WHOLE: Self = Self::Number { least: -WIDEST, most: WIDEST, has_fractions: false };
    pub const TEXT: Self = Self::Text { least: 0, only: None };

    pub fn list(item: Self) -> Self {
        Self::List { item: Box::new(item), least: 0 }
    }

    /// By its declared type; else by the values that it was `seen` to take; else by its use. `any` stands for what
    /// these leave open.
    pub fn of_param(scene: &Scene, param: &Param, seen: &[&Expr], any: &Self) -> Option<Self> {
        let of_type = |ty: &Type| Self::of_type(scene, ty, any, 0);
        match Self::of_values(seen, any) {
            _ if matches!(param.passing, Passing::Rest | Passing::KeywordRest) => None,
            _ if param.declared != Type::Unknown => of_type(&param.declared),
            None => of_type(&param.used_as),
            observed => observed,
        }
    }

    fn of_type(scene: &Scene, ty: &Type, any: &Self, depth: usize) -> Option<Self> {
        let inner = |ty: &Type| (depth < MAX_DEPTH).then(|| Self::of_type(scene, ty, any, depth + 1)).flatten();
        let record = |fields: &[precedent_corpus::source::Field]| {
            let needed = fields.iter().filter(|field| !field.optional);
            needed.map(|field| Some((field.name.clone(), inner(&field.ty)?))).collect::<Option<_>>().map(Self::Record)
        };
        Some(match scene.sources.expand(ty) {
            Type::Unknown if depth > 0 && matches!(any, Self::List { .. }) => return None,
            Type::Unknown => any.clone(),
            Type::Null => Self::Among(vec![Expr::Null]),
            Type::Literal(value) => Self::Among(vec![value]),
            Type::Bool => Self::Bool,
            Type::Int => Self::WHOLE,
            Type::Number => Self::Number { least: -WIDEST, most: WIDEST, has_fractions: true },
            Type::Text => Self::TEXT,
            Type::Bytes => Self::Bytes,
            Type::List(item) => Self::list(inner(&item)?),
            Type::Tuple(items) => Self::Tuple(items.iter().map(inner).collect::<Option<_>>()?),
            Type::Dict(key, value) if matches!(scene.sources.expand(&key), Type::Text | Type::Unknown) => {
                Self::Dict(Box::new(inner(&value)?))
            }
            Type::Record(fields) => record(&fields)?,
            Type::Shape(fields) if !scene.is_python() => record(&fields)?,
            Type::Union(members) => Self::union(members.iter().filter_map(inner))?,
            _ => return None,
        })
    }

    pub fn of_values(values: &[&Expr], any: &Self) -> Option<Self> {
        let of_parts = |parts: Vec<&Expr>| Self::of_values(&parts, any).unwrap_or_else(|| any.clone());
        let one = |value: &&Expr| {
            Some(match value {
                Expr::Bool(_) => Self::Bool,
                Expr::Int(_) | Expr::Float(_) => {
                    let has_fractions = values.iter().any(|value| matches!(value, Expr::Float(_)));
                    Self::Number { least: -WIDEST, most: WIDEST, has_fractions }
                }
                Expr::Text(_) => Self::TEXT,
                Expr::Bytes(_) => Self::Bytes,
                Expr::Seq(SeqKind::List, _) => Self::list(of_parts(
                    values.iter().filter(|it| matches!(it, Expr::Seq(..))).flat_map(|it| it.children()).collect(),
                )),
                Expr::Map(entries) => {
                    let field = |(key, value): &(Expr, Expr)| Some((key.as_text()?.into(), of_parts(vec![value])));
                    Self::Record(entries.iter().map(field).collect::<Option<_>>()?)
                }
                _ => return None,
            })
        };
        // Tests also pass what is wrong, so only the commonest kind counts.
        let found = values.iter().filter_map(one).collect_vec();
        found.iter().rev().max_by_key(|domain| found.iter().filter(|other| other == domain).count()).cloned()
    }

    fn union(members: impl Iterator<Item = Self>) -> Option<Self> {
        let (mut constants, mut others) = (Vec::new(), Vec::new());
        for member in members.unique() {
            if let Self::Among(values) = member { constants.extend(values) } else { others.push(member) }
        }
        others.extend((!constants.is_empty()).then_some(Self::Among(constants)));
        if others.len() > 1 { Some(Self::OneOf(others)) } else { others.pop() }
    }

    /// It favours small values and the ends of a range, and often gives one of `hints` or a neighbour of one.
    pub fn draw(&self, hints: &[Expr], rng: &mut Rng) -> Expr {
        let hint = rng.choice(hints).filter(|_| rng.u8(..3) == 0);
        let length = |least: usize, rng: &mut Rng| {
            let most = if rng.bool() { least + 3 } else { MAX_LENGTH };
            rng.usize(least..=most)
        };
        match (self, hint) {
            (Self::Among(values) | Self::Drawn { values, .. }, _) => values[rng.usize(..values.len())].clone(),
            (Self::Bool, _) => Expr::Bool(rng.bool()),
            (Self::Number { .. }, Some(Expr::Int(near))) => Expr::Int(near.saturating_add(rng.i64(-1..=1))),
            (&Self::Number { least, most, has_fractions }, _) => {
                let whole = match rng.u8(..16) {
                    0 => least,
                    1 => most,
                    2..8 => rng.i64(-12..=12).clamp(least, most),
                    8..11 => rng.i64(least.max(-130)..=most.min(130)),
                    _ => rng.i64(least..=most),
                };
                if has_fractions && rng.u8(..4) == 0 {
                    Expr::Float(Float(whole as f64 + 0.5))
                } else {
                    Expr::Int(whole)
                }
            }
            (Self::Text { .. }, Some(text @ Expr::Text(_))) => text.clone(),
            (&Self::Text { least, only }, _) => {
                let is_wordy = rng.bool();
                let letter = |rng: &mut Rng| match (rng.u8(..8), only) {
                    (_, Some((first, last))) => rng.char(first..=last),
                    (0, _) => ' ',
                    (1, _) => rng.uppercase(),
                    (2, _) => rng.digit(10),
                    (3..7, _) if is_wordy => rng.lowercase(),
                    _ => rng.char(' '..='~'),
                };
                Expr::Text((0..length(least, rng)).map(|_| letter(rng)).collect())
            }
            (Self::Bytes, _) => Expr::Bytes((0..length(0, rng)).map(|_| rng.u8(..)).collect()),
            (Self::List { item, least }, _) => {
                Expr::list((0..length(*least, rng)).map(|_| item.draw(hints, rng)).collect())
            }
            (Self::Tuple(items), _) => {
                Expr::Seq(SeqKind::Tuple, items.iter().map(|item| item.draw(hints, rng)).collect())
            }
            (Self::Dict(value), _) => {
                let keys = (0..rng.usize(..4)).map(|_| Expr::text(rng.char('a'..='e'))).unique().collect_vec();
                Expr::Map(keys.into_iter().map(|key| (key, value.draw(hints, rng))).collect())
            }
            (Self::Record(fields), _) => {
                Expr::Map(fields.iter().map(|(name, field)| (Expr::text(name), field.draw(hints, rng))).collect())
            }
            (Self::OneOf(members), _) => members[rng.usize(..members.len())].draw(hints, rng),
        }
    }
}

/// A call with these parameters' values. Python's go by name where one before them is left out, or they must.
pub fn call<'p>(function: &Function, callee: &Expr, args: impl IntoIterator<Item = (&'p Param, Expr)>) -> Expr {
    let arg = |(position, (param, value)): (usize, (&Param, Expr))| {
        let is_named = param.passing == Passing::Keyword || function.params[position] != *param;
        Arg { keyword: is_named.then(|| param.name.clone()), value }
    };
    Expr::Call(Box::new(callee.clone()), args.into_iter().enumerate().map(arg).collect())
}
