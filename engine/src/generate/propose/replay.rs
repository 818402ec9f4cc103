//! Turns the team's tests into drafts, for the calls that they make into the module and the objects that they build.

use std::collections::HashSet;

use itertools::Itertools;
use precedent_corpus::case::{Arg, Case, Check, Expr, Provider, Step, Symbol};
use precedent_corpus::mine::Suite;
use precedent_corpus::workspace::Role;

use super::calls::special_method;
use super::{Access, Proposer, Subject};
use crate::generate::draft::{Builder, Draft, Look, Origin, Typing, may_call, substitute, value_of};
use crate::generate::scene::Scene;
use crate::runner::Observation;

const MAX_WORDS: usize = 40;
/// Characters of functions that a direct draft may define.
const MAX_HELPERS: usize = 250;
const MAX_STEPS: usize = 16;
/// How far the suite is from the module, where its imports never lead there.
const UNRELATED: u8 = 3;

/// The suites, with those first that are likeliest to run the module.
pub fn by_nearness<'a>(scene: &Scene<'a>) -> Vec<(u8, &'a Suite)> {
    let theirs = with_distances(scene).filter(|(_, suite)| !suite.is_generated);
    theirs.map(|(distance, suite)| (distance.unwrap_or(UNRELATED), suite)).sorted_by_key(|(it, _)| *it).collect()
}

/// A suite that does not lead to the module has no distance.
pub fn with_distances<'a>(scene: &Scene<'a>) -> impl Iterator<Item = (Option<u8>, &'a Suite)> {
    let target = &scene.module.path;
    let imported = scene.suites.iter().flat_map(|suite| &suite.imports).unique();
    let leading: HashSet<_> = imported.filter(|file| scene.sources.leads_to(file, target)).collect();
    let has_fixtures = scene
        .suites
        .iter()
        .any(|suite| !suite.fixtures.is_empty() && suite.imports.iter().any(|file| leading.contains(file)));
    let distance = move |suite: &Suite| match () {
        () if suite.imports.contains(target) => Some(0),
        () if suite.imports.iter().any(|file| leading.contains(file)) => Some(1),
        () if has_fixtures => Some(2),
        () => None,
    };
    scene.suites.iter().map(move |suite| (distance(suite), suite))
}

impl Proposer<'_> {
    /// Prefers the tests that spell the module's own words. Takes from each suite in turn, so that one huge table does not crowd the others out.
    pub fn replays(&mut self, suites: &[(u8, &Suite)], limit: usize) -> Vec<Draft> {
        let mut ranked = Vec::new();
        let words = self.pools.constants.iter().filter_map(|constant| match constant {
            Expr::Text(word) if word.len() > 2 => Some(word.to_lowercase()),
            _ => None,
        });
        let words = words.take(MAX_WORDS).collect_vec();
        for (distance, suite) in suites.iter().filter(|(distance, _)| *distance < UNRELATED) {
            let mut rows = std::collections::HashMap::<u32, usize>::new();
            for (place, example) in suite.examples.iter().enumerate() {
                let row = rows.entry(example.line).or_default();
                *row += 1;
                let calls_subject = example.case.steps.iter().any(|step| self.subject_called(step).is_some());
                let text = texts_of(&example.case);
                let spelled = words.iter().filter(|word| text.contains(*word)).take(3).count();
                ranked.push((
                    (!calls_subject, *row / 6, 3 - spelled, place / 20 + usize::from(*distance)),
                    &example.case,
                ));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().flat_map(|(_, case)| self.drafts_of(case)).take(limit).collect()
    }

    /// The whole case, and the case up to its first call of a subject.
    pub fn drafts_of(&self, case: &Case) -> Vec<Draft> {
        let acts = |step: &Step| match step {
            Step::Expect { actual, .. } => may_call(actual) && !is_only_a_look(actual),
            _ => true,
        };
        let direct = case.steps.iter().position(|step| self.subject_called(step).is_some());
        let ends = [case.steps.iter().rposition(acts), direct].into_iter().flatten().dedup();
        let mut drafts = ends
            .filter_map(|at| {
                split(&case.steps, at, &|expr| matches!(expr, Expr::Call(..) | Expr::New(..)) && !is_only_a_look(expr))
            })
            .collect_vec();
        for draft in &mut drafts {
            draft.origin = Origin::Harvest { verbatim: true };
            draft.typing = Typing::Guessed;
            draft.model = Some(draft.steps.as_slice().into());
            draft.subject = draft.steps.last().and_then(|action| self.subject_called(action));
        }
        drafts.retain(|draft| draft.steps.len() <= MAX_STEPS);
        drafts
    }

    /// The first steps of a draft, of which the last is now the action.
    pub fn opening(&self, draft: &Draft, length: usize) -> Draft {
        let mut opening = draft.child();
        opening.steps.truncate(length);
        opening.subject = opening.steps.last().and_then(|action| self.subject_called(action));
        opening.leave_pattern();
        opening.prune();
        opening
    }

    /// Whether the action uses the module itself, or an object that a step which does has made or been given.
    pub fn is_direct(&self, draft: &Draft) -> bool {
        let names_subject = |expr: &Expr| {
            self.subjects.iter().any(|subject| match &subject.access {
                Access::Call(own) | Access::Construct(own) => own == expr,
                Access::Instance(class) => expr.last_name() == Some(&class.name) && expr.as_var().is_none(),
            })
        };
        let uses_module = |step: &Step| {
            self.subject_called(step).is_some() || step.exprs().iter().any(|expr| expr.any(&names_subject))
        };
        let Some(last) = draft.steps.last() else { return false };
        let action = last.exprs()[0];
        // A test's long helper does much besides, whatever it is given.
        let helpers = draft.steps.iter().flat_map(Step::exprs).filter(|expr| expr.is_function());
        if helpers.map(|helper| self.scene.plain.expr(helper).len()).sum::<usize>() > MAX_HELPERS {
            return false;
        }
        let is_linked = || {
            let linked = draft.objects_linked_to(|_, step| uses_module(step));
            last.variables().iter().any(|name| linked.contains(name))
        };
        // These wake what an earlier step left waiting. A getter or an operator names no subject.
        let is_ambient = super::is_mocking(action) || action.any(&|expr| expr.last_name() == Some("dispatchEvent"));
        let is_member =
            draft.subject.is_some_and(|subject| matches!(self.subjects[subject].access, Access::Instance(_)));
        let calls_other = matches!(action.unawaited(), Expr::Call(callee, _) if matches!(callee.root(), Expr::Symbol(symbol) if symbol.provider != Provider::Global));
        uses_module(last)
            || (is_member && !calls_other)
            || is_linked()
            || (is_ambient && draft.steps.iter().any(uses_module))
    }

    /// Whether the run went elsewhere than the draft claims: past its subject, or to a function that it never calls, by
    /// way of an object that it only happens to share with one that it does.
    pub fn strays(&self, draft: &Draft, seen: &Observation) -> bool {
        let is_missed = |subject: usize| !self.scene.any_within(&seen.sites, &self.subjects[subject].function.lines);
        if !seen.action_sites.is_empty() && draft.subject.is_some_and(is_missed) {
            return true;
        }
        let runs = |subject: &Subject| self.scene.any_within(&seen.action_sites, &subject.function.lines);
        let called = draft.steps.iter().filter_map(|step| self.subject_called(step)).map(|at| &self.subjects[at]);
        // A component is passed to what renders it.
        let is_named = |subject: &&Subject| matches!(&subject.access, Access::Call(own) if draft.steps.iter().any(|step| step.exprs()[0].any(&|it| it.last_name() == own.last_name())));
        let mut called = called.chain(self.subjects.iter().filter(is_named));
        self.subjects.iter().any(|subject| subject.class.is_none() && runs(subject))
            && !self.subjects.iter().any(|subject| subject.class.is_some() && runs(subject))
            && !called.any(runs)
    }

    /// Whether the action's object could have been given contents, and has none.
    pub fn is_hollow(&self, draft: &Draft) -> bool {
        let class = draft.subject.and_then(|subject| self.subjects[subject].class.as_ref());
        let first = class.and_then(|class| class.constructor.as_ref()?.params.first());
        let is_empty = |expr: &Expr| matches!(expr, Expr::New(_, args) if args.is_empty());
        first.is_some_and(|param| super::plausible::is_content(&param.name))
            && draft.steps.len() <= 2
            && draft.steps[0].exprs()[0].any(&is_empty)
    }

    /// After a change to the steps, another subject's call may have become the action.
    pub(super) fn settle_subject(&self, draft: &mut Draft) {
        let called = draft.steps.last().and_then(|action| self.subject_called(action));
        let name = |subject: Option<usize>| subject.map(|subject| &self.subjects[subject].function.name);
        if called.is_some() && name(called) != name(draft.subject) {
            draft.subject = called;
        }
    }

    fn is_of_the_tests(&self, symbol: &Symbol) -> bool {
        let role = |file| self.scene.sources.workspace.file(file).map(|file| file.role);
        match &symbol.provider {
            Provider::Import { module, .. } => {
                matches!(module.file.as_deref().and_then(role), Some(Role::Test | Role::Support))
            }
            provider => *provider != Provider::Global,
        }
    }

    /// The outermost subject that a step calls by its name.
    pub fn subject_called(&self, step: &Step) -> Option<usize> {
        let special = step.exprs().first().and_then(|action| special_method(action));
        let mut found = special.and_then(|name| self.subjects.iter().position(|subject| subject.function.name == name));
        step.walk(&mut |expr| {
            let (Expr::Call(callee, _) | Expr::New(callee, _), None) = (expr, found) else { return };
            let name = match callee.untyped() {
                // One of the tests' helpers may have a subject's name.
                Expr::Symbol(symbol) if self.is_of_the_tests(symbol) => return,
                Expr::Symbol(symbol) => &symbol.name,
                Expr::Member(_, name) => name,
                _ => return,
            };
            found = self.subjects.iter().position(|subject| match (&subject.access, &subject.class) {
                (Access::Construct(_), Some(class)) => class.name == *name,
                (_, Some(_)) => subject.function.name == *name && matches!(callee.untyped(), Expr::Member(..)),
                _ => subject.function.name == *name,
            });
        });
        found
    }
}

/// Its strings, in lower case and a line each.
fn texts_of(case: &Case) -> String {
    let mut texts = Vec::new();
    case.steps.iter().for_each(|step| step.walk(&mut |expr| texts.extend(expr.as_text())));
    texts.join("\n").to_lowercase()
}

/// `len(x)`, `str(x.name)` and the like, which read a value and call nothing of the project's.
fn is_only_a_look(expr: &Expr) -> bool {
    !expr.any(&|expr| match expr {
        Expr::Call(callee, _) | Expr::New(callee, _) => {
            !matches!(&**callee, Expr::Symbol(symbol) if symbol.provider == Provider::Global)
        }
        Expr::Await(_) => true,
        _ => false,
    })
}

/// Makes `steps[at]` the action. The assertions after it become looks; where it is one itself, the outermost part that
/// `is_action` picks is bound to a variable first.
pub fn split(steps: &[Step], at: usize, is_action: &impl Fn(&Expr) -> bool) -> Option<Draft> {
    let mut draft = Draft { steps: steps.to_vec(), ..Draft::default() };
    let mut builder = Builder::before(&draft, 0);
    let later = draft.steps.split_off(at + 1);
    let last = draft.steps.pop()?;
    for step in std::mem::take(&mut draft.steps) {
        match step {
            Step::Expect { check: Check::Throws { .. }, .. } => {}
            Step::Expect { actual, .. } if is_only_a_look(&actual) => {}
            Step::Expect { actual: call, .. } => drop(builder.bind("result", call)),
            step => builder.steps.push(step),
        }
    }
    match last {
        Step::Expect { mut actual, check } => {
            let name = builder.free_name("result");
            let action = take_action(&mut actual, &name, is_action)?;
            builder.steps.push(Step::bind(name, action));
            draft.looks.push(Look { actual, check });
        }
        Step::Do(call) => drop(builder.bind("result", call)),
        step => builder.steps.push(step),
    }
    let mut derived: Vec<(String, Expr)> = Vec::new();
    for mut step in later {
        for (name, value) in &derived {
            step.exprs_mut().into_iter().for_each(|expr| substitute(expr, name, value));
        }
        match step {
            Step::Expect { actual, check } => draft.looks.push(Look { actual, check }),
            Step::Bind { name, value, reassigned: false } => derived.push((name, value)),
            _ => break,
        }
    }
    draft.steps = builder.steps;
    let known = draft.steps.clone();
    draft.steps.iter_mut().for_each(|step| step.rewrite(&mut |expr| spell_out_arguments(expr, &known)));
    draft.prune();
    draft.is_well_formed().then_some(draft)
}

/// `f(*args)` serves a table of rows. For one call, the arguments read better in place.
fn spell_out_arguments(call: &mut Expr, steps: &[Step]) {
    let (Expr::Call(_, args) | Expr::New(_, args)) = call else { return };
    let spelled = |arg: Arg| match &arg.value {
        Expr::Spread(list) => match list.as_var().and_then(|name| value_of(steps, name)).unwrap_or(list) {
            Expr::Seq(_, items) => items.iter().cloned().map(Arg::from).collect(),
            Expr::Hole(_) => Vec::new(),
            _ => vec![arg],
        },
        _ => vec![arg],
    };
    *args = std::mem::take(args).into_iter().flat_map(spelled).collect();
}

fn take_action(expr: &mut Expr, name: &str, is_action: &impl Fn(&Expr) -> bool) -> Option<Expr> {
    let is_awaited = matches!(expr, Expr::Await(inner) if inner.any(is_action));
    if is_awaited || is_action(expr) {
        return Some(std::mem::replace(expr, Expr::var(name)));
    }
    if expr.is_function() {
        return None;
    }
    expr.children_mut().into_iter().find_map(|child| take_action(child, name, is_action))
}
