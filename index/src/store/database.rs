//! Keeps a snapshot in sled. The caller holds the store's lock.

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::UNIX_EPOCH;

use super::snapshot::{Blobs, Digest, Manifest, Snapshot, decode, digest, encode};
use crate::files::POLL;
use crate::{Error, Result};

/// Raise it when the keys, the values or the vectors change their meaning.
const FORMAT_VERSION: u32 = 2;

/// Every other key is the digest of its value.
const FORMAT_KEY: &[u8] = b"format";
const MANIFEST_KEY: &[u8] = b"manifest";

/// sled reclaims little space. Past twice its contents and this much more, the database is written anew.
const SLACK_BYTES: u64 = 4 << 20;
const OPEN_ATTEMPTS: u32 = 500;

/// `None` if there is nothing that this build can use. Damage is an `Error::Store`.
pub fn read(dir: &Path) -> Result<Option<Snapshot>> {
    if !dir.exists() {
        return Ok(None);
    }
    with_database(dir, |database| {
        if database.get(FORMAT_KEY)?.is_none_or(|format| format != format_stamp()) {
            return Ok(None);
        }
        let Some(sealed) = database.get(MANIFEST_KEY)? else { return Ok(None) };
        let manifest: Manifest = match sealed.split_first_chunk() {
            Some((checksum, bytes)) if digest(bytes).to_be_bytes() == *checksum => decode(bytes)?,
            _ => return Err(Error::store("its manifest fails its checksum")),
        };
        let mut blobs = Blobs::default();
        for key in manifest.named_blobs() {
            let value = database.get(key.to_be_bytes())?.filter(|value| digest(value) == key);
            blobs.0.insert(key, value.ok_or_else(|| Error::store("a value is missing or fails its checksum"))?);
        }
        Ok(Some(Snapshot { manifest, blobs }))
    })
}

pub fn write(dir: &Path, snapshot: &Snapshot) -> Result<()> {
    let named = snapshot.manifest.named_blobs();
    let values = named.iter().map(|&key| Ok((key, snapshot.blobs.bytes(key)?))).collect::<Result<Vec<_>>>()?;
    let manifest = encode(&snapshot.manifest)?;
    let contents = manifest.len() + values.iter().map(|(_, value)| value.len()).sum::<usize>();
    if size_on_disk(dir) > 2 * contents as u64 + SLACK_BYTES {
        remove(dir)?;
    }
    with_database(dir, |database| {
        // sled recovers a prefix of its writes, so in this order a manifest never names a value that is not there.
        for (key, value) in values {
            if !database.contains_key(key.to_be_bytes())? {
                database.insert(key.to_be_bytes(), value)?;
            }
        }
        database.insert(MANIFEST_KEY, [&digest(&manifest).to_be_bytes(), manifest.as_slice()].concat())?;
        database.insert(FORMAT_KEY, format_stamp().as_bytes())?;
        for key in database.iter().keys() {
            let key = key?;
            if key.as_ref().try_into().is_ok_and(|bytes| !named.contains(&Digest::from_be_bytes(bytes))) {
                database.remove(key)?;
            }
        }
        database.flush()?;
        Ok(())
    })
}

pub fn remove(dir: &Path) -> Result<()> {
    match fs_err::remove_dir_all(dir) {
        Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(fs_err::remove_file(dir)?),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}

/// Another build may mine the same file differently, so the stamp names the program too.
fn format_stamp() -> String {
    format!("{FORMAT_VERSION} {}", build_stamp())
}

/// Tells this program from any other build of it.
pub fn build_stamp() -> String {
    let program = std::env::current_exe().and_then(std::fs::metadata).ok();
    let build = program.and_then(|file| Some((file.len(), file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?)));
    format!("{} {build:?}", env!("CARGO_PKG_VERSION"))
}

fn with_database<T>(dir: &Path, work: impl FnOnce(&sled::Db) -> Result<T>) -> Result<T> {
    // sled panics on some damaged files.
    catch_unwind(AssertUnwindSafe(|| work(&open(dir)?))).unwrap_or_else(|_| Err(Error::store("sled cannot read it")))
}

pub(super) fn open(dir: &Path) -> Result<sled::Db> {
    let config = || sled::Config::new().path(dir).flush_every_ms(None).cache_capacity(32 << 20);
    for _ in 0..OPEN_ATTEMPTS {
        match config().open() {
            // sled's threads let go of its own lock a moment after the last handle is dropped.
            Err(sled::Error::Io(error)) if error.to_string().contains("could not acquire lock") => {
                std::thread::sleep(POLL);
            }
            outcome => return Ok(outcome?),
        }
    }
    Ok(config().open()?)
}

fn size_on_disk(path: &Path) -> u64 {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| size_on_disk(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}

impl From<sled::Error> for Error {
    fn from(error: sled::Error) -> Self {
        use ErrorKind::{FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        match error {
            sled::Error::Io(error)
                if matches!(
                    error.kind(),
                    FileTooLarge | PermissionDenied | QuotaExceeded | ReadOnlyFilesystem | StorageFull
                ) =>
            {
                Self::Io(std::io::Error::new(error.kind(), format!("cannot use .precedent/store: {error}")))
            }
            damage => Self::store(damage),
        }
    }
}
