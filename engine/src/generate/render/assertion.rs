//! Phrases assertions in the team's library, with its usual matchers. The printer itself knows `expect` and Python's
//! `assert`.

use precedent_corpus::case::{Check, Expr, Item, Step};
use precedent_corpus::mine::Assertions;
use precedent_corpus::workspace::Framework;

use crate::generate::draft::code;
use crate::generate::draft::link::requires;
use crate::generate::names::{external, named};
use crate::generate::scene::Scene;

pub fn phrased(scene: &Scene, step: &Step) -> Step {
    let Step::Expect { actual, check } = step else { return step.clone() };
    // The spies of vitest and jest are best read by their own matchers.
    let is_on_spy =
        matches!(check, Check::CalledTimes(_) | Check::CalledWith(_)) && scene.framework() != Framework::Mocha;
    match library(scene) {
        Assertions::Statement | Assertions::Unittest => step.clone(),
        library if library == Assertions::Expect || is_on_spy => expect(scene, actual, check),
        Assertions::ChaiExpect | Assertions::ChaiShould => Step::Do(chai(scene, actual, check)),
        _ => Step::Do(assert(scene, actual, check)),
    }
}

/// The team's, if it is at hand. vitest has chai built in.
pub fn library(scene: &Scene) -> Assertions {
    match (scene.framework(), scene.style.assertions) {
        (Framework::Pytest, _) => Assertions::Statement,
        (_, Some(Assertions::NodeAssert)) => Assertions::NodeAssert,
        (Framework::Mocha, _) if !scene.runner.has("chai") => Assertions::NodeAssert,
        (Framework::Mocha, Some(own @ Assertions::ChaiShould))
        | (Framework::Mocha | Framework::Vitest, Some(own @ (Assertions::ChaiAssert | Assertions::ChaiExpect))) => own,
        (Framework::Mocha, _) => Assertions::ChaiExpect,
        _ => Assertions::Expect,
    }
}

/// `expect` or `assert`, from where the team takes it.
fn entry(scene: &Scene, name: &str) -> Expr {
    match scene.framework() {
        Framework::Vitest if name == "expect" => Expr::global(name),
        _ if scene.style.imports_assertions == Some(false) && scene.style.assertions == Some(library(scene)) => {
            Expr::global(name)
        }
        _ if library(scene) == Assertions::NodeAssert => {
            let specifier = scene.style.assert_module.as_deref().unwrap_or("node:assert");
            // TypeScript that is compiled to CommonJS may lack `esModuleInterop`.
            let is_whole = requires(scene) || scene.style.assert_is_namespace.unwrap_or(scene.is_typescript());
            external(specifier, name, if is_whole { Item::Whole } else { Item::Default })
        }
        Framework::Vitest => named("vitest", name),
        _ => named("chai", name),
    }
}

fn expect(scene: &Scene, actual: &Expr, check: &Check) -> Step {
    let usual = |synonyms: &[&'static str]| scene.style.usual(synonyms);
    let (matcher, has_args) = match check {
        Check::Same(Expr::Undefined) | Check::StrictEqual(Expr::Undefined) => {
            let matcher = usual(&["toBeUndefined", "toBe undefined", "toEqual undefined"]);
            (matcher, matcher.contains(' '))
        }
        Check::Same(Expr::Null) => {
            let matcher = usual(&["toBeNull", "toBe null", "toEqual null"]);
            (matcher, matcher.contains(' '))
        }
        Check::Same(Expr::Bool(_)) => (usual(&["toBe boolean", "toEqual boolean", "toStrictEqual boolean"]), true),
        Check::Same(expected) | Check::Equal(expected) if matches!(expected, Expr::Int(_) | Expr::Text(_)) => {
            (usual(&["toBe scalar", "toEqual scalar", "toStrictEqual scalar"]), true)
        }
        Check::CalledTimes(Expr::Int(0)) => ("not.toHaveBeenCalled", false),
        _ => return Step::Expect { actual: actual.clone(), check: check.clone() },
    };
    let matcher = matcher.split(' ').next().unwrap_or(matcher).into();
    let args = check.exprs().into_iter().filter(|_| has_args).cloned().collect();
    Step::Expect { actual: actual.clone(), check: Check::Other { matcher, args } }
}

fn thunk(body: &Expr) -> Expr {
    Expr::Lambda { params: Vec::new(), body: Box::new(body.clone()), is_async: false }
}

/// The error with which a promise is rejected, since chai has no matcher for one.
fn rejection(promise: &Expr) -> Expr {
    let caught =
        Expr::Lambda { params: vec!["error".into()], body: Box::new(Expr::verbatim("error")), is_async: false };
    promise.clone().member("then").call([thunk(&Expr::Null), caught]).awaited()
}

fn chai(scene: &Scene, actual: &Expr, check: &Check) -> Expr {
    let chain = |actual: Expr, words: &str| {
        // Neither null nor undefined has a `should`.
        let may_be_absent = check.exprs().into_iter().any(|expected| matches!(expected, Expr::Null | Expr::Undefined));
        let start = match library(scene) {
            Assertions::ChaiShould if may_be_absent => named("chai", "expect").call([actual]).member("to"),
            Assertions::ChaiShould => actual.member("should"),
            _ => entry(scene, "expect").call([actual]).member("to"),
        };
        words.split('.').fold(start, Expr::member)
    };
    let expected = || check.exprs().into_iter().cloned();
    let words = match check {
        Check::Throws { class, message } => {
            let Expr::Await(promise) = actual else {
                return chain(thunk(actual), "throw").call(message.clone().or(class.clone()));
            };
            return match (message, class) {
                (Some(message), _) => chain(rejection(promise), "have.property")
                    .call([Expr::text("message")])
                    .member("that")
                    .member("includes")
                    .call([message.clone()]),
                (None, Some(class)) => chain(rejection(promise), "be.instanceOf").call([class.clone()]),
                (None, None) => chain(rejection(promise), "not.equal").call([Expr::Null]),
            };
        }
        Check::CalledTimes(_) => return chain(actual.clone().member("callCount"), "equal").call(expected()),
        Check::CloseTo(number) => {
            return chain(actual.clone(), "be.closeTo").call([number.clone(), Expr::verbatim("0.005")]);
        }
        Check::Same(Expr::Bool(value)) if scene.style.usual(&["equal boolean", "true"]) == "true" => {
            return chain(actual.clone(), &format!("be.{value}"));
        }
        Check::Equal(Expr::Int(_) | Expr::Text(_)) => "equal",
        Check::Same(Expr::Float(_)) | Check::Equal(_) | Check::StrictEqual(_) => {
            scene.style.usual(&["deep.equal", "eql"])
        }
        Check::Length(_) if scene.style.usual(&["lengthOf scalar", "length scalar"]) == "length scalar" => {
            "have.length"
        }
        Check::Length(_) => "have.lengthOf",
        Check::InstanceOf(_) => "be.instanceOf",
        _ => "equal",
    };
    chain(actual.clone(), words).call(expected())
}

/// Node's `assert`, or chai's.
fn assert(scene: &Scene, actual: &Expr, check: &Check) -> Expr {
    let (assert, is_chai) = (entry(scene, "assert"), library(scene) == Assertions::ChaiAssert);
    // `assert/strict` makes the short names strict.
    let is_strict = scene.style.assert_module.as_ref().is_some_and(|module| module.ends_with("/strict"));
    let (same, deep) = match (is_chai, is_strict) {
        (true, _) => ("strictEqual", "deepEqual"),
        (false, true) => ("equal", "deepEqual"),
        (false, false) => ("strictEqual", "deepStrictEqual"),
    };
    let mut expected: Vec<_> = check.exprs().into_iter().cloned().collect();
    let (method, actual) = match (check, actual) {
        (Check::Throws { class, message }, Expr::Await(promise)) if is_chai => match (message, class) {
            (Some(message), _) => {
                return assert.member("include").call([rejection(promise).member("message"), message.clone()]);
            }
            (None, Some(_)) => ("instanceOf", rejection(promise)),
            (None, None) => ("isNotNull", rejection(promise)),
        },
        (Check::Throws { class, message }, _) => {
            let test = |message: &Expr| match is_chai {
                true => message.clone(),
                false if scene.is_typescript() => {
                    code("(error: Error) => error.message.includes(§)", [message.clone()])
                }
                false => code("(error) => error.message.includes(§)", [message.clone()]),
            };
            expected = message.as_ref().map(test).or(class.clone()).into_iter().collect();
            if let Expr::Await(promise) = actual {
                return assert.member("rejects").call(std::iter::once((**promise).clone()).chain(expected)).awaited();
            }
            ("throws", thunk(actual))
        }
        (Check::InstanceOf(_), _) if is_chai => ("instanceOf", actual.clone()),
        (Check::Length(_), _) if is_chai => ("lengthOf", actual.clone()),
        (Check::InstanceOf(_), _) => ("ok", code("§ instanceof §", [actual.clone(), expected.remove(0)])),
        (Check::CloseTo(_), _) => ("ok", code("Math.abs(§ - §) < 0.005", [actual.clone(), expected.remove(0)])),
        (Check::Equal(Expr::Int(_) | Expr::Text(_)), _) => (same, actual.clone()),
        (Check::Same(Expr::Float(_)) | Check::Equal(_) | Check::StrictEqual(_), _) => (deep, actual.clone()),
        (Check::Length(_), _) => (same, actual.clone().member("length")),
        (Check::CalledTimes(_), _) => (same, actual.clone().member("callCount")),
        _ => (same, actual.clone()),
    };
    assert.member(method).call(std::iter::once(actual).chain(expected))
}
