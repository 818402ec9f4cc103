//! How a job tells its caller what it is doing.

use camino::Utf8PathBuf;
use serde::Serialize;

pub trait Progress: Sync {
    /// A stage begins, of `total` units where that is known.
    fn stage(&self, _name: &str, _total: Option<u64>) {}
    fn advance(&self, _units: u64) {}
    fn warn(&self, _message: &str) {}
    fn event(&self, _event: &Event) {}
}

pub struct Silent;

impl Progress for Silent {}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "event", rename_all_fields = "camelCase")]
pub enum Event {
    PatternsLearned { pattern_ids: Vec<String>, confidence: f64 },
    TestsGenerated { test_ids: Vec<String>, source_files: Vec<Utf8PathBuf>, coverage: f64 },
}
