//! A table's typical rows and outliers, from a tree that is learned without labels.

mod describe;
mod held_out;
mod model;
mod predict;
mod stored;

use serde::{Deserialize, Serialize};
use thumbrule_table::{Monitor, Table};

use crate::data::{Dataset, Goal, Target};
use crate::validation::folds;
use crate::{DataOptions, Error, Result, ValidationOptions, with_threads};

pub use describe::{Branching, HeatMap, Outlier, Pattern, PatternsResult, Telling};
pub use held_out::TreeScore;
pub(crate) use held_out::{Answers, learning_target, test_fold};
pub use model::TreeModel;
pub use predict::TreePrediction;
pub use thumbrule_patterns::Value;

/// Everything that steers [`find_patterns`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PatternsOptions {
    /// The roles of the columns. The target is optional.
    pub data: DataOptions,
    /// How rows are held out, where there is a target.
    pub validation: ValidationOptions,
    /// The number of threads; unset, one for each core. No result depends on it.
    #[serde(skip_serializing)]
    pub threads: Option<usize>,
}

/// Learns the rows of `table` in order and describes the patterns. With a target it also scores
/// the tree on unseen rows: those of `test`, or else those held out by cross-validation.
pub fn find_patterns(
    table: &Table,
    test: Option<&Table>,
    options: &PatternsOptions,
    monitor: &dyn Monitor,
) -> Result<(PatternsResult, TreeModel)> {
    options.validation.check()?;
    with_threads(options.threads, || {
        let mut dataset = prepare(table, test, &options.data, Goal::Any)?;
        let folds = match dataset.target {
            Target::None => Vec::new(),
            _ if test.is_some() => vec![test_fold(&dataset)],
            _ => folds(&dataset.cohort, &options.validation, &mut dataset.notes)?,
        };
        monitor.begin("Growing trees", folds.len() as u64 + 1);
        let answers = Answers::new(&dataset, &folds, |_| &dataset.predictors, monitor)?;
        let (result, model) = described(&dataset, &dataset.predictors, &options.data, monitor)?;
        let notes = [dataset.notes.clone(), result.notes].concat();
        let (performance, options) = (answers.score(&dataset), Some(options.clone()));
        Ok((PatternsResult { performance, options, notes, ..result }, model))
    })
}

/// Adds the rows of `table` to `model` and describes the patterns of all its rows. The new rows
/// are numbered on from the model's.
pub fn update_patterns(
    model: &mut TreeModel,
    table: &Table,
    threads: Option<usize>,
) -> Result<PatternsResult> {
    with_threads(threads, || {
        let earlier = model.rows();
        let (added, mut notes) = model.add_rows(table)?;
        let rows = (0..earlier as u32).chain(added.iter().map(|row| row + earlier as u32));
        notes.push(format!(
            "The first row of the new table is row {}, after the model's own.",
            earlier + 1
        ));
        Ok(PatternsResult { notes, ..describe::describe(model, &Vec::from_iter(rows))? })
    })
}

/// The tree of the dataset's rows over `columns`, and its patterns.
pub(crate) fn described(
    dataset: &Dataset,
    columns: &[usize],
    options: &DataOptions,
    monitor: &dyn Monitor,
) -> Result<(PatternsResult, TreeModel)> {
    let model = TreeModel::of_dataset(dataset, columns, options, monitor)?;
    let result = describe::describe(&model, &in_table_order(&dataset.cohort.rows))?;
    Ok((PatternsResult { data: Some(dataset.summary.clone()), ..result }, model))
}

/// As [`Dataset::prepare`], refusing what a tree cannot use.
pub(crate) fn prepare(
    table: &Table,
    test: Option<&Table>,
    options: &DataOptions,
    goal: Goal,
) -> Result<Dataset> {
    if options.weight.is_some() {
        let problem = "patterns and selection count every row once, so they take no --weight";
        return Err(Error::Options(problem.into()));
    }
    let dataset = Dataset::prepare(table, test, options, goal)?;
    if let Target::Numbers(values) = &dataset.target {
        check_finite(values)?;
    }
    Ok(dataset)
}

fn check_finite(target: &[f64]) -> Result<()> {
    match target.iter().position(|value| value.is_infinite()) {
        Some(row) => Err(Error::Data(format!(
            "the target is infinite in row {}; correct that cell, or leave it blank",
            row + 1
        ))),
        None => Ok(()),
    }
}

fn in_table_order(rows: &[u32]) -> Vec<u32> {
    let mut rows = rows.to_vec();
    rows.sort_unstable();
    rows
}
