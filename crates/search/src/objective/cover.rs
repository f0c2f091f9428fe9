//! Chooses the planes to search with. Any slope is right, but a poor one lets a thousand times
//! as many subsets through, so each is tried on a sample of them.

use thumbrule_rules::Metric;

use super::region::{Piece, Polygon};
use crate::bound::LANES;
use crate::objective::{Mass, Objective, Plane};
use crate::space::{Side, Space};
use crate::workload::grid_cycles;

/// The rules that reach an MCC do not lie in one half-plane, but nearly fill a few.
const MOST_PIECES: usize = 4;
/// What a subset costs if it passes.
const SURVIVOR_CYCLES: f64 = 1500.0;
/// A sample holds one subset in this many, within limits.
const SAMPLED_ONE_IN: f64 = 20_000.0;
const SAMPLE_SIZES: (usize, usize) = (12, 1000);

/// Some subsets, as the weights of the events and of the other rows in their cells.
pub(crate) struct Sample<'a> {
    space: &'a Space,
    pub subsets: Vec<Sampled>,
    /// How many subsets are bounded in the time that one takes if it passes.
    survivor_cost: f64,
}

pub(crate) struct Sampled {
    pub sides: [Side; 4],
    events: [f32; 16],
    others: [f32; 16],
    covered: Mass,
}

/// The number of ways to take `size` of `splits`, with repeats.
pub(crate) fn subsets(splits: usize, size: usize) -> f64 {
    (0..size).map(|taken| (splits + taken) as f64 / (taken + 1) as f64).product()
}

impl<'a> Sample<'a> {
    /// Of all ways to take `size` of `sides`.
    pub fn of_subsets(space: &'a Space, sides: &[Side], size: usize) -> Self {
        let pick = |shares: [f64; 4]| shares.map(|at| sides[(at * sides.len() as f64) as usize]);
        let pairs = 9_f64.powi(size as i32 - 2);
        let cycles = grid_cycles(space.training.len() as f64, pairs) / pairs;
        Self::new(space, size, (subsets(sides.len(), size), cycles), pick)
    }

    /// Of `count` subsets of `size` splits, of which a block takes `cycles` to bound. `pick`
    /// makes one from four numbers between 0 and 1.
    pub fn new(
        space: &'a Space,
        size: usize,
        (count, cycles): (f64, f64),
        pick: impl Fn([f64; 4]) -> [Side; 4],
    ) -> Self {
        let sampled = |index: usize| {
            // Multiples of square roots fall evenly, and apart from each other.
            let sides = pick([2_f64, 3.0, 5.0, 7.0].map(|of| (index as f64 * of.sqrt()).fract()));
            let cells = space.cells(&sides[..size]);
            let events = cells.map(|cell| cell.events as i64 as f32);
            let others = cells.map(|cell| cell.others as i64 as f32);
            Sampled { sides, events, others, covered: cells.into_iter().sum() }
        };
        let length = ((count / SAMPLED_ONE_IN) as usize).clamp(SAMPLE_SIZES.0, SAMPLE_SIZES.1);
        let survivor_cost = SURVIVOR_CYCLES * LANES as f64 / cycles;
        Self { space, subsets: (1..=length).map(sampled).collect(), survivor_cost }
    }
}

/// Planes such that every rule that reaches a bar, or any higher bar, passes at least one.
#[derive(Default)]
pub(crate) struct Cover {
    pub planes: Vec<Plane>,
    /// The share of the sample that passes, summed over the planes.
    pub survivors: f64,
    cost: f64,
}

impl Cover {
    /// The cheapest for `bar`, if the rules that matter score about `aim`.
    pub fn new(
        objective: &Objective,
        (bar, aim): (Option<f64>, Option<f64>),
        sample: &Sample<'_>,
    ) -> Self {
        let is_curved = objective.metric == Metric::Mcc && bar > Some(0.0);
        let in_pieces = |of: usize| {
            let piece = |index| Piece { index, of, divided_at: bar.unwrap_or(0.0) };
            let each = (0..of).map(|index| Trial::new(objective, aim, piece(index), sample).best());
            let sum = |mut all: Self, one: Self| {
                all.planes.extend(one.planes);
                Self { survivors: all.survivors + one.survivors, cost: all.cost + one.cost, ..all }
            };
            each.fold(Self::default(), sum)
        };
        let covers = (1..=if is_curved { MOST_PIECES } else { 1 }).map(in_pieces);
        covers.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("there is a cover of one piece")
    }

    /// The time that bounding takes, against one plane in narrow lanes.
    pub fn passes(&self) -> f64 {
        self.planes.iter().map(width).sum()
    }
}

fn width(plane: &Plane) -> f64 {
    if plane.narrow { 1.0 } else { 2.0 }
}

/// Slopes for one piece, tried on a sample.
struct Trial<'a> {
    objective: &'a Objective,
    aim: Option<f64>,
    piece: Piece,
    sample: &'a Sample<'a>,
    /// What each subset must reach; one for all where they cover the same rows.
    regions: Vec<Polygon>,
}

impl<'a> Trial<'a> {
    fn new(
        objective: &'a Objective,
        aim: Option<f64>,
        piece: Piece,
        sample: &'a Sample<'a>,
    ) -> Self {
        let distinct = if sample.space.omits_rows() { sample.subsets.len() } else { 1 };
        let region = |subset: &Sampled| match sample.space.covers_enough(subset.covered) {
            true => piece.region(objective, aim, subset.covered),
            false => Polygon::default(),
        };
        let regions = sample.subsets[..distinct].iter().map(region).collect();
        Self { objective, aim, piece, sample, regions }
    }

    /// The cheapest plane.
    fn best(&self) -> Cover {
        let training = &self.sample.space.training;
        let balanced = training.total.others as f64 / training.total.events as f64;
        let natural =
            self.piece.slope(self.objective.metric, self.aim.unwrap_or(0.5), training.total);
        let tightest = |slopes: &mut dyn Iterator<Item = f64>| {
            let rated = slopes.map(|slope| (self.passing(slope, 0.0).1, slope));
            rated.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(balanced, |(_, slope)| slope)
        };
        let mut slope = natural.unwrap_or(balanced);
        // Any slope through a corner of the region may be the tightest.
        if self.objective.has_corners() {
            let turned = (-8..=8).map(|turn| balanced * 2_f64.powi(turn));
            slope = tightest(&mut [slope].into_iter().chain(turned));
            slope = tightest(
                &mut [0, -1, 1, -2, 2, -3, 3].into_iter().map(|by| slope * 1.2_f64.powi(by)),
            );
        }
        let rated = Plane::near(slope, self.piece, training).into_iter().map(|plane| {
            let (survivors, likely) = self.passing(plane.slope(), plane.rounding(training));
            let cost = width(&plane) + self.sample.survivor_cost * likely;
            Cover { planes: vec![plane], survivors, cost }
        });
        rated.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("a wide plane always fits")
    }

    /// The share of the sample that passes, and that likely of all subsets. One too small for the
    /// sample to show is taken from its best few, as if their excesses fell off exponentially.
    fn passing(&self, slope: f64, slack: f64) -> (f64, f64) {
        let leasts = Vec::from_iter(self.regions.iter().map(|region| region.least(slope, 1.0)));
        let excess = |(subset, least): (&Sampled, &f64)| {
            let gains = subset.events.iter().zip(subset.others);
            let bound: f32 =
                gains.map(|(events, others)| (slope as f32 * events - others).max(0.0)).sum();
            f64::from(bound) * (1.0 + 1e-6) + slack - least
        };
        let subsets = &self.sample.subsets;
        let mut excesses = Vec::from_iter(subsets.iter().zip(leasts.iter().cycle()).map(excess));
        excesses.retain(|excess| excess.is_finite());
        let passed = excesses.iter().filter(|&&excess| excess >= 0.0).count();
        let (few, share) = (subsets.len().isqrt(), passed as f64 / subsets.len() as f64);
        if passed >= few || excesses.len() <= few {
            return (share, share);
        }
        let (best, &mut base, _) = excesses.select_nth_unstable_by(few, |a, b| b.total_cmp(a));
        let scale = best.iter().map(|excess| excess - base).sum::<f64>() / few as f64;
        let falls = (base / scale.max(slope.min(1.0) / 4.0)).exp();
        (share, falls * few as f64 / subsets.len() as f64)
    }
}
