use std::str::FromStr;

use serde::Deserialize;

/// A language that rules can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Language {
    /// One expression.
    Sql,
    /// One spreadsheet formula, for row 2 of a sheet whose first row names the columns.
    Excel,
    /// A function of one row.
    Python,
    /// A function of a data frame.
    R,
}

impl FromStr for Language {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_lowercase().as_str() {
            "sql" => Ok(Self::Sql),
            "excel" => Ok(Self::Excel),
            "python" => Ok(Self::Python),
            "r" => Ok(Self::R),
            _ => Err(format!("cannot export to {name:?}; use sql, excel, python or r")),
        }
    }
}

impl TryFrom<String> for Language {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

/// A database's own SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Dialect {
    #[serde(alias = "postgres")]
    PostgreSql,
    Sqlite,
    DuckDb,
    /// MySQL and MariaDB.
    #[serde(alias = "mariadb")]
    MySql,
}

/// Which of the columns of `predict` the code gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exported {
    /// The label, as text.
    #[default]
    #[serde(alias = "label")]
    Prediction,
    /// The rate among the training rows that answered alike, or a score's risk.
    #[serde(alias = "risk")]
    Rate,
    /// The total of a sum of points.
    Points,
    /// Whether a blank could have changed the label: `yes` or `no`.
    #[serde(alias = "depends-on-blank")]
    DependsOnBlank,
}

/// What code to write. A [`Language`] alone converts to these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportOptions {
    /// The language.
    pub to: Language,
    /// For SQL. Without one, the code runs in PostgreSQL, SQLite and DuckDB.
    #[serde(default)]
    pub dialect: Option<Dialect>,
    /// The table holds numbers as numbers, labels as the rule spells them, and blanks as nulls.
    #[serde(default)]
    pub typed: bool,
    /// What the code gives.
    #[serde(default)]
    pub value: Exported,
}

impl From<Language> for ExportOptions {
    fn from(to: Language) -> Self {
        Self { to, dialect: None, typed: false, value: Exported::default() }
    }
}
