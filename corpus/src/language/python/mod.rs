//! Python.

pub(crate) mod source;
pub(crate) mod suite;
