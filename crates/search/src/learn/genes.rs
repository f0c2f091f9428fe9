//! Pairs of columns whose order flips with the event, in a table where many columns share a scale.
//!
//! `a > b` needs no normalising, so it survives another laboratory's depth, units or logarithm.
//! Among so many columns, a great many pairs part the training rows equally well. They are told
//! apart by margin: how far from flipping the rows are, in ranks within each row.

use std::collections::HashSet;

use rayon::prelude::*;
use thumbrule_rules::{Derived, Operator};
use thumbrule_table::{Numbers, Table, Values};

use crate::Problem;

/// A cell's rank is found among this many of its row's cells.
const RULER: usize = 1024;
/// This many columns whose rank rises most with the event are paired with as many that fall most.
const SHORTLIST: usize = 75;
/// A row counts in full once it is this many standard deviations from flipping.
const MARGIN: f32 = 0.5;
const BLANK: u16 = u16::MAX;

/// Each cell's rank within its own row. No row depends on another, so every fold can share them.
#[derive(Debug)]
pub struct RowRanks {
    /// A column's position in the table, and its ranks; in the order of the names.
    columns: Vec<(usize, Vec<u16>)>,
}

/// A comparison that holds in events and fails in other rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    /// It is above zero where the first column is the greater.
    pub comparison: Derived,
    /// The share of the events that meet it, less that of the others.
    pub flip: f64,
}

impl RowRanks {
    /// Ranks the numeric ones among `columns`.
    pub fn new(table: &Table, columns: &[usize]) -> Self {
        let numeric = |&at: &usize| match table.columns()[at].values() {
            Values::Number(values) => Some((at, values)),
            _ => None,
        };
        let mut columns: Vec<(usize, &Numbers)> = columns.iter().filter_map(numeric).collect();
        columns.sort_unstable_by_key(|&(at, _)| table.columns()[at].name());
        let ruler = |row: usize| {
            let marks = columns.iter().step_by(columns.len().div_ceil(RULER).max(1));
            let mut marks = Vec::from_iter(marks.map(|(_, values)| values.get(row) as f32));
            marks.retain(|mark| !mark.is_nan());
            marks.sort_unstable_by(f32::total_cmp);
            marks
        };
        let rulers: Vec<Vec<f32>> = (0..table.rows()).into_par_iter().map(ruler).collect();
        // Many columns to a task, so that a row's ruler is in cache for all of them.
        let of_block = |block: &[(usize, &Numbers)]| {
            let mut ranks = vec![vec![0; table.rows()]; block.len()];
            for (row, marks) in rulers.iter().enumerate() {
                for (ranks, (_, values)) in ranks.iter_mut().zip(block) {
                    ranks[row] = rank(marks, values.get(row) as f32);
                }
            }
            Vec::from_iter(block.iter().map(|&(at, _)| at).zip(ranks))
        };
        Self { columns: columns.par_chunks(128).flat_map_iter(of_block).collect() }
    }

    /// The best `count` pairs of the problem's columns, the best first. No two share a column.
    pub fn pairs(&self, problem: &Problem<'_>, count: usize) -> Vec<Pair> {
        let Some(sides) = Sides::new(problem) else { return Vec::new() };
        let allowed: HashSet<usize> = problem.columns.iter().copied().collect();
        let of_rows = |ranks: &[u16]| {
            let rank = |&row: &u32| Some(ranks[row as usize]).filter(|&own| own != BLANK);
            Vec::from_iter(sides.rows.iter().map(|row| rank(row).map_or(f32::NAN, f32::from)))
        };
        let shift = |(place, (at, ranks)): (usize, &(usize, Vec<u16>))| {
            let (gap, spread) = allowed.contains(at).then(|| sides.contrast(&of_rows(ranks)))?;
            (gap / spread).is_finite().then_some((gap / spread, place))
        };
        let mut by_shift: Vec<_> = self.columns.par_iter().enumerate().filter_map(shift).collect();
        by_shift.sort_by(|a, b| b.0.total_cmp(&a.0));
        let taken = SHORTLIST.min(by_shift.len() / 2);
        let listed =
            |&(_, place): &(f32, usize)| (self.columns[place].0, of_rows(&self.columns[place].1));
        let rising = Vec::from_iter(by_shift[..taken].iter().map(listed));
        let falling = Vec::from_iter(by_shift.iter().rev().take(taken).map(listed));

        let judged = |at: usize| {
            let ((high, above), (low, below)) = (&rising[at / taken], &falling[at % taken]);
            let gaps = Vec::from_iter(above.iter().zip(below).map(|(a, b)| a - b));
            let (gap, spread) = sides.contrast(&gaps);
            let sure = |gap: f32| (gap / (MARGIN * spread)).clamp(-1.0, 1.0);
            ([sides.flip(&gaps, sure), gap / spread], [*high, *low])
        };
        let mut all: Vec<_> = (0..taken * taken).into_par_iter().map(judged).collect();
        all.retain(|(merit, _)| merit[0] > 0.0 && merit[1].is_finite());
        all.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(std::cmp::Ordering::Equal));
        let mut used = HashSet::new();
        let is_fresh = |pair: &[usize; 2]| {
            pair.iter().all(|at| !used.contains(at)) && pair.iter().all(|&at| used.insert(at))
        };
        let best = all.into_iter().map(|(_, pair)| pair).filter(is_fresh).take(count);
        best.filter_map(|pair| sides.pair(problem.table, pair)).collect()
    }
}

/// In halves, so that tied cells share the middle of their ranks.
fn rank(marks: &[f32], value: f32) -> u16 {
    if value.is_nan() || marks.is_empty() {
        return BLANK;
    }
    let below = marks.partition_point(|&mark| mark < value);
    let is_tied = marks.get(below) == Some(&value);
    let within = if is_tied { marks.partition_point(|&mark| mark <= value) } else { below };
    ((below + within) * RULER / marks.len()) as u16
}

/// The training rows, the events first, each with its share of its own side's weight.
struct Sides {
    rows: Vec<u32>,
    shares: Vec<f32>,
    events: usize,
}

impl Sides {
    fn new(problem: &Problem<'_>) -> Option<Self> {
        let weight = |&row: &u32| problem.weights.map_or(1.0, |all| all[row as usize]);
        let sides: (Vec<u32>, Vec<u32>) =
            problem.rows.iter().partition(|&&row| problem.events[row as usize]);
        let mut shares = Vec::new();
        for side in [&sides.0, &sides.1] {
            let total = Some(side.iter().map(weight).sum::<f64>()).filter(|&total| total > 0.0)?;
            shares.extend(side.iter().map(|row| (weight(row) / total) as f32));
        }
        Some(Self { events: sides.0.len(), rows: [sides.0, sides.1].concat(), shares })
    }

    /// Each value with its share, for the events and for the others.
    fn halves<'a>(&'a self, values: &'a [f32]) -> [impl Iterator<Item = (f32, f32)> + 'a; 2] {
        [0..self.events, self.events..values.len()].map(|side| {
            let both = values[side.clone()].iter().copied().zip(self.shares[side].iter().copied());
            both.filter(|(value, _)| !value.is_nan())
        })
    }

    /// The events' mean less the others', and the standard deviation within them, of at least a rank.
    fn contrast(&self, values: &[f32]) -> (f32, f32) {
        let [events, others] = self.halves(values).map(|side| {
            let add = |[n, sum, squares]: [f32; 3], (x, w): (f32, f32)| {
                [n + w, sum + w * x, squares + w * x * x]
            };
            let [known, sum, squares] = side.fold([0.0; 3], add);
            (sum / known, squares / known - (sum / known).powi(2))
        });
        (events.0 - others.0, (0.5 * (events.1 + others.1)).max(4.0).sqrt())
    }

    /// The events' mean of `value` less the others'. A blank counts as zero.
    fn flip(&self, gaps: &[f32], value: impl Fn(f32) -> f32) -> f32 {
        let [events, others] =
            self.halves(gaps).map(|side| side.map(|(x, w)| w * value(x)).sum::<f32>());
        events - others
    }

    fn pair(&self, table: &Table, columns: [usize; 2]) -> Option<Pair> {
        let [high, low] = columns.map(|at| table.columns()[at].name());
        let comparison = Derived::of_pair(high, Operator::Versus, low);
        let computed = comparison.compute(table).ok()?;
        let Values::Number(gaps) = computed.values() else { return None };
        let met =
            Vec::from_iter(gaps.gather(&self.rows).into_iter().map(|gap| f32::from(gap > 0.0)));
        let flip = self.flip(&met, |met| met).into();
        (flip > 0.0 && table.get(&comparison.name).is_none()).then_some(Pair { comparison, flip })
    }
}
