//! Decides what to look at after a draft's action.

use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, Provider, Step, ValueKind};
use precedent_corpus::mine::words;
use precedent_corpus::source::{FunctionKind, Type};

use super::fact::{Expected, Fact, Role};
use crate::generate::draft::{Builder, Draft, Look, Origin, awaits, code};
use crate::generate::names::fixture;
use crate::generate::propose::{
    Held, Types, components, file_looks, is_mocking, is_spy, mock_methods, slots, temporary_folder,
};
use crate::generate::scene::Scene;
use crate::instrument::SiteId;
use crate::runner::Value;

/// The first words of methods that only read.
const READING: [&str; 12] =
    ["get", "is", "has", "to", "as", "size", "length", "count", "peek", "keys", "values", "items"];
const LOOKING_UP: [&str; 4] = ["has", "get", "includes", "contains"];
const MAX_READERS: usize = 6;

/// An expression to evaluate after the action.
pub struct Sight {
    pub expr: Expr,
    /// Evaluate it before the action too, to see what changed.
    pub is_state: bool,
    pub role: Role,
    pub cost: u32,
    /// The matcher that the team used on it.
    pub check: Option<Check>,
}

/// Gives the action's arguments names, by which a change to them can be asserted. Returns the names.
pub fn name_arguments(scene: &Scene, types: &Types, draft: &mut Draft) -> Vec<String> {
    let at = draft.steps.len() - 1;
    let mut builder = Builder::before(draft, at);
    let is_object =
        |expr: &Expr| matches!(expr, Expr::Map(_) | Expr::Seq(..) | Expr::New(..) | Expr::Call(..) | Expr::Index(..));
    let mut outermost: Vec<slots::Slot> = Vec::new();
    for slot in slots::inputs(&draft.steps).into_iter().filter(|slot| slot.step == at) {
        if !outermost.iter().any(|outer| outer.holds(&slot)) {
            outermost.push(slot);
        }
    }
    let mut names = Vec::new();
    for slot in outermost {
        let (value, want) = (slot.get(&draft.steps), types.want(&draft.steps, &slot));
        if is_object(value) && !want.name.is_empty() && !slot.is_deferred(&draft.steps) {
            let variable = builder.bind(&scene.spell(&want.name), value.clone());
            names.extend(builder.steps.last().and_then(Step::bound_name).map(String::from));
            *slot.get_mut(&mut draft.steps) = variable;
        }
    }
    builder.insert(draft);
    names
}

pub fn sights(scene: &Scene, types: &Types, draft: &Draft, held: &Held, sites: &[SiteId]) -> Vec<Sight> {
    let sight = |expr, is_state, role, cost| Sight { expr, is_state, role, cost, check: None };
    let is_pattern = matches!(draft.origin, Origin::Pattern { .. });
    let result = draft.result().map(Expr::var);
    let shown = components::looks(draft);
    let mut sights = Vec::new();
    for Look { actual, check } in draft
        .looks
        .iter()
        .filter(|look| {
            can_look_at(&look.actual)
                && !compares_itself(&look.actual)
                && look.actual != *draft.steps[draft.steps.len() - 1].exprs()[0]
        })
        .take(6)
    {
        let role = if is_pattern {
            Role::Look
        } else if draft.result().is_some_and(|name| actual.uses(name)) {
            Role::Result
        } else {
            Role::Aside
        };
        sights.push(Sight {
            check: Some(check.clone()),
            ..sight(actual.clone(), false, role, if is_pattern { 0 } else { 10 })
        });
    }
    let is_rendered = |name: &str| !shown.is_empty() && shown[0].actual.uses(name);
    let is_event = result.is_none();
    sights.extend((0..).zip(&shown).map(|(at, look)| {
        sight(look.actual.clone(), is_event, if is_event { Role::Change } else { Role::Result }, at * 25)
    }));
    let action = &draft.steps[draft.steps.len() - 1];
    for step in &draft.steps {
        let Step::Bind { name, value, reassigned } = step else { continue };
        let (variable, is_result) = (Expr::var(name), draft.result() == Some(name));
        let is_constant =
            !reassigned && !matches!(value.kind(), ValueKind::List | ValueKind::Object | ValueKind::Recipe);
        if is_rendered(name) || (is_mocking(value) && !is_spy(value)) || (is_constant && !is_result) {
            continue;
        }
        let seen = held.iter().find(|(expr, _)| *expr == variable).map(|(_, value)| value);
        // What an earlier call returned is the business of another test.
        let can_change = matches!(
            seen,
            Some(Value::Instance(_) | Value::Spy { .. } | Value::Seq { .. } | Value::Map { .. } | Value::Unavailable)
                | None
        );
        let is_used = draft.steps.iter().any(|step| step.uses(name));
        if !is_result && !reassigned && !(can_change && (is_used || is_spy(value))) {
            continue;
        }
        let (role, cost) =
            if is_result { (Role::Result, 0) } else { (Role::Change, if action.uses(name) { 6 } else { 24 }) };
        sights.push(sight(variable.clone(), !is_result, role, cost));
        // What a function made is read through its methods, not by their names.
        if matches!(seen, Some(Value::Map { entries, .. }) if !is_result && entries.iter().all(|(_, value)| matches!(value, Value::Function { .. })))
        {
            sights.pop();
        }
        let readers = seen.map(|seen| readers(scene, types, &variable, seen, action)).unwrap_or_default();
        if scene.is_python() && matches!(seen, Some(Value::Spy { count: 1.., .. })) {
            sights.push(sight(variable.clone().member("call_args").member("kwargs"), false, Role::Aside, cost + 40));
        }
        sights.extend(readers.into_iter().map(|reader| sight(reader, !is_result, role, cost + 12)));
    }
    let methods = mock_methods(scene, types, &draft.steps).into_iter();
    sights.extend(methods.map(|(_, method)| sight(method, true, Role::Change, 10)));
    let entered = scene.module.callables().filter(|(_, function)| scene.any_within(sites, &function.lines));
    for call in entered.flat_map(|(_, function)| &function.calls).filter(|_| scene.is_python()).unique() {
        match call.rsplit_once('.') {
            Some(("warnings", "warn")) => {
                sights.push(sight(
                    code("[str(warning.message) for warning in §]", [fixture("recwarn")]),
                    true,
                    Role::Change,
                    20,
                ));
            }
            Some((logger, "warning" | "error" | "exception" | "critical")) if logger.to_lowercase().contains("log") => {
                sights.push(sight(fixture("caplog").member("messages"), true, Role::Change, 20));
            }
            _ => {}
        }
    }
    sights.extend((1..).zip(file_looks(scene, draft)).map(|(at, look)| sight(look, true, Role::Change, 15 * at)));
    if let Some(looks) = crate::generate::level::looks(scene, draft) {
        let is_stub = |name: &str| draft.value_of(name).is_some_and(|value| value.any(&is_spy));
        sights.retain(|sight| sight.expr.root().as_var().is_some_and(is_stub));
        sights.extend((0..).zip(looks).map(|(at, look)| sight(look, false, Role::Result, 4 * at)));
    }
    sights
}

/// `x != x`, as where a pattern's two inputs became one.
pub fn compares_itself(actual: &Expr) -> bool {
    matches!((actual, &actual.children()[..]), (Expr::Code { .. }, [left, right]) if left == right)
}

fn can_look_at(actual: &Expr) -> bool {
    let is_named = |expr: &Expr| {
        matches!(expr, Expr::Var(_)) || matches!(expr, Expr::Symbol(symbol) if symbol.provider != Provider::Global)
    };
    actual.any(&is_named) && !awaits(actual) && !actual.any(&|expr| matches!(expr, Expr::Hole(_)))
}

pub fn only_reads(method: &str) -> bool {
    words(method).first().is_some_and(|word| READING.contains(&word.as_str()))
}

/// Calls of the object's methods that seem only to read it.
fn readers(scene: &Scene, types: &Types, object: &Expr, seen: &Value, action: &Step) -> Vec<Expr> {
    let call = |name: &str, arg: Option<Expr>| object.clone().member(name).call(arg);
    let found = match seen {
        Value::Instance(instance) => {
            let class =
                std::iter::once(&instance.class.name).chain(&instance.bases).find_map(|name| types.classes.get(name));
            let key = match action {
                Step::Bind { value: Expr::Call(_, args), .. } if action.exprs()[0].any(&|expr| expr == object) => {
                    args.first().map(|arg| arg.value.clone()).filter(|key| key.is_literal())
                }
                _ => None,
            };
            let methods = class.iter().flat_map(|(_, class)| &class.methods);
            let methods = methods.filter(|method| {
                method.is_public
                    && method.kind == FunctionKind::Method
                    && !method.is_async
                    && method.returns != Type::Undefined
            });
            let read = |method: &precedent_corpus::source::Function| match method
                .params
                .iter()
                .filter(|param| !param.optional)
                .count()
            {
                0 if only_reads(&method.name) && !method.name.starts_with('_') && !method.is_generator => {
                    Some(call(&method.name, None))
                }
                1 if LOOKING_UP.contains(&method.name.as_str()) => key.clone().map(|key| call(&method.name, Some(key))),
                _ => None,
            };
            methods.filter_map(read).collect_vec()
        }
        Value::Map { entries, .. } if !scene.is_python() => {
            let read = |entry: &(Value, Value)| match entry {
                (Value::Text(name), Value::Function { arity: 0 }) if only_reads(name) => Some(call(name, None)),
                _ => None,
            };
            entries.iter().filter_map(read).collect()
        }
        _ => Vec::new(),
    };
    found.into_iter().filter(|reader| action.exprs()[0] != reader).take(MAX_READERS).collect()
}

/// Facts that tie the result to another expression. Only a run can tell which of them hold.
pub fn relations(scene: &Scene, types: &Types, draft: &Draft, result: Option<&Value>) -> Vec<Fact> {
    let same = |actual: &Expr, other: &Expr, role, cost| Fact {
        actual: actual.clone(),
        check: Check::Same(other.clone()),
        probe: code(if scene.is_python() { "§ is §" } else { "§ === §" }, [actual.clone(), other.clone()]),
        expected: Expected::Identical(Value::Bool(true)),
        role,
        cost,
    };
    let equal = |actual: &Expr, other: &Expr, role, cost| Fact {
        actual: actual.clone(),
        check: Check::Equal(other.clone()),
        probe: actual.clone(),
        expected: Expected::Like(other.clone()),
        role,
        cost,
    };
    let role = if matches!(draft.origin, Origin::Pattern { .. }) { Role::Look } else { Role::Aside };
    let mut facts = Vec::new();
    for Look { actual, check } in draft.looks.iter().filter(|look| can_look_at(&look.actual)) {
        let is_related = |other: &Expr| {
            can_look_at(other)
                && other != actual
                && other.any(&|expr| matches!(expr, Expr::Var(name) if !actual.uses(name)))
        };
        match check {
            Check::Same(other) if is_related(other) => facts.push(same(actual, other, role, 0)),
            Check::Equal(other) | Check::StrictEqual(other) if is_related(other) => {
                facts.push(equal(actual, other, role, 0))
            }
            _ => {}
        }
    }
    let Some(name) = draft.result() else { return facts };
    if matches!(result, Some(Value::Unavailable | Value::Instance(_))) {
        facts.extend(types.sentinels.iter().map(|sentinel| same(&Expr::var(name), sentinel, Role::Result, 4)));
    }
    let folder = temporary_folder(scene);
    let is_path = |other: &Expr| {
        let value = other.as_var().and_then(|name| draft.value_of(name));
        value.is_some_and(|value| value.any(&|expr| *expr == folder))
    };
    let others = draft.variables().filter(|other| *other != name).map(Expr::var);
    for other in others.rev().take(4) {
        match result {
            Some(
                Value::Seq { .. }
                | Value::Map { .. }
                | Value::Instance(_)
                | Value::Function { .. }
                | Value::Spy { .. }
                | Value::Date(_),
            ) => {
                facts.push(same(&Expr::var(name), &other, Role::Result, 8));
            }
            // A path in the temporary folder has no literal.
            Some(Value::Text(text)) if text.starts_with('/') && is_path(&other) => {
                let path = if scene.is_python() { Expr::global("str").call([other]) } else { other };
                facts.push(equal(&Expr::var(name), &path, Role::Result, 20));
            }
            _ => {}
        }
    }
    facts
}
