//! Finds the set-up that tests share, so that it is written once.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};

use super::Test;
use crate::generate::draft::link::Needs;
use crate::generate::draft::substitute;
use crate::generate::names::fixture;
use crate::generate::propose::{is_mocking, is_spy};
use crate::generate::scene::Scene;

/// Fewer tests read better with their own set-up.
const MIN_TESTS: usize = 3;

/// Takes the helper functions that use none of a test's variables out of the tests, and gives each once.
pub fn lift_helpers(scene: &Scene, tests: &mut [&mut Test]) -> Vec<Step> {
    let needs = Needs::of(scene, tests.iter().flat_map(|test| test.exprs()), true).unwrap_or_default();
    let binds = tests
        .iter()
        .flat_map(|test| test.steps())
        .filter(|step| step.bound_name().is_some())
        .unique()
        .cloned()
        .collect_vec();
    let is_helper = |step: &&Step| {
        let Step::Bind { name, value, reassigned: false } = step else { return false };
        let is_long = scene.plain.step(step).contains('\n');
        value.is_function()
            && is_long
            && value.variables().iter().all(|own| own == name)
            && Needs::of(scene, [value], true).is_some_and(|own| own.fixtures.is_empty())
            && !needs.has(name)
            && binds.iter().filter(|other| other.bound_name() == Some(name)).count() == 1
    };
    let helpers = binds.iter().filter(is_helper).cloned().collect_vec();
    tests.iter_mut().for_each(|test| test.arrange.retain(|step| !helpers.contains(step)));
    helpers
}

/// Takes the objects that most of the tests build alike, before they do anything else, out of those tests.
/// `can_share` may refuse one.
pub fn lift_set_up(scene: &Scene, tests: &mut [&mut Test], can_share: impl Fn(&str, &Expr) -> bool) -> Vec<Step> {
    let needs = Needs::of(scene, tests.iter().flat_map(|test| test.exprs()), true).unwrap_or_default();
    let mut shared: Vec<Step> = Vec::new();
    loop {
        // Fake timers and variables must be in place before the object is built, as they were.
        let opening = |test: &Test| {
            let is_inert =
                |step: &&Step| matches!(step, Step::Bind { value, .. } if !is_mocking(value) || is_spy(value));
            test.arrange.iter().take_while(is_inert).cloned().collect_vec()
        };
        let is_shared = |step: &Step| {
            let Step::Bind { name, value: value @ (Expr::New(..) | Expr::Call(..)), reassigned: false } = step else {
                return false;
            };
            let users = tests.iter().filter(|test| opening(test).contains(step)).count();
            let has_other = tests
                .iter()
                .any(|test| test.steps().any(|own| own.bound_name() == Some(name)) && !opening(test).contains(step));
            users >= MIN_TESTS.max(tests.len().div_ceil(2))
                && (scene.is_python() || !has_other)
                && !is_mocking(value)
                && value.variables().iter().all(|used| shared.iter().any(|known| known.bound_name() == Some(used)))
                && !needs.has(name)
                && can_share(name, value)
        };
        let Some(step) = tests.iter().flat_map(|test| opening(test)).unique().find(is_shared) else { return shared };
        let name = step.bound_name().unwrap_or_default();
        for test in tests.iter_mut().filter(|test| opening(test).contains(&step)) {
            test.arrange.retain(|own| *own != step);
            if scene.is_python() {
                let steps = test.arrange.iter_mut().chain(&mut test.act).chain(&mut test.assert);
                steps.flat_map(Step::exprs_mut).for_each(|expr| substitute(expr, name, &fixture(name)));
            }
        }
        shared.push(step);
    }
}
