//! The kernel of the exact search. It bounds every subset a ≤ b ≤ c ≤ d with `b` and `c` from
//! two axes and `d` from one block, while `a` walks the tour.
//!
//! A histogram over the two axes holds the rows of `a`, so a step costs only the rows that move.
//! The eight octants of each (a, b, c) are sums of its bins, with one lane for each `d`.

use std::ops::Range;

use super::axis::MAX_SPLITS;
use super::histogram::{Histogram, SLOTS};
use crate::bound::{Axis, Block, Gains, Lanes, Layout, Survivors};

const UNKNOWN: i64 = i64::MAX / 4;

/// Rules of three conditions have no `b`, and rules of two no `c` either.
#[derive(Clone, Copy)]
pub(crate) struct Tile<'a> {
    pub b: Option<&'a Axis>,
    pub c: Option<&'a Axis>,
    pub d: &'a Block,
}

impl Tile<'_> {
    /// How far `a` walks.
    pub fn tour_end(&self) -> usize {
        let limit = self.b.or(self.c).map_or(usize::MAX, |axis| axis.positions.end);
        limit.min(self.d.positions.end)
    }
}

/// Bounds the tile's subsets with `a` in `run`, over the `covered` rows or all. Returns whether it
/// got to the end before `cancelled` said to stop.
#[inline(always)]
pub(crate) fn sweep<L: Lanes>(
    simd: L::Simd,
    layout: &Layout,
    (tile, run, covered): (Tile<'_>, Range<usize>, Option<&[u64]>),
    gains: &Gains,
    survivors: &mut impl Survivors<L>,
    cancelled: &dyn Fn() -> bool,
) -> bool {
    let [b, c] = [tile.b, tile.c].map(|axis| axis.unwrap_or(&layout.no_axis));
    let mut histogram = Histogram::<L>::new(simd, [b, c], tile.d, &gains.of_row, covered);
    histogram.add(0..gains.of_row.len() as u32, false);
    let whole = histogram.all_sums();
    let total = whole[b.splits()][c.splits()].lane(0);
    let mut walker = Walker { simd, layout, tile, gains, histogram, whole, total, survivors };
    walker.walk(run.start..run.end.min(tile.tour_end()), cancelled)
}

struct Walker<'a, L: Lanes, S> {
    simd: L::Simd,
    layout: &'a Layout,
    tile: Tile<'a>,
    gains: &'a Gains,
    histogram: Histogram<'a, L>,
    /// The sums over all covered rows, by slot of `b` and of `c`.
    whole: Vec<[L; SLOTS]>,
    total: i64,
    survivors: &'a mut S,
}

impl<L: Lanes, S: Survivors<L>> Walker<'_, L, S> {
    /// Moving a few rows raises no rule's gain by much, though it may raise the spread by more.
    /// So a ceiling on the gain of every rule is carried, in a spread's units, to the next splits
    /// of `a` and `b`, and they are skipped while it stays under the threshold.
    #[inline(always)]
    fn walk(&mut self, positions: Range<usize>, cancelled: &dyn Fn() -> bool) -> bool {
        let (b, c) = (self.histogram.b, self.histogram.c);
        let mut b_drifts = [UNKNOWN; MAX_SPLITS];
        for (slot, position) in b.positions.clone().enumerate().skip(1) {
            b_drifts[slot] = self.drift(position);
        }
        let mut ceilings = [UNKNOWN; MAX_SPLITS];
        let zeros = [L::splat(self.simd, 0); SLOTS];
        let mut by_a = [zeros; 2];
        for a in positions {
            if a % 256 == 255 && cancelled() {
                return false;
            }
            self.histogram.take(&self.layout.tour[a]);
            let (a_drift, mut summed, mut previous) = (self.drift(a), false, UNKNOWN);
            for b_slot in self.slots(self.tile.b, a) {
                let ceiling = &mut ceilings[b_slot];
                *ceiling = (*ceiling + a_drift).min(previous + b_drifts[b_slot]).min(UNKNOWN);
                if *ceiling >= self.survivors.least_spread(self.total) {
                    if !std::mem::replace(&mut summed, true) {
                        self.histogram.sum_over_b();
                        self.histogram.sum_over_c(b.splits(), &mut by_a[1]);
                        let whole = &self.whole[b.splits()];
                        for slot in 0..=c.splits() % SLOTS {
                            by_a[0][slot] = whole[slot] - by_a[1][slot];
                        }
                    }
                    *ceiling = self.bound_row(a, b_slot, &by_a);
                }
                previous = *ceiling;
            }
        }
        true
    }

    /// How much a ceiling can rise from the split before `position` to that one.
    #[inline(always)]
    fn drift(&self, position: usize) -> i64 {
        let step = &self.layout.tour[position];
        if step.restart { UNKNOWN } else { 2 * self.gains.drift(step.moved.0, step.moved.1) }
    }

    /// The slots of an axis from position `first` to the end of the block.
    #[inline(always)]
    fn slots(&self, axis: Option<&Axis>, first: usize) -> Range<usize> {
        let Some(Range { start, end }) = axis.map(|axis| &axis.positions) else { return 0..1 };
        first.saturating_sub(*start)..(*end.min(&self.tile.d.positions.end) - start).min(MAX_SPLITS)
    }

    /// Bounds one `a` and `b` with every `c` and `d`, hands over those that pass, and returns the
    /// largest spread, if it was worked out.
    #[inline(always)]
    fn bound_row(&mut self, a: usize, b_slot: usize, by_a: &[[L; SLOTS]; 2]) -> i64 {
        let (tile, c_axis) = (self.tile, self.histogram.c);
        let position = |axis: Option<&Axis>, slot, otherwise| {
            axis.map_or(otherwise, |axis: &Axis| axis.positions.start + slot)
        };
        let b = position(tile.b, b_slot, a);
        let c_slots = self.slots(tile.c, b);
        let sides = [a, b].map(|position| self.layout.tour[position].side);
        if tile.c.is_some() && self.survivors.declines(sides, &c_axis.names, tile.d) {
            return UNKNOWN;
        }
        let (bins, zero) = (self.histogram.row(b_slot), L::splat(self.simd, 0));
        let row = Row::new(by_a, &self.whole[b_slot], bins, c_axis);
        // Nearly every row fails, so this loop stores nothing and the next repeats its work.
        let (mut sum, mut largest) = (zero, zero);
        for addition in c_axis.program_for(c_slots.end) {
            sum = addition.apply(sum, bins);
            if addition.completes && addition.to as usize >= c_slots.start {
                largest = largest.max(L::spread(&row.octants(addition.to.into(), sum)));
            }
        }
        let (largest, least) = (largest.largest(), self.survivors.least_spread(self.total));
        if largest >= least {
            let mut sums = [zero; SLOTS];
            self.histogram.sum_over_c(b_slot, &mut sums);
            for c_slot in c_slots {
                let c = position(tile.c, c_slot, b);
                let octants = row.octants(c_slot, sums[c_slot]);
                let lanes = L::spread(&octants).reaching(least as i32) & tile.d.lanes_from(c);
                if lanes != 0 {
                    let sides = [a, c, b].map(|position| self.layout.tour[position].side);
                    self.survivors.add(&octants, sides, tile.d, lanes);
                }
            }
        }
        largest
    }
}

/// The sums for one `a` and `b`.
struct Row<'a, L> {
    /// Without `a` and with it, by slot of `c`.
    by_a: &'a [[L; SLOTS]; 2],
    /// With `b`, by slot of `c`.
    b: &'a [L; SLOTS],
    /// Over all of `c`, by the answers to `a` and to `b`.
    quadrants: [[L; 2]; 2],
}

impl<'a, L: Lanes> Row<'a, L> {
    /// `bins` holds the rows with both `a` and `b`.
    #[inline(always)]
    fn new(by_a: &'a [[L; SLOTS]; 2], b: &'a [L; SLOTS], bins: &[L], c: &Axis) -> Self {
        let all = c.splits() % SLOTS;
        let mut both = bins[0];
        for &bin in &bins[1..] {
            both = both + bin;
        }
        let only_b = b[all] - both;
        Self { by_a, b, quadrants: [[by_a[0][all] - only_b, only_b], [by_a[1][all] - both, both]] }
    }

    /// Bit 0 of an octant's number is the answer to `a`, bit 1 to `c` and bit 2 to `b`.
    #[inline(always)]
    fn octants(&self, c_slot: usize, all_three: L) -> [L; 8] {
        let c = c_slot % SLOTS;
        let mut octants = [all_three; 8];
        for (a, b_and_c) in [(0, self.b[c] - all_three), (1, all_three)] {
            let only_c = self.by_a[a][c] - b_and_c;
            octants[a] = self.quadrants[a][0] - only_c;
            octants[a + 2] = only_c;
            octants[a + 4] = self.quadrants[a][1] - b_and_c;
            octants[a + 6] = b_and_c;
        }
        octants
    }
}
