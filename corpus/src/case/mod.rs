//! The case: a small test program, in no particular language or framework.

mod expr;
pub(crate) mod layout;
pub mod print;
mod symbol;

pub(crate) use expr::INHERITED;
pub use expr::{Arg, Expr, Float, Hole, Piece, SeqKind, ValueKind};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
pub use symbol::{Item, ModuleRef, Provider, Symbol};

/// The parts of one step or expression, which seldom need the heap.
pub type Few<T> = SmallVec<[T; 4]>;

/// Steps that run in order. Each name is bound once, before it is used.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Case {
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    /// `reassigned` marks a variable that a later step or a callback assigns to. In Python, `value` may be
    /// the `Code` of a whole `def` or `class`, which spells its own name as a `Var`.
    Bind {
        name: String,
        value: Expr,
        reassigned: bool,
    },
    Assign {
        target: Expr,
        value: Expr,
    },
    Do(Expr),
    /// A statement that is carried as text, such as a loop. It binds nothing that a later step uses.
    Statement(Expr),
    Expect {
        actual: Expr,
        check: Check,
    },
}

/// What an assertion holds of its `actual`, whichever library phrased it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Check {
    /// `toBe`, `strictEqual`, `is`.
    Same(Expr),
    /// `toEqual`, `deepEqual`, `==`.
    Equal(Expr),
    /// `toStrictEqual`, `deepStrictEqual`.
    StrictEqual(Expr),
    /// `toMatchObject`.
    Matches(Expr),
    CloseTo(Expr),
    Length(Expr),
    Contains(Expr),
    InstanceOf(Expr),
    Truthy(bool),
    /// `actual` is the failing expression itself, with no function around it; awaited, for a rejection.
    Throws {
        class: Option<Expr>,
        message: Option<Expr>,
    },
    CalledTimes(Expr),
    CalledWith(Vec<Arg>),
    /// Any other matcher, or a negated one, by name: `not.toBe`, `toBeGreaterThan`, `!=`.
    Other {
        matcher: String,
        args: Vec<Expr>,
    },
}

/// A value, with the steps that build it. A plain literal has no steps.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Recipe {
    pub steps: Vec<Step>,
    pub value: Expr,
}

impl Case {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.steps.iter().flat_map(Step::exprs)
    }

    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.steps.iter_mut().flat_map(Step::exprs_mut)
    }
}

impl Recipe {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.steps.iter().flat_map(Step::exprs).chain([&self.value])
    }

    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.steps.iter_mut().flat_map(Step::exprs_mut).chain([&mut self.value])
    }
}

impl From<Expr> for Recipe {
    fn from(value: Expr) -> Self {
        Self { steps: Vec::new(), value }
    }
}

/// Writes `exprs` and `exprs_mut` from one list of a type's expressions.
macro_rules! expression_lists {
    ($name:ident, $iter:ident $(, $mutable:tt)?) => {
        impl Step {
            /// The step's outermost expressions.
            pub fn $name(&$($mutable)? self) -> Few<&$($mutable)? Expr> {
                match self {
                    Self::Bind { value, .. } | Self::Do(value) | Self::Statement(value) => smallvec![value],
                    Self::Assign { target, value } => smallvec![target, value],
                    Self::Expect { actual, check } => std::iter::once(actual).chain(check.$name()).collect(),
                }
            }
        }

        impl Check {
            /// The check's expected values.
            pub fn $name(&$($mutable)? self) -> Few<&$($mutable)? Expr> {
                match self {
                    Self::Same(expected)
                    | Self::Equal(expected)
                    | Self::StrictEqual(expected)
                    | Self::Matches(expected)
                    | Self::CloseTo(expected)
                    | Self::Length(expected)
                    | Self::Contains(expected)
                    | Self::InstanceOf(expected)
                    | Self::CalledTimes(expected) => smallvec![expected],
                    Self::Truthy(_) => Few::new(),
                    Self::Throws { class, message } => class.$iter().chain(message.$iter()).collect(),
                    Self::CalledWith(args) => args.$iter().map(|arg| &$($mutable)? arg.value).collect(),
                    Self::Other { args, .. } => args.$iter().collect(),
                }
            }
        }
    };
}
expression_lists!(exprs, iter);
expression_lists!(exprs_mut, iter_mut, mut);

impl Step {
    pub fn bind(name: impl Into<String>, value: Expr) -> Self {
        Self::Bind { name: name.into(), value, reassigned: false }
    }

    pub fn bound_name(&self) -> Option<&str> {
        match self {
            Self::Bind { name, .. } => Some(name),
            _ => None,
        }
    }

    /// Visits every expression in the step, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.exprs().into_iter().for_each(|expr| expr.walk(visit));
    }

    /// Visits every expression in the step, children first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Expr)) {
        self.exprs_mut().into_iter().for_each(|expr| expr.rewrite(change));
    }

    pub fn is_assertion(&self) -> bool {
        matches!(self, Self::Expect { .. })
    }

    /// Each use of a variable, in the order of the text.
    pub fn variables(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.walk(&mut |expr| names.extend(expr.as_var()));
        names
    }

    pub fn uses(&self, variable: &str) -> bool {
        self.exprs().into_iter().any(|expr| expr.uses(variable))
    }
}
