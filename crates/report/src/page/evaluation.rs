//! The page of a rule that was scored without fitting.

use maud::{Markup, html};
use thumbrule::Evaluation;
use thumbrule::results::{ClassScore, RuleEvaluation};

use crate::page::frame::{Page, Tone, grouped, many, notes, section, verdict};
use crate::page::rule::calculator::calculator;
use crate::page::rule::card::Rates;
use crate::page::rule::score::calibration;
use crate::page::rule::statement::claim;
use crate::page::rule::verdicts::{self, GIVEN};
use crate::page::rule::{charts, follow_up, people, strata, top};
use crate::page::rules::events;
use crate::words::{estimate, score};

pub fn page(result: &Evaluation) -> Page {
    let mut facts = vec![result.data.name.clone(), many(result.rows, "row")];
    let title = match (&result.list, result.outcomes.first()) {
        (None, Some(only)) => {
            facts.push(events(only.events, only.event_share));
            format!("A given rule for {}", claim(&result.model, &only.positive))
        }
        _ => format!("Given rules for {}", result.target),
    };
    Page { kind: "Evaluation", title, facts }
}

pub fn body(result: &Evaluation) -> Markup {
    match &result.list {
        Some(list) => several_classes(result, list),
        None => html! { @for only in &result.outcomes { (one_event(result, only)) } },
    }
}

fn unfitted() -> Markup {
    verdict(
        Tone::Neutral,
        "Scored as given",
        &html! {
            p {
                "Nothing was searched, so nothing is proven. The score is evidence only if the "
                "rule was made without these rows."
            }
        },
    )
}

fn one_event(result: &Evaluation, only: &RuleEvaluation) -> Markup {
    let (model, of) = (&result.model, &only.performance);
    let metric = result.options.metric.unwrap_or_default();
    let [event, other] = [&only.positive, &model.default].map(|label| claim(model, label));
    let weighted = result.options.data.is_weighted();
    let score = only.score.as_ref().map(|of| (of, "on this table"));
    let rates = Rates {
        patterns: &only.patterns,
        score,
        unseen: None,
        rows: "rows of this table",
        weighted,
    };
    let curve = html! { .pair { (charts::decision_curve(of, &[], GIVEN)) @if let Some((of, rows)) = score { (calibration(of, rows)) } } };
    let verdicts = html! { (verdicts::of_rule(metric, of, GIVEN)) (unfitted()) };
    html! {
        (top(model, result.verdict, &verdicts))
        (notes(&result.notes))
        (people::of_rule(of, [&event, &other], GIVEN, weighted))
        (follow_up::risks(only.risk.as_ref(), &result.options.data.follow_up, GIVEN))
        (strata::of_rule(result.options.by.as_deref().unwrap_or_default(), &only.by))
        (calculator(model, result.verdict, rates))
        @if only.events > 0 {
            (section("The evidence", "", &curve))
        }
    }
}

fn several_classes(result: &Evaluation, list: &ClassScore) -> Markup {
    let (model, metric) = (&result.model, result.options.metric.unwrap_or_default());
    let verdicts = html! { (verdicts::of_classes("These rules", list, GIVEN)) (unfitted()) };
    let classes = html! {
        table.stack {
            thead {
                tr {
                    th { "Class" } th.n { "Rows" } th.n { "Baseline" }
                    th.n { (metric) " of its rule alone" }
                }
            }
            tbody { @for of in &result.outcomes { tr {
                td.text { b { (of.positive) } }
                td.n data-name="Rows" { (grouped(of.events)) }
                td.n data-name="Baseline" { (score(metric, of.performance.baseline)) }
                td.n data-name=(metric) { (estimate(metric, &of.performance.score)) }
            } } }
        }
    };
    html! {
        (top(model, result.verdict, &verdicts))
        (notes(&result.notes))
        (people::of_classes(list, &model.classes.labels, GIVEN, result.options.data.is_weighted()))
        (strata::of_list(result.options.by.as_deref().unwrap_or_default(), &result.by))
        (calculator(model, result.verdict, Rates { patterns: &[], score: None, unseen: None, rows: "training rows", weighted: false }))
        (section("Each class against the rest", "", &classes))
    }
}
