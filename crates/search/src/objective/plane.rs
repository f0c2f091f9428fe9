//! Turns "reaches the bar" into a linear test: with one gain for each row, a rule can reach the
//! bar only if the gains of the rows that it flags add up to a threshold.

use thumbrule_rules::Metric;

use super::region::{HalfPlane, Piece, Polygon};
use crate::bound::Gains;
use crate::objective::{Mass, Objective};
use crate::space::{Cells, Training};

/// The rules that reach an MCC do not lie in one half-plane, but nearly fill a few.
const MCC_PIECES: usize = 3;
/// The sums of absolute gains that 16-bit and 32-bit lanes can hold.
const NARROW_TOTAL: f64 = i16::MAX as f64;
const WIDE_TOTAL: f64 = (1 << 28) as f64;
/// How far 16-bit gains may bend the slope before wide lanes are the faster.
const NARROW_ERROR: f64 = 0.03;
/// Covers rounding in the geometry, relative to the whole weight.
const MARGIN: f64 = 1e-10;

/// The gain of an event and the loss of another row, for each unit of weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plane {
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
        objective: &Objective,
        (bar, aim): (Option<f64>, Option<f64>),
        training: &Training,
        typical: &[Cells],
    ) -> Vec<Self> {
        let of = if objective.metric == Metric::Mcc && bar > Some(0.0) { MCC_PIECES } else { 1 };
        let choose = |index| {
            let piece = Piece { index, of, divided_at: bar.unwrap_or(0.0) };
            let natural = piece.score_limit(objective.metric, aim.unwrap_or(0.5), training.total);
            let balanced = training.total.others as f64 / training.total.events as f64;
            let slope = Some(natural.tp / natural.fp).filter(|slope| slope.is_normal());
            let slope = slope.filter(|&slope| slope > 0.0).unwrap_or(balanced);
            let tightest = |planes: Vec<Self>| {
                let excess = |plane: &Self| plane.excess(objective, aim, typical);
                let rated = planes.into_iter().map(|plane| (excess(&plane), plane));
                rated.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, plane)| plane)
            };
            // Any slope through a corner of the region may be the tightest.
            let turns = (-24..=24).filter(|_| objective.has_corners());
            let slopes = turns.map(|turn| balanced * 1.25_f64.powi(turn)).chain([slope]);
            let turned = slopes.map(|slope| Self::wide(slope, piece, training));
            let wide = tightest(turned.collect()).unwrap_or(Self::wide(slope, piece, training));
            tightest(wide.narrow_neighbours(training)).unwrap_or(wide)
        };
        (0..of).map(choose).collect()
    }

    fn wide(slope: f64, piece: Piece, training: &Training) -> Self {
        let loss =
            WIDE_TOTAL / (slope * training.total.events as f64 + training.total.others as f64);
        Self { gain: slope * loss, loss, narrow: false, piece }
    }

    /// The nearest whole gains on either side of this slope that fit 16 bits.
    fn narrow_neighbours(&self, training: &Training) -> Vec<Self> {
        let (events, others) = (training.total.events as f64, training.total.others as f64);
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

    /// How far the bounds of `subsets` stand above the threshold. A perfect rule counts 1, so that
    /// a slope which lets everything through can never look tight.
    pub fn excess(&self, objective: &Objective, bar: Option<f64>, subsets: &[Cells]) -> f64 {
        let excess = |cells: &Cells| {
            let covered: Mass = cells.iter().copied().sum();
            let bound: f64 = cells.iter().map(|&cell| self.gain_of(cell).max(0.0)).sum();
            let least = self.least_gain(objective, bar, covered).min(2.0 * WIDE_TOTAL);
            let room = self.gain * covered.events as f64 - least;
            (bound - least) / room.max(self.gain.min(self.loss))
        };
        subsets.iter().map(excess).sum()
    }

    fn gain_of(&self, rows: Mass) -> f64 {
        self.gain * rows.events as f64 - self.loss * rows.others as f64
    }

    pub fn gains(&self, training: &Training) -> Gains {
        let gain = |place| self.gain_of(training.mass_of(place)).ceil() as i32;
        let mut of_row = vec![gain(0); training.events];
        of_row.resize(training.len(), gain(training.events));
        if training.weights.is_some() {
            of_row = (0..training.len()).map(gain).collect();
        }
        // No lane ever holds more than the sum of the absolute gains.
        let room = if self.narrow { NARROW_TOTAL } else { i32::MAX.into() };
        debug_assert!(of_row.iter().map(|&gain| f64::from(gain).abs()).sum::<f64>() <= room);
        Gains { gain: self.gain, loss: self.loss, of_row }
    }

    /// The least gain of a rule on `covered` rows that reaches `bar` within this plane's piece.
    pub fn threshold(&self, objective: &Objective, bar: Option<f64>, covered: Mass) -> i64 {
        (self.least_gain(objective, bar, covered) - 1e-3).ceil().min(f64::from(i32::MAX)) as i64
    }

    /// A rule that reaches `bar` and earns a condition gains more than this over the same rule
    /// with the condition fixed to false, and to true.
    ///
    /// Say that fixing it moves `t` events and `f` other rows, so that the gains differ by
    /// ±(gain·t − loss·f). At the rule's score one event is worth `s` false alarms, where
    /// flattest ≤ s ≤ steepest. Fixed to false, the rule drops those rows and scores less, so
    /// t > f / s and the rule leads by more than −(loss − gain / steepest)·f, with f ≤ alarms.
    /// Fixed to true, it adds them and scores less, so f > s·t and the rule leads by more than
    /// −(gain − loss·flattest)·t, with t ≤ misses. Under a cap that step can fail with f = 0, so
    /// it shows nothing. Wide gains are rounded, by less than 1 a row.
    pub fn least_margins(
        &self,
        objective: &Objective,
        bar: Option<f64>,
        covered: Mass,
        training: &Training,
    ) -> [i64; 2] {
        let region = self.region(objective, bar, covered);
        let most =
            |of: &dyn Fn(&(f64, f64)) -> f64| region.corners().iter().map(of).fold(0.0, f64::max);
        let alarms = most(&|corner| corner.1).floor();
        let misses = most(&|corner| covered.events as f64 - corner.0).floor();
        let slope_at = |score| {
            let limit = self.piece.score_limit(objective.metric, score, covered);
            limit.tp / limit.fp.max(f64::MIN_POSITIVE)
        };
        // Past a floor or along the curve of MCC, one row can outweigh any number of others.
        let is_linear = objective.metric != Metric::Mcc && !objective.has_corners();
        let (steepest, flattest) = match bar.filter(|_| is_linear) {
            Some(bar) => {
                (slope_at(bar - objective.tolerance), slope_at(objective.metric.range().1))
            }
            None => (f64::INFINITY, 0.0),
        };
        let rounding = if self.narrow { 0.0 } else { training.len() as f64 };
        let margin = |hidden: f64| -((hidden * (1.0 + 1e-9) + rounding).ceil() as i64);
        let hidden_by_cap =
            if objective.floors.max_flagged.is_some() { 2.0 * WIDE_TOTAL } else { 0.0 };
        [
            margin((self.loss - self.gain / steepest).max(0.0) * alarms),
            margin((self.gain - self.loss * flattest).max(0.0) * misses + hidden_by_cap),
        ]
    }

    fn least_gain(&self, objective: &Objective, bar: Option<f64>, covered: Mass) -> f64 {
        let region = self.region(objective, bar, covered);
        let gains = region.corners().iter().map(|(tp, fp)| self.gain * tp - self.loss * fp);
        gains.fold(f64::INFINITY, f64::min)
    }

    /// Holds the (TP, FP) of every rule in this piece that reaches `bar` and meets the floors.
    fn region(&self, objective: &Objective, bar: Option<f64>, covered: Mass) -> Polygon {
        let (events, others) = (covered.events as f64, covered.others as f64);
        let mut region = Polygon::rectangle(events, others);
        let mut keep = |tp: f64, fp: f64, least: f64| {
            let margin = MARGIN * (tp.abs() * events + fp.abs() * others + least.abs());
            region.clip(HalfPlane { tp, fp, least: least - margin });
        };
        if let Some(bar) = bar {
            let limit =
                self.piece.score_limit(objective.metric, bar - objective.tolerance, covered);
            keep(limit.tp, limit.fp, limit.least);
            keep(1.0, 0.0, (bar - objective.tolerance) * objective.fewest(covered));
        }
        if self.piece.of > 1 {
            let (fewest, most) = self.piece.flagged_range(covered);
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
}
