//! Everything a search chooses from: conditions, and the distinct splits of the rows they make.
//!
//! Conditions that part the rows in the same way, in whichever column, share one split, so the
//! search meets it once. A *side* is a split with one of its two halves chosen as "yes".

mod build;
mod constraints;
pub mod cuts;
mod levels;
mod offer;
mod order;
mod training;
mod weights;

use std::sync::Arc;

use thumbrule_rules::{Condition, Derived, Test};
use thumbrule_table::Column;

use crate::MAX_CONDITIONS;
use crate::objective::Mass;
pub(crate) use build::Part;
pub(crate) use constraints::Constraints;
pub(crate) use offer::{CLEAR_LINK, Offer, Offering};
pub(crate) use training::{Cells, Training, bitset, ones};

/// Twice a split's number, plus 1 for the rows outside its bitset.
pub(crate) type Side = u32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct CodedCondition {
    pub column: u32,
    pub side: Side,
    /// Its place among the conditions of its column's [`Offer`].
    pub offered: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    pub first_condition: u32,
    /// The column of that condition.
    pub column: u32,
    /// Whether another column makes it too.
    pub shared: bool,
    /// Which rows it is scored on: 0 for all, else one pattern of blanks that are omitted.
    pub scope: u32,
}

/// What a split tells about the tie-break of any rule that uses it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Names {
    /// `u32::MAX` if it has a choice of columns.
    pub column: u32,
    pub first_condition: u32,
}

impl Names {
    /// Stands for whichever of `choices` is best for a tie.
    pub fn any_of(choices: &[Self]) -> Self {
        let first = choices.iter().map(|names| names.first_condition).min();
        Self { column: u32::MAX, first_condition: first.unwrap_or(0) }
    }

    #[inline]
    pub fn of(space: &Space, side: Side) -> Self {
        let split = space.split_of(side);
        let column = if split.shared { u32::MAX } else { split.column };
        Self { column, first_condition: split.first_condition }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Space {
    pub training: Arc<Training>,
    /// By name, so that nothing depends on the table's order.
    pub columns: Vec<Column>,
    /// In canonical order: a condition's number breaks ties.
    pub conditions: Vec<CodedCondition>,
    /// The test of each condition.
    tests: Vec<Test>,
    /// The definitions of the columns that are not the table's own.
    pub derived: Vec<Derived>,
    /// For each column, the number of its levels.
    levels: Vec<usize>,
    /// Whether any set of levels counts as one condition.
    has_sets: bool,
    pub splits: Vec<Split>,
    pub constraints: Constraints,
    min_coverage: f64,
    bits: Vec<u64>,
    scopes: Vec<Vec<u64>>,
    /// Condition numbers grouped by side, and where each side's group starts.
    by_side: (Vec<u32>, Vec<u32>),
}

impl Space {
    /// The numbers of the conditions met by exactly this side's rows, ascending.
    #[inline]
    pub fn conditions_of(&self, side: Side) -> &[u32] {
        let (numbers, starts) = &self.by_side;
        &numbers[starts[side as usize] as usize..starts[side as usize + 1] as usize]
    }

    #[inline]
    pub fn is_offered(&self, side: Side) -> bool {
        let starts = &self.by_side.1;
        starts[side as usize] != starts[side as usize + 1]
    }

    /// The columns that make a split, with repeats.
    pub fn columns_of(&self, split: u32) -> impl Iterator<Item = u32> {
        let numbers = self.conditions_of(2 * split).iter().chain(self.conditions_of(2 * split + 1));
        numbers.map(|&number| self.conditions[number as usize].column)
    }

    #[inline]
    pub fn split_of(&self, side: Side) -> &Split {
        &self.splits[side as usize / 2]
    }

    #[inline]
    pub fn bits_of(&self, split: u32) -> &[u64] {
        let words = self.training.words();
        &self.bits[split as usize * words..][..words]
    }

    /// Every set of rows that a split is scored on, from that of all rows.
    pub fn scopes(&self) -> impl Iterator<Item = &[u64]> {
        self.scopes.iter().map(Vec::as_slice)
    }

    pub fn scope(&self, scope: u32) -> &[u64] {
        &self.scopes[scope as usize]
    }

    /// The side of a split that has fewer rows, and how many.
    pub fn smaller_side(&self, split: u32) -> (Side, usize) {
        let (bits, scope) = (self.bits_of(split), self.scope(self.splits[split as usize].scope));
        let (inside, outside) = (self.training.count(bits), self.training.distance(bits, scope));
        (2 * split + u32::from(outside < inside), inside.min(outside))
    }

    /// The bitset of a side's rows.
    pub fn rows_of(&self, side: Side) -> impl Iterator<Item = u64> + Clone {
        let flip = if side % 2 == 1 { u64::MAX } else { 0 };
        let scope = self.scope(self.split_of(side).scope);
        self.bits_of(side / 2).iter().zip(scope).map(move |(bits, scope)| bits ^ (scope & flip))
    }

    /// Whether the row at `place` is on this side; `None` if it is omitted.
    #[inline]
    pub fn answer(&self, side: Side, place: usize) -> Option<bool> {
        let has = |bits: &[u64]| bits[place / 64] >> (place % 64) & 1 == 1;
        has(self.scope(self.split_of(side).scope))
            .then(|| has(self.bits_of(side / 2)) ^ (side % 2 == 1))
    }

    /// The rows that a rule over `sides` is scored on, by their answers.
    pub fn cells(&self, sides: &[Side]) -> Cells {
        let mut bits: [&[u64]; MAX_CONDITIONS] = Default::default();
        let mut scopes = bits;
        let mut flips = 0;
        for (variable, &side) in sides.iter().enumerate() {
            bits[variable] = self.bits_of(side / 2);
            scopes[variable] = self.scope(self.split_of(side).scope);
            flips |= (side as usize % 2) << variable;
        }
        let omitting = if self.omits_rows() { sides.len() } else { 0 };
        let cells = self.training.cells(&bits[..sides.len()], &scopes[..omitting]);
        std::array::from_fn(|cell| cells[cell ^ flips])
    }

    pub fn omits_rows(&self) -> bool {
        self.scopes.len() > 1
    }

    pub fn covers_enough(&self, covered: Mass) -> bool {
        covered.total() > 0 && self.coverage(covered) >= self.min_coverage
    }

    pub fn coverage(&self, covered: Mass) -> f64 {
        covered.total() as f64 / self.training.total.total() as f64
    }

    /// Whether two sides, joined by `or` or else by `and`, can be said as one condition.
    pub fn are_one(&self, sides: [Side; 2], by_or: bool) -> bool {
        let [left, right] = sides.map(|side| self.conditions_of(side));
        let column_of = |number: u32| self.conditions[number as usize].column;
        left.iter().any(|&a| {
            right.binary_search_by_key(&column_of(a), |&b| column_of(b)).is_ok_and(|at| {
                let tests = [a, right[at]].map(|number| &self.tests[number as usize]);
                match (tests, joined_levels(tests, by_or)) {
                    (_, Some((named, _))) => {
                        let levels = self.levels[column_of(a) as usize];
                        self.has_sets || named.len() <= 1 || named.len() + 1 >= levels
                    }
                    // Every known value.
                    (
                        [Test::Above(low), Test::AtMost(high)]
                        | [Test::AtMost(high), Test::Above(low)],
                        _,
                    ) => by_or && low <= high,
                    _ => false,
                }
            })
        })
    }

    pub fn condition(&self, number: u32) -> Condition {
        let column = self.columns[self.conditions[number as usize].column as usize].name();
        Condition { column: column.to_owned(), test: self.tests[number as usize].clone() }
    }
}

/// Two tests of levels as one: the levels that it names, and whether they are those that meet it.
pub(crate) fn joined_levels(tests: [&Test; 2], by_or: bool) -> Option<(Vec<String>, bool)> {
    let joined = |label: &str| {
        let [a, b] = tests.map(|test| test.met_by_label(Some(label)));
        if by_or { a || b } else { a && b }
    };
    let mut named = tests.map(Test::levels).concat();
    let others_meet = joined(&(named.concat() + "?"));
    named.sort_unstable();
    named.dedup();
    named.retain(|level| joined(level) != others_meet);
    tests.iter().all(|test| !test.levels().is_empty()).then_some((named, !others_meet))
}
