use std::cell::Cell;

use super::axis::ZERO;
use super::layout::Step;
use crate::bound::{Axis, Block, Lanes};
use crate::space::ones;

/// Additions to one bin wait for each other, so the fullest bin is kept in several copies.
const COPIES: usize = 8;
pub(super) const SLOTS: usize = ZERO as usize + 1;

/// Sums of gains over the bins of two axes.
pub(super) struct Histogram<'a, L: Lanes> {
    simd: L::Simd,
    pub b: &'a Axis,
    pub c: &'a Axis,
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
    pub fn new(
        simd: L::Simd,
        [b, c]: [&'a Axis; 2],
        block: &'a Block,
        gains: &'a [i32],
        covered: Option<&[u64]>,
    ) -> Self {
        let (grid, fullest) = (b.bins * c.bins, b.fullest_bin * c.bins + c.fullest_bin);
        let mut bin_of_row = vec![0; block.members.len()];
        let pairs = b.bin_of_row.iter().zip(&c.bin_of_row);
        for (row, (bin, (&b_bin, &c_bin))) in bin_of_row.iter_mut().zip(pairs).enumerate() {
            let own = u16::from(b_bin) * c.bins as u16 + u16::from(c_bin);
            let copy = grid as u16 + row as u16 % COPIES as u16;
            *bin = if own == fullest as u16 { copy } else { own };
        }
        if let Some(bits) = covered {
            let rows = bin_of_row.len() as u32;
            for row in ones(bits.iter().map(|word| !word)).take_while(|&row| row < rows) {
                bin_of_row[row as usize] = (grid + COPIES) as u16;
            }
        }
        let zero = L::splat(simd, 0);
        let (bins, by_b) = (vec![zero; grid + COPIES + 1], vec![zero; SLOTS * c.bins]);
        Self { simd, b, c, members: &block.members, gains, bin_of_row, bins, by_b }
    }

    #[inline(always)]
    pub fn add(&mut self, rows: impl Iterator<Item = u32>, subtract: bool) {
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
    pub fn take(&mut self, step: &Step) {
        if step.restart {
            self.bins.fill(L::splat(self.simd, 0));
        }
        self.add(step.joining.iter().copied(), false);
        self.add(step.leaving.iter().copied(), true);
    }

    #[inline(always)]
    pub fn sum_over_b(&mut self) {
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
    pub fn row(&self, b_slot: usize) -> &[L] {
        &self.by_b[b_slot * self.c.bins..][..self.c.bins]
    }

    #[inline(always)]
    pub fn sum_over_c(&self, b_slot: usize, sums: &mut [L; SLOTS]) {
        let mut sum = L::splat(self.simd, 0);
        for addition in &self.c.program {
            sum = addition.apply(sum, self.row(b_slot));
            sums[addition.to as usize % SLOTS] = sum;
        }
    }

    #[inline(always)]
    pub fn all_sums(&mut self) -> Vec<[L; SLOTS]> {
        self.sum_over_b();
        let mut all = vec![[L::splat(self.simd, 0); SLOTS]; self.b.splits() + 1];
        for (b_slot, sums) in all.iter_mut().enumerate() {
            self.sum_over_c(b_slot, sums);
        }
        all
    }
}
