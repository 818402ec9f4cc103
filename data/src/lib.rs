//! Draws test data from a JSON Schema. It reads schema files, runs nothing and writes only to the stream it is given.
//!
//! `schema` reads and checks, `draw` makes values, `dataset` ties entities together and `output` spells their records.
//! Drawing is a best effort: every record is checked against the whole schema before it is let out.

mod dataset;
mod draw;
mod error;
mod format;
mod output;
mod pattern;
mod plausible;
mod schema;
mod value;

pub use dataset::{Dataset, Mode, Settings, TableReport};
pub use error::{Error, Result};
pub use output::{Format, Writer};
pub use plausible::{LOCALES, Pools};
pub use schema::{Entity, check_within};
