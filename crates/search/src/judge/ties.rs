//! On separable data most subsets hold a perfect rule. Once the bar is perfect too, only names can
//! beat it, and those rule a subset out before any of its formulas is tried.

use crate::judge::{Candidate, Judge, SmallSet};
use crate::space::{Names, Side};

/// A bar that can only be tied.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PerfectBar {
    columns: u32,
    first_condition: u32,
}

impl PerfectBar {
    pub fn new(judge: &Judge<'_>, bar: &Candidate) -> Option<Self> {
        // Where blanks are omitted, fewer rows can give a higher net benefit.
        (judge.objective.is_unbeatable(&bar.score) && !judge.space.omits_rows())
            .then(|| Self { columns: bar.columns.len() as u32, first_condition: bar.conditions[0] })
    }

    /// Bit `n` says whether a rule over `fixed` and `choices[n]` might win the tie.
    #[inline(always)]
    pub fn contenders(&self, fixed: &[Names], choices: &[Names]) -> u32 {
        let known = SmallSet::distinct(fixed.iter().map(|names| names.column));
        let first = fixed.iter().map(|names| names.first_condition).min().unwrap_or(u32::MAX);
        let (count, known) = (known.len() as u32, known.padded());
        let mut contenders = 0;
        for (index, choice) in choices.iter().enumerate().filter(|_| count <= self.columns) {
            // The padding makes a split with a choice of columns count as known.
            let is_new = known.iter().fold(true, |new, &column| new & (column != choice.column));
            let comes_later = first.min(choice.first_condition) > self.first_condition;
            let loses = count + u32::from(is_new) + u32::from(comes_later) > self.columns;
            contenders |= u32::from(!loses) << index;
        }
        contenders
    }

    /// As [`Self::contenders`], with all four conditions of `sides` compared.
    pub fn beats(judge: &Judge<'_>, bar: &Candidate, sides: &[Side]) -> bool {
        let space = judge.space;
        let first = SmallSet::sorted(sides.iter().map(|&side| space.conditions_of(side)[0]));
        let columns = SmallSet::distinct(sides.iter().map(|&side| Names::of(space, side).column));
        Self::new(judge, bar).is_some() && (columns.len(), first, 0) > bar.tie_break()
    }
}
