//! Charts as inline SVG. Their colours and strokes are classes of the style sheet.

use std::fmt::Write;

use maud::{Markup, html};

pub const STYLE: &str = include_str!("../../assets/chart.css");

const WIDTH: f64 = 400.0;
const HEIGHT: f64 = 264.0;
const LEFT: f64 = 54.0;
const RIGHT: f64 = WIDTH - 18.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 42.0;

pub struct Axis {
    title: String,
    low: f64,
    high: f64,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis with round ends that holds all of `values`.
    pub fn around(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::stepped(title, values, 0.001, |value, decimals| format!("{value:.decimals$}"))
    }

    /// An axis of percentages from zero.
    pub fn shares(title: &str, top: f64) -> Self {
        Self::stepped(title, [0.0, top], 0.01, |value, _| format!("{:.0}%", 100.0 * value))
    }

    /// An axis of whole numbers from zero.
    pub fn counts(title: &str, top: usize) -> Self {
        Self::stepped(title, [0.0, top as f64], 1.0, |value, _| format!("{value:.0}"))
    }

    /// An axis with a place for each name, at 0, 1 and so on.
    pub fn names(title: &str, names: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<(f64, String)> = (0..).map(f64::from).zip(names).collect();
        Self { title: title.into(), low: -0.5, high: ticks.len() as f64 - 0.5, ticks }
    }

    fn stepped(
        title: &str,
        values: impl IntoIterator<Item = f64>,
        least_step: f64,
        label: impl Fn(f64, usize) -> String,
    ) -> Self {
        let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((f64::MAX, f64::MIN), widen);
        let (low, high) = if low > high { (0.0, 1.0) } else { (low, high) };
        let rough = ((high - low) / 6.0).max(least_step);
        let unit = 10_f64.powf(rough.log10().floor());
        let step =
            [1.0, 2.0, 5.0].map(|times| times * unit).into_iter().find(|&step| step >= rough);
        let step = step.unwrap_or(10.0 * unit);
        let first = (low / step + 1e-9).floor() as i64;
        let last = ((high / step - 1e-9).ceil() as i64).max(first + 1);
        let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        let tick = |at: i64| (at as f64 * step, label(at as f64 * step, decimals));
        let ticks = (first..=last).map(tick).collect();
        Self { title: title.into(), low: first as f64 * step, high: last as f64 * step, ticks }
    }

    pub fn ends(&self) -> (f64, f64) {
        (self.low, self.high)
    }

    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        let share = ((value - self.low) / (self.high - self.low)).clamp(-20.0, 20.0);
        ((from + share * (to - from)) * 10.0).round() / 10.0
    }
}

pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    /// Each mark's classes and path.
    marks: Vec<(String, String)>,
    legend: Vec<(String, String)>,
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, marks: Vec::new(), legend: Vec::new() }
    }

    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (self.x.place(x, LEFT, RIGHT), self.y.place(y, BOTTOM, TOP))
    }

    /// Adds a mark, and lists it in the legend unless `name` is empty.
    fn mark(&mut self, class: String, name: &str, path: String) {
        if !name.is_empty() && !path.is_empty() {
            self.legend.push((class.clone(), name.into()));
        }
        self.marks.push((class, path));
    }

    pub fn line(&mut self, class: &str, name: &str, points: impl IntoIterator<Item = (f64, f64)>) {
        let mut path = String::new();
        for (x, y) in points.into_iter().map(|point| self.place(point)) {
            let verb = if path.is_empty() { 'M' } else { 'L' };
            write!(path, "{verb}{x} {y}").ok();
        }
        self.mark(format!("line {class}"), name, path);
    }

    /// A line across the chart at the height `y`.
    pub fn level(&mut self, class: &str, name: &str, y: f64) {
        self.line(class, name, [(self.x.low, y), (self.x.high, y)]);
    }

    /// Dots are strokes of no length, which keeps thousands of them small.
    pub fn dots(&mut self, class: &str, name: &str, points: impl IntoIterator<Item = (f64, f64)>) {
        let mut path = String::new();
        for (x, y) in points.into_iter().map(|point| self.place(point)) {
            write!(path, "M{x:.0} {y:.0}h0").ok();
        }
        self.mark(format!("dots {class}"), name, path);
    }

    /// Bars from zero, each given by its middle and its height.
    pub fn bars(&mut self, class: &str, name: &str, width: f64, bars: &[(f64, f64)]) {
        let mut path = String::new();
        for &(x, y) in bars {
            let (left, top) = self.place((x - width / 2.0, y));
            let (right, base) = self.place((x + width / 2.0, 0.0));
            write!(path, "M{left} {base}V{top}H{right}V{base}z").ok();
        }
        self.mark(format!("bars {class}"), name, path);
    }

    pub fn draw(&self) -> Markup {
        let Self { x, y, .. } = self;
        // Marks are clipped a little outside the axes, so that a dot on an edge stays whole.
        let (left, top) = (LEFT - 8.0, TOP - 8.0);
        let (width, height) = (RIGHT + 8.0 - left, BOTTOM + 8.0 - top);
        let (legend, bottom) = self.legend();
        html! {
            svg.chart viewBox={ "0 0 " (WIDTH) " " (bottom) } role="img"
                aria-label={ (y.title) " against " (x.title) } {
                @for (value, label) in &y.ticks {
                    @let at = y.place(*value, BOTTOM, TOP);
                    path.grid d={ "M" (LEFT) " " (at) "H" (RIGHT) } {}
                    text.end x=(LEFT - 8.0) y=(at) dy="4" { (label) }
                }
                @for (value, label) in &x.ticks {
                    text x=(x.place(*value, LEFT, RIGHT)) y=(BOTTOM + 18.0) { (label) }
                }
                text.title x=((LEFT + RIGHT) / 2.0) y=(HEIGHT - 5.0) { (x.title) }
                text.title transform={ "translate(11 " ((TOP + BOTTOM) / 2.0) ")rotate(-90)" } {
                    (y.title)
                }
                svg x=(left) y=(top) width=(width) height=(height)
                    viewBox={ (left) " " (top) " " (width) " " (height) } {
                    @for (class, path) in &self.marks { path class=(class) d=(path) {} }
                }
                (legend)
            }
        }
    }

    /// The legend in lines under the chart, and the height of both.
    fn legend(&self) -> (Markup, f64) {
        const LINE: f64 = 19.0;
        const SAMPLE: f64 = 24.0;
        const LETTER: f64 = 7.2;
        let (mut x, mut y, mut entries) = (0.0, HEIGHT + 4.0, Vec::new());
        for (class, name) in &self.legend {
            let width = SAMPLE + LETTER * name.chars().count() as f64 + 16.0;
            if x > 0.0 && x + width > WIDTH {
                (x, y) = (0.0, y + LINE);
            }
            let sample = match class.split(' ').next() {
                Some("dots") => "M10 7h0",
                Some("bars") => "M4 1h12v12H4z",
                _ => "M1 7h18",
            };
            entries.push(html! {
                g transform=(format!("translate({x:.0} {y})")) {
                    path class=(class) d=(sample) {}
                    text.start x=(SAMPLE) y="11" { (name) }
                }
            });
            x += width;
        }
        (html! { @for entry in entries { (entry) } }, y + LINE)
    }
}

/// The charts of a page as SVG files that stand alone, each with its name. Users' text is escaped
/// in a page, so every tag that is looked for here is our own.
pub fn files(page: &str) -> Vec<(String, String)> {
    let shown = page.split("<template").next().unwrap_or(page);
    let charts = shown.split("<figure><h3>").skip(1).filter_map(|figure| {
        let (title, rest) =
            figure.split_once("</figure>")?.0.split_once("</h3><svg class=\"chart\"")?;
        Some((title, rest.rsplit_once("</svg>")?.0))
    });
    let file = |(number, (title, chart)): (usize, (&str, &str))| {
        let words =
            title.split(|sign: char| !sign.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name = format!("{number:02}-{}.svg", Vec::from_iter(words).join("-").to_lowercase());
        let chart = chart.replace(|sign: char| sign.is_control(), " ");
        let start = r#"<svg xmlns="http://www.w3.org/2000/svg" class="chart""#;
        (name, format!("{start}{chart}<title>{title}</title><style>{STYLE}</style></svg>\n"))
    };
    (1..).zip(charts).map(file).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> Vec<&str> {
        axis.ticks.iter().map(|(_, label)| label.as_str()).collect()
    }

    #[test]
    fn ticks_are_round_and_hold_every_value() {
        assert_eq!(
            labels(&Axis::around("", [0.56, 0.97])),
            ["0.5", "0.6", "0.7", "0.8", "0.9", "1.0"]
        );
        assert_eq!(labels(&Axis::around("", [0.5, f64::NAN])), ["0.500", "0.501"]);
        assert_eq!(labels(&Axis::counts("", 2)), ["0", "1", "2"]);
    }
}
