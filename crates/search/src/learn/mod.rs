//! Learns the conditions that a search is given, from its training rows alone.
//!
//! Every column offers quantile cuts or levels. Unless the search is plain, small pilot searches
//! over the strongest columns then ask for more: sharper cuts, and those conditions that cost a
//! reader something, which enter one at a time and only for a clear gain.

mod admit;
pub(crate) mod genes;
mod limits;
mod pairs;
mod pilot;
mod screen;
mod sharpen;
mod sketch;

use std::sync::Arc;

use rayon::prelude::*;
use thumbrule_table::{Column, Monitor, Values, message};

use crate::space::{Constraints, Offer, Offering, Part, Space, Training};
use crate::{Deriving, MAX_CUTS, Problem, SearchError, SearchOptions};
use pilot::Pilot;

/// The most bits that the conditions of one search may take: 8 GiB.
const MAX_BITS: usize = 1 << 36;

pub(crate) fn conditions(
    problem: &Problem<'_>,
    deriving: Deriving<'_>,
    options: &SearchOptions,
    monitor: &dyn Monitor,
) -> Result<Space, SearchError> {
    let training = Arc::new(Training::new(problem)?);
    let own = deriving.own.iter().map(|derived| derived.compute(problem.table));
    let own = own.collect::<Result<Vec<Column>, _>>()?;
    let given = problem.columns.iter().map(|&at| &problem.table.columns()[at]);
    let mut columns: Vec<Column> = given.chain(&own).cloned().collect();
    columns.par_sort_by(|a, b| a.name().cmp(b.name()));
    columns.dedup_by(|a, b| a.name() == b.name());
    let table = if own.is_empty() { problem.table } else { &problem.table.extended(own)? };
    check_size(&columns, training.len(), options)?;
    Constraints::check(table, &columns, options)?;
    let offering = Offering { training: &training, options };
    let offer = |column: Column| {
        let derived = deriving.own.iter().find(|derived| derived.name == column.name()).cloned();
        (offering.offer(column, derived, false), Part::Sensible)
    };
    let wanted = columns.into_par_iter().filter(|_| !monitor.abandoned());
    let mut offers: Vec<(Offer, Part)> = wanted.map(offer).collect();
    let has_both_classes = training.total.events > 0 && training.total.others > 0;
    if !options.plain && has_both_classes && !monitor.cancelled() {
        let mut pilot = Pilot::new(&training, options, offers, monitor);
        admit::clear_gains(&mut pilot, deriving.automatic.then_some(table));
        pilot.add_limit_cuts();
        offers = pilot.into_offers();
    }
    if monitor.abandoned() {
        offers.clear();
    }
    let offers = Vec::from_iter(offers.iter().map(|(offer, part)| (offer, *part)));
    Ok(Space::new(&training, &offers, Constraints::new(&offers, options), options))
}

/// Refuses columns whose conditions would not fit in memory, before any is built.
fn check_size(columns: &[Column], rows: usize, options: &SearchOptions) -> Result<(), SearchError> {
    let most_levels = if options.plain { MAX_CUTS } else { 2 * options.cuts };
    let splits = |column: &Column| match column.values() {
        Values::Number(_) => options.cuts.min(rows),
        Values::Category(labels) => labels.levels().len().min(most_levels).min(rows),
        Values::Date(_) | Values::Text(_) => 0,
    };
    let conditions = 2 * columns.iter().map(splits).sum::<usize>();
    match columns.iter().max_by_key(|column| splits(column)).map(Column::name) {
        Some(largest) if conditions.saturating_mul(rows) > MAX_BITS => Err(SearchError(message!(
            "{conditions} conditions on {rows} rows need more than 8 GiB; use fewer cuts or \
             drop columns ({largest:?} has the most conditions)"
        ))),
        _ => Ok(()),
    }
}
