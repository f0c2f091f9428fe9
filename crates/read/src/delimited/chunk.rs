//! Parses one block of rows, without allocating for any cell.

use std::ops::Range;

use thumbrule_table::{Setting, counted, message};

use super::fields::{Cursor, StrayQuote, is_line_end, rows, unquote};
use super::text::TextBlock;
use crate::error::{Refusal, Result, refuse};
use crate::spelling::blank;
use crate::spelling::number::{self, DecimalMarks};
use crate::{Decimal, limits};

/// How a column's cells are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Take {
    Number,
    Text,
    Skip,
}

/// What every row of a file has in common.
#[derive(Debug)]
pub struct Grammar {
    pub delimiter: u8,
    pub marks: DecimalMarks,
    /// Rows may stop after this many cells, since the later columns have no name.
    pub least_width: usize,
    /// The header's line, which files joined end to end repeat.
    pub header: Option<String>,
    /// How many empty cells make a row, if any do. A bare line end has none.
    pub least_blank_width: Option<usize>,
}

/// A number's bits, a flag, or a span of the block's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackedCell(u64);

/// The last flag, past those of all blanks.
pub const NOT_A_NUMBER: usize = 127;

impl PackedCell {
    /// From here on are NaNs that parsing never yields.
    const FLAGS: u64 = u64::MAX - NOT_A_NUMBER as u64;

    /// Which spelling of a blank stands among numbers, or [`NOT_A_NUMBER`].
    pub fn flag(self) -> Option<u64> {
        self.0.checked_sub(Self::FLAGS)
    }

    pub fn span(self) -> Range<usize> {
        (self.0 >> 32) as usize..self.0 as u32 as usize
    }

    pub fn number(self) -> f64 {
        f64::from_bits(self.0)
    }
}

#[derive(Debug)]
pub struct Chunk {
    pub block: TextBlock,
    /// Row by row.
    pub cells: Vec<PackedCell>,
    pub rows: usize,
    /// Rows that were passed over.
    pub empty: usize,
    pub headers: usize,
}

pub fn parse(block: TextBlock, grammar: &Grammar, plan: &[Take]) -> Result<Chunk> {
    let cursor = Cursor::new(&block.text, grammar.delimiter);
    let cells = Vec::with_capacity(block.text.len() / 6);
    let mut parser = ChunkParser { block: &block, grammar, cursor, cells };
    let (mut empty, mut headers) = (0, 0);
    while !parser.cursor.is_done() {
        if let Some(length) = parser.empty_line().filter(|_| !parser.at_blank_row()) {
            empty += 1;
            parser.pass(length);
        } else if let Some(length) = parser.header_line() {
            headers += 1;
            parser.pass(length);
        } else {
            parser.row(plan)?;
        }
    }
    let cells = parser.cells;
    Ok(Chunk { block, rows: cells.len() / plan.len(), cells, empty, headers })
}

struct ChunkParser<'a> {
    block: &'a TextBlock,
    grammar: &'a Grammar,
    cursor: Cursor<'a>,
    cells: Vec<PackedCell>,
}

impl ChunkParser<'_> {
    fn pass(&mut self, length: usize) {
        self.cursor.at += length;
        self.cursor.next_in_row();
    }

    fn empty_line(&self) -> Option<usize> {
        let (rest, mut length) = (self.cursor.rest(), 0);
        loop {
            match rest[length..] {
                [] | [b'\n' | b'\r', ..] => return Some(length),
                [b'"', b'"', ..] if self.cursor.ends_field(self.cursor.at + length + 2) => {
                    length += 2
                }
                [byte, ..] if byte == self.grammar.delimiter || b" \t\x1a".contains(&byte) => {
                    length += 1
                }
                _ => return None,
            }
        }
    }

    fn at_blank_row(&self) -> bool {
        let row = rows(&self.block.text[self.cursor.at..], self.grammar.delimiter).next();
        row.is_some_and(|row| row.is_blank_row(self.grammar.least_blank_width))
    }

    fn header_line(&self) -> Option<usize> {
        let rest = self.cursor.rest();
        let unmarked = rest.strip_prefix("\u{feff}".as_bytes()).unwrap_or(rest);
        let after = unmarked.strip_prefix(self.grammar.header.as_ref()?.as_bytes())?;
        after.first().is_none_or(|&byte| is_line_end(byte)).then_some(rest.len() - after.len())
    }

    fn row(&mut self, plan: &[Take]) -> Result<()> {
        let start = self.cursor.at;
        let points = self.grammar.marks.for_point == Some(Decimal::Point);
        for (column, &take) in plan.iter().enumerate() {
            let quick = if take == Take::Number && points { self.bare_number() } else { None };
            let cell = match quick {
                Some(value) => PackedCell(value.to_bits()),
                None => self.cell(take)?,
            };
            self.cells.push(cell);
            if !self.cursor.next_in_row() {
                return self.pad(start, column + 1, plan);
            }
        }
        self.surplus(start, plan.len())
    }

    /// Most cells are bare numbers, which need no search for their end.
    #[inline]
    fn bare_number(&mut self) -> Option<f64> {
        let (value, length) = fast_float2::parse_partial::<f64, _>(self.cursor.rest()).ok()?;
        let end = self.cursor.at + length;
        (self.cursor.ends_field(end) && value.abs() < number::EXACT_INTEGERS).then(|| {
            self.cursor.at = end;
            value
        })
    }

    fn cell(&mut self, take: Take) -> Result<PackedCell> {
        let span = self.field()?;
        if take != Take::Number {
            return Ok(PackedCell((span.start as u64) << 32 | span.end as u64));
        }
        let text = unquote(&self.block.text[span]);
        let flag = match self.grammar.marks.plain(&text) {
            Some(value) if !value.is_nan() || text.is_empty() => {
                return Ok(PackedCell(value.to_bits()));
            }
            _ => blank::spellings().position(|blank| blank == text).unwrap_or(NOT_A_NUMBER),
        };
        Ok(PackedCell(PackedCell::FLAGS + flag as u64))
    }

    #[inline]
    fn field(&mut self) -> Result<Range<usize>> {
        let span = self.cursor.field().map_err(|StrayQuote(at)| {
            Refusal::new(format!(
                "a quote opens on line {} and is not closed; remove it, or double it inside quotes",
                self.block.line_at(at)
            ))
        })?;
        if span.len() > limits::CELL_BYTES {
            let (line, limit) = (self.block.line_at(span.start), limits::CELL_BYTES >> 20);
            refuse!("a cell on line {line} is longer than the limit of {limit} MiB");
        }
        Ok(span)
    }

    fn pad(&mut self, start: usize, found: usize, plan: &[Take]) -> Result<()> {
        if found < self.grammar.least_width {
            return self.ragged(start, found, self.grammar.least_width);
        }
        let blank =
            |&take: &Take| PackedCell(if take == Take::Number { f64::NAN.to_bits() } else { 0 });
        self.cells.extend(plan[found..].iter().map(blank));
        Ok(())
    }

    /// Cells past the last column must be empty.
    fn surplus(&mut self, start: usize, width: usize) -> Result<()> {
        let (mut found, mut filled) = (width, false);
        loop {
            found += 1;
            filled |= !unquote(&self.block.text[self.field()?]).is_empty();
            if !self.cursor.next_in_row() {
                return if filled { self.ragged(start, found, width) } else { Ok(()) };
            }
        }
    }

    fn ragged(&self, start: usize, found: usize, expected: usize) -> Result<()> {
        let advice = if found > expected {
            "put quotes round a value that holds the delimiter".into()
        } else {
            message!(
                "complete the row, or use {} or {} if it is not part of the table",
                Setting::SkipRows,
                Setting::SkipFooter
            )
        };
        let (line, found) = (self.block.line_at(start), counted(found, "cell"));
        refuse!("line {line} has {found} where the table has {expected}; {}", advice)
    }
}
