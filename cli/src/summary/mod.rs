//! Each report as text for a person to read.

mod check;
mod doctor;
mod generate;
mod learn;
pub mod pack;
mod patterns;
mod property;
mod record;
mod tdd;

pub use check::checked;
use console::style;
pub use doctor::diagnosis;
pub use generate::generated;
pub use learn::learned;
pub use patterns::{pattern, pattern_list};
pub use property::properties;
pub use record::{cleared, recorded, recordings};
pub use tdd::phase;

use crate::terminal::block;

/// Text that grows a line at a time.
#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, text: impl std::fmt::Display) {
        self.0 += &format!("{text}\n");
    }

    /// An empty line, unless the page is empty.
    fn gap(&mut self) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
    }

    /// A label, and beside it a value that is already escaped. Its further lines stand under its first.
    fn field(&mut self, label: &str, value: impl AsRef<str>) {
        let value = value.as_ref().trim_end().replace('\n', &format!("\n{:13}", ""));
        self.line(format!("  {} {value}", style(format!("{label:10}")).dim()));
    }

    /// The first `shown` items under one label, and a count of the rest.
    fn items(&mut self, label: &str, items: impl ExactSizeIterator<Item = String>, shown: usize) {
        let hidden = items.len().saturating_sub(shown);
        let rest = (hidden > 0).then(|| format!("and {hidden} more (--json lists all)"));
        for (at, item) in items.take(shown).chain(rest).enumerate() {
            self.field(if at == 0 { label } else { "" }, item);
        }
    }

    fn code(&mut self, code: &str) {
        block(code).lines().for_each(|line| self.line(format!("    {line}").trim_end()));
    }
}

/// `1 test`, `2 tests`.
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
