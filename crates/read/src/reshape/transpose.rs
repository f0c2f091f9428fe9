use std::cmp::Reverse;

use foldhash::HashSet;
use rayon::prelude::*;
use thumbrule_table::{Kind, Numbers, Setting, listed, quoted};

use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::raw::{RawCells, RawColumn, RawTable, Texts};
use crate::spelling::blank;
use crate::spelling::number::{self, DecimalMarks};
use crate::{ReadOptions, limits, names};

/// Turns a row for each measurement into a column for each, after a column of sample names.
pub fn transpose(raw: RawTable, options: &ReadOptions, notes: &mut Notes) -> Result<RawTable> {
    let (rows, marks) = (raw.rows(), raw.marks);
    limits::check_columns(rows)?;
    let mut columns = raw.columns;
    columns.retain(|column| !options.unused.contains(&column.name));
    let (annotations, samples) = split(columns);
    let (Some(key), false) = (naming_column(&annotations), samples.is_empty()) else {
        refuse!(
            "{} needs a column of names, and then a column for each sample",
            Setting::Transpose
        );
    };
    notes.tell(format!("Rows became columns, named by {}.", quoted(&key.name)));
    let others: Vec<_> = annotations.iter().map(|c| &c.name).filter(|&n| *n != key.name).collect();
    if !others.is_empty() {
        notes.warn(format!("Left out as annotations, not samples: {}.", listed(&others)));
    }
    let mut header = vec!["sample".to_owned()];
    header.extend(key.cells.texts());
    let mut names = names::settle(&header, options, notes).into_iter();

    let sample_names = RawCells::Texts(samples.iter().map(|sample| &sample.name).collect());
    let first = RawColumn::new(names.next().unwrap_or_default(), sample_names);
    let mut columns = vec![RawColumn { declared: Some(Kind::Text), ..first }];
    let turned =
        turn(samples.into_iter().map(|s| SampleColumn::new(s.cells, marks)).collect(), rows);
    columns.extend(names.zip(turned).map(|(name, cells)| RawColumn::new(name, cells)));
    Ok(RawTable { columns, marks })
}

/// Samples are the columns of numbers after the first; in a table of labels, all after the first.
fn split(mut columns: Vec<RawColumn>) -> (Vec<RawColumn>, Vec<RawColumn>) {
    let rest = columns.split_off(columns.len().min(1));
    let (numeric, worded): (Vec<_>, Vec<_>) = rest.into_iter().partition(is_numeric);
    if numeric.is_empty() {
        return (columns, worded);
    }
    columns.extend(worded);
    (columns, numeric)
}

fn is_numeric(column: &RawColumn) -> bool {
    let RawCells::Texts(texts) = &column.cells else { return true };
    let is_word = |level: &String| !blank::is_blank(level) && number::parse(level).is_none();
    let levels = texts.levels.iter().zip(texts.counts());
    2 * levels.filter(|(level, _)| is_word(level)).map(|(_, count)| count).sum::<usize>()
        <= texts.codes.len()
}

/// The annotation with the most distinct values; of those, the first without descriptions.
fn naming_column(annotations: &[RawColumn]) -> Option<&RawColumn> {
    annotations.iter().min_by_key(|column| {
        let names: HashSet<String> = column.cells.texts().collect();
        (Reverse(names.len()), names.iter().any(|name| name.contains(' ')))
    })
}

struct SampleColumn {
    cells: RawCells,
    /// For a column of text, each level's value if it is plainly a number or a blank.
    values: Vec<Option<f64>>,
}

impl SampleColumn {
    fn new(cells: RawCells, marks: DecimalMarks) -> Self {
        let RawCells::Texts(texts) = &cells else { return Self { cells, values: Vec::new() } };
        Self { values: texts.levels.iter().map(|level| marks.plain(level)).collect(), cells }
    }

    fn number(&self, row: usize) -> Option<f64> {
        match &self.cells {
            RawCells::Numbers(numbers) => Some(numbers.written(numbers.get(row))),
            RawCells::Texts(texts) => self.values[texts.codes[row] as usize],
            RawCells::Dates(_) => None,
        }
    }

    fn text(&self, row: usize) -> String {
        match (&self.cells, self.number(row)) {
            (RawCells::Numbers(_), Some(value)) => number::spell(value),
            _ => self.cells.text(row),
        }
    }
}

/// Works from the last rows up and frees them as it goes, so that the table is never held twice.
fn turn(mut samples: Vec<SampleColumn>, rows: usize) -> impl Iterator<Item = RawCells> {
    const STAGES: usize = 6;
    let mut stages: Vec<Vec<RawCells>> = Vec::new();
    for stage in (0..STAGES).rev() {
        let (from, to) = (rows * stage / STAGES, rows * (stage + 1) / STAGES);
        stages.push((from..to).into_par_iter().map(|row| across(&samples, row)).collect());
        let kept: Vec<u32> = (0..from as u32).collect();
        for sample in &mut samples {
            if let RawCells::Numbers(numbers) = &mut sample.cells {
                *numbers = numbers.take(&kept);
            }
        }
    }
    stages.into_iter().rev().flatten()
}

fn across(samples: &[SampleColumn], row: usize) -> RawCells {
    let mut numbers = Vec::with_capacity(samples.len());
    numbers.extend(samples.iter().map_while(|sample| sample.number(row)));
    if numbers.len() == samples.len() {
        RawCells::Numbers(Numbers::from(numbers))
    } else {
        RawCells::Texts(samples.iter().map(|sample| sample.text(row)).collect::<Texts>())
    }
}
