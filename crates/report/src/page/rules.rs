//! The page of a search for rules.

use maud::{Markup, html};
use thumbrule::results::{Comparison, Outcome};
use thumbrule::{Metric, RulesResult};

use crate::page::frame::{Interval, Page, capitalised, grouped, intervals, many, notes, section};
use crate::page::rule::alternatives::alternatives;
use crate::page::rule::calculator::calculator;
use crate::page::rule::card::Rates;
use crate::page::rule::score::{calibration, ladder};
use crate::page::rule::statement::claim;
use crate::page::rule::verdicts::{self, Rows, TEST, UNSEEN};
use crate::page::rule::{charts, follow_up, people, strata, top};
use crate::score::{noun, risk_rows};
use crate::words::{by_column, count, estimate, lead, percent, score, signed, signed_estimate};

/// How many classes get charts of their own, which keeps the page small.
const DETAILED_CLASSES: usize = 10;

pub fn page(result: &RulesResult) -> Page {
    let article = if result.model.rules.is_empty() { "No" } else { "A" };
    let (title, outcome) = match result.outcomes.as_slice() {
        [only] => (
            format!("{article} {} for {}", noun(result), claim(&result.model, &only.positive)),
            events(only.events, only.event_share),
        ),
        all => (format!("Rules for {}", result.target), format!("{} classes", all.len())),
    };
    let (rows, columns) = (many(result.rows, "row"), many(result.data.columns, "column"));
    Page {
        kind: if result.options.score.is_some() { "Score" } else { "Rule" },
        title,
        facts: vec![result.data.name.clone(), rows, columns, outcome],
    }
}

pub fn events(events: usize, share: f64) -> String {
    format!("{} ({})", many(events, "event"), percent(share))
}

fn unseen(result: &RulesResult) -> Rows {
    if result.data.test_rows > 0 { TEST } else { UNSEEN }
}

/// The rule, its verdicts, what it does to people, and the means to use it.
pub fn answer(result: &RulesResult, shortlist: Option<usize>) -> Markup {
    let (model, metric, rows) = (&result.model, result.options.search.metric, unseen(result));
    let proof = verdicts::proof(result, shortlist);
    let only = model.classes.event.and(result.outcomes.first());
    if let Some(first) = result.outcomes.first().filter(|_| model.rules.is_empty()) {
        return html! {
            p.alarm {
                b { "No rule is recommended." } " " (capitalised(first.reason.as_deref().unwrap_or_default())) "."
            }
            (notes(&result.notes))
        };
    }
    let weighted = result.options.data.is_weighted();
    let (verdict, holds, people) =
        match (only.and_then(|only| only.performance.as_ref()), &result.list) {
            (Some(of), _) => {
                let [event, other] =
                    [&model.rules[0].label, &model.default].map(|label| claim(model, label));
                let people = people::of_rule(of, [&event, &other], rows, weighted);
                (result.verdict, verdicts::of_rule(metric, of, rows), people)
            }
            (None, Some(of)) => (
                of.verdict,
                verdicts::of_classes("These rules", of, rows),
                people::of_classes(of, &model.classes.labels, rows, weighted),
            ),
            (None, None) => {
                let verdict = only.map_or(result.verdict, |only| only.verdict_at_best);
                (verdict, verdicts::untested(metric, only), html! {})
            }
        };
    let score = only.and_then(|only| Some((only.score.as_ref()?, risk_rows(result))));
    let unseen = only.and_then(|only| Some((only.performance.as_ref()?, rows.name)));
    let patterns = only.map_or(&[][..], |_| &model.rules[0].patterns);
    html! {
        (top(model, verdict, &html! { (holds) (proof) }))
        (notes(&result.notes))
        (people)
        (follow_up::risks(only.and_then(|only| only.risk.as_ref()), &result.options.data.follow_up, rows))
        @if let Some(only) = only { (strata::of_rule(by_column(result), &only.by)) }
        (strata::of_list(by_column(result), &result.by))
        (calculator(model, verdict, Rates { patterns, score, unseen, rows: "training rows", weighted }))
    }
}

pub fn evidence(result: &RulesResult) -> Markup {
    let metric = result.options.search.metric;
    let others = format!(
        "Different explanations of the same outcome, each with its near-copies. Their {metric} is \
         from the training rows, so it flatters."
    );
    match result.outcomes.as_slice() {
        [only] if only.recommended.is_none() => html! {},
        [only] => html! {
            (compared(result, only))
            (ladder(result, only))
            (section("The evidence", "", &charts_and_sizes(result, only)))
            @if only.score.is_none() { (section("Other rules", &others, &alternatives(metric, only))) }
        },
        all => section(
            "Each class against the rest",
            "",
            &html! {
                (classes(metric, all))
                @let with_rules = all.iter().filter(|of| of.recommended.is_some());
                @for outcome in with_rules.take(DETAILED_CLASSES) {
                    details.class {
                        summary {
                            "The evidence for " b { (claim(&result.model, &outcome.positive)) }
                        }
                        (ladder(result, outcome))
                        (charts_and_sizes(result, outcome))
                        h3 { "Other rules" } p.lead { (others) }
                        (alternatives(metric, outcome))
                    }
                }
                @if all.len() > DETAILED_CLASSES {
                    p.small {
                        "Charts are drawn for the first " (DETAILED_CLASSES) " classes only."
                    }
                }
            },
        ),
    }
}

fn charts_and_sizes(result: &RulesResult, outcome: &Outcome) -> Markup {
    let metric = result.options.search.metric;
    html! {
        (sizes(result, outcome))
        .pair {
            (charts::by_size(metric, outcome))
            @if let Some(of) = &outcome.score { (calibration(of, risk_rows(result))) }
            @else { (charts::precision_and_recall(outcome, result.rows)) }
            @if let Some(of) = &outcome.performance {
                (charts::decision_curve(of, &outcome.compared, unseen(result)))
                @if let Some(rule) = outcome.recommended.as_ref().filter(|_| outcome.score.is_none()) {
                    (charts::calibration(&rule.counts, of, unseen(result)))
                }
            }
            @if outcome.score.is_none() { (charts::stability(outcome)) }
            @if let Some(of) = &outcome.shuffled { (charts::shuffled(metric, of)) }
            (charts::recurrence(outcome))
        }
    }
}

fn sizes(result: &RulesResult, outcome: &Outcome) -> Markup {
    let metric = result.options.search.metric;
    html! {
        table.stack {
            thead { tr {
                th { "Size" } th { "Best rule" } th.n { "Training " (metric) }
                @if result.folds > 0 { th.n { "Unseen " (metric) } }
                @if result.model.omit_missing { th.n { "Answers" } }
                th { "Proven" }
            } }
            tbody { @for list in &outcome.sizes {
                @if let Some(best) = list.rules.first() {
                    tr.chosen[Some(best) == outcome.recommended.as_ref()] {
                        td data-name="Size" { (list.size) }
                        td.text { code { (best.text) } }
                        td.n data-name="Training" { (score(metric, best.score)) }
                        @if let Some(of) = &list.held_out {
                            td.n data-name="Unseen" { (estimate(metric, of)) }
                        }
                        @if result.model.omit_missing {
                            td.n data-name="Answers" { (percent(best.coverage)) }
                        }
                        td data-name="Proven" { (if list.proven { "yes" } else { "no" }) }
                    }
                } @else {
                    tr.faint {
                        td data-name="Size" { (list.size) }
                        td.text colspan="5" { "no rule of this size is a candidate" }
                    }
                }
            } }
        }
        @if result.folds > 0 {
            p.small {
                @if outcome.chosen().is_some() {
                    "The shaded rule is recommended"
                    @if outcome.score.is_none() {
                        ": the smallest that does about as well on unseen rows as any"
                    }
                    ". "
                }
                "Unseen scores are those of each fold’s own best rule."
                @if result.data.test_rows == 0 {
                    " The score at the top of the page also pays for choosing the size."
                }
            }
        }
    }
}

fn classes(metric: Metric, outcomes: &[Outcome]) -> Markup {
    html! {
        table.stack {
            thead { tr {
                th { "Class" } th.n { "Rows" } th.n { "Baseline" }
                th.n { "Training " (metric) } th.n { "Unseen " (metric) }
            } }
            tbody { @for of in outcomes { tr {
                td.text { b { (of.positive) } }
                td.n data-name="Rows" { (grouped(of.events)) }
                td.n data-name="Baseline" { (score(metric, of.baseline)) }
                td.n data-name="Training" {
                    @if let Some(rule) = &of.recommended { (score(metric, rule.score)) }
                    @else { "no rule" }
                }
                td.n data-name="Unseen" {
                    (of.held_out.map_or("not tested".into(), |of| estimate(metric, &of)))
                }
            } } }
        }
    }
}

fn compared(result: &RulesResult, outcome: &Outcome) -> Markup {
    let (metric, rows) = (result.options.search.metric, unseen(result));
    let one = |typed: &Comparison| {
        let unseen = outcome.performance.as_ref().zip(typed.performance.as_ref());
        let (lines, finding) = match unseen {
            Some((own, other)) => (
                [("New rule", own), ("Given rule", other)]
                    .map(|(name, of)| Interval::new(name, signed_estimate(metric, &of.score))),
                format!(
                    "On {}, the new rule {}. It misses {} and raises {} false alarms, where \
                     the given rule misses {} and raises {}.",
                    rows.name,
                    lead(own, typed).unwrap_or_default(),
                    count(own.counts.fn_),
                    count(own.counts.fp),
                    count(other.counts.fn_),
                    count(other.counts.fp)
                ),
            ),
            None => (
                [
                    ("New rule", outcome.recommended.as_ref().map_or(0.0, |rule| rule.score)),
                    ("Given rule", typed.rule.score),
                ]
                .map(|(name, score)| Interval::reference(name, signed(metric, score))),
                format!("This is {metric} on the training rows, which favours the new rule."),
            ),
        };
        html! {
            .pair.panel.versus {
                div { code { (typed.rule.text) } p { (finding) } }
                (intervals(&lines, verdicts::scale(metric)))
            }
        }
    };
    let body = html! { @for typed in &outcome.compared { (one(typed)) } };
    html! {
        @if !outcome.compared.is_empty() { (section("Against the rule that you gave", "", &body)) }
    }
}
