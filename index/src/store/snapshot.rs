//! The store's contents, in memory: a manifest, and the values that it names by their digests.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use itertools::Itertools;
use precedent_corpus::mine::{Depth, PatternId, SkippedTest, Suite};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sled::IVec;

use crate::{Error, Result, is_fillable};

/// A hash of content. It is both a value's key and its checksum.
pub type Digest = u128;

pub fn digest(bytes: &[u8]) -> Digest {
    xxhash_rust::xxh3::xxh3_128(bytes)
}

/// Other processes may change the store; a snapshot stays whole.
#[derive(Default)]
pub struct Snapshot {
    pub manifest: Manifest,
    pub(crate) blobs: Blobs,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// That of the last learn.
    pub depth: Depth,
    /// The files that a test could import, sorted.
    pub importable: Vec<Utf8PathBuf>,
    pub files: BTreeMap<Utf8PathBuf, MinedFile>,
    pub(crate) catalog: Option<Stored>,
}

/// A test or support file, with all that its mining depended on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MinedFile {
    /// Its package's folder.
    pub package: Utf8PathBuf,
    pub depth: Depth,
    /// Of its package's configuration.
    pub context: Digest,
    /// The file itself and the others that mining read. `None` for one that could not be read.
    pub inputs: Vec<(Utf8PathBuf, Option<Digest>)>,
    /// Or why it could not be mined.
    pub outcome: Result<Summary, String>,
}

/// What a report needs of a suite.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    suite: Digest,
    pub is_generated: bool,
    pub imports: Vec<Utf8PathBuf>,
    pub tests: u32,
    /// Those that gave a pattern with a hole for its subject.
    pub fillable_tests: u32,
    pub skipped: Vec<SkippedTest>,
    pub patterns: Vec<PatternId>,
}

/// Where a catalog is kept.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    /// Of the suites and the embedder that it was made from.
    pub origin: Digest,
    pub head: Digest,
    /// The values that `head` names.
    pub parts: Vec<Digest>,
}

impl Snapshot {
    pub fn add_suite(&mut self, suite: &Suite) -> Result<Summary> {
        Ok(Summary::of(suite, self.blobs.put(suite)?))
    }

    pub fn suite(&self, summary: &Summary) -> Result<Suite> {
        self.blobs.get(summary.suite)
    }

    /// The suites that patterns come from, sorted by path.
    pub(crate) fn teaching_suites(&self) -> Vec<Digest> {
        self.manifest.summaries().filter(|summary| !summary.patterns.is_empty()).map(|summary| summary.suite).collect()
    }
}

impl Manifest {
    fn summaries(&self) -> impl Iterator<Item = &Summary> {
        self.files.values().filter_map(|file| file.outcome.as_ref().ok())
    }

    pub(super) fn named_blobs(&self) -> BTreeSet<Digest> {
        let catalog = self.catalog.iter().flat_map(|stored| stored.parts.iter().copied().chain([stored.head]));
        self.summaries().map(|summary| summary.suite).chain(catalog).collect()
    }
}

impl Summary {
    fn of(suite: &Suite, digest: Digest) -> Self {
        let fillable = suite.examples.iter().filter(|example| is_fillable(&example.skeleton));
        Self {
            suite: digest,
            is_generated: suite.is_generated,
            imports: suite.imports.clone(),
            tests: suite.tests,
            fillable_tests: suite.tests.min(fillable.unique_by(|example| example.line).count() as u32),
            skipped: suite.skipped.clone(),
            patterns: suite.examples.iter().map(|example| &example.pattern).sorted().dedup().cloned().collect(),
        }
    }
}

/// Values by digest. Each stays encoded until it is asked for.
#[derive(Default, Clone)]
pub struct Blobs(pub(super) BTreeMap<Digest, IVec>);

impl Blobs {
    pub fn put_bytes(&mut self, bytes: Vec<u8>) -> Digest {
        let key = digest(&bytes);
        self.0.insert(key, bytes.into());
        key
    }

    pub fn put<T: Serialize>(&mut self, value: &T) -> Result<Digest> {
        Ok(self.put_bytes(encode(value)?))
    }

    pub fn put_all<T: Serialize + Sync>(&mut self, values: &[T]) -> Result<Vec<Digest>> {
        let encoded: Vec<Vec<u8>> = values.par_iter().map(encode).collect::<Result<_>>()?;
        Ok(encoded.into_iter().map(|bytes| self.put_bytes(bytes)).collect())
    }

    pub fn bytes(&self, key: Digest) -> Result<&[u8]> {
        self.0.get(&key).map(AsRef::as_ref).ok_or_else(|| Error::store("a value is missing"))
    }

    pub fn get<T: DeserializeOwned>(&self, key: Digest) -> Result<T> {
        rmp_serde::from_slice(self.bytes(key)?).map_err(Error::store)
    }
}

pub(super) fn encode<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    rmp_serde::to_vec(value).map_err(Error::store)
}
