//! Fetches the model once, and lays it out where fastembed looks for it.
//!
//! fastembed's own client trusts only bundled certificates, so it fails behind a company's proxy.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_64;

use super::{cache_dir, variable};
use crate::files::{Lock, write_atomically};
use crate::http::{Failure, fetch};
use crate::{Error, Monitor, Result};

pub const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
const REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
const DEFAULT_ENDPOINT: &str = "https://huggingface.co";

const SLOW_FAILURE: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_secs(600);

struct Part {
    name: &'static str,
    bytes: u64,
    /// Tells the file from a damaged one, or from a proxy's error page.
    checksum: u64,
}

const PARTS: [Part; 3] = [
    Part { name: "config.json", bytes: 612, checksum: 0x1dc6_7c3b_4db7_f02f },
    Part { name: "tokenizer.json", bytes: 466_247, checksum: 0x84a0_e7ee_e88c_83ee },
    Part { name: "model.safetensors", bytes: 90_868_376, checksum: 0x34cb_29e3_44fe_e166 },
];

/// The folder in which fastembed will look for the model: `HF_HOME` or `FASTEMBED_CACHE_DIR` where the user set one,
/// or else our cache.
///
/// fastembed takes this only from the environment, so the first call may set `FASTEMBED_CACHE_DIR`. A program in which
/// C code reads the environment should make that call before it starts a thread.
pub fn locate_model() -> Option<&'static Path> {
    static FOLDER: OnceLock<Option<PathBuf>> = OnceLock::new();
    let locate = || {
        if let Ok(chosen) = std::env::var("HF_HOME").or_else(|_| std::env::var("FASTEMBED_CACHE_DIR")) {
            return Some(chosen.into());
        }
        let folder = cache_dir()?.join("models");
        // SAFETY: std serialises its own use of the environment; for C code, see above.
        unsafe { std::env::set_var("FASTEMBED_CACHE_DIR", &folder) };
        Some(folder)
    };
    FOLDER.get_or_init(locate).as_deref()
}

pub fn endpoint() -> String {
    variable("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_ENDPOINT.into())
}

/// The model's folder, in the layout of the hub's cache.
pub struct ModelFiles {
    dir: PathBuf,
}

impl ModelFiles {
    pub fn below(folder: &Path) -> Self {
        Self { dir: folder.join(format!("models--{}", MODEL.replace('/', "--"))) }
    }

    pub fn are_present(&self) -> bool {
        let revision = std::fs::read_to_string(self.dir.join("refs/main"));
        revision.is_ok_and(|revision| revision == REVISION) && PARTS.iter().all(|part| self.has(part))
    }

    /// Removes a damaged file, so that the next run fetches it again.
    pub fn verify(&self) -> Result<()> {
        for part in &PARTS {
            let path = self.snapshot().join(part.name);
            if xxh3_64(&fs_err::read(&path)?) != part.checksum {
                fs_err::remove_file(&path)?;
                return Err(Error::Model(format!("{} was damaged", path.display())));
            }
        }
        Ok(())
    }

    /// A failure that took long is remembered for a while, so that a network which drops packets delays only one run.
    pub fn download(&self, endpoint: &str, monitor: &dyn Monitor) -> Result<(), Failure> {
        fs_err::create_dir_all(self.snapshot())?;
        fs_err::create_dir_all(self.dir.join("refs"))?;
        let _lock = Lock::take(&self.dir.join("lock"), monitor)?;
        let note = self.failure_note(endpoint);
        let age = note.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age < RETRY_AFTER) {
            return Err(Failure::Other(format!("{}, a few minutes ago", fs_err::read_to_string(note)?)));
        }
        let started = Instant::now();
        let outcome = self.fetch_missing(endpoint, monitor);
        if let Err(Failure::Other(reason)) = &outcome
            && started.elapsed() > SLOW_FAILURE
        {
            write_atomically(&note, reason.as_bytes())?;
        }
        outcome
    }

    fn failure_note(&self, endpoint: &str) -> PathBuf {
        self.dir.join(format!("failed-{:016x}", xxh3_64(endpoint.as_bytes())))
    }

    fn fetch_missing(&self, endpoint: &str, monitor: &dyn Monitor) -> Result<(), Failure> {
        let missing: Vec<&Part> = PARTS.iter().filter(|part| !self.has(part)).collect();
        monitor.stage("Downloading the embedding model", Some(missing.iter().map(|part| part.bytes).sum()));
        for part in missing {
            let url = format!("{}/{MODEL}/resolve/{REVISION}/{}", endpoint.trim_end_matches('/'), part.name);
            let bytes = fetch(url, part.bytes, monitor)?;
            if xxh3_64(&bytes) != part.checksum {
                return Err(Failure::Other(format!("the server sent something else for {}", part.name)));
            }
            write_atomically(&self.snapshot().join(part.name), &bytes)?;
        }
        Ok(write_atomically(&self.dir.join("refs/main"), REVISION.as_bytes())?)
    }

    fn snapshot(&self) -> PathBuf {
        self.dir.join("snapshots").join(REVISION)
    }

    fn has(&self, part: &Part) -> bool {
        self.snapshot().join(part.name).metadata().is_ok_and(|file| file.len() == part.bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    /// The address of a server that answers one request, after `delay`.
    fn serve_once(status: &'static str, delay: Duration) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            std::thread::sleep(delay);
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: 7\r\n\r\nSign in").unwrap();
        });
        endpoint
    }

    fn failure(files: &ModelFiles, endpoint: &str) -> String {
        match files.download(endpoint, &()) {
            Err(Failure::Other(reason)) => reason,
            outcome => panic!("expected a failure, got {outcome:?}"),
        }
    }

    #[test]
    fn a_page_in_place_of_the_model_is_not_kept() {
        let dir = tempfile::tempdir().unwrap();
        let files = ModelFiles::below(dir.path());

        let reason = failure(&files, &serve_once("200 OK", Duration::ZERO));

        assert_eq!(reason, "the server sent something else for config.json");
        assert_eq!(std::fs::read_dir(files.snapshot()).unwrap().count(), 0);
        assert!(!files.are_present());
    }

    #[test]
    fn a_slow_failure_is_not_repeated_at_the_same_endpoint() {
        let dir = tempfile::tempdir().unwrap();
        let files = ModelFiles::below(dir.path());
        let endpoint = serve_once("504 Gateway Timeout", SLOW_FAILURE);

        let first = failure(&files, &endpoint);

        assert!(first.contains("504"), "{first}");
        assert_eq!(failure(&files, &endpoint), format!("{first}, a few minutes ago"));
        assert!(failure(&files, &serve_once("404 Not Found", Duration::ZERO)).contains("404"));
    }

    #[test]
    fn a_damaged_file_is_removed_so_that_it_is_fetched_again() {
        let dir = tempfile::tempdir().unwrap();
        let files = ModelFiles::below(dir.path());
        let config = files.snapshot().join(PARTS[0].name);
        std::fs::create_dir_all(files.snapshot()).unwrap();
        std::fs::write(&config, "{}").unwrap();

        assert!(matches!(files.verify(), Err(Error::Model(_))));
        assert!(!config.exists());
    }
}
