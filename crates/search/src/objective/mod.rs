//! Scores that compare exactly, so that no rounding decides which rule is best.

mod cover;
mod plane;
mod region;

use std::cmp::Ordering;
use std::iter::Sum;
use std::ops::{Add, Sub};

pub(crate) use cover::{Cover, Sample, subsets};
use num_bigint::BigInt;
pub(crate) use plane::Plane;
use region::Piece;
use serde::{Deserialize, Serialize};
use thumbrule_rules::{Counts, Floors, Metric};

/// The weight of the events and of the other rows in some set of rows, in whole units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mass {
    pub events: u64,
    pub others: u64,
}

impl Mass {
    pub fn total(self) -> u64 {
        self.events + self.others
    }
}

impl Add for Mass {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { events: self.events + other.events, others: self.others + other.others }
    }
}

impl Sub for Mass {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self { events: self.events - part.events, others: self.others - part.others }
    }
}

impl Sum for Mass {
    fn sum<I: Iterator<Item = Self>>(masses: I) -> Self {
        masses.fold(Self::default(), Add::add)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Score {
    /// Rounded; [`Objective::compare`] looks past it.
    pub value: f64,
    pub flagged: Mass,
    /// The rows that the rule is scored on.
    pub covered: Mass,
}

#[inline]
pub(crate) fn counts(flagged: Mass, covered: Mass, unit: f64) -> Counts {
    let weight = |units: u64| units as i64 as f64 * unit;
    Counts {
        tp: weight(flagged.events),
        fp: weight(flagged.others),
        fn_: weight(covered.events - flagged.events),
        tn: weight(covered.others - flagged.others),
    }
}

/// What one search maximises.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Objective {
    pub metric: Metric,
    pub floors: Floors,
    /// Rounded scores further apart than this are in their true order.
    pub tolerance: f64,
    /// A cap does not keep a rule from being precise on one row. So precision is worked out as if
    /// at least this share of the rows, half the cap, were flagged.
    least_flagged: f64,
}

impl Objective {
    pub fn new(metric: Metric, floors: Floors) -> Self {
        let range = match metric {
            Metric::Cost { false_alarm, miss } => false_alarm.max(miss),
            Metric::NetBenefit { threshold } => (1.0 - threshold).powi(-2),
            _ => 1.0,
        };
        let is_free = floors.min_sensitivity.is_none_or(|floor| floor == 0.0);
        let cap = floors.max_flagged.filter(|_| metric == Metric::Precision && is_free);
        Self { metric, floors, tolerance: 1e-12 * range, least_flagged: cap.unwrap_or(0.0) / 2.0 }
    }

    /// An objective without floors that leans the same way, and that any signal raises.
    pub fn guide(&self, total: Mass) -> Self {
        let wants_few_alarms = Floors { min_sensitivity: None, ..self.floors } != Floors::default();
        let stress = |stressed: bool| if stressed { 4.0 } else { 1.0 };
        let metric = Metric::Cost {
            false_alarm: total.events as f64 * stress(wants_few_alarms),
            miss: total.others as f64 * stress(self.floors.min_sensitivity.is_some()),
        };
        Self::new(metric, Floors::default())
    }

    /// `None` stands for −∞: a floor is missed.
    #[inline(always)]
    pub fn score(&self, flagged: Mass, covered: Mass) -> Option<Score> {
        let counts = counts(flagged, covered, 1.0);
        let fewest = self.fewest(covered);
        let is_too_narrow = counts.tp + counts.fp < fewest;
        let value = if is_too_narrow { counts.tp / fewest } else { self.metric.score(&counts) };
        self.floors.met_by(&counts).then_some(Score { value, flagged, covered })
    }

    #[inline]
    pub fn compare(&self, a: &Score, b: &Score) -> Ordering {
        if (a.value - b.value).abs() > self.tolerance {
            a.value.total_cmp(&b.value)
        } else if (a.flagged, a.covered) == (b.flagged, b.covered) {
            Ordering::Equal
        } else if self.is_coarse(a) && self.is_coarse(b) {
            self.break_tie(a, b)
        } else {
            self.compare_fractions(a, b).then_with(|| self.break_tie(a, b))
        }
    }

    /// A test that is cheaper than a score, and that the rows flagged by a rule pass if it reaches `bar`.
    #[inline]
    pub fn may_reach(&self, bar: Option<Score>, covered: Mass) -> impl Fn(Mass) -> bool + use<> {
        let piece = Piece { index: 0, of: 1, divided_at: 0.0 };
        let limit =
            bar.map(|bar| piece.score_limit(self.metric, bar.value - self.tolerance, covered));
        let limit = limit.unwrap_or_default().widened(covered);
        move |flagged| {
            limit.room((flagged.events as i64 as f64, flagged.others as i64 as f64)) >= 0.0
        }
    }

    /// Whether a rule can reach `bar` that flags at most the events of `flagged`, and at least its
    /// other rows.
    pub fn can_reach(&self, bar: Option<Score>, flagged: Mass, covered: Mass) -> bool {
        let cap = self.floors.max_flagged.map(|cap| cap * covered.total() as f64 * (1.0 + 1e-11));
        let Some(room) = cap.map_or(u64::MAX, |cap| cap as u64).checked_sub(flagged.others) else {
            return false;
        };
        let uncapped = Self { floors: Floors { max_flagged: None, ..self.floors }, ..*self };
        let best = uncapped.score(Mass { events: flagged.events.min(room), ..flagged }, covered);
        best.is_some_and(|best| bar.is_none_or(|bar| self.compare(&best, &bar).is_ge()))
    }

    /// How many false alarms one event is worth at `score`, if the metric trades them.
    pub fn slope_at(&self, score: f64, total: Mass) -> Option<f64> {
        Piece { index: 0, of: 1, divided_at: score }.slope(self.metric, score, total)
    }

    /// Whether the rules that reach a bar are held in by more than the metric's own line.
    pub fn has_corners(&self) -> bool {
        self.floors != Floors::default() || self.is_one_sided()
    }

    /// Whether no rule on the same rows can score higher: it raises no false alarm, and finds
    /// every event or as many as a cap allows.
    pub fn is_unbeatable(&self, Score { flagged, covered, .. }: &Score) -> bool {
        let one_more = (flagged.events + 1) as f64 / covered.total() as f64;
        let is_full = self.floors.max_flagged.is_some_and(|cap| one_more > cap * (1.0 + 1e-12));
        flagged.others == 0
            && covered.events.min(covered.others) > 0
            && (flagged.events == covered.events || is_full)
    }

    /// A one-sided metric at its best can only be tied, so the rate that breaks the tie becomes a
    /// floor for any rule that is to reach `bar`.
    pub fn tightened(&self, bar: Option<Score>) -> Self {
        let mut tight = *self;
        if let Some(bar) = bar.filter(|bar| self.is_one_sided() && bar.value >= 1.0) {
            let (counts, floors) = (counts(bar.flagged, bar.covered, 1.0), &mut tight.floors);
            match self.metric {
                Metric::Sensitivity => floors.min_specificity = counts.specificity(),
                _ => floors.min_sensitivity = counts.sensitivity(),
            }
        }
        tight
    }

    /// Whether the metric ignores some of the 2 × 2 table, so that rules often tie on it.
    pub fn is_one_sided(&self) -> bool {
        matches!(self.metric, Metric::Sensitivity | Metric::Specificity | Metric::Precision)
    }

    /// A tie on a one-sided metric goes to the higher sensitivity, then the higher specificity.
    fn break_tie(&self, a: &Score, b: &Score) -> Ordering {
        let shares = |of: fn(Mass) -> u64| {
            let cross =
                |a: &Score, b: &Score| u128::from(of(a.flagged)) * u128::from(of(b.covered).max(1));
            cross(a, b).cmp(&cross(b, a))
        };
        match self.is_one_sided() {
            true => shares(|rows| rows.events).then(shares(|rows| rows.others).reverse()),
            false => Ordering::Equal,
        }
    }

    /// Whether the score is a fraction so simple that no other such is within the tolerance.
    fn is_coarse(&self, score: &Score) -> bool {
        let is_simple = matches!(self.metric, Metric::F1 | Metric::Accuracy)
            || self.is_one_sided() && score.flagged.total() as f64 >= self.fewest(score.covered);
        is_simple && score.covered.total() < 1 << 18
    }

    /// The weight that counts as flagged, however little is.
    fn fewest(&self, covered: Mass) -> f64 {
        self.least_flagged * covered.total() as i64 as f64
    }

    #[cold]
    fn compare_fractions(&self, a: &Score, b: &Score) -> Ordering {
        if a.covered == b.covered && self.is_one_sided() && a.flagged.events == b.flagged.events {
            // Fewer false alarms are never worse, and win the tie.
            return Ordering::Equal;
        }
        let ((a_top, a_bottom), (b_top, b_bottom)) = (self.fraction(a), self.fraction(b));
        (a_top * b_bottom).cmp(&(b_top * a_bottom))
    }

    /// A fraction with a positive denominator that orders scores as the metric does.
    fn fraction(&self, score: &Score) -> (BigInt, BigInt) {
        let Score { flagged, covered, .. } = *score;
        let [tp, fp, events, others] =
            [flagged.events, flagged.others, covered.events, covered.others].map(BigInt::from);
        let (missed, cleared, rows) = (&events - &tp, &others - &fp, &events + &others);
        // Wherever a denominator is 0, so is its numerator.
        let positive = |bottom: BigInt| bottom.max(BigInt::from(1));
        let (top, bottom) = match self.metric {
            Metric::F1 => (tp.clone(), events + tp + fp),
            Metric::FBeta(beta) => {
                let (top, bottom) = decimal(beta);
                (tp.clone(), top.pow(2) * events + bottom.pow(2) * (tp + fp))
            }
            Metric::Accuracy => (tp + cleared, rows),
            Metric::Sensitivity => (tp, events),
            Metric::Specificity => (cleared, others),
            Metric::Precision => {
                let (top, bottom) = decimal(2.0 * self.least_flagged);
                (&tp * &bottom * 2_u8, ((tp + fp) * bottom * 2_u8).max(top * rows))
            }
            Metric::BalancedAccuracy | Metric::Youden => {
                let (events, others) = (positive(events), positive(others));
                (tp * &others + cleared * &events, events * others)
            }
            Metric::Mcc => {
                let agreement = &tp * &cleared - &fp * &missed;
                let signed_square = &agreement * BigInt::from(agreement.magnitude().clone());
                (signed_square, (tp + fp) * (missed + cleared) * events * others)
            }
            Metric::Cost { false_alarm, miss } => {
                let (false_alarm, miss) = (decimal(false_alarm), decimal(miss));
                (-(fp * false_alarm.0 * miss.1 + missed * miss.0 * false_alarm.1), rows)
            }
            Metric::NetBenefit { threshold } => {
                let (top, bottom) = decimal(threshold);
                (tp * (bottom - &top) - fp * top, rows)
            }
        };
        (top, positive(bottom))
    }
}

/// A finite number as the fraction that its shortest spelling means: 0.1 is one tenth.
fn decimal(value: f64) -> (BigInt, BigInt) {
    let text = value.to_string();
    let places = text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let digits = text.replace('.', "").parse().unwrap_or_default();
    (digits, BigInt::from(10).pow(places as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(metric: Metric, rows: u64, a: (u64, u64), b: (u64, u64)) -> Ordering {
        let objective = Objective::new(metric, Floors::default());
        let covered = Mass { events: rows, others: rows };
        let score = |(events, others)| objective.score(Mass { events, others }, covered).unwrap();
        objective.compare(&score(a), &score(b))
    }

    #[test]
    fn decimal_costs_tie_exactly() {
        let metric = Metric::Cost { false_alarm: 0.1, miss: 0.3 };
        assert_eq!(compare(metric, 10, (10, 3), (9, 0)), Ordering::Equal);
    }

    #[test]
    fn one_unit_in_many_is_seen() {
        let half = 1 << 48;
        let metrics = [
            Metric::F1,
            Metric::FBeta(0.5),
            Metric::Accuracy,
            Metric::BalancedAccuracy,
            Metric::Youden,
            Metric::Precision,
            Metric::Mcc,
            Metric::Cost { false_alarm: 1.0, miss: 2.5 },
            Metric::NetBenefit { threshold: 0.2 },
        ];
        for metric in metrics {
            assert!(compare(metric, 2 * half, (half + 1, half), (half, half)).is_gt());
            assert!(compare(metric, 2 * half, (half, half + 1), (half, half)).is_lt());
        }
    }
}
