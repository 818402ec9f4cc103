//! Says what a test shows the code to do.

use itertools::{Either, Itertools};
use precedent_corpus::case::{Check, Expr, Step};
use precedent_corpus::source::Type;
use precedent_corpus::text::is_among;

use super::change::{change, rare_word};
use super::circumstance::arguments;
use super::summary::Summary;
use super::words::{deed, finding, gist, is_speakable, keys, noun, object_noun, produce, spoken};
use crate::generate::observe::{CALLS, Fact, Failure, Role, Trial, members};
use crate::generate::propose::Types;
use crate::generate::render::Test;
use crate::generate::scene::Scene;
use crate::instrument::with_article;

const SHOWN: [(&str, &str); 3] = [("className", "its classes"), ("aria-label", "its labels"), ("style", "its style")];
/// The outcome of a test of which nothing better can be said.
pub const VAGUE: &str = "work";

pub struct Outcomes {
    /// At least one, the best first.
    pub phrases: Vec<String>,
    /// What is also true of tests that differ from this one only in their values.
    pub topic: String,
    /// A whole title: it quotes a message or the documentation, or says what a predicate finds.
    pub sentence: Option<String>,
    /// The best means nothing without a circumstance: "returns false".
    pub needs_reason: bool,
    /// The best says no more than the function's name does.
    pub is_echo: bool,
}

enum Statement {
    Telling(String),
    /// It says less than a name that says what the function does.
    Minor(String),
}

struct Reading<'a> {
    scene: &'a Scene<'a>,
    trial: &'a Trial,
    function: &'a str,
    class: Option<&'a str>,
    /// The action's arguments, by the names of their parameters.
    arguments: Vec<(String, &'a Expr)>,
    /// What the function's other tests expect.
    others: &'a [&'a Expr],
}

/// The facts that a test asserts, those first that it is there for.
pub fn asserted<'t>(trial: &'t Trial, test: &Test) -> Vec<&'t Fact> {
    let duty = test.choice.duty.iter().filter_map(|site| trial.kills.get(site)).fold(0, |all, failing| all | failing);
    let rank = |&at: &usize| {
        let fact = &trial.facts[at];
        let is_verdict = matches!((&fact.actual, expected(fact)), (Expr::Var(_), Some(Expr::Bool(_))));
        (fact.role == Role::Nothing, !is_verdict, duty >> at & 1 == 0, fact.role, fact.cost)
    };
    let chosen = members(test.choice.facts).sorted_by_key(rank).map(|at| &trial.facts[at]).collect_vec();
    chosen.iter().filter(|fact| !fact.is_implied_by(&chosen)).copied().collect()
}

impl Outcomes {
    pub fn best(&self) -> &str {
        &self.phrases[0]
    }

    pub fn of(scene: &Scene, types: &Types, trial: &Trial, test: &Test, others: &[&Expr]) -> Self {
        let (steps, group) = (&trial.draft.steps, &test.choice.group);
        let arguments = arguments(types, steps, steps.len() - 1);
        let reading = Reading { scene, trial, function: &group.name, class: group.class.as_deref(), arguments, others };
        if let Some(error) = &trial.error {
            return reading
                .failure(error, matches!(test.assert.first(), Some(Step::Expect { actual: Expr::Await(_), .. })));
        }
        if let Some((status, reason)) = crate::generate::level::answer(scene, trial) {
            let plain = format!("respond with {status}");
            return Self::quoting(&format!("{plain}:"), reason.and_then(gist), plain, "respond".into());
        }
        let facts = asserted(trial, test);
        if let Some(message) = facts.iter().find_map(|fact| reading.returned_error(fact)) {
            return Self::quoting("report", gist(message), "report an error".into(), "report each error".into());
        }
        if let Some(status) = crate::generate::carve::status(trial, &facts) {
            return Self::quoting("", None, format!("respond with {status}"), "respond".into());
        }
        let (telling, minor): (Vec<_>, Vec<_>) =
            facts.iter().filter_map(|fact| reading.stated(fact)).partition_map(|it| match it {
                Statement::Telling(phrase) => Either::Left(phrase),
                Statement::Minor(phrase) => Either::Right(phrase),
            });
        let by_name = reading.by_name();
        let is_echo = telling.is_empty() && (by_name.is_some() || minor.is_empty());
        let mut phrases = telling.into_iter().chain(by_name.clone()).chain(minor).unique().collect_vec();
        phrases.extend(phrases.is_empty().then(|| VAGUE.into()));
        let whole = facts.first().filter(|fact| matches!(fact.actual, Expr::Var(_))).and_then(|fact| expected(fact));
        let summary = scene.summaries.get(&group.line).filter(|_| reading.is_called());
        let is_typical = (trial.shown.is_some() && !phrases[0].ends_with("unchanged"))
            || facts.iter().any(|it| it.role == Role::Change);
        let repeats_name = |deed: &str| noun(&group.name).split(' ').next().is_some_and(|first| deed.contains(first));
        let sentence = match (whole, summary) {
            (Some(Expr::Bool(true)), Some(Summary::Verdict(holds))) => Some(format!("{} if {holds}", phrases[0])),
            (Some(Expr::Bool(verdict)), _) => {
                finding(&group.name, *verdict).map(|found| format!("{} {found}", phrases[0]))
            }
            (_, Some(Summary::Deed(deed))) if is_typical && !(scene.is_python() && repeats_name(deed)) => {
                Some(deed.clone())
            }
            _ => None,
        };
        let needs_reason = matches!(whole, Some(Expr::Bool(_) | Expr::Null | Expr::Undefined | Expr::Int(_)));
        let is_flag = matches!(whole, Some(Expr::Bool(_) | Expr::Null | Expr::Undefined));
        let topic = if is_flag { phrases[0].clone() } else { by_name.unwrap_or_else(|| VAGUE.into()) };
        Self { phrases, topic, sentence, needs_reason: needs_reason && !is_echo, is_echo }
    }

    fn quoting(verb: &str, message: Option<String>, plain: String, topic: String) -> Self {
        let sentence = message.map(|message| format!("{verb} {message}"));
        Self { phrases: vec![sentence.clone().unwrap_or(plain)], topic, sentence, needs_reason: true, is_echo: false }
    }
}

impl Reading<'_> {
    fn failure(&self, error: &Failure, is_rejection: bool) -> Outcomes {
        let verb = match (self.scene.is_python(), is_rejection) {
            (true, _) => "raise",
            (false, true) => "reject with",
            (false, false) => "throw",
        };
        let plain = match error.class_name.as_str() {
            _ if error.is_injected => "pass the error on".into(),
            "Error" | "Object" | "String" | "" => verb.trim_end_matches(" with").into(),
            class => format!("{verb} {class}"),
        };
        let input = self.arguments.iter().exactly_one().map_or_else(|_| "input".into(), |(name, _)| noun(name));
        let message = error.message.as_deref().filter(|_| !error.is_injected).and_then(gist);
        Outcomes::quoting(verb, message, plain, format!("reject invalid {input}"))
    }

    fn is_of_result(&self, fact: &Fact) -> bool {
        self.trial.draft.result().is_some_and(|name| fact.actual.uses(name))
    }

    /// The message of an error that the action gave, and did not throw.
    fn returned_error<'f>(&self, fact: &'f Fact) -> Option<&'f str> {
        let text = fact.check.exprs().first()?.as_text().filter(|_| self.is_of_result(fact))?;
        let as_text = text.split_once("Error: ").filter(|(class, _)| !class.contains(' ')).map(|(_, message)| message);
        let is_error = |other: &Fact| {
            other
                .check
                .exprs()
                .first()
                .and_then(|it| it.as_text().or(it.last_name()))
                .is_some_and(|it| it.contains("Error"))
        };
        as_text
            .or((fact.actual.last_name() == Some("message") && self.trial.facts.iter().any(is_error)).then_some(text))
    }

    fn is_built(&self) -> bool {
        let is_constructor = is_among("__init__ constructor", self.function);
        matches!(self.trial.draft.steps.last(), Some(Step::Bind { value: Expr::New(..), .. }))
            || (is_constructor && self.trial.draft.subject.is_some())
    }

    /// Whether the function by whose name a title would go is the one that the action calls.
    fn is_called(&self) -> bool {
        let action = self.trial.draft.steps[self.trial.draft.steps.len() - 1].exprs()[0];
        self.function.starts_with(['_', '[']) || action.any(&|expr| expr.last_name() == Some(self.function))
    }

    /// What the function does, as far as its name says.
    fn by_name(&self) -> Option<String> {
        let mut names = self.arguments.iter().map(|(name, _)| name.as_str());
        let object = names.find(|name| !is_among("index idx i pos options opts config callback type", name));
        match self.function {
            _ if self.is_built() => None,
            function if self.is_called() => {
                deed(function, object, self.class).or_else(|| Some(format!("return {}", produce(function)?)))
            }
            _ => deed(self.callee()?, object, None),
        }
    }

    /// Whether the function is called for what it does, and not for what it gives.
    fn is_void(&self) -> bool {
        let returns = self.scene.module.callables().find(|(_, it)| it.name == self.function).map(|(_, it)| &it.returns);
        returns.is_some_and(|ty| {
            ty.is_nothing() || (*ty == Type::Unknown && deed(self.function, Some("it"), None).is_some())
        })
    }

    fn callee(&self) -> Option<&str> {
        let steps = &self.trial.draft.steps;
        let action = steps[steps.len() - 1].exprs()[0].unawaited();
        let mut calls = std::iter::successors(Some(action), |expr| expr.children().first().copied());
        calls.find_map(|expr| if let Expr::Call(callee, _) = expr { callee.last_name() } else { None })
    }

    fn stated(&self, fact: &Fact) -> Option<Statement> {
        if fact.actual.any(&|expr| matches!(expr, Expr::Var(name) if name.starts_with("container"))) {
            let text = self.scene.plain.expr(&fact.actual);
            let flags = expected(fact).map(|flags| flags.any(&|flag| *flag == Expr::Bool(true)));
            let shown = match SHOWN.iter().find(|(read, _)| text.contains(read)) {
                Some((_, what)) => format!("render {what}"),
                None if text.contains("disabled") => {
                    format!("{} a button", if flags? { "disable" } else { "not disable" })
                }
                None => "render its text".into(),
            };
            return Some(Statement::Telling(shown));
        }
        let part = member_name(&fact.actual);
        let owner = fact.actual.variables().first().map(|name| name.trim_end_matches(char::is_numeric).to_owned());
        let name = part.clone().or(owner).unwrap_or_default();
        let reads_calls = fact.actual.any(&|expr| matches!(expr, Expr::Member(_, name) if is_among(CALLS, name)));
        let is_of_calls = (reads_calls && !self.is_of_result(fact))
            || matches!(fact.check, Check::CalledTimes(_) | Check::CalledWith(_))
            || matches!(&fact.check, Check::Other { matcher, .. } if matcher.starts_with("assert_"));
        let not = if fact.check == Check::CalledTimes(Expr::Int(0)) { "not " } else { "" };
        let channel =
            ["recwarn", "caplog"].into_iter().find(|name| fact.actual.any(&|expr| expr.last_name() == Some(name)));
        let before = fact.actual.as_var().and_then(|name| self.trial.draft.value_of(name));
        let phrase = match channel.unwrap_or(&name) {
            "consoleError" => format!("{not}log an error"),
            "consoleWarn" => format!("{not}log a warning"),
            "recwarn" | "caplog" if fact.role == Role::Aside => "not warn".into(),
            "recwarn" => "warn".into(),
            "caplog" => "log a message".into(),
            _ if is_of_calls => match spy_name(&fact.actual).unwrap_or(&name) {
                level @ ("debug" | "info" | "warn" | "error") => format!("{not}log at {level} level"),
                spy if fact.role == Role::Aside && not.is_empty() => format!("not call {spy} again"),
                spy => format!("{not}call {spy}"),
            },
            _ if self.is_of_result(fact) => return self.of_result(fact, part),
            "" => "write its files".into(),
            _ if fact.role == Role::Aside => format!("leave the {} unchanged", noun(&name)),
            _ => match (before.zip(expected(fact)), self.value(fact).filter(|_| part.is_some())) {
                (Some((before, after)), _) if before.is_literal() => change(self.scene, &name, before, after)?,
                (_, Some(value)) => return Some(Statement::Minor(format!("set {name} to {value}"))),
                _ if self.scene.is_python() || name == "result" => return None,
                _ => return Some(Statement::Minor(format!("update the {}", noun(&name)))),
            },
        };
        Some(Statement::Telling(phrase))
    }

    /// The expected value, if it means more than the sum of the inputs: a flag, nothing, or one of the code's own words.
    fn value(&self, fact: &Fact) -> Option<String> {
        let value = expected(fact)?;
        let is_own = || self.scene.module.callables().any(|(_, function)| function.constants.contains(value));
        let is_computed = matches!(value, Expr::Int(..-1 | 1..) | Expr::Float(_) | Expr::BigInt(_))
            || matches!(value, Expr::Seq(_, items) if !items.is_empty())
            || value.as_text().is_some_and(|text| !text.is_empty());
        spoken(self.scene, value).filter(|_| !is_computed || is_own())
    }

    fn of_result(&self, fact: &Fact, part: Option<String>) -> Option<Statement> {
        let is_whole = matches!(fact.actual, Expr::Var(_));
        let expected = expected(fact);
        let is_telling = |value: &Expr| !matches!(value, Expr::Null | Expr::Undefined | Expr::Bool(_) | Expr::Int(0));
        let echoed = self.arguments.iter().find(|(_, value)| Some(*value) == expected && is_telling(value));
        let is_only_input =
            self.arguments.iter().filter(|(_, it)| Some(it.kind()) == expected.map(Expr::kind)).count() == 1;
        let rare = expected
            .and_then(|list| rare_word(list, self.others))
            .filter(|word| word.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)));
        let phrase = match (&fact.check, part, self.value(fact), echoed) {
            (_, Some(part), Some(value), _) if !fact.actual.has_call() => format!("set {part} to {value}"),
            (_, Some(part), None, _) if !self.scene.is_python() && self.is_called() && !fact.actual.has_call() => {
                return Some(Statement::Minor(format!("set {part}")));
            }
            _ if fact.role == Role::Nothing && !is_whole => "return a function".into(),
            _ if self.is_built() || !is_whole => return None,
            (Check::Same(Expr::Var(same)), ..) => {
                format!("return the same {}", object_noun(same.trim_end_matches(char::is_numeric)))
            }
            (Check::InstanceOf(Expr::Symbol(class)), ..) => format!("return {}", with_article(&class.name)),
            _ if fact.role == Role::Nothing && self.is_void() => {
                format!("not {}", if self.scene.is_python() { "raise" } else { "throw" })
            }
            _ if fact.role == Role::Nothing => {
                format!("return {}", if self.scene.is_python() { "None" } else { "nothing" })
            }
            (.., Some(_)) if self.class.is_some() && is_only_input => return None,
            (.., Some((name, _))) if is_only_input => format!("return the {} unchanged", object_noun(name)),
            (.., Some((name, _))) => format!("return {name}"),
            (_, _, Some(value), _) => format!("return {value}"),
            _ if rare.is_some() => format!("include \"{}\"", rare?),
            _ if self.scene.is_python() => return None,
            _ => {
                return Some(Statement::Minor(format!(
                    "return {}",
                    spoken(self.scene, expected?).or(keys(expected?))?
                )));
            }
        };
        Some(Statement::Telling(phrase))
    }
}

/// The value that a fact says that something equals.
pub fn expected(fact: &Fact) -> Option<&Expr> {
    let (Check::Same(value) | Check::Equal(value) | Check::StrictEqual(value)) = &fact.check else { return None };
    Some(value)
}

/// The name of the spy whose calls an expression reads.
fn spy_name(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Member(object, name) if is_among(CALLS, name) => {
            let spy = if let Expr::Member(inner, word) = &**object
                && is_among("mock call_args", word)
            {
                inner
            } else {
                object
            };
            spy.last_name().or_else(|| spy_name(spy))
        }
        _ => expr.children().into_iter().find_map(spy_name),
    }
}

/// The last member that an expression reads.
fn member_name(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Member(object, name) if is_among(CALLS, name) || is_among("map mock length size", name) => {
            member_name(object)
        }
        Expr::Member(object, _) if matches!(**object, Expr::Symbol(_)) => None,
        Expr::Member(_, name) => Some(match noun(name).split_once(' ') {
            None if name == "get" => "value".into(),
            Some((verb, rest)) if is_among("get as to", verb) => rest.into(),
            _ => name.clone(),
        }),
        Expr::Index(_, key) if key.as_text().is_some_and(is_speakable) => key.as_text().map(String::from),
        _ if expr.is_function() => None,
        _ => expr.children().into_iter().find_map(member_name),
    }
}
