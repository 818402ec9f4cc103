//! Support for the tests that drive the real binary: throw-away projects, and the processes that run in them.

mod process;
mod project;
mod snapshot;
pub mod toolchain;

pub use process::{Output, Process, Running};
pub use project::Project;
pub use snapshot::{Changes, Snapshot};
