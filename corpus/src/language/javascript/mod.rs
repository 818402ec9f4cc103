//! TypeScript and JavaScript.

mod aliases;
pub(crate) mod imports;
pub(crate) mod literal;
pub(crate) mod manifest;
pub(crate) mod print;
pub(crate) mod resolve;
mod script;
pub(crate) mod source;
pub(crate) mod suite;
pub(crate) mod test_paths;
