//! What a reader of the result must not miss.

use std::collections::BTreeSet;

use thumbrule_search::{Missing, SearchOptions};
use thumbrule_table::{Message, Setting, advice, listed, message};

use super::options::Strategy;
use super::result::{RulesResult, Stop};

/// With fewer rows than this in a class, any figure is fragile.
const FEW_ROWS: usize = 10;

/// `leaks` has, for each outcome, the columns that nearly equal it.
pub(super) fn about(result: &RulesResult, leaks: &[&BTreeSet<String>]) -> Vec<Message> {
    let mut notes: Vec<Message> =
        result.stop.map(|stop| stopped(result, stop)).into_iter().collect();
    for (outcome, leaks) in result.outcomes.iter().zip(leaks) {
        let event = &outcome.event;
        if !leaks.is_empty() {
            notes.push(message!(
                "Nearly equal to {event}: {}. Leave out{} any column that is recorded with or after \
                 the outcome.",
listed(&leaks.iter().collect::<Vec<_>>()), advice!(" with {}", Setting::Drop)
            ));
        }
        if outcome.events.min(result.rows - outcome.events) < FEW_ROWS {
            let (events, rows) = (outcome.events, result.rows);
            notes.push(message!(
                "{event} in {events} of {rows} rows: too few on one side to trust a rule."
            ));
        }
        if let Some(reason) = &outcome.reason {
            notes.push(message!("No rule for {event}: {reason}."));
        }
    }
    notes.extend(unproven(result));
    notes
}

fn stopped(result: &RulesResult, stop: Stop) -> Message {
    let cause = match stop {
        Stop::Interrupted => "Interrupted",
        Stop::TimeLimit => "The time limit passed",
    };
    let unvalidated = result.folds == 0 && result.options.validation.folds > 0;
    let folds = if unvalidated { ", and the folds were not finished" } else { "" };
    message!("{cause}: these are the best rules so far{folds}.")
}

/// Why a search recommends no rule.
pub(super) fn why_no_rule(
    search: &SearchOptions,
    proven: bool,
    conditions: usize,
    stop: Option<Stop>,
) -> String {
    let limits = [
        (search.floors != Default::default(), "the floors"),
        (!search.required.is_empty(), "the required columns"),
        (!search.directions.is_empty(), "the directions"),
        (search.budget.is_some(), "the budget"),
        (search.missing != Missing::NotMet, "the least coverage"),
    ];
    let limits: Vec<&str> = limits.iter().filter(|limit| limit.0).map(|limit| limit.1).collect();
    let none = if proven { "no rule" } else { "no rule that was tried" };
    if stop.is_some() && !proven {
        "the search stopped before it found one".to_owned()
    } else if conditions == 0 {
        "no column varies, so there is no condition to try".to_owned()
    } else if limits.is_empty() {
        format!("{none} scores better than giving every row the same answer")
    } else {
        let kind =
            if search.plain { "" } else { " whose conditions point the way their columns do" };
        format!("{none}{kind} meets {} and beats a constant answer that does", limits.join(" and "))
    }
}

fn unproven(result: &RulesResult) -> Option<Message> {
    let is_planned = result.options.strategy != Strategy::Exact || result.stop.is_some();
    let open = result.outcomes.iter().any(|outcome| !outcome.proven && !outcome.by_margin);
    let seconds: f64 =
        result.outcomes.iter().map(|outcome| outcome.search.exact_core_seconds).sum();
    (is_planned && open && result.options.score.is_none()).then(|| {
        message!(
            "Proving every size{} would take about {} on one core, and nearly as \
             long again for each fold.",
            advice!(" ({})", Setting::Search.to("exact")),
            duration(seconds)
        )
    })
}

fn duration(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| seconds >= 2.0 * size).unwrap_or((1.0, "seconds"));
    match seconds / size {
        ..1.5 => "a second".to_owned(),
        count => format!("{count:.0} {unit}"),
    }
}
