//! Decides under which function a test stands.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};

use crate::generate::draft::Draft;
use crate::generate::level::{Entrance, entrance};
use crate::generate::names::module_name;
use crate::generate::observe::Trial;
use crate::generate::propose::{Access, Subject, is_mocking};
use crate::generate::scene::Scene;
use crate::instrument::SiteId;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Group {
    pub line: u32,
    pub class: Option<String>,
    pub name: String,
}

/// Its subject or, for a trial that comes in through other code, the one in which it does the most. A private function
/// gives no name, since it may be gone after a refactoring.
pub fn group(scene: &Scene, subjects: &[Subject], trial: &Trial, duty: &[SiteId]) -> Group {
    if let Some(Entrance::Request(name)) = entrance(scene, &trial.draft) {
        return Group { line: 0, class: None, name };
    }
    let within = |subject: &Subject, sites: &[SiteId]| {
        sites.iter().filter(|&&site| subject.function.lines.contains(&scene.site(site).line)).count()
    };
    let busiest = || {
        let entered = subjects.iter().filter(|subject| 2 * within(subject, duty) >= duty.len().max(1));
        entered.max_by_key(|subject| within(subject, duty))
    };
    let Some(subject) = trial.draft.subject.map(|subject| &subjects[subject]).or_else(busiest) else {
        return Group { line: u32::MAX, class: None, name: module_name(&scene.module.path).into() };
    };
    let (line, class) = (*subject.function.lines.start(), subject.class.as_ref());
    // A closure that the subject returned, or a method that its class inherits.
    let is_own = |name: &&str| *name != subject.function.name && trial.draft.subject.is_some();
    match method_used(&trial.draft, subject).filter(is_own) {
        Some(name) => {
            let method = class.and_then(|class| class.methods.iter().find(|method| method.name == name));
            let is_here = |start: &u32| class.is_some_and(|class| class.lines.contains(start));
            let last = class.map_or(line, |class| *class.lines.end());
            let line = method.map(|method| *method.lines.start()).filter(is_here).unwrap_or(last);
            Group {
                line,
                class: Some(class.map_or_else(|| subject.name(), |class| class.name.clone())),
                name: name.into(),
            }
        }
        None if class.is_none() => Group { line, class: None, name: subject.name() },
        None => Group { line, class: class.map(|class| class.name.clone()), name: subject.function.name.clone() },
    }
}

/// The method of the subject's object that the action calls or, where that only sets off what was begun before, the last
/// one that was called.
fn method_used<'d>(draft: &'d Draft, subject: &Subject) -> Option<&'d str> {
    let made = match (&subject.access, &subject.class) {
        (Access::Call(_), _) | (_, None) => subject.function.name.clone(),
        (_, Some(class)) => class.name.clone(),
    };
    let mut owners = Vec::new();
    for (name, value) in draft.variables().filter_map(|name| Some((name, draft.value_of(name)?))) {
        let root = if let Expr::New(class, _) = value.root() { class } else { value.root() };
        if root.last_name().is_some_and(|root| {
            [made.clone(), subject.name()].iter().any(|name| name == root) || owners.contains(&root)
        }) {
            owners.push(name);
        }
    }
    let callee = |step: &'d Step| {
        if let Expr::Call(callee, _) = step.exprs()[0].unawaited() { Some(callee.untyped()) } else { None }
    };
    let method = |callee: &'d Expr| match callee {
        Expr::Member(object, name) if object.as_var().is_some_and(|object| owners.contains(&object)) => {
            Some(name.as_str())
        }
        _ => None,
    };
    let action = callee(draft.steps.last()?)?;
    let sets_off = matches!(action, Expr::Var(_) | Expr::Index(..))
        || is_mocking(action)
        || action.last_name() == Some("dispatchEvent");
    draft
        .steps
        .iter()
        .rev()
        .take(if sets_off { usize::MAX } else { 1 })
        .filter_map(callee)
        .filter_map(method)
        .collect_vec()
        .first()
        .copied()
}
