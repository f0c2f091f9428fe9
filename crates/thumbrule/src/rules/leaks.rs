//! Finds columns that nearly equal the target, as one recorded after the outcome would.

use std::collections::BTreeSet;

use thumbrule_rules::{Counts, Metric};
use thumbrule_table::{Categories, Values};

use crate::data::Dataset;

/// The correlation with the event from which a column is pointed out.
const NEARLY_EQUAL: f64 = 0.95;
/// With fewer rows, or fewer to a level, agreement may well be chance.
const FEWEST_ROWS: usize = 20;
const FEWEST_ROWS_PER_LEVEL: usize = 10;

/// The columns of which one condition, or one choice of levels, all but gives the event. That is
/// just what a good marker does, so `genes` (ascending) and what is derived beside them are spared.
pub(super) fn near_copies(
    dataset: &Dataset,
    columns: &[usize],
    genes: &[usize],
    events: &[bool],
    singles: &[(&str, Counts)],
) -> BTreeSet<String> {
    let rows = &dataset.cohort.rows;
    let agrees =
        |counts: &Counts| rows.len() >= FEWEST_ROWS && Metric::Mcc.score(counts) >= NEARLY_EQUAL;
    let is_gene = |name: &str| {
        let position = dataset.table.get(name).and_then(|_| dataset.table.position(name).ok());
        position.map_or(!genes.is_empty(), |at| genes.binary_search(&at).is_ok())
    };
    let by_condition = singles.iter().filter(|(name, counts)| agrees(counts) && !is_gene(name));
    let by_levels = columns.iter().map(|&at| &dataset.table.columns()[at]).filter(|column| {
        matches!(column.values(), Values::Category(labels)
            if labels.levels().len() * FEWEST_ROWS_PER_LEVEL <= rows.len()
                && agrees(&majority_counts(labels, rows, events)))
    });
    let names = by_condition.map(|&(column, _)| column);
    names.chain(by_levels.map(|column| column.name())).map(str::to_owned).collect()
}

/// The counts of saying yes to each level that is mostly events.
fn majority_counts(labels: &Categories, rows: &[u32], events: &[bool]) -> Counts {
    let blank = labels.levels().len();
    let mut levels = vec![Counts::default(); blank + 1];
    for &row in rows {
        let level = (labels.codes()[row as usize] as usize).min(blank);
        levels[level].add(events[row as usize], true, 1.0);
    }
    levels.iter().map(|level| level.always(level.tp > level.fp)).sum()
}
