//! Lays out the workspace's files in a shadow, as copies and links.

use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use fs_err::os::unix::fs::symlink;
use precedent_corpus::Language;

use super::dotenv;
use super::layout::Layout;
use super::scratch::in_parallel;
use crate::runner::toolchain::below;

/// A larger file is linked, unless it is code.
const MAX_COPIED_BYTES: u64 = 1 << 20;
const LEFT_OUT: [&str; 7] = [".git", ".hg", ".precedent", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"];
/// What the runners write in `node_modules`, and so must not be linked there.
const CACHES: [&str; 5] = [".cache", ".tmp", ".vite", ".vite-temp", ".vitest"];

/// Paths are relative to both roots.
pub(in crate::runner) struct Mirror<'s> {
    pub layout: &'s Layout,
    pub root: &'s Utf8Path,
    pub found: &'s mut Found,
    /// The originals that are still to be copied.
    pub pending: Vec<(Utf8PathBuf, Metadata)>,
}

/// What came to light on the way.
#[derive(Default)]
pub(in crate::runner) struct Found {
    /// Left out, for stand-ins to take their place.
    pub secrets: BTreeSet<Utf8PathBuf>,
    /// The folders outside the workspace to which installed packages are linked.
    pub stores: BTreeSet<Utf8PathBuf>,
}

impl Mirror<'_> {
    /// Makes a real folder, and places whichever of the original's entries it lacks.
    pub fn fill(&mut self, folder: &Utf8Path) -> io::Result<()> {
        self.lay_out_folder(folder).and_then(|()| self.copy_pending())
    }

    /// Does nothing if there is no original.
    pub fn place(&mut self, path: &Utf8Path) -> io::Result<()> {
        self.lay_out(path).and_then(|()| self.copy_pending())
    }

    fn copy_pending(&mut self) -> io::Result<()> {
        let (pending, original, root) = (std::mem::take(&mut self.pending), &self.layout.root, self.root);
        in_parallel(&pending, |(path, found)| copy_file(&original.join(path), &root.join(path), found))
            .into_iter()
            .collect()
    }

    fn lay_out_folder(&mut self, folder: &Utf8Path) -> io::Result<()> {
        let is_new = std::fs::create_dir(below(self.root, folder)).is_ok();
        for entry in self.layout.root.join(folder).read_dir_utf8().into_iter().flatten().flatten() {
            let path = folder.join(entry.file_name());
            if is_new || self.root.join(&path).symlink_metadata().is_err() {
                self.lay_out(&path)?;
            }
        }
        Ok(())
    }

    fn lay_out(&mut self, path: &Utf8Path) -> io::Result<()> {
        let (original, copy) = (self.layout.root.join(path), self.root.join(path));
        let (Some(name), Ok(found)) = (path.file_name(), original.symlink_metadata()) else { return Ok(()) };
        if LEFT_OUT.contains(&name) {
            Ok(())
        } else if name == "node_modules" && original.is_dir() {
            self.link_packages(&original, &copy)
        } else if dotenv::is_secret(name) && original.is_file() {
            self.found.secrets.insert(path.into());
            Ok(())
        } else if found.is_symlink() {
            let target = original.canonicalize_utf8().unwrap_or(original);
            symlink(self.counterpart(&target).unwrap_or(target), copy)
        } else if found.is_dir() {
            if self.layout.copies(path) { self.lay_out_folder(path) } else { symlink(original, copy) }
        } else if found.is_file() && (found.len() <= MAX_COPIED_BYTES || Language::of(path).is_some()) {
            self.pending.push((path.into(), found));
            Ok(())
        } else {
            symlink(original, copy)
        }
    }

    /// Where one of the workspace's own files or folders stands in the shadow.
    fn counterpart(&self, original: &Utf8Path) -> Option<Utf8PathBuf> {
        let path = original.strip_prefix(&self.layout.root).ok()?;
        path.iter().all(|part| part != "node_modules").then(|| below(self.root, path))
    }

    /// A real folder of links, so that caches land in the shadow and workspace packages lead to their copies.
    pub fn link_packages(&mut self, original: &Utf8Path, copy: &Utf8Path) -> io::Result<()> {
        fs_err::create_dir_all(copy)?;
        let original = original.canonicalize_utf8()?;
        self.note_store(&original);
        for entry in original.read_dir_utf8().into_iter().flatten().flatten() {
            let (name, mut target) = (entry.file_name(), entry.path().to_owned());
            if CACHES.contains(&name) || copy.join(name).is_symlink() {
                continue;
            }
            if name.starts_with('@') && target.is_dir() {
                self.link_packages(&target, &copy.join(name))?;
                continue;
            }
            if entry.file_type()?.is_symlink() {
                let Ok(real) = target.canonicalize_utf8() else { continue };
                self.note_store(&real);
                target = self.counterpart(&real).unwrap_or(real);
            }
            symlink(target, copy.join(name))?;
        }
        Ok(())
    }

    fn note_store(&mut self, package: &Utf8Path) {
        if !package.starts_with(&self.layout.root) {
            let store = package.ancestors().filter(|above| above.ends_with("node_modules")).last();
            self.found.stores.insert(store.unwrap_or(package).into());
        }
    }
}

/// Keeps the time of change, by which bytecode and the runners' caches stay valid.
fn copy_file(original: &Utf8Path, copy: &Utf8Path, found: &Metadata) -> io::Result<()> {
    // A file that we may not read is as unreadable through a link.
    let Ok(mut source) = File::open(original) else { return symlink(original, copy) };
    let mut file = fs_err::File::create(copy)?.into_parts().0;
    io::copy(&mut source, &mut file)?;
    file.set_permissions(found.permissions())?;
    file.set_modified(found.modified()?)
}
