//! Python.

pub(crate) mod imports;
pub(crate) mod literal;
pub(crate) mod manifest;
pub(crate) mod print;
pub(crate) mod resolve;
pub(crate) mod source;
pub(crate) mod suite;
