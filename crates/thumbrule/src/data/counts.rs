//! Raw counts, which rise and fall together with how deeply each sample was sequenced.

use rayon::prelude::*;
use thumbrule_table::{Column, Numbers, Table, Values, counted, message};

use super::dataset::Dataset;
use crate::error::Result;

/// A table of counts has at least this many columns that reach [`HIGH_COUNT`],
const FEWEST_COLUMNS: usize = 40;
const HIGH_COUNT: f64 = 20.0;
/// whole numbers from zero up in this share of its numeric columns,
const WHOLE_SHARE: f64 = 0.9;
/// and its greatest value in no more than this share, where pixels or ratings have it in many.
const CEILING_SHARE: f64 = 0.05;
/// Added before the logarithm, as a share of the sample's typical count.
const PSEUDO_COUNT: f64 = 0.01;

/// The predictors that are counts.
pub(super) struct Counts<'a> {
    /// With their positions in the table.
    pub columns: Vec<(usize, &'a Numbers)>,
    /// One for each row of the table.
    depths: Vec<f64>,
}

impl<'a> Counts<'a> {
    pub fn of(dataset: &'a Dataset) -> Option<Self> {
        let rows = &dataset.cohort.rows;
        let whole = Some(count_columns(dataset)).filter(|whole| !whole.is_empty())?;
        let depths = depths(&whole, dataset.table.rows());
        let own_depths = Vec::from_iter(rows.iter().map(|&row| depths[row as usize]));
        let follows = |(_, values): &(usize, &Numbers)| follows(&values.gather(rows), &own_depths);
        let columns: Vec<_> = whole.par_iter().copied().filter(follows).collect();
        (2 * columns.len() >= whole.len()).then_some(Self { columns, depths })
    }
}

/// If the predictors are counts, puts them on the scale of their own sample, and says so. A cell
/// depends on its own row alone, so nothing passes from one fold to another.
pub(crate) fn scale_counts(dataset: &mut Dataset) -> Result<bool> {
    let Some(Counts { columns: counts, depths }) = Counts::of(dataset) else { return Ok(false) };
    let scaled = |&(at, values): &(usize, &Numbers)| {
        let cell = |(count, depth): (&f64, &f64)| ((count / depth + PSEUDO_COUNT) as f32).ln();
        (at, Vec::from_iter(values.to_f64().iter().zip(&depths).map(cell)))
    };
    let mut columns = dataset.table.columns().to_vec();
    for (at, cells) in counts.par_iter().map(scaled).collect::<Vec<_>>() {
        columns[at] = Column::number(columns[at].name(), cells);
    }
    dataset.notes.push(message!(
        "{} look like raw counts, so they were selected on the logarithm of each count over its \
         sample's depth. Tables and models that are written keep the counts as they are.",
        counted(counts.len(), "column")
    ));
    dataset.table = Table::new(columns)?;
    Ok(true)
}

/// The predictors of whole numbers beyond 0 and 1, by name, if the table looks like counts.
fn count_columns(dataset: &Dataset) -> Vec<(usize, &Numbers)> {
    let columns = dataset.table.columns();
    let numeric = |&at: &usize| match columns[at].values() {
        Values::Number(values) => Some((at, values)),
        _ => None,
    };
    let numeric = Vec::from_iter(dataset.predictors.iter().filter_map(numeric));
    let with_greatest = |&(at, values): &(usize, _)| {
        Some((at, values, greatest_count(values, &dataset.cohort.rows)?))
    };
    let mut whole: Vec<_> = numeric.par_iter().filter_map(with_greatest).collect();
    let reaching = |least: f64| whole.iter().filter(|&&(.., own)| own >= least).count() as f64;
    let ceiling = whole.iter().map(|&(.., own)| own).fold(0.0, f64::max);
    let are_counts = reaching(HIGH_COUNT) >= FEWEST_COLUMNS as f64
        && reaching(0.0) >= WHOLE_SHARE * numeric.len() as f64
        && reaching(ceiling) <= CEILING_SHARE * reaching(0.0);
    whole.retain(|&(.., greatest)| are_counts && greatest > 1.0);
    whole.sort_unstable_by_key(|&(at, ..)| columns[at].name());
    whole.into_iter().map(|(at, values, _)| (at, values)).collect()
}

fn greatest_count(values: &Numbers, rows: &[u32]) -> Option<f64> {
    let mut known = rows.iter().map(|&row| values.get(row as usize)).filter(|of| !of.is_nan());
    known.try_fold(0.0, |most, of| (of >= 0.0 && of.fract() == 0.0).then(|| of.max(most)))
}

/// Each row's typical count: the square of the mean root, which a few huge genes sway far less than
/// they do the total.
fn depths(counts: &[(usize, &Numbers)], rows: usize) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); rows];
    for (_, values) in counts {
        for ((roots, known), &count) in sums.iter_mut().zip(&*values.to_f64()) {
            if count >= 0.0 {
                (*roots, *known) = (*roots + count.sqrt(), *known + 1.0);
            }
        }
    }
    sums.into_iter().map(|(roots, known): (f64, f64)| (roots / known).powi(2)).collect()
}

/// Whether a column grows in step with depth, unless it clearly does not, as an age would not.
fn follows(values: &[f64], depths: &[f64]) -> bool {
    let known = || values.iter().zip(depths).filter(|(value, depth)| (*value + *depth).is_finite());
    let count = known().count() as f64;
    let (value, depth) = known().fold((0.0, 0.0), |sums, own| (sums.0 + own.0, sums.1 + own.1));
    // Both as shares of their means, so that a count's slope is one.
    let relative = known().map(|own| (own.1 * count / depth - 1.0, own.0 * count / value - 1.0));
    let sum = |[xx, xy, yy]: [f64; 3], (x, y): (f64, f64)| [xx + x * x, xy + x * y, yy + y * y];
    let [xx, xy, yy] = relative.fold([0.0; 3], sum);
    let slope = xy / xx;
    let error = ((yy - slope * xy).max(0.0) / (count - 2.0) / xx).sqrt();
    // A gene that is low in the deeper samples has no slope either, but it varies as they do.
    !(slope < 0.25 && 1.0 - slope > 5.0 * error && yy < 0.5 * xx)
}
