use serde::{Deserialize, Serialize};
use thumbrule_rules::{Counts, Metric};

use super::{Estimate, Tally};
use crate::data::Cohort;

/// How yes/no answers did on rows that they were not learned from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Performance {
    /// The metric's score.
    pub score: Estimate,
    /// The 2 × 2 table; over repeats, its mean.
    pub counts: Counts,
    /// The share of events that are flagged.
    pub sensitivity: Option<Estimate>,
    /// The share of non-events that are cleared.
    pub specificity: Option<Estimate>,
    /// The share of flagged rows that are events.
    pub precision: Option<Estimate>,
    /// The share of cleared rows that are non-events.
    pub negative_predictive_value: Option<Estimate>,
    /// The share of rows that got an answer.
    pub coverage: f64,
    /// The better score of "always yes" and "always no" on the same rows.
    pub baseline: f64,
    /// Whether that is "always yes".
    pub baseline_says_yes: bool,
    /// The score less the baseline.
    pub gain: Estimate,
    /// Whether the gain's whole interval is above zero.
    pub beats_baseline: bool,
}

/// Where a row falls in the 2 × 2 table.
fn cell(event: bool, yes: bool) -> usize {
    usize::from(!event) + 2 * usize::from(!yes)
}

fn counts([tp, fp, fn_, tn]: [f64; 4]) -> Counts {
    Counts { tp, fp, fn_, tn }
}

/// Keeps the answered rows of each repeat, each with the cell that `place` gives it.
fn placed<A: Copy>(
    repeats: &[Vec<(u32, Option<A>)>],
    place: impl Fn(u32, A) -> usize,
) -> Vec<Vec<(u32, usize)>> {
    let answered = |&(row, answer): &(u32, Option<A>)| Some((row, place(row, answer?)));
    repeats.iter().map(|answers| answers.iter().filter_map(answered).collect()).collect()
}

fn coverage<A>(cohort: &Cohort, repeats: &[Vec<(u32, Option<A>)>]) -> f64 {
    let (mut answered, mut asked) = (0.0, 0.0);
    for (row, answer) in repeats.iter().flatten() {
        asked += cohort.weight(*row);
        answered += if answer.is_some() { cohort.weight(*row) } else { 0.0 };
    }
    if asked > 0.0 { answered / asked } else { 0.0 }
}

impl Performance {
    /// Scores, for each repeat, rows with their answers to "is it of class `event`?".
    pub fn new(
        cohort: &Cohort,
        event: usize,
        metric: Metric,
        repeats: &[Vec<(u32, Option<bool>)>],
    ) -> Self {
        Self::widened(cohort, event, metric, repeats, 1.0)
    }

    /// As [`Self::new`] for out-of-fold answers, where `refit` is what the fit to all rows says.
    ///
    /// Two rows each help to train the other's fold, which ties their errors together. So the
    /// share of the errors' variance that comes and goes with the training rows counts twice.
    pub fn cross_validated(
        cohort: &Cohort,
        event: usize,
        metric: Metric,
        repeats: &[Vec<(u32, Option<bool>)>],
        refit: impl Fn(u32) -> Option<bool>,
    ) -> Self {
        let (mut all, mut wrong, mut changed) = (0.0, 0.0, 0.0);
        for &(row, answer) in repeats.iter().flatten() {
            let (Some(yes), weight) = (answer, cohort.weight(row)) else { continue };
            all += weight;
            wrong += weight * f64::from(yes != (cohort.class(row) == event));
            changed += weight * f64::from(refit(row) == Some(!yes));
        }
        let variance = wrong * (all - wrong);
        let unsteady = if variance > 0.0 { (changed * all / 2.0 / variance).min(1.0) } else { 0.0 };
        Self::widened(cohort, event, metric, repeats, 1.0 + unsteady)
    }

    fn widened(
        cohort: &Cohort,
        event: usize,
        metric: Metric,
        repeats: &[Vec<(u32, Option<bool>)>],
        factor: f64,
    ) -> Self {
        let place = |row, yes| cell(cohort.class(row) == event, yes);
        let tally = Tally::<4>::new(cohort, &placed(repeats, place)).widened(factor);
        let all = counts(tally.cells());
        let share = |of: fn(&Counts) -> Option<f64>| {
            of(&all).map(|_| tally.bounded(|cells| of(&counts(cells)).unwrap_or(0.0), (0.0, 1.0)))
        };
        let baseline_says_yes = metric.prefers_yes(&all);
        let gain = tally.difference(|cells| {
            metric.score(&counts(cells)) - metric.score(&counts(cells).always(baseline_says_yes))
        });
        Self {
            score: tally.bounded(|cells| metric.score(&counts(cells)), metric.range()),
            counts: all,
            sensitivity: share(Counts::sensitivity),
            specificity: share(Counts::specificity),
            precision: share(Counts::precision),
            negative_predictive_value: share(Counts::negative_predictive_value),
            coverage: coverage(cohort, repeats),
            baseline: metric.baseline(&all),
            baseline_says_yes,
            gain,
            beats_baseline: gain.low > 0.0,
        }
    }

    /// The score of the answers less that of `other`'s, on the rows that were answered.
    pub fn lead_over(
        cohort: &Cohort,
        event: usize,
        metric: Metric,
        repeats: &[Vec<(u32, Option<bool>)>],
        other: impl Fn(u32) -> bool,
    ) -> Estimate {
        let place = |row, yes| cell(cohort.class(row) == event, yes) + 4 * usize::from(other(row));
        Tally::<8>::new(cohort, &placed(repeats, place)).difference(|cells| {
            let (mut own, mut others) = (Counts::default(), Counts::default());
            for (at, weight) in cells.into_iter().enumerate() {
                own.add(at & 1 == 0, at & 2 == 0, weight);
                others.add(at & 1 == 0, at & 4 != 0, weight);
            }
            metric.score(&own) - metric.score(&others)
        })
    }
}

/// How answers that name a class did on rows that they were not learned from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassScore {
    /// The share of right answers.
    pub accuracy: Estimate,
    /// The mean, over the classes that occur, of the share of a class that is recognised.
    pub balanced_accuracy: f64,
    /// The accuracy of always naming the commonest class.
    pub baseline: f64,
    /// The share of rows that got an answer.
    pub coverage: f64,
    /// For each true class, the weight answered as each class; over repeats, the mean.
    pub confusion: Vec<Vec<f64>>,
}

impl ClassScore {
    /// Scores, for each repeat, rows with the one of `classes` classes that they were given.
    pub fn new(cohort: &Cohort, classes: usize, repeats: &[Vec<(u32, Option<usize>)>]) -> Self {
        let mut confusion = vec![vec![0.0; classes]; classes];
        for (row, class) in placed(repeats, |_, class| class).into_iter().flatten() {
            confusion[cohort.class(row)][class] += cohort.weight(row);
        }
        confusion.iter_mut().flatten().for_each(|weight| *weight /= repeats.len() as f64);
        let totals: Vec<f64> = confusion.iter().map(|answers| answers.iter().sum()).collect();
        let present = (0..classes).filter(|&class| totals[class] > 0.0);
        let recalls: Vec<f64> = present.map(|at| confusion[at][at] / totals[at]).collect();
        let right = placed(repeats, |row, class| usize::from(class == cohort.class(row)));
        let all = totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Self {
            accuracy: Tally::<2>::new(cohort, &right).share(),
            balanced_accuracy: recalls.iter().sum::<f64>() / recalls.len().max(1) as f64,
            baseline: totals.iter().copied().fold(0.0, f64::max) / all,
            coverage: coverage(cohort, repeats),
            confusion,
        }
    }
}
