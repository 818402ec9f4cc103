//! `.precedent/recordings`: for each module a file of JSON Lines, which a crash can only cut short.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use xxhash_rust::xxh3::xxh3_64;

use super::Recording;
use crate::files::write_private;
use crate::{Error, Progress, Result};

const VERSION: u32 = 1;
const FOLDER: &str = ".precedent/recordings";
const MAX_BYTES: u64 = 2 << 20;
/// How many calls of one function are kept for one branch, whichever process or run they come from.
const CALLS_PER_BRANCH: u8 = 2;

/// A file's first line.
#[derive(Serialize, Deserialize, PartialEq)]
struct Heading {
    version: u32,
    file: Utf8PathBuf,
    /// Stands for the module's text.
    source: String,
}

pub struct Shelf {
    path: Utf8PathBuf,
    heading: Heading,
    /// For a function and a branch.
    counts: HashMap<u64, u8>,
}

impl Shelf {
    pub fn new(root: &Utf8Path, file: &Utf8Path) -> Self {
        let source = format!("{:016x}", xxh3_64(&std::fs::read(root.join(file)).unwrap_or_default()));
        Self {
            path: shelf_path(root, file),
            heading: Heading { version: VERSION, file: file.into(), source },
            counts: HashMap::new(),
        }
    }

    /// Ready for more. What was recorded of another text of the module gives way.
    pub fn opened(mut self) -> io::Result<Self> {
        // Requests build on one another, so those of another run give way too.
        let held = read(&self.path).filter(|(heading, _)| *heading == self.heading && heading.file != super::REQUESTS);
        let records = held.map(|(_, records)| records).unwrap_or_default();
        for record in &records {
            self.count(record);
        }
        write_private(&self.path, &std::iter::once(&json!(self.heading)).chain(&records).join("\n"))?;
        Ok(self)
    }

    /// Tells whether the record had news, and was kept.
    pub fn add(&mut self, record: &Json) -> io::Result<bool> {
        let is_wanted = self.count(record) && self.bytes() < MAX_BYTES;
        if is_wanted {
            fs_err::OpenOptions::new().append(true).open(&self.path)?.write_all(format!("\n{record}").as_bytes())?;
        }
        Ok(is_wanted)
    }

    fn count(&mut self, record: &Json) -> bool {
        let call = &record["call"];
        let mut is_new = false;
        for site in record["sites"].as_array().into_iter().flatten() {
            let key = format!("{} {} {} {site} {}", call["file"], call["line"], call["name"], record["isDeep"]);
            let count = self.counts.entry(xxh3_64(key.as_bytes())).or_default();
            is_new |= *count < CALLS_PER_BRANCH;
            *count = count.saturating_add(1);
        }
        is_new
    }

    /// `mended` gives the lines that must change.
    pub fn revise(&self, mended: impl Fn(&str) -> Option<String>) -> io::Result<()> {
        let text = fs_err::read_to_string(&self.path)?;
        let lines = text.lines().enumerate();
        let revised = lines.map(|(at, line)| mended(line).filter(|_| at > 0).unwrap_or_else(|| line.into())).join("\n");
        if revised == text { Ok(()) } else { write_private(&self.path, &revised) }
    }

    pub fn bytes(&self) -> u64 {
        self.path.metadata().map_or(0, |metadata| metadata.len())
    }

    pub fn clear(&self) -> io::Result<()> {
        fs_err::remove_file(&self.path)
    }
}

pub fn shelf_path(root: &Utf8Path, file: &Utf8Path) -> Utf8PathBuf {
    root.join(FOLDER).join(format!("{:016x}.jsonl", xxh3_64(file.as_str().as_bytes())))
}

/// Leaves out the lines that were cut short.
fn read(path: &Utf8Path) -> Option<(Heading, Vec<Json>)> {
    let bytes = std::fs::read(path).ok()?;
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let heading = serde_json::from_slice(lines.next()?).ok()?;
    Some((heading, lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()))
}

fn headings(root: &Utf8Path) -> impl Iterator<Item = Heading> {
    let entries = root.join(FOLDER).read_dir_utf8().into_iter().flatten().flatten();
    entries.filter(|entry| entry.path().extension() == Some("jsonl")).filter_map(|entry| {
        let first = BufReader::new(std::fs::File::open(entry.path()).ok()?).lines().next()?.ok()?;
        serde_json::from_str(&first).ok()
    })
}

/// The modules that have a recording.
pub fn modules(root: &Utf8Path) -> Vec<Utf8PathBuf> {
    headings(root).map(|heading| heading.file).sorted().collect()
}

/// Fails if recording would write over what a later release recorded.
pub fn check_versions(root: &Utf8Path) -> Result<()> {
    match headings(root).find(|heading| heading.version > VERSION) {
        Some(Heading { file, .. }) => Err(Error::Input(format!(
            "{file} was recorded by a later version of Precedent; upgrade, or drop it with `precedent record --clear`"
        ))),
        None => Ok(()),
    }
}

pub fn load(root: &Utf8Path, file: &Utf8Path, progress: &dyn Progress) -> Option<Recording> {
    let shelf = Shelf::new(root, file);
    let held = read(&shelf.path).filter(|(heading, _)| heading.version == VERSION);
    if held.is_none() && shelf.path.exists() {
        progress.warn(&format!("{file}: its recording is damaged or of another version of Precedent; record it again"));
    }
    let (heading, records) = held?;
    let records = records.into_iter().filter_map(|record| serde_json::from_value(record).ok()).collect();
    Some(Recording { records, has_changed: heading.source != shelf.heading.source })
}
