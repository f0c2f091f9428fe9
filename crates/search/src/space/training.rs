//! The training rows, and sets of them as bits.

use fearless_simd::{Level, dispatch, prelude::*, u64x8};
use thumbrule_table::message;

use super::weights::{rows_per_unit, whole_units};
use crate::objective::Mass;
use crate::{MAX_CONDITIONS, Problem, SearchError};

/// Bitsets are padded to whole vectors of this many words.
const CHUNK: usize = 8;

/// The rows of each pattern of answers to four splits.
pub(crate) type Cells = [Mass; 1 << MAX_CONDITIONS];

/// The training rows with the events first. A row's place here is its bit in every bitset.
#[derive(Clone, Debug)]
pub(crate) struct Training {
    /// Each place's row in the table.
    pub rows: Vec<u32>,
    /// How many places hold events.
    pub events: usize,
    /// Whole units, so that sums do not depend on their order. `None` when all are equal.
    pub weights: Option<Vec<u64>>,
    /// The user's weight of one unit.
    pub unit: f64,
    /// Where units are not exact: the weights as given, lightest first, and their places.
    pub unrounded: Vec<(f64, usize)>,
    rows_per_unit: f64,
    pub total: Mass,
    pub level: Level,
    /// The empty bitset.
    pub nobody: Vec<u64>,
    /// The bitsets of the events and of the other rows.
    classes: [Vec<u64>; 2],
}

impl Training {
    pub fn new(problem: &Problem<'_>) -> Result<Self, SearchError> {
        let weight = |row: u32| problem.weights.map_or(1.0, |weights| weights[row as usize]);
        if let Some(&row) = problem.rows.iter().find(|&&row| !(0.0..1e100).contains(&weight(row))) {
            let (row, weight) = (row + 1, thumbrule_table::format_number(weight(row)));
            return Err(SearchError(message!(
                "row {row} has the weight {weight}; a weight must be from 0 to 1e100"
            )));
        }
        let counted = problem.rows.iter().filter(|&&row| weight(row) > 0.0);
        let (mut rows, others): (Vec<u32>, Vec<u32>) =
            counted.partition(|&&row| problem.events[row as usize]);
        let events = rows.len();
        rows.extend(others);
        let given =
            problem.weights.map(|_| rows.iter().map(|&row| weight(row)).collect::<Vec<_>>());
        let (weights, unit, rounded) = match &given {
            Some(given) if !given.is_empty() => whole_units(given),
            _ => (None, 1.0, false),
        };
        let mut unrounded: Vec<_> =
            given.filter(|_| rounded).into_iter().flatten().zip(0..).collect();
        unrounded.sort_unstable_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0));
        let classes = [0..events, events..rows.len()].map(|class| bitset(rows.len(), class));
        let (total, nobody) = (Mass::default(), bitset(rows.len(), []));
        let mut training = Self {
            rows_per_unit: weights.as_deref().map_or(1.0, rows_per_unit),
            rows,
            events,
            weights,
            unit,
            unrounded,
            total,
            level: Level::new(),
            nobody,
            classes,
        };
        training.total = (0..training.len()).map(|place| training.mass_of(place)).sum();
        Ok(training)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The length of every bitset.
    pub fn words(&self) -> usize {
        self.classes[0].len()
    }

    #[inline]
    pub fn weight(&self, place: usize) -> u64 {
        self.weights.as_ref().map_or(1, |weights| weights[place])
    }

    #[inline]
    pub fn mass_of(&self, place: usize) -> Mass {
        let weight = self.weight(place);
        let events = if place < self.events { weight } else { 0 };
        Mass { events, others: weight - events }
    }

    /// The number of rows in a bitset, whatever their weights.
    pub fn count(&self, bits: &[u64]) -> usize {
        self.distance(bits, &self.nobody)
    }

    /// The number of rows that are in one bitset and not in the other.
    pub fn distance(&self, a: &[u64], b: &[u64]) -> usize {
        let apart = |(a, b): (&u64, &u64)| (a ^ b).count_ones() as usize;
        dispatch!(self.level, _simd => a.iter().zip(b).map(apart).sum())
    }

    pub fn mass(&self, bits: &[u64]) -> Mass {
        if self.weights.is_some() {
            return ones(bits.iter().copied()).map(|place| self.mass_of(place as usize)).sum();
        }
        let (rows, apart) = (self.count(bits), self.distance(bits, &self.classes[0]));
        let events = ((rows + self.events - apart) / 2) as u64;
        Mass { events, others: rows as u64 - events }
    }

    /// How many rows' worth of evidence there is in this much weight.
    pub fn rows_in(&self, units: u64) -> f64 {
        units as f64 * self.rows_per_unit
    }

    /// By how many standard errors `inside` has more events than the rest of `all`.
    pub fn link(&self, inside: Mass, all: Mass) -> f64 {
        let [own, events, rows] =
            [inside.total(), all.events, all.total()].map(|u| self.rows_in(u));
        let rate = events / rows;
        let variance = rate * (1.0 - rate) * own * (rows - own) / rows;
        if variance > 0.0 {
            (self.rows_in(inside.events) - rate * own) / variance.sqrt()
        } else {
            0.0
        }
    }

    /// Counts the rows that are in every bitset of `within`, by their answers to `splits`.
    pub fn cells(&self, splits: &[&[u64]], within: &[&[u64]]) -> Cells {
        match self.weights {
            None => dispatch!(self.level, simd => self.count_cells(simd, splits, within)),
            Some(ref weights) => self.weigh_cells(weights, splits, within),
        }
    }

    #[inline(always)]
    fn count_cells<S: Simd>(&self, simd: S, splits: &[&[u64]], within: &[&[u64]]) -> Cells {
        const BITS: usize = 64 * CHUNK;
        let zero = u64x8::splat(simd, 0);
        let mut counts = [zero; 16];
        let spans = [0..self.events.div_ceil(BITS), self.events / BITS..self.words() / CHUNK];
        for (class, chunks) in self.classes.iter().zip(spans) {
            // The events' counts move to the high half, so one reduction serves both classes.
            for count in &mut counts {
                *count <<= 32;
            }
            for chunk in chunks {
                let words = chunk * CHUNK..(chunk + 1) * CHUNK;
                let mut cells = [u64x8::from_slice(simd, &class[words.clone()]); 16];
                for bits in within {
                    cells[0] &= u64x8::from_slice(simd, &bits[words.clone()]);
                }
                for variable in 0..MAX_CONDITIONS {
                    let split = match splits.get(variable) {
                        Some(bits) => u64x8::from_slice(simd, &bits[words.clone()]),
                        None => zero,
                    };
                    for cell in 0..1 << variable {
                        cells[cell | 1 << variable] = cells[cell] & split;
                        cells[cell] &= !split;
                    }
                }
                for (count, cell) in counts.iter_mut().zip(cells) {
                    *count += cell.count_ones();
                }
            }
        }
        let mut cells = Cells::default();
        for (cell, count) in cells.iter_mut().zip(counts) {
            let both = count.reduce_sum();
            *cell = Mass { events: both >> 32, others: both & 0xffff_ffff };
        }
        cells
    }

    fn weigh_cells(&self, weights: &[u64], splits: &[&[u64]], within: &[&[u64]]) -> Cells {
        /// Each bit of a byte in a byte of its own.
        const SPREAD: [u64; 256] = {
            let (mut spread, mut byte) = ([0; 256], 1);
            while byte < 256 {
                spread[byte] = spread[byte / 2] << 8 | (byte as u64 & 1);
                byte += 1;
            }
            spread
        };
        // By cell, then class, then whether omitted. Odd rows have sums of their own, so that
        // additions wait less for each other.
        let mut sums = [[0_u64; 64]; 2];
        for (word, weights) in weights.chunks(64).enumerate() {
            let answer = |variable: usize| splits.get(variable).map_or(0, |bits| bits[word]);
            let omitted = within.iter().fold(0, |omitted, bits| omitted | !bits[word]);
            let planes =
                [answer(0), answer(1), answer(2), answer(3), self.classes[1][word], omitted];
            for (byte, weights) in weights.chunks(8).enumerate() {
                let spread = |(at, plane): (u32, u64)| {
                    SPREAD[usize::from((plane >> (8 * byte)) as u8)] << at
                };
                let places = (0..).zip(planes).map(spread).sum::<u64>().to_le_bytes();
                for (row, (place, weight)) in places.into_iter().zip(weights).enumerate() {
                    sums[row % 2][usize::from(place) % 64] += weight;
                }
            }
        }
        let sum = |place: usize| sums[0][place] + sums[1][place];
        std::array::from_fn(|cell| Mass { events: sum(cell), others: sum(cell + 16) })
    }
}

/// A bitset over `rows` rows that holds `places`.
pub(crate) fn bitset(rows: usize, places: impl IntoIterator<Item = usize>) -> Vec<u64> {
    let mut bits = vec![0; rows.div_ceil(64 * CHUNK).max(1) * CHUNK];
    for place in places {
        bits[place / 64] |= 1 << (place % 64);
    }
    bits
}

/// The places in a bitset, ascending.
pub(crate) fn ones(words: impl IntoIterator<Item = u64>) -> impl Iterator<Item = u32> {
    words.into_iter().enumerate().flat_map(|(index, mut word)| {
        std::iter::from_fn(move || {
            let bit = (word != 0).then(|| 64 * index as u32 + word.trailing_zeros());
            word &= word.wrapping_sub(1);
            bit
        })
    })
}
