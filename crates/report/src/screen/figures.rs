//! The pieces that the screens of `rules` and `evaluate` share.

use thumbrule::results::{ClassScore, Counts, Performance, Risks, Rule, Stratum, Verdict};
use thumbrule::{DataOptions, Metric, Predicate, RulesModel};

use super::layout::{grid, one_line};
use crate::score::{Line, lines};
use crate::words::{
    self, baseline, count, counted, estimate, is_checklist, percent, ratio, requirement, share,
    with_interval,
};

/// `disease = "yes" (138 rows, 46%)`
pub fn event(event: &str, (events, rows): (usize, usize), risk: Option<f64>) -> String {
    match risk {
        Some(risk) => {
            format!("{event} ({}, a risk of {})", counted(events, "event"), percent(risk))
        }
        None => format!(
            "{event} ({}, {})",
            counted(events, "row"),
            percent(events as f64 / rows as f64)
        ),
    }
}

/// The risks by the horizon.
pub fn risks(of: &Risks) -> [String; 1] {
    let [yes, no] = [of.yes, of.no].map(|risk| with_interval(risk, percent));
    [format!("{yes} where it says yes, {no} where it says no")]
}

/// A rule with one of its parts on each line.
pub fn rule_block(rule: &Predicate) -> String {
    let has_points = matches!(rule.rule(), Rule::Points { .. }) && !is_checklist(rule.rule());
    let heading = match rule.rule() {
        Rule::Points { threshold, .. } if has_points => {
            format!("Add up the points, and say yes at {threshold} or more")
        }
        other => format!("Say yes when {}", requirement(other)),
    };
    let parts = lines(rule).into_iter().map(|Line { points, text, continues }| {
        let lead = if continues { "or " } else { "" };
        let points =
            if has_points { format!("{:>7}  ", format!("{lead}{points}")) } else { String::new() };
        one_line(&format!("{points:>6}{text}"))
    });
    let named = rule.derived().iter().filter(|derived| derived.is_named());
    let lines: String =
        parts.chain(named.map(|derived| one_line(&format!("    where {derived}")))).collect();
    format!("  {heading}:\n{lines}")
}

/// The labels and units of a model's columns.
pub fn glossary(model: &RulesModel) -> String {
    let names = &model.inputs.dictionary;
    let known = model.inputs.columns.iter().filter(|input| names.title(&input.name) != input.name);
    known
        .map(|input| one_line(&format!("      {}: {}", input.name, names.title(&input.name))))
        .collect()
}

/// The ordered list of three or more classes.
pub fn list_block(model: &RulesModel) -> String {
    let line = |label: &str, when: String| vec![format!("    {label}"), when];
    let steps = model.rules.iter().map(|step| line(&step.label, format!("if {}", step.rule)));
    let lines = grid(&[], steps.chain([line(&model.default, "otherwise".into())]));
    format!("  Take the first line that holds:\n{lines}")
}

/// `found 197, missed 15, false alarms 8, rightly cleared 349`
pub fn counts(of: &Counts) -> String {
    let [tp, fp, fn_, tn] = [of.tp, of.fp, of.fn_, of.tn].map(count);
    format!("found {tp}, missed {fn_}, false alarms {fp}, rightly cleared {tn}")
}

/// The score against the baseline and the floors, the shares and ratios, and the 2 × 2 counts.
pub fn performance(metric: Metric, of: &Performance, data: &DataOptions) -> Vec<String> {
    let shares = [of.sensitivity, of.specificity, of.precision, of.negative_predictive_value];
    let [sensitivity, specificity, ppv, npv] = shares.map(|of| with_interval(of, share));
    let ratios = [of.lift, of.positive_likelihood_ratio, of.negative_likelihood_ratio];
    let [lift, yes, no] = ratios.map(|of| of.map_or("undefined".into(), |of| ratio(of.score)));
    let flagged = percent(of.counts.flagged().unwrap_or(0.0));
    let baseline = baseline(metric, of.baseline, of.baseline_flagged);
    let mut lines = vec![format!("{metric} {}; {baseline}", estimate(metric, &of.score))];
    lines.extend(warning(of.verdict, words::baseline_act(of.baseline_flagged)));
    lines.extend(of.floors.iter().map(words::floor));
    lines.extend([
        format!("sensitivity {sensitivity}, specificity {specificity}"),
        format!("PPV {ppv}, NPV {npv}"),
        format!("flags {flagged}, lift {lift}; likelihood ratio {yes} for yes, {no} for no"),
        counts(&of.counts),
    ]);
    lines.extend(
        data.weight.iter().map(|weight| format!("these are sums of the weight {weight}, not rows")),
    );
    lines.extend(
        data.follow_up.horizon.map(|_| "these allow for the rows lost before the horizon".into()),
    );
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

/// The figures of a rule for each level of `column`.
pub fn by_level(column: &str, metric: Metric, levels: &[Stratum<Performance>]) -> String {
    // The score is left out where it is one of the shares.
    let is_share = matches!(metric, Metric::Sensitivity | Metric::Specificity | Metric::Precision);
    let (name, score) = (metric.to_string(), (!is_share).then_some(metric));
    let line = |of: &Performance| {
        let shares =
            [of.sensitivity, of.specificity, of.precision].map(|of| with_interval(of, share));
        let score = score.map(|metric| estimate(metric, &of.score));
        [count(of.counts.tp + of.counts.fn_)].into_iter().chain(shares).chain(score).collect()
    };
    let mut header = vec![column, "Rows", "Events", "Sensitivity", "Specificity", "PPV"];
    header.extend(score.map(|_| name.as_str()));
    strata(&header, levels, line)
}

/// The figures of a list for each level of `column`.
pub fn list_by_level(column: &str, levels: &[Stratum<ClassScore>]) -> String {
    let line = |of: &ClassScore| {
        vec![estimate(Metric::Accuracy, &of.accuracy), format!("{:.3}", of.baseline)]
    };
    strata(&[column, "Rows", "Accuracy", "Commonest class"], levels, line)
}

/// A table of the largest levels, in their own order.
fn strata<P>(header: &[&str], levels: &[Stratum<P>], cells: impl Fn(&P) -> Vec<String>) -> String {
    const SHOWN: usize = 40;
    let mut shown = Vec::from_iter(0..levels.len());
    shown.sort_by_key(|&at| std::cmp::Reverse(levels[at].rows));
    shown.truncate(SHOWN);
    shown.sort_unstable();
    let line = |&at: &usize| {
        let Stratum { level, rows, performance } = &levels[at];
        [vec![level.clone(), rows.to_string()], cells(performance)].concat()
    };
    match levels.len() {
        0 => String::new(),
        1..=SHOWN => grid(header, shown.iter().map(line)),
        all => {
            format!("{}  and {} smaller ones\n", grid(header, shown.iter().map(line)), all - SHOWN)
        }
    }
}

/// The line below a score of classes, where rows are weighted.
pub fn weighted(weight: Option<&str>) -> Option<String> {
    weight.map(|weight| format!("weighted by {weight}"))
}

fn warning(verdict: Verdict, baseline: &str) -> Option<String> {
    words::warning(verdict, baseline).map(|(lead, rest)| lead.to_uppercase() + &rest)
}

fn coverage(share: f64) -> Option<String> {
    (share < 1.0).then(|| format!("on the {} of rows that get an answer", percent(share)))
}
