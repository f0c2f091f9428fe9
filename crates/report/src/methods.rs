//! A methods section that could go into a paper.

use maud::{Markup, html};
use serde::Serialize;
use thumbrule::data::DataSummary;
use thumbrule::{
    DataOptions, Discovery, Evaluation, Missing, PatternsResult, RulesResult, SelectResult,
    ValidationOptions,
};

use crate::page::{many, section};
use crate::words::{counted, first_few, in_words, percent};

const NAMED: usize = 10;
/// Longer options are mostly a list of columns, and would only swell the page.
const MAX_OPTIONS: usize = 20_000;
const TREE: &str = "Rows were learned one at a time into a tree of similar rows, without their \
                    labels (Unsupervised Cognition).";

fn framed(paragraphs: &[Vec<String>], options: &impl Serialize) -> Markup {
    let options = serde_json::to_string_pretty(options).unwrap_or_default();
    section(
        "Methods",
        "",
        &html! {
            .methods { @for sentences in paragraphs { p { (sentences.join(" ")) } } }
            @if options != "null" && options.len() <= MAX_OPTIONS {
                details.options { summary { "Every option" } pre { (options) } }
            }
        },
    )
}

fn names(names: &[String]) -> String {
    first_few(names.iter().map(String::as_str), NAMED)
}

fn data(of: &DataSummary, options: &DataOptions, version: &str) -> Vec<String> {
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
        ("We left out", &of.left_out, " as identifiers, dates or free text"),
        ("We read", &options.missing_codes, " as blank"),
    ];
    let lists = lists.into_iter().filter(|(_, list, _)| !list.is_empty());
    text.extend(lists.map(|(before, list, after)| format!("{before} {}{after}.", names(list))));
    text.extend(options.weight.as_ref().map(|weight| format!("Rows were weighted by {weight}.")));
    text
}

fn blanks(omit: bool) -> String {
    let how = if omit {
        "a rule was scored on the rows where its own columns are known"
    } else {
        "a comparison with a blank counted as not met"
    };
    format!("Nothing was imputed: {how}.")
}

fn intervals(of: &DataSummary) -> String {
    let units = of.group.as_ref().map_or("rows".into(), |group| format!("the groups of {group}"));
    format!(
        "Intervals are 95%, by Wilson’s and the delta method, with {units} as independent units."
    )
}

/// `steps` is what each fold repeated.
fn validation(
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
        let groups =
            of.group.as_ref().map(|group| format!(", keeping rows of the same {group} together"));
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

fn limits(result: &RulesResult) -> Option<String> {
    let search = &result.options.search;
    let shares = [
        ("sensitivity of at least", search.floors.min_sensitivity),
        ("specificity of at least", search.floors.min_specificity),
        ("precision of at least", search.floors.min_precision),
        ("a flagged share of at most", search.floors.max_flagged),
        (
            "coverage of at least",
            match search.missing {
                Missing::Omit { min_coverage } => Some(min_coverage),
                Missing::NotMet => None,
            },
        ),
    ];
    let mut limits: Vec<String> =
        shares.iter().filter_map(|(name, share)| Some(format!("{name} {}", (*share)?))).collect();
    limits.extend(
        (!search.required.is_empty()).then(|| format!("the use of {}", names(&search.required))),
    );
    let directed = Vec::from_iter(search.directions.keys().cloned());
    limits.extend(
        (!directed.is_empty()).then(|| format!("a fixed direction for {}", names(&directed))),
    );
    limits.extend(search.budget.map(|budget| format!("a measuring cost of at most {budget}")));
    (!limits.is_empty()).then(|| format!("On the training rows we required {}.", limits.join("; ")))
}

fn search(result: &RulesResult) -> Vec<String> {
    let (options, all) = (&result.options.search, || result.outcomes.iter().map(|of| &of.search));
    let event = match result.outcomes.as_slice() {
        [only] => only.event.clone(),
        _ => format!("each class of {} against the rest", result.target),
    };
    let mut text = vec![format!(
        "We searched for rules of up to {} (Human Knowledge Models), joined by AND, OR and “at \
         least k of”, that best predict {event} by the metric {}. Each numeric column had up to {} \
         at rounded, class-balanced quantiles{}. A rule was a candidate only if each of its \
         conditions improved its score.",
        counted(options.max_conditions, "condition"),
        options.metric.name(),
        counted(options.cuts, "cut"),
        if options.own_cuts.is_empty() { "" } else { ", unless we gave its cuts" },
    )];
    let derived = Vec::from_iter(all().flat_map(|of| of.derived.iter().cloned()));
    text.extend(
        (!derived.is_empty()).then(|| format!("Derived columns were {}.", names(&derived))),
    );
    text.extend(limits(result));
    text.push(blanks(result.model.omit_missing));
    text.push(match all().map(|of| of.proven_up_to).min().unwrap_or(0) {
        _ if result.outcomes.iter().all(|of| of.proven) => format!(
            "The search was exact: the best rule of each size is the one that trying all {} rules \
             would give. That proof is about the training rows and these cuts only.",
            in_words(all().map(|of| of.rules).sum())
        ),
        0 => "The search was not exhaustive, so no rule is proven best.".into(),
        size => format!(
            "The search was exact up to {}, on the training rows and these cuts; larger rules are \
             the best that a greedy search found.",
            counted(size, "condition")
        ),
    });
    text.extend(result.stop.map(|_| "The run was stopped before its end.".to_owned()));
    text.extend(result.model.classes.event.is_none().then(|| {
        "The rules were joined into a list, the most precise first, with the commonest remaining \
         class as the default."
            .to_owned()
    }));
    text
}

fn rule_validation(result: &RulesResult, steps: &str) -> Vec<String> {
    let options = ValidationOptions { folds: result.folds, ..result.options.validation };
    let mut text = validation(&options, &result.options.data, &result.data, steps);
    if result.folds > 0 {
        text.push(
            "We recommend the smallest size whose held-out score is within one paired standard \
             error of the best."
                .into(),
        );
        text.extend((result.data.test_rows == 0).then(|| {
            "The headline figures pool the folds, each at the size that the other folds chose; \
             they estimate the whole procedure, since a fold’s rule can differ from the final one."
                .to_owned()
        }));
    }
    let in_folds = result.outcomes.iter().filter_map(|of| of.search.folds_proven_up_to).min();
    if let Some(size) = in_folds.filter(|&size| size < result.options.search.max_conditions) {
        text.push(format!(
            "Beyond {} the folds used the greedy search.",
            counted(size, "condition")
        ));
    }
    if let Some(of) = result.outcomes.iter().find_map(|of| of.shuffled.as_ref()) {
        let shuffles = counted(of.scores.len(), "shuffle");
        text.push(format!("As a reference we repeated the search on {shuffles} of the outcome."));
    }
    text
}

fn selecting(result: &SelectResult) -> Vec<String> {
    let options = &result.options.selection;
    let passing = format!(
        "We grew one for each of {} of {}, and correlated every column with {} over its patterns \
         (about {:.0} a tree). A column passed in an order if |r| > {} and p < {}.",
        many(options.orders, "random order"),
        many(result.rows_per_order, "row"),
        result.target,
        result.patterns_per_order,
        options.min_correlation,
        options.max_p
    );
    let kept = match options.size {
        Some(size) => format!(
            "We chose a panel of {} with little redundancy, whatever those thresholds.",
            counted(size, "column")
        ),
        None => format!(
            "We kept the columns that passed in at least {} of the orders.",
            percent(options.confidence)
        ),
    };
    vec![TREE.into(), passing, kept]
}

pub fn rules(result: &RulesResult) -> Markup {
    let paragraphs = [
        [data(&result.data, &result.options.data, &result.version), search(result)].concat(),
        rule_validation(result, "every learned step (cuts, derived columns and the search)"),
    ];
    framed(&paragraphs, &result.options)
}

pub fn evaluation(result: &Evaluation) -> Markup {
    let rules = Vec::from_iter(result.model.rules.iter().map(|step| step.rule.to_string()));
    let mut text = data(&result.data, &result.options.data, &result.version);
    text.push(format!(
        "We scored {} against {} by the metric {}, without fitting anything.",
        rules.join("; then "),
        result.target,
        result.metric
    ));
    text.extend([blanks(result.model.omit_missing), intervals(&result.data)]);
    framed(&[text], &result.options)
}

pub fn patterns(result: &PatternsResult) -> Markup {
    let known = result.data.as_ref().zip(result.options.as_ref());
    let mut text = match known {
        Some((of, options)) => data(of, &options.data, &result.version),
        None => vec![format!(
            "We described a saved tree of {} with thumbrule {}.",
            many(result.rows, "row"),
            result.version
        )],
    };
    text.push(TREE.into());
    text.push(
        "The patterns are branches of that tree, and depend on the order of the rows. Those of \
         fewer than five rows are counted and not shown."
            .into(),
    );
    if let Some((of, options)) = known.filter(|_| result.performance.is_some()) {
        text.extend(validation(
            &tree_folds(options.validation, of),
            &options.data,
            of,
            "the scaling and the tree",
        ));
    }
    framed(&[text], &result.options)
}

/// A tree has no size to choose, so a test table takes the place of its folds.
fn tree_folds(options: ValidationOptions, of: &DataSummary) -> ValidationOptions {
    ValidationOptions { folds: if of.test_rows > 0 { 0 } else { options.folds }, ..options }
}

pub fn selection(result: &SelectResult) -> Markup {
    let (of, options) = (&result.data, &result.options);
    let paragraphs = [
        [data(of, &options.data, &result.version), selecting(result)].concat(),
        validation(
            &tree_folds(options.validation, of),
            &options.data,
            of,
            "the selection and the tree",
        ),
    ];
    framed(&paragraphs, options)
}

pub fn discovery(found: &Discovery) -> Markup {
    let Discovery { select, rules, shortlist, .. } = found;
    let mut narrowing =
        [data(&rules.data, &rules.options.data, &rules.version), selecting(select)].concat();
    narrowing.extend(
        select.reason.as_ref().map(|_| "None passed, so we went on with the strongest.".to_owned()),
    );
    narrowing.push(format!(
        "Rules were sought in {} of them, and any proof covers those alone: {}.",
        shortlist.len(),
        first_few(shortlist.iter().map(String::as_str), 3 * NAMED)
    ));
    let steps = "the whole chain (selection, cuts and the search)";
    let options =
        serde_json::json!({ "rules": rules.options, "selection": select.options.selection });
    framed(&[narrowing, search(rules), rule_validation(rules, steps)], &options)
}
