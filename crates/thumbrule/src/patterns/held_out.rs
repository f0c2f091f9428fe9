//! How trees do on rows that they did not learn.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;
use thumbrule_patterns::{Place, Target as Known, Tree, commonest};
use thumbrule_table::Monitor;

use super::in_table_order;
use crate::data::{Cohort, Dataset, Target};
use crate::validation::{ClassScore, Fold, Tally};
use crate::{Estimate, Result};

/// Folds run side by side while their tables hold no more cells than this in all.
const CELLS_AT_ONCE: usize = 50_000_000;

/// A tree's score on unseen rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TreeScore {
    /// `accuracy` for classes, and `R²` for a numeric target.
    pub metric: &'static str,
    /// The score.
    pub score: Estimate,
    /// The score of always naming the commonest class, or the mean.
    pub baseline: f64,
    /// For classes, the answers in full.
    pub classes: Option<ClassScore>,
}

/// The dataset's target as the tree takes it. `classes` may be shuffled ones.
pub(crate) fn learning_target<'a>(dataset: &'a Dataset, classes: &'a [u32]) -> Known<'a> {
    match &dataset.target {
        Target::Numbers(values) => Known::Numbers(values),
        _ => Known::Classes(classes),
    }
}

/// The test table as a fold.
pub(crate) fn test_fold(dataset: &Dataset) -> Fold {
    Fold { repeat: 0, train: dataset.cohort.rows.clone(), test: dataset.cohort.test_rows.clone() }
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

/// For each repeat, the held-out rows with the class or number that each was given.
pub(crate) struct Answers(Vec<Vec<(u32, f64)>>);

impl Answers {
    /// Grows a tree in each fold, over the `columns` for that fold's position.
    pub fn new<'a>(
        dataset: &Dataset,
        folds: &[Fold],
        columns: impl Fn(usize) -> &'a [usize] + Sync,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let target = learning_target(dataset, &dataset.cohort.classes);
        let answer_fold = |position: usize| -> Result<Vec<f64>> {
            let table = dataset.table.select(columns(position))?;
            let train = in_table_order(&folds[position].train);
            let tree = Tree::grow(&table, &train, monitor)?;
            let places = tree.locate(&table, &folds[position].test)?;
            monitor.advance(1);
            let in_table = |&row: &u32| train[row as usize];
            Ok(leaf_answers(&places, |leaf| answer(target, leaf.iter().map(in_table))))
        };
        let cells = dataset.table.rows() * dataset.predictors.len();
        let positions: Vec<usize> = (0..folds.len()).collect();
        let mut repeats = vec![Vec::new(); folds.last().map_or(0, |fold| fold.repeat + 1)];
        for batch in positions.chunks((CELLS_AT_ONCE / cells.max(1)).max(1)) {
            let answers: Result<Vec<_>> = batch.par_iter().copied().map(answer_fold).collect();
            for (fold, answers) in folds[batch[0]..].iter().zip(answers?) {
                repeats[fold.repeat].extend(fold.test.iter().copied().zip(answers));
            }
        }
        Ok(Self(repeats))
    }

    /// `None` without folds.
    pub fn score(&self, dataset: &Dataset) -> Option<TreeScore> {
        self.0.first()?;
        let Target::Classes(classes) = &dataset.target else {
            let mean = mean_target(dataset);
            let score = self.lead_over(&Self(self.map(|_| mean)), dataset)?;
            return Some(TreeScore { metric: "R²", score, baseline: 0.0, classes: None });
        };
        let answers = self.map(|class| Some(class as usize));
        let full = ClassScore::new(&dataset.cohort, classes.labels.len(), &answers);
        let (score, baseline) = (full.accuracy, full.baseline);
        Some(TreeScore { metric: "accuracy", score, baseline, classes: Some(full) })
    }

    fn map<T>(&self, change: impl Fn(f64) -> T) -> Vec<Vec<(u32, T)>> {
        let changed = |&(row, answer): &(u32, f64)| (row, change(answer));
        self.0.iter().map(|answers| answers.iter().map(changed).collect()).collect()
    }

    /// This score less that of `other` on the same rows. Each row puts three weights in a tally:
    /// its loss on either side, and the loss that a score of zero stands for.
    pub fn lead_over(&self, other: &Self, dataset: &Dataset) -> Option<Estimate> {
        self.0.first()?;
        let (cohort, mean) = (&dataset.cohort, mean_target(dataset));
        let losses = |row: u32, answers: [f64; 2]| match &dataset.target {
            Target::Numbers(values) => {
                [answers[0], answers[1], mean].map(|answer| (answer - values[row as usize]).powi(2))
            }
            _ => {
                let wrong = |answer: f64| f64::from(answer as usize != cohort.class(row));
                [wrong(answers[0]), wrong(answers[1]), 1.0]
            }
        };
        let (mut weights, mut groups, mut repeats) = (Vec::new(), Vec::new(), Vec::new());
        for (own, others) in self.0.iter().zip(&other.0) {
            let first = weights.len();
            for (&(row, own), &(_, other)) in own.iter().zip(others) {
                weights.extend(losses(row, [own, other]));
                groups.extend([cohort.groups.as_ref().map_or(row, |all| all[row as usize]); 3]);
            }
            repeats.push(Vec::from_iter((first..weights.len()).map(|at| (at as u32, at % 3))));
        }
        groups.resize(groups.len().max(cohort.classes.len()), 0);
        let parts = Cohort { weights: Some(weights), groups: Some(groups), ..cohort.clone() };
        let lead =
            |[own, other, zero]: [f64; 3]| if zero > 0.0 { (other - own) / zero } else { 0.0 };
        Some(Tally::new(&parts, &repeats).difference(lead))
    }
}

fn mean_target(dataset: &Dataset) -> f64 {
    let Cohort { rows, classes, .. } = &dataset.cohort;
    answer(learning_target(dataset, classes), rows.iter().copied())
}
