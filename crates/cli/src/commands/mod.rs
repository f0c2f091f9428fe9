//! One file for each command: its arguments, and the calls that it makes.

pub mod discover;
pub mod evaluate;
pub mod export;
pub mod inspect;
pub mod merge;
pub mod patterns;
pub mod predict;
pub mod rules;
pub mod score;
pub mod select;
