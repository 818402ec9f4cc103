//! Scratch folders at paths that repeat from run to run, since the runners key their caches by path.

use std::fs::{DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Error, Result};

const MAX_SLOTS: u32 = 1000;
/// After this, a package's caches are removed.
const MAX_UNUSED: Duration = Duration::from_secs(7 * 86_400);

/// An empty folder that only we use. Dropping it removes it.
pub(in crate::runner) struct Scratch {
    pub path: Utf8PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn claim(key: &str) -> Result<Self> {
        let temporary = std::env::temp_dir();
        let unusable = || {
            let folder = temporary.display();
            Error::Environment(format!("cannot make a folder in {folder}. Set TMPDIR to one that you can write to"))
        };
        let parent = Utf8Path::from_path(&temporary).and_then(|it| it.canonicalize_utf8().ok()).ok_or_else(unusable)?;
        (0..MAX_SLOTS).find_map(|slot| Self::take(parent.join(format!("precedent-{key}-{slot}")))).ok_or_else(unusable)
    }

    fn take(path: Utf8PathBuf) -> Option<Self> {
        let _ = DirBuilder::new().mode(0o700).create(&path);
        let is_ours = |found: &std::fs::Metadata| found.is_dir() && found.uid() == nix::unistd::geteuid().as_raw();
        path.symlink_metadata().ok().filter(is_ours)?;
        let lock = File::open(&path).ok()?;
        lock.try_lock().ok()?;
        // Its last holder may have removed it in between.
        let found = path.symlink_metadata().ok().filter(is_ours)?;
        (found.ino() == lock.metadata().ok()?.ino()).then_some(())?;
        // A process that was killed leaves its files behind.
        for entry in path.read_dir().ok()?.flatten() {
            remove(&entry.path());
        }
        path.read_dir().ok()?.next().is_none().then_some(Self { path, _lock: lock })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // The folders two levels inside the copy.
        let entries = ignore::WalkBuilder::new(&self.path).standard_filters(false).max_depth(Some(4)).build().flatten();
        let parts: Vec<_> = entries.filter(|entry| entry.depth() == 4).collect();
        in_parallel(&parts, |part| remove(part.path()));
        remove(self.path.as_std_path());
    }
}

/// On threads of its own, since a thread of rayon's would take up another module while it waits.
pub(super) fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    const ITEMS_PER_THREAD: usize = 100;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(items.len() / ITEMS_PER_THREAD).max(1);
    let share = |first| items.iter().skip(first).step_by(threads).map(&work).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|first| scope.spawn(move || share(first))).collect();
        let others =
            others.into_iter().flat_map(|thread| thread.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
        share(0).into_iter().chain(others).collect()
    })
}

/// Removes whatever is there, even folders that the code under test made read-only. Follows no link.
pub(in crate::runner) fn remove(path: &Path) {
    if !path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        let _ = std::fs::remove_file(path);
    } else if std::fs::remove_dir_all(path).is_err() {
        let _ = std::fs::set_permissions(path, Permissions::from_mode(0o700));
        path.read_dir().into_iter().flatten().flatten().for_each(|entry| remove(&entry.path()));
        let _ = std::fs::remove_dir(path);
    }
}

/// Where the runners' caches last from run to run. `None` if the user's cache cannot be written.
pub(in crate::runner) fn lasting_cache(key: &str) -> Option<Utf8PathBuf> {
    let caches = Utf8PathBuf::try_from(precedent_index::cache_dir()?).ok()?.join("runners");
    let folder = caches.join(key);
    std::fs::create_dir_all(&folder).ok()?;
    File::open(&folder).ok()?.set_modified(SystemTime::now()).ok()?;
    for other in caches.read_dir().ok()?.flatten() {
        let age = other.metadata().and_then(|found| found.modified()).ok().and_then(|used| used.elapsed().ok());
        if age.is_some_and(|age| age > MAX_UNUSED) {
            remove(&other.path());
        }
    }
    folder.canonicalize_utf8().ok()
}
