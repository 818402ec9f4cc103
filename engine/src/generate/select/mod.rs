//! Selects the few trials that take the branches and catch the faults, and the few facts that each needs.

mod facts;
pub mod flaws;
pub mod group;
mod split;

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use precedent_corpus::case::{Expr, Float, Step};
pub use split::split;

use self::group::{Group, group};
use super::draft::{Origin, is_deletion};
use super::observe::{Facts, Role, Trial};
use super::propose::{Subject, slots};
use super::scene::Scene;
use super::search::Shown;
use crate::instrument::{SiteId, SiteKind};
use crate::report::CaseKind;

/// What a branch is worth, in mutants.
const BRANCH: u32 = 3;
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
    Shows(usize, Shown),
    /// One that is aimed at, and that no test runs yet.
    Line(u32),
}

/// While there is `hope`, a trial's flaws do not rule it out, since simplifying may rid it of them.
pub fn select(
    scene: &Scene,
    subjects: &[Subject],
    trials: &[Trial],
    banned: &BTreeSet<usize>,
    hope: bool,
) -> Vec<Choice> {
    let price = |at: usize| if hope { 0 } else { trials[at].price };
    let settings = scene.settings;
    let kinds = trials.iter().map(|trial| kind(scene, trial)).collect_vec();
    let is_compound = |step: &Step| matches!(step, Step::Statement(_)) && !is_deletion(step);
    let is_allowed = |at: &usize| match kinds[*at] {
        _ if banned.contains(at) || !trials[*at].asserts_something() => false,
        // A loop does not tell which of its calls fails.
        CaseKind::ErrorHandling if trials[*at].draft.steps.last().is_some_and(is_compound) => false,
        CaseKind::EdgeCase => settings.edge_cases,
        CaseKind::Boundary => settings.boundary_tests,
        CaseKind::HappyPath | CaseKind::ErrorHandling => true,
    };
    let mut open = (0..trials.len()).filter(is_allowed).collect_vec();
    let acted_on: HashSet<_> = open.iter().flat_map(|&at| &trials[at].action_sites).copied().collect();
    let untested = subjects.iter().map(|subject| scene.is_untested(&subject.function)).collect_vec();
    let is_untested = |trial: &Trial| trial.draft.subject.is_some_and(|subject| untested[subject]);
    // What also gives other things is no predicate, even if it can be made to give true.
    let givers: HashSet<_> =
        trials.iter().filter(|it| it.shown == Some(Shown::Substance)).filter_map(|it| it.draft.subject).collect();
    let is_wanted = |goal: &Goal| !matches!(goal, Goal::Shows(subject, Shown::Verdict(_)) if givers.contains(subject));
    let goals = |trial| goals(scene, trial, is_untested(trial), &acted_on).into_iter().filter(is_wanted).collect_vec();
    let goals = trials.iter().map(goals).collect_vec();
    let weight = |goal: &Goal| match goal {
        Goal::Site(site) if scene.is_mutant(*site) => 1,
        Goal::Shows(..) => 1,
        _ => BRANCH,
    };

    // Each subject opens with the way in which the team would test it.
    let opening = |at: &usize| match trials[*at].draft.origin {
        Origin::Pattern { rank, is_starter: false, .. }
            if is_untested(&trials[*at])
                && trials[*at].proves_pattern()
                && trials[*at].cost <= MAX_OPENER
                && trials[*at].price == 0 =>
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
            let gain: u32 = goals[*at].iter().filter(|goal| !met.contains_key(goal)).map(weight).sum();
            let gain = u64::from(gain.saturating_sub(price(*at)));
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

    // Later choices may do so much of what an earlier one did that the rest is not worth its price.
    for at in
        chosen.iter().map(|choice| choice.trial).sorted_by_key(|&at| std::cmp::Reverse(cost(&trials[at]))).collect_vec()
    {
        let own: u32 = goals[at].iter().filter(|goal| met[goal] == 1).map(weight).sum();
        if !kept_anyway.contains(&at) && own <= price(at) {
            goals[at].iter().for_each(|goal| *met.entry(*goal).or_default() -= 1);
            chosen.retain(|choice| choice.trial != at);
        }
    }
    chosen.sort_by_key(|choice| trials[choice.trial].price);
    for choice in &mut chosen {
        let own = goals[choice.trial].iter().filter(|goal| met.remove(goal).is_some());
        choice.duty = own.filter_map(|goal| if let Goal::Site(site) = goal { Some(*site) } else { None }).collect();
    }
    let is_typical = |choice: &Choice| trials[choice.trial].shown.is_some_and(|shown| shown != Shown::Verdict(false));
    chosen.sort_by_key(|choice| {
        let is_error = choice.kind == CaseKind::ErrorHandling;
        (choice.group.clone(), is_error, !is_typical(choice), !choice.opens, choice.kind, trials[choice.trial].cost)
    });
    facts::choose(scene, trials, &mut chosen);
    chosen
}

fn cost(trial: &Trial) -> u32 {
    let cost = OVERHEAD * (1 + trial.price) + trial.cost;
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
    let changes = trial.error.is_none() && trial.facts.iter().any(|fact| fact.role == Role::Change);
    let shown = trial.shown.or(changes.then_some(Shown::Substance));
    sites
        .chain(unrun.map(|&site| Goal::Line(scene.site(site).line)).unique())
        .chain(subject.map(Goal::Subject))
        .chain(subject.zip(shown).map(|(subject, shown)| Goal::Shows(subject, shown)))
        .collect()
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
        () if super::level::answer(scene, trial).is_some_and(|(status, _)| status >= 400) => CaseKind::ErrorHandling,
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
