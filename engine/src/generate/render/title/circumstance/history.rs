//! What happened before a test's action.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};
use precedent_corpus::text::is_among;

use super::{Circumstance, Weight, arguments};
use crate::generate::draft::value_of;
use crate::generate::observe::only_reads;
use crate::generate::propose::{Types, is_mocking};
use crate::generate::render::title::words::{noun, object_noun, spoken};
use crate::generate::scene::Scene;

/// Whether the object of the action has been given its argument before, or has been used at all.
pub fn acquaintance(types: &Types, steps: &[Step]) -> Option<Circumstance> {
    let (action, earlier) = steps.split_last()?;
    let receiver =
        action.exprs()[0].root().as_var().filter(|name| matches!(value_of(steps, name), Some(Expr::New(..))))?;
    let uses = earlier.iter().filter(|step| step.uses(receiver)).collect_vec();
    if uses.is_empty() {
        let [class] = value_of(steps, receiver)?.children()[..] else { return None };
        let (_, class) = types.classes.get(class.last_name()?)?;
        let holds_items = class.methods.iter().any(|method| is_among("__len__ size length isEmpty", &method.name));
        return (holds_items || arguments(types, steps, earlier.len()).is_empty()).then(|| Circumstance {
            phrase: if holds_items { "when empty" } else { "at first" }.into(),
            about: String::new(),
            weight: Weight::Given,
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
    let gave_one = |(at, step): (usize, &Step)| {
        step.uses(receiver)
            && (matches!(step, Step::Statement(_)) || arguments(types, steps, at).iter().any(|it| it.0 == name))
    };
    let age =
        if uses.iter().any(passes) { "known" } else { earlier.iter().enumerate().any(gave_one).then_some("new")? };
    Some(Circumstance {
        phrase: format!("for a {age} {}", object_noun(&name)),
        about: noun(&name),
        weight: Weight::Decisive,
    })
}

/// What was done before the action, or sets it off.
pub fn history(scene: &Scene, steps: &[Step]) -> Vec<Circumstance> {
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
            let phrase = match callee.last_name()? {
                name if is_among("add push append insert put enqueue", name) => format!("with {count} items"),
                name => format!("after {count} calls of {name}"),
            };
            return Some((phrase, Weight::Given));
        }
        if let Step::Assign { target, value } = step {
            let is_variable = target.root().last_name() == Some("process");
            return Some(match (is_variable, target.last_name()?) {
                (true, name) => (format!("when {name} is {}", spoken(scene, value)?), Weight::Striking),
                (false, "return_value") => {
                    let (method, answer) = (target.children().first()?.last_name()?, spoken(scene, value));
                    (format!("when {method} returns {}", answer?), Weight::Striking)
                }
                (false, "side_effect") => return None,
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
                    if fails { Weight::Striking } else { Weight::Obscure },
                )
            }
            "advanceTimersByTimeAsync" | "tickAsync" => ("after time passes".into(), Weight::Striking),
            "dispatchEvent" => (format!("on {}", args.first()?.children().last()?.as_text()?), Weight::Striking),
            _ if callee.root().last_name() == Some("fireEvent") => (format!("on {name}"), Weight::Striking),
            _ if is_mocking(&callee) || is_among("mkdir write_text", name) => return None,
            _ if matches!(callee, Expr::Var(_))
                && !name.starts_with("result")
                && is_among("unsubscribe dispose cancel", name) =>
            {
                (format!("after {name}"), Weight::Striking)
            }
            _ if is_action => return None,
            _ if Some(&callee) == action.as_ref() => ("on a second call".into(), Weight::Given),
            _ if matches!(&callee, Expr::Member(object, _) if object.as_var().is_some()) && !only_reads(name) => {
                (format!("after {name}"), Weight::Given)
            }
            _ => return None,
        })
    };
    let found = steps.iter().enumerate().rev().filter_map(describe);
    found.map(|(phrase, weight)| Circumstance { phrase, about: String::new(), weight }).collect()
}
