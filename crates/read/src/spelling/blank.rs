//! The spellings of a missing value.

macro_rules! blanks {
    ($($spelling:literal),*; $($code:literal),*) => {
        /// The spellings of a blank in any column. `None` and `Na` (sodium) are labels.
        pub const BLANKS: &[&str] = &[$($spelling),*];

        /// Blanks that say why, as Stata and the cancer registries write them.
        pub const REASONED: &[&str] = &[$($code),*];

        pub fn is_blank(cell: &str) -> bool {
            matches!(cell, $($spelling)|* | $($code)|*)
        }
    };
}

blanks! {
    "", "?", ".", "NA", "na", "N/A", "n/a", "N/a", "n.a.", "N.A.", "<NA>", "NaN", "nan", "NAN",
    "-nan", "NaT", "NULL", "null", "\\N", "#N/A", "#NA", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!",
    "#NULL!", "#NAME?", "#SPILL!", "#CALC!";
    ".a", ".b", ".c", ".d", ".e", ".f", ".g", ".h", ".i", ".j", ".k", ".l", ".m", ".n", ".o", ".p",
    ".q", ".r", ".s", ".t", ".u", ".v", ".w", ".x", ".y", ".z", "[Not Available]",
    "[Not Applicable]", "[Not Evaluated]", "[Not Reported]", "[Unknown]", "[Discrepancy]",
    "[Pending]", "[Completed]", "'--"
}

/// Everything for which [`is_blank`] holds.
pub fn spellings() -> impl Iterator<Item = &'static str> {
    BLANKS.iter().chain(REASONED).copied()
}

/// Blanks among measurements or dates, in any letter case, though labels elsewhere.
pub const BLANK_MEASUREMENTS: &[&str] =
    &["-", "--", "---", "–", "—", "..", "none", "null", "missing", "unknown"];

pub fn is_blank_measurement(cell: &str) -> bool {
    BLANK_MEASUREMENTS.iter().any(|spelling| spelling.eq_ignore_ascii_case(cell))
}
