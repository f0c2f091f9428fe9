//! A table's typical rows and outliers, from a tree that is learned without labels.

mod cache;
mod describe;
mod find;
mod learner;
mod model;
mod naming;
mod options;
mod outcomes;
mod result;
mod settled;
mod stored;
mod streamed;

pub use find::{find_patterns, update_patterns};
pub(crate) use learner::{Method, held_out_answers, learning_target, truth};
pub use model::TreeModel;
pub use options::PatternsOptions;
pub(crate) use options::{prepare, refuse_weights};
pub use result::{
    Branching, Dot, HeatMap, Outlier, Pattern, PatternRule, PatternsResult, Telling, TreePrediction,
};
