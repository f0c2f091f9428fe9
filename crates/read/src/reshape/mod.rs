//! Tables with genes in rows, and sample sheets.

mod join;
mod transpose;

pub use join::join;
pub use transpose::transpose;
