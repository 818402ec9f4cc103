//! Tells red tests from flaky ones, by running them in other surroundings, in reverse, and again and again.

use std::collections::{BTreeMap, BTreeSet};

use precedent_corpus::syntax::Syntax;

use super::report::{Findings, Problem, ProblemKind};
use crate::measure::MeasuredTest;
use crate::runner::{Entrant, Plays, Round, Rounds, Runner, Shadow, Status, Surroundings, TestResult};
use crate::{Error, Result};

const HOME: u32 = 0;
const EAST: u32 = 1;
const WEST: u32 = 2;
/// Where the marked copy is measured, so that this run is one more trial.
pub static MEASURED: Surroundings = Surroundings { variant: WEST, decoys: Vec::new() };

const MAX_REPEATS: usize = 20;
/// The runs of single tests that a file's repeats may add up to.
const REPEATED_TESTS: usize = 600;
/// A test is not repeated once its runs have taken this long in all.
const REPEATED_MILLISECONDS: u64 = 1000;
/// Each costs a start of the runner.
const MAX_RUN_ALONE: usize = 5;

/// Failure messages, by the test's titles. No titles stand for a file that did not load.
type Failures = BTreeMap<Vec<String>, String>;

pub struct Steadiness<'a> {
    pub runner: &'a Runner,
    pub shadow: &'a Shadow,
    pub syntax: &'a Syntax,
    pub blame: &'a dyn Fn(ProblemKind, &[String], String) -> Problem,
}

#[derive(Clone, Copy)]
enum Order<'a> {
    Written,
    Reversed,
    Alone(&'a [String]),
}

impl Steadiness<'_> {
    /// `first` is the file's plain run, and `measured` that of its marked copy. A test that passes somewhere is refused
    /// only once its failure has been seen again, in a fresh process with one thing changed.
    pub fn judge(&self, first: &[TestResult], measured: &[MeasuredTest], findings: &mut Findings) -> Result<()> {
        let failed = first.iter().filter(|test| test.status == Status::Failed);
        let at_home: Failures =
            failed.map(|test| (test.path.clone(), test.failure.clone().unwrap_or_default())).collect();
        let with_status =
            |status| measured.iter().filter(move |test| test.played.status == status).map(|test| &test.path);
        let in_west: BTreeSet<_> = with_status(Status::Failed).collect();
        let (in_east, rounds) = self.trial(EAST, Order::Reversed)?;
        let mut open: BTreeSet<_> =
            at_home.keys().chain(in_east.keys()).chain(in_west.iter().copied()).cloned().collect();
        let mut report = |is_refusal, kind, path: &[String], reason| {
            if is_refusal { &mut findings.problems } else { &mut findings.warnings }
                .push((self.blame)(kind, path, reason));
        };

        for (path, message) in
            rounds.map(|(rounds, played)| wavering(rounds, &played, &open)).transpose()?.unwrap_or_default()
        {
            report(true, ProblemKind::Flaky, &path, format!("it passes on some runs and fails on others: {message}"));
            open.remove(&path);
        }
        for (path, message) in &at_home {
            let passed = !in_west.contains(path) && with_status(Status::Passed).any(|other| other == path);
            if !passed && open.remove(path) {
                report(true, ProblemKind::Red, path, format!("it fails: {message}"));
            }
        }
        let mut confirm = |variant, order, suspects: Vec<&Vec<String>>| -> Result<Failures> {
            let is_due = suspects.into_iter().any(|path| open.contains(path));
            let mut failed = if is_due { self.trial(variant, order)?.0 } else { Failures::new() };
            failed.retain(|path, _| open.remove(path));
            Ok(failed)
        };
        for (path, message) in confirm(HOME, Order::Written, at_home.keys().collect())? {
            let reason = format!("it fails, but passed with another time zone, locale and hash seed: {message}");
            report(true, ProblemKind::Flaky, &path, reason);
        }
        for (at, (path, message)) in confirm(HOME, Order::Reversed, in_east.keys().collect())?.into_iter().enumerate() {
            // One that passes alone is not to blame for what another test leaves behind.
            let needs_others = at < MAX_RUN_ALONE && !self.trial(HOME, Order::Alone(&path))?.0.is_empty();
            let how = if needs_others { "alone, and when" } else { "when" };
            let reason = format!("it passes, but fails {how} the tests run in reverse order: {message}");
            report(needs_others, ProblemKind::Flaky, &path, reason);
        }
        let elsewhere = confirm(EAST, Order::Written, in_east.keys().collect())?;
        for (path, message) in
            elsewhere.into_iter().chain(confirm(WEST, Order::Written, in_west.into_iter().collect())?)
        {
            let reason = format!("it passes, but fails with another time zone, locale and hash seed: {message}");
            report(true, ProblemKind::Flaky, &path, reason);
        }
        // A failure of the marked copy alone may be the counters' doing.
        for (path, message) in at_home.iter().chain(&in_east).filter(|(path, _)| open.contains(*path)) {
            report(false, ProblemKind::Flaky, path, format!("it failed once, and not again: {message}"));
        }
        Ok(())
    }

    /// What fails in a fresh process; and that process with its round, if the file loaded.
    fn trial(&self, variant: u32, order: Order) -> Result<(Failures, Option<(Rounds, Plays)>)> {
        let surroundings = Surroundings { variant, decoys: Vec::new() };
        let mut rounds = match self.runner.rounds(self.shadow, &self.syntax.path, &self.syntax.text, &surroundings) {
            Err(Error::Module(error)) => return Ok(([(Vec::new(), error)].into(), None)),
            started => started?,
        };
        let mut round = Round { reversed: matches!(order, Order::Reversed), ..Round::of_all(rounds.tests.len()) };
        if let Order::Alone(path) = order {
            round.tests.retain(|test| rounds.tests[test.index] == path);
        }
        let played = rounds.play(&round)?;
        let failed = played.iter().filter(|(_, test)| test.status == Status::Failed);
        let failed = failed.map(|(&index, test)| (rounds.tests[index].clone(), test.message.clone())).collect();
        Ok((failed, Some((rounds, played))))
    }
}

/// Repeats the tests, and gives those that pass after their second failure; `suspects` have had their first. One that
/// uses up what its file made as it loaded fails for good, and is not among them.
fn wavering(mut rounds: Rounds, first: &Plays, suspects: &BTreeSet<Vec<String>>) -> Result<Failures> {
    let ran = first.iter().filter(|(_, test)| test.status != Status::Skipped);
    let mut spent: BTreeMap<_, _> = ran.map(|(&index, test)| (index, test.milliseconds)).collect();
    let (mut failures, mut wavered) = (BTreeMap::<usize, Vec<String>>::new(), Failures::new());
    for repeat in 0..REPEATED_TESTS.checked_div(spent.len()).unwrap_or(0).min(MAX_REPEATS) {
        spent.retain(|_, milliseconds| *milliseconds < REPEATED_MILLISECONDS);
        let tests = spent.keys().map(|&index| Entrant { index, limit: None }).collect();
        for (index, test) in rounds.play(&Round { tests, ..Round::default() })? {
            *spent.entry(index).or_default() += test.milliseconds;
            let (path, messages) = (&rounds.tests[index], failures.entry(index).or_default());
            // The first repeat still meets what the reversed round left.
            if test.status == Status::Failed && repeat > 0 {
                messages.push(test.message);
            } else if test.status == Status::Passed && messages.len() + usize::from(suspects.contains(path)) > 1 {
                wavered.insert(path.clone(), messages[0].clone());
            }
        }
    }
    Ok(wavered)
}
