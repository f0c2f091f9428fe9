use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use thumbrule_table::{Categories, Column, Table, Values, counted};

use super::Target;
use super::roles::Roles;
use crate::{Error, Result};

/// Into how many ranges a numeric target is cut, to spread it evenly over folds.
const NUMERIC_STRATA: usize = 5;
const BLANK: u32 = Categories::BLANK;

/// What is known of the rows apart from the predictors. It is enough to split them into folds
/// and to score answers. Lists of rows are in an order that follows from their contents alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cohort {
    /// The rows to learn from.
    pub rows: Vec<u32>,
    /// The rows of the test table.
    pub test_rows: Vec<u32>,
    /// Every row's class, or [`Categories::BLANK`]. Ranges stand in for the classes of a
    /// numeric target, and without a target all are 0.
    pub classes: Vec<u32>,
    /// Every row's weight.
    pub weights: Option<Vec<f64>>,
    /// Every row's group, as a number.
    pub groups: Option<Vec<u32>>,
    /// Every row's rank in time, or [`Categories::BLANK`].
    pub times: Option<Vec<u32>>,
}

impl Cohort {
    /// One row's weight.
    pub fn weight(&self, row: u32) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row as usize])
    }

    /// One row's class.
    pub fn class(&self, row: u32) -> usize {
        self.classes[row as usize] as usize
    }

    /// The weight of each of `classes` classes among `rows`.
    pub fn class_weights(&self, rows: impl IntoIterator<Item = u32>, classes: usize) -> Vec<f64> {
        let mut sums = vec![0.0; classes];
        rows.into_iter().for_each(|row| sums[self.class(row)] += self.weight(row));
        sums
    }

    /// Whether every index stays within bounds, as a saved file's may not.
    pub(crate) fn is_sound(&self, classes: usize) -> bool {
        let all = self.classes.len();
        let usable = |&row: &u32| (row as usize) < all && self.class(row) < classes;
        !self.rows.is_empty()
            && self.rows.iter().chain(&self.test_rows).all(usable)
            && self.weights.as_ref().is_none_or(|weights| weights.len() == all)
            && self.times.as_ref().is_none_or(|times| times.len() == all)
            && self.groups.as_ref().is_none_or(|groups| {
                groups.len() == all && groups.iter().all(|&group| (group as usize) < all)
            })
    }

    pub(super) fn group_count(&self) -> Option<usize> {
        let groups = self.groups.as_ref()?;
        self.rows.iter().map(|&row| groups[row as usize] as usize + 1).max()
    }

    /// Reads the special columns. The first `own_rows` rows are to learn from.
    pub(super) fn read(
        table: &Table,
        own_rows: usize,
        roles: &Roles,
        target: &Target,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let column = |name: &Option<String>| name.as_deref().and_then(|name| table.get(name));
        let classes = match (target, column(&roles.target)) {
            (Target::Classes(classes), Some(column)) => classes.encode(column)?,
            (Target::Numbers(values), _) => strata(values, own_rows),
            _ => vec![0; table.rows()],
        };
        let weights = column(&roles.weight).map(|column| weights(column, &classes, own_rows));
        let weights = weights.transpose()?;
        let times = column(&roles.time).map(|column| numbers(column, "--time")).transpose()?;
        let mut cohort = Self {
            rows: (0..own_rows as u32).collect(),
            test_rows: (own_rows as u32..table.rows() as u32).collect(),
            classes,
            weights,
            groups: column(&roles.group).map(|column| column.labels().codes().to_vec()),
            times: times.map(|times| ranks(&times)),
        };
        cohort.leave_out(
            |cohort, row| cohort.class(row) == BLANK as usize,
            "a blank target",
            notes,
        );
        cohort.leave_out(|cohort, row| cohort.weight(row) == 0.0, "a weight of zero", notes);
        if cohort.rows.is_empty() || (cohort.test_rows.is_empty() && table.rows() > own_rows) {
            let blame = if cohort.rows.is_empty() { Error::Data } else { Error::TestTable };
            return Err(blame("every row has a blank target or a weight of zero".into()));
        }
        cohort.check_groups(own_rows, notes)?;
        Ok(cohort)
    }

    fn leave_out(&mut self, unusable: fn(&Self, u32) -> bool, why: &str, notes: &mut Vec<String>) {
        let usable = |rows: &[u32]| -> Vec<u32> {
            rows.iter().copied().filter(|&row| !unusable(self, row)).collect()
        };
        let (rows, test_rows) = (usable(&self.rows), usable(&self.test_rows));
        let lost = [self.rows.len() - rows.len(), self.test_rows.len() - test_rows.len()];
        for (lost, of) in lost.into_iter().zip(["", " of the test table"]) {
            if lost > 0 {
                notes.push(format!("Left out {}{of} with {why}.", counted(lost, "row")));
            }
        }
        (self.rows, self.test_rows) = (rows, test_rows);
    }

    /// A held-out figure must not rest on subjects that were learned from.
    fn check_groups(&self, own_rows: usize, notes: &mut Vec<String>) -> Result<()> {
        let Some(groups) = &self.groups else { return Ok(()) };
        let group = |&row: &u32| groups[row as usize];
        let blank = self.rows.iter().filter(|row| group(row) == BLANK).count();
        if blank > 0 {
            notes.push(format!(
                "The group is blank in {}; each counts as its own.",
                counted(blank, "row")
            ));
        }
        let unchecked = self.test_rows.iter().filter(|row| group(row) == BLANK).count();
        if unchecked > 0 {
            notes.push(format!(
                "The test table gives no group for {}, so nothing shows that their subjects \
                 were not learned from; each counts as its own.",
                counted(unchecked, "row")
            ));
        }
        let seen: HashSet<u32> = self.rows.iter().map(group).filter(|&g| g != BLANK).collect();
        match self.test_rows.iter().find(|row| seen.contains(&group(row))) {
            Some(&row) => Err(Error::TestTable(format!(
                "row {} shares its group with rows that are learned from; \
                 remove such rows, or accept that with --group none",
                row as usize - own_rows + 1
            ))),
            None => Ok(()),
        }
    }

    /// Sorts the rows by their fingerprints, and numbers the groups in that order.
    pub(super) fn put_in_order(&mut self, fingerprints: &[u64]) {
        for rows in [&mut self.rows, &mut self.test_rows] {
            let mut keyed: Vec<_> =
                rows.iter().map(|&row| (fingerprints[row as usize], row)).collect();
            keyed.sort_unstable();
            *rows = keyed.into_iter().map(|(_, row)| row).collect();
        }
        let Some(groups) = &mut self.groups else { return };
        let mut numbers = HashMap::new();
        let mut numbered = vec![0; groups.len()];
        for &row in self.rows.iter().chain(&self.test_rows) {
            let (group, next) = (groups[row as usize], numbers.len() as u32);
            let key = (group, if group == BLANK { row } else { 0 });
            numbered[row as usize] = *numbers.entry(key).or_insert(next);
        }
        *groups = numbered;
    }
}

/// A column of numbers or dates, as the option `role` needs.
pub(crate) fn numbers(column: &Column, role: &str) -> Result<Vec<f64>> {
    match column.values() {
        Values::Number(numbers) | Values::Date(numbers) => Ok(numbers.to_f64().into_owned()),
        _ => Err(Error::Data(format!(
            "{role} needs numbers{}, and {:?} holds labels such as {}",
            if role == "--time" { " or dates" } else { "" },
            column.name(),
            crate::error::listed(column.labels().levels()),
        ))),
    }
}

fn weights(column: &Column, classes: &[u32], own_rows: usize) -> Result<Vec<f64>> {
    let blame = |row| if row < own_rows { Error::Data } else { Error::TestTable };
    let weight = |(row, weight): (usize, f64)| match weight {
        _ if classes[row] == BLANK => Ok(0.0),
        0.0..=1e100 => Ok(weight),
        _ => Err(blame(row)(format!(
            "the weight {:?} is {} in row {}; a weight must be a finite number, 0 or more",
            column.name(),
            if weight.is_nan() { "blank".to_owned() } else { weight.to_string() },
            row.checked_sub(own_rows).unwrap_or(row) + 1
        ))),
    };
    numbers(column, "--weight")?.into_iter().enumerate().map(weight).collect()
}

fn sorted_known(values: &[f64]) -> Vec<f64> {
    let mut known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    known.sort_unstable_by(f64::total_cmp);
    known
}

/// For each value, how many of `sorted` are below it.
fn positions(values: &[f64], sorted: &[f64]) -> Vec<u32> {
    let below = |value: f64| sorted.partition_point(|&other| other < value) as u32;
    values.iter().map(|&value| if value.is_nan() { BLANK } else { below(value) }).collect()
}

fn ranks(values: &[f64]) -> Vec<u32> {
    positions(values, &sorted_known(values))
}

fn strata(values: &[f64], own_rows: usize) -> Vec<u32> {
    let known = sorted_known(&values[..own_rows]);
    let edge = |stratum| known.get(stratum * known.len() / NUMERIC_STRATA).copied();
    positions(values, &(1..NUMERIC_STRATA).filter_map(edge).collect::<Vec<_>>())
}
