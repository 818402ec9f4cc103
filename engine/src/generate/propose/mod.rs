//! Proposes drafts: from the retrieved patterns, from the team's own calls, from types, and by varying what worked.

mod asked;
mod calls;
mod compared;
pub mod components;
mod control;
mod doubles;
mod edits;
mod files;
mod fitting;
mod follow;
mod harvest;
mod held;
mod literals;
mod mocks;
mod neighbours;
mod objects;
mod patches;
mod patterns;
mod plain;
pub mod plausible;
mod plugins;
mod pools;
mod regex;
mod replay;
mod routes;
mod sentinels;
mod sequence;
pub mod slots;
mod statements;
mod subjects;
mod types;
mod values;
mod vary;

use std::collections::HashMap;
use std::rc::Rc;

pub use asked::{namespace, with_asking};
pub use calls::adapt;
pub use control::{
    Control, controlled, fake_timers_at, is_ambient, process_variable, set_variable, silence, uses_fake_timers,
};
pub use doubles::{is_mocking, is_spy, mocking_library, product, spied_argument, spies_in, throwing};
pub use edits::{Edit, edited};
use fastrand::Rng;
pub use files::{file_looks, inside, temporary_folder};
pub use harvest::TIMESTAMP;
pub use mocks::mock_methods;
pub use patches::{Catch, catches};
pub use plain::usual;
use pools::Pools;
use precedent_corpus::case::{Arg, Expr, Recipe};
use precedent_corpus::mine::Suite;
pub use replay::{by_nearness, with_distances};
pub use subjects::{Access, Subject, subjects};
pub use types::{Types, Want};

use super::draft::{Draft, slice};
use super::scene::Scene;
use crate::runner::Value;

/// What a run showed of a draft's variables and spies.
pub type Held = Vec<(Expr, Value)>;

/// The pool of all that the subjects returned, for parameters of no known type.
const RESULTS: &str = "";

pub struct Proposer<'a> {
    scene: &'a Scene<'a>,
    pub subjects: &'a [Subject],
    pub types: &'a Types<'a>,
    pools: Pools<'a>,
    pub rng: Rng,
    /// The constants of the code that the next draft aims at.
    focus: Rc<[Expr]>,
    focuses: HashMap<u32, Rc<[Expr]>>,
    /// Give only ordinary values: no empty ones, no missing ones, no failing callbacks.
    pub is_calm: bool,
    /// Give each parameter what its namesake in an earlier step was given.
    is_aligned: bool,
    /// How often each kind of neighbour has been listed.
    changes: HashMap<u64, usize>,
    /// For each method's name, the arguments with which it reached new code.
    calls: HashMap<String, Vec<Vec<Arg>>>,
    /// The subject and the parameters of the call that is being harvested.
    given: Option<(usize, Vec<(String, Value)>)>,
}

impl<'a> Proposer<'a> {
    pub fn new(scene: &'a Scene<'a>, subjects: &'a [Subject], types: &'a Types<'a>, suites: &[&'a Suite]) -> Self {
        let mut rng = Rng::with_seed(scene.settings.seed);
        let pools = Pools::new(scene, suites, &mut rng);
        Self {
            scene,
            subjects,
            types,
            pools,
            rng,
            focus: Rc::default(),
            focuses: HashMap::new(),
            is_calm: false,
            is_aligned: false,
            changes: HashMap::new(),
            calls: HashMap::new(),
            given: None,
        }
    }

    /// Makes the constants of the function around `line` the likeliest values.
    pub fn aim_at(&mut self, line: u32) {
        let Some((_, function)) = self.scene.function_at(line) else { return };
        let near = || pools::constants_near(self.scene, function, &mut self.rng).into();
        self.focus = self.focuses.entry(*function.lines.start()).or_insert_with(near).clone();
    }

    /// Remembers how a draft made its objects, so that others can be given them.
    pub fn learn_objects(&mut self, draft: &Draft, held: &Held) {
        for (expr, value) in held {
            let Expr::Var(name) = expr else { continue };
            let recipe = |value: Expr| Recipe { steps: slice(&draft.steps, name, draft.steps.len()), value };
            match value {
                Value::Instance(instance) => self.pools.note_instance(instance, &recipe(expr.clone()), &mut self.rng),
                Value::Seq { items, .. }
                    if draft.value_of(name).is_some_and(|value| !matches!(value, Expr::Seq(..))) =>
                {
                    if let Some(Value::Instance(instance)) = items.first() {
                        self.pools.note_instance(instance, &recipe(expr.clone().index(Expr::Int(0))), &mut self.rng);
                    }
                }
                Value::Map { len: 1.., .. } if draft.subject.is_some() && draft.result() == Some(name) => {
                    self.pools.note(RESULTS, &recipe(expr.clone()), &mut self.rng);
                }
                _ => {}
            }
        }
    }

    /// Remembers the strings of a draft that reached new code.
    pub fn learn_texts(&mut self, draft: &Draft) {
        for step in &draft.steps {
            step.walk(&mut |expr| {
                if let Expr::Text(text) = expr {
                    self.pools.texts.insert(text.clone());
                }
            });
        }
    }

    pub fn is_familiar(&self, text: &str) -> bool {
        self.pools.is_familiar(text)
    }

    pub fn is_spliced(&self, text: &str) -> bool {
        self.pools.is_spliced(text)
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// As `chance`, but never while calm.
    fn dares(&mut self, percent: u32) -> bool {
        !self.is_calm && self.chance(percent)
    }
}
