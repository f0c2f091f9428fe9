//! How well numbers that rise with the risk order the rows, and how true they are as risks.

use serde::{Deserialize, Serialize};

use crate::answers::Answers;
use crate::cohort::Cohort;
use crate::concordance::concordance;
use crate::folds::Fold;
use crate::levels::Level;
use crate::tally::{Estimate, Tally};

/// What models said of rows that they did not learn from. Each model's rows are kept apart, since
/// the numbers of two models need not be on one scale.
#[derive(Clone, Debug)]
pub struct Forecasts<'a> {
    cohort: &'a Cohort,
    event: usize,
    /// For each model, its repeat of the folds, and the rows that it answered with their numbers.
    pub models: Vec<(usize, Vec<(u32, f64)>)>,
}

/// How forecast risks compare with what happened.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The events that happened for each one that was forecast.
    pub observed_to_expected: Option<Estimate>,
    /// The slope of the true log odds on the forecast ones; under 1 where forecasts are too bold.
    /// `None` where the forecasts do not vary, or part the classes wholly.
    pub slope: Option<f64>,
}

impl<'a> Forecasts<'a> {
    /// What one model says of `rows`.
    pub fn of_rows(
        (cohort, event): (&'a Cohort, usize),
        rows: &[u32],
        forecast: impl Fn(u32) -> Option<f64>,
    ) -> Self {
        Self { cohort, event, models: vec![(0, answered(rows, forecast))] }
    }

    /// What the model of each fold's position says of its held-out rows.
    pub fn of_folds(
        (cohort, event): (&'a Cohort, usize),
        folds: &[Fold],
        forecast: impl Fn(usize, u32) -> Option<f64>,
    ) -> Self {
        let model =
            |(at, of): (usize, &Fold)| (of.repeat, answered(&of.test, |row| forecast(at, row)));
        Self { cohort, event, models: folds.iter().enumerate().map(model).collect() }
    }

    fn is_event(&self, row: u32) -> bool {
        self.cohort.class(row) == self.event
    }

    fn level(&self, &(row, value): &(u32, f64)) -> Level {
        Level::of_row(value, self.is_event(row), self.cohort.weight(row))
    }

    /// The rows at each number, as the mean over the repeats.
    pub fn levels(&self) -> Vec<Level> {
        let repeats = self.models.last().map_or(1, |model| model.0 + 1) as f64;
        let all = Level::pooled(self.models.iter().flat_map(|of| &of.1).map(|of| self.level(of)));
        let mean =
            |of: Level| Level { events: of.events / repeats, others: of.others / repeats, ..of };
        all.into_iter().map(mean).collect()
    }

    /// Every row with its number.
    pub fn numbers(&self) -> Answers<f64> {
        self.answers(<[_]>::to_vec)
    }

    /// Each model's rows, with what `change` makes of their numbers, repeat by repeat.
    fn answers(&self, change: impl Fn(&[(u32, f64)]) -> Vec<(u32, f64)>) -> Answers<f64> {
        let repeats = self.models.chunk_by(|a, b| a.0 == b.0);
        Answers(
            repeats.map(|models| models.iter().flat_map(|of| change(&of.1)).collect()).collect(),
        )
    }

    /// For each row, the share of the other class that one model puts in the right order with it.
    fn placements(&self, rows: &[(u32, f64)]) -> Vec<(u32, f64)> {
        let (mut levels, mut all) =
            (Level::pooled(rows.iter().map(|of| self.level(of))), Level::default());
        for level in &mut levels {
            let half = Level { events: level.events / 2.0, others: level.others / 2.0, ..*level };
            (*level, all) = (half.with(all), all.with(*level));
        }
        let placed = |&(row, value): &(u32, f64)| {
            let below = levels[levels.partition_point(|level| level.value < value)];
            let events_above = 1.0 - below.events / all.events;
            (row, if self.is_event(row) { below.others / all.others } else { events_above })
        };
        rows.iter().filter(|_| all.events > 0.0 && all.others > 0.0).map(placed).collect()
    }

    /// The chance that a model gives an event a higher number than another row, with ties as half.
    /// The interval is DeLong's, at `widening` times the variance. `None` unless some model was
    /// asked about both classes.
    pub fn auc(&self, widening: f64) -> Option<Estimate> {
        let placed = self.answers(|rows| self.placements(rows));
        placed.iter().next()?;
        let cells = |row: u32, right: f64| match self.is_event(row) {
            true => [right, 0.0, 1.0 - right, 0.0],
            false => [0.0, right, 0.0, 1.0 - right],
        };
        let tally = Tally::new(self.cohort, &placed, cells).of_two_classes().widened(widening);
        // Each class's mean placement is the AUC, and each adds its own variance.
        let both = |[a, b, c, d]: [f64; 4]| a / (a + c) + b / (b + d);
        let auc = both(tally.cells()) / 2.0;
        Some(tally.bounded(|cells| both(cells) - auc, (0.0, 1.0)))
    }

    /// Harrell's C, where there is follow-up.
    pub fn concordance(&self, widening: f64) -> Option<Estimate> {
        self.cohort
            .follow_up
            .as_ref()
            .and_then(|_| concordance(self.cohort, &self.numbers(), widening))
    }

    /// The mean squared error of the numbers as risks.
    pub fn brier(&self, widening: f64) -> Estimate {
        let cells = |row: u32, risk: f64| {
            let error = (risk - f64::from(self.is_event(row))).powi(2);
            [1.0 - error, error]
        };
        Tally::new(self.cohort, &self.numbers(), cells).widened(widening).share()
    }

    /// The share of events among the rows whose numbers are `within` a band; `None` without any.
    pub fn rate(&self, within: impl Fn(f64) -> bool) -> Option<Estimate> {
        let kept = self.answers(|rows| rows.iter().copied().filter(|of| within(of.1)).collect());
        kept.iter().find(|&(row, _)| self.cohort.weight(row) > 0.0)?;
        let cells = |row, _| [!self.is_event(row), self.is_event(row)].map(f64::from);
        Some(Tally::new(self.cohort, &kept, cells).share())
    }

    /// The calibration of the numbers as risks.
    pub fn calibration(&self) -> Calibration {
        let cells = |row: u32, risk: f64| [f64::from(self.is_event(row)), risk];
        let tally = Tally::new(self.cohort, &self.numbers(), cells);
        let odds = |of: Level| Level { value: (of.value / (1.0 - of.value)).ln(), ..of };
        Calibration {
            observed_to_expected: tally.ratio(|[observed, expected]| observed / expected),
            slope: logistic_slope(&Vec::from_iter(self.levels().into_iter().map(odds))),
        }
    }
}

fn answered(rows: &[u32], forecast: impl Fn(u32) -> Option<f64>) -> Vec<(u32, f64)> {
    rows.iter().filter_map(|&row| Some((row, forecast(row)? + 0.0))).collect()
}

/// The most likely slope of the log odds on the levels' values, by Newton's method.
fn logistic_slope(levels: &[Level]) -> Option<f64> {
    let (mut intercept, mut slope) = (0.0, 1.0);
    for _ in 0..50 {
        let [mut g, mut h, mut a, mut b, mut c] = [0.0; 5];
        for level in levels {
            let (x, risk) = (level.value, 1.0 / (1.0 + f64::exp(-intercept - slope * level.value)));
            let (residual, bend) =
                (level.events - level.weight() * risk, level.weight() * risk * (1.0 - risk));
            [g, h, a, b, c] =
                [g + residual, h + residual * x, a + bend, b + bend * x, c + bend * x * x];
        }
        let determinant = Some(a * c - b * b).filter(|&own| own > 1e-9 * a * c)?;
        let step = [c * g - b * h, a * h - b * g].map(|part| part / determinant);
        let longest = step[0].abs().max(step[1].abs());
        (intercept, slope) =
            (intercept + step[0] / longest.max(1.0), slope + step[1] / longest.max(1.0));
        if longest < 1e-8 {
            return Some(slope);
        }
    }
    None
}
