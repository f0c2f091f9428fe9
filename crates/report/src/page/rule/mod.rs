//! The parts of a page about a rule, whether it was searched for or only scored.

pub mod alternatives;
pub mod calculator;
pub mod charts;
pub mod follow_up;
pub mod people;
pub mod score;
pub mod statement;
pub mod strata;
pub mod verdicts;

use maud::{Markup, html};
use thumbrule::RulesModel;
use thumbrule::results::Verdict;

use crate::words::warning;

/// The top of a page: the rule beside its verdicts, under a warning if it is of no use.
pub fn top(model: &RulesModel, verdict: Verdict, verdicts: &Markup) -> Markup {
    let warning = warning(
        verdict,
        if model.floors == Default::default() {
            "giving everyone the same answer"
        } else {
            "flagging at random"
        },
    );
    let is_slight = verdict == Verdict::BarelyBetter;
    let advice = if is_slight { "This rule adds little." } else { "Do not rely on this rule." };
    html! {
        @if let Some((lead, rest)) = &warning {
            p.alarm { b { (advice) } " " (lead) (rest) "." }
        }
        .top.weak[warning.is_some()] {
            (statement::statement(model))
            .verdicts { (verdicts) }
        }
    }
}
