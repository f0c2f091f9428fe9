//! Distances from the rows themselves: the form for long tables, and for prediction.
//!
//! Categories count as one-hot but are never expanded. Two levels are 2 apart, and a level is its
//! `gap` from a blank, which stands at the training mean.

use fearless_simd::{f32x16, prelude::*};

use super::cell::Space;

/// Coordinates come in whole vectors, padded with zeros.
pub(super) const LANES: usize = 16;

/// One cell of a category column.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Level {
    /// Numbers the levels of all columns together.
    pub slot: u32,
    pub gap: f32,
}

impl Level {
    pub const BLANK: Self = Self { slot: u32::MAX, gap: 0.0 };

    #[inline(always)]
    fn is_blank(self) -> bool {
        self.slot == Self::BLANK.slot
    }
}

/// Encoded rows.
#[derive(Default)]
pub(crate) struct Vectors {
    pub(super) numbers: Vec<f32>,
    pub(super) numbers_per_row: usize,
    pub(super) levels: Vec<Level>,
    pub(super) levels_per_row: usize,
    pub(super) slots: usize,
}

impl Vectors {
    /// Rows that are numbers already, from one or more columns.
    pub(crate) fn of_columns(columns: &[Vec<f32>]) -> Self {
        let numbers_per_row = columns.len().next_multiple_of(LANES);
        let mut numbers = vec![0.0; columns[0].len() * numbers_per_row];
        for (at, column) in columns.iter().enumerate() {
            numbers.chunks_mut(numbers_per_row).zip(column).for_each(|(row, &of)| row[at] = of);
        }
        Self { numbers, numbers_per_row, ..Self::default() }
    }

    pub(super) fn append(&mut self, mut more: Self) {
        self.numbers.append(&mut more.numbers);
        self.levels.append(&mut more.levels);
        self.slots = more.slots;
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Point<'a> {
    numbers: &'a [f32],
    levels: &'a [Level],
}

#[derive(Clone, Copy, Default)]
struct Blanks {
    count: f64,
    /// The total distance from a blank to the column's cells.
    total: f64,
}

#[derive(Default)]
pub(crate) struct Mean {
    count: f64,
    sums: Vec<f64>,
    mean: Vec<f32>,
    /// Squared distances of the numbers from their mean, summed.
    scatter: f64,
    level_counts: Vec<u32>,
    blanks: Vec<Blanks>,
}

impl Space for Vectors {
    type Point<'a> = Point<'a>;
    type Summary = Mean;

    #[inline(always)]
    fn point(&self, row: u32) -> Point<'_> {
        let row = row as usize;
        Point {
            numbers: &self.numbers[row * self.numbers_per_row..][..self.numbers_per_row],
            levels: &self.levels[row * self.levels_per_row..][..self.levels_per_row],
        }
    }

    #[inline(always)]
    fn distance<S: Simd>(&self, simd: S, point: Point<'_>, row: u32) -> f64 {
        let other = self.point(row);
        let mut distance = squared_distance(simd, point.numbers, other.numbers);
        for (a, b) in point.levels.iter().zip(other.levels) {
            let apart = if a.slot == b.slot { 0.0 } else { 2.0 };
            distance += f64::from(if a.is_blank() || b.is_blank() { a.gap + b.gap } else { apart });
        }
        distance
    }

    #[inline(always)]
    fn total<S: Simd>(&self, simd: S, point: Point<'_>, of: &Mean) -> f64 {
        let mut total = of.count * squared_distance(simd, point.numbers, &of.mean) + of.scatter;
        for (level, blanks) in point.levels.iter().zip(&of.blanks) {
            let same = of.level_counts.get(level.slot as usize).copied().unwrap_or(0);
            let others = of.count - blanks.count - f64::from(same);
            let known = 2.0 * others + blanks.count * f64::from(level.gap);
            total += if level.is_blank() { blanks.total } else { known };
        }
        total
    }

    #[inline(always)]
    fn include<S: Simd>(&self, simd: S, row: u32, into: &mut Mean) {
        let point = self.point(row);
        if into.count == 0.0 {
            into.sums = vec![0.0; self.numbers_per_row];
            into.mean = vec![0.0; self.numbers_per_row];
            into.blanks = vec![Blanks::default(); self.levels_per_row];
        }
        // Later batches of rows can bring new levels.
        into.level_counts.resize(self.slots, 0);

        let share = 1.0 / (into.count + 1.0);
        into.scatter += into.count * share * squared_distance(simd, point.numbers, &into.mean);
        into.count += 1.0;
        for ((sum, mean), &value) in into.sums.iter_mut().zip(&mut into.mean).zip(point.numbers) {
            *sum += f64::from(value);
            *mean = (*sum * share) as f32;
        }
        for (level, blanks) in point.levels.iter().zip(&mut into.blanks) {
            blanks.total += f64::from(level.gap);
            match into.level_counts.get_mut(level.slot as usize) {
                Some(count) => *count += 1,
                None => blanks.count += 1.0,
            }
        }
    }
}

/// A fixed width and no fused operation, so that a saved tree regrows alike on every CPU.
#[inline(always)]
fn squared_distance<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f64 {
    let mut sum = f32x16::splat(simd, 0.0);
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        let difference = f32x16::load_array_ref(simd, a) - f32x16::load_array_ref(simd, b);
        sum += difference * difference;
    }
    sum.reduce_sum().into()
}
