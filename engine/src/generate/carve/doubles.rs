//! Makes a stand-in that has only what the call read of an object, and that answers as the object did.

use indexmap::IndexMap;
use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr};
use precedent_corpus::workspace::Framework;

use super::Carver;
use crate::generate::names::{is_identifier, named};
use crate::generate::propose::{mocking_library, namespace, product};
use crate::record::{Event, Kind};
use crate::runner::Value;

/// What a stub does when it is called.
#[derive(PartialEq)]
pub(super) enum Answer {
    Nothing,
    /// It gives its own object, for a chain of calls.
    Itself,
    Value(Expr),
    Error(Expr),
}

impl<'a> Carver<'a> {
    pub(super) fn double(&mut self, number: usize, name: &str) -> Option<Expr> {
        let object = &self.record.objects[number];
        let mut members: IndexMap<Option<&str>, Vec<&Event>> = IndexMap::new();
        self.events_on(number).for_each(|event| members.entry(event.key.as_deref()).or_default().push(event));
        if let Some(data) = self.collection(&members, name) {
            return Some(data);
        }
        let itself = members.shift_remove(&None).or((object.kind == Kind::Function).then(Vec::new));
        let mut entries = IndexMap::new();
        if let Some(Value::Map { entries: fields, .. }) = &object.fields {
            for (key, value) in fields {
                let Value::Text(key) = key else { continue };
                let is_used = |inner: &usize| {
                    self.record.objects.get(*inner).is_some_and(|it| it.kind != Kind::Function)
                        || self.events_on(*inner).next().is_some()
                };
                if !matches!(value, Value::Reference(inner) if !is_used(inner))
                    && !members.contains_key(&Some(key.as_str()))
                {
                    entries.extend(self.value(value, key).map(|value| (key.clone(), value)));
                }
            }
        }
        for (key, events) in members.into_iter().filter_map(|(key, events)| Some((key?, events))) {
            entries.extend(self.member(&events, key).map(|value| (key.to_owned(), value)));
        }
        let double = match (self.scene.is_python(), itself) {
            (true, itself) => self.python_double(entries, itself, name)?,
            (false, Some(calls)) => self.stub(&calls, name)?,
            (false, None) => Expr::Map(entries.into_iter().map(|(key, value)| (Expr::Text(key), value)).collect()),
        };
        Some(self.name_double(double, name))
    }

    pub(super) fn member(&mut self, events: &[&'a Event], key: &str) -> Option<Expr> {
        let calls = events.iter().copied().filter(|event| event.args.is_some()).collect_vec();
        if calls.is_empty() {
            return self.value(events.first()?.value.as_ref()?, key);
        }
        // Keyword arguments are observed only on a mock that has a name.
        let has_keywords = calls.iter().flat_map(|call| call.args.iter().flatten()).any(|arg| arg.is_keyword);
        self.stub(&calls, key).map(|stub| if has_keywords { self.name_double(stub, key) } else { stub })
    }

    /// In Python, a `dict` for what was only asked for keys, and a list for what was only run through.
    fn collection(&mut self, members: &IndexMap<Option<&str>, Vec<&'a Event>>, name: &str) -> Option<Expr> {
        let events = members.values().flatten().collect_vec();
        if let [Event { key: Some(key), value: Some(items), .. }] = events[..]
            && key == "__iter__"
        {
            return self.value(items, name);
        }
        let entry = |event: &&&'a Event| match (event.key.as_deref()?, event.args.as_deref()?) {
            ("get" | "__getitem__", [key, rest @ ..]) if !event.threw && !event.is_async => {
                let is_plain =
                    matches!(key.value, Value::Text(_)) && rest.len() < 2 && !rest.iter().any(|arg| arg.is_keyword);
                let default = rest.first().map_or(&Value::Null, |default| &default.value);
                let value = event.value.as_ref()?;
                is_plain.then_some((&key.value, Some(value).filter(|value| *value != default)))
            }
            _ => None,
        };
        let number = if let Some(Value::Reference(number)) = events.first()?.on { number } else { return None };
        let class = &self.record.objects[number].class.name;
        let is_mapping = self.scene.is_python() && ["Dict", "Headers", "Config"].iter().any(|end| class.ends_with(end));
        let is_indexed = members.contains_key(&Some("__getitem__"));
        let entries: Vec<_> = events.iter().map(entry).collect::<Option<_>>().filter(|_| is_mapping || is_indexed)?;
        let held = entries.into_iter().unique_by(|(key, _)| *key).filter_map(|(key, value)| Some((key, value?)));
        held.map(|(key, value)| Some((self.value(key, name)?, self.value(value, name)?)))
            .collect::<Option<_>>()
            .map(Expr::Map)
    }

    fn python_double(
        &mut self,
        members: IndexMap<String, Expr>,
        itself: Option<Vec<&'a Event>>,
        name: &str,
    ) -> Option<Expr> {
        let is_magic = members.keys().any(|key| key.starts_with("__"));
        let members = members.into_iter().filter(|(key, _)| is_identifier(key) && key != "__enter__");
        let mut members = members.map(|(key, value)| Arg { keyword: Some(key), value }).collect_vec();
        // What is inside a mock is not observed, unless it has a name.
        for Arg { keyword, value } in members.iter_mut().filter(|_| is_magic || itself.is_some()) {
            *value = self.name_double(value.clone(), keyword.as_deref().unwrap_or(name));
        }
        Some(match itself {
            None if !is_magic => namespace(members),
            None => Expr::Call(Box::new(named("unittest.mock", "MagicMock")), members),
            Some(calls) => {
                let Expr::Call(mock, answers) = self.stub(&calls, name)? else { return None };
                Expr::Call(mock, [answers, members].concat())
            }
        })
    }

    /// The framework's own stub, which gives these calls' answers in turn.
    fn stub(&mut self, calls: &[&'a Event], name: &str) -> Option<Expr> {
        let (answers, is_async) = self.answers(calls, name);
        if self.scene.is_python() {
            let spell = |answer: &Answer| match answer {
                Answer::Value(value) | Answer::Error(value) => value.clone(),
                Answer::Nothing | Answer::Itself => Expr::Null,
            };
            let argument = match &answers[..] {
                [] | [Answer::Nothing | Answer::Itself] => None,
                [Answer::Value(value)] => Some(("return_value", value.clone())),
                [Answer::Error(error)] => Some(("side_effect", error.clone())),
                several => Some(("side_effect", Expr::list(several.iter().map(spell).collect()))),
            };
            let args = argument.map(|(keyword, value)| Arg { keyword: Some(keyword.into()), value });
            let mock = named("unittest.mock", if is_async { "AsyncMock" } else { "Mock" });
            return Some(Expr::Call(Box::new(mock), args.into_iter().collect()));
        }
        let Some(library) = mocking_library(self.scene) else {
            // With no library, a plain function can still give one answer.
            let body = match answers.into_iter().at_most_one().ok()? {
                Some(Answer::Value(value)) => value,
                Some(Answer::Error(_) | Answer::Itself) => return None,
                Some(Answer::Nothing) | None => Expr::Undefined,
            };
            return Some(Expr::Lambda { params: Vec::new(), body: Box::new(body), is_async });
        };
        let maker = if self.scene.framework() == Framework::Mocha { "stub" } else { "fn" };
        Some(self.answering(library.member(maker).call([]), answers, is_async))
    }

    /// One answer stands for all, if they are alike.
    pub(super) fn answers(&mut self, calls: &[&'a Event], name: &str) -> (Vec<Answer>, bool) {
        let mut answers = calls.iter().map(|call| self.answer(call, name)).collect_vec();
        if answers.iter().all_equal() {
            answers.truncate(1);
        }
        (answers, calls.iter().any(|call| call.is_async))
    }

    fn answer(&mut self, call: &'a Event, name: &str) -> Answer {
        let Some(value) = call.value.as_ref().filter(|value| **value != Value::Undefined) else {
            return Answer::Nothing;
        };
        if call.value == call.on {
            return Answer::Itself;
        }
        let name = match value {
            _ if call.threw => "error".into(),
            Value::Reference(object) => match self.record.objects.get(*object) {
                Some(object) if object.kind == Kind::Foreign && object.class.name.len() > 2 => {
                    object.class.name.clone()
                }
                _ => product(name),
            },
            _ => product(name),
        };
        match (self.value(value, &name), call.threw) {
            (Some(error), true) => Answer::Error(error),
            (None, true) => {
                Answer::Error(Expr::global(if self.scene.is_python() { "Exception" } else { "Error" }).construct([]))
            }
            (Some(value), false) if value == namespace(Vec::new()) => Answer::Nothing,
            (Some(value), false) => Answer::Value(value),
            (None, false) => {
                self.is_loose = true;
                Answer::Nothing
            }
        }
    }

    /// Has a JavaScript stub give the answers.
    pub(super) fn answering(&self, stub: Expr, answers: Vec<Answer>, is_async: bool) -> Expr {
        let (is_sinon, are_several) = (self.scene.framework() == Framework::Mocha, answers.len() > 1);
        (0..).zip(answers).fold(stub, |stub, (at, answer)| {
            let (own, sinon, arg) = match (answer, is_async) {
                (Answer::Nothing, false) if !are_several => return stub,
                (Answer::Itself, _) if !is_sinon => return stub.member("mockReturnThis").call([]),
                (Answer::Itself, _) => ("", "returnsThis", None),
                (Answer::Nothing, false) => ("mockReturnValue", "returns", Some(Expr::Undefined)),
                (Answer::Nothing, true) => ("mockResolvedValue", "resolves", Some(Expr::Undefined)),
                (Answer::Value(value), false) => ("mockReturnValue", "returns", Some(value)),
                (Answer::Value(value), true) => ("mockResolvedValue", "resolves", Some(value)),
                (Answer::Error(error), true) => ("mockRejectedValue", "rejects", Some(error)),
                (Answer::Error(error), false) if is_sinon => ("", "throws", Some(error)),
                (Answer::Error(error), false) => {
                    ("mockImplementation", "", Some(crate::generate::propose::throwing(self.scene, error)))
                }
            };
            match (is_sinon, are_several) {
                (true, true) => stub.member("onCall").call([Expr::Int(at)]).member(sinon).call(arg),
                (true, false) => stub.member(sinon).call(arg),
                (false, true) => stub.member(format!("{own}Once")).call(arg),
                (false, false) => stub.member(own).call(arg),
            }
        })
    }
}
