//! The store's contents, in memory: a manifest, and the values that it names by their digests.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use camino::Utf8PathBuf;
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::{Case, Expr};
use precedent_corpus::mine::{Depth, PatternId, Sample, SkippedTest, Suite, Symbols};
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
    /// The files that mining read, each with a digest of its content and its package's configuration.
    pub inputs: Vec<(Utf8PathBuf, Digest)>,
    pub files: BTreeMap<Utf8PathBuf, MinedFile>,
    /// By name.
    pub packs: BTreeMap<String, ReadPack>,
    pub(crate) catalog: Option<Stored>,
}

/// A test or support file, with all that its mining depended on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MinedFile {
    /// Its package's folder.
    pub package: Utf8PathBuf,
    pub depth: Depth,
    /// Positions in `Manifest::inputs`: the file itself, and the others that mining read.
    pub inputs: Vec<u32>,
    /// Or why it could not be mined.
    pub outcome: Result<Summary, String>,
}

/// What was read from a pack's file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReadPack {
    pub content: Digest,
    pub suites: Vec<(Language, Summary)>,
}

/// What a report needs of a suite.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The suite without its `Bulk`, which patterns do not need.
    pub(crate) suite: Digest,
    bulk: Digest,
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

/// A suite's cases, samples and declarations.
type Bulk = (Vec<Case>, Vec<Sample>, BTreeMap<String, Expr>);

/// A suite that is ready to be added. Any thread can make one.
pub struct EncodedSuite {
    summary: Summary,
    blobs: Blobs,
}

impl EncodedSuite {
    pub fn of(mut suite: Suite) -> Result<Self> {
        let fillable = suite.examples.iter().filter(|example| is_fillable(&example.skeleton));
        let fillable_tests = suite.tests.min(fillable.unique_by(|example| example.line).count() as u32);
        let symbols = suite.shorten_symbols();
        let cases = suite.examples.iter_mut().map(|example| take(&mut example.case)).collect();
        let bulk: Bulk = (cases, take(&mut suite.samples), take(&mut suite.declarations));
        // The manifest has them.
        suite.read.clear();
        let mut blobs = Blobs::default();
        let summary = Summary {
            suite: blobs.put(&(&suite, symbols))?,
            bulk: blobs.put(&bulk)?,
            is_generated: suite.is_generated,
            tests: suite.tests,
            fillable_tests,
            patterns: suite.examples.iter().map(|example| &example.pattern).sorted().dedup().cloned().collect(),
            imports: suite.imports,
            skipped: suite.skipped,
        };
        Ok(Self { summary, blobs })
    }
}

impl Snapshot {
    pub fn add_suite(&mut self, suite: EncodedSuite) -> Summary {
        self.blobs.0.extend(suite.blobs.0);
        suite.summary
    }

    pub fn suite(&self, summary: &Summary) -> Result<Suite> {
        let (mut suite, symbols): (Suite, Symbols) = self.blobs.get(summary.suite)?;
        let (cases, samples, declarations): Bulk = self.blobs.get(summary.bulk)?;
        suite.examples.iter_mut().zip(cases).for_each(|(example, case)| example.case = case);
        Ok(Suite { samples, declarations, ..suite }.with_symbols(&symbols))
    }
}

impl Manifest {
    /// The workspace's own, then each pack's with its name.
    pub(crate) fn summaries(&self) -> impl Iterator<Item = (Option<&str>, &Summary)> {
        let own = self.files.values().filter_map(|file| Some((None, file.outcome.as_ref().ok()?)));
        let of_packs =
            self.packs.iter().flat_map(|(name, pack)| pack.suites.iter().map(|(_, it)| (Some(name.as_str()), it)));
        own.chain(of_packs)
    }

    pub(super) fn named_blobs(&self) -> BTreeSet<Digest> {
        let catalog = self.catalog.iter().flat_map(|stored| stored.parts.iter().copied().chain([stored.head]));
        self.summaries().flat_map(|(_, summary)| [summary.suite, summary.bulk]).chain(catalog).collect()
    }
}

/// Values by digest. Each stays encoded until it is asked for.
#[derive(Default, Clone)]
pub struct Blobs(pub(super) BTreeMap<Digest, IVec>);

impl Blobs {
    pub fn put_bytes(&mut self, bytes: Vec<u8>) -> Digest {
        let key = digest(&bytes);
        self.0.entry(key).or_insert_with(|| bytes.into());
        key
    }

    pub fn put<T: Serialize>(&mut self, value: &T) -> Result<Digest> {
        Ok(self.put_bytes(encode(value)?))
    }

    pub fn put_all<T: Serialize + Sync>(&mut self, values: &[T]) -> Result<Vec<Digest>> {
        let encoded: Vec<Vec<u8>> = values.par_iter().map(encode).collect::<Result<_>>()?;
        Ok(encoded.into_iter().map(|bytes| self.put_bytes(bytes)).collect())
    }

    /// A suite without its `Bulk`.
    pub fn examples(&self, summary: &Summary) -> Result<Suite> {
        self.get(summary.suite).map(|(suite, symbols): (Suite, Symbols)| suite.with_symbols(&symbols))
    }

    pub fn bytes(&self, key: Digest) -> Result<&[u8]> {
        self.0.get(&key).map(AsRef::as_ref).ok_or_else(|| Error::store("a value is missing"))
    }

    pub fn get<T: DeserializeOwned>(&self, key: Digest) -> Result<T> {
        decode(self.bytes(key)?)
    }
}

pub(super) fn encode<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    Ok(lz4_flex::block::compress_prepend_size(&postcard::to_vec(value).map_err(Error::store)?))
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(&lz4_flex::block::decompress_size_prepended(bytes).map_err(Error::store)?)
        .map_err(Error::store)
}
