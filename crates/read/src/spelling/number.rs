//! One cell as a number, in the ways people write them.

use unicode_normalization::UnicodeNormalization;

use crate::Decimal;

/// From here on, f64 no longer holds every integer.
pub const EXACT_INTEGERS: f64 = (1_u64 << 53) as f64;

const CURRENCIES: [char; 10] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '¢'];

/// A cell's value under each decimal mark that can explain it.
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
    /// A currency, a percent sign or a word; often empty.
    pub unit: String,
}

impl Number {
    pub fn value(&self, mark: Decimal) -> Option<f64> {
        if mark == Decimal::Point { self.with_point } else { self.with_comma }
    }

    /// The value under whichever mark fits, for rough judgements.
    pub fn roughly(&self) -> f64 {
        self.with_point.or(self.with_comma).unwrap_or(f64::NAN)
    }

    /// The decimal mark that this cell proves, as `1,5` does and `1,500` does not.
    pub fn evidence(&self) -> Option<Decimal> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some(Decimal::Point),
            (None, Some(_)) => Some(Decimal::Comma),
            _ => None,
        }
    }

    pub fn is_ambiguous(&self) -> bool {
        self.evidence().is_none() && self.with_point != self.with_comma
    }

    pub fn has_word_unit(&self) -> bool {
        !(self.unit.is_empty() || self.unit == "%" || self.has_currency())
    }

    pub fn has_currency(&self) -> bool {
        self.unit.starts_with(CURRENCIES)
    }
}

pub fn parse(cell: &str) -> Option<Number> {
    if cell.is_ascii() {
        return parse_folded(cell);
    }
    // Folding would turn 10³ into 103.
    if cell.contains(|c: char| c.is_numeric() && !c.is_ascii() && !('０'..='９').contains(&c)) {
        return None;
    }
    parse_folded(&cell.nfkc().collect::<String>().replace(['−', '–'], "-").replace('’', "'"))
}

fn parse_folded(cell: &str) -> Option<Number> {
    let (negative, cell) = split_sign(cell);
    let (before, cell) = match cell.strip_prefix(CURRENCIES) {
        Some(rest) => (&cell[..cell.len() - rest.len()], rest.trim_start()),
        None => ("", cell),
    };
    let (negative, cell) =
        if negative || before.is_empty() { (negative, cell) } else { split_sign(cell) };
    let (digits, after) = match cell.rfind(|c: char| c.is_ascii_digit()) {
        Some(last) if &cell[last + 1..] != "." => (&cell[..=last], &cell[last + 1..]),
        _ => (cell, ""),
    };
    if digits.starts_with(['-', '+']) || !(after.is_empty() || before.is_empty() && is_unit(after))
    {
        return None;
    }
    let value = |point, thousands| {
        let size = with_marks(digits, point, thousands).filter(|size| !size.is_nan())?;
        Some(if negative { -size } else { size })
    };
    let (with_point, with_comma) = (value('.', ','), value(',', '.'));
    let unit = [before, after.trim_start()].concat();
    with_point.or(with_comma).map(|_| Number { with_point, with_comma, unit })
}

/// Accountants write a negative as `(12)` or `12-`.
fn split_sign(cell: &str) -> (bool, &str) {
    let bracketed = || cell.strip_prefix('(')?.strip_suffix(')');
    match cell.strip_prefix('-').or_else(bracketed).or_else(|| cell.strip_suffix('-')) {
        Some(rest) => (true, rest),
        None => (false, cell.strip_prefix('+').unwrap_or(cell)),
    }
}

fn is_unit(suffix: &str) -> bool {
    let unit = suffix.trim_start();
    let word = unit.starts_with(char::is_lowercase)
        || (unit.len() < suffix.len() && unit.starts_with(char::is_alphabetic));
    let symbol = unit == "%" || unit.starts_with('°') || unit.strip_prefix(CURRENCIES) == Some("");
    symbol || (word && !unit.contains(' ') && !["st", "nd", "rd", "th"].contains(&unit))
}

fn with_marks(digits: &str, point: char, thousands: char) -> Option<f64> {
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let separator = whole.chars().find(|&c| c == thousands || c == ' ' || c == '\'');
    match separator {
        None if point == '.' || whole.len() == digits.len() => fast_float2::parse(digits).ok(),
        None => fast_float2::parse(format!("{whole}.{fraction}")).ok(),
        Some(separator) if is_grouped(whole, separator) => {
            fast_float2::parse(format!("{}.{fraction}", whole.replace(separator, ""))).ok()
        }
        Some(_) => None,
    }
}

/// Groups of three, or India's groups of two before the last.
fn is_grouped(whole: &str, separator: char) -> bool {
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    let sized = |size| middle.iter().all(|group| group.len() == size);
    groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (sized(3) || (separator == ',' && sized(2)))
}

/// A stored number as text that reads back the same beside decimal commas: 1.234 as 1.2340.
pub fn spell(value: f64) -> String {
    let text = thumbrule_table::format_number(value);
    let three_decimals = text.split_once('.').is_some_and(|(_, fraction)| fraction.len() == 3);
    if three_decimals && parse(&text).is_some_and(|n| n.is_ambiguous()) { text + "0" } else { text }
}

/// The limit in a cell such as `<0.01` or `90+`.
pub fn parse_censored(cell: &str) -> Option<Number> {
    let limit = cell.strip_prefix(['<', '>', '≤', '≥']).map(|rest| rest.trim_start_matches('='));
    parse(limit.or_else(|| cell.strip_suffix('+'))?.trim())
}

/// What a file suggests for numbers that could be read either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DecimalMarks {
    /// The decimal mark to assume in `1.234`.
    pub for_point: Option<Decimal>,
    /// The decimal mark to assume in `1,234`.
    pub for_comma: Option<Decimal>,
}

impl DecimalMarks {
    pub const POINT: Self = Self::always(Decimal::Point);

    pub const fn always(mark: Decimal) -> Self {
        Self { for_point: Some(mark), for_comma: Some(mark) }
    }

    /// The value of a cell that holds bare digits and these marks leave in no doubt; NaN if blank.
    pub fn plain(self, cell: &str) -> Option<f64> {
        if super::blank::is_blank(cell) {
            return Some(f64::NAN);
        }
        let value: f64 = match cell.bytes().find(|byte| b".,".contains(byte)) {
            None => fast_float2::parse(cell).ok()?,
            Some(b'.') if self.for_point == Some(Decimal::Point) => {
                fast_float2::parse(cell).ok()?
            }
            Some(b',') if self == Self::always(Decimal::Comma) => {
                let mut buffer = [0; 40];
                let pointed = buffer.get_mut(..cell.len())?;
                for (to, from) in pointed.iter_mut().zip(cell.bytes()) {
                    *to = if from == b',' { b'.' } else { from };
                }
                fast_float2::parse(pointed).ok()?
            }
            _ => return None,
        };
        (!value.is_nan() && !is_long_integer(cell, value)).then_some(value)
    }
}

pub fn is_long_integer(cell: &str, value: f64) -> bool {
    value.abs() >= EXACT_INTEGERS && cell.bytes().skip(1).all(|byte| byte.is_ascii_digit())
}

/// Whether a cell is an integer with a leading zero, as codes have.
pub fn is_padded(cell: &str) -> bool {
    cell.len() > 1 && cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit())
}
