//! `.precedent/`: what was learned, which can be derived again, and beside it the yields and packs, which can't.

mod database;
mod packs;
mod snapshot;
mod yields;

use std::path::PathBuf;

use camino::Utf8Path;
pub use database::build_stamp;
use precedent_corpus::mine::PatternId;
pub(crate) use snapshot::{Blobs, Stored};
pub use snapshot::{Digest, EncodedSuite, Manifest, MinedFile, ReadPack, Snapshot, Summary, digest};
use yields::History;
pub use yields::Yields;

use crate::files::{Lock, write_atomically};
use crate::{Error, Monitor, Result};

/// Each call takes the lock, waiting for it if need be, and gives it back.
pub struct Store {
    dir: PathBuf,
}

impl Store {
    /// It touches nothing, so it serves only to read.
    pub fn at(root: &Utf8Path) -> Self {
        Self { dir: root.join(".precedent").into() }
    }

    /// Creates `.precedent/` in the workspace's root, if it is not there.
    pub fn open(root: &Utf8Path, monitor: &dyn Monitor) -> Result<Self> {
        let store = Self::at(root);
        fs_err::create_dir_all(&store.dir)?;
        let ignore = store.dir.join(".gitignore");
        if !ignore.exists() {
            let _lock = store.lock(monitor)?;
            write_atomically(&ignore, b"*\n")?;
        }
        Ok(store)
    }

    /// Held from before a load until after the save, so that a second command waits and then finds the work done.
    pub fn take_turn(&self, monitor: &dyn Monitor) -> Result<impl Drop + use<>> {
        Lock::take(&self.dir.join("learning.lock"), monitor)
    }

    /// All that was learned. Nothing, if the store is new, damaged, or was written by another build.
    pub fn load(&self, monitor: &dyn Monitor) -> Result<Snapshot> {
        let _lock = self.lock(monitor)?;
        match database::read(&self.database()) {
            Ok(Some(snapshot)) => return Ok(snapshot),
            Ok(None) => {}
            Err(Error::Store(reason)) => {
                monitor.warn(&format!("the pattern store was damaged ({reason}); learning it again"));
            }
            Err(error) => return Err(error),
        }
        database::remove(&self.database())?;
        Ok(Snapshot::default())
    }

    /// Replaces what the store holds. If it is cut short, the store holds the old snapshot, the new one, or nothing.
    pub fn save(&self, snapshot: &Snapshot, monitor: &dyn Monitor) -> Result<()> {
        let _lock = self.lock(monitor)?;
        match database::write(&self.database(), snapshot) {
            Err(Error::Store(_)) => {
                database::remove(&self.database())?;
                database::write(&self.database(), snapshot)
            }
            outcome => outcome,
        }
    }

    /// The yields that rank patterns now.
    pub fn yields(&self) -> Yields {
        History::read(&self.history()).counted
    }

    /// Notes a run's yields, which rank nothing until [`Store::count_yields`].
    pub fn record_yield(&self, tried: &[PatternId], kept: &[PatternId], monitor: &dyn Monitor) -> Result<()> {
        self.change_history(monitor, |history| history.recorded.add(tried, kept))
    }

    /// Lets the recorded yields rank patterns from now on, and forgets those of patterns that are gone.
    pub fn count_yields(&self, exists: impl Fn(&str) -> bool, monitor: &dyn Monitor) -> Result<()> {
        self.change_history(monitor, |history| {
            history.recorded.retain(exists);
            history.counted = history.recorded.clone();
        })
    }

    fn change_history(&self, monitor: &dyn Monitor, change: impl FnOnce(&mut History)) -> Result<()> {
        let _lock = self.lock(monitor)?;
        let before = History::read(&self.history());
        let mut after = before.clone();
        change(&mut after);
        if after == before { Ok(()) } else { after.write(&self.history()) }
    }

    fn lock(&self, monitor: &dyn Monitor) -> Result<Lock> {
        Lock::take(&self.dir.join("lock"), monitor)
    }

    fn database(&self) -> PathBuf {
        self.dir.join("store")
    }

    fn history(&self) -> PathBuf {
        self.dir.join("yields.json")
    }
}

#[cfg(test)]
mod tests;
