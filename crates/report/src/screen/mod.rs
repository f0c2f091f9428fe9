//! Results as text for one screen.

mod evaluation;
mod figures;
mod layout;
mod patterns;
mod rules;
mod score;
mod selection;

pub(crate) use evaluation::evaluation;
pub use layout::grid;
pub(crate) use patterns::largest_patterns;
pub use patterns::{PATTERNS, patterns};
pub(crate) use rules::rules;
pub(crate) use selection::{discovery, selection};
