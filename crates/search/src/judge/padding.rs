//! Finds the rules that say what a shorter one does, as `at least 2 of (x > 3, x <= 3, y > 1)`.

use crate::space::{Cells, Side, Space, ones};

/// Whether the formula with this truth `table` answers every training row as a rule does that
/// lacks one of its conditions, or has two of them as one.
pub(super) fn is_padded(space: &Space, sides: &[Side], cells: &Cells, table: u16) -> bool {
    let occupied: u64 = (0..).zip(cells).map(|(at, cell)| u64::from(cell.total() > 0) << at).sum();
    let [yes, no] = [table, !table].map(|table| occupied & u64::from(table));
    // Every monotone function of three conditions is a rule. One fits unless some row that gets a
    // no meets all that a row with a yes does.
    let fits = |shorten: &dyn Fn(u32) -> u32| {
        ones([yes]).all(|yes| ones([no]).all(|no| shorten(yes) & !shorten(no) != 0))
    };
    (0..sides.len()).any(|a| {
        let merges = |b: usize, by_or: bool| {
            let both = 1 << a | 1 << b;
            let holds = |cell: u32| if by_or { cell & both != 0 } else { cell & both == both };
            space.are_one([sides[a], sides[b]], by_or)
                && fits(&|cell| cell & !both | u32::from(holds(cell)) << a)
        };
        fits(&|cell| cell & !(1 << a)) || (0..a).any(|b| merges(b, true) || merges(b, false))
    })
}
