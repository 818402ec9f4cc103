//! Takes out what differs between two machines, two runs, or two orders of the tests.

use itertools::Itertools;

use super::Observer;
use super::leaks::Witnesses;
use super::trial::{Facts, Trial};
use crate::Result;
use crate::generate::draft::lab::Lab;
use crate::generate::select::Choice;
use crate::runner::{Observation, Program, Touch};

/// Runs of a test that draws random numbers. A fact that fails one run in ten gets through one time in 500.
const RANDOM_RUNS: usize = 60;
/// Runs of a test that reads the date: as many as a probe has dates.
const DATE_RUNS: usize = 12;
/// How many trials may be run on fresh modules, to see whether others' leftovers were what upset them.
pub const SECOND_CHANCES: usize = 60;

impl Observer<'_> {
    /// Runs each trial's facts again, in other surroundings.
    pub(super) fn keep_steady(&mut self, trials: &mut [Option<Trial>]) -> Result<()> {
        let (scene, lab) = (self.writer.scene, &mut self.elsewhere[0]);
        // The reverse order shows what depends on earlier runs.
        let live = trials.iter_mut().rev().filter(|trial| trial.is_some()).collect_vec();
        let programs = live
            .iter()
            .flat_map(|trial| trial.iter())
            .map(|trial| trial.program(scene, trial.all_facts()))
            .collect_vec();
        let observations = lab.run(&programs)?;
        for ((slot, program), seen) in live.into_iter().zip(&programs).zip(observations) {
            let Some(trial) = slot else { continue };
            let mut failing = trial.failing(scene, trial.all_facts(), program, &seen);
            if failing.is_none() && self.second_chances > 0 {
                self.second_chances -= 1;
                let alone = lab.run_alone(std::slice::from_ref(program))?;
                if let Some(error) =
                    trial.error.as_mut().filter(|error| error.class.is_some() && alone[0].outcome == seen.outcome)
                {
                    error.message = None;
                }
                failing = trial.failing(scene, trial.all_facts(), program, &alone[0]);
            }
            failing.into_iter().for_each(|facts| trial.forget(facts));
            slot.take_if(|trial| failing.is_none() || !seen.effects.is_empty() || !trial.asserts_something());
        }
        Ok(())
    }

    /// Runs each chosen test before the witnesses, then all together in both orders. Tells for each what failed: `None` for the action
    /// itself, or for a test whose leftovers upset others.
    pub fn rehearse(
        &mut self,
        lab: &mut Lab,
        trials: &mut [Trial],
        chosen: &[Choice],
        witnesses: &Witnesses,
    ) -> Result<Vec<Option<Facts>>> {
        let scene = self.writer.scene;
        let programs = chosen.iter().map(|choice| trials[choice.trial].program(scene, choice.facts)).collect_vec();
        let unchecked = (0..chosen.len())
            .filter(|&at| {
                self.rehearsed.insert((chosen[at].trial, trials[chosen[at].trial].facts.len(), chosen[at].facts))
            })
            .collect_vec();
        let alone = lab.run_batches(&unchecked.iter().map(|&at| witnesses.after(&programs[at])).collect_vec())?;
        for (&at, seen) in unchecked.iter().zip(&alone) {
            trials[chosen[at].trial].sites.clone_from(&seen[0].sites);
        }
        let judge = |at: usize, seen: &Observation| {
            trials[chosen[at].trial]
                .failing(scene, chosen[at].facts, &programs[at], seen)
                .filter(|_| seen.effects.is_empty())
        };
        let mut verdicts = vec![Some(0); chosen.len()];
        for (&at, seen) in unchecked.iter().zip(&alone) {
            verdicts[at] = judge(at, &seen[0]).filter(|_| !witnesses.is_upset(seen));
        }

        let runs = |at: usize| match &trials[chosen[at].trial].touched {
            touched if touched.contains(&Touch::Random) => RANDOM_RUNS,
            touched if touched.contains(&Touch::Date) => DATE_RUNS,
            _ => 1,
        };
        let sound = (0..chosen.len()).filter(|&at| verdicts[at] == Some(0)).collect_vec();
        let forward = sound.iter().flat_map(|&at| std::iter::repeat_n(at, runs(at)));
        let orders = [forward.chain(sound.iter().copied()).collect_vec(), sound.iter().rev().copied().collect_vec()];
        let batch = |order: &[usize]| order.iter().map(|&at| programs[at].clone()).collect::<Vec<Program>>();
        for lab in &mut self.elsewhere {
            let observations = lab.run_batches(&[batch(&orders[0]), batch(&orders[1])])?;
            for (&at, seen) in orders.iter().flatten().zip(observations.iter().flatten()) {
                verdicts[at] = verdicts[at].zip(judge(at, seen)).map(|(known, more)| known | more);
            }
        }

        // Where one test upsets several, it is the one to go.
        let upset = sound.iter().copied().filter(|&at| verdicts[at] != Some(0) && runs(at) == 1).collect_vec();
        if upset.len() > 1 {
            let after = |first: Option<usize>| {
                first.into_iter().chain(upset.iter().copied().filter(|&at| Some(at) != first)).collect_vec()
            };
            let orders = std::iter::once(None).chain(sound.iter().copied().map(Some)).map(after).collect_vec();
            let observations = self.elsewhere[0].run_batches(&orders.iter().map(|order| batch(order)).collect_vec())?;
            let harm = orders
                .iter()
                .zip(&observations)
                .map(|(order, seen)| order.iter().zip(seen).filter(|(at, seen)| judge(**at, seen) != Some(0)).count())
                .collect_vec();
            let least = harm.iter().copied().min().unwrap_or(0);
            let culprits =
                sound.iter().zip(&harm[1..]).filter(|(_, harm)| **harm >= least + 2).map(|(&at, _)| at).collect_vec();
            if !culprits.is_empty() && culprits.len() < upset.len() {
                upset.iter().for_each(|&at| verdicts[at] = Some(0));
                culprits.iter().for_each(|&at| verdicts[at] = None);
            }
        }
        Ok(verdicts)
    }
}
