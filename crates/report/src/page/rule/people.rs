//! What a rule does to 100 people.

use maud::{Markup, html};
use thumbrule::results::{ClassScore, Counts, Estimate, Performance};

use super::verdicts::Rows;
use crate::page::frame::{Interval, grouped, intervals, section};
use crate::words::{count, percent, ratio, with_interval};

/// Rarer events than this are shown among 1,000 people.
const RARE: f64 = 0.03;
/// With more classes, a table of every pair is of no use on a page.
const MAX_CONFUSION: usize = 20;

/// People who fare alike.
struct Lot {
    class: &'static str,
    name: String,
    weight: f64,
    figures: usize,
}

/// Whole numbers that sum to `total` and stay closest to the shares of `weights`.
fn apportion<const N: usize>(weights: [f64; N], total: usize) -> [usize; N] {
    let sum = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let exact = weights.map(|weight| weight / sum * total as f64);
    let mut whole = exact.map(|share| share as usize);
    let mut order: [usize; N] = std::array::from_fn(|at| at);
    order.sort_by(|&a, &b| exact[b].fract().total_cmp(&exact[a].fract()));
    let left = total.saturating_sub(whole.iter().sum());
    order.iter().take(left).for_each(|&at| whole[at] += 1);
    whole
}

fn lots<const N: usize>(kinds: [(&'static str, &str, f64); N], total: usize) -> [Lot; N] {
    let figures = apportion(kinds.map(|kind| kind.2), total);
    std::array::from_fn(|at| {
        let (class, name, weight) = kinds[at];
        Lot { class, name: name.into(), weight, figures: figures[at] }
    })
}

fn person(class: &str) -> Markup {
    html! { svg class=(class) viewBox="0 0 12 17" { use href="#person" {} } }
}

fn crowd(title: &str, lots: &[Lot], total: usize) -> Markup {
    let lots = || lots.iter().filter(|lot| lot.weight > 0.0);
    html! {
        @if lots().next().is_some() {
            h3 { (title) " " (lots().map(|lot| lot.figures).sum::<usize>()) }
            .crowd.thousand[total > 100] aria-hidden="true" {
                @for lot in lots() { @for _ in 0..lot.figures { (person(lot.class)) } }
            }
            p.key {
                @for lot in lots() {
                    span {
                        (person(lot.class))
                        b { @if lot.figures == 0 { "under 1" } @else { (lot.figures) } } " "
                        (lot.name)
                    }
                }
            }
        }
    }
}

fn framed(
    total: usize,
    (rows, weighted): (Rows, bool),
    colours: &str,
    crowds: &Markup,
    figures: &Markup,
) -> Markup {
    let each = if weighted { "weighting each row" } else { "taking each row as a person" };
    let lead = format!("Measured on {}, {each}. {colours}", rows.name);
    let body = html! { .pair.people { div { (crowds) } div { (figures) } } };
    section(&format!("What happens to {} people", grouped(total)), &lead, &body)
}

/// The weight that got no answer, beside the `answered` weight.
fn unanswered(answered: f64, coverage: f64) -> f64 {
    if coverage > 0.0 { answered * (1.0 / coverage - 1.0) } else { 1.0 }
}

/// `event` and `other` are the two labels as statements.
pub fn of_rule(of: &Performance, [event, other]: [&str; 2], rows: Rows, weighted: bool) -> Markup {
    let Counts { tp, fp, fn_, tn } = of.counts;
    let total = if tp + fn_ < RARE * of.counts.total() { 1000 } else { 100 };
    let kinds = [
        ("event", "found", tp),
        ("other wrong", "flagged falsely", fp),
        ("event wrong", "missed", fn_),
        ("other", "rightly cleared", tn),
        ("unanswered", "with an unknown value", unanswered(of.counts.total(), of.coverage)),
    ];
    let lots = lots(kinds, total);
    let crowds = html! {
        (crowd("The rule flags", &lots[..2], total))
        (crowd("It clears", &lots[2..4], total))
        (crowd("It has no answer for", &lots[4..], total))
    };
    framed(
        total,
        (rows, weighted),
        &format!("Red figures have {event}. Hollow ones get the wrong answer."),
        &crowds,
        &html! {
            (shares(of))
            (ratios(of))
            table.counts {
                thead { tr {
                    th { (unit(weighted)) }
                    th.n.event { (event) } th.n { (other) }
                } }
                tbody {
                    tr { th { "Flagged" } td.n { (count(tp)) } td.n { (count(fp)) } }
                    tr { th { "Cleared" } td.n { (count(fn_)) } td.n { (count(tn)) } }
                }
            }
        },
    )
}

fn unit(weighted: bool) -> &'static str {
    if weighted { "Weighted rows" } else { "Rows" }
}

fn ratios(of: &Performance) -> Markup {
    let [lift, yes, no] = [of.lift, of.positive_likelihood_ratio, of.negative_likelihood_ratio]
        .map(|of| with_interval(of, ratio));
    html! {
        p.small {
            "Flags " (with_interval(of.flagged, percent)) ", with a lift of " (lift)
            ". The likelihood ratio is " (yes) " for a flag and " (no) " for a clearance."
        }
    }
}

fn shares(of: &Performance) -> Markup {
    let shares = [
        ("Sensitivity", "events that are flagged", of.sensitivity),
        ("Specificity", "others that are cleared", of.specificity),
        ("PPV", "flags that are right", of.precision),
        ("NPV", "clearances that are right", of.negative_predictive_value),
    ];
    let line = |(name, meaning, share): (&str, &str, Option<Estimate>)| {
        let estimate = share?;
        let [low, high] = [estimate.low, estimate.high].map(|end| percent(end).replace('%', ""));
        let text = format!("{} ({low}–{high})", percent(estimate.score));
        let name = html! { b { (name) } small { (meaning) } };
        Some(Interval { name, estimate, text, is_reference: false })
    };
    intervals(&Vec::from_iter(shares.into_iter().filter_map(line)), 1.0)
}

pub fn of_classes(of: &ClassScore, labels: &[String], rows: Rows, weighted: bool) -> Markup {
    let all: f64 = of.confusion.iter().flatten().sum();
    let right: f64 = of.confusion.iter().enumerate().map(|(class, row)| row[class]).sum();
    let wrong = of.confusion.iter().enumerate().flat_map(|(class, row)| {
        row.iter().enumerate().filter(move |&(given, _)| given != class).map(|(_, weight)| weight)
    });
    let kinds = [
        ("right", "get their own class", right),
        ("event wrong", "get another", wrong.sum()),
        ("unanswered", "with an unknown value", unanswered(all, of.coverage)),
    ];
    let lots = lots(kinds, 100);
    let crowds = html! {
        (crowd("The rules answer", &lots[..2], 100))
        (crowd("They have no answer for", &lots[2..], 100))
    };
    framed(
        100,
        (rows, weighted),
        "Hollow ones get the wrong answer.",
        &crowds,
        &confusion(of, labels, weighted),
    )
}

fn confusion(of: &ClassScore, labels: &[String], weighted: bool) -> Markup {
    html! {
        @if labels.len() <= MAX_CONFUSION {
            h3 { (unit(weighted)) " of each class, by the answer that they get" }
            .scroll { table.counts {
                thead { tr { th { "True class" } @for label in labels { th.n { (label) } } } }
                tbody {
                    @for (class, (label, answers)) in labels.iter().zip(&of.confusion).enumerate() {
                        tr {
                            th { (label) }
                            @for (given, &weight) in answers.iter().enumerate() {
                                td.n.hit[given == class].miss[given != class && weight > 0.0] {
                                    (count(weight))
                                }
                            }
                        }
                    }
                }
            } }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_add_up() {
        assert_eq!(apportion([1.0, 1.0, 1.0, 0.0], 100), [34, 33, 33, 0]);
        assert_eq!(apportion([0.2, 99.8], 100), [0, 100]);
    }
}
