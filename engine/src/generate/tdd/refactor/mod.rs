//! Refactor: says what could be better, and checks that the working copy still behaves as the last green did.

mod compare;
mod suggest;

pub use compare::Difference;
pub use suggest::Suggestion;

use super::memory::Memory;
use super::{TddReport, run_own_tests};
use crate::generate::desk::Desk;
use crate::{Error, Result};

/// It changes no file.
pub fn refactor(desk: &Desk) -> Result<TddReport> {
    let last_green = Memory::load(desk).last_green.ok_or_else(|| {
        Error::Input(format!(
            "{} has no last green to compare with; run `generate-tdd green` before you change it",
            desk.path()
        ))
    })?;
    let mut report = TddReport::new("refactor", desk, None, false);
    (report.tests, report.failures) = run_own_tests(desk, &desk.syntax.text)?;
    if last_green != desk.syntax.text {
        compare::compare(desk, &last_green, &mut report)?;
        report.diff = Some(crate::generate::living::diff(desk.path(), &last_green, &desk.syntax.text));
    }
    report.suggestions = suggest::suggestions(desk, report.failures.is_empty())?;
    report.passed = report.failures.is_empty() && report.differences.is_empty();
    Ok(report)
}
