//! A probe that outlives its processes: it starts another after a hard stop, and sends it the rest.

pub mod channel;
pub mod patience;
pub mod protocol;
mod session;
pub mod value;
pub mod wire;

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use camino::Utf8Path;
use itertools::Itertools;
use precedent_corpus::workspace::Framework;

use self::patience::Hangs;
use self::session::{Plan, Session};
use super::shadow::Replica;
use super::{Import, Observation, Outcome, Program, Surroundings};
use crate::{Error, Result};

/// A runner that has been started on our probe, and evaluates programs.
pub struct Probe {
    plan: Arc<Plan>,
    starting: Option<JoinHandle<Result<(Session, Observation)>>>,
    import: Result<Observation>,
    session: Option<Session>,
    /// The modules whose import had an effect, hung or killed a process, each with the reason.
    unloadable: BTreeMap<String, String>,
    hangs: Hangs,
    /// The hashes of the steps that have run to their end without a mutant.
    finished: HashSet<u64>,
    hasher: RandomState,
}

impl Probe {
    pub(super) fn start(
        replica: &Arc<Replica>,
        test_file: &Utf8Path,
        subject: &Import,
        surroundings: &Surroundings,
    ) -> Result<Self> {
        let plan = Arc::new(Plan {
            replica: Arc::clone(replica),
            test_file: test_file.into(),
            subject: subject.clone(),
            surroundings: surroundings.clone(),
            is_cancelled: AtomicBool::new(false),
            is_wary: AtomicBool::new(false),
        });
        let mut session = Session::spawn(&plan)?;
        let greet = move || session.greet().map(|import| (session, import));
        Ok(Self {
            plan,
            starting: Some(thread::Builder::new().name("probe-start".into()).spawn(greet)?),
            import: Err(Error::Environment("the probe's start broke off. Please report this".into())),
            session: None,
            unloadable: BTreeMap::new(),
            hangs: Hangs::default(),
            finished: HashSet::new(),
            hasher: RandomState::new(),
        })
    }

    /// Waits until the subject is imported, and tells what the import did. Fails with `Error::Module` and the import's
    /// own error if it can't be, and with `Error::Input` or `Error::Environment` if the runner itself does not start.
    pub fn ready(&mut self) -> Result<Observation> {
        if let Some(started) = self.starting.take().and_then(|thread| thread.join().ok()) {
            self.import = started.map(|(session, import)| {
                self.session = Some(session);
                import
            });
        }
        self.import.clone()
    }

    /// Evaluates batches, and gives one observation a program, in order. Each batch starts from freshly imported
    /// modules and runs inside the project's per-test hooks. A program that hangs or kills the probe is
    /// `Outcome::Stopped`, and the rest still run. Once a few calls of one function have done that, or one run of a
    /// mutant, new programs like them are `Stopped` without being run.
    pub fn run(&mut self, batches: &[&[Program]]) -> Result<Vec<Observation>> {
        batches.iter().map(|batch| self.run_batch(&batch.iter().collect_vec(), false)).flatten_ok().collect()
    }

    /// As `run` for one batch. If it `resumes`, it takes over the modules of the last, which saves importing them.
    pub fn run_batch(&mut self, batch: &[&Program], mut resumes: bool) -> Result<Vec<Observation>> {
        self.ready()?;
        let mut answers: Vec<Option<Observation>> = vec![None; batch.len()];
        loop {
            for (answer, program) in answers.iter_mut().zip(batch).filter(|(answer, _)| answer.is_none()) {
                *answer = self.refusal(program).map(|outcome| Observation { outcome, ..Observation::default() });
            }
            let (open, programs): (Vec<_>, Vec<_>) =
                answers.iter_mut().zip(batch.iter().copied()).filter(|(answer, _)| answer.is_none()).unzip();
            if programs.is_empty() {
                return Ok(answers.into_iter().flatten().collect());
            }
            let seen = self.advance(&programs, std::mem::take(&mut resumes))?;
            for ((answer, program), observation) in open.into_iter().zip(&programs).zip(seen) {
                let is_spoilt = program.imports.iter().any(|import| self.unloadable.contains_key(&import.specifier));
                *answer = (!is_spoilt).then_some(observation);
            }
        }
    }

    /// The outcome of a program that is not worth sending.
    fn refusal(&self, program: &Program) -> Option<Outcome> {
        let unloadable = program.imports.iter().find_map(|import| self.unloadable.get_key_value(&import.specifier));
        if let Some((specifier, reason)) = unloadable {
            return Some(Outcome::Invalid(format!("{specifier} cannot be imported: {reason}")));
        }
        let has_finished = || program.mutant.is_none() && self.finished.contains(&self.hasher.hash_one(&program.steps));
        (self.hangs.is_hopeless(program) && !has_finished())
            .then(|| Outcome::Stopped("calls like it hung or ended the process".into()))
    }

    /// Observes some of the first programs, or learns of a module that they cannot import.
    fn advance(&mut self, programs: &[&Program], resumes: bool) -> Result<Vec<Observation>> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => {
                let mut session = Session::spawn(&self.plan)?;
                session.greet()?;
                session
            }
        };
        let progress = session.run(programs, resumes)?;
        self.unloadable.extend(progress.unloadable);
        let forks = self.plan.replica.project.framework == Framework::Pytest;
        for (index, (program, Observation { outcome, .. })) in programs.iter().zip(&progress.observations).enumerate() {
            let is_last = index + 1 == progress.observations.len();
            // The death of a fork costs little, unless it took long to come.
            let was_slow = matches!(outcome, Outcome::Stopped(reason) if !forks || reason.ends_with("too long"));
            self.hangs.note(program, outcome, is_last && (session.is_spent || progress.ended_hard && was_slow));
            if program.mutant.is_none() && matches!(outcome, Outcome::Completed | Outcome::Threw { .. }) {
                self.finished.insert(self.hasher.hash_one(&program.steps));
            }
        }
        self.session = Some(session).filter(|session| !session.is_spent);
        Ok(progress.observations)
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        self.plan.is_cancelled.store(true, Ordering::Relaxed);
        drop(self.starting.take().map(JoinHandle::join));
    }
}
