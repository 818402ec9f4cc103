//! Remembers answers, each with the files that it came from, so that a caller knows when its own result is stale.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use crate::hashed::HashMap;

/// Positions in `Workspace::files`.
type Reads = BTreeSet<usize>;

thread_local! {
    /// Of the innermost `tracked` call. One question is answered on one thread.
    static READS: RefCell<Reads> = const { RefCell::new(Reads::new()) };
}

pub(super) fn note(file: usize) {
    READS.with_borrow_mut(|reads| reads.insert(file));
}

/// The files that `compute` read. They do not count for the caller until it notes them.
pub(super) fn tracked<T>(compute: impl FnOnce() -> T) -> (T, Reads) {
    let outer = READS.take();
    let value = compute();
    (value, READS.replace(outer))
}

pub(super) struct Answer<V> {
    value: V,
    reads: Vec<usize>,
}

impl<V: Clone> Answer<V> {
    pub fn of(compute: impl FnOnce() -> V) -> Self {
        let (value, reads) = tracked(compute);
        Self { value, reads: reads.into_iter().collect() }
    }

    pub fn get(&self) -> V {
        READS.with_borrow_mut(|reads| reads.extend(&self.reads));
        self.value.clone()
    }
}

/// Holds no lock while it computes, since one answer may need another.
pub(super) struct Cache<K, V>(RwLock<HashMap<K, Answer<V>>>);

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new() -> Self {
        Self(RwLock::default())
    }

    pub fn get(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(key) {
            return known.get();
        }
        let answer = Answer::of(compute);
        let value = answer.get();
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key.clone(), answer);
        value
    }
}
