//! Answers the calls that the filter hands over: records their effects, and denies those that Landlock cannot.
//!
//! A call's arguments are read before the kernel reads them again. That stops accidents, not code that races us.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::mem::zeroed;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use camino::Utf8PathBuf;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::unistd::{Pid, getpgid};

use super::caller::Caller;
use super::calls::{self, Call, Target};
use super::files::is_device;
use super::network::{Address, Network, Route, is_name_service, is_ordinary_socket};
use super::usage::{GLANCE, Usage, is_member};
use crate::sandbox::effect::{Effect, Effects};
use crate::sandbox::folders::Folders;

/// `Ok` lets the kernel go on with the call, and an error is what the call fails with.
type Verdict = nix::Result<()>;

/// The verdict for a call that we have carried out ourselves: it returns 0.
const DONE: Errno = Errno::UnknownErrno;

pub struct Supervisor {
    group: Pid,
    /// Otherwise it only watches.
    confines: bool,
    folders: Folders,
    network: Network,
    effects: Arc<Effects>,
    /// Whether the command's own exec has gone by.
    started: bool,
    /// The command's processes that we have met, so that a signal to one that has ended is no effect.
    known: BTreeSet<i32>,
    /// By thread, the missing program that it has just tried, on its way along `PATH`.
    searching: BTreeMap<i32, Utf8PathBuf>,
}

impl Supervisor {
    pub fn new(group: Pid, confines: bool, folders: Folders, network: Network, effects: Arc<Effects>) -> Self {
        let (known, searching) = Default::default();
        Self { group, confines, folders, network, effects, started: false, known, searching }
    }

    /// Returns when no process is left. Once the listener closes, every watched call fails.
    pub fn serve(mut self, listener: &OwnedFd, mut usage: Usage) {
        const SYNCHRONOUS_WAKE_UP: libc::c_ulong = 1;
        let calls: BTreeMap<_, _> = calls::watched().into_iter().map(|(number, _, call)| (number, call)).collect();
        // SAFETY: takes a number and no memory. Since Linux 6.6, this hands the core straight to us and back.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNCHRONOUS_WAKE_UP) };
        while usage.check() {
            let mut ready = [PollFd::new(listener.as_fd(), PollFlags::POLLIN)];
            let _ = poll(&mut ready, PollTimeout::try_from(GLANCE).unwrap_or(PollTimeout::MAX));
            match ready[0].revents() {
                Some(events) if events.contains(PollFlags::POLLIN) => self.answer(listener, &calls),
                Some(events) if events.contains(PollFlags::POLLHUP) => return,
                _ => {}
            }
        }
    }

    /// Both requests fail where the caller has been interrupted or killed, and then needs no answer.
    fn answer(&mut self, listener: &OwnedFd, calls: &BTreeMap<libc::c_long, Call>) {
        // SAFETY: the kernel wants this struct zeroed, and fills it.
        let mut request: libc::seccomp_notif = unsafe { zeroed() };
        if unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request) } != 0 {
            return;
        }
        let caller = Caller { thread: request.pid.cast_signed(), arguments: request.data.args };
        self.known.insert(caller.thread);
        let verdict = calls.get(&request.data.nr.into()).map_or(Err(Errno::ENOSYS), |&call| self.judge(&caller, call));
        let (error, flags) = match verdict {
            Err(errno) if self.confines || errno == DONE => (-(errno as i32), 0),
            _ => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        };
        let response = libc::seccomp_notif_resp { id: request.id, val: 0, error, flags };
        // SAFETY: `response` outlives the call.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }

    fn judge(&mut self, caller: &Caller, call: Call) -> Verdict {
        match call {
            Call::Open(target, flags) => {
                let Some(path) = caller.path(target)?.filter(|path| !is_device(path)) else { return Ok(()) };
                // Before Linux 6.2, Landlock lets a read-only open truncate.
                if flags.is_some_and(|flags| caller.int(flags) & (libc::O_ACCMODE | libc::O_TRUNC) == libc::O_TRUNC) {
                    return self.alter(&path);
                }
                self.change(&path);
            }
            Call::MakeFolder(target) => {
                caller.path(target)?.filter(|path| path.symlink_metadata().is_err()).inspect(|path| self.change(path));
            }
            Call::Entry(target) => {
                caller.path(target)?.inspect(|path| self.change(path));
            }
            Call::Entries(from, to) => {
                [caller.path(from)?, caller.path(to)?].iter().flatten().for_each(|path| self.change(path));
            }
            Call::Alter(target) => return caller.path(target)?.map_or(Ok(()), |path| self.alter(&path)),
            Call::Exec(target) => return self.exec(caller, target),
            Call::Socket if is_ordinary_socket(caller.int(0), caller.int(1), caller.int(2)) => {}
            Call::Socket => return self.deny(Effect::Network("the network without TCP or UDP".into()), Errno::EACCES),
            Call::Bind => match address(caller, caller.arguments[1], caller.int(2))? {
                Address::File(path) => drop(caller.locate(&path, false)?.inspect(|path| self.change(path))),
                Address::Abstract(name) => drop(self.network.names.insert(name)),
                _ => {}
            },
            Call::Connect => return self.reach(caller, address(caller, caller.arguments[1], caller.int(2))?, false),
            Call::SendTo => return self.reach(caller, address(caller, caller.arguments[4], caller.int(5))?, true),
            Call::SendMessage => return self.send(caller, 1),
            Call::SendMessages => return self.send(caller, caller.int(2).cast_unsigned()),
            Call::Kill => return self.kill(caller.int(0), caller.int(1)),
            Call::Process(argument) if caller.int(argument) == 0 => {}
            Call::Process(argument) => return self.signal(caller.int(argument)),
            Call::Priority(process) if caller.int(0) == process => return self.judge(caller, Call::Process(1)),
            Call::Priority(_) => return self.deny(Effect::Signal, Errno::EPERM),
            Call::ProcessDescriptor => {
                let info = fs::read_to_string(caller.proc(&format!("fdinfo/{}", caller.int(0)))).unwrap_or_default();
                return match info.lines().find_map(|line| line.strip_prefix("Pid:")?.trim().parse().ok()) {
                    Some(-1) => Err(Errno::ESRCH),
                    Some(process) => self.signal(process),
                    None => self.deny(Effect::Signal, Errno::EPERM),
                };
            }
        }
        Ok(())
    }

    fn deny(&self, effect: Effect, errno: Errno) -> Verdict {
        self.effects.record(effect);
        Err(errno)
    }

    fn change(&self, path: &Path) {
        if !self.folders.is_disposable(path) {
            self.effects.record(Effect::Change(utf8(path)));
        }
    }

    fn alter(&self, path: &Path) -> Verdict {
        self.change(path);
        match path.symlink_metadata() {
            _ if self.folders.is_writable(path) => Ok(()),
            Ok(_) => Err(Errno::EACCES),
            Err(error) => Err(error.raw_os_error().map_or(Errno::EACCES, Errno::from_raw)),
        }
    }

    /// A missing program counts, since it may be there when the test runs. A search along `PATH` counts once.
    fn exec(&mut self, caller: &Caller, target: Target) -> Verdict {
        if !std::mem::replace(&mut self.started, true) {
            return Ok(());
        }
        let program = utf8(&caller.path(target)?.unwrap_or_else(|| PathBuf::from("/proc/self/fd")));
        let tried = self.searching.remove(&caller.thread).filter(|tried| tried.file_name() == program.file_name());
        if !program.exists() {
            self.searching.insert(caller.thread, program.clone());
        }
        let replaced = tried.filter(|tried| *tried != program);
        self.effects.record(Effect::Spawn(program));
        replaced.inspect(|tried| self.effects.withdraw(&Effect::Spawn(tried.clone())));
        Ok(())
    }

    /// Each message's header opens with the place and the length of its address.
    fn send(&mut self, caller: &Caller, count: u32) -> Verdict {
        let size = size_of::<libc::mmsghdr>();
        let headers = caller.bytes(caller.arguments[1], size * count.min(libc::UIO_MAXIOV as u32) as usize)?;
        for header in headers.chunks(size) {
            let (place, rest) = header.split_first_chunk().ok_or(Errno::EFAULT)?;
            let length = i32::from_ne_bytes(*rest.first_chunk().ok_or(Errno::EFAULT)?);
            self.reach(caller, address(caller, u64::from_ne_bytes(*place), length)?, true)?;
        }
        Ok(())
    }

    fn reach(&mut self, caller: &Caller, address: Address, sends: bool) -> Verdict {
        let foreign = match address {
            Address::Inet(address) => match self.network.route(caller, address, sends) {
                Route::Open => None,
                Route::Closed => return Err(Errno::EACCES),
                Route::Foreign => Some(address.to_string()),
            },
            Address::File(path) if is_name_service(&path) => return Err(Errno::ENOENT),
            Address::File(path) => caller
                .locate(&path, true)?
                .filter(|path| !self.folders.is_writable(path))
                .map(|path| utf8(&path).into()),
            Address::Abstract(name) if self.network.names.contains(&name) => None,
            Address::Abstract(name) => Some(format!("@{}", String::from_utf8_lossy(&name))),
            Address::Kernel => {
                self.network.note_interface_query(caller);
                None
            }
            Address::Nowhere => None,
        };
        foreign.map_or(Ok(()), |address| self.deny(Effect::Network(address), Errno::EACCES))
    }

    fn kill(&mut self, target: i32, signal: i32) -> Verdict {
        // A detached child believes that it leads a group, but `setsid` did nothing.
        let leader = target.saturating_neg();
        if leader <= 1 || !self.owns(leader) {
            return self.signal(target);
        }
        // SAFETY: takes numbers only.
        Errno::result(unsafe { libc::kill(leader, signal) }).and(Err(DONE))
    }

    /// Its own group is foreign too: unconfined, that holds the user's shell job.
    fn signal(&mut self, target: i32) -> Verdict {
        if target > 0 && self.owns(target) { Ok(()) } else { self.deny(Effect::Signal, Errno::EPERM) }
    }

    fn owns(&mut self, id: i32) -> bool {
        let process = Pid::from_raw(id);
        if is_member(process, self.group) {
            self.known.insert(id);
            return true;
        }
        self.known.contains(&id) && getpgid(Some(process)) == Err(Errno::ESRCH)
    }
}

fn address(caller: &Caller, place: u64, length: i32) -> nix::Result<Address> {
    let length = usize::try_from(length).unwrap_or(0).min(size_of::<libc::sockaddr_storage>());
    Ok(if place == 0 { Address::Nowhere } else { Address::parse(&caller.bytes(place, length)?) })
}

fn utf8(path: &Path) -> Utf8PathBuf {
    path.to_string_lossy().into_owned().into()
}
