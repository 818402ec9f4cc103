//! Spells domains and properties for fast-check and for Hypothesis.

use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr, Item, Step};

use super::claim::Property;
use crate::generate::domain::{Domain, MAX_LENGTH};
use crate::generate::names::{external, named};
use crate::generate::render::{Given, Test};
use crate::generate::scene::Scene;

/// With no `runs`, it draws as many inputs as its library does by default.
pub fn test(scene: &Scene, property: &Property, seed: u64, runs: Option<usize>) -> Test {
    let (seed, runs) = (Expr::Int((seed % (1 << 31)) as i64), runs.map(|runs| Expr::Int(runs as i64)));
    let parts = if scene.is_python() {
        let settings = [("deadline", Expr::Null)].into_iter().chain(runs.map(|runs| ("max_examples", runs)));
        let strategies = property.params.iter().map(|(name, domain)| (name.as_str(), strategy(domain)));
        let call = |name, args| Expr::Call(Box::new(named("hypothesis", name)), args);
        vec![call("seed", vec![seed.into()]), call("settings", keywords(settings)), call("given", keywords(strategies))]
    } else {
        let options = object([("seed", seed)].into_iter().chain(runs.map(|runs| ("numRuns", runs))));
        let arbitraries = property.params.iter().map(|(_, domain)| arbitrary(domain));
        [fast_check()].into_iter().chain(arbitraries).chain([options]).collect()
    };
    let given = Given { names: property.names(), steps: parts.into_iter().map(Step::Do).collect() };
    Test { given, ..Test::stated(&property.subject, &property.title, property.test_steps(scene.is_python())) }
}

fn keywords<'k>(args: impl IntoIterator<Item = (&'k str, Expr)>) -> Vec<Arg> {
    args.into_iter().map(|(name, value)| Arg { keyword: Some(name.into()), value }).collect()
}

fn object<'k>(fields: impl IntoIterator<Item = (&'k str, Expr)>) -> Expr {
    Expr::Map(fields.into_iter().map(|(name, value)| (Expr::text(name), value)).collect())
}

fn keys() -> Domain {
    Domain::Among(('a'..='e').map(Expr::text).collect())
}

pub fn fast_check() -> Expr {
    external("fast-check", "fc", Item::Whole)
}

pub fn strategies() -> Expr {
    external("hypothesis", "st", Item::Named("strategies".into()))
}

fn arbitrary(domain: &Domain) -> Expr {
    let fc = |name: &str, args: Vec<Expr>| fast_check().member(name).call(args);
    let at_least = |least: usize| (least > 0).then(|| object([("minLength", Expr::Int(least as i64))]));
    match domain {
        Domain::Among(values) => fc("constantFrom", values.clone()),
        Domain::Drawn { generator, .. } => generator.clone(),
        Domain::Bool => fc("boolean", Vec::new()),
        Domain::Number { least, most, .. } => {
            fc("integer", vec![object([("min", Expr::Int(*least)), ("max", Expr::Int(*most))])])
        }
        Domain::Text { only: Some((first, last)), .. } => {
            fc("stringMatching", vec![Expr::verbatim(format!("/^[{first}-{last}]+$/"))])
        }
        Domain::Text { least, .. } => fc("string", at_least(*least).into_iter().collect()),
        Domain::Bytes => fc("uint8Array", Vec::new()),
        Domain::List { item, least } => fc("array", [arbitrary(item)].into_iter().chain(at_least(*least)).collect()),
        Domain::Tuple(items) => fc("tuple", items.iter().map(arbitrary).collect()),
        Domain::Dict(value) => fc("dictionary", vec![arbitrary(&keys()), arbitrary(value)]),
        Domain::Record(fields) => {
            fc("record", vec![object(fields.iter().map(|(name, it)| (name.as_str(), arbitrary(it))))])
        }
        Domain::OneOf(members) => fc("oneof", members.iter().map(arbitrary).collect()),
    }
}

fn strategy(domain: &Domain) -> Expr {
    let st = |name: &str, args: Vec<Expr>, named: Vec<(&str, Expr)>| {
        let callee = strategies().member(name);
        Expr::Call(Box::new(callee), args.into_iter().map_into().chain(keywords(named)).collect())
    };
    let sizes = |least: usize| {
        let sizes = [("min_size", least), ("max_size", MAX_LENGTH)].into_iter().filter(|(_, size)| *size > 0);
        sizes.map(|(name, size)| (name, Expr::Int(size as i64))).collect()
    };
    match domain {
        Domain::Among(values) => st("sampled_from", vec![Expr::list(values.clone())], Vec::new()),
        Domain::Drawn { generator, .. } => generator.clone(),
        Domain::Bool => st("booleans", Vec::new(), Vec::new()),
        Domain::Number { least, most, .. } => st("integers", vec![Expr::Int(*least), Expr::Int(*most)], Vec::new()),
        Domain::Text { least, only } => {
            let (first, last) = only.unwrap_or((' ', '~'));
            let range = vec![("min_codepoint", Expr::Int(first as i64)), ("max_codepoint", Expr::Int(last as i64))];
            st("text", vec![st("characters", Vec::new(), range)], sizes(*least))
        }
        Domain::Bytes => st("binary", Vec::new(), sizes(0)),
        Domain::List { item, least } => st("lists", vec![strategy(item)], sizes(*least)),
        Domain::Tuple(items) => st("tuples", items.iter().map(strategy).collect(), Vec::new()),
        Domain::Dict(value) => st("dictionaries", vec![strategy(&keys()), strategy(value)], Vec::new()),
        Domain::Record(fields) => st(
            "fixed_dictionaries",
            vec![object(fields.iter().map(|(name, it)| (name.as_str(), strategy(it))))],
            Vec::new(),
        ),
        Domain::OneOf(members) => st("one_of", members.iter().map(strategy).collect(), Vec::new()),
    }
}
