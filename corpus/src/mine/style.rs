//! House style: how a test file is written.

use serde::{Deserialize, Serialize};

/// One file's habits. `None` where the file does not show one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Style {
    pub quote: Option<char>,
    pub semicolons: Option<bool>,
    pub indent: Option<String>,
    /// `it` or `test`.
    pub test_word: Option<String>,
    /// `describe` or `suite`; `class` in Python; empty where tests stand at the top level.
    pub group_word: Option<String>,
    /// It imports `describe` and `it`, and does not take them as globals.
    pub imports_runner: Option<bool>,
    /// It loads modules with `require`.
    pub requires: Option<bool>,
    /// Its relative imports end in an extension: `js`, `ts`, or empty.
    pub import_extension: Option<String>,
    pub assertions: Option<Assertions>,
    /// The mark on its async tests: `asyncio`, `anyio`, `trio`, or empty where they need none.
    pub async_mark: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Assertions {
    /// vitest's and jest's `expect`.
    Expect,
    ChaiExpect,
    ChaiShould,
    ChaiAssert,
    NodeAssert,
    /// Python's `assert`.
    Statement,
    Unittest,
}

impl Style {
    /// For each habit, what most of the files that show it do.
    pub fn of_most<'a>(_files: impl IntoIterator<Item = &'a Style>) -> Self {
        todo!()
    }
}
