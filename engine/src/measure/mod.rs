//! Measures existing tests, whoever wrote them: the sites of one module that they reach, and the mutants that they kill.

mod hunt;
mod score;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use self::hunt::Hunt;
pub(crate) use self::score::{branches, mutants};
use crate::instrument::{Instrumented, SiteId};
use crate::runner::{Played, Plays, Round, Rounds, Runner, Status, Surroundings};
use crate::{Error, Result};

/// What to measure. Paths are relative to the workspace's root.
pub struct Measure<'a> {
    pub runner: &'a Runner,
    pub module: &'a Utf8Path,
    pub instrumented: &'a Instrumented,
    /// Each with its text, which need not be what is on the disk. Each costs a start of the runner.
    pub test_files: &'a [(&'a Utf8Path, &'a str)],
    pub surroundings: &'a Surroundings,
    /// Without, only the reach is measured.
    pub with_mutants: bool,
}

/// Only tests that pass count.
#[derive(Debug, Clone, Default)]
pub struct Measurement {
    /// By loading the files, and by their tests. It lacks site 0 if none of them loaded the module.
    pub reached: BTreeSet<SiteId>,
    /// The mutants under which a test fails. Those in code that runs only while a file loads are not tried.
    pub killed: BTreeSet<SiteId>,
    /// The mutants that were reached but not tried, since no test that reaches them can be repeated.
    pub untried: BTreeSet<SiteId>,
    pub tests: Vec<MeasuredTest>,
    /// The files that did not load, each with the reason.
    pub unloaded: Vec<(Utf8PathBuf, String)>,
}

#[derive(Debug, Clone)]
pub struct MeasuredTest {
    pub file: Utf8PathBuf,
    /// The titles of its groups and its own; in Python, its class and function.
    pub path: Vec<String>,
    pub played: Played,
}

/// Runs the test files in the project's own runner, confined, against the instrumented copy of the module.
pub fn measure(request: &Measure) -> Result<Measurement> {
    let Measure { runner, module, instrumented, test_files, surroundings, with_mutants } = *request;
    let shadow = runner.shadow(&[(module, &instrumented.text)])?;
    let mut found = Measurement::default();
    for &(file, text) in test_files {
        let start = || runner.rounds(&shadow, file, text, surroundings);
        let Some((rounds, passed)) = found.add(file, start())? else { continue };
        if with_mutants {
            let is_open = |site: &SiteId| {
                let is_mutant =
                    instrumented.sites.get(*site as usize).is_some_and(|site| site.is_mutant() && !site.at_import);
                is_mutant && !found.killed.contains(site)
            };
            let mutants: Vec<_> = reached_by(&passed).into_iter().filter(is_open).collect();
            Hunt::new(runner.framework, rounds, &start, passed).run(&mutants, &mut found)?;
        }
    }
    found.untried.retain(|mutant| !found.killed.contains(mutant));
    Ok(found)
}

impl Measurement {
    /// Runs each test of a file once. If the file loaded, gives its runner back with the tests that passed.
    pub(crate) fn add(&mut self, file: &Utf8Path, started: Result<Rounds>) -> Result<Option<(Rounds, Plays)>> {
        let mut rounds = match started {
            Err(Error::Module(reason)) => {
                self.unloaded.push((file.into(), reason));
                return Ok(None);
            }
            started => started?,
        };
        let mut played = rounds.play(&Round::of_all(rounds.tests.len()))?;
        if played.is_empty() && !rounds.tests.is_empty() {
            self.unloaded.push((file.into(), "the runner began none of its tests".into()));
            return Ok(None);
        }
        let measured = |(&index, played): (&usize, &Played)| {
            Some(MeasuredTest { file: file.into(), path: rounds.tests.get(index)?.clone(), played: played.clone() })
        };
        self.tests.extend(played.iter().filter_map(measured));
        played.retain(|_, test| test.status == Status::Passed);
        self.reached.extend(reached_by(&played).iter().chain(&rounds.loaded));
        Ok(Some((rounds, played)))
    }
}

fn reached_by(tests: &Plays) -> BTreeSet<SiteId> {
    tests.values().flat_map(|test| test.sites.iter().chain(&test.set_up)).copied().collect()
}
