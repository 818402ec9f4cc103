//! What has been learned of a workspace, as generation needs it.

use camino::Utf8Path;
use precedent_corpus::mine::{Description, Pattern, PatternId, Suite};
use precedent_corpus::source::Sources;
use precedent_corpus::workspace::Package;

use crate::{Progress, Result};

/// Threads share it. It does not hold the store's lock between calls.
pub struct Knowledge {}

pub struct Ranked {
    pub pattern: Pattern,
    /// From 0 to 1.
    pub applicability: f32,
}

impl Knowledge {
    /// Opens the store, and learns first if it is stale.
    pub fn open(_sources: &Sources, _progress: &dyn Progress) -> Result<Self> {
        todo!()
    }

    /// Which embedder made the vectors.
    pub fn embedder(&self) -> String {
        todo!()
    }

    /// A package's test and support files, sorted by path.
    pub fn suites(&self, _package: &Package) -> Result<Vec<Suite>> {
        todo!()
    }

    /// For each piece of code in `file`, the `limit` patterns that suit it best, the starter pack's among them.
    pub fn retrieve(
        &self,
        _package: &Package,
        _file: &Utf8Path,
        _code: &[Description],
        _limit: usize,
    ) -> Result<Vec<Vec<Ranked>>> {
        todo!()
    }

    /// Notes which of the patterns that were tried yielded kept tests. It counts from the next `learn-patterns`.
    pub fn record_yield(&self, _tried: &[PatternId], _kept: &[PatternId]) -> Result<()> {
        todo!()
    }
}
