use serde::{Deserialize, Serialize};
use thumbrule_table::{Setting, message};

use crate::error::within;
use crate::{SearchError, SearchOptions};

/// The most items that a score can have.
pub const MAX_ITEMS: usize = 12;
/// The most points that an item can have.
pub const MAX_POINTS: usize = 10;

/// How a score turns its items into an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// Each item has points, and the answer is yes from some total.
    #[default]
    Points,
    /// The answer is yes from some number of items.
    Checklist,
    /// The answer is yes if any item holds.
    Any,
}

/// What a score may look like.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScoreOptions {
    /// How the items are joined.
    pub form: Form,
    /// Scores of 1 to this many items are fitted.
    pub items: usize,
    /// The most points of one item.
    pub max_points: usize,
    /// The most conditions in all items together.
    pub max_conditions: usize,
    /// Whether an item may join two conditions.
    pub pairs: bool,
    /// Scales the ridge, and what an item must gain to earn a second condition. At 0 the loss is
    /// the plain likelihood that other tools minimise.
    pub penalty: f64,
}

impl Default for ScoreOptions {
    fn default() -> Self {
        Self {
            form: Form::Points,
            items: 8,
            max_points: 3,
            max_conditions: 12,
            pairs: true,
            penalty: 1.0,
        }
    }
}

impl ScoreOptions {
    /// Checks every option that does not depend on the table.
    pub fn check(&self, search: &SearchOptions) -> Result<(), SearchError> {
        within(Setting::Items, self.items as f64, 1.0, MAX_ITEMS as f64)?;
        within(Setting::MaxPoints, self.max_points as f64, 1.0, MAX_POINTS as f64)?;
        within(Setting::MaxConditions, self.max_conditions as f64, 1.0, 2.0 * MAX_ITEMS as f64)?;
        within("the penalty", self.penalty, 0.0, 1000.0)?;
        let (required, most) = (search.required_count(), self.items.min(self.max_conditions));
        if required > most {
            return Err(SearchError(message!(
                "{required} columns are required, but the score has at most {most} items"
            )));
        }
        Ok(())
    }

    pub(super) fn most_points(&self) -> u16 {
        if self.form == Form::Points { self.max_points as u16 } else { 1 }
    }
}
