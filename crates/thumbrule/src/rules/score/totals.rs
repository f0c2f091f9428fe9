use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The total of a row that gets no answer. No score reaches it.
pub(super) const NO_TOTAL: u8 = u8::MAX;

/// A fitted score, set against the table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Totals {
    /// Each row's points, shared by all the thresholds of one card.
    pub of_rows: Arc<[u8]>,
    /// The risk at each total from 0, by the rows that it was learned from.
    pub risks: Vec<f64>,
    /// The answer is yes from here.
    pub threshold: u8,
    /// Above the threshold where no one threshold keeps both floors: rows between are unsure.
    pub rule_in: u8,
    /// Whether the risks are what it was fitted for, so that they can choose its size.
    pub is_graded: bool,
}

impl Totals {
    pub fn total(&self, row: u32) -> Option<u8> {
        Some(self.of_rows[row as usize]).filter(|&total| total != NO_TOTAL)
    }

    pub fn risk(&self, row: u32) -> Option<f64> {
        self.risks.get(usize::from(self.total(row)?)).copied()
    }

    pub fn has_tiers(&self) -> bool {
        self.rule_in > self.threshold
    }
}
