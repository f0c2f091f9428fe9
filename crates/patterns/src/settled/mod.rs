//! Patterns that do not depend on the order of the rows, and models that hold none of them.
//!
//! The tree proposes small groups (`groups`). A [`Partition`] merges them into patterns, and
//! [`Voters`] keep them as they are to predict a target.

mod axes;
mod bell;
pub(crate) mod groups;
mod map;
pub(crate) mod matrix;
mod merge;
mod partition;
mod shape;
mod standard;
mod voters;

use rayon::prelude::*;

pub use map::map;
pub use partition::{Assignment, Partition};
pub use voters::Voters;

use crate::PatternError;

/// Fewer rows than this come too close to showing an individual, and are never stored.
pub const FEWEST_ROWS: usize = 5;
/// Up to this width, each column is tested for whether it is noise.
const MAX_SCREENED: usize = 300;

/// Answers `rows` side by side, in blocks that stay in cache.
fn in_blocks<T: Send>(
    rows: &[u32],
    answer: impl Fn(&[u32]) -> Result<Vec<T>, PatternError> + Send + Sync,
) -> Result<Vec<T>, PatternError> {
    const BLOCK_ROWS: usize = 512;
    let blocks: Vec<_> = rows.par_chunks(BLOCK_ROWS).map(answer).collect();
    let mut answers = Vec::with_capacity(rows.len());
    for block in blocks {
        answers.extend(block?);
    }
    Ok(answers)
}
