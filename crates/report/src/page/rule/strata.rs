//! Where a rule fails: its figures for each level of a column.

use maud::{Markup, html};
use thumbrule::Metric;
use thumbrule::results::{ClassScore, Performance, Stratum};

use crate::page::frame::{SHAREABLE_ROWS, grouped, many, section};
use crate::words::{estimate, percent, with_interval};

pub fn of_rule(column: &str, levels: &[Stratum<Performance>]) -> Markup {
    table(column, &["Sensitivity", "Specificity", "PPV"], levels, |of| {
        [of.sensitivity, of.specificity, of.precision].map(|of| with_interval(of, percent))
    })
}

pub fn of_list(column: &str, levels: &[Stratum<ClassScore>]) -> Markup {
    table(column, &["Accuracy"], levels, |of| [estimate(Metric::Accuracy, &of.accuracy)])
}

fn table<P, const N: usize>(
    column: &str,
    names: &[&str; N],
    levels: &[Stratum<P>],
    cells: impl Fn(&P) -> [String; N],
) -> Markup {
    let (shown, small): (Vec<_>, Vec<_>) = levels.iter().partition(|of| of.rows >= SHAREABLE_ROWS);
    let body = html! {
        table.stack {
            thead { tr { th { (column) } th.n { "Rows" } @for name in names { th.n { (name) } } } }
            tbody { @for of in shown { tr {
                td.text { b { (of.level) } }
                td.n data-name="Rows" { (grouped(of.rows)) }
                @for (name, cell) in names.iter().zip(cells(&of.performance)) {
                    td.n data-name=(name) { (cell) }
                }
            } } }
        }
        @if !small.is_empty() {
            p.small { "Not shown: " (many(small.len(), "level")) " of under " (SHAREABLE_ROWS) " rows." }
        }
    };
    let lead = "The same answers as above, for each kind of row apart.";
    html! { @if !levels.is_empty() { (section(&format!("By {column}"), lead, &body)) } }
}
