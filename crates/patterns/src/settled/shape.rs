//! The shape of one column, from its sorted values.

use serde::{Deserialize, Serialize};

/// A dip must be this many standard errors under the peaks on both sides of it.
const VALLEY_DEPTH: f64 = 3.7;
/// From this skewness on, a column's long tail would pass for groups of its own.
const SKEWED: f64 = 0.7;

/// Draws in a long upper tail. Below `start` it goes on as a straight line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Logarithm {
    start: f64,
    unit: f64,
}

impl Logarithm {
    /// The one that leaves least skew, unless there is little or it comes from a second group.
    pub fn for_skewed(sorted: &[f64], seeks_valley: bool) -> Option<Self> {
        const FEW_VALUES: usize = 10;
        const QUANTILES: usize = 100;
        let runs = || sorted.chunk_by(|a, b| a == b).map(<[f64]>::len);
        if skewness(sorted) <= SKEWED || runs().count() <= FEW_VALUES {
            return None;
        }
        // The dip beside a spike, such as one of zeros, is no sign of a second group.
        let has_spike = runs().any(|ties| 10 * ties >= sorted.len());
        if seeks_valley && !has_spike && has_valley(sorted) {
            return None;
        }
        let (spread, step) = (mean_and_variance(sorted).1.sqrt(), sorted.len().div_ceil(QUANTILES));
        let tried = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0].map(|share| {
            // Rounded down, so that the model does not give away the least cell.
            let (unit, grain) = (share * spread, share * spread / 8.0);
            let own = Self { start: (sorted[0] / grain).floor() * grain, unit };
            let quantiles = sorted.iter().skip(step / 2).step_by(step);
            (skewness(&Vec::from_iter(quantiles.map(|&value| own.of(value)))).abs(), own)
        });
        let best = tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        best.filter(|(skew, _)| skew.is_finite()).map(|(_, own)| own)
    }

    #[inline]
    pub fn of(self, value: f64) -> f64 {
        let units = (value - self.start) / self.unit;
        if units > 0.0 { (1.0 + units).ln() } else { units }
    }
}

/// How many of `count` values, at either end, are drawn in before anything is learned.
pub(super) fn tail_rows(count: usize) -> usize {
    (count / 200).max(1)
}

pub(super) fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count)
}

/// Zero for a constant.
fn skewness(values: &[f64]) -> f64 {
    let (mean, variance) = mean_and_variance(values);
    let factor = variance.sqrt().recip();
    let cubes: f64 = values.iter().map(|value| ((value - mean) * factor).powi(3)).sum();
    if variance.is_normal() { cubes / values.len() as f64 } else { 0.0 }
}

/// Each run of equal values, with the step to the nearest other value.
pub(super) fn tie_steps(sorted: &[f64]) -> impl Iterator<Item = (&[f64], f64)> {
    let (mut below, mut end) = (f64::NEG_INFINITY, 0);
    sorted.chunk_by(|a, b| a == b).map(move |ties| {
        end += ties.len();
        let above = sorted.get(end).copied().unwrap_or(f64::INFINITY);
        let step = (above - ties[0]).min(ties[0] - below);
        below = ties[0];
        (ties, if step.is_finite() { step } else { 0.0 })
    })
}

/// Whether some window holds clearly fewer values than one to its left and one to its right. Ties
/// are first spread over their step, so that rounding makes no dips.
pub(super) fn has_valley(sorted: &[f64]) -> bool {
    // A tail that was drawn in would be a peak.
    let tail = tail_rows(sorted.len());
    let spread_out = tie_steps(&sorted[tail..sorted.len() - tail]).flat_map(|(ties, step)| {
        let offset = move |at: usize| (at as f64 + 0.5) / ties.len() as f64 - 0.5;
        (0..ties.len()).map(move |at| ties[0] + step * offset(at))
    });
    let values: Vec<f64> = spread_out.collect();
    let spread = mean_and_variance(&values).1.sqrt();
    let dips = |width: f64| {
        let below = |edge: f64| values.partition_point(|&value| value < edge) as f64;
        let windows = (4.0 * (values[values.len() - 1] - values[0]) / width) as usize + 4;
        let starts = (0..windows).map(|at| values[0] + (at as f64 / 4.0 - 1.0) * width);
        let counts = Vec::from_iter(starts.map(|start| below(start + width) - below(start)));
        let highest = |counts: &[f64]| counts.iter().copied().fold(0.0, f64::max);
        (0..windows).any(|at| {
            let peak = highest(&counts[..at]).min(highest(&counts[at..]));
            peak - counts[at] > VALLEY_DEPTH * (peak + counts[at]).sqrt()
        })
    };
    spread.is_normal() && [0.25, 0.5, 1.0].into_iter().any(|share| dips(share * spread))
}
