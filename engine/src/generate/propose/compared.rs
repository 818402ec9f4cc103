//! Uses what the code compared: where one side came from an input, the other side is put in its place.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Float};

use super::literals::tokens;
use super::{Proposer, slots};
use crate::generate::draft::{Draft, code};
use crate::generate::observe::in_local_time;
use crate::generate::scene::Scene;
use crate::runner::{Compared, Value};

const DRAFTS_PER_RUN: usize = 24;
const MAX_LENGTH: i64 = 12;
const MAX_GROWN: i64 = 10_000;
const MAX_CONSTANTS: usize = 2000;

impl Proposer<'_> {
    pub fn meet_comparisons(&mut self, draft: &Draft, compared: &[Compared]) -> Vec<Draft> {
        let pairs = compared.iter().flat_map(|pair| [(&pair.left, &pair.right), (&pair.right, &pair.left)]);
        let pairs = pairs.filter(|(own, other)| own != other || matches!(own, Value::Int(_))).unique().collect_vec();
        for (value, _) in &pairs {
            match value {
                Value::Text(text) if text.len() <= 24 && self.pools.constants.len() < MAX_CONSTANTS => {
                    self.pools.constants.insert(Expr::text(text));
                }
                _ => {}
            }
        }
        let mut changes = Vec::new();
        for slot in slots::inputs(&draft.steps) {
            let value = slot.get(&draft.steps);
            let recounted = pairs.iter().flat_map(|(own, other)| recounted(value, own, other, &self.focus));
            let grown = pairs.iter().flat_map(|(own, other)| grown(self.scene, value, own, other));
            let replacements = pairs
                .iter()
                .flat_map(|(own, other)| replacements(value, own, other))
                .chain(recounted)
                .chain(grown)
                .unique();
            changes.extend(replacements.filter(|other| other != value).map(|other| (slot.clone(), other)));
        }
        self.rng.shuffle(&mut changes);
        let fitting = changes.into_iter().filter(|(slot, value)| {
            let want = self.types.want(&draft.steps, slot);
            !want.is_declared || matches!(value, Expr::Code { .. }) || self.types.fits(value, &want.ty)
        });
        fitting.take(DRAFTS_PER_RUN).map(|(slot, value)| slot.with(draft, value)).collect()
    }
}

/// What could stand for `input`, if it is where `own` came from.
fn replacements(input: &Expr, own: &Value, other: &Value) -> Vec<Expr> {
    let around = |number: i64| [number, number.saturating_add(1), number.saturating_sub(1)];
    let lengths = |number: i64| {
        around(number).into_iter().filter(|length| (0..=MAX_LENGTH).contains(length)).map(|length| length as usize)
    };
    match (input, own, other) {
        (Expr::Int(input), Value::Int(own), Value::Int(other)) if input == own => around(*other).map(Expr::Int).into(),
        (Expr::Int(input), Value::Int(own), Value::Float(other)) if input == own => vec![Expr::Float(*other)],
        (Expr::Float(input), Value::Float(own), Value::Int(other)) if input == own => {
            around(*other).map(Expr::Int).into()
        }
        (Expr::Float(input), Value::Float(own), Value::Float(Float(other))) if input == own => {
            vec![Expr::Float(Float(*other))]
        }
        (Expr::Text(input), Value::Text(own), Value::Int(other)) if input == own => vec![Expr::Int(*other)],
        (Expr::Int(input), Value::Int(own), Value::Text(other)) if input == own => vec![Expr::text(other)],
        (Expr::Text(input), Value::Text(own), Value::Text(other)) if input.eq_ignore_ascii_case(own) => {
            vec![Expr::text(other), Expr::Text(format!("{other}{input}")), Expr::Text(format!("{input}{other}"))]
        }
        (Expr::Text(input), Value::Text(own), Value::Text(other)) => replace_tokens(input, own, other),
        (Expr::Text(input), Value::Int(own), Value::Int(other)) if input.chars().count() as i64 == *own => {
            lengths(*other)
                .map(|length| Expr::Text(input.chars().chain(std::iter::repeat('a')).take(length).collect()))
                .collect()
        }
        (Expr::Text(input), Value::Int(own), Value::Int(other)) => {
            replace_tokens(input, &own.to_string(), &other.to_string())
        }
        (Expr::Seq(kind, items), Value::Int(own), Value::Int(other)) if items.len() as i64 == *own => lengths(*other)
            .map(|length| Expr::Seq(*kind, items.iter().cycle().take(length).cloned().collect()))
            .collect(),
        (Expr::New(..), Value::Date(Some(own)), Value::Date(Some(other)))
            if local_date(own).as_ref() == Some(input) =>
        {
            local_date(other).into_iter().collect()
        }
        (Expr::Map(entries), Value::Text(own), Value::Text(other)) => {
            let at = entries.iter().position(|(key, _)| *key == Expr::text(own));
            let renamed = at.filter(|_| entries.iter().all(|(key, _)| *key != Expr::text(other))).map(|at| {
                let mut entries = entries.clone();
                entries[at].0 = Expr::text(other);
                Expr::Map(entries)
            });
            renamed.into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn local_date(iso: &str) -> Option<Expr> {
    in_local_time(&Expr::global("Date").construct([Expr::text(iso)]))
}

/// Where a length fell short of a large limit, a list or a text that passes it.
fn grown(scene: &Scene, input: &Expr, own: &Value, other: &Value) -> Vec<Expr> {
    let (Value::Int(own), Value::Int(limit @ MAX_LENGTH..=MAX_GROWN)) = (own, other) else { return Vec::new() };
    let (length, template) = match (input, scene.is_python()) {
        (Expr::Seq(_, items), true) => (items.len(), "list(range(§))"),
        (Expr::Seq(_, items), false) => (items.len(), "Array.from({ length: § }, (_, i) => i)"),
        (Expr::Text(text), true) => (text.len(), "\"a\" * §"),
        (Expr::Text(text), false) => (text.len(), "'a'.repeat(§)"),
        _ => return Vec::new(),
    };
    let lengths = [*limit, limit + 1, limit * 10].into_iter().filter(|_| own.abs_diff(length as i64) <= 1);
    lengths.map(|length| code(template, [Expr::Int(length)])).collect()
}

/// Where the code may have counted a separator or the parts between, the text with as many parts as it wanted.
fn recounted(input: &Expr, own: &Value, other: &Value, constants: &[Expr]) -> Vec<Expr> {
    let (Expr::Text(input), Value::Int(own), Value::Int(other @ 0..=MAX_LENGTH)) = (input, own, other) else {
        return Vec::new();
    };
    let with_parts = |constant: &Expr| {
        let Expr::Text(mark) = constant else { return None };
        let count = (mark.len() == 1 && !mark.contains(char::is_alphanumeric)).then(|| input.matches(mark).count())?;
        let more = usize::try_from(other - own).ok().filter(|_| [count, count + 1].contains(&(*own as usize)))?;
        let end = input.rfind('.').filter(|_| mark != ".").unwrap_or(input.len());
        let head = if end == 0 { "a" } else { &input[..end] };
        Some(Expr::Text(format!("{head}{}{}", format!("{mark}1").repeat(more), &input[end..])))
    };
    constants.iter().filter_map(with_parts).collect()
}

fn replace_tokens(input: &str, own: &str, other: &str) -> Vec<Expr> {
    if own.trim().is_empty() || own.len() > input.len() {
        return Vec::new();
    }
    let (parts, sought) = (tokens(input), tokens(own));
    let matches = |window: &[&str]| window.iter().zip(&sought).all(|(left, right)| left.eq_ignore_ascii_case(right));
    let found = parts.windows(sought.len()).position(matches);
    found
        .map(|at| Expr::Text([parts[..at].concat(), other.into(), parts[at + sought.len()..].concat()].concat()))
        .into_iter()
        .collect()
}
