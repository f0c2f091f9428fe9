use thumbrule_patterns::{Target as Known, Value, typical_values};
use thumbrule_table::{Column, Kind, Message, Table};

use super::learner::{answer, leaf_answers};
use super::model::TreeModel;
use crate::error::Result;
use crate::pool::with_threads;

/// A tree's answers, with one entry for each row of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct TreePrediction {
    /// The pattern that the row falls in, as a position in the list of patterns.
    pub patterns: Vec<usize>,
    /// How many training rows that pattern has.
    pub pattern_rows: Vec<usize>,
    /// Whether the row is unlike every branch at the top of the tree. It still gets an answer.
    pub unfamiliar: Vec<bool>,
    /// How many of the row's cells were blank, and stood at the training mean.
    pub blanks: Vec<usize>,
    /// With classes, the answer as a position in the labels; otherwise empty.
    pub classes: Vec<usize>,
    /// With a numeric target, the answer; otherwise empty.
    pub numbers: Vec<f64>,
    /// What the user should know: levels that training never saw.
    pub notes: Vec<Message>,
}

impl TreeModel {
    /// Answers every row of `table`, which needs only the columns of [`Self::inputs`].
    pub fn predict(&self, table: &Table, threads: Option<usize>) -> Result<TreePrediction> {
        with_threads(threads, || {
            let table = self.inputs.conform(table)?;
            let rows: Vec<u32> = (0..table.rows() as u32).collect();
            let (places, membership) = (self.tree()?.locate(&table, &rows)?, self.membership()?);
            let answers = |known| leaf_answers(&places, |leaf| answer(known, leaf.iter().copied()));
            let (classes, numbers) = match self.known() {
                Some(known @ Known::Classes(_)) => (answers(known), Vec::new()),
                known => (Vec::new(), known.map(answers).unwrap_or_default()),
            };
            let patterns = places.iter().map(|place| membership.pattern_of[place.leaf[0] as usize]);
            let mut blanks = vec![0; table.rows()];
            for column in table.columns() {
                (0..table.rows()).for_each(|row| blanks[row] += usize::from(column.is_blank(row)));
            }
            Ok(TreePrediction {
                pattern_rows: patterns.clone().map(|at| membership.members[at].len()).collect(),
                patterns: patterns.collect(),
                unfamiliar: places.iter().map(|place| place.unfamiliar).collect(),
                blanks,
                classes: classes.into_iter().map(|class| class as usize).collect(),
                numbers,
                notes: self.inputs.unseen_levels(&table),
            })
        })
    }

    /// Each training row's pattern, as a position in the list of patterns.
    pub fn row_patterns(&self, threads: Option<usize>) -> Result<&[usize]> {
        with_threads(threads, || Ok(self.membership()?.pattern_of.as_slice()))
    }

    /// For each pattern, each class's share of its rows, with one more row spread evenly over the
    /// classes so that a small pattern is not certain. Empty without classes.
    pub fn class_shares(&self, threads: Option<usize>) -> Result<Vec<Vec<f64>>> {
        let Some((classes, codes)) = self.classes().zip(self.codes()) else {
            return Ok(Vec::new());
        };
        let shares = |rows: &Vec<u32>| {
            let mut counts = vec![1.0 / classes.labels.len() as f64; classes.labels.len()];
            rows.iter().for_each(|&row| counts[codes[row as usize] as usize] += 1.0);
            counts.into_iter().map(|count| count / (rows.len() + 1) as f64).collect()
        };
        with_threads(threads, || Ok(self.membership()?.members.iter().map(shares).collect()))
    }

    /// A row for each pattern, with its mean or commonest level in every column.
    pub fn centres(&self, threads: Option<usize>) -> Result<Table> {
        with_threads(threads, || {
            let sets: Vec<&[u32]> = self.membership()?.members.iter().map(Vec::as_slice).collect();
            let centre = |column: &Column| {
                let values = typical_values(column, &sets).into_iter().map(|(value, _)| value);
                if column.kind() == Kind::Number {
                    let number =
                        |value| if let Value::Number(mean) = value { mean } else { f64::NAN };
                    return Column::number(column.name(), Vec::from_iter(values.map(number)));
                }
                let level =
                    |value| if let Value::Level(level) = value { Some(level) } else { None };
                Column::category(column.name(), values.map(level))
            };
            Ok(Table::new(self.training.whole()?.columns().iter().map(centre).collect())?)
        })
    }
}
