//! Results as one HTML page each.

mod chart;
mod cohort;
mod evaluation;
mod frame;
mod methods;
mod patterns;
mod rule;
mod rules;
mod selection;

use maud::html;
use thumbrule::{Discovery, Evaluation, Message, PatternsResult, RulesResult, SelectResult};

pub use chart::files as figures;
use frame::Page;

/// The page of `rules`.
pub fn rules(result: &RulesResult) -> String {
    let body = html! {
        #answer { (rules::answer(result, None)) }
        (rules::evidence(result))
        (cohort::rows(result))
        (methods::rules(result))
        (rule::choices::choices(result, None))
    };
    rules::page(result).with(&body)
}

/// The page of `evaluate`.
pub fn evaluation(result: &Evaluation) -> String {
    evaluation::page(result).with(&html! {
        (evaluation::body(result))
        (methods::evaluation(result))
    })
}

/// The page of `patterns`.
pub fn patterns(result: &PatternsResult) -> String {
    patterns::page(result).with(&html! {
        (patterns::overview(result))
        (frame::notes(&result.notes))
        (patterns::body(result))
        (methods::patterns(result))
    })
}

/// The page of `select`.
pub fn selection(result: &SelectResult) -> String {
    selection::page(result).with(&html! {
        (selection::overview(result))
        (frame::notes(&result.notes))
        (selection::columns(result))
        (methods::selection(result))
    })
}

/// The page of `discover`: the rule, and then what led to it.
pub fn discovery(found: &Discovery) -> String {
    let Discovery { select, patterns, rules, shortlist, .. } = found;
    let own = |note: &&Message| !rules.notes.contains(note);
    let notes: Vec<Message> =
        select.notes.iter().chain(&patterns.notes).filter(own).cloned().collect();
    let body = html! {
        #answer { (rules::answer(rules, Some(shortlist.len()))) }
        (rules::evidence(rules))
        (cohort::rows(rules))
        (frame::section("Narrowing the columns", "This came before the search for rules.", &html! {
            (selection::overview(select))
            (frame::notes(&notes))
        }))
        (selection::columns(select))
        (patterns::body(patterns))
        (methods::discovery(found))
        (rule::choices::choices(rules, Some(shortlist.len())))
    };
    Page { kind: "Discovery", ..rules::page(rules) }.with(&body)
}
