//! Red: writes a test from the user's examples, and proves that it fails on an assertion.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Item};
use precedent_corpus::source::Definition;

use super::body::in_line_ends_of;
use super::example::Example;
use super::{Failure, Red, TddReport, signature, write};
use crate::generate::desk::Desk;
use crate::generate::living::joined;
use crate::generate::polish::Polisher;
use crate::generate::propose::Types;
use crate::generate::render::{self, Test};
use crate::generate::scene::Scene;
use crate::{Error, Progress, Result};

/// How the runners' messages open, or go on after pytest's `E`, when an assertion has failed.
const ASSERTION_MARKS: [&str; 5] = ["AssertionError", "Error: expect(", "expect(", "assert ", "Failed: DID NOT RAISE"];

pub fn red(desk: &Desk, red: &Red, dry_run: bool, progress: &dyn Progress) -> Result<TddReport> {
    let behavior = red.behavior.split_whitespace().join(" ");
    if behavior.is_empty() || red.examples.is_empty() {
        return Err(Error::Input("a red test needs a `--behavior` and at least one `--example`".into()));
    }
    let examples: Vec<_> =
        red.examples.iter().map(|text| Example::parse(desk.path(), text, &behavior)).try_collect()?;
    let Ok(name) = examples.iter().map(|example| &example.function).all_equal_value() else {
        return Err(Error::Input(
            "the examples call different functions; give each function a `red` of its own".into(),
        ));
    };
    if examples.iter().array_combinations().any(|[a, b]| (&a.args, &a.keywords) == (&b.args, &b.keywords) && a != b) {
        return Err(Error::Input("two examples want different results of the same call; correct one".into()));
    }
    // What we generated is pinned to the code, and `--update` rewrites it. These values are the user's.
    let host = desk.own.iter().find(|own| own.theirs().is_some());
    let test_file = host.map_or_else(|| desk.free_test_file(), |host| host.path.clone());
    let scene = &desk.scene(&test_file);
    let source = with_signature(desk, scene, &examples, &red.params)?;

    let types = &Types::new(scene);
    let mut polisher = Polisher::start(scene, types, progress)?;
    let steps = examples
        .iter()
        .flat_map(|example| example.assertions(desk.module.language, |name| named(scene, name, example)));
    let test = Test::stated(name, &behavior, steps.collect());
    let alone = polisher.format(render::unmarked(scene, types, &[test]))?;
    let shadow = desk.shadow(source.as_ref().unwrap_or(&desk.syntax.text))?;
    let run = desk.run(&shadow, &test_file, &alone)?;
    let Some(failure) = run.tests.iter().find_map(Failure::of) else {
        return Err(Error::Module(format!("{name} already does this, so the test is not red; nothing was written")));
    };
    if !is_assertion(&failure.message) {
        let message = &failure.message;
        return Err(Error::Module(format!(
            "the test fails, but not on an assertion, so nothing was written: {message}"
        )));
    }
    let mut text = alone;
    if let Some(host) = host {
        text = joined(scene, host, &text)
            .map_err(|reason| Error::Module(format!("cannot add to {test_file}: {reason}")))?;
        let known = desk.run(&shadow, &test_file, &host.text).map(|run| run.tests).unwrap_or_default();
        if known.iter().any(|test| test.path == run.tests[0].path) {
            return Err(Error::Input(format!("{test_file} has a test of that behaviour; word this one differently")));
        }
        let mut now = desk.run(&shadow, &test_file, &text)?.tests.into_iter();
        let is_new = |test: &crate::runner::TestResult| known.iter().all(|old| old.path != test.path);
        if !now.any(|test| is_new(&test) && test.failure.is_some_and(|message| is_assertion(&message))) {
            return Err(Error::Module(format!("among the tests of {test_file} it is not red; nothing was written")));
        }
    }
    if !dry_run {
        source.iter().try_for_each(|source| write(desk, desk.path(), &desk.syntax.text, source))?;
        write(desk, &test_file, host.map_or("", |host| &host.text), &text)?;
    }
    let report = TddReport::new("red", desk, source, !dry_run);
    Ok(TddReport { test_file: Some(test_file), test_code: Some(text), tests: 1, failures: vec![failure], ..report })
}

/// The module's text with an empty signature, if it lacks the function.
fn with_signature(desk: &Desk, scene: &Scene, examples: &[Example], params: &[String]) -> Result<Option<String>> {
    let (name, module, text) = (&examples[0].function, &desk.module, &desk.syntax.text);
    if let Some(function) = module.functions.iter().find(|function| function.name == *name) {
        return match function.export {
            Some(_) if !function.is_async => Ok(None),
            _ => Err(Error::Input(format!(
                "{name} is private or asynchronous; give examples of a plain, exported function"
            ))),
        };
    }
    let others = module.classes.iter().map(|it| &it.name).chain(module.variables.iter().map(|it| &it.name));
    if others.chain(module.imports.iter().map(|it| &it.name)).contains(name) {
        return Err(Error::Input(format!("in {}, {name} is no function of its own; choose another name", module.path)));
    }
    let gap = if scene.is_python() { "\n\n\n" } else { "\n\n" };
    let ends = text[text.trim_end().len()..].matches('\n').count();
    let gap = if text.trim().is_empty() { "" } else { &gap[ends.min(gap.len())..] };
    let declaration = signature::declaration(scene, &examples.iter().collect_vec(), params)?;
    Ok(Some(text.clone() + &in_line_ends_of(text, &format!("{gap}{declaration}"))))
}

/// The function and the module's own classes are imported. Any other name is the language's.
fn named(scene: &Scene, name: &str, example: &Example) -> Expr {
    let module = &scene.module;
    let exports = module
        .functions
        .iter()
        .map(|it| (&it.name, &it.export))
        .chain(module.classes.iter().map(|it| (&it.name, &it.export)));
    let export = exports.filter(|(own, _)| *own == name).find_map(|(_, export)| export.clone());
    let export = export.or((name == example.function).then(|| Item::Named(name.into())));
    scene
        .symbol(&Definition { file: module.path.clone(), name: name.into(), export })
        .unwrap_or_else(|| Expr::global(name))
}

fn is_assertion(message: &str) -> bool {
    let line = message.lines().find_map(|line| line.strip_prefix("E ")).unwrap_or(message);
    ASSERTION_MARKS.iter().any(|mark| line.trim_start().starts_with(mark))
}
