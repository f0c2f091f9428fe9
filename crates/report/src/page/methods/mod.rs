//! A methods section that could go into a paper.

mod data;
mod reporting;
mod score;
mod search;

use maud::{Markup, html};
use serde::Serialize;
use thumbrule::results::{Basis, DataSummary};
use thumbrule::{
    Discovery, Evaluation, PatternsResult, RulesResult, SelectResult, ValidationOptions,
};

use crate::page::frame::{many, section};
use crate::words::{counted, first_few, percent};
use data::{NAMED, blanks, data, intervals, metric, validation};
use reporting::{events, tripod};
use search::{rule_validation, search};

/// Longer options are mostly a list of columns, and would only swell the page.
const MAX_OPTIONS: usize = 20_000;
const TREE: &str = "Rows were learned one at a time into a tree of similar rows, without their \
                    labels (Unsupervised Cognition).";

const STREAMED: &str = "The patterns are branches of that tree, and depend on the order of the \
                        rows. Those of fewer than five rows are counted and not shown.";
const SETTLED: &str = "Its branches, grown on the principal axes of the standardised columns and \
                       within each class if there are any, were merged as a mixture of normal \
                       distributions whose size an information criterion chose. Stability is a \
                       pattern’s mean Jaccard overlap with its best match in ten resamples of 80% \
                       of the rows. Each rule is described on the rows that it was found in.";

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

fn selecting(result: &SelectResult) -> Vec<String> {
    let options = &result.options.selection;
    let passing = format!(
        "We grew a tree for each of {} of {}, and correlated every column with {} over its patterns \
         (about {:.0} a tree). A column passed in an order if |r| > {} and p < {}.",
        many(options.orders, "random order"),
        many(result.rows_per_order, "row"),
        result.target,
        result.patterns_per_order,
        options.thresholds().min_correlation,
        options.thresholds().max_p
    );
    let kept = match result.basis {
        Basis::Panel => format!(
            "We chose a panel of {} with little redundancy, whatever those thresholds.",
            counted(result.features.len(), "column")
        ),
        Basis::Patterns => format!(
            "We kept the columns that passed in at least {} of the orders.",
            percent(options.thresholds().confidence)
        ),
    };
    let chosen = options.is_automatic().then(|| {
        "Where the columns showed signal, cross-validation inside the training rows chose between \
         those that passed and panels of several sizes."
            .to_owned()
    });
    [TREE.into(), passing].into_iter().chain(chosen).chain([kept]).collect()
}

pub fn rules(result: &RulesResult) -> Markup {
    let fitting =
        result.options.score.map_or_else(|| search(result), |of| score::fitting(result, &of));
    let mut validation =
        rule_validation(result, "every learned step (cuts, derived columns and the search)");
    validation.extend(score::reference(result));
    let paragraphs = [
        [data(&result.data, &result.options.data, &result.version), vec![events(result)], fitting]
            .concat(),
        validation,
        tripod(result),
    ];
    framed(&paragraphs, &result.options)
}

pub fn evaluation(result: &Evaluation) -> Markup {
    let rules = Vec::from_iter(result.model.rules.iter().map(|step| step.rule.to_string()));
    let mut text = data(&result.data, &result.options.data, &result.version);
    text.push(format!(
        "We scored {} against {} by {}, without fitting anything.",
        rules.join("; then "),
        result.target,
        metric(result.options.metric.unwrap_or_default())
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
    text.push((if result.streamed { STREAMED } else { SETTLED }).into());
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
    let mut narrowing = [
        data(&rules.data, &rules.options.data, &rules.version),
        vec![events(rules)],
        selecting(select),
    ]
    .concat();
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
    framed(&[narrowing, search(rules), rule_validation(rules, steps), tripod(rules)], &options)
}
