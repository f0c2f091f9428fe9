//! Text without what files add to it.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::number;

/// A cell without the padding and invisible differences that nobody meant.
pub fn tidy(cell: &str) -> Cow<'_, str> {
    let padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}');
    let cell = without_guard(cell.trim_matches(padding));
    if cell.is_ascii() || (is_nfc(cell) && !cell.contains('\u{a0}')) {
        cell.into()
    } else {
        cell.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect::<String>().into()
    }
}

pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Undoes the apostrophe, so that a written table reads back the same.
fn without_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

/// Signed numbers and bare signs, such as `-1` and `++`, are labels and run nothing.
pub fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start();
    let number = || number::parse(cell).is_some_and(|number| !number.has_word_unit());
    match cell.chars().next() {
        Some('=' | '@') => cell.len() > 1,
        Some('+' | '-') => cell.contains(char::is_alphanumeric) && !number(),
        _ => false,
    }
}
