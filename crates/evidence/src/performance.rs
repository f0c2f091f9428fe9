use serde::{Deserialize, Serialize};
use thumbrule_rules::{Counts, Metric};

use crate::answers::Answers;
use crate::cohort::Cohort;
use crate::tally::{Estimate, Tally, only};
use crate::verdict::Verdict;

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
    /// What the gain amounts to.
    pub verdict: Verdict,
}

/// Where a row falls in the 2 × 2 table.
fn cell(event: bool, yes: bool) -> usize {
    usize::from(!event) + 2 * usize::from(!yes)
}

fn counts([tp, fp, fn_, tn]: [f64; 4]) -> Counts {
    Counts { tp, fp, fn_, tn }
}

/// What yes/no answers are about, and what they are judged by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Question {
    /// The class that yes stands for.
    pub event: usize,
    /// The score.
    pub metric: Metric,
}

impl Question {
    /// The 2 × 2 table of those of `rows` that get an answer.
    pub fn counts(
        self,
        cohort: &Cohort,
        rows: &[u32],
        answer: impl Fn(u32) -> Option<bool>,
    ) -> Counts {
        let mut counts = Counts::default();
        for (row, yes) in rows.iter().filter_map(|&row| Some((row, answer(row)?))) {
            counts.add(cohort.class(row) == self.event, yes, cohort.weight(row));
        }
        counts
    }

    /// The figures of one fixed model's answers.
    pub fn performance(self, cohort: &Cohort, answers: &Answers<Option<bool>>) -> Performance {
        self.widened(cohort, answers, 1.0)
    }

    /// The figures of out-of-fold answers, where `refit` is what the fit to all rows says.
    ///
    /// Two rows each help to train the other's fold, which ties their errors together. So the
    /// share of the errors' variance that comes and goes with the training rows counts twice.
    pub(crate) fn cross_validated(
        self,
        cohort: &Cohort,
        answers: &Answers<Option<bool>>,
        refit: impl Fn(u32) -> Option<bool>,
    ) -> Performance {
        let (mut all, mut wrong, mut changed) = (0.0, 0.0, 0.0);
        for (row, answer) in answers.iter() {
            let (Some(yes), weight) = (answer, cohort.weight(row)) else { continue };
            all += weight;
            wrong += weight * f64::from(yes != (cohort.class(row) == self.event));
            changed += weight * f64::from(refit(row) == Some(!yes));
        }
        let variance = wrong * (all - wrong);
        let unsteady = if variance > 0.0 { (changed * all / 2.0 / variance).min(1.0) } else { 0.0 };
        self.widened(cohort, answers, 1.0 + unsteady)
    }

    fn widened(self, cohort: &Cohort, answers: &Answers<Option<bool>>, factor: f64) -> Performance {
        let Self { event, metric } = self;
        let place =
            |row, yes: Option<bool>| only(yes.map(|yes| cell(cohort.class(row) == event, yes)));
        let tally = Tally::new(cohort, answers, place).widened(factor);
        let all = counts(tally.cells());
        let share = |of: fn(&Counts) -> Option<f64>| {
            of(&all).map(|_| tally.bounded(|cells| of(&counts(cells)).unwrap_or(0.0), (0.0, 1.0)))
        };
        let baseline_says_yes = metric.prefers_yes(&all);
        let gain = tally.difference(|cells| {
            metric.score(&counts(cells)) - metric.score(&counts(cells).always(baseline_says_yes))
        });
        Performance {
            score: tally.bounded(|cells| metric.score(&counts(cells)), metric.range()),
            counts: all,
            sensitivity: share(Counts::sensitivity),
            specificity: share(Counts::specificity),
            precision: share(Counts::precision),
            negative_predictive_value: share(Counts::negative_predictive_value),
            coverage: answers.coverage(cohort),
            baseline: metric.baseline(&all),
            baseline_says_yes,
            gain,
            beats_baseline: gain.low > 0.0,
            verdict: self.verdict(&all, gain),
        }
    }

    fn verdict(self, of: &Counts, gain: Estimate) -> Verdict {
        let perfect = self.metric.score(&counts([of.tp + of.fn_, 0.0, 0.0, of.tn + of.fp]));
        Verdict::of_gain(gain, self.metric.baseline(of), perfect)
    }

    /// The best that can be said of a model from its `training` counts, which flatter it.
    pub fn verdict_at_best(self, training: &Counts) -> Verdict {
        let score = self.metric.score(training) - self.metric.baseline(training);
        self.verdict(training, Estimate { score, low: score, high: score })
    }

    /// The score of the answers less that of `other`'s, on the rows that were answered.
    pub fn lead(
        self,
        cohort: &Cohort,
        answers: &Answers<Option<bool>>,
        other: impl Fn(u32) -> bool,
    ) -> Estimate {
        let place =
            |row, yes| cell(cohort.class(row) == self.event, yes) + 4 * usize::from(other(row));
        let tally =
            Tally::<8>::new(cohort, answers, |row, yes| only(yes.map(|yes| place(row, yes))));
        tally.difference(|cells| {
            let (mut own, mut others) = (Counts::default(), Counts::default());
            for (at, weight) in cells.into_iter().enumerate() {
                own.add(at & 1 == 0, at & 2 == 0, weight);
                others.add(at & 1 == 0, at & 4 != 0, weight);
            }
            self.metric.score(&own) - self.metric.score(&others)
        })
    }
}
