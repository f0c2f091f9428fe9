//! Columns on one scale: each has a variance of about one, whether it holds numbers or levels.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use thumbrule_table::{Categories, Column, Table};

use super::matrix::Matrix;
use super::shape::{Logarithm, has_valley, mean_and_variance, tail_rows, tie_steps};
use super::{FEWEST_ROWS, MAX_SCREENED};
use crate::PatternError;
use crate::tree::encode::{needed_numbers, numbers};

/// A tied value stands for a spread, whose variance is this share of the squared step to the next
/// value. Otherwise every yes/no column would be two perfect groups.
const BLUR: f64 = 0.1;
/// The least spread, in steps, so that a rare yes does not outweigh every other column.
const LEAST_SPREAD: f64 = 0.35;
const MAX_LEVELS: usize = 64;
/// Keeps the squares of new values finite.
const FARTHEST: f64 = 1e4;

/// How the columns become coordinates. A blank is zero, the mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Standard(Vec<(String, Scale)>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Scale {
    /// One coordinate, which counts as no further out than `limits`.
    Number { logarithm: Option<Logarithm>, mean: f64, spread: f64, limits: [f32; 2] },
    /// A coordinate for each of the commoner levels, given with its share.
    Levels { shares: Vec<(String, f32)>, spread: f32 },
}

/// What learning needs to know of one coordinate.
#[derive(Clone, Copy)]
pub(super) struct Trait {
    pub column: usize,
    /// The variance that its ties stand for.
    pub blur: f32,
    /// Whether its values alone fall into groups.
    pub has_valley: bool,
}

impl Standard {
    /// Goes by the columns' names, so that their order changes nothing. A column is left out if it
    /// is constant or too few of `rows` have it.
    pub fn learn(table: &Table, rows: &[u32]) -> (Self, Vec<Trait>) {
        let mut columns: Vec<&Column> = table.columns().iter().collect();
        columns.sort_unstable_by_key(|column| column.name());
        let seeks_valleys = columns.len() <= MAX_SCREENED;
        let learn = |column: &&Column| {
            let learned = match numbers(column) {
                Some(values) => Scale::of_numbers(values.gather(rows), seeks_valleys),
                None => Scale::of_levels(&column.labels(), rows),
            };
            learned.map(|(scale, traits)| ((column.name().to_owned(), scale), traits))
        };
        let (scales, traits): (Vec<_>, Vec<_>) = columns.par_iter().filter_map(learn).unzip();
        let numbered = traits.into_iter().enumerate().flat_map(|(column, traits)| {
            traits.into_iter().map(move |own| Trait { column, ..own })
        });
        (Self(scales), numbered.collect())
    }

    /// The coordinates of `rows`, however far out.
    pub fn encode(&self, table: &Table, rows: &[u32]) -> Result<Matrix, PatternError> {
        let encode = |(name, scale): &(String, Scale)| scale.encode(table.column(name)?, rows);
        let encoded: Vec<_> = self.0.par_iter().with_min_len(64).map(encode).collect();
        let columns = encoded.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(Matrix { rows: rows.len(), columns: columns.into_iter().flatten().collect() })
    }

    /// Draws remote values in, so that a few of them cannot steer a pattern.
    pub fn limited(&self, mut encoded: Matrix) -> Matrix {
        let mut at = 0;
        for (_, scale) in &self.0 {
            if let Scale::Number { limits: [low, high], .. } = *scale {
                encoded.columns[at].iter_mut().for_each(|value| *value = value.max(low).min(high));
            }
            at += scale.width();
        }
        encoded
    }

    /// The number of coordinates.
    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, scale)| scale.width()).sum()
    }
}

impl Scale {
    fn of_numbers(mut values: Vec<f64>, seeks_valley: bool) -> Option<(Self, Vec<Trait>)> {
        values.retain(|value| value.is_finite());
        if values.len() < FEWEST_ROWS {
            return None;
        }
        values.sort_unstable_by(f64::total_cmp);
        let tail = tail_rows(values.len());
        let (low, high) = (values[tail], values[values.len() - 1 - tail]);
        values.iter_mut().for_each(|value| *value = value.clamp(low, high));
        let logarithm = Logarithm::for_skewed(&values, seeks_valley);
        if let Some(logarithm) = logarithm {
            values.iter_mut().for_each(|value| *value = logarithm.of(*value));
        }
        let (mean, variance) = mean_and_variance(&values);
        let squares = tie_steps(&values).map(|(ties, step)| (ties.len() - 1) as f64 * step * step);
        let squared_step = squares.sum::<f64>() / values.len() as f64;
        let spread = variance.sqrt().max(LEAST_SPREAD * squared_step.sqrt());
        if low == high || !spread.is_normal() {
            return None;
        }
        // Whole numbers, so that the model does not give away the cells at the ends.
        let [low, high] = [values[0], values[values.len() - 1]].map(|end| (end - mean) / spread);
        let limits = [low.floor() as f32, high.ceil() as f32];
        let blur = (BLUR * squared_step / (spread * spread)) as f32;
        let own = Trait { column: 0, blur, has_valley: seeks_valley && has_valley(&values) };
        Some((Self::Number { logarithm, mean, spread, limits }, vec![own]))
    }

    fn of_levels(labels: &Categories, rows: &[u32]) -> Option<(Self, Vec<Trait>)> {
        let mut counts: Vec<_> = labels.levels().iter().map(|level| (level, 0)).collect();
        for &row in rows {
            if let Some((_, count)) = counts.get_mut(labels.codes()[row as usize] as usize) {
                *count += 1;
            }
        }
        let known: usize = counts.iter().map(|&(_, count)| count).sum();
        counts.retain(|&(_, count)| count >= FEWEST_ROWS && count < known);
        counts.sort_unstable_by_key(|&(level, count)| (usize::MAX - count, level));
        let share = |(level, count): (&String, usize)| (level.clone(), count as f32 / known as f32);
        let shares: Vec<_> = counts.into_iter().take(MAX_LEVELS).map(share).collect();
        let variances = || shares.iter().map(|(_, share)| share * (1.0 - share));
        // Two levels are a step of √2 apart. With these factors they weigh as 0 and 1 would.
        let spread = variances().sum::<f32>().sqrt().max((LEAST_SPREAD * 2_f64.sqrt()) as f32);
        let levels = shares.len().max(2) as f32;
        let factor = 4.0 * BLUR as f32 * levels / (levels - 1.0) / (spread * spread);
        let own = |variance: f32| Trait { column: 0, blur: factor * variance, has_valley: false };
        let traits: Vec<Trait> = variances().map(own).collect();
        (!traits.is_empty()).then_some((Self::Levels { shares, spread }, traits))
    }

    fn width(&self) -> usize {
        match self {
            Self::Number { .. } => 1,
            Self::Levels { shares, .. } => shares.len(),
        }
    }

    fn encode(&self, column: &Column, rows: &[u32]) -> Result<Vec<Vec<f32>>, PatternError> {
        Ok(match self {
            Self::Number { logarithm, mean, spread, .. } => {
                let Some(values) = needed_numbers(column)? else {
                    return Ok(vec![vec![0.0; rows.len()]]);
                };
                let factor = spread.recip();
                let coordinate = |value: f64| {
                    let scaled = (logarithm.map_or(value, |log| log.of(value)) - mean) * factor;
                    if scaled.is_nan() { 0.0 } else { scaled.clamp(-FARTHEST, FARTHEST) as f32 }
                };
                vec![values.gather(rows).into_iter().map(coordinate).collect()]
            }
            Self::Levels { shares, spread } => {
                let labels = column.labels();
                let codes = Vec::from_iter(rows.iter().map(|&row| labels.codes()[row as usize]));
                let indicator = |(level, share): &(String, f32)| {
                    let own = labels.levels().iter().position(|other| other == level);
                    let coordinate = |&code: &u32| match code {
                        Categories::BLANK => 0.0,
                        _ => (f32::from(Some(code as usize) == own) - share) / spread,
                    };
                    codes.iter().map(coordinate).collect()
                };
                shares.iter().map(indicator).collect()
            }
        })
    }
}
