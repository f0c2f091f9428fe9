//! The risk of the flagged and the cleared over time.

use maud::{Markup, html};
use thumbrule::FollowUpOptions;
use thumbrule::results::{Curve, Risks};
use thumbrule::table::format_number;

use super::verdicts::Rows;
use crate::page::chart::{Axis, Chart};
use crate::page::frame::{SHAREABLE_ROWS, figure, grouped, section};
use crate::words::{percent, with_interval};

/// The numbers at risk are given at the start and after this many even parts of the time.
const PARTS: usize = 5;

pub fn risks(of: Option<&Risks>, follow_up: &FollowUpOptions, rows: Rows) -> Markup {
    let Some((of, horizon)) = of.zip(follow_up.horizon) else { return html! {} };
    let all =
        [("Flagged", "main", &of.yes_curve, of.yes), ("Cleared", "compared", &of.no_curve, of.no)];
    let shown = Vec::from_iter(
        all.into_iter().filter(|(_, _, curve, _)| curve.at_risk[0] >= SHAREABLE_ROWS),
    );
    let top = shown.iter().filter_map(|(.., risk)| Some(risk.as_ref()?.score)).fold(0.01, f64::max);
    let time = Axis::around(&follow_up.columns.join(" to "), [0.0, horizon]);
    let mut chart = Chart::new(time, Axis::shares("Risk", top));
    for (name, class, Curve { times, risks, .. }, _) in &shown {
        let step = |at: usize| [(times[at], risks[at.saturating_sub(1)]), (times[at], risks[at])];
        chart.line(class, name, (0..times.len()).flat_map(step));
    }
    let method =
        if follow_up.competing.is_empty() { "Kaplan–Meier" } else { "cumulative incidence" };
    let ticks = || (0..=PARTS).map(|part| part * (of.yes_curve.times.len() - 1) / PARTS);
    let short = |time: f64| format_number(format!("{time:.3e}").parse().unwrap_or(time));
    let body = html! {
        .pair {
            (figure("Risk over time", &chart.draw(), &format!("The {method} estimate on {}.", rows.name)))
            div {
                @for (name, _, _, risk) in &shown {
                    p { (name) ": " b { (with_interval(*risk, percent)) } " by the horizon." }
                }
                .scroll { table.counts {
                    thead { tr {
                        th { "At risk" }
                        @for at in ticks() { th.n { (short(of.yes_curve.times[at])) } }
                    } }
                    tbody { @for (name, _, curve, _) in &shown { tr {
                        th { (name) }
                        @for at in ticks() { td.n { (grouped(curve.at_risk[at])) } }
                    } } }
                } }
            }
        }
    };
    section("Over time", "", &body)
}
