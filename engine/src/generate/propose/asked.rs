//! Gives a draft's objects the members that the code asked them for.

use std::cmp::Reverse;

use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr, Step};
use precedent_corpus::source::Type;
use precedent_corpus::text::is_among;

use super::Proposer;
use super::doubles::{give_result, is_spy, product};
use super::slots::{self, Slot};
use super::types::Want;
use crate::generate::draft::{Builder, Draft};
use crate::generate::names::{is_identifier, named};
use crate::generate::scene::Scene;
use crate::runner::asking;

const MAX_ASKS: usize = 14;
const MAX_COMPLETED: usize = 6;
/// What libraries and the language ask of any object.
const ROUTINE: &str = "then toJSON $$typeof nodeType tagName asymmetricMatch inspect";

pub fn namespace(members: Vec<Arg>) -> Expr {
    Expr::Call(Box::new(named("types", "SimpleNamespace")), members)
}

fn is_open(expr: &Expr) -> bool {
    matches!(expr, Expr::Map(_))
        || matches!(expr, Expr::Call(callee, _) if **callee == named("types", "SimpleNamespace"))
}

fn has_member(object: &Expr, name: &str) -> bool {
    match object {
        Expr::Map(entries) => entries.iter().any(|(key, _)| *key == Expr::text(name)),
        Expr::Call(_, args) => args.iter().any(|arg| arg.keyword.as_deref() == Some(name)),
        _ => false,
    }
}

fn objects(steps: &[Step]) -> Vec<Slot> {
    slots::find(steps, &|expr, is_input| is_open(expr) && (is_input || matches!(expr, Expr::Call(..))))
}

fn missing<'k>(draft: &Draft, asked: &'k [(usize, String)]) -> Vec<&'k (usize, String)> {
    let objects = objects(&draft.steps);
    let is_missing = |(number, key): &&(usize, String)| {
        let is_lacking = objects.get(*number).is_some_and(|slot| !has_member(slot.get(&draft.steps), key));
        is_lacking && !key.starts_with("__") && !is_among(ROUTINE, key)
    };
    asked.iter().filter(is_missing).collect()
}

/// The steps, with each object that they spell out wrapped to report what it is asked for.
pub fn with_asking(scene: &Scene, steps: &[Step]) -> Vec<Step> {
    let mut steps = steps.to_vec();
    for (number, slot) in objects(&steps).into_iter().enumerate().rev() {
        let object = slot.get_mut(&mut steps);
        *object = Expr::verbatim(asking(scene.module.language)).call([Expr::Int(number as i64), object.clone()]);
    }
    steps
}

impl Proposer<'_> {
    /// The draft with a plain value for every member that it lacked. That opens no branch, but gives later calls
    /// something to refer to.
    pub fn completed(&mut self, draft: &Draft, asked: &[(usize, String)]) -> Option<Draft> {
        let (mut child, was_calm) = (draft.clone(), std::mem::replace(&mut self.is_calm, true));
        // From the last object, as a new member may hold objects that would shift the numbers of later ones.
        for (number, key) in
            missing(draft, asked).into_iter().sorted_by_key(|(number, _)| Reverse(*number)).take(MAX_COMPLETED)
        {
            let completed =
                objects(&child.steps).get(*number).and_then(|slot| self.with_member(&child, slot, key, None));
            child = completed.filter(|completed| completed.steps.len() == child.steps.len()).unwrap_or(child);
        }
        self.is_calm = was_calm;
        (child.steps != draft.steps).then_some(child)
    }

    pub fn meet_asks(&mut self, draft: &Draft, asked: &[(usize, String)], has_crashed: bool) -> Vec<Draft> {
        let objects = objects(&draft.steps);
        let asked = missing(draft, asked).into_iter().map(|(number, key)| (&objects[*number], key)).collect_vec();
        let mut drafts = Vec::new();
        if has_crashed {
            // The last thing that it missed is the likeliest cause.
            for (slot, key) in asked.iter().rev().take(2) {
                let guesses = [
                    None,
                    Some(Type::any_function()),
                    Some(Type::Shape(Vec::new())),
                    Some(Type::Text),
                    Some(Type::Int),
                ];
                drafts.extend(guesses.into_iter().filter_map(|ty| self.with_member(draft, slot, key, ty)));
            }
            drafts.extend(self.with_results(draft));
            drafts.extend(
                asked
                    .last()
                    .and_then(|(slot, key)| self.with_member(draft, slot, key, Some(Type::Promise(Box::default())))),
            );
            return drafts;
        }
        for (slot, key) in self.rng.choose_multiple(asked, MAX_ASKS) {
            drafts.extend([None, Some(Type::Text)].into_iter().filter_map(|ty| self.with_member(draft, slot, key, ty)));
        }
        drafts
    }

    /// The draft with the member that an error's message says is missing.
    pub fn with_named_member(&mut self, draft: &Draft, asked: &[(usize, String)], message: &str) -> Option<Draft> {
        let is_named = |(_, key): &&(usize, String)| {
            message.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == key)
        };
        let (number, key) = missing(draft, asked).into_iter().rfind(is_named)?;
        let was_calm = std::mem::replace(&mut self.is_calm, true);
        let child = self.with_member(draft, &objects(&draft.steps)[*number], key, Some(Type::Text));
        self.is_calm = was_calm;
        child
    }

    /// For each scalar of no known type in the action, the draft with an object there. JavaScript lets code ask a
    /// scalar for any member, so nothing else shows that it wants one.
    pub fn with_objects(&self, draft: &Draft) -> Vec<Draft> {
        let is_scalar = |expr: &Expr, is_input| {
            is_input
                && matches!(expr, Expr::Int(_) | Expr::Text(_) | Expr::Bool(_) | Expr::Seq(..))
                && !self.scene.is_python()
        };
        let is_unknown = |slot: &&Slot| {
            slot.step + 1 == draft.steps.len() && self.types.want(&draft.steps, slot).ty == Type::Unknown
        };
        slots::find(&draft.steps, &is_scalar)
            .iter()
            .filter(is_unknown)
            .take(2)
            .map(|slot| slot.with(draft, Expr::Map(Vec::new())))
            .collect()
    }

    /// The draft without the members that nothing asked for, in the objects of which something was asked.
    pub fn without_unasked(&self, draft: &Draft, asked: &[(usize, String)]) -> Option<Draft> {
        let mut child = draft.child();
        for (number, slot) in objects(&draft.steps).into_iter().enumerate().rev() {
            let keys = asked.iter().filter(|(own, _)| *own == number).map(|(_, key)| Expr::text(key)).collect_vec();
            let (Expr::Map(entries), false) = (slot.get(&child.steps), keys.is_empty()) else { continue };
            let want = self.types.want(&draft.steps, &slot);
            let kept = entries.iter().filter(|(key, _)| {
                !matches!(key, Expr::Text(_)) || keys.contains(key) || self.types.requires(&want, key)
            });
            *slot.get_mut(&mut child.steps) = Expr::Map(kept.cloned().collect());
        }
        child.prune();
        (child.steps != draft.steps).then_some(child)
    }

    fn with_member(&mut self, draft: &Draft, slot: &Slot, key: &str, guess: Option<Type>) -> Option<Draft> {
        let outer = self.types.want(&draft.steps, slot);
        let known = self.types.want_of_member(&outer, key);
        if self.scene.is_typescript() && outer.is_declared && outer.ty != Type::Unknown && !known.is_declared {
            return None;
        }
        let mut builder = Builder::before(draft, slot.step);
        builder.guess(0);
        let value = match guess.filter(|_| !known.is_declared) {
            Some(Type::Shape(_)) if self.scene.is_python() && !matches!(slot.get(&draft.steps), Expr::Map(_)) => {
                namespace(Vec::new())
            }
            Some(Type::Shape(_)) => Expr::Map(Vec::new()),
            Some(Type::Promise(_)) if !self.scene.is_python() => self.promise(&mut builder, Expr::Map(Vec::new())),
            Some(ty) => self.value(&mut builder, &Want { ty, ..known }, 1),
            None => self.value(&mut builder, &known, 1),
        };
        let mut child = draft.child();
        match slot.get_mut(&mut child.steps) {
            Expr::Map(entries) => entries.push((Expr::text(key), value)),
            Expr::Call(_, args) if is_identifier(key) => args.push(Arg { keyword: Some(key.into()), value }),
            _ => return None,
        }
        builder.insert(&mut child);
        Some(child)
    }

    /// For each double that returns nothing, the draft in which it returns an object, whose members can then be asked.
    fn with_results(&mut self, draft: &Draft) -> Vec<Draft> {
        let doubles = slots::find(&draft.steps, &|expr, is_input| is_input && (is_spy(expr) || expr.is_function()));
        let with_result = |slot: &Slot| {
            let want = self.types.want(&draft.steps, slot);
            let mut builder = Builder::before(draft, slot.step);
            let object = match self.scene.is_python() {
                true => namespace(Vec::new()),
                false => builder.bind(&self.scene.spell(&product(&want.name)), Expr::Map(Vec::new())),
            };
            let double = give_result(self.scene, slot.get(&draft.steps), object);
            let mut child = slot.with(draft, double.filter(|_| !(want.is_declared && self.scene.is_typescript()))?);
            builder.insert(&mut child);
            Some(child)
        };
        doubles.iter().filter_map(with_result).take(4).collect()
    }
}
