use serde::{Deserialize, Serialize};
use thumbrule_evidence::ValidationOptions;
use thumbrule_table::{Setting, Table, message};

use crate::data::{DataOptions, Dataset, Goal, Target};
use crate::error::{Error, Result};

/// Everything that steers [`find_patterns`](crate::find_patterns).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PatternsOptions {
    /// The roles of the columns. The target is optional.
    pub data: DataOptions,
    /// How rows are held out, where there is a target.
    pub validation: ValidationOptions,
    /// Make the paper's single pass in the table's order. The model then keeps every row.
    pub stream: bool,
    /// The number of threads; unset, one for each core. No result depends on it.
    #[serde(skip_serializing)]
    pub threads: Option<usize>,
}

/// As [`Dataset::prepare`], refusing what a tree cannot use.
pub(crate) fn prepare(
    table: &Table,
    test: Option<&Table>,
    options: &DataOptions,
) -> Result<Dataset> {
    refuse_weights(options)?;
    if !options.follow_up.is_unset() {
        return Err(Error::Options(message!(
            "patterns and selection take no {}",
            Setting::FollowUp
        )));
    }
    let dataset = Dataset::prepare(table, test, options, Goal::Any)?;
    if let Target::Numbers(values) = &dataset.target {
        check_finite(values)?;
    }
    Ok(dataset)
}

pub(crate) fn refuse_weights(options: &DataOptions) -> Result<()> {
    let problem = message!(
        "patterns and selection count every row once, so they take no {}",
        Setting::Weight
    );
    options.weight.as_ref().map_or(Ok(()), |_| Err(Error::Options(problem)))
}

pub(super) fn check_finite(target: &[f64]) -> Result<()> {
    let Some(row) = target.iter().position(|value| value.is_infinite()).map(|at| at + 1) else {
        return Ok(());
    };
    let advice = "correct that cell, or leave it blank";
    Err(Error::Data(message!("the target is infinite in row {row}; {advice}")))
}
