//! Finds, for a function, the widest domains on which it never fails, and the kind of what it gives there.

use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, Item, SeqKind, Step};
use precedent_corpus::mine::Suite;
use precedent_corpus::source::{Function, Param, Passing, Type};

use super::claim::{Claim, Property};
use super::judge::Judge;
use super::team::Generators;
use crate::Result;
use crate::generate::desk::{Desk, callee};
use crate::generate::domain::{Domain, WIDEST, call};
use crate::generate::draft::lab::program;
use crate::runner::{Detail, Outcome, Program, Value};

/// Each step down gives up more: negative numbers, then zero and empty values, then large numbers and all but letters.
/// The last has digits in the place of letters.
const LEVELS: usize = 5;
const SMALL: i64 = 20;
const MAX_FLAGS: usize = 2;
const MAX_TEAM_TEXTS: usize = 6;
const MAX_TEAM_TEXT: usize = 40;
const SAMPLES: usize = 40;
/// With fewer different inputs, a table of examples says more.
const MIN_INPUTS: usize = 20;

pub struct Signature<'a> {
    pub function: &'a Function,
    callee: Expr,
    /// Those that a property passes.
    pub params: Vec<(&'a Param, Domain)>,
    /// What makes a list of its result, if that is an iterator.
    collect: Option<Expr>,
    /// See [`kind_of`].
    pub result: char,
    /// On every sample it gave its first argument back.
    pub is_identity: bool,
}

/// `n`umber, `t`ext, b`y`tes, `b`oolean, `d`ictionary, a list of `N`umbers, `T`exts or `L`ists, another `l`ist, or `?`.
pub fn kind_of(domain: &Domain) -> char {
    match domain {
        Domain::Number { .. } => 'n',
        Domain::Text { .. } => 't',
        Domain::Bytes => 'y',
        Domain::Bool => 'b',
        Domain::Dict(_) | Domain::Record(_) => 'd',
        Domain::List { item, .. } => list_of(kind_of(item)),
        Domain::Drawn { values, .. } => {
            Domain::of_values(&values.iter().take(SAMPLES).collect_vec(), &Domain::WHOLE).as_ref().map_or('?', kind_of)
        }
        Domain::OneOf(members) => members.iter().map(kind_of).all_equal_value().unwrap_or('?'),
        Domain::Among(values) if values.iter().all(|value| value.as_text().is_some()) => 't',
        _ => '?',
    }
}

fn list_of(item: char) -> char {
    match item {
        'n' | 't' => item.to_ascii_uppercase(),
        'N' | 'T' | 'L' | 'l' => 'L',
        _ => 'l',
    }
}

fn kind_of_all<'v>(values: impl Iterator<Item = &'v Value> + Clone) -> char {
    let items = values
        .clone()
        .flat_map(|value| if let Value::Seq { items, .. } = value { &items[..] } else { &[] })
        .collect_vec();
    let kind = |value: &Value| match value {
        Value::Int(_) | Value::Float(_) | Value::BigInt(_) => 'n',
        Value::Text(_) | Value::LongText { .. } => 't',
        Value::Bytes(_) => 'y',
        Value::Bool(_) => 'b',
        Value::Map { .. } => 'd',
        Value::Seq { kind: SeqKind::List | SeqKind::Tuple, .. } => 'l',
        _ => '?',
    };
    match values.map(kind).all_equal_value() {
        Ok('l') => list_of(kind_of_all(items.into_iter())),
        kind => kind.unwrap_or('?'),
    }
}

impl<'a> Signature<'a> {
    /// `Err` holds the reason why the function has none.
    pub fn find(
        desk: &Desk,
        judge: &mut Judge,
        generators: &mut Generators,
        function: &'a Function,
        docs: Option<&Suite>,
    ) -> Result<Result<Self, String>> {
        let scene = judge.scene;
        let flags = function
            .params
            .iter()
            .filter(|param| matches!(param.default, Some(Expr::Bool(_))))
            .take(MAX_FLAGS)
            .collect_vec();
        // JavaScript cannot pass a flag without all that stands before it.
        let is_passed = |param: &&Param| {
            let is_rest = matches!(param.passing, Passing::Rest | Passing::KeywordRest);
            !(param.optional || is_rest) || (scene.is_python() && flags.contains(param))
        };
        let params = function.params.iter().filter(is_passed).collect_vec();
        let (Some(callee), false, false) = (callee(scene, function), function.is_async, params.is_empty()) else {
            return Ok(Err("it takes no argument, or is asynchronous".into()));
        };
        let seen = seen_arguments(desk, function, docs);
        let (mut best, mut reason) = (None, None);
        // The use of an untyped parameter may show only one of the kinds that it takes, so the guesses also stand alone.
        let domains = |(is_guess, any): (bool, Domain)| {
            let of = |param: &&Param| match (&param.default, values_of(&seen, param)) {
                (Some(Expr::Bool(_)), _) => Some(Domain::Bool),
                (_, values) if is_guess && values.is_empty() && param.declared == Type::Unknown => Some(any.clone()),
                (_, values) => Domain::of_param(scene, param, &values, &any),
            };
            params.iter().map(of).collect_vec()
        };
        let guesses = [Domain::WHOLE, Domain::TEXT, Domain::list(Domain::WHOLE)];
        let theirs: Vec<_> = params.iter().map(|param| generators.domain(judge, function, param)).try_collect()?;
        let ours = [false, true].into_iter().cartesian_product(guesses).map(domains).collect_vec();
        let with_theirs = |ours: &Vec<Option<Domain>>| {
            theirs.iter().zip(ours).map(|(theirs, ours)| theirs.clone().or(ours.clone())).collect_vec()
        };
        let all = ours.iter().map(with_theirs).chain(ours.clone());
        for widest in all.filter_map(|domains| domains.into_iter().collect::<Option<Vec<_>>>()).unique() {
            let at_level = |(level, with_texts): (usize, bool)| {
                let texts = |param| if with_texts { values_of(&seen, param) } else { Vec::new() };
                params
                    .iter()
                    .zip(&widest)
                    .map(|(param, it)| (*param, with_team_texts(narrowed(it, level), &texts(param))))
                    .collect_vec()
            };
            for params in (0..LEVELS).cartesian_product([true, false]).map(at_level).unique() {
                let mut signature =
                    Self { function, callee: callee.clone(), params, collect: None, result: '?', is_identity: false };
                if let Err(trouble) = signature.sample(judge)? {
                    reason = reason.or(Some(trouble));
                    continue;
                }
                let verdict =
                    judge.verdict(&signature.property("", vec![signature.bound()], Claim::Holds(Expr::Bool(true))))?;
                if verdict.holds() && verdict.inputs.len() >= MIN_INPUTS {
                    // The team knows what the function is for.
                    if widest.iter().any(|domain| matches!(domain, Domain::Drawn { .. })) {
                        return Ok(Ok(signature));
                    }
                    best = best
                        .filter(|(reach, _)| *reach >= verdict.sites.len())
                        .or(Some((verdict.sites.len(), signature)));
                    break;
                }
                let rare = "on some generated input it throws, or it depends on more than its arguments";
                reason = Some(if verdict.holds() { "it has too few different inputs" } else { rare }.into());
            }
        }
        let reason = reason.unwrap_or_else(|| "no generator is known for one of its parameters".into());
        Ok(best.map(|(_, signature)| signature).ok_or(reason))
    }

    /// Learns what it gives. `Err` says why that is of no use.
    fn sample(&mut self, judge: &mut Judge) -> Result<Result<(), String>> {
        let inputs = judge.inputs(&self.property("", Vec::new(), Claim::Holds(Expr::Null)));
        let one = |input: &Vec<Expr>| {
            let steps = [Step::bind("result", self.call(input.iter().cloned()))];
            Some(Program {
                detail: Detail::Full,
                ..program(judge.scene, &steps, &[], &[Expr::var("result"), input[0].clone()])?
            })
        };
        let seen = judge.lab.run(&inputs.iter().take(SAMPLES).filter_map(one).collect_vec())?;
        let results = seen.iter().filter_map(|seen| seen.after.first());
        if results.clone().any(|result| matches!(result, Value::Iterator { is_async: false })) && self.collect.is_none()
        {
            self.collect =
                Some(if judge.scene.is_python() { Expr::global("list") } else { Expr::global("Array").member("from") });
            return self.sample(judge);
        }
        self.result = kind_of_all(results.clone());
        self.is_identity = seen.iter().all(|seen| seen.after.first() == seen.after.last());
        let trouble = seen.iter().find_map(|seen| match &seen.outcome {
            Outcome::Completed if !seen.is_garbled() => None,
            Outcome::Completed => Some("it gives `NaN` or the like".into()),
            Outcome::Threw { error, .. } => Some(format!("it throws {}", error.class.name)),
            _ => Some("it does not end".into()),
        });
        let trouble = trouble.or(results.into_iter().all_equal().then(|| "its result is always the same".into()));
        Ok(trouble.map_or(Ok(()), |trouble: String| Err(format!("on generated input {trouble}"))))
    }

    pub fn call(&self, args: impl IntoIterator<Item = Expr>) -> Expr {
        let call = call(self.function, &self.callee, self.params.iter().map(|(param, _)| *param).zip(args));
        self.collect.iter().fold(call, |call, collect| collect.clone().call([call]))
    }

    /// A parameter's name in a test, where it must hide nothing that the test needs.
    pub fn name(&self, position: usize) -> String {
        let own = &self.params[position].0.name;
        let is_taken = super::TAKEN.split(' ').contains(&own.as_str()) || *own == self.function.name;
        let is_repeated = self.params[..position].iter().any(|(param, _)| param.name == *own);
        if is_taken || is_repeated { format!("{own}{}", position + 1) } else { own.clone() }
    }

    pub fn variables(&self) -> Vec<Expr> {
        (0..self.params.len()).map(|position| Expr::var(self.name(position))).collect()
    }

    pub fn bound(&self) -> Step {
        Step::bind("result", self.call(self.variables()))
    }

    pub fn property(&self, title: &str, steps: Vec<Step>, claim: Claim) -> Property {
        let params = self.params.iter().enumerate().map(|(at, (_, domain))| (self.name(at), domain.clone())).collect();
        Property { subject: self.function.name.clone(), title: title.into(), params, steps, claim, is_law: false }
    }
}

/// The literals that the package's tests, and the module's documentation, pass to each parameter.
fn seen_arguments(desk: &Desk, function: &Function, docs: Option<&Suite>) -> Vec<(String, Expr)> {
    let mut found = Vec::new();
    let is_named = function.export == Some(Item::Named(function.name.clone()));
    let examples = desk.kit.suites.iter().chain(docs).flat_map(|suite| &suite.examples);
    let is_refused = |step: &Step| matches!(step, Step::Expect { check: Check::Throws { .. }, .. });
    for step in
        examples.flat_map(|example| crate::generate::desk::inlined(&example.case.steps)).filter(|it| !is_refused(it))
    {
        step.walk(&mut |expr| {
            // Following a call to its definition reads that file.
            let may_be_it =
                matches!(expr, Expr::Call(callee, _) if !is_named || callee.last_name() == Some(&function.name));
            let args = may_be_it
                .then(|| desk.called(expr))
                .flatten()
                .filter(|(name, _)| *name == function.name)
                .map(|(_, args)| args);
            for (position, arg) in args.into_iter().flatten().enumerate().filter(|(_, arg)| arg.value.is_literal()) {
                let name = arg.keyword.as_ref().or(function.params.get(position).map(|param| &param.name));
                found.extend(name.map(|name| (name.clone(), arg.value.clone())));
            }
        });
    }
    found
}

fn values_of<'s>(seen: &'s [(String, Expr)], param: &Param) -> Vec<&'s Expr> {
    seen.iter().filter(|(name, _)| *name == param.name).map(|(_, value)| value).collect()
}

/// Random text seldom has the form that the code looks for.
fn with_team_texts(domain: Domain, seen: &[&Expr]) -> Domain {
    let texts =
        seen.iter().filter(|value| value.as_text().is_some_and(|text| (2..=MAX_TEAM_TEXT).contains(&text.len())));
    let texts = texts.unique().take(MAX_TEAM_TEXTS).map(|text| (*text).clone()).collect_vec();
    match domain {
        Domain::Text { .. } if !texts.is_empty() => Domain::OneOf(vec![domain, Domain::Among(texts)]),
        _ => domain,
    }
}

/// No level has fractions, on which few laws of arithmetic hold exactly.
fn narrowed(domain: &Domain, level: usize) -> Domain {
    let (inner, least) = (|domain: &Domain| narrowed(domain, level), usize::from(level >= 2));
    match domain {
        Domain::Number { .. } => {
            let (least, most) = [(-WIDEST, WIDEST), (0, WIDEST), (1, WIDEST), (1, SMALL)][level.min(3)];
            Domain::Number { least, most, has_fractions: false }
        }
        Domain::Text { .. } => {
            Domain::Text { least, only: level.checked_sub(3).map(|at| [('a', 'z'), ('0', '9')][at]) }
        }
        Domain::List { item, .. } => Domain::List { item: Box::new(inner(item)), least },
        Domain::Dict(value) => Domain::Dict(Box::new(inner(value))),
        Domain::Tuple(items) => Domain::Tuple(items.iter().map(inner).collect()),
        Domain::OneOf(members) => Domain::OneOf(members.iter().map(inner).collect()),
        Domain::Record(fields) => Domain::Record(fields.iter().map(|(name, it)| (name.clone(), inner(it))).collect()),
        Domain::Among(_) | Domain::Drawn { .. } | Domain::Bool | Domain::Bytes => domain.clone(),
    }
}
