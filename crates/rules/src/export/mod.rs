//! Rules as code for other programs. Every language turns a cell into a number or a label that
//! may be blank, and lets no comparison on a blank hold.

mod excel;
mod python;
mod r;
mod sql;
mod writer;

use std::str::FromStr;

use crate::Predicate;

/// A language that rules can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// One expression of standard SQL.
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

/// Rules that are tried in order, and how the cells that they ask about are read.
#[derive(Clone, Debug)]
pub struct Program<'a> {
    /// Each rule, with the label that it gives.
    pub steps: Vec<(&'a Predicate, &'a str)>,
    /// The label of a row that meets no rule.
    pub default: &'a str,
    /// Whether a row gets no answer once it reaches a rule with a blank in its columns.
    pub omit_missing: bool,
    /// Every column that the rules need.
    pub sources: Vec<Source<'a>>,
    /// Text that is a blank in any column.
    pub blanks: &'a [&'a str],
    /// Text, in lower case, that is a blank among numbers.
    pub blank_numbers: &'a [&'a str],
    /// What a cell such as `<0.01` means.
    pub limits: Limits,
}

/// How the cells of one column are read.
#[derive(Clone, Debug, Default)]
pub struct Source<'a> {
    /// The column's name.
    pub name: &'a str,
    /// Whether it holds numbers.
    pub numeric: bool,
    /// Its own values that mean a blank.
    pub codes: Vec<&'a str>,
    /// Its levels that match in any letter case.
    pub caseless: Vec<&'a str>,
}

/// The meaning of a measurement that is written as a limit, such as `<0.01`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limits {
    /// There are none.
    Unexpected,
    /// The limit itself.
    Value,
    /// A blank.
    Blank,
}

/// Why rules cannot be written in a language.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ExportError {
    #[error(
        "a spreadsheet formula cannot hold this much (8192 characters, 64 levels deep); \
         export to sql, python or r"
    )]
    TooLong,
    #[error(
        "SQL and spreadsheets cannot tell the columns {0:?} and {1:?} apart; rename one and fit \
         again, or export to python or r"
    )]
    SameName(String, String),
}

impl Program<'_> {
    /// The code, ending with a line break.
    pub fn write(&self, language: Language) -> Result<String, ExportError> {
        match language {
            Language::Sql => self.check_names().map(|()| sql::write(self)),
            Language::Excel => self.check_names().and_then(|()| excel::write(self)),
            Language::Python => Ok(python::write(self)),
            Language::R => Ok(r::write(self)),
        }
    }

    fn check_names(&self) -> Result<(), ExportError> {
        let mut seen = std::collections::HashMap::new();
        self.sources.iter().try_for_each(|Source { name, .. }| {
            let twin = seen.insert(name.to_lowercase(), name);
            twin.map_or(Ok(()), |twin| Err(ExportError::SameName((*twin).into(), (*name).into())))
        })
    }

    /// The rules as comments that no name can break out of.
    fn comments(&self, indent: &str) -> String {
        let line = |(rule, label): &(&Predicate, &str)| {
            let text = format!("{label} if {rule}").replace(char::is_control, " ");
            format!("{indent}# {text}\n")
        };
        self.steps.iter().map(line).collect()
    }
}

impl Source<'_> {
    fn number_codes(&self) -> Vec<f64> {
        self.codes.iter().filter_map(|code| writer::as_number(code)).collect()
    }

    fn text_codes(&self) -> Vec<String> {
        self.codes.iter().flat_map(|code| writer::spellings(code)).collect()
    }
}
