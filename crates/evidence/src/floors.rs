//! Floors and caps that must hold on unseen rows, and not merely in training.

use std::f64::consts::FRAC_PI_2;

use serde::{Deserialize, Serialize};
use thumbrule_rules::{Counts, Floors};

use crate::tally::{Estimate, Z};

/// The margins that training is tried at, in standard errors of the limited figure. A searched
/// rule spends its slack on a few events, so a floor needs a wide range; a cap hardly overfits.
const MARGINS: [f64; 4] = [0.0, 1.5, 3.0, 4.5];
const CAP_MARGINS: [f64; 2] = [0.75, 2.0];
/// By how many standard errors a candidate must be expected to clear a limit. A model that is
/// expected to meet it exactly misses it in half of all studies.
const ASSURANCE: f64 = 0.6;

/// A figure that can be limited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    /// The share of events that are flagged.
    Sensitivity,
    /// The share of non-events that are cleared.
    Specificity,
    /// The share of flagged rows that are events.
    Precision,
    /// The share of rows that are flagged, which is capped.
    Flagged,
}

/// One floor, or the cap.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    /// What is limited.
    pub figure: Figure,
    /// To what share.
    pub share: f64,
}

impl Limit {
    /// Those that are set.
    pub fn all(floors: Floors) -> impl Iterator<Item = Self> {
        let Floors { min_sensitivity, min_specificity, min_precision, max_flagged } = floors;
        let all = [
            (Figure::Sensitivity, min_sensitivity),
            (Figure::Specificity, min_specificity),
            (Figure::Precision, min_precision),
            (Figure::Flagged, max_flagged),
        ];
        all.into_iter().filter_map(|(figure, share)| Some(Self { figure, share: share? }))
    }

    /// A share of the figure, turned so that more is better. Turning twice undoes it.
    fn turned(self, share: f64) -> f64 {
        if self.figure == Figure::Flagged { 1.0 - share } else { share }
    }

    /// The figure; 0 where it is undefined.
    pub(crate) fn of(self, counts: &Counts) -> f64 {
        let share = match self.figure {
            Figure::Sensitivity => counts.sensitivity(),
            Figure::Specificity => counts.specificity(),
            Figure::Precision => counts.precision(),
            Figure::Flagged => counts.flagged(),
        };
        share.unwrap_or(0.0)
    }

    /// The weight that the figure is a share of.
    pub(crate) fn whole(self, of: &Counts) -> f64 {
        match self.figure {
            Figure::Sensitivity => of.tp + of.fn_,
            Figure::Specificity => of.tn + of.fp,
            Figure::Precision => of.tp + of.fp,
            Figure::Flagged => of.total(),
        }
    }

    /// By how much `share` is on the right side of the limit.
    fn slack(self, share: f64) -> f64 {
        /// Lets 19 of 20 weights of 0.1 be 0.95.
        const ROUNDING: f64 = 1e-12;
        self.turned(share) - self.turned(self.share) + ROUNDING
    }

    /// The limit made stricter by `margin` standard errors of `rows` rows. On the arcsine scale an
    /// error is the same size at every share, and the limit stays within reach.
    fn tightened(self, margin: f64, rows: f64) -> f64 {
        if margin == 0.0 || self.turned(self.share) == 0.0 {
            return self.share;
        }
        let angle = self.turned(self.share).sqrt().asin() + margin / 2.0 / rows.sqrt();
        let share = self.turned(angle.min(FRAC_PI_2).sin().powi(2));
        let rounded = (share * 1e5).round() / 1e5;
        // A cap of nothing would leave no rule at all.
        if self.figure == Figure::Flagged { rounded.max(self.share / 2.0) } else { rounded }
    }

    /// How far a model that is expected to reach `share` of `rows` rows is from assuring the limit.
    pub(crate) fn shortfall(self, share: f64, rows: f64) -> f64 {
        let error = (self.share * (1.0 - self.share) / rows.max(1.0)).sqrt();
        (ASSURANCE * error - self.slack(share)).max(0.0)
    }

    /// Sets the figure on unseen rows against the limit. It is a share of `rows` independent rows.
    pub(crate) fn check(self, estimate: Estimate, rows: f64) -> FloorCheck {
        let needed = |slack: f64| (Z * Z * self.share * (1.0 - self.share) / slack.powi(2)).ceil();
        let room = 1.0 - self.turned(self.share);
        let fewest = if room > 0.0 { needed(room) } else { f64::INFINITY };
        let slack = self.slack(estimate.score);
        let (status, needed) = match self.slack(estimate.low).min(self.slack(estimate.high)) {
            0.0.. => (FloorStatus::Shown, f64::INFINITY),
            _ if rows < fewest => (FloorStatus::TooFewRows, fewest),
            _ if slack >= 0.0 => (FloorStatus::Met, needed(slack).max(rows.floor() + 1.0)),
            _ => (FloorStatus::Missed, f64::INFINITY),
        };
        let needed = (needed < 1e9).then_some(needed as usize);
        FloorCheck {
            limit: self,
            estimate,
            is_met: slack >= 0.0,
            status,
            rows: rows.round() as usize,
            needed,
        }
    }
}

/// A limit beside its figure on unseen rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FloorCheck {
    /// What was asked for.
    #[serde(flatten)]
    pub limit: Limit,
    /// What was reached.
    pub estimate: Estimate,
    /// Whether that is on the right side of the limit, whatever its interval.
    pub is_met: bool,
    /// What can be said of it.
    pub status: FloorStatus,
    /// How many independent rows the figure is a share of: events, for sensitivity.
    pub rows: usize,
    /// How many it would take for the whole interval to clear the limit: at this rate if it is
    /// met, and with no error at all where the rows are too few.
    pub needed: Option<usize>,
}

impl FloorCheck {
    /// Whether the limit is met, on enough rows to say so.
    pub fn is_kept(&self) -> bool {
        matches!(self.status, FloorStatus::Shown | FloorStatus::Met)
    }
}

/// What the unseen rows say of a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FloorStatus {
    /// The whole interval clears it.
    Shown,
    /// The figure does, and part of its interval does not.
    Met,
    /// The figure does not.
    Missed,
    /// Not even a perfect result could show it.
    TooFewRows,
}

/// The floors to train at, the mildest first. `everyone` is the counts of flagging every training
/// row, in independent rows.
pub(crate) fn training_floors(floors: Floors, everyone: &Counts) -> Vec<Floors> {
    let margins = match Vec::from_iter(Limit::all(floors).map(|limit| limit.figure))[..] {
        [] => &MARGINS[..1],
        [Figure::Flagged] => &CAP_MARGINS[..],
        _ => &MARGINS[..],
    };
    let at = |&margin: &f64| {
        let tightened = |figure, share: Option<f64>| {
            let limit = Limit { figure, share: share? };
            // How many rows will be flagged is not known yet; half the events is a fair guess.
            let rows =
                if figure == Figure::Precision { everyone.tp / 2.0 } else { limit.whole(everyone) };
            Some(limit.tightened(margin, rows.max(1.0)))
        };
        Floors {
            min_sensitivity: tightened(Figure::Sensitivity, floors.min_sensitivity),
            min_specificity: tightened(Figure::Specificity, floors.min_specificity),
            min_precision: tightened(Figure::Precision, floors.min_precision),
            max_flagged: tightened(Figure::Flagged, floors.max_flagged),
        }
    };
    margins.iter().map(at).collect()
}
