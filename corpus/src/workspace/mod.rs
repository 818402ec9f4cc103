//! Finds the workspace, its packages, their runners and their files.

mod discover;
mod machine_made;
mod role;
mod root;
mod walk;

use std::cmp::Ordering;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

pub use self::machine_made::is_machine_made;
pub use crate::language::javascript::test_paths::TestPaths;
pub(crate) use walk::Listing;

use crate::{Error, Language, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    Vitest,
    Jest,
    Mocha,
    Pytest,
}

impl Framework {
    pub const ALL: [Self; 4] = [Self::Vitest, Self::Jest, Self::Mocha, Self::Pytest];

    pub fn name(self) -> &'static str {
        match self {
            Self::Vitest => "vitest",
            Self::Jest => "jest",
            Self::Mocha => "mocha",
            Self::Pytest => "pytest",
        }
    }

    pub fn language(self) -> Language {
        if self == Self::Pytest { Language::Python } else { Language::JavaScript }
    }
}

#[derive(Debug, Clone)]
pub struct Workspace {
    /// Absolute, with links resolved.
    pub root: Utf8PathBuf,
    pub packages: Vec<Package>,
    /// Every code file that git would not ignore, sorted by path.
    pub files: Vec<File>,
}

/// A folder with a manifest. One that holds both languages is two packages.
#[derive(Debug, Clone)]
pub struct Package {
    pub name: String,
    /// Empty for the root.
    pub dir: Utf8PathBuf,
    pub language: Language,
    pub framework: Framework,
    /// Where the team starts the runner: `dir`, or the folder above it that holds the runner's config.
    pub runner_dir: Utf8PathBuf,
    /// What `scripts.test` passes to the runner, without file names and without watch, coverage or reporter flags.
    pub runner_args: Vec<String>,
    /// What `scripts.test` sets in the environment.
    pub runner_env: Vec<(String, String)>,
    /// Python: the folders that belong on `sys.path`.
    pub import_roots: Vec<Utf8PathBuf>,
    /// JavaScript: `"type": "module"`.
    pub is_esm: bool,
    /// Why its manifest or runner config cannot be read. It stops only the work on this package.
    pub broken: Option<Error>,
}

impl Package {
    /// A package with nothing configured.
    pub fn new(root: &Utf8Path, dir: &Utf8Path, language: Language) -> Self {
        Self {
            name: dir.file_name().or(root.file_name()).unwrap_or("root").into(),
            dir: dir.into(),
            language,
            framework: if language == Language::Python { Framework::Pytest } else { Framework::Vitest },
            runner_dir: dir.into(),
            runner_args: Vec::new(),
            runner_env: Vec::new(),
            import_roots: Vec::new(),
            is_esm: false,
            broken: None,
        }
    }
}

/// What a package's configuration says about its files.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// Globs for the names of test files, beside the runners' own conventions.
    pub test_names: Vec<String>,
    /// Folders that the build writes, relative to the package.
    pub outputs: Vec<Utf8PathBuf>,
}

/// Removes the `.` and `..` of a relative path. `None` if it leaves the folder that it is relative to.
pub(crate) fn normalize(path: &Utf8Path) -> Option<Utf8PathBuf> {
    let mut plain = Utf8PathBuf::new();
    for component in path.components() {
        match component {
            Utf8Component::Normal(name) => plain.push(name),
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    Some(plain)
}

/// The order of `Utf8Path`, for paths with no `.` part and no spare slash, many times as fast.
pub(crate) fn path_order(left: &Utf8Path, right: &Utf8Path) -> Ordering {
    let (left, right) = (left.as_str().as_bytes(), right.as_str().as_bytes());
    let words = left.as_chunks::<8>().0.iter().zip(right.as_chunks::<8>().0);
    let skipped = 8 * words.take_while(|(left, right)| left == right).count();
    let shared =
        skipped + left[skipped..].iter().zip(&right[skipped..]).take_while(|(left, right)| left == right).count();
    let next = |path: &[u8]| path.get(shared).map(|&byte| if byte == b'/' { 0 } else { byte });
    next(left).cmp(&next(right))
}

#[derive(Debug, Clone)]
pub struct File {
    pub path: Utf8PathBuf,
    /// An index into `Workspace::packages`.
    pub package: usize,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Source,
    Test,
    /// Helpers, fixtures and set-up that serve the tests.
    Support,
    /// Neither learned from nor tested, for this reason: build output, a config, type declarations.
    Excluded(&'static str),
}

impl Workspace {
    /// The workspace around `start`, an absolute path.
    pub fn discover(start: &Utf8Path) -> Result<Self> {
        discover::workspace(start)
    }

    pub fn file(&self, path: &Utf8Path) -> Option<&File> {
        self.position(path).map(|found| &self.files[found])
    }

    pub(crate) fn position(&self, path: &Utf8Path) -> Option<usize> {
        self.files.binary_search_by(|file| path_order(&file.path, path)).ok()
    }

    pub fn package_of(&self, path: &Utf8Path) -> Option<&Package> {
        self.file(path).map(|file| &self.packages[file.package])
    }
}
