use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::ReadError;

/// Where a table's bytes are. A source can be read more than once.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    File(PathBuf),
    Memory(Arc<[u8]>),
}

pub(crate) trait Stream: Read + Seek + Send {}

impl<T: Read + Seek + Send> Stream for T {}

impl Source {
    /// The file at `path`, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let path = path.as_ref();
        if path == Path::new("-") {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).map_err(|e| ReadError::new("standard input", e))?;
            return Ok(Self::from_bytes("standard input", bytes));
        }
        Ok(Self { name: path.display().to_string(), place: Place::File(path.to_owned()) })
    }

    /// A file's contents, with the name to use in messages.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), place: Place::Memory(bytes.into().into()) }
    }

    /// The name used in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn stream(&self) -> io::Result<Box<dyn Stream>> {
        Ok(match &self.place {
            Place::File(path) => Box::new(File::open(path)?),
            Place::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }
}
