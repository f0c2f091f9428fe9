//! Rules of a few conditions: what they are, what they answer and how they score.

mod cases;
mod condition;
mod derive;
mod findings;
mod metric;
mod predicate;
mod rule;
mod text;

pub mod export;

pub use cases::is_shadowed;
pub use condition::{Condition, Test};
pub use derive::{Derived, Expression, Operator};
pub use findings::{ApplyError, Findings};
pub use metric::{Counts, Floors, Metric};
pub use predicate::Predicate;
pub use rule::{Clause, Item, Rule};
pub use text::{MAX_NESTING, MAX_TYPED_CONDITIONS, ParseError};
