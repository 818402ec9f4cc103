//! The exit codes.

use precedent_engine::Error;

#[derive(Debug, Clone, Copy)]
pub enum Exit {
    Done = 0,
    /// The gate or a set target failed, or nothing could be tested.
    Failed = 1,
    /// Bad usage or input. clap exits with the same code.
    BadInput = 2,
    /// The machine lacks something.
    Environment = 3,
    Interrupted = 130,
}

impl Exit {
    pub fn of(error: &Error) -> Self {
        match error {
            Error::Module(_) | Error::Gate(_) => Self::Failed,
            Error::Input(_) => Self::BadInput,
            Error::Environment(_) => Self::Environment,
            Error::Interrupted => Self::Interrupted,
        }
    }
}
