//! Tables whose rows and columns are not yet samples and measurements.

mod join;
mod pressure;
mod redcap;
mod transpose;

pub use join::join;
pub use pressure::split_pressures;
pub use redcap::fill_repeats;
pub use transpose::transpose;
