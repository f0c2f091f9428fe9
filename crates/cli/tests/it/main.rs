//! Tests that drive the command as a user does.

mod errors;
mod patterns;
mod predict;
mod rules;
mod shell;
