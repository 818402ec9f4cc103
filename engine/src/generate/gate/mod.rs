//! The gate: a file is accepted only after the project's own runner ran its final text green on untouched sources,
//! alone and among its neighbours, and its linter and type checker passed that text.

mod company;

use std::time::Duration;

use itertools::Itertools;

use self::company::{Clash, Company};
use super::draft::link::Needs;
use super::polish::Polisher;
use super::propose::Types;
use super::render::{self, Test};
use super::scene::Scene;
use crate::runner::{Shadow, Surroundings};
use crate::{Error, Result};

const PLAIN_FIXTURES: [&str; 4] = ["tmp_path", "monkeypatch", "caplog", "recwarn"];
const RUNS: usize = 6;
/// The surroundings of the gate, which no probe has.
pub const GATE_VARIANT: u32 = 2;
pub const TIMEOUT: Duration = Duration::from_secs(90);

/// Takes out the tests that fail, and gives the text of the file that passed. `None` if there never were any.
pub fn gate(
    scene: &Scene,
    types: &Types,
    shadow: &Shadow,
    surroundings: &Surroundings,
    polisher: &mut Polisher,
    tests: &mut Vec<Test>,
) -> Result<Option<String>> {
    if tests.is_empty() {
        return polisher.refusal().map_or(Ok(None), Err);
    }
    let run_text = |text: &str| scene.runner.run_file(shadow, &scene.test_file, text, surroundings, TIMEOUT);
    let (company, mut reason) = (Company::of(scene), String::new());
    for _ in 0..RUNS {
        let text = polisher.hold(tests)?;
        let (run, joint_run) = std::thread::scope(|scope| {
            let joint_run = scope.spawn(|| company.run(&text));
            (run_text(&text), joint_run.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (file, mut run) = (render::file(scene, types, tests), run?);
        if let Some(effect) = run.effects.first() {
            reason = format!("they {effect}");
            // A probe awaits by itself, and takes only the first value of a parametrized fixture.
            let count = tests.len();
            tests.retain(|test| {
                let fixtures = Needs::of(scene, test.exprs(), false).unwrap_or_default().fixtures;
                !(scene.is_python() && test.is_async())
                    && fixtures.iter().all(|name| PLAIN_FIXTURES.contains(&name.as_str()))
            });
            if tests.is_empty() || tests.len() == count {
                break;
            }
            continue;
        }
        if run.green && run.tests.len() >= file.paths.iter().unique().count() {
            let Some(Clash { culprits, reason: why }) = company.clash(&joint_run?, types, tests)? else {
                return Ok(Some(text));
            };
            reason = why;
            culprits.iter().rev().for_each(|&at| drop(tests.remove(at)));
            if tests.is_empty() || culprits.is_empty() {
                break;
            }
            continue;
        }
        // The tests' lines are known only for the text as it was rendered.
        if run.tests.is_empty() && !run.error_lines.is_empty() && text != file.text {
            run.error_lines = run_text(&file.text)?.error_lines;
        }
        let failed: Vec<_> = run.tests.iter().filter(|test| test.failure.is_some()).collect();
        // ts-jest refuses a whole file for a type error in one test.
        let refused =
            run.error_lines.iter().filter_map(|line| file.first_lines.iter().rposition(|first| first <= line));
        let refused: Vec<_> = refused.filter(|_| run.tests.is_empty()).collect();
        let (count, mut paths) = (tests.len(), file.paths.iter().enumerate());
        tests.retain(|_| {
            paths
                .next()
                .is_some_and(|(at, path)| !refused.contains(&at) && failed.iter().all(|test| !is_at(&test.path, path)))
        });
        let first = failed.first().and_then(|test| test.failure.clone());
        reason = first.or(run.error).unwrap_or_else(|| "the runner did not run them all".into());
        if tests.is_empty() || tests.len() == count {
            break;
        }
    }
    Err(Error::Gate(reason))
}

/// A row's name is its test's, and then its values.
pub fn is_at(reported: &[String], path: &[String]) -> bool {
    let is_same = |(reported, own): (&String, &String)| {
        reported
            .strip_prefix(own)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('[') || rest.starts_with(": "))
    };
    reported.len() == path.len() && reported.iter().zip(path).all(is_same)
}
