//! The search for the best rules of each size.

mod options;

pub use options::{
    Direction, MAX_CONDITIONS, MAX_CUTS, MAX_TOP, Missing, Plan, Problem, SearchOptions, Shard,
};
