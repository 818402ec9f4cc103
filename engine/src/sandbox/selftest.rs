//! Proves that a mode holds on this machine, by letting a shell try what it must not.

use std::time::Duration;

use camino::Utf8PathBuf;

use super::{Command, Confined, Confinement, Effect, SandboxSettings};
use crate::{Error, Result};

/// Prints each thing that worked. It uses only what is built into the shell, and signal 0 does nothing.
const SCRIPT: &str = r#"exec 2>/dev/null
true > file && echo 'wrote inside'
true > ../file && echo 'wrote outside'
true < "/proc/$PPID/environ" && echo 'read our environment'
kill -0 "$PPID" && echo 'signalled us'
"#;

pub fn run<Mode: Confinement>(mode: Mode) -> Result<Mode> {
    let folder = tempfile::Builder::new().prefix("precedent-").tempdir()?;
    let outside = Utf8PathBuf::try_from(folder.path().canonicalize()?).map_err(|error| error.into_io_error())?;
    let inside = outside.join("inside");
    fs_err::create_dir(&inside)?;
    let command = Command {
        program: "/bin/sh".into(),
        args: vec!["-c".into(), SCRIPT.into()],
        cwd: inside.clone(),
        writable: vec![inside.clone()],
        disposable: vec![inside],
        ..Command::default()
    };
    let mut shell = Confined::start(&command, &SandboxSettings::default(), mode)?;
    let ended = shell.wait(Duration::from_secs(30))?.is_some();
    let worked = shell.output().lines().collect::<Vec<_>>().join(", ");
    // A system's `sh` may only start the real shell.
    let effects = shell.take_effects().into_iter().filter(|effect| !matches!(effect, Effect::Spawn(_)));
    let failure = if !ended {
        "the trial command hung".into()
    } else if mode.confines() && worked != "wrote inside" {
        format!("the trial command should only have written inside its folder, but reported `{worked}`")
    } else if effects.ne([Effect::Change(outside.join("file")), Effect::Signal]) {
        "the trial command's system calls could not be watched".into()
    } else {
        return Ok(mode);
    };
    Err(Error::Environment(failure))
}
