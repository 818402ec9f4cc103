//! When to give up on a probe that is silent, and on calls that keep hanging.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::instrument::SiteId;
use crate::runner::{Outcome, Program};

/// In the kernel's ticks, of 10 ms.
const MAX_CPU_TICKS: u64 = 100;
const MAX_ASLEEP: Duration = Duration::from_millis(500);
/// For an overloaded machine, and for one that does not tell what a process is doing.
const MAX_PROGRAM: Duration = Duration::from_secs(20);
const MAX_IMPORT: Duration = Duration::from_secs(30);
const MAX_START: Duration = Duration::from_secs(120);
const MAX_IMPORT_CPU_TICKS: u64 = 1500;

const RAN_TOO_LONG: &str = "it ran for too long";
const WAITED_TOO_LONG: &str = "it waited for too long";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::runner) enum Stage {
    Start,
    Import,
    Program,
}

/// Judges one silence by what the process does, so that load on the machine does not cut a program short.
pub(in crate::runner) struct Silence {
    stage: Stage,
    /// `None` for a probe that keeps its own time limits.
    process: Option<u32>,
    began: Instant,
    last_awake: Instant,
    /// The processor time that it had used when first and last looked at.
    cpu: Option<(u64, u64)>,
}

impl Silence {
    pub fn new(stage: Stage, process: Option<u32>) -> Self {
        Self { stage, process, began: Instant::now(), last_awake: Instant::now(), cpu: None }
    }

    /// Why to wait no longer.
    pub fn verdict(&mut self) -> Option<&'static str> {
        let (max_wall, max_cpu) = match self.stage {
            Stage::Start => (MAX_START, u64::MAX),
            Stage::Import => (MAX_IMPORT, MAX_IMPORT_CPU_TICKS),
            Stage::Program => (MAX_PROGRAM, MAX_CPU_TICKS),
        };
        if self.began.elapsed() > max_wall {
            return Some(RAN_TOO_LONG);
        }
        let (is_asleep, used) = activity(self.process?)?;
        let (first, last) = self.cpu.unwrap_or((used, used));
        self.cpu = Some((first, used));
        if !is_asleep || used > last {
            self.last_awake = Instant::now();
        }
        if used.saturating_sub(first) > max_cpu {
            return Some(RAN_TOO_LONG);
        }
        (self.stage == Stage::Program && self.last_awake.elapsed() > MAX_ASLEEP).then_some(WAITED_TOO_LONG)
    }
}

/// Whether a process sleeps, and the processor time that it has used.
fn activity(process: u32) -> Option<(bool, u64)> {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let ticks = |index: usize| fields.get(index)?.parse::<u64>().ok();
    Some((!matches!(fields[0], "R" | "D"), ticks(11)? + ticks(12)?))
}

/// Names that an action may call around the function that it is about.
const WRAPPERS: [&str; 14] = [
    "",
    "act",
    "Array.from",
    "asyncio.run",
    "dict",
    "expect",
    "islice",
    "iter",
    "list",
    "next",
    "pytest.raises",
    "set",
    "str",
    "tuple",
];

/// A hard stop costs up to seconds, and a search makes hundreds of calls to the function that caused it.
#[derive(Default)]
pub(in crate::runner) struct Hangs(HashMap<Suspect, Record>);

#[derive(PartialEq, Eq, Hash)]
enum Suspect {
    Mutant(SiteId),
    /// The first name that the action calls.
    Callee(String),
}

#[derive(Default)]
struct Record {
    stops: u32,
    ends: u32,
}

impl Hangs {
    pub fn note(&mut self, program: &Program, outcome: &Outcome, was_costly: bool) {
        let record = self.0.entry(suspect(program)).or_default();
        record.stops += u32::from(was_costly);
        record.ends += u32::from(*outcome == Outcome::Completed);
    }

    /// A call that has also worked gets more chances.
    pub fn is_hopeless(&self, program: &Program) -> bool {
        let limit = |record: &Record| if program.mutant.is_some() { 1 } else { 2 + record.ends.min(3) };
        self.0.get(&suspect(program)).is_some_and(|record| record.stops >= limit(record))
    }
}

fn suspect(program: &Program) -> Suspect {
    program.mutant.map(Suspect::Mutant).unwrap_or_else(|| {
        let action = program.steps.last().map_or("", String::as_str);
        let is_break = |c: char| !c.is_alphanumeric() && !"_$.".contains(c);
        let mut names =
            action.split('(').filter_map(|before| Some(before.rsplit(is_break).next()?.trim_start_matches('.')));
        Suspect::Callee(names.find(|name| !WRAPPERS.contains(name)).unwrap_or(action).into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_up_on_one_function_and_not_on_its_wrapper() {
        let program = |action: &str| Program { steps: vec![action.into()], ..Program::default() };
        let mut hangs = Hangs::default();
        for action in ["result = list(m.spin(1))", "m.spin(Box(2))"] {
            assert!(!hangs.is_hopeless(&program(action)));
            hangs.note(&program(action), &Outcome::Stopped(String::new()), true);
        }
        assert!(hangs.is_hopeless(&program("const x = [...m.spin(3)];")));
        assert!(!hangs.is_hopeless(&program("result = list(m.rest(1))")));
        assert!(!hangs.is_hopeless(&Program { mutant: Some(1), ..program("m.spin(1)") }));
    }
}
