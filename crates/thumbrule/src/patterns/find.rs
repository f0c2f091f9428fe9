use thumbrule_evidence::{Fold, folds};
use thumbrule_table::{Monitor, Table, message};

use super::describe::{self, PatternsResult};
use super::learner::{held_out_answers, in_table_order, truth};
use super::model::TreeModel;
use super::options::{PatternsOptions, prepare};
use crate::data::{DataOptions, Dataset, Target};
use crate::error::Result;
use crate::pool::with_threads;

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
        let mut dataset = prepare(table, test, &options.data)?;
        let folds = match dataset.target {
            Target::None => Vec::new(),
            _ if test.is_some() => vec![Fold::of_test_table(&dataset.cohort)],
            _ => folds(&dataset.cohort, &options.validation, &mut dataset.notes)?,
        };
        monitor.begin("Growing trees", folds.len() as u64 + 1);
        let answers = held_out_answers(&dataset, &folds, |_| &dataset.predictors, monitor)?;
        let (result, model) = described(&dataset, &dataset.predictors, &options.data, monitor)?;
        let notes = [dataset.notes.clone(), result.notes].concat();
        let performance = truth(&dataset).skill(&dataset.cohort, &answers);
        let options = Some(options.clone());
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
        let first = earlier + 1;
        notes.push(message!(
            "The first row of the new table is row {first}, after the model's own."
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
