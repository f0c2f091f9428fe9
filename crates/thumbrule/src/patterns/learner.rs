//! The tree as a learner: fitted to some rows, it answers others.

use std::collections::HashMap;

use thumbrule_evidence::{Answers, Fold, Learner, Truth, cross_validate};
use thumbrule_patterns::{Place, Target as Known, Tree, Voters, commonest};
use thumbrule_table::Monitor;

use crate::data::{Dataset, Target};
use crate::error::{Error, Result};

/// Folds run side by side while their tables hold no more cells than this in all.
const CELLS_AT_ONCE: usize = 50_000_000;

/// How the tree answers a row.
#[derive(Clone, Copy)]
pub(crate) enum Method {
    /// By the leaf that it reaches, after one pass in the table's order.
    Stream,
    /// By the votes of groups.
    Vote { seed: u64 },
}

struct TreeLearner<'a> {
    method: Method,
    dataset: &'a Dataset,
    columns: &'a [usize],
    monitor: &'a dyn Monitor,
}

impl Learner for TreeLearner<'_> {
    type Answer = f64;
    type Error = Error;

    fn answer(&self, rows: &[u32], asked: &[u32]) -> Result<Vec<f64>> {
        let target = learning_target(self.dataset, &self.dataset.cohort.classes);
        let table = self.dataset.table.select(self.columns)?;
        let answers = match self.method {
            Method::Stream => {
                let rows = in_table_order(rows);
                let tree = Tree::grow(&table, &rows, self.monitor)?;
                let of_leaf =
                    |leaf: &[u32]| answer(target, leaf.iter().map(|&at| rows[at as usize]));
                leaf_answers(&tree.locate(&table, asked)?, of_leaf)
            }
            Method::Vote { seed } => {
                let voters = Voters::learn(&table, rows, target, seed, self.monitor)?;
                voters.vote(&table, asked, |_, votes| match target {
                    Known::Classes(_) => most_voted(votes) as f64,
                    Known::Numbers(_) => votes[0],
                })?
            }
        };
        self.monitor.advance(1);
        Ok(answers)
    }
}

/// The answers of a tree in each fold, over the `columns` for that fold's position.
pub(crate) fn held_out_answers<'a>(
    dataset: &Dataset,
    folds: &[Fold],
    columns: impl Fn(usize) -> &'a [usize] + Sync,
    method: Method,
    monitor: &dyn Monitor,
) -> Result<Answers<f64>> {
    let at_once = CELLS_AT_ONCE / (dataset.table.rows() * dataset.predictors.len()).max(1);
    let learner = |fold| TreeLearner { method, dataset, columns: columns(fold), monitor };
    cross_validate(folds, at_once, learner)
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

/// The first on ties.
pub(super) fn most_voted(shares: &[f64]) -> usize {
    (0..shares.len()).min_by(|&a, &b| shares[b].total_cmp(&shares[a])).unwrap_or(0)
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
