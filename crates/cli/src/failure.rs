use std::io;

use thumbrule::Error;
use thumbrule::read::ReadError;

use crate::flags::flag;

/// Why a command did not succeed.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Message(String),
    #[error("cannot write the result: {0}")]
    Output(#[from] io::Error),
    /// What there was has been printed already.
    #[error("interrupted")]
    Interrupted,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Cancelled => Self::Interrupted,
            _ => Self::Message(error.message().spelt(flag)),
        }
    }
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
            Failure::Message(format!("{file}: {}", Failure::from(error)))
        }

        _ => error.into(),
    }
}
