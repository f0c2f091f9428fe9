//! SQL. A blank is NULL. Without a dialect, it is what PostgreSQL, SQLite and DuckDB share.

mod numbers;

use std::collections::BTreeSet;

use thumbrule_table::{Message, format_number};

use super::branches::{Branches, branches};
use super::syntax::{Level, Syntax, as_number, commas, stacked};
use super::{Dialect, ExportOptions, Program, Source, needs_types};

/// The most digits that a decimal constant can have and still convert to the nearest double.
const DECIMAL_DIGITS: usize = 15;
/// Stands for a line break in a name or a label while the lines around it are indented.
const BREAK: char = '\0';

pub(super) fn write(program: &Program, options: &ExportOptions) -> Result<String, Message> {
    let sql = Sql { program, dialect: options.dialect, typed: options.typed };
    if let Some(source) =
        program.sources.iter().find(|source| source.needs_text() && sql.dialect.is_none())
    {
        return Err(needs_types(
            source.name,
            "points separate its thousands, which needs a dialect",
        ));
    }
    let Branches { tried, otherwise } = branches(&sql, program);
    let whens = tried.iter().map(|(test, answer)| format!("WHEN {test} THEN {answer}\n"));
    let whens: String = sql.name_check().into_iter().chain(whens).collect();
    let code =
        if whens.is_empty() { otherwise } else { format!("CASE\n{whens}ELSE {otherwise}\nEND") };
    Ok(code.replace(BREAK, "\n") + "\n")
}

fn enclosed(text: &str, quote: &str) -> String {
    let text = text.replace(quote, &quote.repeat(2)).replace(BREAK, "");
    format!("{quote}{}{quote}", text.replace('\n', &BREAK.to_string()))
}

struct Sql<'a> {
    program: &'a Program<'a>,
    dialect: Option<Dialect>,
    typed: bool,
}

impl Sql<'_> {
    fn quoted(&self, text: impl AsRef<str>) -> String {
        let text = text.as_ref();
        // Whether a backslash escapes depends on how MySQL is set up.
        if self.dialect == Some(Dialect::MySql) && text.contains('\\') {
            let digits: String = text.bytes().map(|byte| format!("{byte:02X}")).collect();
            return format!("_utf8mb4 X'{digits}'");
        }
        enclosed(text, "'")
    }

    fn list(&self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        format!("({})", commas(texts, |text| self.quoted(text)))
    }

    fn name(&self, source: &Source) -> String {
        match self.dialect {
            Some(Dialect::Sqlite | Dialect::MySql) => enclosed(source.header(), "`"),
            // It trims the names in a file.
            Some(Dialect::DuckDb) => enclosed(source.header().trim(), "\""),
            Some(Dialect::PostgreSql) | None => enclosed(source.header(), "\""),
        }
    }

    /// The cell as text, whatever its type.
    fn text(&self, source: &Source) -> String {
        let name = self.name(source);
        match self.dialect {
            Some(Dialect::PostgreSql | Dialect::DuckDb) => format!("TRIM({name}::text)"),
            Some(Dialect::Sqlite | Dialect::MySql) => format!("TRIM({name})"),
            None => format!("TRIM(CAST({name} AS VARCHAR))"),
        }
    }

    /// MySQL's text is equal whatever its case and accents, and its bytes are not.
    fn exactly(&self, text: &str, others: &[String]) -> String {
        match self.dialect {
            Some(Dialect::MySql) if others.iter().all(|other| other.is_ascii()) => {
                format!("CAST({text} AS BINARY)")
            }
            Some(Dialect::MySql) => format!("CAST(CAST({text} AS CHAR) AS BINARY)"),
            _ => text.to_owned(),
        }
    }

    /// SQLite reads an unknown name in double quotes as a string. This makes it overflow instead.
    fn name_check(&self) -> Option<String> {
        let can_tell = |source: &&Source| {
            !source.has_level(source.header()) && as_number(source.header()).is_none()
        };
        let is_unknown = |source: &Source| {
            format!("{} IN ({} || '')", self.quoted(source.header()), self.name(source))
        };
        let tests = Vec::from_iter(self.program.sources.iter().filter(can_tell).map(is_unknown));
        (self.dialect.is_none() && !tests.is_empty()).then(|| {
            format!(
                "/* Stops SQLite, with an overflow, if a column is absent. */\n\
                 WHEN ABS(CASE WHEN {} THEN -9223372036854775807 - 1 END) < 0 THEN NULL\n",
                tests.join(" OR ")
            )
        })
    }

    /// Only SQLite and the C locale need more than LOWER, which they apply to ASCII alone.
    fn lowered(&self, text: &str, spellings: &[String]) -> String {
        let knows_all = matches!(self.dialect, Some(Dialect::DuckDb | Dialect::MySql));
        let letters = spellings.iter().flat_map(|spelling| spelling.chars());
        let mut lowered = format!("LOWER({text})");
        for small in BTreeSet::from_iter(letters.filter(|c| !c.is_ascii() && !knows_all)) {
            let capital = small.to_uppercase().to_string();
            if capital != small.to_string() && !capital.is_ascii() {
                lowered = format!("REPLACE({lowered}, '{capital}', '{small}')");
            }
        }
        lowered
    }

    /// The database converts each level to the column's own type.
    fn matches_typed(&self, source: &Source, level: &Level, wanted: bool) -> String {
        let is_own = |spelling: &&String| {
            as_number(spelling).is_none() || source.has_level(spelling) || level.codes.is_empty()
        };
        let mut spellings = Vec::from_iter(level.spellings.iter().filter(is_own).cloned());
        if spellings.is_empty() {
            spellings.push(level.spellings[0].clone());
        }
        spellings.extend(source.codes.iter().filter(|_| !wanted).map(|&code| code.to_owned()));
        let are_codes = spellings.iter().all(|spelling| as_number(spelling).is_some());
        let name = if are_codes {
            self.name(source)
        } else {
            self.exactly(&self.name(source), &spellings)
        };
        match &spellings[..] {
            [only] => {
                format!("{name} {} {}", Self::EQUALITY[usize::from(!wanted)], self.quoted(only))
            }
            _ => format!("{name} {}IN {}", if wanted { "" } else { "NOT " }, self.list(&spellings)),
        }
    }
}

impl Syntax for Sql<'_> {
    const EQUALITY: [&'static str; 2] = ["=", "<>"];

    fn number(&self, source: &Source) -> String {
        let number = if self.typed { self.name(source) } else { self.read_number(source) };
        let without = |number, code| format!("NULLIF({number}, {})", self.constant(code));
        source.number_codes().into_iter().fold(number, without)
    }

    fn label(&self, source: &Source) -> String {
        if self.typed && source.codes.is_empty() {
            return self.name(source);
        }
        let (text, blanks) = (self.text(source), self.program.likely_blanks(source));
        format!(
            "CASE WHEN {} NOT IN {} THEN {text} END",
            self.exactly(&text, &blanks),
            self.list(&blanks)
        )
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
        self.reaches(
            &self.sum(&Vec::from_iter(parts.iter().map(|part| (1, part.clone())))),
            count as i64,
        )
    }

    fn sum(&self, items: &[(i64, String)]) -> String {
        let term = |(points, test): &(_, _)| format!("CASE WHEN {test} THEN {points} ELSE 0 END");
        stacked(&Vec::from_iter(items.iter().map(term)), ["+ ", ""], "  ")
    }

    fn pick(&self, position: &str, values: &[f64]) -> String {
        let when =
            |(at, &value): (usize, &f64)| format!("  WHEN {at} THEN {}\n", self.constant(value));
        format!("CASE {position}\n{}END", String::from_iter(values.iter().enumerate().map(when)))
    }

    fn answer(&self, label: Option<&str>) -> String {
        label.map_or("NULL".into(), |label| self.quoted(label))
    }

    fn matches(&self, source: &Source, level: &Level, wanted: bool) -> String {
        if self.typed {
            return self.matches_typed(source, level, wanted);
        }
        let mut label =
            if wanted && !level.like_blank { self.text(source) } else { self.label(source) };
        if level.caseless {
            label = self.lowered(&label, &level.spellings);
        }
        let not = if wanted { "" } else { "NOT " };
        let spelt = format!(
            "{} {not}IN {}",
            self.exactly(&label, &level.spellings),
            self.list(&level.spellings)
        );
        if level.codes.is_empty() {
            return spelt;
        }
        // A column of decimals prints the code 1 as 1.00, with any number of zeros.
        let bare = match self.dialect {
            Some(Dialect::MySql) => format!("TRIM(TRAILING '0' FROM {})", self.text(source)),
            _ => format!("RTRIM({}, '0')", self.text(source)),
        };
        let codes = self.list(
            level.codes.iter().map(|code| format!("{code:?}").trim_end_matches('0').to_owned()),
        );
        format!("({spelt} {} {bare} {not}IN {codes})", if wanted { "OR" } else { "AND" })
    }

    fn divide(&self, left: &str, right: &str) -> String {
        format!("({left} / NULLIF({right}, 0))")
    }

    /// DuckDB loads these words as truth values, and SQLite and MySQL store those as numbers.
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

    fn operand(&self, number: String, is_constant: bool) -> String {
        match self.dialect {
            Some(_) if !is_constant && !self.typed => number,
            Some(Dialect::MySql) => format!("CAST({number} AS DOUBLE)"),
            _ => format!("CAST({number} AS DOUBLE PRECISION)"),
        }
    }
}
