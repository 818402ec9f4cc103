//! Tells the servers that a command started itself, or was granted, from all others.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CString, OsStr};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use nix::sys::socket::{getsockopt, sockopt};
use nix::unistd::Pid;

use super::caller::Caller;
use super::usage::members;
use crate::sandbox::effect::is_dns;

/// The C library tries these for any user or host name, and does without them.
const NAME_SERVICES: [&str; 7] = [
    "/var/run/nscd",
    "/run/nscd",
    "/run/systemd/userdb",
    "/run/systemd/resolve",
    "/run/systemd/machine",
    "/run/systemd/resolve.hook",
    "/var/lib/sss/pipes",
];

pub enum Address {
    Inet(SocketAddr),
    File(PathBuf),
    Abstract(Vec<u8>),
    /// Netlink, through which the C library lists the interfaces.
    Kernel,
    /// Disconnects, or is refused by the kernel.
    Nowhere,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Route {
    Open,
    /// Denied, and no effect.
    Closed,
    Foreign,
}

pub struct Network {
    group: Pid,
    granted: Vec<u16>,
    /// The abstract Unix sockets that the command has bound.
    pub names: BTreeSet<Vec<u8>>,
    /// The threads that seem to be inside `getaddrinfo`, with the addresses that each has tried.
    resolving: BTreeMap<i32, BTreeSet<SocketAddr>>,
}

impl Address {
    /// Reads a `sockaddr`.
    pub fn parse(bytes: &[u8]) -> Self {
        let parse = || {
            let (family, rest) = bytes.split_first_chunk()?;
            let inet =
                |ip: IpAddr| Some(Self::Inet((ip.to_canonical(), u16::from_be_bytes(*rest.first_chunk()?)).into()));
            match i32::from(u16::from_ne_bytes(*family)) {
                libc::AF_INET => inet((*rest.get(2..)?.first_chunk::<4>()?).into()),
                // An IPv4 socket sends to such an address as if it had its own family.
                libc::AF_UNSPEC if rest.get(..2)? != [0, 0] => inet((*rest.get(2..)?.first_chunk::<4>()?).into()),
                libc::AF_INET6 => inet((*rest.get(6..)?.first_chunk::<16>()?).into()),
                libc::AF_UNIX if *rest.first()? == 0 => Some(Self::Abstract(rest[1..].to_vec())),
                libc::AF_UNIX => Some(Self::File(OsStr::from_bytes(rest.split(|&byte| byte == 0).next()?).into())),
                libc::AF_NETLINK => Some(Self::Kernel),
                _ => None,
            }
        };
        parse().unwrap_or(Self::Nowhere)
    }
}

pub fn is_name_service(path: &Path) -> bool {
    NAME_SERVICES.iter().any(|folder| path.starts_with(folder))
}

/// Whether these arguments of `socket` ask for TCP, UDP or the list of interfaces.
pub fn is_ordinary_socket(family: i32, kind: i32, protocol: i32) -> bool {
    let kind = kind & !(libc::SOCK_CLOEXEC | libc::SOCK_NONBLOCK);
    matches!(
        (family, kind, protocol),
        (libc::AF_INET | libc::AF_INET6, libc::SOCK_STREAM, 0 | libc::IPPROTO_TCP)
            | (libc::AF_INET | libc::AF_INET6, libc::SOCK_DGRAM, 0 | libc::IPPROTO_UDP)
            | (libc::AF_NETLINK, _, libc::NETLINK_ROUTE)
    )
}

impl Network {
    pub fn new(group: Pid, granted: Vec<u16>) -> Self {
        Self { group, granted, names: BTreeSet::new(), resolving: BTreeMap::new() }
    }

    /// To sort the addresses of a name, glibc lists the interfaces and then connects a UDP socket to each address,
    /// without sending anything.
    pub fn note_interface_query(&mut self, caller: &Caller) {
        self.resolving.insert(caller.thread, BTreeSet::new());
    }

    /// For the socket that is the call's first argument.
    pub fn route(&mut self, caller: &Caller, address: SocketAddr, sends: bool) -> Route {
        if !(address.ip().is_loopback() || address.ip().is_unspecified()) {
            return Route::Foreign;
        }
        let udp = is_udp(caller);
        if !udp && (self.granted.contains(&address.port()) || self.listens_at(address)) {
            return Route::Open;
        }
        let sorts = udp
            && !sends
            && !is_dns(address)
            // musl sorts with the last port, and lists nothing first.
            && (matches!(address.port(), 0 | u16::MAX)
                || self.resolving.get_mut(&caller.thread).is_some_and(|tried| tried.insert(address)));
        let servers = servers(caller, udp, address.port());
        match (sorts, servers.is_empty()) {
            (true, true) => Route::Open,
            (_, false) if self.holds(&servers) => Route::Open,
            (true, false) => Route::Closed,
            (false, _) => Route::Foreign,
        }
    }

    /// A short cut past the kernel's table of TCP sockets, which is slow to read. Where it is forbidden, as in
    /// Docker, the table decides.
    fn listens_at(&self, address: SocketAddr) -> bool {
        let mut sockets = self.sockets().filter_map(|(process, descriptor, _)| borrow(process, descriptor));
        sockets.any(|socket| {
            let socket = TcpListener::from(socket);
            let Ok(local) = socket.local_addr() else { return false };
            let takes_family = match (local, address) {
                (SocketAddr::V6(_), SocketAddr::V4(_)) => getsockopt(&socket, sockopt::Ipv6V6Only) == Ok(false),
                _ => local.is_ipv4() == address.is_ipv4(),
            };
            local.port() == address.port()
                && (local.ip() == address.ip() || local.ip().is_unspecified() && takes_family)
                && getsockopt(&socket, sockopt::AcceptConn) == Ok(true)
                // A port that can be shared may also be another program's.
                && getsockopt(&socket, sockopt::ReusePort) == Ok(false)
        })
    }

    /// Whether the command's processes hold every one of these sockets.
    fn holds(&self, sockets: &BTreeSet<PathBuf>) -> bool {
        sockets.is_subset(&self.sockets().map(|(_, _, name)| name).collect())
    }

    /// The command's sockets: the process, the descriptor, and the name in `/proc/PID/fd`.
    fn sockets(&self) -> impl Iterator<Item = (Pid, RawFd, PathBuf)> {
        members(self.group).flat_map(|process| {
            fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten().filter_map(move |entry| {
                let name = fs::read_link(entry.path()).ok()?;
                name.to_str()?.starts_with("socket:").then_some((
                    process,
                    entry.file_name().to_str()?.parse().ok()?,
                    name,
                ))
            })
        })
    }
}

/// A copy of a descriptor of one of the command's processes.
fn borrow(process: Pid, descriptor: RawFd) -> Option<OwnedFd> {
    // SAFETY: both calls take numbers only, and return a new descriptor.
    unsafe {
        let own = |result: libc::c_long| (result >= 0).then(|| OwnedFd::from_raw_fd(result as RawFd));
        let process = own(libc::syscall(libc::SYS_pidfd_open, process.as_raw(), 0))?;
        own(libc::syscall(libc::SYS_pidfd_getfd, process.as_raw_fd(), descriptor, 0))
    }
}

fn is_udp(caller: &Caller) -> bool {
    let path = caller.proc(&format!("fd/{}", caller.int(0))).into_os_string().into_vec();
    let Ok(path) = CString::new(path) else { return false };
    let mut name = [0u8; 32];
    // SAFETY: both strings end in a null, and the buffer has the given length.
    unsafe { libc::getxattr(path.as_ptr(), c"system.sockprotoname".as_ptr(), name.as_mut_ptr().cast(), name.len()) };
    name.starts_with(b"UDP")
}

/// The sockets that receive on a port of the caller's network, named as links in `/proc/PID/fd` name them.
fn servers(caller: &Caller, udp: bool, port: u16) -> BTreeSet<PathBuf> {
    const LISTENING: &str = "0A";
    let suffix = format!(":{port:04X}");
    let mut servers = BTreeSet::new();
    for table in if udp { ["net/udp", "net/udp6"] } else { ["net/tcp", "net/tcp6"] } {
        let Ok(table) = File::open(caller.proc(table)) else { continue };
        for line in BufReader::new(table).lines().map_while(Result::ok).skip(1) {
            let [_, local, _, state, _, _, _, _, _, inode, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
                continue;
            };
            // Listeners come first, and a busy machine has many thousands of connections.
            if !udp && state != LISTENING {
                break;
            }
            if local.ends_with(&suffix) {
                servers.insert(format!("socket:[{inode}]").into());
            }
        }
    }
    servers
}

#[cfg(test)]
mod tests {
    use std::net::UdpSocket;

    use super::*;

    /// Only asks for verdicts: nothing is sent.
    #[test]
    fn only_the_sorting_of_local_addresses_goes_unreported() {
        let (socket, server) = (UdpSocket::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let caller = Caller { thread: Pid::this().as_raw(), arguments: [socket.as_raw_fd() as u64, 0, 0, 0, 0, 0] };
        let mut network = Network::new(Pid::from_raw(i32::MAX), vec![80]);
        network.note_interface_query(&caller);
        let mut route = |address: &str, sends| network.route(&caller, address.parse().unwrap(), sends);
        let taken = server.local_addr().unwrap().to_string();
        assert_eq!(route("127.0.0.1:0", false), Route::Open);
        assert_eq!(route(&taken, true), Route::Foreign);
        assert_eq!(route(&taken, false), Route::Closed);
        assert_eq!(route(&taken, false), Route::Foreign);
        assert_eq!(route("127.0.0.53:53", false), Route::Foreign);
        assert_eq!(route("192.0.2.1:80", false), Route::Foreign);
    }
}
