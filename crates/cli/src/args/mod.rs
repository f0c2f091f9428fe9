//! Groups of options that several commands share.

mod cohort;
mod data;
mod dictionary;
mod follow_up;
mod input;
mod lists;
mod objective;
mod output;
mod search;
mod selection;

pub use data::{DataArgs, Loaded, ValidationArgs};
pub use dictionary::DictionaryArgs;
pub use follow_up::FollowUpArgs;
pub use input::{InputArgs, file_name, read_table};
pub use lists::{column_names, possible_names, word};
pub use objective::ObjectiveArgs;
pub use output::OutputArgs;
pub use search::{Blanks, SearchArgs};
pub use selection::SelectionArgs;
