//! The parts of a page that a point score adds, and the ladder up to the black box.

use maud::{Markup, html};
use thumbrule::results::{Band, Outcome, ScoreFigures, TIERS};
use thumbrule::table::format_number;
use thumbrule::{Predicate, RulesModel, RulesResult};

use super::charts::forecasts;
use super::statement::claim;
use super::verdicts::scale;
use crate::page::frame::{
    Interval, SHAREABLE_ROWS, bar, capitalised, figure, grouped, intervals, is_withheld, section,
};
use crate::score::{grades, lines, noun, risk, risk_interval, size_noun, totals, unit};
use crate::words::{counted, floor, is_cost, requirement, signed_estimate};

/// The items with their points, and the risk table: all that a printed card needs.
pub fn card(model: &RulesModel, rule: &Predicate, of: &ScoreFigures, rows: &str) -> Markup {
    let (event, unit) = (claim(model, &model.rules[0].label), unit(rule.rule()));
    // The totals of each tier, or of each side of the threshold, are shown elsewhere.
    let side = |band: &Band| {
        (band.from >= of.threshold, of.tiers.iter().position(|tier| band.from <= tier.to))
    };
    let row = |band: &Band, kind: &[Band]| {
        let alike = kind.iter().filter(|other| side(other) == side(band)).map(|other| other.rows);
        let is_hidden =
            is_withheld(band.rows, alike) || is_withheld(band.rows, kind.iter().map(|of| of.rows));
        html! {
            td.n { (totals(band)) }
            @if is_hidden { td.n.faint { "–" } } @else { td.n { (grouped(band.rows)) } }
            @if let Some(of) = band.risk.filter(|_| band.rows >= SHAREABLE_ROWS) {
                td { (bar(of.score)) }
                td.faint { "(" (risk_interval(of)) ")" }
            } @else {
                td.faint colspan="2" { "too few" }
            }
        }
    };
    let sentence = |band: &Band| match band.rows >= SHAREABLE_ROWS {
        true => format!("At {} the risk of {event} is {} {rows}.", totals(band), risk(band)),
        false => "Too few rows had such a total for a rate.".to_owned(),
    };
    let head = html! { th.n { (unit) } th.n { "Rows" } th colspan="2" { "Risk " (rows) } };
    html! {
        table {
            thead { tr { th { "Item" } th.n { "Points" } } }
            tbody { @for line in lines(rule) { tr {
                td { @if line.continues { "or " } code { (line.text) } }
                td.n { b { (format_number(line.points)) } }
            } } }
        }
        p { "Predict " b { (event) } " when " (requirement(rule.rule())) "." }
        table {
            thead { tr { (head) } }
            tbody { @for (at, band) in of.bands.iter().enumerate() {
                tr.flagged[band.from >= of.threshold] data-key=(at) data-from=(band.from)
                    data-rate=(sentence(band)) { (row(band, &of.bands)) }
            } }
        }
        @if !of.tiers.is_empty() {
            table {
                thead { tr { th { "Tier" } (head) } }
                tbody { @for (name, band) in TIERS.iter().zip(&of.tiers) {
                    tr { td.answer { (name) } (row(band, &of.tiers)) }
                } }
            }
            p.small {
                "No one threshold keeps both floors, so the prediction means not ruled out."
                @if let Some(check) = &of.rule_in_floor { " For ruling in, " (floor(check)) "." }
            }
        }
    }
}

/// The risk of each band beside what the model forecasts for it.
pub fn calibration(of: &ScoreFigures, rows: &str) -> Markup {
    let shown = of.bands.iter().filter(|band| band.rows >= SHAREABLE_ROWS);
    let bands = Vec::from_iter(shown.filter_map(|band| Some((band.forecast?, band.risk?))));
    let caption =
        String::from_iter(grades(of).iter().map(|line| format!("{}. ", capitalised(line))));
    if bands.is_empty() || of.calibration.is_none() {
        return html! { @if !caption.is_empty() { (figure("The order of the points", &html! {}, &caption)) } };
    }
    forecasts(&bands, "A band of the risk table", rows, caption.trim_end())
}

/// The score on unseen rows at each step from the simplest model to the black box.
pub fn ladder(result: &RulesResult, outcome: &Outcome) -> Markup {
    let (Some(reference), Some(own)) = (&outcome.reference, outcome.held_out) else {
        return html! {};
    };
    let metric = result.options.search.metric;
    let rung = |name: &str, of| Interval::new(name, signed_estimate(metric, &of));
    let other = |name: &str, of| Interval { is_reference: true, ..rung(name, of) };
    let chosen = outcome.chosen().map(|list| list.size);
    // The other sizes were scored on the folds, which a test table's figures cannot stand beside.
    let sizes = outcome.sizes.iter().filter(|list| !list.rules.is_empty()).filter_map(|list| {
        let name = counted(list.size, size_noun(result));
        match Some(list.size) == chosen {
            true => Some(rung(&format!("This {}: {name}", noun(result)), own)),
            false => Some(other(&name, list.held_out.filter(|_| result.data.test_rows == 0)?)),
        }
    });
    let score = reference.score.zip(reference.score_items);
    let score =
        score.map(|(of, items)| other(&format!("A score of {}", counted(items, "item")), of));
    let black_box = reference.black_box.map(|of| other("A black box", of));
    let vote = outcome.by_margin.then(|| rung(&format!("This {}", noun(result)), own));
    let rungs = Vec::from_iter(sizes.chain(vote).chain(score).chain(black_box));
    let lead = format!(
        "{} on the same unseen rows, from the simplest model to one that no one could remember: \
         boosted trees blended with a logistic model.{}",
        capitalised(&metric.to_string()),
        if is_cost(metric) { " Lower is better." } else { "" },
    );
    section(
        "The price of simplicity",
        &lead,
        &html! { #ladder.panel { (intervals(&rungs, scale(metric))) } },
    )
}
