use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use thumbrule_table::Setting::{Folds, Repeats};
use thumbrule_table::{Message, message};

/// Why rows cannot be held out as asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The options are out of range, or at odds.
    Options(Message),
    /// The rows do not allow it.
    Rows(Message),
}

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
    pub fn check(&self) -> Result<(), Refusal> {
        let problem = match *self {
            Self { folds: 1, .. } => {
                message!("{} must be 2 or more, or 0 for no validation", Folds)
            }
            Self { repeats: 0, .. } => message!("{} must be 1 or more", Repeats),
            Self { folds, repeats, .. } if folds.saturating_mul(repeats) > MAX_SPLITS => {
                message!("{} times {} can be at most {MAX_SPLITS}", Folds, Repeats)
            }
            _ => return Ok(()),
        };
        Err(Refusal::Options(problem))
    }
}

/// One of the independent random streams of a seed. They are the same in every release.
pub(crate) fn stream(seed: u64, number: usize) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(number as u64);
    random
}
