//! Names a pattern with a short rule from the rule search.

use thumbrule_patterns::{Contrast, FEWEST_ROWS, sample_of};
use thumbrule_rules::Predicate;
use thumbrule_search::{Deriving, Plan, Problem, Search, SearchOptions};
use thumbrule_table::{Monitor, Table};

use super::result::PatternRule;
use crate::error::Result;

/// A rule is sought among this many of the columns that most set its pattern apart,
pub(super) const NAMING_COLUMNS: usize = 8;
/// on at most this many rows inside the pattern, and outside it.
const SAMPLE_ROWS: [usize; 2] = [300, 700];
const CONDITIONS: usize = 3;
/// The F1 that a condition must add to be worth reading.
const WORTH: f64 = 0.015;

/// The rule for `rows`, with its figures on the whole of `table`.
pub(super) fn name(
    table: &Table,
    rows: &[u32],
    contrasts: &[Contrast],
    seed: u64,
    monitor: &dyn Monitor,
) -> Result<Option<PatternRule>> {
    if rows.len() < FEWEST_ROWS || rows.len() == table.rows() || contrasts.is_empty() {
        return Ok(None);
    }
    let mut is_member = vec![false; table.rows()];
    rows.iter().for_each(|&row| is_member[row as usize] = true);
    let others = Vec::from_iter((0..table.rows() as u32).filter(|&row| !is_member[row as usize]));
    let (mut drawn, mut events, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    for ((side, limit), is_event) in [rows, &others].into_iter().zip(SAMPLE_ROWS).zip([true, false])
    {
        let sample = sample_of(side, limit, seed);
        drawn.extend(&sample);
        events.resize(drawn.len(), is_event);
        weights.resize(drawn.len(), side.len() as f64 / sample.len() as f64);
    }
    let columns = Vec::from_iter(contrasts.iter().map(|contrast| contrast.column));
    let problem = Problem {
        table: &table.select(&columns)?.take(&drawn),
        columns: &Vec::from_iter(0..columns.len()),
        rows: &Vec::from_iter(0..drawn.len() as u32),
        events: &events,
        weights: (drawn.len() < table.rows()).then_some(&weights),
    };
    let options = SearchOptions { max_conditions: CONDITIONS, top: 1, ..SearchOptions::default() };
    let found = Search::learn(&problem, Deriving::default(), &options, monitor)?.run(
        Plan::QUICK,
        None,
        monitor,
    );
    let best = found.sizes.iter().filter_map(|list| list.rules.first());
    let worth = best.map(|best| (best.score - WORTH * best.rule.size() as f64, &best.rule));
    let Some((_, rule)) = worth.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Ok(None) };

    let rule = Predicate::new(rule.clone(), &[]);
    let meets = rule.apply(table)?.yes();
    let both = rows.iter().filter(|&&row| meets[row as usize]).count() as f64;
    let precision = both / meets.iter().filter(|&&meets| meets).count().max(1) as f64;
    Ok(Some(PatternRule { text: rule.to_string(), precision, recall: both / rows.len() as f64 }))
}
