//! The folders that a command may change.

use std::path::{Path, PathBuf};

use camino::Utf8PathBuf;

use super::{Command, Grant, SandboxSettings};
use crate::{Error, Result};

/// Without symbolic links, as the kernel sees paths. Granted paths are in both lists.
pub struct Folders {
    pub writable: Vec<PathBuf>,
    pub disposable: Vec<PathBuf>,
}

impl Folders {
    pub fn new(command: &Command, settings: &SandboxSettings) -> Result<Self> {
        let mut granted = Vec::new();
        for grant in &settings.allow {
            let Grant::Path(path) = grant else { continue };
            granted.push(path.canonicalize().map_err(|error| {
                Error::Input(format!(
                    "`sandbox.allow` names {path}: {error}. Create it, or take it out of precedent.toml"
                ))
            })?);
        }
        let with_grants = |paths: &[Utf8PathBuf]| {
            paths.iter().map(|path| real(path.as_std_path())).chain(granted.iter().cloned()).collect()
        };
        Ok(Self { writable: with_grants(&command.writable), disposable: with_grants(&command.disposable) })
    }

    pub fn is_writable(&self, path: &Path) -> bool {
        self.writable.iter().any(|folder| path.starts_with(folder))
    }

    pub fn is_disposable(&self, path: &Path) -> bool {
        self.disposable.iter().any(|folder| path.starts_with(folder))
    }
}

/// Resolves links in the part of the path that exists: a cache folder may be made later.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real(parent).join(name),
        _ => path.to_owned(),
    })
}
