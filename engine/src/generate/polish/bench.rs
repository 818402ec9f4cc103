//! The tools that one module's tests must pass. It asks each as seldom as it can, and lets go of one that fails.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::language::is_typescript;

use crate::generate::scene::Scene;
use crate::runner::{Duty, Problem, TextFile, Tool, ToolKind, Verdict};
use crate::{Error, Progress, Result};

/// How many of the team's test files show what a tool says of tests anyway.
const SAMPLES: usize = 3;
/// A tool has the module's time budget for each run, but no less than this.
const LEAST_TIME: Duration = Duration::from_secs(10);

pub struct Bench<'a> {
    scene: &'a Scene<'a>,
    progress: &'a dyn Progress,
    samples: Vec<TextFile>,
    seats: Vec<Seat>,
}

struct Seat {
    tool: Tool,
    /// It is at work on the samples.
    is_warming: bool,
    on_samples: Option<Vec<Verdict>>,
    verdicts: HashMap<String, Verdict>,
}

impl<'a> Bench<'a> {
    pub fn start(scene: &'a Scene<'a>, progress: &'a dyn Progress) -> Result<Self> {
        let mut bench = Self { scene, progress, samples: Vec::new(), seats: Vec::new() };
        let (tools, missing) =
            if scene.settings.tools { scene.runner.tools(&scene.test_file)? } else { <_>::default() };
        missing.into_iter().for_each(|kind| bench.warn(kind, "it is configured, but not installed"));
        if !tools.is_empty() {
            bench.samples = samples(scene);
        }
        for mut tool in tools {
            let is_warming = tool.needs_warming();
            let empty = TextFile { path: scene.test_file.clone(), text: String::new() };
            let files = if bench.samples.is_empty() { vec![empty] } else { bench.samples.clone() };
            match if is_warming { tool.begin(files) } else { Ok(()) } {
                Ok(()) => bench.seats.push(Seat { tool, is_warming, on_samples: None, verdicts: HashMap::new() }),
                Err(error) => bench.give_up(tool.kind(), error)?,
            }
        }
        Ok(bench)
    }

    pub fn kinds(&self) -> Vec<ToolKind> {
        self.seats.iter().map(|seat| seat.tool.kind()).collect()
    }

    /// A verdict on each text as the test file, with only the problems that the team's own tests do not have.
    pub fn run(&mut self, kind: ToolKind, texts: &[&str]) -> Result<Vec<Verdict>> {
        let time = self.scene.settings.budget.max(LEAST_TIME);
        // No tool may change a file that another is still reading.
        while let Some(seat) = self.seats.iter_mut().find(|seat| seat.is_warming) {
            seat.is_warming = false;
            let warmed = seat.tool.kind();
            match seat.tool.finish(Instant::now() + time) {
                Ok(verdicts) => seat.on_samples = (!self.samples.is_empty()).then_some(verdicts),
                Err(error) => self.give_up(warmed, error)?,
            }
        }
        let seat = self.seats.iter_mut().find(|seat| seat.tool.kind() == kind);
        match seat.map(|seat| seat.run(texts, &self.samples, time)) {
            Some(Ok(verdicts)) => return Ok(verdicts),
            Some(Err(error)) => self.give_up(kind, error)?,
            None => {}
        }
        Ok(texts.iter().map(|text| untouched(text)).collect())
    }

    fn give_up(&mut self, kind: ToolKind, error: Error) -> Result<()> {
        crate::sandbox::check_interrupt()?;
        self.seats.retain(|seat| seat.tool.kind() != kind);
        self.warn(kind, &error.to_string());
        Ok(())
    }

    pub fn warn(&self, kind: ToolKind, reason: &str) {
        let warning = format!("{} was not run on the new tests, since {reason}", kind.name());
        if self.scene.runner.is_news(&warning) {
            self.progress.warn(&warning);
        }
    }
}

impl Seat {
    fn run(&mut self, texts: &[&str], samples: &[TextFile], time: Duration) -> Result<Vec<Verdict>> {
        if self.tool.is_implied() {
            let verdicts = self.on_samples(samples, time)?;
            let changed = samples.iter().zip(verdicts).filter(|(sample, verdict)| sample.text != verdict.text).count();
            if 2 * changed > samples.len() {
                return Ok(texts.iter().map(|text| untouched(text)).collect());
            }
        }
        let new = texts.iter().unique().filter(|text| !self.verdicts.contains_key(**text)).collect_vec();
        if !new.is_empty() {
            let file = |(at, text): (usize, &&&str)| TextFile { path: self.tool.place(at), text: text.to_string() };
            self.tool.begin(new.iter().enumerate().map(file).collect())?;
            for (text, mut verdict) in new.into_iter().zip(self.tool.finish(Instant::now() + time)?) {
                if verdict.text.is_empty() {
                    return Err(Error::Module("it left the file empty".into()));
                }
                if !verdict.problems.is_empty() {
                    let duty = self.tool.kind().duty();
                    let known = self.on_samples(samples, time)?.iter().flat_map(|verdict| &verdict.problems);
                    verdict.problems.retain(|problem| !known.clone().any(|known| are_alike(duty, problem, known)));
                }
                self.verdicts.insert(verdict.text.clone(), verdict.clone());
                self.verdicts.insert(text.to_string(), verdict);
            }
        }
        Ok(texts.iter().map(|text| self.verdicts[*text].clone()).collect())
    }

    fn on_samples(&mut self, samples: &[TextFile], time: Duration) -> Result<&[Verdict]> {
        if self.on_samples.is_none() && !samples.is_empty() {
            self.tool.begin(samples.to_vec())?;
            self.on_samples = Some(self.tool.finish(Instant::now() + time)?);
        }
        Ok(self.on_samples.as_deref().unwrap_or_default())
    }
}

/// A linter's rule that the team's tests break is not held against tests. A type error must be the very same.
fn are_alike(duty: Duty, left: &Problem, right: &Problem) -> bool {
    left.rule == right.rule && (duty == Duty::Lint || left.message == right.message)
}

fn untouched(text: &str) -> Verdict {
    Verdict { text: text.into(), problems: Vec::new() }
}

/// The team's nearest test files. Checking them also loads the module's neighbours and the runner's types.
fn samples(scene: &Scene) -> Vec<TextFile> {
    let distance = |path: &Utf8Path| {
        std::cmp::Reverse(path.iter().zip(&scene.test_file).take_while(|(left, right)| left == right).count())
    };
    let is_alike = |path: &Utf8Path| is_typescript(path) == scene.is_typescript();
    let suites = scene.suites.iter().sorted_by_key(|suite| !suite.imports.contains(&scene.module.path));
    let paths = suites.filter(|suite| suite.tests > 0 && is_alike(&suite.path)).map(|suite| &suite.path);
    let read = |path: &Utf8PathBuf| {
        let text = std::fs::read_to_string(scene.sources.workspace.root.join(path)).ok()?;
        Some(TextFile { path: path.clone(), text })
    };
    paths
        .sorted_by_key(|path| distance(path))
        .unique_by(|path| path.file_name())
        .filter_map(read)
        .take(SAMPLES)
        .collect()
}
