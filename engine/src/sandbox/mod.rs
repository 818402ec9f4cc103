//! Runs a command confined, and tells what it tried to do that it may not.

mod effect;
mod folders;
mod group;
mod limits;
mod output;
mod selftest;
cfg_select! {
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")) => {
        mod linux;
        use linux as platform;
    }
    target_os = "macos" => {
        use macos as platform;
    }
    _ => {
        mod unsupported;
        use unsupported as platform;
    }
}
// Its profile and its reading of the log are tested on every system.
#[cfg(any(test, target_os = "macos"))]
mod macos;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::collections::BTreeMap;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use camino::Utf8PathBuf;
pub use effect::Effect;
use effect::Effects;
use group::Group;
pub use group::{check_interrupt, interrupt};
use output::Output;

use crate::{Error, Result};

/// What `precedent.toml` and `--no-sandbox` grant.
#[derive(Debug, Clone, Default)]
pub struct SandboxSettings {
    pub disabled: bool,
    /// `sandbox.env`, with the values that they take.
    pub env: BTreeMap<String, String>,
    /// `sandbox.allow`.
    pub allow: Vec<Grant>,
}

impl SandboxSettings {
    fn ports(&self) -> Vec<u16> {
        self.allow
            .iter()
            .filter_map(|grant| if let Grant::LocalPort(port) = grant { Some(*port) } else { None })
            .collect()
    }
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

/// A running command and all that it starts. Dropping it ends them all.
pub struct Confined {
    effects: Arc<Effects>,
    output: Arc<Output>,
    exit: Receiver<ExitStatus>,
    status: Option<ExitStatus>,
    _group: Group,
}

/// A command that is about to start, for the platform to confine and watch.
struct Launch<'a> {
    process: &'a mut std::process::Command,
    command: &'a Command,
    settings: &'a SandboxSettings,
    group: &'a Group,
    effects: &'a Arc<Effects>,
    output: &'a Arc<Output>,
}

/// One way of a platform's to confine and watch a command.
trait Confinement: Copy {
    fn confines(self) -> bool;

    /// What stands before the command's program.
    fn launcher(self, _command: &Command, _settings: &SandboxSettings, _group: &Group) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn prepare(self, launch: Launch) -> Result<()>;
}

impl Confined {
    /// Its standard input is empty. Fails with `Error::Environment` where confinement can't be had.
    pub fn spawn(command: &Command, settings: &SandboxSettings) -> Result<Self> {
        check_interrupt()?;
        Self::start(command, settings, platform::Mode::detect(settings)?)
    }

    fn start(command: &Command, settings: &SandboxSettings, mode: impl Confinement) -> Result<Self> {
        let mut group = Group::new()?;
        let effects = Arc::default();
        let (output, writer) = Output::new()?;
        let words = [mode.launcher(command, settings, &group)?, vec![command.program.to_string()]].concat();
        let mut process = std::process::Command::new(&words[0]);
        process
            .args(&words[1..])
            .args(&command.args)
            .current_dir(&command.cwd)
            .env_clear()
            .envs(&command.env)
            .envs(&settings.env);
        process.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        limits::apply(&mut process);
        mode.prepare(Launch {
            process: &mut process,
            command,
            settings,
            group: &group,
            effects: &effects,
            output: &output,
        })?;
        let exit = group.spawn(process).map_err(|error| {
            let Command { program, cwd, .. } = command;
            check_interrupt().err().unwrap_or_else(|| {
                Error::Environment(format!(
                    "cannot start {program} in {cwd}: {error}. Check that both exist, and add the folder of the \
                     program's interpreter to `sandbox.allow` in precedent.toml if it lies outside the project"
                ))
            })
        })?;
        Ok(Self { effects, output, exit, status: None, _group: group })
    }

    /// The effects since the last call, each once. An effect is here before the system call that caused it returns.
    pub fn take_effects(&self) -> Vec<Effect> {
        self.effects.take()
    }

    /// `None` if it still runs after `timeout`. Fails with `Error::Interrupted` after `interrupt`.
    pub fn wait(&mut self, timeout: Duration) -> Result<Option<ExitStatus>> {
        // An interrupt kills the command, and so ends the wait.
        if self.status.is_none() {
            self.status = self.exit.recv_timeout(timeout).ok();
        }
        check_interrupt()?;
        Ok(self.status)
    }

    /// The last 64 KiB of its standard output and error.
    pub fn output(&self) -> String {
        self.output.text()
    }
}

/// The confinement that passes its self-test here. Fails with `Error::Environment` where none does.
pub fn describe() -> Result<&'static str> {
    platform::Mode::detect(&SandboxSettings::default()).map(platform::Mode::name)
}

/// Our locks guard plain collections, which a panic elsewhere leaves usable.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
