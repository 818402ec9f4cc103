//! Lists the drafts that differ from one in a single telling way, which chance would take long to find.

use std::hash::Hash;

use itertools::Itertools;
use precedent_corpus::case::Expr;
use precedent_corpus::source::Type;

use super::doubles::{give_result, is_spy};
use super::held::Callable;
use super::slots::{self, Slot};
use super::types::{Want, fields};
use super::vary::open_parameters;
use super::{Proposer, plausible};
use crate::generate::draft::{Builder, Draft, Typing};
use crate::generate::search::{Entry, fingerprint};

const MAX_CALLS: usize = 24;
const MAX_CHANGES: usize = 44;
const MAX_WORD: usize = 8;
const MAX_OPTIONS: usize = 6;

type Occasion = fn(&mut Proposer, &mut Draft) -> Option<()>;

impl Proposer<'_> {
    pub fn neighbours(&mut self, entry: &Entry) -> Vec<Draft> {
        let (parent, held, waits) = (&entry.draft, &entry.held, entry.waits());
        let end = parent.steps.len();
        let mut callables = self.callables(parent, held, end);
        // One function may return another closure on each of its paths.
        let path =
            |callable: &Callable| matches!(callable, Callable::Function(Expr::Var(_), _)).then_some(&entry.sites);
        callables.retain(|callable| self.is_novel(parent, (callable.name(), path(callable)), 4));
        let mut calls = callables.iter().flat_map(|callable| self.with_impostors(parent, callable)).collect_vec();
        for callable in self.rng.choose_multiple(&callables, MAX_CALLS) {
            for is_aligned in [true, false].into_iter().take(if callables.len() < MAX_CALLS / 2 { 2 } else { 1 }) {
                self.is_aligned = is_aligned;
                let mut child = parent.child();
                child.leave_pattern();
                calls.extend(self.use_callable(&mut child, callable, end).map(|()| child));
            }
        }
        self.is_aligned = false;
        let mut changes = self.with_more_arguments(parent);
        for slot in slots::inputs(&parent.steps) {
            changes.extend(self.with_other_values(parent, &slot));
        }
        let mut found = self.rng.choose_multiple(changes, MAX_CHANGES);
        found.extend(self.with_longer_text(parent));
        found.extend(self.with_other_kinds(parent));
        found.extend(self.with_answers(parent));
        found.extend(self.with_readers(entry));
        found.extend(calls);
        found.extend(self.with_errors(parent, &entry.sites));
        // Most of these apply to few modules, and then to few drafts.
        let occasions: [(usize, Occasion); 9] = [
            (8, |this, draft| this.fire_event(draft)),
            (3, |this, draft| this.dispatch_event(draft)),
            (2, |this, draft| this.vary_variable(draft)),
            (2, |this, draft| this.vary_machine(draft)),
            (4, |this, draft| this.add_file(draft)),
            (3, |this, draft| this.change_input_later(draft)),
            (2, |this, draft| this.repeat(draft, draft.steps.len() - 1)),
            (2, |this, draft| this.repeat_in_loop(draft, draft.steps.len() - 1)),
            (if waits { 3 } else { 0 }, |this, draft| this.drive_timers(draft)),
        ];
        for occasion in occasions.into_iter().flat_map(|(times, occasion)| std::iter::repeat_n(occasion, times)) {
            let mut child = parent.child();
            child.leave_pattern();
            found.extend(occasion(self, &mut child).map(|()| child));
        }
        found.iter_mut().for_each(Draft::prune);
        found.retain(Draft::is_well_formed);
        found
    }

    /// Whether a change has been tried fewer than `times` on drafts with this action. Drafts of one function are
    /// much alike, and would spend the search on the same changes.
    pub(super) fn is_novel(&mut self, parent: &Draft, change: impl Hash, times: usize) -> bool {
        let action = parent.steps.last().and_then(|action| match action.exprs()[0].unawaited() {
            Expr::Call(callee, _) => callee.last_name(),
            _ => None,
        });
        let count = self.changes.entry(fingerprint((parent.subject, action, change))).or_default();
        *count += 1;
        *count <= times
    }

    fn with_more_arguments(&mut self, parent: &Draft) -> Vec<Draft> {
        let mut found = Vec::new();
        for slot in slots::find(&parent.steps, &|expr, _| matches!(expr, Expr::Call(..) | Expr::New(..))) {
            let (Expr::Call(callee, args) | Expr::New(callee, args)) = slot.get(&parent.steps) else { continue };
            let Some(signature) = self.types.signature(callee, &parent.steps) else { continue };
            let open = self.rng.choose_multiple(open_parameters(&signature.params, args), MAX_OPTIONS);
            for (keyword, want) in open {
                if !self.is_novel(parent, &want.name, 3) {
                    continue;
                }
                let mut child = parent.child();
                self.add_argument(&mut child, &slot, keyword, &want);
                found.push(child);
            }
        }
        found
    }

    /// Its empty form, its absence, each other kind that its type allows, and each field that it lacks or could lack.
    fn with_other_values(&mut self, parent: &Draft, slot: &Slot) -> Vec<Draft> {
        let (value, want) = (slot.get(&parent.steps), self.types.want(&parent.steps, slot));
        if want.name.is_empty() || !self.is_novel(parent, (&want.name, value.kind()), 2) {
            return Vec::new();
        }
        let mut plain = match value {
            Expr::Bool(value) => vec![Expr::Bool(!value)],
            Expr::Int(_) => vec![Expr::Int(0), Expr::Int(-1)],
            Expr::Text(_) => vec![Expr::text("")],
            Expr::Seq(kind, _) => vec![Expr::Seq(*kind, Vec::new())],
            _ => Vec::new(),
        };
        plain.extend([Expr::Null, self.nothing()].into_iter().dedup());
        let takes_any = !want.is_declared || self.types.options(&want.ty).contains(&Type::Unknown);
        plain.extend(self.types.sentinels.iter().filter(|_| takes_any && slot.step + 1 == parent.steps.len()).cloned());
        plain.retain(|other| other != value && (!want.is_declared || self.types.fits(other, &want.ty)));
        if is_spy(value) && value.children().len() == 1 && !(want.is_declared && self.scene.is_typescript()) {
            plain.extend(
                [Expr::text("alpha"), Expr::Bool(true)]
                    .into_iter()
                    .filter_map(|result| give_result(self.scene, value, result)),
            );
        }
        let mut found = plain.into_iter().map(|other| slot.with(parent, other)).collect_vec();
        if !want.is_declared {
            found.iter_mut().for_each(|draft| draft.typing = draft.typing.max(Typing::Guessed));
        }

        let options = [&want.ty, &want.usage].into_iter().flat_map(|ty| self.types.options(ty)).collect_vec();
        let others =
            options.iter().filter(|ty| **ty != Type::Unknown && !ty.is_nothing() && !self.types.fits(value, ty));
        for ty in self.rng.choose_multiple(
            others.filter(|ty| {
                !want.is_declared || self.types.options(&want.ty).iter().any(|own| own == *ty || *own == Type::Unknown)
            }),
            MAX_OPTIONS,
        ) {
            found.push(self.changed(parent, slot, |this, builder| {
                this.built(builder, &Want { ty: ty.clone(), ..want.clone() }, slot.depth())
            }));
        }
        let Expr::Map(entries) = value else { return found };
        for field in options.iter().flat_map(fields).unique_by(|field| &field.name) {
            let mut entries = entries.clone();
            match entries.iter().position(|(key, _)| *key == Expr::text(&field.name)) {
                Some(at) if field.optional || !want.is_declared => {
                    entries.remove(at);
                    found.push(slot.with(parent, Expr::Map(entries)));
                }
                Some(_) => {}
                None => found.push(self.changed(parent, slot, |this, builder| {
                    let value = this.value(builder, &want.part(&field.name, &field.ty), slot.depth() + 1);
                    entries.push((Expr::text(&field.name), value));
                    Expr::Map(entries)
                })),
            }
        }
        found
    }

    /// Each kind of value for the action's parameters that take anything, and the same one for all of them.
    pub fn with_other_kinds(&mut self, parent: &Draft) -> Vec<Draft> {
        let steps = &parent.steps;
        let mut open = slots::inputs(steps).into_iter().map(|slot| (self.types.want(steps, &slot), slot)).collect_vec();
        open.retain(|(want, slot)| {
            let is_any = self.types.options(&want.ty).contains(&Type::Unknown);
            slot.step + 1 == steps.len()
                && slot.depth() == 0
                && is_any
                && !want.name.is_empty()
                && plausible::type_of(&want.name).is_none()
        });
        open.truncate(2);
        if open.is_empty() || parent.subject.is_none() || !self.is_novel(parent, "kinds", 1) {
            return Vec::new();
        }
        let record = |entries: &[(&str, Expr)]| {
            Expr::Map(entries.iter().map(|(key, value)| (Expr::text(*key), value.clone())).collect())
        };
        let (one, two) = (Expr::Int(1), Expr::Int(2));
        let data = [
            record(&[("b", one.clone()), ("a", two.clone())]),
            record(&[("a", record(&[("b", one.clone())])), ("c", self.nothing())]),
            Expr::list(vec![one.clone(), record(&[("a", two.clone())])]),
            Expr::list(vec![record(&[("b", one), ("a", two)])]),
            Expr::Bool(true),
        ];
        let with = |values: &[&Expr]| {
            let mut child = open
                .iter()
                .zip(values)
                .fold(parent.clone(), |child, ((_, slot), value)| slot.with(&child, (*value).clone()));
            child.typing = Typing::Guessed.max(child.typing);
            child
        };
        let mut found = data.iter().chain(&self.oddities()).map(|value| with(&[value])).collect_vec();
        found.extend(
            data[..3]
                .iter()
                .cartesian_product(&data[..3])
                .filter(|_| open.len() > 1)
                .map(|(left, right)| with(&[left, right])),
        );
        found
    }

    /// Where a text reads like an expression of some language, the forms that such languages allow.
    fn with_longer_text(&mut self, parent: &Draft) -> Vec<Draft> {
        let texts = slots::find(&parent.steps, &|expr, is_input| {
            is_input && matches!(expr, Expr::Text(text) if text.trim().contains(' '))
        });
        let Some(slot) = self.rng.choice(texts) else { return Vec::new() };
        let Expr::Text(text) = slot.get(&parent.steps) else { return Vec::new() };
        let words = self.focus.iter().filter_map(|constant| match constant {
            Expr::Text(word) if (1..=MAX_WORD).contains(&word.len()) => Some(word),
            _ => None,
        });
        let words = self.rng.choose_multiple(words, MAX_OPTIONS);
        let joined = words.iter().flat_map(|word| [format!("{text} {word} {text}"), format!("{word} {text}")]);
        let others = [format!("({text})"), text.split(' ').rev().join(" ")];
        joined.chain(others).map(|text| slot.with(parent, Expr::Text(text))).collect()
    }

    fn changed(&mut self, parent: &Draft, slot: &Slot, make: impl FnOnce(&mut Self, &mut Builder) -> Expr) -> Draft {
        let mut builder = Builder::before(parent, slot.step);
        let mut child = slot.with(parent, make(self, &mut builder));
        builder.insert(&mut child);
        child
    }
}
