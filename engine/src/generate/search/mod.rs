//! Searches for drafts that reach every part of the module. Counts and a seed bound it, so that two runs agree.

mod aim;
mod archive;
mod evaluate;
mod shrink;
mod trace;

use std::collections::{BTreeMap, HashSet, VecDeque};

pub use archive::{Archive, Entry, Shown, fingerprint};
pub use evaluate::Record;
use itertools::Itertools;
use precedent_corpus::mine::{Pattern, Suite};
pub use shrink::Revision;

use trace::Follow;

use super::draft::Draft;
use super::draft::lab::Lab;
use super::level::Level;
use super::propose::Proposer;
use super::scene::Scene;
use crate::Result;
use crate::instrument::{SiteId, SiteKind};
use crate::report::Finding;

const ROUND: usize = 200;
const MAX_REPLAYS: usize = 2400;
/// Drafts for each site that is not a mutant, within `DRAFTS`.
const DRAFTS_PER_SITE: usize = 40;
const DRAFTS: std::ops::RangeInclusive<usize> = 2000..=6000;
/// Drafts that are traced though they reached nothing new.
const MAX_LEADS: usize = 400;
const REPLAY_ROUND: usize = 60;
const OPENINGS_PER_SITE: usize = 4;
/// Rounds in a row without news that end the search: the more, the more is missed.
const PATIENCE: std::ops::RangeInclusive<usize> = 3..=8;
const REPLAY_PATIENCE: usize = 5;

pub struct Search<'a> {
    pub scene: &'a Scene<'a>,
    pub proposer: Proposer<'a>,
    pub lab: Lab,
    pub archive: Archive,
    /// One for each subject, then one for the drafts that have none.
    pub records: Vec<Record>,
    pub findings: BTreeMap<(usize, String), Finding>,
    level: Level<'a>,
    tried: HashSet<u64>,
    /// Drafts that a trace or an effect suggested, each with how far to follow it if it finds nothing new.
    queue: VecDeque<(Draft, Follow)>,
    /// The entries that reached new code, and whose neighbours are yet to be tried.
    frontier: Vec<usize>,
    /// The errors of the crashes that have been traced.
    crashes: HashSet<u64>,
    leads: usize,
    containments: usize,
    /// How often each site made us try the opening steps of a draft.
    passed: Vec<usize>,
    /// The sites that guide the search, by line.
    goals: Vec<SiteId>,
    /// Those that this run is to reach, by line.
    destinations: Vec<SiteId>,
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
            level: Level::new(scene, proposer.types),
            proposer,
            findings: BTreeMap::new(),
            tried: HashSet::new(),
            queue: VecDeque::new(),
            frontier: Vec::new(),
            crashes: HashSet::new(),
            leads: 0,
            containments: 0,
            passed: vec![0; scene.sites.len()],
            goals,
            destinations: scene.goals.destinations(&scene.sites),
        }
    }

    /// `patterns` holds those retrieved for each subject.
    pub fn run(&mut self, suites: &[(u8, &Suite)], patterns: &[Vec<Pattern>]) -> Result<()> {
        let mut replays =
            self.proposer.replays(suites, if self.scene.settings.harvest { MAX_REPLAYS } else { 0 }).into_iter();
        // The first show how objects are built. The others can be slow, and wait for what direct calls leave over.
        self.explore(replays.by_ref().take(REPLAY_ROUND).collect())?;
        self.proposer.is_calm = true;
        // One at a time at first, so that a subject that hangs is given up before it costs much.
        self.call_each(1)?;
        self.call_each(1)?;
        self.fill(patterns)?;
        self.call_each(3)?;
        let routed = self.proposer.routed(suites);
        self.explore(routed)?;
        let plugged = self.proposer.plugged_in(suites);
        let entries = self.evaluate(plugged)?;
        self.keep(entries, &[Follow::Members; 8], true)?;
        self.proposer.is_calm = false;
        self.call_each(6)?;
        self.replay(replays)?;

        let rounds = (self.destinations.len() * DRAFTS_PER_SITE).clamp(*DRAFTS.start(), *DRAFTS.end()) / ROUND;
        let mut patience = self.patience();
        for _ in 0..rounds {
            let missed = self.destinations.iter().copied().filter(|&site| !self.archive.is_direct(site)).collect_vec();
            if (missed.is_empty() && self.queue.is_empty()) || patience == 0 || self.lab.is_late() {
                break;
            }
            let (mut drafts, follows): (Vec<_>, Vec<_>) =
                self.queue.drain(..self.queue.len().min(ROUND * 2 / 5)).unzip();
            drafts.extend(self.expand(&missed, ROUND * 3 / 5 - drafts.len()));
            drafts.extend((drafts.len()..ROUND).filter_map(|_| self.towards(&missed)));
            let entries = self.evaluate(drafts)?;
            patience = if self.keep(entries, &follows, false)? { self.patience() } else { patience - 1 };
        }
        self.shrink()
    }

    /// Takes in recorded calls, before anything is made up.
    pub fn seed(&mut self, drafts: Vec<Draft>) -> Result<()> {
        drafts.chunks(REPLAY_ROUND).try_for_each(|round| self.explore(round.into()).map(drop))
    }

    /// Goes on while the team's tests still reach new code.
    fn replay(&mut self, drafts: impl Iterator<Item = Draft>) -> Result<()> {
        let mut patience = REPLAY_PATIENCE.min(self.missed_branches().div_ceil(2));
        for round in &drafts.chunks(REPLAY_ROUND) {
            let missed = self.missed_branches();
            if patience == 0 || missed == 0 || self.lab.is_late() {
                break;
            }
            self.explore(round.collect())?;
            // The less is left to find, the sooner it stops.
            patience =
                if self.missed_branches() < missed { REPLAY_PATIENCE.min(missed.div_ceil(2)) } else { patience - 1 };
        }
        Ok(())
    }

    fn patience(&self) -> usize {
        (2 + self.missed_branches() / 2).clamp(*PATIENCE.start(), *PATIENCE.end())
    }

    fn missed_branches(&self) -> usize {
        let counts = |site: SiteId| self.scene.site(site).is_counted() || self.scene.is_mutant(site);
        self.destinations.iter().filter(|&&site| counts(site) && !self.archive.is_reached(site)).count()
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
        self.keep(entries, &[], true).map(drop)
    }

    /// Tells whether any draft reached new code.
    fn explore(&mut self, drafts: Vec<Draft>) -> Result<bool> {
        let entries = self.evaluate(drafts)?;
        self.keep(entries, &[], false)
    }

    /// The first entries are traced even without news where `follows` says so.
    fn keep(&mut self, entries: Vec<Option<Entry>>, follows: &[Follow], insist: bool) -> Result<bool> {
        let (mut has_news, mut traced, mut openings) = (false, Vec::new(), Vec::new());
        for (at, entry) in entries.into_iter().enumerate().filter_map(|(at, entry)| Some((at, entry?))) {
            let is_only_set_up = |&site: &SiteId| {
                !entry.reaches(site) && !self.archive.is_reached(site) && self.passed[site as usize] < OPENINGS_PER_SITE
            };
            if !entry.crashed && entry.all_sites.iter().any(is_only_set_up) {
                entry.all_sites.iter().for_each(|&site| self.passed[site as usize] += 1);
                openings.extend((1..entry.draft.steps.len()).map(|length| self.proposer.opening(&entry.draft, length)));
            }
            let is_news = self.archive.is_news(&entry);
            let follow = follows.get(at).copied().unwrap_or(Follow::No);
            let is_lead = match entry.crashed {
                true => {
                    entry.is_direct
                        && entry.sites.iter().any(|&site| !self.archive.is_direct(site))
                        && self.crashes.insert(entry.error)
                }
                false => follow > Follow::No,
            };
            if is_news || (is_lead && self.leads < MAX_LEADS) {
                self.leads += usize::from(!is_news);
                traced.push((entry.clone(), if is_news { Follow::All } else { follow }));
            }
            has_news |= is_news;
            let (is_sound, is_richer) = (!entry.crashed, follow == Follow::Members);
            let Some(index) = self.archive.admit(entry, insist || is_richer).filter(|_| is_sound) else { continue };
            let entries = &self.archive.entries;
            let is_outdone = |old: &&mut usize| {
                entries[index].cost < entries[**old].cost && entries[index].sites == entries[**old].sites
            };
            match self.frontier.iter_mut().find(is_outdone) {
                Some(old) => *old = index,
                None => self.frontier.extend((is_news || is_richer).then_some(index)),
            }
        }
        self.trace(&traced)?;
        Ok((!openings.is_empty() && self.explore(openings)?) || has_news)
    }
}
