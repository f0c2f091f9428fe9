//! Rules of a few conditions: what they are, how they score, and the search for the best.

mod answers;
mod derive;
mod metric;
mod predicate;
mod rule;
mod text;

pub mod export;
pub mod search;

pub use answers::{Answers, ApplyError};
pub use derive::{Derived, Expression, Operator, best_derived};
pub use metric::{Counts, Floors, Metric};
pub use predicate::Predicate;
pub use rule::{Condition, Rule, Test};
pub use text::{MAX_NESTING, MAX_TYPED_CONDITIONS, ParseError};
