//! What columns are called, and measured in, for a reader.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use thumbrule_table::{Column, Table, message, quoted};

use crate::error::{Error, Result};

/// The meanings of columns, by their names. It may name columns that a table lacks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dictionary(pub BTreeMap<String, Meaning>);

/// What a reader is told of one column.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Meaning {
    /// Its name in words.
    pub label: Option<String>,
    /// The unit of its numbers.
    pub unit: Option<String>,
}

impl Dictionary {
    /// Reads a table with a row for each column, and the headings `column`, `label` and `unit`.
    pub fn from_table(table: &Table) -> Result<Self> {
        let headed =
            |heading| table.columns().iter().find(|of| of.name().eq_ignore_ascii_case(heading));
        let [names, labels, units] =
            ["column", "label", "unit"].map(|heading| headed(heading).map(Column::labels));
        let Some(names) = names.filter(|_| labels.is_some() || units.is_some()) else {
            return Err(Error::Data(
                "a dictionary needs the heading column, with label or unit".into(),
            ));
        };
        let mut all = BTreeMap::new();
        for (row, name) in (0..table.rows()).filter_map(|row| Some((row, names.get(row)?))) {
            let [label, unit] = [&labels, &units].map(|of| Some(of.as_ref()?.get(row)?.to_owned()));
            if all.insert(name.to_owned(), Meaning { label, unit }).is_some() {
                return Err(Error::Data(message!(
                    "the dictionary has two rows for {}",
                    quoted(name)
                )));
            }
        }
        Ok(Self(all))
    }

    /// Whether it names no column.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A column's label, or else its name.
    pub fn label<'a>(&'a self, column: &'a str) -> &'a str {
        self.0.get(column).and_then(|of| of.label.as_deref()).unwrap_or(column)
    }

    /// A column's unit.
    pub fn unit(&self, column: &str) -> Option<&str> {
        self.0.get(column)?.unit.as_deref()
    }

    /// `Heart rate (per minute)`, as far as it is known.
    pub fn title(&self, column: &str) -> String {
        let label = self.label(column);
        self.unit(column).map_or_else(|| label.to_owned(), |unit| format!("{label} ({unit})"))
    }
}
