//! Derived columns and contrary directions cost a reader something. Each must show, in a pilot
//! search, a rule that is clearly better than the best one without it.

use rayon::prelude::*;
use thumbrule_table::Table;

use super::pairs;
use super::pilot::{Entrant, Pilot};
use super::sketch::{Sketch, SketchCondition};
use crate::space::{Offer, Part};

/// The most automatic derived columns.
const MAX_AUTOMATIC: usize = 2;
/// The standard errors by which a rule must lead. A derived column needs less, since the screen
/// has found it beyond chance already.
const DERIVED_LEAD: f64 = 1.0;
const CONTRARY_LEAD: f64 = 2.0;
/// The rules of each size that are tried.
const CONTENDERS: usize = 2;

/// Admits what gains clearly, one at a time. Derived columns are made from `table`, if it is given.
pub(super) fn clear_gains(pilot: &mut Pilot<'_>, table: Option<&Table>) {
    let mut leader = pilot
        .best_admitted()
        .unwrap_or_else(|| Sketch::constant(pilot.objective.metric, pilot.training));
    if let Some(table) = table.filter(|_| !pilot.monitor.cancelled()) {
        propose(pilot, table, &leader);
    }
    for _ in 0..pilot.options.max_conditions {
        match (!pilot.monitor.cancelled()).then(|| admit_one(pilot, leader)).flatten() {
            Some(better) => leader = better,
            None => break,
        }
    }
}

/// Puts the most promising derived columns on trial.
fn propose(pilot: &mut Pilot<'_>, table: &Table, leader: &Sketch) {
    // Arithmetic would be a way round a fixed direction or the user's own cuts.
    let is_free = |offer: &&Offer| {
        let is_directed = pilot.options.directions.contains_key(offer.column.name());
        offer.derived.is_none() && pilot.may_cut(offer) && !is_directed
    };
    let sources = pilot.by_strength.iter().map(|&at| &pilot.offers[at].0).filter(is_free);
    let mut found = pairs::promising(sources, leader, pilot.training, pilot.monitor);
    let own = || pilot.offers.iter().filter_map(|(offer, _)| offer.derived.as_ref());
    found.retain(|new| {
        table.get(&new.name).is_none() && own().all(|own| own.expression != new.expression)
    });
    let (offering, monitor) = (pilot.offering(), pilot.monitor);
    pilot.offers.par_extend(found.into_par_iter().filter(|_| !monitor.cancelled()).filter_map(
        |derived| Some((offering.offer(derived.compute(table).ok()?, Some(derived), true), None)),
    ));
}

fn on_trial(pilot: &Pilot<'_>, admitted: &[Entrant]) -> Vec<Entrant> {
    let offer = |at: usize| &pilot.offers[at].0;
    let has_contrary = |at| offer(at).conditions.iter().any(|condition| condition.is_contrary);
    let contrary = admitted.iter().filter(|&&(at, part)| part != Part::All && has_contrary(at));
    let has_room =
        admitted.iter().filter(|(at, _)| offer(*at).is_automatic).count() < MAX_AUTOMATIC;
    let derived = (0..pilot.offers.len()).filter(|&at| has_room && pilot.offers[at].1.is_none());
    contrary.map(|&(at, _)| (at, Part::Contrary)).chain(derived.map(|at| (at, Part::All))).collect()
}

/// Admits what gives the best of the rules that clearly beat `leader`, and returns the new leader.
fn admit_one(pilot: &mut Pilot<'_>, leader: Sketch) -> Option<Sketch> {
    let admitted = pilot.admitted();
    let on_trial = Some(on_trial(pilot, &admitted)).filter(|entrants| !entrants.is_empty())?;
    let lists = pilot.search(&admitted, &on_trial);
    // This search may have found a better rule of what was admitted already.
    let without = lists.iter().flatten().filter(|(_, entrant)| entrant.is_none());
    let leader =
        pilot.best_of([leader].into_iter().chain(without.map(|(rule, _)| rule.clone())))?;
    let contenders = lists.iter().flat_map(|list| {
        list.iter().filter_map(|(rule, entrant)| Some((rule.clone(), (*entrant)?))).take(CONTENDERS)
    });
    let (metric, training) = (pilot.objective.metric, &**pilot.training);
    let trial = |(mut rule, (at, part)): (Sketch, Entrant)| {
        let moved = pilot.sharpened(&mut rule);
        let needed = if part == Part::Contrary { CONTRARY_LEAD } else { DERIVED_LEAD };
        let is_clear = rule.lead_on(&leader, metric, training) > needed;
        is_clear.then(|| (rule.score(metric, training), rule, moved, at))
    };
    let (_, rule, moved, at) = contenders.filter_map(trial).max_by(|a, b| a.0.total_cmp(&b.0))?;
    pilot.grant(&rule, &moved);
    let (offer, part) = &mut pilot.offers[at];
    let is_contrary = |own: &SketchCondition| {
        own.offer == at && offer.conditions.iter().any(|of| of.test == own.test && of.is_contrary)
    };
    let needs_all = part.is_some() || rule.conditions.iter().any(is_contrary);
    *part = Some(if needs_all { Part::All } else { Part::Sensible });
    let settled = pilot.best_admitted();
    pilot.best_of([rule].into_iter().chain(settled))
}
