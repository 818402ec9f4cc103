//! What the phases remember of a module, in `.precedent/`. If it is lost, every body counts as a person's.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::body::Body;
use crate::Result;
use crate::files::write_whole;
use crate::generate::desk::Desk;

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    /// The module's text when `green` last saw its tests pass.
    pub last_green: Option<String>,
    /// The bodies that `green` wrote, by function.
    pub written: BTreeMap<String, Written>,
}

#[derive(Serialize, Deserialize)]
pub struct Written {
    pub essence: String,
    /// Stands for the examples that it was made for.
    pub examples: u64,
}

fn file(desk: &Desk) -> Utf8PathBuf {
    desk.sources.workspace.root.join(format!(".precedent/tdd/{:016x}.json", xxh3_64(desk.path().as_str().as_bytes())))
}

impl Memory {
    pub fn load(desk: &Desk) -> Self {
        std::fs::read(file(desk)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn save(&self, desk: &Desk) -> Result<()> {
        Ok(write_whole(&file(desk), &serde_json::to_vec(self).map_err(std::io::Error::from)?)?)
    }

    /// What `green` wrote, if nobody has changed it since.
    pub fn of(&self, function: &str, body: &Body) -> Option<&Written> {
        self.written.get(function).filter(|written| written.essence == body.essence())
    }
}
