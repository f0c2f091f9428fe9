use std::io;
use std::path::PathBuf;

use thumbrule_evidence::Refusal;
use thumbrule_patterns::PatternError;
use thumbrule_read::ReadError;
use thumbrule_rules::{ApplyError, ParseError};
use thumbrule_search::SearchError;
use thumbrule_table::{Message, TableError, message};

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as one message that says where and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of range, or at odds with another.
    #[error("{0}")]
    Options(Message),
    /// The table cannot serve what was asked of it.
    #[error("{0}")]
    Data(Message),
    /// The test table does not go with the one that is learned from.
    #[error("in the test table, {0}")]
    TestTable(Message),
    /// A saved model or shard is damaged, or does not belong.
    #[error("{0}")]
    Saved(Message),
    /// A file could not be opened or written.
    #[error("{}: {cause}", .path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A column is absent or repeated.
    #[error(transparent)]
    Table(#[from] TableError),
    /// A file is not a table.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// Text is not a rule.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// A rule does not fit the table.
    #[error(transparent)]
    Apply(#[from] ApplyError),
    /// The search refuses its options or its data.
    #[error(transparent)]
    Search(#[from] SearchError),
    /// The monitor cancelled work that has no partial result.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// The message, with the options in it left for a host to spell.
    pub fn message(&self) -> Message {
        match self {
            Self::Options(own) | Self::Data(own) | Self::Saved(own) => own.clone(),
            Self::TestTable(own) => message!("in the test table, {}", own.clone()),
            Self::Read(cause) => cause.message(),
            Self::Search(cause) => cause.message(),
            plain => plain.to_string().into(),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Options(problem) => Self::Options(problem),
            Refusal::Rows(problem) => Self::Data(problem),
        }
    }
}

impl From<PatternError> for Error {
    fn from(error: PatternError) -> Self {
        match error {
            PatternError::Cancelled => Self::Cancelled,
            refusal => Self::Data(refusal.to_string().into()),
        }
    }
}
