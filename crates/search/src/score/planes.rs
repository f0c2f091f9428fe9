//! Sums of a number over any set of rows, by counting bits.
//!
//! Each row's number is rounded to a few bits, and bit `b` of all rows makes one bitset, or plane.
//! The sum over a set is then Σ 2ᵇ × |set ∩ plane `b`|: exact in whole numbers, so it does not
//! depend on the order of the rows, and as fast with weights as without.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u16x32, u64x8};

/// The words of one vector.
const CHUNK: usize = 8;
const CHUNK_ROWS: usize = 64 * CHUNK;

#[derive(Clone)]
pub(super) struct Planes {
    first_chunk: usize,
    depth: usize,
    /// For each chunk of rows, its planes from the highest.
    bits: Vec<[u64; CHUNK]>,
    unit: f64,
}

impl Planes {
    /// `values` are those of the rows at `places`, and none is negative.
    pub fn new(level: Level, places: Range<usize>, values: &[f32]) -> Self {
        /// The least number of steps that the mean is rounded to.
        const STEPS: f64 = 32.0;
        // Floats that are not negative are in the order of their bits.
        let largest = dispatch!(level, _simd => values.iter().map(|of| of.to_bits()).max());
        let largest = f64::from(f32::from_bits(largest.unwrap_or(0)));
        if largest < 1e-30 {
            return Self { first_chunk: 0, depth: 1, bits: Vec::new(), unit: 0.0 };
        }
        let scale_for = |depth: usize| (f64::from((1 << depth) - 1) / largest) as f32;
        let finest = scale_for(16);
        let sum: u64 =
            dispatch!(level, _simd => values.iter().map(|of| u64::from(round(of * finest))).sum());
        let above_mean = f64::from(u16::MAX) * values.len() as f64 / sum as f64;
        let depth = ((above_mean * STEPS).log2().ceil() as usize).min(16);
        let scale = scale_for(depth);
        let first_chunk = places.start / CHUNK_ROWS;
        let mut whole = vec![0; (places.end.div_ceil(CHUNK_ROWS) - first_chunk) * CHUNK_ROWS];
        let bits = dispatch!(level, simd => {
            let rounded = values.iter().map(|value| round(value * scale));
            whole[places.start % CHUNK_ROWS..].iter_mut().zip(rounded).for_each(|(to, of)| *to = of);
            sliced(simd, &whole, depth)
        });
        Self { first_chunk, depth, bits, unit: 1.0 / f64::from(scale) }
    }

    /// The same numbers on `rows`, and 0 elsewhere.
    pub fn within(&self, rows: &[u64]) -> Self {
        let mut own = self.clone();
        let chunks = rows.chunks_exact(CHUNK).skip(self.first_chunk);
        for (planes, rows) in own.bits.chunks_exact_mut(self.depth).zip(chunks) {
            planes.iter_mut().for_each(|plane| (0..CHUNK).for_each(|at| plane[at] &= rows[at]));
        }
        own
    }

    /// The sum over `rows`, in whole units.
    #[inline(always)]
    pub fn units<S: Simd>(&self, simd: S, rows: &[u64]) -> u64 {
        let mut sum = u64x8::splat(simd, 0);
        let chunks = rows[CHUNK * self.first_chunk..].chunks_exact(CHUNK);
        for (planes, rows) in self.bits.chunks_exact(self.depth).zip(chunks) {
            let (rows, mut own) = (u64x8::from_slice(simd, rows), u64x8::splat(simd, 0));
            for plane in planes {
                own = own + own + (rows & u64x8::from_slice(simd, plane)).count_ones();
            }
            sum += own;
        }
        sum.reduce_sum()
    }

    #[inline(always)]
    pub fn value(&self, units: u64) -> f64 {
        units as i64 as f64 * self.unit
    }
}

/// Adding 2²³ leaves the rounded number in a float's lowest bits.
#[inline(always)]
fn round(value: f32) -> u16 {
    (value + 8_388_608.0).to_bits() as u16
}

#[inline(always)]
fn sliced<S: Simd>(simd: S, whole: &[u16], depth: usize) -> Vec<[u64; CHUNK]> {
    let mut bits = vec![[0; CHUNK]; whole.len() / CHUNK_ROWS * depth];
    for (planes, chunk) in bits.chunks_exact_mut(depth).zip(whole.chunks_exact(CHUNK_ROWS)) {
        for (word, rows) in chunk.chunks_exact(64).enumerate() {
            let low = u16x32::from_slice(simd, &rows[..32]);
            let high = u16x32::from_slice(simd, &rows[32..]);
            for (bit, plane) in planes.iter_mut().rev().enumerate() {
                let bit = u16x32::splat(simd, 1 << bit);
                plane[word] = (low & bit).simd_eq(bit).to_bitmask()
                    | (high & bit).simd_eq(bit).to_bitmask() << 32;
            }
        }
    }
    bits
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::InstructionSet;
    use crate::space::bitset;

    #[test]
    fn sums_are_those_of_a_pass_over_the_rows() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for places in [0..1, 3..700, 600..1500, 512..1024] {
            let values: Vec<f32> = places.clone().map(|_| rng.random::<f32>().powi(4)).collect();
            let [a, b] = [(); 2].map(|()| Vec::from_iter((0..1500).filter(|_| rng.random())));
            let both = places.clone().filter(|at| a.contains(at) && b.contains(at));
            let wanted: f64 = both.map(|at| f64::from(values[at - places.start])).sum();
            for InstructionSet { level, name } in InstructionSet::available() {
                let planes = Planes::new(level, places.clone(), &values);
                let (planes, rows) =
                    (planes.within(&bitset(1500, a.clone())), bitset(1500, b.clone()));
                let found = planes.value(dispatch!(level, simd => planes.units(simd, &rows)));
                assert!((found - wanted).abs() <= 0.005 * wanted, "{name}: {found} for {wanted}");
            }
        }
    }
}
