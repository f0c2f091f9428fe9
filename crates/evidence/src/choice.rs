//! Chooses among candidates, which go by their places in a list that starts with the simplest.

use thumbrule_rules::{Counts, Metric};

/// The first of `places` whose pooled held-out score is within half a paired standard error of the
/// best one's. `held_out` has each fold's counts for each place, and covers the rows `repeats` times.
pub(crate) fn by_held_out(
    metric: Metric,
    places: &[usize],
    held_out: &[&[Counts]],
    repeats: usize,
) -> Option<usize> {
    let pooled = |place: usize| held_out.iter().map(|fold| fold[place]).sum::<Counts>();
    let best = best_of(places, |place| metric.score(&pooled(place)))?;
    places.iter().copied().find(|&place| {
        let (lead, error) = lead(metric, [best, place], held_out, repeats);
        lead <= error / 2.0
    })
}

/// Whether the first of two places leads by two standard errors, and by enough to matter.
pub(crate) fn clearly_leads(
    metric: Metric,
    places: [usize; 2],
    held_out: &[&[Counts]],
    repeats: usize,
) -> bool {
    const MATTERS: f64 = 0.02;
    let (lead, error) = lead(metric, places, held_out, repeats);
    lead > 2.0 * error + MATTERS
}

/// Whether `own` training counts score about as well as those of `other`.
pub(crate) fn is_near(metric: Metric, own: &Counts, other: &Counts) -> bool {
    const NEAR: f64 = 0.05;
    metric.score(own) >= metric.score(other) - NEAR
}

/// The pooled held-out score of the first place less the second's, and its paired standard error.
fn lead(metric: Metric, places: [usize; 2], held_out: &[&[Counts]], repeats: usize) -> (f64, f64) {
    let [first, second] =
        places.map(|place| held_out.iter().map(|fold| fold[place]).sum::<Counts>());
    let without = |fold: &&[Counts]| {
        metric.score(&less(first, fold[places[0]])) - metric.score(&less(second, fold[places[1]]))
    };
    let error = jackknife_error(&held_out.iter().map(without).collect::<Vec<_>>());
    // Repeats bring no new rows, so they must not shrink the error.
    (metric.score(&first) - metric.score(&second), error * (repeats as f64).sqrt())
}

/// The first of `places` with the highest score.
pub(crate) fn best_of(places: &[usize], score: impl Fn(usize) -> f64) -> Option<usize> {
    places
        .iter()
        .copied()
        .reduce(|best, place| if score(place) > score(best) { place } else { best })
}

fn less(all: Counts, part: Counts) -> Counts {
    let minus = |all: f64, part: f64| (all - part).max(0.0);
    Counts {
        tp: minus(all.tp, part.tp),
        fp: minus(all.fp, part.fp),
        fn_: minus(all.fn_, part.fn_),
        tn: minus(all.tn, part.tn),
    }
}

/// The standard error of a pooled figure, from its values with each fold left out. For a mean
/// over folds this is the usual s / √k, and unlike that it suits folds with few or no events.
fn jackknife_error(left_out: &[f64]) -> f64 {
    let folds = left_out.len() as f64;
    let mean = left_out.iter().sum::<f64>() / folds;
    let squares: f64 = left_out.iter().map(|value| (value - mean) * (value - mean)).sum();
    (squares * (folds - 1.0) / folds).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The place chosen where each fold of 100 rows gets this many right with two candidates.
    fn chosen(right: &[[f64; 2]]) -> Option<usize> {
        let counts = |right: f64| Counts { tp: right, fp: 100.0 - right, ..Counts::default() };
        let folds: Vec<[Counts; 2]> = right.iter().map(|fold| fold.map(counts)).collect();
        let folds: Vec<&[Counts]> = folds.iter().map(|fold| &fold[..]).collect();
        by_held_out(Metric::Accuracy, &[0, 1], &folds, 1)
    }

    #[test]
    fn the_error_is_paired() {
        // Folds differ widely, but the second is a point ahead in each.
        assert_eq!(chosen(&[[60.0, 61.0], [75.0, 76.0], [90.0, 91.0]]), Some(1));
        // Gaps of 5, -6 and 4: a mean of 1, within half the standard error of 3.5.
        assert_eq!(chosen(&[[70.0, 75.0], [70.0, 64.0], [70.0, 74.0]]), Some(0));
        // Gaps of 5, -3 and 4: a mean of 2, beyond half the standard error of 2.5.
        assert_eq!(chosen(&[[70.0, 75.0], [70.0, 67.0], [70.0, 74.0]]), Some(1));
    }
}
