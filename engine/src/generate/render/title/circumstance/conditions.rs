//! The conditions that held on a test's way through the code.

use std::cmp::Reverse;

use itertools::Itertools;
use precedent_corpus::case::Expr;

use super::inputs::Input;
use super::{Circumstance, Weight};
use crate::generate::observe::Trial;
use crate::generate::render::title::words::{is_speakable, noun};
use crate::generate::scene::Scene;
use crate::generate::select::Choice;
use crate::instrument::{SiteId, SiteKind};

/// The lines below a condition that count as what it guards.
const GUARDED: u32 = 2;
const PRESENCE: [&str; 5] = ["truthy", "not None", "not missing", "not undefined", "is an object"];
const ABSENCE: [&str; 3] = [" is falsy", " is missing", " is not given"];

pub struct Decision<'s> {
    when: &'s str,
    line: u32,
    is_boundary: bool,
    /// The test was chosen for this branch, or for a fault that it guards.
    pub is_duty: bool,
}

impl Decision<'_> {
    /// The name that it is about: its words before the verb.
    fn subject(&self) -> &str {
        let when = self.when.trim_start_matches("the length of ");
        when.split(' ').next().unwrap_or(when)
    }

    /// The names in it.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.subject().split('.').next_back().into_iter().chain(self.quoted())
    }

    /// The variable that its subject was compared with.
    fn object(&self) -> Option<&str> {
        let (verb, last) = self.when.rsplit_once(' ')?;
        let compares =
            ["equal", "equals", " in", "below", "above", "least", "most"].iter().any(|end| verb.ends_with(end));
        last.split('.').next().filter(|name| compares && name.starts_with(char::is_lowercase))
    }

    fn quoted(&self) -> Option<&str> {
        self.when.split('"').nth(1)
    }

    fn is_denial(&self) -> bool {
        [" not ", " no ", " or ", " cannot "].iter().any(|word| self.when.contains(word))
            || ["falsy", "is at least 0"].iter().any(|end| self.when.ends_with(end))
    }
}

/// Those that went one way only, the last first. One that went both ways, in a loop or in two calls, says nothing.
pub fn decisions<'s>(scene: &'s Scene, trial: &Trial, choice: &Choice) -> Vec<Decision<'s>> {
    let decision = |&site: &SiteId| {
        let line = scene.site(site).line;
        let guards = |reach: u32| {
            let is_guarded = |own: &SiteId| (line..=line + reach).contains(&scene.site(*own).line);
            choice.duty.iter().any(|own| scene.is_mutant(*own) && is_guarded(own))
        };
        let (when, is_duty, is_boundary) = match &scene.site(site).kind {
            SiteKind::Branch { other: Some(other), .. } if trial.acts_on(*other) => return None,
            SiteKind::Branch { when, other, .. } => {
                let holds = other.is_none_or(|other| other > site);
                (when, choice.duty.contains(&site) || guards(if holds { GUARDED } else { 0 }), false)
            }
            SiteKind::Boundary { when } => (when, guards(0), true),
            _ => return None,
        };
        let when = when
            .as_deref()
            .filter(|when| !scene.is_python() || when.split('"').skip(1).step_by(2).all(is_speakable))?;
        Some(Decision { when, line, is_boundary, is_duty })
    };
    let decisions = trial.action_sites.iter().filter_map(decision);
    decisions.sorted_by_key(|it| (Reverse(it.line), !it.is_boundary, it.when.len())).collect()
}

pub fn describe(
    scene: &Scene,
    trial: &Trial,
    choice: &Choice,
    inputs: &[Input],
    decisions: &[Decision],
) -> Vec<Circumstance> {
    let home = scene.function_at(choice.group.line).map(|(_, function)| function);
    let is_param = |name: &str| home.is_some_and(|home| home.params.iter().any(|param| param.name == name));
    let class = scene.module.classes.iter().find(|class| choice.group.class.as_ref() == Some(&class.name));
    let is_property =
        |name: &str| class.is_some_and(|it| it.properties.iter().any(|own| own.name == name && own.is_public));
    let is_spelled = |word: &str| {
        let spells =
            |expr: &Expr| expr.as_text().is_some_and(|text| text.to_lowercase().contains(&word.to_lowercase()));
        word.len() > 1 && trial.draft.steps.iter().any(|step| step.exprs().iter().any(|expr| expr.any(&spells)))
    };
    let describe = |decision: &Decision| {
        let Decision { when, line, is_duty, .. } = *decision;
        let path = decision.subject().split('.').collect_vec();
        let about = noun(path[path.len() - 1]);
        // Another function's parameter of the same name may hold another value.
        let is_home = home.is_some_and(|function| function.lines.contains(&line));
        let is_state = is_property(path[0]) && !when.starts_with("the length");
        let is_visible =
            |name: &str| is_param(name) || is_property(name) || inputs.iter().any(|it| noun(&it.name) == noun(name));
        let is_known = is_home
            && (when.starts_with('"') || is_param(path[0]) || is_state || is_visible(&about))
            && decision.object().is_none_or(is_visible);
        let weight = if is_duty { Weight::Decisive } else { Weight::Given };
        let lacked = decision.quoted().filter(|key| when.starts_with(&format!("\"{key}\" is not in ")));
        let absent =
            lacked.or(ABSENCE.iter().find_map(|end| when.strip_suffix(end)).filter(|name| !name.contains(' ')));
        let (phrase, weight) = match (is_known, absent) {
            // Of a name that a caller never sees, only the text that it was compared with means something.
            (false, _) => {
                let word = decision.quoted().filter(|word| is_duty && !decision.is_denial() && is_spelled(word))?;
                (format!("with \"{word}\""), weight)
            }
            (true, Some(name)) => (format!("without {name}"), if is_duty { Weight::Given } else { Weight::Obscure }),
            (true, None) => {
                let is_presence = PRESENCE.iter().any(|end| when.ends_with(end));
                let weight = match () {
                    () if is_presence || when.contains(" or ") => Weight::Obscure,
                    () if decision.is_denial() && is_duty => Weight::Given,
                    () if decision.is_denial() || (decision.is_boundary && !is_duty) => Weight::Obscure,
                    () => weight,
                };
                (format!("when {}", when.replace("is truthy", "is set").replace("is falsy", "is not set")), weight)
            }
        };
        Some(Circumstance { phrase, about, weight })
    };
    decisions.iter().filter_map(describe).collect()
}
