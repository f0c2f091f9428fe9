//! Conditions as the rows that they get wrong, eight side by side.

use std::cmp::Reverse;
use std::ops::Range;

use fearless_simd::{prelude::*, u64x8};

use super::frames::Fate;
use crate::space::{Side, Space, Training, ones};

pub(super) const WIDTH: usize = 8;

/// Missed events, and false alarms.
pub(super) type Mistakes = [u64; 2];

/// Whose right answers a list is sorted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Events,
    Others,
    Both,
}

impl Key {
    pub const ALL: [Self; 3] = [Self::Events, Self::Others, Self::Both];

    /// What a row of each class counts for. With both, each class counts the same.
    pub fn weights(self, training: &Training) -> [u64; 2] {
        let [events, others] = class_sizes(training);
        match self {
            Self::Events => [1, 0],
            Self::Others => [0, 1],
            Self::Both => [others, events],
        }
    }
}

pub(super) fn class_sizes(training: &Training) -> [u64; 2] {
    [training.events, training.len() - training.events].map(|rows| rows as u64)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub side: Side,
    /// Its right answers, by the list's key.
    pub right: u64,
}

/// Sides, the most often right first.
#[derive(Clone, Debug, Default)]
pub(super) struct Errors {
    pub entries: Vec<Entry>,
    /// Each class has words of its own: those of the events, and all.
    pub event_words: usize,
    pub words: usize,
    /// For each eight entries, each of their words.
    bits: Vec<[u64; WIDTH]>,
}

impl Errors {
    /// Every side that has a condition, once for each key.
    pub fn sorted(space: &Space) -> Vec<Self> {
        let training = &space.training;
        let (sizes, everyone) = (class_sizes(training), Self::everyone(training));
        let event_words = training.events.div_ceil(64);
        let mut all = Self { event_words, words: everyone.len(), ..Self::default() };
        let (mut rows, mut mistakes) = (Vec::new(), Vec::new());
        for side in (0..2 * space.splits.len() as u32).filter(|&side| space.is_offered(side)) {
            rows.clear();
            rows.extend(space.rows_of(side).chain([0]));
            let (skipped, shift) = (training.events / 64, training.events % 64);
            let joined =
                |two: &[u64]| ((u128::from(two[1]) << 64 | u128::from(two[0])) >> shift) as u64;
            let missed = rows[..event_words].iter().map(|word| !word);
            let wrong = missed.chain(rows[skipped..].windows(2).map(joined));
            all.push(Entry { side, right: 0 }, wrong.zip(&everyone).map(|(a, b)| a & b));
            mistakes.push(all.count(all.wrong(mistakes.len())));
        }
        let by = |key: Key| {
            let right = |at: usize| {
                weigh(key.weights(training), [0, 1].map(|c| sizes[c] - mistakes[at][c]))
            };
            let mut order = Vec::from_iter((0..mistakes.len()).map(|at| (Reverse(right(at)), at)));
            order.sort_by_key(|&(right, _)| right);
            let mut list = all.emptied();
            for (Reverse(right), at) in order {
                list.push(Entry { right, ..all.entries[at] }, all.wrong(at));
            }
            list
        };
        Key::ALL.map(by).into()
    }

    /// The words that hold every row.
    pub fn everyone(training: &Training) -> Vec<u64> {
        let words = |rows: u64| {
            (0..rows).step_by(64).map(move |first| u64::MAX >> (64 - (rows - first).min(64)))
        };
        class_sizes(training).into_iter().flat_map(words).collect()
    }

    pub fn emptied(&self) -> Self {
        Self { entries: Vec::new(), bits: Vec::new(), ..*self }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.bits.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry, wrong: impl Iterator<Item = u64>) {
        let (chunk, lane) = (self.entries.len() / WIDTH, self.entries.len() % WIDTH);
        if lane == 0 {
            self.bits.resize((chunk + 1) * self.words, [0; WIDTH]);
        }
        for (words, wrong) in self.bits[chunk * self.words..].iter_mut().zip(wrong) {
            words[lane] = wrong;
        }
        self.entries.push(entry);
    }

    /// The rows that one entry gets wrong.
    #[inline(always)]
    pub fn wrong(&self, at: usize) -> impl Iterator<Item = u64> + Clone {
        self.bits[at / WIDTH * self.words..][..self.words]
            .iter()
            .map(move |words| words[at % WIDTH])
    }

    /// The rows of each class among `words`.
    #[inline(always)]
    pub fn count(&self, words: impl Iterator<Item = u64>) -> Mistakes {
        let (mut events, mut all) = (0, 0);
        for (at, word) in words.enumerate() {
            all += u64::from(word.count_ones());
            events = if at < self.event_words { all } else { events };
        }
        [events, all - events]
    }

    /// Writes to `rows` those that have `fate` once the `chosen` entries are, and counts them.
    #[inline(always)]
    pub fn rows_with(
        &self,
        fate: Fate,
        (fates, chosen): (&[[Fate; 4]; 2], &[usize]),
        everyone: &[u64],
        rows: &mut [u64],
    ) -> Mistakes {
        let wrong = |nth: usize| self.wrong(chosen.get(nth).copied().unwrap_or(0));
        let mut words = rows.iter_mut().zip(everyone).zip(wrong(0).zip(wrong(1)));
        let mut counts = [0; 2];
        for (class, length) in [self.event_words, self.words].into_iter().enumerate() {
            let has = |wrong: usize| if fates[class][wrong] == fate { u64::MAX } else { 0 };
            let (neither, first, second, both) = (has(0), has(1), has(2), has(3));
            for ((rows, everyone), (a, b)) in words.by_ref().take(length) {
                *rows = everyone & (!b & (!a & neither | a & first) | b & (!a & second | a & both));
                counts[class] += u64::from(rows.count_ones());
            }
        }
        counts
    }

    /// How many entries are at least this often right.
    #[inline(always)]
    pub fn reaching(&self, right: u64) -> usize {
        self.entries.partition_point(|entry| entry.right >= right)
    }

    /// Adds to `found` the entries in `range` that make at most `most` mistakes on `rows`.
    #[inline(always)]
    pub fn scan<S: Simd>(
        &self,
        simd: S,
        range: Range<usize>,
        (rows, most): (&[u64], Mistakes),
        found: &mut Vec<u32>,
    ) {
        let (events, others) = rows.split_at(self.event_words);
        let (most_missed, most_alarms) = (u64x8::splat(simd, most[0]), u64x8::splat(simd, most[1]));
        let mut first = range.start / WIDTH * WIDTH;
        let mut left = &self.bits[first / WIDTH * self.words..];
        while first < range.end {
            let (of_events, of_others);
            (of_events, left) = left.split_at(events.len());
            (of_others, left) = left.split_at(others.len());
            let few = mistakes(simd, of_events, events).simd_le(most_missed)
                & mistakes(simd, of_others, others).simd_le(most_alarms);
            if few.any_true() {
                let places = ones([few.to_bitmask()]).map(|lane| first as u32 + lane);
                places.filter(|&at| range.contains(&(at as usize))).for_each(|at| found.push(at));
            }
            first += WIDTH;
        }
    }
}

#[inline(always)]
fn mistakes<S: Simd>(simd: S, wrong: &[[u64; WIDTH]], rows: &[u64]) -> u64x8<S> {
    let mut sum = (u64x8::from_slice(simd, &wrong[0]) & rows[0]).count_ones();
    for (wrong, &rows) in wrong[1..].iter().zip(&rows[1..]) {
        sum += (u64x8::from_slice(simd, wrong) & rows).count_ones();
    }
    sum
}

#[inline(always)]
pub(super) fn weigh(weights: [u64; 2], rows: [u64; 2]) -> u64 {
    weights[0] * rows[0] + weights[1] * rows[1]
}
