//! The engine's end of the two pipes to a probe. No call blocks for longer than a tick.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;

use camino::Utf8Path;
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::stat::Mode;

const TICK_MILLISECONDS: u8 = 10;

pub(in crate::runner) struct Channel {
    requests: File,
    replies: BufReader<File>,
    unsent: Vec<u8>,
    line: Vec<u8>,
}

impl Channel {
    pub fn create(folder: &Utf8Path) -> io::Result<Self> {
        let open = |name: &str| {
            let path = folder.join(name);
            nix::unistd::mkfifo(path.as_std_path(), Mode::S_IRUSR | Mode::S_IWUSR)?;
            // With both ends ours, opening does not wait for the probe, and writing raises no SIGPIPE.
            OpenOptions::new().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(path)
        };
        let replies = BufReader::with_capacity(1 << 16, open("replies")?);
        Ok(Self { requests: open("requests")?, replies, unsent: Vec::new(), line: Vec::new() })
    }

    /// What does not fit the pipe goes out during `receive`.
    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.unsent.extend(bytes);
        while !self.unsent.is_empty() {
            match self.requests.write(&self.unsent) {
                Ok(count) => drop(self.unsent.drain(..count)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The next line, or `None` after a tick of silence.
    pub fn receive(&mut self) -> io::Result<Option<Vec<u8>>> {
        loop {
            self.send(&[])?;
            match self.replies.read_until(b'\n', &mut self.line) {
                Ok(_) => return Ok(Some(std::mem::take(&mut self.line))),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
            let room = if self.unsent.is_empty() { PollFlags::empty() } else { PollFlags::POLLOUT };
            let replies = PollFd::new(self.replies.get_ref().as_fd(), PollFlags::POLLIN);
            if poll(&mut [replies, PollFd::new(self.requests.as_fd(), room)], TICK_MILLISECONDS).unwrap_or(0) == 0 {
                return Ok(None);
            }
        }
    }
}
