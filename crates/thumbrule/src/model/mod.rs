//! Fitted models: what they hold, what they predict, and the file that keeps them.

mod batch;
mod export;
mod file;
mod prediction;
mod profile;
mod rules;
mod score;
mod typed;

pub use batch::{Batch, Detail, Runs, apply_in_runs};
pub use export::export_rule;
pub use file::Model;
pub use prediction::{Prediction, UNANSWERED};
pub use profile::Profile;
pub use rules::{AnswerPattern, ClassRule, RulesModel};
pub use score::{ScoreModel, TIERS};
pub(crate) use typed::absent_labels;
pub use typed::typed_rule;
