//! A selection with its evidence.

use std::collections::HashSet;
use std::time::Instant;

use thumbrule_evidence::{Cohort, Fold, ValidationOptions, folds};
use thumbrule_patterns::{Association, Evidence, PanelMember, Selection};
use thumbrule_table::{Monitor, Setting, Table, message};

use super::automatic::MAX_FDR;
use super::options::{SelectOptions, SelectionOptions, Thresholds};
use super::result::{Basis, BeforeAndAfter, Feature, SelectResult, Substitute};
use super::selector::{Choice, Selector};
use crate::VERSION;
use crate::data::{Dataset, Target, check_classes, scale_counts};
use crate::error::{Error, Result};
use crate::patterns::{Method, held_out_answers, prepare, truth};
use crate::pool::with_threads;
use crate::rules::Watch;

const NEAREST_MISSES: usize = 5;
/// A resample tries no more orders than this: its rows already differ from the other resamples'.
const RESAMPLE_ORDERS: usize = 10;

/// Selects the columns of `table` that tell about the target, as [`SelectionOptions`] says.
/// Unseen rows are those of `test`, or else those held out by cross-validation. With no folds and
/// no resamples it only selects.
pub fn select(
    table: &Table,
    test: Option<&Table>,
    options: &SelectOptions,
    monitor: &dyn Monitor,
) -> Result<SelectResult> {
    options.check()?;
    if options.data.target.is_none() {
        return Err(Error::Options(message!(
            "name the column to predict with {}",
            Setting::Target
        )));
    }
    with_threads(options.threads, || {
        let mut dataset = prepare(table, test, &options.data)?;
        check_classes(&dataset.target, &dataset.cohort, &options.data)?;
        let folds = match test {
            Some(_) => Vec::new(),
            None => folds(&dataset.cohort, &options.validation, &mut dataset.notes)?,
        };
        scale_counts(&mut dataset)?;
        Ok(Selector::new(&dataset, options, monitor)?.run(options, &folds, None)?.result)
    })
}

/// A result, with the kept columns as positions in the dataset's table.
pub(crate) struct Selected {
    pub result: SelectResult,
    pub kept: Vec<usize>,
    pub kept_in_folds: Vec<Vec<usize>>,
}

impl<'a> Selector<'a> {
    pub fn new(
        dataset: &'a Dataset,
        options: &SelectOptions,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        let columns = dataset.predictors.len();
        if options.selection.size.is_some_and(|size| size > columns) {
            let problem =
                message!("{} can be at most {columns}, the columns to choose from", Setting::Size);
            return Err(Error::Options(problem));
        }
        let predictors = dataset.table.select(&dataset.predictors)?;
        let (options, seed) = (options.selection, options.validation.seed);
        Ok(Self { dataset, predictors, options, seed, fallback: 0, monitor })
    }

    /// Past the `deadline` it only selects, and leaves out whatever evidence is unfinished.
    pub fn run(
        &self,
        options: &SelectOptions,
        folds: &[Fold],
        deadline: Option<Instant>,
    ) -> Result<Selected> {
        let Dataset { cohort, summary, notes, .. } = self.dataset;
        self.monitor.begin("Selecting", (1 + self.options.resamples + 3 * folds.len()) as u64);
        let sample = (&cohort.rows[..], &cohort.classes[..]);
        let (selection, associations) = (self.evidence(sample)?, self.associations(sample));
        let feature = |at| self.feature(at, &selection.columns[at], &associations[at]);
        let candidates: Vec<Feature> = (0..associations.len()).map(feature).collect();
        let (ranked, passed) = self.ranked(&selection.columns);
        let choice =
            self.choose(sample, || Ok((ranked.clone(), passed)), || associations.clone())?;
        let reason = choice.members.is_empty().then(|| self.reason(&selection));
        let choice = self.or_fallback(choice, &ranked);
        let nearest = self.nearest(&choice, ranked, &candidates);
        self.monitor.advance(1);

        let watch = Watch { monitor: self.monitor, deadline };
        let timed = Selector { monitor: &watch, ..self.clone() };
        let in_fold = |fold: &Fold| Ok(self.in_table(&timed.kept((&fold.train, &cohort.classes))?));
        let kept_in_folds: Option<Vec<_>> =
            watch.in_time(|| folds.iter().map(in_fold).collect())?;
        let (kept, kept_in_folds) =
            (self.in_table(&choice.columns()), kept_in_folds.unwrap_or_default());
        let comparison = watch.in_time(|| match summary.test_rows {
            0 => timed.compare(folds, &kept_in_folds),
            _ => timed.compare(&[Fold::of_test_table(cohort)], std::slice::from_ref(&kept)),
        });
        let comparison = comparison?.flatten();
        let resampled = watch.in_time(|| timed.resampled(&choice))?.unwrap_or_default();
        let result = SelectResult {
            rows: summary.rows,
            target: options.data.target.clone().unwrap_or_default(),
            features: features(&choice, &candidates, &resampled),
            basis: choice.basis,
            reason,
            nearest,
            before: comparison.as_ref().map(|both| both.before.score),
            after: comparison.as_ref().map(|both| both.after.score),
            comparison,
            patterns_per_order: selection.patterns,
            rows_per_order: selection.order_rows,
            data: summary.clone(),
            options: options.clone(),
            version: VERSION.to_owned(),
            notes: notes.clone(),
            candidates,
        };
        Ok(Selected { result, kept, kept_in_folds })
    }

    fn feature(&self, column: usize, patterns: &Evidence, rows: &Association) -> Feature {
        let column = &self.predictors.columns()[column];
        let with_class = |correlation: f64, class: usize| match &self.dataset.target {
            Target::Classes(classes) => {
                let shown = classes.event.unwrap_or(class);
                let signed = if shown == class { correlation } else { 0.0 - correlation };
                (signed, Some(classes.labels[shown].clone()))
            }
            _ => (correlation, None),
        };
        let level = |code: u32| column.labels().levels()[code as usize].clone();
        let (correlation, class) = with_class(patterns.correlation, patterns.class);
        let (row_correlation, row_class) = with_class(rows.correlation, rows.class);
        Feature {
            name: column.name().to_owned(),
            row_correlation,
            row_class,
            row_level: rows.level.map(level),
            fdr: rows.fdr,
            confidence: patterns.confidence,
            correlation,
            class,
            level: patterns.level.map(level),
            stability: None,
            substitutes: Vec::new(),
        }
    }

    fn nearest(&self, choice: &Choice, mut ranked: Vec<usize>, all: &[Feature]) -> Vec<Feature> {
        let kept: HashSet<usize> = choice.columns().into_iter().collect();
        ranked.retain(|at| self.options.size.is_none() && !kept.contains(at));
        if self.options.is_automatic() {
            let size = |at: &usize| all[*at].row_correlation.abs();
            ranked.sort_by(|a, b| size(b).total_cmp(&size(a)));
        }
        ranked.into_iter().take(NEAREST_MISSES).map(|at| all[at].clone()).collect()
    }

    /// What random halves of the rows keep, chosen in the way that `choice` was. Two folds are such
    /// halves, by class and by group.
    fn resampled(&self, choice: &Choice) -> Result<Vec<HashSet<usize>>> {
        let SelectionOptions { resamples, orders, .. } = self.options;
        let Dataset { cohort, summary, .. } = self.dataset;
        if resamples == 0 || choice.members.is_empty() || summary.groups.unwrap_or(summary.rows) < 2
        {
            return Ok(Vec::new());
        }
        let halving =
            ValidationOptions { folds: 2, repeats: resamples.div_ceil(2), seed: self.seed };
        let halves = folds(&Cohort { times: None, ..cohort.clone() }, &halving, &mut Vec::new())?;
        let options = SelectionOptions {
            orders: orders.min(RESAMPLE_ORDERS),
            confidence: Some(self.options.thresholds().confidence),
            size: (choice.basis == Basis::Panel).then_some(choice.members.len()),
            ..self.options
        };
        let selector = Self { options, ..self.clone() };
        let kept =
            |half: &Fold| Ok(HashSet::from_iter(selector.kept((&half.train, &cohort.classes))?));
        halves.iter().take(resamples).map(kept).collect()
    }

    fn compare(&self, folds: &[Fold], kept: &[Vec<usize>]) -> Result<Option<BeforeAndAfter>> {
        let (dataset, method) = (self.dataset, Method::Vote { seed: self.seed });
        let all = held_out_answers(dataset, folds, |_| &dataset.predictors, method, self.monitor)?;
        let few = held_out_answers(dataset, folds, |fold| &kept[fold], method, self.monitor)?;
        let (truth, cohort) = (truth(dataset), &dataset.cohort);
        Ok(truth.skill(cohort, &all).zip(truth.skill(cohort, &few)).map(|(before, after)| {
            let (gain, kept_in_folds) =
                (truth.lead(cohort, &few, &all), kept.iter().map(Vec::len).collect());
            BeforeAndAfter { before, after, gain, verdict: gain.into(), kept_in_folds }
        }))
    }

    /// Why no column is kept.
    fn reason(&self, selection: &Selection) -> String {
        if self.options.is_automatic() {
            return format!(
                "No column passes: none follows the target more than chance would, at a false \
                 discovery rate of {MAX_FDR}."
            );
        }
        let Thresholds { min_correlation, max_p, confidence } = self.options.thresholds();
        let most = |of: fn(&Evidence) -> f64| selection.columns.iter().map(of).fold(0.0, f64::max);
        let strongest = most(|evidence| evidence.correlation.abs());
        let cause = if strongest <= min_correlation {
            format!(
                "the strongest correlation with the target over the patterns is {strongest:.2}, \
                 and it must be above {min_correlation}"
            )
        } else if thumbrule_patterns::p_value(strongest, selection.patterns as usize) >= max_p {
            format!(
                "{:.0} patterns are too few for a correlation of {strongest:.2} to reach p < {max_p}",
                selection.patterns
            )
        } else {
            format!(
                "the best passes in {:.0}% of the orders, and {:.0}% are needed",
                100.0 * most(|evidence| evidence.confidence),
                100.0 * confidence
            )
        };
        format!("No column passes: {cause}.")
    }
}

fn features(choice: &Choice, candidates: &[Feature], resampled: &[HashSet<usize>]) -> Vec<Feature> {
    let substitute = |&(column, correlation): &(usize, f64)| Substitute {
        name: candidates[column].name.clone(),
        correlation,
    };
    let feature = |member: &PanelMember| {
        let family = || member.substitutes.iter().map(|one| one.0).chain([member.column]);
        let found = resampled.iter().filter(|kept| family().any(|at| kept.contains(&at))).count();
        Feature {
            stability: (!resampled.is_empty()).then(|| found as f64 / resampled.len() as f64),
            substitutes: member.substitutes.iter().map(substitute).collect(),
            ..candidates[member.column].clone()
        }
    };
    choice.members.iter().map(feature).collect()
}
