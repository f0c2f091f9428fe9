//! The page of a table's patterns. A pattern of fewer than five rows is only counted.

use maud::{Markup, html};
use thumbrule::results::{Branching, Pattern, Skill, Value};
use thumbrule::{Metric, PatternsResult};

use crate::page::chart::{Axis, Chart};
use crate::page::frame::{
    Interval, Page, SHAREABLE_ROWS, Tone, figure, grouped, intervals, many, section, verdict,
};
use crate::page::rule::verdicts::{self, TEST, UNSEEN};
use crate::words::{contrast, estimate, percent, value};

/// How many patterns are described in words.
const DESCRIBED: usize = 12;
/// As many patterns as fit across a page.
const MAPPED: usize = 14;
/// The effect, in standard deviations, that gets the fullest colour.
const FULL_EFFECT: f64 = 2.5;
/// The classes of the style sheet that colour labels.
const COLOURS: usize = 8;
/// The least size in each bar of the chart of sizes.
const SIZE_BINS: [(usize, &str); 6] =
    [(1, "1"), (2, "2–4"), (5, "5–19"), (20, "20–99"), (100, "100–999"), (1000, "more")];

pub fn page(result: &PatternsResult) -> Page {
    let title = result
        .target
        .as_ref()
        .map_or("Typical rows".into(), |target| format!("Patterns of {target}"));
    let name = result.data.as_ref().map(|data| data.name.clone()).unwrap_or_default();
    let facts = vec![name, many(result.rows, "row"), many(result.columns, "column")];
    Page { kind: "Pattern", title, facts }
}

fn shareable(result: &PatternsResult) -> &[Pattern] {
    &result.patterns[..result.patterns.partition_point(|of| of.rows >= SHAREABLE_ROWS)]
}

pub fn overview(result: &PatternsResult) -> Markup {
    let large = shareable(result);
    let rows: usize = large.iter().map(|of| of.rows).sum();
    let small = result.patterns.len() - large.len();
    let summary = html! {
        p {
            "A pattern is a set of similar rows. "
            @if result.has_no_structure() {
                "These rows do not fall into separate groups, so all are one pattern."
            } @else if small == 0 {
                "Each of these has " (SHAREABLE_ROWS) " rows or more."
            } @else {
                "Those of " (SHAREABLE_ROWS) " rows or more number " b { (grouped(large.len())) }
                " and hold "
                b { (percent(rows as f64 / result.rows as f64)) } " of the table. The other "
                (grouped(small))
                @if result.streamed {
                    ", with " (many(result.outliers.len(), "outlier")) " among them,"
                }
                " are counted and not shown."
            }
        }
    };
    let (tone, title) = match result.has_no_structure() {
        true => (Tone::Doubtful, "No structure".to_owned()),
        false => (Tone::Neutral, many(result.patterns.len(), "pattern")),
    };
    html! {
        .pair.verdicts {
            (verdict(tone, &title, &summary))
            @if let Some(of) = &result.performance { (performance(result, of)) }
        }
    }
}

fn performance(result: &PatternsResult, of: &Skill) -> Markup {
    let rows =
        if result.data.as_ref().is_some_and(|data| data.test_rows > 0) { TEST } else { UNSEEN };
    if let Some(classes) = &of.classes {
        return verdicts::of_classes("The tree", classes, rows);
    }
    let lines = [Interval::new("The tree", of.score), Interval::reference("The mean", of.baseline)];
    verdicts::judged(
        of.verdict,
        rows,
        &html! {
            p {
                (of.metric) " " b { (estimate(Metric::Accuracy, &of.score)) } " on " (rows.name) "."
            }
            (intervals(&lines, 1.0))
        },
    )
}

/// Gives each class a colour, the same all over the page.
struct Palette<'a>(Vec<&'a Value>);

impl<'a> Palette<'a> {
    fn new(result: &'a PatternsResult) -> Self {
        let mut labels = Vec::new();
        for label in shareable(result).iter().map(|of| &of.label) {
            if matches!(label, Value::Level(_))
                && labels.len() < COLOURS
                && !labels.contains(&label)
            {
                labels.push(label);
            }
        }
        Self(labels)
    }

    fn class(&self, label: &Value) -> String {
        let place = self.0.iter().position(|known| *known == label);
        place.map_or("hue".into(), |place| format!("hue hue-{place}"))
    }

    fn tag(&self, label: &Value) -> Markup {
        let mean = if matches!(label, Value::Number(_)) { "mean " } else { "" };
        html! {
            @if *label != Value::Blank { span.tag.(self.class(label)) { (mean) (value(label, 3)) } }
        }
    }
}

pub fn body(result: &PatternsResult) -> Markup {
    let palette = Palette::new(result);
    let lead = "The largest patterns, by the columns that set them apart. Each cell is a mean or \
                the commonest level with its share; a dash has too few values to show.";
    let mut brackets = "The whole table’s value is in brackets.".to_owned();
    if !result.streamed {
        brackets += " A rule’s precision is the share of the rows that meet it that are in the \
                     pattern, and its recall the share of the pattern that meets it. Stability is \
                     how much of a pattern is found again in resamples of the rows.";
    }
    let division = html! { .pair {
        @if result.map.is_empty() { (tree(result, &palette)) } @else { (map(result)) }
        (sizes(result))
    } };
    html! {
        @if !result.heat_map.cells.is_empty() && !result.heat_map.columns.is_empty() {
            (section("Patterns at a glance", lead, &heat_map(result, &palette)))
            (section("What sets each apart", &brackets, &described(result, &palette)))
        }
        @if !result.has_no_structure() { (section("How the rows divide", "", &division)) }
    }
}

fn shade(effect: f64) -> String {
    let colour = if effect > 0.0 { "224,110,60" } else { "66,140,205" };
    format!("background:rgba({colour},{:.2})", 0.85 * (effect.abs() / FULL_EFFECT).min(1.0))
}

/// Patterns run across, so that the columns' long names need no turning.
fn heat_map(result: &PatternsResult, palette: &Palette) -> Markup {
    let map = &result.heat_map;
    let mut order: Vec<(usize, &Pattern)> =
        shareable(result).iter().take(map.cells.len().min(MAPPED)).enumerate().collect();
    let rank = |of: &Pattern| match of.label {
        Value::Number(mean) => mean,
        _ => palette.0.iter().position(|label| **label == of.label).unwrap_or(COLOURS) as f64,
    };
    order.sort_by(|a, b| rank(a.1).total_cmp(&rank(b.1)));
    html! {
        .scroll { table.heat style={ "--patterns:" (order.len()) } {
            thead {
                tr { th { "Pattern" } @for (at, _) in &order { th { (at + 1) } } }
                @if let Some(target) = &result.target {
                    tr { th { (target) } @for (_, of) in &order {
                        @let label = value(&of.label, 3);
                        td.(palette.class(&of.label)) title=(label) { (label) }
                    } }
                }
                tr { th { "Rows" } @for (_, of) in &order { td { (grouped(of.rows)) } } }
            }
            tbody { @for (column, name) in map.columns.iter().enumerate() {
                tr { th { (name) } @for &(at, _) in &order {
                    @let (cell, effect) = &map.cells[at][column];
                    @let share = map.shares.get(at).and_then(|shares| *shares.get(column)?);
                    @let share = share.map(|share| format!(" {}", percent(share))).unwrap_or_default();
                    @let text = if *cell == Value::Blank { "–".into() } else { value(cell, 3) + &share };
                    td style=(shade(*effect)) title=(format!("{text} ({effect:+.1} SD)")) { (text) }
                } }
            } }
        } }
        p.small.narrow { "Slide the table sideways for more." }
        p.legend {
            span { "Standard deviations from the whole table:" }
            span.ramp {
                @for effect in [-2.0, -1.0, 0.0, 1.0, 2.0] {
                    i style=(shade(effect)) { (format!("{effect:+}").replace("+0", "0")) }
                }
            }
            @for label in &palette.0 { (palette.tag(label)) }
        }
    }
}

fn described(result: &PatternsResult, palette: &Palette) -> Markup {
    html! {
        .tiles { @for (at, of) in shareable(result).iter().take(DESCRIBED).enumerate() {
            .panel {
                h3 {
                    span { "Pattern " (at + 1) " " small { (many(of.rows, "row")) } }
                    (palette.tag(&of.label))
                }
                @if let Some(rule) = &of.rule { p { b { (rule.text) } } }
                @if let Some(stability) = of.stability {
                    p.small {
                        @if let Some(rule) = &of.rule {
                            "Precision " (percent(rule.precision)) ", recall " (percent(rule.recall)) ". "
                        }
                        "Stability " (percent(stability)) "."
                    }
                }
                ul { @for telling in of.telling.iter().filter(|of| of.known >= SHAREABLE_ROWS) {
                    @let [own, all] = contrast(telling);
                    li {
                        span { (telling.column) }
                        span {
                            b.high[telling.effect > 0.0].low[telling.effect < 0.0] { (own) } " "
                            small { "(" (all) ")" }
                        }
                    }
                } }
            }
        } }
    }
}

fn map(result: &PatternsResult) -> Markup {
    let axis = |title, side: usize| {
        Axis::around(title, result.map.iter().map(|dot| dot.place[side].into()))
    };
    let mut chart = Chart::new(axis("First principal axis", 0), axis("Second principal axis", 1));
    for colour in 0..=COLOURS {
        let own = result.map.iter().filter(|dot| dot.pattern.min(COLOURS) == colour);
        let name =
            if colour < COLOURS { format!("Pattern {}", colour + 1) } else { "Others".into() };
        chart.dots(
            &format!("small set-{colour}"),
            &name,
            own.map(|dot| dot.place.map(f64::from).into()),
        );
    }
    let caption = "Similar rows lie close together, by the columns above. Each dot is the mean of \
                   five to nine rows; a long table is sampled.";
    figure("The rows in two dimensions", &chart.draw(), caption)
}

fn sizes(result: &PatternsResult) -> Markup {
    let bin = |rows: usize| SIZE_BINS.partition_point(|&(least, _)| least <= rows).max(1) - 1;
    let used = bin(result.patterns.first().map_or(1, |largest| largest.rows)) + 1;
    let mut bins = vec![(0, 0); used];
    for of in &result.patterns {
        bins[bin(of.rows)].0 += 1;
        bins[bin(of.rows)].1 += of.rows;
    }
    let bars = |shift: f64, share: &dyn Fn(&(usize, usize)) -> f64| -> Vec<(f64, f64)> {
        bins.iter().enumerate().map(|(at, bin)| (at as f64 + shift, share(bin))).collect()
    };
    let patterns = bars(-0.19, &|bin| bin.0 as f64 / result.patterns.len() as f64);
    let rows = bars(0.19, &|bin| bin.1 as f64 / result.rows as f64);
    let top = patterns.iter().chain(&rows).map(|bar| bar.1).fold(0.0, f64::max);
    let names = SIZE_BINS.iter().take(used).map(|bin| bin.1.to_owned());
    let mut chart = Chart::new(Axis::names("Rows in a pattern", names), Axis::shares("Share", top));
    chart.bars("training", "Of the patterns", 0.36, &patterns);
    chart.bars("main", "Of the rows", 0.36, &rows);
    figure("Pattern sizes", &chart.draw(), "Every row is in exactly one pattern.")
}

fn tree(result: &PatternsResult, palette: &Palette) -> Markup {
    let (title, caption) = match result.streamed {
        true => (
            "The top of the tree",
            "Each level splits the rows above it into sets of similar rows, without looking at any \
             label. Each box names what most sets it apart. Widths are rows; gaps are the smallest \
             branches.",
        ),
        false => ("The patterns in the table", "The largest is first. Widths are rows."),
    };
    let body = html! {
        .tree { (branch(&result.tree, result.tree.rows, result.tree.rows, palette)) }
        p.legend { @for label in &palette.0 { (palette.tag(label)) } }
    };
    html! {
        @if result.tree.rows >= SHAREABLE_ROWS { (figure(title, &body, caption)) }
    }
}

fn branch(of: &Branching, parent: usize, all: usize, palette: &Palette) -> Markup {
    let label = match of.share {
        _ if of.label == Value::Blank => String::new(),
        Some(share) => format!("{} {}", percent(share), value(&of.label, 3)),
        None if matches!(of.label, Value::Level(_)) => value(&of.label, 3),
        None => format!("mean {}", value(&of.label, 3)),
    };
    let width = of.rows as f64 / all as f64;
    let apart = of.telling.as_ref().filter(|telling| telling.known >= SHAREABLE_ROWS);
    let apart = match apart {
        _ if of.rows == all => "All rows".to_owned(),
        Some(telling) => format!("{} {}", telling.column, contrast(telling)[0]),
        None => String::new(),
    };
    html! {
        div style=(format!("width:{:.2}%", 100.0 * of.rows as f64 / parent as f64)) {
            p.(palette.class(&of.label)) title={ (many(of.rows, "row")) " " (apart) " " (label) } {
                @if width > 0.022 * grouped(of.rows).len() as f64 + 0.015 {
                    b { (grouped(of.rows)) }
                }
                @if width > 0.1 { small { (apart) } small { (label) } }
            }
            @if !of.children.is_empty() {
                .below { @for child in &of.children { (branch(child, of.rows, all, palette)) } }
            }
        }
    }
}
