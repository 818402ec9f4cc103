//! Chooses which drafts to vary, by how close they come to what is still missed.

use itertools::Itertools;

use super::Search;
use crate::generate::draft::{Draft, Origin};
use crate::instrument::SiteId;

/// The reached sites just above a missed one that count as close to it.
const NEAR: usize = 3;

impl Search<'_> {
    fn near(&self, missed: SiteId) -> Vec<SiteId> {
        let line = self.scene.site(missed).line;
        let first = self.scene.function_at(line).map_or(line, |(_, function)| *function.lines.start());
        // Where other code reaches it already, only a direct call is missing.
        let wants_direct = self.archive.is_reached(missed);
        let is_near = |site: &&SiteId| {
            (first..=line).contains(&self.scene.site(**site).line)
                && if wants_direct {
                    self.archive.is_direct(**site)
                } else {
                    self.archive.best[**site as usize].is_some()
                }
        };
        self.goals.iter().rev().filter(is_near).take(NEAR).copied().collect()
    }

    /// The neighbours of the unexplored entries that come closest to most of the missed sites.
    pub(super) fn expand(&mut self, missed: &[SiteId], wanted: usize) -> Vec<Draft> {
        let doors = missed.iter().map(|&site| (site, self.near(site))).collect_vec();
        let mut drafts = Vec::new();
        while drafts.len() < wanted {
            let opened = |index: usize| {
                let (archive, entry) = (&self.archive, &self.archive.entries[index]);
                let is_open = move |(missed, near): &&(SiteId, Vec<SiteId>)| {
                    (entry.is_direct || !archive.is_reached(*missed)) && near.iter().any(|&site| entry.passes(site))
                };
                doors.iter().filter(is_open).map(|(missed, _)| *missed)
            };
            let worth = |&at: &usize| {
                let entry = &self.archive.entries[self.frontier[at]];
                // The root of the count, so that plain drafts come before those that do everything.
                (opened(self.frontier[at]).count() * 1_000_000).isqrt() * 1000 / (entry.cost as usize + 100)
            };
            let Some(at) = (0..self.frontier.len()).max_by_key(worth) else { break };
            let aims = opened(self.frontier[at]).collect_vec();
            let entry = &self.archive.entries[self.frontier.swap_remove(at)];
            if let Some(&site) = self.proposer.rng.choice(&aims).or(entry.sites.last()) {
                self.proposer.aim_at(self.scene.site(site).line);
            }
            drafts.extend(self.proposer.neighbours(entry));
        }
        drafts
    }

    /// A variation on a draft that came close to one of the missed sites.
    pub(super) fn towards(&mut self, missed: &[SiteId]) -> Option<Draft> {
        let drawn = (0..2).filter_map(|_| self.proposer.rng.choice(missed).copied()).collect_vec();
        let target = drawn.into_iter().min_by_key(|&site| self.archive.is_reached(site))?;
        let (line, near) = (self.scene.site(target).line, self.near(target));
        let lines = self.scene.function_at(line).map(|(_, function)| &function.lines);
        let subject = self.proposer.subjects.iter().position(|subject| Some(&subject.function.lines) == lines);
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
        let prefers_any = rng.u32(..4) == 0;
        let drawn = (0..2)
            .filter_map(|_| rng.choice(&archive.reaching[site as usize]).copied())
            .filter(|&index| archive.entries[index].is_direct || !archive.is_direct(site) || prefers_any)
            .min_by_key(|&index| archive.entries[index].cost);
        let parent = &archive.entries[drawn.filter(|_| rng.u32(..10) < 7).or(archive.best[site as usize])?];
        self.proposer.aim_at(line);
        let mut draft = self.proposer.vary(&parent.draft, &parent.held, parent.waits())?;
        if draft.steps.len() != parent.draft.steps.len() && matches!(draft.origin, Origin::Harvest { .. }) {
            draft.origin = Origin::Search;
        }
        Some(draft)
    }
}
