//! Splits arranged for the exact search, in the three forms that its loops need: a list that
//! knows which splits are nearly the same, axes for a histogram, and blocks of lanes.

use std::ops::Range;

use rayon::prelude::*;

use crate::bound::{Axis, Block, sort_into_runs};
use crate::objective::Mass;
use crate::space::{Side, Space};

/// The most splits that are ordered together.
const GROUP: usize = 24;
/// How many neighbours a split has where they are sought among all splits, and the most splits for
/// which they are. Beyond that it has those within a few places.
const NEIGHBOURS: usize = 20;
const MAX_COMPARED: usize = 2048;
const FEW_PLACES: usize = 3;

/// A split that differs from another in few rows.
#[derive(Debug)]
pub(super) struct Neighbour {
    pub position: usize,
    /// The rows that only one has, and that only the other has.
    pub moved: [Mass; 2],
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub sides: Vec<Side>,
    pub(super) neighbours: Vec<Vec<Neighbour>>,
    /// Stretches of `sides` with one scope.
    pub runs: Vec<Range<usize>>,
    pub axes: Vec<Axis>,
    /// Stands in for a split that a smaller rule lacks.
    pub no_axis: Axis,
    pub blocks: Vec<Block>,
    block_numbers: Vec<usize>,
    /// Splits from here on belong to required columns.
    pub first_required: usize,
}

impl Layout {
    pub fn new(space: &Space, mut splits: Vec<u32>) -> Self {
        let (runs, first_required) = sort_into_runs(space, &mut splits);
        let column_of = |&split: &u32| space.splits[split as usize].column;
        let groups_of = |run: &Range<usize>| {
            let columns = splits[run.clone()].chunk_by(|a, b| column_of(a) == column_of(b));
            columns.flat_map(|column| column.chunks(GROUP)).collect::<Vec<_>>()
        };
        let (mut sides, mut axes) = (Vec::new(), Vec::new());
        for groups in runs.iter().map(groups_of) {
            let mut walks: Vec<_> = groups.par_iter().map(|group| walk(space, group)).collect();
            // Only late splits are skipped, and short steps allow that most.
            walks.sort_by_key(|(sides, moved)| std::cmp::Reverse(moved / sides.len()));
            let walks = Vec::from_iter(walks.into_iter().map(|(sides, _)| sides));
            axes.extend(Axis::pack(space, sides.len(), &walks));
            sides.extend(walks.into_iter().flatten());
        }
        let blocks = Block::pack(space, &sides, &runs, std::convert::identity);
        let near = |run: &Range<usize>| -> Vec<_> {
            run.clone().into_par_iter().map(|at| neighbours(space, &sides, at, run)).collect()
        };
        let neighbours = runs.iter().flat_map(near).collect();
        let numbered = blocks.iter().enumerate();
        let block_numbers =
            numbered.flat_map(|(at, block)| block.positions.clone().map(move |_| at));
        let (block_numbers, no_axis) = (block_numbers.collect(), Axis::none(space));
        Self { sides, neighbours, runs, axes, no_axis, blocks, block_numbers, first_required }
    }

    /// The number of the block that holds the split at `position`, or the number after the last.
    #[inline]
    pub fn block_of(&self, position: usize) -> usize {
        self.block_numbers.get(position).copied().unwrap_or(self.blocks.len())
    }
}

fn neighbours(space: &Space, sides: &[Side], at: usize, run: &Range<usize>) -> Vec<Neighbour> {
    let (training, own) = (&space.training, space.bits_of(sides[at] / 2));
    let scope_rows = training.count(space.scope(space.split_of(sides[at]).scope));
    let reach = if sides.len() <= MAX_COMPARED { sides.len() } else { FEW_PLACES };
    let apart = |other: usize| {
        let apart = training.distance(own, space.bits_of(sides[other] / 2));
        let is_opposite = 2 * apart > scope_rows;
        (apart.min(scope_rows - apart), other, sides[other] & !1 | u32::from(is_opposite))
    };
    let others = at.saturating_sub(reach).max(run.start)..(at + reach + 1).min(run.end);
    let mut nearest = Vec::from_iter(others.filter(|&other| other != at).map(apart));
    if nearest.len() > NEIGHBOURS {
        nearest.select_nth_unstable(NEIGHBOURS);
        nearest.truncate(NEIGHBOURS);
    }
    let neighbour = |(_, position, side)| {
        let [_, only_own, only_other, ..] = space.cells(&[sides[at] & !1, side]);
        Neighbour { position, moved: [only_own, only_other] }
    };
    nearest.into_iter().map(neighbour).collect()
}

/// Orders `splits` greedily, always by the step that moves the fewest rows, so that an axis sums
/// each from the one before. Returns their sides, and the rows moved.
fn walk(space: &Space, splits: &[u32]) -> (Vec<Side>, usize) {
    let training = &space.training;
    let scope_rows = training.count(space.scope(space.splits[splits[0] as usize].scope));
    let distances = |from: &[u64], split: u32| {
        let apart = training.distance(from, space.bits_of(split));
        [apart, scope_rows - apart]
    };
    let mut waiting: Vec<(u32, [usize; 2])> =
        splits.iter().map(|&split| (split, distances(&training.nobody, split))).collect();
    let (mut sides, mut moved, mut current) = (Vec::new(), 0, training.nobody.clone());
    while let Some((cost, side, index)) = (waiting.iter().enumerate())
        .flat_map(|(index, &(split, sizes))| {
            let onward = distances(&current, split);
            // Starting afresh breaks the chain of near splits that lets the search skip work.
            [0, 1].map(|flip| (onward[flip].min(2 * sizes[flip]), 2 * split + flip as u32, index))
        })
        .min()
    {
        waiting.swap_remove(index);
        sides.push(side);
        moved += cost;
        current = space.rows_of(side).collect();
    }
    (sides, moved)
}
