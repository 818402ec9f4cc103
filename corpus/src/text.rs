//! Plain text: a file's bytes as text, and lists of words.

use std::borrow::Cow;

/// UTF-8, or what its byte order mark says. The mark is left out.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Whether `word` is one of those that spaces part in `list`.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|item| item == word)
}
