//! The bound: given a tile of subsets, a gain for each row and a threshold, it hands over the
//! subsets whose positive cells add up to the threshold. It knows no metric, formula or ranking.

mod axis;
mod blocks;
mod gains;
mod instructions;
mod lanes;
mod layout;
mod sweep;
mod words;

use crate::space::{Names, Side};
pub(crate) use axis::Axis;
pub(crate) use blocks::{Block, sort_into_runs};
pub(crate) use gains::Gains;
pub use instructions::InstructionSet;
pub(crate) use lanes::{Element, LANES, Lanes, Narrow, Wide};
pub(crate) use layout::Layout;
pub(crate) use sweep::{Prices, Sweep, Tile};

/// Takes the subsets that pass. They come as they are found, since one tile can hold millions.
pub(crate) trait Survivors<L: Lanes> {
    /// The gain that a subset must be able to reach. It may rise at any time.
    fn threshold(&self) -> i64;

    /// Whether [`Self::declines`] can be true at present.
    fn is_choosy(&self) -> bool;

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
