//! Where a pack comes from, and how its bytes are had.

use std::io::Read;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::workspace::Workspace;
use precedent_index::Failure;

use super::format::Pack;
use crate::progress::IndexMonitor;
use crate::runner::environments_around;
use crate::{Error, Progress, Result};

pub const MAX_BYTES: u64 = 256 << 20;
const MAX_NAME: usize = 100;

/// A path, an `https` URL, `npm:PACKAGE/FILE` or `python:PACKAGE/FILE`.
pub struct Source<'a>(pub &'a str);

impl Source<'_> {
    pub fn is_url(&self) -> bool {
        self.0.contains("://")
    }

    /// Its file's stem, after the package's name if it is in one.
    pub fn name(&self) -> String {
        let path =
            Utf8Path::new(if self.is_url() { self.0.split(['?', '#']).next().unwrap_or_default() } else { self.0 });
        let name = match self.0.strip_prefix("npm:").or(self.0.strip_prefix("python:")) {
            Some(inner) => Utf8Path::new(inner).with_extension("").into_string(),
            None => path.file_stem().unwrap_or_default().into(),
        };
        let name: String = name.split(|letter| !is_in_name(letter)).filter(|word| !word.is_empty()).join("-");
        let name: String = name.trim_start_matches('.').chars().take(MAX_NAME).collect();
        if name.is_empty() { "pack".into() } else { name }
    }

    /// A relative path starts at `dir`, and so does the search for an installed package.
    pub fn read(&self, workspace: Option<&Workspace>, dir: &Utf8Path, progress: &dyn Progress) -> Result<Vec<u8>> {
        let members = workspace.into_iter().flat_map(|it| it.packages.iter().map(|package| it.root.join(&package.dir)));
        let mut dirs = dir.ancestors().map(Utf8PathBuf::from).chain(members);
        let path = if self.is_url() {
            return self.download(progress);
        } else if let Some(inner) = self.0.strip_prefix("npm:") {
            dirs.find_map(|dir| Some(dir.join("node_modules").join(inner)).filter(|path| path.is_file()))
        } else if let Some(inner) = self.0.strip_prefix("python:") {
            let root = workspace.map_or(dir, |workspace| &workspace.root);
            let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(|name| std::env::var(name).ok());
            let environments = dirs.flat_map(|dir| environments_around(root, &dir)).chain(active.map(Into::into));
            let versions = environments.flat_map(|it| it.join("lib").read_dir_utf8().into_iter().flatten().flatten());
            versions.map(|version| version.path().join("site-packages").join(inner)).find(|path| path.is_file())
        } else {
            Some(dir.join(self.0))
        };
        let absent = || self.refused("is in no installed package; install the package, or check the file's path in it");
        self.read_file(path.ok_or_else(absent)?.as_ref())
    }

    /// A copy of it.
    pub fn read_file(&self, path: &Path) -> Result<Vec<u8>> {
        let unreadable = |error| self.refused(&format!("cannot be read ({error}); name a pack's file"));
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(self.refused("is not a regular file; name a pack's file"));
        }
        self.check_size(metadata.len())?;
        let mut bytes = Vec::new();
        std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes)).map_err(unreadable)?;
        Ok(bytes)
    }

    pub fn parse(&self, bytes: &[u8]) -> Result<Pack> {
        Pack::parse(bytes).map_err(|flaw| self.refused(&flaw))
    }

    pub fn check_size(&self, bytes: u64) -> Result<()> {
        let fix = "export less, with `--package` or `--min-examples`";
        if bytes > MAX_BYTES {
            Err(self.refused(&format!("is larger than {} MiB; {fix}", MAX_BYTES >> 20)))
        } else {
            Ok(())
        }
    }

    fn download(&self, progress: &dyn Progress) -> Result<Vec<u8>> {
        if !self.0.starts_with("https://") {
            return Err(self.refused("is not an https URL; use one, or download the file and name that"));
        }
        progress.stage("Downloading a pack", None);
        match precedent_index::fetch(self.0.into(), MAX_BYTES + 1, &IndexMonitor(progress)) {
            Ok(bytes) => self.check_size(bytes.len() as u64).map(|()| bytes),
            Err(Failure::Interrupted) => Err(Error::Interrupted),
            Err(Failure::Other(reason)) => Err(self.refused(&format!(
                "could not be downloaded ({reason}); check the address and the network, or name a copy of the file"
            ))),
        }
    }

    /// As it may be printed: a URL's query and user may hold a token.
    pub fn shown(&self) -> String {
        let Some((scheme, rest)) = self.0.split_once("://") else { return self.0.into() };
        let rest = rest.split('?').next().unwrap_or_default();
        let user = rest.split('/').next().and_then(|host| host.rfind('@'));
        format!("{scheme}://{}", &rest[user.map_or(0, |at| at + 1)..])
    }

    fn refused(&self, flaw: &str) -> Error {
        Error::Input(format!("the pack {} {flaw}", self.shown()))
    }
}

pub fn is_name(name: &str) -> bool {
    (1..=MAX_NAME).contains(&name.len()) && !name.starts_with('.') && name.chars().all(is_in_name)
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "-_.".contains(letter)
}
