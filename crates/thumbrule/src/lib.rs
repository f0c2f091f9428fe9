//! Turns a table into rules that a person can remember, with evidence that they hold.
//!
//! ```
//! use thumbrule::{Column, RulesOptions, Silent, Table, find_rules};
//!
//! let age: Vec<f64> = (0..200).map(|row| f64::from(40 + row % 5 * 10)).collect();
//! let smoker = |row: usize| if row % 3 == 0 { "yes" } else { "no" };
//! let ill = |row: usize| if age[row] > 60.0 && smoker(row) == "yes" { "ill" } else { "well" };
//! let table = Table::new(vec![
//!     Column::number("age", age.clone()),
//!     Column::category("smoker", (0..200).map(|row| Some(smoker(row)))),
//!     Column::category("outcome", (0..200).map(|row| Some(ill(row)))),
//! ])?;
//!
//! let result = find_rules(&table, None, &RulesOptions::for_target("outcome"), &Silent)?;
//! let outcome = &result.outcomes[0];
//! assert_eq!(outcome.recommended.as_ref().unwrap().columns, ["age", "smoker"]);
//! assert_eq!(outcome.held_out.unwrap().score, 1.0);
//! assert_eq!(result.model.predict(&table)?.label(3), Some("ill"));
//! # Ok::<(), thumbrule::Error>(())
//! ```
//!
//! [`read`] turns files into tables, [`evaluate`] scores a rule without fitting, [`Model`] saves
//! and loads, and [`Study`] splits one search over several machines. [`find_patterns`] describes a
//! table's typical rows, [`select`] keeps the columns that matter, and [`discover`] does it all.

pub mod data;
pub mod validation;

mod discover;
mod error;
mod evaluate;
mod files;
mod model;
mod patterns;
mod pool;
mod rules;
mod selection;
mod typed;

pub use thumbrule_patterns::PatternError;
pub use thumbrule_read as read;
pub use thumbrule_rules::export::Language;
pub use thumbrule_rules::{
    Condition, Counts, Derived, Expression, Floors, Metric, Operator, Predicate, Rule, Test,
};
pub use thumbrule_search::{Direction, MAX_CONDITIONS, Missing, SearchOptions, Shard};
pub use thumbrule_table::{
    Buffer, Categories, Column, Kind, Monitor, Numbers, Silent, Table, Values, counted,
    format_number,
};

pub use data::DataOptions;
pub use discover::{DiscoverOptions, Discovery, discover};
pub use error::{Error, Result};
pub use evaluate::{EvaluateOptions, Evaluation, RuleEvaluation, Subject, evaluate};
pub use files::{check_outputs, write_atomically};
pub use model::export_rule;
pub use model::{AnswerPattern, ClassRule, Input, Inputs, Model, Prediction, RulesModel};
pub use patterns::{
    Branching, HeatMap, Outlier, Pattern, PatternsOptions, PatternsResult, Telling, TreeModel,
    TreePrediction, TreeScore, Value, find_patterns, update_patterns,
};
pub use pool::with_threads;
pub use rules::*;
pub use selection::{
    BeforeAndAfter, Feature, SelectOptions, SelectResult, SelectionOptions, Substitute, Verdict,
    select,
};
pub use typed::typed_rule;
pub use validation::{Estimate, Performance, ValidationOptions};

/// This library's version, as results and saved files record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
