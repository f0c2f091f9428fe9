//! Reads the target, group, time and weight of each row.

use std::collections::{HashMap, HashSet};

use thumbrule_evidence::Cohort;
use thumbrule_table::{Categories, Column, Message, Setting, Table, counted, message, quoted};

use super::conform::numbers;
use super::options::Target;
use super::roles::Roles;
use crate::error::{Error, Result};

/// Into how many ranges a numeric target is cut, to spread it evenly over folds.
const NUMERIC_STRATA: usize = 5;
const BLANK: u32 = Categories::BLANK;

pub(super) fn group_count(cohort: &Cohort) -> Option<usize> {
    let groups = cohort.groups.as_ref()?;
    cohort.rows.iter().map(|&row| groups[row as usize] as usize + 1).max()
}

/// Reads the special columns. The first `own_rows` rows are to learn from.
pub(super) fn read(
    table: &Table,
    own_rows: usize,
    roles: &Roles,
    target: &Target,
    notes: &mut Vec<Message>,
) -> Result<Cohort> {
    let column = |name: &Option<String>| name.as_deref().and_then(|name| table.get(name));
    let classes = match (target, column(&roles.target)) {
        (Target::Classes(classes), Some(column)) => classes.encode(column)?,
        (Target::Numbers(values), _) => strata(values, own_rows),
        _ => vec![0; table.rows()],
    };
    let weights = column(&roles.weight).map(|column| weights(column, &classes, own_rows));
    let weights = weights.transpose()?;
    let times = column(&roles.time).map(|column| numbers(column, Setting::Time)).transpose()?;
    let mut cohort = Cohort {
        rows: (0..own_rows as u32).collect(),
        test_rows: (own_rows as u32..table.rows() as u32).collect(),
        classes,
        weights,
        groups: column(&roles.group).map(|column| column.labels().codes().to_vec()),
        times: times.map(|times| ranks(&times)),
        follow_up: None,
    };
    leave_out(
        &mut cohort,
        |cohort, row| cohort.class(row) == BLANK as usize,
        "a blank target",
        notes,
    );
    leave_out(&mut cohort, |cohort, row| cohort.weight(row) == 0.0, "a weight of zero", notes);
    if cohort.rows.is_empty() || (cohort.test_rows.is_empty() && table.rows() > own_rows) {
        let blame = if cohort.rows.is_empty() { Error::Data } else { Error::TestTable };
        return Err(blame("every row has a blank target or a weight of zero".into()));
    }
    check_groups(&cohort, own_rows, notes)?;
    Ok(cohort)
}

fn leave_out(
    cohort: &mut Cohort,
    unusable: fn(&Cohort, u32) -> bool,
    why: &str,
    notes: &mut Vec<Message>,
) {
    let usable = |rows: &[u32]| -> Vec<u32> {
        rows.iter().copied().filter(|&row| !unusable(cohort, row)).collect()
    };
    let (rows, test_rows) = (usable(&cohort.rows), usable(&cohort.test_rows));
    let lost = [cohort.rows.len() - rows.len(), cohort.test_rows.len() - test_rows.len()];
    for (lost, of) in lost.into_iter().zip(["", " of the test table"]) {
        if lost > 0 {
            notes.push(message!("Left out {}{of} with {why}.", counted(lost, "row")));
        }
    }
    (cohort.rows, cohort.test_rows) = (rows, test_rows);
}

/// A held-out figure must not rest on subjects that were learned from.
fn check_groups(cohort: &Cohort, own_rows: usize, notes: &mut Vec<Message>) -> Result<()> {
    let Some(groups) = &cohort.groups else { return Ok(()) };
    let group = |&row: &u32| groups[row as usize];
    let blank = cohort.rows.iter().filter(|row| group(row) == BLANK).count();
    if blank > 0 {
        notes.push(message!(
            "The group is blank in {}; each counts as its own.",
            counted(blank, "row")
        ));
    }
    let unchecked = cohort.test_rows.iter().filter(|row| group(row) == BLANK).count();
    if unchecked > 0 {
        notes.push(message!(
            "The test table gives no group for {}, so nothing shows that their subjects \
                 were not learned from; each counts as its own.",
            counted(unchecked, "row")
        ));
    }
    let seen: HashSet<u32> = cohort.rows.iter().map(group).filter(|&g| g != BLANK).collect();
    match cohort.test_rows.iter().find(|row| seen.contains(&group(row))) {
        Some(&row) => Err(Error::TestTable(message!(
            "row {} shares its group with rows that are learned from; \
                 remove such rows, or accept that with {}",
            row as usize - own_rows + 1,
            Setting::Group.to("none")
        ))),
        None => Ok(()),
    }
}

/// Sorts the rows by their fingerprints, and numbers the groups in that order.
pub(super) fn put_in_order(cohort: &mut Cohort, fingerprints: &[u64]) {
    for rows in [&mut cohort.rows, &mut cohort.test_rows] {
        let mut keyed: Vec<_> = rows.iter().map(|&row| (fingerprints[row as usize], row)).collect();
        keyed.sort_unstable();
        *rows = keyed.into_iter().map(|(_, row)| row).collect();
    }
    let Some(groups) = &mut cohort.groups else { return };
    let mut numbers = HashMap::new();
    let mut numbered = vec![0; groups.len()];
    for &row in cohort.rows.iter().chain(&cohort.test_rows) {
        let (group, next) = (groups[row as usize], numbers.len() as u32);
        let key = (group, if group == BLANK { row } else { 0 });
        numbered[row as usize] = *numbers.entry(key).or_insert(next);
    }
    *groups = numbered;
}

fn weights(column: &Column, classes: &[u32], own_rows: usize) -> Result<Vec<f64>> {
    let blame = |row| if row < own_rows { Error::Data } else { Error::TestTable };
    let weight = |(row, weight): (usize, f64)| match weight {
        _ if classes[row] == BLANK => Ok(0.0),
        0.0..=1e100 => Ok(weight),
        _ => Err(blame(row)(message!(
            "the weight {} is {} in row {}; a weight must be a finite number, 0 or more",
            quoted(column.name()),
            if weight.is_nan() {
                "blank".to_owned()
            } else {
                thumbrule_table::format_number(weight)
            },
            row.checked_sub(own_rows).unwrap_or(row) + 1
        ))),
    };
    numbers(column, Setting::Weight)?.into_iter().enumerate().map(weight).collect()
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
