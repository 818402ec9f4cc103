//! TypeScript and JavaScript.

pub(crate) mod source;
pub(crate) mod suite;
