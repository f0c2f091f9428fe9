//! Distances from a matrix of all pairs: the form for wide tables, shared by every order.
//!
//! It has the shape and cost of a Gram product, but sums squared differences. Products would lose
//! the distance between near rows to cancellation in single precision.

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;
use thumbrule_table::Monitor;

use super::features::Feature;
use crate::tree::cell::Space;

/// Rows of the matrix that one task fills. Every tile divides it.
const STRIP: usize = 32;
/// Features scaled at a time: few enough to stay in cache for a thousand rows.
const BLOCK: usize = 128;

/// The squared distance between every two rows.
pub(crate) struct Gram {
    distances: Vec<f32>,
    side: usize,
}

impl Gram {
    /// The matrix is incomplete if `monitor` cancels.
    pub fn new(level: Level, features: &[Feature], rows: &[u32], monitor: &dyn Monitor) -> Self {
        let side = rows.len().next_multiple_of(STRIP);
        // The shape alone fixes the parts, so sums do not depend on the threads. Their matrices
        // take at most an eighth of the table's memory.
        let parts = (features.len() / (8 * side)).clamp(1, 32);
        let mut partials: Vec<Vec<f32>> = features
            .par_chunks(features.len().div_ceil(parts).max(1))
            .map(|part| upper_triangle(level, part, rows, monitor))
            .collect();
        let mut distances = partials.pop().unwrap_or_else(|| vec![0.0; side * side]);
        for partial in partials {
            distances.iter_mut().zip(partial).for_each(|(sum, part)| *sum += part);
        }
        for row in 0..side {
            for other in 0..row {
                distances[row * side + other] = distances[other * side + row];
            }
        }
        Self { distances, side }
    }
}

fn upper_triangle(
    level: Level,
    features: &[Feature],
    rows: &[u32],
    monitor: &dyn Monitor,
) -> Vec<f32> {
    let side = rows.len().next_multiple_of(STRIP);
    // An odd number of cache lines, so that the features of a block do not evict each other.
    let stride = side + 16;
    let mut sums = vec![0.0; side * side];
    let mut block = vec![0.0; BLOCK * stride];
    for features in features.chunks(BLOCK).take_while(|_| !monitor.cancelled()) {
        let block = &mut block[..features.len() * stride];
        for (feature, out) in features.iter().zip(block.chunks_exact_mut(stride)) {
            feature.fill(rows, out);
        }
        sums.par_chunks_mut(STRIP * side).enumerate().for_each(|(strip, sums)| {
            dispatch!(level, simd => add_strip(simd, block, stride, strip * STRIP, sums));
        });
    }
    sums
}

/// Adds a block's distances from the strip's rows, which begin at `first`, to all later rows.
#[inline(always)]
fn add_strip<S: Simd>(simd: S, block: &[f32], stride: usize, first: usize, sums: &mut [f32]) {
    // Only the widest vectors come with registers for sixteen sums.
    if S::f32s::LEN == 16 {
        add_tiles::<S, 8>(simd, block, stride, first, sums);
    } else {
        add_tiles::<S, 4>(simd, block, stride, first, sums);
    }
}

/// Works in tiles of `HEIGHT` rows by two vectors of rows.
#[inline(always)]
fn add_tiles<S: Simd, const HEIGHT: usize>(
    simd: S,
    block: &[f32],
    stride: usize,
    first: usize,
    sums: &mut [f32],
) {
    let (lanes, side) = (S::f32s::LEN, sums.len() / STRIP);
    for left in (first..side).step_by(2 * lanes) {
        for top in (0..STRIP).step_by(HEIGHT) {
            let mut tile = [[S::f32s::splat(simd, 0.0); 2]; HEIGHT];
            for feature in block.chunks_exact(stride) {
                let (low, high) = feature[left..left + 2 * lanes].split_at(lanes);
                let (low, high) = (S::f32s::from_slice(simd, low), S::f32s::from_slice(simd, high));
                let own = &feature[first + top..first + top + HEIGHT];
                for row in 0..HEIGHT {
                    let (near, far) = (low - own[row], high - own[row]);
                    tile[row] = [near.mul_add(near, tile[row][0]), far.mul_add(far, tile[row][1])];
                }
            }
            for (row, [near, far]) in tile.into_iter().enumerate() {
                let (low, high) =
                    sums[(top + row) * side + left..][..2 * lanes].split_at_mut(lanes);
                (S::f32s::from_slice(simd, low) + near).store_slice(low);
                (S::f32s::from_slice(simd, high) + far).store_slice(high);
            }
        }
    }
}

impl Space for Gram {
    type Point<'a> = &'a [f32];
    type Summary = Vec<u32>;

    #[inline(always)]
    fn point(&self, row: u32) -> &[f32] {
        &self.distances[row as usize * self.side..][..self.side]
    }

    #[inline(always)]
    fn distance<S: Simd>(&self, _: S, point: &[f32], row: u32) -> f64 {
        point[row as usize].into()
    }

    #[inline(always)]
    fn total<S: Simd>(&self, _: S, point: &[f32], rows: &Vec<u32>) -> f64 {
        rows.iter().map(|&row| f64::from(point[row as usize])).sum()
    }

    #[inline(always)]
    fn include<S: Simd>(&self, _: S, row: u32, rows: &mut Vec<u32>) {
        rows.push(row);
    }
}
