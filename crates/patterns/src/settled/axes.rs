//! The few directions in which rows could fall into groups.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::MAX_SCREENED;
use super::matrix::{Matrix, add_scaled, dot};
use super::standard::Trait;

const MAX_AXES: usize = 10;
/// This many axes are kept however little they hold: groups often differ across their long side.
const ALWAYS_AXES: usize = 4;
const ROWS_PER_AXIS: usize = 10;
/// The chance that independent columns show any correlation.
const FALSE_ALARM: f64 = 0.01;
/// A column that falls into groups by itself counts this much more.
const VALLEY_WEIGHT: f32 = 1.5;
const ROUNDS: usize = 10;

/// The principal axes of the columns that are not noise, as weights of the coordinates. There are
/// none if every column is independent of the others and has a single peak.
pub(super) fn axes(points: &Matrix, traits: &[Trait], random: &mut ChaCha8Rng) -> Vec<Vec<f32>> {
    let is_screened = traits.len() <= MAX_SCREENED;
    let weights = if is_screened { screen(points, traits) } else { vec![1.0; traits.len()] };
    let width = weights.iter().filter(|&&weight| weight > 0.0).count();
    let mut axes = principal(points, &weights, width.min(MAX_AXES), random);
    let rows = points.rows as f32;
    let variances = Vec::from_iter(axes.iter().map(|axis| dot(axis, axis) / rows));
    let variance = |(column, weight): (&Vec<f32>, &f32)| dot(column, column) * weight * weight;
    let total = points.columns.iter().zip(&weights).map(variance).sum::<f32>() / rows;

    // Marchenko and Pastur's edge: the most that an axis of pure noise holds.
    let above_noise = |&at: &usize| {
        let (left, rest) = ((width - at) as f32, total - variances[..at].iter().sum::<f32>());
        variances[at] > 1.05 * rest / left * (1.0 + (left / rows).sqrt()).powi(2)
    };
    let clear = (0..axes.len()).take_while(above_noise).count();
    if clear == 0 && !is_screened {
        return Vec::new();
    }
    let large = variances.iter().filter(|&&own| own * width as f32 > total).count();
    // Groups that each have a column of their own spread evenly, so that no axis stands out.
    let valleys = traits.iter().filter(|own| own.has_valley).count();
    let wanted = (clear + 1).max(valleys).min(large).max(ALWAYS_AXES);
    let real = variances.iter().take_while(|&&own| own > 1e-5 * total).count();
    axes.truncate(wanted.min(real).min((points.rows / ROWS_PER_AXIS).max(2)));
    for axis in &mut axes {
        let length = dot(axis, axis).sqrt();
        axis.iter_mut().zip(&weights).for_each(|(own, weight)| *own *= weight / length);
    }
    axes
}

/// Each coordinate's weight: zero unless its column has a valley or goes with another column.
fn screen(points: &Matrix, traits: &[Trait]) -> Vec<f32> {
    let pairs = (traits.len() * traits.len()).max(1) as f64;
    let z = -Normal::standard().inverse_cdf(FALSE_ALARM / 2.0 / pairs);
    let critical = (z / (points.rows as f64 - 3.0).max(1.0).sqrt()).tanh() as f32;
    let columns = &points.columns;
    let lengths = Vec::from_iter(columns.iter().map(|column| dot(column, column).sqrt()));
    let tells = |at: usize| {
        let goes_with = |other: usize| {
            traits[other].column != traits[at].column
                && dot(&columns[at], &columns[other]).abs()
                    > critical * lengths[at] * lengths[other]
        };
        (traits[at].has_valley || (0..traits.len()).any(goes_with)).then_some(traits[at].column)
    };
    let telling: Vec<usize> = (0..traits.len()).into_par_iter().filter_map(tells).collect();
    let weight = |own: &Trait| match own.has_valley {
        true => VALLEY_WEIGHT,
        false => f32::from(telling.contains(&own.column)),
    };
    traits.iter().map(weight).collect()
}

/// The first `count` axes of the weighted columns, each as long as the root of its sum of squares.
/// Orthogonal iteration on the rows' scores reads each column once in a round.
pub(super) fn principal(
    points: &Matrix,
    weights: &[f32],
    count: usize,
    random: &mut ChaCha8Rng,
) -> Vec<Vec<f32>> {
    /// Columns to a task. The shape alone fixes the parts, so sums do not depend on the threads.
    const PART: usize = 1024;
    let start = |_| (0..points.rows).map(|_| random.random_range(-1.0..1.0)).collect();
    let mut scores: Vec<Vec<f32>> = (0..count).map(start).collect();
    for _ in 0..ROUNDS {
        let of_part = |(columns, weights): (&[Vec<f32>], &[f32])| {
            let mut next = vec![vec![0.0; points.rows]; count];
            for (column, weight) in columns.iter().zip(weights).filter(|&(_, &own)| own > 0.0) {
                for (next, scores) in next.iter_mut().zip(&scores) {
                    add_scaled(next, weight * weight * dot(column, scores), column);
                }
            }
            next
        };
        let parts = points.columns.par_chunks(PART).zip(weights.par_chunks(PART));
        let mut parts: Vec<_> = parts.map(of_part).collect();
        scores = parts.pop().unwrap_or_default();
        for part in parts {
            scores.iter_mut().zip(part).for_each(|(sum, own)| add_scaled(sum, 1.0, &own));
        }
        orthonormalise(&mut scores);
    }
    let loadings = |scores: &Vec<f32>| {
        points.columns.iter().zip(weights).map(|(of, weight)| weight * dot(of, scores)).collect()
    };
    scores.par_iter().map(loadings).collect()
}

/// A vector that adds only rounding error to the earlier ones becomes zero.
fn orthonormalise(vectors: &mut [Vec<f32>]) {
    for at in 0..vectors.len() {
        let (earlier, [own, ..]) = vectors.split_at_mut(at) else { return };
        let before = dot(own, own).sqrt();
        // Twice, since once leaves too much of them in single precision.
        for other in earlier.iter().chain(&*earlier) {
            let shared = dot(own, other);
            add_scaled(own, -shared, other);
        }
        let length = dot(own, own).sqrt();
        let factor = if length > 1e-6 * before { length.recip() } else { 0.0 };
        own.iter_mut().for_each(|value| *value *= factor);
    }
}
