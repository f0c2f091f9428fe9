//! What a reporting guideline asks of a prediction model, and where the page has it.

use thumbrule::RulesResult;

use crate::page::frame::{grouped, many};
use crate::words::percent;

/// The rows with each outcome.
pub fn events(result: &RulesResult) -> String {
    match &result.outcomes[..] {
        [only] => {
            let (rows, share) = (many(only.events, "row"), percent(only.event_share));
            let weighted = if result.options.data.is_weighted() { " after weighting" } else { "" };
            format!("The event, {}, was seen in {rows} ({share}{weighted}).", only.event)
        }
        all => {
            let classes = all.iter().map(|of| format!("{} of {}", grouped(of.events), of.positive));
            format!("The classes had these rows: {}.", Vec::from_iter(classes).join(", "))
        }
    }
}

pub fn tripod(result: &RulesResult) -> Vec<String> {
    let is_tested = result.folds > 0 || result.data.test_rows > 0;
    let is_parted = !result.by.is_empty() || result.outcomes.iter().any(|of| !of.by.is_empty());
    let items = [
        (true, "11 (missing data)"),
        (true, "12a to 12c (how the model was built)"),
        (is_tested, "12e (measures)"),
        (true, "15 (the model’s output)"),
        (true, "20a (the flow of rows from the table on)"),
        (!result.supplement.characteristics.columns.is_empty(), "20b (characteristics)"),
        (true, "21 (rows and events)"),
        (true, "22 (the full model)"),
        (is_tested, "23a (performance with intervals)"),
        (is_parted, "23b (differences between groups)"),
        (true, "27a (unknown values in use)"),
    ];
    let items = Vec::from_iter(items.into_iter().filter(|item| item.0).map(|item| item.1));
    vec![format!(
        "For the TRIPOD+AI checklist (BMJ 2024;385:e078378), this page has material for items {}. \
         The source of the data, eligibility, the sample size, fairness and ethics are for the \
         authors to state.",
        items.join(", ")
    )]
}
