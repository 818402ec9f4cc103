//! How long work reports to its caller, and learns that it should stop.

use crate::{Error, Result};

pub trait Monitor: Sync {
    /// A stage begins, of `total` units where that is known.
    fn stage(&self, _name: &str, _total: Option<u64>) {}
    fn advance(&self, _units: u64) {}
    fn warn(&self, _message: &str) {}

    fn is_interrupted(&self) -> bool {
        false
    }

    fn check_interrupt(&self) -> Result<()> {
        if self.is_interrupted() { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// Reports nothing and never stops.
impl Monitor for () {}
