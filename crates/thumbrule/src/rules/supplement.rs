//! What a page needs beyond the result, and only the table can give.

use super::applied::Applied;
use super::list::List;
use super::progress::Watch;
use super::result::{RuleSummary, RulesResult};
use super::study::Study;
use crate::data::Characteristics;
use crate::error::{Error, Result};
use crate::model::RulesModel;
use crate::pool::with_threads;

/// The most columns that a model is sought without.
const STAND_INS: usize = 12;

/// Empty unless [`RulesOptions::full_report`](crate::RulesOptions::full_report) asks for it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Supplement {
    /// For each of the model's columns, a quick search without it, on the same folds.
    pub without: Vec<(String, RulesResult)>,
    /// The first rules of each size of a lone event, with their rates in training.
    pub listed: Vec<RulesModel>,
    /// The rows by their outcome.
    pub characteristics: Characteristics,
}

impl Supplement {
    /// How many rules of each size are listed.
    pub const RULES_OF_A_SIZE: usize = 10;
}

impl Study {
    /// A stop leaves out the searches that it cut short.
    pub(super) fn supplement(&self, result: &RulesResult, watch: Watch<'_>) -> Result<Supplement> {
        let (dataset, options) = (&self.dataset, &self.background.options);
        let columns = || result.model.inputs.columns.iter().map(|input| input.name.as_str());
        let mut without = Vec::new();
        for column in columns().take(STAND_INS).take_while(|_| watch.stop().is_none()) {
            // A shortlist or a budget may leave no model without it.
            let found = match self.without(column).map(|study| study.run(&watch)) {
                Some(Err(Error::Data(_) | Error::Search(_) | Error::Cancelled)) => None,
                found => found.transpose()?,
            };
            without.extend(found.filter(|of| of.stop.is_none()).map(|of| (column.to_owned(), of)));
        }
        let mut listed = Vec::new();
        if let (Some(event), [only], None) =
            (dataset.classes()?.event, &result.outcomes[..], options.score)
        {
            let model = |of: &RuleSummary| {
                let (asked, missing) = (options.question(event), options.search.missing);
                let rule = Applied::for_model(of.text.clone(), asked, dataset, missing)?;
                let of = (&dataset.cohort, dataset.classes()?);
                Ok(List::of_event(event, &rule).model(of, &options.data, &options.search))
            };
            let rules =
                only.sizes.iter().flat_map(|of| of.rules.iter().take(Supplement::RULES_OF_A_SIZE));
            listed = with_threads(options.threads, || rules.map(model).collect())?;
        }
        Ok(Supplement {
            without,
            listed,
            characteristics: Characteristics::new(dataset, columns())?,
        })
    }
}
