//! Writes the user's files so that each appears whole or not at all.

use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;

use camino::Utf8Path;
use tempfile::NamedTempFile;

use crate::{Error, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Before the user's mask.
const USUAL_MODE: u32 = 0o666;

/// Makes a file, or replaces it.
pub fn write_whole(path: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
    Ok(beside(path, bytes, USUAL_MODE)?.persist(path).map(drop)?)
}

/// As [`write_whole`], and only its owner can read it.
pub fn write_private(path: &Utf8Path, text: &str) -> io::Result<()> {
    Ok(beside(path, text.as_bytes(), 0o600)?.persist(path).map(drop)?)
}

/// Never replaces another file.
pub fn write_new(path: &Utf8Path, text: &str) -> Result<()> {
    crate::sandbox::check_interrupt()?;
    let written = beside(path, text.as_bytes(), USUAL_MODE).and_then(|file| Ok(file.persist_noclobber(path)?));
    written.map(drop).map_err(|error| {
        Error::Module(format!("cannot write {path}: {error}; `--dry-run` shows the tests without writing them"))
    })
}

/// Changes a file only if it still holds `before`. It keeps its byte order mark, its permissions and the links to it.
pub fn replace(path: &Utf8Path, before: &str, after: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = path.canonicalize_utf8()?;
        let (now, permissions) = (std::fs::read_to_string(&path)?, path.metadata()?.permissions());
        let mark = now.strip_suffix(before).filter(|mark| ["", BYTE_ORDER_MARK].contains(mark));
        let mark = mark.ok_or_else(|| io::Error::other("it was changed during the run"))?;
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let file = beside(&path, [mark, after].concat().as_bytes(), permissions.mode())?;
        file.as_file().set_permissions(permissions)?;
        Ok(file.persist(path).map(drop)?)
    };
    crate::sandbox::check_interrupt()?;
    write().map_err(|error| Error::Module(format!("cannot change {path}: {error}; `--dry-run` shows the change")))
}

/// An empty file that can be renamed to `path`, with the permissions of a new one.
pub fn temporary_beside(path: &Utf8Path) -> io::Result<NamedTempFile> {
    beside(path, &[], USUAL_MODE)
}

fn beside(path: &Utf8Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs_err::create_dir_all(folder)?;
    let permissions = PermissionsExt::from_mode(mode);
    let mut file = tempfile::Builder::new().permissions(permissions).prefix(".precedent-").tempfile_in(folder)?;
    file.write_all(bytes)?;
    Ok(file)
}
