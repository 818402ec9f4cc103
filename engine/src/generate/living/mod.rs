//! What a run makes of the tests that a module has: it counts them, reports ours that fail, updates them, or adds to them.

mod amend;
mod append;
mod own;
mod settled;
mod update;

use camino::Utf8Path;
use itertools::Itertools;

pub use self::amend::diff;
pub use self::append::{append, joined};
pub use self::own::{OwnFile, own_files};
pub use self::settled::settle;
use super::plan::{Target, skip};
use super::scene::Scene;
use super::scene::goals::Standing;
use super::summary::{self, Outcome};
use crate::instrument::Instrumented;
use crate::measure::{Measure, Measurement, measure};
use crate::runner::{Status, Surroundings};
use crate::{Progress, Result};

/// What a run may do to a module's own test files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Existing {
    /// Nothing: new tests go in a file beside them.
    #[default]
    Keep,
    /// Add the new tests to one of them, and keep every byte of it.
    Append,
    /// Observe again the expected values of our tests that fail, and add no tests.
    Update,
}

/// Takes what the module's own tests meet off the scene's goals. Gives the outcome where no search is called for.
pub fn review(
    scene: &mut Scene,
    target: &Target,
    instrumented: &Instrumented,
    progress: &dyn Progress,
) -> Result<Option<Outcome>> {
    let ours = target.own.iter().filter(|file| file.has_ours()).collect_vec();
    if target.existing == Existing::Update {
        return update::update(scene, &ours, progress).map(Some);
    }
    if target.lines.is_some() && !scene.goals.has_open(&scene.sites) {
        let skipped = vec![skip(&target.path, "the lines that are aimed at hold no code of a function".into(), false)];
        return Ok(Some(Outcome { skipped, ..Outcome::default() }));
    }
    if target.own.is_empty() {
        return Ok(None);
    }
    let (runner, module, surroundings) = (scene.runner, &target.path, &Surroundings::default());
    let run = |test_files: &[(&Utf8Path, &str)]| match test_files {
        [] => Ok(Measurement::default()),
        _ => measure(&Measure { runner, module, instrumented, test_files, surroundings, with_mutants: true }),
    };
    let by_ours = run(&ours.iter().map(|file| (file.path.as_path(), file.text.as_str())).collect_vec())?;
    let suspects = ours.into_iter().filter(|file| trouble(&by_ours, &file.path).is_some()).collect_vec();
    let regressions = update::regressions(scene, &suspects)?;
    if !regressions.is_empty() {
        return Ok(Some(Outcome { regressions, ..Outcome::default() }));
    }
    // The team's part of a file that holds ours too is told apart only for the search.
    let is_settled = settled::is_settled(scene.sources, target);
    let theirs = target
        .own
        .iter()
        .filter(|file| !(is_settled && file.has_ours()))
        .filter_map(|file| Some((file.path.as_path(), file.theirs()?)))
        .collect_vec();
    let by_theirs = run(&theirs.iter().map(|(path, text)| (*path, text.as_str())).collect_vec())?;
    for (path, trouble) in theirs.iter().filter_map(|(path, _)| Some((path, trouble(&by_theirs, path)?))) {
        progress.warn(&format!("{path}: {trouble}"));
    }
    scene.goals.count(&scene.sites, &by_ours, Standing::MetByOurs);
    scene.goals.count(&scene.sites, &by_theirs, Standing::MetByTheirs);
    let is_done = is_settled || !scene.goals.has_open(&scene.sites);
    Ok(is_done.then(|| Outcome { unchanged: Some(summary::unchanged(scene, target)), ..Outcome::default() }))
}

/// Why some of a file's tests are not counted.
fn trouble(measurement: &Measurement, path: &Utf8Path) -> Option<String> {
    let unloaded = measurement.unloaded.iter().find(|(file, _)| file == path);
    let failed = measurement.tests.iter().filter(|test| test.file == path && test.played.status == Status::Failed);
    match (unloaded, &failed.collect_vec()[..]) {
        (Some((_, reason)), _) => Some(format!("it does not load, so its tests are not counted: {reason}")),
        (None, []) => None,
        (None, failed @ [first, ..]) => Some(format!(
            "tests that fail are not counted: {} in all, such as {:?}",
            failed.len(),
            first.path.join(" ")
        )),
    }
}
