//! The evidence for one event's rule, as charts.

use maud::{Markup, html};
use thumbrule::Metric;
use thumbrule::results::{
    Comparison, Counts, Estimate, Outcome, Performance, Shuffled, SizeResult,
};

use super::card::cleared_risk;
use super::verdicts::{Rows, baseline_name};
use crate::page::chart::{Axis, Chart};
use crate::page::frame::{bar, capitalised, figure};
use crate::words::{counted, percent, score, signed};

const RULES_OF_A_SIZE: usize = 30;
const RECURRING: usize = 8;
const BINS: usize = 30;

fn metric_title(metric: Metric) -> String {
    capitalised(&metric.to_string())
}

pub fn by_size(metric: Metric, outcome: &Outcome) -> Markup {
    let sizes = || outcome.sizes.iter().filter(|list| !list.rules.is_empty());
    let at = |list: &SizeResult, score: f64| ((list.size - 1) as f64, signed(metric, score));
    let training: Vec<_> = sizes().map(|list| at(list, list.rules[0].score)).collect();
    let held_out = || sizes().filter_map(|list| Some((list, list.held_out?)));
    let unseen: Vec<_> = held_out().map(|(list, of)| at(list, of.score)).collect();
    let ranges: Vec<_> =
        held_out().map(|(list, of)| [at(list, of.low), at(list, of.high)]).collect();
    let baseline = signed(metric, outcome.baseline);
    // From zero, so that a slight lead on the baseline looks slight.
    let values = training.iter().chain(ranges.iter().flatten()).map(|point| point.1);
    let y = Axis::around(&metric_title(metric), values.chain([baseline, 0.0]));
    let unit = if outcome.score.is_some() { "Items" } else { "Conditions" };
    let names = outcome.sizes.iter().map(|list| list.size.to_string());
    let mut chart = Chart::new(Axis::names(unit, names), y);
    if let Some(list) = outcome.chosen() {
        chart.bars("chosen", "Recommended", 0.5, &[((list.size - 1) as f64, chart.y.ends().1)]);
    }
    chart.level("baseline", &baseline_name(outcome.baseline_flagged), baseline);
    chart.line("training", "", training.clone());
    chart.dots("training", "Training", training);
    ranges.into_iter().for_each(|range| chart.line("main thin", "", range));
    chart.line("main", "", unseen.clone());
    chart.dots("main", "Unseen", unseen);
    let caption = "More conditions fit the training rows better. Only the score on unseen rows \
                   shows whether they help.";
    figure("Score by size of rule", &chart.draw(), caption)
}

fn hits(counts: &Counts) -> Option<(f64, f64)> {
    counts.sensitivity().zip(counts.precision())
}

pub fn precision_and_recall(outcome: &Outcome, rows: usize) -> Markup {
    let (x, y) = (Axis::shares("Sensitivity (recall)", 1.0), Axis::shares("PPV (precision)", 1.0));
    let mut chart = Chart::new(x, y);
    let everyone =
        outcome.recommended.as_ref().and_then(|rule| rule.counts.always(true).precision());
    chart.level("baseline", "Chance", everyone.unwrap_or(outcome.events as f64 / rows as f64));
    let share = |percent: u8| f64::from(percent) / 100.0;
    let singles = outcome.singles.iter().map(|&[x, y]| (share(x), share(y)));
    chart.dots("size-1 fine", "1 condition", singles);
    for list in outcome.sizes.iter().skip(1) {
        let points = list.rules.iter().take(RULES_OF_A_SIZE).filter_map(|rule| hits(&rule.counts));
        chart.dots(&format!("size-{} small", list.size), &list.size.to_string(), points);
    }
    let compared = outcome.compared.iter().filter_map(|typed| hits(&typed.rule.counts));
    chart.dots("compared", "Compared", compared);
    let chosen = outcome.recommended.as_ref().and_then(|rule| hits(&rule.counts));
    chart.dots("halo", "", chosen);
    chart.dots("ink", "Recommended", chosen);
    let caption = "Every single condition, and the top rules of each larger size, on the training \
                   rows. The top right corner is perfect.";
    figure("What each size can reach", &chart.draw(), caption)
}

pub fn stability(outcome: &Outcome) -> Markup {
    let gaps = |list: &SizeResult| -> Vec<f64> {
        let gaps = list.splits.iter().map(|of| ((of.training - of.held_out) / of.training).abs());
        gaps.filter(|gap| gap.is_finite()).collect()
    };
    let sizes = outcome.sizes.iter().filter(|list| !list.rules.is_empty());
    let curves: Vec<(usize, Vec<f64>)> = sizes.map(|list| (list.size, gaps(list))).collect();
    let Some(widest) = curves.iter().flat_map(|curve| &curve.1).copied().reduce(f64::max) else {
        return html! {};
    };
    let x = Axis::shares("Gap between training and unseen score", widest.clamp(0.1, 1.0));
    let mut chart = Chart::new(x, Axis::shares("Folds within that gap", 1.0));
    let end = chart.x.ends().1;
    for (size, gaps) in &curves {
        let within =
            |x: f64| gaps.iter().filter(|&&gap| gap <= x).count() as f64 / gaps.len().max(1) as f64;
        let mut points = vec![(0.0, within(0.0))];
        for x in (1..=200).map(|step| f64::from(step) / 200.0 * end) {
            let (before, now) = (points[points.len() - 1].1, within(x));
            points.extend((now > before).then_some([(x, before), (x, now)]).into_iter().flatten());
        }
        points.push((end, within(end)));
        let name =
            if *size == curves[0].0 { counted(*size, "condition") } else { size.to_string() };
        chart.line(&format!("size-{size}"), &name, points);
    }
    let caption = format!(
        "The gap is |training − unseen| / training, in each of {}. A curve that rises early is a \
         size whose training score can be believed.",
        counted(outcome.sizes[0].splits.len(), "fold")
    );
    figure("Stability", &chart.draw(), &caption)
}

pub fn decision_curve(of: &Performance, compared: &[Comparison], rows: Rows) -> Markup {
    let Some(prevalence) = of.counts.always(true).precision().filter(|&share| share > 0.0) else {
        return html! {};
    };
    let (from, to) = (of.negative_predictive_value, of.precision);
    let useful = from.zip(to).map(|(npv, ppv)| (1.0 - npv.score, ppv.score)).filter(|(a, b)| a < b);
    let reach = (1.3 * useful.map_or(prevalence, |(_, to)| to)).clamp(0.05, 1.0);
    let x = Axis::shares("Risk at which you would act", reach);
    let mut chart = Chart::new(x, Axis::around("Net benefit", [-0.1 * prevalence, prevalence]));
    let end = chart.x.ends().1.min(0.995);
    let curve = |counts: Counts| {
        let thresholds = (0..=100).map(move |step| f64::from(step) / 100.0 * end);
        thresholds
            .map(move |threshold| (threshold, Metric::NetBenefit { threshold }.score(&counts)))
    };
    chart.level("ink thin", &baseline_name(0.0), 0.0);
    chart.line("baseline", &baseline_name(1.0), curve(of.counts.always(true)));
    for (at, typed) in compared.iter().filter_map(|typed| typed.performance.as_ref()).enumerate() {
        chart.line("compared", if at == 0 { "Compared" } else { "" }, curve(typed.counts));
    }
    chart.line("main", "This rule", curve(of.counts));
    let caption = match useful {
        Some((from, to)) => format!(
            "On {}, the rule scores above flagging everyone or no one if you would act at a risk \
             between {} and {}. A narrow lead may be chance.",
            rows.name,
            percent(from),
            percent(to)
        ),
        None => format!("On {}, the rule beats flagging everyone or no one at no risk.", rows.name),
    };
    figure("Decision curve", &chart.draw(), &caption)
}

pub fn shuffled(metric: Metric, of: &Shuffled) -> Markup {
    let scores: Vec<f64> = of.scores.iter().map(|&score| signed(metric, score)).collect();
    let real = signed(metric, of.real);
    let title = format!("Best training {metric}");
    let x = Axis::around(&title, scores.iter().copied().chain([real]));
    let (low, high) = x.ends();
    let (width, mut bins) = ((high - low) / BINS as f64, [0; BINS]);
    scores.iter().for_each(|score| bins[(((score - low) / width) as usize).min(BINS - 1)] += 1);
    let mut chart = Chart::new(x, Axis::counts("Shuffles", bins.into_iter().max().unwrap_or(1)));
    let bar = |(bin, count): (usize, usize)| (low + (bin as f64 + 0.5) * width, count as f64);
    let bars: Vec<_> = bins.into_iter().enumerate().filter(|bin| bin.1 > 0).map(bar).collect();
    chart.bars("training", "Shuffled outcomes", 0.9 * width, &bars);
    chart.line("main", "Real outcomes", [(real, 0.0), (real, chart.y.ends().1)]);
    let caption = format!(
        "The same search on {} of the outcome, where there is nothing to find, reached at best {}; \
         on the real outcomes, {} (p = {:.3}).",
        counted(scores.len(), "shuffle"),
        score(metric, of.scores.last().copied().unwrap_or(of.real)),
        score(metric, of.real),
        of.p_value
    );
    figure("Against pure chance", &chart.draw(), &caption)
}

pub fn recurrence(outcome: &Outcome) -> Markup {
    let own = outcome.recommended.as_ref().map_or(&[][..], |rule| &rule.columns);
    let share = |name: &String| {
        outcome.recurrence.iter().find(|of| of.column == *name).map_or(0.0, |of| of.share)
    };
    let others = outcome.recurrence.iter().map(|of| &of.column).filter(|name| !own.contains(name));
    let mut names: Vec<&String> = own.iter().chain(others).take(RECURRING).collect();
    names.sort_by(|a, b| share(b).total_cmp(&share(a)));
    let table = html! {
        table.plain { @for name in names {
            tr.faint[!own.contains(name)] { th { (name) } td.wide { (bar(share(name))) } }
        } }
    };
    let caption = "Each fold searched afresh; this is how often its rule used a column. The \
                   recommended rule’s own are in colour.";
    html! {
        @if !outcome.recurrence.is_empty() {
            (figure("Columns that keep coming back", &table, caption))
        }
    }
}

/// Forecast risks beside those that were found. `rows` follows "Risk".
pub fn forecasts(bands: &[(f64, Estimate)], name: &str, rows: &str, caption: &str) -> Markup {
    let top = bands.iter().map(|(forecast, risk)| risk.high.max(*forecast)).fold(0.0, f64::max);
    let mut chart =
        Chart::new(Axis::shares("Forecast risk", top), Axis::shares(&format!("Risk {rows}"), top));
    chart.line("baseline", "As forecast", [(0.0, 0.0), (1.0, 1.0)]);
    for &(forecast, risk) in bands {
        chart.line("main thin", "", [(forecast, risk.low), (forecast, risk.high)]);
    }
    chart.dots("main", name, bands.iter().map(|(x, risk)| (*x, risk.score)));
    figure("Calibration", &chart.draw(), caption)
}

/// The two risks that a rule has in training, beside those of other `rows`.
pub fn calibration(training: &Counts, of: &Performance, rows: Rows) -> Markup {
    let cleared = Some(training.fn_ / (training.fn_ + training.tn)).filter(|risk| risk.is_finite());
    let both = [training.precision().zip(of.precision), cleared.zip(cleared_risk(of))];
    let caption = "The risks of the cleared and the flagged, as the training rows forecast them.";
    forecasts(
        &Vec::from_iter(both.into_iter().flatten()),
        "An answer",
        &format!("on {}", rows.name),
        caption,
    )
}
