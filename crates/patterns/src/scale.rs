//! How cells become coordinates. The training mean is the origin, so a blank is zero.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use thumbrule_table::Categories;

/// Maps the training range of a numeric column onto an interval of length one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    low: f64,
    high: f64,
    mean: f64,
    factor: f64,
}

impl Range {
    /// New values stop this many ranges from the mean, which keeps their squares finite.
    const FARTHEST: f64 = 1e6;

    pub fn of(values: &[f64]) -> Self {
        let (low, high, sum, known) = dispatch!(Level::new(), simd => finite_summary(simd, values));
        if known == 0.0 {
            return Self { low: 0.0, high: 0.0, mean: f64::NAN, factor: 0.0 };
        }
        let mean = (sum * (values.len() as f64 / known)).clamp(low, high);
        // Halves, because the difference of two finite numbers can overflow.
        let factor = 0.5 / (0.5 * high - 0.5 * low);
        Self { low, high, mean, factor: if factor.is_finite() { factor } else { 0.0 } }
    }

    /// The mean of the finite values, if there are any.
    pub fn mean(&self) -> Option<f64> {
        (!self.mean.is_nan()).then_some(self.mean)
    }

    /// An infinity stands at the end of the range.
    #[inline(always)]
    pub fn coordinate(&self, value: f64) -> f32 {
        let end = if value > 0.0 { self.high } else { self.low };
        let value = if value.is_infinite() { end } else { value };
        let scaled = (0.5 * value - 0.5 * self.mean) * self.factor * 2.0;
        if scaled.is_nan() { 0.0 } else { scaled.clamp(-Self::FARTHEST, Self::FARTHEST) as f32 }
    }
}

/// Of the finite values: the least, the greatest, their sum over the count of all, and their count.
/// The width is fixed, so that every CPU adds in the same order.
#[inline(always)]
fn finite_summary<S: Simd>(simd: S, values: &[f64]) -> (f64, f64, f64, f64) {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut last = [f64::NAN; 8];
    last[..rest.len()].copy_from_slice(rest);
    let weight = 1.0 / values.len() as f64;
    let (mut sum, mut known) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
    let (mut low, mut high) = (sum + f64::INFINITY, sum - f64::INFINITY);
    for chunk in chunks.iter().chain([&last]) {
        let chunk = f64x8::load_array_ref(simd, chunk);
        let finite = chunk.is_finite();
        low = finite.select(low.min(chunk), low);
        high = finite.select(high.max(chunk), high);
        sum = finite.select(sum + chunk * weight, sum);
        known = finite.select(known + 1.0, known);
    }
    (low.reduce_min(), high.reduce_max(), sum.iter().sum(), known.iter().sum())
}

/// Each level's share of those `rows` that are not blank: the column's one-hot mean.
pub fn level_shares(labels: &Categories, rows: &[u32]) -> Vec<f64> {
    let mut counts = vec![0.0; labels.levels().len()];
    for &row in rows {
        if let Some(count) = counts.get_mut(labels.codes()[row as usize] as usize) {
            *count += 1.0;
        }
    }
    let known = counts.iter().sum::<f64>().max(1.0);
    counts.iter().map(|count| count / known).collect()
}
