//! The conditions that one column offers, and the rows that meet each.

use fearless_simd::{dispatch, f64x8, prelude::*};
use thumbrule_rules::Test;
use thumbrule_table::{Categories, Column, Numbers, Values, message};

use crate::space::{Training, bitset, cuts};
use crate::{Direction, Missing, SearchError, SearchOptions};

/// The most bits that the conditions of one search may take: 8 GiB.
const MAX_BITS: usize = 1 << 36;

/// A [`Test`] that names a level by its code.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CodedTest {
    Above(f64),
    AtMost(f64),
    Is(u32),
    IsNot(u32),
    Missing,
    Present,
}

impl CodedTest {
    pub fn decode(self, column: &Column) -> Test {
        let level = |code: u32| column.labels().levels()[code as usize].clone();
        match self {
            Self::Above(cut) => Test::Above(cut),
            Self::AtMost(cut) => Test::AtMost(cut),
            Self::Is(code) => Test::Is(level(code)),
            Self::IsNot(code) => Test::IsNot(level(code)),
            Self::Missing => Test::Missing,
            Self::Present => Test::Present,
        }
    }
}

/// A column's conditions in their canonical order.
#[derive(Debug, Default)]
pub(crate) struct ColumnConditions {
    pub tests: Vec<CodedTest>,
    /// One bitset for each test, end to end.
    pub bits: Vec<u64>,
    /// The rows that are not blank.
    pub known: Vec<u64>,
}

impl ColumnConditions {
    pub fn new(column: &Column, training: &Training, options: &SearchOptions) -> Self {
        let mut found = match column.values() {
            Values::Number(numbers) => Self::numeric(column.name(), numbers, training, options),
            Values::Category(labels) => Self::categorical(labels, training),
            Values::Date(_) | Values::Text(_) => return Self::default(),
        };
        if options.missing == Missing::NotMet && training.count(&found.known) < training.len() {
            let (all, known) = (bitset(training.len(), 0..training.len()), found.known.clone());
            found.push(CodedTest::Missing, all.iter().zip(&known).map(|(all, known)| all ^ known));
            found.push(CodedTest::Present, known);
        }
        found
    }

    fn push(&mut self, test: CodedTest, bits: impl IntoIterator<Item = u64>) {
        self.tests.push(test);
        self.bits.extend(bits);
    }

    fn numeric(
        name: &str,
        numbers: &Numbers,
        training: &Training,
        options: &SearchOptions,
    ) -> Self {
        let mut values = numbers.gather(&training.rows);
        let mut cuts = match options.own_cuts.get(name) {
            Some(own) => own.clone(),
            None => cuts::learn(numbers, &values, training, options.cuts),
        };
        cuts.sort_by(f64::total_cmp);
        values.resize(64 * training.words(), f64::NAN);
        let at_most = |cut| dispatch!(training.level, simd => rows_at_most(simd, &values, cut));
        let known = at_most(f64::INFINITY);
        let direction = options.directions.get(name);
        let mut found = Self::default();
        for cut in cuts {
            let under = at_most(numbers.stored(cut));
            if direction != Some(&Direction::Low) {
                found.push(CodedTest::Above(cut), known.iter().zip(&under).map(|(k, u)| k ^ u));
            }
            if direction != Some(&Direction::High) {
                found.push(CodedTest::AtMost(cut), under);
            }
        }
        Self { known, ..found }
    }

    fn categorical(labels: &Categories, training: &Training) -> Self {
        let mut places = vec![Vec::new(); labels.levels().len()];
        for (place, &row) in training.rows.iter().enumerate() {
            if let Some(level) = places.get_mut(labels.codes()[row as usize] as usize) {
                level.push(place);
            }
        }
        let known = bitset(training.len(), places.iter().flatten().copied());
        let seen = || (0..).zip(&places).filter(|(_, places)| !places.is_empty());
        let rows_of = |places: &[usize]| bitset(training.len(), places.iter().copied());
        let mut found = Self::default();
        // `=` comes first, so it is the one kept where `!=` means the same.
        for (code, places) in seen() {
            found.push(CodedTest::Is(code), rows_of(places));
        }
        for (code, places) in seen() {
            let others = rows_of(places).into_iter().zip(&known).map(|(level, k)| level ^ k);
            found.push(CodedTest::IsNot(code), others);
        }
        Self { known, ..found }
    }
}

#[inline(always)]
fn rows_at_most<S: Simd>(simd: S, values: &[f64], cut: f64) -> Vec<u64> {
    let mut bits = vec![0; values.len() / 64];
    for (word, values) in bits.iter_mut().zip(values.chunks_exact(64)) {
        for (index, eight) in values.chunks_exact(8).enumerate() {
            *word |= f64x8::from_slice(simd, eight).simd_le(cut).to_bitmask() << (8 * index);
        }
    }
    bits
}

/// Refuses columns whose conditions would not fit in memory, before any is built.
pub(crate) fn check_size(
    columns: &[Column],
    rows: usize,
    options: &SearchOptions,
) -> Result<(), SearchError> {
    let splits = |column: &Column| match column.values() {
        Values::Number(_) => options.cuts.min(rows),
        Values::Category(labels) => labels.levels().len().min(rows),
        Values::Date(_) | Values::Text(_) => 0,
    };
    let conditions = 2 * columns.iter().map(splits).sum::<usize>();
    match columns.iter().max_by_key(|column| splits(column)) {
        Some(largest) if conditions.saturating_mul(rows) > MAX_BITS => {
            let largest = largest.name();
            Err(SearchError(message!(
                "{conditions} conditions on {rows} rows need more than 8 GiB; use fewer cuts or \
                 drop columns ({largest:?} has the most conditions)"
            )))
        }
        _ => Ok(()),
    }
}
