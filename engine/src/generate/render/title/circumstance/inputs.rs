//! What a test gives to the code under test.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};
use precedent_corpus::text::is_among;

use super::conditions::Decision;
use super::{Circumstance, Weight};
use crate::generate::draft::value_of;
use crate::generate::propose::plausible::is_offered;
use crate::generate::propose::{Types, slots};
use crate::generate::render::title::words::{is_speakable, noun, printed, spoken};
use crate::generate::scene::Scene;

const MAX_DEPTH: usize = 5;

pub struct Input<'s> {
    pub name: String,
    pub value: &'s Expr,
    pub kind: InputKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InputKind {
    /// Of the action.
    Argument,
    /// A keyword argument, or a declared member of one.
    Option,
    /// Any other named part, which may be mere data.
    Entry,
}

/// The arguments of the first call in a step that has a known parameter, each by that name.
pub fn arguments<'s>(types: &Types, steps: &'s [Step], step: usize) -> Vec<(String, &'s Expr)> {
    let inputs = slots::inputs(steps).into_iter().filter(|slot| slot.step == step).collect_vec();
    let outermost = inputs.iter().filter(|slot| !inputs.iter().any(|outer| outer != *slot && outer.holds(slot)));
    outermost
        .map(|slot| (types.want(steps, slot).name, resolved(steps, slot.get(steps))))
        .filter(|(name, _)| !name.is_empty())
        .collect()
}

fn resolved<'s>(steps: &'s [Step], value: &'s Expr) -> &'s Expr {
    value.as_var().and_then(|name| value_of(steps, name)).unwrap_or(value)
}

/// The action's arguments and the named parts of all that its object was given. What went into the making of an
/// argument is left out, since the code under test never sees it as such.
pub fn inputs<'s>(types: &Types, steps: &'s [Step]) -> Vec<Input<'s>> {
    let last = steps.len() - 1;
    let action = steps[last].exprs()[0];
    let mut owners = Vec::from_iter(action.root().as_var());
    while let Some(outer) =
        owners.last().and_then(|name| value_of(steps, name)?.root().as_var()).filter(|it| !owners.contains(it))
    {
        owners.push(outer);
    }
    let is_own = |step: &Step| {
        let is_data = matches!(step, Step::Bind { value: Expr::Map(_) | Expr::Seq(..), .. });
        is_data || step.bound_name().into_iter().chain(step.exprs()[0].root().as_var()).any(|it| owners.contains(&it))
    };
    let all = slots::inputs(steps);
    let is_made = |slot: &slots::Slot| {
        let makes = |outer: &slots::Slot| matches!(outer.get(steps), Expr::Call(..) | Expr::New(..));
        all.iter().any(|outer| outer != slot && outer.holds(slot) && makes(outer))
    };
    let named = all.iter().rev().filter(|slot| {
        slot.is_named(steps)
            && slot.depth() <= MAX_DEPTH
            && (slot.step == last || is_own(&steps[slot.step]))
            && !slot.is_deferred(steps)
            && !is_made(slot)
    });
    let named = named.map(|slot| {
        let want = types.want(steps, slot);
        let kind = if want.is_declared || slot.is_argument(steps) { InputKind::Option } else { InputKind::Entry };
        Input { name: want.name, value: resolved(steps, slot.get(steps)), kind }
    });
    let given = arguments(types, steps, last).into_iter();
    let found = named.chain(given.map(|(name, value)| Input { name, value, kind: InputKind::Argument }));
    found
        .filter(|input| is_speakable(&input.name) && !input.name.contains(' '))
        .unique_by(|it| it.name.clone())
        .collect()
}

pub fn describe(scene: &Scene, inputs: &[Input], decisions: &[Decision]) -> Vec<Circumstance> {
    let mut found = Vec::new();
    for input in inputs.iter().filter(|input| input.name.len() > 1 || is_among("n x y", &input.name)) {
        let about = noun(&input.name);
        let on_it = decisions.iter().filter(|decision| decision.words().any(|name| noun(name) == about)).collect_vec();
        let weight = match input.kind {
            _ if on_it.iter().any(|decision| decision.is_duty) => Weight::Decisive,
            // `with a` and `with key1` name nothing.
            InputKind::Entry
                if on_it.is_empty() || is_offered(&input.name) || is_among("key value other", &input.name) =>
            {
                continue;
            }
            _ => Weight::Given,
        };
        let phrases = phrases(scene, input, weight).into_iter();
        found.extend(phrases.map(|(phrase, weight)| Circumstance { phrase, about: about.clone(), weight }));
    }
    let given =
        inputs.iter().filter(|it| it.kind == InputKind::Argument && !it.value.as_text().is_some_and(is_offered));
    found.extend(given.filter_map(|input| {
        let phrase = format!("for {}", printed(scene, input.value)?);
        Some(Circumstance { phrase, about: noun(&input.name), weight: Weight::Literal })
    }));
    found
}

fn phrases(scene: &Scene, Input { name, value, kind }: &Input, weight: Weight) -> Vec<(String, Weight)> {
    let is_named = *kind != InputKind::Argument;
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
    let is_own = !matches!(value, Expr::Int(..3))
        && scene.module.callables().any(|(_, function)| function.constants.contains(value));
    let given = is_named.then(|| (format!("with {name}"), weight));
    let phrase = match value {
        Expr::Null | Expr::Undefined | Expr::Int(0) => is(&scene.plain.expr(value)),
        Expr::Int(..0) => is("negative"),
        Expr::Text(text) if text.is_empty() => is("empty"),
        Expr::Seq(_, items) if items.is_empty() => is("empty"),
        Expr::Map(entries) if entries.is_empty() && is_named => return given.into_iter().collect(),
        Expr::Map(entries) if entries.is_empty() => return vec![(is("empty"), Weight::Literal)],
        Expr::Bool(true) if is_named => format!("with {name}"),
        Expr::Bool(_) => is(&scene.plain.expr(value)),
        _ if !matches!(value, Expr::Map(_)) && value.any(&fails) => {
            return vec![(format!("when {name} fails"), Weight::Striking)];
        }
        _ => match spoken(scene, value) {
            Some(value) if is_own => is(&value),
            value => {
                return given
                    .into_iter()
                    .chain(value.filter(|_| is_named).map(|it| (is(&it), Weight::Literal)))
                    .collect();
            }
        },
    };
    vec![(phrase, weight)]
}
