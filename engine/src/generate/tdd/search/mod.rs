//! Finds the simplest implementation that fits some examples. It computes in Rust; the real runner has the last word.

mod bank;
mod branches;
mod operations;
mod seeds;
mod spell;
mod value;

use bank::Bank;
use itertools::Itertools;
use operations::Operation;
use precedent_corpus::Language;
use precedent_corpus::case::Expr;
use precedent_corpus::case::print::Printer;
use precedent_corpus::mine::words;
pub use spell::fill;
use value::Value;

use super::example::{Example, Expected};
use crate::Result;
use crate::sandbox::check_interrupt;

/// How many values the search may compute.
const FUEL: usize = 4_000_000;
const MAX_COST: u32 = 24;
const MAX_PARAMS: usize = 16;
/// What it costs an expression to ignore a parameter.
const IGNORING_COST: u32 = 4;
/// Conditions up to this cost are looked at, however soon the results are explained.
const GUARD_COST: u32 = 7;

/// A bit for each example.
type Rows = u64;

/// The first branch whose condition holds decides. The last has none.
pub struct Branch {
    pub condition: Option<String>,
    pub expected: Expected,
}

struct Problem<'a> {
    examples: &'a [Example],
    params: &'a [String],
    /// The titles of the tests.
    behavior: String,
    /// Those of the titles, and of the function's name.
    words: Vec<String>,
    printer: &'a Printer,
    /// Each example's result; a fault where it throws.
    wanted: Vec<Value>,
    returning: Rows,
}

/// Each example has an argument for each parameter. Past the first 64 they are left to the runner.
pub fn solve(examples: &[Example], params: &[String], printer: &Printer) -> Result<Option<Vec<Branch>>> {
    let examples = &examples[..examples.len().min(Rows::BITS as usize)];
    let behavior = examples.iter().map(|example| &example.title).unique().join(". ");
    let wanted = examples.iter().map(|example| example.returned().map_or(Value::Fault, Value::of)).collect_vec();
    let returning = branches::rows_where(&wanted, |_, value| !value.is_fault());
    let words = [&behavior, &examples[0].function].into_iter().flat_map(|text| words(text)).collect();
    let problem = Problem { examples, params, behavior, words, printer, wanted, returning };
    let only = |expected: &Expected| vec![Branch { condition: None, expected: expected.clone() }];
    let is_constant = examples.iter().map(|example| &example.expected).all_equal();
    if params.len() > MAX_PARAMS || params.is_empty() || (is_constant && (returning == 0 || examples.len() > 1)) {
        return Ok(is_constant.then(|| only(&examples[0].expected)));
    }

    let mut bank = Bank::new(&problem, problem.seeds(), FUEL);
    let has_errors = returning.count_ones() as usize != examples.len();
    let mut best: Option<(u32, usize)> = None;
    let is_done = |bank: &Bank, best: Option<(u32, usize)>| {
        best.is_some_and(|(score, _)| bank.cost >= score && (!has_errors || bank.cost >= GUARD_COST))
    };
    while bank.cost < MAX_COST && !bank.is_spent() && !is_done(&bank, best) {
        check_interrupt()?;
        for id in bank.grow() {
            let term = &bank.terms[id];
            if term.values.iter().zip(&problem.wanted).all(|(value, wanted)| wanted.is_fault() || value == wanted) {
                let score = term.cost + IGNORING_COST * (params.len() as u32 - term.reads.count_ones());
                best = best.into_iter().chain([(score, id)]).min();
            }
        }
    }
    let whole = best.map(|(score, id)| (score, only(&Expected::Returns(Expr::verbatim(bank.code(&bank.terms[id]))))));
    let lone = (examples.len() == 1).then(|| (GUARD_COST, only(&examples[0].expected)));
    let split = branches::split(&problem, &bank).filter(|(_, split)| split.len() > 1 || returning.count_ones() > 1);
    let body = whole.into_iter().chain(split).chain(lone).min_by_key(|(score, _)| *score);
    Ok(branches::guards(&problem, &bank).zip(body).map(|(guards, (_, body))| guards.into_iter().chain(body).collect()))
}

impl Problem<'_> {
    fn is_python(&self) -> bool {
        self.printer.language == Language::Python
    }

    fn has_cue(&self, cues: &str) -> bool {
        cues.split(' ').any(|cue| self.words.iter().any(|word| word.starts_with(cue)))
    }

    fn cost_of(&self, operation: &Operation) -> u32 {
        if self.has_cue(operation.cues) { 1 } else { operation.cost }
    }

    /// Whether the behaviour has this result as a word of its own.
    fn names(&self, result: &Expr) -> bool {
        let spelled = result.as_text().map_or_else(|| self.printer.expr(result), String::from);
        self.behavior.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| word.eq_ignore_ascii_case(&spelled))
    }

    fn spell(&self, operation: &Operation, args: &[&str]) -> String {
        let spelling = operation.spellings[usize::from(self.is_python())];
        fill(&spelling.replace('\'', &self.printer.quote.to_string()), args)
    }
}
