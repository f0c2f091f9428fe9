//! Turns "reaches the bar" into a linear test: with one gain for each row, a rule can reach the
//! bar only if the gains of the rows that it flags add up to a threshold.

use super::sample::{Cells, Sample};
use super::score::{Goal, Tally};
use thumbrule_rules::Metric;

/// The rules that reach an MCC do not lie in one half-plane, but nearly fill a few.
const MCC_PIECES: usize = 3;
/// The sums of absolute gains that 16-bit and 32-bit lanes can hold.
const NARROW_TOTAL: f64 = i16::MAX as f64;
const WIDE_TOTAL: f64 = (1 << 28) as f64;
/// How far 16-bit gains may bend the slope before wide lanes are the faster.
const NARROW_ERROR: f64 = 0.03;
/// Covers rounding in the geometry, relative to the whole weight.
const MARGIN: f64 = 1e-10;

/// The points with `tp · TP − fp · FP ≥ least`.
#[derive(Clone, Copy, Debug)]
struct HalfPlane {
    tp: f64,
    fp: f64,
    least: f64,
}

/// A convex part of the (TP, FP) region that reaches a bar.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Piece {
    index: usize,
    of: usize,
    /// The bar by which the region was divided. The parts still cover it as the bar rises.
    divided_at: f64,
}

/// The gain of an event and the loss of another row, for each unit of weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plane {
    gain: f64,
    loss: f64,
    /// Whether all sums of gains fit 16 bits.
    pub narrow: bool,
    piece: Piece,
}

impl Plane {
    /// Planes such that every rule that reaches `bar`, or any higher bar, passes at least one.
    /// They are tightest near the score `aim`, and keep subsets like `typical` from passing.
    pub fn cover(
        goal: &Goal,
        (bar, aim): (Option<f64>, Option<f64>),
        sample: &Sample,
        typical: &[Cells],
    ) -> Vec<Self> {
        let of = if goal.metric == Metric::Mcc && bar > Some(0.0) { MCC_PIECES } else { 1 };
        let choose = |index| {
            let piece = Piece { index, of, divided_at: bar.unwrap_or(0.0) };
            let natural = piece.score_limit(goal.metric, aim.unwrap_or(0.5), sample.total);
            let balanced = sample.total.others as f64 / sample.total.events as f64;
            let slope = Some(natural.tp / natural.fp).filter(|slope| slope.is_normal());
            let slope = slope.filter(|&slope| slope > 0.0).unwrap_or(balanced);
            let tightest = |planes: Vec<Self>| {
                let excess = |plane: &Self| plane.excess(goal, aim, sample.total, typical);
                let rated = planes.into_iter().map(|plane| (excess(&plane), plane));
                rated.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, plane)| plane)
            };
            // Floors put a corner in the region, and any slope through it may be the tightest.
            let turns = if goal.floors == Default::default() { 0..=0 } else { -24..=24 };
            let turned = turns.map(|turn| Self::wide(slope * 1.25_f64.powi(turn), piece, sample));
            let wide = tightest(turned.collect()).unwrap_or(Self::wide(slope, piece, sample));
            tightest(wide.narrow_neighbours(sample)).unwrap_or(wide)
        };
        (0..of).map(choose).collect()
    }

    fn wide(slope: f64, piece: Piece, sample: &Sample) -> Self {
        let loss = WIDE_TOTAL / (slope * sample.total.events as f64 + sample.total.others as f64);
        Self { gain: slope * loss, loss, narrow: false, piece }
    }

    /// The nearest whole gains on either side of this slope that fit 16 bits.
    fn narrow_neighbours(&self, sample: &Sample) -> Vec<Self> {
        let (events, others) = (sample.total.events as f64, sample.total.others as f64);
        let slope = self.gain / self.loss;
        let largest = (self.gain.min(self.loss) * NARROW_TOTAL / WIDE_TOTAL) as usize;
        let error = |plane: &Self| (plane.gain / plane.loss / slope - 1.0).abs();
        let nearest = |round: fn(f64) -> f64| {
            let with_smaller = |smaller: f64| match slope >= 1.0 {
                true => Self { gain: round(smaller * slope), loss: smaller, narrow: true, ..*self },
                false => {
                    Self { gain: smaller, loss: round(smaller / slope), narrow: true, ..*self }
                }
            };
            (largest.saturating_sub(32).max(1)..=largest + 1)
                .map(|smaller| with_smaller(smaller as f64))
                .filter(|plane| plane.gain * events + plane.loss * others <= NARROW_TOTAL)
                .filter(|plane| error(plane) <= NARROW_ERROR)
                .min_by(|a, b| error(a).total_cmp(&error(b)))
        };
        [f64::floor, f64::ceil].into_iter().filter_map(nearest).collect()
    }

    /// How far the bounds of `subsets` stand above the threshold, as a share of all gains.
    pub fn excess(&self, goal: &Goal, bar: Option<f64>, total: Tally, subsets: &[Cells]) -> f64 {
        let all = self.gain * total.events as f64 + self.loss * total.others as f64;
        let excess = |cells: &Cells| {
            let bound: f64 = cells.iter().map(|&cell| self.gain_of(cell).max(0.0)).sum();
            (bound - self.least_gain(goal, bar, cells.iter().copied().sum())) / all
        };
        subsets.iter().map(excess).sum()
    }

    fn gain_of(&self, rows: Tally) -> f64 {
        self.gain * rows.events as f64 - self.loss * rows.others as f64
    }

    /// Each row's gain, rounded up so that sums of them stay upper bounds.
    pub fn row_gains(&self, sample: &Sample) -> Vec<i32> {
        let gain = |place| self.gain_of(sample.tally_of(place)).ceil() as i32;
        if sample.weights.is_some() {
            return (0..sample.len()).map(gain).collect();
        }
        let mut gains = vec![gain(0); sample.events];
        gains.resize(sample.len(), gain(sample.events));
        gains
    }

    /// The most that a rule can gain when rows join and leave one of its splits.
    #[inline]
    pub fn drift(&self, joining: Tally, leaving: Tally) -> i64 {
        let swing = |found: Tally, dropped: Tally| {
            self.gain * found.events as i64 as f64 + self.loss * dropped.others as i64 as f64
        };
        swing(joining, leaving).max(swing(leaving, joining)) as i64 + 1
    }

    /// The least gain of a rule on `covered` rows that reaches `bar` within this plane's piece.
    pub fn threshold(&self, goal: &Goal, bar: Option<f64>, covered: Tally) -> i64 {
        (self.least_gain(goal, bar, covered) - 1e-3).ceil().min(f64::from(i32::MAX)) as i64
    }

    /// A rule that reaches `bar` and earns a condition gains more than this over the same rule
    /// with the condition fixed to false, and to true. It is 0 where the plane has the metric's
    /// own slope, and lower by what a difference of slope can hide.
    pub fn least_margins(
        &self,
        goal: &Goal,
        bar: Option<f64>,
        covered: Tally,
        sample: &Sample,
    ) -> [i64; 2] {
        let region = self.region(goal, bar, covered);
        let most =
            |of: &dyn Fn(&(f64, f64)) -> f64| region.corners().iter().map(of).fold(0.0, f64::max);
        let alarms = most(&|corner| corner.1).floor();
        let misses = most(&|corner| covered.events as f64 - corner.0).floor();
        let slope_at = |score| {
            let limit = self.piece.score_limit(goal.metric, score, covered);
            limit.tp / limit.fp.max(f64::MIN_POSITIVE)
        };
        // Past a floor or along the curve of MCC, one row can outweigh any number of others.
        let is_linear = goal.metric != Metric::Mcc && goal.floors == Default::default();
        let (steepest, flattest) = match bar.filter(|_| is_linear) {
            Some(bar) => (slope_at(bar - goal.tolerance), slope_at(goal.metric.range().1)),
            None => (f64::INFINITY, 0.0),
        };
        let rounding = if self.narrow { 0.0 } else { sample.len() as f64 };
        let margin = |hidden: f64| -((hidden * (1.0 + 1e-9) + rounding).ceil() as i64);
        let hidden_by_cap = if goal.floors.max_flagged.is_some() { 2.0 * WIDE_TOTAL } else { 0.0 };
        [
            margin((self.loss - self.gain / steepest).max(0.0) * alarms),
            margin((self.gain - self.loss * flattest).max(0.0) * misses + hidden_by_cap),
        ]
    }

    fn least_gain(&self, goal: &Goal, bar: Option<f64>, covered: Tally) -> f64 {
        let region = self.region(goal, bar, covered);
        let gains = region.corners().iter().map(|(tp, fp)| self.gain * tp - self.loss * fp);
        gains.fold(f64::INFINITY, f64::min)
    }

    /// Holds the (TP, FP) of every rule in this piece that reaches `bar` and meets the floors.
    fn region(&self, goal: &Goal, bar: Option<f64>, covered: Tally) -> Polygon {
        let (events, others) = (covered.events as f64, covered.others as f64);
        let mut region = Polygon::rectangle(events, others);
        let mut keep = |tp: f64, fp: f64, least: f64| {
            let margin = MARGIN * (tp.abs() * events + fp.abs() * others + least.abs());
            region.clip(HalfPlane { tp, fp, least: least - margin });
        };
        if let Some(bar) = bar {
            let limit = self.piece.score_limit(goal.metric, bar - goal.tolerance, covered);
            keep(limit.tp, limit.fp, limit.least);
        }
        if self.piece.of > 1 {
            let (fewest, most) = self.piece.flagged_range(covered);
            keep(1.0, -1.0, fewest);
            keep(-1.0, 1.0, -most);
        }
        let floors = goal.floors;
        floors.min_sensitivity.inspect(|floor| keep(1.0, 0.0, *floor * events));
        floors.min_specificity.inspect(|floor| keep(0.0, 1.0, (*floor - 1.0) * others));
        floors.min_precision.inspect(|floor| keep(1.0 - *floor, *floor, 0.0));
        floors.max_flagged.inspect(|cap| keep(-1.0, 1.0, -*cap * (events + others)));
        region
    }
}

impl Piece {
    /// A half-plane that holds every point of this piece that scores `bar` or more.
    fn score_limit(&self, metric: Metric, bar: f64, covered: Tally) -> HalfPlane {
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

    /// This piece's share of the numbers of rows that a rule can flag and reach the MCC.
    fn flagged_range(&self, covered: Tally) -> (f64, f64) {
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
struct Polygon {
    corners: [(f64, f64); 16],
    len: usize,
}

impl Polygon {
    fn rectangle(events: f64, others: f64) -> Self {
        let mut corners = [(0.0, 0.0); 16];
        corners[1..4].copy_from_slice(&[(events, 0.0), (events, others), (0.0, others)]);
        Self { corners, len: 4 }
    }

    fn corners(&self) -> &[(f64, f64)] {
        &self.corners[..self.len]
    }

    fn clip(&mut self, by: HalfPlane) {
        let (old, count) = (self.corners, std::mem::take(&mut self.len));
        let room = |(tp, fp): (f64, f64)| by.tp * tp - by.fp * fp - by.least;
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
