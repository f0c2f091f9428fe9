//! Gathers the offers of the columns into one space.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use thumbrule_rules::Test;

use super::{CodedCondition, Constraints, Offer, Space, Split, Training, bitset};
use crate::{Missing, SearchOptions};

/// Which of an offer's conditions a space takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Sensible,
    Contrary,
    All,
}

impl Space {
    /// One column for each of `offers`, in that order.
    pub fn new(
        training: &Arc<Training>,
        offers: &[(&Offer, Part)],
        constraints: Constraints,
        options: &SearchOptions,
    ) -> Self {
        let mut space = Self {
            constraints,
            scopes: vec![bitset(training.len(), 0..training.len())],
            min_coverage: match options.missing {
                Missing::NotMet => 0.0,
                Missing::Omit { min_coverage } => min_coverage,
            },
            training: training.clone(),
            columns: offers.iter().map(|(offer, _)| offer.column.clone()).collect(),
            derived: offers.iter().filter_map(|(offer, _)| offer.derived.clone()).collect(),
            levels: offers.iter().map(|(offer, _)| offer.levels).collect(),
            has_sets: !options.plain,
            conditions: Vec::new(),
            tests: Vec::new(),
            splits: Vec::new(),
            bits: Vec::new(),
            by_side: Default::default(),
        };
        let mut index = SplitIndex::default();
        let has_both_classes = training.total.events > 0 && training.total.others > 0;
        for (column, &(offer, part)) in (0..).zip(offers).filter(|_| has_both_classes) {
            if !offer.conditions.is_empty() && space.constraints.affords(&[column]) {
                space.add_column(column, (offer, part), options.missing, &mut index);
            }
        }
        if space.constraints.is_free() {
            space.drop_needless_negations();
        }
        space.group_by_side();
        space
    }

    /// The same space, in which two conditions on levels may do the work of a set.
    pub fn without_sets(self) -> Self {
        Self { has_sets: false, ..self }
    }

    fn add_column(
        &mut self,
        column: u32,
        (offer, part): (&Offer, Part),
        missing: Missing,
        index: &mut SplitIndex,
    ) {
        let mut scope = 0;
        if missing != Missing::NotMet && offer.known != self.scopes[0] {
            if !self.covers_enough(self.training.mass(&offer.known)) {
                return;
            }
            scope = *index.scopes.entry(offer.known.clone()).or_insert_with(|| {
                self.scopes.push(offer.known.clone());
                self.scopes.len() as u32 - 1
            });
        }
        let mut bits = self.training.nobody.clone();
        for (at, condition) in offer.conditions.iter().enumerate() {
            bits.copy_from_slice(offer.rows_of(at));
            let flipped = leave_out_first_row(&mut bits, &self.scopes[scope as usize]);
            let is_taken = part == Part::All || condition.is_contrary == (part == Part::Contrary);
            if !is_taken || bits.iter().all(|&word| word == 0) {
                continue;
            }
            let side = 2 * self.split_with(&bits, scope, index) + u32::from(flipped);
            index.last_column.resize(2 * self.splits.len(), u32::MAX);
            if std::mem::replace(&mut index.last_column[side as usize], column) != column {
                self.conditions.push(CodedCondition { column, side, offered: at as u32 });
                self.tests.push(condition.test.clone());
            }
        }
    }

    /// The number of the split with these bits, which is added if it is new.
    fn split_with(&mut self, bits: &[u64], scope: u32, index: &mut SplitIndex) -> u32 {
        let hash = index.hasher.hash_one((bits, scope));
        let same = |&(_, split): &(u64, u32)| {
            self.splits[split as usize].scope == scope && self.bits_of(split) == bits
        };
        if let Some(&(_, split)) = index.splits.find(hash, same) {
            return split;
        }
        let split = self.splits.len() as u32;
        index.splits.insert_unique(hash, (hash, split), |&(hash, _)| hash);
        self.splits.push(Split { first_condition: u32::MAX, column: 0, shared: false, scope });
        self.bits.extend(bits);
        split
    }

    /// Of `male = 0` and `female = 1`, only the second is kept.
    fn drop_needless_negations(&mut self) {
        let affirms = |test: &Test| {
            let denies =
                |level: &str| ["0", "no", "false"].iter().any(|no| level.eq_ignore_ascii_case(no));
            matches!(test, Test::Is(level) | Test::Equals(level) if !denies(level))
        };
        let mut is_affirmed = vec![false; 2 * self.splits.len()];
        for (condition, test) in self.conditions.iter().zip(&self.tests) {
            is_affirmed[condition.side as usize] |= affirms(test);
        }
        let all =
            std::mem::take(&mut self.conditions).into_iter().zip(std::mem::take(&mut self.tests));
        let is_needed = |(condition, test): &(CodedCondition, Test)| {
            !is_affirmed[condition.side as usize] || test.levels().is_empty() || affirms(test)
        };
        (self.conditions, self.tests) = all.filter(is_needed).unzip();
    }

    fn group_by_side(&mut self) {
        let mut numbers: Vec<u32> = (0..self.conditions.len() as u32).collect();
        numbers.sort_by_key(|&number| self.conditions[number as usize].side);
        let mut starts = vec![0; 2 * self.splits.len() + 1];
        for (number, &CodedCondition { column, side, .. }) in (0..).zip(&self.conditions) {
            starts[side as usize + 1] += 1;
            let split = &mut self.splits[side as usize / 2];
            if split.first_condition == u32::MAX {
                (split.first_condition, split.column) = (number, column);
            }
            split.shared |= split.column != column;
        }
        for side in 1..starts.len() {
            starts[side] += starts[side - 1];
        }
        self.by_side = (numbers, starts);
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
