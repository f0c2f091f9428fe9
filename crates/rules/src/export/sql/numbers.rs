//! A cell as a number, whether the database holds it as one or as the file's text.

use super::Sql;
use crate::export::source::LIMIT_SIGNS;
use crate::export::syntax::{as_number, distinct};
use crate::export::{Dialect, Limits, Source};

/// All that a plain number is made of.
const NUMBER_SIGNS: &str = "+-.0123456789eE";

impl Sql<'_> {
    pub(super) fn read_number(&self, source: &Source) -> String {
        let (name, text) = (self.name(source), self.text(source));
        // Without a dialect an unforeseen limit would be no error, so every column allows for one.
        let limits = match self.program.limits {
            limits if source.had_limits() || self.dialect.is_none() => limits,
            _ => Limits::Unexpected,
        };
        let mut blanks = source.own_blanks(limits);
        blanks.retain(|blank| as_number(blank).is_none());
        let repaired = self.repaired(source, limits);
        let is_plain = repaired.is_none() && blanks.is_empty() && limits == Limits::Unexpected;
        let value = repaired.unwrap_or_else(|| name.clone());
        let is_limit = (limits == Limits::Blank).then(|| {
            format!("SUBSTR({text}, 1, 1) IN {}", self.list(LIMIT_SIGNS.map(String::from)))
        });
        // Text without a digit needs no list where it cannot make an error.
        let has_digit = |blank: &&String| blank.contains(|c: char| c.is_ascii_digit());
        let with_digits = Vec::from_iter(blanks.iter().filter(has_digit));
        let is_listed =
            (!with_digits.is_empty()).then(|| format!("{text} IN {}", self.list(with_digits)));
        let skipped = |tests: &[&Option<String>]| {
            String::from_iter(
                tests.iter().copied().flatten().map(|test| format!("WHEN {test} THEN NULL ")),
            )
        };

        match self.dialect {
            Some(Dialect::PostgreSql | Dialect::DuckDb) => {
                let usual = ["", "na", "nan", "-nan"].map(String::from).into_iter();
                let blanks = self.list(distinct(
                    usual.chain(blanks.iter().map(|blank| blank.to_ascii_lowercase())),
                ));
                format!(
                    "CASE {}WHEN LOWER({text}) NOT IN {blanks} THEN {value}::float8 END",
                    skipped(&[&is_limit])
                )
            }
            // These two would take 47% for 47 and a word for 0, so each is made to fail.
            Some(Dialect::Sqlite) => {
                let loaded = if source.needs_text() {
                    format!("WHEN typeof({name}) IN ('integer', 'real') THEN json('text needed') ")
                } else {
                    String::new()
                };
                format!(
                    "CASE {loaded}{}WHEN {value} = CAST({value} AS REAL) THEN {value} + 0.0 \
                     WHEN {name} GLOB '*[0-9]*' THEN json({name} || '?') END",
                    skipped(&[&is_listed, &is_limit])
                )
            }
            Some(Dialect::MySql) => {
                let loaded = if source.needs_text() {
                    format!(" OR CHARSET({name}) = 'binary'")
                } else {
                    String::new()
                };
                format!(
                    "CASE {}WHEN {value} REGEXP '[0-9]' THEN IF({value} REGEXP '[^-+.0-9eE ]'{loaded}, \
                     EXP(999 + LENGTH({name})), {value} + 0e0) END",
                    skipped(&[&is_listed, &is_limit])
                )
            }
            // The test tells SQLite's numbers from its other text. The others have a NaN.
            None if is_plain => format!(
                "CASE WHEN {name} = CAST({name} AS DOUBLE PRECISION) THEN NULLIF({name} + 0e0, 'NaN') END"
            ),
            None => {
                let plain = if value == name { &text } else { &value };
                let passes = |blank: &&String| {
                    has_digit(blank) || blank.chars().all(|c| NUMBER_SIGNS.contains(c))
                };
                let blanks =
                    self.list([&String::new()].into_iter().chain(blanks.iter().filter(passes)));
                format!(
                    "CASE WHEN TRIM({plain}, '{NUMBER_SIGNS} ') = '' AND {text} NOT IN {blanks} \
                     THEN CAST({value} AS DOUBLE PRECISION) END"
                )
            }
        }
    }

    /// The cell's text as a plain number, if it needs anything for that.
    fn repaired(&self, source: &Source, limits: Limits) -> Option<String> {
        let (repairs, aliases) = (source.repairs(), &source.origin.aliases);
        if repairs.is_empty() && aliases.is_empty() && limits != Limits::Value {
            return None;
        }
        // Without its cast, a column that was loaded as numbers is an error.
        let text = if source.needs_text() {
            format!("TRIM({})", self.name(source))
        } else {
            self.text(source)
        };
        let replace = |text, (from, to): &(String, String)| {
            format!("REPLACE({text}, {}, {})", self.quoted(from), self.quoted(to))
        };
        let mut plain = repairs.into_iter().fold(text.clone(), replace);
        if limits == Limits::Value {
            plain = match self.dialect {
                Some(Dialect::MySql) => format!("REGEXP_REPLACE({plain}, '^[<>=≤≥ ]+', '')"),
                _ => format!("LTRIM({plain}, '<>=≤≥ ')"),
            };
        }
        let when = |(cell, meant): &(String, String)| {
            format!("WHEN {} THEN {} ", self.quoted(cell), self.quoted(meant))
        };
        Some(match String::from_iter(aliases.iter().map(when)) {
            none if none.is_empty() => plain,
            whens => format!("(CASE {text} {whens}ELSE {plain} END)"),
        })
    }
}
