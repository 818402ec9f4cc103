//! Gives a test one reason to fail, by splitting one that looks at several things.

use itertools::Itertools;
use precedent_corpus::case::Expr;

use super::Choice;
use crate::generate::carve;
use crate::generate::observe::{Facts, Trial, members};
use crate::generate::propose::components;

/// A result and one of its effects belong together, except where a component shows both.
const MAX_TOPICS: usize = 2;

pub fn split(trials: &[Trial], choice: Choice) -> Vec<Choice> {
    let trial = &trials[choice.trial];
    let aspects = components::looks(&trial.draft);
    let topic = |at: &usize| {
        let actual = &trial.facts[*at].actual;
        let aspect = aspects.iter().position(|look| actual.any(&|part: &Expr| *part == look.actual));
        (aspect, actual.variables().first().copied())
    };
    let topics = members(choice.facts).map(|at| topic(&at)).unique().collect_vec();
    if trial.error.is_some()
        || carve::is_stubbed(&trial.draft)
        || topics.len() <= if aspects.is_empty() { MAX_TOPICS } else { 1 }
    {
        return vec![choice];
    }
    let part = |own| {
        let facts: Facts = members(choice.facts).filter(|at| topic(at) == own).map(|at| 1 << at).sum();
        // It keeps the branches, and the mutants that its own facts catch.
        let is_own = |site: &&_| trial.kills.get(site).is_none_or(|failing| failing & facts != 0);
        Choice { facts, duty: choice.duty.iter().filter(is_own).copied().collect(), ..choice.clone() }
    };
    topics.into_iter().map(part).collect()
}
