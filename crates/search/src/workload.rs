//! What a search will cost, from its size alone, so that plans never depend on the clock or the
//! machine. The constants describe one recent core with 512-bit vectors.

use thumbrule_rules::Metric;

use crate::bound::LANES;
use crate::quick::{Effort, SPARSE};
use crate::space::Space;

pub(crate) const CYCLES_PER_SECOND: f64 = 3.5e9;
/// About where gains stop fitting 16 bits.
const NARROW_ROWS: u64 = 12_000;

/// The size of a search.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Workload {
    rows: f64,
    splits: f64,
    axes: f64,
    /// The rows that a histogram counts: with weights, each several times.
    counted: f64,
    /// The rows that one probe adds up.
    probed: f64,
    /// Distinct patterns of omitted rows.
    scopes: f64,
    /// Against 16-bit lanes and one plane.
    pub slowdown: f64,
    required_share: f64,
}

impl Workload {
    pub fn new(space: &Space, metric: Metric) -> Self {
        let rows = space.training.len() as f64;
        let (mut axes, mut probed) = (0.0, 0.0);
        let mut sizes = (0..).map(|split| space.smaller_side(split).1 as f64);
        for column in space.splits.chunk_by(|a, b| a.column == b.column) {
            let splits = column.len() as f64;
            axes += (splits / 9.0).clamp(0.25, 1.0).max(splits / 19.0);
            let smaller_sides: f64 = sizes.by_ref().take(column.len()).sum();
            probed += (rows * splits / (LANES - 1) as f64).min(smaller_sides * SPARSE as f64);
        }
        let width = if space.training.total.total() > NARROW_ROWS { 2.0 } else { 1.0 };
        let splits = space.splits.len() as f64;
        let required = &space.constraints.required;
        let required_splits = space.splits.iter().filter(|s| required.contains(&s.column)).count();
        Self {
            rows,
            splits,
            axes,
            counted: if space.training.weights.is_some() { 3.0 * rows + 4000.0 } else { rows },
            probed,
            scopes: f64::from(space.splits.iter().map(|split| split.scope).max().unwrap_or(0)),
            slowdown: width * if metric == Metric::Mcc { 2.0 } else { 1.0 },
            required_share: match required.is_empty() {
                true => 1.0,
                false => (4.0 * (required_splits + LANES) as f64 / splits).min(1.0),
            },
        }
    }

    fn blocks(&self) -> f64 {
        self.splits / (LANES - 1) as f64 + self.scopes / 2.0 + 1.0
    }

    pub fn exact_seconds(&self, size: usize) -> f64 {
        if size == 1 { self.probe_seconds() } else { self.bound_seconds(size) * self.slowdown }
    }

    /// For one plane in 16-bit lanes, with nothing skipped.
    pub fn bound_seconds(&self, size: usize) -> f64 {
        let inner = size as i32 - 2;
        let orders = |count: usize| (1..=count).product::<usize>() as f64;
        let axes = self.axes + 1.5;
        let grids = axes.powi(inner) * self.splits * (self.blocks() + 1.0) / orders(size);
        let pairs = (self.splits / self.axes.max(1.0)).powi(inner);
        let tiles = axes.powi(inner) / orders(size - 2);
        let sorting = sorting_cycles(self.counted, self.blocks() / (size - 1) as f64 + 0.5);
        let cycles = grids * grid_cycles(self.counted, pairs) + tiles * sorting;
        cycles * self.required_share / CYCLES_PER_SECOND
    }

    fn probe_seconds(&self) -> f64 {
        let blocks = (self.probed + self.rows + self.blocks() * 100.0) * self.slowdown;
        (blocks + self.rows * 8.0 * (1.0 + self.scopes) + 20_000.0) / CYCLES_PER_SECOND
    }

    /// What the quick search may do for one size, in about `seconds`.
    pub fn effort(&self, size: usize, seconds: f64) -> Effort {
        let probes = (seconds / 8.0 / self.probe_seconds()) as usize;
        let fits = |&splits: &usize| self.shortlisted(splits).exact_seconds(size) <= seconds / 2.0;
        let longest = (self.splits as usize / 2).min(2000);
        let shortlist = (4..=longest / 10).map(|tens| 10 * tens).take_while(fits).last();
        Effort { probes: probes.clamp(4, 64), shortlist: shortlist.unwrap_or(0), seconds }
    }

    /// A shortlist takes few splits from each column, so they share axes less.
    fn shortlisted(&self, splits: usize) -> Self {
        let splits = splits as f64;
        let axes = splits / 5.0;
        Self { splits, axes, scopes: self.scopes.min(axes), required_share: 1.0, ..*self }
    }

    /// The time that the quick search aims at for one size. A size that can be proven in this
    /// time is.
    pub fn quick_seconds(&self) -> f64 {
        (200.0 * self.probe_seconds()).clamp(0.12, 0.6).max(32.0 * self.probe_seconds())
    }
}

/// To count one split and one block into a histogram, and bound its `pairs` of splits.
pub(crate) fn grid_cycles(rows: f64, pairs: f64) -> f64 {
    pairs * 15.0 + rows / 6.0 + 200.0
}

/// To sort the rows of a tile and pack them for some blocks.
pub(crate) fn sorting_cycles(rows: f64, blocks: f64) -> f64 {
    rows * (6.0 + 2.5 * blocks) + 10_000.0
}
