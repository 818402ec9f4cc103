//! What `generate-tests` reports. These types are its JSON.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::instrument::SiteId;

/// Shares are percentages, from 0 to 100. Paths are relative to the workspace root.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GenerateReport {
    /// One for each test file that passed the gate.
    pub tests: Vec<GeneratedTest>,
    /// The modules whose own tests miss nothing that the run could add.
    pub unchanged: Vec<Unchanged>,
    /// Tests of ours that now fail. Their modules got no new tests.
    pub regressions: Vec<Regression>,
    /// What `--update` changed.
    pub updates: Vec<Update>,
    /// Of the branches of the modules in `tests` and `unchanged`.
    pub coverage: f64,
    /// `None` where those modules have no mutants.
    pub mutation_score: Option<f64>,
    pub patterns_used: Vec<String>,
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    /// What `--stubs` wrote. No figure counts these.
    pub stubs: Vec<Placeholders>,
    pub embedder: String,
    /// A module's tests failed the gate. `skipped` says which.
    pub gate_failed: bool,
}

/// A test file that passed the gate.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GeneratedTest {
    pub id: String,
    pub name: String,
    pub source_file: Utf8PathBuf,
    pub test_file: Utf8PathBuf,
    /// The whole file.
    pub test_code: String,
    /// Where the tests were appended to a file, what that changes.
    pub diff: Option<String>,
    /// The module's earlier test files, which the figures count too.
    pub own_tests: Vec<Utf8PathBuf>,
    #[serde(rename = "type")]
    pub kind: crate::TestType,
    pub assertions: usize,
    pub llm_enhanced: bool,
    pub quality_gate_result: GateResult,
    pub cases: Vec<CaseReport>,
    pub patterns_used: Vec<String>,
    /// False under `--dry-run`.
    pub written: bool,
}

/// A module to whose own tests nothing could be added.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Unchanged {
    pub source_file: Utf8PathBuf,
    pub own_tests: Vec<Utf8PathBuf>,
    pub quality_gate_result: GateResult,
}

/// An assertion of ours that fails, or a test or a file that fails elsewhere.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Regression {
    pub source_file: Utf8PathBuf,
    pub test_file: Utf8PathBuf,
    /// Empty where the file does not load.
    pub test: String,
    /// Of the assertion.
    pub line: Option<u32>,
    /// What the test expects, as code.
    pub old: Option<String>,
    /// What the module gives now, as code.
    pub new: Option<String>,
    /// The runner's words, where there are no two values.
    pub message: Option<String>,
    /// `--update` can write the new value in.
    pub updatable: bool,
}

/// A file of ours whose expected values were observed again.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Update {
    pub source_file: Utf8PathBuf,
    pub test_file: Utf8PathBuf,
    /// The whole file.
    pub test_code: String,
    pub diff: String,
    pub changes: Vec<Regression>,
    /// False under `--dry-run`.
    pub written: bool,
}

/// Of the lines that were aimed at, by the new tests and the module's own together.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GateResult {
    pub passed: bool,
    pub coverage: f64,
    pub branches: Tally,
    /// The lines with a branch or a function that no test enters.
    pub missed_lines: Vec<u32>,
    pub coverage_target: f64,
    /// The user set the target, so missing it fails the run.
    pub target_is_binding: bool,
    pub mutants: Tally,
    pub survivors: Vec<Survivor>,
    /// For [`explain`](crate::explain): each site, which tests reach it, and whether one catches its mutant.
    #[serde(skip)]
    pub sites: Vec<(SiteId, Reach, bool)>,
}

/// Which tests reach a place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    None,
    /// Only the run's new ones.
    New,
    /// The module's own, as they were before the run.
    Before,
}

/// So many of so many.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub hit: usize,
    pub total: usize,
}

impl Tally {
    pub fn percent(self) -> Option<f64> {
        (self.total > 0).then(|| (1000.0 * self.hit as f64 / self.total as f64).round() / 10.0)
    }
}

/// An injected fault that no written test catches.
#[derive(Debug, Clone, Serialize)]
pub struct Survivor {
    pub line: u32,
    pub original: String,
    pub replacement: String,
}

/// One test of a file, with its three parts as code.
#[derive(Debug, Clone, Serialize)]
pub struct CaseReport {
    pub description: String,
    #[serde(rename = "type")]
    pub kind: CaseKind,
    pub setup: String,
    pub action: String,
    pub assertion: String,
    /// A pattern's id, `harvest`, `recording`, `search` or `llm`.
    pub origin: String,
    /// Its whole body.
    #[serde(skip)]
    pub code: String,
    /// The steps of the team's test that it was varied from.
    #[serde(skip)]
    pub model: Option<String>,
}

/// What a test is there to show.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CaseKind {
    HappyPath,
    Boundary,
    EdgeCase,
    ErrorHandling,
}

/// A crash on well-typed input.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub source_file: Utf8PathBuf,
    pub subject: String,
    pub call: String,
    pub error: String,
}

/// A module or a function that got no tests, and why.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    pub source_file: Utf8PathBuf,
    /// The function, where the rest of the file was tested.
    pub subject: Option<String>,
    pub reason: String,
    /// The file should have got tests and did not, as opposed to needing none.
    pub is_failure: bool,
}

/// A file that names what could not be tested.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Placeholders {
    pub source_file: Utf8PathBuf,
    pub test_file: Utf8PathBuf,
    pub test_code: String,
    pub placeholders: Vec<Placeholder>,
    pub written: bool,
}

/// A function that could not be tested, and why.
#[derive(Debug, Clone, Serialize)]
pub struct Placeholder {
    pub subject: String,
    pub reason: String,
}

impl GenerateReport {
    /// The figures of every module that was measured.
    pub fn gate_results(&self) -> impl Iterator<Item = &GateResult> {
        let of_new = self.tests.iter().map(|test| &test.quality_gate_result);
        of_new.chain(self.unchanged.iter().map(|module| &module.quality_gate_result))
    }

    /// Whether any module came to an end, as opposed to being skipped.
    pub fn has_results(&self) -> bool {
        self.gate_results().next().is_some() || !self.updates.is_empty() || !self.regressions.is_empty()
    }

    /// False when nothing could be tested, a test of ours or the gate failed, or a target that the user set was missed.
    pub fn succeeded(&self) -> bool {
        let missed = |gate: &GateResult| gate.target_is_binding && gate.coverage < gate.coverage_target;
        let nothing_tested = !self.has_results() && self.skipped.iter().any(|skipped| skipped.is_failure);
        !nothing_tested && !self.gate_failed && self.regressions.is_empty() && !self.gate_results().any(missed)
    }
}
