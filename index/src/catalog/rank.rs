//! Applicability: how well a pattern suits a piece of code, from 0 to 1.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::case::{Provider, Symbol, ValueKind};
use precedent_corpus::mine::Description;
use precedent_corpus::text::is_among;
use serde::{Deserialize, Serialize};

use super::{Entry, PACK_PREFIX, Target};
use crate::Yields;

/// They add up to 1. `benches/retrieval.rs` measures a change to them.
const SIMILARITY_WEIGHT: f32 = 0.38;
const BREVITY_WEIGHT: f32 = 0.17;
const NEARNESS_WEIGHT: f32 = 0.15;
const FILES_WEIGHT: f32 = 0.12;
const EXAMPLES_WEIGHT: f32 = 0.1;
const YIELD_WEIGHT: f32 = 0.08;

/// More than these change nothing.
const MANY_STEPS: u32 = 16;
const MANY_FILES: u32 = 8;
const MANY_EXAMPLES: u32 = 30;

/// The starter pack ranks below the workspace's patterns that fit, and above those that can hardly be filled.
const STARTER_FLOOR: f32 = 0.17;
const STARTER_CEILING: f32 = 0.25;
/// A pack shares the upper half of that span, unless the workspace has no patterns of its own.
const PACK_FLOOR: f32 = 0.21;

/// What is left of a pattern's applicability after each kind of misfit.
const OTHER_KIND_OF_SUBJECT: f32 = 0.2;
const OTHER_TIMING: f32 = 0.4;
const NOTHING_TO_THROW: f32 = 0.8;
const OTHER_ARITY: f32 = 0.7;
const OTHER_KIND_OF_INPUT: f32 = 0.8;
const UNPROVEN_NEED: f32 = 0.3;

/// What every package of its language has: common parts of the standard library, and pytest's own fixtures.
const ALWAYS_AT_HAND: &str = "assert events fs os path stream url util \
    asyncio collections copy datetime decimal functools io itertools json math pathlib re sys time typing unittest \
    capfd caplog capsys monkeypatch recwarn request tmp_path tmp_path_factory tmpdir";

pub fn is_always_at_hand(name: &str) -> bool {
    is_among(ALWAYS_AT_HAND, name)
}

/// Something that a skeleton takes from outside itself.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Need {
    /// A workspace file that it imports, or copies a declaration from.
    File(Utf8PathBuf),
    /// A library or a fixture.
    Named(String),
}

impl Need {
    pub fn of(symbol: &Symbol) -> Option<Self> {
        Some(match &symbol.provider {
            Provider::Global => return None,
            Provider::Fixture => Self::Named(symbol.name.clone()),
            // It comes with its pack.
            Provider::Declared { file } if file.as_str().starts_with(PACK_PREFIX) => return None,
            Provider::Declared { file } => Self::File(file.clone()),
            Provider::Import { module, .. } => match &module.file {
                Some(file) => Self::File(file.clone()),
                None if module.specifier.starts_with("node:") => return None,
                // Each runner's own names are translated for the others.
                None if ["vitest", "@jest/globals"].contains(&module.specifier.as_str()) => return None,
                None if module.specifier.starts_with(['@', '.']) => Self::Named(module.specifier.clone()),
                None => Self::Named(module.specifier.split(['/', '.']).next()?.to_owned()),
            },
        })
    }
}

/// The signs of a good pattern, each from 0 to 1.
pub struct Merits {
    pub similarity: f32,
    pub nearness: f32,
    /// Whether its holes and needs can be filled.
    pub fit: f32,
}

impl Entry {
    /// Its applicability to the code that its own examples test, which is the most that it can have.
    pub fn best_applicability(&self, yields: &Yields) -> f32 {
        self.applicability(&Merits { similarity: 1.0, nearness: 1.0, fit: f32::from(self.is_fillable) }, yields)
    }

    pub(super) fn applicability(&self, merits: &Merits, yields: &Yields) -> f32 {
        let merit = SIMILARITY_WEIGHT * merits.similarity
            + NEARNESS_WEIGHT * merits.nearness
            + YIELD_WEIGHT * yields.rate(&self.id)
            + self.generality();
        let (floor, ceiling) = match (self.is_starter, self.is_outranked) {
            (true, _) => (STARTER_FLOOR, STARTER_CEILING),
            (_, true) => (PACK_FLOOR, STARTER_CEILING),
            _ => (STARTER_CEILING, 1.0),
        };
        (merits.fit * (floor + (ceiling - floor) * merit)).clamp(0.0, 1.0)
    }

    /// The merit that it has for any code. A short shape that many files share is likelier to suit one more.
    pub(super) fn generality(&self) -> f32 {
        let share = |count: u32, many: u32| (count.clamp(1, many) as f32).ln() / (many as f32).ln();
        BREVITY_WEIGHT * (1.0 - share(self.steps, MANY_STEPS))
            + FILES_WEIGHT * share(self.test_files, MANY_FILES)
            + EXAMPLES_WEIGHT * share(self.examples, MANY_EXAMPLES)
    }

    pub(super) fn occurs_in(&self, target: &Target) -> bool {
        self.packages.contains(&target.package.dir)
    }

    /// A half for the same package, and the rest for testing code near the target.
    pub(super) fn nearness(&self, target: &Target) -> f32 {
        let nearest = self.subject_files.iter().map(|file| shared_part(file, target.file)).fold(0.0, f32::max);
        0.5 * f32::from(self.occurs_in(target)) + 0.5 * nearest
    }

    /// `proven` holds what the patterns of the target's package need.
    pub(super) fn needs_fit(&self, target: &Target, proven: &BTreeSet<&Need>) -> f32 {
        let is_at_hand = |name: &str| name == target.package.framework.name() || is_always_at_hand(name);
        let fit = |need: &Need| match need {
            _ if proven.contains(need) => 1.0,
            Need::File(file) => f32::from(!self.is_starter && (target.owns)(file)),
            Need::Named(name) if is_at_hand(name) => 1.0,
            Need::Named(_) => UNPROVEN_NEED,
        };
        self.needs.iter().map(fit).fold(1.0, f32::min)
    }

    pub(super) fn holes_fit(&self, code: &Description) -> f32 {
        let pattern = &self.shape;
        let arities = code.required..=code.inputs.len();
        let clashes = pattern.inputs.iter().zip(&code.inputs).filter(|&(&given, &wanted)| clash(given, wanted));
        let misfits = [
            (pattern.is_class != code.is_class, OTHER_KIND_OF_SUBJECT),
            (pattern.is_async != code.is_async, OTHER_TIMING),
            (pattern.throws && !code.throws, NOTHING_TO_THROW),
            (!arities.contains(&pattern.inputs.len()), OTHER_ARITY),
        ];
        let left: f32 = misfits.iter().filter(|(applies, _)| *applies).map(|(_, left)| left).product();
        left * OTHER_KIND_OF_INPUT.powi(clashes.count() as i32)
    }
}

/// A recipe can build any container, and nothing can stand for anything.
fn clash(given: Option<ValueKind>, wanted: Option<ValueKind>) -> bool {
    use ValueKind::{Function, List, Nothing, Object, Recipe};
    match given.zip(wanted) {
        None | Some((Nothing, _) | (Recipe, List | Object | Function) | (List | Object | Function, Recipe)) => false,
        Some((given, wanted)) => given != wanted,
    }
}

/// The share of their components with which two paths begin alike.
fn shared_part(a: &Utf8Path, b: &Utf8Path) -> f32 {
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    shared as f32 / a.iter().count().max(b.iter().count()).max(1) as f32
}
