//! Judges whether each test can fail, from its assertions and from which of them ran.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use precedent_corpus::syntax::line_of;

use super::read::{Assertion, Flaw, Reading, Test, holds, names};
use super::report::{Findings, Problem, ProblemKind};
use crate::measure::MeasuredTest;

/// The runs that passed, by their test's index in the reading. `None` holds those of tests that are written elsewhere.
pub type Runs<'a> = HashMap<Option<usize>, Vec<&'a MeasuredTest>>;

/// A test with no sound assertion is refused. A worthless assertion beside a sound one is a warning.
pub fn judge(reading: &Reading, helpers: &BTreeSet<String>, runs: &Runs, findings: &mut Findings) {
    let (mut silent, mut any_asserts) = (Vec::new(), runs.contains_key(&None));
    for (index, test) in reading.tests.iter().enumerate() {
        let Some(runs) = runs.get(&Some(index)) else { continue };
        let marks: BTreeSet<_> = runs.iter().flat_map(|run| &run.played.sites).collect();
        let ran = |assertion: &Assertion| marks.contains(&assertion.mark);
        let problem = |kind, line, reason: &str| Problem {
            kind,
            test: Some(test.name()),
            line: Some(line),
            reason: reason.into(),
        };
        let fault = |assertion: &Assertion| {
            let (kind, reason) = fault_of(assertion, ran(assertion))?;
            Some((problem(kind, line_of(assertion.node), reason), assertion.flaw == Some(Flaw::Unreachable)))
        };
        let faults = reading.assertions.iter().filter(|it| it.test == Some(index)).filter_map(fault).collect_vec();
        // One that another test left for later is not this one's.
        let is_sound = |assertion: &Assertion| match assertion.test {
            Some(owner) if owner != index => false,
            None if !ran(assertion) => false,
            _ => fault_of(assertion, ran(assertion)).is_none(),
        };
        let can_fail = reading.assertions.iter().any(is_sound) || is_guarded(reading, test, helpers);
        any_asserts |= can_fail;
        if !can_fail && faults.is_empty() {
            silent.push(problem(ProblemKind::NoAssertion, test.line, "it asserts nothing"));
        }
        for (fault, is_certain) in faults {
            if can_fail && !is_certain { &mut findings.warnings } else { &mut findings.problems }.push(fault);
        }
    }
    if any_asserts { &mut findings.warnings } else { &mut findings.problems }.extend(silent);
}

fn fault_of(assertion: &Assertion, ran: bool) -> Option<(ProblemKind, &'static str)> {
    use ProblemKind::{AssertionNeverRuns, Tautology};
    Some(match (assertion.flaw, ran) {
        // Literals that differ are a way to say that a line must not be reached.
        (None | Some(Flaw::SameUnlessObject(_)), true) | (Some(Flaw::Literals { same: false }), false) => return None,
        (None, false) => (AssertionNeverRuns, "this assertion never runs"),
        (Some(Flaw::Unreachable), _) => (AssertionNeverRuns, "this assertion never runs: the test has ended before it"),
        (Some(Flaw::Unfinished), _) => (AssertionNeverRuns, "this assertion never runs: it is begun, but not called"),
        (Some(Flaw::Swallowed), _) => (AssertionNeverRuns, "this assertion cannot fail the test: its error is caught"),
        (Some(Flaw::Literals { .. }), _) => (Tautology, "this assertion is about literals alone, so it always holds"),
        (Some(Flaw::Tuple), _) => (Tautology, "this asserts a tuple, which always holds"),
        (Some(Flaw::MadeUpMember), _) => (Tautology, "a mock makes this member up, so it always holds; use `assert_…`"),
        (Some(Flaw::RaisesItself), _) => (Tautology, "the test itself raises the error that it expects"),
        (Some(Flaw::Same | Flaw::SameUnlessObject(_)), _) => (Tautology, "this assertion compares a value with itself"),
    })
}

/// It fails by a line that must not be reached, by `done`, or through a helper.
fn is_guarded(reading: &Reading, test: &Test, helpers: &BTreeSet<String>) -> bool {
    reading.guards.iter().any(|guard| holds(test.whole, *guard))
        || names(test.whole).into_iter().any(|name| helpers.contains(reading.syntax.text_of(name)))
}
