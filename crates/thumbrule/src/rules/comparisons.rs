//! The vote of a few comparisons, which a table of genes offers beside the searched rules.
//!
//! The search takes the best score in training, and among thousands of columns that is often luck.
//! A plain majority of the surest pairs does better on unseen rows and needs no normalising, so it
//! is recommended unless a searched rule is clearly better.

use std::sync::Arc;

use thumbrule_evidence::Candidate;
use thumbrule_rules::{Condition, Counts, Derived, Floors, Predicate, Rule, Test};
use thumbrule_search::{Problem, RowRanks};

use super::applied::Applied;
use super::fit::{Lesson, Split};
use super::options::RulesOptions;
use crate::data::{Dataset, on_one_scale};
use crate::error::Result;

/// A pair joins the vote if it flips in at most this much less of the rows than the first does.
const WEAKER: f64 = 0.3;

/// The columns that share a scale.
#[derive(Clone, Debug)]
pub(super) struct Genes {
    /// Their positions in the table, ascending; none in most tables.
    pub columns: Vec<usize>,
    /// Absent unless they are to be compared.
    ranks: Option<Arc<RowRanks>>,
    /// Whether pairs may use genes that a split's shortlist leaves out.
    pub beyond_shortlist: bool,
}

impl Genes {
    pub fn of(dataset: &Dataset, options: &RulesOptions) -> Self {
        let (columns, search) = (on_one_scale(dataset), &options.search);
        let is_free = !search.plain && search.required.is_empty() && search.budget.is_none();
        let compares = is_free && options.derives_automatically() && !columns.is_empty();
        let ranks = compares.then(|| Arc::new(RowRanks::new(&dataset.table, &columns)));
        Self { columns, ranks, beyond_shortlist: false }
    }
}

/// An odd number of comparisons, the surest first.
pub(super) struct Vote(pub Vec<Derived>);

impl Vote {
    pub fn conditions(&self) -> Vec<Rule> {
        let holds =
            |pair: &Derived| Condition { column: pair.name.clone(), test: Test::Above(0.0) };
        self.0.iter().map(holds).map(Rule::Condition).collect()
    }

    pub fn majority(&self) -> usize {
        self.0.len() / 2 + 1
    }
}

impl Lesson<'_> {
    /// The vote of at most `most` pairs, which may be none. `None` if this fit compares no genes.
    pub fn vote(&self, most: usize) -> Option<Vote> {
        let ranks =
            self.genes.ranks.as_ref().filter(|_| !matches!(self.split, Split::Shuffle(_)))?;
        let (table, search) = (&self.dataset.table, &self.options.search);
        // A comparison would be a way round a fixed direction or the user's own cuts.
        let is_free = |&at: &usize| {
            let name = table.columns()[at].name();
            !search.directions.contains_key(name) && !search.own_cuts.contains_key(name)
        };
        let offered = if self.genes.beyond_shortlist { &self.genes.columns } else { &self.columns };
        let columns = Vec::from_iter(offered.iter().copied().filter(is_free));
        let (rows, events, weights) = (self.rows, &self.events, self.cohort.weights.as_deref());
        let mut pairs =
            ranks.pairs(&Problem { table, columns: &columns, rows, events, weights }, most);
        let least = pairs.first().map_or(0.0, |first| first.flip - WEAKER);
        pairs.retain(|pair| pair.flip >= least);
        let odd = pairs.len().saturating_sub(1) | 1;
        Some(Vote(pairs.into_iter().take(odd).map(|pair| pair.comparison).collect()))
    }

    /// The vote as a rule, if it has a pair and keeps the `floors`.
    pub fn majority_rule(&self, vote: &Vote, floors: Floors) -> Result<Option<Applied>> {
        let mut conditions = vote.conditions();
        let rule = match conditions.len() {
            0 => return Ok(None),
            1 => conditions.remove(0),
            _ => Rule::AtLeast { count: vote.majority(), of: conditions },
        };
        let (asked, missing) = (self.options.question(self.class), self.options.search.missing);
        let rule = Predicate::new(rule, &vote.0);
        let own = Applied::new(rule, Counts::default(), self.dataset, missing)?;
        let training = asked.counts(&self.cohort, self.rows, |row| own.answer(row));
        let mut own = own.preferred();
        own.training = training;
        if self.split == Split::All {
            own = own.with_rates(asked, self.dataset, missing)?;
        }
        Ok(floors.met_by(&training).then_some(own))
    }
}
