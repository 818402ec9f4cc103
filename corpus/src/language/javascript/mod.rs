//! TypeScript and JavaScript.

pub(crate) mod print;
mod aliases;
pub(crate) mod imports;
pub(crate) mod literal;
pub(crate) mod manifest;
pub(crate) mod resolve;
mod script;
pub(crate) mod source;
pub(crate) mod suite;
