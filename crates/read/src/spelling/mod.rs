//! What one cell means, with no regard to its column.

pub mod blank;
pub mod date;
pub mod label;
pub mod number;
