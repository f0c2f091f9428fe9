//! The few columns that matter, how steady that choice is, and whether it helps.

mod automatic;
mod counts;
mod options;
mod result;
mod run;
mod selector;

pub(crate) use counts::scale_counts;
pub use options::{SelectOptions, SelectionOptions, Thresholds};
pub use result::{Basis, BeforeAndAfter, Feature, SelectResult, Substitute};
pub(crate) use run::Selected;
pub use run::select;
pub(crate) use selector::Selector;
