//! Turns "reaches the bar" into a linear test: with one gain for each row, a rule can reach the
//! bar only if the gains of the rows that it flags add up to a threshold.

use thumbrule_rules::Metric;

use super::region::Piece;
use crate::bound::Gains;
use crate::objective::{Mass, Objective};
use crate::space::Training;

/// The sums of absolute gains that 16-bit and 32-bit lanes can hold.
const NARROW_TOTAL: f64 = i16::MAX as f64;
const WIDE_TOTAL: f64 = (1 << 29) as f64;

/// The gain of an event and the loss of another row, for each unit of weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plane {
    gain: f64,
    loss: f64,
    /// Whether all sums of gains fit 16 bits.
    pub narrow: bool,
    /// Whether every row's gain is a whole number.
    is_whole: bool,
    piece: Piece,
}

impl Plane {
    /// Planes near `slope`, in false alarms for one event, for each width of lane that has any.
    pub(super) fn near(slope: f64, piece: Piece, training: &Training) -> Vec<Self> {
        let (rows, total) = (training.len() as f64, training.total);
        let sum = |gain: f64, loss: f64| gain * total.events as f64 + loss * total.others as f64;
        // The bound counts rows once for each binary digit of their gains. So gains get no more
        // digits than it takes to keep their rounding well under the noise in a sum of them.
        let mean_gain = (rows.sqrt() / 2.0).max(16.0);
        if total.total() as f64 > rows * mean_gain {
            let with_mean = |mean: f64| {
                let loss = (rows * mean).min(WIDE_TOTAL) / sum(slope, 1.0);
                let narrow = rows * (mean + 0.505) <= NARROW_TOTAL;
                Self { gain: slope * loss, loss, narrow, is_whole: false, piece }
            };
            let coarse =
                Some(NARROW_TOTAL / rows - 0.51).filter(|mean| (2.0..mean_gain).contains(mean));
            return coarse.into_iter().chain([mean_gain]).map(with_mean).collect();
        }
        let error = |plane: &Self| (plane.slope() / slope).max(slope / plane.slope());
        let nearest = |room: f64, round: fn(f64) -> f64| {
            let with_smaller = |smaller: usize| {
                let (smaller, narrow) = (smaller as f64, room == NARROW_TOTAL);
                let larger = round(smaller * slope.max(slope.recip()));
                let (gain, loss) = if slope >= 1.0 { (larger, smaller) } else { (smaller, larger) };
                Self { gain, loss, narrow, is_whole: true, piece }
            };
            let largest = (room / sum(slope, 1.0) * slope.min(1.0)) as usize;
            let planes = (largest.saturating_sub(32).max(1)..=largest + 1).map(with_smaller);
            let fitting = planes.filter(|plane| sum(plane.gain, plane.loss) <= room);
            fitting.min_by(|a, b| error(a).total_cmp(&error(b)))
        };
        let loss = WIDE_TOTAL / sum(slope, 1.0);
        let wide = Self { gain: slope * loss, loss, narrow: false, is_whole: false, piece };
        let mut planes = Vec::from_iter(nearest(NARROW_TOTAL, f64::floor));
        planes.extend(nearest(NARROW_TOTAL, f64::ceil));
        planes.sort_by(|a, b| error(a).total_cmp(&error(b)));
        planes.push(nearest(WIDE_TOTAL, f64::round).unwrap_or(wide));
        planes
    }

    /// The gain of an event, for each unit of loss.
    pub(super) fn slope(&self) -> f64 {
        self.gain / self.loss
    }

    /// About how much rounding adds to a bound, in units of loss.
    pub(super) fn rounding(&self, training: &Training) -> f64 {
        if self.is_whole { 0.0 } else { training.len() as f64 / 8.0 / self.loss }
    }

    pub fn gains(&self, training: &Training) -> Gains {
        let gain = |place| {
            let Mass { events, others } = training.mass_of(place);
            self.gain * events as f64 - self.loss * others as f64
        };
        let (mut of_row, mut slack) = (Vec::new(), 0.0);
        if self.is_whole && training.weights.is_none() {
            of_row.resize(training.events, self.gain as i32);
            of_row.resize(training.len(), -self.loss as i32);
        } else {
            of_row.extend((0..training.len()).map(gain).map(|gain| {
                let rounded = (gain + 0.5_f64.copysign(gain)) as i32;
                slack += (gain - f64::from(rounded)).max(0.0);
                rounded
            }));
        }
        // No lane ever holds more than the sum of the absolute gains.
        let room = if self.narrow { NARROW_TOTAL } else { i32::MAX.into() };
        debug_assert!(of_row.iter().map(|&gain| f64::from(gain).abs()).sum::<f64>() <= room);
        Gains { gain: self.gain, loss: self.loss, of_row, slack: slack.ceil() as i64 }
    }

    /// The least gain of a rule on `covered` rows that reaches `bar` within this plane's piece.
    pub fn threshold(&self, objective: &Objective, bar: Option<f64>, covered: Mass) -> i64 {
        let least = self.piece.region(objective, bar, covered).least(self.gain, self.loss);
        (least - 1e-3).ceil().min(f64::from(i32::MAX)) as i64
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
    /// it shows nothing. Rounding moves a gain by at most half a unit a row.
    pub fn least_margins(
        &self,
        objective: &Objective,
        bar: Option<f64>,
        covered: Mass,
        training: &Training,
    ) -> [i64; 2] {
        let region = self.piece.region(objective, bar, covered);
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
        let rounding = if self.is_whole { 0.0 } else { training.len() as f64 / 2.0 };
        let margin = |hidden: f64| -((hidden * (1.0 + 1e-9) + rounding).ceil() as i64);
        let hidden_by_cap =
            if objective.floors.max_flagged.is_some() { 2.0 * WIDE_TOTAL } else { 0.0 };
        [
            margin((self.loss - self.gain / steepest).max(0.0) * alarms),
            margin((self.gain - self.loss * flattest).max(0.0) * misses + hidden_by_cap),
        ]
    }
}
