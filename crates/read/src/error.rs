use std::error::Error;
use std::io;

use thumbrule_table::{Message, message};

/// Why a table could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.text)]
pub struct ReadError(pub(crate) Refusal);

impl ReadError {
    /// The file, the place and what to do.
    pub fn message(&self) -> Message {
        self.0.text.clone()
    }

    /// What the operating system said, if it was the one to refuse.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io_kind
    }
}

/// An error on its way out. It is no [`Error`] itself, so that `?` can make one from any.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub text: Message,
    io_kind: Option<io::ErrorKind>,
}

pub(crate) type Result<T, E = Refusal> = std::result::Result<T, E>;

impl Refusal {
    pub fn new(text: impl Into<Message>) -> Self {
        Self { text: text.into(), io_kind: None }
    }

    /// Names the file or sheet that has the problem.
    pub fn within(self, place: &str) -> Self {
        Self { text: message!("{place}: {}", self.text), ..self }
    }
}

impl<E: Error + 'static> From<E> for Refusal {
    fn from(error: E) -> Self {
        let io = (&error as &dyn Error).downcast_ref::<io::Error>();
        let io_kind = io.filter(|io| io.raw_os_error().is_some()).map(io::Error::kind);
        Self { text: error.to_string().into(), io_kind }
    }
}

/// Returns a [`Refusal`], written as with [`message!`].
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::error::Refusal::new(thumbrule_table::message!($($message)*)))
    };
}
pub(crate) use refuse;
