//! The page of a selection of columns.

use maud::{Markup, html};
use thumbrule::results::{Basis, BeforeAndAfter, Change, Feature};
use thumbrule::{Metric, SelectResult};

use crate::page::frame::{
    Interval, Page, Tone, bar, capitalised, grouped, intervals, many, section, verdict,
};
use crate::page::rule::verdicts::{TEST, UNSEEN};
use crate::words::{estimate, fdr, feature_name, first_few, warning};

/// How many columns are on show, and how many the page holds.
const SHOWN: usize = 20;
const HELD: usize = 500;
const NAMED: usize = 12;
const SUBSTITUTES: usize = 3;

pub fn page(result: &SelectResult) -> Page {
    let (rows, columns) = (many(result.rows, "row"), many(result.data.columns, "column"));
    let title = format!("The columns that matter for {}", result.target);
    Page { kind: "Selection", title, facts: vec![result.data.name.clone(), rows, columns] }
}

pub fn overview(result: &SelectResult) -> Markup {
    let (kept, all) = (grouped(result.features.len()), many(result.data.columns, "column"));
    let names = first_few(result.features.iter().map(|of| of.name.as_str()), NAMED);
    let summary = match (&result.reason, result.basis) {
        (Some(reason), _) => verdict(
            Tone::Doubtful,
            "No column passed",
            &html! {
                p {
                    (reason)
                    @if !result.features.is_empty() { " The strongest " (kept) " went on instead." }
                }
            },
        ),
        (None, Basis::Panel) => verdict(
            Tone::Neutral,
            &format!("A panel of {kept} out of {all}"),
            &html! {
                p { "Chosen to say the most with the least overlap: " b { (names) } "." }
            },
        ),
        (None, Basis::Patterns) => verdict(
            Tone::Neutral,
            &format!("Kept {kept} of {all}"),
            &html! {
                p { "The most confident first: " b { (names) } "." }
            },
        ),
    };
    html! {
        .pair.verdicts {
            (summary)
            @match &result.comparison {
                Some(both) => (before_and_after(result, both)),
                None => (verdict(Tone::Doubtful, "Not tested on unseen rows", &html! {
                    p { "Nothing here shows that the kept columns predict as well as all of them." }
                })),
            }
        }
    }
}

fn before_and_after(result: &SelectResult, both: &BeforeAndAfter) -> Markup {
    let BeforeAndAfter { before, after, gain, .. } = both;
    let (tone, title) = match (warning(after.verdict, "the baseline"), both.verdict) {
        (Some((lead, rest)), _) => (Tone::Bad, format!("{lead}{rest}")),
        (None, Change::Helped) => (Tone::Good, "Selection helped".into()),
        (None, Change::Hurt) => (Tone::Bad, "Selection hurt".into()),
        (None, Change::Unclear) => {
            (Tone::Neutral, "Selection neither clearly helped nor hurt".into())
        }
    };
    let trivial = if after.classes.is_some() { "Commonest class" } else { "The mean" };
    let lines = [
        Interval::new("All columns", before.score),
        Interval::new("Kept columns", after.score),
        Interval::reference(trivial, after.baseline),
    ];
    let rows = if result.data.test_rows > 0 { TEST } else { UNSEEN };
    verdict(
        tone,
        &title,
        &html! {
            p {
                (capitalised(before.metric)) " of the pattern tree on " (rows.name) " changed by "
                b { (estimate(Metric::Accuracy, gain)) } "."
            }
            (intervals(&lines, 1.0))
        },
    )
}

pub fn columns(result: &SelectResult) -> Markup {
    let (title, features) = match result.features.as_slice() {
        [] => ("The nearest misses", result.nearest.as_slice()),
        kept => ("The kept columns", kept),
    };
    let (first, rest) = features.split_at(features.len().min(SHOWN));
    let options = &result.options.selection;
    let mut lead =
        "The correlation is over the rows, and FDR is its false discovery rate.".to_owned();
    if result.basis == Basis::Patterns {
        lead += &format!(
            " Confidence is the share of {} of the rows in which a column passes over the patterns.",
            many(options.orders, "order")
        );
    }
    if features.iter().any(|of| of.stability.is_some()) {
        let family = if result.basis == Basis::Panel { " or a substitute" } else { "" };
        lead += &format!(
            " Stability is the share of {} random halves of the rows that keep it{family}.",
            options.resamples
        );
    }
    let body = html! {
        (table(result, first))
        @if !rest.is_empty() {
            details {
                summary { (grouped(rest.len())) " more" }
                (table(result, &rest[..rest.len().min(HELD - SHOWN)]))
                @if features.len() > HELD {
                    p.small {
                        "The page holds the first " (HELD) "."
                    }
                }
            }
        }
    };
    html! { @if !features.is_empty() { (section(title, &lead, &body)) } }
}

fn table(result: &SelectResult, features: &[Feature]) -> Markup {
    let is_stable = features.iter().any(|of| of.stability.is_some());
    html! {
        table.features.stack {
            thead {
                tr {
                    th { "Column" } th { "Correlation" } th { "FDR" }
                    @if result.basis == Basis::Patterns { th { "Confidence" } }
                    @if is_stable { th { "Stability" } }
                }
            }
            tbody { @for of in features { tr {
                th.text {
                    (feature_name(of))
                    @if !of.substitutes.is_empty() {
                        small {
                            "or "
                            @let names = of.substitutes.iter().map(|other| other.name.as_str());
                            (first_few(names, SUBSTITUTES))
                        }
                    }
                }
                td {
                    b.high[of.row_correlation > 0.0].low[of.row_correlation < 0.0] {
                        (format!("{:+.2}", of.row_correlation))
                    }
                    " "
                    small {
                        "with " (result.target) @if let Some(class) = &of.row_class { " = " (class) }
                    }
                }
                td data-name="FDR" { (fdr(of.fdr)) }
                @if result.basis == Basis::Patterns { td data-name="Confidence" { (bar(of.confidence)) } }
                @if is_stable {
                    td data-name="Stability" { @if let Some(share) = of.stability { (bar(share)) } }
                }
            } } }
        }
    }
}
