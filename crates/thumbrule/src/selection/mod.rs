//! The few columns that matter, how steady that choice is, and whether it helps.

mod automatic;
mod options;
mod result;
mod run;
mod selector;

pub use options::{SelectOptions, SelectionOptions, Thresholds};
pub use result::{Basis, BeforeAndAfter, Feature, SelectResult, Substitute};
pub(crate) use run::Selected;
pub use run::select;
pub(crate) use selector::Selector;
