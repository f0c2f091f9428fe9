//! Python without imports. A blank number is NaN, and a blank label is `None`.

use super::writer::{Dialect, Level, branches, commas, escaped, stacked};
use super::{Limits, Program, Source};

const INDENT: &str = "    ";

pub(super) fn write(program: &Program) -> String {
    let branch = |(test, label): (String, Option<&str>)| {
        let (test, label) = (test.replace('\n', "\n    "), label.map_or("None".into(), escaped));
        format!("    if {test}:\n        return {label}\n")
    };
    let branches: String = branches(&Python, program).into_iter().map(branch).collect();
    let limits = match program.limits {
        Limits::Unexpected => "",
        Limits::Value => "\n        text = text.lstrip(\"<>=\\u2264\\u2265\")",
        Limits::Blank => "\n        text = \"nan\" if text[0] in \"<>\\u2264\\u2265\" else text",
    };
    format!(
        r#"def predict_rule(row):
    """Return the label of one row: a dict, or anything else indexed by column name."""
    blanks = [{blanks}]
    nan = float("nan")

    def label(name, codes=()):
        text = "" if row[name] is None else str(row[name]).strip()
        return None if text in blanks or text in codes else text

    def lower(text):
        return text and text.lower()

    def number(name, codes=()):
        text = label(name, codes) or "nan"{limits}
        value = nan if text.lower() in [{blank_numbers}] else float(text)
        return nan if value in codes else value

    def is_nan(value):
        return value != value

{comments}{branches}    return {default}
"#,
        blanks = commas(program.blanks, escaped),
        blank_numbers = commas(program.blank_numbers, escaped),
        comments = program.comments(INDENT),
        default = escaped(program.default),
    )
}

fn call(function: &str, source: &Source, codes: &[String]) -> String {
    let codes = if codes.is_empty() { String::new() } else { format!(", [{}]", codes.join(", ")) };
    format!("{function}({}{codes})", escaped(source.name))
}

struct Python;

impl Dialect for Python {
    const EQUALITY: [&'static str; 2] = ["==", "!="];

    fn number(&self, source: &Source) -> String {
        let numbers = source.number_codes().into_iter().map(|code| self.constant(code));
        call("number", source, &Vec::from_iter(numbers.chain(source.codes.iter().map(escaped))))
    }

    fn label(&self, source: &Source) -> String {
        call("label", source, &Vec::from_iter(source.text_codes().iter().map(escaped)))
    }

    fn is_blank(&self, value: &str, numeric: bool) -> String {
        if numeric { format!("is_nan({value})") } else { format!("{value} is None") }
    }

    fn not(&self, test: &str) -> String {
        format!("not {test}")
    }

    fn at_least(&self, count: usize, parts: &[String]) -> String {
        match count {
            1 => stacked(parts, ["or ", ""], INDENT),
            _ if count == parts.len() => stacked(parts, ["and ", ""], INDENT),
            _ => format!("sum({}) >= {count}", stacked(parts, ["", ","], INDENT)),
        }
    }

    fn points(&self, needed: i64, items: &[(i64, String)]) -> String {
        let terms =
            Vec::from_iter(items.iter().map(|(points, test)| format!("{points} * ({test})")));
        format!("{} >= {needed}", stacked(&terms, ["+ ", ""], INDENT))
    }

    fn matches(&self, source: &Source, level: &Level, wanted: bool) -> String {
        let label = self.label(source);
        let label = if level.caseless { format!("lower({label})") } else { label };
        let test = if wanted { "in [" } else { "not in [None, " };
        format!("{label} {test}{}]", commas(&level.spellings, escaped))
    }

    fn divide(&self, left: &str, right: &str) -> String {
        format!("({left} / ({right} or nan))")
    }

    /// Always a float, since Python compares a long integer exactly.
    fn constant(&self, value: f64) -> String {
        format!("{value:?}")
    }

    fn compare(&self, value: &str, sign: &str, cut: f64, _: bool) -> String {
        let cut = self.constant(cut);
        // NaN is unequal to everything, and must not meet the test.
        if sign == "!=" {
            format!("abs({value} - {cut}) > 0")
        } else {
            format!("{value} {sign} {cut}")
        }
    }
}
