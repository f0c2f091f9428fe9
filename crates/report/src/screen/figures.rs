//! The pieces that the screens of `rules` and `evaluate` share.

use thumbrule::results::{ClassScore, Estimate, Performance, Verdict};
use thumbrule::{Metric, Predicate, RulesModel};

use super::layout::grid;
use crate::words::{self, baseline, count, counted, estimate, percent, requirement};

/// `disease = "yes" (138 rows, 46%)`
pub fn event(event: &str, events: usize, rows: usize) -> String {
    format!("{event} ({}, {})", counted(events, "row"), percent(events as f64 / rows as f64))
}

/// A rule with one of its parts on each line.
pub fn rule_block(rule: &Predicate) -> String {
    let heading = requirement(rule.rule());
    let parts = rule.rule().clauses().into_iter().map(|clause| {
        let points = clause.points.map_or_else(String::new, |points| format!("{points}  "));
        format!("{points:>6}{}\n", rule.clause_text(&clause))
    });
    let named = rule.derived().iter().filter(|derived| derived.is_named());
    let lines: String =
        parts.chain(named.map(|derived| format!("    where {derived}\n"))).collect();
    format!("  Say yes when {heading}:\n{lines}")
}

/// The ordered list of three or more classes.
pub fn list_block(model: &RulesModel) -> String {
    let line = |label: &str, when: String| vec![format!("    {label}"), when];
    let steps = model.rules.iter().map(|step| line(&step.label, format!("if {}", step.rule)));
    let lines = grid(&[], steps.chain([line(&model.default, "otherwise".into())]));
    format!("  Take the first line that holds:\n{lines}")
}

/// The score against the baseline, the four shares and the 2 × 2 counts.
pub fn performance(metric: Metric, of: &Performance, weight: Option<&str>) -> Vec<String> {
    let share = |name: &str, share: &Option<Estimate>| match share {
        Some(Estimate { score, low, high }) => format!("{name} {score:.2} ({low:.2} to {high:.2})"),
        None => format!("{name} undefined"),
    };
    let [tp, fp, fn_, tn] = [of.counts.tp, of.counts.fp, of.counts.fn_, of.counts.tn].map(count);
    let baseline = baseline(metric, of.baseline, of.baseline_says_yes);
    let mut lines = vec![format!("{metric} {}; {baseline}", estimate(metric, &of.score))];
    lines.extend(warning(of.verdict, "giving every row the same answer"));
    lines.extend([
        format!(
            "{}, {}",
            share("sensitivity", &of.sensitivity),
            share("specificity", &of.specificity)
        ),
        format!("{}, {}", share("PPV", &of.precision), share("NPV", &of.negative_predictive_value)),
        format!("found {tp}, missed {fn_}, false alarms {fp}, rightly cleared {tn}"),
    ]);
    lines.extend(weight.map(|weight| format!("these are sums of the weight {weight}, not rows")));
    lines.extend(coverage(of.coverage));
    lines
}

pub fn class_score(of: &ClassScore) -> Vec<String> {
    let (accuracy, balanced) = (estimate(Metric::Accuracy, &of.accuracy), of.balanced_accuracy);
    let mut lines = vec![
        format!("accuracy {accuracy}, balanced accuracy {balanced:.3}"),
        format!("always naming the commonest class scores {:.3}", of.baseline),
    ];
    lines.extend(warning(of.verdict, "that"));
    lines.extend(coverage(of.coverage));
    lines
}

/// The line below a score of classes, where rows are weighted.
pub fn weighted(weight: Option<&str>) -> Option<String> {
    weight.map(|weight| format!("weighted by {weight}"))
}

fn warning(verdict: Verdict, baseline: &str) -> Option<String> {
    words::warning(verdict).map(|warning| format!("{} than {baseline}", warning.to_uppercase()))
}

fn coverage(share: f64) -> Option<String> {
    (share < 1.0).then(|| format!("on the {} of rows that get an answer", percent(share)))
}
