//! The kernel of the exact search. It bounds every subset b ≤ c ≤ a ≤ d with `b` and `c` from
//! two axes and `d` from one block, for one split `a` at a time.
//!
//! The rows of `a` are counted into a histogram over the two axes. The eight octants of each
//! (a, b, c) are sums of its bins, with one lane for each `d`.

use std::ops::Range;

use fearless_simd::Simd;

use super::axis::SLOTS;
use super::gains::Term;
use super::words::Words;
use crate::bound::{Axis, Block, Gains, Lanes, Layout, Survivors};
use crate::space::Side;

const UNKNOWN: i64 = i64::MAX / 4;
/// About how many words are counted between two looks at the monitor.
const POLL_WORDS: usize = 8192;

/// Rules of three conditions have no `b`, and rules of two no `c` either.
#[derive(Clone)]
pub(crate) struct Tile<'a> {
    pub b: Option<&'a Axis>,
    pub c: Option<&'a Axis>,
    /// The position of the first `a`.
    pub first: usize,
    /// The numbers of the blocks of `d`.
    pub blocks: Range<usize>,
}

/// What one set of gains means for one layout.
pub(crate) struct Prices {
    terms: Vec<Term>,
    /// For each split, how far a spread must be under the least to clear each of its neighbours,
    /// nearest first. Moving rows may change the spread by more, but no rule's gain by over half.
    drifts: Vec<Vec<(i64, usize)>>,
}

impl Prices {
    pub fn new(layout: &Layout, gains: &Gains) -> Self {
        let drifts = layout.neighbours.iter().map(|neighbours| {
            let drifts = neighbours.iter().map(|near| (2 * gains.drift(near.moved), near.position));
            let mut drifts = Vec::from_iter(drifts);
            drifts.sort_unstable();
            drifts
        });
        Self { terms: gains.terms(), drifts: drifts.collect() }
    }
}

pub(crate) struct Sweep<'a, L: Lanes> {
    simd: L::Simd,
    layout: &'a Layout,
    tile: &'a Tile<'a>,
    prices: &'a Prices,
    b: &'a Axis,
    c: &'a Axis,
    /// From each slot of `b` to the one before.
    b_drifts: [i64; SLOTS],
    words: Words<'a, L>,
    first_block: usize,
    /// For each slot of `b`, the gains inside the present `a` and each `d`, in each bin of `c`.
    by_b: Vec<L>,
    /// The sums over all covered rows, by slot of `b` and of `c`.
    whole: Vec<[L; SLOTS]>,
    /// Without the present `a` and with it, by slot of `c`.
    by_a: [[L; SLOTS]; 2],
    /// Whether each `a` is done, or known to have no survivor.
    cleared: Vec<bool>,
    unpolled: usize,
}

impl<'a, L: Lanes> Sweep<'a, L> {
    /// `covered` is the rows that the axes' splits are scored on, if not all.
    #[inline(always)]
    pub fn new(
        simd: L::Simd,
        (layout, prices): (&'a Layout, &'a Prices),
        tile: &'a Tile<'a>,
        covered: Option<&[u64]>,
    ) -> Self {
        let [b, c] = [tile.b, tile.c].map(|axis| axis.unwrap_or(&layout.no_axis));
        let within = |bits| Vec::from_iter(prices.terms.iter().map(|term| term.within(bits)));
        let (fewer, first_block) = (covered.map(within), layout.block_of(tile.first));
        let terms = fewer.as_deref().unwrap_or(&prices.terms);
        let words = Words::new(simd, [b, c], terms, &layout.blocks[first_block..tile.blocks.end]);
        let mut b_drifts = [UNKNOWN; SLOTS];
        for (slot, position) in b.positions.clone().enumerate().skip(1) {
            let before = prices.drifts[position].iter().find(|near| near.1 + 1 == position);
            b_drifts[slot] = before.map_or(UNKNOWN, |near| near.0);
        }
        let zeros = [L::splat(simd, 0); SLOTS];
        Self {
            by_b: vec![zeros[0]; (b.splits() + 1) * c.bins],
            whole: vec![zeros; b.splits() + 1],
            by_a: [zeros; 2],
            unpolled: 0,
            cleared: vec![false; layout.sides.len()],
            simd,
            layout,
            tile,
            prices,
            b,
            c,
            b_drifts,
            words,
            first_block,
        }
    }

    /// Bounds the subsets with `d` in `block` and `a` at `positions`, which share a scope. Returns
    /// whether it got to the end before `cancelled` said to stop.
    ///
    /// A split whose bounds are far under the threshold clears its neighbours. So in place of the
    /// next split, the furthest is tried that is likely to clear it.
    #[inline(always)]
    pub fn run(
        &mut self,
        (block, positions): (usize, Range<usize>),
        survivors: &mut impl Survivors<L>,
        cancelled: &dyn Fn() -> bool,
    ) -> bool {
        self.count((self.layout.block_of(positions.start), 0), block);
        for b_slot in 0..=self.b.splits() {
            let bins = &self.by_b[b_slot * self.c.bins..][..self.c.bins];
            self.c.sum(bins, &mut self.whole[b_slot]);
        }
        let total = self.whole[self.b.splits()][self.c.splits()].element(0).into();
        self.cleared[positions.clone()].fill(false);
        let (drifts, mut room) = (&self.prices.drifts, 0);
        for next in positions.clone() {
            let mut looks_ahead = true;
            while !self.cleared[next] {
                self.unpolled += self.words.len().max(POLL_WORDS / 256);
                if self.unpolled >= POLL_WORDS {
                    self.unpolled = 0;
                    if cancelled() {
                        return false;
                    }
                }
                let near = drifts[next].iter().take_while(|near| looks_ahead && near.0 < room);
                let is_open = |&at: &usize| positions.contains(&at) && !self.cleared[at];
                let a = near.map(|near| near.1).filter(is_open).last().unwrap_or(next);
                room = self.bound_split(a, block, total, survivors);
                for &(_, near) in drifts[a].iter().take_while(|near| near.0 < room) {
                    self.cleared[near] = true;
                }
                (self.cleared[a], looks_ahead) = (true, false);
            }
        }
        true
    }

    /// Fills `by_b` for one lane of a block.
    #[inline(always)]
    fn count(&mut self, (of_a, lane): (usize, usize), block: usize) {
        let (a, d) = ((of_a - self.first_block, lane), block - self.first_block);
        self.words.count(self.simd, a, d, &mut self.by_b);
    }

    /// Bounds one `a` with every `b`, `c` and `d`, and hands over those that pass. Returns by how
    /// much, in a spread's units, every rule over them is known to miss the threshold.
    #[inline(always)]
    fn bound_split(
        &mut self,
        a: usize,
        block: usize,
        total: i64,
        survivors: &mut impl Survivors<L>,
    ) -> i64 {
        let (layout, b, c) = (self.layout, self.b, self.c);
        let (d, of_a) = (&layout.blocks[block], layout.block_of(a));
        let nearest = self.prices.drifts[a].first().map_or(UNKNOWN, |near| near.0);
        let (mut largest, mut previous, mut is_counted) = (0, UNKNOWN, false);
        let mut least = survivors.least_spread(total);
        for b_slot in 0..b.splits() {
            // A row is skipped by its neighbour's bound, unless that would spoil a longer skip.
            previous = (previous + self.b_drifts[b_slot]).min(UNKNOWN);
            let room = least - largest;
            if previous >= if room > nearest { largest + room / 4 } else { least } {
                previous = UNKNOWN;
                let sides = || [layout.sides[a], self.side(self.tile.b, b_slot, a)];
                let is_choosy = self.tile.c.is_some() && survivors.is_choosy();
                if !(is_choosy && survivors.declines(sides(), &c.names, d)) {
                    if !std::mem::replace(&mut is_counted, true) {
                        self.count((of_a, a + 1 - layout.blocks[of_a].positions.start), block);
                        self.sum_by_a();
                    }
                    previous = self.bound_row(b_slot);
                    if previous >= least {
                        self.simd.vectorize(
                            #[inline(always)]
                            || self.hand_over((a, b_slot), d, total, survivors),
                        );
                        least = survivors.least_spread(total);
                        self.unpolled += POLL_WORDS / 16;
                    }
                }
            }
            largest = largest.max(previous);
        }
        least - largest
    }

    #[inline(always)]
    fn sum_by_a(&mut self) {
        let (all, [without, with]) = (self.b.splits(), &mut self.by_a);
        self.c.sum(&self.by_b[all * self.c.bins..], with);
        for slot in 0..=self.c.splits() % SLOTS {
            without[slot] = self.whole[all][slot] - with[slot];
        }
    }

    /// The split in a slot of an axis. Without an axis, that at `otherwise` stands in.
    #[inline(always)]
    fn side(&self, axis: Option<&Axis>, slot: usize, otherwise: usize) -> Side {
        self.layout.sides[axis.map_or(otherwise, |axis| axis.positions.start + slot)]
    }

    #[inline(always)]
    fn row(&self, b_slot: usize) -> (Row<'_, L>, &[L]) {
        let bins = &self.by_b[b_slot * self.c.bins..][..self.c.bins];
        (Row::new(&self.by_a, &self.whole[b_slot], bins, self.c), bins)
    }

    /// The largest spread of one `b`. Nearly every row fails, so this stores nothing.
    #[inline(always)]
    fn bound_row(&self, b_slot: usize) -> i64 {
        let ((row, bins), zero) = (self.row(b_slot), L::splat(self.simd, 0));
        let (first, mut sum, mut largest) = (self.first_c(b_slot), zero, zero);
        for addition in self.c.program_for_splits() {
            sum = addition.apply(sum, bins[addition.bin as usize]);
            if addition.completes && addition.to as usize >= first {
                largest = largest.max(L::spread(&row.octants(addition.to.into(), sum)));
            }
        }
        largest.largest()
    }

    /// The first slot of `c` that does not come before this one of `b`.
    #[inline(always)]
    fn first_c(&self, b_slot: usize) -> usize {
        if self.b.positions == self.c.positions && self.tile.b.is_some() { b_slot } else { 0 }
    }

    #[inline(always)]
    fn hand_over(
        &self,
        (a, b_slot): (usize, usize),
        d: &Block,
        total: i64,
        survivors: &mut impl Survivors<L>,
    ) {
        let (tile, (row, bins)) = (self.tile, self.row(b_slot));
        let least = L::splat(self.simd, survivors.least_spread(total) as i32);
        let end = tile.c.map_or(1, |c| c.splits().min(a + 1 - c.positions.start));
        let mut sum = L::splat(self.simd, 0);
        for addition in self.c.program_for_splits() {
            sum = addition.apply(sum, bins[addition.bin as usize]);
            let c_slot = addition.to as usize;
            if addition.completes && (self.first_c(b_slot)..end).contains(&c_slot) {
                let octants = row.octants(c_slot, sum);
                let lanes = L::spread(&octants).reaching(least) & d.lanes_from(a);
                if lanes != 0 {
                    let (b, c) = (self.side(tile.b, b_slot, a), self.side(tile.c, c_slot, a));
                    survivors.add(&octants, [self.layout.sides[a], c, b], d, lanes);
                }
            }
        }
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
        let both = both.less_outside();
        let only_b = b[all] - both;
        // Left in view, these two subtractions are moved into the loop over `c`.
        let without_b = std::hint::black_box([by_a[0][all] - only_b, by_a[1][all] - both]);
        Self { by_a, b, quadrants: [[without_b[0], only_b], [without_b[1], both]] }
    }

    /// Bit 0 of an octant's number is the answer to `a`, bit 1 to `c` and bit 2 to `b`.
    #[inline(always)]
    fn octants(&self, c_slot: usize, inside: L) -> [L; 8] {
        let (c, all_three) = (c_slot % SLOTS, inside.less_outside());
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
