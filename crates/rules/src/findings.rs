//! Applies a rule to a table, a column at a time, in loops that the compiler vectorises.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};
use thumbrule_table::{Categories, Column, Numbers, Table, TableError, Values};

use crate::{Condition, Predicate, Rule, Test};

/// The most ways of filling a row's blanks that are tried one by one.
const MAX_FILLINGS: usize = 128;

/// Why a rule cannot be applied to a table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ApplyError {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("the rule needs numbers in column {column:?}, but row {row} holds {label:?}")]
    NotNumbers { column: String, row: usize, label: String },
    #[error("column {column:?} holds numbers, so it cannot be compared with {level:?}")]
    NotLabels { column: String, level: String },
    #[error("column {0:?} holds dates, which rules cannot compare")]
    Dates(String),
}

/// What each condition of a rule says about each row of a table.
#[derive(Debug)]
pub struct Findings<'a> {
    rule: &'a Rule,
    conditions: Vec<&'a Condition>,
    /// The column of each condition.
    columns: Vec<Column>,
    met: Vec<Vec<bool>>,
}

impl Predicate {
    /// Asks every condition of every row. Columns are found by name.
    pub fn apply(&self, table: &Table) -> Result<Findings<'_>, ApplyError> {
        let conditions = self.rule().conditions();
        let mut columns: Vec<Column> = Vec::new();
        let mut met = Vec::new();
        for condition in &conditions {
            let known = columns.iter().find(|column| column.name() == condition.column).cloned();
            let column = known.map_or_else(|| self.column(&condition.column, table), Ok)?;
            met.push(ask(&condition.test, &column)?);
            columns.push(column);
        }
        Ok(Findings { rule: self.rule(), conditions, columns, met })
    }
}

impl Findings<'_> {
    /// For each condition, in the order of the text, the rows that meet it.
    pub fn met(&self) -> &[Vec<bool>] {
        &self.met
    }

    /// The column that each condition asks about.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The rule's answer for each row.
    pub fn yes(&self) -> Vec<bool> {
        combine(self.rule, &mut self.met.iter().map(|met| Cow::from(met.as_slice()))).into_owned()
    }

    /// For each row, whether all the rule's columns are known.
    pub fn covered(&self) -> Vec<bool> {
        let mut covered = vec![true; self.met.first().map_or(0, Vec::len)];
        for column in self.columns.iter().filter(|column| has_blank(column)) {
            covered.iter_mut().zip(blanks(column)).for_each(|(known, blank)| *known &= !blank);
        }
        covered
    }

    /// For each row, whether values in place of its blanks could give the other answer.
    /// Derived columns are filled as if free of each other, which errs on the side of saying so.
    /// Where no cell is blank, it costs one glance at each column.
    pub fn depends_on_blank(&self) -> Vec<bool> {
        let mut depends = vec![false; self.met.first().map_or(0, Vec::len)];
        let gaps: Vec<bool> = self.columns.iter().map(has_blank).collect();
        if !gaps.contains(&true) {
            return depends;
        }
        let yes = self.yes();
        let blanks: Vec<Vec<bool>> = self.columns.iter().map(blanks).collect();
        for filling in self.fillings(&gaps) {
            let mut filled =
                self.met.iter().zip(&blanks).zip(filling).map(|((met, blanks), fill)| {
                    met.iter()
                        .zip(blanks)
                        .map(|(&met, &blank)| (met & !blank) | (fill & blank))
                        .collect()
                });
            let other = combine(self.rule, &mut filled);
            for ((depends, yes), other) in depends.iter_mut().zip(&yes).zip(other.iter()) {
                *depends |= yes != other;
            }
        }
        depends
    }

    /// What a filled blank could make of each condition. Rules are monotone, so the two extremes
    /// serve, except where one value must answer several conditions on its column.
    fn fillings(&self, gaps: &[bool]) -> Vec<Vec<bool>> {
        let tests = || self.conditions.iter().map(|condition| &condition.test);
        let mut fillings: Vec<Vec<bool>> = vec![
            tests().map(|test| *test == Test::Present).collect(),
            tests().map(|test| *test != Test::Missing).collect(),
        ];
        for name in self.rule.columns() {
            let on_column = |&at: &usize| gaps[at] && self.conditions[at].column == name;
            let places: Vec<usize> = (0..gaps.len()).filter(on_column).collect();
            if !(2..MAX_FILLINGS).contains(&places.len()) {
                continue;
            }
            let tests: Vec<&Test> = places.iter().map(|&at| &self.conditions[at].test).collect();
            let outcomes = outcomes(&tests);
            if fillings.len() * outcomes.len() <= MAX_FILLINGS {
                let with = |filling: &Vec<bool>, outcome: &Vec<bool>| {
                    let mut filling = filling.clone();
                    places.iter().zip(outcome).for_each(|(&at, &met)| filling[at] = met);
                    filling
                };
                let varied = |filling| outcomes.iter().map(move |outcome| with(filling, outcome));
                fillings = fillings.iter().flat_map(varied).collect();
            }
        }
        fillings
    }
}

/// Every way in which one known value can answer `tests`.
fn outcomes(tests: &[&Test]) -> Vec<Vec<bool>> {
    let number = |test: &&Test| test.cut().or_else(|| test.level()?.parse().ok());
    let mut outcomes: Vec<Vec<bool>> = if tests.iter().any(|test| test.cut().is_some()) {
        let around = |cut: f64| [cut.next_down(), cut, cut.next_up()];
        let values = tests.iter().filter_map(number).flat_map(around);
        values.map(|value| tests.iter().map(|test| test.met_by_number(value)).collect()).collect()
    } else {
        let levels: Vec<&str> = tests.iter().filter_map(|test| test.level()).collect();
        let another = levels.concat() + "?";
        let labels = levels.into_iter().chain([another.as_str()]);
        labels
            .map(|label| tests.iter().map(|test| test.met_by_label(Some(label))).collect())
            .collect()
    };
    outcomes.sort_unstable();
    outcomes.dedup();
    outcomes
}

fn combine<'m>(rule: &Rule, met: &mut dyn Iterator<Item = Cow<'m, [bool]>>) -> Cow<'m, [bool]> {
    let Rule::AtLeast { count, of } = rule else { return met.next().unwrap_or_default() };
    let mut parts = of.iter().map(|part| combine(part, met));
    let first = parts.next().unwrap_or_default();
    if *count == 1 || *count == of.len() {
        let mut answers = first.into_owned();
        for part in parts {
            let pairs = answers.iter_mut().zip(part.iter());
            if *count == 1 {
                pairs.for_each(|(answer, met)| *answer |= met);
            } else {
                pairs.for_each(|(answer, met)| *answer &= met);
            }
        }
        return answers.into();
    }
    let mut holding: Vec<u16> = first.iter().map(|&met| met.into()).collect();
    for part in parts {
        holding.iter_mut().zip(part.iter()).for_each(|(sum, &met)| *sum += u16::from(met));
    }
    let needed = u16::try_from(*count).unwrap_or(u16::MAX);
    holding.iter().map(|&sum| sum >= needed).collect()
}

fn has_blank(column: &Column) -> bool {
    /// Without an early exit, and inlined, this vectorises.
    #[inline(always)]
    fn any<T: Copy>(values: &[T], is: impl Fn(T) -> bool) -> bool {
        values.iter().fold(false, |found, &value| found | is(value))
    }
    dispatch!(Level::new(), _simd => match column.values() {
        Values::Number(numbers) | Values::Date(numbers) => match numbers {
            Numbers::F32(values) => any(values, f32::is_nan),
            Numbers::F64(values) => any(values, f64::is_nan),
        },
        Values::Category(labels) | Values::Text(labels) => {
            any(labels.codes(), |code| code == Categories::BLANK)
        }
    })
}

fn blanks(column: &Column) -> Vec<bool> {
    match column.values() {
        Values::Number(numbers) | Values::Date(numbers) => each(numbers, f64::is_nan),
        Values::Category(labels) | Values::Text(labels) => {
            labels.codes().iter().map(|&code| code == Categories::BLANK).collect()
        }
    }
}

fn ask(test: &Test, column: &Column) -> Result<Vec<bool>, ApplyError> {
    match (column.values(), test) {
        (_, Test::Missing) => Ok(blanks(column)),
        (_, Test::Present) => Ok(blanks(column).iter().map(|blank| !blank).collect()),
        (Values::Number(numbers), _) => ask_numbers(test, numbers, column),
        (Values::Category(labels) | Values::Text(labels), Test::Is(level) | Test::IsNot(level)) => {
            let (wanted, equal) = (labels.code_of(level), matches!(test, Test::Is(_)));
            let wanted = wanted.unwrap_or(Categories::BLANK);
            let meets = |&code: &u32| (code != Categories::BLANK) & ((code == wanted) == equal);
            Ok(labels.codes().iter().map(meets).collect())
        }
        _ => ask_numbers(test, &numbers_of(column)?.into_owned().into(), column),
    }
}

fn ask_numbers(test: &Test, numbers: &Numbers, column: &Column) -> Result<Vec<bool>, ApplyError> {
    let level = test.level().unwrap_or_default();
    let written = test.cut().or_else(|| level.trim().parse().ok());
    // A column without any value has no kind to disagree with.
    if written.is_none() && column.blanks() < column.rows() {
        let (column, level) = (column.name().to_owned(), level.to_owned());
        return Err(ApplyError::NotLabels { column, level });
    }
    let cut = numbers.stored(written.unwrap_or(f64::NAN));
    Ok(match test {
        Test::Above(_) => each(numbers, move |value| value > cut),
        Test::AtMost(_) => each(numbers, move |value| value <= cut),
        Test::Below(_) => each(numbers, |value| value < cut),
        Test::AtLeast(_) => each(numbers, |value| value >= cut),
        Test::Is(_) => each(numbers, |value| value == cut),
        _ => each(numbers, |value| !value.is_nan() & (value != cut)),
    })
}

fn each(numbers: &Numbers, meets: impl Fn(f64) -> bool) -> Vec<bool> {
    let mut met = vec![false; numbers.len()];
    dispatch!(Level::new(), _simd => match numbers {
        Numbers::F32(values) => fill(&mut met, values, &meets),
        Numbers::F64(values) => fill(&mut met, values, &meets),
    });
    met
}

/// Inlined, so that it is compiled for each set of vector instructions.
#[inline(always)]
fn fill<T: Copy + Into<f64>>(met: &mut [bool], values: &[T], meets: &impl Fn(f64) -> bool) {
    for (met, &value) in met.iter_mut().zip(values) {
        *met = meets(value.into());
    }
}

/// The column as numbers. Labels serve where every one of them is a number.
pub(crate) fn numbers_of(column: &Column) -> Result<Cow<'_, [f64]>, ApplyError> {
    let labels = match column.values() {
        Values::Number(numbers) => return Ok(numbers.to_f64()),
        Values::Date(_) => return Err(ApplyError::Dates(column.name().to_owned())),
        Values::Category(labels) | Values::Text(labels) => labels,
    };
    let numbers: Vec<Option<f64>> =
        labels.levels().iter().map(|level| level.parse().ok()).collect();
    let number = |(row, &code): (usize, &u32)| {
        numbers.get(code as usize).unwrap_or(&Some(f64::NAN)).ok_or_else(|| {
            let label = labels.get(row).unwrap_or_default().to_owned();
            ApplyError::NotNumbers { column: column.name().to_owned(), row: row + 1, label }
        })
    };
    labels.codes().iter().enumerate().map(number).collect()
}
