//! Answers many rows in runs that fit the cache, so that they are read from memory once,
//! whatever their layout. On a thread pool the runs go side by side.

use std::ops::Range;

use rayon::prelude::*;
use thumbrule_table::{Message, Table};

use super::prediction::blank_note;
use super::profile::Census;
use super::rules::RulesModel;
use super::typed::typed_rule;
use crate::error::Result;

const RUN_ROWS: usize = 1 << 14;

/// Rows that can be had as a table, a run at a time.
pub trait Runs: Sync {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The most levels that a column has.
    fn levels(&self) -> usize;

    /// These rows alone.
    fn run(&self, rows: Range<usize>) -> Result<Table>;
}

/// What is wanted beside each row's class.
#[derive(Clone, Debug)]
pub struct Detail {
    /// The caller's number for each of the model's classes.
    pub order: Vec<u8>,
    /// Whether to give [`Batch::rates`].
    pub rates: bool,
    /// Whether to give [`Batch::why`].
    pub why: bool,
}

/// A model's answers, with an entry for each row.
#[derive(Debug, Default)]
pub struct Batch {
    /// The class, by [`Detail::order`].
    pub classes: Vec<u8>,
    /// Whether a blank could change it.
    pub depends_on_blank: Vec<bool>,
    /// The rate of each of the model's classes, row after row; NaN without an answer.
    pub rates: Vec<f64>,
    /// With the rates, its total if the rule adds up points; NaN without an answer.
    pub points: Vec<f64>,
    /// With the reasons, its tier if the model has tiers.
    pub tiers: Vec<Option<&'static str>>,
    /// The conditions that decided it.
    pub why: Vec<String>,
    /// What the user should know.
    pub notes: Vec<Message>,
}

impl RulesModel {
    /// As [`Self::predict`], for rows that are not yet a table.
    pub fn predict_in_runs(&self, source: &impl Runs, detail: &Detail) -> Result<Batch> {
        let runs = each_run(source, |table| {
            let found = self.predict(table)?;
            let rows = |wanted: bool| 0..if wanted { table.rows() } else { 0 };
            let rate = |row, class| found.probability(row, class).unwrap_or(f64::NAN);
            let rates = |row| (0..detail.order.len()).map(move |class| rate(row, class));
            let batch = Batch {
                classes: found.classes(&detail.order),
                depends_on_blank: found.depends_on_blank(),
                rates: rows(detail.rates).flat_map(rates).collect(),
                points: rows(detail.rates && self.sum_of_points().is_some())
                    .map(|row| found.points(row).unwrap_or(f64::NAN))
                    .collect(),
                tiers: rows(detail.why && self.has_tiers()).map(|row| found.tier(row)).collect(),
                why: rows(detail.why).map(|row| found.why(row)).collect(),
                notes: found.unseen_levels(),
            };
            Ok((batch, found.censuses()))
        })?;
        let mut whole = Batch::default();
        if runs.iter().any(|(run, _)| !run.notes.is_empty()) {
            whole.notes = self.predict(&source.run(0..source.rows())?)?.unseen_levels();
        }
        whole.classes.reserve(source.rows());
        whole.depends_on_blank.reserve(source.rows());
        let mut censuses = vec![Census::default(); self.rules.len()];
        for (run, own) in runs {
            censuses.iter_mut().zip(&own).for_each(|(all, own)| all.add(own));
            whole.classes.extend(run.classes);
            whole.depends_on_blank.extend(run.depends_on_blank);
            whole.rates.extend(run.rates);
            whole.points.extend(run.points);
            whole.tiers.extend(run.tiers);
            whole.why.extend(run.why);
        }
        whole.notes.extend(self.drift(&censuses));
        whole.notes.extend(blank_note(&whole.depends_on_blank));
        Ok(whole)
    }
}

/// Whether each row meets the rule in `text`, and any note.
pub fn apply_in_runs(text: &str, source: &impl Runs) -> Result<(Vec<bool>, Option<Message>)> {
    let rule = typed_rule(text, &source.run(0..0)?, &[])?;
    let apply =
        |table: &Table| Ok(rule.apply(table).map(|of| (of.yes(), of.depends_on_blank()))?);
    let (yes, depends): (Vec<_>, Vec<_>) = each_run(source, apply)?.into_iter().unzip();
    Ok((yes.concat(), blank_note(&depends.concat())))
}

fn each_run<T: Send>(
    source: &impl Runs,
    work: impl Fn(&Table) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    // Every run goes through a column's levels, which must not outweigh its rows.
    let (rows, length) = (source.rows(), RUN_ROWS.max(64 * source.levels()));
    let run = |run: usize| work(&source.run(run * length..rows.min((run + 1) * length))?);
    let runs = 0..rows.div_ceil(length).max(1);
    let done: Result<Vec<T>> = match rayon::current_thread_index() {
        Some(_) => runs.into_par_iter().map(run).collect(),
        None => runs.map(run).collect(),
    };
    // An error must count rows from the start of the whole table.
    done.or_else(|_| Ok(vec![work(&source.run(0..rows)?)?]))
}
