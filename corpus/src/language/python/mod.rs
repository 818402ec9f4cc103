//! Python.

pub(crate) mod print;
pub(crate) mod source;
pub(crate) mod suite;
