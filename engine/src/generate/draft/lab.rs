//! Turns drafts into programs, and runs them on a probe.

use std::panic::resume_unwind;
use std::thread::ScopedJoinHandle;
use std::time::{Duration, Instant};

use itertools::Itertools;
use precedent_corpus::case::{Expr, Item, Step};

use super::link::{Needs, import};
use super::{Builder, Draft, awaits};
use crate::generate::scene::Scene;
use crate::runner::{Observation, Outcome, Probe, Program, Shadow, Surroundings};
use crate::{Error, Result};

/// Programs that may share one import of the module.
pub const BATCH: usize = 300;

pub struct Lab {
    /// They are alike, and share the work.
    benches: Vec<Bench>,
    deadline: Instant,
    pub programs: usize,
}

struct Bench {
    probe: Probe,
    /// What its modules have been through since their import. `None` where that is not fit for other programs.
    wear: Option<Wear>,
}

#[derive(Clone, Copy)]
struct Wear {
    programs: usize,
    /// A mutant may have left a wrong value in a cache.
    has_mutants: bool,
}

impl Bench {
    fn resume(&mut self, batch: &[&Program]) -> Result<Vec<Observation>> {
        let has_mutants = batch.iter().any(|program| program.mutant.is_some());
        let wear = self.wear.filter(|wear| wear.programs + batch.len() <= BATCH && wear.has_mutants <= has_mutants);
        self.wear = Some(Wear { programs: wear.map_or(0, |wear| wear.programs) + batch.len(), has_mutants });
        self.probe.run_batch(batch, wear.is_some())
    }

    fn run_fresh(&mut self, batch: &[&Program]) -> Result<Vec<Observation>> {
        self.wear = None;
        self.probe.run_batch(batch, false)
    }
}

impl Lab {
    /// Starts a probe on each copy of the package, and returns at once.
    pub fn start(scene: &Scene, shadows: &[Shadow], surroundings: &Surroundings, deadline: Instant) -> Result<Self> {
        let subject = import(scene, "subject", &scene.module_ref(&scene.module.path), &Item::Whole);
        let probes = shadows.iter().map(|shadow| scene.runner.probe(shadow, &scene.test_file, &subject, surroundings));
        Ok(Self { benches: probes.map_ok(|probe| Bench { probe, wear: None }).try_collect()?, deadline, programs: 0 })
    }

    /// The budget has struck, so only the work that a sound file needs may go on.
    pub fn is_late(&self) -> bool {
        Instant::now() > self.deadline
    }

    /// Takes a wait that was none of the probes' off the budget.
    pub fn postpone(&mut self, wait: Duration) {
        self.deadline += wait;
    }

    pub fn ready(&mut self) -> Result<Observation> {
        self.benches[0].probe.ready()
    }

    /// As `ready`, but fails if the import tried what the sandbox forbids.
    pub fn imported(&mut self) -> Result<Observation> {
        let imported = self.ready()?;
        let Some(effect) = imported.effects.first() else { return Ok(imported) };
        let hint = effect.allow_line().map(|line| format!("; if that is safe, add `{line}` to precedent.toml"));
        Err(Error::Module(format!("importing it {effect}{}", hint.unwrap_or_default())))
    }

    pub fn width(&self) -> usize {
        self.benches.len()
    }

    /// On modules that other programs may have used. They are dealt out in turn, since slow ones come in runs.
    pub fn run(&mut self, programs: &[Program]) -> Result<Vec<Observation>> {
        let (count, width) = (programs.len(), self.width());
        let mut batches = vec![Vec::new(); count.div_ceil(BATCH * width) * width];
        let place = |at: usize| at / (BATCH * width) * width + at % width;
        programs.iter().enumerate().for_each(|(at, program)| batches[place(at)].push(program));
        let mut seen = self.share(&batches, Bench::resume)?.into_iter().map(Vec::into_iter).collect_vec();
        Ok((0..count).filter_map(|at| seen[place(at)].next()).collect())
    }

    /// Each batch in one piece, on modules that other programs may have used.
    pub fn resume_batches(&mut self, batches: &[Vec<Program>]) -> Result<Vec<Vec<Observation>>> {
        self.share(&borrowed(batches), Bench::resume)
    }

    /// Each batch on freshly imported modules.
    pub fn run_batches(&mut self, batches: &[Vec<Program>]) -> Result<Vec<Vec<Observation>>> {
        self.share(&borrowed(batches), Bench::run_fresh)
    }

    /// Each program on freshly imported modules.
    pub fn run_alone(&mut self, programs: &[Program]) -> Result<Vec<Observation>> {
        Ok(self.share(&programs.iter().map(|program| vec![program]).collect_vec(), Bench::run_fresh)?.concat())
    }

    /// The next programs get fresh modules.
    pub fn refresh(&mut self) {
        self.benches.iter_mut().for_each(|bench| bench.wear = None);
    }

    fn share(
        &mut self,
        batches: &[Vec<&Program>],
        run: fn(&mut Bench, &[&Program]) -> Result<Vec<Observation>>,
    ) -> Result<Vec<Vec<Observation>>> {
        self.programs += batches.iter().map(Vec::len).sum::<usize>();
        let width = self.width();
        let shares: Vec<Result<Vec<_>>> = std::thread::scope(|scope| {
            let threads = self.benches.iter_mut().enumerate().take(batches.len()).map(|(first, bench)| {
                let share = batches.iter().skip(first).step_by(width);
                scope.spawn(move || {
                    share.map(|batch| if batch.is_empty() { Ok(Vec::new()) } else { run(bench, batch) }).collect()
                })
            });
            let finish = |thread: ScopedJoinHandle<_>| thread.join().unwrap_or_else(|panic| resume_unwind(panic));
            threads.collect_vec().into_iter().map(finish).collect()
        });
        let mut shares: Vec<_> = shares.into_iter().map_ok(Vec::into_iter).try_collect()?;
        Ok((0..batches.len()).filter_map(|at| shares[at % width].next()).collect())
    }
}

fn borrowed(batches: &[Vec<Program>]) -> Vec<Vec<&Program>> {
    batches.iter().map(|batch| batch.iter().collect()).collect()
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
