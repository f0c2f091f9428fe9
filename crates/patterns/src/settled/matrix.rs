//! Columns of single-precision numbers, and the two kernels that all work on them comes down to.
//! Widths are fixed and nothing is fused, so every CPU gives the same sums.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// Columns of one length.
pub(crate) struct Matrix {
    pub rows: usize,
    pub columns: Vec<Vec<f32>>,
}

impl Matrix {
    /// A copy of `rows` alone, in that order.
    pub fn take(&self, rows: &[u32]) -> Self {
        let take = |column: &Vec<f32>| rows.iter().map(|&row| column[row as usize]).collect();
        Self { rows: rows.len(), columns: self.columns.iter().map(take).collect() }
    }

    /// For each list of weights, the weighted sum of the columns.
    pub fn combinations(&self, weights: &[Vec<f32>]) -> Vec<Vec<f32>> {
        let mut sums = vec![vec![0.0; self.rows]; weights.len()];
        dispatch!(Level::new(), _simd => combine(&self.columns, weights, &mut sums));
        sums
    }

    /// For each centre, its squared distance from every row.
    pub fn distances(&self, centres: &[Vec<f32>]) -> Vec<Vec<f32>> {
        let mut norms = vec![0.0; self.rows];
        for column in &self.columns {
            norms.iter_mut().zip(column).for_each(|(norm, value)| *norm += value * value);
        }
        let mut distances = self.combinations(centres);
        for (products, centre) in distances.iter_mut().zip(centres) {
            let own = dot(centre, centre);
            for (product, norm) in products.iter_mut().zip(&norms) {
                *product = (norm + own - 2.0 * *product).max(0.0);
            }
        }
        distances
    }

    /// The mean of each set of rows.
    pub fn centres(&self, sets: &[Vec<u32>]) -> Vec<Vec<f32>> {
        let mut centres = vec![Vec::with_capacity(self.columns.len()); sets.len()];
        for column in &self.columns {
            for (centre, rows) in centres.iter_mut().zip(sets) {
                let sum: f32 = rows.iter().map(|&row| column[row as usize]).sum();
                centre.push(sum / rows.len().max(1) as f32);
            }
        }
        centres
    }
}

#[inline(always)]
fn combine(columns: &[Vec<f32>], weights: &[Vec<f32>], sums: &mut [Vec<f32>]) {
    // Four columns to a pass, since storing the sum costs more than adding to it.
    let (fours, rest) = columns.as_chunks::<4>();
    for (at, [a, b, c, d]) in fours.iter().enumerate() {
        for (sum, weights) in sums.iter_mut().zip(weights) {
            let [p, q, r, s] = weights.as_chunks::<4>().0[at];
            for ((((sum, a), b), c), d) in sum.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                *sum += (p * a + q * b) + (r * c + s * d);
            }
        }
    }
    for (at, column) in (4 * fours.len()..).zip(rest) {
        sums.iter_mut().zip(weights).for_each(|(sum, of)| add_scaled(sum, of[at], column));
    }
}

#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f32], weight: f32, values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    dispatch!(Level::new(), simd => dot_with(simd, a, b))
}

#[inline(always)]
fn dot_with<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sum = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sum += f32x16::load_array_ref(simd, a) * f32x16::load_array_ref(simd, b);
    }
    sum.reduce_sum() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// For each row, the position of the list in which its cost is least; the first on ties.
pub(crate) fn cheapest(costs: &[Vec<f32>]) -> Vec<u32> {
    let (mut least, mut best) = (costs[0].clone(), vec![0; costs[0].len()]);
    for (at, costs) in (0..).zip(costs).skip(1) {
        for ((least, best), &cost) in least.iter_mut().zip(&mut best).zip(costs) {
            *best = if cost < *least { at } else { *best };
            *least = if cost < *least { cost } else { *least };
        }
    }
    best
}

/// Turns each row's costs into shares that fall as `exp(-cost)`, and returns the sum over the rows
/// of the cost of all lists together, `-ln Σ exp(-cost)`.
pub(crate) fn into_shares(costs: &mut [Vec<f32>]) -> f64 {
    /// A share this many logarithms under the largest is zero, and most are.
    const NEGLIGIBLE: f32 = 12.0;
    let (mut least, mut totals) = (costs[0].clone(), vec![0.0; costs[0].len()]);
    for costs in &*costs {
        least.iter_mut().zip(costs).for_each(|(least, &cost)| *least = least.min(cost));
    }
    for costs in &mut *costs {
        for ((cost, least), total) in costs.iter_mut().zip(&least).zip(&mut totals) {
            let excess = *cost - least;
            *cost = if excess < NEGLIGIBLE { (-excess).exp() } else { 0.0 };
            *total += *cost;
        }
    }
    for shares in costs {
        shares.iter_mut().zip(&totals).for_each(|(share, total)| *share /= total);
    }
    least.iter().zip(totals).map(|(least, total)| f64::from(least - total.ln())).sum()
}
