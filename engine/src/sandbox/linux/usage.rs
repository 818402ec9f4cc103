//! Ends a command whose processes together take too much. The kernel's limits hold only for each, and root is exempt
//! from the one on their number.

use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use camino::Utf8PathBuf;
use ignore::WalkBuilder;
use nix::sys::statvfs::statvfs;
use nix::unistd::{Pid, getpgid};

use crate::sandbox::group;
use crate::sandbox::output::Output;

struct Limits {
    threads: u64,
    memory: u64,
    /// Each file counts as a block at least, so this bounds their number too.
    disk: u64,
}

const LIMITS: Limits = Limits { threads: 2048, memory: 6 << 30, disk: 2 << 30 };
const BLOCK: u64 = 4096;

/// How often we glance at the machine's count of threads, which a fork bomb raises fast.
pub const GLANCE: Duration = Duration::from_millis(25);
/// How often we measure the rest.
const CENSUS: Duration = Duration::from_millis(250);

pub struct Usage {
    group: Pid,
    folders: Vec<Utf8PathBuf>,
    output: Weak<Output>,
    started: SystemTime,
    last_glance: Instant,
    last_census: Instant,
    /// The machine's, at the last census.
    threads: u64,
    /// The most that the disks had free since we last measured the folders.
    free: (u64, u64),
}

impl Usage {
    pub fn new(group: Pid, folders: &[Utf8PathBuf], output: &Arc<Output>) -> Self {
        Self {
            group,
            folders: folders.to_vec(),
            output: Arc::downgrade(output),
            started: SystemTime::now(),
            last_glance: Instant::now(),
            last_census: Instant::now(),
            threads: machine_threads(),
            free: free_space(folders),
        }
    }

    /// For a command that has no supervisor to call `check`.
    pub fn patrol(mut self) {
        while self.check() {
            thread::sleep(GLANCE);
        }
    }

    /// Cheap until a look is due. False once the command is gone.
    pub fn check(&mut self) -> bool {
        let Some(output) = self.output.upgrade() else { return false };
        if self.last_glance.elapsed() < GLANCE {
            return true;
        }
        self.last_glance = Instant::now();
        let threads = machine_threads();
        if threads < self.threads + LIMITS.threads / 4 && self.last_census.elapsed() < CENSUS {
            return true;
        }
        (self.threads, self.last_census) = (threads, Instant::now());
        let Some(excess) = self.excess(&LIMITS) else { return true };
        output.note(&format!("precedent: stopped for using more than {excess}"));
        group::kill(self.group);
        false
    }

    fn excess(&mut self, limits: &Limits) -> Option<String> {
        let (mut threads, mut memory) = (0, 0);
        let processes: Vec<Pid> = members(self.group).collect();
        if processes.len() as u64 <= limits.threads {
            for process in &processes {
                let status = fs::read(format!("/proc/{process}/status")).unwrap_or_default();
                let status = String::from_utf8_lossy(&status);
                let field = |name| {
                    let value = status.lines().find_map(|line| line.strip_prefix(name))?;
                    value.split_whitespace().next()?.parse::<u64>().ok()
                };
                threads += field("Threads:").unwrap_or(0);
                memory += (field("RssAnon:").unwrap_or(0) + field("RssShmem:").unwrap_or(0)) << 10;
            }
        }
        if threads.max(processes.len() as u64) > limits.threads {
            Some(format!("{} processes and threads", limits.threads))
        } else if memory > limits.memory {
            Some(format!("{} MiB of memory", limits.memory >> 20))
        } else {
            self.fills_disk(limits.disk).then(|| format!("{} MiB of disk", limits.disk >> 20))
        }
    }

    /// Walks the folders only once the disk has filled by a good part of the limit, whoever filled it.
    fn fills_disk(&mut self, limit: u64) -> bool {
        let (bytes, files) = free_space(&self.folders);
        self.free = (self.free.0.max(bytes), self.free.1.max(files));
        if (self.free.0 - bytes).max((self.free.1 - files).saturating_mul(BLOCK)) < limit / 8 {
            return false;
        }
        self.free = (bytes, files);
        let entries = self.folders.iter().flat_map(|folder| WalkBuilder::new(folder).standard_filters(false).build());
        let files = entries.filter_map(|entry| entry.ok()?.metadata().ok());
        let changed = files.filter(|file| file.modified().is_ok_and(|time| time >= self.started));
        changed.map(|file| (file.blocks() * 512).max(BLOCK)).sum::<u64>() > limit
    }
}

/// The processes of a group, without the watcher that leads it.
pub fn members(group: Pid) -> impl Iterator<Item = Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let processes = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).map(Pid::from_raw);
    processes.filter(move |&process| is_member(process, group))
}

pub fn is_member(process: Pid, group: Pid) -> bool {
    process != group && getpgid(Some(process)) == Ok(group)
}

fn machine_threads() -> u64 {
    // "0.08 0.03 0.05 1/412 9061"
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split(['/', ' ']).nth(4).and_then(|count| count.parse().ok()).unwrap_or(0)
}

/// In bytes and in files.
fn free_space(folders: &[Utf8PathBuf]) -> (u64, u64) {
    folders.iter().filter_map(|folder| statvfs(folder.as_std_path()).ok()).fold((0, 0), |(bytes, files), disk| {
        let free = disk.blocks_available().saturating_mul(disk.fragment_size());
        (free.saturating_add(bytes), disk.files_available().saturating_add(files))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::tests::Site;

    #[test]
    fn memory_and_disk_add_up_over_processes_and_files() {
        let site = Site::new();
        let mut usage = Usage::new(Pid::this(), &[site.path("work")], &Output::new().unwrap().0);
        // File times come from a coarser clock, and other tests free space meanwhile.
        usage.started -= Duration::from_secs(1);
        let mut check = |confined: &crate::sandbox::Confined, memory: u64, disk: u64| {
            (usage.group, usage.free) = (confined._group.id, (u64::MAX, 0));
            usage.excess(&Limits { memory: memory << 20, disk: disk << 20, ..LIMITS })
        };
        let confined = site.start_until_ready(
            "head -c 700000 /dev/zero | tee a > b
             hold() { python3 -c 'import time; x = b\"x\" * (30 << 20); print(flush=True); time.sleep(60)'; }
             { hold & hold; } | { read a; read b; echo ready; }",
        );
        assert_eq!(check(&confined, 200, 2), None);
        assert_eq!(check(&confined, 55, 2).as_deref(), Some("55 MiB of memory"));
        assert_eq!(check(&confined, 200, 1).as_deref(), Some("1 MiB of disk"));
    }
}
