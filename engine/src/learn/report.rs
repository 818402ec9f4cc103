//! What `learn-patterns` reports. These types are its JSON.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use itertools::Itertools;
use precedent_index::{Entry, Yields};
use serde::Serialize;

use super::{Learned, Scope};
use crate::Event;

/// It covers the paths that were named. Paths in it are relative to the workspace root.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LearnReport {
    /// The workspace's own, most examples first.
    pub patterns: Vec<PatternSummary>,
    /// The share of `tests`, from 0 to 1, that gave a pattern which can be fitted to other code. 0 with no tests.
    pub confidence: f64,
    pub embedder: String,
    /// Test and support files that were learned from.
    pub files: usize,
    /// How many files this run had to mine; the others had not changed.
    pub files_mined: usize,
    /// Tests found, mined or not. A table is one test.
    pub tests: u32,
    pub skipped: Vec<Unmined>,
}

/// A shape that tests share.
#[derive(Debug, Clone, Serialize)]
pub struct PatternSummary {
    pub id: String,
    pub name: String,
    /// The skeleton, printed.
    pub structure: String,
    /// How many tests have this skeleton.
    pub examples: u32,
    /// To the code that its own examples test, from 0 to 1. It is 0 for a pattern with no subject to replace.
    pub applicability: f64,
}

/// A test that taught nothing, or with no `line`, a whole file.
#[derive(Debug, Clone, Serialize)]
pub struct Unmined {
    pub file: Utf8PathBuf,
    pub line: Option<u32>,
    pub title: Option<String>,
    pub reason: String,
}

impl LearnReport {
    pub(super) fn of(learned: &Learned, scope: &Scope) -> Self {
        let (mut files, mut tests, mut fillable_tests) = (0, 0, 0);
        let (mut ids, mut skipped) = (BTreeSet::new(), Vec::new());
        for (path, mined) in learned.snapshot.manifest.files.iter().filter(|(path, _)| scope.contains(path)) {
            let unmined =
                |line, title, reason: &String| Unmined { file: path.clone(), line, title, reason: reason.clone() };
            match &mined.outcome {
                Ok(summary) if summary.is_generated => {}
                Ok(summary) => {
                    files += 1;
                    tests += summary.tests;
                    fillable_tests += summary.fillable_tests;
                    ids.extend(&summary.patterns);
                    let left_out = summary.skipped.iter();
                    skipped
                        .extend(left_out.map(|test| unmined(Some(test.line), Some(test.title.clone()), &test.reason)));
                }
                Err(reason) => skipped.push(unmined(None, None, reason)),
            }
        }
        let entries = ids.into_iter().filter_map(|id| learned.catalog.entry(id));
        let entries = entries.sorted_by_key(|entry| prominence(entry));
        Self {
            patterns: entries.map(|entry| PatternSummary::of(entry, &learned.yields)).collect(),
            confidence: rounded(f64::from(fillable_tests) / f64::from(tests.max(1))),
            embedder: learned.catalog.embedder().to_owned(),
            files,
            files_mined: learned.files_mined,
            tests,
            skipped,
        }
    }

    pub(super) fn event(&self) -> Event {
        let pattern_ids = self.patterns.iter().map(|pattern| pattern.id.clone()).collect();
        Event::PatternsLearned { pattern_ids, confidence: self.confidence }
    }
}

impl PatternSummary {
    pub(crate) fn of(entry: &Entry, yields: &Yields) -> Self {
        Self {
            id: entry.id.clone(),
            name: entry.name.clone(),
            structure: entry.structure.clone(),
            examples: entry.examples,
            applicability: rounded(entry.best_applicability(yields).into()),
        }
    }
}

/// Most examples first. Tests of which no step is left in the skeleton have nothing in common.
pub fn prominence(entry: &Entry) -> impl Ord + use<> {
    (entry.structure.is_empty(), Reverse(entry.examples))
}

/// To three places.
pub fn rounded(share: f64) -> f64 {
    (share * 1000.0).round() / 1000.0
}
