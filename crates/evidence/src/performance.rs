use serde::{Deserialize, Serialize};
use thumbrule_rules::Counts;

use crate::answers::Answers;
use crate::cohort::Cohort;
use crate::floors::{FloorCheck, Limit};
use crate::question::Question;
use crate::tally::{Estimate, Tally, only};
use crate::verdict::{Change, Verdict};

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
    /// The share of rows that are flagged.
    pub flagged: Option<Estimate>,
    /// How many times as common events are among flagged rows as among all.
    pub lift: Option<Estimate>,
    /// The factor by which a yes raises the odds of the event; `None` if it is infinite.
    pub positive_likelihood_ratio: Option<Estimate>,
    /// The same for a no.
    pub negative_likelihood_ratio: Option<Estimate>,
    /// The share of rows that got an answer.
    pub coverage: f64,
    /// The best score of flagging at random within the floors: without any, the better of "always
    /// yes" and "always no".
    pub baseline: f64,
    /// The share of rows that it flags.
    pub baseline_flagged: f64,
    /// Whether that is all of them.
    pub baseline_says_yes: bool,
    /// The score less the baseline.
    pub gain: Estimate,
    /// Whether the gain's whole interval is above zero.
    pub beats_baseline: bool,
    /// Each floor or cap beside its figure.
    pub floors: Vec<FloorCheck>,
    /// What the gain and the floors amount to.
    pub verdict: Verdict,
}

/// Where a row falls in the 2 × 2 table.
fn cell(event: bool, yes: bool) -> usize {
    usize::from(!event) + 2 * usize::from(!yes)
}

fn counts([tp, fp, fn_, tn]: [f64; 4]) -> Counts {
    Counts { tp, fp, fn_, tn }
}

/// One model's answers beside another's on the same rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lead {
    /// The first score less the second.
    pub by: Estimate,
    /// Whether the first does better. A model that misses a floor does not.
    pub verdict: Change,
}

impl Question {
    /// The figures of one fixed model's answers.
    pub fn performance(self, cohort: &Cohort, answers: &Answers<Option<bool>>) -> Performance {
        self.widened(cohort, answers, 1.0)
    }

    /// The figures of out-of-fold answers, with their [`Answers::widening`].
    pub fn widened(
        self,
        cohort: &Cohort,
        answers: &Answers<Option<bool>>,
        widening: f64,
    ) -> Performance {
        let Self { event, metric, floors } = self;
        let place =
            |row, yes: Option<bool>| only(yes.map(|yes| cell(cohort.class(row) == event, yes)));
        let tally = Tally::new(cohort, answers, place).of_two_classes().widened(widening);
        let all = counts(tally.cells());
        let share = |of: fn(&Counts) -> Option<f64>| {
            of(&all).map(|_| tally.bounded(|cells| of(&counts(cells)).unwrap_or(0.0), (0.0, 1.0)))
        };
        let check = |limit: Limit| {
            let figure = |cells| limit.of(&counts(cells));
            let rows = limit.whole(&self.in_rows(cohort, &all)) / tally.design_effect(&figure);
            limit.check(tally.bounded(figure, (0.0, 1.0)), rows)
        };
        let floors: Vec<FloorCheck> = Limit::all(floors).map(check).collect();
        let gain_over = |rate: f64| {
            tally.difference(|cells| {
                metric.score(&counts(cells)) - self.at_random(&counts(cells), rate)
            })
        };
        let rate = self.baseline_rate(&all);
        let gain = gain_over(rate);
        // Noise that meets a floor by luck would beat a baseline that is held to it.
        let tells_apart =
            || tally.difference(|[tp, fp, fn_, tn]| tp / (tp + fn_) - fp / (fp + tn)).low > 0.0;
        Performance {
            score: tally.bounded(|cells| metric.score(&counts(cells)), metric.range()),
            counts: all,
            sensitivity: share(Counts::sensitivity),
            specificity: share(Counts::specificity),
            precision: share(Counts::precision),
            negative_predictive_value: share(Counts::negative_predictive_value),
            flagged: share(Counts::flagged),
            lift: tally
                .ratio(|[tp, fp, fn_, tn]| tp / (tp + fp) * (tp + fp + fn_ + tn) / (tp + fn_)),
            positive_likelihood_ratio: tally
                .ratio(|[tp, fp, fn_, tn]| tp / (tp + fn_) * (fp + tn) / fp),
            negative_likelihood_ratio: tally
                .ratio(|[tp, fp, fn_, tn]| fn_ / (tp + fn_) * (fp + tn) / tn),
            coverage: answers.coverage(cohort),
            baseline: self.baseline(&all),
            baseline_flagged: rate,
            baseline_says_yes: rate == 1.0,
            gain,
            beats_baseline: gain.low > 0.0,
            verdict: match self.verdict(&all, gain) {
                _ if !floors.iter().all(FloorCheck::is_kept) => Verdict::FloorNotShown,
                Verdict::Holds | Verdict::BarelyBetter if !floors.is_empty() && !tells_apart() => {
                    Verdict::NotClearlyBetter
                }
                verdict => verdict,
            },
            floors,
        }
    }

    fn verdict(self, of: &Counts, gain: Estimate) -> Verdict {
        let perfect = self.metric.score(&counts([of.tp + of.fn_, 0.0, 0.0, of.tn + of.fp]));
        Verdict::of_gain(gain, self.baseline(of), perfect)
    }

    /// The best that can be said of a model from its `training` counts, which flatter it.
    pub fn verdict_at_best(self, training: &Counts) -> Verdict {
        let score = self.metric.score(training) - self.baseline(training);
        self.verdict(training, Estimate { score, low: score, high: score })
    }

    /// Sets the answers beside `other`'s, on the rows that were answered.
    pub fn lead(
        self,
        cohort: &Cohort,
        answers: &Answers<Option<bool>>,
        other: impl Fn(u32) -> bool,
        widening: f64,
    ) -> Lead {
        let place =
            |row, yes| cell(cohort.class(row) == self.event, yes) + 4 * usize::from(other(row));
        let tally =
            Tally::<8>::new(cohort, answers, |row, yes| only(yes.map(|yes| place(row, yes))));
        let sides = |cells: [f64; 8]| {
            let mut sides = [Counts::default(); 2];
            for (at, weight) in cells.into_iter().enumerate() {
                sides[0].add(at & 1 == 0, at & 2 == 0, weight);
                sides[1].add(at & 1 == 0, at & 4 != 0, weight);
            }
            sides
        };
        let meets = sides(tally.cells()).map(|side| self.floors.met_by(&side));
        let by = tally.of_two_classes().widened(widening).difference(|cells| {
            let [own, other] = sides(cells).map(|side| self.metric.score(&side));
            own - other
        });
        let verdict = match meets {
            [true, true] => by.into(),
            [true, false] => Change::Helped,
            [false, true] => Change::Hurt,
            [false, false] => Change::Unclear,
        };
        Lead { by, verdict }
    }
}
