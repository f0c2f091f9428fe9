//! A source's bytes as text: its first lines, or all of it in blocks of whole rows.

use std::io::{BufRead, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use thumbrule_table::{Setting, advice, message, quoted};

use super::fields::{count_lines, end_of_rows, is_line_end};
use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::{ReadOptions, Source, limits};

/// Large enough to hide the cost of handing it to a thread, small enough to stay in cache.
pub const BLOCK_BYTES: usize = 1 << 18;

pub struct Text {
    reader: Box<dyn BufRead + Send>,
    /// Unknown for as long as the text is ASCII.
    encoding: Option<&'static Encoding>,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    line: usize,
    pub expected_size: u64,
}

/// Whole rows, and the number of the first one's line.
#[derive(Debug)]
pub struct Block {
    pub text: String,
    pub line: usize,
}

impl Block {
    pub fn line_at(&self, offset: usize) -> usize {
        self.line + count_lines(&self.text.as_bytes()[..offset])
    }
}

impl Text {
    pub fn open(source: &Source, options: &ReadOptions) -> Result<Self> {
        let named = match &options.encoding {
            Some(name) => match Encoding::for_label_no_replacement(name.as_bytes()) {
                None => refuse!("there is no encoding {}; try utf-8 or windows-1252", quoted(name)),
                known => known,
            },
            None => None,
        };
        let (mut probe, mut start) = (source.stream()?, Vec::new());
        probe.by_ref().take(4 * BLOCK_BYTES as u64).read_to_end(&mut start)?;
        let mark = Encoding::for_bom(&start);
        let encoding = mark.map(|(encoding, _)| encoding).or(named);
        let mut stream = source.stream()?;
        stream.read_exact(&mut start[..mark.map_or(0, |(_, length)| length)])?;
        // Rows are found in the bytes, so an encoding such as UTF-16 is converted first.
        let (reader, encoding): (Box<dyn Read + Send>, _) = match encoding {
            Some(wide) if !wide.is_ascii_compatible() => {
                let converted = DecodeReaderBytesBuilder::new().encoding(encoding).build(stream);
                (Box::new(converted), Some(UTF_8))
            }
            _ => (Box::new(stream), encoding),
        };
        let (reader, expected_size) = (Box::new(BufReader::new(reader)), probe.expected_size());
        Ok(Self { reader, encoding, pending: Vec::new(), line: 1, expected_size })
    }

    /// Passes over `count` lines.
    pub fn skip_lines(&mut self, count: usize) -> Result<()> {
        let (mut left, mut previous) = (count, 0);
        while let Some(&byte) = self.reader.fill_buf()?.first() {
            let pairs = (previous, byte) == (b'\r', b'\n');
            if left == 0 && !pairs {
                break;
            }
            left -= usize::from(is_line_end(byte) && !pairs);
            previous = byte;
            self.reader.consume(1);
        }
        self.line += count - left;
        Ok(())
    }

    /// Enough whole lines to show the file's layout.
    pub fn head(&mut self) -> Result<Block> {
        const ENOUGH_LINES: usize = 8;
        let (mut lines, mut is_all) = (0, false);
        while !is_all && lines < ENOUGH_LINES && self.pending.len() <= limits::ROW_BYTES {
            let from = self.pending.len();
            is_all = !self.fill(BLOCK_BYTES)?;
            // Comments and the metadata of GEO may go on for long.
            let starts_row = |pair: &&[u8]| is_line_end(pair[0]) && !b"#!\r\n".contains(&pair[1]);
            lines += self.pending[from..].windows(2).filter(starts_row).count();
        }
        let end = match self.pending.iter().rposition(|&byte| is_line_end(byte)) {
            _ if is_all => self.pending.len(),
            Some(last) => last + 1,
            None => return self.row_too_long(),
        };
        self.hand_out(end)
    }

    pub fn block(&mut self, delimiter: u8) -> Result<Option<Block>> {
        loop {
            if !self.fill(BLOCK_BYTES.max(self.pending.len()))? {
                let rest = self.pending.len();
                return (rest > 0).then(|| self.hand_out(rest)).transpose();
            }
            if let Some(end) = end_of_rows(&self.pending, delimiter) {
                return self.hand_out(end).map(Some);
            }
            if self.pending.len() >= limits::ROW_BYTES {
                return self.row_too_long();
            }
        }
    }

    /// Everything that is left.
    pub fn all(&mut self) -> Result<String> {
        self.reader.read_to_end(&mut self.pending)?;
        Ok(self.hand_out(self.pending.len())?.text)
    }

    /// Continues with the encoding that another pass over the same source found.
    pub fn decoding_as(self, other: &Self) -> Self {
        Self { encoding: other.encoding, ..self }
    }

    pub fn describe(&self, options: &ReadOptions, notes: &mut Notes) {
        if let Some(guess) = self.encoding.filter(|&e| e != UTF_8 && options.encoding.is_none()) {
            let name = guess.name();
            notes.warn(message!(
                "The text is read as {name}{}.",
                advice!("; if letters look wrong, use {}", Setting::Encoding)
            ));
        }
    }

    fn row_too_long<T>(&self) -> Result<T> {
        let (line, limit) = (self.line, limits::ROW_BYTES >> 20);
        refuse!(
            "the row on line {line} is longer than the limit of {limit} MiB; look for an unclosed quote"
        )
    }

    /// Reads `count` more bytes. False if the source ended first.
    fn fill(&mut self, count: usize) -> Result<bool> {
        limits::reserve(&mut self.pending, count)?;
        Ok(self.reader.by_ref().take(count as u64).read_to_end(&mut self.pending)? == count)
    }

    fn hand_out(&mut self, end: usize) -> Result<Block> {
        let rest = self.pending.split_off(end);
        let bytes = std::mem::replace(&mut self.pending, rest);
        let (line, lines) = (self.line, count_lines(&bytes));
        let text = self.decode(bytes)?;
        self.line += lines;
        Ok(Block { text, line })
    }

    fn decode(&mut self, bytes: Vec<u8>) -> Result<String> {
        if bytes.is_ascii() {
            return Ok(String::from_utf8(bytes)?);
        }
        let encoding = *self.encoding.get_or_insert_with(|| {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&bytes, true);
            detector.guess(None, Utf8Detection::Allow)
        });
        let (text, malformed) = encoding.decode_without_bom_handling(&bytes);
        if malformed {
            let line =
                self.line + count_lines(text[..text.find('\u{fffd}').unwrap_or(0)].as_bytes());
            refuse!(
                "line {line} is not {} text; name the encoding with {}",
                encoding.name(),
                Setting::Encoding
            );
        }
        Ok(text.into_owned())
    }
}
