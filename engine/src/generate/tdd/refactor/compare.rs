//! Calls the working copy and the last green with the same generated inputs, each on a probe of its own.

use fastrand::Rng;
use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};
use precedent_corpus::source::Function;
use precedent_corpus::syntax::{Syntax, walk};
use serde::Serialize;

use crate::Result;
use crate::generate::desk::{Desk, callee, lab};
use crate::generate::domain::{Domain, call};
use crate::generate::draft::lab::program;
use crate::generate::observe::Writer;
use crate::generate::propose::Types;
use crate::generate::scene::Scene;
use crate::generate::tdd::body::FAKE_REFUSAL;
use crate::generate::tdd::{TddReport, example};
use crate::instrument::instrument;
use crate::runner::{Detail, Observation, Outcome, Program, Touch, Value};

const CALLS: usize = 300;

/// The shortest call of a function on which the two differ.
#[derive(Debug, Clone, Serialize)]
pub struct Difference {
    pub call: String,
    pub before: String,
    pub after: String,
}

pub fn compare(desk: &Desk, last_green: &str, report: &mut TddReport) -> Result<()> {
    let (scene, old) = (&desk.scene(&desk.own[0].path), Syntax::parse(desk.path(), last_green.into())?);
    // Instrumented code runs out of fuel where it would loop for ever.
    let shadows: Vec<_> =
        [&old, &desk.syntax].iter().map(|syntax| desk.shadow(&instrument(syntax).text)).try_collect()?;
    let (mut before, mut after) = (lab(scene, &shadows[0])?, lab(scene, &shadows[1])?);
    let (examples, mut rng, mut constants) = (example::in_tests(desk), Rng::with_seed(scene.settings.seed), Vec::new());
    for syntax in [&old, &desk.syntax] {
        walk(syntax.root(), |node| {
            constants.extend(precedent_corpus::language::literal(syntax, node));
            true
        });
    }
    report.not_compared.extend(desk.module.classes.iter().map(|class| class.name.clone()));
    for function in desk.module.functions.iter().filter(|function| function.export.is_some()) {
        let seen =
            examples.iter().filter(|it| it.function == function.name).filter_map(|it| Some(it.aligned(function)?.args));
        let calls = calls(scene, function, &seen.collect_vec(), &constants, &mut rng).unwrap_or_default();
        let (texts, programs): (Vec<_>, Vec<_>) = calls.into_iter().unzip();
        let pairs = before.run(&programs)?.into_iter().zip(after.run(&programs)?);
        let pairs = texts
            .into_iter()
            .zip(pairs)
            .filter(|(_, (old, new))| is_sound(old) && is_steady(old) && is_steady(new))
            .collect_vec();
        report.compared += pairs.len();
        report.not_compared.extend(pairs.is_empty().then(|| function.name.clone()));
        let differing = pairs.into_iter().filter(|(_, (old, new))| !agree(old, new));
        if let Some((call, (old, new))) = differing.min_by_key(|(call, _)| call.len()) {
            report.differences.push(Difference { call, before: describe(scene, &old), after: describe(scene, &new) });
        }
    }
    Ok(())
}

/// Each with its text. The programs report the result, and then each argument as the call left it.
fn calls(
    scene: &Scene,
    function: &Function,
    seen: &[Vec<Expr>],
    constants: &[Expr],
    rng: &mut Rng,
) -> Option<Vec<(String, Program)>> {
    let domain =
        |(at, param)| Domain::of_param(scene, param, &seen.iter().map(|args| &args[at]).collect_vec(), &Domain::WHOLE);
    let (callee, domains) =
        (callee(scene, function)?, function.params.iter().enumerate().map_while(domain).collect_vec());
    if function.params[domains.len()..].iter().any(|param| !param.optional) {
        return None;
    }
    let hints = constants.iter().chain(seen.iter().flatten()).cloned().collect_vec();
    let drawn = (0..CALLS).map(|_| domains.iter().map(|domain| domain.draw(&hints, rng)).collect_vec());
    let one = |args: Vec<Expr>| {
        let names = (0..args.len()).map(|at| format!("argument{at}")).collect_vec();
        let action = call(function, &callee, function.params.iter().zip(names.iter().map(Expr::var)));
        let action = Step::bind("result", if function.is_async { scene.awaited(action) } else { action });
        let steps =
            names.iter().zip(&args).map(|(name, arg)| Step::bind(name, arg.clone())).chain([action]).collect_vec();
        let looks = std::iter::once("result").chain(names.iter().map(String::as_str)).map(Expr::var).collect_vec();
        let text = scene.plain.expr(&call(function, &callee, function.params.iter().zip(args)));
        Some((text, Program { detail: Detail::Full, ..program(scene, &steps, &[], &looks)? }))
    };
    drawn.unique().map(one).collect()
}

fn is_steady(seen: &Observation) -> bool {
    seen.effects.is_empty() && !seen.touched.iter().any(|touch| matches!(touch, Touch::Clock | Touch::Random))
}

/// Where the last green crashed, hung or was only a table, any behaviour is as good.
fn is_sound(seen: &Observation) -> bool {
    match &seen.outcome {
        Outcome::Threw { error, .. } => error.deliberate && error.message.as_deref() != Some(FAKE_REFUSAL),
        outcome => *outcome == Outcome::Completed,
    }
}

fn agree(old: &Observation, new: &Observation) -> bool {
    match (&old.outcome, &new.outcome) {
        (Outcome::Completed, Outcome::Completed) => {
            old.after.iter().zip(&new.after).all(|(old, new)| is_alike(old, new))
        }
        (old, new) => old == new,
    }
}

/// Rearranged arithmetic rounds differently, and may turn 0 into -0.
fn is_alike(old: &Value, new: &Value) -> bool {
    let number = |value: &Value| match value {
        Value::Int(whole) => Some(*whole as f64),
        Value::Float(float) => Some(float.0),
        _ => None,
    };
    match (old, new, number(old).zip(number(new))) {
        _ if old == new => true,
        (Value::Int(_), Value::Int(_), _) => false,
        (.., Some((old, new))) => (old - new).abs() <= 1e-12 * old.abs().max(1.0),
        (Value::Seq { kind, len, items }, Value::Seq { kind: new_kind, len: new_len, items: new_items }, _) => {
            (kind, len) == (new_kind, new_len) && items.iter().zip(new_items).all(|(old, new)| is_alike(old, new))
        }
        _ => false,
    }
}

fn describe(scene: &Scene, seen: &Observation) -> String {
    let writer = Writer { scene, types: &Types::new(scene), private: &[] };
    let spell =
        |value: &Value| writer.literal(value).map_or_else(|| "another value".into(), |it| scene.plain.expr(&it));
    match (&seen.outcome, &seen.after[..]) {
        (Outcome::Completed, [result, args @ ..]) => {
            let held =
                args.iter().filter(|arg| matches!(arg, Value::Seq { .. } | Value::Map { .. })).map(spell).join(", ");
            format!("returns {}{}", spell(result), if held.is_empty() { held } else { format!(" and leaves {held}") })
        }
        (Outcome::Threw { error, .. }, _) => {
            format!("throws {}: {}", error.class.name, error.message.as_deref().unwrap_or_default())
        }
        (Outcome::Invalid(reason) | Outcome::Stopped(reason), _) => reason.clone(),
        _ => "does not end".into(),
    }
}
