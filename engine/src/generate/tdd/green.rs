//! Green: fills the bodies that are empty, or still as it wrote them, so that the module's own tests pass.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use itertools::Itertools;
use precedent_corpus::source::{Function, Passing};
use precedent_corpus::syntax::Syntax;

use super::body::{self, Body};
use super::example::{self, Example};
use super::memory::{Memory, Written};
use super::{Failure, TddReport, run_own_tests, search, write};
use crate::generate::desk::Desk;
use crate::generate::polish::Polisher;
use crate::generate::propose::Types;
use crate::generate::render;
use crate::generate::scene::Scene;
use crate::{Error, Progress, Result};

pub fn green(desk: &Desk, fakes: bool, dry_run: bool, progress: &dyn Progress) -> Result<TddReport> {
    let (mut memory, all, scene) = (Memory::load(desk), example::in_tests(desk), &desk.scene(desk.path()));
    let (mut syntax, mut changed, mut faked) = (parse(desk, desk.syntax.text.clone())?, Vec::new(), Vec::new());
    let (mut tests, mut failures) = run_own_tests(desk, &syntax.text)?;
    for function in desk.module.functions.iter().filter(|_| !failures.is_empty()) {
        let (name, Some(body)) = (&function.name, Body::of(&syntax, &function.name)) else { continue };
        let own = all.iter().filter(|example| example.function == *name);
        let examples = own.filter_map(|example| example.aligned(function)).collect_vec();
        let fingerprint = BuildHasherDefault::<DefaultHasher>::default().hash_one(&examples);
        let is_outdated = memory.of(name, &body).is_some_and(|written| written.examples != fingerprint);
        if examples.is_empty() || !(body.is_empty() || is_outdated) {
            continue;
        }
        let (lines, is_fake) = implement(scene, function, &examples, fakes)?;
        faked.extend(is_fake.then(|| name.clone()));
        changed.push((name, fingerprint));
        syntax = parse(desk, body.replaced(&lines, &render::printer(scene, 0)))?;
    }
    if !changed.is_empty() {
        syntax = parse(desk, formatted(desk, scene, syntax.text, progress)?)?;
        (tests, failures) = run_own_tests(desk, &syntax.text)?;
    }
    if let Some(Failure { test, message }) = failures.first() {
        let cause = match changed.is_empty() {
            true => {
                "no empty function has examples with literal values, and green never replaces a body that a person wrote"
            }
            false => "what fits the examples does not pass every test, so the code is unchanged",
        };
        return Err(Error::Module(format!("{cause}; make `{test}` pass by hand: {message}")));
    }
    for (name, examples) in &changed {
        let essence = Body::of(&syntax, name).map(|body| body.essence()).unwrap_or_default();
        memory.written.insert((*name).clone(), Written { essence, examples: *examples });
    }
    memory.last_green = Some(syntax.text.clone());
    let source = (!changed.is_empty()).then_some(syntax.text);
    if !dry_run {
        memory.save(desk)?;
        source.iter().try_for_each(|source| write(desk, desk.path(), &desk.syntax.text, source))?;
    }
    Ok(TddReport { tests, faked, ..TddReport::new("green", desk, source, !dry_run) })
}

fn parse(desk: &Desk, text: String) -> Result<Syntax> {
    Ok(Syntax::parse(desk.path(), text)?)
}

/// The lines of a body, and whether they are only a table.
fn implement(scene: &Scene, function: &Function, examples: &[Example], fakes: bool) -> Result<(Vec<String>, bool)> {
    let (name, printer) = (&function.name, &render::printer(scene, 1));
    if function.params.iter().any(|param| matches!(param.passing, Passing::Rest | Passing::KeywordRest)) {
        return Err(Error::Module(format!(
            "{name} takes any number of arguments, which green cannot serve; write it by hand"
        )));
    }
    let params = function.params.iter().map(|param| param.name.clone()).collect_vec();
    match search::solve(examples, &params, printer)? {
        Some(branches) => Ok((body::lines(&branches, printer), false)),
        None if fakes && !params.is_empty() => Ok((body::fake_lines(examples, &params, printer), true)),
        None => Err(Error::Module(format!(
            "found no small implementation of {name} that fits its {} examples, so the code is unchanged; write it by \
             hand, or pass `--fake-it` for a look-up table",
            examples.len()
        ))),
    }
}

/// As the project's formatter would have it, if that leaves the rest of the module as it is.
fn formatted(desk: &Desk, scene: &Scene, text: String, progress: &dyn Progress) -> Result<String> {
    let types = Types::new(scene);
    let mut polisher = Polisher::start(scene, &types, progress)?;
    if polisher.format(desk.syntax.text.clone())? == desk.syntax.text { polisher.format(text) } else { Ok(text) }
}
