//! Why no data could be made.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The message names the cause, its place and the next step.
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    Output(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn at(keyword: &str, place: &str, trouble: impl std::fmt::Display) -> Self {
        Self::Input(format!("`{keyword}` at {place} {trouble}"))
    }
}
