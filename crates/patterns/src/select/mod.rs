//! Feature selection: correlations over the patterns of many orders of the rows.

mod association;
pub(crate) mod correlate;
pub(crate) mod features;
pub(crate) mod gram;
pub(crate) mod order;
mod panel;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use thumbrule_table::{Monitor, Table};

pub use association::{Association, associations};
pub use correlate::p_value;
pub use panel::{PanelMember, Substitutes, panel};

use crate::tree::cell::Space;
use crate::tree::encode::Encoder;
use crate::{PatternError, Target, proceed};
use correlate::{BLOCK, Layout, critical_correlation};
use features::{Feature, features};
use gram::Gram;

/// The orders of a long table draw their rows from a pool this many times their size.
const POOL: usize = 10;
/// The matrix of all pairs is never made for more rows than this.
const MAX_GRAM_ROWS: usize = 8192;

/// When a column passes in one order, and which orders are tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Filter {
    /// How many shuffled orders of the rows to learn; at least one.
    pub orders: usize,
    /// A column passes if the size of its correlation is above this,
    pub min_correlation: f64,
    /// and its p-value is below this.
    pub max_p: f64,
    /// Each order of a longer table learns a sample of about this many rows.
    pub order_rows: usize,
    /// Seeds the orders.
    pub seed: u64,
}

/// What the orders say about one column.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evidence {
    /// The share of the orders in which it passes.
    pub confidence: f64,
    /// The mean r over the orders, for the class and level where that is largest in size.
    pub correlation: f64,
    /// That class. Of two classes, whose r differ only in sign, it is the second.
    pub class: usize,
    /// That level's code, in a category.
    pub level: Option<u32>,
}

/// The outcome of [`select`].
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    /// One entry for each column of the table.
    pub columns: Vec<Evidence>,
    /// The mean number of patterns in an order.
    pub patterns: f64,
    /// The number of rows in an order.
    pub order_rows: usize,
}

/// Tests every column against the target over the patterns of many orders of `rows`.
pub fn select(
    table: &Table,
    rows: &[u32],
    target: Target,
    filter: &Filter,
    monitor: &dyn Monitor,
) -> Result<Selection, PatternError> {
    let pool = pool(rows, target, filter.order_rows.saturating_mul(POOL), filter.seed)?;
    let (classes, numbers): (Vec<u32>, Vec<f64>);
    let target = match target {
        Target::Classes(all) => {
            classes = pool.iter().map(|&row| all[row as usize]).collect();
            Target::Classes(&classes)
        }
        Target::Numbers(all) => {
            numbers = pool.iter().map(|&row| all[row as usize]).collect();
            Target::Numbers(&numbers)
        }
    };
    let features = features(table, &pool);
    let orders = Orders::new(pool.len(), target, filter);
    let layouts = if pool.len() <= MAX_GRAM_ROWS.min(4 * table.columns().len()) {
        orders.mine(&Gram::new(Level::new(), &features, &pool, monitor), monitor)?
    } else {
        orders.mine(&Encoder::learn(table, &pool).encode(table, &pool)?, monitor)?
    };
    let blocks: Vec<Vec<Tally>> = features
        .par_chunks(BLOCK)
        .map(|block| proceed(monitor).map(|()| orders.tally(block, &pool, &layouts)))
        .collect::<Result<_, _>>()?;

    let mut columns = vec![Evidence::default(); table.columns().len()];
    let tallies: Vec<_> = features.iter().zip(blocks.iter().flatten()).collect();
    for levels in tallies.chunk_by(|a, b| a.0.column == b.0.column) {
        columns[levels[0].0.column] = orders.evidence(levels);
    }
    let patterns: usize = layouts.iter().map(|(layout, _)| layout.patterns).sum();
    let patterns = patterns as f64 / filter.orders as f64;
    Ok(Selection { columns, patterns, order_rows: orders.order(0).len() })
}

/// About `limit` of `rows` at most. Their order follows from that of `rows`, not the table's.
fn pool(rows: &[u32], target: Target, limit: usize, seed: u64) -> Result<Vec<u32>, PatternError> {
    if rows.is_empty() {
        return Err(PatternError::NoRows);
    }
    Ok(order::draw(rows, target, limit, seed, 0))
}

/// One feature's record over the orders.
#[derive(Clone)]
struct Tally {
    passed: Vec<bool>,
    /// The sum of r, for each class.
    sums: Vec<f32>,
}

/// The orders of a pool, whose rows are numbered from zero.
struct Orders<'a> {
    rows: Vec<u32>,
    target: Target<'a>,
    classes: usize,
    filter: &'a Filter,
}

impl<'a> Orders<'a> {
    fn new(rows: usize, target: Target<'a>, filter: &'a Filter) -> Self {
        let rows: Vec<u32> = (0..rows as u32).collect();
        Self { classes: target.class_sizes(&rows).len(), rows, target, filter }
    }

    fn order(&self, index: usize) -> Vec<u32> {
        let Filter { order_rows, seed, .. } = *self.filter;
        order::draw(&self.rows, self.target, order_rows, seed, index as u64 + 1)
    }

    /// Each order's patterns, and the size of r that passes over them.
    fn mine<P: Space>(
        &self,
        space: &P,
        monitor: &dyn Monitor,
    ) -> Result<Vec<(Layout, f32)>, PatternError> {
        let mine = |index| {
            proceed(monitor)?;
            let patterns = order::mine(space, self.order(index), self.target);
            let critical = critical_correlation(patterns.len(), self.filter.max_p);
            let bar = critical.max(self.filter.min_correlation) as f32;
            Ok((Layout::new(patterns, self.target, self.classes), bar))
        };
        (0..self.filter.orders).into_par_iter().map(mine).collect()
    }

    /// Scales a block of features once, and serves every order from it.
    fn tally(&self, features: &[Feature], pool: &[u32], layouts: &[(Layout, f32)]) -> Vec<Tally> {
        let mut block = vec![[0.0; BLOCK]; pool.len()];
        let mut column = vec![0.0; pool.len()];
        for (lane, feature) in features.iter().enumerate() {
            feature.fill(pool, &mut column);
            block.iter_mut().zip(&column).for_each(|(row, &value)| row[lane] = value);
        }
        let empty = Tally { passed: vec![false; layouts.len()], sums: vec![0.0; self.classes] };
        let mut tallies = vec![empty; features.len()];
        let mut correlations = vec![[0.0; BLOCK]; self.classes];
        for (order, (layout, bar)) in layouts.iter().enumerate() {
            dispatch!(Level::new(), simd => layout.correlate(simd, &block, &mut correlations));
            for (class, correlations) in correlations.iter().enumerate() {
                for (tally, r) in tallies.iter_mut().zip(correlations) {
                    tally.passed[order] |= r.abs() > *bar;
                    tally.sums[class] += r;
                }
            }
        }
        tallies
    }

    /// A column passes in an order if any of its levels does.
    fn evidence(&self, levels: &[(&Feature, &Tally)]) -> Evidence {
        let orders = self.filter.orders;
        let passed = (0..orders).filter(|&order| levels.iter().any(|(_, one)| one.passed[order]));
        let confidence = passed.count() as f64 / orders as f64;
        let mut strongest = Evidence { confidence, ..Evidence::default() };
        for (feature, tally) in levels {
            for class in usize::from(self.classes == 2)..self.classes {
                let correlation = f64::from(tally.sums[class]) / orders as f64;
                if correlation.abs() >= strongest.correlation.abs() {
                    strongest = Evidence { confidence, correlation, class, level: feature.level() };
                }
            }
        }
        strongest
    }
}
