//! Keeps the tail of a command's output.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read};
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::lock;

const KEPT: usize = 64 << 10;
/// Between two reads, so that a flood waits on its full pipe and costs neither side a core.
const PAUSE: Duration = Duration::from_millis(1);

pub(super) struct Output {
    pipe: PipeReader,
    tail: Mutex<VecDeque<u8>>,
}

impl Output {
    /// Drains the pipe until every copy of the returned end is closed.
    pub fn new() -> io::Result<(Arc<Self>, PipeWriter)> {
        let (pipe, writer) = io::pipe()?;
        fcntl(&pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        let output = Arc::new(Self { pipe, tail: Mutex::default() });
        let drained = Arc::clone(&output);
        thread::Builder::new().name("sandbox-output".into()).spawn(move || {
            while drained.read() {
                thread::sleep(PAUSE);
                let _ = poll(&mut [PollFd::new(drained.pipe.as_fd(), PollFlags::POLLIN)], PollTimeout::NONE);
            }
        })?;
        Ok((output, writer))
    }

    /// Includes all that was written before this call.
    pub fn text(&self) -> String {
        self.read();
        String::from_utf8_lossy(lock(&self.tail).make_contiguous()).into_owned()
    }

    /// Adds a line of our own.
    pub fn note(&self, line: &str) {
        self.read();
        append(&mut lock(&self.tail), format!("\n{line}\n").as_bytes());
    }

    /// Takes what the pipe holds, and tells whether more may come.
    fn read(&self) -> bool {
        let mut tail = lock(&self.tail);
        let mut bytes = Vec::new();
        // No pipe holds more than this, and a flood must not keep us here.
        let result = (&self.pipe).take(1 << 20).read_to_end(&mut bytes);
        append(&mut tail, &bytes);
        result.map_or_else(|error| error.kind() == ErrorKind::WouldBlock, |count| count > 0)
    }
}

fn append(tail: &mut VecDeque<u8>, bytes: &[u8]) {
    tail.extend(bytes);
    tail.drain(..tail.len().saturating_sub(KEPT));
}
