//! Table rows to [`Vectors`], on the scale of the first rows seen.

use std::collections::HashMap;

use rayon::prelude::*;
use thumbrule_table::{Categories, Column, Numbers, Table, Values};

use super::vectors::{LANES, Level, Vectors};
use crate::PatternError;
use crate::scale::{Range, level_shares};

struct Vocabulary {
    levels: HashMap<String, Level>,
    /// The gap of a level that the first rows did not have.
    new_gap: f32,
}

/// The scale of each column, by name.
pub(crate) struct Encoder {
    ranges: Vec<(String, Range)>,
    vocabularies: Vec<(String, Vocabulary)>,
    slots: u32,
}

impl Encoder {
    pub fn learn(table: &Table, rows: &[u32]) -> Self {
        let range = |column: &Column| {
            Some((column.name().to_owned(), Range::of(&numbers(column)?.gather(rows))))
        };
        let ranges = table.columns().par_iter().filter_map(range).collect();
        let mut encoder = Self { ranges, vocabularies: Vec::new(), slots: 0 };
        for column in table.columns().iter().filter(|column| numbers(column).is_none()) {
            let vocabulary = encoder.vocabulary(&column.labels(), rows);
            encoder.vocabularies.push((column.name().to_owned(), vocabulary));
        }
        encoder
    }

    fn vocabulary(&mut self, labels: &Categories, rows: &[u32]) -> Vocabulary {
        let shares = level_shares(labels, rows);
        let new_gap = 1.0 + shares.iter().map(|share| share * share).sum::<f64>();
        let mut levels = HashMap::new();
        for (label, &share) in labels.levels().iter().zip(&shares) {
            let gap = (new_gap - 2.0 * share).max(0.0) as f32;
            levels.insert(label.clone(), Level { slot: self.slots, gap });
            self.slots += 1;
        }
        Vocabulary { levels, new_gap: new_gap as f32 }
    }

    /// Gives slots to the levels of `table` that have none, so that its rows can be learned.
    pub fn admit(&mut self, table: &Table) -> Result<(), PatternError> {
        for (name, vocabulary) in &mut self.vocabularies {
            for label in table.column(name)?.labels().levels() {
                if !vocabulary.levels.contains_key(label) {
                    let level = Level { slot: self.slots, gap: vocabulary.new_gap };
                    vocabulary.levels.insert(label.clone(), level);
                    self.slots += 1;
                }
            }
        }
        Ok(())
    }

    pub fn encode(&self, table: &Table, rows: &[u32]) -> Result<Vectors, PatternError> {
        let numbers_per_row = self.ranges.len().next_multiple_of(LANES);
        Ok(Vectors {
            numbers: self.encode_numbers(table, rows, numbers_per_row)?,
            numbers_per_row,
            levels: self.encode_levels(table, rows)?,
            levels_per_row: self.vocabularies.len(),
            slots: self.slots as usize,
        })
    }

    fn encode_numbers(
        &self,
        table: &Table,
        rows: &[u32],
        width: usize,
    ) -> Result<Vec<f32>, PatternError> {
        let mut sources = Vec::new();
        for (position, (name, range)) in self.ranges.iter().enumerate() {
            let values = needed_numbers(table.column(name)?)?;
            sources.extend(values.map(|values| (position, values, range)));
        }
        Ok(by_row(rows, width, 0.0, |rows, encoded| {
            for &(position, values, range) in &sources {
                for (&row, encoded) in rows.iter().zip(encoded.chunks_exact_mut(width)) {
                    encoded[position] = range.coordinate(values.get(row as usize));
                }
            }
        }))
    }

    fn encode_levels(&self, table: &Table, rows: &[u32]) -> Result<Vec<Level>, PatternError> {
        let mut sources = Vec::new();
        for (name, vocabulary) in &self.vocabularies {
            let labels = table.column(name)?.labels();
            let unseen = Level { slot: self.slots, gap: vocabulary.new_gap };
            let level = |label| vocabulary.levels.get(label).copied().unwrap_or(unseen);
            let levels: Vec<Level> = labels.levels().iter().map(level).collect();
            sources.push((labels, levels));
        }
        Ok(by_row(rows, sources.len(), Level::BLANK, |rows, encoded| {
            for (position, (labels, levels)) in sources.iter().enumerate() {
                let codes = labels.codes();
                for (&row, encoded) in rows.iter().zip(encoded.chunks_exact_mut(sources.len())) {
                    let level = levels.get(codes[row as usize] as usize);
                    encoded[position] = level.copied().unwrap_or(Level::BLANK);
                }
            }
        }))
    }
}

pub(crate) fn numbers(column: &Column) -> Option<&Numbers> {
    match column.values() {
        Values::Number(values) | Values::Date(values) => Some(values),
        Values::Category(_) | Values::Text(_) => None,
    }
}

/// The cells of a column that held numbers in training, unless all are blank.
pub(crate) fn needed_numbers(column: &Column) -> Result<Option<&Numbers>, PatternError> {
    match numbers(column) {
        None if column.blanks() < column.rows() => {
            Err(PatternError::NotNumbers { name: column.name().to_owned(), found: column.kind() })
        }
        values => Ok(values),
    }
}

/// A row-major matrix, filled in runs of rows short enough to stay in cache across the columns.
fn by_row<T: Copy + Send>(
    rows: &[u32],
    width: usize,
    blank: T,
    fill: impl Fn(&[u32], &mut [T]) + Sync,
) -> Vec<T> {
    const RUN: usize = 64;
    let mut matrix = vec![blank; rows.len() * width];
    let runs = matrix.par_chunks_mut(RUN * width.max(1)).zip(rows.par_chunks(RUN));
    runs.for_each(|(encoded, rows)| fill(rows, encoded));
    matrix
}
