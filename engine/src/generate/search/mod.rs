//! Searches for drafts that reach every part of the module. Counts and a seed bound it, so that two runs agree.

mod archive;
mod evaluate;
mod shrink;

use std::collections::{BTreeMap, HashSet, VecDeque};

pub use archive::{Archive, Entry, fingerprint};
pub use evaluate::Record;
use itertools::Itertools;
use precedent_corpus::mine::{Pattern, Suite};
pub use shrink::reductions;

use super::draft::{Draft, Origin};
use super::lab::{Lab, program};
use super::propose::Proposer;
use super::scene::Scene;
use crate::Result;
use crate::instrument::{SiteId, SiteKind};
use crate::report::Finding;
use crate::runner::{Program, Touch};

const ROUND: usize = 200;
const MAX_REPLAYS: usize = 2400;
/// Drafts for each site that is not a mutant, within `DRAFTS`.
const DRAFTS_PER_SITE: usize = 40;
const DRAFTS: std::ops::RangeInclusive<usize> = 1200..=8000;
const OPENINGS_PER_SITE: usize = 4;
/// Rounds in a row without news that end the search.
const PATIENCE: usize = 5;

pub struct Search<'a> {
    scene: &'a Scene<'a>,
    pub proposer: Proposer<'a>,
    pub lab: Lab,
    pub archive: Archive,
    /// One for each subject, then one for the drafts that have none.
    pub records: Vec<Record>,
    pub findings: BTreeMap<(usize, String), Finding>,
    tried: HashSet<u64>,
    /// Drafts that a comparison suggested.
    queue: VecDeque<Draft>,
    /// How often each site made us try the opening steps of a draft.
    passed: Vec<usize>,
    /// The sites that guide the search, by line.
    goals: Vec<SiteId>,
}

impl<'a> Search<'a> {
    pub fn new(scene: &'a Scene<'a>, proposer: Proposer<'a>, lab: Lab) -> Self {
        let mut goals =
            scene.site_ids(|site| !site.at_import && !matches!(site.kind, SiteKind::Mutant { .. } | SiteKind::Loaded));
        goals.sort_by_key(|&site| scene.site(site).line);
        Self {
            scene,
            lab,
            archive: Archive::new(scene.sites.len()),
            records: vec![Record::default(); proposer.subjects.len() + 1],
            proposer,
            findings: BTreeMap::new(),
            tried: HashSet::new(),
            queue: VecDeque::new(),
            passed: vec![0; scene.sites.len()],
            goals,
        }
    }

    /// `patterns` holds those retrieved for each subject.
    pub fn run(&mut self, suites: &[(u8, &Suite)], patterns: &[Vec<Pattern>]) -> Result<()> {
        self.replay(suites)?;
        self.proposer.is_calm = true;
        // One at a time at first, so that a subject that hangs is given up before it costs much.
        self.call_each(1)?;
        self.call_each(1)?;
        self.fill(patterns)?;
        self.call_each(3)?;
        self.proposer.is_calm = false;
        self.call_each(6)?;

        let rounds = (self.goals.len() * DRAFTS_PER_SITE).clamp(*DRAFTS.start(), *DRAFTS.end()) / ROUND;
        let mut patience = PATIENCE;
        for _ in 0..rounds {
            let missed = self.goals.iter().copied().filter(|&site| !self.archive.is_reached(site)).collect_vec();
            if missed.is_empty() || patience == 0 || self.lab.is_late() {
                break;
            }
            let mut drafts = self.queue.drain(..self.queue.len().min(ROUND / 2)).collect_vec();
            drafts.extend((drafts.len()..ROUND).filter_map(|_| self.towards(&missed)));
            patience = if self.explore(drafts)? { PATIENCE } else { patience - 1 };
        }
        self.shrink()
    }

    /// Goes on while the team's tests still reach new code.
    fn replay(&mut self, suites: &[(u8, &Suite)]) -> Result<()> {
        let drafts = self.proposer.replays(suites, MAX_REPLAYS);
        let mut patience = 2;
        for round in &drafts.into_iter().chunks(ROUND) {
            patience = if self.explore(round.collect())? { 2 } else { patience - 1 };
            if patience == 0 || self.lab.is_late() {
                break;
            }
        }
        Ok(())
    }

    fn call_each(&mut self, times: usize) -> Result<bool> {
        let subjects = (0..self.proposer.subjects.len()).flat_map(|subject| std::iter::repeat_n(subject, times));
        let drafts = subjects.filter_map(|subject| self.call(subject)).collect();
        self.explore(drafts)
    }

    fn call(&mut self, subject: usize) -> Option<Draft> {
        self.proposer.aim_at(*self.proposer.subjects[subject].function.lines.start());
        self.proposer.call(subject)
    }

    fn fill(&mut self, patterns: &[Vec<Pattern>]) -> Result<()> {
        let mut drafts = Vec::new();
        for (subject, ranked) in patterns.iter().enumerate() {
            self.proposer.aim_at(*self.proposer.subjects[subject].function.lines.start());
            for (rank, pattern) in ranked.iter().enumerate() {
                drafts.extend((0..3).filter_map(|_| self.proposer.fill(pattern, rank, subject)));
            }
        }
        let entries = self.evaluate(drafts)?;
        self.keep(entries, true).map(drop)
    }

    /// Tells whether any draft reached new code.
    fn explore(&mut self, drafts: Vec<Draft>) -> Result<bool> {
        let entries = self.evaluate(drafts)?;
        self.keep(entries, false)
    }

    fn keep(&mut self, entries: Vec<Option<Entry>>, insist: bool) -> Result<bool> {
        let (mut news, mut openings) = (Vec::new(), Vec::new());
        for entry in entries.into_iter().flatten() {
            let is_only_set_up = |&site: &SiteId| {
                !entry.reaches(site) && !self.archive.is_reached(site) && self.passed[site as usize] < OPENINGS_PER_SITE
            };
            if !entry.crashed && entry.all_sites.iter().any(is_only_set_up) {
                entry.all_sites.iter().for_each(|&site| self.passed[site as usize] += 1);
                openings.extend((1..entry.draft.steps.len()).map(|length| self.proposer.opening(&entry.draft, length)));
            }
            let is_news = self.archive.is_news(&entry);
            news.extend(self.archive.admit(entry, insist).filter(|_| is_news));
        }
        let logging = |&index: &usize| {
            let plain = program(self.scene, &self.archive.entries[index].draft.steps, &[], &[]).unwrap_or_default();
            Program { log_comparisons: true, ..plain }
        };
        let programs = news.iter().map(logging).collect_vec();
        for (&index, seen) in news.iter().zip(self.lab.run(&programs)?) {
            let draft = &self.archive.entries[index].draft;
            self.proposer.learn_texts(draft);
            self.queue.extend(self.proposer.meet_comparisons(draft, &seen.compared));
        }
        Ok((!openings.is_empty() && self.explore(openings)?) || !news.is_empty())
    }

    /// A variation on a draft that came close to one of the missed sites.
    fn towards(&mut self, missed: &[SiteId]) -> Option<Draft> {
        let line = self.scene.site(*self.proposer.rng.choice(missed)?).line;
        let lines = self.scene.function_at(line).map_or(line..=line, |(_, function)| function.lines.clone());
        let subject = self.proposer.subjects.iter().position(|subject| subject.function.lines == lines);
        let is_near = |site: &&SiteId| {
            (*lines.start()..=line).contains(&self.scene.site(**site).line)
                && self.archive.best[**site as usize].is_some()
        };
        let near = self.goals.iter().rev().filter(is_near).take(3).copied().collect_vec();
        let roll = self.proposer.rng.u32(..100);
        if let Some(subject) = subject.filter(|_| roll < if near.is_empty() { 70 } else { 12 }) {
            return self.call(subject);
        }
        let site = self.proposer.rng.choice(near).filter(|_| roll < 88).or_else(|| self.rare_site());
        match site {
            Some(site) => self.vary_near(site, line),
            None => self.proposer.rng.choice(0..self.proposer.subjects.len()).and_then(|subject| self.call(subject)),
        }
    }

    fn rare_site(&mut self) -> Option<SiteId> {
        let drawn = (0..6).filter_map(|_| self.proposer.rng.choice(&self.goals).copied()).collect_vec();
        drawn
            .into_iter()
            .filter(|&site| self.archive.best[site as usize].is_some())
            .min_by_key(|&site| self.archive.reaching[site as usize].len())
    }

    /// A variation on one of the drafts that reach `site`, with the constants around `line`.
    pub fn vary_near(&mut self, site: SiteId, line: u32) -> Option<Draft> {
        let (rng, archive) = (&mut self.proposer.rng, &self.archive);
        let drawn = (0..2)
            .filter_map(|_| rng.choice(&archive.reaching[site as usize]).copied())
            .min_by_key(|&index| archive.entries[index].cost);
        let parent = &archive.entries[drawn.filter(|_| rng.u32(..10) < 7).or(archive.best[site as usize])?];
        self.proposer.aim_at(line);
        let waits = parent.touched.iter().any(|touch| matches!(touch, Touch::Clock | Touch::Pending));
        let mut draft = self.proposer.vary(&parent.draft, &parent.held, waits)?;
        if draft.steps.len() != parent.draft.steps.len() && matches!(draft.origin, Origin::Harvest { .. }) {
            draft.origin = Origin::Search;
        }
        Some(draft)
    }
}
