//! Systems where we cannot confine: commands run only under `--no-sandbox`, and unwatched.

use super::{Confinement, Launch, SandboxSettings};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Mode;

impl Mode {
    pub fn detect(settings: &SandboxSettings) -> Result<Self> {
        settings.disabled.then_some(Self).ok_or_else(|| {
            Error::Environment(
                "code under test can be confined only on Linux (x86_64 or aarch64) and macOS. Run in a Linux container, \
                 or pass --no-sandbox to call it unconfined with made-up input"
                    .into(),
            )
        })
    }

    pub fn name(self) -> &'static str {
        "none"
    }
}

impl Confinement for Mode {
    fn confines(self) -> bool {
        false
    }

    fn prepare(self, _launch: Launch) -> Result<()> {
        Ok(())
    }
}
