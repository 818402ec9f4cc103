//! Carries a draft on with a call that shows what its action did, or with one that did something new in another draft.

use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr, Step};
use precedent_corpus::source::Type;

use super::{Access, Proposer, Subject};
use crate::generate::draft::{Builder, Draft};
use crate::generate::search::Entry;
use crate::runner::Value;

const MAX_READERS: usize = 3;
const CALLS_PER_METHOD: usize = 12;

impl Proposer<'_> {
    /// Where a function gives nothing back, those that take its first argument alone may tell what became of it.
    pub fn with_readers(&mut self, entry: &Entry) -> Vec<Draft> {
        let (parent, end) = (&entry.draft, entry.draft.steps.len());
        let gives_nothing = entry.held.iter().any(|(expr, value)| {
            expr.as_var() == parent.result() && matches!(value, Value::Undefined | Value::Null) && !entry.raises
        });
        let first = |subject: &Subject| match &subject.access {
            Access::Call(_) => subject.function.params.first().map(|param| param.name.clone()),
            _ => None,
        };
        let Some(name) = parent.subject.filter(|_| gives_nothing).and_then(|at| first(&self.subjects[at])) else {
            return Vec::new();
        };
        let mut base = parent.child();
        base.leave_pattern();
        let mut builder = Builder::before(&base, end - 1);
        let Step::Bind { value: Expr::Call(_, args), .. } = &mut base.steps[end - 1] else { return Vec::new() };
        let object = match args.first_mut().map(|arg| &mut arg.value) {
            Some(variable @ Expr::Var(_)) => variable.clone(),
            Some(made @ (Expr::Call(..) | Expr::New(..))) => {
                *made = builder.bind(&self.scene.spell(&name), made.clone());
                made.clone()
            }
            _ => return Vec::new(),
        };
        builder.insert(&mut base);
        let is_reader = |at: &usize| {
            let Subject { function, .. } = &self.subjects[*at];
            Some(*at) != parent.subject
                && first(&self.subjects[*at]).as_ref() == Some(&name)
                && function.params.iter().filter(|param| !param.optional).count() == 1
                && function.returns != Type::Undefined
        };
        let read = |at: usize| {
            let Access::Call(callee) = &self.subjects[at].access else { return None };
            let (mut child, mut builder) = (base.clone(), Builder::before(&base, base.steps.len()));
            builder.bind("result", callee.clone().call([object.clone()]));
            builder.insert(&mut child);
            Some(Draft { subject: Some(at), ..child })
        };
        (0..self.subjects.len()).filter(is_reader).filter_map(read).take(MAX_READERS).collect_vec()
    }

    /// Remembers the arguments with which a closure in an object reached new code, if they stand alone.
    pub fn learn_call(&mut self, draft: &Draft) {
        let Some(Expr::Call(callee, args)) = draft.steps.last().map(|action| action.exprs()[0].unawaited()) else {
            return;
        };
        let Expr::Member(_, method) = &**callee else { return };
        let known = self.calls.entry(method.clone()).or_default();
        let stands_alone = args.iter().all(|arg| arg.value.variables().is_empty());
        if stands_alone && known.len() < CALLS_PER_METHOD && !known.contains(args) {
            known.push(args.clone());
        }
    }

    pub(super) fn known_arguments(&mut self, callee: &Expr) -> Option<Vec<Arg>> {
        self.rng.choice(self.calls.get(callee.last_name()?)?).cloned()
    }
}
