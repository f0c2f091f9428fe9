//! How the cells of one column are read.

use thumbrule_table::{Origin, format_number};

use super::syntax::{as_number, distinct};

/// The signs before a measurement that lies beyond a limit.
pub(super) const LIMIT_SIGNS: [char; 4] = ['<', '>', '≤', '≥'];

/// One column that the rules need.
#[derive(Clone, Debug, Default)]
pub struct Source<'a> {
    /// Its name in the rules.
    pub name: &'a str,
    /// Whether it holds numbers.
    pub numeric: bool,
    /// The user's own values that mean a blank.
    pub codes: Vec<&'a str>,
    /// The levels that it had in training.
    pub levels: &'a [String],
    /// Those that match in any letter case.
    pub caseless: Vec<&'a str>,
    /// How it stood in its file.
    pub origin: Origin,
    /// Whether `origin` is known, and not only assumed to be plain.
    pub is_traced: bool,
}

/// The meaning of a measurement that is written as a limit, such as `<0.01`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limits {
    /// There are none.
    Unexpected,
    /// The limit itself.
    Value,
    /// A blank.
    Blank,
}

impl Source<'_> {
    /// Forgets all that only text needs.
    pub(super) fn trust_types(&mut self) {
        let Origin { header, is_single, .. } = std::mem::take(&mut self.origin);
        self.origin = Origin { header, is_single, ..Origin::default() };
        self.caseless.clear();
    }

    /// Its name in the file.
    pub(super) fn header(&self) -> &str {
        self.origin.header.as_deref().unwrap_or(self.name)
    }

    /// That name, and what a program that loads the file, or a user, may have made of it.
    pub(super) fn headers(&self) -> Vec<String> {
        distinct([self.header(), self.header().trim(), self.name].map(str::to_owned))
    }

    pub(super) fn has_level(&self, text: &str) -> bool {
        self.levels.iter().any(|level| level == text)
    }

    pub(super) fn number_codes(&self) -> Vec<f64> {
        let codes = self.codes.iter().filter_map(|code| as_number(code));
        let widened = |code: f64| if self.origin.is_single { f64::from(code as f32) } else { code };
        distinct(codes.flat_map(|code| [code, widened(code)]))
    }

    /// The text that is a blank in this column, other than what `limits` covers.
    pub(super) fn own_blanks(&self, limits: Limits) -> Vec<String> {
        let is_limit = |cell: &&String| {
            self.numeric && limits == Limits::Blank && cell.starts_with(LIMIT_SIGNS)
        };
        let met = self.origin.blanks.iter().filter(|cell| !is_limit(cell)).cloned();
        distinct(self.codes.iter().flat_map(|code| self.spellings(code)).chain(met))
    }

    /// The replacements that leave a plain number, but for the sign of a limit.
    pub(super) fn repairs(&self) -> Vec<&(String, String)> {
        self.origin.repairs.iter().filter(|(from, _)| !is_limit_sign(from)).collect()
    }

    /// Whether the file had measurements beyond a limit.
    pub(super) fn had_limits(&self) -> bool {
        let Origin { repairs, blanks, .. } = &self.origin;
        !self.is_traced
            || repairs
                .iter()
                .map(|(from, _)| from)
                .chain(blanks)
                .any(|text| text.starts_with(LIMIT_SIGNS))
    }

    /// Whether points separate thousands, so that a number which a loader made cannot be trusted.
    pub(super) fn needs_text(&self) -> bool {
        self.origin.repairs.iter().any(|(from, _)| from == ".")
    }

    /// A code such as `01` reaches other programs as a number, which they print their own way.
    pub(super) fn spellings(&self, level: &str) -> Vec<String> {
        let printed =
            self.as_code(level).into_iter().flat_map(|n| [format_number(n), format!("{n:?}")]);
        distinct([level.trim().to_owned()].into_iter().chain(printed))
    }

    /// The number that stands for `level` and for no other.
    pub(super) fn as_code(&self, level: &str) -> Option<f64> {
        let is_shared = |number| {
            self.levels.iter().any(|other| other != level && as_number(other) == Some(number))
        };
        as_number(level).filter(|&number| number.abs() < 1e15 && !is_shared(number))
    }
}

fn is_limit_sign(text: &str) -> bool {
    text.starts_with(LIMIT_SIGNS)
        && text.trim_start_matches(LIMIT_SIGNS).trim_matches(['=', ' ']).is_empty()
}

/// The shortest numbers at or below, and at or above, both `cut` and its single-precision value,
/// which round to that value. A cell falls on the same side of them, widened or not.
pub(super) fn single_span(cut: f64) -> [f64; 2] {
    let stored = f64::from(cut as f32);
    if stored == 0.0 || !stored.is_finite() {
        return [cut; 2];
    }
    let written: f64 = (cut as f32).to_string().parse().unwrap_or(cut);
    [(-1.0, stored.min(written)), (1.0, stored.max(written))].map(|(outwards, end): (f64, f64)| {
        let rounded = |digits: usize| {
            let step = 10_f64.powf(end.abs().log10().floor() - digits as f64);
            [end, end + outwards * step]
                .map(|near| format!("{near:.digits$e}").parse().unwrap_or(end))
        };
        let serves = |&near: &f64| outwards * (near - end) >= 0.0 && near as f32 == cut as f32;
        (0..15).flat_map(rounded).find(serves).unwrap_or(end)
    })
}

#[cfg(test)]
mod tests {
    use super::single_span;

    #[test]
    fn widening_moves_no_value_across_a_span() {
        assert_eq!(single_span(1.1), [1.1, 1.10000003]);
        for cut in (-3000..3000)
            .flat_map(|n| [f64::from(n) / 7.0, f64::from(n) / 100.0, f64::from(n) * 1e9])
        {
            let ([low, high], stored) = (single_span(cut), cut as f32);
            for value in [stored.next_down(), stored, stored.next_up()] {
                for seen in [f64::from(value), value.to_string().parse().unwrap()] {
                    assert_eq!(
                        (seen >= low, seen > high),
                        (value >= stored, value > stored),
                        "{cut}"
                    );
                }
            }
        }
    }
}
