//! The miner: turns test files into examples, and examples into patterns.
//!
//! A language lowers a file to an `outline`. The rest is shared: `link` and `tidy` make each test a case that stands
//! alone, `subject` and `skeleton` abstract it, and `sample` keeps its values.

mod catalog;
pub(crate) mod code;
mod description;
mod docs;
mod file;
mod file_scope;
mod flow;
mod generated;
mod link;
mod naming;
pub(crate) mod outline;
mod pattern;
mod sample;
mod skeleton;
mod starter;
mod style;
mod subject;
mod suite;
mod table;
mod tidy;

use std::sync::LazyLock;

use camino::Utf8Path;
pub use description::{Description, words};
pub(crate) use docs::{DocTest, top_level_names};
pub use docs::{doc_examples, examples_in};
pub use generated::{GENERATED_END_MARK, GENERATED_MARK, generated_parts, without_generated};
pub use naming::name;
pub use pattern::{Pattern, PatternId, Place, patterns, patterns_where, structure};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};
pub use starter::starter;
pub(crate) use style::Habits;
pub use style::{Assertions, Escape, Route, Style};
pub use suite::{Example, Sample, SkippedTest, Suite, Symbols};

use crate::Result;
use crate::source::Sources;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    /// Read the tests only.
    Shallow,
    /// Also read what each tests, and the helpers that it needs.
    #[default]
    Deep,
}

/// Mines test and support files on all cores. The results are in the order of `paths`.
pub fn suites(sources: &Sources, paths: &[&Utf8Path], depth: Depth, on_file: &(dyn Fn() + Sync)) -> Vec<Result<Suite>> {
    let mine = |path: &&Utf8Path| {
        let (suite, mut read) = sources.with_reads(|| file::mine(sources, path, depth));
        read.retain(|file| file != path);
        on_file();
        suite.map(|suite| Suite { read, ..suite })
    };
    with_deep_stack(|| paths.par_iter().map(mine).collect())
}

/// Lowering recurses once a level, and the deepest syntax that is accepted outgrows a thread's usual stack.
fn with_deep_stack<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| ThreadPoolBuilder::new().stack_size(32 << 20).build().ok());
    match &*POOL {
        Some(pool) => pool.install(job),
        None => job(),
    }
}
