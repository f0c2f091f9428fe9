//! The parts of a page about a rule, whether it was searched for or only scored.

pub mod alternatives;
pub mod calculator;
pub mod card;
pub mod charts;
pub mod choices;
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
    let alarm = alarm(model, verdict);
    html! {
        @if let Some(alarm) = &alarm { p.alarm { (alarm) } }
        .top.weak[alarm.is_some()] {
            (statement::statement(model))
            .verdicts { (verdicts) }
        }
    }
}

fn alarm(model: &RulesModel, verdict: Verdict) -> Option<Markup> {
    let baseline = match model.floors == Default::default() {
        true => "giving everyone the same answer",
        false => "flagging at random",
    };
    let (lead, rest) = warning(verdict, baseline)?;
    let is_slight = verdict == Verdict::BarelyBetter;
    let advice = if is_slight { "This rule adds little." } else { "Do not rely on this rule." };
    Some(html! { b { (advice) } " " (lead) (rest) "." })
}
