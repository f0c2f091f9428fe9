//! The kernel of the exact search. It bounds every subset a ≤ b ≤ c ≤ d with `b` and `c` from
//! two axes and `d` from one block, while `a` walks the tour.
//!
//! A histogram over the two axes holds the rows of `a`, so a step costs only the rows that move.
//! The eight octants of each (a, b, c) are sums of its bins, with one lane for each `d`.

use std::cell::Cell;
use std::ops::Range;

use thumbrule_table::Monitor;

use super::axis::{Axis, MAX_SPLITS, ZERO};
use super::blocks::Block;
use super::judge::Judge;
use super::lanes::Lanes;
use super::layout::{Layout, Step};
use super::pass::{Covered, Pass};
use super::sample::ones;
use super::sieve::Sieve;

/// Additions to one bin wait for each other, so the fullest bin is kept in several copies.
const COPIES: usize = 8;
const SLOTS: usize = ZERO as usize + 1;
const UNKNOWN: i64 = i64::MAX / 4;

/// Rules of three conditions have no `b`, and rules of two no `c` either.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a> {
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

#[inline(always)]
pub(super) fn sweep<L: Lanes>(
    simd: L::Simd,
    judge: &Judge<'_>,
    layout: &Layout,
    tile: Tile<'_>,
    pass: &Pass,
    monitor: &dyn Monitor,
) {
    let [b, c] = [tile.b, tile.c].map(|axis| axis.unwrap_or(&layout.no_axis));
    for run in layout.runs.iter().take_while(|run| run.start < tile.tour_end()) {
        let scope = judge.space.split_of(layout.tour[run.start].side).scope;
        let scopes = [scope, b.scope, c.scope, tile.d.scope];
        let Some(covered) = Covered::by(judge, scopes.into_iter()) else { continue };
        let mut histogram = Histogram::<L>::new(simd, b, c, tile.d, pass, &covered);
        histogram.add(0..judge.space.sample.len() as u32, false);
        let whole = histogram.all_sums();
        let total = whole[b.splits()][c.splits()].lane(0);
        let sieve = Sieve::new(simd, judge, pass, covered.tally, total);
        let mut walker = Walker { simd, layout, tile, pass, histogram, whole, sieve };
        walker.walk(run.start..run.end.min(tile.tour_end()), monitor);
    }
}

/// Sums of gains over the bins of two axes.
struct Histogram<'a, L: Lanes> {
    simd: L::Simd,
    b: &'a Axis,
    c: &'a Axis,
    members: &'a [u32],
    gains: &'a [i32],
    bin_of_row: Vec<u16>,
    /// The grid of bins, then the copies of the fullest, then one bin for omitted rows.
    bins: Vec<L>,
    /// For each slot of `b`, its sum in each bin of `c`.
    by_b: Vec<L>,
}

impl<'a, L: Lanes> Histogram<'a, L> {
    #[inline(always)]
    fn new(
        simd: L::Simd,
        b: &'a Axis,
        c: &'a Axis,
        block: &'a Block,
        pass: &'a Pass,
        covered: &Covered,
    ) -> Self {
        let (grid, fullest) = (b.bins * c.bins, b.fullest_bin * c.bins + c.fullest_bin);
        let mut bin_of_row = vec![0; block.members.len()];
        let pairs = b.bin_of_row.iter().zip(&c.bin_of_row);
        for (row, (bin, (&b_bin, &c_bin))) in bin_of_row.iter_mut().zip(pairs).enumerate() {
            let own = u16::from(b_bin) * c.bins as u16 + u16::from(c_bin);
            let copy = grid as u16 + row as u16 % COPIES as u16;
            *bin = if own == fullest as u16 { copy } else { own };
        }
        if let Some(bits) = &covered.bits {
            let rows = bin_of_row.len() as u32;
            for row in ones(bits.iter().map(|word| !word)).take_while(|&row| row < rows) {
                bin_of_row[row as usize] = (grid + COPIES) as u16;
            }
        }
        let zero = L::splat(simd, 0);
        let (bins, by_b) = (vec![zero; grid + COPIES + 1], vec![zero; SLOTS * c.bins]);
        Self { simd, b, c, members: &block.members, gains: &pass.gains, bin_of_row, bins, by_b }
    }

    #[inline(always)]
    fn add(&mut self, rows: impl Iterator<Item = u32>, subtract: bool) {
        let bin_of_row = &self.bin_of_row[..];
        let (members, gains) = (&self.members[..bin_of_row.len()], &self.gains[..bin_of_row.len()]);
        let bins = &mut self.bins[..];
        for row in rows {
            let row = row as usize;
            let bin = &mut bins[bin_of_row[row] as usize];
            let gains = L::signed(self.simd, members[row], gains[row]);
            *bin = if subtract { *bin - gains } else { *bin + gains };
        }
    }

    #[inline(always)]
    fn take(&mut self, step: &Step) {
        if step.restart {
            self.bins.fill(L::splat(self.simd, 0));
        }
        self.add(step.joining.iter().copied(), false);
        self.add(step.leaving.iter().copied(), true);
    }

    #[inline(always)]
    fn sum_over_b(&mut self) {
        let width = self.c.bins;
        let (grid, copies) = self.bins.split_at_mut(self.b.bins * width);
        let mut fullest = copies[0];
        for &copy in &copies[1..COPIES] {
            fullest = fullest + copy;
        }
        grid[self.b.fullest_bin * width + self.c.fullest_bin] = fullest;
        let sums = Cell::from_mut(&mut self.by_b[..]).as_slice_of_cells();
        for addition in &self.b.program {
            let from = &sums[addition.from as usize * width..][..width];
            let to = &sums[addition.to as usize * width..][..width];
            let terms = to.iter().zip(from).zip(&grid[addition.bin as usize * width..][..width]);
            if addition.subtract {
                for ((to, from), &bin) in terms {
                    to.set(from.get() - bin);
                }
            } else {
                for ((to, from), &bin) in terms {
                    to.set(from.get() + bin);
                }
            }
        }
    }

    /// One slot of `b` in each bin of `c`. Call [`Self::sum_over_b`] first.
    #[inline(always)]
    fn row(&self, b_slot: usize) -> &[L] {
        &self.by_b[b_slot * self.c.bins..][..self.c.bins]
    }

    #[inline(always)]
    fn sum_over_c(&self, b_slot: usize, sums: &mut [L; SLOTS]) {
        let mut sum = L::splat(self.simd, 0);
        for addition in &self.c.program {
            sum = addition.apply(sum, self.row(b_slot));
            sums[addition.to as usize % SLOTS] = sum;
        }
    }

    #[inline(always)]
    fn all_sums(&mut self) -> Vec<[L; SLOTS]> {
        self.sum_over_b();
        let mut all = vec![[L::splat(self.simd, 0); SLOTS]; self.b.splits() + 1];
        for (b_slot, sums) in all.iter_mut().enumerate() {
            self.sum_over_c(b_slot, sums);
        }
        all
    }
}

struct Walker<'a, L: Lanes> {
    simd: L::Simd,
    layout: &'a Layout,
    tile: Tile<'a>,
    pass: &'a Pass,
    histogram: Histogram<'a, L>,
    /// The sums over all covered rows, by slot of `b` and of `c`.
    whole: Vec<[L; SLOTS]>,
    sieve: Sieve<'a, L>,
}

impl<L: Lanes> Walker<'_, L> {
    /// Moving a few rows changes no rule's gain by much. So a spread far under the threshold
    /// also clears the next splits of `a` and `b`, and they are skipped.
    #[inline(always)]
    fn walk(&mut self, positions: Range<usize>, monitor: &dyn Monitor) {
        let (b, c) = (self.histogram.b, self.histogram.c);
        let mut b_drifts = [UNKNOWN; MAX_SPLITS];
        for (slot, position) in b.positions.clone().enumerate().skip(1) {
            b_drifts[slot] = self.drift(position);
        }
        let mut ceilings = [UNKNOWN; MAX_SPLITS];
        let zeros = [L::splat(self.simd, 0); SLOTS];
        let mut by_a = [zeros; 2];
        for a in positions {
            if a % 256 == 255 && monitor.cancelled() {
                break;
            }
            self.histogram.take(&self.layout.tour[a]);
            let (a_drift, mut summed, mut previous) = (self.drift(a), false, UNKNOWN);
            for b_slot in self.slots(self.tile.b, a) {
                let ceiling = &mut ceilings[b_slot];
                *ceiling = (*ceiling + a_drift).min(previous + b_drifts[b_slot]).min(UNKNOWN);
                if *ceiling >= self.sieve.least_spread() {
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
        self.sieve.flush();
    }

    /// How much a spread can rise from the split before `position` to that one.
    #[inline(always)]
    fn drift(&self, position: usize) -> i64 {
        let step = &self.layout.tour[position];
        if step.restart { UNKNOWN } else { 2 * self.pass.plane.drift(step.moved.0, step.moved.1) }
    }

    /// The slots of an axis from position `first` to the end of the block.
    #[inline(always)]
    fn slots(&self, axis: Option<&Axis>, first: usize) -> Range<usize> {
        let Some(Range { start, end }) = axis.map(|axis| &axis.positions) else { return 0..1 };
        first.saturating_sub(*start)..(*end.min(&self.tile.d.positions.end) - start).min(MAX_SPLITS)
    }

    /// Bounds one `a` and `b` with every `c` and `d`, sifts those that pass, and returns the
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
        if tile.c.is_some() && self.sieve.loses_every_tie(sides, &c_axis.names, tile.d) {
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
        let (largest, least) = (largest.largest(), self.sieve.least_spread());
        if largest >= least {
            let mut sums = [zero; SLOTS];
            self.histogram.sum_over_c(b_slot, &mut sums);
            for c_slot in c_slots {
                let c = position(tile.c, c_slot, b);
                let octants = row.octants(c_slot, sums[c_slot]);
                let lanes = L::spread(&octants).reaching(least as i32) & tile.d.lanes_from(c);
                if lanes != 0 {
                    let sides = [a, c, b].map(|position| self.layout.tour[position].side);
                    self.sieve.add(&octants, sides, tile.d, lanes);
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
