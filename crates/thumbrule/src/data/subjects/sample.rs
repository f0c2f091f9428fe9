//! The rows and measurements that the tests for subjects look at.

use std::collections::HashMap;
use std::hash::Hash;

use rayon::prelude::*;
use thumbrule_table::{Categories, Column, Kind, Table, Values};

use crate::data::fingerprint::hash_text;

/// A rule can only learn subjects by heart where they are few, and then a sample has them too.
const ROWS: usize = 4000;
const COLUMNS: usize = 200;
/// Two rows agree in a fine column at most this often.
const FINE: f64 = 0.12;
/// Subjects are at least this many, and none has over this share of the rows.
const FEWEST_SUBJECTS: usize = 10;
const LARGEST_SUBJECT: f64 = 0.15;

pub(super) struct Sample<'a> {
    pub table: &'a Table,
    /// The rows to learn from, of which the first `size` are the sample.
    pub rows: Vec<u32>,
    pub size: usize,
    pub predictors: Vec<&'a Column>,
    pub fine: Vec<Measurement<'a>>,
}

/// A column of numbers with many values.
pub(super) struct Measurement<'a> {
    pub column: &'a Column,
    /// Its distinct values in the sample, in rising order.
    pub values: Vec<f64>,
    /// The sample's rows by value. A set's number is its position in `values`.
    pub sets: Sets,
    /// The share of the sample below each value, counting half of its own rows.
    ranks: Vec<f32>,
}

impl<'a> Sample<'a> {
    /// Rows and columns are picked by hashes, so that their order in the table changes nothing.
    pub fn new(table: &'a Table, predictors: &[usize], rows: &[u32], prints: &[u64]) -> Self {
        let (mut rows, print) = (rows.to_vec(), |&row: &u32| prints[row as usize]);
        let size = rows.len().min(ROWS);
        rows.select_nth_unstable_by_key(size - 1, print);
        rows[..size].sort_unstable_by_key(print);
        let mut predictors = Vec::from_iter(predictors.iter().map(|&at| &table.columns()[at]));
        predictors.sort_by_cached_key(|of| (of.kind() == Kind::Number, hash_text(of.name())));
        predictors.truncate(2 * COLUMNS);
        let numbers =
            Vec::from_iter(predictors.iter().filter(|of| of.kind() == Kind::Number).take(COLUMNS));
        let fine = numbers
            .par_iter()
            .filter_map(|column| Measurement::new(column, &rows[..size]))
            .collect();
        Self { table, rows, size, predictors, fine }
    }

    /// The sample's entries of `all`, which has one for each row of the table.
    pub fn codes(&self, all: &[u32]) -> Vec<u32> {
        self.rows[..self.size].iter().map(|&row| all[row as usize]).collect()
    }
}

impl<'a> Measurement<'a> {
    fn new(column: &'a Column, rows: &[u32]) -> Option<Self> {
        let known = |(at, &row): (usize, &u32)| Some((cell(column, row as usize)?, at));
        let mut cells = Vec::from_iter(rows.iter().enumerate().filter_map(known));
        cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut values, mut ranks, mut codes) =
            (Vec::new(), Vec::new(), vec![Categories::BLANK; rows.len()]);
        let mut below = 0;
        for run in cells.chunk_by(|a, b| a.0 == b.0) {
            run.iter().for_each(|&(_, at)| codes[at] = values.len() as u32);
            ranks.push((below as f32 + run.len() as f32 / 2.0) / cells.len() as f32);
            values.push(run[0].0);
            below += run.len();
        }
        let sets = Sets::new(codes, values.len());
        (2 * cells.len() > rows.len() && sets.chance() <= FINE).then_some(Self {
            column,
            values,
            sets,
            ranks,
        })
    }

    /// Where the sample's row `at` stands, from 0 to 1; NaN for a blank.
    pub fn rank(&self, at: usize) -> f32 {
        self.ranks.get(self.sets.codes[at] as usize).copied().unwrap_or(f32::NAN)
    }

    /// The same for any row of the table.
    pub fn rank_of_row(&self, row: usize) -> f32 {
        let place = |value: f64| {
            self.values.partition_point(|&other| other < value).min(self.ranks.len() - 1)
        };
        cell(self.column, row).map_or(f32::NAN, |value| self.ranks[place(value)])
    }
}

/// The rows of the sample in sets.
pub(super) struct Sets {
    /// Each row's set, or [`Categories::BLANK`].
    pub codes: Vec<u32>,
    /// Each set's rows.
    pub members: Vec<Vec<u32>>,
}

impl Sets {
    fn new(codes: Vec<u32>, count: usize) -> Self {
        let mut members = vec![Vec::new(); count];
        for (at, &code) in (0..).zip(&codes).filter(|of| *of.1 != Categories::BLANK) {
            members[code as usize].push(at);
        }
        Self { codes, members }
    }

    /// One set for each code that occurs, in their order.
    pub fn of_codes(mut codes: Vec<u32>) -> Self {
        let mut distinct = codes.clone();
        distinct.retain(|&code| code != Categories::BLANK);
        distinct.sort_unstable();
        distinct.dedup();
        codes
            .iter_mut()
            .for_each(|code| *code = distinct.binary_search(code).map_or(*code, |at| at as u32));
        Self::new(codes, distinct.len())
    }

    fn sizes(&self) -> impl Iterator<Item = f64> {
        self.members.iter().map(|rows| rows.len() as f64)
    }

    /// The number of pairs of rows that share a set.
    pub fn pairs(&self) -> f64 {
        self.sizes().map(|size| size * (size - 1.0) / 2.0).sum()
    }

    /// How many of those pairs share a set of `other` too.
    pub fn pairs_within(&self, other: &Self) -> f64 {
        let (mut seen, mut pairs) = (vec![0_u32; other.members.len()], 0);
        for rows in self.members.iter().filter(|rows| rows.len() > 1) {
            let codes = || {
                rows.iter()
                    .map(|&at| other.codes[at as usize])
                    .filter(|&code| code != Categories::BLANK)
            };
            for code in codes() {
                pairs += seen[code as usize];
                seen[code as usize] += 1;
            }
            codes().for_each(|code| seen[code as usize] = 0);
        }
        pairs.into()
    }

    /// How often two rows share a set.
    pub fn chance(&self) -> f64 {
        let rows: f64 = self.sizes().sum();
        2.0 * self.pairs() / (rows * (rows - 1.0)).max(1.0)
    }

    pub fn mean_size(&self) -> f64 {
        self.sizes().sum::<f64>() / self.members.len() as f64
    }

    /// How much larger a row's set is than the mean set: 1 where all are equal.
    pub fn unevenness(&self) -> f64 {
        self.sizes().map(|size| size * size).sum::<f64>()
            / self.sizes().sum::<f64>()
            / self.mean_size()
    }

    /// Whether they are many and small, as subjects are, and hold a `share` of the rows or more.
    pub fn could_be_subjects(&self, share: f64) -> bool {
        let (rows, several) = (self.codes.len() as f64, || self.sizes().filter(|&size| size > 1.0));
        several().count() >= FEWEST_SUBJECTS
            && several().all(|size| size <= LARGEST_SUBJECT * rows)
            && several().sum::<f64>() >= share * rows
    }
}

/// A number for each distinct key, and [`Categories::BLANK`] for none.
pub(super) fn numbered<K: Eq + Hash>(keys: impl Iterator<Item = Option<K>>) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let mut number = |key| {
        let next = numbers.len() as u32;
        *numbers.entry(key).or_insert(next)
    };
    keys.map(|key| key.map_or(Categories::BLANK, &mut number)).collect()
}

/// A number, or the code of a label.
pub(super) fn cell(column: &Column, row: usize) -> Option<f64> {
    match column.values() {
        Values::Number(numbers) | Values::Date(numbers) => {
            Some(numbers.get(row) + 0.0).filter(|value| !value.is_nan())
        }
        Values::Category(labels) | Values::Text(labels) => {
            Some(labels.codes()[row]).filter(|&code| code != Categories::BLANK).map(f64::from)
        }
    }
}
