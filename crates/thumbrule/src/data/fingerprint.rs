//! Hashes of rows that do not depend on the order of rows or columns, nor on the machine.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use thumbrule_evidence::Cohort;
use thumbrule_table::{Column, Numbers, Table, Values};

const BLANK: u64 = u64::MAX;

pub(super) struct Fingerprints {
    /// One for each row of the table.
    pub rows: Vec<u64>,
    /// The same, of the predictors alone.
    pub predictors: Vec<u64>,
    /// Blank cells among the predictors, counted on the way.
    pub blanks: usize,
}

/// A bijection in which every bit of the input moves about half the bits of the output.
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits ^ (bits >> 32)
}

pub(crate) fn hash_text(text: &str) -> u64 {
    text.bytes().fold(1, |hash, byte| scramble(hash ^ u64::from(byte)).wrapping_add(1))
}

pub(super) fn of_rows(
    table: &Table,
    predictors: &[usize],
    others: &[&Column],
    cohort: &Cohort,
) -> Fingerprints {
    let share = predictors.len().div_ceil(rayon::current_num_threads()).max(1);
    let of_share = |positions: &[usize]| {
        let mut rows = vec![0; table.rows()];
        let blanks: usize = positions.iter().map(|&at| add(&table.columns()[at], &mut rows)).sum();
        (rows, blanks)
    };
    let join = |(mut sums, blanks): (Vec<u64>, usize), (hashes, more): (Vec<u64>, usize)| {
        sums.iter_mut().zip(hashes).for_each(|(sum, hash)| *sum = sum.wrapping_add(hash));
        (sums, blanks + more)
    };
    let joined = predictors.par_chunks(share).map(of_share).reduce_with(join);
    let (predictors, blanks) = joined.unwrap_or_else(|| of_share(&[]));
    let with_class =
        |(&class, &hash): (&u32, &u64)| scramble(u64::from(class) + 1).wrapping_add(hash);
    let rows = cohort.classes.iter().zip(&predictors).map(with_class).collect();
    let mut all = Fingerprints { rows, predictors, blanks };
    for column in others {
        add(column, &mut all.rows);
    }
    all
}

/// Adds a column's cells to the rows' hashes, and counts its blanks.
fn add(column: &Column, rows: &mut [u64]) -> usize {
    let salt = hash_text(column.name());
    let number = |value: f64| if value.is_nan() { BLANK } else { (value + 0.0).to_bits() };
    dispatch!(Level::new(), _simd => match column.values() {
        Values::Number(numbers) | Values::Date(numbers) => match numbers {
            Numbers::F32(values) => add_cells(rows, values, salt, |value| number(value.into())),
            Numbers::F64(values) => add_cells(rows, values, salt, number),
        },
        Values::Category(labels) | Values::Text(labels) => {
            let levels: Vec<u64> = labels.levels().iter().map(|level| hash_text(level)).collect();
            let level = |code: u32| levels.get(code as usize).copied().unwrap_or(BLANK);
            add_cells(rows, labels.codes(), salt, level)
        }
    })
}

/// Inlined, so that it is compiled for each set of vector instructions.
#[inline(always)]
fn add_cells<T: Copy>(rows: &mut [u64], cells: &[T], salt: u64, bits: impl Fn(T) -> u64) -> usize {
    let mut blanks = 0;
    for (row, &cell) in rows.iter_mut().zip(cells) {
        *row = row.wrapping_add(scramble(bits(cell) ^ salt));
        blanks += usize::from(bits(cell) == BLANK);
    }
    blanks
}

impl Fingerprints {
    /// One hash of all the rows in use, which `cohort` has put in order.
    pub fn checksum(&self, cohort: &Cohort) -> u64 {
        let rows = cohort.rows.iter().chain(&cohort.test_rows);
        rows.fold(cohort.rows.len() as u64, |hash, &row| scramble(hash ^ self.rows[row as usize]))
    }
}
