//! Which sets of columns a rule may use.

use std::collections::HashMap;

use thumbrule_table::{Column, Kind, Table, message};

use super::{Offer, Part};
use crate::{SearchError, SearchOptions};

/// Columns are numbered by their place among the sorted columns of the search.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constraints {
    pub required: Vec<u32>,
    budget: Option<Budget>,
    first_on_trial: Option<u32>,
}

#[derive(Clone, Debug)]
struct Budget {
    limit: f64,
    /// For each column, the measurements it needs and their costs.
    needs: Vec<Vec<(usize, f64)>>,
}

impl Constraints {
    /// `columns` are all those of the search, by name.
    pub fn check(
        table: &Table,
        columns: &[Column],
        options: &SearchOptions,
    ) -> Result<(), SearchError> {
        for name in options.directions.keys().chain(options.own_cuts.keys()) {
            if table.column(name)?.kind() != Kind::Number {
                return Err(SearchError(message!(
                    "column {name:?} does not hold numbers, so it takes neither a direction nor cuts"
                )));
            }
        }
        for name in &options.required {
            let usable = matches!(table.column(name)?.kind(), Kind::Number | Kind::Category);
            if !usable || columns.binary_search_by(|column| column.name().cmp(name)).is_err() {
                return Err(SearchError(message!(
                    "column {name:?} is required, but it is not among the columns that rules can use"
                )));
            }
        }
        Ok(options.costs.keys().try_for_each(|name| table.position(name).map(drop))?)
    }

    pub fn new(offers: &[(&Offer, Part)], options: &SearchOptions) -> Self {
        let is_required =
            |offer: &Offer| options.required.iter().any(|name| name == offer.column.name());
        let required = (0..).zip(offers).filter(|(_, (offer, _))| is_required(offer));
        let priced: HashMap<&str, (usize, f64)> = options
            .costs
            .iter()
            .enumerate()
            .map(|(at, (name, &cost))| (&**name, (at, cost)))
            .collect();
        let needs_of = |(offer, _): &(&Offer, Part)| {
            let sources = offer.derived.iter().flat_map(|derived| derived.expression.columns());
            sources
                .chain([offer.column.name()])
                .filter_map(|name| priced.get(name).copied())
                .collect()
        };
        let budget = |limit| Budget { limit, needs: offers.iter().map(needs_of).collect() };
        let required = required.map(|(column, _)| column).collect();
        Self { required, budget: options.budget.map(budget), first_on_trial: None }
    }

    /// The budget alone, and at most one of the columns from `first` on.
    pub fn trying(self, first: u32) -> Self {
        Self { required: Vec::new(), first_on_trial: Some(first), ..self }
    }

    pub fn is_free(&self) -> bool {
        self.required.is_empty() && self.budget.is_none() && self.first_on_trial.is_none()
    }

    /// How many of the required columns are among `columns`.
    pub fn required_among(&self, columns: &[u32]) -> usize {
        self.required.iter().filter(|column| columns.contains(column)).count()
    }

    /// A measurement is paid for once, however many conditions use it.
    pub fn affords(&self, columns: &[u32]) -> bool {
        /// Lets 0.1 + 0.2 fit a budget of 0.3.
        const ROUNDING: f64 = 1.0 + 1e-12;
        if self
            .first_on_trial
            .is_some_and(|first| columns.iter().filter(|&&c| c >= first).count() > 1)
        {
            return false;
        }
        let Some(Budget { limit, needs }) = &self.budget else { return true };
        let needed = || columns.iter().flat_map(|&column| &needs[column as usize]);
        let first_use = |&(index, need): &(usize, _)| !needed().take(index).any(|n| n == need);
        let cost: f64 = needed().enumerate().filter(first_use).map(|(_, need)| need.1).sum();
        cost <= limit * ROUNDING
    }
}
