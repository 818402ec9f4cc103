//! Holds the trials, and runs them against mutants.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use itertools::Itertools;

use super::vet::Vetting;
use super::{Facts, Observer, Trial};
use crate::Result;
use crate::generate::lab::{BATCH, steps_left};
use crate::generate::scene::Scene;
use crate::generate::search::Search;
use crate::instrument::SiteId;
use crate::runner::{Observation, Outcome, Program};

/// Runs on fresh modules, for code that remembers earlier calls.
const LONE_RUNS: usize = 250;

/// For each trial, the mutants that it is to meet.
pub(super) type Bouts = BTreeMap<usize, Vec<SiteId>>;

type Bout = (usize, Vec<SiteId>, Program);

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
    /// The ways through the code around a mutant on which it has been tried.
    pub(super) ways: HashSet<(SiteId, u64)>,
    pub(super) killed: HashSet<SiteId>,
    pub(super) vetting: Vetting,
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
            ways: HashSet::new(),
            killed: HashSet::new(),
            vetting: Vetting::default(),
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
            let trial = trial.filter(|trial| self.scene().goals.allows(&trial.draft.origin));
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
        let mut doubtful = Vec::new();
        while !bouts.is_empty() && !self.search.lab.is_late() {
            let width = self.search.lab.width();
            let share = bouts.iter().map(|(_, mutants)| mutants.len() + 1).sum::<usize>().div_ceil(width).min(BATCH);
            let (cards, batches): (Vec<_>, Vec<_>) = (0..width).map(|_| self.next_batch(&mut bouts, share)).unzip();
            for (card, observations) in cards.into_iter().zip(self.search.lab.run_batches(&batches)?) {
                let (mut card, mut observations) = (card.into_iter(), observations.into_iter());
                for (at, mutants, program) in card.by_ref() {
                    let seen = observations.by_ref().take(mutants.len() + 1).collect_vec();
                    let trial = &self.trials[at];
                    let failing = |seen| trial.failing(scene, trial.all_facts(), &program, seen);
                    // What fails in every run, with a mutant or without, depends on how often the test has run.
                    let unsteady = failing(&seen[mutants.len()])
                        .filter(|&facts| seen.iter().all(|seen| failing(seen).is_none_or(|own| own & facts == facts)));
                    let is_clean = unsteady.is_some();
                    for (mutant, seen) in mutants.into_iter().zip(&seen) {
                        let was_cached = matches!(seen.outcome, Outcome::Completed | Outcome::Threw { .. })
                            && seen.sites.binary_search(&mutant).is_err();
                        if is_clean && !was_cached {
                            self.score(at, mutant, &program, seen);
                        } else {
                            doubtful.push((at, mutant));
                        }
                    }
                    unsteady.into_iter().filter(|facts| *facts != 0).for_each(|facts| self.forget(at, facts));
                    if !is_clean {
                        break;
                    }
                }
                card.rev().for_each(|(at, mutants, _)| bouts.push_front((at, mutants)));
            }
        }
        doubtful.retain(|(_, mutant)| !self.killed.contains(mutant));
        doubtful.truncate(self.lone_runs);
        self.lone_runs -= doubtful.len();
        let alone = |&(at, mutant): &(usize, SiteId)| Program {
            mutant: Some(mutant),
            ..self.trials[at].program(scene, self.trials[at].all_facts())
        };
        let programs = doubtful.iter().map(alone).collect_vec();
        for (((at, mutant), program), seen) in
            doubtful.into_iter().zip(&programs).zip(self.search.lab.run_alone(&programs)?)
        {
            self.score(at, mutant, program, &seen);
        }
        Ok(())
    }

    /// Takes bouts until they make `size` runs. Gives each with its plain program, and the runs.
    fn next_batch(&self, bouts: &mut VecDeque<(usize, Vec<SiteId>)>, size: usize) -> (Vec<Bout>, Vec<Program>) {
        let (mut card, mut runs) = (Vec::new(), Vec::new());
        while runs.len() < size
            && let Some((at, mutants)) = bouts.pop_front()
        {
            let program = self.trials[at].program(self.scene(), self.trials[at].all_facts());
            runs.extend(
                mutants.iter().copied().map(Some).chain([None]).map(|mutant| Program { mutant, ..program.clone() }),
            );
            card.push((at, mutants, program));
        }
        (card, runs)
    }

    fn forget(&mut self, at: usize, facts: Facts) {
        self.trials[at].forget(facts);
        self.killed = self.trials.iter().flat_map(|trial| trial.kills.keys()).copied().collect();
    }

    fn score(&mut self, at: usize, mutant: SiteId, program: &Program, seen: &Observation) {
        let scene = self.scene();
        let trial = &mut self.trials[at];
        let failing = trial.failing(scene, trial.all_facts(), program, seen);
        // A run that was refused or cut off before the mutant says nothing of it.
        let was_run = seen.sites.binary_search(&mutant).is_ok()
            || matches!(&seen.outcome, Outcome::Stopped(_) if !self.killed.contains(&mutant));
        // A set-up that breaks is for the test of that step to notice.
        let broke_set_up =
            steps_left(program, seen).is_some_and(|left| left > 0) && self.search.archive.is_reached(mutant);
        if failing != Some(0) && was_run && !broke_set_up {
            trial.kills.insert(mutant, failing.unwrap_or(0));
            if self.killed.insert(mutant) {
                self.useful.insert(at);
            }
        }
    }
}
