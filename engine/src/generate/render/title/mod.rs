//! Gives each test a title that is true: its outcome, and what sets it apart from the function's other tests.

mod circumstance;
mod outcome;
mod words;

use std::collections::HashSet;

use circumstance::{Circumstance, Weight, circumstances};
use itertools::Itertools;
use outcome::Outcomes;
pub use words::slug;
use words::voiced;

use super::Test;
use crate::generate::observe::Trial;
use crate::generate::propose::Types;
use crate::generate::scene::Scene;

const MAX_TITLE: usize = 76;
/// A Python name also holds the function's.
const MAX_NAME: usize = 60;

pub fn entitle(scene: &Scene, types: &Types, trials: &[Trial], tests: &mut [Test]) {
    let voiced = voiced(scene);
    for group in tests.chunk_by_mut(|left, right| left.choice.group == right.choice.group) {
        let trials = group.iter().map(|test| &trials[test.choice.trial]).collect_vec();
        let outcomes =
            group.iter().zip(&trials).map(|(test, trial)| Outcomes::of(scene, types, trial, test)).collect_vec();
        let all = group.iter().zip(&trials).map(|(test, trial)| circumstances(scene, types, trial, test)).collect_vec();
        let mut taken = HashSet::new();
        for (at, test) in group.iter_mut().enumerate() {
            let rivals = (0..all.len()).filter(|&other| other != at && outcomes[other].best() == outcomes[at].best());
            let telling = telling(&all, at, &rivals.collect_vec());
            let limit = if scene.is_python() { MAX_NAME } else { MAX_TITLE };
            let mut titles =
                titles(&outcomes[at], &telling).into_iter().filter(|(title, _)| title.len() <= limit).collect_vec();
            titles.extend(outcomes[at].phrases.iter().map(|phrase| (phrase.clone(), true)));
            // One that is taken stays vague, and gets a number unless a table takes it in.
            let free = titles.iter().find(|(title, _)| taken.insert(key(scene, title))).cloned();
            let (title, is_vague) = free.unwrap_or_else(|| (titles[0].0.clone(), true));
            (test.title, test.topic, test.is_vague) = (voiced(&title), voiced(&outcomes[at].topic), is_vague);
        }
    }
}

/// Two titles with one key would be one Python name.
pub fn key(scene: &Scene, title: &str) -> String {
    if scene.is_python() { slug(title) } else { title.into() }
}

/// The circumstances of one test that most of the others lack, with those first that none of its rivals has.
fn telling<'c>(all: &'c [Vec<Circumstance>], at: usize, rivals: &[usize]) -> Vec<&'c Circumstance> {
    let has = |test: usize, own: &Circumstance| all[test].iter().any(|other| other.phrase == own.phrase);
    let count = |own: &Circumstance| (0..all.len()).filter(|&test| has(test, own)).count();
    let is_telling = |own: &&Circumstance| match own.weight {
        Weight::Striking => all.len() == 1 || count(own) < all.len(),
        Weight::Decisive | Weight::Given => count(own) <= all.len().div_ceil(2),
        Weight::Obscure => !rivals.is_empty() && !rivals.iter().any(|&rival| has(rival, own)),
        Weight::Incidental | Weight::Literal => count(own) == 1 && (all.len() > 1 || own.weight == Weight::Literal),
    };
    let rank = |own: &&Circumstance| {
        (
            own.weight >= Weight::Incidental,
            rivals.iter().any(|&rival| has(rival, own)),
            count(own) > 2,
            own.weight,
            count(own),
        )
    };
    all[at].iter().filter(is_telling).sorted_by_key(rank).unique_by(|own| &own.phrase).collect()
}

/// The best first, each with whether it says little.
fn titles(outcomes: &Outcomes, telling: &[&Circumstance]) -> Vec<(String, bool)> {
    let (strong, weak): (Vec<&Circumstance>, Vec<_>) = telling.iter().partition(|own| own.weight < Weight::Incidental);
    let with = |own: &&Circumstance| (format!("{} {}", outcomes.best(), own.phrase), own.weight >= Weight::Literal);
    let pairs = strong.iter().skip(1).filter(|second| second.about != strong[0].about).map(|second| {
        let (first, second) = (&strong[0].phrase, &second.phrase);
        let shared =
            ["when ", "with ", "for "].into_iter().find(|word| first.starts_with(word) && second.starts_with(word));
        let second = shared.map_or_else(|| second.clone(), |word| format!("and {}", &second[word.len()..]));
        (format!("{} {first} {second}", outcomes.best()), false)
    });
    let is_enough = outcomes.speaks_for_itself || (strong.is_empty() && !outcomes.needs_reason);
    let alone = is_enough.then(|| (outcomes.best().to_owned(), !outcomes.speaks_for_itself));
    let others = outcomes.phrases[1..].iter().map(|phrase| match strong.first() {
        Some(own) => (format!("{phrase} {}", own.phrase), false),
        None => (phrase.clone(), false),
    });
    alone
        .into_iter()
        .chain(strong.iter().take(2).map(with))
        .chain(pairs)
        .chain(others)
        .chain(weak.iter().map(with))
        .collect()
}
