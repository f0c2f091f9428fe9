//! Splits packed side by side, one to a lane.

use std::ops::Range;

use rayon::prelude::*;

use crate::bound::LANES;
use crate::space::{Names, Side, Space};

/// Up to 31 splits of one scope. Lane 0 and the spare lanes hold every row of the scope.
#[derive(Debug)]
pub(crate) struct Block {
    /// The splits' positions in the list that was packed; the first is in lane 1.
    pub positions: Range<usize>,
    pub sides: [Side; LANES],
    pub names: [Names; LANES],
    /// Stands for any of its splits.
    pub any_name: Names,
    pub scope: u32,
    /// For each row, the lanes whose side it is on.
    pub members: Vec<u32>,
}

impl Block {
    /// Packs `sides`, starting a new block at each of `runs`, and passes each to `finish`.
    pub fn pack<T: Send>(
        space: &Space,
        sides: &[Side],
        runs: &[Range<usize>],
        finish: fn(Self) -> T,
    ) -> Vec<T> {
        // The last block meets the most subsets, so it is the first that has lanes to spare.
        let pieces = |run: &Range<usize>| {
            let (start, ends) = (run.start, (run.start + 1..run.end + 1).rev().step_by(LANES - 1));
            ends.rev().map(move |end| end.saturating_sub(LANES - 1).max(start)..end)
        };
        let spans: Vec<Range<usize>> = runs.iter().flat_map(pieces).collect();
        spans.into_par_iter().map(|positions| finish(Self::new(space, sides, positions))).collect()
    }

    fn new(space: &Space, all: &[Side], positions: Range<usize>) -> Self {
        let mut sides = [0; LANES];
        sides[1..=positions.len()].copy_from_slice(&all[positions.clone()]);
        let (words, scope) = (space.training.len().div_ceil(64), space.split_of(sides[1]).scope);
        let mut squares =
            Vec::from_iter(space.scope(scope)[..words].iter().map(|&all| [all; LANES]));
        for lane in 1..=positions.len() {
            for (square, word) in squares.iter_mut().zip(space.rows_of(sides[lane])) {
                square[lane] = word;
            }
        }
        let mut members = Vec::with_capacity(64 * words);
        for mut square in squares {
            transpose_halves(&mut square);
            members.extend(square.map(|both| both as u32));
            members.extend(square.map(|both| (both >> 32) as u32));
        }
        members.truncate(space.training.len());
        let names = sides.map(|side| Names::of(space, side));
        let any_name = Names::any_of(&names[1..=positions.len()]);
        Self { names, any_name, scope, positions, sides, members }
    }

    /// The lanes of the splits at `position` or later.
    #[inline]
    pub fn lanes_from(&self, position: usize) -> u32 {
        let below = |position: usize| {
            let splits = position.clamp(self.positions.start, self.positions.end);
            u32::MAX >> (LANES - 1 - (splits - self.positions.start))
        };
        below(self.positions.end) & !below(position)
    }
}

/// Transposes two 32 × 32 bit matrices, held in the low and the high halves of `rows`.
fn transpose_halves(rows: &mut [u64; LANES]) {
    for width in [16, 8, 4, 2, 1] {
        let low_bits = u64::MAX / ((1 << width) + 1);
        for pair in rows.chunks_exact_mut(2 * width) {
            let (upper, lower) = pair.split_at_mut(width);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = (*upper >> width ^ *lower) & low_bits;
                *upper ^= swapped << width;
                *lower ^= swapped;
            }
        }
    }
}

/// Orders `splits` so that those which must be handled alike stand together: by scope, with the
/// required columns last. Returns the runs of like splits, and the first required position.
pub(crate) fn sort_into_runs(space: &Space, splits: &mut [u32]) -> (Vec<Range<usize>>, usize) {
    let required = &space.constraints.required;
    let is_required =
        |split| !required.is_empty() && space.columns_of(split).any(|c| required.contains(&c));
    let key = |&split: &u32| (is_required(split), space.splits[split as usize].scope);
    splits.sort_by_key(|split| (key(split), *split));
    let mut end = 0;
    let runs = splits.chunk_by(|a, b| key(a) == key(b)).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    (runs.collect(), splits.partition_point(|&split| !is_required(split)))
}
