//! Owns a command's processes as one process group, which ends on drop, on an interrupt, and when we are killed.

use std::io::{self, PipeWriter};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};

use nix::errno::Errno;
use nix::sys::signal::{Signal, killpg};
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

/// Kills a group, unless it is gone and its id may be another's by now.
pub(super) fn kill(group: Pid) {
    let live = lock(&LIVE);
    if live.contains(&group) {
        let _ = killpg(group, Signal::SIGKILL);
    }
}

pub(super) struct Group {
    /// Also the watcher's process id.
    pub id: Pid,
    reaper: Option<JoinHandle<()>>,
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
        Ok(Self { id, reaper: None, _lifeline: lifeline })
    }

    /// Starts the group's main process, whose exit status arrives on the channel.
    pub fn spawn(&mut self, mut process: Command) -> io::Result<Receiver<ExitStatus>> {
        let _live = lock(&LIVE);
        check_interrupt().map_err(io::Error::other)?;
        let main = process.process_group(self.id.as_raw()).spawn()?.id().cast_signed();
        let (group, (sender, exit)) = (self.id, mpsc::channel());
        let on_exit = move |process, status| {
            if process == main {
                let _ = sender.send(status);
            }
        };
        self.reaper = Some(thread::Builder::new().name("sandbox-reaper".into()).spawn(move || reap(group, on_exit))?);
        Ok(exit)
    }
}

impl Drop for Group {
    /// Returns once all are gone, since our caller removes their folder next.
    fn drop(&mut self) {
        kill(self.id);
        match self.reaper.take() {
            Some(reaper) => drop(reaper.join()),
            None => reap(self.id, |_, _| {}),
        }
    }
}

/// Waits for each of our children in the group, adopted orphans too, until none is left.
fn reap(group: Pid, on_exit: impl Fn(i32, ExitStatus)) {
    loop {
        let mut status = 0;
        // SAFETY: `status` outlives the call.
        match Errno::result(unsafe { libc::waitpid(-group.as_raw(), &mut status, 0) }) {
            Ok(process) => on_exit(process, ExitStatus::from_raw(status)),
            Err(Errno::EINTR) => {}
            Err(_) => return lock(&LIVE).retain(|&live| live != group),
        }
    }
}
