//! What `check` reports. These types are its JSON.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::report::{Survivor, Tally};

/// Shares are percentages, from 0 to 100. Paths are relative to the workspace root.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckReport {
    /// No file was refused.
    pub passed: bool,
    pub files: Vec<CheckedFile>,
}

/// The verdict on one test file.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckedFile {
    pub test_file: Utf8PathBuf,
    /// It has no `problems`.
    pub passed: bool,
    /// The tests that ran. Each row of a table is one.
    pub tests: usize,
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// The modules that it tests, as its passing tests alone exercise them.
    pub modules: Vec<ModuleScore>,
}

/// A reason to refuse a test file.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    /// `None` where it is the whole file's.
    pub test: Option<String>,
    pub line: Option<u32>,
    pub reason: String,
}

/// The kinds of [`Problem`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    SyntaxError,
    NoAssertion,
    AssertionNeverRuns,
    Tautology,
    SubjectNeverCalled,
    Red,
    OnlySkipped,
    Flaky,
    /// The sandbox refused it something. Only a warning.
    Denied,
    /// Part of the check could not be made.
    Unchecked,
}

/// What a test file takes and catches of one module.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModuleScore {
    pub source_file: Utf8PathBuf,
    /// Of its branches. `None` if it has none.
    pub coverage: Option<f64>,
    pub branches: Tally,
    /// The lines with a branch or a function that no test enters.
    pub missed_lines: Vec<u32>,
    /// `None` if it has no mutants, or they were not asked for.
    pub mutation_score: Option<f64>,
    pub mutants: Option<Tally>,
    pub survivors: Vec<Survivor>,
    /// The survivors that a test reaches, but that could not be tried.
    pub untried: usize,
}

/// A file's problems and warnings, as they are found.
#[derive(Default)]
pub(super) struct Findings {
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl Problem {
    pub(super) fn of_file(kind: ProblemKind, reason: impl Into<String>) -> Self {
        Self { kind, test: None, line: None, reason: reason.into() }
    }
}
