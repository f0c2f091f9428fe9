//! Judges a column by its best cut or interval, once alone and once for what it adds to a rule.
//! Cuts are the edges of a few bins, so nothing is sorted but a small sample.

use fearless_simd::{Select, dispatch, f32x16, prelude::*};
use thumbrule_rules::Operator;
use thumbrule_table::Numbers;

use super::sketch::Sketch;
use crate::space::{Offer, Training, ones};

/// The most rows of each class that are looked at.
pub(super) const ROWS_PER_CLASS: usize = 2000;
pub(super) const EDGES: usize = 15;
/// The values that each class gives to the choice of edges.
const EDGE_SAMPLE: usize = 32;
const LANES: usize = 16;

/// A chi-square statistic for each way of judging: alone, and beside the rule.
pub(super) type Merit = [f32; 2];

/// The rows that pairs are judged on: events, then others, then padding that weighs nothing.
pub(super) struct Screen<'a> {
    training: &'a Training,
    rows: Vec<u32>,
    events: usize,
    /// For each way of judging, each row's residual and its variance.
    terms: [Vec<f32>; 4],
}

impl<'a> Screen<'a> {
    pub fn new(offers: &[&Offer], rule: &Sketch, training: &'a Training) -> Self {
        let rate = |events: u64, all: u64, prior: f64| {
            (training.rows_in(events) + 2.0 * prior) / (training.rows_in(all) + 2.0)
        };
        let mean = training.total.events as f64 / training.total.total() as f64;
        let mut expected = vec![mean; training.len()];
        for rows in (0..1 << rule.conditions.len()).map(|cell| rule.rows(|other| other == cell)) {
            let mass = training.mass(&rows);
            let rate = rate(mass.events, mass.total(), mean);
            ones(rows).for_each(|place| expected[place as usize] = rate);
        }
        // Rows are taken in the order of a hash of their cells, which no order of the table changes.
        let mix = |hash: u64, cell: f64| {
            (hash.rotate_left(26) ^ (cell + 0.0).to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let mut hashes: Vec<u64> =
            (0..training.len()).map(|at| mix(training.weight(at), expected[at])).collect();
        for numbers in offers.iter().filter_map(|offer| offer.numbers()) {
            let cells = numbers.gather(&training.rows).into_iter().map(|cell| cell.min(f64::MAX));
            hashes.iter_mut().zip(cells).for_each(|(hash, cell)| *hash = mix(*hash, cell));
        }
        // The rows that are left out are no evidence.
        let thinning = (ROWS_PER_CLASS as f64
            / training.events.min(training.len() - training.events) as f64)
            .min(1.0);
        let mut screen = Self { training, rows: Vec::new(), events: 0, terms: Default::default() };
        for (class, outcome) in [(0..training.events, 1.0), (training.events..training.len(), 0.0)]
        {
            let mut places: Vec<usize> = class.collect();
            let stands_for = (places.len() as f64 / ROWS_PER_CLASS as f64).max(1.0);
            places.sort_unstable_by_key(|&place| hashes[place]);
            screen.events = screen.rows.len();
            for place in places.into_iter().take(ROWS_PER_CLASS) {
                screen.rows.push(training.rows[place]);
                let weight = training.rows_in(training.weight(place)) * stands_for * thinning;
                for (way, rate) in [mean, expected[place]].into_iter().enumerate() {
                    screen.terms[2 * way].push((weight * (outcome - rate)) as f32);
                    screen.terms[2 * way + 1].push((weight * rate * (1.0 - rate)) as f32);
                }
            }
        }
        screen
            .terms
            .iter_mut()
            .for_each(|terms| terms.resize(screen.rows.len().next_multiple_of(LANES), 0.0));
        screen
    }

    /// A column on these rows, with its padding.
    pub fn values(&self, numbers: &Numbers) -> Vec<f32> {
        let mut values: Vec<f32> = numbers.gather(&self.rows).iter().map(|&x| x as f32).collect();
        values.resize(self.terms[0].len(), f32::NAN);
        values
    }

    pub fn merit_of(&self, values: &[f32]) -> Merit {
        dispatch!(self.training.level, simd => self.merit(simd, values, self.edges(values)))
    }

    /// The merit of `left operator right`, which is worked out in `room`.
    pub fn merit_of_pair(
        &self,
        operator: Operator,
        [left, right]: [&[f32]; 2],
        room: &mut [f32],
    ) -> Merit {
        dispatch!(self.training.level, simd => {
            combine(room, left, operator, right);
            match operator {
                Operator::Versus => self.merit(simd, room, [0.0]),
                _ => self.merit(simd, room, self.edges(room)),
            }
        })
    }

    /// Quantiles of a sample in which both classes weigh the same.
    fn edges(&self, values: &[f32]) -> [f32; EDGES] {
        let (events, others) = values[..self.rows.len()].split_at(self.events);
        let sample = [events, others].into_iter().flat_map(|class| class.iter().take(EDGE_SAMPLE));
        // Integers that sort as the numbers do sort faster. This flip is its own inverse.
        let flip = |bits: i32| bits ^ ((bits >> 31) as u32 >> 1) as i32;
        let (mut keys, mut known) = ([0; 2 * EDGE_SAMPLE], 0);
        for value in sample {
            keys[known] = flip(value.to_bits() as i32);
            known += usize::from(!value.is_nan());
        }
        keys[..known].sort_unstable();
        std::array::from_fn(|edge| {
            f32::from_bits(flip(keys[(edge + 1) * known / (EDGES + 1)]) as u32)
        })
    }

    /// The score test of the best cut at one of the ascending `edges`, or of the best interval.
    #[inline(always)]
    fn merit<S: Simd, const N: usize>(&self, simd: S, values: &[f32], edges: [f32; N]) -> Merit {
        let mut above = [[0.0; 4]; N];
        for (sums, edge) in above.iter_mut().zip(edges) {
            *sums = self.sums(simd, values, Some(edge));
        }
        let known = self.sums(simd, values, None);
        let mut merit = [0.0_f32; 2];
        for (way, merit) in merit.iter_mut().enumerate() {
            let [all, spread] = [known[2 * way], known[2 * way + 1]];
            let test = |sum: f32, variance: f32| {
                let share = variance / spread;
                (sum - share * all).powi(2) / (variance * (1.0 - share) + 1.0)
            };
            let (sums, variances) = (above.map(|of| of[2 * way]), above.map(|of| of[2 * way + 1]));
            for low in 0..N {
                *merit = merit.max(test(sums[low], variances[low]));
                for high in low + 1..N {
                    // An interval takes two conditions.
                    *merit = merit
                        .max(0.8 * test(sums[low] - sums[high], variances[low] - variances[high]));
                }
            }
        }
        merit
    }

    /// The terms of the rows above `edge`, or of all that are known.
    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, values: &[f32], edge: Option<f32>) -> [f32; 4] {
        let mut sums = [f32x16::splat(simd, 0.0); 4];
        let [a, b, c, d] = self.terms.each_ref().map(|terms| terms.as_chunks::<LANES>().0);
        for ((((values, a), b), c), d) in values.chunks_exact(LANES).zip(a).zip(b).zip(c).zip(d) {
            let values = f32x16::from_slice(simd, values);
            let counted = match edge {
                Some(edge) => values.simd_gt(edge),
                None => values.simd_eq(values),
            };
            for (sum, terms) in sums.iter_mut().zip([a, b, c, d]) {
                *sum = counted.select(*sum + f32x16::from_slice(simd, terms), *sum);
            }
        }
        // Lanes are added in one order on every machine.
        let mut totals = [0.0; 4];
        for (total, sum) in totals.iter_mut().zip(sums) {
            let lanes: [f32; LANES] = sum.into();
            let eight: [f32; 8] = std::array::from_fn(|at| lanes[at] + lanes[at + 8]);
            let four: [f32; 4] = std::array::from_fn(|at| eight[at] + eight[at + 4]);
            *total = (four[0] + four[2]) + (four[1] + four[3]);
        }
        totals
    }
}

/// Each loop is apart, so that it vectorises.
#[inline(always)]
fn combine(out: &mut [f32], left: &[f32], operator: Operator, right: &[f32]) {
    let cells = out.iter_mut().zip(left.iter().zip(right));
    match operator {
        Operator::Plus => cells.for_each(|(out, (a, b))| *out = a + b),
        Operator::Minus | Operator::Versus => cells.for_each(|(out, (a, b))| *out = a - b),
        Operator::Times => cells.for_each(|(out, (a, b))| *out = a * b),
        Operator::Over => {
            cells.for_each(|(out, (a, b))| *out = if *b == 0.0 { f32::NAN } else { a / b })
        }
    }
}
