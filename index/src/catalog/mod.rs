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
use precedent_corpus::mine::{Description, Pattern, PatternId};
use rank::Need;
pub use rank::is_always_at_hand;
pub use retrieve::{Match, Target};
use serde::{Deserialize, Serialize};
use space::{DIMENSIONS, Space, Terms};

use crate::store::{Blobs, Stored};
use crate::{Digest, Embedder, Error, Monitor, Result, Snapshot, digest};

/// How the path of each of a pack's suites begins, which keeps it apart from the workspace's files.
pub const PACK_PREFIX: &str = "pack:";
/// A change is small if it touches at most one pattern in this many.
const SMALL_CHANGE: usize = 10;

/// Threads share it.
pub struct Catalog {
    head: Head,
    /// A row for each entry.
    vectors: Array2<f32>,
    blobs: Blobs,
    embedder: Embedder,
    /// Each of the following is made when first asked for.
    patterns: Vec<OnceLock<Box<Pattern>>>,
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
    graphs: Option<Vec<StoredGraph>>,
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
    /// The pack that it is from, if it is in none of the workspace's tests.
    pub pack: Option<String>,
    /// It is a pack's, and the workspace has patterns of its own in this language.
    is_outranked: bool,
    pub is_fillable: bool,
    steps: u32,
    /// How many test files hold its examples.
    test_files: u32,
    /// The folders of the workspace's packages in which it occurs.
    pub packages: Vec<Utf8PathBuf>,
    /// Some of the source files that its examples test.
    subject_files: Vec<Utf8PathBuf>,
    /// The titles of its first examples.
    titles: String,
    needs: Vec<Need>,
    shape: Description,
    terms: Terms,
    /// Of the suites that it was joined from.
    origin: Digest,
    pattern: Digest,
}

impl Entry {
    /// From the workspace's tests, and from no pack.
    pub fn is_own(&self) -> bool {
        !self.is_starter && self.pack.is_none()
    }
}

/// Whether a skeleton has a hole for the code under test, and stands without a base class. Any other can be listed, but
/// never retrieved.
pub fn is_fillable(skeleton: &Case) -> bool {
    let is_subject = |expr: &Expr| matches!(expr, Expr::Hole(Hole::Subject));
    skeleton.exprs().any(|expr| expr.any(&is_subject)) && !skeleton.exprs().any(Expr::inherits)
}

impl Catalog {
    /// The snapshot's catalog. If its suites or the embedder have changed, it is first brought up to date, in the
    /// snapshot. A graph cannot be changed, only built anew, so after a small change that waits until it is `to_retrieve`.
    pub fn of(snapshot: &mut Snapshot, embedder: Embedder, to_retrieve: bool, monitor: &dyn Monitor) -> Result<Self> {
        let suites = snapshot.manifest.summaries().flat_map(|(_, summary)| summary.suite.to_be_bytes());
        let origin = digest(&suites.chain(embedder.name().bytes()).collect::<Vec<_>>());
        let stored = snapshot.manifest.catalog.as_ref();
        let is_current = stored.is_some_and(|stored| stored.origin == origin);
        let (mut head, joined) = match stored.map(|stored| snapshot.blobs.get::<Head>(stored.head)).transpose()? {
            Some(head) if is_current => (head, 0),
            known => {
                monitor.stage("Joining examples into patterns", None);
                let (entries, joined) = build::entries(snapshot, known.map_or(Vec::new(), |it| it.entries), monitor)?;
                (build::head(entries, &embedder, &mut snapshot.blobs, monitor)?, joined)
            }
        };
        let values = snapshot.blobs.bytes(head.vectors)?.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
        let vectors =
            Array2::from_shape_vec((head.entries.len(), DIMENSIONS), values.collect()).map_err(Error::store)?;
        let needs_graphs = head.graphs.is_none() && (to_retrieve || joined * SMALL_CHANGE > head.entries.len());
        if needs_graphs {
            head.graphs = Some(graph::build_all(&head.entries, &vectors, &mut snapshot.blobs, monitor)?);
        }
        if needs_graphs || !is_current {
            snapshot.manifest.catalog = Some(Stored { origin, head: snapshot.blobs.put(&head)?, parts: head.parts() });
        }
        Ok(Self {
            vectors,
            patterns: head.entries.iter().map(|_| OnceLock::new()).collect(),
            graphs: head.graphs.iter().flatten().map(|_| OnceLock::new()).collect(),
            entries_by_term: OnceLock::new(),
            head,
            blobs: snapshot.blobs.clone(),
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
        get_or_try_init(&self.patterns[at], || self.blobs.get(entry.pattern)).map(AsRef::as_ref)
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.head.entries.binary_search_by(|entry| entry.id.as_str().cmp(id)).ok()
    }

    /// The share of the `count` nearest vectors that the graphs find, for each `step`-th pattern's own vector.
    pub fn recall(&self, count: usize, step: usize) -> Result<f64> {
        let (mut found, mut wanted) = (0, 0);
        for (entry, vector) in self.entries().iter().zip(self.vectors.rows()).step_by(step) {
            let Some(graph) = self.graph(entry.language)? else { continue };
            let exact = graph.exactly_nearest(&self.vectors, vector, count);
            let nearest: Vec<_> = graph.nearest(vector, retrieve::MIN_CANDIDATES.max(count)).collect();
            found += exact.iter().filter(|at| nearest.contains(at)).count();
            wanted += exact.len();
        }
        Ok(found as f64 / wanted.max(1) as f64)
    }

    /// `None` for a language with no pattern to retrieve.
    fn graph(&self, language: Language) -> Result<Option<&Graph>> {
        let stored = self.head.graphs.as_ref().ok_or_else(|| Error::store("it has no graphs"))?;
        let found = stored.iter().zip(&self.graphs).find(|(stored, _)| stored.language == language);
        found.map(|(stored, loaded)| get_or_try_init(loaded, || stored.load(&self.blobs))).transpose()
    }
}

impl Head {
    fn parts(&self) -> Vec<Digest> {
        let graphs = self.graphs.iter().flatten().flat_map(|graph| graph.files);
        self.entries.iter().map(|entry| entry.pattern).chain(graphs).chain([self.vectors]).collect()
    }
}

fn get_or_try_init<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

#[cfg(test)]
mod tests;
