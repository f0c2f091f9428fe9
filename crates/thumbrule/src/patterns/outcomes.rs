//! The target of each training row.

use serde::{Deserialize, Serialize};
use thumbrule_patterns::{Target as Known, Value};
use thumbrule_table::{Categories, Column, Kind, Setting};

use super::learner::answer;
use super::options::check_finite;
use crate::data::{Classes, Dataset, Target, conformed, numbers};
use crate::error::Result;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcomes {
    None,
    Numbers(Vec<f64>),
    Classes { classes: Classes, codes: Vec<u32> },
}

impl Outcomes {
    pub fn of(dataset: &Dataset, rows: &[u32]) -> Self {
        match &dataset.target {
            Target::None => Self::None,
            Target::Numbers(values) => Self::Numbers(picked(values, rows)),
            Target::Classes(classes) => Self::Classes {
                classes: classes.clone(),
                codes: picked(&dataset.cohort.classes, rows),
            },
        }
    }

    /// The rows that have a target in `column`, and those targets. New classes are welcome.
    pub fn read_more(&self, column: &Column) -> Result<(Vec<u32>, Self)> {
        let mut rows: Vec<u32> = (0..column.rows() as u32).collect();
        let outcomes = if let Some(classes) = self.classes() {
            let classes = classes.with_labels_of(column);
            let codes = classes.encode(column)?;
            rows.retain(|&row| codes[row as usize] != Categories::BLANK);
            Self::Classes { classes, codes: picked(&codes, &rows) }
        } else {
            let values = numbers(&conformed(column, Kind::Number, &[])?, Setting::Target)?;
            check_finite(&values)?;
            rows.retain(|&row| !values[row as usize].is_nan());
            Self::Numbers(picked(&values, &rows))
        };
        Ok((rows, outcomes))
    }

    pub fn append(&mut self, more: Self) {
        match (self, more) {
            (Self::Numbers(values), Self::Numbers(more)) => values.extend(more),
            (Self::Classes { classes, codes }, Self::Classes { classes: all, codes: more }) => {
                *classes = all;
                codes.extend(more);
            }
            _ => {}
        }
    }

    pub fn classes(&self) -> Option<&Classes> {
        if let Self::Classes { classes, .. } = self { Some(classes) } else { None }
    }

    pub fn codes(&self) -> Option<&[u32]> {
        if let Self::Classes { codes, .. } = self { Some(codes) } else { None }
    }

    pub fn known(&self) -> Option<Known<'_>> {
        match self {
            Self::None => None,
            Self::Numbers(values) => Some(Known::Numbers(values)),
            Self::Classes { codes, .. } => Some(Known::Classes(codes)),
        }
    }

    /// The commonest class of `rows`, or their mean target.
    pub fn label(&self, rows: &[u32]) -> Value {
        let Some(known) = self.known() else { return Value::Blank };
        let answer = answer(known, rows.iter().copied());
        let label = |labels: &[String]| Value::Level(labels[answer as usize].clone());
        self.classes().map_or(Value::Number(answer), |classes| label(&classes.labels))
    }

    pub fn is_sound(&self, rows: usize) -> bool {
        match self {
            Self::None => true,
            Self::Numbers(values) => values.len() == rows,
            Self::Classes { classes, codes } => {
                let known = |&code: &u32| (code as usize) < classes.labels.len();
                classes.is_sound() && codes.len() == rows && codes.iter().all(known)
            }
        }
    }
}

fn picked<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}
