//! The search against a naive enumerator, and the ways in which its answer must not change.

mod agreement;
mod cases;
mod cuts;
mod invariance;
mod learning;
mod oracle;
mod scores;
