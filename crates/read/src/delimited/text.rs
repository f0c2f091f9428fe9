//! A source's bytes as text: its first lines, or all of it in blocks of whole rows.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use thumbrule_table::{Setting, advice, message, quoted};

use super::fields::{count_lines, end_of_rows, line_ends};
use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::source::Stream;
use crate::{ReadOptions, Source, limits};

/// Large enough to hide the cost of handing it to a thread, small enough to stay in cache.
pub const BLOCK_BYTES: usize = 1 << 18;

pub struct Text {
    pub stream: Stream,
    decoder: Decoder,
    /// No encoding was named, and all so far is ASCII, which fits any.
    is_undecided: bool,
    has_ended: bool,
    /// Decoded, but not yet handed out.
    pending: String,
    line: usize,
}

/// Whole rows, and the number of the first one's line.
#[derive(Debug)]
pub struct TextBlock {
    pub text: String,
    pub line: usize,
}

impl TextBlock {
    pub fn line_at(&self, offset: usize) -> usize {
        self.line + count_lines(&self.text.as_bytes()[..offset])
    }
}

impl Text {
    pub fn open(source: &Source, options: &ReadOptions) -> Result<Self> {
        let name = options.encoding.as_deref().unwrap_or("utf-8");
        let Some(encoding) = Encoding::for_label_no_replacement(name.as_bytes()) else {
            refuse!("there is no encoding {}; try utf-8 or windows-1252", quoted(name));
        };
        let (decoder, is_undecided) = (encoding.new_decoder(), options.encoding.is_none());
        let (stream, pending) = (source.stream()?, String::new());
        Ok(Self { stream, decoder, is_undecided, has_ended: false, pending, line: 1 })
    }

    /// Passes over `count` lines.
    pub fn skip_lines(&mut self, count: usize) -> Result<()> {
        let (goal, mut more) = (self.line.saturating_add(count), true);
        while more && self.line < goal {
            more = self.fill()?;
            // The last byte could be half of a CRLF.
            let whole = |&end: &usize| !more || end < self.pending.len();
            let ends = line_ends(self.pending.as_bytes()).take(goal - self.line).filter(whole);
            self.hand_out(ends.last().unwrap_or(0));
        }
        Ok(())
    }

    /// Enough whole lines to show the file's layout.
    pub fn head(&mut self) -> Result<TextBlock> {
        const ENOUGH_LINES: usize = 8;
        while self.fill()? {
            // Comments may go on for long.
            let bytes = self.pending.as_bytes();
            let starts_row = |&at: &usize| bytes.get(at).is_some_and(|b| !b"#!\r\n".contains(b));
            let is_enough = line_ends(bytes).filter(starts_row).nth(ENOUGH_LINES - 1).is_some();
            if is_enough || bytes.len() > limits::ROW_BYTES {
                let Some(end) = line_ends(bytes).last() else { return self.row_too_long() };
                return Ok(self.hand_out(end));
            }
        }
        Ok(self.hand_out(self.pending.len()))
    }

    pub fn block(&mut self, delimiter: u8) -> Result<Option<TextBlock>> {
        while self.fill()? {
            if let Some(end) = end_of_rows(self.pending.as_bytes(), delimiter) {
                return Ok(Some(self.hand_out(end)));
            }
            if self.pending.len() >= limits::ROW_BYTES {
                return self.row_too_long();
            }
        }
        Ok(Some(self.hand_out(self.pending.len())).filter(|block| !block.text.is_empty()))
    }

    /// The text at least as far as so many `lines` after `marker`.
    pub fn through(mut self, marker: &str, lines: usize) -> Result<TextBlock> {
        while self.fill()? {
            let rest = self.pending.split_once(marker).map_or("", |(_, rest)| rest);
            if count_lines(rest.as_bytes()) > lines {
                break;
            }
        }
        Ok(self.hand_out(self.pending.len()))
    }

    /// Everything that is left.
    pub fn all(mut self) -> Result<String> {
        while self.fill()? {}
        Ok(self.pending)
    }

    pub fn describe(&self, options: &ReadOptions, notes: &mut Notes) {
        let encoding = self.decoder.encoding();
        if options.encoding.is_none() && encoding.output_encoding() != UTF_8 {
            let advice = advice!("; if letters look wrong, use {}", Setting::Encoding);
            notes.warn(message!("The text is read as {}{}.", encoding.name(), advice));
        }
    }

    fn row_too_long<T>(&self) -> Result<T> {
        let (line, limit) = (self.line, limits::ROW_BYTES >> 20);
        refuse!(
            "the row on line {line} is longer than the limit of {limit} MiB; look for an unclosed quote"
        )
    }

    /// At least doubles the pending text, so that searching it again stays cheap. False at the end.
    fn fill(&mut self) -> Result<bool> {
        for _ in 0..self.pending.len().div_ceil(BLOCK_BYTES).max(1) {
            if !self.has_ended {
                let mut bytes = Vec::with_capacity(BLOCK_BYTES);
                self.stream.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut bytes)?;
                self.has_ended = bytes.len() < BLOCK_BYTES;
                self.decode(&bytes, self.has_ended)?;
            }
        }
        Ok(!self.has_ended)
    }

    /// The only step from bytes to text. The decoder itself heeds and removes a byte order mark.
    fn decode(&mut self, bytes: &[u8], is_last: bool) -> Result<()> {
        if self.is_undecided && !bytes.is_ascii() {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, is_last);
            self.decoder = detector.guess(None, Utf8Detection::Allow).new_decoder();
            self.is_undecided = false;
        }
        let Self { decoder, pending, .. } = self;
        pending.try_reserve(
            decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or(0),
        )?;
        let (outcome, _) = decoder.decode_to_string_without_replacement(bytes, pending, is_last);
        if outcome != DecoderResult::InputEmpty {
            let line = self.line + count_lines(pending.as_bytes());
            let name = decoder.encoding().name();
            refuse!("line {line} is not {name} text; name the encoding with {}", Setting::Encoding);
        }
        Ok(())
    }

    fn hand_out(&mut self, end: usize) -> TextBlock {
        let rest = self.pending.split_off(end);
        let block = TextBlock { text: std::mem::replace(&mut self.pending, rest), line: self.line };
        self.line = block.line_at(end);
        block
    }
}
