//! Lists the code and configuration files below a root.

use std::sync::mpsc;

use camino::{Utf8Path, Utf8PathBuf};
use ignore::{DirEntry, WalkBuilder, WalkState};

use super::path_order;
use crate::syntax::read_text;
use crate::{Language, Result};

const CONFIGS: [&str; 7] =
    ["package.json", "tsconfig.json", "pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt"];

/// The files that matter, in sorted order, so that questions about the tree need no more system calls.
pub(crate) struct Listing {
    pub root: Utf8PathBuf,
    pub paths: Vec<Utf8PathBuf>,
}

impl Listing {
    pub(super) fn of(root: Utf8PathBuf) -> Self {
        let (sender, receiver) = mpsc::channel();
        let mut builder = WalkBuilder::new(&root);
        // Only the workspace's own ignore files count, so that every machine sees the same files.
        builder.require_git(false).parents(false).git_global(false).ignore(false).filter_entry(is_entered);
        builder.build_parallel().run(|| {
            Box::new(|entry| {
                let path = entry.ok().and_then(|entry| listed_path(&root, &entry));
                if path.is_some_and(|path| sender.send(path).is_err()) { WalkState::Quit } else { WalkState::Continue }
            })
        });
        drop(sender);
        let mut paths: Vec<Utf8PathBuf> = receiver.into_iter().collect();
        paths.sort_unstable_by(|left, right| path_order(left, right));
        Self { root, paths }
    }

    pub fn has(&self, path: &Utf8Path) -> bool {
        self.paths.binary_search_by(|listed| path_order(listed, path)).is_ok()
    }

    pub fn below(&self, dir: &Utf8Path) -> &[Utf8PathBuf] {
        let rest = &self.paths[self.paths.partition_point(|path| path.as_path() < dir)..];
        &rest[..rest.partition_point(|path| path.starts_with(dir))]
    }

    pub fn has_code_below(&self, dir: &Utf8Path, language: Language) -> bool {
        self.below(dir).iter().any(|path| Language::of(path) == Some(language))
    }

    /// `None` if there is no such file.
    pub fn read(&self, path: &Utf8Path) -> Option<Result<String>> {
        self.has(path).then(|| read_text(&self.root, path))
    }
}

pub(super) fn is_skipped_name(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "node_modules" | "bower_components" | "__pycache__" | "site-packages")
}

fn is_entered(entry: &DirEntry) -> bool {
    let is_environment = || ["pyvenv.cfg", "conda-meta"].iter().any(|marker| entry.path().join(marker).exists());
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    !is_folder || !(entry.file_name().to_str().is_none_or(is_skipped_name) || is_environment())
}

/// Links are left out: what they point at is either listed under its own name or not the workspace's.
fn listed_path(root: &Utf8Path, entry: &DirEntry) -> Option<Utf8PathBuf> {
    let path = Utf8Path::from_path(entry.path())?;
    let kind = entry.file_type()?;
    let is_config = CONFIGS.contains(&path.file_name()?) && path.is_file();
    let is_code = kind.is_file() && Language::of(path).is_some();
    path.strip_prefix(root).ok().filter(|_| is_code || is_config).map(Into::into)
}
