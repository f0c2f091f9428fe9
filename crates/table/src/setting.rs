//! The options that a message can mention. Each host has its own way to write them.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoStaticStr};

/// An option of the product, whatever a host calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[derive(EnumIter, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
#[rustfmt::skip]
pub enum Setting {
    Category, Censored, DateOrder, Decimal, Delimiter, Encoding, Header, Labels, MissingCode,
    Sheet, SkipFooter, SkipRows, Transpose,

    Competing, Drop, FollowUp, Group, Horizon, Keep, Positive, Target, Time, Weight,

    By, Compare, Folds, Repeats, Shuffles, Test,

    Budget, Cuts, Derive, MaxConditions, MaxFlagged, Metric, MinCoverage, MinPrecision,
    MinSensitivity, MinSpecificity, Missing, Plain, Search, Shard, TimeLimit, Top,

    Form, Items, MaxPoints, Reference,

    Confidence, MaxP, MinCorrelation, OrderRows, Orders, Resamples, Size, Stream,

    Dialect, Typed,

    Json, Out, Save, Threads,
}

impl Setting {
    /// Its name, in lower case with `_` between words.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The option set to a word or to the user's own text.
    pub fn to(self, text: impl Display) -> Mention {
        Mention { setting: self, argument: Some(Argument::Text(text.to_string())) }
    }

    /// The option set to a number, or to a placeholder such as `K`.
    pub fn to_bare(self, value: impl Display) -> Mention {
        Mention { setting: self, argument: Some(Argument::Bare(value.to_string())) }
    }
}

/// An option as a message mentions it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mention {
    /// Which option.
    pub setting: Setting,
    /// What it is set to, if the message says.
    pub argument: Option<Argument>,
}

/// What an option is set to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Argument {
    /// Text, which a host quotes in its own way.
    Text(String),
    /// A number or a placeholder, which no host quotes.
    Bare(String),
}
