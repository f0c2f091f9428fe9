use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;

use crate::error::{ReadError, Refusal, Result};
use crate::limits;

/// Where a table's bytes are. A source can be read more than once.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    storage: Storage,
}

#[derive(Clone, Debug)]
enum Storage {
    File(PathBuf),
    Memory(Bytes),
}

impl Source {
    /// The file or folder of Parquet files at `path`, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let path = path.as_ref();
        let piped = path == Path::new("-");
        let name = if piped { "standard input".to_owned() } else { path.display().to_string() };
        let storage = || match piped {
            true => slurp(io::stdin()).map(Storage::Memory),
            false if path.metadata()?.is_file() || path.is_dir() => {
                Ok(Storage::File(path.to_owned()))
            }
            // A pipe gives its bytes only once.
            false => slurp(File::open(path)?).map(Storage::Memory),
        };
        Ok(Self { storage: storage().map_err(|refusal| ReadError(refusal.within(&name)))?, name })
    }

    /// A file's contents, with the name to use in messages.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), storage: Storage::Memory(bytes.into().into()) }
    }

    /// The name used in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The contents from the start, unpacked if gzipped.
    pub(crate) fn stream(&self) -> Result<Stream> {
        let (inner, size): (Box<dyn Read + Send>, _) = match &self.storage {
            Storage::File(path) => (Box::new(File::open(path)?), path.metadata()?.len()),
            Storage::Memory(bytes) => (Box::new(Cursor::new(bytes.clone())), bytes.len() as u64),
        };
        let mut packed = BufReader::new(inner).take(u64::MAX);
        let inner = match packed.fill_buf()? {
            [0x1f, 0x8b, ..] => Packing::Gzip(Box::new(MultiGzDecoder::new(packed))),
            _ => Packing::Plain(packed),
        };
        Ok(Stream { inner, unpacked: 0, size })
    }

    /// The folder, if that is what this is.
    pub(crate) fn folder(&self) -> Option<&Path> {
        match &self.storage {
            Storage::File(path) if path.is_dir() => Some(path),
            _ => None,
        }
    }

    /// Enough of the contents to tell their format.
    pub(crate) fn start(&self) -> Result<Bytes> {
        slurp(self.stream()?.take(1 << 16))
    }

    /// All the contents, for formats that are not read in order.
    pub(crate) fn bytes(&self) -> Result<Bytes> {
        slurp(self.stream()?)
    }
}

fn slurp(reader: impl Read) -> Result<Bytes> {
    let mut bytes = Vec::new();
    let size = reader.take(limits::UNPACKED_BYTES + 1).read_to_end(&mut bytes)? as u64;
    limits::check_unpacked(size, size).map(|()| bytes.into())
}

/// Its limit counts down as bytes are read.
type Packed = io::Take<BufReader<Box<dyn Read + Send>>>;

enum Packing {
    Plain(Packed),
    Gzip(Box<MultiGzDecoder<Packed>>),
}

/// A source's unpacked bytes, within the limits.
pub(crate) struct Stream {
    inner: Packing,
    unpacked: u64,
    size: u64,
}

impl Stream {
    /// The size of the whole once unpacked, judging by what has been read.
    pub fn expected_size(&self) -> u64 {
        (self.size as f64 * self.unpacked as f64 / self.consumed().max(1) as f64) as u64
    }

    fn consumed(&self) -> u64 {
        match &self.inner {
            Packing::Plain(_) => self.unpacked,
            Packing::Gzip(decoder) => u64::MAX - decoder.get_ref().limit(),
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &mut self.inner {
            Packing::Plain(packed) => packed.read(buffer)?,
            Packing::Gzip(decoder) => decoder.read(buffer).map_err(|error| {
                io::Error::other(format!("the gzip data is damaged or cut short ({error})"))
            })?,
        };
        self.unpacked += count as u64;
        let within = limits::check_unpacked(self.unpacked, self.consumed());
        within.map(|()| count).map_err(|Refusal { text, .. }| io::Error::other(text.to_string()))
    }
}
