//! Points out a column that may name subjects. A category that predicts well looks the same, so
//! nothing is done about it.

use std::collections::HashMap;

use rayon::prelude::*;
use thumbrule_table::{Column, Kind, Message, Setting, advice, message};

use super::sample::cell;
use crate::data::identifiers::is_named_like_one;

/// A column with fewer values may well decide the target in earnest.
const FEWEST_VALUES: usize = 20;
/// The same, for a column that is named like an identifier.
const FEWEST_NAMED_VALUES: usize = 10;
/// Chance must give so steady a target less often than once in e to this power.
const LEAST_SURPRISE: f64 = 25.0;
/// Along a measurement, the target changes at a few cuts. Along subjects it keeps changing.
const FEWEST_CHANGES: usize = 6;
/// In a wider table, numbers are taken for measurements unless their name says otherwise.
const MOST_COLUMNS: usize = 2000;

/// A note on the likeliest column of subjects among `columns`.
pub(crate) fn doubt(columns: &[&Column], target: &Column) -> Option<Message> {
    let judge = |&column: &&Column| {
        let is_whole = |row| cell(column, row).is_none_or(|value| value.fract() == 0.0);
        if column.kind() == Kind::Date || !is_whole(0) {
            return None;
        }
        let named = is_named_like_one(column.name());
        if !named && column.kind() == Kind::Number && columns.len() > MOST_COLUMNS {
            return None;
        }
        let name = column.name();
        if let Some(values) = steady_target(column, target, named) {
            return Some((
                0,
                values,
                format!("The target never varies within any of the {values} values of {name:?}"),
            ));
        }
        let blocks = named.then(|| blocks(column))??;
        Some((1, blocks, format!("{name:?} runs in {blocks} blocks of rows")))
    };
    let (_, _, found) = columns.par_iter().filter_map(judge).min()?;
    let advice = advice!(
        ": name that column with {}, or else say {}",
        Setting::Group,
        Setting::Group.to("none")
    );
    Some(message!("{found}. If each is one subject, the figures flatter{}.", advice))
}

/// Each value with its one outcome and its rows, in rising order; `None` if an outcome varies.
fn outcomes(column: &Column, target: &Column) -> Option<Vec<(i64, u64, usize)>> {
    let rows = column.rows();
    let mut seen = HashMap::new();
    // From both ends, a table that is sorted by class shows a second outcome at once.
    for row in (0..rows).map(|at| if at % 2 == 0 { at / 2 } else { rows - 1 - at / 2 }) {
        let Some((value, outcome)) = cell(column, row).zip(cell(target, row)) else { continue };
        let (first, count) = seen.entry(value as i64).or_insert((outcome.to_bits(), 0));
        *count += 1;
        if value.fract() != 0.0 || *first != outcome.to_bits() || 3 * seen.len() > 2 * rows {
            return None;
        }
    }
    let mut values: Vec<_> =
        seen.into_iter().map(|(value, (of, rows))| (value, of, rows)).collect();
    values.sort_unstable();
    Some(values)
}

/// The number of values, if the target is so steady within each that chance cannot explain it.
fn steady_target(column: &Column, target: &Column, named: bool) -> Option<usize> {
    let values = outcomes(column, target)?;
    let distinct = values.len();
    let mut class_rows = HashMap::new();
    values.iter().for_each(|&(_, of, rows)| *class_rows.entry(of).or_insert(0) += rows);
    let known: usize = class_rows.values().sum();
    let surprise = |&(_, of, rows): &(i64, u64, usize)| {
        (rows - 1) as f64 * (known as f64 / class_rows[&of] as f64).ln()
    };
    if distinct < if named { FEWEST_NAMED_VALUES } else { FEWEST_VALUES }
        || values.iter().map(surprise).sum::<f64>() < LEAST_SURPRISE
    {
        return None;
    }
    if named || column.kind() != Kind::Number {
        return Some(distinct);
    }
    let changes = values.windows(2).filter(|pair| pair[0].1 != pair[1].1).count();
    // A target that is a function of the column, such as its decade, changes once for each class.
    (changes >= FEWEST_CHANGES + class_rows.len().min(distinct / 2)).then_some(distinct)
}

/// The number of values, if they are many and none comes back after another.
fn blocks(column: &Column) -> Option<usize> {
    let mut runs: Vec<f64> = (0..column.rows()).filter_map(|row| cell(column, row)).collect();
    let known = runs.len();
    runs.dedup();
    if !(FEWEST_NAMED_VALUES..=known / 2).contains(&runs.len()) {
        return None;
    }
    runs.sort_unstable_by(f64::total_cmp);
    runs.windows(2).all(|pair| pair[0] != pair[1]).then_some(runs.len())
}
