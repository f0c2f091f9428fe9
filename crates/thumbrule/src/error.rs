use std::io;
use std::path::PathBuf;

use thumbrule_patterns::PatternError;
use thumbrule_read::ReadError;
use thumbrule_rules::{ApplyError, ParseError};
use thumbrule_search::SearchError;
use thumbrule_table::TableError;

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as one message that says where and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of range, or at odds with another.
    #[error("{0}")]
    Options(String),
    /// The table cannot serve what was asked of it.
    #[error("{0}")]
    Data(String),
    /// The test table does not go with the one that is learned from.
    #[error("in the test table, {0}")]
    TestTable(String),
    /// A saved model or shard is damaged, or does not belong.
    #[error("{0}")]
    Saved(String),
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
    /// A tree or a selection was cancelled, or refuses its data.
    #[error(transparent)]
    Patterns(#[from] PatternError),
}

pub(crate) use thumbrule_table::listed;
