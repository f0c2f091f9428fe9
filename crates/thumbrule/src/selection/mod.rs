//! The few columns that matter, how steady that choice is, and whether it helps.

mod options;
mod result;
mod run;
mod selector;

pub use options::{SelectOptions, SelectionOptions};
pub use result::{BeforeAndAfter, Feature, SelectResult, Substitute};
pub(crate) use run::Selected;
pub use run::select;
pub(crate) use selector::Selector;
