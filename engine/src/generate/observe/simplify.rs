//! Cuts from each chosen test what its branches and mutants do not need, and gives it plain values.

use std::collections::HashSet;

use itertools::Itertools;

use super::arena::{Arena, bout};
use crate::Result;
use crate::generate::draft::Draft;
use crate::generate::propose::{edited, usual};
use crate::generate::search::{Entry, Revision};
use crate::generate::select::Choice;
use crate::instrument::SiteId;
use crate::runner::Observation;

/// One cut may clear the way for another.
const PASSES: usize = 2;
/// Of the mutants that a revision lets go, those by which the edits to blame are found.
const ACCUSERS: usize = 2;

/// A draft in the place of a trial's own, and the mutants that it should tell from the original code.
type Test<'t> = (usize, Draft, &'t [SiteId]);

impl Arena<'_, '_> {
    pub(super) fn simplify(&mut self, chosen: &[Choice]) -> Result<()> {
        let usual = usual(chosen.iter().map(|choice| &self.trials[choice.trial].draft));
        let mutants = chosen.iter().map(|choice| self.mutants_of(choice)).collect_vec();
        let mut best: Vec<Option<Entry>> = vec![None; chosen.len()];
        let mut tried = HashSet::new();
        for _ in 0..PASSES {
            if self.search.lab.is_late() {
                break;
            }
            let revision = |(owner, choice): (usize, &Choice)| {
                let (trial, proposer) = (&self.trials[choice.trial], &self.search.proposer);
                let draft = best[owner].as_ref().map_or(&trial.draft, |entry| &entry.draft);
                let mut edits = proposer.step_cuts(draft);
                if !draft.origin.keeps_values() {
                    edits.extend(proposer.part_cuts(draft).into_iter().chain(proposer.plainer_values(draft, &usual)));
                }
                edits.retain(|edit| tried.insert((owner, edit.key(draft))));
                let (in_action, in_any_step) = choice.duty.iter().partition(|&&site| trial.acts_on(site));
                Revision {
                    draft: draft.clone(),
                    in_action,
                    in_any_step,
                    raises: trial.error.is_some(),
                    shown: self.search.archive.entries[trial.entry].shown,
                    edits,
                    revised: None,
                }
            };
            let mut revisions = chosen.iter().enumerate().map(revision).collect_vec();
            self.search.sift(&mut revisions)?;
            self.revise(chosen, &mutants, &mut revisions)?;
            for (best, revision) in best.iter_mut().zip(revisions) {
                *best = revision.revised.or(best.take());
            }
        }
        self.adopt(chosen, &mutants, best)
    }

    /// Combines the edits, without those that let one of the test's mutants go.
    fn revise(&mut self, chosen: &[Choice], mutants: &[Vec<SiteId>], revisions: &mut [Revision]) -> Result<()> {
        let mut open = (0..chosen.len()).collect_vec();
        for is_last in [false, true] {
            self.search.combine(revisions)?;
            let whole = |&at: &usize| Some((chosen[at].trial, revisions[at].revised.clone()?.draft, &mutants[at][..]));
            let lost = self.lost(open.iter().map(whole).collect())?;
            let failed = open.into_iter().zip(lost).filter(|(_, lost)| !lost.is_empty()).collect_vec();
            failed.iter().for_each(|&(at, _)| revisions[at].revised = None);
            if is_last {
                break;
            }
            let singles = failed.iter().flat_map(|(at, lost)| {
                let Revision { draft, edits, .. } = &revisions[*at];
                edits
                    .chunks(1)
                    .map(|edit| Some((chosen[*at].trial, edited(draft, edit)?, &lost[..lost.len().min(ACCUSERS)])))
            });
            let mut blame = self.lost(singles.collect())?.into_iter();
            for (at, _) in &failed {
                let edits = &mut revisions[*at].edits;
                let before = edits.len();
                edits.retain(|_| blame.next().is_some_and(|lost| lost.is_empty()));
                // No edit does it alone, so the cuts of steps, which come first, get their chance.
                edits.truncate(if edits.len() == before { before / 2 } else { before });
            }
            open = failed.into_iter().map(|(at, _)| at).collect();
        }
        Ok(())
    }

    /// For each test, the mutants under which nothing changes that the trial's facts look at; all, if it has become garbled.
    fn lost(&mut self, tests: Vec<Option<Test>>) -> Result<Vec<Vec<SiteId>>> {
        let runs = |test: &Option<Test>| {
            let Some((at, draft, mutants @ [_, ..])) = test else { return Vec::new() };
            let trial = &self.trials[*at];
            let facts = mutants
                .iter()
                .fold(1 & trial.all_facts(), |facts, mutant| facts | trial.kills.get(mutant).unwrap_or(&0));
            let program = trial.program_with(self.scene(), &draft.steps, facts);
            bout(&program, mutants).collect()
        };
        let batches = tests.iter().map(runs).collect_vec();
        // Where mutants are known to leave state behind, one test's must not meet another's.
        let lab = &mut self.search.lab;
        let seen = if self.spills > 0 { lab.run_batches(&batches)? } else { lab.resume_batches(&batches)? };
        let lost = |(test, seen): (Option<Test>, Vec<Observation>)| {
            let (Some((at, _, mutants)), Some(plain)) = (test, seen.last()) else { return Vec::new() };
            if !self.trials[at].is_garbled && plain.is_garbled() {
                return mutants.into();
            }
            // A cache may have answered in a mutant's place, which says nothing.
            let is_lost = |(mutant, own): &(&SiteId, &Observation)| {
                own.sites.contains(mutant) && own.outcome == plain.outcome && own.after == plain.after
            };
            mutants.iter().zip(&seen).filter(is_lost).map(|(mutant, _)| *mutant).collect()
        };
        Ok(tests.into_iter().zip(seen).map(lost).collect())
    }

    /// Puts each revised draft in its test's place, if its own facts do the same duty.
    fn adopt(&mut self, chosen: &[Choice], mutants: &[Vec<SiteId>], revised: Vec<Option<Entry>>) -> Result<()> {
        chosen.iter().for_each(|choice| self.trials[choice.trial].is_simplified = true);
        let admitted = revised
            .into_iter()
            .enumerate()
            .filter_map(|(at, entry)| Some((at, self.search.archive.admit(entry?, true)?)));
        let (owners, indices): (Vec<_>, Vec<_>) = admitted.unzip();
        let enlisted =
            owners.into_iter().zip(self.enlist(&indices)?).filter_map(|(owner, at)| Some((owner, at?))).collect_vec();
        self.run_bouts(enlisted.iter().map(|&(owner, at)| (at, mutants[owner].clone())).collect())?;
        for (owner, at) in enlisted {
            let (new, old) = (&self.trials[at], &self.trials[chosen[owner].trial]);
            let is_as_good = new.says_much() >= old.says_much()
                && new.price <= old.price
                && (new.proves_pattern() || !chosen[owner].opens)
                && mutants[owner].iter().all(|mutant| new.kills.contains_key(mutant));
            let (cost, named) = (new.cost.min(old.cost), old.named.clone());
            self.vetting.larger.extend(is_as_good.then_some((at, chosen[owner].trial)));
            self.banned.insert(if is_as_good { chosen[owner].trial } else { at });
            let new = &mut self.trials[at];
            (new.cost, new.is_simplified) = (cost, true);
            new.named.extend(named);
        }
        Ok(())
    }
}
