//! Hashed collections with a fast hasher. Mining hashes whole expressions, where the standard one took a tenth of its time.

use rustc_hash::FxBuildHasher;
pub(crate) use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

pub(crate) type IndexMap<K, V> = indexmap::IndexMap<K, V, FxBuildHasher>;
