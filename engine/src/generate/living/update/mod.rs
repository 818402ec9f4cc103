//! Finds the tests of ours that now fail, with their old and new values, and on request writes the new ones in.
//!
//! It reads all that it needs from the file's text, so the file may have been formatted, edited or cloned.

mod assertion;
mod javascript;
mod literal;
mod moved;
mod python;

use itertools::Itertools;
use precedent_corpus::case::print::Printer;
use precedent_corpus::syntax::{Syntax, line_of};

use self::assertion::{assertions, test_around, watched};
use self::literal::Rewriter;
use self::moved::Moved;
use super::OwnFile;
use super::amend::{Ground, describe, diff};
use crate::generate::edit::{Edit, apply};
use crate::generate::gate::GATE_VARIANT;
use crate::generate::observe::Writer;
use crate::generate::plan::skip;
use crate::generate::polish::Polisher;
use crate::generate::propose::Types;
use crate::generate::render::printer;
use crate::generate::scene::Scene;
use crate::generate::summary::Outcome;
use crate::report::{Regression, Update};
use crate::runner::{Shadow, Status, Surroundings};
use crate::{Error, Progress, Result};

pub fn regressions(scene: &mut Scene, files: &[&OwnFile]) -> Result<Vec<Regression>> {
    let each = with_each(scene, files, |scene, shadow, file| Ok(observe(scene, shadow, file)?.0))?;
    Ok(each.concat())
}

/// A file with a failure that no new value mends is left as it is, and its regressions are reported.
pub fn update(scene: &mut Scene, files: &[&OwnFile], progress: &dyn Progress) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    with_each(scene, files, |scene, shadow, file| {
        let (changes, edits) = observe(scene, shadow, file)?;
        if changes.is_empty() || changes.iter().any(|change| !change.updatable) {
            outcome.regressions.extend(changes);
            return Ok(());
        }
        let test_code = gate(scene, shadow, file, apply(&file.text, edits), progress)?;
        for Regression { test, old, .. } in changes.iter().filter(|change| tells_old_value(change)) {
            progress.warn(&format!(
                "{}: this title may still name the old value {}: {test}",
                file.path,
                old.iter().join("")
            ));
        }
        let (source_file, test_file) = (scene.module.path.clone(), file.path.clone());
        let diff = diff(&file.path, &file.text, &test_code);
        outcome.updates.push(Update { source_file, test_file, test_code, diff, changes, written: false });
        Ok(())
    })?;
    if outcome.updates.is_empty() && outcome.regressions.is_empty() {
        outcome.skipped.push(skip(&scene.module.path, "its generated tests pass, so no value has moved".into(), false));
    }
    Ok(outcome)
}

/// Makes each file in turn the scene's test file.
fn with_each<T>(
    scene: &mut Scene,
    files: &[&OwnFile],
    mut job: impl FnMut(&Scene, &Shadow, &OwnFile) -> Result<T>,
) -> Result<Vec<T>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let (shadow, planned) = (scene.runner.shadow(&[])?, scene.test_file.clone());
    let run = |file: &&OwnFile| {
        scene.test_file = file.path.clone();
        job(scene, &shadow, file)
    };
    let results = files.iter().map(run).collect();
    scene.test_file = planned;
    results
}

/// One run shows every value that has moved, since no assertion that is watched stops its test.
fn observe(scene: &Scene, shadow: &Shadow, file: &OwnFile) -> Result<(Vec<Regression>, Vec<Edit>)> {
    let syntax = Syntax::parse(&file.path, file.text.clone()).map_err(|error| Error::Module(error.to_string()))?;
    let (assertions, ground) = (assertions(&syntax, file), Ground { scene, shadow, surroundings: &<_>::default() });
    let run = ground.run(&watched(&syntax, &assertions))?;
    let private = [shadow.scratch().into_string(), scene.sources.workspace.root.to_string()];
    let writer = Writer { scene, types: &Types::new(scene), private: &private };
    let rewriter =
        Rewriter { syntax: &syntax, writer: &writer, printer: Printer { width: usize::MAX, ..printer(scene, 0) } };
    let failure = |test: String, message: &str| Regression {
        source_file: scene.module.path.clone(),
        test_file: file.path.clone(),
        test,
        line: None,
        old: None,
        new: None,
        message: Some(message.into()),
        updatable: false,
    };
    let (mut regressions, mut all_edits) = (Vec::new(), Vec::new());
    for (id, assertion) in assertions.iter().enumerate() {
        let runs = run.watched.iter().filter(|seen| seen.id == id).collect_vec();
        for (at, seen, message) in
            runs.iter().enumerate().filter_map(|(at, seen)| Some((at, seen, seen.failure.as_ref()?)))
        {
            let Moved { values, edits } = rewriter.moved(assertion, seen, (at, runs.len())).unwrap_or_default();
            let title = test_around(&syntax, assertion.statement).unwrap_or_default();
            let (old, new) = values.unzip();
            let (line, message) = (Some(line_of(assertion.statement)), old.is_none().then(|| message.clone()));
            regressions.push(Regression {
                line,
                old,
                new,
                message,
                updatable: !edits.is_empty(),
                ..failure(title, "")
            });
            all_edits.extend(edits);
        }
    }
    if run.error.is_some() || run.tests.iter().any(|test| test.status == Status::Failed) {
        let theirs = file.theirs().map(|text| ground.run(&text)).transpose()?.unwrap_or_default();
        let failed = run.tests.iter().filter(|test| test.status == Status::Failed);
        let failed = failed.filter(|test| theirs.tests.iter().all(|their| their.path != test.path));
        regressions
            .extend(failed.map(|test| failure(test.path.join(" "), test.failure.as_deref().unwrap_or_default())));
        regressions.extend(run.error.filter(|_| theirs.error.is_none()).map(|error| failure(String::new(), &error)));
    }
    Ok((regressions, all_edits.into_iter().unique().collect()))
}

/// The values were seen in other surroundings than these, so one that depends on the machine fails here.
fn gate(scene: &Scene, shadow: &Shadow, file: &OwnFile, text: String, progress: &dyn Progress) -> Result<String> {
    let types = Types::new(scene);
    let text = Polisher::start(scene, &types, progress)?.revise(&file.text, text, &|_| true)?;
    let ground = Ground { scene, shadow, surroundings: &Surroundings { variant: GATE_VARIANT, decoys: Vec::new() } };
    match ground.new_failures(&text, file.theirs().as_deref())?.iter().find(|test| test.status == Status::Failed) {
        Some(failed) => Err(Error::Gate(format!("with the new values in {}, {}", file.path, describe(failed)))),
        None => Ok(text),
    }
}

fn tells_old_value(change: &Regression) -> bool {
    let words = |text: &str| format!("_{}_", heck::AsSnakeCase(text));
    change.old.as_deref().is_some_and(|old| words(&change.test).contains(&words(old)))
}
