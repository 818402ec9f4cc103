//! Phrases assertions in the team's library. The printer itself knows `expect` and Python's `assert`.

use precedent_corpus::case::{Check, Expr, Item, Step};
use precedent_corpus::mine::Assertions;
use precedent_corpus::workspace::Framework;

use crate::generate::draft::code;
use crate::generate::link::requires;
use crate::generate::scene::{Scene, external, named};

pub fn phrased(scene: &Scene, step: &Step) -> Step {
    let Step::Expect { actual, check } = step else { return step.clone() };
    let own_matcher = |matcher: &str| Step::Expect {
        actual: actual.clone(),
        check: Check::Other { matcher: matcher.into(), args: Vec::new() },
    };
    match (scene.framework(), check) {
        (Framework::Pytest, _) => step.clone(),
        (Framework::Mocha, _) if uses_chai(scene) => Step::Do(chai(actual, check)),
        (Framework::Mocha, _) => Step::Do(node(scene, actual, check)),
        (_, Check::Same(Expr::Undefined) | Check::StrictEqual(Expr::Undefined)) => own_matcher("toBeUndefined"),
        (_, Check::Same(Expr::Null)) => own_matcher("toBeNull"),
        (_, Check::CalledTimes(Expr::Int(0))) => own_matcher("not.toHaveBeenCalled"),
        _ => step.clone(),
    }
}

fn uses_chai(scene: &Scene) -> bool {
    scene.style.assertions != Some(Assertions::NodeAssert) && scene.runner.has("chai")
}

fn thunk(body: &Expr) -> Expr {
    Expr::Lambda { params: Vec::new(), body: Box::new(body.clone()), is_async: false }
}

fn chai(actual: &Expr, check: &Check) -> Expr {
    let chain = |actual: Expr, words: &str| words.split('.').fold(named("chai", "expect").call([actual]), Expr::member);
    let expected = || check.exprs().into_iter().cloned();
    let words = match check {
        Check::Throws { class, message } => {
            let Expr::Await(promise) = actual else {
                return chain(thunk(actual), "to.throw").call(message.clone().or(class.clone()));
            };
            // chai has no matcher for a rejection.
            let caught = code("(error) => error", []);
            let error = (**promise).clone().member("then").call([thunk(&Expr::Null), caught]).awaited();
            return match (message, class) {
                (Some(message), _) => chain(error, "to.have.property")
                    .call([Expr::text("message")])
                    .member("that")
                    .member("includes")
                    .call([message.clone()]),
                (None, Some(class)) => chain(error, "to.be.instanceOf").call([class.clone()]),
                (None, None) => chain(error, "to.not.equal").call([Expr::Null]),
            };
        }
        Check::CalledTimes(_) => return chain(actual.clone().member("callCount"), "to.equal").call(expected()),
        Check::CloseTo(number) => {
            return chain(actual.clone(), "to.be.closeTo").call([number.clone(), Expr::verbatim("0.005")]);
        }
        Check::Same(Expr::Float(_)) | Check::Equal(_) | Check::StrictEqual(_) => "to.deep.equal",
        Check::Length(_) => "to.have.lengthOf",
        Check::InstanceOf(_) => "to.be.instanceOf",
        _ => "to.equal",
    };
    chain(actual.clone(), words).call(expected())
}

fn node(scene: &Scene, actual: &Expr, check: &Check) -> Expr {
    let assert = external("node:assert", "assert", if requires(scene) { Item::Whole } else { Item::Default });
    let expected = check.exprs().into_iter().cloned();
    let (method, actual) = match check {
        Check::Throws { class, message } => {
            let has_message = |message: &Expr| code("(error) => error.message.includes(§)", [message.clone()]);
            let expected = message.as_ref().map(has_message).or(class.clone());
            return match actual {
                Expr::Await(promise) => {
                    assert.member("rejects").call(std::iter::once((**promise).clone()).chain(expected)).awaited()
                }
                _ => assert.member("throws").call(std::iter::once(thunk(actual)).chain(expected)),
            };
        }
        Check::InstanceOf(class) => {
            return assert.member("ok").call([code("§ instanceof §", [actual.clone(), class.clone()])]);
        }
        Check::CloseTo(number) => {
            return assert.member("ok").call([code("Math.abs(§ - §) < 0.005", [actual.clone(), number.clone()])]);
        }
        Check::Equal(_) | Check::StrictEqual(_) => ("deepStrictEqual", actual.clone()),
        Check::Length(_) => ("strictEqual", actual.clone().member("length")),
        Check::CalledTimes(_) => ("strictEqual", actual.clone().member("callCount")),
        _ => ("strictEqual", actual.clone()),
    };
    assert.member(method).call(std::iter::once(actual).chain(expected))
}
