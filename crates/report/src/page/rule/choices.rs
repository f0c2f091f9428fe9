//! The rules that can take the recommended one's place, and the switches that call for them.

use std::collections::BTreeSet;

use maud::{Markup, html};
use serde_json::json;
use thumbrule::results::Verdict;
use thumbrule::{RulesModel, RulesResult};

use super::alternatives::ranked;
use super::calculator::calculator;
use super::card::Rates;
use super::{top, verdicts};
use crate::page::rules::answer;

fn needs(model: &RulesModel) -> Vec<&str> {
    model.inputs.columns.iter().map(|input| input.name.as_str()).collect()
}

/// `shortlist` is as in [`answer`].
pub fn choices(result: &RulesResult, shortlist: Option<usize>) -> Markup {
    let supplement = &result.supplement;
    let rules = Vec::from_iter(result.outcomes.iter().flat_map(ranked));
    let is_other = |model: &&RulesModel| model.rules[0].rule != result.model.rules[0].rule;
    let listed = rules.iter().filter(|_| !result.model.rules.is_empty()).filter_map(|rule| {
        supplement.listed.iter().find(|model| model.rules[0].rule == rule.text).filter(is_other)
    });
    let mut seen = BTreeSet::new();
    let stand_ins = supplement.without.iter().flat_map(|(_, found)| needs(&found.model));
    let columns = needs(&result.model).into_iter().chain(stand_ins);
    let columns = columns.chain(rules.iter().flat_map(|rule| rule.text.sources()));
    let switches = Vec::from_iter(columns.filter(|name| seen.insert(*name)));
    let rest = " The evidence further down is for the recommended one.";
    html! {
        @if !result.model.rules.is_empty() {
            fieldset #switches hidden data-needs=(json!(needs(&result.model))) {
                legend { "I cannot measure:" }
                @for name in switches {
                    label {
                        input type="checkbox" role="switch" value=(name);
                        (result.options.data.dictionary.label(name))
                    }
                }
                button type="button" hidden { "Back to the recommended rule" }
            }
            @for (column, found) in &supplement.without {
                template data-without=(column) data-needs=(json!(needs(&found.model))) {
                    p.hint {
                        "This was searched for and tested without "
                        b { (result.options.data.dictionary.label(column)) } "." (rest)
                    }
                    (answer(found, shortlist.map(|columns| columns.saturating_sub(1))))
                }
            }
            @for model in listed {
                template data-rule=(model.rules[0].rule) data-needs=(json!(needs(model))) {
                    p.hint { "This is one of the other rules." (rest) }
                    (top(model, Verdict::NotTested, &verdicts::untested(model.metric, None)))
                    (calculator(model, Verdict::NotTested, Rates {
                        patterns: &model.rules[0].patterns,
                        score: None,
                        unseen: None,
                        rows: "training rows",
                        weighted: result.options.data.is_weighted(),
                    }))
                }
            }
            template data-needs="[]" {
                p.alarm { "This page holds no rule to use without those columns. Leave them out, and run again." }
            }
        }
    }
}
