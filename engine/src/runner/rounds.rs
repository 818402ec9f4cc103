//! Loads an existing test file once, and runs chosen tests of it again and again, with a mutant or none.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use camino::Utf8Path;
use precedent_corpus::workspace::Framework;
use serde::{Deserialize, Serialize};

use super::adapter::Purpose;
use super::launch::Launch;
use super::probe::channel::Channel;
use super::shadow::Replica;
use super::{Status, Surroundings, file_run};
use crate::instrument::SiteId;
use crate::sandbox::{Confined, Effect};
use crate::{Error, Result};

/// For loading the file, and for a test that has no limit of its own.
const MAX_SILENCE: Duration = Duration::from_secs(120);
/// Past a test's limit, for a runner that cannot keep it: its hooks hang, or it never yields.
const GRACE: Duration = Duration::from_secs(5);

/// A runner that has loaded one test file. Under pytest each round starts from that state; elsewhere, from the last.
pub struct Rounds {
    // First, so that it has ended when its folders are removed.
    process: Confined,
    channel: Channel,
    launch: Launch,
    /// Each test's titles, as in `TestResult::path`.
    pub tests: Vec<Vec<String>>,
    /// What loading the file reached.
    pub loaded: Vec<SiteId>,
    /// It hung or ended, and can play no more.
    pub is_spent: bool,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Round {
    /// In the order of their indices.
    pub tests: Vec<Entrant>,
    /// With one, the round ends at the first failure.
    pub mutant: Option<SiteId>,
    /// The loop turns and function entries that each test may take.
    pub fuel: Option<u32>,
    /// The tests of each group, and the groups, run from last to first.
    pub reversed: bool,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Entrant {
    /// Into `Rounds::tests`.
    pub index: usize,
    /// In milliseconds. `None` leaves it to the runner.
    pub limit: Option<u64>,
}

/// By index, the tests that began in a round. One that never ended has failed.
pub type Plays = BTreeMap<usize, Played>;

/// How one test went in a round.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Played {
    pub status: Status,
    pub message: String,
    pub milliseconds: u64,
    pub sites: Vec<SiteId>,
    /// What was reached on the way to it, by set-up that later tests may share.
    pub set_up: Vec<SiteId>,
}

#[derive(Deserialize)]
#[serde(tag = "say", rename_all = "camelCase")]
enum Message {
    Collected { tests: Vec<Vec<String>>, sites: Vec<SiteId> },
    Began { index: usize, sites: Vec<SiteId> },
    Prepared { sites: Vec<SiteId> },
    Ended(Played),
    Done,
}

impl Round {
    /// Of the first `count` tests, with no mutant and no limits.
    pub fn of_all(count: usize) -> Self {
        Self { tests: (0..count).map(|index| Entrant { index, limit: None }).collect(), ..Self::default() }
    }
}

impl Rounds {
    pub(super) fn start(
        replica: &Arc<Replica>,
        test_file: &Utf8Path,
        text: &str,
        surroundings: &Surroundings,
    ) -> Result<Self> {
        let harness = match (replica.project.framework, replica.project.toolchain.version.0) {
            (Framework::Vitest, ..=4) => include_str!("../../runtime/javascript/harness/vitest-4-rounds.js"),
            (Framework::Vitest, _) => include_str!("../../runtime/javascript/harness/vitest-rounds.js"),
            _ => "",
        };
        replica.write(test_file, &format!("{text}\n{harness}"))?;
        let launch = Launch::new(replica)?;
        let channel = Channel::create(&launch.channel)?;
        let process = launch.spawn(Purpose::Rounds, test_file, surroundings)?;
        let mut rounds = Self { process, channel, launch, tests: Vec::new(), loaded: Vec::new(), is_spent: false };
        if let Some(Message::Collected { tests, sites }) = rounds.hear(MAX_SILENCE)? {
            return Ok(Self { tests, loaded: sites, ..rounds });
        }
        let ended = rounds.process.wait(Duration::ZERO)?;
        let run = ended.map(|status| file_run::read(&rounds.launch, test_file, status, &rounds.process.output()));
        Err(Error::Module(run.and_then(|run| run.error).unwrap_or_else(|| "the runner did not load it".into())))
    }

    pub fn play(&mut self, round: &Round) -> Result<Plays> {
        if round.tests.is_empty() {
            return Ok(Plays::new());
        }
        let mut request = serde_json::to_vec(round).map_err(std::io::Error::from)?;
        request.push(b'\n');
        self.channel.send(&request)?;
        let longest = round.tests.iter().try_fold(0, |longest, test| Some(test.limit?.max(longest)));
        let patience = longest.map_or(MAX_SILENCE, |limit| Duration::from_millis(limit) + GRACE);
        let (mut played, mut current) = (Plays::new(), 0);
        loop {
            match self.hear(patience)? {
                Some(Message::Began { index, sites }) => {
                    current = index;
                    let message = "it hung, or ended the process".into();
                    played.insert(index, Played { message, set_up: sites, ..Played::default() });
                }
                Some(Message::Prepared { sites }) => played.entry(current).or_default().set_up.extend(sites),
                Some(Message::Ended(ended)) => {
                    let test = played.entry(current).or_default();
                    let set_up = std::mem::take(&mut test.set_up);
                    *test = Played { message: self.launch.tidy(&ended.message), set_up, ..ended };
                }
                Some(Message::Collected { .. }) => {}
                Some(Message::Done) | None => break,
            }
        }
        for effect in self.process.take_effects().iter().filter(|effect| self.launch.counts(effect)) {
            if let Effect::Change(path) = effect {
                self.launch.replica.mend(path)?;
            }
        }
        Ok(played)
    }

    fn hear(&mut self, patience: Duration) -> Result<Option<Message>> {
        let began = Instant::now();
        while !self.is_spent {
            match self.channel.receive()?.map(|line| serde_json::from_slice(&line)) {
                Some(Ok(message)) => return Ok(Some(message)),
                // A process that dies can leave half a line.
                Some(Err(_)) => {}
                None => self.is_spent = self.process.wait(Duration::ZERO)?.is_some() || began.elapsed() > patience,
            }
        }
        Ok(None)
    }
}
