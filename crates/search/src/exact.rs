//! The exact search as a list of tiles, whose cost is known before it starts.

use thumbrule_table::Monitor;

use crate::Shard;
use crate::bound::{Axis, Lanes, Layout, Tile, sweep};
use crate::judge::{Covered, Judge, Pass, Sieve, for_each_task, with_lanes};
use crate::workload::{BOUND_CYCLES, ROW_CYCLES};

pub(crate) struct Exact<'a> {
    layout: &'a Layout,
    judge: &'a Judge<'a>,
    shard: Shard,
    /// The rows moved by the tour before each position.
    moved_before: Vec<u64>,
}

impl<'a> Exact<'a> {
    pub fn new(layout: &'a Layout, judge: &'a Judge<'a>, shard: Option<Shard>) -> Self {
        let mut moved_before = vec![0];
        for (position, step) in layout.tour.iter().enumerate() {
            moved_before.push(moved_before[position] + step.rows() as u64);
        }
        Self { layout, judge, shard: shard.unwrap_or(Shard { index: 0, count: 1 }), moved_before }
    }

    /// Returns whether it finished. `advance` gets the work of each tile.
    pub fn run(&self, monitor: &dyn Monitor, advance: impl Fn(u64) + Sync) -> bool {
        let (judge, layout) = (self.judge, self.layout);
        let tiles = self.tiles().skip(self.shard.index).step_by(self.shard.count);
        for_each_task(
            judge,
            tiles,
            monitor,
            |&tile, pass| with_lanes!(judge, pass, search_tile(judge, layout, tile, pass, monitor)),
            |tile| advance(self.work_of(tile)),
        )
    }

    /// The work of this shard, from an even sample of the tiles if they are many.
    pub fn work(&self) -> u64 {
        const SAMPLE: usize = 4000;
        let sampled = self.pairs().min(SAMPLE);
        let work =
            (0..sampled).flat_map(|pair| self.tiles_of(pair)).map(|t| self.work_of(&t) as f64);
        (work.sum::<f64>() * self.pairs() as f64 / (sampled * self.shard.count) as f64) as u64
    }

    /// In thousands of cycles, with nothing skipped.
    fn work_of(&self, tile: &Tile<'_>) -> u64 {
        let splits = |axis: Option<&Axis>| axis.map_or(1, Axis::splits);
        let bounds = tile.tour_end() * splits(tile.b) * splits(tile.c);
        let rows = self.moved_before[tile.tour_end()] + self.judge.space.training.len() as u64;
        ((bounds as f64 * BOUND_CYCLES + rows as f64 * ROW_CYCLES) / 1000.0) as u64 + 1
    }

    fn tiles(&self) -> impl Iterator<Item = Tile<'a>> + Send {
        (0..self.pairs()).flat_map(|pair| self.tiles_of(pair))
    }

    fn pairs(&self) -> usize {
        self.layout.blocks.len() * if self.judge.size > 2 { self.layout.axes.len() } else { 1 }
    }

    /// The tiles of one pair of a block and an axis. The pairs are scattered, so that any stretch
    /// of them is a fair sample of the whole and the time left can be told from it.
    fn tiles_of(&self, pair: usize) -> impl Iterator<Item = Tile<'a>> + Send + use<'a> {
        const SCATTER: u128 = (1 << 61) - 1;
        let Layout { blocks, axes, first_required, .. } = self.layout;
        let (size, required) = (self.judge.size, self.judge.required);
        let pair = (pair as u128 * SCATTER % self.pairs() as u128) as usize;
        let (d, c_index) = (&blocks[pair % blocks.len()], pair / blocks.len());
        let c = (size > 2).then(|| &axes[c_index]);
        // Required splits come last, so they must be the last of a subset too.
        let fits = move |axis: Option<&Axis>, rank: usize| {
            axis.map(|axis| axis.positions.start).is_none_or(|start| {
                start < d.positions.end && (required < rank || start >= *first_required)
            })
        };
        let usable = fits(c, 2) && (required == 0 || d.positions.start >= *first_required);
        let b_count = if size > 3 { c_index + 1 } else { 1 };
        (0..if usable { b_count } else { 0 })
            .map(move |b_index| Tile { b: (size > 3).then(|| &axes[b_index]), c, d })
            .filter(move |tile| fits(tile.b, 3))
    }
}

/// Sifts what the bound lets through, for each set of rows that the tile's rules are scored on.
#[inline(always)]
fn search_tile<L: Lanes>(
    simd: L::Simd,
    judge: &Judge<'_>,
    layout: &Layout,
    tile: Tile<'_>,
    pass: &Pass,
    monitor: &dyn Monitor,
) -> bool {
    for run in layout.runs.iter().take_while(|run| run.start < tile.tour_end()) {
        let scope = judge.space.split_of(layout.tour[run.start].side).scope;
        let scopes = [tile.b, tile.c].into_iter().flatten().map(|axis| axis.scope);
        let Some(covered) = Covered::by(judge, scopes.chain([scope, tile.d.scope])) else {
            continue;
        };
        let mut sieve = Sieve::<L>::new(simd, judge, &pass.plane, covered.mass);
        let part = (tile, run.clone(), covered.bits.as_deref());
        if !sweep(simd, layout, part, &pass.gains, &mut sieve, &|| monitor.cancelled()) {
            return false;
        }
        sieve.flush();
    }
    true
}
