//! Confinement on Linux: Landlock guards the files, and a seccomp filter hands other calls to a supervisor thread.

mod caller;
mod calls;
mod child;
mod files;
mod filter;
mod network;
mod supervisor;
mod usage;

use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::sync::{Arc, OnceLock};
use std::thread;

use child::{Namespace, Setup};
use network::Network;
use supervisor::Supervisor;
use usage::Usage;

use super::folders::Folders;
use super::{Confinement, Launch, SandboxSettings, selftest};
use crate::{Error, Result};

/// How much of the sandbox a command gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Confined, with a loopback of its own unless a port is granted.
    PrivateNetwork,
    /// Confined, where namespaces are forbidden.
    SharedNetwork,
    /// Unconfined, but its effects are seen.
    Watched,
    Unwatched,
}

impl Mode {
    /// The best mode that passes its self-test, which runs once.
    pub fn detect(settings: &SandboxSettings) -> Result<Self> {
        static CONFINED: OnceLock<Result<Mode>> = OnceLock::new();
        static UNCONFINED: OnceLock<Mode> = OnceLock::new();
        if settings.disabled {
            return Ok(*UNCONFINED.get_or_init(|| selftest::run(Self::Watched).unwrap_or(Self::Unwatched)));
        }
        let best = || selftest::run(Self::PrivateNetwork).or_else(|_| selftest::run(Self::SharedNetwork));
        CONFINED.get_or_init(best).clone().map_err(|error| match error {
            Error::Interrupted => error,
            cause => Error::Environment(format!(
                "cannot confine the code under test: {cause}. That takes Linux 5.13 or later, with Landlock and \
                 seccomp notification. Pass --no-sandbox to call it unconfined with made-up input"
            )),
        })
    }

    /// Each confining mode that this machine has.
    #[cfg(test)]
    pub fn confining() -> Vec<Self> {
        let mut modes = vec![Self::detect(&SandboxSettings::default()).unwrap(), Self::SharedNetwork];
        modes.dedup();
        modes
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::PrivateNetwork => "Landlock and seccomp, with a private network",
            Self::SharedNetwork => "Landlock and seccomp, without network namespaces",
            Self::Watched | Self::Unwatched => "none",
        }
    }
}

impl Confinement for Mode {
    fn confines(self) -> bool {
        matches!(self, Self::PrivateNetwork | Self::SharedNetwork)
    }

    fn prepare(self, launch: Launch) -> Result<()> {
        // Orphans stay our descendants, so that we can reap them, and read their memory under Yama.
        nix::sys::prctl::set_child_subreaper(true).map_err(std::io::Error::from)?;
        let Launch { process, command, settings, group, effects, output } = launch;
        let usage = Usage::new(group.id, &command.writable, output);
        let thread = thread::Builder::new().name("sandbox-supervisor".into());
        if self == Self::Unwatched {
            thread.spawn(move || usage.patrol())?;
            return Ok(());
        }
        let folders = Folders::new(command, settings)?;
        let ports = settings.ports();
        let (ours, theirs) = UnixStream::pair()?;
        let setup = Setup::new(
            (self == Self::PrivateNetwork && ports.is_empty()).then(Namespace::new),
            self.confines().then(|| folders.ruleset(command)).transpose()?,
            &ours,
            theirs,
        );
        // SAFETY: `enter` only makes system calls, on memory that was prepared before the fork.
        unsafe { process.pre_exec(move || setup.enter()) };
        let network = Network::new(group.id, ports);
        let supervisor = Supervisor::new(group.id, self.confines(), folders, network, Arc::clone(effects));
        thread.spawn(move || child::receive_listener(ours).map(|listener| supervisor.serve(&listener, usage)))?;
        Ok(())
    }
}
