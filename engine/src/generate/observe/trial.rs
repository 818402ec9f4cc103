//! A trial: a draft with its expected outcome, the facts that could be asserted, and the faults that these catch.

use std::collections::BTreeMap;

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};

use super::fact::{Fact, Role};
use super::literal::Writer;
use crate::generate::draft::Draft;
use crate::generate::draft::lab::{program, steps_left};
use crate::generate::scene::Scene;
use crate::generate::search::Shown;
use crate::instrument::SiteId;
use crate::runner::{Detail, Observation, Outcome, Program, Thrown, Touch};

/// A set of a trial's facts, a bit for each.
pub type Facts = u64;
pub const MAX_FACTS: usize = 40;
const MAX_MESSAGE: usize = 80;
const MIN_SENTENCE: usize = 16;

#[derive(Debug, Clone)]
pub struct Trial {
    /// Its place in the archive.
    pub entry: usize,
    pub draft: Draft,
    /// The variables that were added only to be looked at.
    pub named: Vec<String>,
    pub sites: Vec<SiteId>,
    pub action_sites: Vec<SiteId>,
    pub touched: Vec<Touch>,
    pub error: Option<Failure>,
    /// The most telling first.
    pub facts: Vec<Fact>,
    /// For each mutant that it catches, the facts that fail; none where the action itself ends otherwise.
    pub kills: BTreeMap<SiteId, Facts>,
    pub cost: u32,
    /// What it gives shows that its input is malformed.
    pub is_garbled: bool,
    pub shown: Option<Shown>,
    /// What a reader would hold against it, in mutants: it is worth keeping only for more than that.
    pub price: u32,
    /// All that it does not need has been cut.
    pub is_simplified: bool,
}

/// The error that an action is expected to raise.
#[derive(Debug, Clone)]
pub struct Failure {
    pub class_name: String,
    pub class: Option<Expr>,
    /// A part of the message.
    pub message: Option<String>,
    pub is_injected: bool,
}

impl Failure {
    pub fn of(writer: &Writer, error: &Thrown) -> Self {
        let line = error.message.as_deref().and_then(|message| message.lines().find(|line| !line.trim().is_empty()));
        let message = line.map(|line| telling_part(writer, line)).filter(|part| !part.is_empty()).map(String::from);
        Self {
            class_name: error.class.name.clone(),
            class: writer.class(&error.class),
            message,
            is_injected: error.injected,
        }
    }

    /// As the rendered assertion would judge: JavaScript's checks the message or the class, Python's both.
    fn matches(&self, error: &Thrown, is_python: bool) -> bool {
        let has_class = self.class.is_none() || error.class.name == self.class_name;
        match &self.message {
            Some(part) => {
                error.message.as_ref().is_some_and(|message| message.contains(part)) && (has_class || !is_python)
            }
            None => has_class,
        }
    }
}

/// The start of a line, up to what differs between runs.
fn telling_part<'l>(writer: &Writer, line: &'l str) -> &'l str {
    let too_long = line.char_indices().nth(MAX_MESSAGE).map(|(at, _)| line[..at].rfind(' ').unwrap_or(at));
    let end = writer.private_part(line).into_iter().chain(too_long).min();
    // A whole sentence reads better than one and a half.
    let whole = |end: usize| line[..end].rfind(". ").filter(|&stop| stop >= MIN_SENTENCE).unwrap_or(end);
    end.map_or(line, |end| line[..whole(end)].trim_end_matches(|c: char| !c.is_alphanumeric()))
}

pub fn is_regex_syntax(c: char) -> bool {
    "\\.^$*+?()[]{}|".contains(c)
}

pub fn members(facts: Facts) -> impl Iterator<Item = usize> {
    (0..MAX_FACTS).filter(move |at| facts >> at & 1 == 1)
}

impl Trial {
    pub fn all_facts(&self) -> Facts {
        (1 << self.facts.len()) - 1
    }

    pub fn reaches(&self, site: SiteId) -> bool {
        self.sites.binary_search(&site).is_ok()
    }

    pub fn acts_on(&self, site: SiteId) -> bool {
        self.action_sites.binary_search(&site).is_ok()
    }

    /// Whether it shows an error, a result or a change.
    pub fn says_much(&self) -> bool {
        self.error.is_some() || self.facts.iter().any(|fact| fact.role < Role::Nothing)
    }

    pub fn facts_where(&self, wanted: impl Fn(&Fact) -> bool) -> Facts {
        members(self.all_facts()).filter(|&at| wanted(&self.facts[at])).map(|at| 1 << at).sum()
    }

    /// How many mutants one of the facts was seen to catch.
    pub fn catches(&self, fact: usize) -> usize {
        self.kills.values().filter(|failing| **failing >> fact & 1 == 1).count()
    }

    /// Whether it follows a pattern, whose own assertions catch a fault here.
    pub fn proves_pattern(&self) -> bool {
        (0..self.facts.len())
            .any(|at| self.facts[at].role == Role::Look && !self.facts[at].is_weak() && self.catches(at) > 0)
    }

    /// The program that judges some of the facts.
    pub fn program(&self, scene: &Scene, facts: Facts) -> Program {
        self.program_with(scene, &self.draft.steps, facts)
    }

    /// As `program`, after other steps than its own.
    pub fn program_with(&self, scene: &Scene, steps: &[Step], facts: Facts) -> Program {
        let probes = members(facts).flat_map(|at| self.facts[at].probes()).cloned().collect_vec();
        Program { detail: Detail::Full, ..program(scene, steps, &[], &probes).unwrap_or_default() }
    }

    /// Which of `facts` fail in a run of their program. `None` where the action did not end as expected.
    pub fn failing(&self, scene: &Scene, facts: Facts, program: &Program, seen: &Observation) -> Option<Facts> {
        let ends_alike = match (&seen.outcome, &self.error) {
            (Outcome::Completed, None) => !program.steps.is_empty(),
            (Outcome::Threw { error, .. }, Some(expected)) => {
                steps_left(program, seen) == Some(0) && expected.matches(error, scene.is_python())
            }
            _ => false,
        };
        let mut values = seen.after.iter();
        ends_alike.then(|| {
            members(facts).filter(|&at| !self.facts[at].holds(&mut values, scene.is_python())).map(|at| 1 << at).sum()
        })
    }

    /// Takes facts out, and with them the faults that only they caught.
    pub fn forget(&mut self, facts: Facts) {
        let kept = members(self.all_facts() & !facts).collect_vec();
        self.facts = kept.iter().map(|&at| self.facts[at].clone()).collect();
        self.kills.retain(|_, failing| {
            let is_by_outcome = *failing == 0;
            *failing =
                kept.iter().enumerate().filter(|(_, old)| *failing >> **old & 1 == 1).map(|(new, _)| 1 << new).sum();
            is_by_outcome || *failing != 0
        });
    }

    pub fn asserts_something(&self) -> bool {
        self.error.is_some() || self.facts.iter().any(|fact| fact.role < Role::Aside)
    }
}
