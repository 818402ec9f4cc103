//! Decides which folders of the workspace a shadow copies, and which it only links.

use std::collections::{BTreeSet, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::workspace::{Framework, Package, Role, Workspace};

use super::dotenv;
use crate::runner::toolchain::{below, node};

/// The code files to copy for siblings, beyond those that both serve the package and depend on it.
const MAX_SIBLING_FILES: usize = 2000;
/// A folder without code is linked if it holds more entries than this.
const MAX_DATA_ENTRIES: usize = 1000;

/// Paths are relative to `root`.
pub(in crate::runner) struct Layout {
    pub root: Utf8PathBuf,
    /// The `.env` files of the packages and of the folders above them.
    pub secrets: Vec<Utf8PathBuf>,
    copied: BTreeSet<Utf8PathBuf>,
    /// The folders of the other packages.
    linked: BTreeSet<Utf8PathBuf>,
    with_code: HashSet<Utf8PathBuf>,
}

impl Layout {
    pub fn new(workspace: &Workspace, package: &Package, framework: Framework) -> Self {
        let mut copied = siblings(workspace, package, framework);
        copied.insert(package.dir.clone());
        // Where the runner starts above the package, the helpers and set-up files there import the package too.
        for file in workspace.files.iter().filter(|file| matches!(file.role, Role::Test | Role::Support)) {
            let owner = &workspace.packages[file.package];
            if owner.language == package.language && owner.dir != package.dir && owner.dir == package.runner_dir {
                copied.extend(file.path.parent().filter(|folder| !package.dir.starts_with(folder)).map(Into::into));
            }
        }
        let folders = workspace.packages.iter().map(|package| &package.dir);
        let above: BTreeSet<_> = folders.clone().flat_map(|folder| folder.ancestors()).collect();
        let with_code: HashSet<_> = workspace.files.iter().flat_map(|file| file.path.ancestors().skip(1)).collect();
        Self {
            secrets: above.into_iter().flat_map(|folder| dotenv::files_in(&workspace.root, folder)).collect(),
            linked: folders
                .filter(|folder| !copied.contains(*folder) && !package.dir.starts_with(folder))
                .cloned()
                .collect(),
            with_code: with_code.into_iter().map(Into::into).collect(),
            root: workspace.root.clone(),
            copied,
        }
    }

    /// Whether the shadow has a real folder at this path, whose parent is one.
    pub fn copies(&self, folder: &Utf8Path) -> bool {
        if self.copied.iter().chain(&self.secrets).any(|wanted| wanted.starts_with(folder)) {
            return true;
        }
        let owner = folder.ancestors().find(|above| self.copied.contains(*above) || self.linked.contains(*above));
        owner.is_some_and(|owner| self.copied.contains(owner))
            && (self.with_code.contains(folder) || is_small_data(&self.root.join(folder)))
    }

    /// Paths that cover the workspace but for its secrets, which code in a linked folder could otherwise find.
    pub fn readable(&self, path: &Utf8Path) -> Vec<Utf8PathBuf> {
        let absolute = below(&self.root, path);
        if !self.secrets.iter().any(|secret| secret.starts_with(path)) {
            return vec![absolute];
        }
        let entries = absolute.read_dir_utf8().into_iter().flatten().flatten();
        let entries = entries.filter(|entry| !entry.path().is_symlink());
        entries.flat_map(|entry| self.readable(&path.join(entry.file_name()))).collect()
    }
}

fn is_small_data(folder: &Utf8Path) -> bool {
    let is_environment = ["pyvenv.cfg", "conda-meta"].iter().any(|marker| folder.join(marker).exists());
    !is_environment && ignore::WalkBuilder::new(folder).standard_filters(false).build().nth(MAX_DATA_ENTRIES).is_none()
}

/// The other packages to copy. Node follows links, so one that is linked would import the original. Python does not.
fn siblings(workspace: &Workspace, target: &Package, framework: Framework) -> BTreeSet<Utf8PathBuf> {
    let is_relevant =
        |package: &&Package| package.language == Language::JavaScript && target.language == package.language;
    let packages: Vec<_> = workspace.packages.iter().filter(is_relevant).collect();
    let mut needs = Vec::new();
    for package in &packages {
        let manifest = node::manifest(&workspace.root.join(&package.dir));
        let declared: HashSet<_> = node::declared(&manifest).collect();
        let needed = packages.iter().filter(|other| declared.contains(other.name.as_str()));
        needs.extend(needed.map(|other| (package.dir.as_path(), other.dir.as_path())));
    }
    let needed = closure(&target.dir, needs.iter().copied());
    let mut room = MAX_SIBLING_FILES;
    let mut fits = |folder: &Utf8Path| {
        let size = workspace.files.iter().filter(|file| file.path.starts_with(folder)).count();
        room.checked_sub(size).map(|left| room = left).is_some()
    };
    let dependents = closure(&target.dir, needs.iter().map(|&(from, to)| (to, from)));
    // In a DOM environment, vitest refuses a program's own import of a file outside the copy.
    let direct = needs.iter().filter(|(from, _)| *from == target.dir && framework == Framework::Vitest);
    let siblings = direct.map(|&(_, to)| to).chain(dependents.iter().copied()).unique();
    let is_essential = |folder: &Utf8Path| needed.contains(folder) && dependents.contains(folder);
    siblings
        .filter(|folder| !target.dir.starts_with(folder) && (is_essential(folder) || fits(folder)))
        .map(Into::into)
        .collect()
}

fn closure<'p>(
    start: &'p Utf8Path,
    edges: impl Iterator<Item = (&'p Utf8Path, &'p Utf8Path)> + Clone,
) -> BTreeSet<&'p Utf8Path> {
    let (mut reached, mut queue) = (BTreeSet::from([start]), vec![start]);
    while let Some(next) = queue.pop() {
        queue.extend(edges.clone().filter(|&(from, to)| from == next && reached.insert(to)).map(|(_, to)| to));
    }
    reached
}
