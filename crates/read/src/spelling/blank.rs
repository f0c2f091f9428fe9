//! The spellings of a missing value.

macro_rules! blanks {
    ($($spelling:literal),*) => {
        /// The spellings of a blank in any column. `None` and `Na` (sodium) are labels.
        pub const BLANKS: &[&str] = &[$($spelling),*];

        pub fn is_blank(cell: &str) -> bool {
            matches!(cell, $($spelling)|*)
        }
    };
}

blanks! {
    "", "?", ".", "NA", "na", "N/A", "n/a", "N/a", "n.a.", "N.A.", "<NA>", "NaN", "nan", "NAN",
    "-nan", "NaT", "NULL", "null", "\\N", "#N/A", "#NA", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!",
    "#NULL!", "#NAME?"
}

/// Blanks among measurements or dates, in any letter case, though labels elsewhere.
pub const BLANK_MEASUREMENTS: &[&str] =
    &["-", "--", "---", "–", "—", "..", "none", "null", "missing", "unknown"];

pub fn is_blank_measurement(cell: &str) -> bool {
    BLANK_MEASUREMENTS.iter().any(|spelling| spelling.eq_ignore_ascii_case(cell))
}
