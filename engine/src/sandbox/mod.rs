//! Runs a command confined, and tells what it tried to do that it may not.

use std::collections::BTreeMap;
use std::process::ExitStatus;
use std::time::Duration;

use camino::Utf8PathBuf;

use crate::Result;

/// What `precedent.toml` and `--no-sandbox` grant.
#[derive(Debug, Clone, Default)]
pub struct SandboxSettings {
    pub disabled: bool,
    /// `sandbox.env`, with the values that they take.
    pub env: BTreeMap<String, String>,
    /// `sandbox.allow`.
    pub allow: Vec<Grant>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Grant {
    /// An absolute path, to read and write.
    Path(Utf8PathBuf),
    /// A TCP port on loopback, written `localhost:5432`.
    LocalPort(u16),
}

/// All paths are absolute.
#[derive(Debug, Clone, Default)]
pub struct Command {
    pub program: Utf8PathBuf,
    pub args: Vec<String>,
    pub cwd: Utf8PathBuf,
    /// With `sandbox.env`, the whole environment: nothing is inherited.
    pub env: BTreeMap<String, String>,
    /// Readable and executable, besides the system's own folders.
    pub readable: Vec<Utf8PathBuf>,
    /// The only folders that it can change.
    pub writable: Vec<Utf8PathBuf>,
    /// The parts of `writable` where a change would be harmless unconfined too: its temporary folder and the runner's
    /// caches. Any other attempt at a change is an `Effect`, be it allowed or not.
    pub disposable: Vec<Utf8PathBuf>,
}

/// Something that a test must not do when it runs unconfined.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    /// It made, wrote, renamed, removed or changed the mode of this absolute path, or tried to.
    Change(Utf8PathBuf),
    /// It turned to an address where no server of its own listens.
    Network(String),
    /// It signalled a process that is not its own.
    Signal,
    /// It started this program.
    Spawn(Utf8PathBuf),
}

/// A running command and all that it starts. Dropping it ends them all.
pub struct Confined {}

impl Confined {
    /// Its standard input is empty. Fails with `Error::Environment` where confinement can't be had.
    pub fn spawn(_command: &Command, _settings: &SandboxSettings) -> Result<Self> {
        todo!()
    }

    /// The effects since the last call. An effect is here before the system call that caused it returns.
    pub fn take_effects(&self) -> Vec<Effect> {
        todo!()
    }

    /// `None` if it still runs after `timeout`. Fails with `Error::Interrupted` after `interrupt`.
    pub fn wait(&mut self, _timeout: Duration) -> Result<Option<ExitStatus>> {
        todo!()
    }

    /// The last 64 KiB of its standard output and error.
    pub fn output(&self) -> String {
        todo!()
    }
}

/// Ends every confined command, and makes every running job return `Error::Interrupted`.
pub fn interrupt() {
    todo!()
}

/// Fails with `Error::Interrupted` after `interrupt`.
pub fn check_interrupt() -> Result<()> {
    todo!()
}
