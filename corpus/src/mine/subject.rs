//! Finds the function or class that a case exercises.

use std::collections::BTreeMap;

use camino::Utf8Path;
use heck::ToSnakeCase;

use super::Description;
use super::catalog::Catalog;
use super::flow::Flow;
use crate::case::{Arg, Expr, Provider, Step};
use crate::source::Definition;

pub(super) struct Subject {
    /// How the case names it: a callee, or a fixture that is an instance of it.
    pub path: Expr,
    pub is_class: bool,
    pub definition: Option<Definition>,
}

pub(super) struct Clues<'a> {
    pub catalog: &'a Catalog<'a>,
    pub declarations: &'a BTreeMap<String, Expr>,
    pub tests_module: Option<&'a Utf8Path>,
    /// The titles of the test and its groups, in `snake_case`.
    pub titles: String,
}

/// What `expr` calls or renders, and with what.
pub(super) fn invocation(expr: &Expr) -> Option<(&Expr, &[Arg])> {
    let (Expr::Call(callee, args) | Expr::New(callee, args)) = expr else { return None };
    match args.split_first() {
        Some((component, rest)) if is_element_factory(callee) => Some((component.value.untyped(), rest)),
        _ => Some((callee.untyped(), args)),
    }
}

pub(super) fn is_element_factory(callee: &Expr) -> bool {
    matches!(callee, Expr::Member(react, name) if name == "createElement" && react.last_name() == Some("React"))
}

impl Clues<'_> {
    pub fn calls_own_code(&self, step: &Step) -> bool {
        let calls = |expr: &Expr| invocation(expr).is_some_and(|(callee, _)| self.candidate(None, callee).is_some());
        step.exprs().into_iter().any(|expr| expr.any(&calls))
    }

    /// Of the workspace code that is called, what the file and the titles name, and what the assertions look at.
    pub fn subject(&self, flow: &Flow) -> Option<Subject> {
        let mut best: Option<(i32, Subject)> = None;
        for (index, step) in flow.steps.iter().enumerate() {
            let is_observed = |name: &str| {
                let looks_at = |later: &Step| later.is_assertion() && later.exprs()[0].uses(name);
                flow.steps[index..].iter().any(looks_at)
            };
            let bonus = if step.is_assertion() || step.bound_name().is_some_and(is_observed) { 2 } else { 0 };
            let mut pending =
                vec![(step.exprs().pop().filter(|_| !step.is_assertion()).unwrap_or(step.exprs()[0]), bonus)];
            while let Some((expr, bonus)) = pending.pop() {
                let found = invocation(expr).and_then(|(callee, _)| self.candidate(Some(flow), callee));
                // What is called to make an argument is less likely to be under test.
                let inner = bonus - i32::from(found.as_ref().is_some_and(|(score, _)| *score >= 0));
                pending.extend(
                    expr.children()
                        .into_iter()
                        .enumerate()
                        .map(|(index, child)| (child, if index == 0 { bonus } else { inner })),
                );
                if let Some((score, mut subject)) = found
                    && best.as_ref().is_none_or(|(most, _)| score + bonus >= *most)
                {
                    subject.is_class |= matches!(expr, Expr::New(..));
                    best = Some((score + bonus, subject));
                }
            }
        }
        best.map(|(_, subject)| subject)
    }

    /// Source code scores from 0, and a helper or a fixture that leads to some from below 0.
    fn candidate(&self, flow: Option<&Flow>, callee: &Expr) -> Option<(i32, Subject)> {
        let catalog = self.catalog;
        let (mut score, path, mut is_class, definition) = match (catalog.callable(callee), callee.root()) {
            (Some(callable), _) if callable.is_source => {
                (0, callee, callable.is_class, Some(callable.definition.clone()))
            }
            (Some(_), _) => (-8, callee, false, None),
            (None, helper @ Expr::Symbol(symbol))
                if helper == callee && matches!(symbol.provider, Provider::Declared { .. }) =>
            {
                (-4, callee, false, Some(self.reached_by(&symbol.name, 2)?))
            }
            (None, fixture @ Expr::Symbol(symbol)) if symbol.provider == Provider::Fixture => {
                catalog.callable(fixture)?;
                (-6, fixture, true, None)
            }
            _ => return None,
        };
        let definition = definition.or_else(|| {
            let value = if path == callee { callee.clone().call([]) } else { path.clone() };
            let definition = catalog.instance(&catalog.type_of(flow?, &value))?;
            (score, is_class) = (score + 3, true);
            Some(definition)
        });
        if let Some(definition) = &definition {
            score += if self.tests_module == Some(&definition.file) { 5 } else { 0 };
            let is_named = |name: &str| self.titles.contains(&format!("_{}_", name.to_snake_case()));
            score += if is_named(&definition.name) || path.last_name().is_some_and(is_named) { 3 } else { 0 };
        }
        Some((score, Subject { path: path.clone(), is_class, definition }))
    }

    /// The source code that a helper of the file calls first.
    fn reached_by(&self, helper: &str, links: usize) -> Option<Definition> {
        let mut found = None;
        self.declarations.get(helper)?.walk(&mut |expr| {
            let Some((callee, _)) = invocation(expr).filter(|_| found.is_none()) else { return };
            found = match self.catalog.callable(callee) {
                Some(callable) => callable.is_source.then(|| callable.definition.clone()),
                None if links > 0 && matches!(callee, Expr::Symbol(_)) => {
                    callee.last_name().and_then(|name| self.reached_by(name, links - 1))
                }
                None => None,
            };
        });
        found
    }

    /// Describes the code under test: `method` of the subject, or else the subject itself.
    pub fn describe(&self, flow: &Flow, subject: &Subject, method: Option<&Expr>) -> Description {
        let of_method = || self.catalog.method(flow, method?, |method, class| Description::of(method, Some(class)));
        let of_subject = || {
            let callable = self.catalog.callable(&subject.path).filter(|callable| callable.is_source)?;
            Some(Description::of(callable.function.as_ref()?, callable.class.as_ref().map(|class| class.own())))
        };
        let name = subject.definition.as_ref().map(|definition| definition.name.as_str()).or(subject.path.last_name());
        let by_name = || Description::named(name.into_iter().chain(method.and_then(Expr::last_name)));
        let description = of_method().or_else(|| of_subject().filter(|_| method.is_none() || !subject.is_class));
        Description { is_class: subject.is_class, ..description.unwrap_or_else(by_name) }
    }
}
