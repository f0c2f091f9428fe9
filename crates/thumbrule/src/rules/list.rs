//! Joins the rules of the classes into the one list that predictions follow.

use thumbrule_evidence::{Candidate, Cohort, Entry};
use thumbrule_rules::is_shadowed;
use thumbrule_search::{Missing, SearchOptions};

use super::applied::Applied;
use super::rates::{pull, smoothed_shares};
use crate::data::{Classes, DataOptions, Inputs};
use crate::model::{ClassRule, RulesModel};

/// Rules in the order in which they are tried.
pub(crate) struct List<'a> {
    /// Each with the class that it names.
    steps: Vec<(usize, &'a Applied)>,
    default: usize,
}

impl<'a> List<'a> {
    /// The list of one event's rule.
    pub fn of_event(event: usize, rule: &'a Applied) -> Self {
        Self { steps: vec![(event, rule)], default: 1 - event }
    }

    /// The most precise rule goes first, and the commonest class that remains is the default.
    pub(super) fn learn(
        mut entries: Vec<(usize, Entry<'a, Applied>)>,
        (cohort, classes): (&Cohort, &Classes),
        rows: &[u32],
    ) -> Self {
        let mut list = Self { steps: Vec::new(), default: 0 };
        if let (Some(event), [(_, entry)]) = (classes.event, entries.as_slice()) {
            list.default = if entry.answer(0) == Some(true) { event } else { 1 - event };
            return entry.candidate.map_or(list, |rule| Self::of_event(event, rule));
        }
        let precision = |entry: &Entry<Applied>| entry.training.precision().unwrap_or(0.0);
        entries.sort_by(|a, b| precision(&b.1).total_cmp(&precision(&a.1)));
        for (class, own) in entries.iter().filter_map(|(class, of)| Some((*class, of.candidate?))) {
            if !is_shadowed(own.rule.rule(), list.steps.iter().map(|(_, of)| of.rule.rule())) {
                list.steps.push((class, own));
            }
        }
        let classes = classes.labels.len();
        let all = cohort.class_weights(rows.iter().copied(), classes);
        let remaining = cohort.class_weights(list.decided_at(list.steps.len(), rows), classes);
        let commoner = |best: usize, class: usize| {
            if (remaining[class], all[class]) > (remaining[best], all[best]) { class } else { best }
        };
        list.default = (0..classes).fold(0, commoner);
        list
    }

    /// The first step that says yes, or one past the last; `None` if one before has no answer.
    fn deciding_step(&self, row: u32) -> Option<usize> {
        for (step, (_, rule)) in self.steps.iter().enumerate() {
            if rule.answer(row)? {
                return Some(step);
            }
        }
        Some(self.steps.len())
    }

    fn decided_at(&self, step: usize, rows: &[u32]) -> impl Iterator<Item = u32> {
        rows.iter().copied().filter(move |&row| self.deciding_step(row) == Some(step))
    }

    fn class_at(&self, step: usize) -> usize {
        self.steps.get(step).map_or(self.default, |step| step.0)
    }

    /// A row's class, unless it gets no answer.
    pub fn answer(&self, row: u32) -> Option<usize> {
        self.deciding_step(row).map(|step| self.class_at(step))
    }

    /// Whether the rule of `class` is in the list and decides any of `rows`.
    pub(super) fn uses(&self, class: usize, rows: &[u32]) -> bool {
        let step = self.steps.iter().position(|step| step.0 == class);
        step.is_some_and(|step| self.decided_at(step, rows).next().is_some())
    }

    /// The list with the rates that it meets among the cohort's rows.
    pub fn model(
        &self,
        (cohort, classes): (&Cohort, &Classes),
        data: &DataOptions,
        search: &SearchOptions,
    ) -> RulesModel {
        let shares = |step: usize| {
            let rows = self.decided_at(step, &cohort.rows);
            let weights = cohort.class_weights(rows, classes.labels.len());
            smoothed_shares(&weights, self.class_at(step), pull(cohort))
        };
        let rule = |(step, &(class, own)): (usize, &(usize, &Applied))| ClassRule {
            label: classes.labels[class].clone(),
            rule: own.rule.clone(),
            patterns: own.patterns.clone(),
            shares: shares(step),
            profile: own.profile.clone(),
        };
        let steps = (0..=self.steps.len()).filter(|_| classes.event.is_none());
        RulesModel {
            target: data.target.clone().unwrap_or_default(),
            classes: classes.clone(),
            rules: self.steps.iter().enumerate().map(rule).collect(),
            default: classes.labels[self.default].clone(),
            default_shares: shares(self.steps.len()),
            decided: steps.map(|step| self.decided_at(step, &cohort.rows).count()).collect(),
            metric: search.metric,
            floors: search.floors,
            score: None,
            omit_missing: search.missing != Missing::NotMet,
            inputs: Inputs::new(self.steps.iter().flat_map(|(_, of)| of.inputs.clone()), data),
        }
    }
}
