//! Selects again, without the trials and facts that the project's linter or type checker refuses.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::arena::Arena;
use super::{Facts, members};
use crate::Result;
use crate::generate::polish::{Polisher, Standing};
use crate::generate::select::Choice;
use crate::runner::Duty;

/// Ill-typed input seldom comes alone. Once one test has it, this many that could stand in are judged in one go.
const SCREENED: usize = 400;
/// How many facts are judged singly in one go.
const SINGLES: usize = 800;
/// A test that needs an escape is chosen only for what no other does.
const ESCAPE_COST: u32 = 600;

#[derive(Default)]
pub(super) struct Vetting {
    /// For each simplified trial, the one whose place it took.
    pub larger: HashMap<usize, usize>,
    screened: HashSet<usize>,
    escaped: HashSet<usize>,
    refused: HashSet<usize>,
}

impl Arena<'_, '_> {
    /// Tells whether the tools have objected to the chosen tests, so that selection would now choose others.
    pub(super) fn reconsider(&mut self, polisher: &mut Polisher, chosen: &[Choice]) -> Result<bool> {
        let Some(duty) = polisher.objection_to(&self.trials, chosen)? else { return Ok(false) };
        let mut has_changed = false;
        if duty == Duty::Types {
            let choices = [chosen.to_vec(), self.stand_ins(chosen)].concat();
            has_changed = self.weed(polisher, &choices, duty)?;
        }
        // This also finds a mend or an escape that was trusted, and did not work.
        if !has_changed && polisher.refusal().is_some() {
            has_changed = self.weed(polisher, chosen, Duty::Lint)?;
        }
        if has_changed {
            self.fight_for_orphans()?;
        }
        Ok(has_changed)
    }

    /// The trials that have not been judged yet, each with all its facts.
    fn stand_ins(&mut self, chosen: &[Choice]) -> Vec<Choice> {
        let is_open = |at: &usize| {
            (!self.banned.contains(at) || self.vetting.larger.values().contains(at))
                && self.trials[*at].asserts_something()
                && !self.vetting.screened.contains(at)
                && chosen.iter().all(|choice| choice.trial != *at)
        };
        let open = (0..self.trials.len()).filter(is_open);
        let open = open.k_smallest_by_key(SCREENED, |&at| (self.trials[at].kills.is_empty(), self.trials[at].cost, at));
        let choice = |trial: usize| {
            self.vetting.screened.insert(trial);
            Choice { trial, facts: self.trials[trial].all_facts(), duty: Vec::new(), ..chosen[0].clone() }
        };
        open.map(choice).collect()
    }

    /// Forgets the facts that offend or, where that would not help, demotes the trial. Tells whether anything changed.
    fn weed(&mut self, polisher: &mut Polisher, choices: &[Choice], duty: Duty) -> Result<bool> {
        let standings = polisher.judge(&self.trials, choices, duty)?;
        let mut singles = Vec::new();
        for (choice, standing) in choices.iter().zip(&standings) {
            let may_be_a_fact =
                *standing == Standing::Refused || (*standing != Standing::Clean && !choice.duty.is_empty());
            if may_be_a_fact && singles.len() < SINGLES {
                let facts = members(self.trials[choice.trial].all_facts());
                singles.extend(facts.map(|fact| Choice { facts: 1 << fact, ..choice.clone() }));
            }
        }
        let judged = singles.iter().zip(polisher.judge(&self.trials, &singles, duty)?);
        let by_trial = judged.map(|(single, standing)| (single.trial, (single.facts, standing))).into_group_map();
        let mut has_changed = false;
        for (choice, standing) in choices.iter().zip(standings) {
            let singles = by_trial.get(&choice.trial).map_or(&[][..], Vec::as_slice);
            let best = singles.iter().map(|(_, standing)| *standing).min().unwrap_or(standing);
            let worse: Facts = singles.iter().filter(|(_, standing)| *standing > best).map(|(fact, _)| fact).sum();
            let is_cured = worse & choice.facts != 0;
            self.trials[choice.trial].forget(worse);
            has_changed |= self.demote(choice.trial, if is_cured { best } else { standing }) || is_cured;
        }
        Ok(has_changed)
    }

    /// Tells whether that changed anything.
    fn demote(&mut self, at: usize, standing: Standing) -> bool {
        match standing {
            Standing::Clean => return false,
            Standing::Escaped if !self.vetting.escaped.insert(at) => return false,
            Standing::Escaped => self.trials[at].cost += ESCAPE_COST,
            Standing::BadInput | Standing::Refused => {
                self.banned.insert(at);
                self.vetting.refused.insert(at);
            }
        }
        let mut larger = std::iter::successors(Some(&at), |at| self.vetting.larger.get(at)).skip(1);
        if let Some(stand_in) = larger.find(|at| !self.vetting.refused.contains(at)) {
            self.banned.remove(stand_in);
        }
        true
    }
}
