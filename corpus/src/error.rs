//! What can go wrong while reading a workspace.

use camino::Utf8PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message names the cause and the next step.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path}: {reason}")]
    Unreadable { path: Utf8PathBuf, reason: String },
    #[error("{path} is not TypeScript, JavaScript or Python; name a .ts, .tsx, .js, .jsx or .py file")]
    UnsupportedLanguage { path: Utf8PathBuf },
    #[error("{path} is missing, hidden, a link or ignored by git; name a file that the workspace holds")]
    Unlisted { path: Utf8PathBuf },
    #[error("{path}:{line} does not parse; fix the syntax there")]
    Syntax { path: Utf8PathBuf, line: u32 },
    #[error("{path} is {what}; split it, or leave it out")]
    PastLimit { path: Utf8PathBuf, what: String },
    #[error("{path} is not valid: {reason}; fix that file")]
    Config { path: Utf8PathBuf, reason: String },
}
