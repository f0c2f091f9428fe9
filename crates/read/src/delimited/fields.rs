//! Splits text into cells. Beyond RFC 4180, a quote may follow spaces and any line end will do.
//!
//! Here a number finds its own end. csv-core copies each cell first, and takes 1.8 times as long.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memrchr};

use crate::layout::row::SplitRow;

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
            self.at =
                after_closing_quote(self.bytes, start, self.delimiter).ok_or(StrayQuote(start))?;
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

/// A quote inside is doubled or, by R, written `\"`. The first one tells which, since the last
/// character of a cell may be a backslash too.
fn after_closing_quote(bytes: &[u8], opening: usize, delimiter: u8) -> Option<usize> {
    let ends = |at: usize| bytes.get(at).is_none_or(|&b| b == delimiter || is_line_end(b));
    let (mut at, mut backslashes) = (opening + 1, None);
    loop {
        at += memchr(b'"', &bytes[at..])? + 1;
        let is_doubled = bytes.get(at) == Some(&b'"');
        let could_escape = || if is_doubled { ends(at + 1) } else { !ends(at) };
        if bytes[at - 2] == b'\\' && *backslashes.get_or_insert_with(could_escape) {
            continue;
        }
        if !is_doubled {
            return Some(at);
        }
        backslashes.get_or_insert(false);
        at += 1;
    }
}

/// The cells of one row as other programs take them, with any spaces that no quotes leave out.
pub fn padded_cells(line: &str, delimiter: u8) -> Vec<Cow<'_, str>> {
    let (mut cursor, mut cells) = (Cursor::new(line, delimiter), Vec::new());
    while let (start, Ok(span)) = (cursor.at, cursor.field()) {
        let is_bare = delimiter != b' ' && !line[span.clone()].contains('"');
        cells.push(if is_bare { line[start..span.end].into() } else { unquote(&line[span]) });
        if !cursor.next_in_row() {
            break;
        }
    }
    cells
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
            from = after_closing_quote(bytes, quote, delimiter).unwrap_or(bytes.len());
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
        Some(inner) if inner.contains('"') => {
            let has_backslashes = inner.replace("\"\"", "").contains("\\\"");
            inner.replace(if has_backslashes { "\\\"" } else { "\"\"" }, "\"").into()
        }
        Some(inner) => inner.into(),
        None => field.into(),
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
                let is_quoted = text[start..].starts_with('"');
                return Some(SplitRow { span: start..span.end, cells, is_quoted });
            }
        }
        None
    })
}
