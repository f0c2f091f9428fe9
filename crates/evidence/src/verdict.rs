//! What the figures amount to. Front ends put these in words, and judge nothing themselves.

use serde::{Deserialize, Serialize};

use crate::tally::Estimate;

/// A gain is slight if it closes less than this share of the gap to a perfect score, and
/// does not double the baseline either, as a useful rule for a rare event does.
const SLIGHT: f64 = 0.1;

/// How a score stands against the baseline's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Higher beyond chance, and by a fair part of what there is to gain.
    Holds,
    /// Higher beyond chance, but by little.
    BarelyBetter,
    /// Higher, but within chance.
    NotClearlyBetter,
    /// Not higher.
    NoBetter,
    /// A floor or cap is missed, or the rows are too few to show it.
    FloorNotShown,
    /// No row was held out.
    NotTested,
}

impl Verdict {
    /// Of a `gain` over `baseline`, where no score is above `perfect`.
    pub(crate) fn of_gain(gain: Estimate, baseline: f64, perfect: f64) -> Self {
        let doubles = baseline > 0.0 && gain.score >= baseline;
        match (gain.score > 0.0, gain.low > 0.0) {
            (false, _) => Self::NoBetter,
            (true, false) => Self::NotClearlyBetter,
            _ if gain.score < SLIGHT * (perfect - baseline) && !doubles => Self::BarelyBetter,
            _ => Self::Holds,
        }
    }

    /// Of a score that is at best 1, such as accuracy.
    pub(crate) fn of_score(of: Estimate, baseline: f64) -> Self {
        let [score, low, high] = [of.score, of.low, of.high].map(|value| value - baseline);
        Self::of_gain(Estimate { score, low, high }, baseline, 1.0)
    }
}

/// What the interval of a difference says of the step that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// The whole interval is above zero.
    Helped,
    /// It is below zero.
    Hurt,
    /// It includes zero.
    Unclear,
}

impl From<Estimate> for Change {
    fn from(difference: Estimate) -> Self {
        match difference {
            Estimate { low, .. } if low > 0.0 => Self::Helped,
            Estimate { high, .. } if high < 0.0 => Self::Hurt,
            _ => Self::Unclear,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sure_but_tiny_gain_is_not_a_success() {
        let verdict =
            |score, low, base| Verdict::of_score(Estimate { score, low, high: 1.0 }, base);
        assert_eq!(verdict(0.577, 0.57, 0.56), Verdict::BarelyBetter);
        assert_eq!(verdict(0.7, 0.6, 0.56), Verdict::Holds);
        assert_eq!(verdict(0.7, 0.5, 0.56), Verdict::NotClearlyBetter);
        assert_eq!(verdict(0.56, 0.5, 0.56), Verdict::NoBetter);
        assert_eq!(verdict(0.082, 0.052, 0.002), Verdict::Holds);
    }
}
