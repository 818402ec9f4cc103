//! The one rewriter: adds counters, loop fuel, logs of compared values and switchable mutants to a copy of a module.

mod edits;
mod javascript;
mod operator;
mod phrase;
mod python;
mod rebound;
mod rewrite;

use std::collections::BTreeMap;
use std::ops::Range;

pub(crate) use edits::Edits;
pub use javascript::record::watched_javascript;
pub(crate) use phrase::with_article;
use precedent_corpus::Language;
use precedent_corpus::syntax::Syntax;

/// An index into `Instrumented::sites`.
pub type SiteId = u32;

pub struct Instrumented {
    pub text: String,
    pub sites: Vec<Site>,
    /// What each mutant stands for, exactly. Its site only holds excerpts, for people.
    pub patches: BTreeMap<SiteId, Patch>,
}

/// A change to the original's text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Patch {
    pub range: Range<usize>,
    pub text: String,
}

/// A place that reports when a run reaches it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Site {
    pub kind: SiteKind,
    /// In the original, from 1.
    pub line: u32,
    /// It runs when the module is imported, not inside a function.
    pub at_import: bool,
}

impl Site {
    /// Whether a coverage tool would count it, as a function or a branch.
    pub fn is_counted(&self) -> bool {
        matches!(self.kind, SiteKind::Entry | SiteKind::Branch { counted: true, .. })
    }

    pub fn is_mutant(&self) -> bool {
        matches!(self.kind, SiteKind::Mutant { .. })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SiteKind {
    /// The module's first statement: the canary which proves that the runner loaded the copy.
    Loaded,
    /// A function's body began, be it a method, a closure or a callback.
    Entry,
    /// One way out of a decision. `counted` branches are those that Istanbul or coverage.py counts; the others only
    /// guide the search: each operand of a condition true and false, a `catch`, a loop's second turn, `?.`.
    Branch {
        counted: bool,
        /// What held, in plain words and in the present tense, if that is short and exactly true: "amount is below 0".
        when: Option<String>,
        /// The opposite way, where there are two. The true way has the lower id.
        other: Option<SiteId>,
    },
    /// The two sides of `<`, `<=`, `>` or `>=` were equal.
    Boundary { when: Option<String> },
    /// A `throw`, `raise` or `assert` that fired.
    Raise,
    /// Reached whenever the original code here runs; switched on by its id.
    Mutant { original: String, replacement: String },
}

/// With no mutant on, the copy behaves as the original, and its lines keep their numbers. Site 0 is `Loaded`. What
/// does not parse is copied as it is, and so is an expression nested more than 100 deep, or 20 in Python.
pub fn instrument(syntax: &Syntax) -> Instrumented {
    match syntax.language {
        Language::JavaScript => javascript::instrument(syntax),
        Language::Python => python::instrument(syntax),
    }
}

/// A script that creates `globalThis.__precedent` if it is missing. Each instrumented module carries it too.
pub const JAVASCRIPT_COUNTERS: &str = include_str!("../../runtime/javascript/counters.js");

/// The module `precedent_counters`, which each instrumented Python module imports.
pub const PYTHON_COUNTERS: &str = include_str!("../../runtime/python/precedent_counters.py");
