//! Precedent's engine: learns from a workspace's tests, and writes the ones that are missing.

mod error;
mod generate;
pub mod instrument;
mod knowledge;
mod progress;
mod report;
pub mod runner;
pub mod sandbox;
mod settings;

pub use error::{Error, Result};
pub use generate::generate_tests;
pub use progress::{Event, Progress, Silent};
pub use report::*;
pub use sandbox::interrupt;
pub use settings::{GenerateOptions, Overrides};
