use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::cohort::Cohort;
use crate::options::{MAX_SPLITS, stream};

/// Every row's class after shuffle number `round`. Groups trade their outcomes whole, so that
/// rows of one subject stay as alike as they were.
pub fn shuffled_classes(cohort: &Cohort, seed: u64, round: usize) -> Vec<u32> {
    let units = cohort.units();
    let mut donors: Vec<&Vec<u32>> = units.iter().collect();
    donors.shuffle(&mut stream(seed, MAX_SPLITS + round));
    let class = |&row: &u32| cohort.classes[row as usize];
    let mut classes = cohort.classes.clone();
    if units.iter().all(|rows| rows.iter().all(|row| class(row) == class(&rows[0]))) {
        for (rows, donor) in units.iter().zip(donors) {
            rows.iter().for_each(|&row| classes[row as usize] = class(&donor[0]));
        }
    } else {
        for (&row, donor) in units.iter().flatten().zip(donors.into_iter().flatten()) {
            classes[row as usize] = class(donor);
        }
    }
    classes
}

/// Best training scores when outcomes have nothing to do with the columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shuffled {
    /// One for each shuffle, in rising order.
    pub scores: Vec<f64>,
    /// What a search of the same effort reaches on the real outcomes.
    pub real: f64,
    /// The share of searches, the real one included, that reach the real score.
    pub p_value: f64,
}

impl Shuffled {
    /// Sets the `real` score among those of the shuffles.
    pub fn new(real: f64, mut scores: Vec<f64>) -> Self {
        scores.sort_by(f64::total_cmp);
        let reached = scores.iter().filter(|&&score| score >= real).count();
        Self { p_value: (reached + 1) as f64 / (scores.len() + 1) as f64, scores, real }
    }
}
