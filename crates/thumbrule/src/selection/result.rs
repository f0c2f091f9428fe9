use serde::Serialize;
use thumbrule_evidence::{Change, Estimate, Skill};
use thumbrule_table::Message;

use super::options::SelectOptions;
use crate::data::DataSummary;

/// The columns that matter, and the evidence for them. It holds no row of the table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SelectResult {
    /// The number of rows learned from.
    pub rows: usize,
    /// The column that is predicted.
    pub target: String,
    /// The kept columns: the most confident first, or a panel in the order chosen.
    pub features: Vec<Feature>,
    /// How they were chosen.
    pub basis: Basis,
    /// Why no column passed, if none did.
    pub reason: Option<String>,
    /// Unless a panel was asked for, the few columns that came closest to being kept.
    pub nearest: Vec<Feature>,
    /// The score on unseen rows of a tree over all columns.
    pub before: Option<Estimate>,
    /// The same over the columns that each fold kept.
    pub after: Option<Estimate>,
    /// Both in full.
    pub comparison: Option<BeforeAndAfter>,
    /// The mean number of patterns in an order.
    pub patterns_per_order: f64,
    /// The number of rows in an order.
    pub rows_per_order: usize,
    /// The data behind the result.
    pub data: DataSummary,
    /// The options behind it, with the seed.
    pub options: SelectOptions,
    /// The version of thumbrule that made it.
    pub version: String,
    /// What the user should know.
    pub notes: Vec<Message>,
    /// Every predictor, kept or not, in the table's order and without stability or substitutes.
    #[serde(skip)]
    pub candidates: Vec<Feature>,
}

/// How a set of columns was chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// As in the paper: they pass the thresholds over the patterns.
    Patterns,
    /// As a panel, of the size that was asked for or that validation chose.
    Panel,
}

/// What is known of one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Feature {
    /// Its name.
    pub name: String,
    /// Its plain correlation with the target, over the rows where it is known.
    pub row_correlation: f64,
    /// The class that it is with: the event, or else the one where it is strongest.
    pub row_class: Option<String>,
    /// In a category, the level that it is of.
    pub row_level: Option<String>,
    /// Its false discovery rate among all the columns (Benjamini and Hochberg).
    pub fdr: f64,
    /// The share of the orders in which it passes.
    pub confidence: f64,
    /// Its correlation with the target over the patterns, averaged over the orders.
    pub correlation: f64,
    /// The class that the correlation is with: the event, or else the one where it is strongest.
    pub class: Option<String>,
    /// In a category, the level that the correlation is of.
    pub level: Option<String>,
    /// The share of random halves of the rows that keep it, or one of its substitutes.
    pub stability: Option<f64>,
    /// In a panel, the columns that could stand in for it, the closest first.
    pub substitutes: Vec<Substitute>,
}

/// A column that says nearly the same as a member of a panel.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Substitute {
    /// Its name.
    pub name: String,
    /// Its correlation with the member, over the rows.
    pub correlation: f64,
}

/// Trees on the same unseen rows, without and with selection inside each fold.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BeforeAndAfter {
    /// Over all columns.
    pub before: Skill,
    /// Over the kept ones. A fold that keeps none names the commonest class, or the mean.
    pub after: Skill,
    /// The second score less the first.
    pub gain: Estimate,
    /// What the gain's interval says.
    pub verdict: Change,
    /// How many columns each fold kept.
    pub kept_in_folds: Vec<usize>,
}
