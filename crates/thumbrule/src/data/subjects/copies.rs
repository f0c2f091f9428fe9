//! Rows that are equal in every predictor. On both sides of a split, they pass for unseen.

use std::collections::HashSet;

use thumbrule_evidence::Cohort;
use thumbrule_table::{Categories, Kind, Message, Setting, Table, counted, message};

use super::sample::cell;
use crate::error::{Error, Result};

/// From this share of copied rows, something is done about them.
const ACTED_ON: f64 = 0.2;
/// From this share they are pointed out.
const POINTED_OUT: f64 = 0.05;
/// A larger share of equal rows is a common state, such as all zeros, and not a set of copies.
const LARGEST_SET: f64 = 0.1;
/// Copies are no accident where chance would copy less than this share of the rows.
const CHANCE: f64 = 0.01;
/// Nor where test rows match training rows by this much more often than those match each other.
const EXCESS: f64 = 0.5;
/// A column of numbers with this many values is a measurement.
const FEWEST_VALUES: usize = 10;
/// About this many rows stand for a long table.
const SAMPLE: usize = 8192;

pub(crate) struct Copies<'a> {
    pub table: &'a Table,
    pub predictors: &'a [usize],
    /// Every row's hash of its predictors.
    pub prints: &'a [u64],
}

impl Copies<'_> {
    /// Every row's set of copies, and what to say of them, where they are many.
    pub(super) fn sets_of_copies(&self, cohort: &Cohort) -> Option<(Vec<u32>, String)> {
        let (sets, _, found) = self.copied(cohort).filter(|&(_, share, _)| share >= ACTED_ON)?;
        let mut groups = vec![Categories::BLANK; cohort.classes.len()];
        sets.iter().for_each(|set| set.iter().for_each(|&row| groups[row as usize] = set[0]));
        Some((groups, format!("{found}, so copies")))
    }

    /// A note on copies that are too few to act on.
    pub fn note(&self, cohort: &Cohort) -> Option<Message> {
        let (.., found) = self.copied(cohort).filter(|&(_, share, _)| share >= POINTED_OUT)?;
        Some(message!("{found}, which can flatter the figures a little."))
    }

    /// The sets of equal rows, the share of rows that repeat another, and that in words.
    fn copied(&self, cohort: &Cohort) -> Option<(Vec<Vec<u32>>, f64, String)> {
        let rows = cohort.rows.len();
        let is_small = |set: &Vec<u32>| set.len() as f64 <= LARGEST_SET * rows as f64;
        let copied = |sets: &[Vec<u32>]| -> usize {
            sets.iter().filter(|set| is_small(set)).map(|set| set.len() - 1).sum()
        };
        let sample = self.sets(&self.sample(&cohort.rows));
        if (copied(&sample) as f64) < POINTED_OUT / 2.0 * sample.len() as f64
            || !self.are_rich(&sample, rows)
        {
            return None;
        }
        let sets = Vec::from_iter(self.sets(&cohort.rows).into_iter().filter(is_small));
        let copied = copied(&sets);
        let found = format!("{copied} of the {rows} rows repeat another row in every predictor");
        Some((sets, copied as f64 / rows as f64, found))
    }

    /// Refuses a test table that is largely copied from the rows learned from, unless `accepted`.
    pub fn check_test(&self, cohort: &Cohort, accepted: bool) -> Result<Option<Message>> {
        if cohort.test_rows.is_empty() {
            return Ok(None);
        }
        let print = |&row: &u32| self.prints[row as usize];
        let learned: HashSet<u64> = cohort.rows.iter().map(print).collect();
        let copies: Vec<u32> =
            cohort.test_rows.iter().copied().filter(|row| learned.contains(&print(row))).collect();
        let (rows, copies) = (cohort.test_rows.len(), self.sets(&copies));
        let copied: usize = copies.iter().map(Vec::len).sum();
        let is_rich = || self.are_rich(&self.sets(&self.sample(&cohort.rows)), cohort.rows.len());
        let exceeds_chance = || {
            let twins = self.sets(&cohort.rows).into_iter().filter(|set| set.len() > 1).flatten();
            let chance = twins.count() as f64 / cohort.rows.len() as f64;
            copies.len() >= FEWEST_VALUES && copied as f64 / rows as f64 >= chance + EXCESS
        };
        let found = format!(
            "{copied} of {} equal a training row in every predictor, so they are not unseen",
            counted(rows, "row")
        );
        let note = message!("In the test table, {found}.");
        if (copied as f64) < POINTED_OUT * rows as f64 {
            Ok(None)
        } else if !is_rich() && !exceeds_chance() {
            let is_same_table = copied == rows && rows == cohort.rows.len();
            Ok(is_same_table.then_some(note))
        } else if accepted || copies.len() < 2 || (copied as f64) < ACTED_ON * rows as f64 {
            Ok(Some(note))
        } else {
            Err(Error::TestTable(message!(
                "{found}; remove them, or accept that with {}",
                Setting::Group.to("none")
            )))
        }
    }

    /// Rows are picked by their hash, so that a row comes with all its copies.
    fn sample(&self, rows: &[u32]) -> Vec<u32> {
        let mask = (rows.len() / SAMPLE).next_power_of_two() as u64 - 1;
        rows.iter().copied().filter(|&row| self.prints[row as usize] & mask == 0).collect()
    }

    /// `rows` in sets of equal ones.
    fn sets(&self, rows: &[u32]) -> Vec<Vec<u32>> {
        let print = |&row: &u32| self.prints[row as usize];
        let mut rows = rows.to_vec();
        rows.sort_unstable_by_key(print);
        rows.chunk_by(|a, b| print(a) == print(b)).map(<[u32]>::to_vec).collect()
    }

    /// Whether the measurements are so fine that hardly two of `rows` rows would agree in all.
    fn are_rich(&self, sets: &[Vec<u32>], rows: usize) -> bool {
        let columns = self.predictors.iter().map(|&at| &self.table.columns()[at]);
        let mut matches = rows as f64;
        columns.filter(|column| column.kind() == Kind::Number).any(|column| {
            let bits = |set: &Vec<u32>| cell(column, set[0] as usize).map(f64::to_bits);
            let mut values: Vec<_> = sets.iter().map(bits).collect();
            values.sort_unstable();
            let shares =
                values.chunk_by(|a, b| a == b).map(|of| of.len() as f64 / sets.len() as f64);
            if shares.clone().count() >= FEWEST_VALUES {
                matches *= shares.map(|share| share * share).sum::<f64>();
            }
            matches < CHANCE
        })
    }
}
