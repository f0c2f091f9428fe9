//! The sentences about the table and its validation.

use thumbrule::results::DataSummary;
use thumbrule::{DataOptions, Metric, ValidationOptions};

use crate::page::frame::many;
use crate::words::{first_few, percent};

pub const NAMED: usize = 10;

pub fn names(names: &[String]) -> String {
    first_few(names.iter().map(String::as_str), NAMED)
}

pub fn data(of: &DataSummary, options: &DataOptions, version: &str) -> Vec<String> {
    let name = if of.name.is_empty() { "a table" } else { &of.name };
    let mut text = vec![format!(
        "We analysed {name} ({}, {}; {} of cells blank; checksum {}) with thumbrule {version}.",
        many(of.rows, "row"),
        many(of.columns, "column"),
        percent(of.blank_share),
        of.checksum
    )];
    if of.unused_rows > 0 {
        let rows = many(of.unused_rows, "row");
        text.push(format!("We set aside {rows} with a blank outcome or a weight of zero."));
    }
    let lists = [
        ("We left out", &options.drop, ""),
        ("We left out", &of.left_out, " as identifiers, follow-up, dates or free text"),
        ("We read", &options.missing_codes, " as blank"),
    ];
    let lists = lists.into_iter().filter(|(_, list, _)| !list.is_empty());
    text.extend(lists.map(|(before, list, after)| format!("{before} {}{after}.", names(list))));
    text.extend(options.weight.as_ref().map(|weight| format!("Rows were weighted by {weight}.")));
    text.extend(options.follow_up.describe().map(|horizon| {
        let competing = match options.follow_up.competing.as_slice() {
            [] => String::new(),
            labels => format!(", with {} as competing", names(labels)),
        };
        format!(
            "The outcome was the event {horizon}{competing}. Rows censored before then were \
             accounted for by inverse-probability-of-censoring weights (Kaplan–Meier), which each \
             fit learned from its own training rows."
        )
    }));
    text
}

pub fn metric(metric: Metric) -> String {
    match metric {
        Metric::Cost { false_alarm, miss } => {
            format!("{metric} ({false_alarm} for a false alarm, {miss} for a miss)")
        }
        Metric::NetBenefit { threshold } => format!("{metric} at a threshold of {threshold}"),
        _ => metric.to_string(),
    }
}

pub fn blanks(omit: bool) -> String {
    let how = if omit {
        "a rule was scored on the rows where its own columns are known"
    } else {
        "a comparison with a blank counted as not met"
    };
    format!("Nothing was imputed: {how}.")
}

pub fn intervals(of: &DataSummary) -> String {
    let units = match (&of.group, of.groups) {
        (Some(group), _) => format!("the groups of {group}"),
        (None, Some(_)) => "the sets of alike rows".into(),
        (None, None) => "rows".into(),
    };
    format!(
        "Intervals are 95%, by Wilson’s and the delta method, with {units} as independent units."
    )
}

/// `steps` is what each fold repeated.
pub fn validation(
    options: &ValidationOptions,
    data: &DataOptions,
    of: &DataSummary,
    steps: &str,
) -> Vec<String> {
    let mut text = Vec::new();
    if options.folds > 0 {
        let kind = data
            .time
            .as_ref()
            .map_or("cross-validation".into(), |time| format!("validation forward in {time}"));
        let repeats = if options.repeats > 1 {
            format!(", repeated {} times", options.repeats)
        } else {
            String::new()
        };
        let group = of.group.as_deref().unwrap_or("apparent subject");
        let groups = of.groups.map(|_| format!(", keeping rows of the same {group} together"));
        text.push(format!(
            "We used {}-fold {kind}{repeats} (seed {}){}. Each fold repeated {steps} on its own \
             training rows.",
            options.folds,
            options.seed,
            groups.unwrap_or_default()
        ));
    }
    if of.test_rows > 0 {
        let rows = many(of.test_rows, "row");
        text.push(format!("The headline figures are from a separate test table of {rows}."));
    }
    text.push(if text.is_empty() {
        format!(
            "There was no validation, so every figure is from the training rows (seed {}).",
            options.seed
        )
    } else {
        intervals(of)
    });
    text
}
