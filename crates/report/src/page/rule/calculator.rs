//! The calculator, and the card of answer patterns that serves without it.

use std::cmp::Reverse;

use maud::{Markup, html};
use serde_json::json;
use thumbrule::results::{AnswerPattern, Condition, Input, ScoreFigures};
use thumbrule::{Kind, Predicate, RulesModel};

use super::statement::{claim, condition, letter};
use crate::page::frame::{SHAREABLE_ROWS, bar, grouped, section};
use crate::words::percent;

/// A category with more levels offers only those that the rules name.
const MAX_CHOICES: usize = 12;

/// Where the rates come from.
#[derive(Clone, Copy)]
pub struct Rates<'a> {
    /// The answer patterns of a model's one rule; empty for a list.
    pub patterns: &'a [AnswerPattern],
    /// The figures of a sum of points, and the rows of its risk table as they follow "Risk".
    pub score: Option<(&'a ScoreFigures, &'static str)>,
    /// What their rows are called.
    pub rows: &'static str,
    pub weighted: bool,
}

pub fn calculator(model: &RulesModel, rates: Rates) -> Markup {
    let body = html! {
        .pair.tools {
            (form(model, rates))
            @if let Some((of, rows)) = rates.score {
                #card.panel { (card_title("The card")) (super::score::card(model, &model.rules[0].rule, of, rows)) }
            } @else if rates.patterns.is_empty() { (list_card(model)) } @else { (card(model, rates)) }
        }
    };
    html! { @if !model.rules.is_empty() { .using { (section("Use the rule", "", &body)) } } }
}

fn conditions(model: &RulesModel) -> impl Iterator<Item = (&Predicate, &Condition)> {
    let rules = model.rules.iter().map(|step| &step.rule);
    rules.flat_map(|rule| rule.rule().conditions().into_iter().map(move |of| (rule, of)))
}

/// The levels to choose from; `None` where a number is typed.
fn choices<'a>(model: &'a RulesModel, input: &'a Input) -> Option<Vec<&'a str>> {
    let mut levels = Vec::new();
    for (rule, of) in conditions(model) {
        if rule.sources_of(&of.column).contains(&input.name.as_str()) {
            if of.test.cut().is_some() || rule.definition(&of.column).is_some() {
                return None;
            }
            levels.extend(of.test.levels().iter().map(String::as_str));
        }
    }
    if input.levels.len() <= MAX_CHOICES {
        levels.extend(input.levels.iter().map(String::as_str));
    }
    levels.sort_unstable();
    levels.dedup();
    (input.kind != Kind::Number).then_some(levels)
}

/// What the script needs to answer as the model does.
fn program(model: &RulesModel) -> String {
    let step = |step: &thumbrule::results::ClassRule| {
        let (rule, derived) = (step.rule.rule(), step.rule.derived());
        let claim = claim(model, &step.label);
        json!({ "label": step.label, "claim": claim, "rule": rule, "derived": derived })
    };
    let inputs = model.inputs.columns.iter().zip(model.inputs.sources()).map(|(input, source)| {
        json!({ "name": input.name, "levels": choices(model, input), "codes": source.codes })
    });
    let program = json!({
        "steps": Vec::from_iter(model.rules.iter().map(step)),
        "otherwise": { "label": model.default, "claim": claim(model, &model.default) },
        "inputs": Vec::from_iter(inputs),
        "others": model.other_than_default().map(|of| json!({ "rule": of.rule(), "derived": of.derived() })),
        "omit": model.omit_missing,
    });
    program.to_string()
}

fn form(model: &RulesModel, rates: Rates) -> Markup {
    html! {
        form #calculator.panel hidden autocomplete="off" data-program=(program(model))
            data-by=(if rates.score.is_some() { "points" } else if rates.patterns.is_empty() { "step" } else { "pattern" }) {
            h3 { "Calculator" button type="reset" { "Clear" } }
            @for input in &model.inputs.columns {
                label {
                    span { (input.name) }
                    @if let Some(levels) = choices(model, input) {
                        select {
                            option { "unknown" }
                            @for level in levels { option { (level) } }
                            option { "something else" }
                        }
                    } @else {
                        input type="text" placeholder="unknown" spellcheck="false";
                    }
                }
            }
            ul.checks {
                @for (place, (rule, of)) in conditions(model).enumerate() {
                    li { span.letter { (letter(place)) } (condition(rule, of)) em {} }
                }
            }
            output aria-live="polite" { strong {} span {} }
        }
    }
}

fn card_title(title: &str) -> Markup {
    html! { h3 { (title) button #print-card type="button" hidden { "Print the card" } } }
}

/// The share of events that is shown for a pattern of enough rows.
fn rate(pattern: &AnswerPattern, rates: Rates) -> Option<f64> {
    let observed = pattern.events as f64 / pattern.rows as f64;
    (pattern.rows >= SHAREABLE_ROWS).then_some(if rates.weighted { pattern.rate } else { observed })
}

fn rate_sentence(pattern: &AnswerPattern, event: &str, rates: Rates) -> String {
    let Some(rate) = rate(pattern, rates) else {
        let rows = rates.rows;
        return format!(
            "Fewer than {SHAREABLE_ROWS} {rows} answered like this: too few for a rate."
        );
    };
    format!(
        "Of the {} {} that answered like this, {} had {event} ({}{}).",
        grouped(pattern.rows),
        rates.rows,
        grouped(pattern.events),
        percent(rate),
        if rates.weighted { ", weighted" } else { "" },
    )
}

fn card(model: &RulesModel, rates: Rates) -> Markup {
    let label = &model.rules[0].label;
    let event = claim(model, label);
    let mut patterns: Vec<(usize, &AnswerPattern)> = rates.patterns.iter().enumerate().collect();
    patterns.sort_by_key(|(bits, of)| Reverse((of.yes, bits.count_ones(), of.met.clone())));
    html! {
        #card.panel {
            (card_title("Every way to answer"))
            .scroll { table {
                thead { tr {
                    @for place in 0..patterns[0].1.met.len() {
                        th.tick { span.letter { (letter(place)) } }
                    }
                    th { "Predict" } th.n { "Rows" } th { "Observed rate" }
                } }
                tbody {
                    @for (bits, of) in patterns {
                        tr.flagged[of.yes] data-key=(bits)
                            data-rate=(rate_sentence(of, &event, rates)) {
                            @for &met in &of.met {
                                td.tick.met[met] { (if met { "yes" } else { "no" }) }
                            }
                            td.answer { (if of.yes { label } else { &model.default }) }
                            @if let Some(rate) = rate(of, rates) {
                                td.n { (grouped(of.rows)) } td { (bar(rate)) }
                            } @else {
                                td.n.faint { "<" (SHAREABLE_ROWS) } td.faint { "too few" }
                            }
                        }
                    }
                }
            } }
            p.small {
                "The rate is the " @if rates.weighted { "weighted " } "share with " (event)
                " among the "
                (rates.rows) "."
            }
        }
    }
}

fn list_card(model: &RulesModel) -> Markup {
    let steps = model.rules.iter().map(|step| (Some(&step.rule), &step.label, &step.shares));
    let steps = steps.chain([(None, &model.default, &model.default_shares)]);
    html! {
        #card.panel {
            (card_title("Take the first line that holds"))
            table {
                thead { tr { th { "If" } th { "Predict" } th { "Right" } } }
                tbody {
                    @for (step, (rule, label, shares)) in steps.enumerate() {
                        @let share = shares[model.class_of(label).unwrap_or(0)];
                        tr data-key=(step) data-rate={
                            "Right for about " (percent(share))
                            " of the training rows that this line decided."
                        } {
                            td {
                                @if let Some(rule) = rule { code { (rule) } } @else { "otherwise" }
                            }
                            td.answer { (label) }
                            td { (bar(share)) }
                        }
                    }
                }
            }
            p.small {
                "Shares are of the training rows that each line decided, smoothed so that a few "
                "rows never give 100%."
            }
        }
    }
}
