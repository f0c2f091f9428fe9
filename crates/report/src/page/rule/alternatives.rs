//! Other rules, with near-copies folded under the best of their kind.

use maud::{Markup, html};
use serde_json::json;
use thumbrule::Metric;
use thumbrule::results::{Outcome, RuleSummary, Supplement};

use crate::words::{percent, plain, score};

/// How many groups are on show at a time.
const GROUPS: usize = 6;

/// The rules up to the recommended size by score, and then the larger ones, whose training
/// scores flatter more.
pub fn ranked(outcome: &Outcome) -> Vec<&RuleSummary> {
    let chosen = outcome.recommended.as_ref();
    let size = chosen.map_or(0, |rule| rule.size);
    let mut rules: Vec<&RuleSummary> = outcome
        .sizes
        .iter()
        .flat_map(|list| list.rules.iter().take(Supplement::RULES_OF_A_SIZE))
        .collect();
    let tier = |rule: &RuleSummary| (Some(rule) != chosen, rule.size.max(size));
    rules.sort_by(|a, b| tier(a).cmp(&tier(b)).then(b.score.total_cmp(&a.score)));
    rules
}

/// A rule joins the first group whose best rule shares over half the columns of either.
fn grouped(rules: Vec<&RuleSummary>) -> Vec<Vec<(usize, &RuleSummary)>> {
    let mut groups: Vec<Vec<(usize, &RuleSummary)>> = Vec::new();
    for (rank, rule) in rules.into_iter().enumerate() {
        let is_like = |best: &RuleSummary| {
            let shared = rule.columns.iter().filter(|name| best.columns.contains(name)).count();
            2 * shared > rule.columns.len().min(best.columns.len())
        };
        match groups.iter_mut().find(|group| is_like(group[0].1)) {
            Some(group) => group.push((rank, rule)),
            None => groups.push(vec![(rank, rule)]),
        }
    }
    groups
}

pub fn alternatives(metric: Metric, outcome: &Outcome) -> Markup {
    let rules = ranked(outcome);
    let line = |&(rank, rule): &(usize, &RuleSummary)| {
        let share = |share: Option<f64>| percent(share.unwrap_or(0.0));
        html! {
            .option data-rank=(rank) data-rule=(rule.text) data-needs=(json!(rule.text.sources())) {
                b { (score(metric, rule.score)) }
                span {
                    code { (rule.text) }
                    @if Some(rule) == outcome.recommended.as_ref() { " " span.tag { "recommended" } }
                }
                small {
                    "sensitivity " (share(rule.counts.sensitivity()))
                    ", specificity " (share(rule.counts.specificity()))
                    @if rule.coverage < 1.0 { ", answers " (percent(rule.coverage)) }
                    " " button type="button" hidden { "Use this" }
                }
            }
        }
    };
    html! {
        @if let Some(of) = &outcome.plain {
            p { "Plainer: " code { (of.rule.text) } " has " (plain(metric, of)) "." }
        }
        .alternatives data-shown=(GROUPS) {
            ol {
                @for (at, group) in grouped(rules).iter().enumerate() {
                    li hidden[at >= GROUPS] {
                        (line(&group[0]))
                        details hidden[group.len() == 1] {
                            summary {
                                span { (group.len() - 1) } " more with much the same columns"
                            }
                            @for member in &group[1..] { (line(member)) }
                        }
                    }
                }
            }
        }
    }
}
