//! Pearson's r between features and the target, over the patterns of one order.

use fearless_simd::{f32x16, prelude::*};
use statrs::function::beta::beta_reg;

use crate::Target;
use crate::scale::Range;

/// Features correlated at a time.
pub(crate) const BLOCK: usize = 32;
/// One row's coordinates in a block of features.
pub(crate) type Coordinates = [f32; BLOCK];

/// The two-sided p-value of Pearson's `r` over `count` points, from Student's t.
pub fn p_value(r: f64, count: usize) -> f64 {
    if count < 3 {
        return 1.0;
    }
    beta_reg((count - 2) as f64 / 2.0, 0.5, (1.0 - r * r).clamp(0.0, 1.0))
}

/// The size of r beyond which the p-value is under `max_p`; infinite if there is none.
pub(super) fn critical_correlation(count: usize, max_p: f64) -> f64 {
    if p_value(1.0, count) >= max_p {
        return f64::INFINITY;
    }
    let (mut fails, mut passes) = (0.0, 1.0);
    for _ in 0..30 {
        let middle = f64::midpoint(fails, passes);
        *(if p_value(middle, count) < max_p { &mut passes } else { &mut fails }) = middle;
    }
    fails
}

struct Pattern {
    size: u32,
    /// One over the size.
    weight: f32,
    /// One for a class; the pattern's mean for a numeric target.
    outcome: f32,
}

/// The patterns of one class, or all of them under a numeric target.
struct Group {
    rows: Vec<u32>,
    patterns: Vec<Pattern>,
    /// The outcome's mean and variance over all patterns. It is zero outside the group.
    mean: f32,
    variance: f32,
}

/// The patterns of one order, laid out for a pass over the features.
pub(crate) struct Layout {
    groups: Vec<Group>,
    pub patterns: usize,
}

/// Over a group's patterns: the sum of their means, of the squares, and of mean times outcome.
pub(crate) type Moments = [Coordinates; 3];

impl Layout {
    pub fn new(mut patterns: Vec<(usize, Vec<u32>)>, target: Target, classes: usize) -> Self {
        // Runs of one size make the inner loop's branches predictable.
        patterns.sort_by_key(|(_, rows)| rows.len());
        let outcomes = outcomes(&patterns, target);
        let empty = || Group { rows: Vec::new(), patterns: Vec::new(), mean: 0.0, variance: 0.0 };
        let mut groups: Vec<Group> = std::iter::repeat_with(empty).take(classes).collect();
        for ((class, rows), outcome) in patterns.iter().zip(outcomes) {
            let group = &mut groups[*class];
            let size = rows.len() as u32;
            group.rows.extend(rows);
            group.patterns.push(Pattern { size, weight: 1.0 / size as f32, outcome });
        }
        for group in &mut groups {
            let moment = |power| {
                let powers = group.patterns.iter().map(|one| f64::from(one.outcome).powi(power));
                powers.sum::<f64>() / patterns.len() as f64
            };
            let (mean, square) = (moment(1), moment(2));
            // A class of one row would pick out every column in which that row is extreme.
            let variance = if group.rows.len() > 1 { square - mean * mean } else { 0.0 };
            (group.mean, group.variance) = (mean as f32, variance as f32);
        }
        Self { groups, patterns: patterns.len() }
    }

    /// Each class's r with each feature of a block; zero where either side is constant.
    #[inline(always)]
    pub fn correlate<S: Simd>(&self, simd: S, block: &[Coordinates], out: &mut [Coordinates]) {
        /// Variance under this share of the mean square is rounding error.
        const CONSTANT: f32 = 1e-4;
        let (mut sums, mut squares) = ([0.0; BLOCK], [0.0; BLOCK]);
        for (group, products) in self.groups.iter().zip(&mut *out) {
            let [sum, square, product] = group.moments(simd, block);
            *products = product;
            for lane in 0..BLOCK {
                sums[lane] += sum[lane];
                squares[lane] += square[lane];
            }
        }
        let weight = 1.0 / self.patterns as f32;
        for (group, out) in self.groups.iter().zip(out) {
            for lane in 0..BLOCK {
                let (mean, square) = (sums[lane] * weight, squares[lane] * weight);
                let variance = square - mean * mean;
                let covariance = out[lane] * weight - mean * group.mean;
                let r = (covariance / (variance * group.variance).sqrt()).clamp(-1.0, 1.0);
                let varies = variance > CONSTANT * square + 1e-14 && group.variance > 1e-14;
                out[lane] = if varies { r } else { 0.0 };
            }
        }
    }
}

fn outcomes(patterns: &[(usize, Vec<u32>)], target: Target) -> Vec<f32> {
    let Target::Numbers(values) = target else { return vec![1.0; patterns.len()] };
    let mean = |(_, rows): &(usize, Vec<u32>)| {
        let values: Vec<f64> = rows.iter().map(|&row| values[row as usize]).collect();
        Range::of(&values).mean().unwrap_or(f64::NAN)
    };
    let means: Vec<f64> = patterns.iter().map(mean).collect();
    let range = Range::of(&means);
    means.into_iter().map(|mean| range.coordinate(mean)).collect()
}

impl Group {
    #[inline(always)]
    fn moments<S: Simd>(&self, simd: S, block: &[Coordinates]) -> Moments {
        let zero = [f32x16::splat(simd, 0.0); 2];
        let (mut sums, mut squares, mut products) = (zero, zero, zero);
        let mut rest = self.rows.as_slice();
        for pattern in &self.patterns {
            let rows;
            (rows, rest) = rest.split_at(pattern.size as usize);
            let mut total = zero;
            for &row in rows {
                let (low, high) = block[row as usize].split_at(BLOCK / 2);
                total[0] += f32x16::from_slice(simd, low);
                total[1] += f32x16::from_slice(simd, high);
            }
            for half in 0..2 {
                let mean = total[half] * pattern.weight;
                sums[half] += mean;
                squares[half] += mean * mean;
                products[half] += mean * pattern.outcome;
            }
        }
        let mut moments = [[0.0; BLOCK]; 3];
        for (out, [low, high]) in moments.iter_mut().zip([sums, squares, products]) {
            low.store_slice(&mut out[..BLOCK / 2]);
            high.store_slice(&mut out[BLOCK / 2..]);
        }
        moments
    }
}
