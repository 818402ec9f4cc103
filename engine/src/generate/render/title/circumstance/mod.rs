//! Lists what is true of a test's inputs, of the calls before its action, and of the branches that it takes.

mod conditions;
mod history;
mod inputs;

pub use inputs::arguments;

use crate::generate::observe::Trial;
use crate::generate::propose::Types;
use crate::generate::scene::Scene;
use crate::generate::select::Choice;

pub struct Circumstance {
    /// "when the name is empty", "with strict", "after clear".
    pub phrase: String,
    /// The words of the input that it speaks of.
    pub about: String,
    pub weight: Weight,
}

/// How well a circumstance explains an outcome, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Nobody would set it up but to see what happens.
    Striking,
    /// It leads into the code that the test answers for.
    Decisive,
    /// An option, an earlier call, or a condition that other tests answer for.
    Given,
    /// An argument as it stands.
    Literal,
    /// Good only to tell two tests apart.
    Obscure,
}

pub fn circumstances(scene: &Scene, types: &Types, trial: &Trial, choice: &Choice) -> Vec<Circumstance> {
    let steps = &trial.draft.steps;
    let inputs = inputs::inputs(types, steps);
    let decisions = conditions::decisions(scene, trial, choice);
    let mut found = history::history(scene, steps);
    found.extend(history::acquaintance(types, steps));
    found.extend(inputs::describe(scene, &inputs, &decisions));
    found.extend(conditions::describe(scene, trial, choice, &inputs, &decisions));
    found
}
