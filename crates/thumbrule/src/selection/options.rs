use serde::{Deserialize, Serialize};
use thumbrule_evidence::{MAX_SPLITS, ValidationOptions};
use thumbrule_table::{Setting, message};

use crate::data::DataOptions;
use crate::error::{Error, Result};

/// The fewest rows that an order can be cut to.
const MIN_ORDER_ROWS: usize = 100;

/// Which columns are kept. With a threshold or a size they are as asked; otherwise validation
/// inside the training rows chooses them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SelectionOptions {
    /// How many shuffled orders of the rows get a tree.
    pub orders: usize,
    /// A column passes in an order if the size of its correlation over the patterns is above this,
    pub min_correlation: Option<f64>,
    /// and its p-value is below this.
    pub max_p: Option<f64>,
    /// A column is kept if it passes in at least this share of the orders.
    pub confidence: Option<f64>,
    /// Keep a panel of exactly this many columns instead, whatever the thresholds.
    pub size: Option<usize>,
    /// Each order of a longer table learns a sample of about this many rows; 0 for all.
    pub order_rows: usize,
    /// On how many random halves of the rows to measure stability; 0 turns that off.
    pub resamples: usize,
}

impl Default for SelectionOptions {
    fn default() -> Self {
        Self {
            orders: 100,
            min_correlation: None,
            max_p: None,
            confidence: None,
            size: None,
            order_rows: 2000,
            resamples: 20,
        }
    }
}

/// The thresholds of [`SelectionOptions`] that are in force.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Thresholds {
    pub min_correlation: f64,
    pub max_p: f64,
    pub confidence: f64,
}

impl SelectionOptions {
    /// Those that are not given are the paper's.
    pub fn thresholds(&self) -> Thresholds {
        Thresholds {
            min_correlation: self.min_correlation.unwrap_or(0.6),
            max_p: self.max_p.unwrap_or(0.01),
            confidence: self.confidence.unwrap_or(0.5),
        }
    }

    /// Whether validation chooses the columns.
    pub fn is_automatic(&self) -> bool {
        self.size.is_none() && self.min_correlation.or(self.max_p).or(self.confidence).is_none()
    }

    /// Refuses values out of range.
    pub fn check(&self) -> Result<()> {
        let Thresholds { min_correlation, max_p, confidence } = self.thresholds();
        let is_share = |value: f64| value > 0.0 && value <= 1.0;
        let problem = if !(1..=MAX_SPLITS).contains(&self.orders) {
            message!("{} must be from 1 to {MAX_SPLITS}", Setting::Orders)
        } else if !(0.0..1.0).contains(&min_correlation) {
            message!("{} must be 0 or more, and below 1", Setting::MinCorrelation)
        } else if !is_share(max_p) {
            message!("{} must be above 0, and at most 1", Setting::MaxP)
        } else if !is_share(confidence) {
            message!("{} is a share of the orders: above 0, and at most 1", Setting::Confidence)
        } else if self.size == Some(0) {
            message!("{} must be 1 or more", Setting::Size)
        } else if (1..MIN_ORDER_ROWS).contains(&self.order_rows) {
            message!("{} must be {MIN_ORDER_ROWS} or more, or 0 for all rows", Setting::OrderRows)
        } else if self.resamples > MAX_SPLITS {
            message!("{} can be at most {MAX_SPLITS}", Setting::Resamples)
        } else {
            return Ok(());
        };
        Err(Error::Options(problem))
    }
}

/// Everything that steers [`select`](crate::select).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SelectOptions {
    /// The roles of the columns.
    pub data: DataOptions,
    /// How rows are held out.
    pub validation: ValidationOptions,
    /// Which columns are kept.
    pub selection: SelectionOptions,
    /// The number of threads; unset, one for each core. No result depends on it.
    #[serde(skip_serializing)]
    pub threads: Option<usize>,
}

impl SelectOptions {
    /// The defaults, for predicting the column `target`.
    pub fn for_target(target: impl Into<String>) -> Self {
        Self { data: DataOptions::for_target(target), ..Self::default() }
    }

    /// Refuses values out of range. What depends on the table is checked when it is known.
    pub fn check(&self) -> Result<()> {
        self.validation.check()?;
        self.selection.check()
    }
}
