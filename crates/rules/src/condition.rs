//! Conditions, and the one place that says which cells meet them.

use serde::{Deserialize, Serialize};

/// What a condition asks of a cell. A blank meets `Missing` and nothing else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    /// `x > t`
    Above(f64),
    /// `x <= t`
    AtMost(f64),
    /// `x < t`, in typed rules only.
    Below(f64),
    /// `x >= t`, in typed rules only.
    AtLeast(f64),
    /// `c = v`. On a column of numbers, `v` is read as a number.
    Is(String),
    /// `c != v`
    IsNot(String),
    /// `x is missing`
    Missing,
    /// `x is present`
    Present,
}

impl Test {
    /// The opposite test. A blank meets neither a comparison nor its opposite.
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Above(cut) => Self::AtMost(cut),
            Self::AtMost(cut) => Self::Above(cut),
            Self::Below(cut) => Self::AtLeast(cut),
            Self::AtLeast(cut) => Self::Below(cut),
            Self::Is(level) => Self::IsNot(level),
            Self::IsNot(level) => Self::Is(level),
            Self::Missing => Self::Present,
            Self::Present => Self::Missing,
        }
    }

    /// The number that a cell is compared with, for `>`, `<=`, `<` and `>=`.
    pub fn cut(&self) -> Option<f64> {
        match *self {
            Self::Above(cut) | Self::AtMost(cut) | Self::Below(cut) | Self::AtLeast(cut) => {
                Some(cut)
            }
            Self::Is(_) | Self::IsNot(_) | Self::Missing | Self::Present => None,
        }
    }

    /// The label that a cell is compared with, for `=` and `!=`.
    pub fn level(&self) -> Option<&str> {
        match self {
            Self::Is(level) | Self::IsNot(level) => Some(level),
            Self::Above(_) | Self::AtMost(_) | Self::Below(_) | Self::AtLeast(_) => None,
            Self::Missing | Self::Present => None,
        }
    }

    pub(crate) fn span(&self) -> Span {
        let point = |level: &str| [level.trim().parse().unwrap_or(f64::NAN); 2];
        let (ends, inside) = match self {
            Self::Above(cut) => ([f64::NEG_INFINITY, *cut], false),
            Self::AtMost(cut) => ([f64::NEG_INFINITY, *cut], true),
            Self::Below(cut) => ([*cut, f64::INFINITY], false),
            Self::AtLeast(cut) => ([*cut, f64::INFINITY], true),
            Self::Is(level) => (point(level), true),
            Self::IsNot(level) => (point(level), false),
            Self::Missing => ([f64::NEG_INFINITY, f64::INFINITY], false),
            Self::Present => ([f64::NEG_INFINITY, f64::INFINITY], true),
        };
        Span { ends, inside, blank: *self == Self::Missing }
    }

    /// Whether a number meets the test; NaN is a blank.
    pub fn met_by_number(&self, value: f64) -> bool {
        self.span().met_by(value)
    }

    /// Whether a label meets the test; `None` is a blank. Against a cut it is read as a number.
    pub fn met_by_label(&self, label: Option<&str>) -> bool {
        let (span, Some(label)) = (self.span(), label) else { return *self == Self::Missing };
        match self.cut() {
            Some(_) => label.parse().is_ok_and(|value| span.met_by(value)),
            None => self.level().is_none_or(|level| level == label) == span.inside,
        }
    }
}

/// A test as numbers answer it: those between the ends meet it, or else all the others do.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub ends: [f64; 2],
    inside: bool,
    blank: bool,
}

impl Span {
    #[inline(always)]
    pub fn met_by(&self, value: f64) -> bool {
        let within = (self.ends[0] <= value) & (value <= self.ends[1]);
        if value.is_nan() { self.blank } else { within == self.inside }
    }
}

/// One question about one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// The column's name.
    pub column: String,
    /// What is asked of it.
    pub test: Test,
}
