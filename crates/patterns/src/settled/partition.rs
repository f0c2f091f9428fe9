//! Settled patterns: how many there are, which one a row is in, and how steady each is.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use thumbrule_table::{Monitor, Table};

use super::axes::axes;
use super::bell::{Square, term_count, terms};
use super::matrix::{Matrix, cheapest, dot};
use super::merge::{Merged, merge};
use super::standard::{Standard, Trait};
use super::{FEWEST_ROWS, in_blocks};
use crate::select::order::{sample, stream};
use crate::{PatternError, proceed};

/// The patterns of a longer table are learned from a sample of this many rows.
const SAMPLE_ROWS: usize = 2000;
/// The groups to start from, and to start again from if most of those stay apart.
const STARTS: [usize; 2] = [24, 80];
const ROWS_PER_START: usize = 10;
/// No pattern is narrower than this share of the axes' mean variance.
const NARROWEST: f64 = 0.003;
const RESAMPLES: u64 = 10;
/// A resample has this share of the rows, and starts from this many groups beyond the patterns.
const RESAMPLE_SHARE: f64 = 0.8;
const SPARE_GROUPS: usize = 3;

/// A division of any rows into patterns. It holds sums over groups of rows, and no row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Partition {
    standard: Standard,
    axes: Vec<Vec<f32>>,
    /// For each pattern, the weight of each term in a row's cost.
    weights: Vec<Vec<f32>>,
    centres: Vec<Vec<f32>>,
    /// For each pattern, the distance from its centre beyond which a row is an outlier.
    reaches: Vec<f32>,
}

/// Where a row belongs in a [`Partition`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Assignment {
    /// The position of its pattern.
    pub pattern: u32,
    /// Its distance from the pattern's centre. Above one, it is an outlier.
    pub remoteness: f32,
}

impl Partition {
    /// The patterns of `rows`, each with its stability: the mean overlap (Jaccard's) with the most
    /// similar pattern of a resample.
    pub fn learn(
        table: &Table,
        rows: &[u32],
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<(Self, Vec<f64>), PatternError> {
        let mut random = stream(seed, 0);
        let rows = sample(rows, SAMPLE_ROWS, &mut random);
        let (standard, traits) = Standard::learn(table, &rows);
        let limited = standard.limited(standard.encode(table, &rows)?);
        let can_part = rows.len() >= 2 * FEWEST_ROWS;
        let mut axes = if can_part { axes(&limited, &traits, &mut random) } else { Vec::new() };
        proceed(monitor)?;
        let (mut weights, mut stability) = (Vec::new(), vec![1.0]);
        let mut members = vec![Vec::from_iter(0..rows.len() as u32)];
        if !axes.is_empty() {
            let points = Matrix { rows: rows.len(), columns: limited.combinations(&axes) };
            let blur = blur(&points, &axes, &traits);
            Merged { weights, members } = settle(&points, &blur);
            let overlaps = |at| resample(&points, &blur, &members, &mut stream(seed, at + 1));
            let overlaps: Vec<Vec<f64>> = (0..RESAMPLES).into_par_iter().map(overlaps).collect();
            let total = |at: usize| overlaps.iter().map(|of| of[at]).sum::<f64>();
            stability = (0..members.len()).map(|at| total(at) / RESAMPLES as f64).collect();
        }
        if members.len() == 1 {
            (axes, weights) = (Vec::new(), vec![vec![0.0]]);
        }
        let centres = limited.centres(&members);
        let distances = limited.distances(&centres);
        let reaches = distances.iter().zip(&members).map(|(all, own)| reach(all, own)).collect();
        Ok((Self { standard, axes, weights, centres, reaches }, stability))
    }

    /// The number of patterns.
    pub fn patterns(&self) -> usize {
        self.weights.len()
    }

    /// The pattern of each of `rows`. Columns are matched by name.
    pub fn assign(&self, table: &Table, rows: &[u32]) -> Result<Vec<Assignment>, PatternError> {
        in_blocks(rows, |rows| {
            let encoded = self.standard.encode(table, rows)?;
            let distances = encoded.distances(&self.centres);
            let columns = self.standard.limited(encoded).combinations(&self.axes);
            let costs = terms(&Matrix { rows: rows.len(), columns }).combinations(&self.weights);
            let assign = |(row, pattern): (usize, u32)| {
                let at = pattern as usize;
                Assignment { pattern, remoteness: distances[at][row].sqrt() / self.reaches[at] }
            };
            Ok(cheapest(&costs).into_iter().enumerate().map(assign).collect())
        })
    }

    /// Whether the parts fit together, as those of an edited file may not.
    pub fn is_sound(&self) -> bool {
        let (width, count) = (self.standard.width(), self.patterns());
        count > 0
            && [self.centres.len(), self.reaches.len()] == [count; 2]
            && self.axes.iter().chain(&self.centres).all(|of| of.len() == width)
            && self.weights.iter().all(|of| of.len() == term_count(self.axes.len()))
    }
}

/// The covariance along the axes that each row stands for.
fn blur(points: &Matrix, axes: &[Vec<f32>], traits: &[Trait]) -> Square {
    let squares: f32 = points.columns.iter().map(|column| dot(column, column)).sum();
    let least = NARROWEST * f64::from(squares) / (points.rows * axes.len()) as f64;
    Square::new(axes.len(), |a, b| {
        let ties = axes[a].iter().zip(&axes[b]).zip(traits).map(|((a, b), own)| a * b * own.blur);
        f64::from(ties.sum::<f32>()) + if a == b { least } else { 0.0 }
    })
}

fn settle(points: &Matrix, blur: &Square) -> Merged {
    let [first, second] = STARTS.map(|start| start.min((points.rows / ROWS_PER_START).max(3)));
    let merged = merge(points, blur, first);
    let is_crowded = second > first && 3 * merged.members.len() > 2 * first;
    if is_crowded { merge(points, blur, second) } else { merged }
}

/// Settles most of the rows again, in another order, and gives each pattern's best overlap.
fn resample(
    points: &Matrix,
    blur: &Square,
    members: &[Vec<u32>],
    random: &mut ChaCha8Rng,
) -> Vec<f64> {
    let mut drawn: Vec<(u32, usize)> = Vec::new();
    let size = |rows: &Vec<u32>| (RESAMPLE_SHARE * rows.len() as f64).ceil() as usize;
    for (pattern, rows) in members.iter().enumerate() {
        drawn.extend(sample(rows, size(rows), random).into_iter().map(|row| (row, pattern)));
    }
    drawn.shuffle(random);
    let (rows, patterns): (Vec<u32>, Vec<usize>) = drawn.into_iter().unzip();
    let start = members.len() + SPARE_GROUPS.max(members.len() / 2);
    let mut best = vec![0.0; members.len()];
    for found in merge(&points.take(&rows), blur, start).members {
        let mut common = vec![0; members.len()];
        found.iter().for_each(|&at| common[patterns[at as usize]] += 1);
        for ((best, common), own) in best.iter_mut().zip(common).zip(members) {
            *best = f64::max(*best, common as f64 / (size(own) + found.len() - common) as f64);
        }
    }
    best
}

/// The median distance of a pattern's rows, and five robust standard deviations.
fn reach(squared_distances: &[f32], rows: &[u32]) -> f32 {
    /// In the table's standard deviations. Without it, rows that are nearly all alike would make
    /// an outlier of any other.
    const LEAST_DEVIATION: f32 = 0.7;
    let median = |mut values: Vec<f32>| {
        values.sort_unstable_by(f32::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    };
    let distances = || rows.iter().map(|&row| squared_distances[row as usize].sqrt());
    let middle = median(distances().collect());
    let deviation = 1.48 * median(distances().map(|own| (own - middle).abs()).collect());
    // A new row is farther from the centre than those that made it.
    middle * (1.0 + 2.0 / rows.len() as f32) + 5.0 * deviation.max(LEAST_DEVIATION)
}
