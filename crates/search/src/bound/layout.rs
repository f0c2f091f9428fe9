//! Splits arranged for the exact search, in the three forms that its loops need: a tour that
//! reaches each split by moving few rows, axes for a histogram, and blocks of lanes.

use std::ops::Range;

use rayon::prelude::*;

use crate::bound::{Axis, Block, sort_into_runs};
use crate::objective::Mass;
use crate::space::{Side, Space, ones};

/// The most splits that are ordered together.
const GROUP: usize = 24;

/// How to get a split's rows from those of the split before it.
#[derive(Debug)]
pub(crate) struct Step {
    pub side: Side,
    /// Whether to begin again from no rows.
    pub restart: bool,
    pub joining: Vec<u32>,
    pub leaving: Vec<u32>,
    /// The weights of `joining` and `leaving`.
    pub moved: (Mass, Mass),
}

impl Step {
    pub fn rows(&self) -> usize {
        self.joining.len() + self.leaving.len()
    }
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub tour: Vec<Step>,
    /// Stretches of the tour with one scope. Each begins with a restart.
    pub runs: Vec<Range<usize>>,
    pub axes: Vec<Axis>,
    /// Stands in for a split that a smaller rule lacks.
    pub no_axis: Axis,
    pub blocks: Vec<Block>,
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
        let (mut tour, mut axes) = (Vec::new(), Vec::new());
        for groups in runs.iter().map(groups_of) {
            let mut walks: Vec<Vec<Step>> =
                groups.par_iter().map(|group| walk(space, group)).collect();
            // Early splits are walked most and late ones fill lanes, so short steps go first.
            walks.sort_by_key(|walk| walk.iter().map(Step::rows).sum::<usize>() / walk.len());
            let sides = |walk: &Vec<Step>| walk.iter().map(|step| step.side).collect();
            axes.extend(Axis::pack(
                space,
                tour.len(),
                &walks.iter().map(sides).collect::<Vec<_>>(),
            ));
            tour.extend(walks.into_iter().flatten());
        }
        let sides: Vec<Side> = tour.iter().map(|step| step.side).collect();
        let blocks = Block::pack(space, &sides, &runs, std::convert::identity);
        Self { tour, runs, axes, no_axis: Axis::none(space), blocks, first_required }
    }
}

/// Visits `splits` greedily, always by the step that moves the fewest rows.
fn walk(space: &Space, splits: &[u32]) -> Vec<Step> {
    let training = &space.training;
    let scope_rows = training.count(space.scope(space.splits[splits[0] as usize].scope));
    let nothing = &training.nobody;
    let distances = |from: &[u64], split: u32| {
        let apart = training.distance(from, space.bits_of(split));
        [apart, scope_rows - apart]
    };
    let mut waiting: Vec<(u32, [usize; 2])> =
        splits.iter().map(|&split| (split, distances(nothing, split))).collect();
    let mut steps: Vec<Step> = Vec::new();
    let mut current = nothing.clone();
    while let Some((_, restart, side, index)) = (waiting.iter().enumerate())
        .flat_map(|(index, &(split, sizes))| {
            let onward = distances(&current, split);
            let to = |flip: usize| {
                // A restart breaks the chain of near splits that lets the search skip work.
                let restart = steps.is_empty() || 2 * sizes[flip] < onward[flip];
                let cost = if restart { 2 * sizes[flip] } else { onward[flip] };
                (cost, restart, 2 * split + flip as u32, index)
            };
            [to(0), to(1)]
        })
        .min()
    {
        waiting.swap_remove(index);
        let next: Vec<u64> = space.rows_of(side).collect();
        let from = if restart { nothing } else { &current };
        let only_in = |a: &[u64], b: &[u64]| -> (Vec<u32>, Mass) {
            let bits: Vec<u64> = a.iter().zip(b).map(|(a, b)| a & !b).collect();
            let mut rows = Vec::with_capacity(training.count(&bits));
            ones(bits.iter().copied()).for_each(|row| rows.push(row));
            (rows, training.mass(&bits))
        };
        let ((joining, joined), (leaving, left)) = (only_in(&next, from), only_in(from, &next));
        steps.push(Step { side, restart, joining, leaving, moved: (joined, left) });
        current = next;
    }
    steps
}
