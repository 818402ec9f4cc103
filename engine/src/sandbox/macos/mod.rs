//! Confinement on macOS: `sandbox-exec` enforces a profile, and the system's log tells what the command tried.

mod journal;
mod profile;

use std::sync::OnceLock;

use journal::Journal;

use super::folders::Folders;
use super::group::Group;
use super::{Command, Confinement, Launch, SandboxSettings, selftest};
use crate::{Error, Result};

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Confined,
    Unwatched,
}

impl Mode {
    /// Confinement must pass its self-test, which runs once.
    pub fn detect(settings: &SandboxSettings) -> Result<Self> {
        static CONFINED: OnceLock<Result<Mode>> = OnceLock::new();
        if settings.disabled {
            return Ok(Self::Unwatched);
        }
        CONFINED.get_or_init(|| selftest::run(Self::Confined)).clone().map_err(|error| match error {
            Error::Interrupted => error,
            cause => Error::Environment(format!(
                "cannot confine the code under test: {cause}. That takes {SANDBOX_EXEC}, and an account that may run \
                 `log stream`. Run in a Linux container, or pass --no-sandbox to call it unconfined with made-up input"
            )),
        })
    }

    pub fn name(self) -> &'static str {
        if self.confines() { "sandbox-exec" } else { "none" }
    }
}

/// Marks the log's entries for one command.
fn tag(group: &Group) -> String {
    format!("precedent-{}-{}-end", std::process::id(), group.id)
}

impl Confinement for Mode {
    fn confines(self) -> bool {
        self == Self::Confined
    }

    fn launcher(self, command: &Command, settings: &SandboxSettings, group: &Group) -> Result<Vec<String>> {
        if !self.confines() {
            return Ok(Vec::new());
        }
        let profile = profile::of(command, &Folders::new(command, settings)?, &settings.ports(), &tag(group));
        Ok(vec![SANDBOX_EXEC.into(), "-p".into(), profile, "--".into()])
    }

    fn prepare(self, launch: Launch) -> Result<()> {
        if self.confines() {
            let journal = Journal::open(launch.group, tag(launch.group))?;
            launch.effects.late.get_or_init(|| Box::new(move || journal.effects()));
        }
        Ok(())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn it_is_refused_where_the_self_test_fails() {
        let refusal = Mode::detect(&SandboxSettings::default()).unwrap_err();
        assert!(matches!(&refusal, Error::Environment(text) if text.contains("--no-sandbox")), "{refusal}");
        assert_eq!(Mode::detect(&SandboxSettings { disabled: true, ..Default::default() }).unwrap().name(), "none");
    }
}
