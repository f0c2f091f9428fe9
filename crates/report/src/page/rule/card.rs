//! The card: every way to answer a rule, with its rates. It serves without the calculator.

use std::cmp::Reverse;

use maud::{Markup, html};
use thumbrule::RulesModel;
use thumbrule::results::{AnswerPattern, Estimate, Performance, ScoreFigures};

use super::statement::{claim, letter};
use crate::page::frame::{SHAREABLE_ROWS, bar, grouped, is_withheld};
use crate::words::{percent, with_interval};

const TOO_FEW: &str = "This line decided too few training rows for a rate.";

/// Where the rates come from.
#[derive(Clone, Copy)]
pub struct Rates<'a> {
    /// The answer patterns of a model's one rule; empty for a list.
    pub patterns: &'a [AnswerPattern],
    /// The figures of a sum of points, and the rows of its risk table as they follow "Risk".
    pub score: Option<(&'a ScoreFigures, &'static str)>,
    /// The rule's figures on rows that it did not learn from, and their name as it follows "on".
    pub unseen: Option<(&'a Performance, &'static str)>,
    /// What the rows of the patterns are called.
    pub rows: &'static str,
    pub weighted: bool,
}

pub fn card(model: &RulesModel, rates: Rates) -> Markup {
    match rates.score {
        Some((of, rows)) => html! {
            #card.panel { (card_title("The card")) (super::score::card(model, &model.rules[0].rule, of, rows)) }
        },
        None if rates.patterns.is_empty() => list_card(model),
        None => rule_card(model, rates),
    }
}

fn card_title(title: &str) -> Markup {
    html! { h3 { (title) button #print-card type="button" hidden { "Print the card" } } }
}

/// The share of events that is shown for a pattern.
fn rate(pattern: &AnswerPattern, rates: Rates) -> Option<f64> {
    let alike = rates.patterns.iter().filter(|of| of.yes == pattern.yes).map(|of| of.rows);
    let observed = pattern.events as f64 / pattern.rows as f64;
    let is_shown = !is_withheld(pattern.rows, alike);
    is_shown.then_some(if rates.weighted { pattern.rate } else { observed })
}

pub fn cleared_risk(of: &Performance) -> Option<Estimate> {
    let Estimate { score, low, high } = of.negative_predictive_value?;
    Some(Estimate { score: 1.0 - score, low: 1.0 - high, high: 1.0 - low })
}

/// The risk that goes with an answer, on unseen rows.
fn unseen_risk(says_yes: bool, event: &str, rates: Rates) -> Option<String> {
    let (of, rows) = rates.unseen?;
    let (who, risk) = match says_yes {
        true => ("flagged", of.precision?),
        false => ("cleared", cleared_risk(of)?),
    };
    Some(format!("On {rows}, {} of the {who} had {event}.", with_interval(Some(risk), percent)))
}

fn rate_sentence(pattern: &AnswerPattern, event: &str, rates: Rates) -> String {
    let own = rate(pattern, rates).map(|rate| {
        format!(
            "Of the {} {} that answered like this, {} had {event} ({}{}).",
            grouped(pattern.rows),
            rates.rows,
            grouped(pattern.events),
            percent(rate),
            if rates.weighted { ", weighted" } else { "" },
        )
    });
    let own = own.unwrap_or_else(|| "The rate of this way to answer is withheld.".to_owned());
    Vec::from_iter(unseen_risk(pattern.yes, event, rates).into_iter().chain([own])).join(" ")
}

fn rule_card(model: &RulesModel, rates: Rates) -> Markup {
    let label = &model.rules[0].label;
    let event = claim(model, label);
    let mut patterns: Vec<(usize, &AnswerPattern)> = rates.patterns.iter().enumerate().collect();
    patterns.sort_by_key(|(bits, of)| Reverse((of.yes, bits.count_ones(), of.met.clone())));
    html! {
        #card.panel {
            (card_title("Every way to answer"))
            @for risk in [true, false].into_iter().filter_map(|yes| unseen_risk(yes, &event, rates)) {
                p.risk { b { (risk) } }
            }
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
                                td {} td.faint { "withheld" }
                            }
                        }
                    }
                }
            } }
            p.small {
                "The rate is the " @if rates.weighted { "weighted " } "share with " (event)
                " among the "
                (rates.rows) ". It is withheld under " (SHAREABLE_ROWS)
                " rows, and where it would give such a count away."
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
                        @let is_few = model.decided.get(step).is_some_and(|&rows| rows < SHAREABLE_ROWS);
                        @let share = shares.get(model.class_of(label).unwrap_or(0)).filter(|_| !is_few);
                        tr data-key=(step) data-rate=(share.map_or(TOO_FEW.into(), |&share| format!(
                            "Right for about {} of the training rows that this line decided.", percent(share)
                        ))) {
                            td {
                                @if let Some(rule) = rule { code { (rule) } } @else { "otherwise" }
                            }
                            td.answer { (label) }
                            @if let Some(&share) = share { td { (bar(share)) } } @else { td.faint { "too few rows" } }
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
