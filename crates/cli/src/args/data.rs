use std::path::{Path, PathBuf};

use thumbrule::read::{ReadOptions, Source};
use thumbrule::{DataOptions, Table, ValidationOptions};

use super::cohort::read_cohort;
use super::input::{InputArgs, file_name, read_table};
use super::lists::{column_names, possible_names};
use crate::failure::Failure;

/// A table and the roles of its columns.
#[derive(Debug, clap::Args)]
pub struct DataArgs {
    /// The table, or - for standard input
    pub file: PathBuf,
    /// The column to predict
    #[arg(long, value_name = "COL")]
    pub target: Option<String>,
    /// The event: a label, several, or a condition such as "> 7" [default: as the labels show, or
    /// else the rarer]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    positive: Vec<String>,
    /// Leave these columns out
    #[arg(long, value_name = "A,B")]
    drop: Vec<String>,
    /// Use these columns although they look like identifiers
    #[arg(long, value_name = "A,B")]
    keep: Vec<String>,
    /// The column that names each row's subject, or none [default: an evident identifier]
    #[arg(long, value_name = "COL|none")]
    group: Option<String>,
    /// The column of row weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
}

/// How rows are held out.
#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Evidence")]
pub struct ValidationArgs {
    /// Folds of cross-validation; 0 turns it off
    #[arg(long, value_name = "N", default_value_t = ValidationOptions::default().folds)]
    folds: usize,
    /// Deal the rows into folds this many times
    #[arg(long, value_name = "N", default_value_t = ValidationOptions::default().repeats)]
    repeats: usize,
    /// Always test on rows that are later by this column
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// Take the held-out figures from this table, which may have another layout
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// The test table's own sample sheet, as --labels is the table's
    #[arg(long, value_name = "FILE", requires = "test")]
    test_labels: Option<PathBuf>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = ValidationOptions::default().seed)]
    seed: u64,
}

impl ValidationArgs {
    pub fn options(&self) -> ValidationOptions {
        ValidationOptions { folds: self.folds, repeats: self.repeats, seed: self.seed }
    }
}

/// The tables that a command works on.
pub struct Loaded {
    pub source: Source,
    pub reading: ReadOptions,
    pub table: Table,
    pub test: Option<Table>,
    pub data: DataOptions,
}

impl DataArgs {
    /// Every file that [`Self::load`] reads.
    pub fn files<'a>(
        &'a self,
        input: &'a InputArgs,
        validation: &'a ValidationArgs,
    ) -> Vec<&'a Path> {
        let tests = validation.test.as_deref().into_iter().chain(validation.test_labels.as_deref());
        input.files(&self.file).into_iter().chain(tests).collect()
    }

    /// Reads the table as `reading` says, and the test table so that it means the same.
    pub fn load(
        &self,
        mut reading: ReadOptions,
        validation: &ValidationArgs,
    ) -> Result<Loaded, Failure> {
        let group = self.group.iter().filter(|&name| name != "none");
        let labels = self.target.iter().chain(group).chain(&validation.time);
        reading.label_columns.extend(labels.cloned());
        reading.target.clone_from(&self.target);
        reading.weight.clone_from(&self.weight);
        reading.unused.extend(possible_names(&self.drop));
        if let Some(needed) = &mut reading.needed {
            needed.extend([&self.target, &self.group, &self.weight].into_iter().flatten().cloned());
        }
        let source = Source::open(&self.file)?;
        let table = read_table(&source, &reading)?;
        let labels = validation.test_labels.as_deref();
        let read_test =
            |path: &PathBuf| read_cohort(&Source::open(path)?, labels, &table, &reading);
        let test = validation.test.as_ref().map(read_test).transpose()?;
        let data = DataOptions {
            name: file_name(source.name()),
            target: self.target.clone(),
            positive: (!self.positive.is_empty()).then(|| self.positive.join(",")),
            drop: column_names(&self.drop, &table),
            keep: column_names(&self.keep, &table),
            group: self.group.clone(),
            time: validation.time.clone(),
            weight: self.weight.clone(),
            missing_codes: reading.missing_codes.clone(),
            censored: reading.censored,
            ..DataOptions::default()
        };
        Ok(Loaded { source, reading, table, test, data })
    }
}
