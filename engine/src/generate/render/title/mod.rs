//! Gives each test a title that is true: its outcome, and what sets it apart from the function's other tests.

mod change;
mod circumstance;
mod outcome;
mod summary;
mod words;

use std::collections::HashSet;

use circumstance::{Circumstance, Weight, circumstances};
use itertools::Itertools;
use outcome::{Outcomes, VAGUE, asserted, expected};
pub use summary::{Summary, summaries};
pub use words::slug;
use words::{noun, voiced};

use super::Test;
use crate::generate::consult;
use crate::generate::observe::Trial;
use crate::generate::propose::Types;
use crate::generate::scene::Scene;

const MAX_TITLE: usize = 84;
/// A Python name also holds the function's.
const MAX_NAME: usize = 60;

/// What may be said of one test.
struct Facets {
    outcomes: Outcomes,
    circumstances: Vec<Circumstance>,
}

struct Title {
    text: String,
    /// It would fit other tests as well, or only spells out a value.
    is_vague: bool,
    /// It opens with a verb, which is to be put in the team's voice.
    has_verb: bool,
}

pub fn entitle(scene: &Scene, types: &Types, trials: &[Trial], tests: &mut [Test]) {
    let voiced = voiced(scene);
    let limit = if scene.is_python() { MAX_NAME } else { MAX_TITLE };
    for group in tests.chunk_by_mut(|left, right| left.choice.group == right.choice.group) {
        let trial = |test: &Test| &trials[test.choice.trial];
        let results =
            group.iter().map(|test| asserted(trial(test), test).first().and_then(|it| expected(it))).collect_vec();
        let facets = |(at, test): (usize, &Test)| {
            let others = [&results[..at], &results[at + 1..]].concat().into_iter().flatten().collect_vec();
            Facets {
                outcomes: Outcomes::of(scene, types, trial(test), test, &others),
                circumstances: circumstances(scene, types, trial(test), &test.choice),
            }
        };
        let all = group.iter().enumerate().map(facets).collect_vec();
        let mut taken = HashSet::new();
        for (at, test) in group.iter_mut().enumerate() {
            let mut titles = titles(scene, &all, at);
            let proposed = consult::title(scene, &trials[test.choice.trial], &test.choice.group.name);
            titles.splice(0..0, proposed.map(|text| Title { text, is_vague: false, has_verb: false }));
            let last = titles.len() - 1;
            let is_free = |title: &Title| title.text.len() <= limit && taken.insert(key(scene, &title.text));
            // One that is taken stays vague, and joins the test that has it.
            let free = titles.iter().position(is_free);
            let title = titles.swap_remove(free.unwrap_or(last));
            test.is_vague = title.is_vague || free.is_none();
            test.title = if title.has_verb { voiced(&title.text) } else { title.text };
            let topic = &all[at].outcomes.topic;
            test.topic = if scene.is_python() && topic == VAGUE { String::new() } else { voiced(topic) };
        }
    }
}

/// Two titles with one key would be one Python name.
pub fn key(scene: &Scene, title: &str) -> String {
    if scene.is_python() { slug(title) } else { title.into() }
}

/// The circumstances of one test that most of the others lack. Those come first that no test with another outcome has,
/// since they may be the reason for this one.
fn telling(all: &[Facets], at: usize) -> Vec<&Circumstance> {
    let sharing = |own: &Circumstance| {
        let shares = |other: &&Facets| other.circumstances.iter().any(|it| it.phrase == own.phrase);
        all.iter().filter(shares).collect_vec()
    };
    let explains = |own: &Circumstance| {
        let outcomes = &all[at].outcomes;
        !outcomes.needs_reason || sharing(own).iter().all(|other| other.outcomes.best() == outcomes.best())
    };
    let is_telling = |own: &&Circumstance| match own.weight {
        // "calls onSave with onSave", "sets width to 1 when width is 1"
        _ if !all[at].outcomes.is_echo
            && all[at].outcomes.best().split(' ').nth(1).is_some_and(|it| noun(it) == own.about) =>
        {
            false
        }
        _ if all.len() == 1 => own.weight <= Weight::Decisive || all[at].outcomes.needs_reason,
        Weight::Striking | Weight::Decisive => sharing(own).len() < all.len(),
        Weight::Given => sharing(own).len() <= all.len().div_ceil(2),
        Weight::Literal | Weight::Obscure => sharing(own).len() == 1,
    };
    let rank = |own: &&Circumstance| (own.weight > Weight::Given, !explains(own), own.weight, sharing(own).len());
    all[at].circumstances.iter().filter(is_telling).sorted_by_key(rank).unique_by(|own| &own.phrase).collect()
}

/// The best first. The last is the bare outcome.
fn titles(scene: &Scene, all: &[Facets], at: usize) -> Vec<Title> {
    let outcomes = &all[at].outcomes;
    let (strong, weak): (Vec<&Circumstance>, Vec<_>) =
        telling(all, at).into_iter().partition(|it| it.weight <= Weight::Given);
    let title = |outcome: &str, reason: &str, is_vague: bool| {
        let is_echo = outcomes.is_echo && outcome == outcomes.best();
        let (text, has_verb) = match reason.split_once(' ') {
            // A Python test bears the function's name, which need not be said twice.
            _ if scene.is_python() && is_echo && (outcome == VAGUE || !reason.is_empty() && !is_vague) => {
                (reason.into(), false)
            }
            Some(("for" | "with", thing)) if outcome == VAGUE => (format!("handle {thing}"), true),
            _ => (format!("{outcome} {reason}").trim_end().into(), true),
        };
        Title { text, is_vague, has_verb }
    };
    let best = outcomes.best();
    let pairs = strong.iter().skip(1).filter(|second| second.about.is_empty() || second.about != strong[0].about).map(
        |second| {
            let (first, second) = (&strong[0].phrase, &second.phrase);
            let shared =
                ["when ", "with ", "for "].into_iter().find(|word| first.starts_with(word) && second.starts_with(word));
            let second = shared.map_or_else(|| second.clone(), |word| format!("and {}", &second[word.len()..]));
            title(best, &format!("{first} {second}"), false)
        },
    );
    let sentence = || outcomes.sentence.iter().map(|sentence| title(sentence, "", false));
    let is_special = strong.first().is_some_and(|first| first.weight == Weight::Striking || at > 0);
    let is_quote = outcomes.sentence.as_deref() == Some(best);
    let is_plain = !is_special && !outcomes.needs_reason && (best != VAGUE || scene.is_python());
    let others =
        strong.first().into_iter().flat_map(|own| outcomes.phrases[1..].iter().map(|it| title(it, &own.phrase, false)));
    sentence()
        .filter(|_| is_quote || !is_special)
        .chain(is_plain.then(|| title(best, "", outcomes.is_echo)))
        .chain(strong.iter().take(1).map(|own| title(best, &own.phrase, false)))
        .chain(pairs.take(1))
        .chain(strong.iter().skip(1).take(2).map(|own| title(best, &own.phrase, false)))
        .chain(sentence().filter(|_| outcomes.needs_reason))
        .chain(others.filter(|_| !outcomes.needs_reason))
        .chain(weak.iter().map(|own| title(best, &own.phrase, true)))
        .chain([title(best, "", true)])
        .collect()
}
