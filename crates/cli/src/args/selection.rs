use std::path::PathBuf;

use thumbrule::host::write_atomically;
use thumbrule::read::{CsvWriter, read_text};
use thumbrule::{Column, SelectResult, SelectionOptions};

use super::data::Loaded;
use crate::failure::Failure;

/// Which columns are kept, and where they go.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionArgs {
    /// Keep a panel of exactly K columns that do not repeat each other, whatever the thresholds
    #[arg(long, value_name = "K")]
    size: Option<usize>,
    /// How many shuffled orders of the rows get a tree
    #[arg(long, value_name = "N", default_value_t = SelectionOptions::default().orders)]
    orders: usize,
    /// A column passes in an order if its correlation over the patterns is stronger than this [0.6]
    #[arg(long, value_name = "R")]
    min_correlation: Option<f64>,
    /// and its p-value is below this [0.01]
    #[arg(long, value_name = "P")]
    max_p: Option<f64>,
    /// Keep the columns that pass in at least this share of the orders [0.5]. Without any of
    /// these three, or a size, validation chooses the columns
    #[arg(long, value_name = "SHARE")]
    confidence: Option<f64>,
    /// Each order of a longer table learns a sample of this many rows; 0 for all
    #[arg(long, value_name = "N", default_value_t = SelectionOptions::default().order_rows)]
    order_rows: usize,
    /// Measure stability on this many random halves of the rows; 0 turns it off
    #[arg(long, value_name = "N", default_value_t = SelectionOptions::default().resamples)]
    resamples: usize,
    /// Write the kept columns as CSV, with the target and any identifiers
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub out: Option<PathBuf>,
}

impl SelectionArgs {
    pub fn options(&self) -> SelectionOptions {
        let Self {
            size, orders, min_correlation, max_p, confidence, order_rows, resamples, ..
        } = *self;
        SelectionOptions { orders, min_correlation, max_p, confidence, size, order_rows, resamples }
    }

    /// Writes `--out`: every row, with the cells as the file spells them.
    pub fn write_reduced(&self, loaded: &Loaded, result: &SelectResult) -> Result<(), Failure> {
        let Some(path) = &self.out else { return Ok(()) };
        if result.features.is_empty() {
            return Err(Failure::Message(format!(
                "there is no column to write to {}",
                path.display()
            )));
        }
        let kept = result.features.iter().map(|feature| &feature.name).chain([&result.target]);
        let others = result.data.left_out.iter().chain(&result.data.group).chain(&loaded.data.time);
        let mut names: Vec<String> = kept.chain(others).cloned().collect();
        names.sort_by_cached_key(|name| loaded.table.position(name).ok());
        names.dedup();
        let text = read_text(&loaded.source, &loaded.reading, &names)?;
        let columns: Vec<_> = text.columns().iter().map(Column::labels).collect();
        Ok(write_atomically(path, |out| {
            let mut out = CsvWriter::new(out);
            out.row(&names)?;
            for row in 0..text.rows() {
                out.row(columns.iter().map(|cells| cells.get(row).unwrap_or_default()))?;
            }
            out.finish()
        })?)
    }
}
