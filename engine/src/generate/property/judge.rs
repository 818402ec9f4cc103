//! Tries properties on a probe, many inputs to a program, on the module as it is or under a mutant.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};

use super::claim::{Claim, Property};
use crate::Result;
use crate::generate::draft::lab::{Lab, program};
use crate::generate::names::named;
use crate::generate::scene::Scene;
use crate::instrument::SiteId;
use crate::runner::{Observation, Outcome, Program, Touch, Value};

/// A property must hold on this many different inputs, or on all that there are.
pub const INPUTS: usize = 1000;
/// A program's inputs share its loop fuel.
const INPUTS_PER_PROGRAM: usize = 50;
/// As many as a written test draws.
const INPUTS_PER_MUTANT: usize = 100;
const SHRINKS: usize = 60;

pub type Input = Vec<Expr>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Held,
    Refuted,
    /// It threw, hung, or depends on more than its arguments.
    Failed,
}

pub struct Verdict {
    pub inputs: Vec<Input>,
    /// Fewer than the inputs, if the first were enough to dismiss it.
    pub marks: Vec<Mark>,
    /// Those that the inputs of a written test can be expected to reach.
    pub sites: BTreeSet<SiteId>,
}

impl Verdict {
    pub fn count(&self, mark: Mark) -> usize {
        self.marks.iter().filter(|own| **own == mark).count()
    }

    pub fn holds(&self) -> bool {
        self.count(Mark::Held) == self.inputs.len()
    }

    /// It is false for at most one input in ten.
    pub fn is_near_miss(&self) -> bool {
        !self.holds() && self.count(Mark::Failed) == 0 && 10 * self.count(Mark::Refuted) <= self.marks.len()
    }
}

pub struct Judge<'a> {
    pub scene: &'a Scene<'a>,
    pub lab: Lab,
}

impl Judge<'_> {
    pub fn inputs(&self, property: &Property) -> Vec<Input> {
        let mut rng = Rng::with_seed(self.scene.settings.seed);
        let draw = |_| property.params.iter().map(|(_, domain)| domain.draw(&[], &mut rng)).collect_vec();
        (0..4 * INPUTS).map(draw).unique().take(INPUTS).collect()
    }

    pub fn verdict(&mut self, property: &Property) -> Result<Verdict> {
        let mut verdict = Verdict { inputs: self.inputs(property), marks: Vec::new(), sites: BTreeSet::new() };
        for inputs in verdict.inputs.clone().chunks(INPUTS_PER_PROGRAM) {
            let seen = self.lab.run(&self.programs(property, inputs))?.pop().unwrap_or_default();
            verdict.marks.extend(marks(&seen, inputs.len()));
            verdict.sites.extend(seen.sites.iter().filter(|_| verdict.marks.len() <= INPUTS_PER_MUTANT));
            let allowed = if property.is_law { verdict.marks.len() / 5 } else { 0 };
            if verdict.count(Mark::Failed) > 0 || verdict.count(Mark::Refuted) > allowed {
                break;
            }
        }
        Ok(verdict)
    }

    /// Those of the mutants under which a test of it fails, each with whether that is by its own assertion.
    pub fn catches(
        &mut self,
        property: &Property,
        inputs: &[Input],
        mutants: &[SiteId],
    ) -> Result<Vec<(SiteId, bool)>> {
        let (mut open, mut caught) = (mutants.to_vec(), Vec::new());
        for inputs in inputs[..inputs.len().min(INPUTS_PER_MUTANT)].chunks(INPUTS_PER_PROGRAM) {
            let Some(plain) = self.programs(property, inputs).pop() else { break };
            let programs = open.iter().map(|&mutant| Program { mutant: Some(mutant), ..plain.clone() }).collect_vec();
            let mut seen = self.lab.run(&programs)?.into_iter();
            open.retain(|&mutant| {
                let marks = marks(&seen.next().unwrap_or_default(), inputs.len());
                let survives = marks.iter().all(|mark| *mark == Mark::Held);
                caught.extend((!survives).then_some((mutant, marks.contains(&Mark::Refuted))));
                survives
            });
        }
        self.lab.refresh();
        Ok(caught)
    }

    /// The smallest input with this mark that can be reached from the verdict's shortest.
    pub fn counterexample(&mut self, property: &Property, verdict: &Verdict, mark: Mark) -> Result<String> {
        let failing =
            verdict.inputs.iter().zip(&verdict.marks).filter(|(_, own)| **own == mark).map(|(input, _)| input);
        let spelled = |input: &Input| {
            property
                .params
                .iter()
                .zip(input)
                .map(|((name, _), value)| format!("{name} = {}", self.scene.plain.expr(value)))
                .join(", ")
        };
        let mut input = failing.min_by_key(|input| spelled(input).len()).cloned().unwrap_or_default();
        for _ in 0..SHRINKS {
            let options = property.params.iter().zip(&input).enumerate().flat_map(|(at, ((_, domain), value))| {
                let input = &input;
                super::shrink::smaller(domain, value)
                    .into_iter()
                    .map(move |value| [&input[..at], &[value], &input[at + 1..]].concat())
            });
            let options = options.take(INPUTS_PER_PROGRAM).collect_vec();
            let seen = self.lab.run(&self.programs(property, &options))?.pop().unwrap_or_default();
            let Some(at) = marks(&seen, options.len()).iter().position(|own| *own == mark) else { break };
            input = options[at].clone();
        }
        Ok(spelled(&input))
    }

    /// One program, unless the property's names cannot all be had. It reports a letter for each input.
    fn programs(&self, property: &Property, inputs: &[Input]) -> Vec<Program> {
        let (scene, plain) = (self.scene, &self.scene.plain);
        let condition = match property.claim.clone() {
            Claim::Equal(left, right) if scene.is_python() => crate::generate::draft::code("(§) == (§)", [left, right]),
            Claim::Equal(left, right) => named("node:util", "isDeepStrictEqual").call([left, right]),
            Claim::Holds(condition) => condition,
        };
        let steps = property.steps.iter().cloned().chain([Step::bind("holds_", condition)]).collect_vec();
        let body = steps.iter().map(|step| plain.step(step)).join("\n").replace('\n', "\n        ");
        let (names, rows) =
            (property.names().join(", "), plain.expr(&Expr::list(inputs.iter().cloned().map(Expr::list).collect())));
        let text = match scene.is_python() {
            true => [
                format!(
                    "def mark_({names}):\n    try:\n        {body}\n        return 'h' if holds_ else 'r'\n    except Exception:\n        return 'f'"
                ),
                format!("marks_ = ''.join([mark_(*row) for row in {rows}])"),
            ],
            false => [
                format!(
                    "const mark_ = ({names}) => {{ try {{ {body}\nreturn holds_ ? 'h' : 'r'; }} catch {{ return 'f'; }} }};"
                ),
                format!("const marks_ = {rows}.map((row) => mark_(...row)).join('');"),
            ],
        };
        let linked = program(scene, &steps, &[], &[Expr::var("marks_")]);
        linked
            .map(|linked| Program { steps: text.into(), detail: crate::runner::Detail::Full, ..linked })
            .into_iter()
            .collect()
    }
}

fn marks(seen: &Observation, count: usize) -> Vec<Mark> {
    let is_plain = seen.effects.is_empty() && seen.touched.iter().all(|touch| matches!(touch, Touch::Console(_)));
    let mark = |letter| match letter {
        'h' => Mark::Held,
        'r' => Mark::Refuted,
        _ => Mark::Failed,
    };
    match (&seen.outcome, &seen.after[..]) {
        (Outcome::Completed, [Value::Text(letters)]) if is_plain => letters.chars().map(mark).collect(),
        _ => vec![Mark::Failed; count],
    }
}
