//! The values at hand: the team's, the source's, and those that earlier drafts made.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use fastrand::Rng;
use heck::ToSnakeCase;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use precedent_corpus::case::{Expr, Piece, Recipe, Step};
use precedent_corpus::mine::{Sample, Suite};
use precedent_corpus::source::Function;

use super::regex;
use crate::generate::scene::Scene;
use crate::runner::{Instance, Value};

const MAX_CONSTANT_TEXT: usize = 60;
const MAX_RECIPE_STEPS: usize = 8;
/// Roughly in characters.
const MAX_RECIPE_LENGTH: usize = 400;
const RECIPES_PER_CLASS: usize = 24;
const TRACED_PER_NAME: usize = 12;
const CALL_DEPTH: usize = 3;

#[derive(Default)]
pub struct Pools<'a> {
    by_name: HashMap<&'a str, Vec<&'a Recipe>>,
    by_type: HashMap<&'a str, Vec<&'a Recipe>>,
    /// Recipes that were seen to give an instance, under its class and each ancestor.
    made: IndexMap<String, Vec<Recipe>>,
    /// The public fields that each of those classes was seen to have.
    made_fields: HashMap<String, BTreeSet<String>>,
    /// What the module's parameters were seen to take when other code called it, by their names.
    traced: HashMap<String, Vec<Value>>,
    /// The strings in the team's tests.
    spelled: HashSet<&'a str>,
    /// The same, a line each.
    prose: OnceCell<String>,
    /// The strings in the module.
    own: HashSet<String>,
    /// Every constant of the module, and every value that it was seen to compare.
    pub constants: IndexSet<Expr>,
    /// The strings of the drafts that reached new code.
    pub texts: IndexSet<String>,
}

impl<'a> Pools<'a> {
    /// Samples from earlier `suites` are drawn more often.
    pub fn new(scene: &Scene, suites: &[&'a Suite], rng: &mut Rng) -> Self {
        let mut pools = Self::default();
        for step in suites.iter().flat_map(|suite| &suite.examples).flat_map(|example| &example.case.steps) {
            step.walk(&mut |expr| pools.spelled.extend(expr.as_text()));
        }
        let samples = suites.iter().flat_map(|suite| &suite.samples).filter(|sample| is_brief(&sample.recipe));
        for Sample { recipe, names, types } in samples {
            names.iter().for_each(|name| pools.by_name.entry(name).or_default().push(recipe));
            types.iter().for_each(|name| pools.by_type.entry(name).or_default().push(recipe));
        }
        for (_, function) in scene.module.callables() {
            pools.constants.extend(literals(&function.constants, &function.regexes, rng));
        }
        for variable in &scene.module.variables {
            pools.constants.extend(literals(&variable.constants, &variable.regexes, rng));
        }
        pools.own = pools.constants.iter().filter_map(Expr::as_text).map(String::from).collect();
        pools
    }

    pub fn is_the_teams(&self, text: &str) -> bool {
        self.spelled.contains(text)
    }

    /// Whether a person wrote it, as opposed to something spliced.
    pub fn is_familiar(&self, text: &str) -> bool {
        self.is_the_teams(text) || self.own.contains(text) || text.len() < 2 || super::plausible::is_offered(text)
    }

    /// Whether it is not even a part of what a person wrote, however that was laid out.
    pub fn is_spliced(&self, text: &str) -> bool {
        let on_one_line = |text: &str| text.split_whitespace().join(" ");
        let all = || self.spelled.iter().map(|text| on_one_line(text)).join("\n");
        !self.is_familiar(text) && !self.prose.get_or_init(all).contains(&on_one_line(text))
    }

    pub fn named(&self, name: &str) -> &[&'a Recipe] {
        self.by_name.get(name.to_snake_case().as_str()).map_or(&[], Vec::as_slice)
    }

    pub fn typed(&self, name: &str) -> &[&'a Recipe] {
        self.by_type.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn made(&self, class: &str) -> &[Recipe] {
        self.made.get(class).map_or(&[], Vec::as_slice)
    }

    pub fn traced(&self, name: &str) -> &[Value] {
        self.traced.get(name).map_or(&[], Vec::as_slice)
    }

    /// Tells whether the value is new.
    pub fn note_traced(&mut self, name: &str, value: &Value) -> bool {
        let values = self.traced.entry(name.into()).or_default();
        let is_new = values.len() < TRACED_PER_NAME && *value != Value::Undefined && !values.contains(value);
        values.extend(is_new.then(|| value.clone()));
        is_new
    }

    pub fn made_classes(&self) -> impl Iterator<Item = &str> {
        self.made.keys().map(String::as_str)
    }

    pub fn was_seen_with(&self, class: &str, field: &str) -> bool {
        self.made_fields.get(class).is_some_and(|fields| fields.contains(field))
    }

    pub fn note_instance(&mut self, instance: &Instance, recipe: &Recipe, rng: &mut Rng) {
        let fields = self.made_fields.entry(instance.class.name.clone()).or_default();
        fields.extend(instance.fields.iter().map(|(name, _)| name.clone()));
        for class in std::iter::once(&instance.class.name).chain(&instance.bases) {
            self.note(class, recipe, rng);
        }
    }

    pub fn note(&mut self, kind: &str, recipe: &Recipe, rng: &mut Rng) {
        let recipes = self.made.entry(kind.into()).or_default();
        if !is_brief(recipe) || recipes.contains(recipe) {
            return;
        }
        if recipes.len() < RECIPES_PER_CLASS {
            recipes.push(recipe.clone());
        } else {
            // The first half stays, so that the plainest recipes are never crowded out.
            recipes[rng.usize(RECIPES_PER_CLASS / 2..RECIPES_PER_CLASS)] = recipe.clone();
        }
    }
}

/// Whether a reader would put up with it in every test that needs its value.
pub fn is_brief(recipe: &Recipe) -> bool {
    let mut length = 0;
    for expr in recipe.steps.iter().flat_map(Step::exprs).chain([&recipe.value]) {
        expr.walk(&mut |expr| {
            length += match expr {
                Expr::Code { pieces, .. } => {
                    pieces.iter().map(|piece| if let Piece::Text(text) = piece { text.len() } else { 0 }).sum()
                }
                Expr::Text(text) => text.len(),
                _ => 6,
            }
        });
    }
    recipe.steps.len() <= MAX_RECIPE_STEPS && length <= MAX_RECIPE_LENGTH
}

/// The constants of a function, of the module's functions that it calls, and of the variables that these read.
pub fn constants_near(scene: &Scene, function: &Function, rng: &mut Rng) -> Vec<Expr> {
    let mut near = vec![function];
    for _ in 0..CALL_DEPTH {
        let is_called = |class: Option<&str>, other: &Function| {
            let mut called =
                near.iter().flat_map(|function| &function.calls).filter_map(|call| call.rsplit('.').next());
            called.any(|name| {
                name == other.name
                    || (class == Some(name) && ["__init__", "constructor"].contains(&other.name.as_str()))
            })
        };
        let is_new = |other: &Function| !near.iter().any(|known| std::ptr::eq(*known, other));
        let more: Vec<_> =
            scene.module.callables().filter(|(class, other)| is_new(other) && is_called(*class, other)).collect();
        near.extend(more.into_iter().map(|(_, function)| function));
    }
    let mut found = IndexSet::new();
    for function in near {
        found.extend(literals(&function.constants, &function.regexes, rng));
        for variable in scene.module.variables.iter().filter(|variable| function.reads.contains(&variable.name)) {
            found.extend(literals(&variable.constants, &variable.regexes, rng));
        }
    }
    found.into_iter().collect()
}

fn literals(constants: &[Expr], regexes: &[String], rng: &mut Rng) -> Vec<Expr> {
    let matching = regexes.iter().flat_map(|source| regex::samples(source, rng)).map(Expr::Text);
    let is_short = |constant: &Expr| !matches!(constant, Expr::Text(text) if text.len() > MAX_CONSTANT_TEXT);
    constants.iter().cloned().chain(matching).filter(is_short).collect()
}

/// Prefers the first items, but can give any.
pub fn pick_early<'a, T>(items: &'a [T], rng: &mut Rng) -> Option<&'a T> {
    let end = if rng.bool() { items.len() } else { items.len().min(12) };
    rng.choice(&items[..end])
}
