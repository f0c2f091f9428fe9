//! Rules of a few conditions: what they are, how they score, and the search for the best.

mod metric;
mod rule;

pub mod search;

pub use metric::{Counts, Floors, Metric};
pub use rule::{Condition, Rule, Test};
