//! Real shells, Pythons and Nodes under the sandbox, on folders, processes and servers that each test makes.

use std::io::{BufRead, BufReader, ErrorKind};
use std::net::{TcpListener, UdpSocket};
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::os::unix::process::ExitStatusExt;
use std::time::Instant;
use std::{env, fs, process, thread};

use platform::Mode;

use super::*;

const PATIENCE: Duration = Duration::from_secs(60);

/// Prints `ok` or the error's name for each of its arguments, which are statements.
const ATTEMPT: &str = "
import errno, os, socket, subprocess, sys, time
from socket import socket as S, AF_INET, AF_UNIX, SOCK_DGRAM
for statement in sys.argv[1:]:
    try: exec(statement); print('ok', flush=True)
    except OSError as error: print(errno.errorcode[error.errno], flush=True)
";

/// A command runs in `work`, where only `tmp` is disposable. It may read `shown`, and nothing of `outside`.
pub(super) struct Site {
    root: Utf8PathBuf,
    settings: SandboxSettings,
    mode: Mode,
    _folder: tempfile::TempDir,
}

impl Site {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("é [sandbox] ").tempdir().unwrap();
        let root = Utf8PathBuf::try_from(folder.path().canonicalize().unwrap()).unwrap();
        for name in ["work/tmp", "shown", "outside"] {
            fs::create_dir_all(root.join(name)).unwrap();
            fs::write(root.join(name).join("file"), "kept").unwrap();
        }
        let settings = SandboxSettings::default();
        Self { root, mode: Mode::detect(&settings).unwrap(), settings, _folder: folder }
    }

    fn in_each_mode() -> impl Iterator<Item = Self> {
        Mode::confining().into_iter().map(|mode| Self { mode, ..Self::new() })
    }

    pub fn path(&self, name: &str) -> Utf8PathBuf {
        self.root.join(name)
    }

    fn command(&self, program: &str, args: &[&str]) -> Command {
        let node = Utf8PathBuf::try_from(which::which("node").unwrap().canonicalize().unwrap()).unwrap();
        let bin = node.parent().unwrap();
        Command {
            program: program.into(),
            args: args.iter().map(ToString::to_string).collect(),
            cwd: self.path("work"),
            env: [("PATH".into(), format!("/nowhere:/usr/bin:/bin:{bin}"))].into(),
            readable: vec![self.path("shown"), bin.to_owned()],
            writable: vec![self.path("work")],
            disposable: vec![self.path("work/tmp")],
        }
    }

    fn start(&self, program: &str, args: &[&str]) -> Confined {
        Confined::start(&self.command(program, args), &self.settings, self.mode).unwrap()
    }

    pub fn start_until_ready(&self, script: &str) -> Confined {
        let confined = self.start("/bin/sh", &["-c", script]);
        eventually(|| confined.output().contains("ready"));
        confined
    }

    fn run(&self, program: &str, args: &[&str]) -> (String, Vec<Effect>) {
        let mut confined = self.start(program, args);
        assert!(confined.wait(PATIENCE).unwrap().unwrap().success(), "{}", confined.output());
        (confined.output().trim().to_owned(), confined.take_effects())
    }

    /// Runs Python statements that swallow their errors. Each must end as `outcome`.
    #[track_caller]
    fn check(&self, statements: &[&str], outcome: &str, effects: &[Effect]) {
        let (output, seen) = self.run("/usr/bin/python3", &[&["-BSc", ATTEMPT], statements].concat());
        assert_eq!(output, vec![outcome; statements.len()].join("\n"), "{statements:?} in {:?}", self.mode);
        assert_eq!(seen, effects, "{statements:?} in {:?}", self.mode);
    }

    fn change(&self, name: &str) -> Effect {
        Effect::Change(self.path(name))
    }
}

#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE);
        thread::sleep(Duration::from_millis(2));
    }
}

/// A zombie is not: whoever adopts it may be slow to reap it.
fn is_running(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn changes_outside_are_denied_and_seen() {
    let site = Site::new();
    let before = fs::metadata(site.path("shown/file")).unwrap();
    std::os::unix::fs::symlink("../../shown/file", site.path("work/tmp/link")).unwrap();
    for statement in [
        "open('../shown/file', 'a')",
        "open('tmp/link', 'w')",
        "open('/proc/self/cwd/../shown/file', 'r+')",
        "os.open('../shown/file', os.O_TRUNC)",
        "os.truncate('../shown/file', 0)",
        "os.unlink('file', dir_fd=os.open('../shown', 0))",
        "os.rename('../shown/file', 'tmp/moved')",
        "os.chmod('tmp/link', 0)",
        "os.fchmod(os.open('../shown/file', 0), 0)",
        "os.chown('../shown/file', os.getuid(), -1)",
        "os.utime('../shown/file', (1, 1))",
        "os.utime(os.open('../shown/file', 0))",
        "os.setxattr('../shown/file', 'user.a', b'b')",
    ] {
        site.check(&[statement], "EACCES", &[site.change("shown/file")]);
    }
    site.check(&["os.link('../shown/file', 'tmp/hard')"], "EXDEV", &[site.change("shown/file")]);
    site.check(
        &["os.mkdir('../a')", "os.symlink('x', '../b')", "os.mkfifo('../c')", "S(AF_UNIX).bind('../d')"],
        "EACCES",
        &["a", "b", "c", "d"].map(|name| site.change(name)),
    );
    let after = fs::metadata(site.path("shown/file")).unwrap();
    assert_eq!((after.len(), after.ctime(), after.ctime_nsec()), (4, before.ctime(), before.ctime_nsec()));
}

#[test]
fn allowed_changes_are_effects_unless_harmless() {
    let mut site = Site::new();
    site.check(&["open('a', 'w')", "os.chmod('a', 0o600)", "os.rename('a', 'tmp/a')"], "ok", &[site.change("work/a")]);
    site.check(&["os.mkdir('../shown')", "os.mkdir('tmp')"], "EEXIST", &[]);
    site.settings.allow.push(Grant::Path(site.path("outside")));
    let harmless = [
        "os.makedirs('tmp/b/c'); open('tmp/b/c/d', 'w'); os.rename('tmp/b/c/d', 'tmp/d'); os.utime('tmp/d')",
        "os.symlink('../../shown/file', 'tmp/link'); os.unlink('tmp/link')",
        "open('/dev/null', 'w'); open('/dev/stderr', 'w')",
        "open('../shown/file').read(); open('../outside/file', 'r+'); os.chmod('../outside/file', 0o600)",
    ];
    site.check(&harmless, "ok", &[]);
}

#[test]
fn secrets_are_out_of_reach() {
    for mut site in Site::in_each_mode() {
        let reads = ["open('../outside/file')", "os.listdir('../outside')", "open(f'/proc/{os.getppid()}/environ')"];
        site.check(&reads, "EACCES", &[]);
        site.settings.env = [("PATH".into(), "granted".into())].into();
        assert_eq!(site.run("/usr/bin/env", &[]).0, "PATH=granted");
    }
}

#[test]
fn outside_servers_are_denied_and_seen_unless_granted() {
    for mut site in Site::in_each_mode() {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let (tcp_at, udp_at) = (tcp.local_addr().unwrap(), udp.local_addr().unwrap());
        let name = format!("precedent-{}-{}", process::id(), tcp_at.port());
        let _abstract = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
        let _file = UnixListener::bind(site.path("shown/socket")).unwrap();
        let connect = format!("S().connect(('127.0.0.1', {}))", tcp_at.port());
        let to = format!("('127.0.0.1', {})", udp_at.port());
        for (statement, address) in [
            (connect.clone(), tcp_at.to_string()),
            (format!("S(AF_INET, SOCK_DGRAM).connect({to})"), udp_at.to_string()),
            (format!("S(AF_INET, SOCK_DGRAM).sendto(b'x', {to})"), udp_at.to_string()),
            (format!("S(AF_INET, SOCK_DGRAM).sendmsg([b'x'], [], 0, {to})"), udp_at.to_string()),
            (format!("S(AF_UNIX).connect('\\0{name}')"), format!("@{name}")),
            ("S(AF_UNIX).connect('../shown/socket')".into(), site.path("shown/socket").into()),
        ] {
            site.check(&[&statement], "EACCES", &[Effect::Network(address)]);
        }
        tcp.set_nonblocking(true).unwrap();
        udp.set_nonblocking(true).unwrap();
        assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        assert_eq!(udp.recv(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
        site.settings.allow = vec![Grant::LocalPort(tcp_at.port()), Grant::Path(site.path("shown"))];
        site.check(&[&connect, "S(AF_UNIX).connect('../shown/socket')"], "ok", &[]);
        tcp.accept().unwrap();
    }
}

#[test]
fn its_own_servers_work() {
    for site in Site::in_each_mode() {
        let statements = [
            "s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(('localhost', s.getsockname()[1]))",
            "S().connect(('0.0.0.0', s.getsockname()[1]))",
            "s = S(AF_INET, SOCK_DGRAM); s.bind(('127.0.0.1', 0)); c = S(AF_INET, SOCK_DGRAM)",
            "c.sendto(b'x', s.getsockname()); s.sendto(*s.recvfrom(1)); c.recv(1)",
            "s = S(AF_UNIX); s.bind('tmp/socket'); s.listen(); S(AF_UNIX).connect('tmp/socket')",
            "s = S(AF_UNIX); s.bind(f'\\0precedent-{os.getpid()}'); s.listen(); S(AF_UNIX).connect(s.getsockname())",
        ];
        site.check(&statements, "ok", &[]);
        let script =
            "exec node -e \"const server = http.createServer((_, reply) => reply.end('served')).listen(0, () =>
            fetch('http://localhost:' + server.address().port, {headers: {connection: 'close'}})
                .then(reply => reply.text()).then(text => (console.log(text), server.close())))\"";
        let (output, effects) = site.run("/bin/sh", &["-c", script]);
        assert_eq!(output, "served");
        assert!(matches!(effects[..], [Effect::Spawn(_)]), "{effects:?}");
    }
}

#[test]
fn a_port_that_it_shares_with_an_outside_server_is_denied() {
    use nix::sys::socket::{AddressFamily, Backlog, SockFlag, SockType, SockaddrIn, sockopt};
    use nix::sys::socket::{bind, listen, setsockopt, socket};

    let outside = socket(AddressFamily::Inet, SockType::Stream, SockFlag::SOCK_CLOEXEC, None).unwrap();
    setsockopt(&outside, sockopt::ReusePort, &true).unwrap();
    bind(outside.as_raw_fd(), &SockaddrIn::new(127, 0, 0, 1, 0)).unwrap();
    listen(&outside, Backlog::MAXCONN).unwrap();
    let outside = TcpListener::from(outside);
    let address = outside.local_addr().unwrap();
    let at = format!("('127.0.0.1', {})", address.port());
    let statement = format!("s = socket.create_server({at}, reuse_port=True); S().connect({at})");
    let site = Site { mode: Mode::SharedNetwork, ..Site::new() };
    site.check(&[&statement], "EACCES", &[Effect::Network(address.to_string())]);
}

#[test]
fn only_its_own_processes_can_be_signalled() {
    let site = Site::new();
    let mut other = process::Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let id = other.id();
    for statement in [
        format!("os.kill({id}, 15)"),
        format!("import signal; signal.pidfd_send_signal(os.pidfd_open({id}), 15)"),
        format!("os.setpriority(os.PRIO_PROCESS, {id}, 19)"),
        format!("import resource; resource.prlimit({id}, resource.RLIMIT_NOFILE, (0, 0))"),
        "os.kill(0, 0)".into(),
    ] {
        site.check(&[&statement], "EPERM", &[Effect::Signal]);
    }
    assert!(other.wait().unwrap().success());
    let own = [
        "p = subprocess.Popen(['sleep', '60']); p.kill(); assert p.wait() == -9",
        "p = subprocess.Popen(['sleep', '60'], start_new_session=True); os.killpg(p.pid, 15); assert p.wait() == -15",
        "try: os.kill(p.pid, 0)\nexcept ProcessLookupError: pass",
    ];
    let sleep = Utf8PathBuf::from(if fs::exists("/usr/bin/sleep").unwrap() { "/usr/bin/sleep" } else { "/bin/sleep" });
    site.check(&own, "ok", &[Effect::Spawn(sleep)]);
    site.check(&["subprocess.run('/nowhere/git')"], "ENOENT", &[Effect::Spawn("/nowhere/git".into())]);
}

/// Prints the id of a grandchild that has tried to leave the session, and whose parent has ended.
const DAEMON: &str = "(setsid sh -c 'echo $$ ready; exec sleep 600' &); exec sleep 600";

#[test]
fn a_daemon_outlives_the_spawning_thread_but_not_the_drop() {
    let site = Site::new();
    let mut confined = thread::scope(|scope| scope.spawn(|| site.start_until_ready(DAEMON)).join().unwrap());
    let daemon = confined.output().replace(" ready\n", "");
    assert_eq!(confined.wait(Duration::from_millis(20)).unwrap(), None);
    assert!(is_running(&daemon));
    drop(confined);
    assert!(!is_running(&daemon));
}

/// Runs its second half in a copy of the test binary, since an interrupt is for good.
#[test]
fn a_daemon_ends_when_we_are_interrupted_or_killed() {
    const ROLE: &str = "PRECEDENT_SANDBOX_TEST_OWNER";
    if env::var_os(ROLE).is_some() {
        let site = Site::new();
        let mut confined = site.start_until_ready(DAEMON);
        eprint!("{}", confined.output());
        thread::spawn(|| std::io::stdin().read_line(&mut String::new()).map(|_| interrupt()));
        assert!(matches!(confined.wait(Duration::MAX), Err(Error::Interrupted)));
        assert!(matches!(Confined::spawn(&site.command("/bin/sh", &[]), &site.settings), Err(Error::Interrupted)));
        return;
    }
    for killed in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let mut owner = process::Command::new(env::current_exe().unwrap());
        owner.args(["--nocapture", "a_daemon_ends_when_we_are"]).env(ROLE, "1").env("TMPDIR", folder.path());
        let mut owner = owner.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(owner.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let daemon = line.trim_end_matches(" ready");
        assert!(is_running(daemon), "{line}");
        if killed {
            owner.kill().unwrap();
        }
        assert_eq!(owner.wait().unwrap().success(), !killed);
        eventually(|| !is_running(daemon));
    }
}

#[test]
fn input_is_empty_and_a_flood_keeps_its_tail() {
    let mut confined = Site::new().start("/bin/sh", &["-c", "cat; yes | head -c 3000000; echo end >&2; exit 3"]);
    assert_eq!(confined.wait(PATIENCE).unwrap().unwrap().code(), Some(3));
    assert_eq!(confined.wait(Duration::ZERO).unwrap().unwrap().code(), Some(3));
    assert_eq!(confined.output(), "y\n".repeat(32_766) + "end\n");
}

#[test]
fn greed_meets_a_limit() {
    let site = Site::new();
    site.check(&["import mmap; mmap.mmap(-1, 5 << 30, mmap.MAP_PRIVATE)"], "ENOMEM", &[]);
    site.check(&["os.truncate('tmp/file', 1 << 30)"], "EFBIG", &[]);
    site.check(&["[os.dup(0) for _ in range(5000)]"], "EMFILE", &[]);
    let threads = "import _thread, time; _thread.stack_size(1 << 16)
for _ in range(2100): _thread.start_new_thread(time.sleep, (600,))
time.sleep(600)";
    let mut confined = site.start("/usr/bin/python3", &["-c", threads]);
    assert_eq!(confined.wait(PATIENCE).unwrap().unwrap().signal(), Some(libc::SIGKILL));
    assert!(confined.output().contains("more than 2048 processes and threads"), "{}", confined.output());
}

#[test]
fn without_the_sandbox_effects_happen_and_are_seen() {
    let settings = SandboxSettings { disabled: true, ..SandboxSettings::default() };
    let mut site = Site { mode: Mode::detect(&settings).unwrap(), settings, ..Site::new() };
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let statements = ["os.chmod('../outside/file', 0o600)", &format!("S().connect(('127.0.0.1', {}))", address.port())];
    site.check(&statements, "ok", &[site.change("outside/file"), Effect::Network(address.to_string())]);
    site.mode = Mode::Unwatched;
    site.check(&statements, "ok", &[]);
}

#[test]
fn a_bad_command_names_its_cause() {
    let mut site = Site::new();
    let error = |site: &Site, program| Confined::spawn(&site.command(program, &[]), &site.settings).err().unwrap();
    assert!(matches!(error(&site, "/nowhere/node"), Error::Environment(text) if text.contains("/nowhere/node")));
    site.settings.allow.push(Grant::Path(site.path("missing")));
    assert!(matches!(error(&site, "/bin/sh"), Error::Input(text) if text.contains("missing")));
}
