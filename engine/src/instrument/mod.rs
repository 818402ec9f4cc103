//! The one rewriter: adds counters, loop fuel, logs of compared values and switchable mutants to a copy of a module.

use precedent_corpus::syntax::Syntax;

/// An index into `Instrumented::sites`.
pub type SiteId = u32;

pub struct Instrumented {
    pub text: String,
    pub sites: Vec<Site>,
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
    },
    /// The two sides of `<`, `<=`, `>` or `>=` were equal.
    Boundary { when: Option<String> },
    /// A `throw`, `raise` or `assert` that fired.
    Raise,
    /// Reached whenever the original code here runs; switched on by its id.
    Mutant { original: String, replacement: String },
}

pub fn instrument(_syntax: &Syntax) -> Instrumented {
    todo!()
}

/// A script that creates `globalThis.__precedent` if it is missing. Each instrumented module carries it too.
pub const JAVASCRIPT_COUNTERS: &str = include_str!("../../runtime/javascript/counters.js");

/// The module `precedent_counters`, which each instrumented Python module imports.
pub const PYTHON_COUNTERS: &str = include_str!("../../runtime/python/precedent_counters.py");
