//! Typed columns with blanks. Cloning a table or a column shares its values.

mod categories;
mod column;
mod monitor;
mod numbers;
mod table;
mod wording;

pub use categories::{Categories, CategoriesBuilder};
pub use column::{Column, Kind, Values};
pub use monitor::{Monitor, Silent};
pub use numbers::{Buffer, Numbers, format_number};
pub use table::{Table, TableError, nearest_name};
pub use wording::counted;
