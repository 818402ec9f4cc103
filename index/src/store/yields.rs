//! How often each pattern has yielded a test that was kept.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use precedent_corpus::mine::PatternId;
use serde::{Deserialize, Serialize};

use crate::files::write_atomically;
use crate::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Yields(BTreeMap<PatternId, Tally>);

/// Counts of modules.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Tally {
    tried: u32,
    kept: u32,
}

impl Yields {
    /// The chance that the pattern yields a kept test: a half until it has been tried.
    pub fn rate(&self, id: &str) -> f32 {
        let Tally { tried, kept } = self.0.get(id).copied().unwrap_or_default();
        (kept.min(tried) as f32 + 1.0) / (tried as f32 + 2.0)
    }

    pub(crate) fn add(&mut self, tried: &[PatternId], kept: &[PatternId]) {
        for id in tried.iter().chain(kept).unique() {
            let tally = self.0.entry(id.clone()).or_default();
            tally.tried = tally.tried.saturating_add(1);
            tally.kept = tally.kept.saturating_add(kept.contains(id).into());
        }
    }

    pub(super) fn retain(&mut self, exists: impl Fn(&str) -> bool) {
        self.0.retain(|id, _| exists(id));
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub recorded: Yields,
    /// `recorded` as the last `learn-patterns` found it. Only these rank, so a rerun gives the same tests.
    pub counted: Yields,
}

impl History {
    /// A missing or damaged file is an empty history.
    pub fn read(path: &Path) -> Self {
        std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        Ok(write_atomically(path, &serde_json::to_vec(self).map_err(Error::store)?)?)
    }
}
