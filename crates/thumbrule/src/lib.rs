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
//! The root holds what a program calls and the options that it sets; [`results`] has the parts of
//! what comes back. [`find_score`] fits a point score in place of a rule.
//! [`read`] turns files into tables, [`evaluate`] scores a rule without fitting, [`Model`] saves
//! and loads, and [`Work`] splits a [`Study`] over several machines. [`find_patterns`] describes a
//! table's typical rows, [`select`] keeps the columns that matter, and [`discover`] does it all.

mod data;
mod discover;
mod error;
mod evaluate;
mod files;
mod model;
mod patterns;
mod pool;
mod rules;
mod selection;

pub use thumbrule_evidence::ValidationOptions;
pub use thumbrule_read as read;
pub use thumbrule_rules::export::{Dialect, ExportOptions, Exported, Language};
pub use thumbrule_rules::{Floors, Metric, Predicate};
pub use thumbrule_search::{Direction, Form, Missing, ScoreOptions, SearchOptions, Shard};
pub use thumbrule_table as table;
pub use thumbrule_table::{Column, Kind, Message, Monitor, Silent, Table};

pub use data::{DataOptions, Dictionary, FollowUpOptions, Inputs, Meaning};
pub use discover::{DiscoverOptions, Discovery, discover};
pub use error::{Error, Result};
pub use evaluate::{EvaluateOptions, Evaluation, Subject, evaluate};
pub use model::{Model, RulesModel};
pub use patterns::{PatternsOptions, PatternsResult, TreeModel, find_patterns, update_patterns};
pub use rules::{
    ReferenceChoice, RulesOptions, RulesResult, Strategy, Study, Work, find_rules, find_score,
};
pub use selection::{SelectOptions, SelectResult, SelectionOptions, select};

/// The parts of results, models and predictions.
pub mod results {
    pub use thumbrule_evidence::{
        Calibration, Change, ClassScore, Curve, Estimate, Figure, FloorCheck, FloorStatus, Limit,
        Performance, Risks, Shuffled, Skill, SplitScore, Verdict,
    };
    pub use thumbrule_patterns::Value;
    pub use thumbrule_rules::{
        Clause, Condition, Counts, Derived, Expression, Item, Operator, Rule, Test,
    };

    pub use crate::data::{Characteristic, Characteristics, Classes, DataSummary, Input, Stratum};
    pub use crate::evaluate::RuleEvaluation;
    pub use crate::model::{AnswerPattern, ClassRule, Prediction, Profile, ScoreModel, TIERS};
    pub use crate::patterns::{
        Branching, Dot, HeatMap, Outlier, Pattern, PatternRule, Telling, TreePrediction,
    };
    pub use crate::rules::result::*;
    pub use crate::rules::score::result::*;
    pub use crate::rules::supplement::Supplement;
    pub use crate::selection::{Basis, BeforeAndAfter, Feature, Substitute, Thresholds};
}

/// What a front end needs beside the library's calls.
pub mod host {
    pub use crate::files::{check_outputs, write_atomically, write_into};
    pub use crate::model::{
        Batch, Detail, Runs, UNANSWERED, apply_in_runs, export_rule, typed_rule,
    };
    pub use crate::pool::with_threads;
}

/// This library's version, as results and saved files record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
