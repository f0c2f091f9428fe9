//! Standard SQL. A blank is NULL.

use std::collections::BTreeSet;

use thumbrule_table::format_number;

use super::writer::{Dialect, Level, branches, commas, stacked};
use super::{Limits, Program, Source};

/// The most digits that a decimal constant can have and still convert to the nearest double.
const DECIMAL_DIGITS: usize = 15;

pub(super) fn write(program: &Program) -> String {
    let branches = branches(&Sql(program), program);
    if branches.is_empty() {
        return quoted(program.default) + "\n";
    }
    let branch = |(test, label): &(String, Option<&str>)| {
        format!("WHEN {test} THEN {}\n", label.map_or("NULL".into(), quoted))
    };
    let branches: String = branches.iter().map(branch).collect();
    format!("CASE\n{branches}ELSE {}\nEND\n", quoted(program.default)).replace(BREAK, "\n")
}

/// Stands for a line break in a name or a label while the lines around it are indented.
const BREAK: char = '\0';

fn enclosed(text: &str, quote: &str) -> String {
    let text = text.replace(quote, &quote.repeat(2)).replace(BREAK, "");
    format!("{quote}{}{quote}", text.replace('\n', &BREAK.to_string()))
}

fn quoted(text: impl AsRef<str>) -> String {
    enclosed(text.as_ref(), "'")
}

fn text(source: &Source) -> String {
    format!("TRIM(CAST({} AS VARCHAR))", enclosed(source.name, "\""))
}

struct Sql<'a>(&'a Program<'a>);

impl Dialect for Sql<'_> {
    const EQUALITY: [&'static str; 2] = ["=", "<>"];

    /// SQLite keeps imported numbers as text, which `+ 0` converts and which the first test tells
    /// from other text. Other databases have a NaN that is above every number.
    fn number(&self, source: &Source) -> String {
        let (name, text) = (enclosed(source.name, "\""), text(source));
        let from_text = |cell: String| (cell.clone(), self.operand(cell));
        let (cell, value) = match self.0.limits {
            Limits::Value => from_text(format!("NULLIF(LTRIM({text}, '<>=≤≥ '), '')")),
            Limits::Blank => from_text(format!(
                "CASE WHEN SUBSTR({text}, 1, 1) NOT IN ('', '<', '>', '≤', '≥') THEN {text} END"
            )),
            Limits::Unexpected => (name.clone(), format!("{name} + 0")),
        };
        let codes = match commas(source.number_codes(), |code| self.constant(code)) {
            none if none.is_empty() => none,
            codes => format!(" AND {value} NOT IN ({codes})"),
        };
        format!(
            "CASE WHEN {cell} = CAST({cell} AS DOUBLE PRECISION) \
             AND {text} NOT IN ('nan', '-nan', 'NaN'){codes} THEN {value} END"
        )
    }

    fn label(&self, source: &Source) -> String {
        let (text, codes) = (text(source), source.text_codes());
        let blanks = self.0.blanks.iter().copied().chain(codes.iter().map(String::as_str));
        format!("CASE WHEN {text} NOT IN ({}) THEN {text} END", commas(blanks, quoted))
    }

    fn is_blank(&self, value: &str, _: bool) -> String {
        format!("{value} IS NULL")
    }

    fn not(&self, test: &str) -> String {
        format!("NOT ({test})")
    }

    fn at_least(&self, count: usize, parts: &[String]) -> String {
        if count == 1 || count == parts.len() {
            return stacked(parts, [if count == 1 { "OR " } else { "AND " }, ""], "  ");
        }
        self.points(count as i64, &Vec::from_iter(parts.iter().map(|part| (1, part.clone()))))
    }

    fn points(&self, needed: i64, items: &[(i64, String)]) -> String {
        let term = |(points, test): &(_, _)| format!("CASE WHEN {test} THEN {points} ELSE 0 END");
        format!(
            "{} >= {needed}",
            stacked(&Vec::from_iter(items.iter().map(term)), ["+ ", ""], "  ")
        )
    }

    fn matches(&self, source: &Source, level: &Level, wanted: bool) -> String {
        let mut label = if wanted && !level.like_blank { text(source) } else { self.label(source) };
        if level.caseless {
            label = format!("LOWER({label})");
            // SQLite lowers ASCII letters only.
            let letters = level.spellings.iter().flat_map(|spelling| spelling.chars());
            for small in BTreeSet::from_iter(letters.filter(|c| !c.is_ascii())) {
                let capital = small.to_uppercase().to_string();
                if capital != small.to_string() && !capital.is_ascii() {
                    label = format!("REPLACE({label}, '{capital}', '{small}')");
                }
            }
        }
        let not = if wanted { "" } else { "NOT " };
        format!("{label} {not}IN ({})", commas(&level.spellings, quoted))
    }

    fn divide(&self, left: &str, right: &str) -> String {
        format!("({left} / NULLIF({right}, 0))")
    }

    /// DuckDB loads these words as truth values, and SQLite stores truth values as numbers.
    fn truth_value(&self, level: &str) -> Option<&'static str> {
        match level {
            "yes" | "y" | "t" => Some("true"),
            "no" | "n" | "f" => Some("false"),
            "true" => Some("1"),
            "false" => Some("0"),
            _ => None,
        }
    }

    fn constant(&self, value: f64) -> String {
        let plain = format_number(value);
        if plain.len() > DECIMAL_DIGITS { format!("{value:e}") } else { plain }
    }

    fn operand(&self, number: String) -> String {
        format!("CAST({number} AS DOUBLE PRECISION)")
    }
}
