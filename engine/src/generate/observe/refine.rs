//! Makes the selection smaller, plainer and steady, without losing a branch or a fault.

use std::collections::HashSet;

use itertools::Itertools;

use super::arena::{Arena, Bouts};
use super::leaks::Witnesses;
use crate::Result;
use crate::generate::polish::Polisher;
use crate::generate::select::{Choice, select, split};
use crate::instrument::SiteId;

/// A test with no more mutants of its own than this may be one that the others make needless.
const FEW: usize = 8;
const OTHERS_TO_TRY: usize = 4;
/// Times that the selection may be made again, without what a rehearsal showed to be unsteady.
const REHEARSALS: usize = 6;

impl Arena<'_, '_> {
    pub fn choose(&mut self, polisher: &mut Polisher) -> Result<Vec<Choice>> {
        self.reconsider(polisher, &self.shortlist())?;
        self.consolidate(&self.shortlist())?;
        self.simplify(&self.shortlist())?;
        self.consolidate(&self.shortlist())?;
        self.rehome()?;
        self.reconsider(polisher, &self.select())?;
        // Those that stand in for a test which the project's tools refused.
        let mut late = self.select();
        late.retain(|choice| !self.trials[choice.trial].is_simplified);
        self.simplify(&late)?;
        let witnesses = Witnesses::gather(self.scene(), &mut self.search.lab, &self.trials)?;
        let mut chosen = Vec::new();
        for round in 0.. {
            if round < REHEARSALS {
                chosen = self.select();
            }
            let verdicts = self.observer.rehearse(&mut self.search.lab, &mut self.trials, &chosen, &witnesses)?;
            if verdicts.iter().all(|failing| *failing == Some(0)) {
                if round + 1 < REHEARSALS && self.reconsider(polisher, &chosen)? {
                    continue;
                }
                break;
            }
            for (choice, failing) in chosen.iter().zip(&verdicts) {
                match failing {
                    Some(facts) => self.trials[choice.trial].forget(*facts),
                    None => drop(self.banned.insert(choice.trial)),
                }
            }
            if round + 1 < REHEARSALS {
                self.fight_for_orphans()?;
            }
            let mut verdicts = verdicts.into_iter();
            chosen.retain(|_| verdicts.next() == Some(Some(0)));
        }
        Ok(chosen.into_iter().flat_map(|choice| split(&self.trials, choice)).collect())
    }

    pub(super) fn select(&self) -> Vec<Choice> {
        select(self.scene(), self.search.proposer.subjects, &self.trials, &self.banned, false)
    }

    /// Also those that are not worth their price as they stand.
    fn shortlist(&self) -> Vec<Choice> {
        select(self.scene(), self.search.proposer.subjects, &self.trials, &self.banned, true)
    }

    pub(super) fn mutants_of(&self, choice: &Choice) -> Vec<SiteId> {
        choice.duty.iter().copied().filter(|&site| self.scene().is_mutant(site)).collect()
    }

    /// Gives the chosen tests their turn at the mutants of those that were not worth their price.
    fn rehome(&mut self) -> Result<()> {
        let chosen = self.select();
        let caught: HashSet<_> = chosen.iter().flat_map(|choice| self.trials[choice.trial].kills.keys()).collect();
        let lost = self.trials.iter().flat_map(|trial| trial.kills.keys()).filter(|mutant| !caught.contains(mutant));
        let mut bouts = Bouts::new();
        for &mutant in lost.unique() {
            let reaching = chosen.iter().filter(|choice| self.trials[choice.trial].reaches(mutant));
            for choice in reaching.k_largest_by_key(2 * OTHERS_TO_TRY, |it| self.trials[it.trial].acts_on(mutant)) {
                bouts.entry(choice.trial).or_default().push(mutant);
            }
        }
        self.run_bouts(bouts)
    }

    /// A mutant was tried only until something caught it, so another of the chosen tests may catch it too.
    fn consolidate(&mut self, chosen: &[Choice]) -> Result<()> {
        let mut bouts = Bouts::new();
        let steps = |choice: &Choice| &self.trials[choice.trial].draft.steps;
        // Simplifying may have led two tests to the same calls.
        let has_twin =
            |choice: &Choice| chosen.iter().any(|other| other.trial != choice.trial && steps(other) == steps(choice));
        // A function's first test asserts the most, which spares the others the same assertions.
        for group in chosen.chunk_by(|left, right| left.group == right.group) {
            let mutants = group[1..].iter().flat_map(|choice| self.mutants_of(choice));
            bouts
                .entry(group[0].trial)
                .or_default()
                .extend(mutants.filter(|&it| self.trials[group[0].trial].acts_on(it)));
        }
        for choice in chosen.iter().filter(|choice| choice.duty.len() <= FEW || has_twin(choice)) {
            for mutant in self.mutants_of(choice) {
                let is_open = |other: &&Choice| {
                    self.trials[other.trial].reaches(mutant) && !self.met.contains(&(mutant, other.trial))
                };
                for other in chosen.iter().filter(is_open).k_largest_by_key(OTHERS_TO_TRY, |other| {
                    (steps(other) == steps(choice), other.group == choice.group, other.opens, other.duty.len())
                }) {
                    bouts.entry(other.trial).or_default().push(mutant);
                }
            }
        }
        self.run_bouts(bouts)
    }
}
