//! The frame of a page, and the pieces that every kind of page is made of.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use thumbrule::results::{Estimate, Verdict};
use thumbrule::{Message, VERSION};

pub use crate::words::grouped;
use crate::words::{counted, percent};

const SCRIPT: &str = concat!(
    include_str!("../../assets/page.js"),
    include_str!("../../assets/predict.js"),
    include_str!("../../assets/calculator.js"),
    include_str!("../../assets/choice.js"),
);

/// Fewer rows than this come too close to showing an individual.
pub const SHAREABLE_ROWS: usize = 5;
const MAX_NOTES: usize = 30;
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const PERSON: &str =
    "M6 1a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2zM1.5 16v-5.5a3 3 0 0 1 3-3h3a3 3 0 0 1 3 3V16z";

pub struct Page {
    /// What kind of report this is.
    pub kind: &'static str,
    pub title: String,
    /// The table's name and size.
    pub facts: Vec<String>,
}

impl Page {
    pub fn with(&self, body: &Markup) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.title) }
                    link rel="icon" href="data:,";
                    style {
                        (PreEscaped(super::chart::STYLE)) (PreEscaped(include_str!("../../assets/page.css")))
                    }
                }
                body {
                    svg hidden { symbol #person viewBox="0 0 12 17" { path d=(PERSON) {} } }
                    header {
                        p.kind { b { "thumbrule" } " " (self.kind) " report" }
                        h1 { (self.title) }
                        p.facts {
                            @for fact in self.facts.iter().filter(|fact| !fact.is_empty()) {
                                span { (fact) } " "
                            }
                        }
                    }
                    main { (body) }
                    footer {
                        "Made by thumbrule " (VERSION) ". This page holds no individual’s row, "
                        "and sends nothing anywhere. Intervals are 95%."
                    }
                    script { (PreEscaped(SCRIPT)) }
                }
            }
        };
        page.into_string() + "\n"
    }
}

pub fn section(title: &str, lead: &str, body: &Markup) -> Markup {
    html! {
        section {
            h2 { (title) }
            @if !lead.is_empty() { p.lead { (lead) } }
            (body)
        }
    }
}

pub fn figure(title: &str, body: &Markup, caption: &str) -> Markup {
    html! { figure { h3 { (title) } (body) figcaption { (caption) } } }
}

pub fn notes(notes: &[Message]) -> Markup {
    html! {
        @if !notes.is_empty() {
            aside.notes {
                h3 { "Notes on this result" }
                ul {
                    @for note in notes.iter().take(MAX_NOTES) { li { (note.for_reader()) } }
                    @if notes.len() > MAX_NOTES { li { "And " (notes.len() - MAX_NOTES) " more." } }
                }
            }
        }
    }
}

/// How a finding should strike the reader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Neutral,
    Doubtful,
    Bad,
}

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Self {
        if verdict == Verdict::Holds { Self::Good } else { Self::Bad }
    }
}

pub fn verdict(tone: Tone, title: &str, body: &Markup) -> Markup {
    let (class, sign) = match tone {
        Tone::Good => ("good", "M5.5 10.5l3 3 6-7"),
        Tone::Neutral => ("neutral", "M10 15V9m0-3.5v-.01"),
        Tone::Doubtful => ("doubtful", "M10 5v6m0 3.5v.01"),
        Tone::Bad => ("bad", "M6.5 6.5l7 7m0-7l-7 7"),
    };
    html! {
        .verdict.(class) {
            h3 { svg viewBox="0 0 20 20" aria-hidden="true" { path d=(sign) {} } (title) }
            (body)
        }
    }
}

/// A share as a bar with its percentage.
pub fn bar(share: f64) -> Markup {
    html! {
        span.meter {
            span.bar { i style=(format!("width:{:.1}%", 100.0 * share)) {} } b { (percent(share)) }
        }
    }
}

/// One line of [`intervals`].
pub struct Interval {
    pub name: Markup,
    pub estimate: Estimate,
    pub text: String,
    /// Whether it is there only to be compared with.
    pub is_reference: bool,
}

impl Interval {
    pub fn new(name: &str, estimate: Estimate) -> Self {
        let text = format!("{:.3}", estimate.score);
        Self { name: html! { (name) }, estimate, text, is_reference: false }
    }

    pub fn reference(name: &str, score: f64) -> Self {
        let estimate = Estimate { score, low: score, high: score };
        Self { is_reference: true, ..Self::new(name, estimate) }
    }
}

/// Figures as bars from zero, with their intervals, on one scale that reaches at least `top`.
pub fn intervals(lines: &[Interval], top: f64) -> Markup {
    let low = lines.iter().map(|line| line.estimate.low).fold(0.0, f64::min);
    let high = lines.iter().map(|line| line.estimate.high).fold(top, f64::max);
    let place = |value: f64| 100.0 * (value - low) / (high - low).max(f64::MIN_POSITIVE);
    let span = |a: f64, b: f64| {
        format!("left:{:.1}%;width:{:.1}%", place(a.min(b)), (place(b) - place(a)).abs())
    };
    html! {
        .intervals {
            @for Interval { name, estimate, text, is_reference } in lines {
                span { (name) }
                span.bar.reference[*is_reference] {
                    i style=(span(0.0, estimate.score)) {}
                    @if estimate.low < estimate.high {
                        u style=(span(estimate.low, estimate.high)) {}
                    }
                }
                b { (text) }
            }
        }
    }
}

/// Whether a count is withheld: it is small, or with `all` of its kind it would give a small one away.
pub fn is_withheld(count: usize, all: impl Iterator<Item = usize>) -> bool {
    let smaller: usize = all.filter(|&other| other < count).sum();
    count < SHAREABLE_ROWS || (1..SHAREABLE_ROWS).contains(&smaller)
}

/// "1 row" or "2,000 rows".
pub fn many(count: usize, noun: &str) -> String {
    counted(count, noun).replacen(&count.to_string(), &grouped(count), 1)
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
