//! From a table to recommended rules and their evidence.
//!
//! A [`Study`] runs one search on all rows, and one for each fold and shuffle. Each gives a `Fit`,
//! and `conclusion` weighs the fits without the table. So [`Work`] can carry them between machines.

mod applied;
mod comparisons;
mod conclusion;
mod deciders;
mod fit;
mod leaks;
mod list;
mod notes;
mod options;
mod outcome;
mod progress;
mod rates;
pub(crate) mod result;
pub(crate) mod score;
mod shards;
mod study;
pub(crate) mod supplement;

pub(crate) use applied::Applied;
pub(crate) use fit::Split;
pub(crate) use list::List;
pub use options::{ReferenceChoice, RulesOptions, Strategy};
pub(crate) use progress::Watch;
pub use result::RulesResult;
pub use shards::Work;
pub use study::{Study, find_rules, find_score};
