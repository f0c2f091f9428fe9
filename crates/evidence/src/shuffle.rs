use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::cohort::Cohort;
use crate::options::{MAX_SPLITS, stream};

/// The cohort after shuffle number `round`. Groups trade their outcomes whole, so that rows of one
/// subject stay as alike as they were. A follow-up goes with its outcome.
pub fn shuffled(cohort: &Cohort, seed: u64, round: usize) -> Cohort {
    let units = cohort.units();
    let mut donors: Vec<&Vec<u32>> = units.iter().collect();
    donors.shuffle(&mut stream(seed, MAX_SPLITS + round));
    let mut shuffled = cohort.clone();
    let mut give = |row: u32, donor: u32| {
        let (row, donor) = (row as usize, donor as usize);
        shuffled.classes[row] = cohort.classes[donor];
        if let Some((new, old)) = shuffled.follow_up.as_mut().zip(cohort.follow_up.as_ref()) {
            (new.times[row], new.fates[row]) = (old.times[donor], old.fates[donor]);
        }
    };
    if units.iter().all(|rows| rows.iter().all(|&row| cohort.class(row) == cohort.class(rows[0]))) {
        for (rows, donor) in units.iter().zip(donors) {
            rows.iter().zip(donor.iter().cycle()).for_each(|(&row, &donor)| give(row, donor));
        }
    } else {
        units
            .iter()
            .flatten()
            .zip(donors.into_iter().flatten())
            .for_each(|(&row, &donor)| give(row, donor));
    }
    shuffled.as_known_from(&cohort.rows).into_owned()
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
