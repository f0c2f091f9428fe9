//! Sets of rows in the table's own units. Blanks and infinities are left out.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use thumbrule_table::{Categories, Column, Table};

use crate::commonest;
use crate::scale::{Range, level_shares};
use crate::tree::encode::numbers;

/// What is typical of some rows in one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// The mean.
    Number(f64),
    /// The commonest level.
    Level(String),
    /// Every cell is blank.
    Blank,
}

/// How one column sets some rows apart from the whole table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contrast {
    /// The column's position.
    pub column: usize,
    /// How far the rows' mean, or the share of their commonest level, is above the table's, in
    /// standard deviations.
    pub effect: f64,
}

/// For each set of rows, its typical value in `column`.
pub fn typical_values(column: &Column, sets: &[&[u32]]) -> Vec<Value> {
    let Some(values) = numbers(column) else {
        let labels = column.labels();
        let level = |(code, _)| Value::Level(labels.levels()[code as usize].clone());
        let typical = |rows: &&[u32]| commonest(known(&labels, rows)).map_or(Value::Blank, level);
        return sets.iter().map(typical).collect();
    };
    let typical = |rows: &&[u32]| {
        let mean = Range::of(&values.gather(rows)).mean();
        mean.map_or(Value::Blank, |mean| Value::Number(values.written(mean)))
    };
    sets.iter().map(typical).collect()
}

/// For each set of rows, the `count` columns that most set it apart, strongest first.
pub fn contrasts(table: &Table, sets: &[&[u32]], count: usize) -> Vec<Vec<Contrast>> {
    const COLUMNS_AT_ONCE: usize = 64;
    let mut strongest = vec![Vec::<Contrast>::new(); sets.len()];
    for (block, columns) in table.columns().chunks(COLUMNS_AT_ONCE).enumerate() {
        let by_column: Vec<_> = columns.par_iter().map(|column| effects(column, sets)).collect();
        for (column, effects) in (block * COLUMNS_AT_ONCE..).zip(by_column) {
            for (kept, effect) in strongest.iter_mut().zip(effects) {
                let weakest = kept.get(count - 1).map_or(0.0, |last| last.effect.abs());
                if effect.abs() > weakest {
                    let rank = kept.partition_point(|other| other.effect.abs() >= effect.abs());
                    kept.insert(rank, Contrast { column, effect });
                    kept.truncate(count);
                }
            }
        }
    }
    strongest
}

fn known(labels: &Categories, rows: &[u32]) -> impl Iterator<Item = u32> {
    let codes = rows.iter().map(|&row| labels.codes()[row as usize]);
    codes.filter(|&code| code != Categories::BLANK)
}

/// The [`Contrast::effect`] of `column` for each set of rows. A blank counts as the table's mean,
/// so a few known cells do not speak for many rows.
pub fn effects(column: &Column, sets: &[&[u32]]) -> Vec<f64> {
    let Some(values) = numbers(column) else { return level_effects(&column.labels(), sets) };
    let values = values.to_f64();
    let range = Range::of(&values);
    let scaled: Vec<f64> = values.iter().map(|&value| range.coordinate(value).into()).collect();
    let known = values.iter().filter(|value| !value.is_nan()).count();
    let spread = (scaled.iter().map(|value| value * value).sum::<f64>() / known as f64).sqrt();
    let effect = |rows: &&[u32]| {
        let sum: f64 = rows.iter().map(|&row| scaled[row as usize]).sum();
        if spread > 0.0 { sum / rows.len() as f64 / spread } else { 0.0 }
    };
    sets.iter().map(effect).collect()
}

fn level_effects(labels: &Categories, sets: &[&[u32]]) -> Vec<f64> {
    let all: Vec<u32> = (0..labels.codes().len() as u32).collect();
    let shares = level_shares(labels, &all);
    let effect = |rows: &&[u32]| {
        let (code, count) = commonest(known(labels, rows))?;
        let share = shares[code as usize];
        let excess = count as f64 - share * known(labels, rows).count() as f64;
        (share < 1.0).then(|| excess / rows.len() as f64 / (share * (1.0 - share)).sqrt())
    };
    sets.iter().map(|rows| effect(rows).unwrap_or(0.0)).collect()
}
