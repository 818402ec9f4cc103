//! Reports on a module's tests. Every figure counts only the tests that passed the gate.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use itertools::Itertools;
use precedent_corpus::case::Step;
use precedent_corpus::mine::PatternId;

use super::draft::Origin;
use super::level::NO_WAY_IN;
use super::living::diff;
use super::names::module_name;
use super::observe::Trial;
use super::plan::Target;
use super::propose::Subject;
use super::render::{Test, print_step, printer};
use super::scene::Scene;
use super::search::Record;
use super::select::is_caught;
use crate::instrument::SiteId;
use crate::report::{CaseReport, Finding, GateResult, GeneratedTest, Regression, Skipped, Unchanged, Update};
use crate::{Reach, TestType, measure};

const DEFAULT_TARGET: f64 = 80.0;

/// What became of one module.
#[derive(Default)]
pub struct Outcome {
    pub test: Option<GeneratedTest>,
    pub unchanged: Option<Unchanged>,
    pub regressions: Vec<Regression>,
    pub updates: Vec<Update>,
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    pub patterns_tried: Vec<PatternId>,
}

pub fn generated(
    scene: &Scene,
    target: &Target,
    trials: &[Trial],
    tests: &[Test],
    at_import: &[SiteId],
    text: String,
) -> GeneratedTest {
    let trial = |test: &Test| &trials[test.choice.trial];
    let reached: BTreeSet<_> = tests.iter().flat_map(|test| &trial(test).sites).chain(at_import).collect();
    let catches = |test: &Test, mutant: &SiteId| {
        trial(test).kills.get(mutant).is_some_and(|failing| is_caught(*failing, test.choice.facts))
    };
    let pattern = |test: &Test| {
        if let Origin::Pattern { id, .. } = &trial(test).draft.origin { Some(id.to_string()) } else { None }
    };
    let path = &scene.module.path;
    GeneratedTest {
        id: format!("{:012x}", xxhash_rust::xxh3::xxh3_64(format!("{path}\n{text}").as_bytes()) >> 16),
        name: module_name(path).into(),
        source_file: path.clone(),
        test_file: scene.test_file.clone(),
        diff: target.host().map(|host| diff(&host.path, &host.text, &text)),
        own_tests: own_tests(target),
        test_code: text,
        kind: scene.settings.test_type,
        assertions: tests.iter().map(|test| test.assert.len()).sum(),
        llm_enhanced: tests.iter().any(|test| matches!(trial(test).draft.origin, Origin::Llm { .. })),
        quality_gate_result: figures(
            scene,
            |site| reached.contains(&site),
            |mutant| tests.iter().any(|test| catches(test, &mutant)),
        ),
        cases: tests.iter().map(|test| case(scene, trial(test), test)).collect(),
        patterns_used: tests.iter().filter_map(pattern).sorted().dedup().collect(),
        written: false,
    }
}

pub fn unchanged(scene: &Scene, target: &Target) -> Unchanged {
    let quality_gate_result = figures(scene, |_| false, |_| false);
    Unchanged { source_file: target.path.clone(), own_tests: own_tests(target), quality_gate_result }
}

fn own_tests(target: &Target) -> Vec<Utf8PathBuf> {
    target.own.iter().map(|file| file.path.clone()).collect()
}

/// What the new tests reach and catch is added to what the module's own do.
fn figures(scene: &Scene, reaches: impl Fn(SiteId) -> bool, catches: impl Fn(SiteId) -> bool) -> GateResult {
    let aimed = (0..).zip(&scene.sites).filter(|&(site, _)| scene.goals.is_aimed_at(site)).collect_vec();
    let (branches, missed_lines) = measure::branches(&aimed, |site| scene.goals.is_met(site) || reaches(site));
    let (mutants, survivors) = measure::mutants(&aimed, |mutant| scene.goals.is_met(mutant) || catches(mutant));
    let fate = |&(site, _): &(SiteId, _)| {
        let reach = match (scene.goals.was_run(site), reaches(site)) {
            (true, _) => Reach::Before,
            (_, true) => Reach::New,
            _ => Reach::None,
        };
        (site, reach, scene.goals.is_met(site) || catches(site))
    };
    GateResult {
        sites: aimed.iter().map(fate).collect(),
        passed: true,
        coverage: branches.percent().unwrap_or(100.0),
        branches,
        missed_lines,
        coverage_target: scene.settings.coverage_target.unwrap_or(DEFAULT_TARGET),
        target_is_binding: scene.settings.coverage_target.is_some(),
        mutants,
        survivors,
    }
}

fn case(scene: &Scene, trial: &Trial, test: &Test) -> CaseReport {
    let printer = printer(scene, 0);
    let print = |steps: &[Step]| steps.iter().map(|step| print_step(scene, &printer, step)).join("\n");
    let group = &test.choice.group;
    // A short action stands inside its assertion.
    let action = test.act.clone().or_else(|| test.assert.first().map(|first| Step::Do(first.exprs()[0].clone())));
    CaseReport {
        description: format!("{} {}", group.class.iter().chain([&group.name]).join("."), test.title),
        kind: test.choice.kind,
        setup: print(&test.arrange),
        action: print(action.as_slice()),
        assertion: print(&test.assert),
        origin: match &trial.draft.origin {
            Origin::Pattern { id, .. } => id.to_string(),
            Origin::Harvest { .. } => "harvest".into(),
            Origin::Recording => "recording".into(),
            Origin::Llm { .. } => "llm".into(),
            Origin::Search => "search".into(),
        },
        code: print(&test.steps().cloned().collect_vec()),
        model: trial.draft.model.as_deref().map(print),
    }
}

/// The subjects that no test runs, each with its reason; the whole file, if that is all of them and it has no tests.
pub fn untested(
    scene: &Scene,
    target: &Target,
    subjects: &[Subject],
    records: &[Record],
    trials: &[Trial],
    tests: &[Test],
) -> Vec<Skipped> {
    let skip = |subject: Option<String>, reason| Skipped {
        source_file: scene.module.path.clone(),
        is_failure: subject.is_none(),
        subject,
        reason,
    };
    let is_run = |subject: &Subject| {
        tests.iter().any(|test| scene.any_within(&trials[test.choice.trial].sites, &subject.function.lines))
    };
    let is_e2e = scene.settings.test_type == TestType::E2e;
    let reason = |record: &Record| match &record.trouble {
        _ if is_e2e => "no request or command line was found that runs it".into(),
        _ if record.usable > 0 && record.stops == 0 => {
            "it shows nothing steady to assert, leaves state behind, or its tests fail the linter or type checker"
                .into()
        }
        Some(trouble) => trouble.clone(),
        None => "no way was found to build what it needs".into(),
    };
    let is_offered = |subject: &Subject| subject.class.as_ref().is_none_or(|class| class.export.is_some());
    let has_code = |subject: &Subject| {
        scene.is_untested(&subject.function)
            && scene.sites.iter().any(|site| !site.at_import && subject.function.lines.contains(&site.line))
    };
    let missed = subjects
        .iter()
        .zip(records)
        .filter(|(subject, _)| is_offered(subject) && has_code(subject) && !is_run(subject));
    let nothing = if is_e2e { NO_WAY_IN } else { "no steady and harmless test was found for any of its functions" };
    let whole = (tests.is_empty() && target.own.is_empty()).then(|| skip(None, nothing.into()));
    whole.into_iter().chain(missed.map(|(subject, record)| skip(Some(subject.name()), reason(record)))).collect()
}
