//! The system calls that the sandbox cares about, and what their arguments mean. Numbers here index arguments.

use libc::*;

/// Where a call's path comes from.
#[derive(Clone, Copy)]
pub struct Target {
    /// A descriptor that the path is relative to, or else the working folder.
    pub base: Option<usize>,
    /// Absent, null or empty, the base itself is meant.
    pub path: Option<usize>,
    pub link: Link,
}

/// What happens where the path's last part is a symbolic link.
#[derive(Clone, Copy)]
pub enum Link {
    Followed,
    Kept,
    /// Followed, unless this argument has this flag.
    KeptIf(usize, c_int),
}

#[derive(Clone, Copy)]
pub enum Call {
    /// With its flags, where it has any.
    Open(Target, Option<usize>),
    MakeFolder(Target),
    /// Makes or removes a name.
    Entry(Target),
    /// Renames or links.
    Entries(Target, Target),
    /// Changes a file's size, mode, owner, times or attributes, which Landlock does not guard on every kernel.
    Alter(Target),
    Exec(Target),
    Socket,
    Bind,
    Connect,
    SendTo,
    SendMessage,
    SendMessages,
    Kill,
    /// Signals the process or thread with this id, or changes its limits or scheduling.
    Process(usize),
    /// The same, where the first argument says whether the second is a process (this value), a group or a user.
    Priority(c_int),
    ProcessDescriptor,
}

/// Tests the low half of an argument, unless it says otherwise.
#[derive(Clone, Copy)]
pub enum When {
    Always,
    AnyBit(usize, u32),
    Equal(usize, u32),
    Unequal(usize, u32),
    /// Tests both halves.
    NotNull(usize),
}

const WRITING: u32 = (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC) as u32;
const SYS_FCHMODAT2: c_long = 452;
const FS_IOC_FSSETXATTR: u32 = 0x401c_5820;
const IOPRIO_WHO_PROCESS: c_int = 1;

/// From `setxattrat` on, calls are answered as an older kernel would, so that no new one gets around this table.
/// That covers the x32 numbers too.
pub const FIRST_UNKNOWN: u32 = 463;

/// These would hide their paths from the filter. Every user of them falls back on older calls.
pub const ABSENT: [c_long; 4] = [SYS_openat2, SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register];

/// These report success and do nothing, so that a daemon starts but stays in the process group.
pub const IGNORED: [c_long; 2] = [SYS_setsid, SYS_setpgid];

/// These reach other processes, the user's keys or the mounts. Most other such calls need a capability that is gone.
#[rustfmt::skip]
pub const FORBIDDEN: [c_long; 32] = [
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_process_madvise, SYS_pidfd_getfd,
    SYS_perf_event_open, SYS_bpf, SYS_userfaultfd, SYS_syslog,
    SYS_keyctl, SYS_add_key, SYS_request_key,
    SYS_unshare, SYS_setns, SYS_mount, SYS_chroot, SYS_pivot_root, SYS_open_tree, SYS_fsopen, SYS_open_by_handle_at,
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_unlink,
];

/// The calls that go to the supervisor.
pub fn watched() -> Vec<(c_long, When, Call)> {
    use Call::*;
    use Link::*;
    use When::*;
    let path = |path, link| Target { base: None, path: Some(path), link };
    let at = |base, link| Target { base: Some(base), path: Some(base + 1), link };
    let descriptor = Target { base: Some(0), path: None, link: Followed };
    let flagged = |flags| at(0, KeptIf(flags, AT_SYMLINK_NOFOLLOW));
    [
        (SYS_openat, AnyBit(2, WRITING), Open(at(0, KeptIf(2, O_NOFOLLOW | O_EXCL)), Some(2))),
        (SYS_mkdirat, Always, MakeFolder(at(0, Kept))),
        (SYS_mknodat, Always, Entry(at(0, Kept))),
        (SYS_unlinkat, Always, Entry(at(0, Kept))),
        (SYS_symlinkat, Always, Entry(at(1, Kept))),
        (SYS_linkat, Always, Entries(at(0, Followed), at(2, Kept))),
        (SYS_RENAMEAT, Always, Entries(at(0, Kept), at(2, Kept))),
        (SYS_renameat2, Always, Entries(at(0, Kept), at(2, Kept))),
        (SYS_truncate, Always, Alter(path(0, Followed))),
        (SYS_fchmod, Always, Alter(descriptor)),
        (SYS_fchmodat, Always, Alter(at(0, Followed))),
        (SYS_FCHMODAT2, Always, Alter(flagged(3))),
        (SYS_fchown, Always, Alter(descriptor)),
        (SYS_fchownat, Always, Alter(flagged(4))),
        (SYS_utimensat, Always, Alter(flagged(3))),
        (SYS_setxattr, Always, Alter(path(0, Followed))),
        (SYS_lsetxattr, Always, Alter(path(0, Kept))),
        (SYS_fsetxattr, Always, Alter(descriptor)),
        (SYS_removexattr, Always, Alter(path(0, Followed))),
        (SYS_lremovexattr, Always, Alter(path(0, Kept))),
        (SYS_fremovexattr, Always, Alter(descriptor)),
        (SYS_ioctl, Equal(1, FS_IOC_SETFLAGS as u32), Alter(descriptor)),
        (SYS_ioctl, Equal(1, FS_IOC_FSSETXATTR), Alter(descriptor)),
        (SYS_execve, Always, Exec(path(0, Kept))),
        (SYS_execveat, Always, Exec(at(0, Kept))),
        (SYS_socket, Unequal(0, AF_UNIX as u32), Socket),
        (SYS_bind, Always, Bind),
        (SYS_connect, Always, Connect),
        (SYS_sendto, NotNull(4), SendTo),
        (SYS_sendmsg, Always, SendMessage),
        (SYS_sendmmsg, Always, SendMessages),
        (SYS_kill, Always, Kill),
        (SYS_tkill, Always, Process(0)),
        (SYS_tgkill, Always, Process(0)),
        (SYS_rt_sigqueueinfo, Always, Process(0)),
        (SYS_rt_tgsigqueueinfo, Always, Process(0)),
        (SYS_pidfd_send_signal, Always, ProcessDescriptor),
        (SYS_fcntl, Equal(1, F_SETOWN as u32), Process(2)),
        (SYS_prlimit64, Unequal(0, 0), Process(0)),
        (SYS_sched_setaffinity, Unequal(0, 0), Process(0)),
        (SYS_sched_setscheduler, Unequal(0, 0), Process(0)),
        (SYS_sched_setparam, Unequal(0, 0), Process(0)),
        (SYS_sched_setattr, Unequal(0, 0), Process(0)),
        (SYS_setpriority, Always, Priority(PRIO_PROCESS as c_int)),
        (SYS_ioprio_set, Always, Priority(IOPRIO_WHO_PROCESS)),
    ]
    .into_iter()
    .chain(legacy())
    .collect()
}

#[cfg(target_arch = "x86_64")]
const SYS_RENAMEAT: c_long = SYS_renameat;
/// The libc crate does not name it on every aarch64 target.
#[cfg(target_arch = "aarch64")]
const SYS_RENAMEAT: c_long = 38;

/// The calls that aarch64 has only in their `at` form.
fn legacy() -> Vec<(c_long, When, Call)> {
    #[cfg(target_arch = "aarch64")]
    return Vec::new();
    #[cfg(target_arch = "x86_64")]
    {
        use Call::*;
        use Link::*;
        use When::*;
        let path = |path, link| Target { base: None, path: Some(path), link };
        vec![
            (SYS_open, AnyBit(1, WRITING), Open(path(0, KeptIf(1, O_NOFOLLOW | O_EXCL)), Some(1))),
            (SYS_creat, Always, Open(path(0, Followed), None)),
            (SYS_mkdir, Always, MakeFolder(path(0, Kept))),
            (SYS_mknod, Always, Entry(path(0, Kept))),
            (SYS_rmdir, Always, Entry(path(0, Kept))),
            (SYS_unlink, Always, Entry(path(0, Kept))),
            (SYS_symlink, Always, Entry(path(1, Kept))),
            (SYS_link, Always, Entries(path(0, Kept), path(1, Kept))),
            (SYS_rename, Always, Entries(path(0, Kept), path(1, Kept))),
            (SYS_chmod, Always, Alter(path(0, Followed))),
            (SYS_chown, Always, Alter(path(0, Followed))),
            (SYS_lchown, Always, Alter(path(0, Kept))),
            (SYS_utime, Always, Alter(path(0, Followed))),
            (SYS_utimes, Always, Alter(path(0, Followed))),
            (SYS_futimesat, Always, Alter(Target { base: Some(0), path: Some(1), link: Followed })),
        ]
    }
}
