//! The step of the quick search: try every split as the last condition beside a few fixed ones.

use super::blocks::Block;
use super::judge::Judge;
use super::lanes::Lanes;
use super::pass::{Covered, Pass};
use super::sample::ones;
use super::sieve::Sieve;
use super::space::Side;

#[inline(always)]
pub(super) fn probe<L: Lanes>(
    simd: L::Simd,
    judge: &Judge<'_>,
    blocks: &[Block],
    fixed: &[Side],
    pass: &Pass,
) {
    let others = std::array::from_fn(|variable| fixed.get(variable).copied().unwrap_or(0));
    for run in blocks.chunk_by(|a, b| a.scope == b.scope) {
        let scopes = fixed.iter().map(|&side| judge.space.split_of(side).scope);
        let Some(covered) = Covered::by(judge, scopes.chain([run[0].scope])) else { continue };
        let octant_rows = rows_by_answers(judge, fixed, &covered, pass);
        let total = octant_rows.iter().flatten().map(|&(_, gain)| i64::from(gain)).sum();
        let mut sieve = Sieve::<L>::new(simd, judge, pass, covered.tally, total);
        for block in run {
            let mut octants = [L::splat(simd, 0); 8];
            for (octant, rows) in octants.iter_mut().zip(&octant_rows) {
                *octant = sum_gains(simd, block, rows);
            }
            let (spread, least) = (L::spread(&octants), sieve.least_spread());
            if spread.largest() >= least {
                let lanes = spread.reaching(least as i32) & block.lanes_from(0);
                sieve.add(&octants, others, block, lanes);
            }
        }
        sieve.flush();
    }
}

/// The covered rows and their gains, for each pattern of answers to `fixed`.
fn rows_by_answers(
    judge: &Judge<'_>,
    fixed: &[Side],
    covered: &Covered,
    pass: &Pass,
) -> Vec<Vec<(u32, i32)>> {
    let space = judge.space;
    let rows_with = |answers: u32| {
        let mut bits = covered.bits.as_deref().unwrap_or(space.scope(0)).to_vec();
        for (variable, side) in fixed.iter().enumerate() {
            let side = side ^ (!answers >> variable & 1);
            bits.iter_mut().zip(space.rows_of(side)).for_each(|(bits, rows)| *bits &= rows);
        }
        let mut rows = Vec::with_capacity(bits.iter().map(|w| w.count_ones() as usize).sum());
        ones(bits).for_each(|row| rows.push((row, pass.gains[row as usize])));
        rows
    };
    (0..1 << fixed.len()).map(rows_with).collect()
}

#[inline(always)]
fn sum_gains<L: Lanes>(simd: L::Simd, block: &Block, rows: &[(u32, i32)]) -> L {
    let members = &block.members[..];
    // Two sums, so that each addition need not wait for the one before.
    let mut sums = [L::splat(simd, 0); 2];
    let (pairs, rest) = rows.as_chunks::<2>();
    for pair in pairs {
        for (sum, &(row, gain)) in sums.iter_mut().zip(pair) {
            *sum = *sum + L::signed(simd, members[row as usize], gain);
        }
    }
    for &(row, gain) in rest {
        sums[0] = sums[0] + L::signed(simd, members[row as usize], gain);
    }
    sums[0] + sums[1]
}
