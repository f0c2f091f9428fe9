use thumbrule::results::{Basis, BeforeAndAfter, Change, Feature, ProofStatus};
use thumbrule::table::{Host, Setting, message};
use thumbrule::{Discovery, Metric, SelectResult};

use super::figures::rule_block;
use super::layout::{blocks, fact, grid, one_line};
use super::patterns;
use super::rules::rules;
use crate::words::{counted, estimate, fdr, feature_name, first_few, percent};

/// How many kept columns are printed, unless they are a panel.
const COLUMNS: usize = 20;
/// How many columns and patterns `discover` prints.
const BRIEFLY: usize = 6;
const SUBSTITUTES: usize = 3;

/// The screen of `select`.
pub fn selection(result: &SelectResult, host: Host) -> String {
    let (rows, columns) = (counted(result.rows, "row"), counted(result.data.columns, "column"));
    let title = one_line(&format!("{}: {rows}, {columns}. {}.", result.data.name, summary(result)));
    let Some(reason) = &result.reason else {
        return blocks([title, kept(result, COLUMNS, host), evidence(result) + &method(result)]);
    };
    let (correlation, confidence, size) =
        (Setting::MinCorrelation, Setting::Confidence, Setting::Size.to_bare("K"));
    let advice = match result.options.selection.is_automatic() {
        true => message!("To take the best K all the same, use {}.", size),
        false => {
            message!("Lower {} or {}, or take the best K with {}.", correlation, confidence, size)
        }
    };
    let why = format!("  {reason}\n  {}\n", advice.spelt(host));
    blocks([title, why, columns_table(result, "Nearest miss", &result.nearest), method(result)])
}

/// The screen of `discover`: the rule, and then what led to it.
pub fn discovery(found: &Discovery, host: Host) -> String {
    let Discovery { select, patterns, shortlist, .. } = found;
    let sought = if found.rules.proof.status == ProofStatus::ByMargin { "Cuts" } else { "Rules" };
    let scope = format!(
        "  {sought} were sought in a shortlist of {} of the {}; any proof covers those alone.\n",
        shortlist.len(),
        counted(select.data.columns, "column")
    );
    let heading = match &select.reason {
        Some(reason) => format!(
            "{reason}\nWent on with the strongest {}.\n",
            counted(select.features.len(), "column")
        ),
        None => one_line(&format!("{}.", summary(select))),
    };
    blocks([
        rules(&found.rules),
        scope,
        score(found),
        heading,
        kept(select, BRIEFLY, host),
        evidence(select),
        one_line(&format!("In the kept columns: {}.", patterns::summary(patterns))),
        patterns::typical(patterns, BRIEFLY),
    ])
}

/// The score of a single event.
fn score(found: &Discovery) -> String {
    let [only] = found.rules.outcomes.as_slice() else { return String::new() };
    let score = only.reference.as_ref().and_then(|of| of.score_text.as_ref().zip(of.score));
    let metric = found.rules.options.search.metric;
    score.map_or_else(String::new, |(text, unseen)| {
        format!(
            "As a score: {metric} {} on unseen rows.\n\n{}",
            estimate(metric, &unseen),
            rule_block(text)
        )
    })
}

fn summary(result: &SelectResult) -> String {
    let kept = counted(result.features.len(), "column");
    match result.basis {
        Basis::Panel => format!("A panel of {kept} for {}", result.target),
        Basis::Patterns => format!("Kept {kept} for {}", result.target),
    }
}

fn kept(result: &SelectResult, limit: usize, host: Host) -> String {
    let shown = result.options.selection.size.unwrap_or(limit).min(result.features.len());
    let table = columns_table(result, "Column", &result.features[..shown]);
    match result.features.len() - shown {
        0 => table,
        more => message!(
            "{table}  and {more} more; {} and {} have them all\n",
            Setting::Json,
            Setting::Out
        )
        .spelt(host),
    }
}

fn columns_table(result: &SelectResult, title: &str, features: &[Feature]) -> String {
    let is_stable = features.iter().any(|feature| feature.stability.is_some());
    let has_substitutes = features.iter().any(|feature| !feature.substitutes.is_empty());
    let has_one_class = features.windows(2).all(|pair| pair[0].row_class == pair[1].row_class);
    let correlation = match features.first().and_then(|feature| feature.row_class.as_ref()) {
        Some(class) if has_one_class => format!("r with {} = {class}", result.target),
        _ => format!("r with {}", result.target),
    };
    let line = |feature: &Feature| {
        let class = feature.row_class.as_ref().filter(|_| !has_one_class);
        let class = class.map(|class| format!(" for {class}")).unwrap_or_default();
        let mut cells = vec![
            feature_name(feature),
            format!("{:+.2}{class}", feature.row_correlation),
            fdr(feature.fdr),
        ];
        cells.extend(is_by_patterns(result).then(|| percent(feature.confidence)));
        cells.extend(feature.stability.map(percent));
        cells.extend(has_substitutes.then(|| substitutes(feature)));
        cells
    };
    let mut header = vec![title, &correlation, "FDR"];
    header.extend(is_by_patterns(result).then_some("Confidence"));
    header.extend(is_stable.then_some("Stability"));
    header.extend(has_substitutes.then_some("Substitutes"));
    grid(&header, features.iter().map(line))
}

/// Whether the confidence decided.
fn is_by_patterns(result: &SelectResult) -> bool {
    let found_nothing = result.options.selection.is_automatic() && result.reason.is_some();
    result.basis == Basis::Patterns && !found_nothing
}

fn substitutes(feature: &Feature) -> String {
    first_few(feature.substitutes.iter().map(|other| other.name.as_str()), SUBSTITUTES)
}

fn evidence(result: &SelectResult) -> String {
    let Some(BeforeAndAfter { before, after, gain, verdict, kept_in_folds }) = &result.comparison
    else {
        return String::new();
    };
    let figure = |of| estimate(Metric::Accuracy, of);
    let verdict = match verdict {
        Change::Helped => "selection helped",
        Change::Hurt => "selection HURT",
        Change::Unclear => "selection neither clearly helped nor hurt",
    };
    let trivial = if after.classes.is_some() { "commonest class" } else { "mean" };
    let kept = match (kept_in_folds.iter().min(), kept_in_folds.iter().max()) {
        (Some(least), Some(most)) if least < most => {
            format!("the {least} to {most} kept in each fold")
        }
        _ => "those kept".to_owned(),
    };
    let lines = [
        format!("the tree's {} is {} with all columns,", before.metric, figure(&before.score)),
        format!("and {} with {kept}", figure(&after.score)),
        format!("{verdict}: a change of {}", figure(gain)),
        format!("always naming the {trivial} scores {:.3}", after.baseline),
    ];
    fact(if result.data.test_rows > 0 { "On test table" } else { "On unseen rows" }, lines)
}

fn method(result: &SelectResult) -> String {
    let options = &result.options.selection;
    let sample = match result.rows_per_order {
        rows if rows < result.rows => format!(" of {rows} sampled rows"),
        _ => String::new(),
    };
    let confidence = format!(
        "share of {}{sample} with |r| > {} and p < {} over the patterns (about {:.0})",
        counted(options.orders, "order"),
        options.thresholds().min_correlation,
        options.thresholds().max_p,
        result.patterns_per_order
    );
    let family = if result.basis == Basis::Panel { " or a substitute" } else { "" };
    let stability = result.features.first().and_then(|feature| feature.stability).map(|_| {
        format!("share of {} random halves of the rows that keep it{family}", options.resamples)
    });
    let size = (options.is_automatic() && result.basis == Basis::Panel)
        .then(|| "chosen by validation inside the training rows".to_owned());
    fact("r, FDR", ["the correlation over the rows, and its false discovery rate".to_owned()])
        + &fact("Size", size)
        + &fact("Confidence", is_by_patterns(result).then_some(confidence))
        + &fact("Stability", stability)
}
