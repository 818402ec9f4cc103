//! Turns archived drafts into trials: observes each in full, derives its facts, and keeps those that are steady.

use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, Hole, Step};
use precedent_corpus::text::is_among;

use super::Observer;
use super::derive::{Part, derive};
use super::fact::{CALLS, Fact, Role};
use super::sights::{Sight, name_arguments, relations, sights};
use super::trial::{Failure, MAX_FACTS, Trial};
use crate::Result;
use crate::generate::carve;
use crate::generate::draft::lab::{Lab, program, steps_left, unshadow};
use crate::generate::draft::link::Needs;
use crate::generate::draft::{Draft, Origin};
use crate::generate::propose::slots;
use crate::generate::search::Entry;
use crate::runner::{Detail, Observation, Outcome, Program, Value};

/// What lies deeper in an object that the action changed is its own affair.
const MAX_REACH: usize = 3;

impl Observer<'_> {
    /// `None` for an entry that shows nothing steady.
    pub fn examine<'e>(&mut self, lab: &mut Lab, entries: &[&'e Entry]) -> Result<Vec<Option<Trial>>> {
        let (scene, types) = (self.writer.scene, self.writer.types);
        let prepare = |entry: &&'e Entry| {
            let mut draft = entry.draft.clone();
            let mut named = name_arguments(scene, types, &mut draft);
            unshadow(scene, &mut draft);
            named.retain(|name| draft.value_of(name).is_some());
            let sights = sights(scene, types, &draft, &entry.held, &entry.sites);
            let before = sights.iter().filter(|sight| sight.is_state).map(|sight| sight.expr.clone()).collect_vec();
            let after = sights.iter().map(|sight| sight.expr.clone()).collect_vec();
            let program =
                Program { detail: Detail::Full, ..program(scene, &draft.steps, &before, &after).unwrap_or_default() };
            ((draft, named, sights, *entry), program)
        };
        let (prepared, programs): (Vec<_>, Vec<_>) = entries.iter().map(prepare).unzip();
        let runs = prepared.into_iter().zip(&programs).zip(lab.run(&programs)?);
        let mut trials = runs
            .map(|(((draft, named, sights, entry), program), seen)| {
                self.trial(draft, named, &sights, entry, program, seen)
            })
            .collect_vec();
        // A cache may have answered for the module this time. The test will run with an empty one, as the entry did.
        for (trial, entry) in trials.iter_mut().zip(entries) {
            if let Some(trial) = trial.as_mut().filter(|trial| trial.action_sites.is_empty()) {
                (trial.sites, trial.action_sites) = (entry.all_sites.clone(), entry.sites.clone());
            }
        }
        self.keep_steady(&mut trials)?;
        trials.iter_mut().flatten().for_each(settle_origin);
        Ok(trials)
    }

    fn trial(
        &self,
        draft: Draft,
        named: Vec<String>,
        sights: &[Sight],
        entry: &Entry,
        program: &Program,
        seen: Observation,
    ) -> Option<Trial> {
        let scene = self.writer.scene;
        let error = match &seen.outcome {
            Outcome::Completed => None,
            Outcome::Threw { error, .. }
                if steps_left(program, &seen) == Some(0) && (error.deliberate || error.injected) =>
            {
                Some(Failure::of(&self.writer, error))
            }
            _ => return None,
        };
        let mut earlier = seen.before.iter();
        let mut facts = Vec::new();
        let mut result = None;
        for (sight, value) in sights.iter().zip(&seen.after) {
            let before = if sight.is_state { earlier.next() } else { None };
            let is_result = matches!(&sight.expr, Expr::Var(name) if draft.result() == Some(name));
            result = result.or(is_result.then_some(value));
            // What a mock gives back is another mock, of which there is nothing to say.
            if is_result && scene.is_python() && matches!(value, Value::Spy { .. }) {
                continue;
            }
            // Where the team looks for something that this code does not have, such as a promise's `then`.
            if sight.check.as_ref().is_some_and(|check| !is_result && is_absent(value) && !expects_absence(check)) {
                continue;
            }
            let is_nothing = is_result && (*value == Value::Undefined || (*value == Value::Null && scene.is_python()));
            let role = if is_nothing { Role::Nothing } else { sight.role };
            let mut own = derive(
                &self.writer,
                [Part { expr: sight.expr.clone(), value, before, role, cost: sight.cost, depth: 0 }],
            );
            if let Some(check) = &sight.check {
                follow_matcher(&mut own, check);
            }
            facts.extend(own);
            facts.extend(carve::call_facts(&self.writer, &draft, &sight.expr, value));
        }
        facts.extend(relations(scene, self.writer.types, &draft, result));
        if let (Some(_), Some(name)) = (&error, draft.result()) {
            facts.retain(|fact| !fact.probes().any(|probe| probe.uses(name)));
        }
        facts.retain(|fact| !carve::is_by_alias(&draft, fact));
        crate::generate::level::narrow(scene, &draft, &mut facts)?;
        keep_to_the_point(&draft, error.as_ref(), &mut facts);
        favour_echoes(&draft, &mut facts);
        facts.sort_by_key(|fact| (fact.role == Role::Aside, fact.role != Role::Look, fact.cost));
        let mut needs = Needs::of_steps(scene, &draft.steps, true)?;
        let can_link = |fact: &Fact| {
            let exprs = || std::iter::once(&fact.actual).chain(fact.check.exprs());
            let is_hidden =
                |expr: &Expr| matches!(expr, Expr::Symbol(symbol) if draft.value_of(&symbol.name).is_some());
            !exprs().any(|expr| expr.any(&is_hidden)) && exprs().all(|expr| needs.add(scene, expr, true).is_some())
        };
        let facts = facts
            .into_iter()
            .unique_by(|fact| (fact.actual.clone(), fact.check.clone()))
            .filter(can_link)
            .take(MAX_FACTS)
            .collect();
        let is_garbled = seen.outcome.is_garbled() || result.is_some_and(Value::is_garbled);
        let Observation { sites, action_sites, touched, effects, .. } = seen;
        effects.is_empty().then(|| Trial {
            entry: 0,
            draft,
            named,
            sites,
            action_sites,
            touched,
            error,
            facts,
            kills: Default::default(),
            cost: entry.cost,
            is_garbled,
            shown: entry.shown.filter(|_| !is_garbled),
            price: 0,
            is_simplified: false,
        })
    }
}

fn is_absent(value: &Value) -> bool {
    matches!(value, Value::Undefined) || matches!(value, Value::Text(kind) if kind == "undefined")
}

fn expects_absence(check: &Check) -> bool {
    check.exprs().into_iter().any(|expected| *expected == Expr::Undefined || expected.as_text() == Some("undefined"))
}

/// What the action has no part in is the business of another test, and so is what it changed before it failed.
fn keep_to_the_point(draft: &Draft, error: Option<&Failure>, facts: &mut Vec<Fact>) {
    let (has_failed, is_injected) = (error.is_some(), error.is_some_and(|error| error.is_injected));
    let involved = draft.objects_linked_to(|at, _| at + 1 == draft.steps.len());
    let is_counter = |name: &str| {
        draft.steps.iter().any(|step| matches!(step, Step::Bind { name: own, reassigned: true, .. } if own == name))
    };
    let is_involved = |name: &&str| involved.contains(name) || draft.result() == Some(name) || is_counter(name);
    let is_data = |name: &&str| draft.value_of(name).is_some_and(Expr::is_literal);
    let built = match draft.steps.last() {
        Some(Step::Bind { value: Expr::New(class, _), .. }) => Some(Check::InstanceOf((**class).clone())),
        _ => None,
    };
    facts.retain(|fact| {
        let names = fact.actual.variables();
        let is_of_result = names.iter().any(|name| draft.result() == Some(name));
        match fact.role {
            _ if built.as_ref() == Some(&fact.check) && matches!(fact.actual, Expr::Var(_)) => false,
            Role::Change | Role::Aside if !is_of_result && reach(&fact.actual) > MAX_REACH => false,
            _ if !is_of_result && fact.is_garbled() => false,
            _ if has_failed && (reach(&fact.actual) > 2 || matches!(fact.check, Check::Length(_))) => false,
            _ if is_injected && (reach(&fact.actual) > 1 || matches!(fact.check, Check::CalledWith(_))) => false,
            _ if has_failed && matches!(fact.check, Check::CalledTimes(Expr::Int(1..))) => false,
            Role::Change => !(has_failed && !names.is_empty() && names.iter().all(is_data)),
            _ => fact.check == Check::CalledTimes(Expr::Int(0)) || names.iter().all(is_involved),
        }
    });
}

/// Of the parts of a large value, a reader can tell why those are right that hold what the test put in.
fn favour_echoes(draft: &Draft, facts: &mut [Fact]) {
    let inputs = slots::inputs(&draft.steps).into_iter().map(|slot| slot.get(&draft.steps)).collect_vec();
    let is_telling = |value: &Expr| {
        value.size() > 1 || matches!(value, Expr::Int(2..)) || value.as_text().is_some_and(|it| !it.is_empty())
    };
    for fact in facts.iter_mut().filter(|fact| fact.actual.as_var().is_none()) {
        if matches!(fact.check.exprs()[..], [value] if is_telling(value) && inputs.contains(&value))
            && !matches!(fact.check, Check::Length(_))
        {
            fact.cost = fact.cost * 2 / 3;
        }
    }
}

/// How many members and items lie between a variable and what the expression reads. A spy's argument is one step away.
fn reach(expr: &Expr) -> usize {
    let is_calls = |expr: &Expr| matches!(expr, Expr::Member(_, name) if is_among(CALLS, name));
    match expr {
        Expr::Index(inner, _) if is_calls(inner) => reach(inner).max(2),
        Expr::Member(..) if is_calls(expr) => 1,
        Expr::Member(inner, _) | Expr::Index(inner, _) => reach(inner) + usize::from(!inner.variables().is_empty()),
        _ if expr.is_function() => 0,
        _ => expr.children().into_iter().map(reach).max().unwrap_or(0),
    }
}

/// Of the facts about something that the team looked at, the one closest to its matcher stays a look.
fn follow_matcher(facts: &mut [Fact], team: &Check) {
    let is_alike = |fact: &Fact| std::mem::discriminant(&fact.check) == std::mem::discriminant(team);
    let chosen = (0..facts.len()).min_by_key(|&at| (!is_alike(&facts[at]), facts[at].cost));
    for (at, fact) in facts.iter_mut().enumerate() {
        match (&fact.check, team) {
            _ if Some(at) != chosen && fact.role == Role::Look => fact.role = Role::Result,
            (Check::Equal(expected) | Check::Same(expected), Check::StrictEqual(_)) => {
                fact.check = Check::StrictEqual(expected.clone())
            }
            (Check::Same(expected), Check::Equal(_)) if !matches!(expected, Expr::Null | Expr::Bool(_)) => {
                fact.check = Check::Equal(expected.clone())
            }
            _ => {}
        }
    }
}

/// A trial follows its pattern only if it ends as the pattern's examples do.
fn settle_origin(trial: &mut Trial) {
    let expects_error = trial.draft.looks.iter().any(|look| matches!(look.check, Check::Throws { .. }));
    let fields = trial.draft.looks.iter().filter(|look| matches!(look.actual, Expr::Hole(Hole::Field(..)))).count();
    let is_field = |fact: &&mut Fact| {
        fact.role < Role::Nothing && matches!(&fact.actual, Expr::Member(object, _) if matches!(**object, Expr::Var(_)))
    };
    trial.facts.iter_mut().filter(is_field).take(fields).for_each(|fact| fact.role = Role::Look);
    let has_look = trial.facts.iter().any(|fact| fact.role == Role::Look);
    let follows = if trial.error.is_some() { expects_error } else { !expects_error && has_look };
    if !follows && matches!(trial.draft.origin, Origin::Pattern { .. }) {
        trial.draft.origin = Origin::Search;
        trial.facts.iter_mut().filter(|fact| fact.role == Role::Look).for_each(|fact| fact.role = Role::Result);
    }
}
