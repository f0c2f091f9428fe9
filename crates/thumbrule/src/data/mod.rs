//! Gives each column of a table its role: predictor, target, group, time, weight or none.

mod characteristics;
mod classes;
mod cohort;
mod conform;
mod counts;
mod dataset;
mod dictionary;
mod event;
mod fingerprint;
mod horizon;
mod identifiers;
mod inputs;
mod later;
mod one_scale;
mod options;
mod roles;
mod strata;
mod subjects;

pub use characteristics::{Characteristic, Characteristics};
pub use classes::Classes;
pub(crate) use conform::{conformed, find_label, numbers, stacked};
pub(crate) use counts::scale_counts;
pub use dataset::DataSummary;
pub(crate) use dataset::{Dataset, check_classes};
pub use dictionary::{Dictionary, Meaning};
pub(crate) use fingerprint::hash_text;
pub use horizon::FollowUpOptions;
pub use inputs::{Input, Inputs};
pub(crate) use one_scale::on_one_scale;
pub use options::DataOptions;
pub(crate) use options::{Goal, Target};
pub(crate) use strata::Strata;
pub use strata::Stratum;
