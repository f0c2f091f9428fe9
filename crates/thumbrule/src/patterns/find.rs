use thumbrule_evidence::{Fold, folds};
use thumbrule_patterns::{FEWEST_ROWS, Value};
use thumbrule_table::{Message, Monitor, Setting, Table, advice, listed, message};

use super::learner::{Method, held_out_answers, truth};
use super::model::{TreeModel, streaming_note};
use super::options::{PatternsOptions, prepare};
use super::result::{Pattern, PatternsResult};
use crate::data::Target;
use crate::error::Result;
use crate::pool::with_threads;

/// Finds and describes the patterns of `table`. With a target it also scores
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
        let (columns, seed) = (&dataset.predictors, options.validation.seed);
        let method = if options.stream { Method::Stream } else { Method::Vote { seed } };
        let answers = held_out_answers(&dataset, &folds, |_| columns, method, monitor)?;
        let (result, model) = TreeModel::described(&dataset, columns, options, monitor)?;
        let notes = dataset.notes.iter().cloned().chain(caveat(&result)).collect();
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
        Ok(PatternsResult { notes, ..model.numbered(&Vec::from_iter(rows))? })
    })
}

fn caveat(result: &PatternsResult) -> Option<Message> {
    let is_tiny = |pattern: &&Pattern| pattern.rows < FEWEST_ROWS;
    let class =
        |of: &Pattern| if let Value::Level(label) = &of.label { Some(label.clone()) } else { None };
    let tiny = Vec::from_iter(result.patterns.iter().filter(is_tiny).filter_map(class));
    if result.streamed {
        Some(streaming_note())
    } else if !tiny.is_empty() {
        Some(message!(
            "A class of under {FEWEST_ROWS} rows is too small to store, so it is not described or \
             recognised: {}.{}",
            listed(&Vec::from_iter(&tiny)),
            advice!(" With {} the model keeps every row.", Setting::Stream)
        ))
    } else {
        result.has_no_structure().then(|| {
            message!("There is no structure to report: the rows do not fall into separate groups.")
        })
    }
}
