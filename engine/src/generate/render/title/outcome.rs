//! Says what a test shows the code to do.

use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, Step};

use super::circumstance::arguments;
use super::words::{deed, gist, is_speakable, noun, produce, spoken, with_article};
use crate::generate::observe::{Fact, Failure, Role, Trial, members};
use crate::generate::propose::Types;
use crate::generate::propose::plausible::has;
use crate::generate::render::Test;
use crate::generate::scene::Scene;

/// The members by which an assertion gets at a spy's calls, or at each item.
const CALLS: &str = "calls args kwargs call_args call_args_list";
const SHOWN: [(&str, &str); 4] =
    [("disabled", "its buttons"), ("className", "its classes"), ("aria-label", "its labels"), ("style", "its style")];

pub struct Outcomes {
    /// At least one, the best first.
    pub phrases: Vec<String>,
    /// What is also true of tests that differ from this one only in their values.
    pub topic: String,
    /// The best quotes a message, which says why by itself.
    pub speaks_for_itself: bool,
    /// The best means nothing without a circumstance: "returns false".
    pub needs_reason: bool,
}

struct Reading<'a> {
    scene: &'a Scene<'a>,
    trial: &'a Trial,
    function: &'a str,
    class: Option<&'a str>,
    /// The action's arguments, by the names of their parameters.
    arguments: Vec<(String, &'a Expr)>,
}

impl Outcomes {
    pub fn best(&self) -> &str {
        &self.phrases[0]
    }

    pub fn of(scene: &Scene, types: &Types, trial: &Trial, test: &Test) -> Self {
        let steps = &trial.draft.steps;
        let reading = Reading {
            scene,
            trial,
            function: &test.choice.group.name,
            class: test.choice.group.class.as_deref(),
            arguments: arguments(types, steps, steps.len() - 1),
        };
        if let Some(error) = &trial.error {
            return reading
                .failure(error, matches!(test.assert.first(), Some(Step::Expect { actual: Expr::Await(_), .. })));
        }
        let facts = members(test.choice.facts)
            .map(|at| &trial.facts[at])
            .sorted_by_key(|fact| (fact.role == Role::Nothing, fact.role, fact.cost))
            .collect_vec();
        if let Some(message) = facts.iter().find_map(|fact| reading.returned_error(fact)) {
            return Self::quoting("report", gist(message), "report an error".into(), "report each error".into());
        }
        if let Some(status) = crate::generate::carve::status(trial, &facts) {
            let phrases = vec![format!("respond with {status}")];
            return Self { phrases, topic: "respond".into(), speaks_for_itself: false, needs_reason: true };
        }
        let Some(main) = facts.first() else { return Self::quoting("", None, "run".into(), "run".into()) };
        let mut phrases = facts.iter().flat_map(|fact| reading.stated(fact)).unique().collect_vec();
        let topic = reading.topic(main);
        phrases.extend(phrases.is_empty().then(|| topic.clone()));
        let is_bare = matches!(main.check.exprs()[..], [Expr::Bool(_) | Expr::Null | Expr::Undefined] | [Expr::Int(_)]);
        Self { phrases, topic, speaks_for_itself: false, needs_reason: is_bare && matches!(main.actual, Expr::Var(_)) }
    }

    fn quoting(verb: &str, message: Option<String>, plain: String, topic: String) -> Self {
        let speaks_for_itself = message.is_some();
        let phrases = vec![message.map_or(plain, |message| format!("{verb} {message}"))];
        Self { phrases, topic, speaks_for_itself, needs_reason: true }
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
        let is_constructor = has("__init__ constructor", self.function);
        matches!(self.trial.draft.steps.last(), Some(Step::Bind { value: Expr::New(..), .. }))
            || (is_constructor && self.trial.draft.subject.is_some())
    }

    /// Whether the function by whose name a title would go is the one that the action calls.
    fn is_called(&self) -> bool {
        let action = self.trial.draft.steps[self.trial.draft.steps.len() - 1].exprs()[0];
        self.function.starts_with(['_', '[']) || action.any(&|expr| expr.last_name() == Some(self.function))
    }

    fn deed(&self) -> Option<String> {
        let names = self
            .arguments
            .iter()
            .map(|(name, _)| name.as_str())
            .filter(|name| !has("index idx i pos options opts config callback", name));
        let object = names.take(2).last().or(self.class);
        deed(self.function, object).filter(|_| self.is_called())
    }

    /// What the function does, in its own words where they say it.
    fn general(&self, main: &Fact) -> String {
        match self.deed() {
            _ if self.is_built() => "initialize its state".into(),
            Some(deed) => deed,
            None if !self.is_of_result(main) => "update its state".into(),
            None if self.is_called() => format!("return {}", produce(self.function)),
            None => "return the result".into(),
        }
    }

    fn topic(&self, main: &Fact) -> String {
        let is_verdict = matches!(main.check.exprs()[..], [Expr::Bool(_)]) && matches!(main.actual, Expr::Var(_));
        if is_verdict || main.role == Role::Nothing { "handle each input".into() } else { self.general(main) }
    }

    fn stated(&self, fact: &Fact) -> Vec<String> {
        if fact.actual.any(&|expr| matches!(expr, Expr::Var(name) if name.starts_with("container"))) {
            let text = self.scene.plain.expr(&fact.actual);
            let shown = SHOWN.iter().find(|(read, _)| text.contains(read)).map_or("its text", |(_, what)| what);
            return vec![format!("render {shown}")];
        }
        let part = member_name(&fact.actual);
        let owner = fact.actual.variables().first().map(|name| name.trim_end_matches(char::is_numeric).to_owned());
        let name = part.clone().or(owner).unwrap_or_default();
        let reads_calls = fact.actual.any(&|expr| matches!(expr, Expr::Member(_, name) if has(CALLS, name)));
        let is_of_calls = (reads_calls && !self.is_of_result(fact))
            || matches!(fact.check, Check::CalledTimes(_) | Check::CalledWith(_))
            || matches!(&fact.check, Check::Other { matcher, .. } if matcher.starts_with("assert_"));
        let not = if fact.check == Check::CalledTimes(Expr::Int(0)) { "not " } else { "" };
        let channel =
            ["recwarn", "caplog"].into_iter().find(|name| fact.actual.any(&|expr| expr.last_name() == Some(name)));
        match channel.unwrap_or(&name) {
            "consoleError" => vec![format!("{not}log an error")],
            "consoleWarn" => vec![format!("{not}log a warning")],
            "recwarn" | "caplog" if fact.role == Role::Aside => vec!["not warn".into()],
            "recwarn" => vec!["warn".into()],
            "caplog" => vec!["log a message".into()],
            _ if is_of_calls => vec![format!("{not}call {}", spy_name(&fact.actual).unwrap_or(&name))],
            _ if self.is_of_result(fact) => self.of_result(fact, part),
            _ if fact.role == Role::Aside => vec![format!("leave the {} unchanged", noun(&name))],
            "" => vec!["write its files".into()],
            _ => {
                let value = self.value(fact).filter(|_| part.is_some());
                let set = value
                    .map_or_else(|| format!("update the {}", noun(&name)), |value| format!("set {name} to {value}"));
                let is_argument = self.class.is_none() && self.arguments.len() > 1;
                self.deed().filter(|_| !is_argument).into_iter().chain([set]).collect()
            }
        }
    }

    /// The expected value, if it means more than the sum of the inputs: a flag, nothing, or one of the code's own words.
    fn value(&self, fact: &Fact) -> Option<String> {
        let (Check::Same(value) | Check::Equal(value) | Check::StrictEqual(value)) = &fact.check else { return None };
        let is_own = || self.scene.functions().any(|(_, function)| function.constants.contains(value));
        let is_computed = matches!(value, Expr::Int(..-1 | 1..) | Expr::Float(_) | Expr::BigInt(_))
            || value.as_text().is_some_and(|text| !text.is_empty());
        spoken(self.scene, value).filter(|_| !is_computed || is_own())
    }

    fn of_result(&self, fact: &Fact, part: Option<String>) -> Vec<String> {
        let (expected, is_whole) = (fact.check.exprs().first().copied(), matches!(fact.actual, Expr::Var(_)));
        let is_equal = matches!(fact.check, Check::Same(_) | Check::Equal(_) | Check::StrictEqual(_));
        let general = self.general(fact);
        let echoed = self.arguments.iter().find(|(_, value)| {
            is_equal && Some(*value) == expected && value.as_text().is_some_and(|text| text.len() > 1)
        });
        let particular = match (&fact.check, part, self.value(fact)) {
            (_, Some(part), Some(value)) => format!("set {part} to {value}"),
            (_, Some(part), None) => format!("set {part}"),
            _ if fact.role == Role::Nothing && !is_whole => return vec!["return a function".into()],
            _ if self.is_built() || !is_whole => return vec![general],
            (Check::Same(Expr::Var(same)), ..) => {
                return vec![format!("return the same {}", noun(same.trim_end_matches(char::is_numeric)))];
            }
            (Check::InstanceOf(Expr::Symbol(class)), ..) => {
                return vec![format!("return {}", with_article(&class.name))];
            }
            _ if fact.role == Role::Nothing => return vec!["return nothing".into()],
            (_, None, Some(value)) => return vec![format!("return {value}")],
            _ if echoed.is_some() => {
                return echoed.map(|(name, _)| format!("return the {} unchanged", noun(name))).into_iter().collect();
            }
            _ => match expected.filter(|_| is_equal).and_then(|value| spoken(self.scene, value)) {
                Some(value) if self.deed().is_none() && !self.scene.is_python() => {
                    return vec![format!("return {value}"), general];
                }
                Some(value) => format!("return {value}"),
                None => return vec![general],
            },
        };
        if self.is_built() || !self.is_called() { vec![particular, general] } else { vec![general, particular] }
    }
}

/// The name of the spy whose calls an expression reads.
fn spy_name(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Member(object, name) if has(CALLS, name) => {
            let spy = if let Expr::Member(inner, word) = &**object
                && has("mock call_args", word)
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
        Expr::Member(object, name) if has(CALLS, name) || has("map mock length size", name) => member_name(object),
        Expr::Member(object, _) if matches!(**object, Expr::Symbol(_)) => None,
        Expr::Member(_, name) => Some(match noun(name).split_once(' ') {
            None if name == "get" => "value".into(),
            Some((verb, rest)) if has("get as to", verb) => rest.into(),
            _ => name.clone(),
        }),
        Expr::Index(_, key) if key.as_text().is_some_and(is_speakable) => key.as_text().map(String::from),
        _ if expr.is_function() => None,
        _ => expr.children().into_iter().find_map(member_name),
    }
}
