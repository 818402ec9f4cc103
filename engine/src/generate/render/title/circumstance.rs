//! Lists what is true of a test's inputs, of the calls before its action, and of the branches that it takes.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};

use super::words::{is_speakable, noun, object_noun, spoken};
use crate::generate::draft::value_of;
use crate::generate::observe::Trial;
use crate::generate::propose::plausible::{has, is_offered};
use crate::generate::propose::{Types, is_mocking, slots};
use crate::generate::render::Test;
use crate::generate::scene::Scene;
use crate::instrument::{SiteId, SiteKind};

pub struct Circumstance {
    /// "when the name is empty", "with strict", "after clear".
    pub phrase: String,
    /// The words of the input that it speaks of.
    pub about: String,
    pub weight: Weight,
}

/// How well a circumstance explains an outcome, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Nobody would set it up but to see what happens.
    Striking,
    /// A condition on an input that held.
    Decisive,
    /// An option or an earlier call.
    Given,
    /// A condition on something inside, or one that did not hold.
    Incidental,
    /// An argument as it stands.
    Literal,
    /// Good only to tell two tests apart.
    Obscure,
}

/// The arguments of the first call in a step that has a known parameter, each by that name.
pub fn arguments<'s>(types: &Types, steps: &'s [Step], step: usize) -> Vec<(String, &'s Expr)> {
    let inputs = slots::inputs(steps).into_iter().filter(|slot| slot.step == step).collect_vec();
    let outermost = inputs.iter().filter(|slot| !inputs.iter().any(|outer| outer != *slot && outer.holds(slot)));
    let resolved = |value: &'s Expr| value.as_var().and_then(|name| value_of(steps, name)).unwrap_or(value);
    outermost
        .map(|slot| (types.want(steps, slot).name, resolved(slot.get(steps))))
        .filter(|(name, _)| !name.is_empty())
        .collect()
}

pub fn circumstances(scene: &Scene, types: &Types, trial: &Trial, test: &Test) -> Vec<Circumstance> {
    let steps = &trial.draft.steps;
    let mut found = history(scene, steps);
    if let (None, Expr::Call(callee, _)) = (trial.draft.subject, steps[steps.len() - 1].exprs()[0].unawaited()) {
        let through = callee
            .last_name()
            .filter(|name| *name != test.choice.group.name && !name.starts_with("result"))
            .map(|name| format!("through {name}"));
        found.splice(
            0..0,
            through.map(|phrase| Circumstance { phrase, about: "caller".into(), weight: Weight::Striking }),
        );
    }
    found.extend(acquaintance(types, steps));
    let mut names = Vec::new();
    for slot in slots::inputs(steps).into_iter().filter(|slot| !slot.is_deferred(steps) && slot.depth() <= 3).rev() {
        let (name, value) = (types.want(steps, &slot).name, slot.get(steps));
        let is_option = slot.is_named(steps);
        let is_in_action = slot.step + 1 == steps.len()
            || steps[slot.step].bound_name().is_some_and(|name| steps[steps.len() - 1].uses(name));
        // `with a` and `with key1` name nothing.
        let is_filler = is_option && (name.len() < 3 || is_offered(&name) || has("key value other", &name));
        if !is_filler
            && is_speakable(&name)
            && !name.contains(' ')
            && (is_option || (is_in_action && slot.is_argument(steps)))
        {
            found.extend(of_input(scene, &name, value, is_option).into_iter().map(|(phrase, weight)| Circumstance {
                phrase,
                about: noun(&name),
                weight,
            }));
        }
        names.push(noun(&name));
    }
    found.extend(conditions(scene, trial, test, &names));
    found
}

fn of_input(scene: &Scene, name: &str, value: &Expr, is_option: bool) -> Vec<(String, Weight)> {
    let is = |state: &str| format!("when {name} is {state}");
    let fails = |expr: &Expr| match expr {
        Expr::Call(callee, args) => {
            callee.last_name() == Some("reject") || args.iter().any(|arg| arg.keyword.as_deref() == Some("side_effect"))
        }
        Expr::Code { .. } => {
            expr.is_function() && scene.plain.expr(expr).lines().any(|line| line.trim_start().starts_with("throw "))
        }
        _ => false,
    };
    let is_own =
        !matches!(value, Expr::Int(..3)) && scene.functions().any(|(_, function)| function.constants.contains(value));
    let given = is_option.then(|| (format!("with {name}"), Weight::Given));
    let particular = match value {
        Expr::Null | Expr::Undefined | Expr::Int(0) => (is(&scene.plain.expr(value)), Weight::Striking),
        Expr::Int(..0) => (is("negative"), Weight::Striking),
        Expr::Text(text) if text.is_empty() => (is("empty"), Weight::Striking),
        Expr::Seq(_, items) if items.is_empty() => (is("empty"), Weight::Decisive),
        Expr::Map(entries) if entries.is_empty() => (is("empty"), Weight::Incidental),
        Expr::Bool(true) if is_option => (format!("with {name}"), Weight::Decisive),
        Expr::Bool(_) => (is(&scene.plain.expr(value)), Weight::Decisive),
        _ if !matches!(value, Expr::Map(_)) && value.any(&fails) => (format!("when {name} fails"), Weight::Striking),
        _ => match spoken(scene, value).filter(|_| !value.as_text().is_some_and(is_offered) || is_own) {
            Some(value) if is_own => (is(&value), Weight::Decisive),
            Some(value) if is_option => (is(&value), Weight::Literal),
            Some(value) => (format!("for {value}"), Weight::Literal),
            None => return given.into_iter().collect(),
        },
    };
    let is_value_enough = particular.1 < Weight::Given;
    std::iter::once(particular).chain(given.filter(|_| !is_value_enough)).collect()
}

/// Whether the object of the action has been given its argument before, or has been used at all.
fn acquaintance(types: &Types, steps: &[Step]) -> Option<Circumstance> {
    let (action, earlier) = steps.split_last()?;
    let receiver =
        action.exprs()[0].root().as_var().filter(|name| matches!(value_of(steps, name), Some(Expr::New(..))))?;
    let uses = earlier.iter().filter(|step| step.uses(receiver)).collect_vec();
    if uses.is_empty() {
        let is_plain = value_of(steps, receiver)?.children().len() == 1;
        return is_plain.then(|| Circumstance {
            phrase: "when new".into(),
            about: String::new(),
            weight: Weight::Incidental,
        });
    }
    let (name, value) =
        arguments(types, steps, earlier.len()).into_iter().next().filter(|(_, value)| value.as_text().is_some())?;
    let passes = |step: &&Step| match (step, &step.exprs()[0].children()[..]) {
        // A loop passes each number below its count.
        (Step::Statement(_), [Expr::Int(count), _]) => {
            value.as_text().and_then(|text| text.parse().ok()).is_some_and(|number: i64| (0..*count).contains(&number))
        }
        _ => step.exprs()[0].any(&|expr| expr == value),
    };
    let age = if uses.iter().any(passes) { "known" } else { "new" };
    Some(Circumstance {
        phrase: format!("for a {age} {}", object_noun(&name)),
        about: noun(&name),
        weight: Weight::Decisive,
    })
}

/// What was done before the action, or sets it off.
fn history(scene: &Scene, steps: &[Step]) -> Vec<Circumstance> {
    let call = |step: &Step| match step.exprs()[0].unawaited() {
        Expr::Call(callee, args) => Some(((**callee).clone(), args.iter().map(|arg| arg.value.clone()).collect_vec())),
        _ => None,
    };
    let action = steps.last().and_then(call).map(|(callee, _)| callee);
    let describe = |(at, step): (usize, &Step)| {
        let is_action = at + 1 == steps.len();
        if let Step::Statement(code) = step {
            let is_loop = code.opening_text().starts_with("for ");
            let (Expr::Int(count), Expr::Call(callee, _)) =
                code.children().into_iter().collect_tuple().filter(|_| is_loop)?
            else {
                return None;
            };
            return Some((format!("after {count} calls of {}", callee.last_name()?), Weight::Given));
        }
        if let Step::Assign { target, value } = step {
            let is_variable = target.root().last_name() == Some("process");
            return Some(match (is_variable, target.last_name()?) {
                (true, name) => (format!("when {name} is {}", spoken(scene, value)?), Weight::Striking),
                (false, name) => (format!("after {name} changes"), Weight::Given),
            });
        }
        let (callee, args) = call(step)?;
        let (name, first) = (callee.last_name()?, args.first().and_then(Expr::as_text));
        Some(match name {
            "setenv" | "stubEnv" if args.get(1).and_then(Expr::as_text) != Some("") => {
                (format!("when {} is set", first?), Weight::Striking)
            }
            "setattr" => {
                let double = args
                    .get(1)
                    .map(|double| double.as_var().and_then(|name| value_of(steps, name)).unwrap_or(double))?;
                let fails = scene.plain.expr(double).contains("side_effect");
                (
                    format!("when {} {}", first?.rsplit('.').next()?, if fails { "fails" } else { "is patched" }),
                    if fails { Weight::Striking } else { Weight::Incidental },
                )
            }
            "advanceTimersByTimeAsync" | "tickAsync" => ("after time passes".into(), Weight::Striking),
            "dispatchEvent" => (format!("on {}", args.first()?.children().last()?.as_text()?), Weight::Striking),
            _ if callee.root().last_name() == Some("fireEvent") => (format!("on {name}"), Weight::Striking),
            _ if is_mocking(&callee) || has("mkdir write_text", name) => return None,
            _ if matches!(callee, Expr::Var(_))
                && !name.starts_with("result")
                && has("unsubscribe dispose cancel", name) =>
            {
                (format!("after {name}"), Weight::Striking)
            }
            _ if is_action => return None,
            _ if Some(&callee) == action.as_ref() => ("on a second call".into(), Weight::Given),
            _ if matches!(&callee, Expr::Member(object, _) if object.as_var().is_some())
                && !noun(name).starts_with("get") =>
            {
                (format!("after {name}"), Weight::Given)
            }
            _ => return None,
        })
    };
    let found = steps.iter().enumerate().rev().filter_map(describe);
    found.map(|(phrase, weight)| Circumstance { phrase, about: String::new(), weight }).collect()
}

/// What held in the action's own function, the last decision first.
fn conditions(scene: &Scene, trial: &Trial, test: &Test, inputs: &[String]) -> Vec<Circumstance> {
    let home = scene.function_at(test.choice.group.line).map(|(_, function)| function);
    let params = home.iter().flat_map(|function| &function.params).map(|param| noun(&param.name)).collect_vec();
    let all_params =
        scene.functions().flat_map(|(_, function)| &function.params).map(|param| noun(&param.name)).collect_vec();
    let is_boundary = |site: SiteId| matches!(scene.site(site).kind, SiteKind::Boundary { .. });
    let when = |site: SiteId| match &scene.site(site).kind {
        SiteKind::Branch { when, .. } | SiteKind::Boundary { when } => {
            when.as_deref().filter(|when| !scene.is_python() || when.split('"').skip(1).step_by(2).all(is_speakable))
        }
        _ => None,
    };
    let held = trial.action_sites.iter().filter_map(|&site| Some((site, when(site)?))).collect_vec();
    // A decision that went both ways, in a loop or in two calls, says nothing.
    let is_decided = |(site, when): &&(SiteId, &str)| {
        !held.iter().any(|(other, rival)| {
            scene.site(*other).line == scene.site(*site).line
                && rival != when
                && subject(rival) == subject(when)
                && !is_boundary(*site)
                && !is_boundary(*other)
        })
    };
    let decided = held
        .iter()
        .filter(is_decided)
        .sorted_by_key(|(site, _)| (u32::MAX - scene.site(*site).line, !is_boundary(*site)));
    let describe = |(at, &(site, when)): (usize, &(SiteId, &str))| {
        let is_home = home.is_some_and(|function| function.lines.contains(&scene.site(site).line));
        let about = subject(when);
        let is_known = |name: &String| {
            about == name
                || about
                    .strip_prefix(name.as_str())
                    .is_some_and(|rest| inputs.iter().any(|part| rest.trim_start() == part))
        };
        let is_on_input = inputs.iter().chain(params.iter().filter(|_| is_home)).any(is_known);
        // Another function's parameter of that name holds another value.
        if !is_home && all_params.iter().any(|name| name == about) {
            return None;
        }
        let is_denial = [" not ", " no ", "falsy", " or "].iter().any(|word| when.contains(word));
        let is_presence = ["truthy", "not None", "not missing", "not undefined", "is an object"]
            .iter()
            .any(|end| when.ends_with(end));
        let weight = match (is_on_input, is_denial) {
            _ if is_presence || (!is_on_input && (!is_home || when.ends_with("falsy"))) => Weight::Obscure,
            (true, false) => Weight::Decisive,
            // The function ended on it, as after a guard.
            (true, true) if at == 0 && (trial.error.is_some() || test.choice.duty.contains(&site)) => Weight::Given,
            _ => Weight::Incidental,
        };
        let absent = [" is falsy", " is missing", " is not given"]
            .iter()
            .find_map(|end| when.strip_suffix(end))
            .filter(|name| !name.contains(" is "));
        let phrase = absent.map_or_else(
            || format!("when {}", when.replace("is truthy", "is set").replace("is falsy", "is not set")),
            |name| format!("without {name}"),
        );
        Some(Circumstance {
            phrase,
            about: about.into(),
            weight: if absent.is_some() { weight.max(Weight::Incidental) } else { weight },
        })
    };
    decided.enumerate().filter_map(describe).collect()
}

/// What a condition is about: its words before the verb.
fn subject(condition: &str) -> &str {
    let condition = condition.trim_start_matches("the length of ");
    let verbs = [" is ", " has ", " does ", " starts ", " ends ", " includes ", " can"];
    &condition[..verbs.iter().filter_map(|verb| condition.find(verb)).min().unwrap_or(condition.len())]
}
