//! How a column stood in its file, so that exported code can read that file as we did.

use std::ops::Not;

use serde::{Deserialize, Serialize};

/// What reading changed in one column. The default is a column that needed nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The name as the file has it, where that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    /// What stood for a blank, other than an empty cell.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blanks: Vec<String>,
    /// Text to replace, in this order, to leave a plain number: `%` by nothing, `,` by `.`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<(String, String)>,
    /// Whole cells that were read as something else: `Yes.` as `Yes`, `12-` as `-12`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<(String, String)>,
    /// Why no program can get a row's value from that row of the file, if so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
    /// Whether its numbers are in single precision.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_single: bool,
    /// Whether it has the level `None` and no blank, so that a NaN from pandas must be that level.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_none_a_level: bool,
}

impl Origin {
    /// Whether the column needed nothing.
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}
