//! The limits that the kernel keeps for each confined process.

use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::sys::resource::{Resource, getrlimit, setrlimit};

const LIMITS: [(Resource, libc::rlim_t); 4] = [
    // Not the address space: V8 reserves tens of gigabytes that it never touches. macOS counts them as data.
    (Resource::RLIMIT_DATA, 4 << 30),
    (Resource::RLIMIT_FSIZE, 512 << 20),
    (Resource::RLIMIT_NOFILE, 4096),
    (Resource::RLIMIT_CORE, 0),
];

pub(super) fn apply(process: &mut Command) {
    let lower = || {
        for (resource, limit) in
            LIMITS.into_iter().filter(|(resource, _)| cfg!(target_os = "linux") || *resource != Resource::RLIMIT_DATA)
        {
            let (soft, hard) = getrlimit(resource)?;
            setrlimit(resource, soft.min(limit), hard.min(limit))?;
        }
        Ok(())
    };
    // SAFETY: `lower` only makes system calls.
    unsafe { process.pre_exec(lower) };
}
