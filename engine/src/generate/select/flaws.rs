//! What a reviewer would hold against a test, priced in mutants. A test is kept only if it does more than its price.

use precedent_corpus::case::{Expr, Step};
use precedent_corpus::text::is_among;

use crate::generate::carve;
use crate::generate::draft::{Draft, Origin};
use crate::generate::observe::{Fact, Role, Trial, compares_itself, only_reads};
use crate::generate::propose::{Access, Proposer, is_mocking, is_spy, slots};
use crate::generate::scene::Scene;

/// It pins `NaN`, `"undefined"` or the like, which comes of malformed input.
const GARBLED: u32 = 4;
/// It would pass with nearly any result.
const WEAK: u32 = 2;
/// It shows only that a made-up error comes out again.
const PASSED_ON: u32 = 3;
/// It pins what the code takes for impossible.
const BROKEN_INVARIANT: u32 = 2;
/// It comes in through other code, and breaks when that changes.
const INDIRECT: u32 = 1;
/// It passes for valid a text that was pieced together from others.
const SPLICED: u32 = 1;
const SHORT_TEXT: usize = 20;
/// A range ends before it begins.
const BACKWARDS: u32 = 1;
const TAUTOLOGY: u32 = 2;
const IDLE_CALL: u32 = 2;
const SPY_AS_DATA: u32 = 2;
/// It copies a helper from another test file.
const COPIED_HELPER: u32 = 3;
/// Steps up to this many characters are free, and fewer where the test comes in through other code.
const FREE_LENGTH: [usize; 2] = [900, 250];
const LENGTH_PER_MUTANT: usize = 150;
const HELPER_LINES: usize = 4;

pub fn price(scene: &Scene, proposer: &Proposer, trial: &Trial) -> u32 {
    let (draft, error) = (&trial.draft, trial.error.as_ref());
    // What a system run did is as long as it is.
    if carve::is_stubbed(draft) {
        return 0;
    }
    if crate::generate::level::entrance(scene, draft).is_some() {
        return u32::from(draft.origin != Origin::Recording) + GARBLED * u32::from(trial.is_garbled);
    }
    let printed = || draft.steps.iter().map(|step| (step, scene.plain.step(step)));
    let length: usize = printed().map(|(_, text)| text.len()).sum();
    let is_helper = |(step, text): &(&Step, String)| {
        matches!(step, Step::Bind { value, .. } if value.is_function()) && text.lines().count() >= HELPER_LINES
    };
    let has_spy_as_data =
        |expr: &Expr| matches!(expr, Expr::Seq(_, items) if scene.is_python() && items.iter().any(is_spy));
    let is_spliced =
        |expr: &Expr| expr.as_text().is_some_and(|text| text.len() > SHORT_TEXT && proposer.is_spliced(text));
    let has = |wanted: &dyn Fn(&Expr) -> bool| {
        usize::from(draft.steps.iter().flat_map(Step::exprs).any(|expr| expr.any(&wanted)))
    };
    // It is filed under a constructor, and is about a method that the class inherits.
    let is_beside_constructor = draft
        .subject
        .is_some_and(|at| matches!(proposer.subjects[at].access, Access::Construct(_)))
        && matches!(draft.steps[draft.steps.len() - 1].exprs()[0], Expr::Call(callee, _) if matches!(callee.root(), Expr::New(..)));
    // Such as the 0 with which a command line ends.
    let only_exits =
        draft.subject.is_none() && trial.shown.is_none() && trial.facts.iter().all(|it| it.role != Role::Change);
    let flaws = [
        (BACKWARDS, has(&slots::is_backwards)),
        (SPLICED, has(&is_spliced) * usize::from(error.is_none() && draft.origin != Origin::Recording)),
        (GARBLED, usize::from(trial.is_garbled)),
        (WEAK, usize::from(error.is_none() && (trial.facts.iter().all(Fact::is_weak) || only_exits))),
        (PASSED_ON, usize::from(error.is_some_and(|error| error.is_injected))),
        (BROKEN_INVARIANT, usize::from(error.is_some_and(|error| error.class_name == "AssertionError"))),
        (INDIRECT, usize::from(draft.subject.is_none()) + 2 * usize::from(is_beside_constructor)),
        (IDLE_CALL, idle_calls(draft)),
        (TAUTOLOGY, has(&|expr| compares_itself(expr) && !expr.has_call())),
        (SPY_AS_DATA, has(&has_spy_as_data)),
        (COPIED_HELPER, printed().filter(is_helper).count() * usize::from(draft.subject.is_none())),
        (1, length.saturating_sub(FREE_LENGTH[usize::from(draft.subject.is_none())]).div_ceil(LENGTH_PER_MUTANT)),
    ];
    flaws.into_iter().map(|(price, count)| price * count as u32).sum()
}

/// How many steps of the set-up seem only to read something, and throw it away.
pub fn idle_calls(draft: &Draft) -> usize {
    let callee = |step: &Step| match step.exprs()[0].unawaited() {
        Expr::Call(callee, _) => Some((**callee).clone()),
        _ => None,
    };
    let Some((action, set_up)) = draft.steps.split_last() else { return 0 };
    let is_idle = |step: &&Step| {
        let is_used = step.bound_name().is_some_and(|name| draft.steps.iter().any(|other| other.uses(name)));
        let Some(own) = callee(step).filter(|_| !is_used && !is_mocking(step.exprs()[0])) else { return false };
        // A second call may be the point, as with a cache.
        let is_repeated = callee(action).as_ref() == Some(&own);
        let is_reading = own.last_name().is_some_and(|name| only_reads(name) || is_among("list repr str len", name));
        !is_repeated && (is_reading || matches!(own.root(), Expr::New(..)))
    };
    set_up.iter().filter(is_idle).count()
}
