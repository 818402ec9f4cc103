//! Runs trials against the mutants that they reach, and looks for more trials where mutants survive.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;

use super::{Observer, Trial};
use crate::Result;
use crate::generate::draft::Origin;
use crate::generate::lab::{BATCH, Lab};
use crate::generate::search::Search;
use crate::instrument::SiteId;
use crate::runner::{Observation, Outcome, Program};

/// Times that the search goes back for the survivors.
const ROUNDS: usize = 4;
/// How many trials each survivor meets in each wave of a round.
const WAVES: [usize; 3] = [1, 2, 5];
const NEW_TRIALS_PER_ROUND: usize = 120;
/// Runs on fresh modules, for code that remembers earlier calls.
const LONE_RUNS: usize = 250;

pub struct Attack<'s, 'a> {
    search: &'s mut Search<'a>,
    observer: &'s mut Observer<'a>,
    trials: Vec<Trial>,
    /// The trials that the selection is likely to want anyway.
    useful: BTreeSet<usize>,
    examined: HashSet<usize>,
    met: HashSet<(SiteId, usize)>,
    killed: HashSet<SiteId>,
    lone_runs: usize,
}

/// Gives the trials, each with the mutants that it was seen to catch.
pub fn attack<'a>(search: &mut Search<'a>, observer: &mut Observer<'a>) -> Result<Vec<Trial>> {
    let mut attack = Attack {
        search,
        observer,
        trials: Vec::new(),
        useful: BTreeSet::new(),
        examined: HashSet::new(),
        met: HashSet::new(),
        killed: HashSet::new(),
        lone_runs: LONE_RUNS,
    };
    attack.begin()?;
    for _ in 0..ROUNDS {
        let (survivors, killed) = (attack.survivors(), attack.killed.len());
        if survivors.is_empty() || attack.search.lab.is_late() {
            break;
        }
        attack.reinforce(&survivors)?;
        attack.fight()?;
        if attack.killed.len() == killed {
            break;
        }
    }
    Ok(attack.trials)
}

impl Attack<'_, '_> {
    fn begin(&mut self) -> Result<()> {
        let archive = &self.search.archive;
        let usable = || archive.entries.iter().enumerate().filter(|(_, entry)| !entry.crashed);
        let by_pattern = usable().filter_map(|(index, entry)| match entry.draft.origin {
            Origin::Pattern { rank, .. } => Some(((entry.draft.subject, rank), index)),
            _ => None,
        });
        let firsts =
            by_pattern.into_group_map().into_iter().sorted().flat_map(|(_, indices)| indices.into_iter().take(2));
        let plainest = usable()
            .sorted_by_key(|(_, entry)| entry.cost)
            .unique_by(|(_, entry)| entry.draft.subject)
            .map(|(index, _)| index);
        let others = firsts.chain(plainest).collect_vec();
        self.enlist(archive.cover().into_iter().map(|(index, _)| index).collect())?;
        self.useful.extend(0..self.trials.len());
        self.enlist(others)?;
        // A draft that covered a site may have shown nothing steady.
        for _ in 0..3 {
            let (archive, rng) = (&self.search.archive, &mut self.search.proposer.rng);
            let reached: HashSet<_> = self.trials.iter().flat_map(|trial| &trial.sites).collect();
            let lost = (0..).zip(&archive.reaching).filter(|(site, _)| !reached.contains(site));
            let untried = |entries: &Vec<usize>| {
                entries.iter().copied().filter(|index| !self.examined.contains(index)).collect_vec()
            };
            let drawn = lost
                .filter_map(|(_, entries): (SiteId, _)| rng.choice(untried(entries)))
                .take(NEW_TRIALS_PER_ROUND)
                .collect();
            self.enlist(drawn)?;
        }
        self.fight()
    }

    fn enlist(&mut self, mut indices: Vec<usize>) -> Result<()> {
        indices.retain(|&index| self.examined.insert(index));
        let entries = indices.iter().map(|&index| &self.search.archive.entries[index]).collect_vec();
        self.trials.extend(self.observer.examine(&mut self.search.lab, &entries)?.into_iter().flatten());
        Ok(())
    }

    fn survivors(&self) -> Vec<SiteId> {
        let scene = self.observer.writer.scene;
        let is_open = |site: &SiteId| {
            scene.is_mutant(*site) && self.search.archive.is_reached(*site) && !self.killed.contains(site)
        };
        (0..scene.sites.len() as SiteId).filter(is_open).collect()
    }

    /// Enlists archived drafts that reach the survivors, and new variations on them.
    fn reinforce(&mut self, survivors: &[SiteId]) -> Result<()> {
        let scene = self.observer.writer.scene;
        let mut aims = survivors.to_vec();
        self.search.proposer.rng.shuffle(&mut aims);
        let aims = aims.into_iter().cycle().take(NEW_TRIALS_PER_ROUND.min(survivors.len() * 8)).collect_vec();
        let mut indices = Vec::new();
        let (mut sites, mut drafts) = (Vec::new(), Vec::new());
        for (at, &site) in aims.iter().enumerate() {
            let archive = &self.search.archive;
            let untried = archive.reaching[site as usize]
                .iter()
                .filter(|index| !self.examined.contains(index) && !indices.contains(*index))
                .collect_vec();
            let drawn = (0..3)
                .filter_map(|_| self.search.proposer.rng.choice(&untried))
                .min_by_key(|index| archive.entries[***index].cost);
            match drawn.filter(|_| at % 2 == 0) {
                Some(index) => indices.push(**index),
                None => {
                    drafts.extend((0..2).filter_map(|_| self.search.vary_near(site, scene.site(site).line)));
                    sites.resize(drafts.len(), (at, site));
                }
            }
        }
        let entries = self.search.evaluate(drafts)?.into_iter().zip(sites);
        let on_target = entries
            .filter_map(|(entry, aim)| Some((entry.filter(|entry| !entry.crashed && entry.reaches(aim.1))?, aim)));
        indices.extend(
            on_target.unique_by(|(_, aim)| *aim).filter_map(|(entry, _)| self.search.archive.admit(entry, true)),
        );
        self.enlist(indices)
    }

    fn fight(&mut self) -> Result<()> {
        for count in WAVES {
            let mut bouts: BTreeMap<usize, Vec<SiteId>> = BTreeMap::new();
            for mutant in self.survivors() {
                let open = self
                    .trials
                    .iter()
                    .enumerate()
                    .filter(|(at, trial)| trial.reaches(mutant) && !self.met.contains(&(mutant, *at)));
                let rng = &mut self.search.proposer.rng;
                let rank = |(at, trial): (usize, &Trial)| {
                    let is_set_up = trial.action_sites.binary_search(&mutant).is_err();
                    (
                        (
                            is_set_up,
                            !self.useful.contains(&at),
                            trial.error.is_some() && count > 1,
                            rng.u32(..trial.cost.max(1)),
                        ),
                        at,
                    )
                };
                for (_, at) in open.map(rank).k_smallest(count) {
                    self.met.insert((mutant, at));
                    bouts.entry(at).or_default().push(mutant);
                }
            }
            if !self.search.lab.is_late() {
                self.run_bouts(bouts.into_iter().collect())?;
            }
        }
        Ok(())
    }

    /// Each trial's mutants are followed by a run with none. If that fails, a mutant left something behind, so the
    /// trial's runs are repeated on fresh modules, and the rest of the batch begins anew.
    fn run_bouts(&mut self, mut bouts: Vec<(usize, Vec<SiteId>)>) -> Result<()> {
        let scene = self.observer.writer.scene;
        while !bouts.is_empty() {
            let mut size = 0;
            let count =
                bouts.iter().take_while_inclusive(|(_, mutants)| (size += mutants.len() + 1, size < BATCH).1).count();
            let plain = bouts[..count]
                .iter()
                .map(|(at, _)| self.trials[*at].program(scene, self.trials[*at].all_facts()))
                .collect_vec();
            let with = |program: &Program, mutant| Program { mutant, ..program.clone() };
            let runs = bouts.iter().zip(&plain).flat_map(|((_, mutants), program)| {
                mutants.iter().copied().map(Some).chain([None]).map(move |mutant| with(program, mutant))
            });
            let mut observations = self.search.lab.run_batches(&[runs.collect()])?.into_iter().flatten();
            for program in &plain {
                let (at, mutants) = bouts.remove(0);
                let seen = observations.by_ref().take(mutants.len() + 1).collect_vec();
                let trial = &self.trials[at];
                let is_clean = trial.failing(scene, trial.all_facts(), program, &seen[mutants.len()]) == Some(0);
                for (mutant, seen) in mutants.into_iter().zip(&seen) {
                    let was_cached = seen.outcome == Outcome::Completed && seen.sites.binary_search(&mutant).is_err();
                    if is_clean && !was_cached {
                        self.score(at, mutant, program, seen);
                    } else if self.lone_runs > 0 && !self.killed.contains(&mutant) {
                        self.run_alone(at, mutant, program)?;
                    }
                }
                if !is_clean {
                    break;
                }
            }
        }
        Ok(())
    }

    fn run_alone(&mut self, at: usize, mutant: SiteId, program: &Program) -> Result<()> {
        self.lone_runs -= 1;
        let lab: &mut Lab = &mut self.search.lab;
        let seen = lab.run_alone(&[Program { mutant: Some(mutant), ..program.clone() }])?;
        self.score(at, mutant, program, &seen[0]);
        Ok(())
    }

    fn score(&mut self, at: usize, mutant: SiteId, program: &Program, seen: &Observation) {
        let trial = &mut self.trials[at];
        let failing = trial.failing(self.observer.writer.scene, trial.all_facts(), program, seen);
        if failing != Some(0) && !matches!(seen.outcome, Outcome::Invalid(_)) {
            trial.kills.insert(mutant, failing.unwrap_or(0));
            if self.killed.insert(mutant) {
                self.useful.insert(at);
            }
        }
    }
}
