//! The scratch folder of one recording: the recorders, the watched copies, and the pipe through which records come.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::process::Command;

use camino::Utf8Path;
use itertools::Itertools;
use nix::sys::stat::Mode;
use precedent_corpus::Language;
use serde_json::json;
use tempfile::TempDir;

use super::copies;
use crate::runner::runtime::{Recorder, install_recorder};

pub struct Session {
    folder: TempDir,
    recorder: Recorder,
    /// Records pass through memory, so that no secret reaches the disk. It never blocks.
    pub pipe: File,
}

impl Session {
    pub fn prepare(root: &Utf8Path, files: &[&Utf8Path]) -> io::Result<Self> {
        let private = std::fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("precedent-record-").permissions(private).tempdir()?;
        let path = Utf8Path::from_path(folder.path()).ok_or_else(|| io::Error::other("TMPDIR is not UTF-8"))?;
        let recorder = install_recorder(path, root)?;
        let (python, javascript): (Vec<&Utf8Path>, Vec<_>) =
            files.iter().partition(|file| Language::of(file) == Some(Language::Python));
        fs_err::write(path.join("python-files"), std::iter::once(root).chain(python).join("\0"))?;
        let copies = copies::prepare(root, &javascript, &recorder.cache.join("javascript"))?;
        fs_err::write(path.join("javascript-files"), json!(copies).to_string())?;
        nix::unistd::mkfifo(path.join("pipe").as_std_path(), Mode::S_IRUSR | Mode::S_IWUSR)?;
        let pipe = File::options().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(path.join("pipe"))?;
        Ok(Self { folder, recorder, pipe })
    }

    /// Has every Node and Python process that the command starts load its recorder.
    pub fn attach(&self, command: &mut Command) {
        let mut prepend = |name: &str, ours: String, separator: &str| {
            let mut value = OsString::from(ours);
            if let Some(theirs) = std::env::var_os(name).filter(|theirs| !theirs.is_empty()) {
                value.extend([separator.into(), theirs]);
            }
            command.env(name, value);
        };
        prepend("NODE_OPTIONS", format!("--require {}", json!(self.recorder.preload)), " ");
        prepend("PYTHONPATH", self.recorder.python.to_string(), ":");
        command.env("PRECEDENT_RECORD", self.folder.path());
    }
}
