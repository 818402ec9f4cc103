//! Finds the values that a reader would stumble over, and plain ones that might serve in their place.

use std::collections::HashMap;

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step, ValueKind};
use precedent_corpus::source::Type;
use precedent_corpus::text::is_among;

use super::doubles::plain_spy;
use super::edits::Edit;
use super::literals::tokens;
use super::slots::{self, Slot};
use super::types::Want;
use super::{Proposer, is_spy, plausible};
use crate::generate::draft::Draft;
use crate::generate::names::is_identifier;

const SMALL: std::ops::RangeInclusive<i64> = 1..=12;
const FILLERS: [&str; 4] = ["a", "b", "alpha", "beta"];
/// One of the team's strings is cut only if it is longer.
const LONG_TEXT: usize = 70;
const SHORT_TEXT: usize = 24;
const CUTS_PER_TEXT: usize = 12;
/// Tests that spell an object with so many entries should agree in those that do not matter.
const LARGE_RECORD: usize = 4;

/// For each key of large objects, the value that most tests give it.
pub type Usual = HashMap<Expr, Expr>;

pub fn usual<'d>(drafts: impl Iterator<Item = &'d Draft>) -> Usual {
    let mut entries = Vec::new();
    for step in drafts.flat_map(|draft| &draft.steps) {
        step.walk(&mut |expr| match expr {
            Expr::Map(own) if own.len() >= LARGE_RECORD => {
                entries.extend(own.iter().filter(|(_, value)| is_data(value)))
            }
            _ => {}
        });
    }
    let counts = entries.iter().copied().counts();
    entries.iter().rev().sorted_by_key(|entry| counts[**entry]).map(|entry| (*entry).clone()).collect()
}

fn is_data(value: &Expr) -> bool {
    value.is_literal() || slots::is_date(value)
}

impl Proposer<'_> {
    /// Each value as it stood in the team's test that the draft came from, or else one that suits its name.
    pub fn plainer_values(&self, draft: &Draft, usual: &Usual) -> Vec<Edit> {
        let steps = &draft.steps;
        let (inputs, mut edits) = (slots::inputs(steps), Vec::new());
        let present = inputs.iter().map(|slot| slot.get(steps)).collect_vec();
        for (slot, &value) in inputs.iter().zip(&present) {
            match draft.model.as_deref().and_then(|model| original(model, steps, slot)) {
                Some(original) if original == value && value.size() == 1 && !is_long(value) => continue,
                Some(original) if original != value && original.size() <= value.size() => {
                    edits.push(Edit::Replace(slot.clone(), original.clone()));
                }
                _ => {}
            }
            let want = self.types.want(steps, slot);
            let swaps = self.alternatives(value, &want).into_iter().filter(|new| !present.contains(&new));
            edits.extend(swaps.take(2).map(|new| Edit::Swap(value.clone(), new)));
            edits.extend(self.replacements(value, &want).into_iter().map(|new| Edit::Replace(slot.clone(), new)));
            let is_item = !slot.is_argument(steps) && !slot.is_named(steps);
            if is_item && want.ty == Type::Unknown && matches!(value.kind(), ValueKind::List | ValueKind::Object) {
                edits.extend([1, 0].map(|number| Edit::Replace(slot.clone(), Expr::Int(number))));
            }
            let Expr::Map(entries) = value else { continue };
            for (at, (key, own)) in entries.iter().enumerate() {
                let common =
                    usual.get(key).filter(|common| entries.len() >= LARGE_RECORD && is_data(own) && *common != own);
                edits.extend(common.map(|common| Edit::Replace(slot.child(2 * at + 1), common.clone())));
                let is_odd = matches!(key, Expr::Text(key) if !is_identifier(key) && !self.pools.is_the_teams(key));
                let free =
                    ["key", "other"].map(Expr::text).into_iter().find(|new| entries.iter().all(|(key, _)| key != new));
                edits.extend(free.filter(|_| is_odd).map(|new| Edit::Swap(key.clone(), new)));
            }
        }
        edits
    }

    /// The short literals that the team passes under this name.
    fn team_values(&self, want: &Want) -> Vec<&Expr> {
        let values = self.pools.named(&want.name).iter().map(|recipe| &recipe.value);
        values.filter(|value| value.size() == 1 && value.is_literal() && self.types.fits(value, &want.ty)).collect()
    }

    /// Values of the same kind, unless this one is plain already.
    fn alternatives(&self, value: &Expr, want: &Want) -> Vec<Expr> {
        let team = self.team_values(want);
        let made_up = match value {
            _ if team.contains(&value) || self.types.options(&want.ty).contains(&Type::Literal(value.clone())) => {
                return Vec::new();
            }
            Expr::Int(number) if !SMALL.contains(number) => vec![Expr::Int(2), Expr::Int(3)],
            Expr::Text(text) => match plausible::suggested(&want.name) {
                Some(texts) if !texts.contains(&text.as_str()) => texts.iter().copied().map(Expr::text).collect(),
                None if !FILLERS.contains(&text.as_str()) && (text.len() < 4 || !self.pools.is_the_teams(text)) => {
                    FILLERS.map(Expr::text).into()
                }
                _ => return Vec::new(),
            },
            _ => return Vec::new(),
        };
        let is_plain = |other: &&Expr| match other {
            Expr::Text(text) => (1..=SHORT_TEXT).contains(&text.len()),
            other => matches!(other, Expr::Int(1..)),
        };
        let own = team.into_iter().filter(is_plain).find(|other| other.kind() == value.kind());
        own.cloned()
            .into_iter()
            .chain(made_up)
            .filter(|new| !want.is_declared || self.types.fits(new, &want.ty))
            .collect()
    }

    /// A shorter text, a callback that does nothing, or a value of the kind that belongs here.
    fn replacements(&self, value: &Expr, want: &Want) -> Vec<Expr> {
        let mut found = Vec::from_iter(self.of_right_kind(value, want));
        match value {
            Expr::Text(text) if is_long(value) || (text.len() > 3 && !self.pools.is_familiar(text)) => {
                // The team's own text stays in its grammar only if it loses whole statements.
                let parts = match self.pools.is_the_teams(text) {
                    true => text.split_inclusive(['\n', ';']).collect(),
                    false => tokens(text),
                };
                let on_one_line = text.split_whitespace().join(" ");
                let shorter = without_parts(&parts).map(|parts| parts.concat().trim().to_owned());
                let shorter = shorter.flat_map(|cut| [cut.split_whitespace().join(" "), cut]).chain([on_one_line]);
                let shorter = shorter.filter(|other| !other.is_empty() && other != text).unique().map(Expr::Text);
                found.extend(shorter.filter(|other| self.types.fits(other, &want.ty)).take(CUTS_PER_TEXT));
            }
            Expr::Seq(kind, items) if slots::is_backwards(value) => {
                found.push(Expr::Seq(*kind, items.iter().rev().cloned().collect()))
            }
            Expr::Code { .. } if value.is_function() && self.scene.plain.expr(value).contains('\n') => {
                found.extend(plain_spy(self.scene))
            }
            _ => {}
        }
        found
    }

    fn of_right_kind(&self, value: &Expr, want: &Want) -> Option<Expr> {
        let is_open = want.ty == Type::Unknown && want.usage == Type::Unknown;
        let is_suspect = if value.is_literal() {
            is_open || !want.is_declared || !self.types.fits(value, &want.ty)
        } else {
            is_open && value.kind() == ValueKind::Recipe && !is_spy(value)
        };
        let team = self.team_values(want).into_iter().filter(|other| other.kind() != ValueKind::Nothing).collect_vec();
        if want.name.is_empty() || !is_suspect || team.iter().any(|other| other.kind() == value.kind()) {
            return None;
        }
        let by_type = self
            .types
            .options(&want.ty)
            .into_iter()
            .chain(plausible::type_of(&want.name))
            .find(|ty| *ty != Type::Unknown);
        let plain = match by_type {
            Some(Type::Bool) => Expr::Bool(true),
            Some(Type::Int | Type::Number) => Expr::Int(2),
            Some(Type::Text) => Expr::text(plausible::texts(&want.name)[0]),
            Some(Type::Literal(literal)) => literal,
            Some(Type::Function { .. }) if value.is_literal() => plain_spy(self.scene)?,
            Some(Type::Dict(..) | Type::Record(_) | Type::Shape(_)) if !want.is_declared => Expr::Map(Vec::new()),
            None if !value.is_literal() && is_among("item elem element value val key x", &want.name) => {
                Expr::text(FILLERS[0])
            }
            None if value.size() == 1 && value.is_literal() => (*team.first()?).clone(),
            _ => return None,
        };
        (plain.kind() != value.kind()).then_some(plain)
    }
}

fn is_long(value: &Expr) -> bool {
    matches!(value, Expr::Text(text) if text.len() > LONG_TEXT)
}

/// What stood at this place in the team's test, if the step is still much as it was there.
fn original<'m>(model: &'m [Step], steps: &[Step], slot: &Slot) -> Option<&'m Expr> {
    let callee = |step: &Step| match step.exprs()[0].unawaited() {
        Expr::Call(callee, _) | Expr::New(callee, _) => Some((**callee).clone()),
        _ => None,
    };
    let own = &steps[slot.step];
    let is_alike = |step: &&Step| step.bound_name() == own.bound_name() && callee(step) == callee(own);
    slot.counterpart(steps, model.iter().filter(is_alike).exactly_one().ok()?)
}

/// The items without one half, one quarter, and so on down to one item.
fn without_parts<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let lengths =
        std::iter::successors(Some(items.len().div_ceil(2).max(1)), |&length| (length > 1).then(|| length.div_ceil(2)));
    let cuts = lengths.flat_map(move |length| {
        (0..items.len()).step_by(length).map(move |from| from..(from + length).min(items.len()))
    });
    cuts.map(|cut| [&items[..cut.start], &items[cut.end..]].concat())
}
