//! Replays the recorded calls, and tells where they now do something else.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};

use super::Carving;
use crate::generate::draft::Origin;
use crate::generate::draft::lab::{Lab, program, steps_left};
use crate::generate::observe::{Writer, are_equal};
use crate::generate::propose::{is_spy, spies_in};
use crate::record::Record;
use crate::runner::{Detail, Observation, Outcome, Program, Touch, Value};
use crate::{Error, Result};

const SHOWN: usize = 5;
const WIDTH: usize = 160;

/// A draft that does not do what was recorded is only a lead for the search. Where the module has changed and nothing
/// else can be the cause, that is an error.
pub(super) fn replay(writer: &Writer, lab: &mut Lab, carvings: &mut [Carving], has_changed: bool) -> Result<()> {
    let scene = writer.scene;
    let prepare = |carving: &Carving| {
        let draft = &carving.draft;
        let spies = draft.steps.iter().flat_map(|step| match step {
            Step::Bind { name, value, .. } if is_spy(value) => vec![Expr::var(name)],
            Step::Bind { name, value, .. } => spies_in(&Expr::var(name), value, scene.is_python()),
            _ => Vec::new(),
        });
        let watched = std::iter::once(draft.result().map_or(Expr::Null, Expr::var)).chain(spies).collect_vec();
        let program = program(scene, &draft.steps, &[], &watched).unwrap_or_default();
        (watched, Program { detail: Detail::Full, ..program })
    };
    let (watched, programs): (Vec<_>, Vec<_>) = carvings.iter().map(prepare).unzip();
    let mut differences = Vec::new();
    for (((carving, watched), program), seen) in
        carvings.iter_mut().zip(watched).zip(&programs).zip(lab.run(&programs)?)
    {
        let record = carving.record;
        let is_lazy = matches!(seen.after.first(), Some(Value::Awaitable | Value::Iterator { .. }));
        if is_lazy || program.steps.is_empty() {
            continue;
        }
        let Some(what) = outcome(writer, record, &seen).or_else(|| effect(writer, record, &watched, &seen)) else {
            continue;
        };
        carving.draft.origin = Origin::Search;
        let is_unsteady = seen.touched.iter().any(|touch| match touch {
            Touch::Clock => scene.is_python(),
            touch => matches!(touch, Touch::Random | Touch::Home | Touch::ForeignPath(_)),
        });
        // A stub lacks what the code did not use to ask for, which is no change in behaviour.
        let is_crash = matches!(&seen.outcome, Outcome::Threw { error, .. } if !error.deliberate);
        let is_fair = seen.effects.is_empty() && steps_left(program, &seen).unwrap_or(0) == 0;
        if has_changed && carving.is_faithful && is_fair && !is_unsteady && !is_crash {
            differences.push(format!("{} {what}", record.call.title()));
        }
    }
    let differences = differences.into_iter().unique().collect_vec();
    if differences.is_empty() {
        return Ok(());
    }
    let more = differences.len().saturating_sub(SHOWN);
    let more = (more > 0).then(|| format!("and {more} more"));
    Err(Error::Module(format!(
        "it no longer does what was recorded:\n{}\nif that is meant, record again, or run `precedent record --clear --include {}`",
        differences.into_iter().take(SHOWN).chain(more).join("\n"),
        scene.module.path
    )))
}

fn shown(writer: &Writer, value: &Value) -> Option<String> {
    Some(writer.scene.plain.expr(&writer.literal(value)?).chars().take(WIDTH).collect())
}

fn outcome(writer: &Writer, record: &Record, seen: &Observation) -> Option<String> {
    let thrown = match &record.threw {
        Some(Value::Reference(error)) => Some(record.objects.get(*error)?.class.name.as_str()),
        Some(_) => return None,
        None => None,
    };
    match (&seen.outcome, thrown) {
        (Outcome::Threw { error, .. }, Some(class)) => {
            (error.class.name != class).then(|| format!("threw {class}, and now throws {}", error.class.name))
        }
        (Outcome::Threw { error, .. }, None) => Some(format!("returned, and now throws {}", error.class.name)),
        (Outcome::Completed, Some(class)) => Some(format!("threw {class}, and now returns")),
        (Outcome::Completed, None) => {
            // JavaScript's `undefined` stands for the result of a setter too.
            let returned = record
                .returned
                .as_ref()
                .filter(|it| **it != Value::Undefined || seen.after.first() != Some(&Value::Null));
            let (old, new) = first_difference(writer, returned?, seen.after.first()?)?;
            Some(format!("gave {old}, and now gives {new}"))
        }
        _ => None,
    }
}

/// A call of a stub whose arguments match none of the recorded calls by that name.
fn effect(writer: &Writer, record: &Record, watched: &[Expr], seen: &Observation) -> Option<String> {
    watched.iter().zip(&seen.after).skip(1).find_map(|(spy, value)| {
        let (Value::Spy { calls, .. }, Some(name)) = (value, spy.last_name()) else { return None };
        let name = name.trim_end_matches("Spy");
        let is_named = |on: &Option<Value>| {
            record.names.iter().any(|it| Some(&it.value) == on.as_ref() && it.name.as_deref() == Some(name))
        };
        let events =
            record.events.iter().filter(|event| event.key.as_deref().map_or(is_named(&event.on), |key| key == name));
        let recorded = events.filter_map(|event| event.args.as_ref()).collect_vec();
        if calls.is_empty() && !recorded.is_empty() && seen.outcome == Outcome::Completed {
            return Some(format!("called {name}, and now does not"));
        }
        calls.iter().find_map(|args| {
            let differs = |old: &&Vec<crate::record::Argument>| {
                let old = old.iter().filter(|arg| !arg.is_keyword);
                old.zip(args).find_map(|(old, new)| first_difference(writer, &old.value, new))
            };
            let (old, new) = recorded.iter().map(differs).collect::<Option<Vec<_>>>()?.into_iter().next()?;
            Some(format!("gave {name} {old}, and now gives it {new}"))
        })
    })
}

/// Of two values, as far as both are plain data.
fn first_difference(writer: &Writer, old: &Value, new: &Value) -> Option<(String, String)> {
    match (shown(writer, old).zip(shown(writer, new)), old, new) {
        (Some(texts), ..) => (!are_equal(old, new, writer.scene.is_python())).then_some(texts),
        (None, Value::Seq { items: old, .. }, Value::Seq { items: new, .. }) => {
            old.iter().zip(new).find_map(|(old, new)| first_difference(writer, old, new))
        }
        _ => None,
    }
}
