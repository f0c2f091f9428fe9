//! From a table to recommended rules and their evidence.
//!
//! A [`Study`] lists the searches to run: one on all rows, and one for each fold and shuffle.
//! Running them gives [`Work`], which needs no table to be merged with other shards or to be
//! finished into a [`RulesResult`].

mod fit;
mod leaks;
mod list;
mod marks;
mod notes;
mod options;
mod outcome;
mod progress;
mod result;
mod shadow;
mod size;
mod study;
mod trial;
mod work;

use thumbrule_table::{Monitor, Table};

use crate::{Result, with_threads};

pub(crate) use list::{List, answer_patterns};
pub(crate) use marks::Marks;
pub use options::{RulesOptions, Strategy};
pub use result::{
    Comparison, Outcome, Recurrence, RuleSummary, RulesResult, SearchSummary, Shuffled, SizeResult,
    SplitScore,
};
pub use study::{Split, Study};
pub use work::{Stop, Work};

/// Finds the best rules for the target of `table`, and how they hold on unseen rows: those of
/// `test` if it is given, and else those held out by cross-validation.
pub fn find_rules(
    table: &Table,
    test: Option<&Table>,
    options: &RulesOptions,
    monitor: &dyn Monitor,
) -> Result<RulesResult> {
    with_threads(options.threads, || Study::new(table, test, options)?.run(None, monitor)?.finish())
}
