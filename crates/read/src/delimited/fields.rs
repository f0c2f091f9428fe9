//! Splits text into cells. Beyond RFC 4180, a quote may follow spaces and any line end will do.
//!
//! Here a number finds its own end. csv-core copies each cell first, and takes 1.8 times as long.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memrchr};

/// A quote that opens at this offset and never closes, or swallows lines and closes mid-cell.
#[derive(Debug)]
pub struct StrayQuote(pub usize);

pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    delimiter: u8,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        Self { bytes: text.as_bytes(), at: 0, delimiter }
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.bytes.len()
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    #[inline]
    pub fn ends_field(&self, at: usize) -> bool {
        self.bytes.get(at).is_none_or(|&byte| byte == self.delimiter || is_line_end(byte))
    }

    /// Moves to the end of the cell and gives its span, quotes included.
    #[inline]
    pub fn field(&mut self) -> Result<Range<usize>, StrayQuote> {
        self.skip_spaces();
        let start = self.at;
        let quoted = self.bytes.get(start) == Some(&b'"');
        if quoted {
            self.at = after_closing_quote(self.bytes, start).ok_or(StrayQuote(start))?;
        }
        let closed = self.at;
        while !self.ends_field(self.at) {
            self.at += 1;
        }
        let trailing = || !self.bytes[closed..self.at].trim_ascii().is_empty();
        if quoted && trailing() && memchr2(b'\n', b'\r', &self.bytes[start..closed]).is_some() {
            return Err(StrayQuote(start));
        }
        Ok(start..self.at)
    }

    /// Steps past the end of a cell. False if that ended the row.
    #[inline]
    pub fn next_in_row(&mut self) -> bool {
        if self.bytes.get(self.at) == Some(&self.delimiter) {
            self.at += 1;
            if self.delimiter != b' ' {
                return true;
            }
            self.skip_spaces();
            if !self.ends_field(self.at) {
                return true;
            }
        }
        let end = if self.rest().starts_with(b"\r\n") { 2 } else { 1 };
        self.at = self.bytes.len().min(self.at + end);
        false
    }

    fn skip_spaces(&mut self) {
        while self.bytes.get(self.at) == Some(&b' ') {
            self.at += 1;
        }
    }
}

pub fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

pub fn count_lines(bytes: &[u8]) -> usize {
    let lone_returns = memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    memchr_iter(b'\n', bytes).count() + lone_returns.count()
}

/// Where each line ends, after its LF, CRLF or CR.
pub fn line_ends(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1)
}

fn after_closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += memchr(b'"', &bytes[at..])? + 1;
        if bytes.get(at) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}

/// Where the last whole row ends, in bytes that start with a row and may stop anywhere.
pub fn end_of_rows(bytes: &[u8], delimiter: u8) -> Option<usize> {
    // The last byte could be half of a CRLF or of a doubled quote.
    let bytes = &bytes[..bytes.len().saturating_sub(1)];
    let mut unquoted = Vec::new();
    let (mut from, mut at) = (0, 0);
    while let Some(quote) = memchr(b'"', &bytes[at..]).map(|found| at + found) {
        let before = bytes[..quote].iter().rfind(|&&byte| byte != b' ' || byte == delimiter);
        at = quote + 1;
        if before.is_none_or(|&byte| byte == delimiter || is_line_end(byte)) {
            unquoted.push(from..quote);
            from = after_closing_quote(bytes, quote).unwrap_or(bytes.len());
            at = from;
        }
    }
    unquoted.push(from..bytes.len());
    unquoted.into_iter().rev().find_map(|span| {
        let lone_return =
            || memrchr(b'\r', &bytes[span.clone()]).filter(|at| span.start + at + 1 < bytes.len());
        memrchr(b'\n', &bytes[span.clone()]).or_else(lone_return).map(|at| span.start + at + 1)
    })
}

/// A cell's text without its quotes and the spaces round it.
pub fn unquote(field: &str) -> Cow<'_, str> {
    let field = field.trim_ascii();
    // Exports write ="007" to keep Excel from dropping the zeros.
    let inner = field.strip_prefix("=\"").or_else(|| field.strip_prefix('"'));
    match inner.and_then(|inner| inner.strip_suffix('"')) {
        Some(inner) if inner.contains('"') => inner.replace("\"\"", "\"").into(),
        Some(inner) => inner.into(),
        None => field.into(),
    }
}

/// A row of the first or last lines, which are looked at closely.
#[derive(Debug)]
pub struct SplitRow<'a> {
    pub start: usize,
    pub line: &'a str,
    pub cells: Vec<Cow<'a, str>>,
}

impl SplitRow<'_> {
    /// The cells that hold something, with their positions.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(|cell| cell.trim()).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.filled().next().is_none()
    }
}

/// The rows of `text`. A stray quote takes the rest of its line, so that a title cannot stop this.
pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = SplitRow<'_>> {
    let mut cursor = Cursor::new(text, delimiter);
    std::iter::from_fn(move || {
        let (start, mut cells) = (cursor.at, Vec::new());
        while !(cursor.is_done() && cells.is_empty()) {
            let span = cursor.field().unwrap_or_else(|StrayQuote(at)| {
                cursor.at =
                    memchr2(b'\n', b'\r', &cursor.bytes[at..]).map_or(text.len(), |n| at + n);
                at..cursor.at
            });
            // Past the limit, one more cell is enough to show it.
            if cells.len() <= crate::limits::COLUMNS {
                cells.push(unquote(&text[span.clone()]));
            }
            if !cursor.next_in_row() {
                return Some(SplitRow { start, line: &text[start..span.end], cells });
            }
        }
        None
    })
}
