//! The sentences about a point score, and about the models that a result is set beside.

use thumbrule::{Form, RulesResult, ScoreOptions};

use super::data::{blanks, metric};
use super::search::limits;
use crate::score::{noun, proof};
use crate::words::counted;

pub fn fitting(result: &RulesResult, options: &ScoreOptions) -> Vec<String> {
    let (search, noun) = (&result.options.search, noun(result));
    let event = result.outcomes.first().map_or("", |only| &only.event);
    let points = match options.form {
        Form::Points => format!("with 1 to {} each", counted(options.max_points, "point")),
        Form::Checklist | Form::Any => "of equal weight".to_owned(),
    };
    let how = match options.form {
        Form::Any => {
            "Lists were fitted by likelihood at a range of risk thresholds, and one of each size was chosen"
        }
        _ => {
            "Items and points were chosen by the ridge-penalised likelihood of a logistic model of the total, and the threshold then"
        }
    };
    let mut text = vec![format!(
        "We fitted a {noun} of up to {} {points} to predict {event}. An item was one condition{}, \
         with at most {} in all. {how} by {}. The result is {}.",
        counted(options.items, "item"),
        if options.pairs { ", or two where that gained clearly" } else { "" },
        options.max_conditions,
        metric(search.metric),
        proof(result),
    )];
    text.extend(limits(result));
    text.push(blanks(result.model.omit_missing));
    text.extend((result.folds > 0 && result.data.test_rows == 0).then(|| {
        "For the risk table, each held-out row took the total of the final score that stands at \
         the same percentile as its total under its fold’s score; neighbouring totals were pooled \
         until the rate rose. The AUC was taken within folds, with DeLong’s interval."
            .to_owned()
    }));
    text
}

pub fn reference(result: &RulesResult) -> Option<String> {
    let reference = result.outcomes.iter().find_map(|of| of.reference.as_ref())?;
    Some(format!(
        "On the same splits we fitted {}gradient-boosted trees blended with a ridge logistic model \
         on ranks, with early stopping and the threshold set within the training rows.",
        if reference.score.is_some() { "a point score, and " } else { "" },
    ))
}
