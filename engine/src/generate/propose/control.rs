//! Puts what a draft takes from its surroundings under the test's control: variables, timers and the console.

use camino::Utf8Path;
use precedent_corpus::case::{Arg, Expr, Float, Step, ValueKind};
use precedent_corpus::source::Type;
use precedent_corpus::text::is_among;
use precedent_corpus::workspace::Framework;

use super::Proposer;
use super::doubles::mocking_library;
use super::types::Want;
use crate::generate::draft::{Builder, Draft, code};
use crate::generate::names::fixture;
use crate::generate::scene::Scene;
use crate::runner::Touch;

/// Variables that the runner or the platform sets for every test.
const AMBIENT: &str =
    "NODE_ENV TZ PATH TMPDIR TEMP TMP HOME LANG LC_ALL LC_CTYPE LC_MESSAGES LANGUAGE PYTEST_CURRENT_TEST";
/// The last names of the calls that remove files.
const REMOVING: &str =
    "rmtree remove unlink rmdir removedirs rm rmSync unlinkSync rmdirSync removeSync rimraf rename move";

pub enum Control {
    Unneeded,
    /// Run this one in its place.
    Needed(Box<Draft>),
    Impossible,
}

/// Whether a draft that touched these things would be safe and steady as a test.
pub fn controlled(scene: &Scene, draft: &Draft, touched: &[Touch]) -> Control {
    let mut added = Vec::new();
    for touch in touched {
        match touch {
            Touch::Home => return Control::Impossible,
            Touch::ForeignPath(path) if is_test_data(scene, path) => {}
            // It found nothing to remove here, or was kept from looking, but might when it runs unconfined.
            Touch::ForeignPath(_) if touched.contains(&Touch::Removal) || calls_any(scene, REMOVING) => {
                return Control::Impossible;
            }
            Touch::Env(name) if is_ambient(name) || sets_variable(draft, name) => {}
            Touch::Env(name) => added.push(set_variable(scene, name, None)),
            Touch::Console(method) => added.extend(silence(scene, draft, method)),
            // Only mocha waits for these before it exits.
            Touch::Lingering if scene.framework() != Framework::Mocha => {}
            Touch::Pending | Touch::Lingering if uses_fake_timers(&draft.steps) => {}
            Touch::Pending | Touch::Lingering => match fake_timers(scene) {
                Some(step) => added.push(step),
                None => return Control::Impossible,
            },
            _ => {}
        }
    }
    if added.is_empty() {
        return Control::Unneeded;
    }
    let mut draft = draft.clone();
    draft.steps.splice(0..0, added);
    Control::Needed(Box::new(draft))
}

/// Whether a path lies in a folder that holds only tests and their data, and so is the same in every checkout.
pub fn is_test_data(scene: &Scene, path: &Utf8Path) -> bool {
    let folder = scene.test_file.parent().filter(|folder| !scene.module.path.starts_with(folder));
    folder.is_some_and(|folder| path.starts_with(folder))
}

/// A spy on the console keeps the test quiet, and lets it assert what was said.
pub fn silence(scene: &Scene, draft: &Draft, method: &str) -> Option<Step> {
    let args = [Expr::global("console"), Expr::text(method)];
    let name = scene.spell(&format!("console {method}"));
    let library = mocking_library(scene).filter(|_| draft.value_of(&name).is_none())?;
    Some(Step::bind(
        name,
        match scene.framework() {
            Framework::Mocha => library.member("stub").call(args),
            _ => library.member("spyOn").call(args).member("mockImplementation").call([code("() => {}", [])]),
        },
    ))
}

/// What the module works out from `Math.random` can then be asserted.
pub fn fixed_chance(scene: &Scene, draft: &Draft) -> Option<Step> {
    let args = [Expr::global("Math"), Expr::text("random")];
    let is_fixed = calls_method(&draft.steps, |_, own| own.first().is_some_and(|first| first.value == args[0]));
    if is_fixed
        || !scene.module.callables().any(|(_, function)| function.calls.iter().any(|call| call == "Math.random"))
    {
        return None;
    }
    let (stub, answer) =
        if scene.framework() == Framework::Mocha { ("stub", "returns") } else { ("spyOn", "mockReturnValue") };
    Some(Step::Do(mocking_library(scene)?.member(stub).call(args).member(answer).call([Expr::Float(Float(0.5))])))
}

pub fn is_ambient(variable: &str) -> bool {
    is_among(AMBIENT, variable)
}

pub fn calls_any(scene: &Scene, names: &str) -> bool {
    let mut calls = scene.module.callables().flat_map(|(_, function)| &function.calls);
    calls.any(|call| is_among(names, call.rsplit('.').next().unwrap_or(call)))
}

fn calls_method(steps: &[Step], holds: impl Fn(&str, &[Arg]) -> bool) -> bool {
    let is_call = |expr: &Expr| matches!(expr, Expr::Call(callee, args) if matches!(&**callee, Expr::Member(_, method) if holds(method, args)));
    steps.iter().flat_map(Step::exprs).any(|expr| expr.any(&is_call))
}

fn sets_variable(draft: &Draft, name: &str) -> bool {
    let is_assigned = |step: &Step| matches!(step, Step::Assign { target, .. } if *target == process_variable(name));
    let name = Expr::text(name);
    draft.steps.iter().any(is_assigned)
        || calls_method(&draft.steps, |method, args| {
            is_among("setenv delenv stubEnv", method) && args.first().is_some_and(|arg| arg.value == name)
        })
}

pub fn process_variable(name: &str) -> Expr {
    Expr::global("process").member("env").member(name)
}

pub fn set_variable(scene: &Scene, variable: &str, value: Option<Expr>) -> Step {
    let name = Expr::text(variable);
    Step::Do(match (scene.framework(), value) {
        (Framework::Pytest, Some(value)) => fixture("monkeypatch").member("setenv").call([name, value]),
        (Framework::Pytest, None) => {
            let quietly = Arg { keyword: Some("raising".into()), value: Expr::Bool(false) };
            Expr::Call(Box::new(fixture("monkeypatch").member("delenv")), vec![name.into(), quietly])
        }
        (Framework::Vitest, value) => {
            Expr::global("vi").member("stubEnv").call([name, value.unwrap_or(Expr::text(""))])
        }
        (_, value) => {
            return Step::Assign { target: process_variable(variable), value: value.unwrap_or(Expr::text("")) };
        }
    })
}

pub fn uses_fake_timers(steps: &[Step]) -> bool {
    calls_method(steps, |method, _| method == "useFakeTimers")
}

fn fake_timers(scene: &Scene) -> Option<Step> {
    fake_timers_at(scene, "2024-03-15T12:00:00Z")
}

pub fn fake_timers_at(scene: &Scene, time: &str) -> Option<Step> {
    let now = Expr::Map(vec![(Expr::text("now"), Expr::global("Date").construct([Expr::text(time)]))]);
    let call = mocking_library(scene)?.member("useFakeTimers").call([now]);
    Some(if scene.framework() == Framework::Mocha { Step::bind("clock", call) } else { Step::Do(call) })
}

impl Proposer<'_> {
    /// Stops the clock, or moves it on where it is stopped.
    pub(super) fn drive_timers(&mut self, draft: &mut Draft) -> Option<()> {
        if !uses_fake_timers(&draft.steps) {
            draft.steps.insert(0, fake_timers(self.scene).filter(|_| draft.value_of("clock").is_none())?);
            if self.chance(20) {
                return Some(());
            }
        }
        let constant =
            self.constant(ValueKind::Number).filter(|delay| matches!(delay, Expr::Int(2..)) && self.chance(50));
        let delay = constant.unwrap_or_else(|| Expr::Int(self.rng.choice([1000, 60_000]).unwrap_or_default()));
        let (clock, method) = match self.scene.framework() {
            Framework::Mocha => (Expr::var("clock"), "tickAsync"),
            _ => (mocking_library(self.scene)?, "advanceTimersByTimeAsync"),
        };
        let at = draft.steps.len() - usize::from(self.chance(25));
        draft.steps.insert(at.max(2), Step::Do(clock.member(method).call([delay]).awaited()));
        Some(())
    }

    /// Gives one of the variables that the module reads a value.
    pub(super) fn vary_variable(&mut self, draft: &mut Draft) -> Option<()> {
        let name = self.rng.choice(&self.scene.module.env_names)?;
        let mut builder = Builder::before(draft, 0);
        let want = Want { name: name.clone(), ty: Type::Text, ..Want::default() };
        let known = if name == "NODE_ENV" {
            Some(Expr::text("production"))
        } else {
            self.scratch_path(&mut builder, &want, true)
        };
        let value = known.unwrap_or_else(|| Expr::Text(self.text(&want)));
        builder.steps.push(set_variable(self.scene, name, Some(value)));
        let is_about_it = |step: &Step| sets_variable(&Draft { steps: vec![step.clone()], ..Draft::default() }, name);
        draft.steps.retain(|step| !is_about_it(step));
        builder.insert(draft);
        Some(())
    }
}
