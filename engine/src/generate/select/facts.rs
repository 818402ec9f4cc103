//! Chooses what each of the chosen tests asserts: what sets it apart, and then what its mutants need.

use std::collections::BTreeMap;

use itertools::Itertools;
use precedent_corpus::case::{Check, Expr};

use super::{Choice, is_caught};
use crate::generate::carve;
use crate::generate::observe::{Fact, Facts, Role, Trial, members};
use crate::generate::scene::Scene;
use crate::instrument::SiteId;

const MAX_LOOKS: usize = 2;
/// An object with so many entries is spelled out once for each function. Other tests assert where theirs differs.
const LARGE_OBJECT: usize = 5;
const MAX_DIFFERENCES: usize = 4;
const FEW_ITEMS: i64 = 4;

pub fn choose(scene: &Scene, trials: &[Trial], chosen: &mut [Choice]) {
    for group in chosen.chunk_by_mut(|left, right| left.group == right.group) {
        let mut spelled: Option<&Trial> = None;
        for (place, choice) in group.iter_mut().enumerate() {
            let trial = &trials[choice.trial];
            choice.facts = main_facts(scene, trial, choice) | if place == 0 { each_item(trial) } else { 0 };
            if members(choice.facts).any(|at| is_large(&trial.facts[at])) {
                choice.facts = spelled.and_then(|first| differences(trial, first)).unwrap_or(choice.facts);
                spelled = spelled.or(Some(trial));
            }
        }
    }
    chosen.iter_mut().for_each(|choice| choice.facts |= carve::effects(&trials[choice.trial]));
    chosen.iter_mut().for_each(|it| it.facts |= crate::generate::level::asserted(scene, &trials[it.trial]));
    add_catching(trials, chosen);
    for group in chosen.chunk_by_mut(|left, right| left.group == right.group) {
        // No mutant changes the plain text of a component, so nothing above asks for it.
        let is_text = |fact: &Fact| fact.actual.last_name() == Some("textContent") && fact.role == Role::Result;
        let showing =
            group.iter_mut().rev().filter_map(|it| Some((trials[it.trial].facts.iter().position(is_text)?, it)));
        if let Some((fact, choice)) = showing.max_by_key(|(fact, choice)| choice.facts >> fact & 1) {
            choice.facts |= 1 << fact;
        }
    }
}

/// What the pattern looks at, or else the fact that the test's own mutants fail, or else its most telling one.
fn main_facts(scene: &Scene, trial: &Trial, choice: &Choice) -> Facts {
    if trial.error.is_some() {
        return 0;
    }
    let of_role = |role: Role| members(trial.facts_where(|fact| fact.role == role));
    let looks = of_role(Role::Look)
        .filter(|&at| trial.catches(at) > 0 && !trial.facts[at].is_weak())
        .unique_by(|&at| &trial.facts[at].actual);
    let looks: Facts = looks.take(MAX_LOOKS).map(|at| 1 << at).sum();
    if looks != 0 {
        return looks;
    }
    let own = choice.duty.iter().filter(|&&site| scene.is_mutant(site)).filter_map(|site| trial.kills.get(site));
    let needed = own.fold(0, |all, failing| all | failing);
    let best = |role: Role, among: Facts| {
        let caught = |at: usize| trial.catches(at).min(8) as u32;
        of_role(role)
            .filter(|at| among >> at & 1 == 1)
            .min_by_key(|&at| (trial.facts[at].cost + 40) * 8 / (4 + caught(at)))
    };
    // A verdict is the point of a call, whatever else it does. The text of a component is not.
    let is_plain = trial.facts.iter().any(|fact| fact.role == Role::Result && matches!(fact.actual, Expr::Var(_)));
    let all = trial.all_facts();
    let order = [
        (Role::Result, needed),
        (Role::Result, if is_plain { all } else { 0 }),
        (Role::Change, needed),
        (Role::Result, all),
        (Role::Change, all),
        (Role::Look, all),
        (Role::Aside, needed),
        (Role::Nothing, all),
        (Role::Aside, all),
    ];
    order.into_iter().find_map(|(role, among)| best(role, among)).map_or(0, |at| 1 << at)
}

/// The best fact about each item of a short result that has no literal.
fn each_item(trial: &Trial) -> Facts {
    let result = trial.draft.result().map(Expr::var);
    let of_whole = trial.facts.iter().filter(|fact| Some(&fact.actual) == result.as_ref()).map(|fact| &fact.check);
    let Ok(&Check::Length(Expr::Int(length @ ..=FEW_ITEMS))) = of_whole.exactly_one() else { return 0 };
    let best = |index: i64| {
        let item = result.clone()?.index(Expr::Int(index));
        let is_about = |fact: &Fact| fact.actual == item || fact.actual.children().last() == Some(&&item);
        members(trial.facts_where(|fact| is_about(fact) && !fact.is_weak())).min_by_key(|&at| trial.facts[at].cost)
    };
    (0..length).filter_map(best).map(|at| 1 << at).sum()
}

fn is_large(fact: &Fact) -> bool {
    matches!(&fact.check, Check::Equal(Expr::Map(entries)) | Check::StrictEqual(Expr::Map(entries)) if entries.len() >= LARGE_OBJECT)
}

/// The facts about entries of a large object in which it differs from another trial's, if these are few.
fn differences(trial: &Trial, other: &Trial) -> Option<Facts> {
    let wholes = trial.facts.iter().filter(|fact| is_large(fact)).map(|fact| &fact.actual).collect_vec();
    let differing = trial.facts_where(|fact| {
        matches!(&fact.actual, Expr::Member(whole, _) | Expr::Index(whole, _) if wholes.contains(&&**whole))
            && !other.facts.iter().any(|known| known.actual == fact.actual && known.check == fact.check)
    });
    (1..=MAX_DIFFERENCES).contains(&members(differing).count()).then_some(differing)
}

/// Adds facts until each mutant that a chosen trial can catch is caught.
fn add_catching(trials: &[Trial], chosen: &mut [Choice]) {
    let mut catchers: BTreeMap<SiteId, Vec<usize>> = BTreeMap::new();
    for (place, choice) in chosen.iter().enumerate() {
        trials[choice.trial].kills.keys().for_each(|mutant| catchers.entry(*mutant).or_default().push(place));
    }
    loop {
        let failing = |place: usize, mutant: &SiteId| trials[chosen[place].trial].kills[mutant];
        catchers.retain(|mutant, places| {
            !places.iter().any(|&place| is_caught(failing(place, mutant), chosen[place].facts))
        });
        let options = catchers.iter().flat_map(|(mutant, places)| {
            places.iter().flat_map(move |&place| members(failing(place, mutant)).map(move |fact| (place, fact)))
        });
        let worth = |&(count, (place, at)): &(usize, (usize, usize))| {
            let fact = &trials[chosen[place].trial].facts[at];
            let cost = fact.cost + 30 + 10 * chosen[place].facts.count_ones() + if is_large(fact) { 200 } else { 0 };
            count as u64 * 100_000 / u64::from(cost)
        };
        let Some((_, (place, fact))) = options.sorted().dedup_with_count().max_by_key(worth) else { return };
        chosen[place].facts |= 1 << fact;
    }
}
