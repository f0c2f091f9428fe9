//! The bound: given a tile of subsets, a gain for each row and a threshold, it hands over the
//! subsets whose positive cells add up to the threshold. It knows no metric, formula or ranking.

mod axis;
mod blocks;
mod histogram;
mod instructions;
mod lanes;
mod layout;
mod sweep;

use crate::objective::Mass;
use crate::space::{Names, Side};
pub(crate) use axis::Axis;
pub(crate) use blocks::{Block, sort_into_runs};
pub use instructions::InstructionSet;
pub(crate) use lanes::{LANES, Lanes, Narrow, Wide};
pub(crate) use layout::Layout;
pub(crate) use sweep::{Tile, sweep};

/// What flagging a row gains.
pub(crate) struct Gains {
    /// The gain of an event and the loss of another row, for each unit of weight.
    pub gain: f64,
    pub loss: f64,
    /// Each row's gain, rounded up so that sums of them stay upper bounds.
    pub of_row: Vec<i32>,
}

impl Gains {
    /// The most that a rule can gain when rows join and leave one of its splits. A rule is
    /// monotone in the split or in its opposite, so at best it takes up the events that move one
    /// way and drops the other rows that move the other way.
    #[inline]
    fn drift(&self, joining: Mass, leaving: Mass) -> i64 {
        let swing = |found: Mass, dropped: Mass| {
            self.gain * found.events as i64 as f64 + self.loss * dropped.others as i64 as f64
        };
        swing(joining, leaving).max(swing(leaving, joining)) as i64 + 1
    }
}

/// Takes the subsets that pass. They come as they are found, since one tile can hold millions.
pub(crate) trait Survivors<L: Lanes> {
    /// The gain that a subset must be able to reach. It may rise at any time.
    fn threshold(&self) -> i64;

    /// Whether no subset of `sides`, one of `next` and one of `block` is wanted, whatever its gain.
    fn declines(&self, sides: [Side; 2], next: &[Names], block: &Block) -> bool;

    /// Takes the subsets made of `others` and the split of each of `lanes`. Bit `v` of an
    /// octant's number is the answer to `others[v]`.
    fn add(&mut self, octants: &[L; 8], others: [Side; 3], block: &Block, lanes: u32);

    /// The least [`Lanes::spread`] of a subset that passes. Its positive cells, which no formula
    /// can beat, sum to half of the spread and the `total` of all gains together.
    #[inline(always)]
    fn least_spread(&self, total: i64) -> i64 {
        (2 * self.threshold() - total).max(0)
    }
}
