use std::error::Error;
use std::io;

/// Why a table could not be read. The message names the file, the place and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{}{}", .file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default(), .problem.text)]
pub struct ReadError {
    file: Option<String>,
    problem: Problem,
}

impl ReadError {
    /// What the operating system said, if it was the one to refuse.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.problem.io_kind
    }
}

/// An error that does not yet name its file.
#[derive(Debug)]
pub(crate) struct Problem {
    pub text: String,
    io_kind: Option<io::ErrorKind>,
}

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

impl Problem {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), io_kind: None }
    }

    pub fn in_file(self, file: &str) -> ReadError {
        ReadError { file: Some(file.to_owned()), problem: self }
    }

    pub fn in_memory(self) -> ReadError {
        ReadError { file: None, problem: self }
    }
}

impl<E: Error + 'static> From<E> for Problem {
    fn from(error: E) -> Self {
        let io = (&error as &dyn Error).downcast_ref::<io::Error>();
        let io_kind = io.filter(|io| io.raw_os_error().is_some()).map(io::Error::kind);
        Self { text: error.to_string(), io_kind }
    }
}

/// Returns a formatted [`Problem`].
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::error::Problem::new(format!($($message)*)))
    };
}
pub(crate) use refuse;
