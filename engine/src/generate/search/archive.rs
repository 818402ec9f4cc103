//! The drafts worth keeping, by the sites that they reach.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::generate::draft::{Draft, Origin};
use crate::generate::propose::{Held, uses_fake_timers};
use crate::generate::scene::goals::Goals;
use crate::instrument::SiteId;
use crate::runner::{Touch, Value};

/// Drafts that take the same path still differ in the faults that they show.
const DRAFTS_PER_PATH: usize = 3;
const ROOM_FOR_VARIETY: usize = 2500;

#[derive(Debug, Clone)]
pub struct Entry {
    pub draft: Draft,
    /// Those of its action. What only its set-up reaches, no assertion of its own stands behind.
    pub sites: Vec<SiteId>,
    pub all_sites: Vec<SiteId>,
    pub held: Held,
    pub touched: Vec<Touch>,
    /// It failed by accident, or holds a test's scaffolding. It is no test, but a small change to it may be one.
    pub crashed: bool,
    pub raises: bool,
    /// Stands for the kind of its result.
    pub outcome: u64,
    pub shown: Option<Shown>,
    /// Stands for its error, if it failed.
    pub error: u64,
    /// It calls the module itself, as opposed to coming in through other code.
    pub is_direct: bool,
    /// Its values are ordinary ones, and have not been varied.
    pub is_plain: bool,
    /// Roughly, how long it takes to read.
    pub cost: u32,
}

/// What each subject should be seen to give at least once, if it can.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shown {
    Verdict(bool),
    /// Anything but nothing, zero or an empty value.
    Substance,
}

impl Shown {
    pub fn by(result: &Value) -> Option<Self> {
        match result {
            Value::Bool(verdict) => Some(Self::Verdict(*verdict)),
            Value::Null | Value::Undefined | Value::Unavailable | Value::Int(0) => None,
            Value::Seq { len: 0, .. } | Value::Map { len: 0, .. } | Value::Function { .. } | Value::Spy { .. } => None,
            Value::Text(text) if text.is_empty() => None,
            _ => Some(Self::Substance),
        }
    }
}

impl Entry {
    pub fn reaches(&self, site: SiteId) -> bool {
        self.sites.binary_search(&site).is_ok()
    }

    /// Whether it read the clock, left a timer running or fakes the timers.
    pub fn waits(&self) -> bool {
        uses_fake_timers(&self.draft.steps)
            || self.touched.iter().any(|touch| matches!(touch, Touch::Clock | Touch::Pending | Touch::Lingering))
    }

    pub fn passes(&self, site: SiteId) -> bool {
        self.all_sites.binary_search(&site).is_ok()
    }
}

pub struct Archive {
    pub entries: Vec<Entry>,
    /// For each site, the entries that reach it without a crash.
    pub reaching: Vec<Vec<usize>>,
    /// For each site, the cheapest entry that reaches it; one that crashed only where there is no other.
    pub best: Vec<Option<usize>>,
    /// For each site, whether a direct entry reaches it without a crash.
    direct: Vec<bool>,
    paths: HashMap<u64, usize>,
}

pub fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Archive {
    pub fn new(sites: usize) -> Self {
        Self {
            entries: Vec::new(),
            reaching: vec![Vec::new(); sites],
            best: vec![None; sites],
            direct: vec![false; sites],
            paths: HashMap::new(),
        }
    }

    pub fn is_reached(&self, site: SiteId) -> bool {
        !self.reaching[site as usize].is_empty()
    }

    pub fn is_direct(&self, site: SiteId) -> bool {
        self.direct[site as usize]
    }

    /// Whether the entry goes where none has, or goes there for the first time without a crash, or directly.
    pub fn is_news(&self, entry: &Entry) -> bool {
        entry.sites.iter().any(|&site| {
            if entry.crashed {
                self.best[site as usize].is_none()
            } else if entry.is_direct {
                !self.is_direct(site)
            } else {
                !self.is_reached(site)
            }
        })
    }

    /// Gives the entry's index if it is kept, which `insist` makes sure of.
    pub fn admit(&mut self, entry: Entry, insist: bool) -> Option<usize> {
        let rank = |entry: &Entry| (entry.crashed, !entry.is_direct, entry.cost);
        let beats =
            |site: &&SiteId| self.best[**site as usize].is_none_or(|best| rank(&entry) < rank(&self.entries[best]));
        let won: Vec<_> = entry.sites.iter().filter(beats).copied().collect();
        let is_news = self.is_news(&entry);
        let on_path = self.paths.entry(fingerprint((&entry.sites, entry.draft.subject, entry.outcome))).or_default();
        let adds_variety =
            *on_path < DRAFTS_PER_PATH && !entry.sites.is_empty() && self.entries.len() < ROOM_FOR_VARIETY;
        let is_wanted = !entry.crashed && (insist || adds_variety || is_news);
        if entry.all_sites.is_empty() || (won.is_empty() && !is_wanted) {
            return None;
        }
        *on_path += usize::from(!entry.crashed && !matches!(entry.draft.origin, Origin::Harvest { verbatim: true }));
        let index = self.entries.len();
        won.into_iter().for_each(|site| self.best[site as usize] = Some(index));
        if !entry.crashed {
            for &site in &entry.sites {
                self.reaching[site as usize].push(index);
                self.direct[site as usize] |= entry.is_direct;
            }
        }
        self.entries.push(entry);
        Some(index)
    }

    /// A few entries that together reach every sought site that any does, each with the sites that it adds.
    pub fn cover(&self, goals: &Goals) -> Vec<(usize, Vec<SiteId>)> {
        let gain = |entry: &Entry| entry.sites.iter().filter(|&&site| !entry.crashed && goals.is_sought(site)).count();
        let mut gains: Vec<_> = self.entries.iter().map(gain).collect();
        let mut is_covered: Vec<_> = (0..self.best.len() as SiteId).map(|site| !goals.is_sought(site)).collect();
        let mut cover = Vec::new();
        loop {
            // Squaring the cost prefers several plain drafts to one that does everything.
            let worth = |index: &usize| {
                let entry = &self.entries[*index];
                (entry.is_direct, gains[*index] as u64 * 1_000_000_000 / u64::from(entry.cost + 40).pow(2))
            };
            let Some(index) = (0..gains.len()).rev().filter(|&index| gains[index] > 0).max_by_key(worth) else {
                return cover;
            };
            let added: Vec<_> =
                self.entries[index].sites.iter().copied().filter(|&site| !is_covered[site as usize]).collect();
            for &site in &added {
                is_covered[site as usize] = true;
                self.reaching[site as usize].iter().for_each(|&other| gains[other] -= 1);
            }
            cover.push((index, added));
        }
    }
}
