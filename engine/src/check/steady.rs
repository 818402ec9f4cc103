//! Tells red tests from flaky ones, by running them in other surroundings, in reverse, and again and again.

use std::collections::{BTreeMap, BTreeSet};

use precedent_corpus::syntax::Syntax;

use super::report::{Findings, Problem, ProblemKind};
use crate::measure::MeasuredTest;
use crate::runner::{Entrant, Played, Round, Rounds, Runner, Shadow, Status, Surroundings, TestResult};
use crate::{Error, Result};

/// Where the marked copy is measured, so that this run is one more trial.
pub static MEASURED: Surroundings = Surroundings { variant: WEST, decoys: Vec::new() };
const EAST: u32 = 1;
const WEST: u32 = 2;

const MAX_REPEATS: usize = 20;
/// The runs of single tests that a file's repeats may add up to.
const REPEATED_TESTS: usize = 600;
/// A test is not repeated once its runs have taken this long in all.
const REPEATED_MILLISECONDS: u64 = 1000;

/// Failure messages, by the test's titles.
type Failures = BTreeMap<Vec<String>, String>;

pub struct Steadiness<'a> {
    pub runner: &'a Runner,
    pub shadow: &'a Shadow,
    pub syntax: &'a Syntax,
    pub blame: &'a dyn Fn(ProblemKind, &[String], String) -> Problem,
}

/// What one fresh process showed.
#[derive(Default)]
struct Trial {
    failed: Failures,
    /// The tests that both passed and failed, more than once, in rounds that were all alike.
    wavered: Failures,
}

impl Steadiness<'_> {
    /// `first` is the file's plain run, and `measured` that of its marked copy.
    pub fn judge(&self, first: &[TestResult], measured: &[MeasuredTest], findings: &mut Findings) -> Result<()> {
        let Trial { failed: mut reversed, wavered } = self.trial(EAST, true, true)?;
        let failed = measured.iter().filter(|test| test.played.status == Status::Failed);
        let mut west: BTreeSet<_> = failed.map(|test| &test.path).collect();
        let mut settle = |kind, path: &[String], reason| findings.problems.push((self.blame)(kind, path, reason));

        let mut settled = BTreeSet::new();
        for (path, message) in &wavered {
            settle(ProblemKind::Flaky, path, format!("it passes on some runs and fails on others: {message}"));
            settled.insert(path);
        }
        for test in first.iter().filter(|test| test.status == Status::Failed && settled.insert(&test.path)) {
            let message = test.failure.as_deref().unwrap_or_default();
            let is_it = |other: &&MeasuredTest| other.path == test.path;
            match measured.iter().find(is_it).map(|other| other.played.status) {
                Some(Status::Passed) if !west.contains(&test.path) => {
                    settle(ProblemKind::Flaky, &test.path, format!("it fails, but passed in another run: {message}"))
                }
                _ => settle(ProblemKind::Red, &test.path, format!("it fails: {message}")),
            }
        }
        reversed.retain(|path, _| !settled.contains(path));
        west.retain(|path| !settled.contains(path));

        // A failure counts once it is seen again, with one thing changed.
        let elsewhere = "with another time zone, locale and hash seed";
        let mut suspects: BTreeSet<_> = reversed.keys().chain(west.iter().copied()).collect();
        for (variant, is_reversed, how) in
            [(0, true, "when the tests run in reverse order"), (EAST, false, elsewhere), (WEST, false, elsewhere)]
        {
            let is_due =
                |path: &Vec<String>| if variant == WEST { west.contains(path) } else { reversed.contains_key(path) };
            if !suspects.iter().any(|path| is_due(path)) {
                continue;
            }
            for (path, message) in self.trial(variant, is_reversed, false)?.failed {
                if suspects.remove(&path) {
                    settle(ProblemKind::Flaky, &path, format!("it passes, but fails {how}: {message}"));
                }
            }
        }
        // A failure of the marked copy alone may be the counters' doing.
        for (path, message) in reversed.iter().filter(|(path, _)| suspects.contains(path)) {
            let reason = format!("it failed once, and not again in the same conditions: {message}");
            findings.warnings.push((self.blame)(ProblemKind::Flaky, path, reason));
        }
        Ok(())
    }

    fn trial(&self, variant: u32, reversed: bool, repeats: bool) -> Result<Trial> {
        let surroundings = Surroundings { variant, decoys: Vec::new() };
        let mut rounds = match self.runner.rounds(self.shadow, &self.syntax.path, &self.syntax.text, &surroundings) {
            Err(Error::Module(error)) => return Ok(Trial { failed: [(Vec::new(), error)].into(), ..Trial::default() }),
            started => started?,
        };
        let played = rounds.play(&Round { reversed, ..Round::of_all(rounds.tests.len()) })?;
        let failed = played.iter().filter(|(_, test)| test.status == Status::Failed);
        let failed = failed.map(|(&index, test)| (rounds.tests[index].clone(), test.message.clone())).collect();

        let wavered = if repeats { repeat(&mut rounds, &played)? } else { Failures::new() };
        Ok(Trial { failed, wavered })
    }
}

/// The tests that pass after they have failed twice. One that uses up what its file made as it loaded fails for good.
fn repeat(rounds: &mut Rounds, first: &BTreeMap<usize, Played>) -> Result<Failures> {
    let ran = first.iter().filter(|(_, test)| test.status != Status::Skipped);
    let mut spent: BTreeMap<_, _> = ran.map(|(&index, test)| (index, test.milliseconds)).collect();
    let (mut failures, mut wavered) = (BTreeMap::<usize, Vec<String>>::new(), Failures::new());
    for _ in 0..REPEATED_TESTS.checked_div(spent.len()).unwrap_or(0).min(MAX_REPEATS) {
        spent.retain(|_, milliseconds| *milliseconds < REPEATED_MILLISECONDS);
        let tests = spent.keys().map(|&index| Entrant { index, limit: None }).collect();
        for (index, test) in rounds.play(&Round { tests, ..Round::default() })? {
            *spent.entry(index).or_default() += test.milliseconds;
            match (test.status, failures.entry(index).or_default()) {
                (Status::Failed, messages) => messages.push(test.message),
                (Status::Passed, messages) if messages.len() > 1 => {
                    wavered.insert(rounds.tests[index].clone(), messages[0].clone());
                }
                _ => {}
            }
        }
    }
    Ok(wavered)
}
