use thumbrule_table::Kind;

use super::codes::Codes;
use crate::ReadOptions;
use crate::spelling::number::DecimalMarks;

/// What bears on reading one column.
pub struct Context<'a> {
    pub name: &'a str,
    pub options: &'a ReadOptions,
    pub marks: DecimalMarks,
    pub kind: Option<Kind>,
    pub codes: Codes<'a>,
    pub is_label: bool,
    pub in_use: bool,
}
