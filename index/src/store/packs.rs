//! The files of the packs that were added or downloaded. Learning never changes them.

use std::path::{Path, PathBuf};

use super::{Store, digest};
use crate::files::write_atomically;
use crate::{Monitor, Result};

impl Store {
    /// Where the pack that is added under `name` lies. The name is that of a plain file.
    pub fn added_pack(&self, name: &str) -> PathBuf {
        self.dir.join(format!("packs/{name}.json"))
    }

    /// Their names, sorted.
    pub fn added_packs(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.dir.join("packs")).into_iter().flatten().flatten();
        let name = |entry: std::fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(".json")?.to_owned());
        let mut names: Vec<_> = entries.filter_map(name).collect();
        names.sort();
        names
    }

    /// Where the copy of the pack at `url` lies, once it is fetched.
    pub fn downloaded_pack(&self, url: &str) -> PathBuf {
        self.dir.join(format!("downloads/{:032x}.json", digest(url.as_bytes())))
    }

    /// Writes one of the above.
    pub fn keep_pack(&self, path: &Path, bytes: &[u8], monitor: &dyn Monitor) -> Result<()> {
        let _lock = self.lock(monitor)?;
        path.parent().map(fs_err::create_dir_all).transpose()?;
        Ok(write_atomically(path, bytes)?)
    }
}
