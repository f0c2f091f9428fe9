//! The (TP, FP) points that reach a score.

use thumbrule_rules::Metric;

use crate::objective::{Mass, Objective};

/// Covers rounding in the geometry, relative to the whole weight.
const MARGIN: f64 = 1e-10;

/// The points with `tp · TP − fp · FP ≥ least`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HalfPlane {
    pub tp: f64,
    pub fp: f64,
    pub least: f64,
}

impl HalfPlane {
    /// Negative for a point outside.
    #[inline]
    pub fn room(&self, (tp, fp): (f64, f64)) -> f64 {
        self.tp * tp - self.fp * fp - self.least
    }

    /// Moved out by more than any rounding.
    #[inline]
    pub fn widened(self, covered: Mass) -> Self {
        let size = self.tp.abs() * covered.events as f64 + self.fp.abs() * covered.others as f64;
        Self { least: self.least - MARGIN * (size + self.least.abs()), ..self }
    }
}

/// A convex part of the (TP, FP) region that reaches a bar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Piece {
    pub index: usize,
    pub of: usize,
    /// The bar by which the region was divided. The parts still cover it as the bar rises.
    pub divided_at: f64,
}

impl Piece {
    /// Holds the (TP, FP) of every rule in this piece that reaches `bar` and meets the floors.
    pub fn region(&self, objective: &Objective, bar: Option<f64>, covered: Mass) -> Polygon {
        let (events, others) = (covered.events as f64, covered.others as f64);
        let mut region = Polygon::rectangle(events, others);
        let mut keep = |tp, fp, least| region.clip(HalfPlane { tp, fp, least }.widened(covered));
        if let Some(bar) = bar {
            let limit = self.score_limit(objective.metric, bar - objective.tolerance, covered);
            keep(limit.tp, limit.fp, limit.least);
            keep(1.0, 0.0, (bar - objective.tolerance) * objective.fewest(covered));
        }
        if self.of > 1 {
            let (fewest, most) = self.flagged_range(covered);
            keep(1.0, -1.0, fewest);
            keep(-1.0, 1.0, -most);
        }
        let floors = objective.floors;
        floors.min_sensitivity.inspect(|floor| keep(1.0, 0.0, *floor * events));
        floors.min_specificity.inspect(|floor| keep(0.0, 1.0, (*floor - 1.0) * others));
        floors.min_precision.inspect(|floor| keep(1.0 - *floor, *floor, 0.0));
        floors.max_flagged.inspect(|cap| keep(-1.0, 1.0, -*cap * (events + others)));
        region
    }

    /// A half-plane that holds every point of this piece that scores `bar` or more.
    pub fn score_limit(&self, metric: Metric, bar: f64, covered: Mass) -> HalfPlane {
        let (events, others) = (covered.events as f64, covered.others as f64);
        let rows = events + others;
        let f_beta = |square: f64| (1.0 + square - bar, bar, bar * square * events);
        let (tp, fp, least) = match metric {
            Metric::F1 => f_beta(1.0),
            Metric::FBeta(beta) => f_beta(beta * beta),
            Metric::Accuracy => (1.0, 1.0, bar * rows - others),
            Metric::BalancedAccuracy => {
                (1.0 / events.max(1.0), 1.0 / others.max(1.0), 2.0 * bar - 1.0)
            }
            Metric::Youden => (1.0 / events.max(1.0), 1.0 / others.max(1.0), bar),
            Metric::Sensitivity => (1.0, 0.0, bar * events),
            Metric::Specificity => (0.0, 1.0, (bar - 1.0) * others),
            Metric::Precision => (1.0 - bar, bar, 0.0),
            Metric::Cost { false_alarm, miss } => (miss, false_alarm, bar * rows + miss * events),
            Metric::NetBenefit { threshold } => (1.0, threshold / (1.0 - threshold), bar * rows),
            Metric::Mcc if bar <= 0.0 || self.divided_at <= 0.0 => (0.0, 0.0, 0.0),
            Metric::Mcc => {
                // The TP needed is concave in the number flagged, so a chord lies under it.
                let needed = |flagged: f64| {
                    let spread = (events * others * flagged * (rows - flagged)).max(0.0).sqrt();
                    (events * flagged + bar * spread) / rows
                };
                let (fewest, most) = self.flagged_range(covered);
                let rise = (needed(most) - needed(fewest)) / (most - fewest);
                let rise = if most - fewest > 1e-6 * rows { rise } else { 0.0 };
                let start = (needed(fewest) - rise * fewest).min(needed(most) - rise * most);
                (1.0 - rise, rise, start)
            }
        };
        HalfPlane { tp, fp, least }
    }

    /// The slope of [`Self::score_limit`], unless it is level or upright.
    pub fn slope(&self, metric: Metric, bar: f64, covered: Mass) -> Option<f64> {
        let limit = self.score_limit(metric, bar, covered);
        Some(limit.tp / limit.fp).filter(|slope| slope.is_normal() && *slope > 0.0)
    }

    /// This piece's share of the numbers of rows that a rule can flag and reach the MCC.
    pub fn flagged_range(&self, covered: Mass) -> (f64, f64) {
        let (events, others) = (covered.events as f64, covered.others as f64);
        let (rows, square) = (events + others, (self.divided_at * (1.0 - 1e-9)).powi(2));
        let fewest = square * events * rows / (others + square * events);
        let most = rows - square * others * rows / (events + square * others);
        // The curve bends most at its ends, so pieces are even in angle and not in length.
        let angle = |flagged: f64| (flagged / rows).clamp(0.0, 1.0).sqrt().asin();
        let step = (angle(most) - angle(fewest)) / self.of as f64;
        let edge = |index: usize| rows * (angle(fewest) + step * index as f64).sin().powi(2);
        (edge(self.index), edge(self.index + 1))
    }
}

/// A convex polygon of (TP, FP) points. Each clip adds one corner at most.
#[derive(Default)]
pub(super) struct Polygon {
    corners: [(f64, f64); 16],
    len: usize,
}

impl Polygon {
    pub fn rectangle(events: f64, others: f64) -> Self {
        let mut corners = [(0.0, 0.0); 16];
        corners[1..4].copy_from_slice(&[(events, 0.0), (events, others), (0.0, others)]);
        Self { corners, len: 4 }
    }

    pub fn corners(&self) -> &[(f64, f64)] {
        &self.corners[..self.len]
    }

    /// The least `gain · TP − loss · FP` of any point; infinite if there is none.
    pub fn least(&self, gain: f64, loss: f64) -> f64 {
        self.corners().iter().map(|(tp, fp)| gain * tp - loss * fp).fold(f64::INFINITY, f64::min)
    }

    pub fn clip(&mut self, by: HalfPlane) {
        let (old, count) = (self.corners, std::mem::take(&mut self.len));
        let room = |corner| by.room(corner);
        let mut push = |corner| {
            self.corners[self.len] = corner;
            self.len += 1;
        };
        for index in 0..count {
            let (from, to) = (old[index], old[if index + 1 < count { index + 1 } else { 0 }]);
            if room(from) >= 0.0 {
                push(from);
            }
            if (room(from) >= 0.0) != (room(to) >= 0.0) {
                let part = room(from) / (room(from) - room(to));
                push((from.0 + part * (to.0 - from.0), from.1 + part * (to.1 - from.1)));
            }
        }
    }
}
