//! What the search starts from: parameters, constants that the behaviour or the examples suggest, and loops.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Float};

use super::Problem;
use super::bank::{Bank, Form, Term, type_of};
use super::operations::LOOPS;
use super::value::{Ty, Value};

/// Words, and the numbers that they stand for.
const NUMBER_WORDS: [(&str, f64); 9] = [
    ("one", 1.0),
    ("two doubl twice half halv", 2.0),
    ("three tripl cube third", 3.0),
    ("four quarter", 4.0),
    ("five", 5.0),
    ("week", 7.0),
    ("day", 24.0),
    ("minute hour", 60.0),
    ("percent cent", 100.0),
];
/// The bit in `Term::reads` of a loop's item.
const ITEM: u32 = 1 << 31;
const MAX_LIST_COST: u32 = 4;
const MAX_LISTS: usize = 6;
const MAX_BODY_COST: u32 = 7;
const BODY_FUEL: usize = 150_000;

fn number(value: f64) -> Expr {
    if value.fract() == 0.0 { Expr::Int(value as i64) } else { Expr::Float(Float(value)) }
}

impl Problem<'_> {
    pub(super) fn seeds(&self) -> Vec<Term> {
        let column = |at: usize| self.examples.iter().map(|example| Value::of(&example.args[at])).collect();
        let params = (0..self.params.len()).flat_map(|at| self.variable(&self.params[at], 1 << at, column(at)));
        let constant = |(literal, cost): (Expr, u32)| {
            let values: Box<[Value]> = vec![Value::of(&literal); self.examples.len()].into();
            Term { form: Form::Code(self.printer.expr(&literal)), ty: Ty::of(&values), cost, reads: 0, values }
        };
        let mut seeds = params.chain(self.constants().into_iter().map(constant)).collect_vec();
        seeds.extend(self.loops(&seeds));
        seeds
    }

    /// A name, and the fields of what it holds.
    fn variable(&self, name: &str, reads: u32, values: Box<[Value]>) -> Vec<Term> {
        let term =
            |code, values: Box<[Value]>| Term { form: Form::Code(code), ty: Ty::of(&values), cost: 1, reads, values };
        let field = |key: &str| {
            let read = |value: &Value| value.fields().find(|(own, _)| *own == key).map(|(_, field)| Value::of(field));
            let is_member = !self.is_python() && crate::generate::names::is_identifier(key);
            let access = if is_member { Expr::var(name).member(key) } else { Expr::var(name).index(Expr::text(key)) };
            term(self.printer.expr(&access), values.iter().map(|value| read(value).unwrap_or(Value::Fault)).collect())
        };
        let fields = values.iter().flat_map(Value::fields).map(|(key, _)| key).unique().map(field).collect_vec();
        [vec![term(name.into(), values)], fields].concat()
    }

    /// Each with its cost. An example's own result is none of them, or the search would only repeat the examples.
    fn constants(&self) -> Vec<(Expr, u32)> {
        let stated = self.behavior.split(|c: char| !c.is_ascii_digit() && c != '.');
        let stated = stated.filter_map(|digits| digits.trim_matches('.').parse().ok()).filter(|n: &f64| *n < 1e15);
        let worded = NUMBER_WORDS.iter().filter(|(cues, _)| self.has_cue(cues)).map(|&(_, value)| value);
        let mut found = stated.chain(worded).chain([0.0]).map(|value| (number(value), 1)).collect_vec();
        found.extend([(1.0, 2), (2.0, 2), (10.0, 4), (100.0, 4)].map(|(value, cost)| (number(value), cost)));
        found.extend(self.fitted().into_iter().map(|value| (number(value), 3)));

        let quoted = ['"', '\''].into_iter().flat_map(|mark| self.behavior.split(mark).skip(1).step_by(2));
        let vowels = self.has_cue("vowel consonant").then_some(["aeiouAEIOU", "aeiou"]).into_iter().flatten();
        found.extend(quoted.chain(vowels).map(|text| (Expr::text(text), 1)));
        let outputs = self.examples.iter().filter_map(|example| example.returned()?.as_text()).collect_vec();
        let inputs = self.examples.iter().flat_map(|example| &example.args).filter_map(Expr::as_text).collect_vec();
        if !(outputs.is_empty() && inputs.is_empty()) {
            let runs = inputs.iter().chain(&outputs).flat_map(|text| text.split(char::is_alphanumeric));
            let marks = runs.counts().into_iter().sorted_by_key(|&(run, count)| (std::cmp::Reverse(count), run));
            let texts =
                ["".to_owned()].into_iter().chain(marks.map(|(run, _)| run.into()).take(5)).chain(affixes(&outputs));
            found.extend(texts.chain(self.has_cue("zero").then(|| "0".into())).map(|text| (Expr::Text(text), 2)));
        }
        found.into_iter().unique_by(|(literal, _)| literal.clone()).collect()
    }

    /// The slope and the offset of a line through all results, and the values at which a result of few kinds changes.
    fn fitted(&self) -> Vec<f64> {
        let mut found = Vec::new();
        for at in 0..self.params.len() {
            let rows = self.examples.iter().filter_map(|it| Some((Value::of(&it.args[at]).number()?, it.returned()?)));
            let rows = rows.sorted_by(|left, right| left.0.total_cmp(&right.0)).collect_vec();
            let points = rows.iter().filter_map(|(x, y)| Some((*x, Value::of(y).number()?))).collect_vec();
            if let [(x0, y0), _, .., (x1, y1)] = points[..] {
                let tidy = |value: f64| (value * 1e6).round() / 1e6;
                let slope = tidy((y1 - y0) / (x1 - x0));
                let offset = tidy(y0 - slope * x0);
                if points.iter().all(|(x, y)| tidy(slope * x + offset) == *y) {
                    found.extend([slope, offset.abs()]);
                }
            }
            let runs = rows.chunk_by(|left, right| left.1 == right.1).collect_vec();
            if runs.len() < rows.len() {
                let edges =
                    runs.iter().tuple_windows().flat_map(|(below, above)| [above[0].0, below[below.len() - 1].0]);
                found.extend(edges.sorted_by_key(|edge| edge % 5.0 != 0.0).take(8));
            }
        }
        found
    }

    /// `map`, `filter`, `every` and `some` over the plainest lists, with bodies from a search of their own.
    fn loops(&self, seeds: &[Term]) -> Vec<Term> {
        let mut outer = Bank::new(self, seeds.into(), BODY_FUEL);
        (0..MAX_LIST_COST).for_each(|_| _ = outer.grow());
        let item = ["item", "element", "each"].into_iter().find(|name| !self.params.iter().any(|own| own == name));
        let (item, mut found) = (item.unwrap_or("item_"), Vec::new());
        for list in outer.terms.iter().filter(|term| term.ty.is_list).take(MAX_LISTS) {
            let lists = list.values.iter().map(|value| value.list().unwrap_or_default()).collect_vec();
            // The body has a row for each item of each example.
            let repeated = |seed: &Term| {
                let values = seed.values.iter().zip(&lists).flat_map(|(value, items)| vec![value.clone(); items.len()]);
                Term { values: values.collect(), ..seed.clone() }
            };
            let inner = self.variable(item, ITEM, lists.concat().into()).into_iter();
            let around = seeds.iter().filter(|seed| !seed.ty.is_list || seed.reads != list.reads).map(repeated);
            let mut bodies = Bank::new(self, inner.chain(around).collect(), BODY_FUEL);
            (0..MAX_BODY_COST).for_each(|_| _ = bodies.grow());
            let source = outer.code(list);
            for body in bodies.terms.iter().filter(|body| body.reads & ITEM != 0) {
                for operation in LOOPS {
                    let types = operation.types.chars().map(|letter| type_of(letter, list.ty.base)).collect_vec();
                    if types[0] != body.ty {
                        continue;
                    }
                    let mut results = body.values.iter().cloned();
                    let value = |whole: &Value| {
                        let own: std::rc::Rc<[_]> = results.by_ref().take(whole.list()?.len()).collect();
                        (!own.iter().any(Value::is_fault)).then(|| (operation.apply)(&[whole, &Value::List(own)]))?
                    };
                    found.push(Term {
                        values: list.values.iter().map(value).map(|value| value.unwrap_or(Value::Fault)).collect(),
                        form: Form::Code(self.spell(operation, &[&source, item, &bodies.code(body)])),
                        ty: types[1],
                        cost: list.cost + body.cost + self.cost_of(operation) - 1,
                        reads: (list.reads | body.reads) & !ITEM,
                    });
                }
            }
        }
        found
    }
}

/// What all of several different texts begin with, and end with.
fn affixes(texts: &[&str]) -> Vec<String> {
    let Some(first) = texts.first().filter(|_| !texts.iter().all_equal()) else { return Vec::new() };
    let cuts = || (0..=first.len()).filter(|&cut| first.is_char_boundary(cut));
    let prefix = cuts().map(|cut| &first[..cut]).rfind(|prefix| texts.iter().all(|text| text.starts_with(prefix)));
    let suffix = cuts().map(|cut| &first[cut..]).find(|suffix| texts.iter().all(|text| text.ends_with(suffix)));
    prefix.into_iter().chain(suffix).map(String::from).collect()
}
