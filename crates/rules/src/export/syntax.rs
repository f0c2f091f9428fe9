//! What each language must spell, and the pieces that several spell alike.

use thumbrule_table::format_number;

use super::Source;

/// How one language spells each piece. A test may be unknown on a blank, as long as
/// [`Self::at_least`] and the language's own "if" take that as not met.
pub(super) trait Syntax {
    /// The signs for equal and unequal numbers.
    const EQUALITY: [&str; 2];

    fn number(&self, source: &Source) -> String;
    fn label(&self, source: &Source) -> String;
    fn is_blank(&self, value: &str, numeric: bool) -> String;
    fn not(&self, test: &str) -> String;
    fn at_least(&self, count: usize, parts: &[String]) -> String;
    /// The points of the tests that hold, added up.
    fn sum(&self, items: &[(i64, String)]) -> String;
    /// The one of `values` at `position`, from 0.
    fn pick(&self, position: &str, values: &[f64]) -> String;
    /// A label, or else no answer.
    fn answer(&self, label: Option<&str>) -> String;
    /// Whether a label that is not blank is, or is not, one of the `level`'s spellings.
    fn matches(&self, source: &Source, level: &Level, wanted: bool) -> String;
    /// A blank where `right` is zero.
    fn divide(&self, left: &str, right: &str) -> String;

    /// What the language prints for a `level`, in lower case, that it took for a truth value.
    fn truth_value(&self, _level: &str) -> Option<&'static str> {
        None
    }

    fn constant(&self, value: f64) -> String {
        format_number(value)
    }

    /// Whether a sum is at least `needed`.
    fn reaches(&self, sum: &str, needed: i64) -> String {
        format!("{sum} >= {needed}")
    }

    /// A cell's number, or a constant, as an operand of arithmetic in double precision.
    fn operand(&self, number: String, _is_constant: bool) -> String {
        number
    }

    fn compare(&self, value: &str, sign: &str, cut: f64, _is_derived: bool) -> String {
        format!("{value} {sign} {}", self.constant(cut))
    }

    fn compare_columns(&self, left: &str, sign: &str, right: &str) -> String {
        format!("{left} {sign} {right}")
    }
}

/// The texts that count as one level.
pub(super) struct Level {
    /// In lower case if `caseless`.
    pub spellings: Vec<String>,
    pub caseless: bool,
    /// Those that are codes, as numbers.
    pub codes: Vec<f64>,
    /// Whether a blank could pass for one of them.
    pub like_blank: bool,
}

pub(super) fn as_number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// `parts` between brackets, one to a line, each but the first after `before` and each but the
/// last followed by `after`.
pub(super) fn stacked(parts: &[String], [before, after]: [&str; 2], indent: &str) -> String {
    let lines = parts.join(&format!("{after}\n{before}"));
    format!("(\n{indent}{}\n)", lines.replace('\n', &format!("\n{indent}")))
}

/// The items, each written by `write`, with commas between.
pub(super) fn commas<T>(items: impl IntoIterator<Item = T>, write: impl Fn(T) -> String) -> String {
    items.into_iter().map(write).collect::<Vec<_>>().join(", ")
}

/// A string in Python or R. It is plain ASCII, so that it means the same in any encoding.
pub(super) fn escaped(text: impl AsRef<str>) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        ..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    format!("\"{}\"", text.as_ref().chars().map(escape).collect::<String>())
}

/// Each item once, in order.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        kept.extend((!kept.contains(&item)).then_some(item));
    }
    kept
}

/// `code`, where it is needed.
pub(super) fn only_if(is_needed: bool, code: &str) -> &str {
    if is_needed { code } else { "" }
}
