//! A tree of running means learned without labels, its patterns, and feature selection over them.
//!
//! Functions take a table of predictors and the indexes of the rows to use, so a fold needs no
//! copy. Work runs on the current rayon pool, and no result depends on its size.

mod describe;
mod scale;
mod select;
mod settled;
mod target;
mod tree;

#[cfg(test)]
mod tests;

pub use describe::{Contrast, Value, contrasts, effects, typical_values};
pub use scale::level_shares;
pub use select::order::{sample_by_class, sample_of};
pub use select::{
    Association, Evidence, Filter, PanelMember, Selection, Substitutes, associations, p_value,
    panel, select,
};
pub use settled::{Assignment, FEWEST_ROWS, Partition, Voters, map};
pub use target::{Target, commonest};
pub use tree::{Branch, Place, Tree};

use thumbrule_table::{Kind, Monitor, TableError};

/// Why a tree or a selection could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum PatternError {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("there are no rows to learn from")]
    NoRows,
    #[error("column {name:?} must hold numbers, as it did in training, but it is read as {found}")]
    NotNumbers { name: String, found: Kind },
    #[error("cancelled")]
    Cancelled,
}

fn proceed(monitor: &dyn Monitor) -> Result<(), PatternError> {
    if monitor.cancelled() { Err(PatternError::Cancelled) } else { Ok(()) }
}
