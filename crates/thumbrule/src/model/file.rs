use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use thumbrule_table::{Setting, message};

use super::rules::RulesModel;
use crate::VERSION;
use crate::data::{Inputs, hash_text};
use crate::error::{Error, Result};
use crate::files::{self, write_atomically};
use crate::patterns::TreeModel;

/// The newest layout of a model's file. Every earlier one must still open.
const FORMAT: u32 = 2;

/// Anything that can be saved and then predict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "a program holds a few models, and matches on them")]
pub enum Model {
    /// One rule, or an ordered list of them.
    Rules(RulesModel),
    /// Patterns: settled groups, or a stream's training rows.
    Tree(TreeModel),
}

#[derive(Serialize, Deserialize)]
struct Saved<M> {
    thumbrule_format: u32,
    written_by: String,
    /// Ties the rates to the rules that they were counted for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rules_checksum: Option<String>,
    model: M,
}

/// The rules as the file spells them, which a later release may print otherwise.
#[derive(Serialize, Deserialize)]
struct Wording {
    rules: Vec<Line>,
    default: String,
}

#[derive(Serialize, Deserialize)]
struct Line {
    label: String,
    rule: String,
}

impl Wording {
    fn checksum(&self) -> String {
        format!("{:016x}", hash_text(&serde_json::to_string(self).unwrap_or_default()))
    }
}

impl Model {
    /// The columns that the model needs.
    pub fn inputs(&self) -> &Inputs {
        match self {
            Self::Rules(model) => &model.inputs,
            Self::Tree(model) => &model.inputs,
        }
    }

    /// The model as its file holds it.
    pub fn to_json(&self) -> String {
        let rules_checksum = match self {
            Self::Rules(model) => {
                let lines = model
                    .rules
                    .iter()
                    .map(|of| Line { label: of.label.clone(), rule: of.rule.to_string() });
                Some(Wording { rules: lines.collect(), default: model.default.clone() }.checksum())
            }
            Self::Tree(_) => None,
        };
        let saved = Saved {
            thumbrule_format: FORMAT,
            written_by: VERSION.to_owned(),
            rules_checksum,
            model: self,
        };
        serde_json::to_string_pretty(&saved).unwrap_or_default() + "\n"
    }

    /// Reads a model of this or any earlier release, and checks that it is whole.
    pub fn from_json(text: &[u8]) -> Result<Self> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::Saved(message!(
                "not a whole thumbrule model ({cause}); make one with {}",
                Setting::Save
            ))
        };
        let Saved::<serde::de::IgnoredAny> { thumbrule_format, written_by, rules_checksum, .. } =
            serde_json::from_slice(text).map_err(|cause| damaged(&cause))?;
        if thumbrule_format > FORMAT {
            return Err(Error::Saved(message!(
                "this model is in format {thumbrule_format}, from thumbrule {written_by}; \
                 upgrade thumbrule to open it"
            )));
        }
        if let Some(checksum) = rules_checksum {
            let saved: Saved<HashMap<String, Wording>> =
                serde_json::from_slice(text).map_err(|cause| damaged(&cause))?;
            if saved.model.values().any(|wording| wording.checksum() != checksum) {
                return Err(Error::Saved(message!(
                    "its rule was edited, so its rates belong to another rule; evaluate the new \
                     rule on a table, and keep it with {}",
                    Setting::Save
                )));
            }
        }
        let mut saved: Saved<Self> =
            serde_json::from_slice(text).map_err(|cause| damaged(&cause))?;
        match &saved.model {
            Self::Rules(model) => model.check().map_err(|cause| damaged(&cause))?,
            Self::Tree(model) => model.check().map_err(|cause| damaged(&cause))?,
        }
        if let (Self::Rules(model), 1) = (&mut saved.model, thumbrule_format) {
            model.add_profiles();
        }
        Ok(saved.model)
    }

    /// Writes the model's file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        write_atomically(path, |out| out.write_all(self.to_json().as_bytes()))
    }

    /// Reads a model's file.
    pub fn load(path: &Path) -> Result<Self> {
        files::load(path, Self::from_json)
    }
}
