//! Predicts a target from groups of similar rows, which vote by their size and nearness.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use thumbrule_table::{Monitor, Table};

use super::groups::groups;
use super::matrix::into_shares;
use super::standard::Standard;
use super::{FEWEST_ROWS, in_blocks};
use crate::select::order::draw;
use crate::{PatternError, Target, proceed};

/// The groups of a longer table are learned from a sample of about this many rows.
const SAMPLE_ROWS: usize = 4000;
const ROWS_PER_GROUP: usize = 7;
const MAX_GROUPS: usize = 128;
/// A very wide table has fewer groups, whose centres hold about this many numbers in all.
const MAX_CELLS: usize = 500_000;
/// The groups of a numeric target lie within this many ranges of it.
const RANGES: usize = 4;

/// Groups of five rows or more, each of one class or of one range of a number. It holds no row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Voters {
    standard: Standard,
    centres: Vec<Vec<f32>>,
    groups: Vec<Group>,
    /// How fast a vote fades with the squared distance.
    sharpness: f32,
    /// What all the rows say: each class's share, or the mean.
    overall: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Group {
    /// The rows of the table that it stands for.
    rows: f32,
    /// What chance in its centre adds to any squared distance. Small groups would seem far away.
    error: f32,
    class: usize,
    /// One for a class; the mean of a numeric target.
    value: f64,
}

impl Voters {
    /// Learns from `rows`. A class of fewer than five has no group, and so gets no vote.
    pub fn learn(
        table: &Table,
        rows: &[u32],
        target: Target,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<Self, PatternError> {
        if rows.is_empty() {
            return Err(PatternError::NoRows);
        }
        let (sizes, drawn) = (target.class_sizes(rows), draw(rows, target, SAMPLE_ROWS, seed, 0));
        let mut overall = vec![0.0; sizes.len()];
        for &row in rows {
            overall[target.class(row)] += target.value(row) / rows.len() as f64;
        }
        let (standard, _) = Standard::learn(table, &drawn);
        let points = standard.limited(standard.encode(table, &drawn)?);
        proceed(monitor)?;
        let most = MAX_GROUPS.min(MAX_CELLS / points.columns.len().max(1));
        let strata = strata(&drawn, target);
        let of_stratum = |stratum: &Vec<u32>| {
            let share = (most * stratum.len() / drawn.len()).max(most / strata.len() / 2);
            let found = groups(&points.take(stratum), share.min(stratum.len() / ROWS_PER_GROUP));
            let in_sample = |rows: Vec<u32>| rows.iter().map(|&at| stratum[at as usize]).collect();
            found.into_iter().map(in_sample).collect::<Vec<Vec<u32>>>()
        };
        let members: Vec<Vec<u32>> = strata.par_iter().flat_map_iter(of_stratum).collect();
        let centres = points.centres(&members);
        let mut distances = points.distances(&centres);
        let drawn_sizes = target.class_sizes(&drawn);
        let mut groups = Vec::new();
        for (own, distances) in members.iter().zip(&mut distances) {
            let (count, class) = (own.len() as f32, target.class(drawn[own[0] as usize]));
            let scatter: f32 = own.iter().map(|&at| distances[at as usize]).sum();
            let values = own.iter().map(|&at| target.value(drawn[at as usize]));
            groups.push(Group {
                rows: count * sizes[class] as f32 / drawn_sizes[class] as f32,
                error: scatter / (count - 1.0) / count,
                class,
                value: values.map(|value| value / f64::from(count)).sum(),
            });
            // As far as each row would be from the centre of the others.
            own.iter().for_each(|&at| distances[at as usize] *= (count / (count - 1.0)).powi(2));
        }
        let mut voters = Self { standard, centres, groups, sharpness: 0.0, overall };
        let weight = |row| sizes[target.class(row)] as f64 / drawn_sizes[target.class(row)] as f64;
        voters.sharpen(&distances, |votes| {
            let mut own = Vec::new();
            let loss = |(at, &row): (usize, &u32)| {
                weight(row) * target.error(row, of_row(votes, at, &mut own))
            };
            drawn.iter().enumerate().map(loss).sum()
        });
        Ok(voters)
    }

    /// Doubles the sharpness, from one at which all groups count nearly alike, while `loss` falls.
    fn sharpen(&mut self, distances: &[Vec<f32>], loss: impl Fn(&[Vec<f64>]) -> f64) {
        const DOUBLINGS: usize = 14;
        let Some(rows) = distances.first().map(Vec::len) else { return };
        let (mut least, mut best) = (f64::INFINITY, 0.0);
        self.sharpness = 0.25 / (self.standard.width().max(1) as f32).sqrt();
        for _ in 0..DOUBLINGS {
            let loss = loss(&self.count(distances.to_vec(), rows));
            if loss >= least {
                break;
            }
            (least, best) = (loss, self.sharpness);
            self.sharpness *= 2.0;
        }
        self.sharpness = best;
    }

    /// For each class, every row's share of the votes; or one list of every row's number.
    fn count(&self, mut distances: Vec<Vec<f32>>, rows: usize) -> Vec<Vec<f64>> {
        if self.groups.is_empty() {
            return self.overall.iter().map(|&value| vec![value; rows]).collect();
        }
        for (costs, group) in distances.iter_mut().zip(&self.groups) {
            let size = group.rows.ln();
            costs.iter_mut().for_each(|of| *of = self.sharpness * (*of - group.error) - size);
        }
        into_shares(&mut distances);
        // Shares add up to one only roughly, which a target far from zero would magnify.
        let base = if let [mean] = self.overall[..] { mean } else { 0.0 };
        let mut votes = vec![vec![base; rows]; self.overall.len()];
        for (shares, group) in distances.iter().zip(&self.groups) {
            for (vote, &share) in votes[group.class].iter_mut().zip(shares) {
                *vote += f64::from(share) * (group.value - base);
            }
        }
        votes
    }

    /// For each of `rows`, `keep` of it and its classes' shares of the votes, or of its one number.
    pub fn vote<T: Send>(
        &self,
        table: &Table,
        rows: &[u32],
        keep: impl Fn(u32, &[f64]) -> T + Sync,
    ) -> Result<Vec<T>, PatternError> {
        in_blocks(rows, |rows| {
            let points = self.standard.limited(self.standard.encode(table, rows)?);
            let (votes, mut own) =
                (self.count(points.distances(&self.centres), rows.len()), vec![]);
            Ok((0..rows.len()).map(|at| keep(rows[at], of_row(&votes, at, &mut own))).collect())
        })
    }

    /// Whether the parts fit together for a target of `classes` classes, or one number.
    pub fn is_sound(&self, classes: usize) -> bool {
        let width = self.standard.width();
        (1..=classes).contains(&self.overall.len())
            && self.centres.len() == self.groups.len()
            && self.centres.iter().all(|centre| centre.len() == width)
            && self.groups.iter().all(|group| group.class < self.overall.len())
    }
}

/// One row's votes, gathered in `own`.
fn of_row<'a>(votes: &[Vec<f64>], row: usize, own: &'a mut Vec<f64>) -> &'a [f64] {
    own.clear();
    own.extend(votes.iter().map(|votes| votes[row]));
    own
}

/// Positions in `rows`, by class or by range of the target, where there are enough for a group.
fn strata(rows: &[u32], target: Target) -> Vec<Vec<u32>> {
    let mut order: Vec<u32> = (0..rows.len() as u32).collect();
    let class = |&at: &u32| target.class(rows[at as usize]);
    let value = |&at: &u32| target.value(rows[at as usize]);
    order.sort_by(|a, b| class(a).cmp(&class(b)).then(value(a).total_cmp(&value(b))));
    let mut strata: Vec<Vec<u32>> = match target {
        Target::Classes(_) => order.chunk_by(|a, b| class(a) == class(b)).map(Vec::from).collect(),
        Target::Numbers(_) => {
            let count = (rows.len() / FEWEST_ROWS).clamp(1, RANGES);
            let edge = |range: usize| range * rows.len() / count;
            (0..count).map(|range| order[edge(range)..edge(range + 1)].to_vec()).collect()
        }
    };
    strata.retain(|stratum| stratum.len() >= FEWEST_ROWS);
    strata.iter_mut().for_each(|stratum| stratum.sort_unstable());
    strata
}
