//! Runs a command under a deadline, and captures what it prints.

use std::fmt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use serde_json::Value;
use tempfile::NamedTempFile;

/// Only a hang takes this long, even on a busy machine.
const DEADLINE: Duration = Duration::from_secs(240);
const POLL: Duration = Duration::from_millis(10);

#[derive(Debug, Clone)]
pub struct Output {
    pub command: String,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn assert_code(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    #[track_caller]
    pub fn assert_stderr(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}: {self}");
        self
    }

    /// Stdout, which must be exactly one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(document) => document,
            Err(error) => panic!("stdout is not one JSON document ({error}): {self}"),
        }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { command, code, stdout, stderr } = self;
        write!(f, "{command}\nexit code {code:?}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}

/// A child in a process group of its own, which is ended if the test gives up on it.
pub struct Running {
    command: String,
    child: Child,
    started: Instant,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        command.process_group(0).stdin(Stdio::null());
        command.stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let command = format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>());
        Self { command, child, started: Instant::now(), stdout, stderr }
    }

    pub fn has_exited(&mut self) -> bool {
        assert!(self.started.elapsed() < DEADLINE, "{} still runs after {DEADLINE:?}", self.command);
        self.child.try_wait().unwrap().is_some()
    }

    /// Sends SIGINT to the child alone, so its own children end only if it ends them.
    pub fn interrupt(&self) {
        kill(self.pid(), Signal::SIGINT).unwrap();
    }

    /// Sends SIGKILL, which gives it no chance to tidy up.
    pub fn kill(&mut self) {
        self.child.kill().unwrap();
    }

    pub fn descendants(&self) -> Vec<Process> {
        let ids = fs_err::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let all: Vec<_> = ids.filter_map(Process::read).collect();
        let (mut found, mut parents) = (Vec::new(), vec![self.pid().as_raw()]);
        while let Some(parent) = parents.pop() {
            for process in all.iter().filter(|process| process.parent == parent) {
                parents.push(process.id);
                found.push(process.clone());
            }
        }
        found
    }

    pub fn finish(mut self) -> Output {
        while !self.has_exited() {
            std::thread::sleep(POLL);
        }
        let text = |file: &NamedTempFile| String::from_utf8_lossy(&fs_err::read(file.path()).unwrap()).into_owned();
        let code = self.child.wait().unwrap().code();
        Output { command: self.command.clone(), code, stdout: text(&self.stdout), stderr: text(&self.stderr) }
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id().try_into().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) && killpg(self.pid(), Signal::SIGKILL).is_ok() {
            self.child.wait().ok();
        }
    }
}

/// A live process, as `/proc` shows it.
#[derive(Debug, Clone)]
pub struct Process {
    pub id: i32,
    pub name: String,
    parent: i32,
    /// Tells it from a later process with the same id.
    start_time: u64,
}

impl Process {
    fn read(id: i32) -> Option<Self> {
        let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let fields: Vec<_> = rest.split(' ').collect();
        let (parent, start_time) = (fields.get(1)?.parse().ok()?, fields.get(19)?.parse().ok()?);
        let has_ended = matches!(fields[0], "Z" | "X");
        (!has_ended).then(|| Self { id, name: name.into(), parent, start_time })
    }

    pub fn is_alive(&self) -> bool {
        Self::read(self.id).is_some_and(|now| now.start_time == self.start_time)
    }
}
