use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

/// The 2 × 2 table of a rule: numbers of rows, or sums of their weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// Events that the rule flags.
    #[serde(serialize_with = "plain")]
    pub tp: f64,
    /// False alarms.
    #[serde(serialize_with = "plain")]
    pub fp: f64,
    /// Missed events.
    #[serde(rename = "fn", serialize_with = "plain")]
    pub fn_: f64,
    /// Non-events that the rule clears.
    #[serde(serialize_with = "plain")]
    pub tn: f64,
}

/// Writes a whole count as `12`, not `12.0`.
fn plain<S: Serializer>(count: &f64, out: S) -> Result<S::Ok, S::Error> {
    let whole = *count as u32;
    if f64::from(whole) == *count { out.serialize_u32(whole) } else { out.serialize_f64(*count) }
}

impl Counts {
    /// Counts one more row.
    pub fn add(&mut self, event: bool, flagged: bool, weight: f64) {
        *match (event, flagged) {
            (true, true) => &mut self.tp,
            (false, true) => &mut self.fp,
            (true, false) => &mut self.fn_,
            (false, false) => &mut self.tn,
        } += weight;
    }

    /// The counts on the same rows of giving one answer to all.
    #[must_use]
    pub fn always(&self, yes: bool) -> Self {
        let mut counts = Self::default();
        counts.add(true, yes, self.tp + self.fn_);
        counts.add(false, yes, self.fp + self.tn);
        counts
    }

    /// All rows.
    pub fn total(&self) -> f64 {
        self.tp + self.fp + self.fn_ + self.tn
    }

    /// The share of events that are flagged; `None` without events.
    pub fn sensitivity(&self) -> Option<f64> {
        share(self.tp, self.tp + self.fn_)
    }

    /// The share of non-events that are cleared; `None` without non-events.
    pub fn specificity(&self) -> Option<f64> {
        share(self.tn, self.tn + self.fp)
    }

    /// The share of flagged rows that are events; `None` if no row is flagged.
    pub fn precision(&self) -> Option<f64> {
        share(self.tp, self.tp + self.fp)
    }

    /// The share of cleared rows that are non-events; `None` if no row is cleared.
    pub fn negative_predictive_value(&self) -> Option<f64> {
        share(self.tn, self.tn + self.fn_)
    }

    /// The share of rows that are flagged; `None` without rows.
    pub fn flagged(&self) -> Option<f64> {
        share(self.tp + self.fp, self.total())
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            tp: a.tp + b.tp,
            fp: a.fp + b.fp,
            fn_: a.fn_ + b.fn_,
            tn: a.tn + b.tn,
        })
    }
}

fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// What a rule is scored by. Higher is always better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// The harmonic mean of precision and sensitivity.
    #[default]
    F1,
    /// As F1, with sensitivity counted this many times as important as precision.
    FBeta(f64),
    /// The share of right answers.
    Accuracy,
    /// The mean of sensitivity and specificity.
    BalancedAccuracy,
    /// Sensitivity plus specificity, less 1.
    Youden,
    /// Matthews' correlation coefficient.
    Mcc,
    /// The share of events that are flagged. A search needs a floor or cap against it.
    Sensitivity,
    /// The share of non-events that are cleared. A search needs a floor on sensitivity.
    Specificity,
    /// The share of flagged rows that are events. A search needs a cap or a floor on sensitivity.
    Precision,
    /// Minus the mean cost of a row.
    Cost {
        /// The cost of flagging a non-event.
        false_alarm: f64,
        /// The cost of clearing an event.
        miss: f64,
    },
    /// Found events per row, less false alarms weighed by the odds of `threshold`.
    NetBenefit {
        /// The risk at which acting and not acting are equally good.
        threshold: f64,
    },
}

impl Metric {
    /// The score of a 2 × 2 table. A ratio with nothing to divide by counts as 0.
    #[inline(always)]
    pub fn score(&self, counts: &Counts) -> f64 {
        let Counts { tp, fp, fn_, tn } = *counts;
        let ratio = |part, whole| share(part, whole).unwrap_or(0.0);
        match *self {
            Self::F1 => ratio(2.0 * tp, 2.0 * tp + fp + fn_),
            Self::FBeta(beta) => {
                let hits = (1.0 + beta * beta) * tp;
                ratio(hits, hits + beta * beta * fn_ + fp)
            }
            Self::Accuracy => ratio(tp + tn, counts.total()),
            Self::BalancedAccuracy => (ratio(tp, tp + fn_) + ratio(tn, tn + fp)) / 2.0,
            Self::Youden => ratio(tp, tp + fn_) + ratio(tn, tn + fp) - 1.0,
            Self::Sensitivity => ratio(tp, tp + fn_),
            Self::Specificity => ratio(tn, tn + fp),
            Self::Precision => ratio(tp, tp + fp),
            Self::Mcc => {
                // Dividing by a power of two is exact, and keeps the products within range.
                let scale = f64::from_bits(counts.total().to_bits() & f64::INFINITY.to_bits());
                let [tp, fp, fn_, tn] = [tp, fp, fn_, tn].map(|count| ratio(count, scale));
                let margins = ((tp + fp) * (tn + fn_)) * ((tp + fn_) * (tn + fp));
                ratio(tp * tn - fp * fn_, margins.sqrt())
            }
            Self::Cost { false_alarm, miss } => {
                0.0 - ratio(false_alarm * fp + miss * fn_, counts.total())
            }
            Self::NetBenefit { threshold } => {
                ratio(tp - fp * threshold / (1.0 - threshold), counts.total())
            }
        }
    }

    /// The text that parses to this metric, such as `f2` or `cost:fp=1,fn=5`.
    pub fn name(&self) -> String {
        match self {
            Self::Cost { false_alarm, miss } => format!("cost:fp={false_alarm},fn={miss}"),
            Self::NetBenefit { threshold } => format!("net-benefit:{threshold}"),
            Self::Youden => "youden".to_owned(),
            named => named.to_string().to_lowercase().replace(' ', "-"),
        }
    }

    /// The least and the greatest possible score.
    pub fn range(&self) -> (f64, f64) {
        match *self {
            Self::Mcc | Self::Youden => (-1.0, 1.0),
            Self::Cost { false_alarm, miss } => (-false_alarm.max(miss), 0.0),
            Self::NetBenefit { threshold } => (-threshold / (1.0 - threshold), 1.0),
            _ => (0.0, 1.0),
        }
    }
}

impl FromStr for Metric {
    type Err = String;

    /// Reads what [`Self::name`] writes. Ranges are checked with the search's other options.
    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.to_lowercase().replace(' ', "").replace(['_', '-'], "");
        let setting = text.split_once(':').map_or("", |(_, setting)| setting);
        let cost = |key: &str| {
            setting.split(',').find_map(|part| part.trim().strip_prefix(key)?.trim().parse().ok())
        };
        let metric = match name.split(':').next().unwrap_or_default() {
            "f1" => Some(Self::F1),
            "accuracy" => Some(Self::Accuracy),
            "balancedaccuracy" => Some(Self::BalancedAccuracy),
            "youden" => Some(Self::Youden),
            "mcc" => Some(Self::Mcc),
            "sensitivity" | "recall" => Some(Self::Sensitivity),
            "specificity" => Some(Self::Specificity),
            "precision" | "ppv" => Some(Self::Precision),
            "cost" => (cost("fp=").zip(cost("fn=")))
                .map(|(false_alarm, miss)| Self::Cost { false_alarm, miss }),
            "netbenefit" => {
                setting.trim().parse().ok().map(|threshold| Self::NetBenefit { threshold })
            }
            _ => text.strip_prefix(['f', 'F']).and_then(|beta| beta.parse().ok()).map(Self::FBeta),
        };
        metric.ok_or_else(|| {
            format!(
                "{text:?} is not a metric; use f1, an F-beta such as f2 or f0.5, accuracy, \
                 balanced-accuracy, youden, mcc, sensitivity, specificity, precision, \
                 cost:fp=1,fn=5 or net-benefit:0.1"
            )
        })
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::F1 => f.write_str("F1"),
            Self::FBeta(beta) => write!(f, "F{beta}"),
            Self::Accuracy => f.write_str("accuracy"),
            Self::BalancedAccuracy => f.write_str("balanced accuracy"),
            Self::Youden => f.write_str("Youden's J"),
            Self::Mcc => f.write_str("MCC"),
            Self::Sensitivity => f.write_str("sensitivity"),
            Self::Specificity => f.write_str("specificity"),
            Self::Precision => f.write_str("precision"),
            Self::Cost { .. } => f.write_str("cost per row"),
            Self::NetBenefit { .. } => f.write_str("net benefit"),
        }
    }
}

/// Limits that a rule must meet, as shares from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Floors {
    /// The least sensitivity.
    pub min_sensitivity: Option<f64>,
    /// The least specificity.
    pub min_specificity: Option<f64>,
    /// The least precision.
    pub min_precision: Option<f64>,
    /// The largest share of rows flagged.
    pub max_flagged: Option<f64>,
}

impl Floors {
    /// What to maximise where the user names no metric: what the floor or cap trades against.
    pub fn default_metric(&self) -> Metric {
        match (self.min_sensitivity, self.max_flagged) {
            (Some(_), _) => Metric::Specificity,
            (None, Some(_)) => Metric::Precision,
            (None, None) => Metric::F1,
        }
    }

    /// Whether `counts` meets every limit. An undefined share counts as 0.
    #[inline(always)]
    pub fn met_by(&self, counts: &Counts) -> bool {
        /// Lets 19 of 20 weights of 0.1 be 0.95.
        const ROUNDING: f64 = 1.0 + 1e-13;
        let reaches = |share: Option<f64>, floor: f64| share.unwrap_or(0.0) * ROUNDING >= floor;
        self.min_sensitivity.is_none_or(|floor| reaches(counts.sensitivity(), floor))
            && self.min_specificity.is_none_or(|floor| reaches(counts.specificity(), floor))
            && self.min_precision.is_none_or(|floor| reaches(counts.precision(), floor))
            && self.max_flagged.is_none_or(|cap| counts.flagged().unwrap_or(0.0) <= cap * ROUNDING)
    }
}
