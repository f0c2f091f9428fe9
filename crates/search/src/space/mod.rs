//! Everything a search chooses from: conditions, and the distinct splits of the rows they make.
//!
//! Conditions that part the rows in the same way, in whichever column, share one split, so the
//! search meets it once. A *side* is a split with one of its two halves chosen as "yes".

mod conditions;
mod constraints;
mod cuts;
mod derive;
mod training;
mod weights;

use std::collections::HashMap;
use std::hash::BuildHasher;

use rayon::prelude::*;
use thumbrule_rules::Condition;
use thumbrule_table::Column;

use crate::objective::Mass;
use crate::space::conditions::{CodedTest, ColumnConditions, check_size};
use crate::space::constraints::Constraints;
use crate::{MAX_CONDITIONS, Missing, Problem, SearchError, SearchOptions};
pub use derive::best_derived;
pub(crate) use training::{Cells, Training, bitset, ones};

/// Twice a split's number, plus 1 for the rows outside its bitset.
pub(crate) type Side = u32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct CodedCondition {
    pub column: u32,
    pub side: Side,
    test: CodedTest,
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
    pub training: Training,
    /// By name, so that nothing depends on the table's order.
    pub columns: Vec<Column>,
    /// In canonical order: a condition's number breaks ties.
    pub conditions: Vec<CodedCondition>,
    pub splits: Vec<Split>,
    pub constraints: Constraints,
    min_coverage: f64,
    bits: Vec<u64>,
    scopes: Vec<Vec<u64>>,
    /// Condition numbers grouped by side, and where each side's group starts.
    by_side: (Vec<u32>, Vec<u32>),
}

impl Space {
    pub fn new(problem: &Problem<'_>, options: &SearchOptions) -> Result<Self, SearchError> {
        let training = Training::new(problem)?;
        let mut columns: Vec<Column> =
            problem.columns.iter().map(|&at| problem.table.columns()[at].clone()).collect();
        columns.par_sort_by(|a, b| a.name().cmp(b.name()));
        columns.dedup_by(|a, b| a.name() == b.name());
        check_size(&columns, training.len(), options)?;
        let mut space = Self {
            constraints: Constraints::new(problem.table, &columns, options)?,
            scopes: vec![bitset(training.len(), 0..training.len())],
            min_coverage: match options.missing {
                Missing::NotMet => 0.0,
                Missing::Omit { min_coverage } => min_coverage,
            },
            training,
            columns,
            conditions: Vec::new(),
            splits: Vec::new(),
            bits: Vec::new(),
            by_side: Default::default(),
        };
        if space.training.total.events > 0 && space.training.total.others > 0 {
            space.collect_conditions(options);
        }
        space.group_by_side();
        Ok(space)
    }

    fn collect_conditions(&mut self, options: &SearchOptions) {
        /// Columns are prepared a batch at a time, to keep their raw bitsets from piling up.
        const BATCH_BITS: usize = 1 << 22;
        let batch = (BATCH_BITS / self.training.len()).max(rayon::current_num_threads());
        let mut index = SplitIndex::default();
        for first in (0..self.columns.len()).step_by(batch) {
            let columns = &self.columns[first..self.columns.len().min(first + batch)];
            let prepare = |column| ColumnConditions::new(column, &self.training, options);
            let prepared: Vec<ColumnConditions> = columns.par_iter().map(prepare).collect();
            for (column, found) in (first as u32..).zip(prepared) {
                if !found.tests.is_empty() && self.constraints.affords(&[column]) {
                    self.add_column(column, found, options.missing, &mut index);
                }
            }
        }
    }

    fn add_column(
        &mut self,
        column: u32,
        mut found: ColumnConditions,
        missing: Missing,
        index: &mut SplitIndex,
    ) {
        let mut scope = 0;
        if missing != Missing::NotMet && found.known != self.scopes[0] {
            if !self.covers_enough(self.training.mass(&found.known)) {
                return;
            }
            scope = *index.scopes.entry(found.known.clone()).or_insert_with(|| {
                self.scopes.push(found.known);
                self.scopes.len() as u32 - 1
            });
        }
        let words = self.training.words();
        for (&test, bits) in found.tests.iter().zip(found.bits.chunks_exact_mut(words)) {
            let flipped = leave_out_first_row(bits, &self.scopes[scope as usize]);
            if bits.iter().all(|&word| word == 0) {
                continue;
            }
            let first_condition = self.conditions.len() as u32;
            let split = self.split_with(
                bits,
                Split { first_condition, column, shared: false, scope },
                index,
            );
            let side = 2 * split + u32::from(flipped);
            index.last_column.resize(2 * self.splits.len(), u32::MAX);
            if std::mem::replace(&mut index.last_column[side as usize], column) != column {
                self.splits[split as usize].shared |= self.splits[split as usize].column != column;
                self.conditions.push(CodedCondition { column, side, test });
            }
        }
    }

    /// The number of the split with these bits, which is `new` if there is none yet.
    fn split_with(&mut self, bits: &[u64], new: Split, index: &mut SplitIndex) -> u32 {
        let hash = index.hasher.hash_one((bits, new.scope));
        let same = |&(_, split): &(u64, u32)| {
            self.splits[split as usize].scope == new.scope && self.bits_of(split) == bits
        };
        if let Some(&(_, split)) = index.splits.find(hash, same) {
            return split;
        }
        let split = self.splits.len() as u32;
        index.splits.insert_unique(hash, (hash, split), |&(hash, _)| hash);
        self.splits.push(new);
        self.bits.extend(bits);
        split
    }

    fn group_by_side(&mut self) {
        let mut numbers: Vec<u32> = (0..self.conditions.len() as u32).collect();
        numbers.sort_by_key(|&number| self.conditions[number as usize].side);
        let mut starts = vec![0; 2 * self.splits.len() + 1];
        for condition in &self.conditions {
            starts[condition.side as usize + 1] += 1;
        }
        for side in 1..starts.len() {
            starts[side] += starts[side - 1];
        }
        self.by_side = (numbers, starts);
    }

    /// The numbers of the conditions met by exactly this side's rows, ascending.
    #[inline]
    pub fn conditions_of(&self, side: Side) -> &[u32] {
        let (numbers, starts) = &self.by_side;
        &numbers[starts[side as usize] as usize..starts[side as usize + 1] as usize]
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

    pub fn condition(&self, number: u32) -> Condition {
        let CodedCondition { column, test, .. } = self.conditions[number as usize];
        let column = &self.columns[column as usize];
        Condition { column: column.name().to_owned(), test: test.decode(column) }
    }
}

/// What has been seen while conditions are collected.
#[derive(Default)]
struct SplitIndex {
    hasher: hashbrown::DefaultHashBuilder,
    splits: hashbrown::HashTable<(u64, u32)>,
    scopes: HashMap<Vec<u64>, u32>,
    /// For each side, the last column that had a condition for it.
    last_column: Vec<u32>,
}

/// Gives a set and its complement one form. Returns whether `bits` was complemented.
fn leave_out_first_row(bits: &mut [u64], scope: &[u64]) -> bool {
    let first = scope.iter().zip(&*bits).find(|&(&scope, _)| scope != 0);
    let flipped = first.is_some_and(|(scope, bits)| bits >> scope.trailing_zeros() & 1 == 1);
    if flipped {
        bits.iter_mut().zip(scope).for_each(|(bits, scope)| *bits ^= scope);
    }
    flipped
}
