use std::io;

use thumbrule::read::ReadError;
use thumbrule::{Error, PatternError};

/// Why a command did not succeed.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Library(#[from] Error),
    #[error("{0}")]
    Message(String),
    #[error("cannot write the result: {0}")]
    Output(#[from] io::Error),
    /// What there was has been printed already.
    #[error("interrupted")]
    Interrupted,
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        Error::from(error).into()
    }
}

/// Names `file` in the errors that are about its contents.
pub fn in_file(file: &str) -> impl Fn(Error) -> Failure {
    move |error| match error {
        Error::Data(_) | Error::Table(_) | Error::Apply(_) => {
            Failure::Message(format!("{file}: {error}"))
        }
        Error::Patterns(PatternError::Cancelled) => Failure::Interrupted,
        _ => error.into(),
    }
}
