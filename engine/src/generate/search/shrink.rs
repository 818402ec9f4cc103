//! Makes drafts smaller while they still reach the code that they are kept for.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};
use precedent_corpus::source::Passing;

use super::Search;
use crate::Result;
use crate::generate::draft::{Draft, substitute};
use crate::generate::propose::{Types, slots, tokens};

const ROUNDS: usize = 8;
const REDUCTIONS_PER_DRAFT: usize = 16;
/// A shorter string is as readable as it will get.
const SHORT_TEXT: usize = 20;

impl Search<'_> {
    pub(super) fn shrink(&mut self) -> Result<()> {
        let mut shrinking = self.archive.cover(&self.scene.goals);
        for _ in 0..ROUNDS {
            if self.lab.is_late() {
                break;
            }
            let (mut owners, mut drafts) = (Vec::new(), Vec::new());
            for (owner, (index, _)) in shrinking.iter().enumerate() {
                let mut smaller = reductions(self.proposer.types, &self.archive.entries[*index].draft);
                smaller.retain(|draft| !self.has_tried(draft));
                smaller.truncate(REDUCTIONS_PER_DRAFT);
                owners.extend(std::iter::repeat_n(owner, smaller.len()));
                drafts.extend(smaller);
            }
            for (owner, entry) in owners.into_iter().zip(self.evaluate(drafts)?) {
                let (index, duty) = &mut shrinking[owner];
                let Some(entry) = entry.filter(|entry| !entry.crashed) else { continue };
                let is_better =
                    entry.cost < self.archive.entries[*index].cost && duty.iter().all(|&site| entry.reaches(site));
                if let Some(kept) = self.archive.admit(entry, is_better).filter(|_| is_better) {
                    *index = kept;
                }
            }
        }
        Ok(())
    }
}

/// Drafts that lack one thing, those that lack most first. All keep to the declared types.
pub fn reductions(types: &Types, draft: &Draft) -> Vec<Draft> {
    let mut bare = draft.child();
    for at in (0..draft.steps.len().saturating_sub(1)).rev() {
        if bare.steps[at].bound_name().is_some_and(|name| !bare.steps[at + 1..].iter().any(|step| step.uses(name))) {
            bare.steps.remove(at);
        }
    }
    let mut smaller = Vec::from_iter((bare.steps.len() + 1 < draft.steps.len()).then_some(bare));
    for at in 0..draft.steps.len().saturating_sub(1) {
        let mut child = draft.child();
        // A variable that only renames another can go.
        if let Step::Bind { name, value: value @ Expr::Var(_), reassigned: false } = child.steps.remove(at) {
            child.steps.iter_mut().flat_map(Step::exprs_mut).for_each(|expr| substitute(expr, &name, &value));
        }
        smaller.push(child);
    }
    for slot in slots::find(&draft.steps, &|expr, is_input| is_input || matches!(expr, Expr::Call(..) | Expr::New(..)))
    {
        let value = slot.get(&draft.steps);
        let mut values = match value {
            Expr::Text(text) if text.len() > SHORT_TEXT => {
                without_parts(&tokens(text)).map(|parts| Expr::Text(parts.concat())).collect()
            }
            Expr::Seq(kind, items) if items.len() > 1 => {
                without_parts(items).map(|items| Expr::Seq(*kind, items)).collect()
            }
            Expr::Map(entries) => without_parts(entries).map(Expr::Map).collect_vec(),
            Expr::Call(callee, args) | Expr::New(callee, args) => {
                let params =
                    types.signature(callee, &draft.steps).map(|signature| signature.params).unwrap_or_default();
                let is_optional = |at: &usize| match &args[*at].keyword {
                    Some(name) => params.iter().all(|param| param.name != *name || param.optional),
                    None => {
                        at + 1 == args.len()
                            && params.get(*at).is_some_and(|param| param.optional || param.passing == Passing::Rest)
                    }
                };
                let without = |at| {
                    let mut call = value.clone();
                    if let Expr::Call(_, args) | Expr::New(_, args) = &mut call {
                        args.remove(at);
                    }
                    call
                };
                smaller.extend((0..args.len()).filter(is_optional).map(|at| slot.with(draft, without(at))));
                continue;
            }
            _ => continue,
        };
        let want = types.want(&draft.steps, &slot);
        values.retain(|smaller| !want.is_declared || types.keeps_shape(value, smaller, &want.ty));
        smaller.extend(values.into_iter().map(|value| slot.with(draft, value)));
    }
    smaller.iter_mut().for_each(Draft::prune);
    smaller.retain(Draft::is_well_formed);
    smaller.sort_by_cached_key(size);
    smaller
}

/// The items without one half, one quarter, and so on down to one item.
fn without_parts<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let lengths =
        std::iter::successors(Some(items.len().div_ceil(2).max(1)), |&length| (length > 1).then(|| length.div_ceil(2)));
    let cuts = lengths.flat_map(move |length| {
        (0..items.len()).step_by(length).map(move |from| from..(from + length).min(items.len()))
    });
    cuts.take(40).map(|cut| [&items[..cut.start], &items[cut.end..]].concat())
}

fn size(draft: &Draft) -> usize {
    let mut size = 0;
    for step in &draft.steps {
        step.walk(&mut |expr| size += if let Expr::Text(text) = expr { 4 + text.len() } else { 6 });
    }
    size
}
