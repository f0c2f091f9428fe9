//! The spellings of a missing value.

use thumbrule_table::{Numbers, nearest_name};

use crate::ReadOptions;
use crate::error::{Result, refuse};
use crate::notes::quoted;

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

/// The user's own spellings of a blank, each for one column or for all.
#[derive(Debug)]
pub struct MissingCodes<'a>(Vec<(Option<&'a str>, &'a str)>);

impl<'a> MissingCodes<'a> {
    pub fn new(options: &'a ReadOptions, names: &[String]) -> Result<Self> {
        let split = |entry: &'a String| match entry.split_once('=') {
            Some((name, code)) if name.contains(char::is_alphanumeric) => {
                let name = name.trim();
                if options.needed.is_none() {
                    check_exists(name, names, "--missing-code")?;
                }
                Ok((Some(name), code.trim()))
            }
            _ => Ok((None, entry.trim())),
        };
        options.missing_codes.iter().map(split).collect::<Result<_>>().map(Self)
    }

    /// A code for all columns spares the target and the group: 0 may be a blank elsewhere.
    pub fn of(&self, column: &str, is_label: bool) -> Codes<'a> {
        let applies =
            self.0.iter().filter(|(name, _)| name.map_or(!is_label, |name| name == column));
        let texts: Vec<&str> = applies.map(|&(_, code)| code).collect();
        Codes { numbers: texts.iter().filter_map(|code| code.parse().ok()).collect(), texts }
    }
}

/// Refuses a misspelt column in `option`, which would otherwise do nothing.
pub fn check_exists(name: &str, names: &[String], option: &str) -> Result<()> {
    if !names.iter().any(|known| known == name) {
        let nearest = nearest_name(name, names.iter().map(String::as_str));
        let hint = nearest.map(|name| format!("; did you mean {}?", quoted(name)));
        refuse!("there is no column {} for {option}{}", quoted(name), hint.unwrap_or_default());
    }
    Ok(())
}

/// One column's missing codes.
#[derive(Debug)]
pub struct Codes<'a> {
    texts: Vec<&'a str>,
    numbers: Vec<f64>,
}

impl Codes<'_> {
    pub fn contains(&self, cell: &str) -> bool {
        self.texts.contains(&cell)
            || (!self.numbers.is_empty() && cell.parse().is_ok_and(|v| self.numbers.contains(&v)))
    }

    pub fn blanked(&self, numbers: Numbers) -> Numbers {
        if self.numbers.is_empty() {
            return numbers;
        }
        let is_code = |value: f64| self.numbers.iter().any(|&code| numbers.stored(code) == value);
        match &numbers {
            Numbers::F32(values) => without(values, f32::NAN, is_code).into(),
            Numbers::F64(values) => without(values, f64::NAN, is_code).into(),
        }
    }
}

fn without<T: Copy + Into<f64>>(values: &[T], blank: T, is_code: impl Fn(f64) -> bool) -> Vec<T> {
    values.iter().map(|&value| if is_code(value.into()) { blank } else { value }).collect()
}

/// A value such as -999 that lies far from all the others.
pub fn suspected_code(values: &[f64]) -> Option<f64> {
    let least = |sign: f64, above: f64| {
        let lower = |least, value: f64| if value < least && value > above { value } else { least };
        values.iter().map(|value| sign * value).fold(f64::INFINITY, lower)
    };
    let nines = |size: f64| [99.0, 999.0, 9999.0, 99999.0, 999999.0].contains(&size);
    let (low, high) = values.iter().fold((0.0, 0.0), |(low, high), &value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    });
    let repeats = |code: f64| values.iter().filter(|&&value| value == code).nth(2).is_some();
    let round = low == -99.0 || (low <= -100.0 && low % 100.0 == 0.0);
    if (if round { repeats(low) } else { nines(-low) })
        && (low / 10.0..f64::INFINITY).contains(&least(1.0, low))
    {
        return Some(low);
    }
    (nines(high) && repeats(high) && (-high / 3.0..f64::INFINITY).contains(&least(-1.0, -high)))
        .then_some(high)
}
