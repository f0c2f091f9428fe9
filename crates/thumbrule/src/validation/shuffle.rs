use rand::seq::SliceRandom;

use super::{MAX_SPLITS, stream, units};
use crate::data::Cohort;

/// Every row's class after shuffle number `round`. Groups trade their outcomes whole, so that
/// rows of one subject stay as alike as they were.
pub fn shuffled_classes(cohort: &Cohort, seed: u64, round: usize) -> Vec<u32> {
    let units = units(cohort);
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
