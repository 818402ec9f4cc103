//! Names that a case takes from outside itself, and where each comes from.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Symbol {
    /// The name in the test's text. For Python's `import os.path` it is `os`.
    pub name: String,
    pub provider: Provider,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Provider {
    /// The language or the runner has it: `Date`, `len`, or `vi` under `globals: true`.
    Global,
    Import {
        module: ModuleRef,
        item: Item,
        types_only: bool,
    },
    /// Declared at the top of a test file, from which it is copied: see `Suite::declarations`.
    Declared {
        file: Utf8PathBuf,
    },
    /// A pytest fixture from a `conftest.py` or a plugin.
    Fixture,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ModuleRef {
    /// As written in JavaScript; the absolute dotted name in Python.
    pub specifier: String,
    /// Set when it resolves to one of the workspace's own files.
    pub file: Option<Utf8PathBuf>,
}

/// Which part of a module a name stands for.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Item {
    /// `import { a }`, `const { a } = require(…)`, `from m import a`.
    Named(String),
    /// `import a from`.
    Default,
    /// `import * as a`, `const a = require(…)`, Python's `import m` and `import m as a`.
    Whole,
}
