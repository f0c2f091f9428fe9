//! A table's typical rows and outliers, from a tree that is learned without labels.

mod describe;
mod find;
mod learner;
mod model;
mod options;
mod predict;
mod stored;

pub use describe::{Branching, HeatMap, Outlier, Pattern, PatternsResult, Telling};
pub(crate) use find::described;
pub use find::{find_patterns, update_patterns};
pub(crate) use learner::{held_out_answers, learning_target, truth};
pub use model::TreeModel;
pub use options::PatternsOptions;
pub(crate) use options::{prepare, refuse_weights};
pub use predict::TreePrediction;
