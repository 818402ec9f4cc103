//! Puts a rendered file through the project's formatter, linter and type checker, and mends what they object to.

mod bench;
mod mend;
mod python;
mod typescript;

use itertools::Itertools;

use self::bench::Bench;
use super::observe::Trial;
use super::propose::Types;
use super::render::{self, Test};
use super::scene::Scene;
use super::select::Choice;
use crate::runner::{Duty, Problem, ToolKind};
use crate::{Error, Progress, Result};

/// One mend may bring the next problem to light.
const MENDS: usize = 3;
/// Times that the gate takes tests out for what the tools say.
const CUTS: usize = 8;

pub struct Polisher<'a> {
    scene: &'a Scene<'a>,
    types: &'a Types<'a>,
    bench: Bench<'a>,
    /// What a tool said against the last whole file.
    objection: Option<String>,
}

#[derive(Default)]
struct Polished {
    text: String,
    problems: Vec<(ToolKind, Problem)>,
    /// It passes only by a cast, or by a comment that silences the type checker.
    has_escape: bool,
}

/// What the tools make of a test, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Clean,
    /// It passes a value of the wrong type, and the team has an escape for that.
    Escaped,
    Refused,
    /// It passes a value of the wrong type.
    BadInput,
}

impl<'a> Polisher<'a> {
    /// Starts the slow tools, and returns at once.
    pub fn start(scene: &'a Scene<'a>, types: &'a Types<'a>, progress: &'a dyn Progress) -> Result<Self> {
        Ok(Self { scene, types, bench: Bench::start(scene, progress)?, objection: None })
    }

    /// The kind of tool that the file of these tests does not pass without an escape; the type checker, if both.
    pub fn objection_to(&mut self, trials: &[Trial], chosen: &[Choice]) -> Result<Option<Duty>> {
        if chosen.is_empty() || self.bench.kinds().is_empty() {
            return Ok(None);
        }
        let whole = self.whole(&render::tests(self.scene, self.types, trials, chosen))?;
        let duty = whole.problems.iter().map(|(kind, _)| kind.duty()).max();
        Ok(duty.or(whole.has_escape.then_some(Duty::Types)))
    }

    /// Puts each test in a file of its own, so that it answers for the imports and helpers that it needs. The type
    /// checker is asked once for all of them, and a mend is trusted to work.
    pub fn judge(&mut self, trials: &[Trial], choices: &[Choice], duty: Duty) -> Result<Vec<Standing>> {
        let lone = |choice| self.text(&render::tests(self.scene, self.types, trials, std::slice::from_ref(choice)));
        let texts = choices.iter().map(lone).collect();
        let files = match duty {
            Duty::Types => {
                let checkers = self.bench.kinds().into_iter().filter(|kind| kind.duty() == duty).collect_vec();
                self.polish(texts, &checkers, 0)?
            }
            _ => self.polish(texts, &self.bench.kinds(), MENDS)?,
        };
        Ok(files.iter().map(|file| mend::standing(self.scene, file, duty == Duty::Types)).collect())
    }

    /// Takes out the tests that offend, and gives the final text of the others.
    pub fn hold(&mut self, tests: &mut Vec<Test>) -> Result<String> {
        for _ in 0..CUTS {
            let whole = self.whole(tests)?;
            if whole.problems.is_empty() {
                return Ok(whole.text);
            }
            let mut offends = self.offend(tests.chunks(1))?;
            // Two tests may offend only together, as rows of one table do.
            if !offends.contains(&true) {
                let growing = self.offend((1..tests.len()).map(|count| &tests[..count]))?;
                offends[growing.iter().position(|offends| *offends).unwrap_or(growing.len())] = true;
            }
            let mut offends = offends.into_iter();
            tests.retain(|_| offends.next() == Some(false));
            if tests.is_empty() {
                break;
            }
        }
        Err(self.refusal().expect("a whole file had a problem"))
    }

    /// Gives `after`, a change to a file that held `before`, the fixes of each tool that had none for `before`, where
    /// `allows` takes them. Fails for a problem that `before` did not have.
    pub fn revise(&mut self, before: &str, mut after: String, allows: &dyn Fn(&str) -> bool) -> Result<String> {
        let (checkers, fixers): (Vec<_>, Vec<_>) =
            self.bench.kinds().into_iter().partition(|kind| kind.duty() == Duty::Types);
        for &kind in fixers.iter().chain(&fixers).chain(&checkers) {
            let Some((old, new)) = self.bench.run(kind, &[before, &after])?.into_iter().collect_tuple() else {
                continue;
            };
            let count =
                |problems: &[Problem], rule: &str| problems.iter().filter(|problem| problem.rule == rule).count();
            let is_new = |problem: &&Problem| count(&new.problems, &problem.rule) > count(&old.problems, &problem.rule);
            if let Some(Problem { rule, message, .. }) = new.problems.iter().rfind(is_new) {
                return Err(Error::Gate(format!("{} says of the changed file: {message} ({rule})", kind.name())));
            }
            if old.text == before && allows(&new.text) {
                after = new.text;
            } else if old.text == before {
                self.bench.warn(kind, "it would change what the file holds already");
            }
        }
        Ok(after)
    }

    /// The text as the project's formatter would have it.
    pub fn format(&mut self, text: String) -> Result<String> {
        let formatters = self.bench.kinds().into_iter().filter(|kind| kind.duty() == Duty::Format).collect_vec();
        Ok(self.polish(vec![text], &formatters, 0)?.pop().unwrap_or_default().text)
    }

    /// Why there is no file, if a tool objected to the last one.
    pub fn refusal(&self) -> Option<Error> {
        let objection = self.objection.as_ref()?;
        Some(Error::Gate(format!("{objection}; `--no-tools` writes them without the linter and the type checker")))
    }

    fn text(&self, tests: &[Test]) -> String {
        render::file(self.scene, self.types, tests).text
    }

    fn offend<'t>(&mut self, files: impl Iterator<Item = &'t [Test]>) -> Result<Vec<bool>> {
        let files = self.polish(files.map(|tests| self.text(tests)).collect(), &self.bench.kinds(), MENDS)?;
        Ok(files.iter().map(|file| !file.problems.is_empty()).collect())
    }

    fn whole(&mut self, tests: &[Test]) -> Result<Polished> {
        let whole = self.polish(vec![self.text(tests)], &self.bench.kinds(), MENDS)?.pop().unwrap_or_default();
        self.objection = whole.problems.first().map(|(kind, Problem { rule, message, .. })| {
            let message = message.lines().next().unwrap_or_default().trim_end_matches('.');
            format!("{} says: {message} ({rule})", kind.name())
        });
        Ok(whole)
    }

    /// The bench remembers its verdicts, so a text that a step leaves as it is costs no further run.
    fn polish(&mut self, texts: Vec<String>, kinds: &[ToolKind], mends: usize) -> Result<Vec<Polished>> {
        let mut files = texts.into_iter().map(|text| Polished { text, ..Polished::default() }).collect_vec();
        let (checkers, fixers): (Vec<_>, Vec<_>) = kinds.iter().partition(|kind| kind.duty() == Duty::Types);
        for round in 0..=mends {
            // A linter's fix may need formatting again.
            for &kind in fixers.iter().chain(&fixers).chain(&checkers) {
                let verdicts = self.bench.run(kind, &files.iter().map(|file| file.text.as_str()).collect_vec())?;
                for (file, verdict) in files.iter_mut().zip(verdicts) {
                    file.problems.retain(|(own, _)| *own != kind);
                    file.problems.extend(verdict.problems.into_iter().map(|problem| (kind, problem)));
                    file.text = verdict.text;
                }
            }
            let mended = files.iter_mut().filter(|_| round < mends).map(|file| mend::mend(self.scene, file));
            if !mended.collect_vec().contains(&true) {
                break;
            }
        }
        Ok(files)
    }
}
