//! Shows a job's progress and warnings on stderr, and writes its events.

use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use camino::Utf8Path;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use precedent_engine::{Error, Event, Progress, Result};

use crate::terminal;

const TICK: Duration = Duration::from_millis(100);

pub struct Reporter {
    /// It draws only on a terminal.
    bar: ProgressBar,
    events: Mutex<Option<fs_err::File>>,
}

impl Reporter {
    pub fn new(events: Option<&Utf8Path>) -> Result<Self> {
        let events = events.map(fs_err::File::create).transpose();
        let events =
            events.map_err(|error| Error::Input(format!("{error}; give --events a file that can be written")))?;
        Ok(Self { bar: ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear), events: Mutex::new(events) })
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}

impl Progress for Reporter {
    fn stage(&self, name: &str, total: Option<u64>) {
        if self.bar.is_hidden() {
            return;
        }
        let template = match total {
            Some(_) => "{spinner} {bar:24} {percent:>3}% {elapsed:>3} {wide_msg}",
            None => "{spinner} {elapsed:>3} {wide_msg}",
        };
        self.bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()));
        self.bar.update(|state| {
            state.set_pos(0);
            state.set_len(total.unwrap_or(0));
        });
        self.bar.set_message(terminal::line(name));
        self.bar.enable_steady_tick(TICK);
    }

    fn advance(&self, units: u64) {
        self.bar.inc(units);
    }

    fn warn(&self, message: &str) {
        self.bar.suspend(|| terminal::eprint(&terminal::warning(message)));
    }

    fn event(&self, event: &Event) {
        // A log has no bar, so it gets a line a module too.
        if let Event::ModuleCompleted { source_file, test_file, done, total: total @ 2.. } = event {
            let result = test_file.as_ref().map_or("no new tests", |file| file.as_str());
            let line = terminal::line(format!("[{done}/{total}] {source_file}: {result}"));
            self.bar.suspend(|| terminal::eprint(&format!("{line}\n")));
        }
        let mut events = self.events.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(file) = events.as_mut() else { return };
        // One write a line, so that a reader never sees half of one.
        let line = serde_json::to_string(event).map_err(std::io::Error::from);
        if let Err(error) = line.and_then(|line| file.write_all((line + "\n").as_bytes())) {
            *events = None;
            self.warn(&format!("{error}; no more events will be written"));
        }
    }
}
