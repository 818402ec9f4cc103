//! Holds the trials, and runs them against mutants.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use itertools::Itertools;

use super::vet::Vetting;
use super::{Observer, Role, Trial};
use crate::Result;
use crate::generate::draft::lab::{BATCH, steps_left};
use crate::generate::scene::Scene;
use crate::generate::search::Search;
use crate::generate::select::flaws::price;
use crate::instrument::SiteId;
use crate::runner::{Observation, Outcome, Program};

/// Runs on fresh modules, for code that remembers earlier calls.
const LONE_RUNS: usize = 200;
/// Times that a mutant may spoil the modules before those that follow it in a bout are given up.
const MAX_SPILLS: usize = 120;

/// A trial of this price may well be left out, so its mutants go on to meet others.
const DEAR: u32 = 2;

/// For each trial, the mutants that it is to meet.
pub(super) type Bouts = BTreeMap<usize, Vec<SiteId>>;

type Bout = (usize, Vec<SiteId>, Program);

/// A run for each mutant, and then one with none.
pub(super) fn bout(program: &Program, mutants: &[SiteId]) -> impl Iterator<Item = Program> {
    mutants.iter().copied().map(Some).chain([None]).map(|mutant| Program { mutant, ..program.clone() })
}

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
    /// How often a mutant has spoilt the modules.
    pub(super) spills: usize,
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
            spills: 0,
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
            let price = |trial: &Trial| price(self.search.scene, &self.search.proposer, trial);
            self.trials.extend(trial.map(|trial| Trial { entry, price: price(&trial), ..trial }));
        }
        Ok(indices.iter().map(|index| self.examined[index]).collect())
    }

    /// Each trial's mutants are followed by a run with none. If that fails, the first mutant that failed is taken to
    /// have left something behind. It is tried again alone, and what came after it begins anew on fresh modules.
    pub(super) fn run_bouts(&mut self, mut bouts: Bouts) -> Result<()> {
        bouts.iter_mut().for_each(|(at, mutants)| mutants.retain(|mutant| self.met.insert((*mutant, *at))));
        let mut bouts: VecDeque<_> = bouts.into_iter().filter(|(_, mutants)| !mutants.is_empty()).collect();
        let mut doubtful = Vec::new();
        while !bouts.is_empty() && !self.search.lab.is_late() {
            let width = self.search.lab.width();
            let share = bouts.iter().map(|(_, mutants)| mutants.len() + 1).sum::<usize>().div_ceil(width);
            let share = share.min(if self.spills == 0 { BATCH } else { BATCH / 6 });
            let (cards, batches): (Vec<_>, Vec<_>) = (0..width).map(|_| self.next_batch(&mut bouts, share)).unzip();
            for (card, observations) in cards.into_iter().zip(self.search.lab.resume_batches(&batches)?) {
                let (mut card, mut observations) = (card.into_iter(), observations.into_iter());
                while let Some((at, mutants, program)) = card.next() {
                    let seen = observations.by_ref().take(mutants.len() + 1).collect_vec();
                    if let Some(rest) = self.judge_bout(at, &mutants, &program, &seen, &mut doubtful) {
                        self.search.lab.refresh();
                        self.spills += 1;
                        card.by_ref().rev().for_each(|(at, mutants, _)| bouts.push_front((at, mutants)));
                        bouts.extend((!rest.is_empty() && self.spills < MAX_SPILLS).then_some((at, rest)));
                    }
                }
            }
        }
        self.run_lone_bouts(doubtful)
    }

    /// Gives the mutants that are to be met again, if the modules are spoilt.
    fn judge_bout(
        &mut self,
        at: usize,
        mutants: &[SiteId],
        program: &Program,
        seen: &[Observation],
        doubtful: &mut Vec<(usize, SiteId)>,
    ) -> Option<Vec<SiteId>> {
        let trial = &self.trials[at];
        let failing =
            seen.iter().map(|seen| trial.failing(self.scene(), trial.all_facts(), program, seen)).collect_vec();
        // What fails in every run, with a mutant or without, depends on how often the test has run.
        let unsteady = failing[mutants.len()]
            .filter(|&facts| failing.iter().all(|own| own.is_none_or(|own| own & facts == facts)));
        let Some(unsteady) = unsteady else {
            let first = failing.iter().position(|own| *own != Some(0)).unwrap_or(0);
            doubtful.extend(mutants.get(first).map(|&mutant| (at, mutant)));
            return Some(mutants.iter().skip(first + 1).copied().collect());
        };
        for (&mutant, seen) in mutants.iter().zip(seen) {
            let was_cached = matches!(seen.outcome, Outcome::Completed | Outcome::Threw { .. })
                && seen.sites.binary_search(&mutant).is_err();
            if was_cached { doubtful.push((at, mutant)) } else { self.score(at, mutant, program, seen) }
        }
        if unsteady != 0 {
            self.trials[at].forget(unsteady);
            self.recount();
        }
        None
    }

    fn run_lone_bouts(&mut self, mut doubtful: Vec<(usize, SiteId)>) -> Result<()> {
        let scene = self.scene();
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
            runs.extend(bout(&program, &mutants));
            card.push((at, mutants, program));
        }
        (card, runs)
    }

    /// Takes back the kills of banned trials and forgotten facts.
    pub(super) fn recount(&mut self) {
        let allowed = (0..self.trials.len()).filter(|&at| !self.banned.contains(&at) && self.trials[at].price < DEAR);
        self.killed = allowed.flat_map(|at| self.trials[at].kills.keys()).copied().collect();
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
        // Nor is it for this test to check that its set-up still holds.
        let asides = if trial.acts_on(mutant) { 0 } else { trial.facts_where(|fact| fact.role == Role::Aside) };
        let failing = failing.map(|facts| facts & !asides);
        if failing != Some(0) && was_run && !broke_set_up {
            trial.kills.insert(mutant, failing.unwrap_or(0));
            if trial.price < DEAR && self.killed.insert(mutant) {
                self.useful.insert(at);
            }
        }
    }
}
