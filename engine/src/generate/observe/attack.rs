//! Runs trials against the mutants that they reach, and looks for more trials where mutants survive.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::Role;
use super::arena::{Arena, Bouts};
use crate::Result;
use crate::generate::draft::Origin;
use crate::generate::search::fingerprint;
use crate::instrument::SiteId;

/// Times that the search goes back for the survivors.
const ROUNDS: usize = 6;
/// How many trials each survivor meets in each wave of a round.
const WAVES: [usize; 3] = [1, 2, 5];
/// The lines above and below a mutant whose branches bear on it.
const AROUND: u32 = 2;
/// One in this many survivors.
const FAIR_CATCH: usize = 20;
const NEW_TRIALS_PER_ROUND: usize = 120;
/// Mutants on which a pattern's assertion may prove itself.
const AUDITION: usize = 8;
/// Mutants that a recorded call meets.
const RECORDED_BOUTS: usize = 60;

impl Arena<'_, '_> {
    pub fn attack(&mut self) -> Result<()> {
        self.audition_recordings()?;
        self.audition_patterns()?;
        self.enlist_cover()?;
        self.fight(&self.survivors())?;
        let mut patience = 2;
        for _ in 0..ROUNDS {
            let (survivors, killed) = (self.survivors(), self.killed.len());
            if survivors.is_empty() || patience == 0 || self.search.lab.is_late() {
                break;
            }
            self.reinforce(&survivors)?;
            self.fight(&self.survivors())?;
            // A round that catches few is a sign that the rest are hard, or change nothing.
            patience -= usize::from(self.killed.len().saturating_sub(killed) * FAIR_CATCH <= survivors.len());
        }
        self.fight(&self.only_in_set_up())
    }

    /// No action reaches these mutants, such as those in the function that makes an application.
    fn only_in_set_up(&self) -> Vec<SiteId> {
        let (scene, archive) = (self.scene(), &self.search.archive);
        let is_open =
            |site: &SiteId| scene.is_mutant(*site) && scene.goals.is_sought(*site) && !archive.is_reached(*site);
        self.trials.iter().flat_map(|trial| &trial.sites).copied().filter(is_open).sorted().dedup().collect()
    }

    /// Recorded calls meet their mutants first, so that nothing made up takes their place.
    fn audition_recordings(&mut self) -> Result<()> {
        let candidates = crate::generate::carve::candidates(&self.search.archive.entries).collect_vec();
        let enlisted = self.enlist(&candidates)?.into_iter().flatten().collect_vec();
        let is_open = |site: &SiteId| self.scene().is_mutant(*site) && self.scene().goals.is_sought(*site);
        let mutants =
            |at: usize| self.trials[at].action_sites.iter().copied().filter(is_open).take(RECORDED_BOUTS).collect();
        self.run_bouts(enlisted.iter().map(|&at| (at, mutants(at))).collect())?;
        self.useful.extend(enlisted);
        Ok(())
    }

    /// Finds for each subject the best-ranked pattern whose own assertions catch a fault.
    fn audition_patterns(&mut self) -> Result<()> {
        let entries =
            self.search.archive.entries.iter().enumerate().filter(|(_, entry)| !entry.crashed && !entry.raises);
        let filled = entries.filter_map(|(index, entry)| match entry.draft.origin {
            Origin::Pattern { rank, .. } if entry.is_plain => {
                Some((entry.draft.subject, rank, usize::MAX - entry.sites.len(), entry.cost, index))
            }
            _ => None,
        });
        let mut waiting = filled.sorted().dedup_by(|left, right| (left.0, left.1) == (right.0, right.1)).collect_vec();
        while !waiting.is_empty() {
            let next = waiting.iter().unique_by(|filled| filled.0).map(|filled| filled.4).collect_vec();
            let enlisted = self.enlist(&next)?.into_iter().flatten().collect_vec();
            let mut bouts = Bouts::new();
            for &at in enlisted.iter().filter(|&&at| self.trials[at].facts.iter().any(|fact| fact.role == Role::Look)) {
                let mutants = self.trials[at]
                    .action_sites
                    .iter()
                    .copied()
                    .filter(|&site| self.scene().is_mutant(site) && self.scene().goals.is_sought(site))
                    .collect_vec();
                bouts.insert(at, self.search.proposer.rng.choose_multiple(mutants, AUDITION));
            }
            self.run_bouts(bouts)?;
            let proven = enlisted.into_iter().filter(|&at| self.trials[at].proves_pattern()).collect_vec();
            let settled = proven.iter().map(|&at| self.trials[at].draft.subject).collect_vec();
            waiting.retain(|filled| !settled.contains(&filled.0) && !next.contains(&filled.4));
            self.useful.extend(proven);
        }
        Ok(())
    }

    fn enlist_cover(&mut self) -> Result<()> {
        let (archive, goals) = (&self.search.archive, &self.scene().goals);
        let usable = archive.entries.iter().enumerate().filter(|(_, entry)| !entry.crashed);
        let by_cost = usable.sorted_by_key(|(_, entry)| (entry.raises, entry.cost));
        let plainest = by_cost.unique_by(|(_, entry)| (entry.draft.subject, entry.shown));
        let indices = archive
            .cover(goals)
            .into_iter()
            .map(|(index, _)| index)
            .chain(plainest.map(|(index, _)| index))
            .collect_vec();
        let enlisted = self.enlist(&indices)?;
        self.useful.extend(enlisted.into_iter().flatten());
        // A draft that covered a site may have shown nothing steady.
        for _ in 0..4 {
            let (archive, rng) = (&self.search.archive, &mut self.search.proposer.rng);
            let reached: HashSet<_> = self.trials.iter().flat_map(|trial| &trial.action_sites).collect();
            let lost = (0..)
                .zip(&archive.reaching)
                .filter(|(site, _): &(SiteId, _)| goals.is_sought(*site) && !reached.contains(site));
            let untried = |entries: &[usize]| {
                entries.iter().copied().filter(|index| !self.examined.contains_key(index)).collect_vec()
            };
            let drawn: BTreeSet<_> =
                lost.filter_map(|(_, entries)| rng.choice(untried(entries))).take(NEW_TRIALS_PER_ROUND).collect();
            self.enlist(&drawn.into_iter().collect_vec())?;
        }
        Ok(())
    }

    fn survivors(&self) -> Vec<SiteId> {
        let is_open = |site: &SiteId| {
            self.scene().is_mutant(*site)
                && self.scene().goals.is_sought(*site)
                && self.search.archive.is_reached(*site)
                && !self.killed.contains(site)
        };
        (0..self.scene().sites.len() as SiteId).filter(is_open).collect()
    }

    /// Enlists archived drafts that reach the survivors, and new variations on them.
    fn reinforce(&mut self, survivors: &[SiteId]) -> Result<()> {
        let scene = self.scene();
        let mut aims = survivors.to_vec();
        self.search.proposer.rng.shuffle(&mut aims);
        let aims = aims.into_iter().cycle().take(NEW_TRIALS_PER_ROUND.min(survivors.len() * 8));
        let mut indices = Vec::new();
        let (mut sites, mut drafts) = (Vec::new(), Vec::new());
        for (at, site) in aims.enumerate() {
            let archive = &self.search.archive;
            let is_untried = |index: &usize| !self.examined.contains_key(index) && !indices.contains(index);
            let untried = archive.reaching[site as usize].iter().copied().filter(is_untried).collect_vec();
            let is_new_way = |index: &usize| !self.ways.contains(&self.way(site, *index));
            let on_new_way =
                untried.iter().copied().filter(is_new_way).min_by_key(|&index| archive.entries[index].cost);
            if let Some(index) = on_new_way.filter(|_| at < survivors.len()) {
                indices.push(index);
                continue;
            }
            let rng = &mut self.search.proposer.rng;
            let drawn =
                (0..3).filter_map(|_| rng.choice(&untried).copied()).min_by_key(|&index| archive.entries[index].cost);
            match drawn.filter(|_| rng.u32(..5) < 2) {
                Some(index) => indices.push(index),
                None => {
                    drafts.extend((0..2).filter_map(|_| self.search.vary_near(site, scene.site(site).line)));
                    sites.resize(drafts.len(), (at, site));
                }
            }
        }
        // What a survivor changes may show only in the calls of a function that the draft passes.
        let (archive, proposer) = (&self.search.archive, &mut self.search.proposer);
        let best = survivors
            .iter()
            .filter_map(|&site| Some((archive.best[site as usize]?, site)))
            .unique_by(|(index, _)| *index);
        for (index, site) in best {
            let entry = &archive.entries[index];
            drafts.extend(proposer.with_spies(&entry.draft));
            sites.resize(drafts.len(), (usize::MAX - index, site));
            for draft in proposer.with_other_kinds(&entry.draft).into_iter().chain(proposer.with_readers(entry)) {
                drafts.push(draft);
                sites.push((usize::MAX / 2 + drafts.len(), site));
            }
        }
        let entries = self.search.evaluate(drafts)?.into_iter().zip(sites);
        let on_target = entries
            .filter_map(|(entry, aim)| Some((entry.filter(|entry| !entry.crashed && entry.passes(aim.1))?, aim)));
        indices.extend(
            on_target.unique_by(|(_, aim)| *aim).filter_map(|(entry, _)| self.search.archive.admit(entry, true)),
        );
        self.enlist(&indices).map(drop)
    }

    /// Stands for the branches that an entry takes around a mutant, and its kind of result. One that survives on one way may die on another.
    fn way(&self, mutant: SiteId, entry: usize) -> (SiteId, u64) {
        let (scene, line) = (self.scene(), self.scene().site(mutant).line);
        let entry = &self.search.archive.entries[entry];
        let is_around = |site: &&SiteId| !scene.is_mutant(**site) && scene.site(**site).line.abs_diff(line) <= AROUND;
        (mutant, fingerprint((entry.all_sites.iter().filter(is_around).collect_vec(), entry.outcome)))
    }

    /// Tries again the mutants that only banned trials and forgotten facts had caught.
    pub(super) fn fight_for_orphans(&mut self) -> Result<()> {
        let killed = self.killed.iter().copied().sorted().collect_vec();
        self.recount();
        self.fight(&killed)
    }

    fn fight(&mut self, mutants: &[SiteId]) -> Result<()> {
        for count in WAVES {
            let mut bouts = Bouts::new();
            for mutant in mutants.iter().copied().filter(|mutant| !self.killed.contains(mutant)).collect_vec() {
                let is_open = |at: &usize| {
                    self.trials[*at].reaches(mutant) && !self.banned.contains(at) && !self.met.contains(&(mutant, *at))
                };
                let open = (0..self.trials.len())
                    .filter(is_open)
                    .map(|at| (at, self.way(mutant, self.trials[at].entry)))
                    .collect_vec();
                let (entries, rng) = (&self.search.archive.entries, &mut self.search.proposer.rng);
                let rank = |(at, way): (usize, _)| {
                    let trial = &self.trials[at];
                    // A fault in a call that changes state shows only in a later call.
                    let is_set_up = !trial.acts_on(mutant) && (count == 1 || rng.bool());
                    let is_mute = !trial.says_much() || (trial.error.is_some() && count > 1);
                    (
                        (
                            trial.price > 0 || is_mute,
                            !entries[trial.entry].is_direct,
                            is_set_up,
                            !self.useful.contains(&at),
                            rng.u32(..trial.cost.max(1)),
                        ),
                        at,
                        way,
                    )
                };
                let (mut new, mut known) = (Vec::new(), Vec::new());
                for (_, at, way) in open.into_iter().map(rank).sorted() {
                    if new.len() < count && self.ways.insert(way) { new.push(at) } else { known.push(at) }
                }
                new.into_iter().chain(known).take(count).for_each(|at| bouts.entry(at).or_default().push(mutant));
            }
            self.run_bouts(bouts)?;
        }
        Ok(())
    }
}
