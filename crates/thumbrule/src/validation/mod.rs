//! Held-out evidence: how rows are split, and what the answers on unseen rows amount to.

mod folds;
mod performance;
mod shuffle;
mod tally;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

pub use folds::{Fold, folds};
pub use performance::{ClassScore, Performance};
pub use shuffle::shuffled_classes;
pub use tally::{Estimate, Tally};

/// The most folds times repeats, and the most shuffles.
pub const MAX_SPLITS: usize = 10_000;

/// How rows are held out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ValidationOptions {
    /// The number of folds; 0 turns cross-validation off.
    pub folds: usize,
    /// How many times the rows are dealt into folds afresh.
    pub repeats: usize,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for ValidationOptions {
    fn default() -> Self {
        Self { folds: 5, repeats: 1, seed: 0 }
    }
}

impl ValidationOptions {
    /// Refuses values out of range.
    pub fn check(&self) -> Result<()> {
        let problem = match *self {
            Self { folds: 1, .. } => "--folds must be 2 or more, or 0 for no validation".into(),
            Self { repeats: 0, .. } => "--repeats must be 1 or more".into(),
            Self { folds, repeats, .. } if folds.saturating_mul(repeats) > MAX_SPLITS => {
                format!("--folds times --repeats can be at most {MAX_SPLITS}")
            }
            _ => return Ok(()),
        };
        Err(Error::Options(problem))
    }
}

/// One of the independent random streams of a seed. They are the same in every release.
fn stream(seed: u64, number: usize) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(number as u64);
    random
}

/// The rows of each group, or each row alone where there are no groups.
fn units(cohort: &crate::data::Cohort) -> Vec<Vec<u32>> {
    let Some(groups) = &cohort.groups else {
        return cohort.rows.iter().map(|&row| vec![row]).collect();
    };
    let mut units = vec![Vec::new(); groups.len()];
    cohort.rows.iter().for_each(|&row| units[groups[row as usize] as usize].push(row));
    units.retain(|rows| !rows.is_empty());
    units
}
