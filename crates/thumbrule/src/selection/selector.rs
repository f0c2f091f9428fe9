//! One selection, on any rows: all of them, a fold's, or a resample's.

use thumbrule_patterns::{self as patterns, Evidence, Filter, PanelMember, Selection};
use thumbrule_table::{Monitor, Table};

use super::options::SelectionOptions;
use crate::data::Dataset;
use crate::error::Result;
use crate::patterns::learning_target;

/// The rows to learn from, and every row's class.
pub(crate) type Sample<'a> = (&'a [u32], &'a [u32]);

/// Columns are positions among the dataset's predictors.
#[derive(Clone)]
pub(crate) struct Selector<'a> {
    pub dataset: &'a Dataset,
    pub predictors: Table,
    pub options: SelectionOptions,
    pub seed: u64,
    /// How many of the strongest columns to keep when none passes.
    pub fallback: usize,
    pub monitor: &'a dyn Monitor,
}

impl Selector<'_> {
    pub fn evidence(&self, (rows, classes): Sample) -> Result<Selection> {
        let SelectionOptions { orders, min_correlation, max_p, order_rows, .. } = self.options;
        let order_rows = if order_rows == 0 { rows.len() } else { order_rows };
        let filter = Filter { orders, min_correlation, max_p, order_rows, seed: self.seed };
        let target = learning_target(self.dataset, classes);
        Ok(patterns::select(&self.predictors, rows, target, &filter, self.monitor)?)
    }

    /// A panel of `size` from the columns of `table`.
    pub fn panel(&self, table: &Table, sample: Sample, size: usize) -> Result<Vec<PanelMember>> {
        let target = learning_target(self.dataset, sample.1);
        Ok(patterns::panel(table, sample.0, target, size, self.seed, self.monitor)?)
    }

    pub fn passes(&self, evidence: &Evidence) -> bool {
        evidence.confidence >= self.options.confidence
    }

    /// Every column, the strongest first, and how many of them are kept.
    pub fn ranked(&self, columns: &[Evidence]) -> (Vec<usize>, usize) {
        let mut ranked: Vec<usize> = (0..columns.len()).collect();
        ranked.sort_by(|&a, &b| {
            let (a, b) = (&columns[a], &columns[b]);
            let by_correlation = b.correlation.abs().total_cmp(&a.correlation.abs());
            b.confidence.total_cmp(&a.confidence).then(by_correlation)
        });
        let passed = columns.iter().filter(|evidence| self.passes(evidence)).count();
        (ranked, if passed > 0 { passed } else { self.fallback.min(columns.len()) })
    }

    /// The kept columns alone, which for a panel takes no trees.
    pub fn kept(&self, sample: Sample) -> Result<Vec<usize>> {
        let kept = if let Some(size) = self.options.size {
            self.panel(&self.predictors, sample, size)?.iter().map(|member| member.column).collect()
        } else {
            let (mut ranked, count) = self.ranked(&self.evidence(sample)?.columns);
            ranked.truncate(count);
            ranked
        };
        self.monitor.advance(1);
        Ok(kept)
    }

    /// Positions among the predictors as positions in the dataset's table, ascending.
    pub fn in_table(&self, columns: &[usize]) -> Vec<usize> {
        let mut positions = Vec::from_iter(columns.iter().map(|&at| self.dataset.predictors[at]));
        positions.sort_unstable();
        positions
    }
}
