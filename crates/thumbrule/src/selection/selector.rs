//! One selection, on any rows: all of them, a fold's, or a resample's.

use std::collections::HashSet;

use thumbrule_patterns::{self as patterns, Association, Evidence, Filter, PanelMember, Selection};
use thumbrule_table::{Monitor, Table};

use super::options::{SelectionOptions, Thresholds};
use super::result::Basis;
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

/// Some columns, in the order in which they are shown.
pub(super) struct Choice {
    pub members: Vec<PanelMember>,
    pub basis: Basis,
}

impl Choice {
    pub fn of_patterns(columns: &[usize]) -> Self {
        let alone = |&column: &usize| PanelMember { column, substitutes: Vec::new() };
        Self { members: columns.iter().map(alone).collect(), basis: Basis::Patterns }
    }

    pub fn of_panel(members: Vec<PanelMember>) -> Self {
        Self { members, basis: Basis::Panel }
    }

    pub fn columns(&self) -> Vec<usize> {
        self.members.iter().map(|member| member.column).collect()
    }
}

impl Selector<'_> {
    pub fn evidence(&self, (rows, classes): Sample) -> Result<Selection> {
        let SelectionOptions { orders, order_rows, .. } = self.options;
        let Thresholds { min_correlation, max_p, .. } = self.options.thresholds();
        let order_rows = if order_rows == 0 { rows.len() } else { order_rows };
        let filter = Filter { orders, min_correlation, max_p, order_rows, seed: self.seed };
        let target = learning_target(self.dataset, classes);
        Ok(patterns::select(&self.predictors, rows, target, &filter, self.monitor)?)
    }

    /// Rows of one subject count as one.
    pub fn associations(&self, (rows, classes): Sample) -> Vec<Association> {
        let subjects = self.dataset.cohort.groups.as_ref().map_or(rows.len(), |groups| {
            rows.iter().map(|&row| groups[row as usize]).collect::<HashSet<_>>().len()
        });
        let target = learning_target(self.dataset, classes);
        patterns::associations(&self.predictors, rows, target, subjects)
    }

    /// A panel of `size` from the columns of `table`.
    pub fn panel(&self, table: &Table, sample: Sample, size: usize) -> Result<Vec<PanelMember>> {
        let target = learning_target(self.dataset, sample.1);
        Ok(patterns::panel(
            table,
            sample.0,
            target,
            (size, patterns::Substitutes::Wait),
            self.seed,
            self.monitor,
        )?)
    }

    /// Every column, the most confident first, and how many of them pass.
    pub fn ranked(&self, columns: &[Evidence]) -> (Vec<usize>, usize) {
        let mut ranked: Vec<usize> = (0..columns.len()).collect();
        ranked.sort_by(|&a, &b| {
            let (a, b) = (&columns[a], &columns[b]);
            let by_correlation = b.correlation.abs().total_cmp(&a.correlation.abs());
            b.confidence.total_cmp(&a.confidence).then(by_correlation)
        });
        let needed = self.options.thresholds().confidence;
        (ranked, columns.iter().filter(|evidence| evidence.confidence >= needed).count())
    }

    /// The columns that the options keep, which may be none. `ranked` and `associations` are asked
    /// only if needed: a panel of a given size takes no trees.
    pub(super) fn choose(
        &self,
        sample: Sample,
        ranked: impl FnOnce() -> Result<(Vec<usize>, usize)>,
        associations: impl FnOnce() -> Vec<Association>,
    ) -> Result<Choice> {
        if let Some(size) = self.options.size {
            return Ok(Choice::of_panel(self.panel(&self.predictors, sample, size)?));
        }
        let (ranked, passed) = ranked()?;
        match self.options.is_automatic() {
            true => self.validated(sample, &ranked[..passed], &associations()),
            false => Ok(Choice::of_patterns(&ranked[..passed])),
        }
    }

    /// `choice`, or the strongest columns if it is empty and the work must go on.
    pub(super) fn or_fallback(&self, choice: Choice, ranked: &[usize]) -> Choice {
        let strongest = &ranked[..self.fallback.min(ranked.len())];
        if choice.members.is_empty() { Choice::of_patterns(strongest) } else { choice }
    }

    /// The kept columns alone.
    pub fn kept(&self, sample: Sample) -> Result<Vec<usize>> {
        let mut order = Vec::new();
        let ranked = || {
            let (ranked, passed) = self.ranked(&self.evidence(sample)?.columns);
            order.clone_from(&ranked);
            Ok((ranked, passed))
        };
        let choice = self.choose(sample, ranked, || self.associations(sample))?;
        self.monitor.advance(1);
        Ok(self.or_fallback(choice, &order).columns())
    }

    /// Positions among the predictors as positions in the dataset's table, ascending.
    pub fn in_table(&self, columns: &[usize]) -> Vec<usize> {
        let mut positions = Vec::from_iter(columns.iter().map(|&at| self.dataset.predictors[at]));
        positions.sort_unstable();
        positions
    }
}
