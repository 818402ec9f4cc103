//! One process of a probe, from its start to its end.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use camino::Utf8PathBuf;
use itertools::Itertools;
use precedent_corpus::workspace::Framework;
use serde_json::json;

use super::channel::Channel;
use super::patience::{Silence, Stage};
use super::wire::{self, Envelope, Message};
use crate::runner::adapter::{self, Purpose};
use crate::runner::launch::Launch;
use crate::runner::shadow::{Replica, scratch};
use crate::runner::{Import, Observation, Outcome, Program, Surroundings, file_run};
use crate::sandbox::{Confined, Effect};
use crate::{Error, Result};

/// The loop turns and function entries that a program may take.
const FUEL: u32 = 50_000;
const IMPORT_FUEL: u32 = 5_000_000;

/// All that it takes to start a probe again.
pub(in crate::runner) struct Plan {
    pub replica: Arc<Replica>,
    pub test_file: Utf8PathBuf,
    pub subject: Import,
    pub surroundings: Surroundings,
    pub is_cancelled: AtomicBool,
    /// A program has had an effect. From then on the probe pauses after each, so that we can tell whose an effect is.
    pub is_wary: AtomicBool,
}

pub(in crate::runner) struct Session {
    // First, so that it has ended when its folders are removed.
    process: Confined,
    channel: Channel,
    launch: Launch,
    plan: Arc<Plan>,
    /// The process that runs the programs, where we are to watch it.
    watched: Option<u32>,
    /// The folder that the process started in.
    cwd: File,
    is_waiting: bool,
    /// It can run nothing more.
    pub is_spent: bool,
}

/// How far a batch got.
#[derive(Default)]
pub(in crate::runner) struct Progress {
    pub observations: Vec<Observation>,
    /// The last observation is of a program that hung or killed its process.
    pub ended_hard: bool,
    /// The modules whose import had an effect, hung or killed the process, each with the reason.
    pub unloadable: BTreeMap<String, String>,
}

impl Progress {
    /// A test that imported such a module would have its effect.
    fn note_import(&mut self, specifier: Option<String>, effects: &[Effect]) {
        self.unloadable.extend(specifier.zip(effects.first().map(|effect| format!("it {effect}"))));
    }
}

/// A message with the effects that came before it, or why none will come.
type Heard = Result<(Message, Vec<Effect>), String>;

impl Session {
    pub fn spawn(plan: &Arc<Plan>) -> Result<Self> {
        let Plan { replica, test_file, subject, surroundings, .. } = &**plan;
        replica.write(test_file, adapter::harness(replica.project.framework))?;
        let launch = Launch::new(replica)?;
        let settings = json!({
            "subject": wire::import(subject),
            "fuel": FUEL,
            "importFuel": IMPORT_FUEL,
            "clockShift": surroundings.clock_shift(),
            "seeded": surroundings.variant == 0,
        });
        fs_err::write(launch.channel.join("settings.json"), settings.to_string())?;
        let channel = Channel::create(&launch.channel)?;
        let process = launch.spawn(Purpose::Probe, test_file, surroundings)?;
        let cwd = File::open(&launch.cwd)?;
        Ok(Self {
            process,
            channel,
            launch,
            plan: Arc::clone(plan),
            watched: None,
            cwd,
            is_waiting: false,
            is_spent: false,
        })
    }

    /// Waits for the subject's import.
    pub fn greet(&mut self) -> Result<Observation> {
        let (mut stage, mut import_effects) = (Stage::Start, Vec::new());
        loop {
            let (message, effects) = match self.hear(stage)? {
                Ok(heard) => heard,
                Err(reason) if stage == Stage::Import => return Err(self.unimportable(&reason, &self.effects())),
                Err(reason) => return Err(self.did_not_start(&reason)?),
            };
            match message {
                Message::Hello { pid } => {
                    self.watched = (self.launch.replica.project.framework != Framework::Pytest).then_some(pid);
                    stage = Stage::Import;
                }
                Message::Imported => (stage, import_effects) = (Stage::Start, effects),
                Message::Unimportable { error } => return Err(self.unimportable(&error, &effects)),
                Message::Broken { error } => return Err(self.broken(&error, &effects)),
                Message::Result(report) => return Ok(report.observation(&self.launch, None, import_effects)),
                Message::Loading { .. } | Message::Started | Message::Done { .. } => {}
            }
        }
    }

    /// Runs the first programs of a batch: all of them, unless one ends the process or spoils it. The first batch in
    /// which there is an effect gives nothing, and must be sent again.
    pub fn run(&mut self, programs: &[&Program], resumes: bool) -> Result<Progress> {
        let is_wary = self.plan.is_wary.load(Ordering::Relaxed);
        let mut strays = Vec::new();
        let progress = self.run_batch(programs, &wire::batch(programs, is_wary, resumes), &mut strays)?;
        if is_wary {
            return Ok(progress);
        }
        strays.extend(self.effects());
        if strays.is_empty() && progress.observations.iter().all(|seen| seen.effects.is_empty()) {
            return Ok(progress);
        }
        self.mend(&strays)?;
        self.plan.is_wary.store(true, Ordering::Relaxed);
        Ok(Progress { unloadable: progress.unloadable, ..Progress::default() })
    }

    /// `strays` takes the effects that came to light between two programs.
    fn run_batch(&mut self, programs: &[&Program], request: &[u8], strays: &mut Vec<Effect>) -> Result<Progress> {
        self.release()?;
        self.channel.send(request)?;
        let (mut progress, mut stage, mut loading) = (Progress::default(), Stage::Import, None);
        let reason = loop {
            let next = programs.get(progress.observations.len()).copied();
            match self.hear(if next.is_some() { stage } else { Stage::Import })? {
                Ok((Message::Loading { specifier }, effects)) => {
                    progress.note_import(loading.replace(specifier), &effects)
                }
                Ok((Message::Started, effects)) => {
                    progress.note_import(loading.take(), &effects);
                    strays.extend(effects.into_iter().filter(|_| !progress.observations.is_empty()));
                    stage = Stage::Program;
                }
                Ok((Message::Result(report), effects)) if next.is_some() => {
                    self.mend(&effects)?;
                    progress.observations.push(report.observation(&self.launch, next, effects));
                    if self.is_spent {
                        return Ok(progress);
                    }
                }
                Ok((Message::Done { stopped: None }, _)) if !progress.observations.is_empty() => return Ok(progress),
                Ok((Message::Done { stopped }, _)) => break stopped.unwrap_or_else(|| "it broke off".into()),
                Ok((Message::Broken { error }, effects)) => return Err(self.broken(&error, &effects)),
                Ok(_) => {}
                Err(reason) => {
                    self.is_spent = true;
                    break reason;
                }
            }
        };
        let effects = self.effects();
        self.mend(&effects)?;
        strays.extend(effects.iter().cloned());
        if let Some(specifier) = loading {
            progress.unloadable.insert(specifier, reason);
        } else if progress.observations.len() < programs.len() {
            progress.ended_hard = true;
            progress.observations.push(Observation {
                outcome: Outcome::Stopped(reason),
                effects,
                ..Observation::default()
            });
        }
        Ok(progress)
    }

    /// Lets a probe that waits go on, now that we have dealt with its last message.
    fn release(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_waiting) {
            self.channel.send(b" ")?;
        }
        Ok(())
    }

    fn hear(&mut self, stage: Stage) -> Result<Heard> {
        self.release()?;
        let mut silence = Silence::new(stage, self.watched);
        loop {
            if let Some(line) = self.channel.receive()? {
                // A process that dies can leave half a line.
                let Ok(Envelope { message, wait }) = serde_json::from_slice(&line) else { continue };
                // Unless the probe waits, the effects so far may be the next program's.
                let effects = if wait { self.effects() } else { Vec::new() };
                self.is_waiting = wait;
                return Ok(Ok((message, effects)));
            }
            if self.plan.is_cancelled.load(Ordering::Relaxed) {
                return Err(Error::Interrupted);
            }
            let is_gone =
                |pid| nix::sys::signal::kill(nix::unistd::Pid::from_raw(u32::cast_signed(pid)), None).is_err();
            if self.process.wait(Duration::ZERO)?.is_some()
                || (stage != Stage::Start && self.watched.is_some_and(is_gone))
            {
                return Ok(Err("it ended the process".into()));
            }
            if let Some(reason) = silence.verdict() {
                return Ok(Err(reason.into()));
            }
        }
    }

    fn effects(&self) -> Vec<Effect> {
        self.process
            .take_effects()
            .into_iter()
            .filter(|effect| self.launch.counts(effect) && !self.is_mark(effect))
            .collect()
    }

    fn is_mark(&self, effect: &Effect) -> bool {
        matches!(effect, Effect::Change(path) if path.starts_with(self.launch.marks()))
    }

    /// Undoes a program's changes to the copy and the home folder.
    fn mend(&mut self, effects: &[Effect]) -> Result<()> {
        let Launch { replica, home, cwd, .. } = &self.launch;
        let changed =
            effects.iter().filter_map(|effect| if let Effect::Change(path) = effect { Some(path) } else { None });
        let changed = changed.sorted().collect_vec();
        if changed.is_empty() {
            return Ok(());
        }
        // A process stays in its working folder even when that is removed and made again.
        self.is_spent |= cwd.metadata().ok().map(|found| found.ino()) != Some(self.cwd.metadata()?.ino());
        if changed.iter().any(|path| path.starts_with(home)) {
            home.read_dir().into_iter().flatten().flatten().for_each(|entry| scratch::remove(&entry.path()));
        }
        changed.into_iter().try_for_each(|path| replica.mend(path))
    }

    fn unimportable(&self, error: &str, effects: &[Effect]) -> Error {
        Error::Module(format!("it cannot be imported: {}{}", self.launch.tidy(error), self.denials(effects)))
    }

    fn broken(&self, error: &str, effects: &[Effect]) -> Error {
        let (error, denials) = (self.launch.tidy(error), self.denials(effects));
        Error::Input(format!("the set-up that runs before each test fails: {error}{denials}\n{NEEDS}"))
    }

    fn did_not_start(&mut self, reason: &str) -> Result<Error> {
        let Plan { replica, test_file, .. } = &*self.plan;
        let output = self.process.output();
        let cause = match self.process.wait(Duration::ZERO)? {
            Some(status) => {
                let run = file_run::read(&self.launch, test_file, status, &output);
                run.error.or_else(|| run.tests.into_iter().find_map(|test| test.failure)).unwrap_or_default()
            }
            None => format!("{reason}\n{}", self.launch.tidy(&output)),
        };
        let (runner, denials) = (replica.project.framework.name(), self.denials(&self.effects()));
        if cause == file_run::uncollected(runner, test_file) {
            return Ok(Error::Input(cause));
        }
        let start = format!("{runner} cannot run a test at {test_file}: {}", cause.trim_end());
        let lacks_module = ["Cannot find package", "Cannot find module", "MISSING DEP", "ModuleNotFoundError"];
        Ok(if lacks_module.iter().any(|text| cause.contains(text)) {
            let folder = replica.unshadow(self.launch.cwd.as_str());
            let install = if runner == "pytest" { "pip install" } else { "npm install" };
            Error::Environment(format!("{start}\nInstall what is missing, as with `{install}` in {folder}"))
        } else {
            Error::Input(format!("{start}{denials}\n{NEEDS}"))
        })
    }

    /// What the sandbox refused, with the lines that would allow it.
    fn denials(&self, effects: &[Effect]) -> String {
        let scratch = &self.launch.replica.scratch.path;
        let refused = effects.iter().filter(|effect| match effect {
            Effect::Change(path) => !path.starts_with(scratch),
            Effect::Spawn(_) => false,
            Effect::Network(_) | Effect::Signal => true,
        });
        let line = |effect: &Effect| match effect.allow_line() {
            Some(line) => format!("\nIt {effect}. To allow that, add `{line}` to precedent.toml"),
            None => format!("\nIt {effect}, which the sandbox does not allow"),
        };
        refused.take(3).map(line).collect()
    }
}

const NEEDS: &str = "Check that the package's own tests run. They get no variable of yours here: name those that they \
                     need under `sandbox.env` in precedent.toml";
