//! Applies a rule to a table, a column at a time, in loops that the compiler vectorises.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};
use thumbrule_table::{Categories, Column, Numbers, Table, TableError, Values};

use crate::cases::fillings;
use crate::condition::{Meaning, Span};
use crate::rule::WholePoints;
use crate::{Item, Predicate, Rule, Test};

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
    /// The column of each condition.
    columns: Vec<Column>,
    met: Vec<Vec<bool>>,
}

impl Predicate {
    /// Asks every condition of every row. Columns are found by name.
    pub fn apply(&self, table: &Table) -> Result<Findings<'_>, ApplyError> {
        let mut columns: Vec<Column> = Vec::new();
        let mut met = Vec::new();
        for condition in self.rule().conditions() {
            let known = columns.iter().find(|column| column.name() == condition.column).cloned();
            let column = known.map_or_else(|| self.column(&condition.column, table), Ok)?;
            met.push(ask(&condition.test, &column)?);
            columns.push(column);
        }
        Ok(Findings { rule: self.rule(), columns, met })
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

    /// Each row's points, if the rule is a sum of points.
    pub fn points(&self) -> Option<Vec<f64>> {
        let Rule::Points { threshold, items } = self.rule else { return None };
        let whole = WholePoints::new(*threshold, items);
        let sums = add_up(&whole, items, &mut self.met.iter().map(|met| Cow::from(met.as_slice())));
        Some(sums.into_iter().map(|sum| sum as f64 / whole.per_point).collect())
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
        for filling in fillings(self.rule, &gaps) {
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
}

fn combine<'m>(rule: &Rule, met: &mut dyn Iterator<Item = Cow<'m, [bool]>>) -> Cow<'m, [bool]> {
    let (count, of) = match rule {
        Rule::Condition(_) => return met.next().unwrap_or_default(),
        Rule::Points { threshold, items } => {
            let whole = WholePoints::new(*threshold, items);
            return add_up(&whole, items, met).iter().map(|&sum| sum >= whole.needed).collect();
        }
        Rule::AtLeast { count, of } => (count, of),
    };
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

fn add_up<'m>(
    whole: &WholePoints,
    items: &[Item],
    met: &mut dyn Iterator<Item = Cow<'m, [bool]>>,
) -> Vec<i64> {
    let mut sums = Vec::new();
    for (item, &points) in items.iter().zip(&whole.points) {
        let holds = combine(&item.rule, met);
        sums.resize(holds.len(), 0);
        sums.iter_mut()
            .zip(holds.iter())
            .for_each(|(sum, &holds)| *sum += points & -i64::from(holds));
    }
    sums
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
    ask(&Test::Missing, column).unwrap_or_default()
}

fn ask(test: &Test, column: &Column) -> Result<Vec<bool>, ApplyError> {
    let name = || column.name().to_owned();
    match (column.values(), test.meaning()) {
        (Values::Number(numbers), _) | (Values::Date(numbers), Meaning::Known(_)) => {
            let word = test.levels().iter().find(|level| level.trim().parse::<f64>().is_err());
            // A column without any value has no kind to disagree with.
            match word.filter(|_| column.blanks() < column.rows()) {
                Some(level) => Err(ApplyError::NotLabels { column: name(), level: level.clone() }),
                None => Ok(ask_numbers(test, numbers)),
            }
        }
        (Values::Date(_), Meaning::Cut { .. } | Meaning::Among(..)) => {
            Err(ApplyError::Dates(name()))
        }
        (Values::Category(_) | Values::Text(_), Meaning::Cut { .. }) => {
            Ok(ask_numbers(test, &numbers_of(column)?.into_owned().into()))
        }
        (
            Values::Category(labels) | Values::Text(labels),
            Meaning::Among(..) | Meaning::Known(_),
        ) => Ok(ask_labels(test, labels)),
    }
}

fn ask_labels(test: &Test, labels: &Categories) -> Vec<bool> {
    let levels = labels.levels().iter().map(|level| Some(level.as_str()));
    let met: Vec<bool> = levels.chain([None]).map(|label| test.met_by_label(label)).collect();
    labels.codes().iter().map(|&code| met[(code as usize).min(met.len() - 1)]).collect()
}

fn ask_numbers(test: &Test, numbers: &Numbers) -> Vec<bool> {
    /// Inlined, so that it is compiled for each set of vector instructions.
    #[inline(always)]
    fn fill<T: Copy + Into<f64>>(met: &mut [bool], values: &[T], span: Span) {
        for (met, &value) in met.iter_mut().zip(values) {
            *met = span.joined(*met, value.into());
        }
    }
    let spans = test.spans();
    let mut met = vec![spans.iter().any(|span| !span.inside); numbers.len()];
    for mut span in spans {
        span.ends = span.ends.map(|end| numbers.stored(end));
        dispatch!(Level::new(), _simd => match numbers {
            Numbers::F32(values) => fill(&mut met, values, span),
            Numbers::F64(values) => fill(&mut met, values, span),
        });
    }
    met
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
