use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::follow_up::FollowUp;

/// What is known of the rows apart from the predictors. It is enough to split them into folds
/// and to score answers. Lists of rows are in an order that follows from their contents alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cohort {
    /// The rows to learn from.
    pub rows: Vec<u32>,
    /// The rows of the test table.
    pub test_rows: Vec<u32>,
    /// Every row's class, or `u32::MAX` for a blank. Ranges stand in for the classes of a
    /// numeric target, and without a target all are 0.
    pub classes: Vec<u32>,
    /// Every row's weight. With follow-up it accounts for censoring, and is 0 for a lost row.
    pub weights: Option<Vec<f64>>,
    /// Every row's group, as a number.
    pub groups: Option<Vec<u32>>,
    /// Every row's rank in time, or `u32::MAX` for a blank.
    pub times: Option<Vec<u32>>,
    /// Every row's follow-up, where the event is one by a horizon.
    pub follow_up: Option<FollowUp>,
}

impl Cohort {
    /// The cohort as a learner may know it from `rows` alone: censoring is learned from them.
    pub fn as_known_from(&self, rows: &[u32]) -> Cow<'_, Self> {
        let Some(follow_up) = &self.follow_up else { return Cow::Borrowed(self) };
        let mut weights = self.weights.clone().unwrap_or_else(|| follow_up.weights.clone());
        follow_up.weigh(rows, &mut weights);
        Cow::Owned(Self { weights: Some(weights), ..self.clone() })
    }

    /// Those of `rows` that were not lost before the horizon.
    pub fn with_outcome(&self, rows: &[u32]) -> Vec<u32> {
        let is_lost = |row| self.follow_up.as_ref().is_some_and(|of| of.is_lost(row));
        rows.iter().copied().filter(|&row| !is_lost(row)).collect()
    }

    /// One row's weight.
    pub fn weight(&self, row: u32) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row as usize])
    }

    /// One row's class.
    pub fn class(&self, row: u32) -> usize {
        self.classes[row as usize] as usize
    }

    /// How many of the rows to learn from are of `class`.
    pub fn rows_of(&self, class: usize) -> usize {
        self.rows.iter().filter(|&&row| self.class(row) == class).count()
    }

    /// The weight of each of `classes` classes among `rows`.
    pub fn class_weights(&self, rows: impl IntoIterator<Item = u32>, classes: usize) -> Vec<f64> {
        let mut sums = vec![0.0; classes];
        rows.into_iter().for_each(|row| sums[self.class(row)] += self.weight(row));
        sums
    }

    /// The weight that `rows` would each have, if they were equal and told as much (Kish).
    pub fn typical_weight(&self, rows: impl Iterator<Item = u32> + Clone) -> f64 {
        let Some(weights) = &self.weights else { return 1.0 };
        let weights = rows.map(|row| weights[row as usize]);
        let largest = weights.clone().fold(0.0, f64::max);
        let squares: f64 = weights.clone().map(|weight| weight / largest * weight).sum();
        if largest > 0.0 { squares / weights.sum::<f64>() * largest } else { 1.0 }
    }

    /// The rows of each group, or each row alone where there are no groups.
    pub(crate) fn units(&self) -> Vec<Vec<u32>> {
        let Some(groups) = &self.groups else {
            return self.rows.iter().map(|&row| vec![row]).collect();
        };
        let mut units = vec![Vec::new(); groups.len()];
        self.rows.iter().for_each(|&row| units[groups[row as usize] as usize].push(row));
        units.retain(|rows| !rows.is_empty());
        units
    }

    /// Whether every index stays within bounds, as a saved file's may not.
    pub fn is_sound(&self, classes: usize) -> bool {
        let all = self.classes.len();
        let usable = |&row: &u32| (row as usize) < all && self.class(row) < classes;
        !self.rows.is_empty()
            && self.rows.iter().chain(&self.test_rows).all(usable)
            && self.weights.as_ref().is_none_or(|weights| weights.len() == all)
            && self.follow_up.as_ref().is_none_or(|follow_up| follow_up.is_sound(all))
            && self.times.as_ref().is_none_or(|times| times.len() == all)
            && self.groups.as_ref().is_none_or(|groups| {
                groups.len() == all && groups.iter().all(|&group| (group as usize) < all)
            })
    }
}
