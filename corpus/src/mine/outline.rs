//! A test file as a language lowers it. Every free name is still an `Expr::Var`: the linker says what each means.

use super::Style;
use crate::case::{Check, Expr, ModuleRef, Step};
use crate::hashed::HashSet;
use crate::source::Import;

/// In a table's `binds`, the row.
pub(crate) const ROW: &str = "row@";
/// In a fixture, the value that pytest's `params` or `indirect` hands it.
pub(crate) const FIXTURE_PARAMETER: &str = "request.param";

/// Built-in functions that only look at a value.
const INSPECTORS: &[&str] = &["hasattr", "isinstance", "issubclass", "len", "type"];

#[derive(Default)]
pub(crate) struct Outline {
    pub root: Group,
    pub style: Style,
    pub names: Names,
    /// The modules that the file replaces for all its tests.
    pub mocked: Vec<ModuleRef>,
}

/// What the file does with its names, wherever it does it.
#[derive(Default)]
pub(crate) struct Names {
    /// Assigned to by a step.
    pub assigned: HashSet<String>,
    /// Assigned to inside code that is carried as text.
    pub rewritten: HashSet<String>,
    /// Declared inside code that is carried as text, where they would hide a variable.
    pub inner: HashSet<String>,
}

/// The file itself, a `describe` or a class.
#[derive(Default, Clone)]
pub(crate) struct Group {
    pub title: String,
    pub skip: Option<String>,
    pub tables: Vec<Table>,
    pub statements: Vec<Statement>,
    /// The fixtures that all its tests ask for.
    pub requests: Vec<String>,
    /// The bodies that run before each test, in order.
    pub hooks: Vec<Vec<Statement>>,
    pub fixtures: Vec<Fixture>,
    pub tests: Vec<Test>,
    pub groups: Vec<Group>,
}

#[derive(Default, Clone)]
pub(crate) struct Test {
    pub title: String,
    pub line: u32,
    pub skip: Option<String>,
    pub tables: Vec<Table>,
    /// The fixtures that it asks for. A table's names may be among them.
    pub requests: Vec<String>,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub(crate) struct Fixture {
    pub name: String,
    pub requests: Vec<String>,
    pub parameters: Option<Expr>,
    pub body: Vec<Statement>,
    /// The error says why it cannot be written as steps.
    pub value: Result<Expr, String>,
}

#[derive(Clone)]
pub(crate) struct Table {
    pub rows: Expr,
    /// Each name, with its value in terms of [`ROW`].
    pub binds: Vec<(String, Expr)>,
    /// A row that is no list stands for a list of one, as in `it.each([1, 2])`.
    pub wraps_scalars: bool,
}

/// A name with a dot (`self.x`, `this.x`) is shared by a test and its hooks. One with `@` is a temporary.
#[derive(Clone)]
pub(crate) enum Statement {
    /// A name may be bound again. A `Bind` is `reassigned` if its declaration allows that.
    Step(Step),
    Import(Import),
    /// A function or a class.
    Define {
        name: String,
        code: Expr,
        is_hoisted: bool,
        inline: Option<Procedure>,
    },
    Type {
        name: String,
        code: Expr,
    },
    /// Carried as text, with the names that it binds for later statements.
    Compound {
        code: Expr,
        binds: Vec<String>,
    },
    /// A loop that asserts: a table if its rows can be told, or else `otherwise`.
    Loop {
        table: Table,
        body: Vec<Statement>,
        otherwise: Box<Statement>,
    },
    /// A name that a case cannot have, with the end of the sentence "it uses `name`, …".
    Unavailable {
        name: String,
        reason: &'static str,
    },
}

/// A helper that asserts or sets up, and returns nothing. Its body stands in for a call of it.
#[derive(Clone)]
pub(crate) struct Procedure {
    /// Each with its default.
    pub params: Vec<(String, Option<Expr>)>,
    pub body: Vec<Statement>,
}

impl From<Step> for Statement {
    fn from(step: Step) -> Self {
        Self::Step(step)
    }
}

impl Statement {
    pub fn declared_name(&self) -> Option<&str> {
        match self {
            Self::Step(step) => step.bound_name(),
            Self::Import(Import { name, .. })
            | Self::Define { name, .. }
            | Self::Type { name, .. }
            | Self::Unavailable { name, .. } => Some(name),
            Self::Compound { .. } | Self::Loop { .. } => None,
        }
    }

    pub fn asserts(&self) -> bool {
        matches!(self, Self::Step(Step::Expect { .. }) | Self::Loop { .. })
    }
}

impl Group {
    /// Each test, with the groups around it from the outermost.
    pub fn all_tests(&self) -> Vec<(Vec<&Group>, &Test)> {
        let mut found: Vec<_> = self.tests.iter().map(|test| (vec![self], test)).collect();
        for (mut groups, test) in self.groups.iter().flat_map(Group::all_tests) {
            groups.insert(0, self);
            found.push((groups, test));
        }
        found.sort_by_key(|(_, test)| test.line);
        found
    }
}

/// The names that code carried as text has declared around the place being lowered.
#[derive(Default)]
pub(crate) struct Scopes<'s> {
    pub open: Vec<&'s str>,
    pub names: Names,
}

impl<'s> Scopes<'s> {
    pub fn declare(&mut self, names: impl IntoIterator<Item = &'s str>) {
        for name in names {
            if !self.names.inner.contains(name) {
                self.names.inner.insert(name.into());
            }
            self.open.push(name);
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.open.contains(&name)
    }

    pub fn name(&self, name: &str) -> Expr {
        if self.has(name) { Expr::verbatim(name) } else { Expr::var(name) }
    }
}

/// What is left of assertions that cannot be steps: the calls that they make, unless those are meant to fail.
pub(crate) fn effects_of(assertions: Vec<Step>) -> Option<Expr> {
    let acts = |expr: &Expr| match expr {
        Expr::Call(callee, _) => !callee.as_var().is_some_and(|name| INSPECTORS.contains(&name)),
        _ => matches!(expr, Expr::New(..) | Expr::Await(_)),
    };
    assertions.into_iter().find_map(|step| match step {
        Step::Expect { check: Check::Throws { .. }, .. } => None,
        Step::Expect { actual, .. } => actual.any(&acts).then_some(actual),
        _ => None,
    })
}
