//! What the first rows hold, column by column, so that a row can be told from the rest.

use foldhash::{HashMap, HashSet};

use super::row::SplitRow;
use crate::spelling::{blank, date, number};

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Blank,
    Whole,
    Fraction,
    Date,
    Word,
}

fn shape(cell: &str) -> Shape {
    if blank::is_blank(cell) {
        return Shape::Blank;
    }
    let pointed = |_| if cell.contains(['.', ',']) { Shape::Fraction } else { Shape::Whole };
    let dressed = || number::parse(cell).or_else(|| number::parse_censored(cell));
    match fast_float2::parse::<f64, _>(cell) {
        Ok(value) => pointed(value),
        Err(_) => match dressed().filter(|number| !number.has_word_unit()) {
            Some(number) => pointed(number.roughly()),
            None if date::is_date(cell) => Shape::Date,
            None => Shape::Word,
        },
    }
}

#[derive(Clone, Default)]
struct ColumnProfile<'a> {
    filled: usize,
    values: usize,
    fractions: usize,
    dates: usize,
    words: usize,
    word_counts: HashMap<&'a str, usize>,
}

impl ColumnProfile<'_> {
    fn is_measured(&self) -> bool {
        self.values >= self.words.max(1)
    }
}

/// The evidence in one row.
#[derive(Debug, Default)]
pub struct Votes {
    /// Numbers and dates among their like.
    pub values: usize,
    /// Words that other rows have in the same column.
    pub familiar: usize,
    /// Words among numbers or dates.
    pub misplaced: usize,
    /// Words of their own in a column whose words repeat.
    pub unique: usize,
    /// Integers among fractions.
    pub rounded: usize,
}

impl Votes {
    pub fn for_data(&self) -> usize {
        self.values + self.familiar
    }

    pub fn for_header(&self) -> usize {
        self.misplaced + self.unique + self.rounded
    }
}

pub struct Profile<'a> {
    columns: Vec<ColumnProfile<'a>>,
    rows: usize,
}

impl<'a> Profile<'a> {
    /// The columns looked at; more would cost time and tell nothing new.
    const WIDTH: usize = 500;

    pub fn new(rows: impl IntoIterator<Item = &'a SplitRow<'a>>, width: usize) -> Self {
        let mut columns = vec![ColumnProfile::default(); width.min(Self::WIDTH)];
        // A repeated header must not make its own words look familiar.
        let mut seen = HashSet::default();
        for row in rows.into_iter().filter(|row| seen.insert(&row.cells)) {
            for (column, cell) in columns.iter_mut().zip(&row.cells) {
                let cell = cell.trim();
                column.filled += usize::from(!cell.is_empty());
                match shape(cell) {
                    Shape::Blank => {}
                    Shape::Word => {
                        column.words += 1;
                        *column.word_counts.entry(cell).or_default() += 1;
                    }
                    value => {
                        column.values += 1;
                        column.dates += usize::from(value == Shape::Date);
                        column.fractions += usize::from(value == Shape::Fraction);
                    }
                }
            }
        }
        Self { columns, rows: seen.len() }
    }

    /// A name that a header repeats in its next row is no level of its column.
    pub fn forget_echoes(&mut self, rows: &[SplitRow]) {
        let is_worded = |row: &SplitRow| self.votes(row).misplaced > 0;
        let pairs: Vec<_> = rows.windows(2).filter(|pair| pair.iter().all(is_worded)).collect();
        for pair in pairs.into_iter().filter(|pair| pair[0].cells != pair[1].cells) {
            for (at, cell) in pair[1].filled().filter(|&(at, cell)| cell == pair[0].cell(at)) {
                if let Some(count) =
                    self.columns.get_mut(at).and_then(|c| c.word_counts.get_mut(cell))
                {
                    *count = count.saturating_sub(1);
                }
            }
        }
    }

    pub fn is_measured(&self, column: usize) -> bool {
        self.columns.get(column).is_some_and(ColumnProfile::is_measured)
    }

    /// Whether most rows hold something in `column`.
    pub fn is_filled(&self, column: usize) -> bool {
        self.columns.get(column).is_some_and(|column| 2 * column.filled > self.rows)
    }

    pub fn is_familiar(&self, column: usize, word: &str) -> bool {
        self.columns.get(column).is_some_and(|c| c.word_counts.get(word).is_some_and(|&n| n > 1))
    }

    pub fn votes(&self, row: &SplitRow) -> Votes {
        let mut votes = Votes::default();
        for (position, (column, cell)) in self.columns.iter().zip(&row.cells).enumerate() {
            let cell = cell.trim();
            let fractional = column.values >= 5 && column.fractions + 1 >= column.values;
            *match shape(cell) {
                Shape::Blank => continue,
                Shape::Word if column.is_measured() => &mut votes.misplaced,
                Shape::Word if self.is_familiar(position, cell) => &mut votes.familiar,
                Shape::Word if 4 * column.word_counts.len() <= column.words => &mut votes.unique,
                Shape::Word => continue,
                Shape::Date if 2 * column.dates < column.values => &mut votes.misplaced,
                Shape::Whole if fractional => &mut votes.rounded,
                _ => &mut votes.values,
            } += 1;
        }
        votes
    }

    /// The share of a usual row's content that `cells` would stand over, from column `from` on.
    pub fn coverage(&self, cells: &[impl AsRef<str>], from: usize) -> f64 {
        let columns = self.columns.get(from..).unwrap_or_default();
        let over = columns.iter().zip(cells).filter(|(_, cell)| !cell.as_ref().trim().is_empty());
        let all: usize = columns.iter().map(|column| column.filled).sum();
        if all == 0 { 1.0 } else { over.map(|(c, _)| c.filled).sum::<usize>() as f64 / all as f64 }
    }

    /// Whether `row` lacks half or more of the columns that most rows fill.
    pub fn is_sparse(&self, row: &SplitRow) -> bool {
        let usual = |column: &ColumnProfile| 2 * column.filled > self.rows;
        let over = self.columns.iter().zip(&row.cells);
        let present = over.filter(|(column, cell)| usual(column) && !cell.trim().is_empty());
        let expected = self.columns.iter().filter(|column| usual(column)).count();
        expected > 0 && 2 * present.count() <= expected
    }
}
