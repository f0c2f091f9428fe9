//! The risk that goes with each total of a score.

use thumbrule_evidence::Level;

/// How many events' worth of trust the fitted line has against the rows of one total.
const TRUST: f64 = 10.0;
/// The line always has this share of the say, so that every point raises the risk.
const LEAST_SAY: f64 = 0.1;
/// No risk comes closer than this to 0 or 1.
const SUREST: f64 = 1e-6;

fn risk(odds: f64) -> f64 {
    (1.0 / (1.0 + (-odds).exp())).clamp(SUREST, 1.0 - SUREST)
}

fn odds(risk: f64) -> f64 {
    (risk / (1.0 - risk)).ln()
}

/// The risks of a line of log odds, drawn towards the rates of totals that have many rows.
/// `levels` has every total from 0, counted in independent rows.
pub(super) fn fitted(levels: &[Level], intercept: f64, slope: f64) -> Vec<f64> {
    let line = |level: &Level| risk(intercept + slope * level.value);
    // Each run of totals that would fall is pooled: it has its length, and its rows.
    let mut runs: Vec<(usize, Level)> = Vec::new();
    let rate = |of: &Level| of.events / of.weight();
    for level in levels {
        let prior =
            Level { events: TRUST / (1.0 - line(level)), others: TRUST / line(level), ..*level };
        let mut run = (1, level.with(prior));
        while let Some(last) = runs.pop_if(|last| rate(&last.1) > rate(&run.1)) {
            run = (last.0 + run.0, last.1.with(run.1));
        }
        runs.push(run);
    }
    let rates = runs.iter().flat_map(|(length, run)| std::iter::repeat_n(rate(run), *length));
    rates.zip(levels).map(|(rate, level)| rate + LEAST_SAY * (line(level) - rate)).collect()
}

/// The `risks`, made as bold as the calibration `slope` of unseen rows bears out, and shifted
/// so that they still forecast the events of `levels`.
pub(super) fn tempered(risks: &[f64], levels: &[Level], slope: f64) -> Vec<f64> {
    /// Even on noise the risks keep the order of the points.
    const LEAST_SLOPE: f64 = 0.05;
    // Too much boldness does more harm than too little, so a steep slope is only half believed.
    let slope = slope.min(slope.midpoint(1.0)).clamp(LEAST_SLOPE, 1.5);
    let at = |shift: f64| risks.iter().map(move |&own| risk(shift + slope * odds(own)));
    let (mut low, mut high) = (-30.0, 30.0);
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        let excess: f64 =
            at(middle).zip(levels).map(|(risk, of)| risk * of.weight() - of.events).sum();
        *(if excess > 0.0 { &mut high } else { &mut low }) = middle;
    }
    // Six digits are more than is known, and keep a saved model and its exports readable.
    at(low).map(|risk| format!("{risk:.5e}").parse().unwrap_or(risk)).collect()
}
