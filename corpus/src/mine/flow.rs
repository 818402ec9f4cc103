//! Which steps of a case lean on which.

use super::table::MAX_EXAMPLES;
use crate::case::{Expr, Recipe, Step};
use crate::hashed::HashSet;

pub(super) struct Flow<'c> {
    pub steps: &'c [Step],
    /// The variables that each step uses.
    pub mentions: Vec<Vec<&'c str>>,
}

impl<'c> Flow<'c> {
    pub fn new(steps: &'c [Step]) -> Self {
        Self { steps, mentions: steps.iter().map(Step::variables).collect() }
    }

    pub fn value_of(&self, variable: &str) -> Option<&'c Expr> {
        self.steps.iter().find_map(|step| match step {
            Step::Bind { name, value, .. } if name == variable => Some(value),
            _ => None,
        })
    }

    /// What `expr` is, through types, `await` and a variable.
    pub fn source_of<'e>(&self, expr: &'e Expr) -> &'e Expr
    where
        'c: 'e,
    {
        let expr = expr.unawaited();
        expr.as_var().and_then(|variable| self.value_of(variable)).map_or(expr, Expr::unawaited)
    }

    /// `value` as it is just before the step `at`. `None` if it leans on a later step.
    pub fn recipe(&self, value: &Expr, at: usize) -> Option<Recipe> {
        let mut needed: HashSet<&str> = value.variables().into_iter().collect();
        let mut steps = Vec::new();
        for (step, mentions) in self.steps[..at].iter().zip(&self.mentions).rev() {
            let target = match step {
                _ if needed.is_empty() => break,
                Step::Bind { name, .. } => needed.take(name.as_str()),
                Step::Do(target) | Step::Assign { target, .. } => {
                    target.root().as_var().filter(|root| needed.contains(root))
                }
                Step::Statement(_) => mentions.iter().copied().find(|name| needed.contains(name)),
                Step::Expect { .. } => None,
            };
            if target.is_some() {
                needed.extend(mentions.iter().filter(|name| Some(**name) != step.bound_name()));
                steps.push(step.clone());
            }
        }
        steps.reverse();
        needed.is_empty().then(|| match (steps.as_slice(), value) {
            ([Step::Bind { name, value, reassigned: false }], Expr::Var(_)) if !value.uses(name) => {
                value.clone().into()
            }
            _ => Recipe { steps, value: value.clone() },
        })
    }
}

/// Cuts a test into the runs of steps that share no variable, if each asserts on a call of its own.
pub(super) fn parts(steps: Vec<Step>, calls_subject: impl Fn(&Step) -> bool) -> Vec<Vec<Step>> {
    if steps.iter().filter(|step| step.is_assertion()).count() < 2 {
        return vec![steps];
    }
    let flow = Flow::new(&steps);
    let mut owners: Vec<usize> = (0..steps.len()).collect();
    for (index, mentions) in flow.mentions.iter().enumerate() {
        for binder in mentions.iter().filter_map(|name| steps.iter().position(|step| step.bound_name() == Some(name))) {
            let (first, second) = (owners[binder].min(owners[index]), owners[binder].max(owners[index]));
            owners.iter_mut().filter(|owner| **owner == second).for_each(|owner| *owner = first);
        }
    }
    let leaders: Vec<_> = (0..steps.len()).filter(|index| owners[*index] == *index).collect();
    let stands_alone = |leader: &usize| {
        let own = || steps.iter().zip(&owners).filter(|(_, owner)| *owner == leader).map(|(step, _)| step);
        own().any(Step::is_assertion) && own().any(&calls_subject)
    };
    if !leaders.iter().all(stands_alone) {
        return vec![steps];
    }
    let mut parts = vec![Vec::new(); leaders.len().min(MAX_EXAMPLES)];
    for (step, owner) in steps.into_iter().zip(owners) {
        let rank = leaders.partition_point(|leader| *leader < owner);
        let part = rank * parts.len() / leaders.len();
        parts[part].push(step);
    }
    parts
}
