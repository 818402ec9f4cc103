//! Which files are loaded along with a file.

use std::collections::VecDeque;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;

use super::Sources;
use crate::Language;
use crate::language::python::resolve::also_loaded;
use crate::workspace::File;

impl Sources<'_> {
    /// The workspace files that `path` imports at run time, directly or not, nearest first.
    pub fn reachable_from(&self, path: &Utf8Path) -> Vec<Utf8PathBuf> {
        self.reachable_among(path, |_| true)
    }

    /// As `reachable_from`, of these files and by way of them alone.
    pub fn reachable_among(&self, path: &Utf8Path, counts: impl Fn(&File) -> bool) -> Vec<Utf8PathBuf> {
        self.loaded_with(path, counts).skip(1).map(|at| self.workspace.files[at].path.clone()).collect()
    }

    /// Whether loading `path` runs `target`: it is that file, or imports it however indirectly.
    pub fn leads_to(&self, path: &Utf8Path, target: &Utf8Path) -> bool {
        path == target
            || self.workspace.position(target).is_some_and(|at| self.loaded_with(path, |_| true).contains(&at))
    }

    /// The places of the file itself and then of the others.
    fn loaded_with(&self, path: &Utf8Path, counts: impl Fn(&File) -> bool) -> impl Iterator<Item = usize> {
        let mut is_seen = vec![false; self.workspace.files.len()];
        let mut pending = VecDeque::from_iter(self.workspace.position(path));
        pending.iter().for_each(|&at| is_seen[at] = true);
        std::iter::from_fn(move || {
            let at = pending.pop_front()?;
            let new = self.loaded_by(at).iter().filter(|&&next| !std::mem::replace(&mut is_seen[next], true));
            pending.extend(new.filter(|&&next| counts(&self.workspace.files[next])));
            Some(at)
        })
    }

    fn loaded_by(&self, at: usize) -> &[usize] {
        self.loads[at].get_or_init(|| {
            let path = &self.workspace.files[at].path;
            let mut files = Vec::new();
            for import in self.imports(path).iter().filter(|import| !import.types_only) {
                files.extend(import.module.file.clone());
                if Language::of(path) == Some(Language::Python) {
                    files.extend(also_loaded(self.workspace, path, import));
                }
            }
            files.iter().filter_map(|file| self.workspace.position(file)).unique().collect()
        })
    }
}
