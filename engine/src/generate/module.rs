//! Takes one module through the stages: propose, search, observe, select, render and gate.

use std::time::Instant;

use itertools::Itertools;
use precedent_corpus::source::Sources;
use precedent_corpus::syntax::Syntax;

use super::consult::consult;
use super::draft::lab::Lab;
use super::gate::{GATE_VARIANT, gate};
use super::observe::{Arena, Observer, Writer};
use super::plan::{Target, borrow};
use super::polish::Polisher;
use super::propose::{Proposer, Types, by_nearness, subjects};
use super::scene::Scene;
use super::search::Search;
use super::summary::{self, Outcome};
use super::{carve, living, render};
use crate::instrument::{SiteKind, instrument};
use crate::knowledge::Knowledge;
use crate::llm::Client;
use crate::runner::{Shadow, Surroundings};
use crate::{Error, Event, Progress, Result};

const PATTERNS_PER_SUBJECT: usize = 5;
/// On the instrumented copy. The number is the same on every machine, so that the tests are too.
const PROBES: usize = 2;
/// More hash seeds, for a module whose results may follow the order of a set.
const HASH_VARIANTS: [u32; 2] = [3, 4];

pub fn test_module(
    sources: &Sources,
    knowledge: &Knowledge,
    llm: Option<&Client>,
    target: &Target,
    progress: &dyn Progress,
) -> Result<Outcome> {
    let (path, kit) = (&target.path, target.kit);
    let mut lap = (Instant::now(), 0);
    let mut ended = |stage, programs: usize| {
        let (since, before) = std::mem::replace(&mut lap, (Instant::now(), programs));
        let seconds = since.elapsed().as_secs_f64();
        progress.event(&Event::StageCompleted {
            source_file: path.clone(),
            stage,
            seconds,
            programs: programs - before,
        });
    };
    let unreadable = |error: precedent_corpus::Error| Error::Module(error.to_string());
    let syntax = Syntax::read(&sources.workspace.root, path).map_err(unreadable)?;
    let module = sources.module(path).map_err(unreadable)?;
    let instrumented = instrument(&syntax);
    let mut scene = Scene::new(sources, target, module, &syntax, instrumented.sites.clone());
    if let Some(outcome) = living::review(&mut scene, target, &instrumented, progress)? {
        return Ok(outcome);
    }
    let (scene, deadline) = (&scene, Instant::now() + kit.settings.budget);

    // The runners start while the drafts are prepared.
    let start = |shadows: &[Shadow], surroundings: &Surroundings| Lab::start(scene, shadows, surroundings, deadline);
    let elsewhere = |variant| Surroundings { variant, decoys: decoys(scene) };
    let counted: Vec<_> = (0..PROBES).map(|_| scene.runner.shadow(&[(path, &instrumented.text)])).try_collect()?;
    let mut lab = start(&counted, &Surroundings::default())?;
    let variants = std::iter::once(1).chain(HASH_VARIANTS.into_iter().filter(|_| scene.has_hash_order)).collect_vec();
    // The first of these checks every trial. Only pytest starts quickly enough for a second probe to pay.
    let width = |variant: u32| if variant == 1 && scene.is_python() { PROBES } else { 1 };
    let copies = |&variant: &u32| (0..width(variant)).map(|_| scene.runner.shadow(&[])).collect::<Result<Vec<_>>>();
    let untouched: Vec<_> = variants.iter().map(copies).try_collect()?;

    let (subjects, types, suites) = (subjects(scene), Types::new(scene), by_nearness(scene));
    let descriptions = subjects.iter().map(|subject| subject.description.clone()).collect_vec();
    let patterns = match (target.pattern, kit.settings.patterns) {
        (Some(pattern), _) => vec![vec![pattern.clone()]; subjects.len()],
        (None, true) => borrow::patterns(scene, kit, knowledge, &descriptions, PATTERNS_PER_SUBJECT)?,
        (None, false) => Vec::new(),
    };
    let docs = precedent_corpus::mine::doc_examples(sources, path).ok();
    let suites = docs.iter().map(|docs| (0, docs)).chain(suites).collect_vec();
    let proposer = Proposer::new(scene, &subjects, &types, &suites.iter().map(|(_, suite)| *suite).collect_vec());

    ended("prepare", 0);
    let imported = lab.imported()?;
    ended("start", 0);
    if !imported.sites.iter().any(|&site| scene.site(site).kind == SiteKind::Loaded) {
        return Err(Error::Module("the runner loads it from somewhere else, such as a build or an installed copy; point the package at its sources".into()));
    }
    // These are not needed before the search ends, and start in the time that it leaves the processor idle.
    let others: Vec<_> =
        variants.iter().zip(&untouched).map(|(variant, shadow)| start(shadow, &elsewhere(*variant))).try_collect()?;
    let mut polisher = Polisher::start(scene, &types, progress)?;
    let mut recorded = carve::requests(scene, &types, &mut lab, progress)?;
    recorded.extend(carve::drafts(scene, &types, &subjects, &mut lab, progress)?);
    let mut search = Search::new(scene, proposer, lab);
    search.seed(recorded)?;
    search.run(&suites, &patterns)?;
    ended("search", search.lab.programs);
    if let Some(llm) = llm {
        consult(llm, &mut search, &syntax, &patterns, progress)?;
        ended("llm", search.lab.programs);
    }

    let mut surroundings = elsewhere(GATE_VARIANT);
    let mut labs = Vec::new();
    for ((mut lab, variant), shadow) in others.into_iter().zip(variants).zip(&untouched) {
        // An import may refuse a made-up value of its variable.
        if !surroundings.decoys.is_empty() && matches!(lab.ready(), Err(Error::Module(_))) {
            surroundings.decoys.clear();
            drop(lab);
            lab = start(shadow, &Surroundings { variant, decoys: Vec::new() })?;
        }
        labs.push(lab);
    }
    let scratch = counted.iter().map(|shadow| shadow.scratch().into_string());
    let private = scratch.chain([sources.workspace.root.to_string()]).collect_vec();
    let mut observer = Observer::new(Writer { scene, types: &types, private: &private }, labs);
    let mut arena = Arena::new(&mut search, &mut observer);
    arena.attack()?;
    ended("observe", arena.programs());
    let chosen = arena.choose(&mut polisher)?;
    let (programs, trials) = (arena.programs(), arena.trials);
    ended("select", programs);
    if search.lab.is_late() {
        progress.warn(&format!(
            "{path}: the time budget cut the search short, so another run may differ; raise `--budget`"
        ));
    }
    let Search { records, findings, lab, .. } = search;
    drop((lab, observer));

    let mut tests = render::tests(scene, &types, &trials, &chosen);
    let text = match target.host() {
        // What the tools refused is no loss to a module that has its tests.
        _ if tests.is_empty() && !target.own.is_empty() => None,
        Some(host) => living::append(scene, &types, &untouched[0][0], &surroundings, &mut polisher, &mut tests, host)?,
        None => gate(scene, &types, &untouched[0][0], &surroundings, &mut polisher, &mut tests)?,
    };
    ended("gate", programs);
    Ok(Outcome {
        skipped: summary::untested(scene, target, &subjects, &records, &trials, &tests),
        unchanged: (text.is_none() && !target.own.is_empty()).then(|| summary::unchanged(scene, target)),
        test: text.map(|text| summary::generated(scene, target, &trials, &tests, &imported.sites, text)),
        findings: findings.into_values().collect(),
        patterns_tried: patterns.into_iter().flatten().map(|pattern| pattern.id).unique().collect(),
        ..Outcome::default()
    })
}

/// The variables that the module and those which it imports read by name.
fn decoys(scene: &Scene) -> Vec<String> {
    let modules = scene
        .sources
        .reachable_from(&scene.module.path)
        .into_iter()
        .filter_map(|path| scene.sources.module(&path).ok());
    let names = std::iter::once(scene.module.clone()).chain(modules).flat_map(|module| module.env_names.clone());
    names
        .filter(|name| !super::propose::is_ambient(name) && !scene.settings.sandbox.env.contains_key(name))
        .sorted()
        .dedup()
        .collect()
}
