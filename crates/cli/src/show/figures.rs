//! The pieces that the screens of `rules` and `evaluate` share.

use thumbrule::validation::ClassScore;
use thumbrule::{Estimate, Metric, Performance, Predicate, Rule, RulesModel};

use super::counted;

/// A score as people read it: a cost as a positive number.
pub fn score(metric: Metric, score: f64) -> String {
    format!("{:.3}", if is_cost(metric) { 0.0 - score } else { score })
}

fn is_cost(metric: Metric) -> bool {
    matches!(metric, Metric::Cost { .. })
}

pub fn estimate(metric: Metric, estimate: &Estimate) -> String {
    let Estimate { score: value, mut low, mut high } = *estimate;
    if is_cost(metric) {
        (low, high) = (high, low);
    }
    let [value, low, high] = [value, low, high].map(|value| score(metric, value));
    format!("{value} ({low} to {high})")
}

pub fn percent(share: f64) -> String {
    let is_extreme = (0.0 < share && share < 0.02) || (0.98 < share && share < 1.0);
    format!("{:.*}%", usize::from(is_extreme), share * 100.0)
}

/// `disease = "yes" (138 rows, 46%)`
pub fn event(event: &str, events: usize, rows: usize) -> String {
    format!("{event} ({}, {})", counted(events, "row"), percent(events as f64 / rows as f64))
}

pub fn baseline(metric: Metric, value: f64, says_yes: bool) -> String {
    let (answer, verb) =
        (if says_yes { "yes" } else { "no" }, if is_cost(metric) { "costs" } else { "scores" });
    format!("always saying {answer} {verb} {}", score(metric, value))
}

/// A rule with one of its parts on each line.
pub fn rule_block(rule: &Predicate) -> String {
    let (heading, parts) = match rule.rule() {
        Rule::AtLeast { count, of } => {
            let heading = match (*count, of.len()) {
                (2, 2) => "both of these hold".to_owned(),
                (count, all) if count == all => "all of these hold".to_owned(),
                (1, _) => "any of these holds".to_owned(),
                (count, _) => format!("at least {count} of these hold"),
            };
            (heading, &of[..])
        }
        condition => ("this holds".to_owned(), std::slice::from_ref(condition)),
    };
    let parts = parts.iter().map(|part| format!("      {}\n", rule.part_text(part)));
    let named = rule.derived().iter().filter(|derived| derived.is_named());
    let lines: String =
        parts.chain(named.map(|derived| format!("    where {derived}\n"))).collect();
    format!("  Say yes when {heading}:\n{lines}")
}

/// The ordered list of three or more classes.
pub fn list_block(model: &RulesModel) -> String {
    let labels = model.rules.iter().map(|step| &step.label).chain([&model.default]);
    let width = labels.map(|label| label.chars().count()).max().unwrap_or(0).min(40);
    let steps =
        model.rules.iter().map(|step| format!("      {:width$}  if {}\n", step.label, step.rule));
    let steps: String = steps.collect();
    format!("  Take the first line that holds:\n{steps}      {:width$}  otherwise\n", model.default)
}

/// The score against the baseline, the four shares and the 2 × 2 counts.
pub fn performance(metric: Metric, of: &Performance) -> Vec<String> {
    let share = |name: &str, share: &Option<Estimate>| match share {
        Some(Estimate { score, low, high }) => format!("{name} {score:.2} ({low:.2} to {high:.2})"),
        None => format!("{name} undefined"),
    };
    let count = |count: f64| format!("{count:.*}", usize::from(count.fract() != 0.0));
    let [tp, fp, fn_, tn] = [of.counts.tp, of.counts.fp, of.counts.fn_, of.counts.tn].map(count);
    let baseline = baseline(metric, of.baseline, of.baseline_says_yes);
    let mut lines = vec![format!("{metric} {}; {baseline}", estimate(metric, &of.score))];
    if !of.beats_baseline {
        let verdict = if of.gain.score > 0.0 { "NOT CLEARLY BETTER" } else { "NO BETTER" };
        lines.push(format!("{verdict} than giving every row the same answer"));
    }
    lines.extend([
        format!(
            "{}, {}",
            share("sensitivity", &of.sensitivity),
            share("specificity", &of.specificity)
        ),
        format!("{}, {}", share("PPV", &of.precision), share("NPV", &of.negative_predictive_value)),
        format!("found {tp}, missed {fn_}, false alarms {fp}, rightly cleared {tn}"),
    ]);
    lines.extend(coverage(of.coverage));
    lines
}

pub fn class_score(of: &ClassScore) -> Vec<String> {
    let (accuracy, balanced) = (estimate(Metric::Accuracy, &of.accuracy), of.balanced_accuracy);
    let mut lines = vec![
        format!("accuracy {accuracy}, balanced accuracy {balanced:.3}"),
        format!("always naming the commonest class scores {:.3}", of.baseline),
    ];
    if of.accuracy.low <= of.baseline {
        let verdict =
            if of.accuracy.score > of.baseline { "NOT CLEARLY BETTER" } else { "NO BETTER" };
        lines.push(format!("{verdict} than that"));
    }
    lines.extend(coverage(of.coverage));
    lines
}

fn coverage(share: f64) -> Option<String> {
    (share < 1.0).then(|| format!("on the {} of rows that get an answer", percent(share)))
}
