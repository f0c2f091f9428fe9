use thumbrule_rules::{ApplyError, Floors, Metric};
use thumbrule_table::{Message, Setting, TableError, format_number, message};

use crate::{MAX_CONDITIONS, MAX_CUTS, MAX_TOP, Missing, SearchOptions};

/// Why a search cannot start.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct SearchError(pub(crate) Message);

impl SearchError {
    /// What is wrong, with the options left for the host to spell.
    pub fn message(&self) -> Message {
        self.0.clone()
    }
}

impl From<TableError> for SearchError {
    fn from(error: TableError) -> Self {
        Self(error.to_string().into())
    }
}

impl From<ApplyError> for SearchError {
    fn from(error: ApplyError) -> Self {
        Self(error.to_string().into())
    }
}

impl SearchOptions {
    /// Checks every option that does not depend on the table.
    pub fn check(&self) -> Result<(), SearchError> {
        within(Setting::MaxConditions, self.max_conditions as f64, 1.0, MAX_CONDITIONS as f64)?;
        within(Setting::Top, self.top as f64, 1.0, MAX_TOP as f64)?;
        within(Setting::Cuts, self.cuts as f64, 1.0, MAX_CUTS as f64)?;
        match self.metric {
            Metric::FBeta(beta) => within("beta", beta, 0.001, 1000.0)?,
            Metric::Cost { false_alarm, miss } => {
                within("the cost of a false alarm", false_alarm, 1e-9, 1e15)?;
                within("the cost of a miss", miss, 1e-9, 1e15)?;
            }
            Metric::NetBenefit { threshold } => {
                within("the risk threshold", threshold, 0.0001, 0.9999)?;
            }
            Metric::Sensitivity | Metric::Specificity | Metric::Precision => {
                self.check_opposed()?
            }
            Metric::F1 | Metric::Accuracy | Metric::BalancedAccuracy => {}
            Metric::Youden | Metric::Mcc => {}
        }
        let min_coverage = match self.missing {
            Missing::Omit { min_coverage } => Some(min_coverage),
            Missing::NotMet => None,
        };
        for (option, share) in [
            (Setting::MinSensitivity, self.floors.min_sensitivity),
            (Setting::MinSpecificity, self.floors.min_specificity),
            (Setting::MinPrecision, self.floors.min_precision),
            (Setting::MaxFlagged, self.floors.max_flagged),
            (Setting::MinCoverage, min_coverage),
        ] {
            within(option, share.unwrap_or(0.0), 0.0, 1.0)?;
        }
        within(Setting::Budget, self.budget.unwrap_or(0.0), 0.0, 1e15)?;
        for (name, &cost) in &self.costs {
            within(format!("the cost of {name:?}"), cost, 0.0, 1e15)?;
        }
        for (name, cuts) in &self.own_cuts {
            let count = cuts.len() as f64;
            within(format!("the number of cuts for {name:?}"), count, 1.0, MAX_CUTS as f64)?;
            for &cut in cuts {
                within(format!("a cut for {name:?}"), cut, -1e300, 1e300)?;
            }
        }
        let required = self.required_count();
        if required > self.max_conditions {
            let most = self.max_conditions;
            return Err(SearchError(message!(
                "{required} columns are required, but a rule has at most {most} conditions"
            )));
        }
        Ok(())
    }

    pub(crate) fn required_count(&self) -> usize {
        self.required.iter().collect::<std::collections::BTreeSet<_>>().len()
    }

    /// Flagging every row, or next to none, would win unless a limit forbids it.
    fn check_opposed(&self) -> Result<(), SearchError> {
        let Floors { min_sensitivity, min_specificity, min_precision, max_flagged } = self.floors;
        let binds = |floor: Option<f64>| floor.is_some_and(|floor| floor > 0.0);
        let capped = max_flagged.is_some_and(|cap| cap < 1.0);
        let (floor, cap) = (Setting::MinSensitivity, Setting::MaxFlagged);
        let (is_opposed, winner, limits) = match self.metric {
            Metric::Sensitivity => (
                binds(min_specificity) || binds(min_precision) || capped,
                "every row",
                message!("{}, {} or {}", Setting::MinSpecificity, Setting::MinPrecision, cap),
            ),
            Metric::Precision => {
                (binds(min_sensitivity) || capped, "one row", message!("{} or {}", cap, floor))
            }
            _ => (binds(min_sensitivity), "no row", floor.into()),
        };
        let metric = Setting::Metric.to(self.metric.name());
        let why = message!("{} needs {}; without that, flagging {winner} is best", metric, limits);
        if is_opposed { Ok(()) } else { Err(SearchError(why)) }
    }
}

pub(crate) fn within(
    what: impl Into<Message>,
    value: f64,
    low: f64,
    high: f64,
) -> Result<(), SearchError> {
    if (low..=high).contains(&value) {
        return Ok(());
    }
    let [low, high, value] = [low, high, value].map(format_number);
    Err(SearchError(message!("{} must be from {low} to {high}, not {value}", what.into())))
}
