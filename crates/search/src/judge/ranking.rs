//! The best rules of one size, one for each set of columns.

use std::cmp::Ordering;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::MAX_CONDITIONS;
use crate::objective::{Objective, Score};

/// Up to four numbers, ascending, padded with `u32::MAX`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub(crate) struct SmallSet([u32; MAX_CONDITIONS]);

impl SmallSet {
    /// Keeps repeats.
    #[inline]
    pub fn sorted(numbers: impl IntoIterator<Item = u32>) -> Self {
        let mut set = [u32::MAX; MAX_CONDITIONS];
        set.iter_mut().zip(numbers).for_each(|(slot, number)| *slot = number);
        for (a, b) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            (set[a], set[b]) = (set[a].min(set[b]), set[a].max(set[b]));
        }
        Self(set)
    }

    #[inline]
    pub fn padded(self) -> [u32; MAX_CONDITIONS] {
        self.0
    }

    #[inline]
    pub fn distinct(numbers: impl IntoIterator<Item = u32>) -> Self {
        let Self(set) = Self::sorted(numbers);
        let unless_repeated =
            |i: usize| if i > 0 && set[i] == set[i - 1] { u32::MAX } else { set[i] };
        Self::sorted((0..MAX_CONDITIONS).map(unless_repeated))
    }
}

impl std::ops::Deref for SmallSet {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        &self.0[..self.0.iter().filter(|&&number| number != u32::MAX).count()]
    }
}

/// A rule in which every condition earns its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Candidate {
    pub score: Score,
    pub columns: SmallSet,
    pub conditions: SmallSet,
    /// The formula over `conditions`, in their order.
    pub formula: usize,
}

impl Candidate {
    /// Among equal scores the least of these wins.
    pub fn tie_break(&self) -> (usize, SmallSet, usize) {
        (self.columns.len(), self.conditions, self.formula)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Ranking {
    pub objective: Objective,
    pub capacity: usize,
    /// In no order. The others hold places in this, which are cheaper to move.
    rules: Vec<Candidate>,
    best_first: Vec<u32>,
    by_columns: HashMap<SmallSet, u32>,
}

impl Ranking {
    pub fn new(
        objective: Objective,
        capacity: usize,
        from: impl IntoIterator<Item = Candidate>,
    ) -> Self {
        let (rules, best_first, by_columns) = Default::default();
        let mut ranking = Self { objective, capacity, rules, best_first, by_columns };
        from.into_iter().for_each(|candidate| ranking.offer(candidate));
        ranking
    }

    pub fn best_first(&self) -> Vec<Candidate> {
        self.best_first.iter().map(|&place| self.rules[place as usize]).collect()
    }

    fn ranked(&self, rank: usize) -> Option<&Candidate> {
        self.best_first.get(rank).map(|&place| &self.rules[place as usize])
    }

    /// The rule that any newcomer must beat; `None` while there is room.
    pub fn bar(&self) -> Option<&Candidate> {
        self.ranked(self.capacity - 1)
    }

    /// The rule that a newcomer with these columns must beat.
    pub fn bar_for(&self, columns: &SmallSet) -> Option<&Candidate> {
        self.by_columns.get(columns).map(|&place| &self.rules[place as usize]).or(self.bar())
    }

    /// The objective, as tight as the bar allows, and the bar's score.
    pub fn target(&self) -> (Objective, Option<f64>) {
        let bar = self.bar().map(|rule| rule.score);
        (self.objective.tightened(bar), bar.map(|score| score.value))
    }

    /// The score of the rule that is this share of the way down the list.
    pub fn score_at(&self, share: f64) -> Option<f64> {
        let rank = self.rules.len().checked_sub(1)? as f64 * share;
        self.ranked(rank as usize).map(|rule| rule.score.value)
    }

    pub fn is_long(&self) -> bool {
        const LONG: usize = 200;
        self.rules.len() >= LONG
    }

    pub fn would_take(&self, candidate: &Candidate) -> bool {
        self.bar_for(&candidate.columns).is_none_or(|bar| self.order(candidate, bar).is_lt())
    }

    pub fn offer(&mut self, candidate: Candidate) {
        if !self.would_take(&candidate) {
            return;
        }
        let (to, beaten) = (self.rank_of(&candidate), self.bar_for(&candidate.columns).copied());
        let from = beaten.map_or(self.rules.len(), |beaten| self.rank_of(&beaten));
        if let Some(beaten) = beaten {
            self.by_columns.remove(&beaten.columns);
        } else {
            self.best_first.push(self.rules.len() as u32);
            self.rules.push(candidate);
        }
        self.best_first[to..=from].rotate_right(1);
        self.rules[self.best_first[to] as usize] = candidate;
        self.by_columns.insert(candidate.columns, self.best_first[to]);
    }

    fn rank_of(&self, candidate: &Candidate) -> usize {
        let is_better = |&place: &u32| self.order(&self.rules[place as usize], candidate).is_lt();
        self.best_first.partition_point(is_better)
    }

    /// `Less` means that `a` is the better.
    fn order(&self, a: &Candidate, b: &Candidate) -> Ordering {
        self.objective.compare(&b.score, &a.score).then_with(|| a.tie_break().cmp(&b.tie_break()))
    }
}
