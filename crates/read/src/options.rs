use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use thumbrule_table::Kind;

/// How to read a table. Whatever is left unset is worked out from the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// The character between cells.
    pub delimiter: Option<char>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// A text encoding by its usual name, such as `windows-1252`.
    pub encoding: Option<String>,
    /// Whether the table's first row names the columns.
    pub header: Option<bool>,
    /// How many rows stand above the table.
    pub skip_rows: Option<usize>,
    /// How many rows stand below the table, not counting empty ones.
    pub skip_footer: Option<usize>,
    /// A workbook's sheet, by name or by number from 1.
    pub sheet: Option<String>,
    /// The file has a row for each measurement and a column for each sample.
    pub transpose: bool,
    /// A table with more columns for each sample, joined by sample name.
    pub labels: Option<PathBuf>,
    /// Columns to read as categories, whatever they look like.
    pub category: Vec<String>,
    /// More spellings of a blank: `-999` in any column, or `age=-999` in one.
    pub missing_codes: Vec<String>,
    /// The order in dates such as 01/02/2024.
    pub date_order: Option<DateOrder>,
    /// What a cell such as `<0.01` becomes in a column of numbers. Unset, it is an error.
    pub censored: Option<Censored>,
    /// The kinds that a saved model expects. Names that the file lacks are passed over.
    pub kinds: BTreeMap<String, Kind>,
    /// The levels that a saved model knows. Other spellings of one (`yes` for `Yes`) become it.
    pub levels: BTreeMap<String, Vec<String>>,
    /// Columns whose values name things, such as the target and the group. Their numbers keep
    /// their spelling. Names that the file lacks are passed over.
    pub label_columns: Vec<String>,
    /// The column to predict, which is among `label_columns`. Unlike the others, it takes the
    /// missing codes for all columns, as [`target_codes`](crate::target_codes) says.
    pub target: Option<String>,
    /// The column of the rows' weights, without which a file that has its own is refused.
    pub weight: Option<String>,
    /// The only columns in use; the others stay in the table, but cause no error. This marks new
    /// data for a model, where a row of blanks is still a row.
    pub needed: Option<Vec<String>>,
    /// Columns not in use. They stay in the table, but cause no error.
    pub unused: Vec<String>,
}

impl ReadOptions {
    /// The kind that column `name` must have, if any.
    pub(crate) fn kind_of(&self, name: &str) -> Option<Kind> {
        let marked = self.category.iter().any(|column| column == name);
        self.kinds.get(name).copied().or(marked.then_some(Kind::Category))
    }

    pub(crate) fn is_label(&self, name: &str) -> bool {
        self.label_columns.iter().any(|column| column == name)
    }

    pub(crate) fn keeps_blank_rows(&self) -> bool {
        self.needed.is_some() && !self.transpose
    }

    /// Names that the caller expects in the header.
    pub(crate) fn expected_names(&self) -> impl Iterator<Item = &str> {
        let listed = self.label_columns.iter().chain(self.needed.iter().flatten());
        listed.chain(self.kinds.keys()).map(String::as_str)
    }
}

/// The mark before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    /// 1,234.5
    #[serde(alias = ".")]
    Point,
    /// 1.234,5
    #[serde(alias = ",")]
    Comma,
}

/// Which of day and month comes first in a date that ends with the year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// 31/12/2024
    Dmy,
    /// 12/31/2024
    Mdy,
}

/// What to do with a measurement beyond a limit, such as `<0.01`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Censored {
    /// Use the limit itself.
    Limit,
    /// Treat it as unknown.
    Blank,
}

/// What a format is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub options: &'a ReadOptions,
    /// Whether a column's spelling matters, even if it holds only numbers.
    pub as_text: &'a (dyn Fn(&str) -> bool + Sync),
}
