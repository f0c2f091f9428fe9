//! A small panel of columns that tell different things: forward selection for a strong ridge
//! regression, over the rows, among the features that best correlate with the target.

use rayon::prelude::*;
use thumbrule_table::{Monitor, Table};

use super::features::{Feature, features};
use crate::scale::Range;
use crate::{PatternError, Target, proceed};

/// Rows used of a longer table.
const MAX_ROWS: usize = 20_000;
const SHORTLIST: usize = 1000;
const LEVELS_PER_COLUMN: usize = 8;
/// The penalty, against a feature's variance of one. With few rows, a weak one fits their noise.
const RIDGE: f64 = 2.0;
/// Values count as at most this many standard deviations from the mean.
const CLIP: f32 = 2.0;
/// A column this correlated with a member is its substitute.
const CLOSE: f64 = 0.8;
/// Members past this many no longer change the others' worth, which keeps huge panels quick.
const MAX_REFITS: usize = 200;

/// A column of a panel.
#[derive(Clone, Debug, PartialEq)]
pub struct PanelMember {
    /// The column's position.
    pub column: usize,
    /// Columns outside the panel that could stand in for it, with their r to it, closest first.
    pub substitutes: Vec<(usize, f64)>,
}

/// When a column that could stand in for a member may join too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Substitutes {
    /// Only when no other column is left.
    Wait,
    /// Whenever it adds the most.
    Compete,
}

/// Exactly `size` columns, or all if there are fewer, in the order chosen.
pub fn panel(
    table: &Table,
    rows: &[u32],
    target: Target,
    (size, substitutes): (usize, Substitutes),
    seed: u64,
    monitor: &dyn Monitor,
) -> Result<Vec<PanelMember>, PatternError> {
    let rows = super::pool(rows, target, MAX_ROWS, seed)?;
    let width = table.columns().len();
    let mut candidates = shortlist(table, &rows, &outcomes(&rows, target), size);
    let mut standing = vec![Standing::Free; width];
    let mut members: Vec<PanelMember> = Vec::new();
    while members.len() < size.min(width) {
        proceed(monitor)?;
        let member = match take_best(&mut candidates, &standing) {
            Some(best) if members.len() < MAX_REFITS => best.join(&mut candidates),
            Some(best) => PanelMember { column: best.column, substitutes: Vec::new() },
            None => {
                let blank = standing.iter().position(|&standing| standing != Standing::Member);
                PanelMember { column: blank.unwrap_or(0), substitutes: Vec::new() }
            }
        };
        if substitutes == Substitutes::Wait {
            member.substitutes.iter().for_each(|&(at, _)| standing[at] = Standing::Substitute);
        }
        standing[member.column] = Standing::Member;
        members.push(member);
    }
    for member in &mut members {
        member.substitutes.retain(|&(column, _)| standing[column] != Standing::Member);
    }
    Ok(members)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Free,
    Substitute,
    Member,
}

/// A feature, less what the members already say: one row of a growing Cholesky factor.
struct Candidate {
    column: usize,
    values: Vec<f32>,
    loadings: Vec<f64>,
    variance: f64,
    /// Its covariance with each outcome.
    covariances: Vec<f64>,
}

impl Candidate {
    fn new(feature: &Feature, rows: &[u32], outcomes: &[Vec<f32>]) -> Self {
        let mut values = vec![0.0; rows.len()];
        feature.fill(rows, &mut values);
        standardise(&mut values);
        values.iter_mut().for_each(|value| *value = value.clamp(-CLIP, CLIP));
        standardise(&mut values);
        let covariances = outcomes.iter().map(|outcome| mean_product(&values, outcome)).collect();
        let variance = 1.0 + RIDGE;
        Self { column: feature.column, values, loadings: Vec::new(), variance, covariances }
    }

    /// How much the penalised squared error would fall if it joined.
    fn gain(&self) -> f64 {
        self.covariances.iter().map(|value| value * value).sum::<f64>() / self.variance
    }

    fn join(self, others: &mut [Self]) -> PanelMember {
        let mut substitutes: Vec<(usize, f64)> = others
            .par_iter_mut()
            .map(|other| (other.column, other.discount(&self)))
            .filter(|&(_, r)| r.abs() >= CLOSE)
            .collect();
        substitutes.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.abs().total_cmp(&a.1.abs())));
        substitutes.dedup_by_key(|&mut (column, _)| column);
        substitutes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        PanelMember { column: self.column, substitutes }
    }

    /// Takes out what `member` explains, and returns the plain correlation with it.
    fn discount(&mut self, member: &Self) -> f64 {
        let r = mean_product(&self.values, &member.values).clamp(-1.0, 1.0);
        let shared: f64 = self.loadings.iter().zip(&member.loadings).map(|(a, b)| a * b).sum();
        let loading = (r - shared) / member.variance.sqrt();
        for (own, theirs) in self.covariances.iter_mut().zip(&member.covariances) {
            *own -= loading * theirs / member.variance.sqrt();
        }
        self.variance -= loading * loading;
        self.loadings.push(loading);
        r
    }
}

/// Removes the best candidate, and the other levels of its column.
fn take_best(candidates: &mut Vec<Candidate>, standing: &[Standing]) -> Option<Candidate> {
    let rank = |&a: &usize, &b: &usize| {
        let (a, b) = (&candidates[a], &candidates[b]);
        standing[a.column].cmp(&standing[b.column]).then(b.gain().total_cmp(&a.gain()))
    };
    let best = (0..candidates.len()).min_by(rank)?;
    let best = candidates.remove(best);
    candidates.retain(|other| other.column != best.column);
    Some(best)
}

fn shortlist(table: &Table, rows: &[u32], outcomes: &[Vec<f32>], size: usize) -> Vec<Candidate> {
    let features = features(table, rows);
    let candidate = |feature: &Feature| Candidate::new(feature, rows, outcomes);
    let mut ranked: Vec<_> = features.par_iter().map(|one| (candidate(one).gain(), one)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut listed = vec![0; table.columns().len()];
    let (mut shortlist, mut columns) = (Vec::new(), 0);
    for (_, feature) in ranked {
        if shortlist.len() >= SHORTLIST && columns >= size {
            break;
        }
        columns += usize::from(listed[feature.column] == 0);
        listed[feature.column] += 1;
        if listed[feature.column] <= LEVELS_PER_COLUMN {
            shortlist.push(feature);
        }
    }
    shortlist.into_par_iter().map(candidate).collect()
}

/// The standardised target, or each class of more than one row against the rest.
fn outcomes(rows: &[u32], target: Target) -> Vec<Vec<f32>> {
    let mut outcomes: Vec<Vec<f32>> = match target {
        Target::Numbers(all) => {
            let values: Vec<f64> = rows.iter().map(|&row| all[row as usize]).collect();
            let range = Range::of(&values);
            vec![values.into_iter().map(|value| range.coordinate(value)).collect()]
        }
        Target::Classes(_) => {
            let members =
                |class| rows.iter().map(move |&row| f32::from(target.class(row) == class));
            let sizes = target.class_sizes(rows).into_iter().enumerate();
            sizes.filter(|&(_, size)| size > 1).map(|(class, _)| members(class).collect()).collect()
        }
    };
    outcomes.iter_mut().for_each(|outcome| standardise(outcome));
    outcomes
}

/// A constant becomes zero.
fn standardise(values: &mut [f32]) {
    let mean = mean_product(values, &vec![1.0; values.len()]) as f32;
    values.iter_mut().for_each(|value| *value -= mean);
    let spread = mean_product(values, values).sqrt() as f32;
    let factor = if spread > 1e-9 { spread.recip() } else { 0.0 };
    values.iter_mut().for_each(|value| *value *= factor);
}

fn mean_product(a: &[f32], b: &[f32]) -> f64 {
    let product = |(&a, &b): (&f32, &f32)| f64::from(a) * f64::from(b);
    // Separate sums, so that one addition need not wait for the last.
    let mut sums = [0.0; 8];
    let ((a_whole, a_rest), (b_whole, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    for (a, b) in a_whole.iter().zip(b_whole) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, pair)| *sum += product(pair));
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(product)).sum::<f64>() / a.len() as f64
}
