//! Turns drafts into programs, and runs them on a probe.

use std::panic::resume_unwind;
use std::thread::ScopedJoinHandle;
use std::time::Instant;

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};

use super::draft::{Builder, Draft, awaits};
use super::link::Needs;
use super::scene::Scene;
use crate::Result;
use crate::runner::{Observation, Outcome, Probe, Program};

/// Programs that share one import of the module, where nothing asks for fewer.
pub const BATCH: usize = 100;

/// A share of fewer programs is not worth a fresh import.
const MIN_SHARE: usize = 12;

const WORN_OUT: usize = usize::MAX / 2;

pub struct Lab {
    /// They are alike, and take the batches in turn.
    probes: Vec<Probe>,
    deadline: Instant,
    /// The programs that have run since the modules were imported.
    wear: usize,
    pub programs: usize,
}

impl Lab {
    pub fn new(probes: Vec<Probe>, deadline: Instant) -> Self {
        Self { probes, deadline, wear: 0, programs: 0 }
    }

    /// The budget has struck, so only the work that a sound file needs may go on.
    pub fn is_late(&self) -> bool {
        Instant::now() > self.deadline
    }

    pub fn ready(&mut self) -> Result<Observation> {
        self.probes[0].ready()
    }

    pub fn width(&self) -> usize {
        self.probes.len()
    }

    pub fn run(&mut self, programs: &[Program]) -> Result<Vec<Observation>> {
        let reuses_modules = self.wear + programs.len() <= BATCH * self.width();
        let wear = programs.len() + if reuses_modules { self.wear } else { 0 };
        let programs = programs.iter().map(|program| Program { reuses_modules, ..program.clone() }).collect_vec();
        let batches = programs.len().div_ceil(BATCH).next_multiple_of(self.width()).max(1);
        let seen = self.run_slices(&programs.chunks(programs.len().div_ceil(batches).max(MIN_SHARE)).collect_vec());
        // A probe that had no share may still hold what a mutant left.
        self.wear = if reuses_modules || programs.len() > MIN_SHARE * (self.width() - 1) { wear } else { WORN_OUT };
        seen
    }

    /// Each program on freshly imported modules.
    pub fn run_alone(&mut self, programs: &[Program]) -> Result<Vec<Observation>> {
        self.run_slices(&programs.chunks(1).collect_vec())
    }

    pub fn run_batches(&mut self, batches: &[Vec<Program>]) -> Result<Vec<Vec<Observation>>> {
        let mut seen = self.run_slices(&batches.iter().map(Vec::as_slice).collect_vec())?.into_iter();
        Ok(batches.iter().map(|batch| seen.by_ref().take(batch.len()).collect()).collect())
    }

    fn run_slices(&mut self, batches: &[&[Program]]) -> Result<Vec<Observation>> {
        let batches = batches.iter().copied().filter(|batch| !batch.is_empty()).collect_vec();
        self.programs += batches.iter().map(|batch| batch.len()).sum::<usize>();
        self.wear = WORN_OUT;
        let width = self.width();
        let shares: Vec<Result<_>> = std::thread::scope(|scope| {
            let threads = self.probes.iter_mut().enumerate().take(batches.len()).map(|(first, probe)| {
                let share = batches.iter().copied().skip(first).step_by(width).collect_vec();
                scope.spawn(move || probe.run(&share))
            });
            let finish = |thread: ScopedJoinHandle<_>| thread.join().unwrap_or_else(|panic| resume_unwind(panic));
            threads.collect_vec().into_iter().map(finish).collect()
        });
        let mut shares: Vec<_> = shares.into_iter().map_ok(Vec::into_iter).try_collect()?;
        let mut seen = Vec::new();
        for (at, batch) in batches.iter().enumerate() {
            seen.extend(shares[at % width].by_ref().take(batch.len()));
        }
        Ok(seen)
    }
}

/// `None` where the names in the steps cannot all be had at once.
pub fn program(scene: &Scene, steps: &[Step], before: &[Expr], after: &[Expr]) -> Option<Program> {
    let needs = Needs::of(scene, steps.iter().flat_map(Step::exprs).chain(before).chain(after), false)?;
    // A benchmark repeats its call for as long as the clock says, so no two runs agree.
    if needs.fixtures.iter().any(|fixture| fixture.ends_with("benchmark")) {
        return None;
    }
    let is_async = steps.iter().flat_map(Step::exprs).any(awaits);
    let declarations = needs.declarations.values().map(|text| scene.plain.expr(text));
    let print = |exprs: &[Expr]| exprs.iter().map(|expr| scene.plain.expr(expr)).collect();
    (!is_async || scene.can_await()).then(|| Program {
        steps: declarations.chain(steps.iter().map(|step| scene.plain.step(step))).collect(),
        imports: needs.imports.into_values().collect(),
        fixtures: needs.fixtures,
        is_async,
        before: print(before),
        after: print(after),
        ..Program::default()
    })
}

/// Renames the variables that would hide a name which the draft takes from outside.
pub fn unshadow(scene: &Scene, draft: &mut Draft) -> Option<()> {
    let exprs = draft.steps.iter().flat_map(Step::exprs).chain(draft.looks.iter().map(|look| &look.actual));
    let needs = Needs::of(scene, exprs, false)?;
    for name in draft.variables().filter(|name| needs.has(name)).map(String::from).collect_vec() {
        let other = Builder::before(draft, 0).free_name(&scene.spell(&format!("my {name}")));
        draft.rename(&name, &other);
    }
    Some(())
}

/// How many steps of the draft came after the one that threw, if one did.
pub fn steps_left(program: &Program, seen: &Observation) -> Option<usize> {
    match seen.outcome {
        Outcome::Threw { step, .. } => Some(program.steps.len().saturating_sub(step + 1)),
        _ => None,
    }
}
