//! Selects again, without the trials and facts that the project's linter or type checker refuses.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::arena::Arena;
use super::{Facts, members};
use crate::Result;
use crate::generate::polish::{Polisher, Standing};
use crate::generate::select::Choice;

const ROUNDS: usize = 6;
/// Once one test has offended, this many of those that could stand in are judged in one go.
const SCREENED: usize = 500;
/// A test that needs a cast is chosen only for what no other does.
const ESCAPE_COST: u32 = 600;

#[derive(Default)]
pub(super) struct Vetting {
    /// For each shrunk trial, the one whose place it took.
    pub larger: HashMap<usize, usize>,
    screened: HashSet<usize>,
    escaped: HashSet<usize>,
    refused: HashSet<usize>,
}

impl Arena<'_, '_> {
    pub(super) fn select_accepted(&mut self, polisher: &mut Polisher) -> Result<Vec<Choice>> {
        for _ in 0..ROUNDS {
            let chosen = self.select();
            if polisher.accepts(&self.trials, &chosen)? || !self.weed(polisher, &chosen)? {
                return Ok(chosen);
            }
            self.screen(polisher, &chosen[0])?;
            self.fight_for_orphans()?;
        }
        Ok(self.select())
    }

    /// Tells whether any of the chosen tests was newly found wanting.
    fn weed(&mut self, polisher: &mut Polisher, chosen: &[Choice]) -> Result<bool> {
        let standings = polisher.judge(&self.trials, chosen, false)?;
        let refused = chosen.iter().zip(&standings).filter(|(_, standing)| **standing == Standing::Refused);
        let singles = refused.flat_map(|(choice, _)| {
            members(self.trials[choice.trial].all_facts()).map(|fact| Choice { facts: 1 << fact, ..choice.clone() })
        });
        let singles = singles.collect_vec();
        let mut bad_facts: HashMap<usize, Facts> = HashMap::new();
        for (single, standing) in singles.iter().zip(polisher.judge(&self.trials, &singles, false)?) {
            if matches!(standing, Standing::Refused | Standing::BadInput) {
                *bad_facts.entry(single.trial).or_default() |= single.facts;
            }
        }
        let mut has_changed = false;
        for (choice, standing) in chosen.iter().zip(standings) {
            let bad = bad_facts.get(&choice.trial).copied().unwrap_or(0);
            if bad & choice.facts != 0 && bad != self.trials[choice.trial].all_facts() {
                self.trials[choice.trial].forget(bad);
                has_changed = true;
            } else {
                has_changed |= self.demote(choice.trial, standing);
            }
        }
        Ok(has_changed)
    }

    /// Ill-typed input seldom comes alone, so without this each round would choose the next trial that has it.
    fn screen(&mut self, polisher: &mut Polisher, model: &Choice) -> Result<()> {
        let is_open = |at: &usize| {
            let may_return = !self.banned.contains(at) || self.vetting.larger.values().contains(at);
            may_return && self.trials[*at].asserts_something() && !self.vetting.screened.contains(at)
        };
        let open = (0..self.trials.len()).filter(is_open);
        let open = open.k_smallest_by_key(SCREENED, |&at| (self.trials[at].kills.is_empty(), self.trials[at].cost, at));
        let plain = |trial: usize| Choice {
            trial,
            facts: self.trials[trial].all_facts() & 1,
            duty: Vec::new(),
            ..model.clone()
        };
        let choices = open.map(plain).collect_vec();
        for (choice, standing) in choices.iter().zip(polisher.judge(&self.trials, &choices, true)?) {
            self.vetting.screened.insert(choice.trial);
            // What is refused may be only that one fact.
            if standing != Standing::Refused {
                self.demote(choice.trial, standing);
            }
        }
        Ok(())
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
