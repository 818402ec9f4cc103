//! Tries mutants on the tests of one file. A failure is a kill only if the test then passes without the mutant.

use std::collections::BTreeSet;

use itertools::Itertools;
use precedent_corpus::workspace::Framework;

use super::Measurement;
use crate::Result;
use crate::instrument::SiteId;
use crate::runner::{Entrant, Plays, Round, Rounds, Status};

const TESTS_PER_MUTANT: usize = 64;
/// A mutant can hang the runner, or spoil what the tests share.
const MAX_RESTARTS: usize = 20;
const FUEL: u32 = 1_000_000;
/// A test has hung once it takes this long, and so many times as long as it did with no mutant.
const SLACK_MILLISECONDS: u64 = 1000;
const SLOWDOWN: u64 = 5;

pub(super) struct Hunt<'a> {
    rounds: Rounds,
    start: &'a dyn Fn() -> Result<Rounds>,
    restarts: usize,
    /// The tests that can still vouch for a kill, by index, as they went with no mutant.
    witnesses: Plays,
    /// Each round starts from the same state.
    forks: bool,
    /// The tests that are known to pass alone in that state.
    proven: BTreeSet<usize>,
}

impl<'a> Hunt<'a> {
    pub fn new(
        framework: Framework,
        rounds: Rounds,
        start: &'a dyn Fn() -> Result<Rounds>,
        mut witnesses: Plays,
    ) -> Self {
        for test in witnesses.values_mut() {
            test.sites.sort_unstable();
            test.set_up.sort_unstable();
        }
        Self { rounds, start, restarts: 0, witnesses, forks: framework == Framework::Pytest, proven: BTreeSet::new() }
    }

    pub fn run(mut self, mutants: &[SiteId], found: &mut Measurement) -> Result<()> {
        if !self.forks && !mutants.is_empty() {
            self.drop_unrepeatable()?;
        }
        for &mutant in mutants {
            match self.is_killed(mutant)? {
                Some(true) => drop(found.killed.insert(mutant)),
                Some(false) => {}
                None => drop(found.untried.insert(mutant)),
            }
        }
        Ok(())
    }

    /// Such as a test that counts on an object which the file made as it loaded.
    fn drop_unrepeatable(&mut self) -> Result<()> {
        let again = self.play(&self.witnesses.keys().copied().collect_vec(), None)?;
        self.witnesses.retain(|index, _| again.get(index).is_none_or(|test| test.status == Status::Passed));
        Ok(())
    }

    /// `None` if it could not be tried.
    fn is_killed(&mut self, mutant: SiteId) -> Result<Option<bool>> {
        loop {
            let tests = self.tests_for(mutant);
            if tests.is_empty() || (self.rounds.is_spent && !self.restart()?) {
                return Ok(None);
            }
            let played = self.play(&tests, Some(mutant))?;
            let failed = played.iter().find(|(_, test)| test.status == Status::Failed).map(|(index, _)| index);
            // A test whose group's set-up fails may never begin.
            let Some(&test) = failed.or_else(|| tests.iter().find(|index| !played.contains_key(index))) else {
                return Ok(Some(false));
            };
            if self.passes(test)? || (!self.forks && self.restart()? && self.passes(test)?) {
                return Ok(Some(true));
            }
            self.witnesses.remove(&test);
        }
    }

    /// Those that reach it, on different ways first; then those that follow a set-up which reaches it.
    fn tests_for(&self, mutant: SiteId) -> Vec<usize> {
        let has = |sites: &[SiteId]| sites.binary_search(&mutant).is_ok();
        let direct = self.witnesses.iter().filter(|(_, test)| has(&test.sites) || has(&test.set_up)).collect_vec();
        let distinct = direct.iter().copied().unique_by(|(_, test)| &test.sites).collect_vec();
        let spread = |tests: Vec<(&usize, _)>| {
            let step = tests.len().div_ceil(TESTS_PER_MUTANT).max(1);
            tests.into_iter().step_by(step).map(|(&index, _)| index).collect_vec()
        };
        let sharing = self.witnesses.iter().skip_while(|(_, test)| !has(&test.set_up)).map(|(&index, _)| index);
        spread(distinct)
            .into_iter()
            .chain(spread(direct))
            .chain(sharing)
            .unique()
            .take(TESTS_PER_MUTANT)
            .sorted()
            .collect()
    }

    fn passes(&mut self, test: usize) -> Result<bool> {
        if self.proven.contains(&test) {
            return Ok(true);
        }
        let passes = self.play(&[test], None)?.get(&test).is_some_and(|test| test.status == Status::Passed);
        self.proven.extend((passes && self.forks).then_some(test));
        Ok(passes)
    }

    fn play(&mut self, tests: &[usize], mutant: Option<SiteId>) -> Result<Plays> {
        let entrant = |&index: &usize| Entrant {
            index,
            limit: Some(SLACK_MILLISECONDS + SLOWDOWN * self.witnesses[&index].milliseconds),
        };
        let round = Round { tests: tests.iter().map(entrant).collect(), mutant, fuel: Some(FUEL), reversed: false };
        self.rounds.play(&round)
    }

    /// Whether there is a fresh process now.
    fn restart(&mut self) -> Result<bool> {
        self.rounds.is_spent = true;
        if self.restarts < MAX_RESTARTS {
            self.restarts += 1;
            self.rounds = (self.start)()?;
        }
        Ok(!self.rounds.is_spent)
    }
}
