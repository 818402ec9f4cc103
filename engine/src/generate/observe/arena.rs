//! Holds the trials, and runs them against mutants.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use itertools::Itertools;

use super::{Observer, Trial};
use crate::Result;
use crate::generate::lab::BATCH;
use crate::generate::scene::Scene;
use crate::generate::search::Search;
use crate::instrument::SiteId;
use crate::runner::{Observation, Outcome, Program};

/// Runs on fresh modules, for code that remembers earlier calls.
const LONE_RUNS: usize = 250;

/// For each trial, the mutants that it is to meet.
pub(super) type Bouts = BTreeMap<usize, Vec<SiteId>>;

pub struct Arena<'s, 'a> {
    pub search: &'s mut Search<'a>,
    pub observer: &'s mut Observer<'a>,
    pub trials: Vec<Trial>,
    /// The trials that must not be selected.
    pub banned: BTreeSet<usize>,
    /// The trials that the selection is likely to want anyway.
    pub(super) useful: BTreeSet<usize>,
    /// The archive's entries that have been examined, each with the trial that it gave.
    pub(super) examined: HashMap<usize, Option<usize>>,
    pub(super) met: HashSet<(SiteId, usize)>,
    pub(super) killed: HashSet<SiteId>,
    lone_runs: usize,
}

impl<'s, 'a> Arena<'s, 'a> {
    pub fn new(search: &'s mut Search<'a>, observer: &'s mut Observer<'a>) -> Self {
        Self {
            search,
            observer,
            trials: Vec::new(),
            banned: BTreeSet::new(),
            useful: BTreeSet::new(),
            examined: HashMap::new(),
            met: HashSet::new(),
            killed: HashSet::new(),
            lone_runs: LONE_RUNS,
        }
    }

    pub(super) fn scene(&self) -> &'a Scene<'a> {
        self.observer.writer.scene
    }

    /// How many programs the probes have run.
    pub fn programs(&self) -> usize {
        self.observer.elsewhere.iter().chain([&self.search.lab]).map(|lab| lab.programs).sum()
    }

    /// Gives each entry's trial, unless it shows nothing steady.
    pub(super) fn enlist(&mut self, indices: &[usize]) -> Result<Vec<Option<usize>>> {
        let new = indices.iter().copied().unique().filter(|index| !self.examined.contains_key(index)).collect_vec();
        let entries = new.iter().map(|&index| &self.search.archive.entries[index]).collect_vec();
        for (entry, trial) in new.into_iter().zip(self.observer.examine(&mut self.search.lab, &entries)?) {
            self.examined.insert(entry, trial.is_some().then_some(self.trials.len()));
            self.trials.extend(trial.map(|trial| Trial { entry, ..trial }));
        }
        Ok(indices.iter().map(|index| self.examined[index]).collect())
    }

    /// Each trial's mutants are followed by a run with none. If that fails, a mutant left something behind, so the
    /// trial's runs are repeated on fresh modules, and the rest of the batch begins anew.
    pub(super) fn run_bouts(&mut self, mut bouts: Bouts) -> Result<()> {
        let scene = self.scene();
        bouts.iter_mut().for_each(|(at, mutants)| mutants.retain(|mutant| self.met.insert((*mutant, *at))));
        let mut bouts: VecDeque<_> = bouts.into_iter().filter(|(_, mutants)| !mutants.is_empty()).collect();
        while !bouts.is_empty() && !self.search.lab.is_late() {
            let (mut plain, mut runs) = (Vec::new(), Vec::new());
            for (at, mutants) in &bouts {
                if runs.len() >= BATCH {
                    break;
                }
                let program = self.trials[*at].program(scene, self.trials[*at].all_facts());
                runs.extend(
                    mutants.iter().copied().map(Some).chain([None]).map(|mutant| Program { mutant, ..program.clone() }),
                );
                plain.push(program);
            }
            let mut observations = self.search.lab.run_batches(&[runs])?.into_iter().flatten();
            for program in &plain {
                let Some((at, mutants)) = bouts.pop_front() else { break };
                let seen = observations.by_ref().take(mutants.len() + 1).collect_vec();
                let trial = &self.trials[at];
                let is_clean = trial.failing(scene, trial.all_facts(), program, &seen[mutants.len()]) == Some(0);
                for (mutant, seen) in mutants.into_iter().zip(&seen) {
                    let was_cached = matches!(seen.outcome, Outcome::Completed | Outcome::Threw { .. })
                        && seen.sites.binary_search(&mutant).is_err();
                    if is_clean && !was_cached {
                        self.score(at, mutant, program, seen);
                    } else if self.lone_runs > 0 {
                        self.lone_runs -= 1;
                        let alone =
                            self.search.lab.run_alone(&[Program { mutant: Some(mutant), ..program.clone() }])?;
                        self.score(at, mutant, program, &alone[0]);
                    }
                }
                if !is_clean {
                    break;
                }
            }
        }
        Ok(())
    }

    fn score(&mut self, at: usize, mutant: SiteId, program: &Program, seen: &Observation) {
        let scene = self.scene();
        let trial = &mut self.trials[at];
        let failing = trial.failing(scene, trial.all_facts(), program, seen);
        // A run that was refused or cut off before the mutant says nothing of it.
        let was_run = seen.sites.binary_search(&mutant).is_ok()
            || matches!(&seen.outcome, Outcome::Stopped(_) if !self.killed.contains(&mutant));
        if failing != Some(0) && was_run {
            trial.kills.insert(mutant, failing.unwrap_or(0));
            if self.killed.insert(mutant) {
                self.useful.insert(at);
            }
        }
    }
}
