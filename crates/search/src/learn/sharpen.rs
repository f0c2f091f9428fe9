//! Moves a rule's cuts to where the data has them.

use thumbrule_rules::{Metric, Test};
use thumbrule_table::Numbers;

use super::sketch::Sketch;
use crate::objective::{Mass, counts};
use crate::space::cuts::{Ladder, roundest};
use crate::space::{Training, bitset, ones};

/// A cut lies outside the 95% confidence set of a change point if twice its log likelihood is this
/// far under the best one's.
pub(super) const BEYOND_CHANCE: f64 = 7.35;
/// Cuts this near the best are as good, so the roundest of them is taken.
const AS_GOOD: f64 = BEYOND_CHANCE / 2.0;

/// Moves the cut of one condition to the best place, if that is better beyond chance.
pub(super) fn sharpen(
    sketch: &mut Sketch,
    variable: usize,
    numbers: &Numbers,
    metric: Metric,
    training: &Training,
) -> Option<f64> {
    let (old, is_high) = match sketch.conditions[variable].test {
        Test::Above(cut) => (cut, true),
        Test::AtMost(cut) => (cut, false),
        _ => return None,
    };
    let with = |cell: usize, met: usize| sketch.says_yes(cell & !(1 << variable) | met << variable);
    let flagged_anyway = training.mass(&sketch.rows(|cell| with(cell, 0)));
    let decided = sketch.rows(|cell| with(cell, 1) && !with(cell, 0));
    let value = |place: usize| numbers.get(training.rows[place] as usize);
    let cells = ones(decided).map(|place| (value(place as usize), place as usize));
    let ladder = Ladder::new(cells, training);
    let all = ladder.all;
    let covered = training.mass(&sketch.covered);
    let score = |below: Mass| {
        let flagged = flagged_anyway + if is_high { all - below } else { below };
        metric.score(&counts(flagged, covered, 1.0))
    };
    let fit = |below: Mass| likelihood(below, training) + likelihood(all - below, training);
    let scored = ladder.gaps().map(|(gap, below)| (score(below), gap, below));
    let (best_score, gap, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let before = ladder.up_to(numbers.stored(old));
    if best_score <= score(before) || fit(best) - fit(before) <= BEYOND_CHANCE {
        return None;
    }
    let cut = roundest(numbers, gap, |cut| {
        let below = ladder.up_to(cut);
        fit(below) >= fit(best) - AS_GOOD && score(below) > best_score.midpoint(score(before))
    });
    let test = if is_high { Test::Above(cut) } else { Test::AtMost(cut) };
    let stored = numbers.stored(cut);
    let meets =
        |&place: &usize| if is_high { value(place) > stored } else { value(place) <= stored };
    sketch.conditions[variable].rows = bitset(training.len(), (0..training.len()).filter(meets));
    sketch.conditions[variable].test = test;
    Some(cut)
}

/// Twice the log likelihood of some rows, at their own rate of events.
fn likelihood(rows: Mass, training: &Training) -> f64 {
    let of = |part: u64| match part {
        0 => 0.0,
        _ => training.rows_in(part) * (part as f64 / rows.total() as f64).ln(),
    };
    2.0 * (of(rows.events) + of(rows.others))
}
