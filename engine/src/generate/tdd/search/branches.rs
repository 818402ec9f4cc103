//! Splits the examples among a few conditions, where no one expression fits them all.
//!
//! Conditions could turn any examples into a table. So a branch must be simple and hold for two examples at least.
//! One may hold for a single example, and so may any whose result the behaviour names.

use std::collections::HashMap;

use itertools::Itertools;
use precedent_corpus::case::Expr;

use super::bank::{Bank, Term};
use super::value::Value;
use super::{Branch, Problem, Rows};
use crate::generate::tdd::example::Expected;

const MAX_CONDITIONS: usize = 300;
const MAX_CONDITION_COST: u32 = 11;
const MAX_RESULT_COST: u32 = 7;
const MAX_BRANCHES: usize = 5;
const MAX_STATES: usize = 20_000;
const BRANCH_COST: u32 = 2;

struct Condition<'b> {
    term: &'b Term,
    holds: Rows,
    fails: Rows,
}

struct Answer {
    code: String,
    cost: u32,
    fits: Rows,
    is_named: bool,
}

/// Its cost, and for each branch a condition and an answer.
type Split = (u32, Vec<(Option<usize>, usize)>);

struct Splitter<'b> {
    conditions: Vec<Condition<'b>>,
    /// Cheapest first.
    answers: Vec<Answer>,
    known: HashMap<(Rows, bool, usize), Option<Split>>,
}

pub fn rows_where(values: &[Value], holds: impl Fn(usize, &Value) -> bool) -> Rows {
    values.iter().enumerate().filter(|(row, value)| holds(*row, value)).fold(0, |rows, (row, _)| rows | 1 << row)
}

fn conditions<'b>(bank: &'b Bank) -> impl Iterator<Item = Condition<'b>> {
    let cheap = bank.terms.iter().take_while(|term| term.cost <= MAX_CONDITION_COST);
    cheap.filter(|term| term.ty == super::value::Base::Bool.one()).map(|term| Condition {
        term,
        holds: rows_where(&term.values, |_, value| value.bool() == Some(true)),
        fails: rows_where(&term.values, |_, value| value.is_fault()),
    })
}

/// For each error, the simplest condition that tells its examples from the rest. One that takes two gets two branches.
pub fn guards(problem: &Problem, bank: &Bank) -> Option<Vec<Branch>> {
    let mut open = rows_where(&problem.wanted, |row, _| problem.examples[row].returned().is_none());
    let mut found = Vec::new();
    while open != 0 {
        let error = &problem.examples[open.trailing_zeros() as usize].expected;
        let own = open & rows_where(&problem.wanted, |row, _| problem.examples[row].expected == *error);
        let live = open | problem.returning;
        let sound = conditions(bank).filter(|it| it.holds & own != 0 && (it.fails | it.holds & !own) & live == 0);
        let best = sound.min_by_key(|it| it.term.cost + MAX_RESULT_COST * (own & !it.holds).count_ones())?;
        found.push(Branch { condition: Some(bank.code(best.term)), expected: error.clone() });
        open &= !best.holds;
    }
    (found.len() <= MAX_BRANCHES).then_some(found)
}

pub fn split(problem: &Problem, bank: &Bank) -> Option<(u32, Vec<Branch>)> {
    let fits = |values: &[Value]| problem.returning & rows_where(values, |row, value| *value == problem.wanted[row]);
    let literals = problem.examples.iter().filter_map(|example| example.returned()).map(|literal| Answer {
        code: problem.printer.expr(literal),
        cost: 1,
        fits: fits(&vec![Value::of(literal); problem.wanted.len()]),
        is_named: problem.names(literal),
    });
    let cheap = bank.terms.iter().take_while(|term| term.cost <= MAX_RESULT_COST).filter(|term| term.reads != 0);
    let computed =
        cheap.map(|term| (term, fits(&term.values))).filter(|(_, fits)| *fits != 0).unique_by(|(_, fits)| *fits);
    let computed =
        computed.map(|(term, fits)| Answer { code: bank.code(term), cost: term.cost, fits, is_named: false });
    let mut splitter = Splitter {
        conditions: conditions(bank).unique_by(|it| (it.holds, it.fails)).take(MAX_CONDITIONS).collect(),
        answers: literals.chain(computed).collect(),
        known: HashMap::new(),
    };
    let found = (2..=MAX_BRANCHES).filter_map(|branches| splitter.best(problem.returning, true, branches));
    let (cost, chosen) = found.min_by_key(|(cost, _)| *cost)?;
    let branch = |(condition, answer): (Option<usize>, usize)| Branch {
        condition: condition.map(|at| bank.code(splitter.conditions[at].term)),
        expected: Expected::Returns(Expr::verbatim(&splitter.answers[answer].code)),
    };
    Some((cost, chosen.into_iter().map(branch).collect()))
}

impl Splitter<'_> {
    /// The cheapest answer for these rows, and whether a lone example is still allowed after it.
    fn answer(&self, rows: Rows, allows_lone: bool) -> Option<(usize, bool)> {
        let position = self.answers.iter().position(|answer| rows & !answer.fits == 0)?;
        let is_lone = rows.count_ones() == 1 && !self.answers[position].is_named;
        (allows_lone || !is_lone).then_some((position, allows_lone && !is_lone))
    }

    fn best(&mut self, rows: Rows, allows_lone: bool, branches: usize) -> Option<Split> {
        if let Some(known) = self.known.get(&(rows, allows_lone, branches)) {
            return known.clone();
        }
        let mut best = self.answer(rows, allows_lone).map(|(at, _)| (self.answers[at].cost, vec![(None, at)]));
        for at in 0..if branches > 1 && self.known.len() < MAX_STATES { self.conditions.len() } else { 0 } {
            let Condition { term, holds, fails } = self.conditions[at];
            let taken = rows & holds;
            let is_cheaper = |cost: u32| best.as_ref().is_none_or(|(least, _)| cost < *least);
            if taken == 0 || taken == rows || rows & fails != 0 || !is_cheaper(term.cost + BRANCH_COST) {
                continue;
            }
            let Some((answer, allows_lone)) = self.answer(taken, allows_lone) else { continue };
            let Some((cost, rest)) = self.best(rows & !taken, allows_lone, branches - 1) else { continue };
            let cost = cost + term.cost + self.answers[answer].cost + BRANCH_COST;
            if is_cheaper(cost) {
                best = Some((cost, [vec![(Some(at), answer)], rest].concat()));
            }
        }
        self.known.insert((rows, allows_lone, branches), best.clone());
        best
    }
}
