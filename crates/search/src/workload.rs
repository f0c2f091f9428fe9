//! What a search will cost, from its size alone, so that plans never depend on the clock or the
//! machine. The constants describe one recent core with 512-bit vectors.

use thumbrule_rules::Metric;

use crate::bound::LANES;
use crate::quick::{Effort, SPARSE};
use crate::space::Space;

const CYCLES_PER_SECOND: f64 = 3.5e9;
/// To bound one triple of splits against a block.
pub(crate) const BOUND_CYCLES: f64 = 11.0;
/// To add one row to a histogram.
pub(crate) const ROW_CYCLES: f64 = 3.0;
/// To move the tour by one split, apart from its rows.
const STEP_CYCLES: f64 = 150.0;
/// About where gains stop fitting 16 bits.
const NARROW_ROWS: u64 = 12_000;

/// The size of a search.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Workload {
    rows: f64,
    splits: f64,
    axes: f64,
    /// The rows that one walk of the tour moves.
    moved: f64,
    /// The rows that one probe adds up.
    probed: f64,
    /// Distinct patterns of omitted rows.
    scopes: f64,
    /// Against 16-bit lanes and one plane.
    slowdown: f64,
    required_share: f64,
}

impl Workload {
    pub fn new(space: &Space, metric: Metric) -> Self {
        let rows = space.training.len() as f64;
        let (mut axes, mut moved, mut probed) = (0.0, 0.0, 0.0);
        let mut sizes = (0..).map(|split| space.smaller_side(split).1 as f64);
        for column in space.splits.chunk_by(|a, b| a.column == b.column) {
            let splits = column.len() as f64;
            axes += (splits / 9.0).clamp(0.25, 1.0).max(splits / 19.0);
            let smaller_sides: f64 = sizes.by_ref().take(column.len()).sum();
            moved += smaller_sides.min(rows);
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
            moved,
            probed,
            scopes: f64::from(space.splits.iter().map(|split| split.scope).max().unwrap_or(0)),
            slowdown: width * if metric == Metric::Mcc { 3.0 } else { 1.0 },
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
        if size == 1 {
            return self.probe_seconds();
        }
        let inner = size as i32 - 2;
        let orders = (1..=size).product::<usize>() as f64;
        let tiles = (self.axes + 2.0).powi(inner);
        let bounds = self.splits * (self.splits + 10.0).powi(inner) * BOUND_CYCLES;
        let rows = self.moved + self.rows * (size as f64 + 2.0 * self.scopes);
        let walks = tiles * (rows * ROW_CYCLES + self.splits * STEP_CYCLES);
        let cycles = self.blocks() * (bounds + walks) / orders;
        cycles * self.slowdown * self.required_share / CYCLES_PER_SECOND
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

    /// A shortlist takes few splits from each column, so they share axes and rows less.
    fn shortlisted(&self, splits: usize) -> Self {
        let splits = splits as f64;
        let (axes, moved) = (splits / 5.0, self.rows * splits / 5.0);
        Self { splits, axes, moved, scopes: self.scopes.min(axes), required_share: 1.0, ..*self }
    }

    /// The time that the quick search aims at for one size. A size that can be proven in this
    /// time is.
    pub fn quick_seconds(&self) -> f64 {
        (200.0 * self.probe_seconds()).clamp(0.12, 0.6).max(32.0 * self.probe_seconds())
    }
}
