//! Joins the rules of the classes into the one list that predictions follow.

use thumbrule_rules::Predicate;
use thumbrule_search::{MAX_CONDITIONS, Missing, SearchOptions};

use super::Marks;
use super::outcome::Judged;
use super::shadow::is_shadowed;
use super::trial::{Choice, by_repeat};
use super::work::Setting;
use crate::data::{Classes, Cohort};
use crate::error::listed;
use crate::validation::{ClassScore, Fold};
use crate::{AnswerPattern, ClassRule, Inputs, RulesModel};

/// How many typical rows' worth of pull a rate gets towards that of a wider set of rows.
const SMOOTHING: f64 = 2.0;

/// Rules in the order in which they are tried.
pub(crate) struct List<'a> {
    steps: Vec<(usize, &'a Predicate, &'a Marks)>,
    default: usize,
}

impl<'a> List<'a> {
    /// The list of one event's rule.
    pub fn of_event(event: usize, rule: &'a Predicate, marks: &'a Marks) -> Self {
        Self { steps: vec![(event, rule, marks)], default: 1 - event }
    }

    /// The most precise rule goes first, and the commonest class that remains is the default.
    fn learn(mut choices: Vec<(usize, &'a Choice<'a>)>, setting: &Setting, rows: &[u32]) -> Self {
        if let (Some(event), [(_, choice)]) = (setting.classes.event, choices.as_slice()) {
            return match &choice.rule {
                Some((rule, marks)) => Self::of_event(event, rule, marks),
                None if choice.answer(0) == Some(true) => {
                    Self { steps: Vec::new(), default: event }
                }
                None => Self { steps: Vec::new(), default: 1 - event },
            };
        }
        let precision = |choice: &Choice<'_>| choice.training.precision().unwrap_or(0.0);
        choices.sort_by(|a, b| precision(b.1).total_cmp(&precision(a.1)));
        let step = |(class, choice): (usize, &'a Choice<'a>)| {
            choice.rule.as_ref().map(|(rule, marks)| (class, rule, *marks))
        };
        let mut list = Self { steps: Vec::new(), default: 0 };
        for step in choices.into_iter().filter_map(step) {
            if !is_shadowed(step.1.rule(), list.steps.iter().map(|earlier| earlier.1.rule())) {
                list.steps.push(step);
            }
        }
        let (cohort, classes) = (&setting.cohort, setting.classes.labels.len());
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
        for (step, (_, _, marks)) in self.steps.iter().enumerate() {
            if marks.answer(row)? {
                return Some(step);
            }
        }
        Some(self.steps.len())
    }

    fn decided_at(&self, step: usize, rows: &[u32]) -> impl Iterator<Item = u32> {
        rows.iter().copied().filter(move |&row| self.deciding_step(row) == Some(step))
    }

    fn answers(&self, rows: &[u32]) -> Vec<(u32, Option<usize>)> {
        let class = |step: usize| self.steps.get(step).map_or(self.default, |step| step.0);
        rows.iter().map(|&row| (row, self.deciding_step(row).map(class))).collect()
    }

    /// A note on the classes whose rule is left out, or decides none of the training rows.
    fn idle(&self, setting: &Setting, judged: &[Judged<'_>]) -> Option<String> {
        let decides = |class: usize| {
            let step = self.steps.iter().position(|step| step.0 == class);
            step.is_some_and(|step| self.decided_at(step, &setting.cohort.rows).next().is_some())
        };
        let idle = judged.iter().filter(|of| of.chosen().rule.is_some() && !decides(of.fit.class));
        let labels: Vec<&String> = idle.map(|of| &setting.classes.labels[of.fit.class]).collect();
        (setting.classes.event.is_none() && !labels.is_empty()).then(|| {
            format!(
                "Earlier lines of the list take every training row that meets the rule for {}. A \
                 line that no row could ever reach is left out.",
                listed(&labels)
            )
        })
    }

    /// The list with the rates that it meets among the cohort's rows.
    pub fn model(
        &self,
        (target, classes): (&str, &Classes),
        cohort: &Cohort,
        inputs: &Inputs,
        search: &SearchOptions,
    ) -> RulesModel {
        let shares = |step: usize| {
            let weights =
                cohort.class_weights(self.decided_at(step, &cohort.rows), classes.labels.len());
            let answer = self.steps.get(step).map_or(self.default, |step| step.0);
            smoothed_shares(&weights, answer, pull(cohort))
        };
        let rule =
            |(step, &(class, rule, marks)): (usize, &(usize, &Predicate, &Marks))| ClassRule {
                label: classes.labels[class].clone(),
                rule: rule.clone(),
                patterns: answer_patterns(rule, marks, cohort, class),
                shares: shares(step),
            };
        RulesModel {
            target: target.to_owned(),
            classes: classes.clone(),
            rules: self.steps.iter().enumerate().map(rule).collect(),
            default: classes.labels[self.default].clone(),
            default_shares: shares(self.steps.len()),
            metric: search.metric,
            omit_missing: search.missing != Missing::NotMet,
            inputs: inputs.only(self.steps.iter().flat_map(|(_, rule, _)| rule.sources())),
        }
    }
}

/// The model, and with three or more classes its score on unseen rows and any note on it.
pub(super) fn finish(
    inputs: &Inputs,
    setting: &Setting,
    folds: &[Fold],
    judged: &[Judged<'_>],
) -> (RulesModel, Option<ClassScore>, Option<String>) {
    let Setting { cohort, classes, options, .. } = setting;
    let chosen = judged.iter().map(|of| (of.fit.class, of.chosen())).collect();
    let list = List::learn(chosen, setting, &cohort.rows);
    let in_fold = |fold: usize| {
        let chosen = judged.iter().map(|of| (of.fit.class, of.trials[fold].chosen())).collect();
        List::learn(chosen, setting, &folds[fold].train).answers(&folds[fold].test)
    };
    let unseen = match cohort.test_rows.as_slice() {
        _ if classes.event.is_some() => Vec::new(),
        [] => by_repeat(folds, in_fold),
        test_rows => vec![list.answers(test_rows)],
    };
    let score =
        (!unseen.is_empty()).then(|| ClassScore::new(cohort, classes.labels.len(), &unseen));
    let target = options.data.target.as_deref().unwrap_or_default();
    (
        list.model((target, classes), cohort, inputs, &options.search),
        score,
        list.idle(setting, judged),
    )
}

/// The weight of the smoothing: that of a few rows, however small the weights are.
fn pull(cohort: &Cohort) -> f64 {
    let total: f64 = cohort.rows.iter().map(|&row| cohort.weight(row)).sum();
    SMOOTHING * (total / cohort.rows.len() as f64).min(1.0)
}

/// Shares that are never 0 or 1, and that favour `answer` where no row tells.
fn smoothed_shares(weights: &[f64], answer: usize, pull: f64) -> Vec<f64> {
    let prior = |class| (1.0 + f64::from(class == answer)) / (weights.len() + 1) as f64;
    let total = weights.iter().sum::<f64>() + pull;
    (0..weights.len()).map(|class| (weights[class] + pull * prior(class)) / total).collect()
}

/// The rows and events of each way to answer the conditions; none for a long typed rule.
pub(crate) fn answer_patterns(
    rule: &Predicate,
    marks: &Marks,
    cohort: &Cohort,
    event: usize,
) -> Vec<AnswerPattern> {
    let size = rule.rule().size();
    if size > MAX_CONDITIONS {
        return Vec::new();
    }
    let pattern = |bits: usize| {
        let met: Vec<bool> = (0..size).map(|place| bits >> place & 1 == 1).collect();
        let yes = rule.rule().answer(&mut met.iter().copied());
        AnswerPattern { met, yes, rows: 0, rate: 0.0, events: 0 }
    };
    let mut patterns: Vec<AnswerPattern> = (0..1 << size).map(pattern).collect();
    let (mut by_pattern, mut by_answer) = (vec![[0.0; 2]; patterns.len()], [[0.0; 2]; 2]);
    for &row in cohort.rows.iter().filter(|&&row| marks.answer(row).is_some()) {
        let (bits, is_event) = (marks.pattern(row) % patterns.len(), cohort.class(row) == event);
        patterns[bits].rows += 1;
        patterns[bits].events += usize::from(is_event);
        by_pattern[bits][usize::from(is_event)] += cohort.weight(row);
        by_answer[usize::from(patterns[bits].yes)][usize::from(is_event)] += cohort.weight(row);
    }
    let pull = pull(cohort);
    for (pattern, [others, events]) in patterns.iter_mut().zip(by_pattern) {
        let answer = usize::from(pattern.yes);
        let wider = smoothed_shares(&by_answer[answer], answer, pull)[1];
        pattern.rate = (events + pull * wider) / (others + events + pull);
    }
    patterns
}
