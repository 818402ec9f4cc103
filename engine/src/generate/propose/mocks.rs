//! The methods of a Python mock that stands for a collaborator: which the code calls, and what they might answer.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};
use precedent_corpus::mine::words;

use super::doubles::is_spy;
use super::{Proposer, Types, slots};
use crate::generate::draft::{Builder, Draft};
use crate::generate::scene::Scene;

const MAX_METHODS: usize = 8;

/// `validator.check`, where the module calls `self.request_validator.check` and `validator` is a mock. Each comes with
/// the step that makes its mock.
pub fn mock_methods(scene: &Scene, types: &Types, steps: &[Step]) -> Vec<(usize, Expr)> {
    let calls = scene.module.callables().flat_map(|(_, function)| &function.calls).filter(|_| scene.is_python());
    let calls = calls.filter_map(|call| call.rsplit('.').next_tuple::<(_, _)>()).unique().collect_vec();
    let mut found = Vec::new();
    for (at, step) in steps.iter().enumerate().filter(|_| !calls.is_empty()) {
        let Some(name) = step.bound_name().filter(|_| is_spy(step.exprs()[0])) else { continue };
        let uses = slots::find(steps, &|expr, is_input| is_input && expr.as_var() == Some(name));
        let names = uses.iter().map(|slot| types.want(steps, slot).name).chain([name.into()]);
        let nouns = names.filter_map(|name| words(&name).pop()).collect_vec();
        let own = calls.iter().filter(|(_, owner)| words(owner).last().is_some_and(|noun| nouns.contains(noun)));
        found.extend(own.map(|(method, _)| (at, Expr::var(name).member(*method))));
    }
    found.into_iter().unique().take(MAX_METHODS).collect()
}

impl Proposer<'_> {
    /// The draft with a name for each mock that it passes, so that the calls can be asserted.
    pub(super) fn with_named_mocks(&self, draft: &Draft) -> Option<Draft> {
        let mut child = draft.child();
        let is_nameless = |slot: &slots::Slot, steps: &[Step]| {
            !is_spy(steps[slot.step].exprs()[0]) && slot.is_argument(steps) && !slot.is_deferred(steps)
        };
        let mocks = |steps: &[Step]| slots::find(steps, &|expr, is_input| is_input && is_spy(expr));
        while let Some(slot) = mocks(&child.steps).into_iter().find(|slot| is_nameless(slot, &child.steps)) {
            let mut builder = Builder::before(&child, slot.step);
            let name = self.scene.spell(&self.types.want(&child.steps, &slot).name);
            let variable = builder.bind(&name, slot.get(&child.steps).clone());
            *slot.get_mut(&mut child.steps) = variable;
            builder.insert(&mut child);
        }
        (child.steps != draft.steps).then_some(child)
    }

    /// A mock's methods answer with another mock, which passes for true. These drafts have one answer otherwise.
    pub(super) fn with_answers(&mut self, draft: &Draft) -> Vec<Draft> {
        if !self.scene.is_python() {
            return Vec::new();
        }
        let named = self.with_named_mocks(draft).unwrap_or_else(|| draft.child());
        let mut found = Vec::new();
        for (at, method) in mock_methods(self.scene, self.types, &named.steps) {
            let target = method.member("return_value");
            let is_set =
                named.steps.iter().any(|step| matches!(step, Step::Assign { target: own, .. } if *own == target));
            if is_set || !self.is_novel(draft, &target, 3) {
                continue;
            }
            for value in [Expr::Bool(false), Expr::Null, Expr::text("alpha"), Expr::Int(2)] {
                let mut child = named.clone();
                child.leave_pattern();
                child.steps.insert(at + 1, Step::Assign { target: target.clone(), value });
                found.push(child);
            }
        }
        found
    }
}
