//! Puts a rendered file through the project's formatter, linter and type checker, and mends what they object to.

mod bench;
mod mend;
mod python;
mod typescript;

use itertools::Itertools;

use self::bench::Bench;
pub use self::mend::{Edit, apply};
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
    /// Those that objected to the last whole file.
    objectors: Vec<ToolKind>,
    /// The last objection to a whole file.
    objection: Option<String>,
}

#[derive(Default)]
struct Polished {
    text: String,
    problems: Vec<(ToolKind, Problem)>,
    /// It passes only by a cast, or by a comment that silences the type checker.
    has_escape: bool,
}

/// What the tools make of a test.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Clean,
    Escaped,
    /// It passes a value of the wrong type, whatever it asserts.
    BadInput,
    Refused,
}

impl<'a> Polisher<'a> {
    /// Starts the slow tools, and returns at once.
    pub fn start(scene: &'a Scene<'a>, types: &'a Types<'a>, progress: &'a dyn Progress) -> Result<Self> {
        Ok(Self { scene, types, bench: Bench::start(scene, progress)?, objectors: Vec::new(), objection: None })
    }

    /// Whether the file of these tests passes with no escape.
    pub fn accepts(&mut self, trials: &[Trial], chosen: &[Choice]) -> Result<bool> {
        if self.bench.kinds().is_empty() {
            return Ok(true);
        }
        let tests = render::tests(self.scene, self.types, trials, chosen);
        Ok(tests.is_empty() || self.whole(&tests)?.standing() == Standing::Clean)
    }

    /// Puts each test in a file of its own before the tools that objected, so that it answers for the imports and
    /// helpers that it needs. With `types_only`, only a type checker among them is asked.
    pub fn judge(&mut self, trials: &[Trial], choices: &[Choice], types_only: bool) -> Result<Vec<Standing>> {
        if types_only && !self.objectors.iter().any(|kind| kind.duty() == Duty::Types) {
            return Ok(vec![Standing::Clean; choices.len()]);
        }
        let lone = |choice| render::tests(self.scene, self.types, trials, std::slice::from_ref(choice));
        self.standings(&choices.iter().map(lone).collect_vec(), types_only)
    }

    /// Takes out the tests that offend, and gives the final text of the others.
    pub fn hold(&mut self, tests: &mut Vec<Test>) -> Result<String> {
        for _ in 0..CUTS {
            let whole = self.whole(tests)?;
            if whole.problems.is_empty() {
                return Ok(whole.text);
            }
            let mut offends = self.offend(tests.iter().map(|test| vec![test.clone()]))?;
            // Two tests may offend only together, as rows of one table do.
            if !offends.contains(&true) {
                let growing = self.offend((1..tests.len()).map(|count| tests[..count].to_vec()))?;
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

    /// Why there is no file, if a tool has objected to one.
    pub fn refusal(&self) -> Option<Error> {
        let objection = self.objection.as_ref()?;
        Some(Error::Gate(format!("{objection}; `--no-tools` writes them without the linter and the type checker")))
    }

    fn offend(&mut self, files: impl Iterator<Item = Vec<Test>>) -> Result<Vec<bool>> {
        let standings = self.standings(&files.collect_vec(), false)?;
        Ok(standings.into_iter().map(|standing| matches!(standing, Standing::BadInput | Standing::Refused)).collect())
    }

    fn whole(&mut self, tests: &[Test]) -> Result<Polished> {
        let text = render::file(self.scene, self.types, tests).text;
        let kinds = self.bench.kinds();
        let whole = self.polish(vec![text], &kinds)?.pop().unwrap_or_default();
        // A linter may forbid the escape that the type checker needs.
        let objects = |kind: &ToolKind| whole.has_escape || whole.problems.iter().any(|(own, _)| own == kind);
        self.objectors = kinds.into_iter().filter(objects).collect();
        if let Some((kind, Problem { rule, message, .. })) = whole.problems.first() {
            let message = message.lines().next().unwrap_or_default().trim_end_matches('.');
            self.objection = Some(format!("{} says: {message} ({rule})", kind.name()));
        }
        Ok(whole)
    }

    fn standings(&mut self, files: &[Vec<Test>], types_only: bool) -> Result<Vec<Standing>> {
        // A linter may object to a mend that the type checker called for, and to a line that the formatter would break.
        let asks_all = !types_only && self.objectors.iter().any(|kind| kind.duty() == Duty::Lint);
        let kinds = self.bench.kinds().into_iter().filter(|kind| asks_all || kind.duty() == Duty::Types).collect_vec();
        let texts = files.iter().map(|tests| render::file(self.scene, self.types, tests).text).collect();
        Ok(self.polish(texts, &kinds)?.iter().map(Polished::standing).collect())
    }

    /// The bench remembers its verdicts, so a text that a step leaves as it is costs no further run.
    fn polish(&mut self, texts: Vec<String>, kinds: &[ToolKind]) -> Result<Vec<Polished>> {
        let mut files = texts.into_iter().map(|text| Polished { text, ..Polished::default() }).collect_vec();
        let (checkers, fixers): (Vec<_>, Vec<_>) = kinds.iter().partition(|kind| kind.duty() == Duty::Types);
        for round in 0..=MENDS {
            // A linter's fix may need formatting again.
            for &kind in fixers.iter().chain(&fixers).chain(&checkers) {
                let verdicts = self.bench.run(kind, &files.iter().map(|file| file.text.as_str()).collect_vec())?;
                for (file, verdict) in files.iter_mut().zip(verdicts) {
                    file.problems.retain(|(own, _)| *own != kind);
                    file.problems.extend(verdict.problems.into_iter().map(|problem| (kind, problem)));
                    file.text = verdict.text;
                }
            }
            if round == MENDS
                || files.iter_mut().map(|file| mend::mend(self.scene, file)).filter(|did| *did).count() == 0
            {
                break;
            }
        }
        Ok(files)
    }
}

impl Polished {
    fn standing(&self) -> Standing {
        match () {
            () if self.problems.iter().any(|(_, problem)| mend::is_bad_input(problem)) => Standing::BadInput,
            () if !self.problems.is_empty() => Standing::Refused,
            () if self.has_escape => Standing::Escaped,
            () => Standing::Clean,
        }
    }
}
