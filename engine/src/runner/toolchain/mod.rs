//! Where a package's interpreter, runner and dependencies are installed.

pub mod node;
pub mod python;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

/// All paths are absolute.
#[derive(Default)]
pub(super) struct Toolchain {
    pub interpreter: Utf8PathBuf,
    /// The interpreter's arguments that start the runner.
    pub entry: Vec<String>,
    /// The runner's major and minor version.
    pub version: (u32, u32),
    /// What the interpreter reads, wherever that lies.
    pub readable: Vec<Utf8PathBuf>,
    /// JavaScript: the `node_modules` folders that the package sees, nearest first.
    pub module_folders: Vec<Utf8PathBuf>,
    /// Python: the installed modules and distributions.
    pub modules: BTreeSet<String>,
    /// Python: the folders on `sys.path` that are no part of the installation.
    pub search_path: Vec<Utf8PathBuf>,
    /// Python: the dependencies were installed without bytecode, as uv does.
    pub lacks_bytecode: bool,
}

impl Toolchain {
    pub fn has(&self, dependency: &str) -> bool {
        self.modules.contains(dependency)
            || self.modules.contains(&distribution_key(dependency))
            || self.package_folder(dependency).is_some()
    }

    pub fn package_folder(&self, name: &str) -> Option<Utf8PathBuf> {
        self.module_folders.iter().map(|folder| folder.join(name)).find(|folder| folder.join("package.json").is_file())
    }
}

/// Python's installers take `Foo.bar` and `foo-bar` for one name.
pub(super) fn distribution_key(name: &str) -> String {
    name.to_lowercase().replace(['-', '.'], "_")
}

pub(super) fn parse_version(text: &str) -> (u32, u32) {
    let mut numbers = text.split('.').map(|part| part.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}

/// `folder` and those above it, up to `root`.
pub(super) fn up_to<'p>(root: &'p Utf8Path, folder: &'p Utf8Path) -> impl Iterator<Item = &'p Utf8Path> {
    folder.ancestors().take_while(move |above| above.starts_with(root))
}

/// Unlike `join`, adds no trailing slash for an empty path.
pub(super) fn below(root: &Utf8Path, relative: &Utf8Path) -> Utf8PathBuf {
    root.components().chain(relative.components()).collect()
}

pub(super) fn on_path(program: &str) -> Option<Utf8PathBuf> {
    which::which(program).ok()?.try_into().ok()
}
