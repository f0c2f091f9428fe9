//! The tree as a learner: fitted to some rows, it answers others.

use std::collections::HashMap;

use thumbrule_evidence::{Answers, Fold, Learner, Truth, cross_validate};
use thumbrule_patterns::{Place, Target as Known, Tree, commonest};
use thumbrule_table::Monitor;

use crate::data::{Dataset, Target};
use crate::error::{Error, Result};

/// Folds run side by side while their tables hold no more cells than this in all.
const CELLS_AT_ONCE: usize = 50_000_000;

struct TreeLearner<'a> {
    dataset: &'a Dataset,
    columns: &'a [usize],
    monitor: &'a dyn Monitor,
}

impl Learner for TreeLearner<'_> {
    type Answer = f64;
    type Error = Error;

    fn answer(&self, rows: &[u32], asked: &[u32]) -> Result<Vec<f64>> {
        let target = learning_target(self.dataset, &self.dataset.cohort.classes);
        let (table, rows) = (self.dataset.table.select(self.columns)?, in_table_order(rows));
        let tree = Tree::grow(&table, &rows, self.monitor)?;
        let places = tree.locate(&table, asked)?;
        self.monitor.advance(1);
        Ok(leaf_answers(&places, |leaf| answer(target, leaf.iter().map(|&at| rows[at as usize]))))
    }
}

/// The answers of a tree in each fold, over the `columns` for that fold's position.
pub(crate) fn held_out_answers<'a>(
    dataset: &Dataset,
    folds: &[Fold],
    columns: impl Fn(usize) -> &'a [usize] + Sync,
    monitor: &dyn Monitor,
) -> Result<Answers<f64>> {
    let at_once = CELLS_AT_ONCE / (dataset.table.rows() * dataset.predictors.len()).max(1);
    cross_validate(folds, at_once, |fold| TreeLearner { dataset, columns: columns(fold), monitor })
}

pub(crate) fn truth(dataset: &Dataset) -> Truth<'_> {
    match &dataset.target {
        Target::Numbers(values) => Truth::Numbers(values),
        Target::Classes(classes) => Truth::Classes(classes.labels.len()),
        Target::None => Truth::Classes(1),
    }
}

/// The dataset's target as the tree takes it. `classes` may be shuffled ones.
pub(crate) fn learning_target<'a>(dataset: &'a Dataset, classes: &'a [u32]) -> Known<'a> {
    match &dataset.target {
        Target::Numbers(values) => Known::Numbers(values),
        _ => Known::Classes(classes),
    }
}

/// The commonest class of `rows`, or their mean target.
pub(super) fn answer(target: Known, rows: impl ExactSizeIterator<Item = u32>) -> f64 {
    let count = rows.len() as f64;
    match target {
        Known::Numbers(values) => rows.map(|row| values[row as usize] / count).sum(),
        Known::Classes(classes) => {
            commonest(rows.map(|row| classes[row as usize])).map_or(0, |(class, _)| class).into()
        }
    }
}

/// The answer of each place's leaf, worked out once for a leaf since it may hold many rows.
pub(super) fn leaf_answers(places: &[Place], answer: impl Fn(&[u32]) -> f64) -> Vec<f64> {
    let mut known = HashMap::new();
    let once = |place: &Place| *known.entry(place.leaf[0]).or_insert_with(|| answer(place.leaf));
    places.iter().map(once).collect()
}

pub(super) fn in_table_order(rows: &[u32]) -> Vec<u32> {
    let mut rows = rows.to_vec();
    rows.sort_unstable();
    rows
}
