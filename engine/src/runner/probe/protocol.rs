//! What the engine asks of a probe, and what it hears back.

use camino::Utf8PathBuf;
use precedent_corpus::Language;
use precedent_corpus::case::Item;

use crate::instrument::SiteId;
use crate::runner::{ClassName, Value};
use crate::sandbox::Effect;

/// A case as text, with no TypeScript syntax. It runs in a scope of its own.
#[derive(Debug, Clone, Default)]
pub struct Program {
    pub imports: Vec<Import>,
    /// pytest fixtures, each bound to its name. In JavaScript, each is a new temporary folder.
    pub fixtures: Vec<String>,
    /// It uses `await`.
    pub is_async: bool,
    /// Statements, of one or more lines each, at the margin. The last is the action.
    pub steps: Vec<String>,
    /// Expressions to report just before the last step.
    pub before: Vec<String>,
    /// Expressions to report after the last step, even if it threw. What they run counts for no site.
    pub after: Vec<String>,
    pub detail: Detail,
    /// Switched on for the steps and the expressions alike.
    pub mutant: Option<SiteId>,
    /// Report what the instrumented code compared, was called with, and asked of the objects that `asking` wraps.
    pub is_traced: bool,
}

/// The function by which a traced program wraps an object: it takes a number and the object.
pub fn asking(language: Language) -> &'static str {
    if language == Language::Python { "_precedent_tracer.asking" } else { "__run.tracer.asking" }
}

/// One name of a program, as the test file would import it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Import {
    pub name: String,
    /// Relative to the test file, where it is relative.
    pub specifier: String,
    pub item: Item,
    /// The test file loads it with `require`.
    pub required: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Detail {
    /// Cheap: a value's kind and class, and those of its first few items and own fields. Runs no user code.
    #[default]
    Outline,
    /// Breadth first, to 5 levels, 24 items a collection and 400 values in all, with public getters and custom text.
    Full,
}

#[derive(Debug, Clone, Default)]
pub struct Observation {
    pub outcome: Outcome,
    /// The sites that the steps reached, sorted.
    pub sites: Vec<SiteId>,
    /// The sites that the last step reached, sorted.
    pub action_sites: Vec<SiteId>,
    /// One for each expression, `Value::Unavailable` where it threw. Empty if an earlier step failed.
    pub before: Vec<Value>,
    pub after: Vec<Value>,
    pub compared: Vec<Compared>,
    /// The first calls of each of the module's functions.
    pub calls: Vec<Call>,
    /// The members that were asked of a wrapped object, by its number, in the order of their first use.
    pub asked: Vec<(usize, String)>,
    /// What it did that an unconfined test must not. Such a program is never kept.
    pub effects: Vec<Effect>,
    pub touched: Vec<Touch>,
}

impl Observation {
    /// Whether it shows the marks of JavaScript that went on with a missing value.
    pub fn is_garbled(&self) -> bool {
        self.outcome.is_garbled() || self.after.iter().any(Value::is_garbled)
    }
}

impl Outcome {
    pub fn is_garbled(&self) -> bool {
        matches!(self, Self::Threw { error: Thrown { message: Some(message), .. }, .. } if super::value::is_garbled(message))
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Outcome {
    #[default]
    Completed,
    /// The step with this index threw.
    Threw { step: usize, error: Thrown },
    /// Its text, an import or a fixture was wrong, so it did not start.
    Invalid(String),
    /// It ran out of loop fuel or of stack.
    OutOfFuel,
    /// It waited or ran for too long, tried to exit, read standard input, left an error unhandled or killed the probe.
    Stopped(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Thrown {
    pub class: ClassName,
    /// `None` for a thrown value that is no error.
    pub message: Option<String>,
    /// The workspace's own code raised it on purpose, as opposed to the interpreter, a dependency or the case's text.
    pub deliberate: bool,
    /// It came from a `throw` or `raise` in the program's own text, such as a failing callback.
    pub injected: bool,
}

/// Two numbers or strings that the instrumented code compared, or of which it sought one in the other.
#[derive(Debug, Clone, PartialEq)]
pub struct Compared {
    pub left: Value,
    pub right: Value,
}

/// A function's entry, with its parameters as they stood then. A destructured one gives its parts.
#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub site: SiteId,
    pub params: Vec<(String, Value)>,
}

/// Something outside its arguments on which the program's outcome may depend.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Touch {
    /// Read by the workspace's own code, or by a standard helper for it.
    Env(String),
    /// It looked for or read a file in the home folder.
    Home,
    /// It looked for a path that is not in the temporary folder, and is missing or lies outside the workspace.
    ForeignPath(Utf8PathBuf),
    /// It asked for a file or a folder to be removed or moved.
    Removal,
    /// The workspace's code called this method of the console: `error` or `warn`.
    Console(&'static str),
    Clock,
    /// The clock that it read tells the date, and not only how much time passes.
    Date,
    Random,
    /// It left a thread running, or a timer that is due within a minute.
    Pending,
    /// It left only timers that are due later.
    Lingering,
}
