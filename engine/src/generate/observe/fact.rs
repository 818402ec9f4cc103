//! A fact: one assertion that a run bore out, and the way to tell whether another run does.

use precedent_corpus::case::{Check, Expr};

use super::literal::{are_equal, number};
use crate::runner::Value;

/// The members by which an assertion gets at a spy's calls.
pub const CALLS: &str = "calls args kwargs call_args call_args_list";

#[derive(Debug, Clone)]
pub struct Fact {
    pub actual: Expr,
    pub check: Check,
    /// What a probe must evaluate to judge it.
    pub probe: Expr,
    pub expected: Expected,
    pub role: Role,
    /// Low for a short fact that says much.
    pub cost: u32,
}

#[derive(Debug, Clone)]
pub enum Expected {
    Identical(Value),
    Equal(Value),
    /// Within this distance.
    Near(f64, f64),
    CalledWith(Vec<Value>),
    /// Equal to what another expression gives in the same run.
    Like(Expr),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// What the pattern looks at.
    Look,
    Result,
    /// Something that the action changed.
    Change,
    /// The action gave nothing.
    Nothing,
    /// Worth asserting only where it catches a fault.
    Aside,
}

impl Fact {
    /// It would hold of many a wrong value.
    pub fn is_weak(&self) -> bool {
        matches!(self.check, Check::InstanceOf(_) | Check::Length(Expr::Int(60..))) || self.role >= Role::Nothing
    }

    pub fn is_garbled(&self) -> bool {
        match &self.expected {
            Expected::Identical(value) | Expected::Equal(value) => value.is_garbled(),
            Expected::CalledWith(args) => args.iter().any(Value::is_garbled),
            Expected::Near(..) | Expected::Like(_) => false,
        }
    }

    /// Whether one of the others compares the whole of which this is about a part.
    pub fn is_implied_by(&self, others: &[&Self]) -> bool {
        let wholes = others.iter().filter(|whole| matches!(whole.check, Check::Equal(_) | Check::StrictEqual(_)));
        wholes.map(|whole| &whole.actual).any(|whole| {
            is_part(&self.actual, whole) || (self.actual == *whole && matches!(self.check, Check::Length(_)))
        })
    }

    pub fn probes(&self) -> impl Iterator<Item = &Expr> {
        std::iter::once(&self.probe).chain(if let Expected::Like(other) = &self.expected { Some(other) } else { None })
    }

    /// Takes as many values as it has probes.
    pub fn holds<'v>(&self, values: &mut impl Iterator<Item = &'v Value>, is_python: bool) -> bool {
        let Some(value) = values.next() else { return false };
        match (&self.expected, value) {
            (Expected::Identical(expected), _) => expected == value,
            (Expected::Equal(expected), _) => are_equal(expected, value, is_python),
            (Expected::Near(expected, within), _) => {
                number(value).is_some_and(|number| (number - expected).abs() < *within)
            }
            (Expected::CalledWith(expected), Value::Spy { calls, .. }) => calls.iter().any(|args| {
                args.len() == expected.len()
                    && expected.iter().zip(args).all(|(expected, arg)| are_equal(expected, arg, is_python))
            }),
            (Expected::Like(_), _) => {
                values.next().is_some_and(|other| *value != Value::Unavailable && are_equal(other, value, is_python))
            }
            _ => false,
        }
    }
}

fn is_part(part: &Expr, whole: &Expr) -> bool {
    matches!(part, Expr::Member(outer, _) | Expr::Index(outer, _) if **outer == *whole || is_part(outer, whole))
}
