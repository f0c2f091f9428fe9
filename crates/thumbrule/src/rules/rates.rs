//! The smoothed rates that a model keeps.

use thumbrule_evidence::Cohort;
use thumbrule_rules::{Findings, Predicate};
use thumbrule_search::MAX_CONDITIONS;

use crate::model::AnswerPattern;

/// How many typical rows' worth of pull a rate gets towards that of a wider set of rows.
const SMOOTHING: f64 = 2.0;

/// The weight of the smoothing: that of a few rows, whatever the scale of the weights.
pub(super) fn pull(cohort: &Cohort) -> f64 {
    let total: f64 = cohort.rows.iter().map(|&row| cohort.weight(row)).sum();
    SMOOTHING * total / cohort.rows.len() as f64
}

/// Shares that are never 0 or 1, and that favour `answer` where no row tells.
pub(super) fn smoothed_shares(weights: &[f64], answer: usize, pull: f64) -> Vec<f64> {
    let prior = |class| (1.0 + f64::from(class == answer)) / (weights.len() + 1) as f64;
    let total = weights.iter().sum::<f64>() + pull;
    (0..weights.len()).map(|class| (weights[class] + pull * prior(class)) / total).collect()
}

/// The rows and events of each way to answer the conditions; none for a long typed rule.
pub(super) fn answer_patterns(
    rule: &Predicate,
    found: &Findings,
    (cohort, event): (&Cohort, usize),
    rows: impl Iterator<Item = u32>,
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

    for row in rows.filter(|&row| cohort.weight(row) > 0.0) {
        let met = found.met().iter().rev();
        let bits = met.fold(0, |bits, met| 2 * bits + usize::from(met[row as usize]));
        let is_event = cohort.class(row) == event;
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
