//! Turns a file's bytes into text.

use std::borrow::Cow;

/// UTF-8, or what its byte order mark says. The mark is left out.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
