//! Puts the pieces that processes send together, strips the records of secrets, and files each under its modules.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::workspace::Workspace;
use serde_json::{Value as Json, json};

use super::secrets::Secrets;
use super::store::Shelf;
use super::{REQUESTS, RecordReport};
use crate::Progress;
use crate::runner::dotenv;

/// A helper's record comes before that of its caller, which may show that a value in it is a secret.
const RIPENING: Duration = Duration::from_millis(250);
const MAX_RECORD_BYTES: usize = 64 << 10;

pub struct Collector<'w> {
    root: &'w Utf8Path,
    shelves: HashMap<&'w str, Option<Shelf>>,
    secrets: Secrets,
    /// How many secrets were known when the files were last free of them all.
    applied: usize,
    unread: Vec<u8>,
    /// The opening of each sender's next record.
    begun: HashMap<Vec<u8>, Vec<u8>>,
    waiting: VecDeque<(Instant, Json)>,
    calls: usize,
    trouble: Option<std::io::Error>,
}

impl<'w> Collector<'w> {
    pub fn new(workspace: &'w Workspace, files: &[&'w Utf8Path]) -> Self {
        let (root, mut secrets) = (workspace.root.as_path(), Secrets::default());
        let folders = workspace.packages.iter().map(|package| package.dir.clone()).chain([Utf8PathBuf::new()]);
        for file in folders.flat_map(|folder| dotenv::files_in(root, &folder)) {
            let bytes = std::fs::read(root.join(file)).unwrap_or_default();
            let text = precedent_corpus::text::decode(&bytes);
            dotenv::entries(&text).into_iter().for_each(|(name, value)| secrets.learn_variable(name, value));
        }
        Self {
            root,
            shelves: files.iter().map(|file| (file.as_str(), None)).chain([(REQUESTS, None)]).collect(),
            secrets,
            applied: 0,
            unread: Vec::new(),
            begun: HashMap::new(),
            waiting: VecDeque::new(),
            calls: 0,
            trouble: None,
        }
    }

    /// Each line is a sender, a space, `+` or for the last piece `.`, and a piece of a record.
    pub fn receive(&mut self, bytes: &[u8]) {
        self.unread.extend(bytes);
        let whole = self.unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let lines: Vec<u8> = self.unread.drain(..whole).collect();
        for line in lines.split(|&byte| byte == b'\n') {
            let Some((sender, [_, more, piece @ ..])) =
                line.iter().position(|&byte| byte == b' ').map(|at| line.split_at(at))
            else {
                continue;
            };
            let mut text = self.begun.remove(sender).unwrap_or_default();
            if text.len() <= MAX_RECORD_BYTES {
                text.extend(piece);
            }
            if *more == b'+' {
                self.begun.insert(sender.into(), text);
            } else if let Ok(record) = serde_json::from_slice::<Json>(&text) {
                self.take(record);
            }
        }
    }

    fn take(&mut self, record: Json) {
        match record["variables"].as_object() {
            Some(variables) => {
                let texts = variables.iter().filter_map(|(name, value)| Some((name, value.as_str()?)));
                texts.for_each(|(name, value)| self.secrets.learn_variable(name, value));
            }
            None => {
                self.secrets.learn(&record);
                self.waiting.push_back((Instant::now(), record));
            }
        }
    }

    pub fn write_ripe(&mut self) {
        self.write_first(self.waiting.partition_point(|(since, _)| since.elapsed() >= RIPENING));
    }

    /// A full disk must not stop the user's command, so the error waits for its end.
    fn write_first(&mut self, count: usize) {
        let records: Vec<_> = self.waiting.drain(..count).map(|(_, record)| record).collect();
        let written = self.mend().and_then(|()| records.into_iter().try_for_each(|record| self.write(record)));
        self.trouble = self.trouble.take().or(written.err());
    }

    /// A value may turn out to be a secret long after it was first seen.
    fn mend(&mut self) -> std::io::Result<()> {
        let known = std::mem::replace(&mut self.applied, self.secrets.count());
        let mut shelves = self.shelves.values().flatten().filter(|_| known < self.applied);
        shelves.try_for_each(|shelf| shelf.revise(|line| self.secrets.mended(line, known)))
    }

    fn write(&mut self, mut record: Json) -> std::io::Result<()> {
        let Some(Json::Object(news)) = record.as_object_mut().and_then(|record| record.shift_remove("news")) else {
            return Ok(());
        };
        self.secrets.replace(&mut record);
        for object in record["objects"].as_array_mut().into_iter().flatten() {
            let file = object["class"][2].as_str().and_then(|file| Utf8Path::new(file).canonicalize_utf8().ok());
            let own = file.as_ref().and_then(|file| file.strip_prefix(self.root).ok());
            if let Some(place) = object["class"].get_mut(2) {
                *place = json!(own.filter(|file| self.shelves.contains_key(file.as_str())));
            }
        }
        let mut is_kept = false;
        for (file, sites) in news {
            let Some(shelf) = self.shelves.get_mut(file.as_str()) else { continue };
            let shelf = match shelf {
                Some(shelf) => shelf,
                None => shelf.insert(Shelf::new(self.root, file.as_str().into()).opened()?),
            };
            record["sites"] = sites;
            is_kept |= shelf.add(&record)?;
        }
        self.calls += usize::from(is_kept && record["isDeep"].is_null());
        Ok(())
    }

    pub fn finish(mut self, exit_code: i32, progress: &dyn Progress) -> RecordReport {
        self.write_first(self.waiting.len());
        if let Some(error) = self.trouble {
            progress.warn(&format!("some calls could not be saved ({error}); mend that, and record again"));
        }
        RecordReport { exit_code, calls: self.calls, modules: self.shelves.values().flatten().count() }
    }
}
