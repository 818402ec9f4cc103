//! Selects the few trials that take the branches and catch the faults, and the few facts that each needs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use precedent_corpus::case::{Expr, Float, Step};

use super::draft::Origin;
use super::group::{Group, group};
use super::observe::{Facts, Role, Trial, members};
use super::propose::{Subject, slots};
use super::scene::Scene;
use crate::instrument::{SiteId, SiteKind};
use crate::report::CaseKind;

const MAX_LOOKS: usize = 2;
/// What any test costs, beside its steps.
const OVERHEAD: u32 = 80;
/// A longer test must earn its place.
const MAX_OPENER: u32 = 400;

#[derive(Debug, Clone)]
pub struct Choice {
    pub trial: usize,
    pub facts: Facts,
    pub kind: CaseKind,
    /// It shows a subject in the way that the team would test it.
    pub opens: bool,
    /// The sites and mutants that it answers for.
    pub duty: Vec<SiteId>,
    /// The function under which it stands, with its class and its line.
    pub group: Group,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Goal {
    /// A site to reach, or a mutant to catch.
    Site(SiteId),
    Subject(usize),
    /// One that is aimed at, and that no test runs yet.
    Line(u32),
}

pub fn select(scene: &Scene, subjects: &[Subject], trials: &[Trial], banned: &BTreeSet<usize>) -> Vec<Choice> {
    let settings = scene.settings;
    let kinds = trials.iter().map(|trial| kind(scene, trial)).collect_vec();
    let is_allowed = |at: &usize| match kinds[*at] {
        _ if banned.contains(at) || !trials[*at].asserts_something() => false,
        // JavaScript's assertion of an error takes an expression, which a loop is not.
        CaseKind::ErrorHandling if matches!(trials[*at].draft.steps.last(), Some(Step::Statement(_))) => {
            scene.is_python()
        }
        CaseKind::EdgeCase => settings.edge_cases,
        CaseKind::Boundary => settings.boundary_tests,
        CaseKind::HappyPath | CaseKind::ErrorHandling => true,
    };
    let mut open = (0..trials.len()).filter(is_allowed).collect_vec();
    let acted_on: HashSet<_> = open.iter().flat_map(|&at| &trials[at].action_sites).copied().collect();
    let untested = subjects.iter().map(|subject| scene.is_untested(&subject.function)).collect_vec();
    let is_untested = |trial: &Trial| trial.draft.subject.is_some_and(|subject| untested[subject]);
    let goals = trials.iter().map(|trial| goals(scene, trial, is_untested(trial), &acted_on)).collect_vec();
    let weight = |goal: &Goal| if matches!(goal, Goal::Site(site) if scene.is_mutant(*site)) { 1 } else { 3 };

    // Each subject opens with the way in which the team would test it.
    let opening = |at: &usize| match trials[*at].draft.origin {
        Origin::Pattern { rank, is_starter: false, .. }
            if is_untested(&trials[*at]) && trials[*at].proves_pattern() && trials[*at].cost <= MAX_OPENER =>
        {
            Some((trials[*at].draft.subject, (rank, *at)))
        }
        _ => None,
    };
    let mut openers = open
        .iter()
        .filter_map(opening)
        .sorted()
        .dedup_by(|left, right| left.0 == right.0)
        .map(|(_, (_, at))| at)
        .collect_vec();
    let kept_anyway: BTreeSet<_> = openers.iter().copied().collect();

    let mut met: HashMap<Goal, usize> = HashMap::new();
    let mut sizes: HashMap<Group, usize> = HashMap::new();
    let mut chosen = Vec::new();
    loop {
        let worth = |at: &usize| {
            let gain: u64 = goals[*at].iter().filter(|goal| !met.contains_key(goal)).map(weight).sum();
            // More than in proportion to its length, so that a few plain tests beat one that does everything.
            let cost = u64::from(cost(&trials[*at]));
            gain * 1_000_000_000 / (cost * cost.isqrt())
        };
        let Some(at) =
            openers.pop().or_else(|| open.iter().rev().copied().max_by_key(worth).filter(|at| worth(at) > 0))
        else {
            break;
        };
        open.retain(|other| *other != at);
        let added = goals[at].iter().filter(|goal| !met.contains_key(goal));
        let duty = added.filter_map(|goal| if let Goal::Site(site) = goal { Some(*site) } else { None }).collect_vec();
        let group = group(scene, subjects, &trials[at], &duty);
        let size = sizes.entry(group.clone()).or_default();
        if settings.max_tests_per_function.is_none_or(|cap| *size < cap) {
            *size += 1;
            goals[at].iter().for_each(|goal| *met.entry(*goal).or_default() += 1);
            chosen.push(Choice { trial: at, facts: 0, kind: kinds[at], opens: kept_anyway.contains(&at), duty, group });
        }
    }

    // A later choice may do all that an earlier one did.
    for at in
        chosen.iter().map(|choice| choice.trial).sorted_by_key(|&at| std::cmp::Reverse(cost(&trials[at]))).collect_vec()
    {
        if !kept_anyway.contains(&at) && goals[at].iter().all(|goal| met[goal] > 1) {
            goals[at].iter().for_each(|goal| *met.entry(*goal).or_default() -= 1);
            chosen.retain(|choice| choice.trial != at);
        }
    }
    for choice in &mut chosen {
        let own = goals[choice.trial].iter().filter(|goal| met.remove(goal).is_some());
        choice.duty = own.filter_map(|goal| if let Goal::Site(site) = goal { Some(*site) } else { None }).collect();
    }
    choose_facts(trials, &mut chosen);
    // No mutant changes the plain text of a component, so nothing above asks for it.
    let shown = |choice: &Choice| {
        trials[choice.trial]
            .facts
            .iter()
            .position(|fact| fact.actual.last_name() == Some("textContent") && fact.role == Role::Result)
    };
    for group in sizes.keys() {
        let showing = chosen
            .iter_mut()
            .filter(|choice| choice.group == *group)
            .filter_map(|choice| Some((shown(choice)?, choice)));
        if let Some((fact, choice)) = showing.max_by_key(|(fact, choice)| choice.facts >> fact & 1) {
            choice.facts |= 1 << fact;
        }
    }
    chosen.sort_by_key(|choice| (choice.group.clone(), !choice.opens, choice.kind, trials[choice.trial].cost));
    chosen
}

fn cost(trial: &Trial) -> u32 {
    let is_beside_the_point =
        !trial.says_much() || trial.is_garbled || trial.error.as_ref().is_some_and(|error| error.is_injected);
    let cost = OVERHEAD + trial.cost + if is_beside_the_point { 3 * OVERHEAD } else { 0 };
    if trial.is_simplified || super::carve::is_stubbed(&trial.draft) { cost } else { 3 * cost }
}

/// A site counts in the set-up only if it is no action's, and the trial catches a fault in its function.
fn goals(scene: &Scene, trial: &Trial, is_untested: bool, acted_on: &HashSet<SiteId>) -> Vec<Goal> {
    // It asserts only that nothing comes back, and no fault was seen to fail it.
    if !trial.says_much() && trial.kills.is_empty() {
        return Vec::new();
    }
    let counts = |site: &&SiteId| scene.site(**site).is_counted() || scene.site(**site).kind == SiteKind::Raise;
    let home = |site: SiteId| scene.function_at(scene.site(site).line).map(|(_, function)| &function.lines);
    let is_guarded = |site: SiteId| trial.kills.keys().any(|&mutant| home(mutant) == home(site));
    let sites = trial
        .sites
        .iter()
        .filter(counts)
        .filter(|site| trial.acts_on(**site) || (!acted_on.contains(site) && is_guarded(**site)))
        .chain(trial.kills.keys())
        .copied()
        .filter(|&site| scene.goals.is_open(site))
        .map(Goal::Site);
    let unrun = trial.action_sites.iter().filter(|&&site| scene.goals.is_unrun(site));
    let subject = trial.draft.subject.filter(|_| is_untested && !trial.action_sites.is_empty());
    sites
        .chain(unrun.map(|&site| Goal::Line(scene.site(site).line)).unique())
        .chain(subject.map(Goal::Subject))
        .collect()
}

/// Each test asserts its most telling fact, and then what its mutants need.
fn choose_facts(trials: &[Trial], chosen: &mut [Choice]) {
    let mut catchers: BTreeMap<SiteId, Vec<usize>> = BTreeMap::new();
    for (place, choice) in chosen.iter_mut().enumerate() {
        let trial = &trials[choice.trial];
        let with_role = |wanted: &dyn Fn(Role) -> bool| {
            (0..trial.facts.len()).filter(|&at| wanted(trial.facts[at].role)).collect_vec()
        };
        let caught = |at: usize| trial.catches(at).min(8) as u32;
        let best =
            |facts: Vec<usize>| facts.into_iter().min_by_key(|&at| (trial.facts[at].cost + 40) * 8 / (4 + caught(at)));
        let looks = with_role(&|role| role == Role::Look)
            .into_iter()
            .filter(|&at| caught(at) > 0)
            .unique_by(|&at| &trial.facts[at].actual)
            .take(MAX_LOOKS)
            .collect_vec();
        let main = match (&trial.error, looks.is_empty()) {
            (Some(_), _) => Vec::new(),
            (None, false) => looks,
            (None, true) => [Role::Result, Role::Change, Role::Look, Role::Nothing, Role::Aside]
                .into_iter()
                .find_map(|own| best(with_role(&|role| role == own)))
                .into_iter()
                .collect(),
        };
        choice.facts = main.into_iter().map(|at| 1 << at).sum();
        choice.facts |= super::carve::effects(trial);
        trial.kills.keys().for_each(|mutant| catchers.entry(*mutant).or_default().push(place));
    }
    loop {
        let failing = |place: usize, mutant: &SiteId| trials[chosen[place].trial].kills[mutant];
        catchers.retain(|mutant, places| {
            !places.iter().any(|&place| is_caught(failing(place, mutant), chosen[place].facts))
        });
        let options = catchers.iter().flat_map(|(mutant, places)| {
            places.iter().flat_map(move |&place| members(failing(place, mutant)).map(move |fact| (place, fact)))
        });
        let worth = |&(count, (place, fact)): &(usize, (usize, usize))| {
            count as u64 * 100_000
                / u64::from(trials[chosen[place].trial].facts[fact].cost + 30 + 10 * chosen[place].facts.count_ones())
        };
        let Some((_, (place, fact))) = options.sorted().dedup_with_count().max_by_key(worth) else { return };
        chosen[place].facts |= 1 << fact;
    }
}

/// Whether a test that asserts `asserted` goes red under a mutant that fails `failing`.
pub fn is_caught(failing: Facts, asserted: Facts) -> bool {
    failing == 0 || failing & asserted != 0
}

fn kind(scene: &Scene, trial: &Trial) -> CaseKind {
    let is_edge = |expr: &Expr| match expr {
        Expr::Null | Expr::Undefined | Expr::Int(..=0) | Expr::Float(Float(..=0.0)) => true,
        Expr::Text(text) => text.is_empty(),
        Expr::Seq(_, items) => items.is_empty(),
        Expr::Map(entries) => entries.is_empty(),
        _ => false,
    };
    let is_on_boundary = |site: &SiteId| matches!(scene.site(*site).kind, SiteKind::Boundary { when: Some(_) });
    match () {
        () if trial.error.is_some() => CaseKind::ErrorHandling,
        () if slots::inputs(&trial.draft.steps)
            .iter()
            .any(|slot| slot.depth() == 0 && is_edge(slot.get(&trial.draft.steps))) =>
        {
            CaseKind::EdgeCase
        }
        () if trial.action_sites.iter().any(is_on_boundary) => CaseKind::Boundary,
        () => CaseKind::HappyPath,
    }
}
