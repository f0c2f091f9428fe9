use std::collections::HashMap;
use std::sync::Arc;

use crate::Column;

/// Why columns do not make a table, or a name does not find a column.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum TableError {
    #[error("there is no column {name:?}{}", hint(.nearest))]
    NoSuchColumn { name: String, nearest: Option<String> },
    #[error("two columns are named {0:?}; rename one")]
    RepeatedName(String),
    #[error("column {name:?} has {found} rows where the others have {expected}")]
    UnequalLength { name: String, found: usize, expected: usize },
}

fn hint(nearest: &Option<String>) -> String {
    nearest.as_ref().map(|name| format!("; did you mean {name:?}?")).unwrap_or_default()
}

/// Columns of equal length with distinct names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    columns: Arc<[Column]>,
    positions: Arc<HashMap<String, usize>>,
    rows: usize,
}

impl Table {
    /// Checks that the names differ and the lengths agree.
    pub fn new(columns: Vec<Column>) -> Result<Self, TableError> {
        let rows = columns.first().map_or(0, Column::rows);
        let mut positions = HashMap::with_capacity(columns.len());
        for (position, column) in columns.iter().enumerate() {
            let name = column.name().to_owned();
            if column.rows() != rows {
                let found = column.rows();
                return Err(TableError::UnequalLength { name, found, expected: rows });
            }
            if positions.insert(name, position).is_some() {
                return Err(TableError::RepeatedName(column.name().to_owned()));
            }
        }
        Ok(Self { columns: columns.into(), positions: positions.into(), rows })
    }

    /// A table of `rows` rows and no column.
    pub fn without_columns(rows: usize) -> Self {
        Self { rows, ..Self::default() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column called `name`, if there is one.
    pub fn get(&self, name: &str) -> Option<&Column> {
        self.positions.get(name).map(|&position| &self.columns[position])
    }

    /// Where the column called `name` stands. The error suggests a near name.
    pub fn position(&self, name: &str) -> Result<usize, TableError> {
        self.positions.get(name).copied().ok_or_else(|| TableError::NoSuchColumn {
            name: name.to_owned(),
            nearest: nearest_name(name, self.columns.iter().map(Column::name)).map(str::to_owned),
        })
    }

    /// The column called `name`. The error suggests a near name.
    pub fn column(&self, name: &str) -> Result<&Column, TableError> {
        Ok(&self.columns[self.position(name)?])
    }

    /// A copy of `rows` alone, in that order.
    #[must_use]
    pub fn take(&self, rows: &[u32]) -> Self {
        let columns = self.columns.iter().map(|column| column.take(rows)).collect();
        Self { columns, positions: self.positions.clone(), rows: rows.len() }
    }

    /// The columns at `positions`, sharing their values.
    pub fn select(&self, positions: &[usize]) -> Result<Self, TableError> {
        let columns = positions.iter().map(|&position| self.columns[position].clone());
        Ok(Self { rows: self.rows, ..Self::new(columns.collect())? })
    }

    /// This table with `extra` columns on the right.
    pub fn extended(&self, extra: impl IntoIterator<Item = Column>) -> Result<Self, TableError> {
        Self::new(self.columns.iter().cloned().chain(extra).collect())
    }
}

/// The candidate that `name` is most likely a slip for, if any is close.
pub fn nearest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const CLOSE: f64 = 0.8;
    let name = name.to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&name, &candidate.to_lowercase());
    candidates
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate))
        .filter(|&(likeness, _)| likeness >= CLOSE)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_name_gets_a_suggestion() {
        let table = Table::new(vec![Column::number("Potability", vec![1.0])]).unwrap();
        let message = table.column("potabilty").unwrap_err().to_string();
        assert_eq!(message, r#"there is no column "potabilty"; did you mean "Potability"?"#);
    }

    #[test]
    fn columns_must_agree() {
        let column = |name, rows| Column::number(name, vec![0.0; rows]);
        let repeated = Table::new(vec![column("a", 1), column("a", 1)]);
        assert_eq!(repeated, Err(TableError::RepeatedName("a".to_owned())));
        let uneven = Table::new(vec![column("a", 1), column("b", 2)]);
        assert!(matches!(uneven, Err(TableError::UnequalLength { found: 2, .. })));
    }
}
