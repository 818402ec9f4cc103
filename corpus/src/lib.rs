//! Reads a workspace: its packages, its sources and its test suites. It runs nothing and writes nothing.
//!
//! Every path in this crate's types is relative to the workspace root, unless its documentation says otherwise.

pub mod case;
mod error;
mod hashed;
pub mod language;
pub mod mine;
pub mod source;
pub mod syntax;
pub mod text;
pub mod workspace;

pub use error::{Error, Result};
pub use language::Language;
