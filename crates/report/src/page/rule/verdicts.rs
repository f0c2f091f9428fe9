//! The two questions about a rule: is it the best, and does it hold?

use maud::{Markup, html};
use thumbrule::results::{ClassScore, Estimate, Outcome, Performance, ProofStatus, Verdict};
use thumbrule::{Metric, RulesResult};

use crate::page::frame::{Interval, Tone, capitalised, intervals, many, verdict};
use crate::words::{
    counted, estimate, floor, in_words, is_cost, percent, signed, signed_estimate, warning,
};

/// The rows that answers were scored on.
#[derive(Clone, Copy)]
pub struct Rows {
    /// As it follows "on".
    pub name: &'static str,
    /// The verdict on a rule that does well there.
    pub success: &'static str,
}

pub const UNSEEN: Rows = Rows { name: "unseen rows", success: "Holds on unseen rows" };
pub const TEST: Rows = Rows { name: "the test table", success: "Holds on the test table" };
pub const GIVEN: Rows = Rows { name: "this table", success: "Beats the baseline on this table" };

/// What the search proved. `shortlist` is the number of columns that it was narrowed to.
pub fn proof(result: &RulesResult, shortlist: Option<usize>) -> Markup {
    let options = &result.options.search;
    let scope = format!(
        "{} rules of up to {}, at {} a column",
        in_words(result.proof.rules),
        counted(options.max_conditions, "condition"),
        counted(options.cuts, "cut"),
    );
    let best = match result.outcomes.len() {
        1 => "No eligible rule of this size scores higher on the training rows",
        _ => {
            "No eligible rule of the same size scores higher for its class on the training rows; \
             the list as a whole is not covered"
        }
    };
    let of_score = format!(
        "This is {}, on the training rows.",
        crate::score::proof(result).replace("not proven: ", "")
    );
    let (tone, title, text) = match result.proof.status {
        ProofStatus::ByMargin => (
            Tone::Neutral,
            "Chosen by margin, not proven best",
            format!("These are {}. They need no normalising.", crate::words::BY_MARGIN),
        ),
        ProofStatus::Proven if result.options.score.is_some() => {
            (Tone::Good, "Proven most likely", of_score)
        }
        _ if result.options.score.is_some() => (Tone::Neutral, "Not proven best", of_score),
        ProofStatus::Proven => (
            Tone::Good,
            "Proven best among these rules",
            format!("The proof covers all {scope}. {best}."),
        ),
        ProofStatus::BestOfItsSize => {
            let text =
                format!("{best}. Larger sizes, out of {scope}, were searched without a proof.");
            (Tone::Good, "Proven best of its size", text)
        }
        ProofStatus::NotProven | ProofStatus::NothingToTry => (
            Tone::Neutral,
            "Not proven best",
            format!("This is the best that was found among {scope}."),
        ),
    };
    verdict(
        tone,
        title,
        &html! {
            p {
                (text)
                @if let Some(shortlist) = shortlist.filter(|_| result.proof.status != ProofStatus::ByMargin) {
                    " The search had a shortlist of "
                    b { (shortlist) " of the " (many(result.data.columns, "column")) }
                    "; any proof covers those alone."
                }
            }
        },
    )
}

/// `training` is the outcome of a lone rule.
pub fn untested(metric: Metric, training: Option<&Outcome>) -> Markup {
    let line = |name: &str, score| Interval::reference(name, signed(metric, score));
    verdict(
        Tone::Doubtful,
        "Not tested on unseen rows",
        &html! {
            p {
                "Every figure here is from the training rows. The best of many rules looks good "
                "even on pure noise, so its " (metric) (gloss(metric)) " is not evidence."
            }
            @if let Some((of, rule)) = training.and_then(|of| Some((of, of.recommended.as_ref()?))) {
                @let baseline = line(&baseline_name(of.baseline_flagged), of.baseline);
                (intervals(&[line("In training", rule.score), baseline], scale(metric)))
            }
        },
    )
}

/// What a chart calls the baseline that flags a share `flagged` of the rows.
pub fn baseline_name(flagged: f64) -> String {
    match flagged {
        0.0 => "Flag no one".into(),
        1.0 => "Flag everyone".into(),
        _ => format!("Flag {} at random", percent(flagged)),
    }
}

/// The least reach of a bar of scores.
pub fn scale(metric: Metric) -> f64 {
    if matches!(metric, Metric::Cost { .. } | Metric::NetBenefit { .. }) { 0.0 } else { 1.0 }
}

pub fn of_rule(metric: Metric, of: &Performance, rows: Rows) -> Markup {
    let lines = [
        Interval::new("This rule", signed_estimate(metric, &of.score)),
        Interval::reference(&baseline_name(of.baseline_flagged), signed(metric, of.baseline)),
    ];
    judged(
        of.verdict,
        rows,
        &html! {
            p {
                (figure(metric, &of.score, rows, of.coverage))
                @if is_cost(metric) { " Lower is better." }
                @for check in &of.floors { " " (capitalised(&floor(check))) "." }
            }
            (intervals(&lines, scale(metric)))
        },
    )
}

pub fn of_classes(subject: &str, of: &ClassScore, rows: Rows) -> Markup {
    let lines =
        [Interval::new(subject, of.accuracy), Interval::reference("Commonest class", of.baseline)];
    judged(
        of.verdict,
        rows,
        &html! {
            p {
                (figure(Metric::Accuracy, &of.accuracy, rows, of.coverage))
                (format!(" Balanced accuracy {:.3}.", of.balanced_accuracy))
            }
            (intervals(&lines, 1.0))
        },
    )
}

fn figure(metric: Metric, score: &Estimate, rows: Rows, coverage: f64) -> Markup {
    html! {
        (capitalised(&metric.to_string())) (gloss(metric)) " " b { (estimate(metric, score)) } " on " (rows.name)
        @if coverage < 1.0 { ", among the " b { (percent(coverage)) " that get an answer" } }
        "."
    }
}

/// What a metric whose name says nothing measures.
fn gloss(metric: Metric) -> &'static str {
    match metric {
        Metric::F1 | Metric::FBeta(_) => " (from 0 to 1: few misses and few false alarms)",
        Metric::Youden => " (sensitivity plus specificity, less 1)",
        Metric::Mcc => " (the correlation of answer and outcome)",
        _ => "",
    }
}

pub fn judged(of: Verdict, rows: Rows, body: &Markup) -> Markup {
    let failure = |(lead, rest)| format!("{lead}{rest}");
    verdict(of.into(), &warning(of, "the baseline").map_or(rows.success.into(), failure), body)
}
