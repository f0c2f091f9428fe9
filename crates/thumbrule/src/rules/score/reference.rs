//! The price of simplicity: what a score and a black box reach on the same unseen rows.

use std::collections::HashMap;

use rayon::prelude::*;
use thumbrule_blackbox::{Examples, Judged, black_box};
use thumbrule_evidence::{Forecasts, Level, Question};
use thumbrule_rules::{Floors, Metric};
use thumbrule_table::Monitor;

use super::fit::cut;
use super::result::Reference;
use crate::error::{Error, Result};
use crate::pool::with_threads;
use crate::rules::fit::{Lesson, Split};
use crate::rules::options::ReferenceChoice;
use crate::rules::progress::Watch;
use crate::rules::study::Study;

impl Study {
    /// One for each class that has a rule; none without unseen rows, or after a stop.
    pub(in crate::rules) fn references(&self, watch: Watch<'_>) -> Result<Vec<Reference>> {
        let (options, cohort) = (&self.background.options, &self.dataset.cohort);
        let has_unseen_rows = !self.folds.is_empty() || !cohort.test_rows.is_empty();
        if options.reference == ReferenceChoice::None || !has_unseen_rows || watch.stop().is_some()
        {
            return Ok(Vec::new());
        }
        let classes = self.background.classes.with_rules();
        let splits = if cohort.test_rows.is_empty() { self.folds.len() } else { 1 };
        watch.monitor.begin("Black box", (splits * classes.len()) as u64);
        let of_class = |&class: &usize| self.black_box(class, watch).unwrap_or_default();
        let mut all: Vec<Reference> =
            with_threads(options.threads, || Ok(classes.iter().map(of_class).collect()))?;
        if options.score.is_none() && watch.stop().is_none() {
            let found = match self.for_score().run(&watch) {
                Err(Error::Cancelled) => return Ok(Vec::new()),
                found => found?,
            };
            for (reference, outcome) in all.iter_mut().zip(found.outcomes) {
                let Some(score) = outcome.score else { continue };
                reference.score = outcome.held_out;
                reference.score_text = outcome.recommended.map(|rule| rule.text);
                reference.score_auc = score.auc;
                reference.score_items = Some(score.items.len());
            }
        }
        Ok(if watch.stop().is_some() { Vec::new() } else { all })
    }

    fn black_box(&self, class: usize, watch: Watch<'_>) -> Option<Reference> {
        let (cohort, folds) = (&self.dataset.cohort, &self.folds[..]);
        let (asked, is_tested) =
            (self.background.options.question(class), !cohort.test_rows.is_empty());
        let leads = |split, rows: &[u32]| {
            let leads = self.lesson(split, class).black_box(rows, &watch.part(1))?;
            Some(HashMap::<u32, f64>::from_iter(rows.iter().copied().zip(leads)))
        };
        let forecasts = if is_tested {
            let leads = leads(Split::All, &cohort.test_rows)?;
            Forecasts::of_rows((cohort, class), &cohort.test_rows, |row| Some(leads[&row]))
        } else {
            let in_fold = |at: usize| leads(Split::Fold(at), &folds[at].test);
            let leads: Vec<_> =
                (0..folds.len()).into_par_iter().map(in_fold).collect::<Option<_>>()?;
            Forecasts::of_folds((cohort, class), folds, |at, row| Some(leads[at][&row]))
        };
        let answers = forecasts.numbers().map(|_, lead| Some(lead >= 0.0));
        Some(Reference {
            black_box: Some(asked.performance(cohort, &answers).score),
            black_box_auc: forecasts.auc(1.0),
            ..Reference::default()
        })
    }
}

impl Lesson<'_> {
    /// By how much the black box's log odds for each of `rows` are above its threshold.
    fn black_box(&self, rows: &[u32], monitor: &dyn Monitor) -> Option<Vec<f64>> {
        let (cohort, asked) = (&self.dataset.cohort, self.options.question(self.class));
        let examples = Examples {
            table: &self.dataset.table,
            columns: &self.columns,
            rows: self.rows,
            events: &self.events,
            weights: self.cohort.weights.as_deref(),
            groups: cohort.groups.as_deref(),
        };
        let odds = black_box(&examples, rows, monitor)?;
        // Half of each outcome is replaced by its forecast, which steadies the best threshold. A
        // floor must hold for what happened.
        let trust = if asked.floors == Floors::default() { 0.5 } else { 0.0 };
        let level = |&Judged { odds, is_event, weight }: &Judged| {
            let share = trust / (1.0 + (-odds).exp()) + (1.0 - trust) * f64::from(is_event);
            Level { value: odds, events: weight * share, others: weight * (1.0 - share) }
        };
        let levels = Level::pooled(odds.training.iter().map(level));
        let most = |floors| {
            let best = Question { metric: Metric::Sensitivity, floors, ..asked }.threshold(&levels);
            Ok(best.and_then(|(_, counts)| counts.sensitivity()))
        };
        // Its threshold is set on rows that it did not learn from, so a mild margin serves.
        let margins = self.margins(most).ok()?;
        let floors = margins[(margins.len() - 1) / 2];
        let rule_in = floors.min_specificity.filter(|_| self.options.may_have_tiers());
        let threshold = cut(Question { floors, ..asked }, &levels, rule_in)?.threshold;
        Some(odds.asked.into_iter().map(|odds| odds - threshold).collect())
    }
}
