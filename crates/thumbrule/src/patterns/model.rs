use serde::{Deserialize, Serialize};
use thumbrule_table::{Kind, Message, Monitor, Setting, Table, counted, message};

use super::learner::in_table_order;
use super::options::{PatternsOptions, prepare};
use super::outcomes::Outcomes;
use super::result::{PatternsResult, TreePrediction};
use super::settled::Settled;
use super::streamed::Streamed;
use crate::data::{Classes, Dataset, Input, Inputs};
use crate::error::{Error, Result};
use crate::pool::with_threads;

/// Patterns that can predict. Its file holds only groups of five rows or more, unless it
/// [is streamed](Self::is_streamed): then it holds every training row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeModel {
    /// The column that is predicted, if any.
    pub target: Option<String>,
    /// The columns that the tree needs.
    pub inputs: Inputs,
    #[serde(flatten)]
    learned: Learned,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "its patterns or its training rows are unreadable")]
enum Learned {
    Streamed(Box<Streamed>),
    Settled(Box<Settled>),
}

impl TreeModel {
    /// Learns the rows of `table`, with no validation.
    pub fn fit(table: &Table, options: &PatternsOptions, monitor: &dyn Monitor) -> Result<Self> {
        with_threads(options.threads, || {
            let dataset = prepare(table, None, &options.data)?;
            Ok(Self::of_dataset(&dataset, &dataset.predictors, options, monitor)?.0)
        })
    }

    /// The model and, if settling has found it on the way, its description.
    fn of_dataset(
        dataset: &Dataset,
        columns: &[usize],
        options: &PatternsOptions,
        monitor: &dyn Monitor,
    ) -> Result<(Self, Option<PatternsResult>)> {
        let table = dataset.table.select(columns)?;
        let inputs = dataset.inputs(table.columns().iter().map(|of| of.name()), &options.data)?;
        let (learned, result) = if options.stream {
            let streamed = Streamed::new(dataset, table);
            streamed.tree(monitor)?;
            (Learned::Streamed(streamed.into()), None)
        } else {
            let (model, result) = Settled::learn(dataset, table, options.validation.seed, monitor)?;
            (Learned::Settled(model.into()), Some(result))
        };
        Ok((Self { target: options.data.target.clone(), inputs, learned }, result))
    }

    /// The model of the dataset's rows over `columns`, and its patterns.
    pub(crate) fn described(
        dataset: &Dataset,
        columns: &[usize],
        options: &PatternsOptions,
        monitor: &dyn Monitor,
    ) -> Result<(PatternsResult, Self)> {
        let (model, result) = Self::of_dataset(dataset, columns, options, monitor)?;
        let result =
            result.map_or_else(|| model.numbered(&in_table_order(&dataset.cohort.rows)), Ok)?;
        let (target, data) = (model.target.clone(), Some(dataset.summary.clone()));
        Ok((PatternsResult { target, data, ..result }, model))
    }

    /// The patterns of the rows learned so far. A stream's rows are numbered in the order of
    /// learning; other models list no outliers, since they hold no rows.
    pub fn describe(&self, threads: Option<usize>) -> Result<PatternsResult> {
        let streamed = if self.is_streamed() { self.rows() } else { 0 };
        with_threads(threads, || self.numbered(&Vec::from_iter(0..streamed as u32)))
    }

    /// `sources` gives each of a stream's rows its place in the user's table.
    pub(super) fn numbered(&self, sources: &[u32]) -> Result<PatternsResult> {
        let result = match &self.learned {
            Learned::Streamed(streamed) => streamed.describe(sources)?,
            Learned::Settled(settled) => settled.describe(),
        };
        Ok(PatternsResult { target: self.target.clone(), ..result })
    }

    /// Learns more rows, as if they had followed the first in one pass on the same scale. New
    /// levels and classes are welcome. Returns what the user should know; an error adds no row.
    ///
    /// The model is streamed from then on. One that was not, and has been saved or copied, no
    /// longer has the rows that this takes.
    pub fn extend(&mut self, table: &Table, threads: Option<usize>) -> Result<Vec<Message>> {
        with_threads(threads, || Ok(self.add_rows(table)?.1))
    }

    /// Also returns the rows of `table` that were learned: those with a target.
    pub(super) fn add_rows(&mut self, table: &Table) -> Result<(Vec<u32>, Vec<Message>)> {
        let (was_streamed, mut notes) = (self.is_streamed(), Vec::new());
        let streamed = match &mut self.learned {
            Learned::Streamed(streamed) => &mut **streamed,
            Learned::Settled(settled) => {
                &mut settled.training.0.get_mut().ok_or_else(no_rows)?.streamed
            }
        };
        let (rows, outcomes) = match &self.target {
            Some(name) => streamed.outcomes.read_more(table.column(name)?)?,
            None => ((0..table.rows() as u32).collect(), Outcomes::None),
        };
        if rows.is_empty() {
            return Err(Error::Data("the table has no rows to add, or none with a target".into()));
        }
        let batch = streamed.add(&self.inputs.conform(table)?.take(&rows), outcomes)?;
        if !was_streamed {
            self.learned = Learned::Streamed(streamed.clone().into());
            notes.push(streaming_note());
        }
        for (input, column) in self.inputs.columns.iter_mut().zip(batch.columns()) {
            if input.kind == Kind::Category {
                input.levels.extend_from_slice(column.labels().levels());
                input.levels.sort_unstable();
                input.levels.dedup();
            }
        }
        if rows.len() < table.rows() {
            let lost = counted(table.rows() - rows.len(), "row");
            notes.push(message!("Left out {lost} with a blank target."));
        }
        Ok((rows, notes))
    }

    /// Answers every row of `table`, which needs only the columns of [`Self::inputs`].
    pub fn predict(&self, table: &Table, threads: Option<usize>) -> Result<TreePrediction> {
        with_threads(threads, || {
            let table = self.inputs.conform(table)?;
            let rows: Vec<u32> = (0..table.rows() as u32).collect();
            let found = match &self.learned {
                Learned::Streamed(streamed) => streamed.predict(&table, &rows)?,
                Learned::Settled(settled) => settled.predict(&table, &rows)?,
            };
            let mut blanks = vec![0; table.rows()];
            for column in table.columns() {
                (0..table.rows()).for_each(|row| blanks[row] += usize::from(column.is_blank(row)));
            }
            Ok(TreePrediction { blanks, notes: self.inputs.unseen_levels(&table), ..found })
        })
    }

    /// Each training row's pattern, as a position in the list of patterns.
    pub fn row_patterns(&self, threads: Option<usize>) -> Result<&[usize]> {
        match &self.learned {
            Learned::Streamed(streamed) => with_threads(threads, || streamed.row_patterns()),
            Learned::Settled(settled) => Ok(&settled.training.get(|| Err(no_rows()))?.row_patterns),
        }
    }

    /// A row for each pattern, with its mean or commonest level in every column.
    pub fn centres(&self, threads: Option<usize>) -> Result<Table> {
        match &self.learned {
            Learned::Streamed(streamed) => with_threads(threads, || streamed.centres()),
            Learned::Settled(settled) => settled.centres(),
        }
    }

    /// Whether it is one pass over the rows in their order, and so holds them.
    pub fn is_streamed(&self) -> bool {
        matches!(self.learned, Learned::Streamed(_))
    }

    /// The number of rows learned.
    pub fn rows(&self) -> usize {
        match &self.learned {
            Learned::Streamed(streamed) => streamed.rows(),
            Learned::Settled(settled) => settled.rows(),
        }
    }

    /// The target's classes, if it has classes.
    pub fn classes(&self) -> Option<&Classes> {
        match &self.learned {
            Learned::Streamed(streamed) => streamed.outcomes.classes(),
            Learned::Settled(settled) => settled.classes.as_ref(),
        }
    }

    /// The columns that [`Self::extend`] needs: the inputs and the target.
    pub fn training_inputs(&self) -> Inputs {
        let mut inputs = self.inputs.clone();
        let levels = self.classes().map(|classes| classes.labels.clone());
        let kind = if levels.is_some() { Kind::Category } else { Kind::Number };
        let levels = levels.unwrap_or_default();
        inputs.columns.extend(self.target.clone().map(|name| Input {
            name,
            kind,
            levels,
            origin: None,
        }));
        inputs
    }

    /// Whether the parts fit together, as those of an edited file may not.
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let has_target = self.target.is_some();
        let (columns, is_sound) = match &self.learned {
            Learned::Streamed(streamed) => (streamed.columns(), streamed.is_sound(has_target)),
            Learned::Settled(settled) => (settled.columns(), settled.is_sound(has_target)),
        };
        let stored = columns.iter().map(|column| (column.name(), column.kind()));
        let needed = self.inputs.columns.iter().map(|input| (input.name.as_str(), input.kind));
        match (stored.eq(needed), is_sound) {
            (false, _) => Err("what it has learned does not match its inputs"),
            (_, false) => Err("the parts of what it has learned do not match"),
            _ => Ok(()),
        }
    }
}

pub(super) fn streaming_note() -> Message {
    message!("A streamed tree holds its training rows, and its patterns depend on their order.")
}

fn no_rows() -> Error {
    Error::Options(message!(
        "this model was saved without its rows; to keep them, and add more later, make it with {}",
        Setting::Stream
    ))
}
