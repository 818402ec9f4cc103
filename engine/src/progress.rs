//! How a job tells its caller what it is doing.

use camino::Utf8PathBuf;
use serde::Serialize;

/// Hears what a job is doing. Several threads may call it at once, and each method does nothing by default.
pub trait Progress: Sync {
    /// A stage begins, of `total` units where that is known.
    fn stage(&self, _name: &str, _total: Option<u64>) {}
    fn advance(&self, _units: u64) {}
    fn warn(&self, _message: &str) {}
    fn event(&self, _event: &Event) {}
}

/// Reports nothing.
pub struct Silent;

impl Progress for Silent {}

/// Passes the index's progress on to a job's caller, and an interrupt on to the index.
pub(crate) struct IndexMonitor<'a>(pub &'a dyn Progress);

impl precedent_index::Monitor for IndexMonitor<'_> {
    fn stage(&self, name: &str, total: Option<u64>) {
        self.0.stage(name, total);
    }

    fn advance(&self, units: u64) {
        self.0.advance(units);
    }

    fn warn(&self, message: &str) {
        self.0.warn(message);
    }

    fn is_interrupted(&self) -> bool {
        crate::sandbox::check_interrupt().is_err()
    }
}

/// A line of `--events`.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "event", rename_all_fields = "camelCase")]
pub enum Event {
    PatternsLearned {
        pattern_ids: Vec<String>,
        confidence: f64,
    },
    TestsGenerated {
        test_ids: Vec<String>,
        source_files: Vec<Utf8PathBuf>,
        coverage: f64,
    },
    /// A module came to its end, as one of `done` so far. `test_file` holds its new tests, if it got any.
    ModuleCompleted {
        source_file: Utf8PathBuf,
        test_file: Option<Utf8PathBuf>,
        done: usize,
        total: usize,
    },
    TddPhaseCompleted {
        phase: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        test_code: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        implementation_code: Option<String>,
    },
    /// One stage of a module's way ended, in which the probes ran this many programs.
    StageCompleted {
        source_file: Utf8PathBuf,
        stage: &'static str,
        seconds: f64,
        programs: usize,
    },
}
