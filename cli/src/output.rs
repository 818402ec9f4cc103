//! Prints a report, as JSON or for people.

use precedent_engine::Result;
use serde::Serialize;

use crate::exit::Exit;
use crate::reporter::Reporter;
use crate::terminal;

pub struct Output<'a> {
    pub reporter: &'a Reporter,
    pub as_json: bool,
}

impl Output<'_> {
    pub fn show<R: Serialize>(&self, report: &R, summarise: fn(&R) -> String) -> Result<Exit> {
        self.reporter.finish();
        terminal::print(&if self.as_json { terminal::json(report) } else { summarise(report) })?;
        Ok(Exit::Done)
    }
}
