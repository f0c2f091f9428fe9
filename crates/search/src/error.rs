use thumbrule_table::TableError;

use super::{MAX_CONDITIONS, MAX_CUTS, MAX_TOP, Missing, SearchOptions};
use thumbrule_rules::Metric;

/// Why a search cannot start.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum SearchError {
    #[error("{option} must be {allowed}, not {value}")]
    OutOfRange { option: String, allowed: String, value: f64 },
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("row {row} has the weight {weight}; a weight must be a number from 0 up")]
    Weight { row: usize, weight: f64 },
    #[error("column {0:?} does not hold numbers, so it takes neither a direction nor cuts")]
    NotNumeric(String),
    #[error("column {0:?} is required, but it is not among the columns that rules can use")]
    RequiredUnusable(String),
    #[error("{required} columns are required, but a rule has at most {conditions} conditions")]
    TooManyRequired { required: usize, conditions: usize },
    #[error(
        "{conditions} conditions on {rows} rows need more than 8 GiB; use fewer cuts or drop \
         columns ({largest:?} has the most conditions)"
    )]
    TooLarge { conditions: usize, rows: usize, largest: String },
}

impl SearchOptions {
    /// Checks every option that does not depend on the table.
    pub fn check(&self) -> Result<(), SearchError> {
        within("max-conditions", self.max_conditions as f64, 1.0, MAX_CONDITIONS as f64)?;
        within("top", self.top as f64, 1.0, MAX_TOP as f64)?;
        within("cuts", self.cuts as f64, 1.0, MAX_CUTS as f64)?;
        match self.metric {
            Metric::FBeta(beta) => within("beta", beta, 0.001, 1000.0)?,
            Metric::Cost { false_alarm, miss } => {
                within("the cost of a false alarm", false_alarm, 1e-9, 1e15)?;
                within("the cost of a miss", miss, 1e-9, 1e15)?;
            }
            Metric::NetBenefit { threshold } => {
                within("the risk threshold", threshold, 0.0001, 0.9999)?;
            }
            Metric::F1 | Metric::Accuracy | Metric::BalancedAccuracy | Metric::Mcc => {}
        }
        let min_coverage = match self.missing {
            Missing::Omit { min_coverage } => Some(min_coverage),
            Missing::NotMet => None,
        };
        for (option, share) in [
            ("min-sensitivity", self.floors.min_sensitivity),
            ("min-specificity", self.floors.min_specificity),
            ("min-precision", self.floors.min_precision),
            ("max-flagged", self.floors.max_flagged),
            ("min-coverage", min_coverage),
        ] {
            within(option, share.unwrap_or(0.0), 0.0, 1.0)?;
        }
        within("budget", self.budget.unwrap_or(0.0), 0.0, 1e15)?;
        for (name, &cost) in &self.costs {
            within(&format!("the cost of {name:?}"), cost, 0.0, 1e15)?;
        }
        for (name, cuts) in &self.own_cuts {
            let count = cuts.len() as f64;
            within(&format!("the number of cuts for {name:?}"), count, 1.0, MAX_CUTS as f64)?;
            for &cut in cuts {
                within(&format!("a cut for {name:?}"), cut, -1e300, 1e300)?;
            }
        }
        let required = self.required.iter().collect::<std::collections::BTreeSet<_>>().len();
        if required > self.max_conditions {
            return Err(SearchError::TooManyRequired { required, conditions: self.max_conditions });
        }
        Ok(())
    }
}

fn within(option: &str, value: f64, low: f64, high: f64) -> Result<(), SearchError> {
    if (low..=high).contains(&value) {
        return Ok(());
    }
    let [low, high] = [low, high].map(thumbrule_table::format_number);
    let allowed = format!("from {low} to {high}");
    Err(SearchError::OutOfRange { option: option.to_owned(), allowed, value })
}
