//! The step of the quick search: try every split as the last condition beside a few fixed ones.

use std::cell::LazyCell;

use rayon::prelude::*;

use crate::bound::{Block, Element, LANES, Lanes, Survivors, sort_into_runs};
use crate::judge::{Covered, Judge, Pass, Sieve};
use crate::objective::Mass;
use crate::space::{Side, Space, ones};

/// A block is sparse if at most one row in this many is on the smaller side of any split.
pub(crate) const SPARSE: usize = 5;
/// From this many rows, counting bits is faster than adding rows.
const LONG: usize = 4000;
/// The octant of a row that is not covered.
const OMITTED: u8 = 8;

/// A block to probe with. The rare levels of a long category make sparse ones.
pub(crate) struct Probed {
    block: Block,
    /// For a sparse block, the few rows on a smaller side, with their lanes.
    exceptions: Option<Vec<(u32, u32)>>,
}

impl Probed {
    /// Blocks that hold every split, each on its smaller side.
    pub fn all(space: &Space) -> Vec<Self> {
        let mut sides: Vec<u32> = (0..space.splits.len() as u32).collect();
        let (runs, _) = sort_into_runs(space, &mut sides);
        sides.par_iter_mut().for_each(|split| *split = space.smaller_side(*split).0);
        Block::pack(space, &sides, &runs, Self::new)
    }

    fn new(mut block: Block) -> Self {
        let lanes = block.lanes_from(0);
        let exceptions =
            || (0..).zip(block.members.iter().copied()).filter(|(_, m)| m & lanes != 0);
        let sparse = exceptions().count() * SPARSE <= block.members.len();
        let exceptions = sparse.then(|| exceptions().collect());
        if sparse {
            block.members = Vec::new();
        }
        Self { block, exceptions }
    }
}

#[inline(always)]
pub(crate) fn probe<L: Lanes>(
    simd: L::Simd,
    judge: &Judge<'_>,
    blocks: &[Probed],
    fixed: &[Side],
    pass: &Pass,
) -> bool {
    let others = std::array::from_fn(|variable| fixed.get(variable).copied().unwrap_or(0));
    let by_bits = judge.space.training.weights.is_none() && judge.space.training.len() >= LONG;
    for run in blocks.chunk_by(|a, b| a.block.scope == b.block.scope) {
        let scopes = fixed.iter().map(|&side| judge.space.split_of(side).scope);
        let Some(covered) = Covered::by(judge, scopes.chain([run[0].block.scope])) else {
            continue;
        };
        let rows = LazyCell::new(|| Octants::new(judge, fixed, &covered, pass));
        let total = match by_bits {
            true => uniform_gain(pass, covered.mass).into(),
            false => rows.totals.iter().copied().map(i64::from).sum(),
        };
        let mut sieve = Sieve::<L>::new(simd, judge, pass, covered.mass);
        for Probed { block, exceptions } in run {
            let octants = match exceptions {
                Some(exceptions) => rows.sum_sparse(simd, block, exceptions, pass),
                None if by_bits => sum_by_bits(simd, judge.space, (block, fixed), pass),
                None => rows.sum_dense(simd, block),
            };
            let (spread, least) = (L::spread(&octants), sieve.least_spread(total));
            if spread.largest() >= least {
                let lanes = spread.reaching(L::splat(simd, least as i32)) & block.lanes_from(0);
                sieve.add(&octants, others, block, lanes);
            }
        }
        sieve.flush();
    }
    true
}

/// The gain of some rows that have no weights.
fn uniform_gain(pass: &Pass, rows: Mass) -> i32 {
    let gains = &pass.gains.of_row;
    gains[0] * rows.events as i32 + gains[gains.len() - 1] * rows.others as i32
}

/// Counts the cells of each split by itself.
#[inline(always)]
fn sum_by_bits<L: Lanes>(
    simd: L::Simd,
    space: &Space,
    (block, fixed): (&Block, &[Side]),
    pass: &Pass,
) -> [L; 8] {
    let (mut sums, mut sides) = ([[Default::default(); LANES]; 8], [&[0], fixed].concat());
    for lane in 1..=block.positions.len() {
        sides[0] = block.sides[lane];
        for (sums, cells) in sums.iter_mut().zip(space.cells(&sides).as_chunks::<2>().0) {
            let [outside, inside] = cells.map(|cell| uniform_gain(pass, cell));
            [sums[0], sums[lane]] = [inside + outside, inside - outside].map(Element::narrowed);
        }
    }
    let mut octants = [L::splat(simd, 0); 8];
    for (octant, sums) in octants.iter_mut().zip(&sums) {
        *octant = L::load(simd, sums);
    }
    octants
}

/// The covered rows, by their answers to the fixed splits.
#[derive(Default)]
struct Octants {
    /// Each octant's rows and their gains.
    rows: [Vec<(u32, i32)>; 8],
    totals: [i32; 8],
    of_row: Vec<u8>,
}

impl Octants {
    fn new(judge: &Judge<'_>, fixed: &[Side], covered: &Covered, pass: &Pass) -> Self {
        let space = judge.space;
        let mut octants =
            Self { of_row: vec![OMITTED; pass.gains.of_row.len()], ..Self::default() };
        for octant in 0..1 << fixed.len() {
            let mut bits = covered.bits.as_deref().unwrap_or(space.scope(0)).to_vec();
            for (variable, side) in fixed.iter().enumerate() {
                let side = side ^ (!octant as u32 >> variable & 1);
                bits.iter_mut().zip(space.rows_of(side)).for_each(|(bits, rows)| *bits &= rows);
            }
            let rows = &mut octants.rows[octant];
            rows.reserve_exact(space.training.count(&bits));
            ones(bits).for_each(|row| {
                rows.push((row, pass.gains.of_row[row as usize]));
                octants.of_row[row as usize] = octant as u8;
            });
            octants.totals[octant] = rows.iter().map(|&(_, gain)| gain).sum();
        }
        octants
    }

    #[inline(always)]
    fn sum_dense<L: Lanes>(&self, simd: L::Simd, block: &Block) -> [L; 8] {
        let members = &block.members[..];
        let mut octants = [L::splat(simd, 0); 8];
        for (octant, rows) in octants.iter_mut().zip(&self.rows) {
            // Two sums, so that each addition need not wait for the one before.
            let mut sums = [*octant; 2];
            let (pairs, rest) = rows.as_chunks::<2>();
            for pair in pairs {
                for (sum, &(row, gain)) in sums.iter_mut().zip(pair) {
                    *sum = *sum + L::signed(simd, members[row as usize], gain);
                }
            }
            for &(row, gain) in rest {
                sums[0] = sums[0] + L::signed(simd, members[row as usize], gain);
            }
            *octant = sums[0] + sums[1];
        }
        octants
    }

    /// Starts as if no row were in any split, and corrects for those that are.
    #[inline(always)]
    fn sum_sparse<L: Lanes>(
        &self,
        simd: L::Simd,
        block: &Block,
        exceptions: &[(u32, u32)],
        pass: &Pass,
    ) -> [L; 8] {
        let (lanes, zero) = (block.lanes_from(0), L::splat(simd, 0));
        let mut inside = [zero; OMITTED as usize + 1];
        for &(row, members) in exceptions {
            let sum = &mut inside[self.of_row[row as usize] as usize];
            *sum = sum
                .replace(members & lanes, *sum + L::splat(simd, pass.gains.of_row[row as usize]));
        }
        let mut octants = [zero; 8];
        for (index, octant) in octants.iter_mut().enumerate() {
            *octant = L::signed(simd, !lanes, self.totals[index]) + inside[index] + inside[index];
        }
        octants
    }
}
