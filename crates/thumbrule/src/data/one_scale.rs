//! Whether many columns are measurements of one kind, as genes are.

use rayon::prelude::*;
use thumbrule_table::{Numbers, Values};

use super::counts::Counts;
use super::dataset::Dataset;

/// It takes this many columns, and either [`PER_ROW`] for each row or [`WIDE`] in all. Tables of
/// ratios or laboratory values in mixed units are seldom so wide.
const FEWEST_COLUMNS: usize = 50;
const PER_ROW: f64 = 0.75;
const WIDE: usize = 1000;
/// A column with no more values than this is a code or a rating.
const FEW_VALUES: usize = 7;
/// The typical sizes of the middle half of the columns are within this factor.
const ONE_SCALE: f64 = 1000.0;

/// The positions, ascending, of the many predictors that share a scale; none in most tables.
pub(crate) fn on_one_scale(dataset: &Dataset) -> Vec<usize> {
    let rows = &dataset.cohort.rows;
    let needed = ((PER_ROW * rows.len() as f64) as usize).clamp(FEWEST_COLUMNS, WIDE);
    let mut positions = match Counts::of(dataset) {
        Some(counts) => Vec::from_iter(counts.columns.iter().map(|&(at, _)| at)),
        None if dataset.predictors.len() < needed => Vec::new(),
        None => {
            let sized = |&at: &usize| match dataset.table.columns()[at].values() {
                Values::Number(values) => Some((typical_size(values, rows)?, at)),
                _ => None,
            };
            let mut all: Vec<_> = dataset.predictors.par_iter().filter_map(sized).collect();
            all.sort_by(|a, b| a.0.total_cmp(&b.0));
            let quartile = |which: usize| all[which * all.len() / 4].0;
            let is_shared = all.len() >= needed && quartile(3) <= ONE_SCALE * quartile(1);
            all.iter().filter(|_| is_shared).map(|&(_, at)| at).collect()
        }
    };
    positions.sort_unstable();
    positions
}

/// The mean size of the column's first different values, if it has enough to be a measurement.
fn typical_size(values: &Numbers, rows: &[u32]) -> Option<f64> {
    let mut seen = Vec::new();
    for value in rows.iter().map(|&row| values.get(row as usize)).filter(|of| of.is_finite()) {
        seen.extend((!seen.contains(&value)).then_some(value));
        if seen.len() > FEW_VALUES {
            return Some(seen.iter().map(|value| value.abs() / seen.len() as f64).sum());
        }
    }
    None
}
