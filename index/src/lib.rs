//! Stores what was mined, and ranks its patterns for untested code. It runs no user code.
//!
//! A [`Store`] loads and saves a [`Snapshot`]: each test file's suite, and a [`Catalog`] of their patterns with the
//! vectors that an [`Embedder`] gave them.

mod catalog;
mod embed;
mod error;
mod files;
mod http;
mod monitor;
mod store;

pub use catalog::{Catalog, Entry, Match, PACK_PREFIX, Target, is_always_at_hand, is_fillable};
pub use embed::{Embedder, cache_dir, cached_model, locate_model};
pub use error::{Error, Result};
pub use http::{Failure, fetch};
pub use monitor::Monitor;
pub use store::{
    Digest, EncodedSuite, Manifest, MinedFile, ReadPack, Snapshot, Store, Summary, Yields, build_stamp, digest,
};
