//! Which sets of columns a rule may use.

use std::collections::HashMap;

use thumbrule_table::{Column, Kind, Table, message};

use crate::{SearchError, SearchOptions};

/// Columns are numbered by their place among the sorted columns of the search.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constraints {
    pub required: Vec<u32>,
    budget: Option<Budget>,
}

#[derive(Clone, Debug)]
struct Budget {
    limit: f64,
    /// For each column, the measurements it needs and their costs.
    needs: Vec<Vec<(usize, f64)>>,
}

impl Constraints {
    pub fn new(
        table: &Table,
        columns: &[Column],
        options: &SearchOptions,
    ) -> Result<Self, SearchError> {
        for name in options.directions.keys().chain(options.own_cuts.keys()) {
            if table.column(name)?.kind() != Kind::Number {
                return Err(SearchError(message!(
                    "column {name:?} does not hold numbers, so it takes neither a direction nor cuts"
                )));
            }
        }
        let mut required = Vec::new();
        for name in &options.required {
            let usable = matches!(table.column(name)?.kind(), Kind::Number | Kind::Category);
            let place = columns.binary_search_by(|column| column.name().cmp(name));
            let Some(column) = place.ok().filter(|_| usable) else {
                return Err(SearchError(message!(
                    "column {name:?} is required, but it is not among the columns that rules can use"
                )));
            };
            required.push(column as u32);
        }
        required.sort_unstable();
        required.dedup();
        let mut priced = HashMap::new();
        for (name, &cost) in &options.costs {
            priced.insert(name.as_str(), (table.position(name)?, cost));
        }
        let needs_of = |column: &Column| {
            let sources = options.sources.get(column.name()).into_iter().flatten();
            let names = sources.map(String::as_str).chain([column.name()]);
            names.filter_map(|name| priced.get(name).copied()).collect()
        };
        let budget = |limit| Budget { limit, needs: columns.iter().map(needs_of).collect() };
        Ok(Self { required, budget: options.budget.map(budget) })
    }

    pub fn is_free(&self) -> bool {
        self.required.is_empty() && self.budget.is_none()
    }

    /// How many of the required columns are among `columns`.
    pub fn required_among(&self, columns: &[u32]) -> usize {
        self.required.iter().filter(|column| columns.contains(column)).count()
    }

    /// A measurement is paid for once, however many conditions use it.
    pub fn affords(&self, columns: &[u32]) -> bool {
        /// Lets 0.1 + 0.2 fit a budget of 0.3.
        const ROUNDING: f64 = 1.0 + 1e-12;
        let Some(Budget { limit, needs }) = &self.budget else { return true };
        let needed = || columns.iter().flat_map(|&column| &needs[column as usize]);
        let first_use = |&(index, need): &(usize, _)| !needed().take(index).any(|n| n == need);
        let cost: f64 = needed().enumerate().filter(first_use).map(|(_, need)| need.1).sum();
        cost <= limit * ROUNDING
    }
}
