use thumbrule::Evaluation;
use thumbrule::results::RuleEvaluation;

use super::figures;
use super::layout::{blocks, fact, grid, one_line};
use super::score::risk_table;
use crate::score::grades;
use crate::words::{counted, estimate};

/// The screen of `evaluate`.
pub fn evaluation(result: &Evaluation) -> String {
    let metric = result.options.metric.unwrap_or_default();
    let weight = result.options.data.weight.as_deref();
    let title = format!("{}: {}. Predicting", result.data.name, counted(result.rows, "row"));
    let headline = |event: &str| one_line(&format!("{title} {event}."));
    let grouped = result.data.group.iter().map(|group| format!("by {group}"));
    let intervals = fact("Intervals", grouped);
    let by = result.options.by.as_deref().unwrap_or_default();
    let Some(list) = &result.list else {
        let (outcome, rule) = (&result.outcomes[0], &result.outcomes[0].rule.text);
        let table = outcome.score.iter().map(|score| risk_table(rule, score, "on these rows"));
        let performance = figures::performance(metric, &outcome.performance, &result.options.data);
        let screen = format!(
            "{}\n{}\n{}{intervals}",
            headline(&figures::event(
                &outcome.event,
                (outcome.events, result.rows),
                outcome.risk.as_ref().map(|_| outcome.event_share)
            )),
            blocks(
                [figures::rule_block(rule), figures::glossary(&result.model)]
                    .into_iter()
                    .chain(table)
            ),
            fact(
                "On these rows",
                performance.into_iter().chain(outcome.score.iter().flat_map(grades))
            ) + &fact("Risk by then", outcome.risk.iter().flat_map(figures::risks)),
        );
        return blocks([screen, figures::by_level(by, metric, &outcome.by)]);
    };
    let line = |outcome: &RuleEvaluation| {
        let score = estimate(metric, &outcome.performance.score);
        vec![outcome.positive.clone(), outcome.events.to_string(), score]
    };
    let alone = format!("{metric} of its rule alone");
    let screen = format!(
        "{}\n{}\n{}{intervals}\n{}",
        headline(&result.target),
        blocks([figures::list_block(&result.model), figures::glossary(&result.model)]),
        fact(
            "On these rows",
            figures::class_score(list).into_iter().chain(figures::weighted(weight))
        ),
        grid(&["Class", "Rows", &alone], result.outcomes.iter().map(line)),
    );
    blocks([screen, figures::list_by_level(by, &result.by)])
}
