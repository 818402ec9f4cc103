//! What a new process does to itself between fork and exec. Nothing in `enter` may allocate or lock.

use std::ffi::CStr;
use std::io::{self, IoSliceMut};
use std::mem::zeroed;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use libc::syscall;
use nix::errno::Errno;
use nix::fcntl::{OFlag, open};
use nix::sched::{CloneFlags, unshare};
use nix::sys::socket::{AddressFamily, ControlMessageOwned, MsgFlags, SockFlag, SockType, recvmsg, socket};
use nix::sys::stat::Mode;
use nix::unistd::{getegid, geteuid, write};

use super::filter;

/// `CAP_CHOWN`, `CAP_DAC_OVERRIDE`, `CAP_DAC_READ_SEARCH`, `CAP_FOWNER` and `CAP_FSETID`: with these root finds its
/// own files as it would unconfined, and Landlock still bounds them.
const FILE_CAPABILITIES: u32 = 0b1_1111;

pub struct Setup {
    namespace: Option<Namespace>,
    ruleset: Option<OwnedFd>,
    filter: Vec<libc::sock_filter>,
    /// Lets the one `sendmsg` that hands the listener over pass the filter, which nobody serves until then.
    pass: u32,
    channel: UnixStream,
    supervisor_end: RawFd,
}

/// A network namespace. Only root can make one without a user namespace around it.
pub struct Namespace {
    id_maps: Option<(String, String)>,
}

impl Setup {
    /// Without a Landlock `ruleset` the process is only watched.
    pub fn new(namespace: Option<Namespace>, ruleset: Option<OwnedFd>, ours: &UnixStream, theirs: UnixStream) -> Self {
        let pass = fastrand::u32(1 << 31..u32::MAX);
        let filter = filter::compile(ruleset.is_some(), pass);
        Self { namespace, ruleset, filter, pass, channel: theirs, supervisor_end: ours.as_raw_fd() }
    }

    pub fn enter(&self) -> io::Result<()> {
        // If memory runs out all the same, this process goes first.
        let _ = write_file(c"/proc/self/oom_score_adj", "1000");
        if let Some(namespace) = &self.namespace {
            namespace.enter()?;
        }
        // SAFETY: plain system calls on descriptors of this process.
        unsafe {
            // Holding an end of the listener would leave this process waiting for ever if the supervisor died.
            libc::close(self.supervisor_end);
            // Descriptors that we inherited would be a way out. Every kernel with Landlock has this call.
            syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
        }
        nix::sys::prctl::set_no_new_privs()?;
        if let Some(ruleset) = &self.ruleset {
            drop_capabilities()?;
            // SAFETY: takes a descriptor and no memory.
            Errno::result(unsafe { syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })?;
        }
        Ok(self.send(&self.install_filter()?)?)
    }

    fn install_filter(&self) -> nix::Result<OwnedFd> {
        let program = libc::sock_fprog { len: self.filter.len() as u16, filter: self.filter.as_ptr().cast_mut() };
        // SAFETY: `program` outlives the call, which returns a new descriptor.
        let install = |flags: libc::c_ulong| unsafe {
            Errno::result(syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program))
                .map(|listener| OwnedFd::from_raw_fd(listener as RawFd))
        };
        // Some kernels slow a filtered process against speculation attacks unless told not to.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // Since Linux 5.19, a signal need not interrupt a call that the supervisor is looking at.
        install(flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(flags))
    }

    /// By hand, because nix allocates and has no room for `pass`.
    fn send(&self, listener: &OwnedFd) -> nix::Result<()> {
        let mut byte = 0u8;
        let mut data = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
        let mut control = [0u64; 3];
        // SAFETY: `control` is aligned for, and as large as, a header with one descriptor.
        unsafe {
            let mut message: libc::msghdr = zeroed();
            message.msg_iov = &raw mut data;
            message.msg_iovlen = 1;
            message.msg_control = control.as_mut_ptr().cast();
            message.msg_controllen = size_of_val(&control) as _;
            let header = libc::CMSG_FIRSTHDR(&message);
            (*header).cmsg_level = libc::SOL_SOCKET;
            (*header).cmsg_type = libc::SCM_RIGHTS;
            (*header).cmsg_len = libc::CMSG_LEN(size_of::<RawFd>() as u32) as _;
            libc::CMSG_DATA(header).cast::<RawFd>().write(listener.as_raw_fd());
            Errno::result(syscall(libc::SYS_sendmsg, self.channel.as_raw_fd(), &message, 0, self.pass)).map(drop)
        }
    }
}

/// The supervisor's side of `Setup::send`. `None` if the process did not get that far.
pub fn receive_listener(channel: UnixStream) -> Option<OwnedFd> {
    let (mut byte, mut control) = ([0], nix::cmsg_space!(RawFd));
    loop {
        let mut data = [IoSliceMut::new(&mut byte)];
        let message =
            match recvmsg::<()>(channel.as_raw_fd(), &mut data, Some(&mut control), MsgFlags::MSG_CMSG_CLOEXEC) {
                Err(Errno::EINTR) => continue,
                message => message.ok()?,
            };
        let ControlMessageOwned::ScmRights(descriptors) = message.cmsgs().ok()?.next()? else { return None };
        // SAFETY: the kernel has just made this descriptor for us.
        return descriptors.first().map(|&listener| unsafe { OwnedFd::from_raw_fd(listener) });
    }
}

impl Namespace {
    pub fn new() -> Self {
        let (user, group) = (geteuid(), getegid());
        Self { id_maps: (!user.is_root()).then(|| (format!("{user} {user} 1"), format!("{group} {group} 1"))) }
    }

    fn enter(&self) -> nix::Result<()> {
        if let Some((users, groups)) = &self.id_maps {
            unshare(CloneFlags::CLONE_NEWUSER)?;
            write_file(c"/proc/self/setgroups", "deny")?;
            write_file(c"/proc/self/uid_map", users)?;
            write_file(c"/proc/self/gid_map", groups)?;
        }
        unshare(CloneFlags::CLONE_NEWNET)?;
        let socket = socket(AddressFamily::Inet, SockType::Datagram, SockFlag::SOCK_CLOEXEC, None)?;
        // SAFETY: all zeroes are a valid `ifreq`, and it outlives the call.
        unsafe {
            let mut loopback: libc::ifreq = zeroed();
            loopback.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
            loopback.ifr_ifru.ifru_flags = libc::IFF_UP as _;
            Errno::result(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &loopback)).map(drop)
        }
    }
}

/// With no new privileges, an exec cannot bring them back.
fn drop_capabilities() -> nix::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let mut header = [VERSION_3, 0];
    // The effective, permitted and inheritable sets: their low halves, then their high halves.
    let mut sets = [0u32; 6];
    // SAFETY: both arrays have the layout of version 3.
    unsafe {
        Errno::result(syscall(libc::SYS_capget, header.as_mut_ptr(), sets.as_mut_ptr()))?;
        sets = [sets[0] & FILE_CAPABILITIES, sets[1] & FILE_CAPABILITIES, 0, 0, 0, 0];
        Errno::result(syscall(libc::SYS_capset, header.as_mut_ptr(), sets.as_ptr())).map(drop)
    }
}

fn write_file(path: &CStr, text: &str) -> nix::Result<()> {
    write(open(path, OFlag::O_WRONLY | OFlag::O_CLOEXEC, Mode::empty())?, text.as_bytes()).map(drop)
}
