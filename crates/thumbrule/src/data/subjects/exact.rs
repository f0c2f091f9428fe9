//! Subjects whose rows repeat some measurements exactly, as every visit repeats age and height.

use super::sample::{Measurement, Sample, Sets, cell, numbered};

/// How many times as often as by chance rows must agree.
const EXCESS: f64 = 4.0;
/// The share of rows that must agree with another.
const TWINNED: f64 = 0.7;
/// Subjects have about equally many rows. Prices and counts have a few very common values.
const UNEVENNESS: f64 = 1.8;
/// The most columns that are tried in pairs.
const PAIRED: usize = 40;
/// A lone column's repeats are set against the spacing of this many of its values at a time.
const WINDOW: usize = 30;
/// With more rows to a value, a lone column is taken for a tariff or a code.
const LONE_ROWS: f64 = 25.0;

/// Every row's subject, and the columns that tell.
pub(super) fn find<'a>(sample: &Sample<'a>) -> Option<(Vec<u32>, Vec<&'a str>)> {
    let repeating = sample.fine.iter().filter(|of| of.sets.could_be_subjects(TWINNED));
    let repeating = Vec::from_iter(repeating.take(PAIRED));
    let pairs = (0..repeating.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
    let pairs = pairs.map(|pair| pair.map(|at| repeating[at]));
    let pairs = pairs.map(|[a, b]| (excess_of_pair(a, b), vec![b, a]));
    let lone = repeating.iter().filter(|of| {
        of.sets.mean_size() * sample.rows.len() as f64 <= LONE_ROWS * sample.size as f64
    });
    let mut keys = Vec::from_iter(
        pairs.chain(lone.map(|&of| (excess_alone(of), vec![of]))).filter(|key| key.0 >= EXCESS),
    );
    keys.sort_by(|a, b| b.0.total_cmp(&a.0));
    let are_subjects = |key: &Vec<&Measurement>| {
        let codes = |at: usize| {
            Some([key[0], key.last()?].map(|of| of.sets.codes[at]))
                .filter(|codes| !codes.contains(&u32::MAX))
        };
        let sets = Sets::of_codes(numbered((0..sample.size).map(codes)));
        sets.could_be_subjects(TWINNED)
            && sets.unevenness() <= UNEVENNESS
            && !is_computed(&sets, &sample.fine)
    };
    let key = keys.into_iter().map(|key| key.1).find(are_subjects)?;
    let cells = |row| {
        Option::<Vec<u64>>::from_iter(key.iter().map(|of| cell(of.column, row).map(f64::to_bits)))
    };
    Some((
        numbered((0..sample.table.rows()).map(cells)),
        key.iter().map(|of| of.column.name()).collect(),
    ))
}

/// How many times as often two rows agree in both columns as they would by chance.
fn excess_of_pair(a: &Measurement, b: &Measurement) -> f64 {
    let excess = a.sets.pairs_within(&b.sets) / (a.sets.pairs() * b.sets.chance());
    if excess < EXCESS {
        return excess;
    }
    // Columns that rise together agree more often, and one that restates another always does.
    let ranks = (0..a.sets.codes.len()).map(|at| [a, b].map(|of| f64::from(of.rank(at)) - 0.5));
    let sum = |term: fn([f64; 2]) -> f64| {
        ranks.clone().filter(|[a, b]| !(a + b).is_nan()).map(term).sum::<f64>()
    };
    let explained = sum(|[a, b]| a * b).powi(2) / sum(|[a, _]| a * a) / sum(|[_, b]| b * b);
    excess * (1.0 - explained).max(0.0)
}

/// The same for one column, whose values repeat although it has room for many more between them.
fn excess_alone(of: &Measurement) -> f64 {
    let room = |values: &[f64]| {
        let mut gaps = Vec::from_iter(values.windows(2).map(|pair| pair[1] - pair[0]));
        gaps.sort_by(f64::total_cmp);
        // The very smallest gaps may come from a stray value that is off the column's grid.
        gaps[gaps.len() / 2] / gaps[2]
    };
    let mut rooms = Vec::from_iter(of.values.chunks_exact(WINDOW).map(room));
    rooms.sort_by(f64::total_cmp);
    rooms.get(rooms.len() / 2).copied().unwrap_or(0.0)
}

/// Whether the sets are just the chance agreements of two columns that they fix, as those of a
/// body-mass index are of height and weight.
fn is_computed(sets: &Sets, fine: &[Measurement]) -> bool {
    let fixed = fine.iter().filter(|of| sets.pairs_within(&of.sets) >= 0.7 * sets.pairs());
    let chances = Vec::from_iter(fixed.map(|of| of.sets.chance()));
    let explains =
        |a: usize, b: usize| (0.6..2.5).contains(&(sets.chance() / (chances[a] * chances[b])));
    (0..chances.len()).any(|a| (0..a).any(|b| explains(a, b)))
}
