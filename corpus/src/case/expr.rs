//! The expressions of a case.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Few, Provider, Symbol};

/// How the name of a symbol begins that stands for a member of a class of tests.
pub(crate) const INHERITED: &str = "self.";

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    /// `null` or `None`.
    Null,
    Undefined,
    Bool(bool),
    Int(i64),
    /// In JavaScript, only a number that is no safe integer (and `-0`).
    Float(Float),
    /// Decimal digits: a JavaScript `BigInt`, or a Python `int` past 64 bits.
    BigInt(String),
    Text(String),
    /// The code points of a string with a lone surrogate.
    IllFormedText(Vec<u32>),
    Bytes(Vec<u8>),
    Seq(SeqKind, Vec<Expr>),
    /// An object literal or a `dict`.
    Map(Vec<(Expr, Expr)>),
    /// A name that an earlier step bound.
    Var(String),
    Symbol(Arc<Symbol>),
    Member(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Arg>),
    /// JavaScript's `new`. Python constructs with a `Call`, and prints this as one.
    New(Box<Expr>, Vec<Arg>),
    Await(Box<Expr>),
    /// `...x` or `*x`, as an argument or in a list. As a key of a JavaScript object, it stands for the whole entry.
    Spread(Box<Expr>),
    /// A function whose body is one expression, in which its parameters are plain text.
    Lambda {
        params: Vec<String>,
        body: Box<Expr>,
        is_async: bool,
    },
    /// Syntax that is carried as text, with its free names and literals lifted out. Lines after the first are
    /// indented as if the first began at the margin. `atomic` code needs no brackets before `.x` or `(…)`.
    Code {
        pieces: Vec<Piece>,
        atomic: bool,
    },
    /// Only in a pattern's skeleton.
    Hole(Hole),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SeqKind {
    List,
    Tuple,
    /// `{…}` or `set()` in Python, `new Set([…])` in JavaScript.
    Set,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arg {
    /// Python's `name=`.
    pub keyword: Option<String>,
    pub value: Expr,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Piece {
    Text(String),
    Expr(Expr),
    /// TypeScript that only the type checker reads (`: Order`, `as const`); always `Code`. Left out of JavaScript.
    Types(Expr),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Hole {
    /// The function or class under test, as a callee.
    Subject,
    /// The n-th distinct method called on an instance of the subject, as a callee.
    Method(Box<Expr>, u8),
    /// The n-th distinct field read from the subject's instance or result.
    Field(Box<Expr>, u8),
    /// The n-th input of the skeleton.
    Input(u8, ValueKind),
    /// An expected value, to be observed.
    Observed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ValueKind {
    Nothing,
    Boolean,
    Number,
    Text,
    List,
    Object,
    Function,
    /// Built by code: a constructor, a factory or a fixture.
    Recipe,
}

/// A float that equals itself bit for bit, so that cases can be hashed.
#[derive(Debug, Clone, Copy)]
pub struct Float(pub f64);

/// As text, since JSON has no infinity and its readers may round.
impl Serialize for Float {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:?}", self.0))
    }
}

impl<'de> Deserialize<'de> for Float {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Float {}

impl Hash for Float {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl From<Expr> for Arg {
    fn from(value: Expr) -> Self {
        Self { keyword: None, value }
    }
}

impl From<Symbol> for Expr {
    fn from(symbol: Symbol) -> Self {
        Self::Symbol(Arc::new(symbol))
    }
}

/// Writes `each_child` and `each_child_mut` from one list of each variant's children.
macro_rules! child_visitor {
    ($name:ident, $iter:ident $(, $mutable:tt)?) => {
        /// Visits the expressions directly inside this one, in the order of their text.
        fn $name<'a>(&'a $($mutable)? self, mut visit: impl FnMut(&'a $($mutable)? Expr)) {
            match self {
                Self::Seq(_, items) => items.$iter().for_each(visit),
                Self::Map(entries) => entries.$iter().flat_map(|(key, value)| [key, value]).for_each(visit),
                Self::Member(inner, _)
                | Self::Await(inner)
                | Self::Spread(inner)
                | Self::Lambda { body: inner, .. }
                | Self::Hole(Hole::Method(inner, _) | Hole::Field(inner, _)) => visit(inner),
                Self::Index(object, index) => {
                    visit(object);
                    visit(index);
                }
                Self::Call(callee, args) | Self::New(callee, args) => {
                    visit(callee);
                    args.$iter().for_each(|arg| visit(&$($mutable)? arg.value));
                }
                Self::Code { pieces, .. } => {
                    for piece in pieces {
                        if let Piece::Expr(inner) | Piece::Types(inner) = piece {
                            visit(inner);
                        }
                    }
                }
                _ => {}
            }
        }
    };
}

impl Expr {
    child_visitor!(each_child, iter);
    child_visitor!(each_child_mut, iter_mut, mut);

    /// The expressions directly inside this one, in the order of their text.
    pub fn children(&self) -> Few<&Expr> {
        let mut children = Few::new();
        self.each_child(|child| children.push(child));
        children
    }

    pub fn children_mut(&mut self) -> Few<&mut Expr> {
        let mut children = Few::new();
        self.each_child_mut(|child| children.push(child));
        children
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn var(name: impl Into<String>) -> Self {
        Self::Var(name.into())
    }

    pub fn global(name: impl Into<String>) -> Self {
        Symbol { name: name.into(), provider: Provider::Global }.into()
    }

    /// A name or other text that needs no brackets, such as a function's own parameter.
    pub fn verbatim(text: impl Into<String>) -> Self {
        Self::Code { pieces: vec![Piece::Text(text.into())], atomic: true }
    }

    pub fn list(items: Vec<Expr>) -> Self {
        Self::Seq(SeqKind::List, items)
    }

    pub fn member(self, name: impl Into<String>) -> Self {
        Self::Member(Box::new(self), name.into())
    }

    pub fn index(self, key: Expr) -> Self {
        Self::Index(Box::new(self), Box::new(key))
    }

    pub fn call(self, args: impl IntoIterator<Item = Expr>) -> Self {
        Self::Call(Box::new(self), args.into_iter().map(Arg::from).collect())
    }

    pub fn construct(self, args: impl IntoIterator<Item = Expr>) -> Self {
        Self::New(Box::new(self), args.into_iter().map(Arg::from).collect())
    }

    pub fn awaited(self) -> Self {
        Self::Await(Box::new(self))
    }

    /// Visits this expression and all inside it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.each_child(|child| child.walk(visit));
    }

    /// Visits this expression and all inside it, children first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Expr)) {
        self.each_child_mut(|child| child.rewrite(change));
        change(self);
    }

    pub fn any(&self, holds: &impl Fn(&Expr) -> bool) -> bool {
        let mut found = holds(self);
        self.each_child(|child| found = found || child.any(holds));
        found
    }

    /// Whether it uses a member that a class of tests takes from another file, which no test of ours can have.
    pub fn inherits(&self) -> bool {
        self.any(&|expr| matches!(expr, Self::Symbol(symbol) if symbol.name.starts_with(INHERITED)))
    }

    pub fn uses(&self, variable: &str) -> bool {
        self.any(&|expr| matches!(expr, Self::Var(name) if name == variable))
    }

    /// The expression inside `x as T`, `x!` or `f<T>`; any other is itself.
    pub fn untyped(&self) -> &Expr {
        match self {
            Self::Code { pieces, .. } => match pieces.as_slice() {
                [Piece::Expr(inner), Piece::Types(_)] => inner.untyped(),
                _ => self,
            },
            _ => self,
        }
    }

    /// The expression inside `await` and type-only syntax.
    pub fn unawaited(&self) -> &Expr {
        match self.untyped() {
            Self::Await(inner) => inner.unawaited(),
            other => other,
        }
    }

    /// Where a chain of members, indexes and calls begins: `a` in `await a.b[0].c()`.
    pub fn root(&self) -> &Expr {
        match self.unawaited() {
            Self::Member(inner, _) | Self::Index(inner, _) | Self::Call(inner, _) => inner.root(),
            other => other,
        }
    }

    pub fn as_var(&self) -> Option<&str> {
        if let Self::Var(name) = self { Some(name) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The text of what [`Expr::verbatim`] made.
    pub fn as_verbatim(&self) -> Option<&str> {
        match self {
            Self::Code { pieces, atomic: true } if pieces.len() == 1 => {
                Some(self.opening_text()).filter(|text| !text.is_empty())
            }
            _ => None,
        }
    }

    /// The name of a variable or a symbol, or the last one in a chain of members.
    pub fn last_name(&self) -> Option<&str> {
        match self.untyped() {
            Self::Var(name) | Self::Member(_, name) => Some(name),
            Self::Symbol(symbol) => Some(&symbol.name),
            _ => None,
        }
    }

    /// Each use of a variable, in the order of the text.
    pub fn variables(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.walk(&mut |expr| names.extend(expr.as_var()));
        names
    }

    pub fn has_call(&self) -> bool {
        self.any(&|expr| matches!(expr, Self::Call(..) | Self::New(..) | Self::Await(_)))
    }

    /// How many expressions it is made of.
    pub fn size(&self) -> usize {
        let mut count = 0;
        self.walk(&mut |_| count += 1);
        count
    }

    /// The text with which `Code` begins; empty for anything else.
    pub fn opening_text(&self) -> &str {
        match self {
            Self::Code { pieces, .. } => match pieces.first() {
                Some(Piece::Text(text)) => text,
                _ => "",
            },
            _ => "",
        }
    }

    /// Whether this is a `Lambda`, or `Code` that opens as a function does.
    pub fn is_function(&self) -> bool {
        let Self::Code { pieces, atomic: false } = self else { return matches!(self, Self::Lambda { .. }) };
        if ["function", "async ", "lambda", "def "].iter().any(|word| self.opening_text().starts_with(word)) {
            return true;
        }
        // An arrow function: `=>` follows its parameters, outside all brackets.
        let texts = pieces.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None });
        let (mut depth, mut previous) = (0, ' ');
        texts.flat_map(|text| text.chars()).any(|c| {
            depth += i32::from(matches!(c, '(' | '[' | '{')) - i32::from(matches!(c, ')' | ']' | '}'));
            (std::mem::replace(&mut previous, c), c, depth) == ('=', '>', 0)
        })
    }

    pub fn kind(&self) -> ValueKind {
        match self {
            Self::Null | Self::Undefined => ValueKind::Nothing,
            Self::Bool(_) => ValueKind::Boolean,
            Self::Int(_) | Self::Float(_) | Self::BigInt(_) => ValueKind::Number,
            Self::Text(_) | Self::IllFormedText(_) | Self::Bytes(_) => ValueKind::Text,
            Self::Seq(..) => ValueKind::List,
            Self::Map(_) => ValueKind::Object,
            _ if self.is_function() => ValueKind::Function,
            Self::Hole(Hole::Input(_, kind)) => *kind,
            _ => ValueKind::Recipe,
        }
    }

    /// Whether this is data all the way down, with no name and no call.
    pub fn is_literal(&self) -> bool {
        !self.any(&|expr| matches!(expr.kind(), ValueKind::Function | ValueKind::Recipe))
    }
}
