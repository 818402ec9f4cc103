//! Plain text: a file's bytes as text, and lists of words.

use std::borrow::Cow;
use std::io;

use camino::Utf8Path;

/// The largest file of settings that is read.
pub const MAX_CONFIG_MIB: u64 = 2;

/// Refuses a file that is larger than `max_mib`, without reading it.
pub fn read(path: &Utf8Path, max_mib: u64) -> io::Result<String> {
    if path.metadata()?.len() > max_mib << 20 {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {max_mib} MiB")));
    }
    Ok(decode(&std::fs::read(path)?).into_owned())
}

/// UTF-8, or what its byte order mark says. The mark is left out.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Whether `word` is one of those that spaces part in `list`.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|item| item == word)
}
