//! The rows by their outcome: a paper's first table.

use std::cmp::Reverse;

use thumbrule_table::{Categories, Column, Values};

use super::dataset::Dataset;
use crate::error::Result;

/// The table has the columns asked for, and then others up to this number.
const COLUMNS: usize = 15;
/// The rarer levels of a column are counted together.
const LEVELS: usize = 6;
/// The quartiles of fewer values come too close to showing individuals.
const FEWEST_VALUES: usize = 10;

/// Some columns, within each outcome. Rows are counted, whatever their weights.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Characteristics {
    /// Each class with its number of rows. The rows that follow-up lost have no label.
    pub groups: Vec<(Option<String>, usize)>,
    /// The columns.
    pub columns: Vec<Characteristic>,
}

/// One column. Each of its lists has an entry for each group.
#[derive(Clone, Debug, PartialEq)]
pub struct Characteristic {
    /// Its name.
    pub name: String,
    /// For numbers with over two values, the three quartiles where there are enough; else empty.
    pub quartiles: Vec<Option<[f64; 3]>>,
    /// For any other, the rows of its commonest levels, and then without a name those of the rest.
    pub levels: Vec<(Option<String>, Vec<usize>)>,
    /// The rows where it is blank.
    pub blanks: Vec<usize>,
}

impl Characteristics {
    pub(crate) fn new<'a>(
        dataset: &'a Dataset,
        first: impl Iterator<Item = &'a str>,
    ) -> Result<Self> {
        let (cohort, labels) = (&dataset.cohort, &dataset.classes()?.labels);
        let mut groups = vec![Vec::new(); labels.len() + 1];
        for &row in &cohort.rows {
            let is_lost = cohort.follow_up.as_ref().is_some_and(|of| of.is_lost(row));
            groups[if is_lost { labels.len() } else { cohort.class(row) }].push(row);
        }
        let labels = labels.iter().cloned().map(Some).chain([None]);
        let (labels, groups): (Vec<_>, Vec<_>) =
            labels.zip(groups).filter(|of| !of.1.is_empty()).unzip();
        let mut names = Vec::from_iter(first);
        for name in dataset.predictors.iter().map(|&at| dataset.table.columns()[at].name()) {
            names.extend((names.len() < COLUMNS && !names.contains(&name)).then_some(name));
        }
        let describe = |name| Ok(Characteristic::new(dataset.table.column(name)?, &groups));
        Ok(Self {
            groups: labels.into_iter().zip(groups.iter().map(Vec::len)).collect(),
            columns: names.into_iter().map(describe).collect::<Result<_>>()?,
        })
    }
}

impl Characteristic {
    fn new(column: &Column, groups: &[Vec<u32>]) -> Self {
        let blanks =
            |rows: &Vec<u32>| rows.iter().filter(|&&row| column.is_blank(row as usize)).count();
        let (name, blanks) = (column.name().to_owned(), groups.iter().map(blanks).collect());
        if let Values::Number(numbers) = column.values() {
            let sorted = |rows: &[u32]| {
                let mut values = numbers.gather(rows);
                values.retain(|value| !value.is_nan());
                values.sort_unstable_by(f64::total_cmp);
                values
            };
            if sorted(&groups.concat()).chunk_by(|a, b| a == b).nth(2).is_some() {
                let quartiles = groups.iter().map(|rows| quartiles(&sorted(rows))).collect();
                return Self { name, quartiles, levels: Vec::new(), blanks };
            }
        }
        Self { name, quartiles: Vec::new(), levels: levels(&column.labels(), groups), blanks }
    }
}

/// Between neighbours they are interpolated, as R and NumPy do by default.
fn quartiles(sorted: &[f64]) -> Option<[f64; 3]> {
    let at = |share: f64| {
        let place = share * (sorted.len() - 1) as f64;
        let (below, above) = (sorted[place as usize], sorted[place.ceil() as usize]);
        if below == above { below } else { below + place.fract() * (above - below) }
    };
    (sorted.len() >= FEWEST_VALUES).then(|| [0.25, 0.5, 0.75].map(at))
}

fn levels(labels: &Categories, groups: &[Vec<u32>]) -> Vec<(Option<String>, Vec<usize>)> {
    let empty = |level: &String| (Some(level.clone()), vec![0; groups.len()]);
    let mut all = Vec::from_iter(labels.levels().iter().map(empty));
    for (group, rows) in groups.iter().enumerate() {
        for &row in rows {
            all.get_mut(labels.codes()[row as usize] as usize)
                .into_iter()
                .for_each(|of| of.1[group] += 1);
        }
    }
    let total = |counts: &[usize]| counts.iter().sum::<usize>();
    all.retain(|of| total(&of.1) > 0);
    all.sort_by_key(|of| Reverse(total(&of.1)));
    // The name of a rare level could itself point to someone.
    let named = all.partition_point(|of| total(&of.1) >= thumbrule_patterns::FEWEST_ROWS);
    let rest = all.split_off(named.min(LEVELS));
    all.sort();
    let sums = (0..groups.len()).map(|group| rest.iter().map(|of| of.1[group]).sum());
    all.extend((!rest.is_empty()).then(|| (None, sums.collect())));
    all
}
