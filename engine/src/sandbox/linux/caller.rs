//! Reads the arguments of a system call that waits for the supervisor.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};

use nix::errno::Errno;

use super::calls::{Link, Target};

/// As many as the kernel follows in one path.
const MAX_LINKS: u32 = 40;

/// Each error is the one that the call should fail with.
pub struct Caller {
    pub thread: i32,
    pub arguments: [u64; 6],
}

impl Caller {
    /// An `int` argument, whose upper half may hold anything.
    pub fn int(&self, argument: usize) -> i32 {
        self.arguments[argument] as i32
    }

    /// An entry of its folder in `/proc`.
    pub fn proc(&self, entry: &str) -> PathBuf {
        format!("/proc/{}/{entry}", self.thread).into()
    }

    /// Fewer than `length` bytes where its memory ends.
    pub fn bytes(&self, address: u64, length: usize) -> nix::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let memory = File::open(self.proc("mem")).map_err(|_| Errno::EPERM)?;
        let count = memory.read_at(&mut bytes, address).map_err(|_| Errno::EFAULT)?;
        bytes.truncate(count);
        Ok(bytes)
    }

    /// The path as the call gives it.
    fn text(&self, target: Target) -> nix::Result<PathBuf> {
        match target.path.map(|argument| self.arguments[argument]) {
            None | Some(0) => Ok(PathBuf::new()),
            Some(address) => {
                let bytes = self.bytes(address, libc::PATH_MAX as usize)?;
                let text = CStr::from_bytes_until_nul(&bytes).map_err(|_| Errno::ENAMETOOLONG)?;
                Ok(OsStr::from_bytes(text.to_bytes()).into())
            }
        }
    }

    /// The absolute path that the call would act on. `None` for what has no path, such as a pipe.
    pub fn path(&self, target: Target) -> nix::Result<Option<PathBuf>> {
        let text = self.text(target)?;
        let descriptor = target.base.map(|base| self.int(base)).filter(|&base| base != libc::AT_FDCWD);
        let follow = match target.link {
            Link::Followed => true,
            Link::Kept => false,
            Link::KeptIf(argument, flags) => self.int(argument) & flags == 0,
        };
        match descriptor {
            None if text.as_os_str().is_empty() => Err(Errno::ENOENT),
            None => self.locate(&text, follow),
            Some(descriptor) => self.resolve(&format!("fd/{descriptor}"), &text, follow),
        }
    }

    /// Like `path`, from its working folder.
    pub fn locate(&self, text: &Path, follow: bool) -> nix::Result<Option<PathBuf>> {
        self.resolve("cwd", text, follow)
    }

    fn resolve(&self, base: &str, text: &Path, follow: bool) -> nix::Result<Option<PathBuf>> {
        let mut path = PathBuf::new();
        if text.is_relative() {
            path = fs::read_link(self.proc(base)).map_err(|_| Errno::EBADF)?;
        }
        // `Path` drops these endings, which make the kernel follow a last link.
        let follow = follow || [&b"/"[..], b"/."].iter().any(|end| text.as_os_str().as_bytes().ends_with(end));
        self.walk(&mut path, text, follow, &mut 0)?;
        // The links in `/proc` read `pipe:[7]` or `/memfd:name` for these.
        let pathless = path.is_relative()
            || path.as_os_str().as_bytes().starts_with(b"/memfd:")
            || path.starts_with("/proc") && path.as_os_str().as_bytes().ends_with(b"]");
        Ok((!pathless).then_some(path))
    }

    /// Unlike `canonicalize`, this goes on past what does not exist, and takes `/proc/self` to be the caller.
    fn walk(&self, path: &mut PathBuf, rest: &Path, follow: bool, links: &mut u32) -> nix::Result<()> {
        let mut parts = rest.components().peekable();
        while let Some(part) = parts.next() {
            match part {
                Component::CurDir => continue,
                Component::ParentDir => {
                    path.pop();
                    continue;
                }
                _ => path.push(part),
            }
            if path == Path::new("/proc/self") || path == Path::new("/proc/thread-self") {
                path.set_file_name(self.thread.to_string());
            } else if (follow || parts.peek().is_some())
                && let Ok(destination) = fs::read_link(&path)
            {
                *links += 1;
                if *links > MAX_LINKS {
                    return Err(Errno::ELOOP);
                }
                path.pop();
                self.walk(path, &destination, true, links)?;
            }
        }
        Ok(())
    }
}
