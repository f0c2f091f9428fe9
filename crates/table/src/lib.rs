//! Typed columns with blanks. Cloning a table or a column shares its values.
//!
//! Every other crate builds on this one, so it also holds how work talks to its caller:
//! [`Monitor`] and [`Message`].

mod categories;
mod column;
mod message;
mod monitor;
mod numbers;
mod origin;
mod setting;
mod table;
mod wording;

pub use categories::{Categories, CategoriesBuilder};
pub use column::{Column, Kind, Values};
pub use message::{Draft, Host, Message};
pub use monitor::{Monitor, Silent};
pub use numbers::{Buffer, Numbers, format_number};
pub use origin::Origin;
pub use setting::{Argument, Mention, Setting};
pub use table::{Table, TableError, nearest_name};
pub use wording::{counted, escaped, listed, quoted};
