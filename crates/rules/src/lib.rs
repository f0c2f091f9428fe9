//! Rules of a few conditions: what they are, what they answer and how they score.

mod derive;
mod findings;
mod metric;
mod predicate;
mod rule;
mod text;

pub mod export;

pub use derive::{Derived, Expression, Operator};
pub use findings::{ApplyError, Findings};
pub use metric::{Counts, Floors, Metric};
pub use predicate::Predicate;
pub use rule::{Condition, Rule, Test};
pub use text::{MAX_NESTING, MAX_TYPED_CONDITIONS, ParseError};
