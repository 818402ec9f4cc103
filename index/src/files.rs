//! Locks and atomic writes, for files that several processes share.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use crate::{Monitor, Result};

pub const POLL: Duration = Duration::from_millis(10);
const POLLS_BEFORE_NOTICE: u64 = 100;

/// Held until it is dropped, or its process dies.
pub struct Lock(File);

impl Lock {
    /// Waits for whoever holds it. Polling keeps the wait open to an interrupt.
    pub fn take(path: &Path, monitor: &dyn Monitor) -> Result<Self> {
        let file = fs_err::OpenOptions::new().create(true).append(true).open(path)?.into_file();
        for polls in 0.. {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) => monitor.check_interrupt()?,
            }
            if polls == POLLS_BEFORE_NOTICE {
                monitor.warn(&format!("waiting for another command, which holds {}", path.display()));
            }
            std::thread::sleep(POLL);
        }
        Ok(Self(file))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child that was forked meanwhile shares the lock.
        let _ = self.0.unlock();
    }
}

/// The caller holds a lock that covers `path`, so one name serves every attempt and a killed one leaves no litter.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = path.with_added_extension("partial");
    let _ = std::fs::remove_file(&partial);
    let written = fs_err::File::create_new(&partial).and_then(|mut file| file.write_all(bytes).and(file.sync_all()));
    written.and_then(|()| fs_err::rename(&partial, path)).inspect_err(|_| _ = std::fs::remove_file(&partial))
}
