use std::cmp::Reverse;
use std::collections::HashSet;

use rand::seq::SliceRandom;
use thumbrule_table::Setting::{Folds, Group, Repeats, Time};
use thumbrule_table::{Categories, Message, counted, message};

use crate::cohort::Cohort;
use crate::options::{Refusal, ValidationOptions, stream};

/// One split of the rows. Both lists keep the order of [`Cohort::rows`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    /// Which dealing of the rows it belongs to, from 0.
    pub repeat: usize,
    /// The rows that everything is learned from.
    pub train: Vec<u32>,
    /// The rows that are then answered.
    pub test: Vec<u32>,
}

impl Fold {
    /// The test table as a fold.
    pub fn of_test_table(cohort: &Cohort) -> Self {
        Self { repeat: 0, train: cohort.rows.clone(), test: cohort.test_rows.clone() }
    }
}

/// The folds of every repeat, in order: stratified by class, with groups kept whole, and forward
/// in time where the cohort has times. They do not depend on the table's order of rows.
pub fn folds(
    cohort: &Cohort,
    options: &ValidationOptions,
    notes: &mut Vec<Message>,
) -> Result<Vec<Fold>, Refusal> {
    options.check()?;
    if options.folds == 0 {
        return Ok(Vec::new());
    }
    let folds = match &cohort.times {
        Some(times) => forward_folds(cohort, times, options, notes)?,
        None => random_folds(cohort, options)?,
    };
    let made = folds.len() / options.repeats;
    if made < options.folds {
        notes.push(message!("The rows allow only {made} of the {} folds.", options.folds));
    }
    Ok(folds)
}

fn random_folds(cohort: &Cohort, options: &ValidationOptions) -> Result<Vec<Fold>, Refusal> {
    let units = cohort.units();
    let count = options.folds.min(units.len());
    if count < 2 {
        let problem = "validation needs two or more rows or groups, not one sample";
        return Err(Refusal::Rows(message!(
            "{problem}; see {}, or use {}",
            Group,
            Folds.to_bare(0)
        )));
    }
    let mut folds = Vec::new();
    for repeat in 0..options.repeats {
        let mut order: Vec<&[u32]> = units.iter().map(Vec::as_slice).collect();
        order.shuffle(&mut stream(options.seed, repeat));
        let fold_of = deal(cohort, order, count);
        folds.extend((0..count).map(|fold| {
            let (test, train) = cohort.rows.iter().partition(|&&row| fold_of[row as usize] == fold);
            Fold { repeat, train, test }
        }));
    }
    Ok(folds)
}

/// Each unit goes, by its rarest class and the largest first, to the fold that has least of
/// that class.
fn deal(cohort: &Cohort, units: Vec<&[u32]>, count: usize) -> Vec<usize> {
    let classes = cohort.rows.iter().map(|&row| cohort.class(row) + 1).max().unwrap_or(0);
    let mut class_rows = vec![0_usize; classes];
    cohort.rows.iter().for_each(|&row| class_rows[cohort.class(row)] += 1);
    let rarity = |&row: &u32| (class_rows[cohort.class(row)], cohort.class(row));
    let keyed = |rows| (<[u32]>::iter(rows).map(rarity).min().unwrap_or_default(), rows);
    let mut units: Vec<_> = units.into_iter().map(keyed).collect();
    units.sort_by_key(|&(rarest, rows)| (rarest, Reverse(rows.len())));
    let (mut held, mut sizes) = (vec![vec![0_usize; classes]; count], vec![0; count]);
    let mut fold_of = vec![0; cohort.classes.len()];
    for ((_, class), rows) in units {
        let fold = (0..count).min_by_key(|&fold| (held[fold][class], sizes[fold])).unwrap_or(0);
        sizes[fold] += rows.len();
        for &row in rows {
            held[fold][cohort.class(row)] += 1;
            fold_of[row as usize] = fold;
        }
    }
    fold_of
}

/// Cuts time into `folds + 1` periods of about equal rows, and tests each but the first on a fit
/// to all before it. A group that is tested is not learned from.
fn forward_folds(
    cohort: &Cohort,
    times: &[u32],
    options: &ValidationOptions,
    notes: &mut Vec<Message>,
) -> Result<Vec<Fold>, Refusal> {
    if options.repeats > 1 {
        let problem =
            message!("{} allows one way to split the rows, so {} must be 1", Time, Repeats);
        return Err(Refusal::Options(problem));
    }
    let time = |&row: &u32| times[row as usize];
    let mut known: Vec<u32> =
        cohort.rows.iter().map(time).filter(|&t| t != Categories::BLANK).collect();
    known.sort_unstable();
    if known.len() < cohort.rows.len() {
        let rows = counted(cohort.rows.len() - known.len(), "row");
        notes.push(message!("The time is blank in {rows}: used in the final fit, but in no fold."));
    }
    let during = |from, until| -> Vec<u32> {
        cohort.rows.iter().filter(|row| (from..until).contains(&time(row))).copied().collect()
    };
    let starts = period_starts(&known, options.folds);
    let ends = starts.iter().skip(1).chain([&Categories::BLANK]);
    let fold = |(&start, &end): (&u32, &u32)| {
        let (mut train, test) = (during(0, start), during(start, end));
        if let Some(groups) = &cohort.groups {
            let tested: HashSet<u32> = test.iter().map(|&row| groups[row as usize]).collect();
            train.retain(|&row| !tested.contains(&groups[row as usize]));
        }
        (!train.is_empty()).then_some(Fold { repeat: 0, train, test })
    };
    let folds: Vec<Fold> = starts.iter().zip(ends).filter_map(fold).collect();
    let problem = match folds.len() {
        0 if starts.is_empty() => {
            message!("{} needs a column with two or more different times", Time)
        }
        0 => message!(
            "every group lasts into the later periods, so no earlier rows of other groups are \
             left to learn from; {} tests later rows of the same groups",
            Group.to("none")
        ),
        _ => return Ok(folds),
    };
    Err(Refusal::Rows(problem))
}

/// When each period after the first begins. Rows of one time stay together.
fn period_starts(sorted: &[u32], folds: usize) -> Vec<u32> {
    let Some(&second) = sorted.iter().find(|&&time| time > sorted[0]) else { return Vec::new() };
    let start = |period: usize| sorted[period * sorted.len() / (folds + 1)].max(second);
    let mut starts: Vec<u32> = (1..=folds).map(start).collect();
    starts.dedup();
    starts
}
