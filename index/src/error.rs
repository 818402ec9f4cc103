//! What can go wrong while storing and ranking patterns.

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message names the cause and the next step.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}; check that the folder can be written and that the disk has room")]
    Io(#[from] std::io::Error),
    #[error("the pattern store is not usable ({0}); delete .precedent/store and run the command again")]
    Store(String),
    #[error("the embedding model failed ({0}); run the command again to download it anew")]
    Model(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn store(reason: impl std::fmt::Display) -> Self {
        Self::Store(reason.to_string())
    }
}
