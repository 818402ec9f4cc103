//! Why a job could not be done. Each kind has its own exit code.

/// What each job gives.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message names the cause and the next step.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// Bad usage or input.
    #[error("{0}")]
    Input(String),
    /// The machine lacks something.
    #[error("{0}")]
    Environment(String),
    /// One module cannot be tested; the others go on.
    #[error("{0}")]
    Module(String),
    /// One module's tests failed the gate; the others go on.
    #[error("its tests failed the gate, so none was written: {0}")]
    Gate(String),
    #[error("interrupted")]
    Interrupted,
}

impl From<precedent_corpus::Error> for Error {
    fn from(error: precedent_corpus::Error) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Environment(error.to_string())
    }
}

impl From<precedent_index::Error> for Error {
    fn from(error: precedent_index::Error) -> Self {
        match error {
            precedent_index::Error::Interrupted => Self::Interrupted,
            other => Self::Environment(other.to_string()),
        }
    }
}
