//! Columns as centred coordinates, made on demand so that the table is never copied.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use thumbrule_table::{Categories, Numbers, Table};

use crate::scale::{Range, level_shares};
use crate::tree::encode::numbers;

enum Source<'a> {
    Number { values: &'a Numbers, range: Range },
    Level { labels: Categories, code: u32, share: f32 },
}

/// A numeric column, or one level of a category.
pub(crate) struct Feature<'a> {
    pub column: usize,
    source: Source<'a>,
}

impl Feature<'_> {
    pub fn level(&self) -> Option<u32> {
        match self.source {
            Source::Number { .. } => None,
            Source::Level { code, .. } => Some(code),
        }
    }

    /// Writes the coordinate of each of `rows` to the start of `out`.
    pub fn fill(&self, rows: &[u32], out: &mut [f32]) {
        match &self.source {
            Source::Number { values, range } => {
                let values = values.gather(rows);
                dispatch!(Level::new(), _simd => scale(range, &values, out));
            }
            Source::Level { labels, code, share } => {
                let codes = labels.codes();
                for (out, &row) in out.iter_mut().zip(rows) {
                    let found = codes[row as usize];
                    let centred = f32::from(found == *code) - share;
                    *out = if found == Categories::BLANK { 0.0 } else { centred };
                }
            }
        }
    }
}

#[inline(always)]
fn scale(range: &Range, values: &[f64], out: &mut [f32]) {
    for (out, &value) in out.iter_mut().zip(values) {
        *out = range.coordinate(value);
    }
}

/// The features of every column in order, scaled on `rows`. Levels absent from them are left out.
pub(crate) fn features<'a>(table: &'a Table, rows: &[u32]) -> Vec<Feature<'a>> {
    let of_column = |column: usize| -> Vec<Feature> {
        if let Some(values) = numbers(&table.columns()[column]) {
            let range = Range::of(&values.gather(rows));
            return vec![Feature { column, source: Source::Number { values, range } }];
        }
        let labels = table.columns()[column].labels();
        let level = |(code, share): (u32, f64)| Feature {
            column,
            source: Source::Level { labels: labels.clone(), code, share: share as f32 },
        };
        (0..)
            .zip(level_shares(&labels, rows))
            .filter(|&(_, share)| share > 0.0)
            .map(level)
            .collect()
    };
    (0..table.columns().len()).into_par_iter().flat_map_iter(of_column).collect()
}
