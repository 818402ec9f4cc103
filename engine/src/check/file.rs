//! Checks one test file: runs it as it is, measures a marked copy, judges each test's worth, and looks for flakiness.

use std::time::Duration;

use camino::Utf8Path;
use itertools::Itertools;
use precedent_corpus::source::Sources;
use precedent_corpus::syntax::Syntax;

use super::read::{Reading, helpers};
use super::report::{CheckedFile, Findings, ModuleScore, Problem, ProblemKind};
use super::steady::{self, Steadiness};
use super::subject::{self, Subject};
use super::worth;
use crate::instrument::instrument;
use crate::measure::{self, Measure, MeasuredTest, Measurement, measure};
use crate::runner::{FileRun, Runner, Shadow, Status, Surroundings};
use crate::sandbox::Effect;
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(600);
/// How the runners and their transforms name a file that does not parse.
const SYNTAX_ERRORS: [&str; 6] =
    ["SyntaxError", "IndentationError", "TabError", "Transform failed", "Parse failure", "invalid JS syntax"];

pub fn check(sources: &Sources, runner: &Runner, path: &Utf8Path, with_mutants: bool) -> Result<CheckedFile> {
    let syntax = Syntax::read(&sources.workspace.root, path)?;
    let untouched = runner.shadow(&[])?;
    let run = runner.run_file(&untouched, path, &syntax.text, &Surroundings::default(), TIMEOUT)?;
    let ran = run.tests.iter().filter(|test| test.status != Status::Skipped).count();
    let mut findings = Findings::default();
    findings.warnings.extend(run.effects.iter().filter_map(|effect| denial(effect, &untouched)).take(3));
    findings.problems.extend(whole_file(&syntax, &run, ran));

    let mut modules = Vec::new();
    if ran > 0 {
        let reading = Reading::of(&syntax, &run.tests);
        let marked = reading.marked();
        let subjects = measure_subjects(sources, runner, path, &marked, with_mutants)?;
        let mut unaimed = Measurement::default();
        if subjects.is_empty() {
            unaimed.add(path, runner.rounds(&untouched, path, &marked, &steady::MEASURED))?;
        }
        let elsewhere = subjects.first().map_or(&unaimed, |first| &first.measurement);
        let blame = |kind, test: &[String], reason| reading.problem(kind, test, &elsewhere.tests, reason);
        let steadiness = Steadiness { runner, shadow: &untouched, syntax: &syntax, blame: &blame };
        steadiness.judge(&run.tests, &elsewhere.tests, &mut findings)?;
        let unchecked = syntax.check().err().map(|error| error.to_string());
        match unchecked.or_else(|| Some(elsewhere.unloaded.first()?.1.clone())) {
            Some(reason) => {
                let reason = format!("its assertions could not be followed: {reason}");
                findings.warnings.push(Problem::of_file(ProblemKind::Unchecked, reason));
            }
            None => judge_worth(sources, &reading, &subjects, &elsewhere.tests, &mut findings),
        }
        modules.extend(subjects.iter().filter(|subject| subject.is_loaded()).map(|it| score(it, with_mutants)));
    }
    let in_order = |problems: Vec<Problem>| problems.into_iter().unique().sorted_by_key(|it| it.line).collect_vec();
    let (problems, warnings) = (in_order(findings.problems), in_order(findings.warnings));
    Ok(CheckedFile { test_file: path.into(), passed: problems.is_empty(), tests: ran, problems, warnings, modules })
}

/// What is wrong with a run that no single test is to blame for.
fn whole_file(syntax: &Syntax, run: &FileRun, ran: usize) -> Option<Problem> {
    let named_line = run.error_lines.first().map(|&line| line as u32);
    let (kind, line, reason) = match (&run.error, syntax.check()) {
        (Some(error), Err(precedent_corpus::Error::Syntax { line, .. })) if run.tests.is_empty() => {
            (ProblemKind::SyntaxError, Some(line), format!("it does not parse: {error}"))
        }
        (Some(error), _) if run.tests.is_empty() && SYNTAX_ERRORS.iter().any(|name| error.contains(name)) => {
            (ProblemKind::SyntaxError, named_line, format!("it does not load: {error}"))
        }
        (Some(error), _) => (ProblemKind::Red, named_line, format!("it fails outside any test: {error}")),
        (None, _) if ran == 0 => {
            let reading = Reading::of(syntax, &run.tests);
            let reason = "it is skipped, and so is every other test of the file".into();
            return Some(reading.problem(ProblemKind::OnlySkipped, &run.tests.first()?.path, &[], reason));
        }
        (None, _) => return None,
    };
    Some(Problem { line, ..Problem::of_file(kind, reason) })
}

fn denial(effect: &Effect, shadow: &Shadow) -> Option<Problem> {
    let is_allowed = match effect {
        Effect::Change(path) => path.starts_with(shadow.scratch()),
        Effect::Spawn(_) => true,
        Effect::Network(_) | Effect::Signal => false,
    };
    let hint = effect.allow_line().map(|line| format!("; to allow that, add `{line}` to precedent.toml"));
    let reason = format!("it {effect}, which the sandbox refused{}", hint.unwrap_or_default());
    (!is_allowed).then(|| Problem::of_file(ProblemKind::Denied, reason))
}

fn measure_subjects(
    sources: &Sources,
    runner: &Runner,
    path: &Utf8Path,
    marked: &str,
    with_mutants: bool,
) -> Result<Vec<Subject>> {
    let readable =
        subject::modules(sources, path).into_iter().flat_map(|it| Syntax::read(&sources.workspace.root, &it));
    let measured = readable.map(|module| {
        let instrumented = instrument(&module);
        let measurement = measure(&Measure {
            runner,
            module: &module.path,
            instrumented: &instrumented,
            test_files: &[(path, marked)],
            surroundings: &steady::MEASURED,
            with_mutants,
        })?;
        Ok::<_, Error>(Subject { path: module.path, sites: instrumented.sites, measurement })
    });
    measured.collect()
}

fn judge_worth(
    sources: &Sources,
    reading: &Reading,
    subjects: &[Subject],
    runs: &[MeasuredTest],
    findings: &mut Findings,
) {
    let passed = runs.iter().filter(|run| run.played.status == Status::Passed);
    let by_test = passed.into_group_map_by(|run| reading.test_of(&run.path, &run.played.sites));
    worth::judge(reading, &helpers(sources, reading), &by_test, findings);
    let idle = subject::never_called(sources, reading, subjects, &by_test);
    // One reason is enough for a test.
    let is_new = |idle: &Problem| findings.problems.iter().all(|known| known.test != idle.test);
    findings.problems.extend(idle.into_iter().filter(is_new).collect_vec());
}

fn score(subject: &Subject, with_mutants: bool) -> ModuleScore {
    let Subject { path, sites, measurement } = subject;
    let sites = &(0..).zip(sites).collect_vec();
    let (branches, missed_lines) = measure::branches(sites, |site| measurement.reached.contains(&site));
    let (mutants, survivors) = measure::mutants(sites, |site| measurement.killed.contains(&site));
    let mutants = with_mutants.then_some(mutants);
    ModuleScore {
        source_file: path.clone(),
        coverage: branches.percent(),
        branches,
        missed_lines,
        mutation_score: mutants.and_then(|mutants| mutants.percent()),
        mutants,
        survivors: if with_mutants { survivors } else { Vec::new() },
        untried: measurement.untried.len(),
    }
}
