//! Shapes a trial's steps and facts into the body of a test.

use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, Piece, Step};
use precedent_corpus::source::Type;

use super::Test;
use super::names::{name_results, name_spies, renumber};
use crate::generate::draft::{code, substitute, use_counts};
use crate::generate::names::whole;
use crate::generate::observe::{Failure, Role, Trial, is_regex_syntax, members};
use crate::generate::propose::{Types, Want, components, is_spy, slots};
use crate::generate::scene::Scene;
use crate::generate::select::Choice;

/// A value up to this long is written where it is used.
const INLINE: usize = 64;
/// A literal up to this long needs no name, even if the team gave it one.
const TRIFLE: usize = 4;

pub fn test(scene: &Scene, types: &Types, trial: &Trial, choice: &Choice) -> Test {
    let mut steps = trial.draft.steps.clone();
    if let (Some(error), Some(action)) = (&trial.error, steps.last_mut()) {
        *action = expect_error(scene, action, error);
    }
    let chosen = members(choice.facts).map(|at| &trial.facts[at]).collect_vec();
    let facts = chosen.iter().filter(|fact| !fact.is_implied_by(&chosen));
    let facts = facts.sorted_by_cached_key(|fact| (fact.role > Role::Result, order_of_parts(&fact.actual)));
    steps.extend(facts.map(|fact| Step::Expect { actual: fact.actual.clone(), check: fact.check.clone() }));
    name_spies(&mut steps);
    inline_arguments(scene, &mut steps, &trial.named);
    unbind_unused(&mut steps);
    keep_literal_types(scene, types, &mut steps);
    let action = steps.iter().rposition(|step| !matches!(step, Step::Expect { .. })).filter(|_| trial.error.is_none());
    let action = action.filter(|&at| !inline_result(scene, &mut steps, at, INLINE + 10));
    name_results(scene, types, &mut steps, trial.draft.result());
    renumber(&mut steps);
    steps.iter_mut().for_each(if scene.is_python() { assert_comparison } else { components::name_only_element });
    let assert =
        steps.split_off(steps.iter().position(|step| matches!(step, Step::Expect { .. })).unwrap_or(steps.len()));
    let act = action.and_then(|_| steps.pop());
    Test {
        given: Default::default(),
        choice: choice.clone(),
        title: String::new(),
        topic: String::new(),
        is_vague: false,
        arrange: steps,
        act,
        assert,
    }
}

/// `assert a in b`, not `assert (a in b) is True`.
fn assert_comparison(step: &mut Step) {
    if let Step::Expect { actual: Expr::Call(callee, _), check } = step
        && (callee.last_name(), &*check) == (Some("callable"), &Check::Same(Expr::Bool(true)))
    {
        *check = Check::Truthy(true);
    }
    let Step::Expect { actual: Expr::Code { pieces, .. }, check: Check::Same(Expr::Bool(holds)) } = step else {
        return;
    };
    let [Piece::Expr(left), Piece::Text(operator), Piece::Expr(right)] = &pieces[..] else { return };
    let operator = match (operator.trim(), *holds) {
        (operator @ ("==" | "!=" | "<" | "<=" | ">" | ">=" | "in"), true) => operator,
        ("==", false) => "!=",
        ("in", false) => "not in",
        _ => return,
    };
    *step = Step::Expect {
        actual: code(&format!("§ {operator} §"), [left.clone(), right.clone()]),
        check: Check::Truthy(true),
    };
}

/// So that the assertions on a list's items go from first to last.
fn order_of_parts(actual: &Expr) -> Vec<i64> {
    let mut indices = Vec::new();
    actual.walk(&mut |expr| indices.extend(if let Expr::Int(index) = expr { Some(*index) } else { None }));
    indices
}

fn expect_error(scene: &Scene, action: &Step, error: &Failure) -> Step {
    let actual = match action {
        Step::Assign { target, value } => code("§ = §", [target.clone(), value.clone()]),
        Step::Bind { value: Expr::Member(call, member), .. } if member == "container" => (**call).clone(),
        other => other.exprs()[0].clone(),
    };
    let message = error.message.as_ref().map(|message| match scene.is_python() && message.contains(is_regex_syntax) {
        true => whole("re").member("escape").call([Expr::text(message)]),
        false => Expr::text(message),
    });
    let class = error.class.clone().filter(|_| scene.is_python() || message.is_none());
    Step::Expect { actual, check: Check::Throws { class, message } }
}

/// Puts back the arguments that were named to be looked at, where nothing looks.
fn inline_arguments(scene: &Scene, steps: &mut Vec<Step>, named: &[String]) {
    for at in (0..steps.len()).rev() {
        let Step::Bind { name, value, reassigned: false } = steps[at].clone() else { continue };
        let is_short = scene.plain.expr(&value).len() <= INLINE;
        // A named object literal loses the type that its parameter gave it.
        let needs_context = scene.is_typescript() && matches!(value, Expr::Map(_) | Expr::Seq(..));
        let is_argument = |slot: &slots::Slot| !slot.is_deferred(steps) && slot.step > at;
        let is_looked_at = steps
            .iter()
            .any(|step| matches!(step, Step::Expect { actual, .. } if actual.root().as_var() == Some(&name)));
        let is_trifle = value.is_literal()
            && scene.plain.expr(&value).len() <= TRIFLE
            && slots::find(steps, &|expr, is_input| is_input && expr.as_var() == Some(&name)).iter().any(is_argument);
        let is_used_once = !is_looked_at && use_counts(steps).get(name.as_str()) == Some(&1);
        let is_alias = matches!(value, Expr::Var(_))
            && !steps.iter().any(|step| matches!(step, Step::Bind { reassigned: true, .. }));
        let is_props = name == "props" && matches!(value, Expr::Map(_));
        if is_alias || is_used_once && (is_trifle || is_props || named.contains(&name) && (is_short || needs_context)) {
            steps.remove(at);
            steps.iter_mut().flat_map(Step::exprs_mut).for_each(|expr| substitute(expr, &name, &value));
        }
    }
}

fn keep_literal_types(scene: &Scene, types: &Types, steps: &mut [Step]) {
    let mut widened = slots::find(steps, &|expr, is_input| is_input && matches!(expr, Expr::Text(_)));
    widened.retain(|slot| {
        matches!(steps[slot.step], Step::Bind { value: Expr::Map(_) | Expr::Seq(..), .. })
            && !slot.is_within(steps, &|expr| matches!(expr, Expr::Code { .. } | Expr::Call(..) | Expr::New(..)))
    });
    for slot in widened {
        *slot.get_mut(steps) = keep_literal_type(scene, types, slot.get(steps), &types.want(steps, &slot));
    }
}

/// In a named object, TypeScript takes `'year'` for any string, which a parameter of a literal type then refuses.
pub fn keep_literal_type(scene: &Scene, types: &Types, value: &Expr, want: &Want) -> Expr {
    let options = types.options(&want.ty);
    let is_narrow = options.iter().any(|ty| matches!(ty, Type::Literal(_))) && !options.contains(&Type::Text);
    if !(scene.is_typescript() && is_narrow && value.as_text().is_some()) {
        return value.clone();
    }
    Expr::Code { pieces: vec![Piece::Expr(value.clone()), Piece::Types(Expr::verbatim(" as const"))], atomic: false }
}

fn unbind_unused(steps: &mut Vec<Step>) {
    for at in (0..steps.len()).rev() {
        let Step::Bind { name, value, .. } = &steps[at] else { continue };
        if steps[at + 1..].iter().any(|step| step.uses(name)) {
            continue;
        }
        match value {
            _ if !may_act(value) => drop(steps.remove(at)),
            Expr::Member(call, member) if member == "container" => steps[at] = Step::Do((**call).clone()),
            _ => steps[at] = Step::Do(value.clone()),
        }
    }
}

fn may_act(expr: &Expr) -> bool {
    let holds_action = || expr.children().into_iter().any(may_act);
    match expr {
        _ if expr.untyped().is_function() => false,
        Expr::Call(callee, _) => !(is_spy(expr) && matches!(callee.last_name(), Some("fn" | "Mock"))),
        Expr::New(class, _) => !matches!(class.last_name(), Some("Map" | "Set" | "Date" | "Error")) || holds_action(),
        Expr::Await(_) | Expr::Code { .. } | Expr::Member(..) | Expr::Index(..) => true,
        _ => holds_action(),
    }
}

/// The test with its action inside its only assertion, as it would be written if its values were short.
pub fn compact(scene: &Scene, test: &Test) -> Test {
    let mut steps = test.act.iter().chain(&test.assert).cloned().collect_vec();
    match test.act.is_some() && inline_result(scene, &mut steps, 0, usize::MAX) {
        true => Test { act: None, assert: steps, ..test.clone() },
        false => test.clone(),
    }
}

/// Writes the action inside the only assertion on its result if they fit in `room`, and tells whether it did.
fn inline_result(scene: &Scene, steps: &mut Vec<Step>, at: usize, room: usize) -> bool {
    let (Step::Bind { name, value, .. }, Some(Step::Expect { actual, check })) = (steps[at].clone(), steps.get(at + 1))
    else {
        return false;
    };
    let length: usize =
        [&value, actual].into_iter().chain(check.exprs()).map(|expr| scene.plain.expr(expr).len()).sum();
    let is_simple = match actual {
        Expr::Var(_) => true,
        Expr::Call(callee, args) => {
            matches!((&**callee, &args[..]), (Expr::Symbol(_), [arg]) if matches!(arg.value, Expr::Var(_)))
        }
        Expr::Member(object, _) => matches!((&**object, &value), (Expr::Var(_), Expr::Call(..))),
        _ => false,
    };
    let inlines = is_simple && actual.uses(&name) && length <= room && use_counts(steps).get(name.as_str()) == Some(&1);
    if inlines {
        steps.remove(at);
        substitute(steps[at].exprs_mut().swap_remove(0), &name, &value);
    }
    inlines
}
