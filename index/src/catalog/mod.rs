//! The catalog: every pattern, the starter pack's too, with what retrieval needs of it.

mod build;
mod graph;
mod rank;
mod retrieve;
mod space;

use std::sync::OnceLock;

use camino::Utf8PathBuf;
use graph::{Graph, StoredGraph};
use ndarray::Array2;
use precedent_corpus::Language;
use precedent_corpus::case::{Case, Expr, Hole};
use precedent_corpus::mine::{Description, Pattern, PatternId, Suite};
use rank::Need;
pub use retrieve::{Match, Target};
use serde::{Deserialize, Serialize};
use space::{DIMENSIONS, Space, Terms};

use crate::store::{Blobs, Stored};
use crate::{Digest, Embedder, Error, Monitor, Result, Snapshot, digest};

/// Threads share it.
pub struct Catalog {
    head: Head,
    /// A row for each entry.
    vectors: Array2<f32>,
    blobs: Blobs,
    embedder: Embedder,
    /// Each of the following is made when first asked for.
    patterns: Vec<OnceLock<Pattern>>,
    graphs: Vec<OnceLock<Graph>>,
    entries_by_term: OnceLock<Vec<Vec<usize>>>,
}

/// The part of a catalog that is decoded whole.
#[derive(Serialize, Deserialize)]
struct Head {
    /// Sorted by id.
    entries: Vec<Entry>,
    space: Space,
    vectors: Digest,
    graphs: Vec<StoredGraph>,
}

/// A pattern without its skeleton and its values.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: PatternId,
    pub name: String,
    pub structure: String,
    pub language: Language,
    pub examples: u32,
    /// From the starter pack, and in none of the workspace's tests.
    pub is_starter: bool,
    pub is_fillable: bool,
    steps: u32,
    /// How many test files hold its examples.
    test_files: u32,
    packages: Vec<Utf8PathBuf>,
    /// Some of the source files that its examples test.
    subject_files: Vec<Utf8PathBuf>,
    /// The titles of its first examples.
    titles: String,
    needs: Vec<Need>,
    /// Without its words, which are in `terms`.
    shape: Description,
    terms: Terms,
    pattern: Digest,
}

/// Whether a skeleton has a hole for the code under test. One that has none can be listed, but never retrieved.
pub fn is_fillable(skeleton: &Case) -> bool {
    let is_subject = |expr: &Expr| matches!(expr, Expr::Hole(Hole::Subject));
    skeleton.steps.iter().flat_map(|step| step.exprs()).any(|expr| expr.any(&is_subject))
}

impl Catalog {
    /// The snapshot's catalog. If its suites or the embedder have changed, it is first made anew, in the snapshot.
    pub fn of(snapshot: &mut Snapshot, embedder: Embedder, monitor: &dyn Monitor) -> Result<Self> {
        let suites = snapshot.teaching_suites();
        let origin: Vec<u8> = suites.iter().flat_map(|key| key.to_be_bytes()).chain(embedder.name().bytes()).collect();
        let origin = digest(&origin);
        let head = match snapshot.manifest.catalog.as_ref().filter(|stored| stored.origin == origin) {
            Some(stored) => snapshot.blobs.get(stored.head)?,
            None => {
                monitor.stage("Joining examples into patterns", None);
                let patterns = build::patterns(&decode_suites(&snapshot.blobs, &suites, monitor)?);
                let head = build::head(&patterns, &embedder, &mut snapshot.blobs, monitor)?;
                snapshot.manifest.catalog =
                    Some(Stored { origin, head: snapshot.blobs.put(&head)?, parts: head.parts() });
                head
            }
        };
        Self::new(head, snapshot.blobs.clone(), embedder)
    }

    fn new(head: Head, blobs: Blobs, embedder: Embedder) -> Result<Self> {
        let values = blobs.bytes(head.vectors)?.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        Ok(Self {
            vectors: Array2::from_shape_vec((head.entries.len(), DIMENSIONS), values).map_err(Error::store)?,
            patterns: head.entries.iter().map(|_| OnceLock::new()).collect(),
            graphs: head.graphs.iter().map(|_| OnceLock::new()).collect(),
            entries_by_term: OnceLock::new(),
            head,
            blobs,
            embedder,
        })
    }

    /// Which embedder made the vectors.
    pub fn embedder(&self) -> &'static str {
        self.embedder.name()
    }

    /// Sorted by id.
    pub fn entries(&self) -> &[Entry] {
        &self.head.entries
    }

    pub fn entry(&self, id: &str) -> Option<&Entry> {
        self.position(id).map(|at| &self.head.entries[at])
    }

    pub fn pattern(&self, entry: &Entry) -> Result<&Pattern> {
        let at = self.position(&entry.id).ok_or_else(|| Error::store("a pattern is missing"))?;
        get_or_try_init(&self.patterns[at], || self.blobs.get(entry.pattern))
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.head.entries.binary_search_by(|entry| entry.id.as_str().cmp(id)).ok()
    }

    /// `None` for a language with no pattern to retrieve.
    fn graph(&self, language: Language) -> Result<Option<&Graph>> {
        let found = self.head.graphs.iter().zip(&self.graphs).find(|(stored, _)| stored.language == language);
        found.map(|(stored, loaded)| get_or_try_init(loaded, || stored.load(&self.blobs))).transpose()
    }
}

impl Head {
    fn parts(&self) -> Vec<Digest> {
        let graphs = self.graphs.iter().flat_map(|graph| graph.files);
        self.entries.iter().map(|entry| entry.pattern).chain(graphs).chain([self.vectors]).collect()
    }
}

fn decode_suites(blobs: &Blobs, keys: &[Digest], monitor: &dyn Monitor) -> Result<Vec<Suite>> {
    use rayon::prelude::*;
    keys.par_iter().map(|&key| monitor.check_interrupt().and_then(|()| blobs.get(key))).collect()
}

fn get_or_try_init<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

#[cfg(test)]
mod tests;
