//! Finds the tests that leave state behind, by what they do to a few plain calls that come after them.

use itertools::Itertools;

use super::trial::Trial;
use crate::Result;
use crate::generate::draft::lab::Lab;
use crate::generate::scene::Scene;
use crate::runner::{Observation, Program, Touch};

const MAX_WITNESSES: usize = 8;

/// Programs that give the same on each run, with what they give on fresh modules.
pub struct Witnesses {
    known: Vec<(Program, Observation)>,
}

impl Witnesses {
    /// Takes the plainest trial of each subject first.
    pub fn gather(scene: &Scene, lab: &mut Lab, trials: &[Trial]) -> Result<Self> {
        let is_fit = |trial: &&Trial| {
            trial.says_much()
                && !trial.touched.iter().any(|touch| matches!(touch, Touch::Clock | Touch::Random | Touch::Pending))
        };
        let by_cost =
            trials.iter().filter(is_fit).sorted_by_key(|trial| (trial.error.is_some(), trial.cost)).collect_vec();
        let each_subject = by_cost.iter().unique_by(|trial| trial.draft.subject);
        let chosen = each_subject.chain(&by_cost).unique_by(|trial| &trial.action_sites).take(MAX_WITNESSES);
        let programs = chosen.map(|trial| trial.program(scene, trial.all_facts())).collect_vec();
        // Most modules keep no state, which two orders show, on two probes whose copies lie at different paths.
        let seen = lab.run_batches(&[[&programs[..]; 2].concat(), programs.iter().rev().cloned().collect()])?;
        if seen[0].iter().zip(seen[1].iter().rev().cycle()).all(|(left, right)| are_alike(left, right)) {
            return Ok(Self { known: programs.into_iter().zip(seen.concat()).collect() });
        }
        let batches = programs.iter().flat_map(|program| vec![vec![program.clone(); 2]; lab.width()]).collect_vec();
        let seen = lab.run_batches(&batches)?.concat();
        let runs = programs.into_iter().zip(seen.chunks(2 * lab.width()));
        let steady = runs.filter(|(_, seen)| seen.iter().all(|other| are_alike(&seen[0], other)));
        let mut known = steady.map(|(program, seen)| (program, seen[0].clone())).collect_vec();
        // One that another upsets reads the state, and must come before those that set it.
        for is_last in [false, false, true] {
            let seen = lab.run_batches(&[known.iter().map(|(program, _)| program.clone()).collect()])?.concat();
            let (calm, upset): (Vec<_>, Vec<_>) =
                known.into_iter().zip(seen).partition(|((_, fresh), seen)| are_alike(fresh, seen));
            let is_settled = upset.is_empty();
            known = upset.into_iter().filter(|_| !is_last).chain(calm).map(|(witness, _)| witness).collect();
            if is_settled {
                break;
            }
        }
        Ok(Self { known })
    }

    pub fn after(&self, test: &Program) -> Vec<Program> {
        std::iter::once(test).chain(self.known.iter().map(|(program, _)| program)).cloned().collect()
    }

    /// Whether a test upset a witness, by the observations of what `after` gave for it.
    pub fn is_upset(&self, seen: &[Observation]) -> bool {
        self.known.iter().zip(&seen[1..]).any(|((_, fresh), seen)| !are_alike(fresh, seen))
    }
}

fn are_alike(left: &Observation, right: &Observation) -> bool {
    std::mem::discriminant(&left.outcome) == std::mem::discriminant(&right.outcome) && left.after == right.after
}
