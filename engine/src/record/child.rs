//! Runs the recorded command as a shell would have, and reads its records until it ends.

use std::ffi::OsString;
use std::io::{ErrorKind, Read};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering};

use camino::Utf8Path;
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

use super::collect::Collector;
use super::session::Session;
use crate::{Error, Result};

const POLL_MILLISECONDS: u8 = 5;
const PASSED_ON: [Signal; 4] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT];

static CHILD: AtomicI32 = AtomicI32::new(0);

/// Gives the command's exit code.
pub fn run(command: &[OsString], cwd: &Utf8Path, session: &Session, collector: &mut Collector) -> Result<i32> {
    let (program, args) = command.split_first().ok_or(Error::Input("give a command after `--`".into()))?;
    let mut command = Command::new(program);
    session.attach(command.args(args).current_dir(cwd));
    crate::sandbox::check_interrupt()?;
    let mut child = command.spawn().map_err(|error| {
        Error::Input(format!("cannot run {} ({error}); give a command that works in this folder", program.display()))
    })?;
    let _signals = Forwarding::to(child.id() as i32)?;
    let mut buffer = vec![0; 1 << 16];
    loop {
        let status = child.try_wait()?;
        loop {
            match (&session.pipe).read(&mut buffer) {
                Ok(count) => collector.receive(&buffer[..count]),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(_) => break,
            }
        }
        if let Some(status) = status {
            return Ok(status.code().unwrap_or(128 + status.signal().unwrap_or(0)));
        }
        collector.write_ripe();
        let _ = poll(&mut [PollFd::new(session.pipe.as_fd(), PollFlags::POLLIN)], POLL_MILLISECONDS);
    }
}

/// While it lives, the command decides what a signal means.
struct Forwarding(Vec<(Signal, SigAction)>);

impl Forwarding {
    fn to(child: i32) -> std::io::Result<Self> {
        CHILD.store(child, Ordering::SeqCst);
        let action = SigAction::new(SigHandler::SigAction(forward), SaFlags::SA_RESTART, SigSet::empty());
        // SAFETY: the handler only reads an atomic and calls `kill`.
        let earlier = PASSED_ON.map(|signal| unsafe { sigaction(signal, &action) }.map(|earlier| (signal, earlier)));
        Ok(Self(earlier.into_iter().collect::<Result<_, _>>()?))
    }
}

impl Drop for Forwarding {
    fn drop(&mut self) {
        for (signal, earlier) in &self.0 {
            // SAFETY: it was the handler before.
            let _ = unsafe { sigaction(*signal, earlier) };
        }
    }
}

/// A terminal's Ctrl-C has no sender, and has reached the command already.
extern "C" fn forward(signal: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    // SAFETY: the kernel passes a valid `info`, and `kill` may be called in a handler.
    unsafe {
        if (*info).si_pid() != 0 {
            libc::kill(CHILD.load(Ordering::SeqCst), signal);
        }
    }
}
