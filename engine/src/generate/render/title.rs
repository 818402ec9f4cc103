//! Gives each test a title that is true: its outcome, and the condition or the input that sets it apart.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, Step, ValueKind};
use precedent_corpus::mine::words;

use super::Test;
use crate::generate::observe::{Fact, Role, Trial, members};
use crate::generate::scene::Scene;
use crate::instrument::{SiteId, SiteKind};

const MAX_VALUE: usize = 28;
const MAX_TITLE: usize = 76;

pub fn entitle(scene: &Scene, trials: &[Trial], tests: &mut [Test]) {
    for group in tests.chunk_by_mut(|left, right| left.choice.group == right.choice.group) {
        let counts = group.iter().flat_map(|test| &trials[test.choice.trial].action_sites).copied().counts();
        let (size, mut taken) = (group.len(), HashSet::new());
        for test in group {
            let trial = &trials[test.choice.trial];
            let outcome = outcome(scene, trial, test);
            let (on_inputs, inside) = conditions(scene, trial, test, &counts, size);
            let circumstances = circumstances(scene, trial);
            let both = on_inputs
                .iter()
                .tuple_windows()
                .map(|(first, second)| format!("{first} and {}", second.trim_start_matches("when ")));
            let (first, second) = on_inputs.split_at(on_inputs.len().min(2));
            let reasons =
                [first, &inside, &circumstances].concat().into_iter().chain(both).chain(second.iter().cloned());
            // A message says why by itself.
            let alone = outcome.contains('"').then(|| outcome.clone()).filter(|_| trial.error.is_some());
            let mut titles = alone
                .into_iter()
                .chain(reasons.map(|reason| format!("{outcome} {reason}")))
                .filter(|title| title.len() <= MAX_TITLE)
                .collect_vec();
            titles.push(outcome);
            let numbered = (2..).map(|n| format!("{} ({n})", titles[0]));
            test.title = titles
                .iter()
                .cloned()
                .chain(numbered)
                .find(|title| taken.insert(key(scene, title)))
                .unwrap_or_default();
        }
    }
}

/// Two titles with one key would be one Python name.
fn key(scene: &Scene, title: &str) -> String {
    if scene.is_python() { slug(title) } else { title.into() }
}

/// A title as the end of a Python name.
pub fn slug(title: &str) -> String {
    let spoken = title.replace(" -", " minus ");
    let parts = spoken.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    parts.map(heck::ToSnakeCase::to_snake_case).filter(|part| !["a", "an", "the"].contains(&part.as_str())).join("_")
}

/// What held in the action, with that first which is rarest among the function's tests: of its inputs, and of other
/// things where no other test of the function shares it.
fn conditions(
    scene: &Scene,
    trial: &Trial,
    test: &Test,
    counts: &HashMap<SiteId, usize>,
    tests: usize,
) -> (Vec<String>, Vec<String>) {
    let home = scene.function_at(test.choice.group.line).map(|(_, function)| function);
    let mut inputs: HashSet<_> =
        home.iter().flat_map(|function| &function.params).flat_map(|param| words(&param.name)).collect();
    for step in &trial.draft.steps {
        step.walk(&mut |expr| match expr {
            Expr::Map(entries) => inputs.extend(entries.iter().flat_map(|(key, _)| words(&scene.plain.expr(key)))),
            Expr::Call(_, args) | Expr::New(_, args) => {
                inputs.extend(args.iter().flat_map(|arg| &arg.keyword).flat_map(|name| words(name)))
            }
            _ => {}
        });
    }
    let when = |site: SiteId| match &scene.site(site).kind {
        SiteKind::Branch { when, .. } | SiteKind::Boundary { when } => {
            when.as_deref().filter(|when| !scene.is_python() || when.split('"').skip(1).step_by(2).all(is_speakable))
        }
        _ => None,
    };
    let held = trial.action_sites.iter().filter_map(|&site| Some((site, when(site)?))).collect_vec();
    // A decision that went both ways, in a loop or in two calls, says nothing.
    let is_decided = |(site, when): &&(SiteId, &str)| {
        let subject = when.split(" is ").next();
        !held.iter().any(|(other, rival)| {
            scene.site(*other).line == scene.site(*site).line
                && rival != when
                && rival.split(" is ").next() == subject
                && !is_boundary(scene, *site)
                && !is_boundary(scene, *other)
        })
    };
    let is_home = |site: SiteId| home.is_some_and(|function| function.lines.contains(&scene.site(site).line));
    let rank = |(site, _): &&(SiteId, &str)| {
        (
            counts[site],
            !is_home(*site),
            !test.choice.duty.contains(site),
            !is_boundary(scene, *site),
            u32::MAX - scene.site(*site).line,
        )
    };
    let telling =
        held.iter().filter(is_decided).filter(|(site, _)| tests == 1 || counts[site] < tests).sorted_by_key(rank);
    let is_on_input = |when: &str| {
        let subject = when
            .trim_start_matches("the length of ")
            .split([' '])
            .take_while(|word| !["is", "has", "does", "starts", "ends", "includes"].contains(word));
        subject.into_iter().all(|word| inputs.contains(word))
    };
    let (on_inputs, inside): (Vec<_>, Vec<_>) = telling.partition(|(_, when)| is_on_input(when));
    let inside = inside.into_iter().filter(|(site, when)| {
        counts[site] == 1 && tests > 1 && is_home(*site) && !when.ends_with("truthy") && !when.ends_with("falsy")
    });
    (
        on_inputs.into_iter().map(|(_, when)| clause(when)).unique().take(4).collect(),
        inside.map(|(_, when)| clause(when)).take(1).collect(),
    )
}

fn is_boundary(scene: &Scene, site: SiteId) -> bool {
    matches!(scene.site(site).kind, SiteKind::Boundary { .. })
}

fn clause(condition: &str) -> String {
    let simple = |endings: &[&str]| {
        endings.iter().find_map(|ending| condition.strip_suffix(ending)).filter(|name| !name.contains(" is "))
    };
    match (
        simple(&[" is truthy", " is not None", " is not missing", " is not undefined"]),
        simple(&[" is falsy", " is None", " is missing", " is undefined"]),
    ) {
        (Some(name), _) => format!("with {name}"),
        (_, Some(name)) => format!("without {name}"),
        _ => format!("when {}", condition.replace(" is truthy", " is set").replace(" is falsy", " is not set")),
    }
}

/// The action's arguments, and the calls that came before it.
fn circumstances(scene: &Scene, trial: &Trial) -> Vec<String> {
    let steps = &trial.draft.steps;
    let mut args = None;
    steps[steps.len() - 1].walk(&mut |expr| match expr {
        Expr::Call(callee, own) | Expr::New(callee, own) if args.is_none() && !matches!(&**callee, Expr::Symbol(symbol) if symbol.provider == precedent_corpus::case::Provider::Global) => args = Some(own),
        _ => {}
    });
    let describe = |arg: &precedent_corpus::case::Arg| {
        let value = if let Expr::Var(name) = &arg.value { trial.draft.value_of(name)? } else { &arg.value };
        let text = if let Expr::Map(entries) = value
            && let [(Expr::Text(key), _), ..] = &entries[..]
            && is_speakable(key)
        {
            entries
                .iter()
                .filter_map(|(key, _)| if let Expr::Text(key) = key { Some(key) } else { None })
                .take(2)
                .join(" and ")
        } else {
            spoken(scene, value)?
        };
        Some(arg.keyword.as_ref().map_or_else(|| text.clone(), |keyword| format!("{keyword} {text}")))
    };
    let given = args.into_iter().flatten().filter_map(describe).take(3).collect_vec();
    let earlier = steps[..steps.len() - 1].iter().rev().find_map(|step| match step {
        Step::Bind { value: Expr::Call(callee, _), .. } | Step::Do(Expr::Call(callee, _)) => match &**callee {
            Expr::Member(object, method) if matches!(**object, Expr::Var(_)) => Some(method),
            _ => None,
        },
        _ => None,
    });
    let given =
        (!given.is_empty()).then(|| format!("for {}", given.join(if given.len() == 2 { " and " } else { ", " })));
    let after = earlier.map(|method| format!("after {method}"));
    let both = given.as_ref().zip(after.as_ref()).map(|(given, after)| format!("{given} {after}"));
    [after, given, both].into_iter().flatten().collect()
}

fn outcome(scene: &Scene, trial: &Trial, test: &Test) -> String {
    if let Some(error) = &trial.error {
        let is_rejection = matches!(test.assert.first(), Some(Step::Expect { actual: Expr::Await(_), .. }));
        let verb = if scene.is_python() {
            "raises"
        } else if is_rejection {
            "rejects"
        } else {
            "throws"
        };
        let opening = error
            .message
            .iter()
            .flat_map(|message| message.split([':', '(', '"', '\'', ';', ',']).next())
            .flat_map(str::split_whitespace);
        let mut opening = opening.take_while(|word| is_speakable(word)).take(9).collect_vec();
        while opening.last().is_some_and(|last| ["a", "an", "the", "in", "of", "for", "to"].contains(last)) {
            opening.pop();
        }
        return match error.class_name.as_str() {
            _ if error.is_injected => "passes on the callback's error".into(),
            _ if opening.len() > 1 => format!("{verb} \"{}\"", opening.join(" ").trim_end_matches('.')),
            "Error" | "Object" | "String" | "" => verb.into(),
            class if is_rejection && !scene.is_python() => format!("rejects with {class}"),
            class => format!("{verb} {class}"),
        };
    }
    let main = members(test.choice.facts).map(|at| &trial.facts[at]).min_by_key(|fact| (fact.role, fact.cost));
    main.map_or_else(|| "works".into(), |fact| stated(scene, trial, fact))
}

fn stated(scene: &Scene, trial: &Trial, fact: &Fact) -> String {
    let is_of_result = trial.draft.result().is_some_and(|name| fact.actual.uses(name));
    let is_built = matches!(trial.draft.steps.last(), Some(Step::Bind { value: Expr::New(..), .. }));
    let expected = fact.check.exprs().first().and_then(|expected| spoken(scene, expected));
    let (part, name) = (member_name(&fact.actual), noun(&fact.actual));
    let callee = part.clone().or_else(|| Some(fact.actual.variables().first()?.to_string())).unwrap_or_default();
    if fact.actual.any(&|expr| matches!(expr, Expr::Var(name) if name.starts_with("container"))) {
        let text = scene.plain.expr(&fact.actual);
        let shown = [
            ("disabled", "its buttons' state"),
            ("className", "its classes"),
            ("aria-label", "its labels"),
            ("style", "its style"),
        ];
        let what = shown.iter().find(|(read, _)| text.contains(read)).map(|(_, what)| what.to_string());
        return format!(
            "renders {}",
            what.or(expected.filter(|_| text.ends_with("textContent"))).unwrap_or_else(|| "its content".into())
        );
    }
    let is_of_calls = fact.actual.any(&|expr| matches!(expr, Expr::Member(_, name) if ["args", "calls", "call_args", "call_args_list"].contains(&name.as_str())));
    match (&fact.check, is_of_result, part, expected) {
        _ if is_of_calls && !is_of_result => format!("calls {callee}"),
        (Check::CalledTimes(Expr::Int(0)), ..) => format!("does not call {callee}"),
        (Check::CalledTimes(_) | Check::CalledWith(_), ..) => format!("calls {callee}"),
        (Check::Same(Expr::Var(same)), true, None, _) => format!("returns the same {same}"),
        (Check::InstanceOf(Expr::Symbol(class)), true, None, _) => {
            format!("{} {}", if is_built { "builds" } else { "returns" }, with_article(&class.name))
        }
        (Check::Length(Expr::Int(count)), true, None, _) => {
            format!("returns {count} {}", if *count == 1 { "item" } else { "items" })
        }
        (Check::Length(_) | Check::InstanceOf(_), true, Some(part), _) | (_, true, Some(part), None) => {
            format!("{} {part}", if is_built { "sets" } else { "gives" })
        }
        (_, true, Some(part), Some(value)) if is_built => format!("sets {part} to {value}"),
        (_, true, Some(part), Some(value)) => format!("gives {part} {value}"),
        (_, true, None, Some(value)) if !is_built => format!("returns {value}"),
        (check, true, None, _) => match (is_built, check.exprs().first().map(|expected| expected.kind())) {
            (true, _) => "builds an instance".into(),
            (_, Some(ValueKind::Text)) => "returns the text".into(),
            (_, Some(ValueKind::List | ValueKind::Object)) => format!("returns {}", summed_up(check.exprs()[0])),
            (_, Some(ValueKind::Number)) => "returns the number".into(),
            _ => "returns the result".into(),
        },
        _ if fact.role == Role::Aside => format!("keeps {name}"),
        (_, false, None, _) if matches!(trial.draft.steps.last().map(|action| action.exprs()[0]), Some(Expr::Call(callee, _)) if matches!(&**callee, Expr::Member(object, _) if fact.actual.any(&|expr| expr == &**object))) => {
            "changes its contents".into()
        }
        (Check::Same(_) | Check::Equal(_), false, Some(part), Some(value)) => format!("sets {part} to {value}"),
        _ => format!("updates {name}"),
    }
}

/// A collection by its size, or an object by its first keys.
fn summed_up(value: &Expr) -> String {
    match value {
        Expr::Seq(_, items) if items.len() == 1 => "1 item".into(),
        Expr::Seq(_, items) => format!("{} items", items.len()),
        Expr::Map(entries) => {
            let keys = entries.iter().filter(|(_, value)| !matches!(value, Expr::Null | Expr::Undefined));
            if let [(Expr::Text(key), Expr::Bool(value))] = &entries[..] {
                return format!("{} {value}", if is_speakable(key) { key } else { "the flag" });
            }
            let keys = keys.filter_map(|(key, _)| if let Expr::Text(key) = key { Some(key) } else { None });
            let keys = keys.filter(|key| is_speakable(key)).take(2).join(" and ");
            if keys.is_empty() { "the result".into() } else { keys }
        }
        _ => "the result".into(),
    }
}

/// The last member that an expression reads.
fn member_name(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Member(object, name)
            if ["map", "calls", "mock", "args", "kwargs", "call_args", "call_args_list"].contains(&name.as_str()) =>
        {
            member_name(object)
        }
        Expr::Member(object, _) if matches!(**object, Expr::Symbol(_)) => None,
        Expr::Member(_, name) => Some(match words(name).as_slice() {
            [verb] if verb == "get" => "the value".into(),
            [verb, rest @ ..] if !rest.is_empty() && ["get", "as", "to"].contains(&verb.as_str()) => rest.join(" "),
            _ => name.clone(),
        }),
        Expr::Index(_, key) if matches!(&**key, Expr::Text(key) if is_speakable(key)) => {
            if let Expr::Text(key) = &**key { Some(key.clone()) } else { None }
        }
        _ if expr.is_function() => None,
        _ => expr.children().into_iter().find_map(member_name),
    }
}

fn noun(expr: &Expr) -> String {
    let variable = expr.variables().first().copied();
    member_name(expr)
        .or_else(|| variable.map(|name| format!("the {}", words(name).join(" "))))
        .unwrap_or_else(|| "the files".into())
}

/// A value in a few words, if it is small enough for that.
fn spoken(scene: &Scene, value: &Expr) -> Option<String> {
    let text = match value {
        Expr::Text(text) if text.is_empty() => "an empty string".into(),
        Expr::Seq(_, items) if items.is_empty() => "an empty list".into(),
        Expr::Map(entries) if entries.is_empty() => {
            if scene.is_python() { "an empty dict" } else { "an empty object" }.into()
        }
        Expr::Text(text) if is_speakable(text) && !slug(text).is_empty() => format!("\"{text}\""),
        Expr::Null | Expr::Undefined | Expr::Bool(_) | Expr::Int(_) | Expr::BigInt(_) => scene.plain.expr(value),
        Expr::Float(_) if !scene.is_python() => scene.plain.expr(value),
        Expr::Seq(_, items) if !scene.is_python() && items.iter().all(|item| item.kind() == ValueKind::Number) => {
            scene.plain.expr(value)
        }
        Expr::Symbol(symbol) => symbol.name.clone(),
        Expr::Member(class, name) if matches!(**class, Expr::Symbol(_)) => name.clone(),
        _ => return None,
    };
    (text.len() <= MAX_VALUE).then_some(text)
}

fn is_speakable(text: &str) -> bool {
    text.len() <= MAX_VALUE
        && text.contains(char::is_alphanumeric)
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " _-.,:/".contains(c))
}

fn with_article(name: &str) -> String {
    format!("{} {name}", if name.starts_with(['A', 'E', 'I', 'O', 'a', 'e', 'i', 'o']) { "an" } else { "a" })
}
