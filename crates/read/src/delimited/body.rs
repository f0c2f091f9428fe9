//! One pass over the rows: blocks are read in order, parsed in parallel and added to columns.

use rayon::prelude::*;

use super::chunk::{self, Chunk, Grammar, NOT_A_NUMBER, Take};
use super::fields::{rows, unquote};
use super::text::{BLOCK_BYTES, Text, TextBlock};
use crate::error::{Refusal, Result};
use crate::layout::{describe_skipped, footer::Footer};
use crate::limits;
use crate::notes::Notes;
use crate::raw::{RawCells, RawColumn, TextsBuilder};
use crate::spelling::blank;

enum ColumnBuilder {
    /// Also a bit for each spelling of a blank that was met.
    Numbers(Vec<f64>, u128),
    Texts(Box<TextsBuilder>),
    /// Not wanted, or wanted as numbers and found to hold something else.
    Skipped,
}

impl ColumnBuilder {
    /// Makes room for `needed` rows in all, and for `expected` if that takes a move.
    fn make_room(&mut self, needed: usize, expected: usize) -> Result<()> {
        fn grow<T>(values: &mut Vec<T>, needed: usize, expected: usize) -> Result<()> {
            if needed <= values.capacity() {
                return Ok(());
            }
            let more = expected.max(needed).max(values.len() / 4 * 5) - values.len();
            let short = "the table does not fit in memory; use fewer rows or columns";
            values.try_reserve_exact(more).map_err(|_| Refusal::new(short))
        }
        match self {
            Self::Numbers(values, _) => grow(values, needed, expected),
            Self::Texts(texts) => grow(&mut texts.codes, needed, expected),
            Self::Skipped => Ok(()),
        }
    }

    fn extend(&mut self, chunk: &Chunk, column: usize, width: usize) {
        let cells = (0..chunk.rows).map(|row| chunk.cells[row * width + column]);
        match self {
            Self::Numbers(values, flags) => {
                values.extend(cells.map(|cell| {
                    let Some(flag) = cell.flag() else { return cell.number() };
                    *flags |= 1 << flag;
                    f64::NAN
                }));
                if *flags >> NOT_A_NUMBER == 1 {
                    *self = Self::Skipped;
                }
            }
            Self::Texts(texts) => {
                cells.for_each(|cell| texts.push(&unquote(&chunk.block.text[cell.span()])));
            }
            Self::Skipped => {}
        }
    }

    fn finish(self) -> Option<RawColumn> {
        match self {
            Self::Numbers(values, flags) => {
                let mut column = RawColumn::new("", RawCells::Numbers(values.into()));
                let met = blank::spellings().zip(0..).filter(|(_, flag)| flags >> flag & 1 == 1);
                column.origin.blanks.extend(met.map(|(spelling, _)| spelling.to_owned()));
                Some(column)
            }
            Self::Texts(texts) => Some(RawColumn::new("", RawCells::Texts(texts.finish()))),
            Self::Skipped => None,
        }
    }
}

/// The rows so far.
struct Gathered<'a> {
    grammar: &'a Grammar,
    plan: &'a [Take],
    builders: Vec<ColumnBuilder>,
    rows: usize,
    bytes: usize,
    /// The bytes expected in all.
    size: u64,
    empty: usize,
    headers: usize,
}

impl Gathered<'_> {
    fn add(&mut self, blocks: Vec<TextBlock>) -> Result<()> {
        let width = self.plan.len();
        let parse = |block| chunk::parse(block, self.grammar, self.plan);
        // Collected in two steps, so that the error is the first in the file at any thread count.
        let chunks: Vec<Result<Chunk>> = blocks.into_par_iter().map(parse).collect();
        let chunks = chunks.into_iter().collect::<Result<Vec<_>>>()?;
        for chunk in &chunks {
            self.rows += chunk.rows;
            self.bytes += chunk.block.text.len();
            self.empty += chunk.empty;
            self.headers += chunk.headers;
        }
        limits::check_cells(self.rows, width)?;
        let scale = 1.02 * self.size as f64 / self.bytes.max(1) as f64;
        let (needed, expected) = (self.rows, (self.rows as f64 * scale) as usize);
        // Neighbouring columns go together, since their cells share cache lines.
        let group = width.div_ceil(2 * rayon::current_num_threads()).min(64);
        self.builders.par_chunks_mut(group).enumerate().try_for_each(|(index, builders)| {
            builders.iter_mut().try_for_each(|builder| builder.make_room(needed, expected))?;
            for chunk in &chunks {
                for (builder, column) in builders.iter_mut().zip(index * group..) {
                    builder.extend(chunk, column, width);
                }
            }
            Ok(())
        })
    }
}

/// Hands out blocks a batch at a time, holding the last rows back until the footer is cut off.
struct Feed<'a> {
    text: &'a mut Text,
    delimiter: u8,
    footer: &'a Footer<'a>,
    notes: &'a mut Notes,
    held: Vec<TextBlock>,
    ended: bool,
}

impl Feed<'_> {
    fn next(&mut self) -> Result<Vec<TextBlock>> {
        let size = BLOCK_BYTES * (4 * rayon::current_num_threads()).clamp(24, 128);
        let mut batch = std::mem::take(&mut self.held);
        let (mut bytes, mut fresh) = (0, 0);
        while !self.ended && (bytes < size || fresh < 4) {
            match self.text.block(self.delimiter)? {
                Some(block) => {
                    (bytes, fresh) = (bytes + block.text.len(), fresh + 1);
                    batch.push(block);
                }
                None => {
                    self.ended = true;
                    self.cut_footer(&mut batch);
                }
            }
        }
        if !self.ended {
            self.held = batch.split_off(batch.len() - 2);
        }
        Ok(batch)
    }

    fn cut_footer(&mut self, batch: &mut Vec<TextBlock>) {
        let mut tail = batch.split_off(batch.len().saturating_sub(2)).into_iter();
        if let Some(mut last) = tail.next() {
            last.text.extend(tail.map(|block| block.text));
            last.text.truncate(self.footer.cut(rows(&last.text, self.delimiter), self.notes));
            batch.push(last);
        }
    }
}

/// Each column's cells, or `None` for one that was skipped or does not hold plain numbers.
pub fn read(
    text: &mut Text,
    grammar: &Grammar,
    plan: &[Take],
    footer: &Footer,
    notes: &mut Notes,
) -> Result<Vec<Option<RawColumn>>> {
    let mut feed =
        Feed { text, delimiter: grammar.delimiter, footer, notes, held: Vec::new(), ended: false };
    let mut batch = feed.next()?;
    let builder = |take: &Take| match take {
        Take::Number => ColumnBuilder::Numbers(Vec::new(), 0),
        Take::Text => ColumnBuilder::Texts(Box::default()),
        Take::Skip => ColumnBuilder::Skipped,
    };
    let builders = plan.iter().map(builder).collect();
    let (size, [rows, bytes, empty, headers]) = (feed.text.stream.expected_size(), [0; 4]);
    let mut columns = Gathered { grammar, plan, builders, rows, bytes, size, empty, headers };
    while !batch.is_empty() {
        let (next, added) = rayon::join(|| feed.next(), || columns.add(batch));
        added?;
        batch = next?;
    }
    describe_skipped(columns.empty, columns.headers, notes);
    Ok(columns.builders.into_iter().map(ColumnBuilder::finish).collect())
}
