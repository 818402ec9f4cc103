//! Reads the assertions of vitest and jest, chai and `node:assert`.

use super::Lowering;
use crate::case::{Arg, Check, Expr, Piece, Step};
use crate::mine::Assertions;

/// Chai's words that only join others or set a flag.
const JOINING_WORDS: &[&str] = &[
    "all",
    "also",
    "always",
    "and",
    "any",
    "at",
    "be",
    "been",
    "but",
    "deep",
    "does",
    "eventually",
    "has",
    "have",
    "is",
    "nested",
    "not",
    "of",
    "ordered",
    "own",
    "same",
    "still",
    "that",
    "to",
    "which",
    "with",
];

/// One name in a chain, with its arguments if it is called.
type Link<'e> = (&'e str, Option<&'e [Arg]>);

impl Lowering<'_> {
    /// The steps of an assertion, which are none for one that only the type checker reads.
    pub(super) fn assertion(&mut self, expr: &Expr) -> Option<Vec<Step>> {
        let mut links: Vec<Link> = Vec::new();
        let (mut head, mut args) = (expr.unawaited(), None);
        loop {
            match head {
                Expr::Call(callee, own) if args.is_none() => (head, args) = (callee.untyped(), Some(own.as_slice())),
                Expr::Member(object, name) if name == "should" && args.is_none() && !links.is_empty() => {
                    links.reverse();
                    self.habits.assertions.vote(Assertions::ChaiShould);
                    self.habits.matchers.vote(matcher(&links));
                    return Some(chai(object, &links).into_iter().collect());
                }
                Expr::Member(object, name) => {
                    links.push((name, args.take()));
                    head = object.untyped();
                }
                Expr::Var(name) => break links.push((name, args)),
                _ => return None,
            }
        }
        links.reverse();
        let (style, step) = match links.strip_prefix(&[("chai", None)]).unwrap_or(&links) {
            [("expectTypeOf" | "assertType" | "expectType", _), ..]
            | [("expect", None), ("assertions" | "hasAssertions", _)] => {
                return Some(Vec::new());
            }
            [("expect", Some([actual, ..])), rest @ ..]
            | [("expect", None), ("soft", Some([actual, ..])), rest @ ..] => match rest.last()? {
                (matcher, Some(_)) if is_jest_matcher(matcher) => (Assertions::Expect, jest(&actual.value, rest)),
                _ => (Assertions::ChaiExpect, chai(&actual.value, rest)),
            },
            [("assert", Some(args))] => (Assertions::ChaiAssert, assert("ok", args)),
            [("assert", None), .., (word, Some(args))] => (Assertions::ChaiAssert, assert(word, args)),
            [("sinon", None), ("assert", None), (word, Some(args))] => {
                return Some(assert(word, args).into_iter().collect());
            }
            _ => return None,
        };
        self.habits.assertions.vote(style);
        self.habits.matchers.vote(matcher(&links));
        Some(step.into_iter().collect())
    }
}

/// An assertion's last word, as `Style::matchers` counts it.
fn matcher(links: &[Link]) -> String {
    let (word, args) = links[links.len() - 1];
    match (word, args.and_then(<[_]>::first).map(|arg| &arg.value)) {
        ("equal", _) if links.iter().any(|(name, _)| *name == "deep") => "deep.equal".into(),
        ("eql", _) => word.into(),
        ("false", _) => "true".into(),
        (_, Some(Expr::Null)) => format!("{word} null"),
        (_, Some(Expr::Undefined)) => format!("{word} undefined"),
        (_, Some(Expr::Bool(_))) => format!("{word} boolean"),
        (_, Some(Expr::Int(_) | Expr::Text(_))) => format!("{word} scalar"),
        _ => word.into(),
    }
}

fn is_jest_matcher(name: &str) -> bool {
    ["to", "last", "nth"]
        .iter()
        .any(|start| name.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_uppercase)))
}

fn jest(actual: &Expr, links: &[Link]) -> Option<Step> {
    let has = |word: &str| links.iter().any(|(name, _)| *name == word);
    let (matcher, args) = links.last()?;
    if has("rejects") {
        let expected = args.filter(|_| matcher.starts_with("toThrow") || *matcher == "toBeInstanceOf");
        return Some(throws(promised(actual), expected.unwrap_or_default()));
    }
    let actual = if has("resolves") { actual.clone().awaited() } else { actual.clone() };
    Some(expectation(actual, matcher, (*args)?, has("not")))
}

fn chai(actual: &Expr, links: &[Link]) -> Option<Step> {
    let end = links
        .iter()
        .position(|(name, args)| args.is_some() && !JOINING_WORDS.contains(name))
        .unwrap_or(links.len() - 1);
    let has = |word: &str| links[..end].iter().any(|(name, _)| *name == word);
    let (word, args) = (links[end].0, links[end].1.unwrap_or_default());
    if matches!(word, "rejected" | "rejectedWith") {
        return Some(throws(promised(actual), args));
    }
    let actual = if has("eventually") { actual.clone().awaited() } else { actual.clone() };
    let actual = if has("length") || has("lengthOf") { actual.member("length") } else { actual };
    Some(by_word(actual, if has("deep") && word.starts_with("eq") { "eql" } else { word }, args, has("not")))
}

fn assert(word: &str, args: &[Arg]) -> Option<Step> {
    let (actual, rest) = args.split_first().filter(|_| word != "fail")?;
    let actual = actual.value.clone();
    let word = word.strip_prefix("is").unwrap_or(word).to_lowercase();
    let positive = ["doesnot", "not"].iter().find_map(|negation| word.strip_prefix(negation));
    Some(match (positive.unwrap_or(&word), positive.is_some()) {
        ("rejects" | "rejected", false) => throws(promised(&actual), rest),
        ("reject", true) => Step::Do(promised(&actual)),
        ("iferror", _) => expectation(actual, "toBeFalsy", &[], false),
        (word, is_negated) => by_word(actual, word, rest, is_negated),
    })
}

/// An assertion in chai's or Node's words, which become those of `expect`.
fn by_word(actual: Expr, word: &str, args: &[Arg], is_negated: bool) -> Step {
    let first = args.get(..1).unwrap_or_default();
    let fixed = |matcher: &str, value: Expr| expectation(actual.clone(), matcher, &[value.into()], is_negated);
    let (matcher, args) = match word.to_lowercase().as_str() {
        "true" => return fixed("toBe", Expr::Bool(true)),
        "false" => return fixed("toBe", Expr::Bool(false)),
        "null" => return fixed("toBe", Expr::Null),
        "undefined" => return fixed("toBe", Expr::Undefined),
        "empty" => return fixed("toHaveLength", Expr::Int(0)),
        "calledonce" => return fixed("toHaveBeenCalledTimes", Expr::Int(1)),
        "calledtwice" => return fixed("toHaveBeenCalledTimes", Expr::Int(2)),
        "ok" | "exist" | "exists" => ("toBeTruthy", &[][..]),
        "defined" => ("toBeDefined", &[][..]),
        "called" => ("toHaveBeenCalled", &[][..]),
        "equal" | "equals" | "eq" | "strictequal" => ("toBe", first),
        "eql" | "eqls" | "deepequal" => ("toEqual", first),
        "deepstrictequal" => ("toStrictEqual", first),
        "closeto" | "approximately" => ("toBeCloseTo", first),
        "length" | "lengthof" => ("toHaveLength", first),
        "include" | "includes" | "contain" | "contains" | "string" => ("toContain", first),
        "instanceof" => ("toBeInstanceOf", first),
        "a" | "an" | "typeof" => ("toBeTypeOf", first),
        "match" | "matches" => ("toMatch", first),
        "above" | "gt" | "greaterthan" => ("toBeGreaterThan", first),
        "least" | "gte" | "atleast" => ("toBeGreaterThanOrEqual", first),
        "below" | "lt" | "lessthan" => ("toBeLessThan", first),
        "most" | "lte" | "atmost" => ("toBeLessThanOrEqual", first),
        "callcount" => ("toHaveBeenCalledTimes", first),
        "property" | "propertyval" => ("toHaveProperty", args),
        "calledwith" | "calledwithexactly" | "calledoncewith" => ("toHaveBeenCalledWith", args),
        "throw" | "throws" => ("toThrow", args),
        _ => (word, args),
    };
    expectation(actual, matcher, args, is_negated)
}

fn expectation(actual: Expr, matcher: &str, args: &[Arg], is_negated: bool) -> Step {
    if matcher.starts_with("toThrow") {
        let expected = if matcher.contains("Snapshot") { &[] } else { args };
        return if is_negated { Step::Do(called(&actual)) } else { throws(called(&actual), expected) };
    }
    let check = match (matcher, args.first().map(|arg| arg.value.clone()), is_negated) {
        ("toBeTruthy", ..) => Check::Truthy(!is_negated),
        ("toBeFalsy", ..) => Check::Truthy(is_negated),
        ("toHaveBeenCalled" | "toBeCalled", _, true) => Check::CalledTimes(Expr::Int(0)),
        ("toBeNull", _, false) => Check::Same(Expr::Null),
        ("toBeUndefined", _, false) | ("toBe" | "toEqual", None, false) => Check::Same(Expr::Undefined),
        ("toBe", Some(expected), false) => Check::Same(expected),
        ("toEqual", Some(expected), false) => Check::Equal(expected),
        ("toStrictEqual", Some(expected), false) => Check::StrictEqual(expected),
        ("toMatchObject", Some(expected), false) => Check::Matches(expected),
        ("toBeCloseTo", Some(expected), false) => Check::CloseTo(expected),
        ("toHaveLength", Some(expected), false) => Check::Length(expected),
        ("toContain", Some(expected), false) => Check::Contains(expected),
        ("toBeInstanceOf", Some(expected), false) => Check::InstanceOf(expected),
        ("toHaveBeenCalledOnce", _, false) => Check::CalledTimes(Expr::Int(1)),
        ("toHaveBeenCalledTimes" | "toBeCalledTimes", Some(expected), false) => Check::CalledTimes(expected),
        ("toHaveBeenCalledWith" | "toBeCalledWith", _, false) => Check::CalledWith(args.to_vec()),
        _ => Check::Other {
            matcher: if is_negated { format!("not.{matcher}") } else { matcher.into() },
            args: args.iter().map(|arg| arg.value.clone()).collect(),
        },
    };
    Step::Expect { actual, check }
}

fn throws(actual: Expr, expected: &[Arg]) -> Step {
    let is_class = |value: &Expr| {
        value.last_name().is_some_and(|name| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase))
    };
    let values = || expected.iter().map(|arg| &arg.value);
    let class = values().find(|value| is_class(value)).cloned();
    let message =
        values().find(|value| !is_class(value) && !value.is_function() && !matches!(value, Expr::Map(_))).cloned();
    Step::Expect { actual, check: Check::Throws { class, message } }
}

/// What calling `function` evaluates.
fn called(function: &Expr) -> Expr {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    match function.untyped() {
        Expr::Lambda { params, body, .. } if params.is_empty() => return (**body).clone(),
        Expr::Code { pieces, .. } => {
            if let [Piece::Text(open), Piece::Expr(only), Piece::Text(close)] = pieces.as_slice() {
                let open = squeezed(open);
                let open = open.trim_start_matches("async").trim_end_matches("return");
                if matches!(open, "()=>{" | "function(){") && matches!(squeezed(close).as_str(), "}" | ";}") {
                    return only.clone();
                }
            }
        }
        _ => {}
    }
    function.clone().call([])
}

/// Awaits a promise, or the one that a function gives.
fn promised(actual: &Expr) -> Expr {
    let promise = if actual.is_function() { called(actual) } else { actual.clone() };
    promise.unawaited().clone().awaited()
}
