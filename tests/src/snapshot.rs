//! Tells what a run changed on disk.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use camino::Utf8Path;
use ignore::WalkBuilder;

/// Folders that belong to tools, Precedent's store among them.
const TOOL_FOLDERS: [&str; 8] =
    [".git", ".precedent", "node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];

#[derive(Debug, PartialEq, Eq)]
struct Entry {
    mode: u32,
    /// `None` for all but regular files.
    bytes: Option<Vec<u8>>,
}

/// Every file and folder below a root, but for those of tools.
#[derive(Debug)]
pub struct Snapshot(BTreeMap<String, Entry>);

/// Sorted relative paths. A folder's ends with a slash; a new one is listed only if it is empty.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub added: Vec<String>,
    pub modified: Vec<String>,
    pub removed: Vec<String>,
}

impl Snapshot {
    pub fn of(root: &Utf8Path) -> Self {
        let walk = WalkBuilder::new(root)
            .standard_filters(false)
            .filter_entry(|entry| !TOOL_FOLDERS.iter().any(|name| entry.file_name() == *name))
            .build();
        let entries = walk.skip(1).map(|entry| {
            let entry = entry.unwrap();
            let metadata = entry.metadata().unwrap();
            let slash = if metadata.is_dir() { "/" } else { "" };
            let path = format!("{}{slash}", entry.path().strip_prefix(root).unwrap().display());
            let bytes = metadata.is_file().then(|| fs_err::read(entry.path()).unwrap());
            (path, Entry { mode: metadata.permissions().mode(), bytes })
        });
        Self(entries.collect())
    }

    /// Each regular file, with its content.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().filter_map(|(path, entry)| Some((path.as_str(), entry.bytes.as_deref()?)))
    }

    pub fn changes_since(&self, earlier: &Self) -> Changes {
        let holds_more = |path: &str| path.ends_with('/') && self.0.keys().any(|it| it != path && it.starts_with(path));
        let mut changes = Changes::default();
        for (path, entry) in &self.0 {
            match earlier.0.get(path) {
                None if !holds_more(path) => changes.added.push(path.clone()),
                Some(before) if before != entry => changes.modified.push(path.clone()),
                _ => {}
            }
        }
        changes.removed = earlier.0.keys().filter(|path| !self.0.contains_key(*path)).cloned().collect();
        changes
    }
}

impl Changes {
    /// These files are new, and nothing else differs.
    pub fn adding<T: ToString>(paths: impl IntoIterator<Item = T>) -> Self {
        let mut added: Vec<_> = paths.into_iter().map(|path| path.to_string()).collect();
        added.sort();
        Self { added, ..Self::default() }
    }
}
