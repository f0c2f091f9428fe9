//! The rows behind a result: how they came from the file, and what they are like.

use maud::{Markup, html};
use thumbrule::RulesResult;
use thumbrule::results::{Characteristic, Value};

use super::frame::{SHAREABLE_ROWS, grouped, is_withheld, many, section};
use crate::words::{percent, value};

/// The table of more outcomes than this would not fit a page.
const MOST_GROUPS: usize = 6;

pub fn rows(result: &RulesResult) -> Markup {
    section("The rows", "", &html! { .pair.cohort { (flow(result)) (by_outcome(result)) } })
}

fn flow(result: &RulesResult) -> Markup {
    let data = &result.data;
    let groups = &result.supplement.characteristics.groups;
    html! {
        ol.flow {
            li { b { (many(data.rows + data.unused_rows, "row")) } " in the table" }
            @if data.unused_rows > 0 {
                li { (grouped(data.unused_rows)) " set aside, with a blank outcome or no weight" }
            }
            li {
                b { (grouped(data.rows)) } " analysed"
                @if let Some(groups) = data.groups { ", in " (many(groups, "group")) }
                @if let [only] = &result.outcomes[..] { ", with " (many(only.events, "event")) }
                @for (_, lost) in groups.iter().filter(|group| group.0.is_none()) {
                    "; " (grouped(*lost)) " lost before the horizon"
                }
            }
            @if result.folds > 0 { li { (result.folds) " folds held out in turn" } }
            @if data.test_rows > 0 { li { "Tested on " b { (many(data.test_rows, "other row")) } } }
        }
    }
}

fn by_outcome(result: &RulesResult) -> Markup {
    let table = &result.supplement.characteristics;
    if table.groups.is_empty() || table.groups.len() > MOST_GROUPS {
        return html! {};
    }
    let count = |column: &Characteristic, counts: &[usize], group: usize| {
        let all = column.levels.iter().map(|level| level.1[group]).chain([column.blanks[group]]);
        match counts[group] {
            0 => "0".to_owned(),
            rows if is_withheld(rows, all) => "–".to_owned(),
            rows => format!(
                "{} ({})",
                grouped(rows),
                percent(rows as f64 / table.groups[group].1 as f64)
            ),
        }
    };
    let line = |column: &Characteristic, name: &str, counts: &[usize]| {
        html! { tr {
            td.level { (name) }
            @for group in 0..counts.len() { td.n { (count(column, counts, group)) } }
        } }
    };
    let quartiles = |of: [f64; 3]| {
        let [low, median, high] = of.map(|number| value(&Value::Number(number), 3));
        format!("{median} ({low} to {high})")
    };
    html! { div {
        .scroll { table {
            thead { tr {
                th { (result.target) }
                @for (label, rows) in &table.groups {
                    th.n { (label.as_deref().unwrap_or("lost")) br; (many(*rows, "row")) }
                }
            } }
            tbody { @for column in &table.columns {
                tr {
                    th { (result.options.data.dictionary.title(&column.name)) }
                    @for of in &column.quartiles { td.n { (of.map_or("–".into(), quartiles)) } }
                    @if column.quartiles.is_empty() { td colspan=(table.groups.len()) {} }
                }
                @for (level, counts) in &column.levels {
                    (line(column, level.as_deref().unwrap_or("(other levels)"), counts))
                }
                @if column.blanks.iter().any(|&rows| rows > 0) { (line(column, "(blank)", &column.blanks)) }
            } }
        } }
        p.small {
            "Medians with quartiles, or unweighted counts. A dash withholds a count under "
            (SHAREABLE_ROWS) ", or what would give one away."
        }
    } }
}
