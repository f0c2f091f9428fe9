//! The exact search as a list of tiles, whose cost is known before it starts.

use thumbrule_table::Monitor;

use crate::Shard;
use crate::bound::{Axis, Lanes, Layout, Prices, Sweep, Tile};
use crate::judge::{Covered, Judge, Pass, Sieve, for_each_task, scattered, with_lanes};
use crate::objective::Sample;
use crate::workload::{grid_cycles, sorting_cycles};

/// The most blocks in a tile.
const BLOCKS: usize = 32;

pub(crate) struct Exact<'a> {
    layout: &'a Layout,
    judge: &'a Judge<'a>,
    shard: Shard,
}

impl<'a> Exact<'a> {
    pub fn new(layout: &'a Layout, judge: &'a Judge<'a>, shard: Shard) -> Self {
        Self { layout, judge, shard }
    }

    /// Returns whether it finished. `advance` gets the work of each tile.
    pub fn run(&self, monitor: &dyn Monitor, advance: impl Fn(u64) + Sync) -> bool {
        let (judge, layout) = (self.judge, self.layout);
        if layout.sides.is_empty() {
            return true;
        }
        let tiles = (0..self.places()).filter_map(|place| self.tile(place));
        for_each_task(
            judge,
            tiles.skip(self.shard.index).step_by(self.shard.count),
            (&Sample::of_subsets(judge.space, &layout.sides, judge.size), monitor),
            |gains| Prices::new(layout, gains),
            |tile, pass| with_lanes!(judge, pass, search_tile(judge, layout, tile, pass, monitor)),
            |tile| advance(self.work_of(tile)),
        )
    }

    /// The work of this shard, from an even sample of the tiles if they are many.
    pub fn work(&self) -> u64 {
        const SAMPLE: usize = 20_000;
        let sampled = self.places().min(SAMPLE);
        let work = (0..sampled).filter_map(|place| Some(self.work_of(&self.tile(place)?) as f64));
        (work.sum::<f64>() * self.places() as f64 / (sampled * self.shard.count) as f64) as u64
    }

    /// In thousands of cycles, with nothing skipped.
    fn work_of(&self, tile: &Tile<'_>) -> u64 {
        let (blocks, rows) = (&self.layout.blocks, self.judge.space.training.len() as f64);
        let splits = |axis: Option<&Axis>| axis.map_or(1, Axis::splits) as f64;
        let grids = blocks[tile.blocks.clone()].iter().map(|d| d.positions.end - tile.first);
        let sorted = tile.blocks.end - self.layout.block_of(tile.first);
        let cycles = grids.sum::<usize>() as f64
            * grid_cycles(rows, splits(tile.b) * splits(tile.c))
            + sorting_cycles(rows, sorted as f64);
        (cycles / 1000.0) as u64 + 1
    }

    /// How many choices there are of `b`, `c` and a stretch of blocks. Not all make a tile.
    fn places(&self) -> usize {
        let axes = self.layout.axes.len().pow(self.judge.size as u32 - 2);
        axes * self.layout.blocks.len().div_ceil(BLOCKS)
    }

    fn tile(&self, place: usize) -> Option<Tile<'a>> {
        let Layout { blocks, axes, first_required, .. } = self.layout;
        let (size, required) = (self.judge.size, self.judge.required);
        let (place, stretches) = (scattered(place, self.places()), blocks.len().div_ceil(BLOCKS));
        let (stretch, pair) = (place % stretches, place / stretches);
        let c = (size > 2).then(|| &axes[pair % axes.len()]);
        let b = (size > 3).then(|| &axes[pair / axes.len()]);
        // Required splits come last, so they must be the last of a subset too.
        let earliest = |rank: usize| if required >= rank { *first_required } else { 0 };
        let start = |axis: Option<&Axis>| axis.map(|axis| axis.positions.start);
        let fits = |axis, rank| start(axis).is_none_or(|start| start >= earliest(rank));
        let first = start(c).unwrap_or(0).max(earliest(2));
        let end = blocks.len() - stretch * BLOCKS;
        let blocks =
            end.saturating_sub(BLOCKS).max(self.layout.block_of(first.max(earliest(1))))..end;
        (start(b) <= start(c) && fits(c, 3) && fits(b, 4) && !blocks.is_empty()).then_some(Tile {
            b,
            c,
            first,
            blocks,
        })
    }
}

/// Sifts what the bound lets through, for each set of rows that the tile's rules are scored on.
#[inline(always)]
fn search_tile<L: Lanes>(
    simd: L::Simd,
    judge: &Judge<'_>,
    layout: &Layout,
    tile: &Tile<'_>,
    pass: &Pass<Prices>,
    monitor: &dyn Monitor,
) -> bool {
    let scopes = || [tile.b, tile.c].into_iter().flatten().map(|axis| axis.scope);
    let Some(covered) = Covered::by(judge, scopes()) else { return true };
    let mut sweep = Sweep::<L>::new(simd, (layout, &pass.extra), tile, covered.bits.as_deref());
    for block in tile.blocks.clone() {
        let d = &layout.blocks[block];
        for run in &layout.runs {
            let positions = run.start.max(tile.first)..run.end.min(d.positions.end);
            let scope = judge.space.split_of(layout.sides[run.start]).scope;
            let covered = || Covered::by(judge, scopes().chain([scope, d.scope]));
            let Some(covered) = (!positions.is_empty()).then(covered).flatten() else { continue };
            let mut sieve = Sieve::<L>::new(simd, judge, pass, covered.mass);
            if !sweep.run((block, positions), &mut sieve, &|| monitor.cancelled()) {
                return false;
            }
            sieve.flush();
        }
    }
    true
}
