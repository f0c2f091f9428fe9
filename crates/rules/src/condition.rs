//! Conditions, and the one place that says which cells meet them.

use std::slice;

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
    /// `x = 1`: as [`Self::Is`], for a number that is written without quotes.
    Equals(String),
    /// `x != 1`
    Differs(String),
    /// `c in (u, v)`
    In(Vec<String>),
    /// `c not in (u, v)`
    NotIn(Vec<String>),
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
            Self::Equals(number) => Self::Differs(number),
            Self::Differs(number) => Self::Equals(number),
            Self::In(levels) => Self::NotIn(levels),
            Self::NotIn(levels) => Self::In(levels),
            Self::Missing => Self::Present,
            Self::Present => Self::Missing,
        }
    }

    /// What the test asks, however it is spelt.
    pub(crate) fn meaning(&self) -> Meaning<'_> {
        match self {
            Self::Above(cut) => Meaning::Cut { cut: *cut, low: true, inside: false },
            Self::AtMost(cut) => Meaning::Cut { cut: *cut, low: true, inside: true },
            Self::Below(cut) => Meaning::Cut { cut: *cut, low: false, inside: false },
            Self::AtLeast(cut) => Meaning::Cut { cut: *cut, low: false, inside: true },
            Self::Is(one) | Self::Equals(one) => Meaning::Among(slice::from_ref(one), true),
            Self::IsNot(one) | Self::Differs(one) => Meaning::Among(slice::from_ref(one), false),
            Self::In(levels) => Meaning::Among(levels, true),
            Self::NotIn(levels) => Meaning::Among(levels, false),
            Self::Missing => Meaning::Known(false),
            Self::Present => Meaning::Known(true),
        }
    }

    /// The number that a cell is compared with, for `>`, `<=`, `<` and `>=`.
    pub fn cut(&self) -> Option<f64> {
        match self.meaning() {
            Meaning::Cut { cut, .. } => Some(cut),
            Meaning::Among(..) | Meaning::Known(_) => None,
        }
    }

    /// The labels that a cell is compared with, for `=`, `!=`, `in` and `not in`.
    pub fn levels(&self) -> &[String] {
        match self.meaning() {
            Meaning::Among(levels, _) => levels,
            Meaning::Cut { .. } | Meaning::Known(_) => &[],
        }
    }

    /// The same test on a column of labels, each of its own spelt by `spell`.
    #[must_use]
    pub fn respelt(&self, spell: impl Fn(&String) -> String) -> Self {
        match self {
            Self::Is(level) | Self::Equals(level) => Self::Is(spell(level)),
            Self::IsNot(level) | Self::Differs(level) => Self::IsNot(spell(level)),
            Self::In(levels) => Self::In(levels.iter().map(spell).collect()),
            Self::NotIn(levels) => Self::NotIn(levels.iter().map(spell).collect()),
            Self::Above(_) | Self::AtMost(_) | Self::Below(_) | Self::AtLeast(_) => self.clone(),
            Self::Missing | Self::Present => self.clone(),
        }
    }

    /// A number meets the test if it is inside one of these, or else outside all of them.
    pub(crate) fn spans(&self) -> Vec<Span> {
        const ALL: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
        let span = |ends, inside| Span { ends, inside, blank: *self == Self::Missing };
        match self.meaning() {
            Meaning::Cut { cut, low: true, inside } => vec![span([ALL[0], cut], inside)],
            Meaning::Cut { cut, low: false, inside } => vec![span([cut, ALL[1]], inside)],
            Meaning::Among(levels, inside) => {
                let point = |level: &String| [level.trim().parse().unwrap_or(f64::NAN); 2];
                levels.iter().map(|level| span(point(level), inside)).collect()
            }
            Meaning::Known(known) => vec![span(ALL, known)],
        }
    }

    /// Whether a number meets the test; NaN is a blank.
    pub fn met_by_number(&self, value: f64) -> bool {
        let spans = self.spans();
        let start = spans.iter().any(|span| !span.inside);
        spans.iter().fold(start, |met, span| span.joined(met, value))
    }

    /// Whether a label meets the test; `None` is a blank. Against a cut it is read as a number.
    pub fn met_by_label(&self, label: Option<&str>) -> bool {
        match self.meaning() {
            Meaning::Known(known) => label.is_some() == known,
            Meaning::Among(levels, inside) => {
                label.is_some_and(|label| levels.iter().any(|level| level == label) == inside)
            }
            Meaning::Cut { .. } => {
                label.and_then(|label| label.parse().ok()).is_some_and(|x| self.met_by_number(x))
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Meaning<'a> {
    /// Inside or outside the values up to a cut (`low`), or from it on.
    Cut { cut: f64, low: bool, inside: bool },
    /// Among these levels, or not among them.
    Among(&'a [String], bool),
    /// Known, or blank.
    Known(bool),
}

/// A test as numbers answer it: those between the ends meet it, or else all the others do.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub ends: [f64; 2],
    pub inside: bool,
    blank: bool,
}

impl Span {
    /// The answer for `value`, given that of the test's earlier spans.
    #[inline(always)]
    pub fn joined(&self, earlier: bool, value: f64) -> bool {
        let within = (self.ends[0] <= value) & (value <= self.ends[1]);
        let met = if self.inside { earlier | within } else { earlier & !within };
        if value.is_nan() { self.blank } else { met }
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
