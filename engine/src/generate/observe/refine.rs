//! Makes the selection smaller, plainer and steady, without losing a branch or a fault.

use std::collections::HashSet;

use itertools::Itertools;

use super::arena::{Arena, Bouts};
use super::leaks::Witnesses;
use crate::Result;
use crate::generate::draft::Draft;
use crate::generate::polish::Polisher;
use crate::generate::search::{fingerprint, reductions};
use crate::generate::select::{Choice, select};
use crate::instrument::SiteId;

/// A test with no more mutants of its own than this may be one that the others make needless.
const FEW: usize = 8;
const OTHERS_TO_TRY: usize = 4;
const SHRINKING_ROUNDS: usize = 6;
const REDUCTIONS: usize = 8;
const FINALISTS: usize = 2;
/// Times that the selection may be made again, without what a rehearsal showed to be unsteady.
const REHEARSALS: usize = 6;
/// Of those, the times that the mutants which this sets free meet other trials.
const RETRIALS: usize = 2;

impl Arena<'_, '_> {
    pub fn choose(&mut self, polisher: &mut Polisher) -> Result<Vec<Choice>> {
        self.select_accepted(polisher)?;
        self.consolidate()?;
        self.shrink()?;
        self.consolidate()?;
        let witnesses = Witnesses::gather(self.scene(), &mut self.search.lab, &self.trials)?;
        let mut chosen = Vec::new();
        for round in 0.. {
            if round < REHEARSALS {
                chosen = self.select_accepted(polisher)?;
            }
            let verdicts = self.observer.rehearse(&mut self.search.lab, &mut self.trials, &chosen, &witnesses)?;
            if verdicts.iter().all(|failing| *failing == Some(0)) {
                break;
            }
            for (choice, failing) in chosen.iter().zip(&verdicts) {
                match failing {
                    Some(facts) => self.trials[choice.trial].forget(*facts),
                    None => drop(self.banned.insert(choice.trial)),
                }
            }
            if round < RETRIALS {
                self.fight_for_orphans()?;
            }
            let mut verdicts = verdicts.into_iter();
            chosen.retain(|_| verdicts.next() == Some(Some(0)));
        }
        Ok(chosen)
    }

    pub(super) fn select(&self) -> Vec<Choice> {
        select(self.scene(), self.search.proposer.subjects, &self.trials, &self.banned)
    }

    fn mutants_of(&self, choice: &Choice) -> Vec<SiteId> {
        choice.duty.iter().copied().filter(|&site| self.scene().is_mutant(site)).collect()
    }

    /// A mutant was tried only until something caught it, so another of the chosen tests may catch it too.
    fn consolidate(&mut self) -> Result<()> {
        let chosen = self.select();
        let mut bouts = Bouts::new();
        for choice in chosen.iter().filter(|choice| choice.duty.len() <= FEW) {
            for mutant in self.mutants_of(choice) {
                let is_open = |other: &&Choice| {
                    self.trials[other.trial].reaches(mutant) && !self.met.contains(&(mutant, other.trial))
                };
                for other in chosen.iter().filter(is_open).k_largest_by_key(OTHERS_TO_TRY, |other| other.duty.len()) {
                    bouts.entry(other.trial).or_default().push(mutant);
                }
            }
        }
        self.run_bouts(bouts)
    }

    /// Puts a smaller trial in a chosen one's place wherever it does the same duty.
    fn shrink(&mut self) -> Result<()> {
        let mut chosen = self.select();
        chosen.retain(|choice| !choice.opens);
        let mut tried = HashSet::new();
        for _ in 0..SHRINKING_ROUNDS {
            if self.search.lab.is_late() {
                break;
            }
            let (mut owners, mut drafts) = (Vec::new(), Vec::new());
            for (owner, choice) in chosen.iter().enumerate() {
                let larger = &self.search.archive.entries[self.trials[choice.trial].entry].draft;
                let smaller = reductions(self.search.proposer.types, larger).into_iter();
                drafts.extend(smaller.filter(|draft| tried.insert((owner, change(larger, draft)))).take(REDUCTIONS));
                owners.resize(drafts.len(), owner);
            }
            drafts.iter().for_each(|draft| self.search.forget(draft));
            let (mut finalists, mut indices) = (Vec::new(), Vec::new());
            for (owner, entry) in owners.into_iter().zip(self.search.evaluate(drafts)?) {
                let (duty, old) = (&chosen[owner].duty, &self.trials[chosen[owner].trial]);
                let keeps = |entry: &crate::generate::search::Entry| {
                    duty.iter().all(|&site| if old.acts_on(site) { entry.reaches(site) } else { entry.passes(site) })
                };
                let Some(entry) = entry.filter(|entry| !entry.crashed && entry.cost < old.cost && keeps(entry)) else {
                    continue;
                };
                if finalists.iter().filter(|other| **other == owner).count() < FINALISTS {
                    indices.extend(self.search.archive.admit(entry, true));
                    finalists.resize(indices.len(), owner);
                } else {
                    tried.remove(&(owner, change(&self.search.archive.entries[old.entry].draft, &entry.draft)));
                }
            }
            let enlisted = finalists
                .into_iter()
                .zip(self.enlist(&indices)?)
                .filter_map(|(owner, at)| Some((owner, at?)))
                .collect_vec();
            self.run_bouts(enlisted.iter().map(|&(owner, at)| (at, self.mutants_of(&chosen[owner]))).collect())?;
            for (owner, at) in enlisted {
                let (new, old) = (&self.trials[at], &self.trials[chosen[owner].trial]);
                let is_as_good = new.says_much() >= old.says_much()
                    && self.mutants_of(&chosen[owner]).iter().all(|mutant| new.kills.contains_key(mutant));
                if is_as_good && new.cost < old.cost {
                    self.vetting.larger.insert(at, chosen[owner].trial);
                    self.banned.insert(std::mem::replace(&mut chosen[owner].trial, at));
                } else {
                    self.banned.insert(at);
                }
            }
        }
        Ok(())
    }
}

/// Stands for what a reduction takes out, so that one which failed is not tried again once other steps have shrunk.
fn change(larger: &Draft, smaller: &Draft) -> u64 {
    let only_in = |draft: &Draft, other: &Draft| {
        fingerprint(draft.steps.iter().filter(|step| !other.steps.contains(step)).collect_vec())
    };
    fingerprint((only_in(larger, smaller), only_in(smaller, larger)))
}
