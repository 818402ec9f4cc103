//! Edits that make a draft smaller or plainer. Those of one draft can be applied together.

use std::cmp::Reverse;

use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr, Step};
use precedent_corpus::source::Passing;

use super::slots::{self, Slot};
use super::statements::{drop_statement, needless_statements};
use super::{Proposer, is_spy};
use crate::generate::carve::is_stubbed;
use crate::generate::draft::Draft;
use crate::generate::search::fingerprint;

/// A longer collection is first tried without each half.
const FEW_PARTS: usize = 5;
const MAX_PARTS: usize = 12;

#[derive(Debug, Clone, Hash)]
pub enum Edit {
    DropSteps(Vec<usize>),
    /// An item, an entry, an argument, or a statement of a function.
    DropPart(Slot, usize),
    Replace(Slot, Expr),
    /// Among all the inputs, so that those which were equal stay so.
    Swap(Expr, Expr),
}

impl Edit {
    /// Stands for what it changes, wherever other edits have moved that.
    pub fn key(&self, draft: &Draft) -> u64 {
        match self {
            Self::DropSteps(steps) => fingerprint(steps.iter().map(|&at| &draft.steps[at]).collect_vec()),
            Self::DropPart(slot, at) => fingerprint((slot.get(&draft.steps), at)),
            Self::Replace(slot, value) => fingerprint((slot.get(&draft.steps), value)),
            Self::Swap(..) => fingerprint(self),
        }
    }

    /// Whether only one of the two can be applied.
    pub fn rivals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Replace(slot, _), Self::Replace(other, _)) => slot == other,
            (Self::Swap(old, new), Self::Swap(other_old, other_new)) => old == other_old || new == other_new,
            _ => false,
        }
    }
}

/// `None` where a variable would be left unbound.
pub fn edited(draft: &Draft, edits: &[Edit]) -> Option<Draft> {
    let keeps_origin = draft.origin.keeps_values() && edits.iter().all(|edit| matches!(edit, Edit::DropSteps(_)));
    let mut child = if keeps_origin { draft.clone() } else { draft.child() };
    let placed = edits.iter().filter_map(|edit| match edit {
        Edit::DropPart(slot, at) => Some((slot, Some(*at), edit)),
        Edit::Replace(slot, _) => Some((slot, None, edit)),
        _ => None,
    });
    // From the last and innermost place, so that no edit moves another's.
    for (slot, _, edit) in placed.sorted_by_key(|(slot, at, _)| Reverse((*slot, *at))) {
        match edit {
            Edit::DropPart(_, at) => drop_part(slot.get_mut(&mut child.steps), *at),
            Edit::Replace(_, value) => slot.get_mut(&mut child.steps).clone_from(value),
            _ => {}
        }
    }
    let mut swap = |expr: &mut Expr| {
        let new = edits
            .iter()
            .find_map(|edit| if let Edit::Swap(old, new) = edit { (old == expr).then_some(new) } else { None });
        new.into_iter().for_each(|new| expr.clone_from(new));
    };
    for slot in slots::inputs(&child.steps) {
        match slot.get_mut(&mut child.steps) {
            Expr::Map(entries) => entries.iter_mut().for_each(|(key, _)| swap(key)),
            value if value.children().is_empty() => swap(value),
            _ => {}
        }
    }
    child.looks.iter_mut().for_each(|look| look.actual.rewrite(&mut swap));
    let dropped = edits.iter().flat_map(|edit| if let Edit::DropSteps(steps) = edit { &steps[..] } else { &[] });
    dropped.sorted().rev().dedup().for_each(|&at| drop(child.steps.remove(at)));
    // What only a part that is gone needed goes with it.
    for at in (0..child.steps.len() - 1).rev() {
        let is_used =
            |steps: &[Step], name: &str| steps.iter().any(|step| step.uses(name) && step.bound_name() != Some(name));
        if child.steps[at].bound_name().is_some_and(|name| is_used(&draft.steps, name) && !is_used(&child.steps, name))
        {
            child.steps.remove(at);
        }
    }
    child.prune();
    child.is_well_formed().then_some(child)
}

fn is_conversion(callee: &Expr) -> bool {
    ["list", "tuple", "bool"].into_iter().any(|name| *callee == Expr::global(name))
}

fn drop_part(whole: &mut Expr, at: usize) {
    match whole {
        Expr::Seq(_, items) => drop(items.remove(at)),
        Expr::Map(entries) => drop(entries.remove(at)),
        Expr::Call(_, args) | Expr::New(_, args) => drop(args.remove(at)),
        Expr::Code { pieces, .. } => drop_statement(pieces, at),
        _ => {}
    }
}

impl Proposer<'_> {
    /// Each step of the set-up, with those that need it.
    pub fn step_cuts(&self, draft: &Draft) -> Vec<Edit> {
        let with_users = |first: usize| {
            let mut cut = vec![first];
            for (at, step) in draft.steps.iter().enumerate().skip(first + 1) {
                let mut names = cut.iter().filter_map(|&gone| draft.steps[gone].bound_name());
                if names.any(|name| step.uses(name)) {
                    cut.push(at);
                }
            }
            (cut.last() != Some(&(draft.steps.len() - 1))).then_some(Edit::DropSteps(cut))
        };
        (0..draft.steps.len()).filter(|_| !is_stubbed(draft)).filter_map(with_users).collect()
    }

    /// Each part that the declared types let a value or a call do without.
    pub fn part_cuts(&self, draft: &Draft) -> Vec<Edit> {
        let steps = &draft.steps;
        let has_parts =
            |expr: &Expr, is_input| is_input || matches!(expr, Expr::Call(..) | Expr::New(..) | Expr::Code { .. });
        let mut edits = Vec::new();
        for slot in slots::find(steps, &has_parts).into_iter().filter(|_| !is_stubbed(draft)) {
            let value = slot.get(steps);
            let parts = match value {
                Expr::Seq(kind, items) if !self.types.has_fixed_length(&self.types.want(steps, &slot)) => {
                    let halves = items.chunks(items.len().div_ceil(2).max(1)).filter(|_| items.len() > FEW_PARTS);
                    edits.extend(halves.map(|half| Edit::Replace(slot.clone(), Expr::Seq(*kind, half.into()))));
                    // An empty list would be taken for the point of the test.
                    (0..items.len()).filter(|_| items.len() > 1).collect_vec()
                }
                Expr::Map(entries) => {
                    let want = self.types.want(steps, &slot);
                    // TypeScript lets nothing assign to a key that the object was not made with.
                    let is_assigned = |key: &Expr| {
                        steps.iter().any(
                            |step| matches!(step, Step::Assign { target, .. } if target.last_name() == key.as_text()),
                        )
                    };
                    (0..entries.len())
                        .filter(|&at| !self.types.requires(&want, &entries[at].0) && !is_assigned(&entries[at].0))
                        .collect()
                }
                Expr::Call(callee, args)
                    if is_spy(value) && matches!(callee.last_name(), Some("fn" | "spy" | "Mock")) =>
                {
                    // Without it a mock gives another mock, which passes for anything.
                    (0..args.len()).filter(|&at| args[at].keyword.as_deref() != Some("return_value")).collect()
                }
                // `list(f())` needs no `list` where `f` gives one.
                Expr::Call(callee, args)
                    if is_conversion(callee) && matches!(&args[..], [only] if only.value.has_call()) =>
                {
                    edits.push(Edit::Replace(slot, args[0].value.clone()));
                    continue;
                }
                Expr::Call(callee, args) | Expr::New(callee, args) => self.optional_arguments(callee, args, steps),
                Expr::Code { pieces, .. } if value.is_function() && !self.scene.is_python() => {
                    needless_statements(pieces)
                }
                _ => continue,
            };
            edits.extend(parts.into_iter().rev().take(MAX_PARTS).map(|at| Edit::DropPart(slot.clone(), at)));
        }
        edits
    }

    fn optional_arguments(&self, callee: &Expr, args: &[Arg], steps: &[Step]) -> Vec<usize> {
        let params = self.types.signature(callee, steps).map(|signature| signature.params);
        let is_optional = |at: &usize| match (&args[*at].keyword, &params) {
            (Some(name), _) => params.iter().flatten().all(|param| param.name != *name || param.optional),
            _ if at + 1 < args.len() => false,
            (None, Some(params)) => {
                params.get(*at).is_none_or(|param| param.optional || param.passing == Passing::Rest)
            }
            // A closure that the code returned.
            (None, None) => callee.as_var().is_some() && *at > 0,
        };
        (0..args.len()).filter(is_optional).collect()
    }
}
