//! Enumerates expressions by cost. Of those that agree on every example, it keeps the first.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use itertools::Itertools;

use super::Problem;
use super::operations::{OPERATIONS, Operation};
use super::value::{Base, Ty, Value};

#[derive(Clone)]
pub struct Term {
    pub form: Form,
    pub ty: Ty,
    pub cost: u32,
    /// A bit for each name that it reads.
    pub reads: u32,
    /// One for each example.
    pub values: Box<[Value]>,
}

#[derive(Clone)]
pub enum Form {
    Code(String),
    Applied(&'static Operation, Vec<usize>),
}

/// An operation for one choice of types.
struct Instance {
    operation: &'static Operation,
    args: Vec<Ty>,
    result: Ty,
    cost: u32,
    /// Its arguments can be swapped, so a constant need only come second: a reader expects `n > 0`, not `0 < n`.
    has_mirror: bool,
}

pub struct Bank<'p> {
    problem: &'p Problem<'p>,
    /// Cheapest first.
    pub terms: Vec<Term>,
    /// All terms up to this cost are in.
    pub cost: u32,
    seeds: Vec<Term>,
    instances: Vec<Instance>,
    shelves: HashMap<(Ty, u32), Vec<usize>>,
    seen: HashSet<u64>,
    /// How many more values may be computed.
    fuel: usize,
}

pub fn type_of(letter: char, element: Base) -> Ty {
    let base = match letter.to_ascii_lowercase() {
        'b' => Base::Bool,
        'n' => Base::Number,
        't' => Base::Text,
        _ => element,
    };
    Ty { base, is_list: letter.is_uppercase() }
}

impl<'p> Bank<'p> {
    /// Each seed comes in at its own cost.
    pub fn new(problem: &'p Problem, seeds: Vec<Term>, fuel: usize) -> Self {
        let instances = OPERATIONS.iter().flat_map(|operation| {
            let types = |element| operation.types.chars().map(|letter| type_of(letter, element)).collect_vec();
            [Base::Number, Base::Text, Base::Other].map(types).into_iter().dedup().filter_map(move |types| {
                let (result, args) = types.split_last()?;
                let operator = operation.spellings[0].strip_prefix("$0 ").and_then(|rest| rest.strip_suffix(" $1"));
                let has_mirror = operator
                    .is_some_and(|it| it.contains(['<', '>', '=']) || (operation.types == "nnn" && "+ *".contains(it)));
                Some(Instance {
                    operation,
                    args: args.into(),
                    result: *result,
                    cost: problem.cost_of(operation),
                    has_mirror,
                })
            })
        });
        let (terms, shelves, seen) = Default::default();
        Self { problem, terms, cost: 0, seeds, instances: instances.collect(), shelves, seen, fuel }
    }

    pub fn is_spent(&self) -> bool {
        self.fuel == 0
    }

    /// Adds the terms of the next cost, and gives their positions.
    pub fn grow(&mut self) -> Range<usize> {
        self.cost += 1;
        let (first, cost) = (self.terms.len(), self.cost);
        for seed in self.seeds.extract_if(.., |seed| seed.cost == cost).collect_vec() {
            self.admit(seed);
        }
        let instances = std::mem::take(&mut self.instances);
        // The fuel may run out on the way, so what the behaviour speaks of comes first.
        for instance in instances.iter().filter(|instance| instance.cost < cost).sorted_by_key(|it| it.cost > 1) {
            self.combine(instance, &mut Vec::new(), cost - instance.cost);
        }
        self.instances = instances;
        first..self.terms.len()
    }

    /// Tries all further arguments whose costs add up to `left`.
    fn combine(&mut self, instance: &Instance, chosen: &mut Vec<usize>, left: u32) {
        let Some(&ty) = instance.args.get(chosen.len()) else { return self.apply(instance, chosen) };
        let least = if chosen.len() + 1 == instance.args.len() { left } else { 1 };
        // Dearer first arguments come first, which gives `n * 2` and `a + b + c`.
        for cost in (least..=left).rev() {
            for position in 0..self.shelves.get(&(ty, cost)).map_or(0, Vec::len) {
                if self.is_spent() {
                    return;
                }
                chosen.push(self.shelves[&(ty, cost)][position]);
                self.combine(instance, chosen, left - cost);
                chosen.pop();
            }
        }
    }

    fn apply(&mut self, instance: &Instance, chosen: &[usize]) {
        let reads = chosen.iter().fold(0, |reads, &id| reads | self.terms[id].reads);
        let rows = self.terms[chosen[0]].values.len();
        self.fuel = self.fuel.saturating_sub(rows.max(1));
        if reads == 0 || (self.terms[chosen[0]].reads == 0 && instance.has_mirror) {
            return;
        }
        let value = |row: usize| {
            let args = [0, 1, 2].map(|at| &self.terms[chosen[at.min(chosen.len() - 1)]].values[row]);
            let value = args.iter().all(|arg| !arg.is_fault()).then(|| (instance.operation.apply)(&args)).flatten();
            match value {
                Some(Value::Number(number)) if self.problem.is_python() => Value::Number(number + 0.0),
                value => value.unwrap_or(Value::Fault),
            }
        };
        let (values, form) = ((0..rows).map(value).collect(), Form::Applied(instance.operation, chosen.into()));
        self.admit(Term { form, ty: instance.result, cost: self.cost, reads, values });
    }

    fn admit(&mut self, term: Term) {
        // `a * b` must not be lost to `a + a` because the examples happen to agree.
        let key = BuildHasherDefault::<DefaultHasher>::default().hash_one((term.ty, term.reads, &term.values));
        if !term.values.iter().all(Value::is_fault) && self.seen.insert(key) {
            self.shelves.entry((term.ty, term.cost)).or_default().push(self.terms.len());
            self.terms.push(term);
        }
    }

    pub fn code(&self, term: &Term) -> String {
        match &term.form {
            Form::Code(code) => code.clone(),
            Form::Applied(operation, args) => {
                let args = args.iter().map(|&id| self.code(&self.terms[id])).collect_vec();
                self.problem.spell(operation, &args.iter().map(String::as_str).collect_vec())
            }
        }
    }
}
