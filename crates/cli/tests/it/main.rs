//! Tests that drive the command as a user does.

mod errors;
mod format_1;
mod patterns;
mod predict;
mod rules;
mod safety;
mod screens;
mod shell;
