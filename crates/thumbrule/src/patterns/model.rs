use std::cmp::Reverse;
use std::fmt;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use thumbrule_patterns::{Branch, Target as Known, Tree};
use thumbrule_table::{
    Categories, Kind, Message, Monitor, Setting, Silent, Table, counted, message,
};

use super::learner::in_table_order;
use super::options::{PatternsOptions, check_finite, prepare};
use super::stored::Batches;
use crate::data::{Classes, DataOptions, Dataset, Input, Inputs, Target, conformed, numbers};
use crate::error::{Error, Result};
use crate::pool::with_threads;

/// A tree that can predict and learn more rows. It holds its training rows, and so does its file.
/// The file holds nothing else that is learned: the tree is grown again from them when needed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeModel {
    /// The column that is predicted, if any.
    pub target: Option<String>,
    /// The columns that the tree needs.
    pub inputs: Inputs,
    outcomes: Outcomes,
    /// The scale is that of this many first rows.
    scale_rows: usize,
    pub(super) training: Batches,
    #[serde(skip)]
    tree: Cache<Tree>,
    #[serde(skip)]
    membership: Cache<Membership>,
}

/// The target of each training row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcomes {
    None,
    Numbers(Vec<f64>),
    Classes { classes: Classes, codes: Vec<u32> },
}

/// Something that follows from the rest of the model, and so is neither copied nor compared.
struct Cache<T>(OnceLock<Box<T>>);

impl<T> Cache<T> {
    fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        match self.0.get() {
            Some(made) => Ok(made),
            None => make().map(|made| &**self.0.get_or_init(|| Box::new(made))),
        }
    }
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> PartialEq for Cache<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> fmt::Debug for Cache<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("..")
    }
}

/// The patterns by size, as prediction needs them.
pub(super) struct Membership {
    /// Each training row's pattern.
    pub pattern_of: Vec<usize>,
    /// Each pattern's rows.
    pub members: Vec<Vec<u32>>,
}

impl TreeModel {
    /// Learns the rows of `table` in order, with no validation and no description.
    pub fn fit(table: &Table, options: &PatternsOptions, monitor: &dyn Monitor) -> Result<Self> {
        with_threads(options.threads, || {
            let dataset = prepare(table, None, &options.data)?;
            Self::of_dataset(&dataset, &dataset.predictors, &options.data, monitor)
        })
    }

    pub(super) fn of_dataset(
        dataset: &Dataset,
        columns: &[usize],
        options: &DataOptions,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let rows = in_table_order(&dataset.cohort.rows);
        let table = dataset.table.select(columns)?;
        let names = table.columns().iter().map(|column| column.name());
        let outcomes = match &dataset.target {
            Target::None => Outcomes::None,
            Target::Numbers(values) => Outcomes::Numbers(picked(values, &rows)),
            Target::Classes(classes) => Outcomes::Classes {
                classes: classes.clone(),
                codes: picked(&dataset.cohort.classes, &rows),
            },
        };
        Ok(Self {
            target: options.target.clone(),
            inputs: dataset.inputs(names, options)?,
            outcomes,
            scale_rows: rows.len(),
            tree: Cache(Box::new(Tree::grow(&table, &rows, monitor)?).into()),
            training: Batches::new(if rows.len() < table.rows() {
                table.take(&rows)
            } else {
                table
            }),
            membership: Cache::default(),
        })
    }

    /// Learns more rows, as if they had followed the first in one pass on the same scale. New
    /// levels and classes are welcome. Returns what the user should know; an error adds no row.
    pub fn extend(&mut self, table: &Table, threads: Option<usize>) -> Result<Vec<Message>> {
        with_threads(threads, || Ok(self.add_rows(table)?.1))
    }

    /// Also returns the rows of `table` that were learned: those with a target.
    pub(super) fn add_rows(&mut self, table: &Table) -> Result<(Vec<u32>, Vec<Message>)> {
        let (rows, outcomes) = self.read_outcomes(table)?;
        if rows.is_empty() {
            return Err(Error::Data("the table has no rows to add, or none with a target".into()));
        }
        let batch = self.training.alike(&self.inputs.conform(table)?.take(&rows))?;
        if let Some(tree) = self.tree.0.get_mut() {
            tree.extend(&batch, &Vec::from_iter(0..rows.len() as u32))?;
        }
        for (input, column) in self.inputs.columns.iter_mut().zip(batch.columns()) {
            if input.kind == Kind::Category {
                input.levels.extend_from_slice(column.labels().levels());
                input.levels.sort_unstable();
                input.levels.dedup();
            }
        }
        self.training.push(batch)?;
        self.membership = Cache::default();
        match (&mut self.outcomes, outcomes) {
            (Outcomes::Numbers(values), Outcomes::Numbers(more)) => values.extend(more),
            (
                Outcomes::Classes { classes, codes },
                Outcomes::Classes { classes: all, codes: more },
            ) => {
                *classes = all;
                codes.extend(more);
            }
            _ => {}
        }
        let lost = table.rows() - rows.len();
        let note = message!("Left out {} with a blank target.", counted(lost, "row"));
        Ok((rows, Vec::from_iter((lost > 0).then_some(note))))
    }

    fn read_outcomes(&self, table: &Table) -> Result<(Vec<u32>, Outcomes)> {
        let mut rows: Vec<u32> = (0..table.rows() as u32).collect();
        let Some(name) = &self.target else { return Ok((rows, Outcomes::None)) };
        let column = table.column(name)?;
        let outcomes = if let Some(classes) = self.classes() {
            let classes = classes.with_labels_of(column);
            let codes = classes.encode(column)?;
            rows.retain(|&row| codes[row as usize] != Categories::BLANK);
            Outcomes::Classes { classes, codes: picked(&codes, &rows) }
        } else {
            let values = numbers(&conformed(column, Kind::Number, &[])?, Setting::Target)?;
            check_finite(&values)?;
            rows.retain(|&row| !values[row as usize].is_nan());
            Outcomes::Numbers(picked(&values, &rows))
        };
        Ok((rows, outcomes))
    }

    /// The number of rows learned.
    pub fn rows(&self) -> usize {
        self.training.rows()
    }

    /// The target's classes, if it has classes.
    pub fn classes(&self) -> Option<&Classes> {
        match &self.outcomes {
            Outcomes::Classes { classes, .. } => Some(classes),
            _ => None,
        }
    }

    /// The columns that [`Self::extend`] needs: the inputs and the target.
    pub fn training_inputs(&self) -> Inputs {
        let mut inputs = self.inputs.clone();
        let levels = self.classes().map(|classes| classes.labels.clone());
        let kind = if levels.is_some() { Kind::Category } else { Kind::Number };
        let levels = levels.unwrap_or_default();
        inputs.columns.extend(self.target.clone().map(|name| Input { name, kind, levels }));
        inputs
    }

    pub(super) fn known(&self) -> Option<Known<'_>> {
        match &self.outcomes {
            Outcomes::None => None,
            Outcomes::Numbers(values) => Some(Known::Numbers(values)),
            Outcomes::Classes { codes, .. } => Some(Known::Classes(codes)),
        }
    }

    pub(super) fn codes(&self) -> Option<&[u32]> {
        match &self.outcomes {
            Outcomes::Classes { codes, .. } => Some(codes),
            _ => None,
        }
    }

    pub(super) fn tree(&self) -> Result<&Tree> {
        self.tree.get(|| {
            let table = self.training.whole()?;
            let rows: Vec<u32> = (0..table.rows() as u32).collect();
            let (first, later) = rows.split_at(self.scale_rows);
            let mut tree = Tree::grow(&table, first, &Silent)?;
            tree.extend(&table, later)?;
            Ok(tree)
        })
    }

    /// The largest first, and the oldest on ties.
    pub(super) fn patterns(&self) -> Result<Vec<Branch<'_>>> {
        let mut patterns = self.tree()?.patterns(self.codes());
        patterns.sort_by_key(|pattern| (Reverse(pattern.rows().len()), pattern.rows()[0]));
        Ok(patterns)
    }

    pub(super) fn membership(&self) -> Result<&Membership> {
        self.membership.get(|| {
            let members: Vec<_> = self.patterns()?.iter().map(|one| one.rows().to_vec()).collect();
            let mut pattern_of = vec![0; self.rows()];
            for (pattern, rows) in members.iter().enumerate() {
                rows.iter().for_each(|&row| pattern_of[row as usize] = pattern);
            }
            Ok(Membership { pattern_of, members })
        })
    }

    /// Whether the parts fit together, as those of an edited file may not.
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let stored = self.training.columns().iter().map(|column| (column.name(), column.kind()));
        let needed = self.inputs.columns.iter().map(|input| (input.name.as_str(), input.kind));
        let outcomes_fit = match &self.outcomes {
            Outcomes::None => true,
            Outcomes::Numbers(values) => values.len() == self.rows(),
            Outcomes::Classes { classes, codes } => {
                let known = |&code: &u32| (code as usize) < classes.labels.len();
                classes.is_sound() && codes.len() == self.rows() && codes.iter().all(known)
            }
        };
        if !stored.eq(needed) || !(1..=self.rows()).contains(&self.scale_rows) {
            Err("its training rows do not match its inputs")
        } else if !outcomes_fit || self.target.is_some() != self.known().is_some() {
            Err("its target does not match its training rows")
        } else {
            Ok(())
        }
    }
}

fn picked<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}
