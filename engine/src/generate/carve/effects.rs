//! Makes assertions of a recorded call's side effects: what it handed to its stubs.

use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, SeqKind};

use super::is_stubbed;
use crate::generate::draft::{Draft, Origin, code};
use crate::generate::observe::{Expected, Fact, Facts, Role, Trial, Writer};
use crate::generate::propose::is_spy;
use crate::runner::Value;

const MAX_EFFECTS: usize = 8;
const MAX_CALLS: usize = 3;

/// In Python, a mock's own assertion for each call of the mocks in `value`.
pub fn call_facts(writer: &Writer, draft: &Draft, holder: &Expr, value: &Value) -> Vec<Fact> {
    let fact =
        |check, probe, expected| Fact { actual: holder.clone(), check, probe, expected, role: Role::Change, cost: 10 };
    match value {
        _ if draft.origin != Origin::Recording || !writer.scene.is_python() => Vec::new(),
        Value::Instance(instance) => {
            let of_field =
                |(name, field): &(String, Value)| call_facts(writer, draft, &holder.clone().member(name), field);
            instance.fields.iter().flat_map(of_field).collect()
        }
        Value::Map { len: 1.., .. } if holder.last_name() == Some("kwargs") => {
            let check = writer.literal(value).map(Check::Equal);
            check.map(|check| fact(check, holder.clone(), Expected::Equal(value.clone()))).into_iter().collect()
        }
        Value::Spy { count, calls } => {
            let (matcher, holds) = match count {
                1 => ("assert_called_once_with", "[(§, {})] == §.call_args_list"),
                _ => ("assert_any_call", "(§, {}) in §.call_args_list"),
            };
            let of_call = |args: &Vec<Value>| {
                let args: Vec<_> = args.iter().map(|arg| writer.literal(arg)).collect::<Option<_>>()?;
                let probe = code(holds, [Expr::Seq(SeqKind::Tuple, args.clone()), holder.clone()]);
                Some(fact(
                    Check::Other { matcher: matcher.into(), args },
                    probe,
                    Expected::Identical(Value::Bool(true)),
                ))
            };
            calls.iter().take(MAX_CALLS).filter_map(of_call).collect()
        }
        _ => Vec::new(),
    }
}

fn is_on_arguments(fact: &Fact) -> bool {
    fact.actual
        .any(&|expr| matches!(expr, Expr::Member(_, name) if ["calls", "args", "kwargs"].contains(&name.as_str())))
}

/// Whether it reaches a stub through the object under test or its result, and so repeats a fact about the stub itself.
pub fn is_by_alias(draft: &Draft, fact: &Fact) -> bool {
    let is_on_stub = is_on_arguments(fact)
        || matches!(fact.check, Check::CalledTimes(_) | Check::CalledWith(_) | Check::Other { .. });
    let is_double =
        |it: &Expr| it.as_var().and_then(|name| draft.value_of(name)).is_some_and(|value| value.any(&is_spy));
    let mut chain = std::iter::successors(Some(&fact.actual), |it| it.children().first().copied());
    let is_nested = |it: &Expr| matches!(it, Expr::Member(holder, name) if is_double(holder) && draft.value_of(name).is_some_and(|value| value.any(&is_spy) && !is_spy(value)));
    is_stubbed(draft) && is_on_stub && (!is_double(fact.actual.root()) || chain.any(is_nested))
}

/// The HTTP status with which a recorded handler answered.
pub fn status(trial: &Trial, facts: &[&Fact]) -> Option<i64> {
    let status = |fact: &&Fact| match (fact.actual.last_name(), &fact.check.exprs()[..]) {
        (Some("status" | "sendStatus" | "statusCode" | "status_code"), [Expr::Int(status)]) => Some(*status),
        (_, [Expr::Seq(SeqKind::Tuple, parts)]) if fact.role == Role::Result => match parts[..] {
            [Expr::Map(_) | Expr::Text(_), Expr::Int(status)] => Some(status),
            _ => None,
        },
        _ => None,
    };
    facts.iter().filter_map(status).filter(|status| (200..600).contains(status) && is_stubbed(&trial.draft)).max()
}

/// The facts about the arguments of stubs. They are asserted whether or not a mutant asks for them.
pub fn effects(trial: &Trial) -> Facts {
    let is_whole = |fact: &Fact| match &fact.check {
        Check::Other { matcher, args } => matcher.starts_with("assert_") && !args.is_empty(),
        check => matches!(check, Check::CalledWith(_)),
    };
    let wholes = trial.facts.iter().filter(|fact| is_whole(fact)).map(|fact| &fact.actual).collect_vec();
    let is_part = |fact: &Fact| {
        let says_something = matches!(&fact.check, Check::Equal(it) | Check::Same(it) if *it != Expr::Map(Vec::new()));
        says_something && is_on_arguments(fact) && !fact.actual.any(&|expr| wholes.contains(&expr))
    };
    let effects = trial
        .facts
        .iter()
        .positions(|fact| trial.draft.origin == Origin::Recording && (is_whole(fact) || is_part(fact)));
    effects.take(MAX_EFFECTS).map(|at| 1 << at).sum()
}
