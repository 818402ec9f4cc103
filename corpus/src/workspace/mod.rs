//! Finds the workspace, its packages, their runners and their files.

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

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
    pub fn discover(_start: &Utf8Path) -> Result<Self> {
        todo!()
    }

    pub fn file(&self, path: &Utf8Path) -> Option<&File> {
        self.files.binary_search_by(|file| file.path.as_path().cmp(path)).ok().map(|found| &self.files[found])
    }

    pub fn package_of(&self, path: &Utf8Path) -> Option<&Package> {
        self.file(path).map(|file| &self.packages[file.package])
    }
}
