//! Owns a command's processes as one process group, which ends on drop, on an interrupt, and when we are killed.

use std::io::{self, PipeWriter};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use nix::errno::Errno;
use nix::sys::signal::{Signal, killpg};
use nix::sys::wait::waitpid;
use nix::unistd::Pid;

use super::lock;
use crate::{Error, Result};

/// Leads the group, and kills it when its input closes, which happens however we die. Unlike a parent-death signal,
/// that does not depend on the thread that started it.
const WATCHER: &str = "trap '' HUP INT TERM; read line; kill -s KILL 0";

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// Also held while a process starts, so that an interrupt cannot miss it.
static LIVE: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

/// Ends every confined command, and makes every running job return `Error::Interrupted`.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::SeqCst);
    for &group in lock(&LIVE).iter() {
        let _ = killpg(group, Signal::SIGKILL);
    }
}

/// Fails with `Error::Interrupted` after `interrupt`.
pub fn check_interrupt() -> Result<()> {
    if INTERRUPTED.load(Ordering::SeqCst) { Err(Error::Interrupted) } else { Ok(()) }
}

/// Kills a group, unless it has been dropped and its id may be another's by now.
pub(super) fn kill(group: Pid) {
    let live = lock(&LIVE);
    if live.contains(&group) {
        let _ = killpg(group, Signal::SIGKILL);
    }
}

pub(super) struct Group {
    /// Also the watcher's process id.
    pub id: Pid,
    _lifeline: PipeWriter,
}

impl Group {
    pub fn new() -> Result<Self> {
        let (input, lifeline) = io::pipe()?;
        let mut watcher = Command::new("/bin/sh");
        watcher.args(["-c", WATCHER]).env_clear().process_group(0);
        watcher.stdin(input).stdout(Stdio::null()).stderr(Stdio::null());
        let mut live = lock(&LIVE);
        check_interrupt()?;
        let watcher = watcher.spawn().map_err(|error| {
            Error::Environment(format!("cannot start /bin/sh: {error}. Running tests needs a POSIX shell there"))
        })?;
        let id = Pid::from_raw(watcher.id().cast_signed());
        live.push(id);
        Ok(Self { id, _lifeline: lifeline })
    }

    pub fn spawn(&self, mut process: Command) -> io::Result<Child> {
        let _live = lock(&LIVE);
        check_interrupt().map_err(io::Error::other)?;
        process.process_group(self.id.as_raw()).spawn()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        kill(self.id);
        lock(&LIVE).retain(|&group| group != self.id);
        // Our caller removes the scratch folder next, so nothing may still be writing to it.
        while matches!(waitpid(Pid::from_raw(-self.id.as_raw()), None), Ok(_) | Err(Errno::EINTR)) {}
    }
}
