//! The small searches that decide which conditions the real one gets.

use std::sync::Arc;

use thumbrule_rules::Floors;
use thumbrule_table::Monitor;

use super::limits;
use super::sharpen::sharpen;
use super::sketch::{Sketch, SketchCondition};
use crate::judge::{Candidate, Judge, Ranking, Shapes};
use crate::objective::Objective;
use crate::quick::{Effort, Quick};
use crate::space::{CLEAR_LINK, Constraints, Offer, Offering, Part, Space, Training};
use crate::{Missing, SearchOptions};

/// The most columns of a pilot search, and the most that get cuts at a floor or cap.
const COLUMNS: usize = 64;
const LIMIT_COLUMNS: usize = 6;
/// The rules of each size that a pilot search keeps, and what it may do to find them.
const KEPT: usize = 16;
const EFFORT: Effort = Effort { probes: 16, shortlist: 0, seconds: 0.0 };

pub(super) struct Pilot<'a> {
    pub training: &'a Arc<Training>,
    pub options: &'a SearchOptions,
    pub monitor: &'a dyn Monitor,
    pub objective: Objective,
    /// Every offer, with the part of it that is admitted. Derived columns on trial have none.
    pub offers: Vec<(Offer, Option<Part>)>,
    /// The places of the offers, the strongest first.
    pub by_strength: Vec<usize>,
}

/// A part of the offer at some place.
pub(super) type Entrant = (usize, Part);

impl<'a> Pilot<'a> {
    pub fn new(
        training: &'a Arc<Training>,
        options: &'a SearchOptions,
        offers: Vec<(Offer, Part)>,
        monitor: &'a dyn Monitor,
    ) -> Self {
        let objective = Objective::new(options.metric, options.floors);
        let objective =
            if objective.has_corners() { objective.guide(training.total) } else { objective };
        let strengths: Vec<f64> = offers.iter().map(|(offer, _)| offer.strength()).collect();
        let mut by_strength: Vec<usize> = (0..offers.len()).collect();
        by_strength.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
        let offers = offers.into_iter().map(|(offer, part)| (offer, Some(part))).collect();
        Self { training, options, monitor, objective, offers, by_strength }
    }

    /// What is admitted, by name.
    pub fn into_offers(self) -> Vec<(Offer, Part)> {
        let admitted = self.offers.into_iter().filter_map(|(offer, part)| Some((offer, part?)));
        let mut offers: Vec<_> = admitted.collect();
        offers.sort_by(|a, b| a.0.column.name().cmp(b.0.column.name()));
        offers
    }

    pub fn offering(&self) -> Offering<'a> {
        Offering { training: self.training, options: self.options }
    }

    /// The strongest columns and the derived ones, as far as they are admitted.
    pub fn admitted(&self) -> Vec<Entrant> {
        let derived = self.by_strength.len()..self.offers.len();
        let places = self.by_strength.iter().copied().take(COLUMNS).chain(derived);
        places.filter_map(|at| Some((at, self.offers[at].1?))).collect()
    }

    /// The best rule of what is admitted. What the best of each size wants is added on the way.
    pub fn best_admitted(&mut self) -> Option<Sketch> {
        const ROUNDS: usize = 2;
        let mut best = None;
        for _ in 0..ROUNDS {
            let lists = self.search(&self.admitted(), &[]).into_iter();
            let mut sketches: Vec<Sketch> =
                lists.flat_map(|list| list.into_iter().next()).map(|(rule, _)| rule).collect();
            let mut wanted = false;
            for sketch in &mut sketches {
                let cuts = self.sharpened(sketch);
                wanted |= self.grant(sketch, &cuts);
            }
            best = self.best_of(sketches.into_iter().chain(best));
            if !wanted || self.monitor.cancelled() {
                break;
            }
        }
        best
    }

    pub fn best_of(&self, sketches: impl Iterator<Item = Sketch>) -> Option<Sketch> {
        let scored = sketches.map(|rule| (rule.score(self.objective.metric, self.training), rule));
        scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, rule)| rule)
    }

    /// The best rules of each size that use at most one of `on_trial`, each with the one it uses.
    pub fn search(
        &self,
        admitted: &[Entrant],
        on_trial: &[Entrant],
    ) -> Vec<Vec<(Sketch, Option<Entrant>)>> {
        let entrants = [admitted, on_trial].concat();
        let offers = Vec::from_iter(entrants.iter().map(|&(at, part)| (&self.offers[at].0, part)));
        let constraints = Constraints::new(&offers, self.options).trying(admitted.len() as u32);
        let space = Space::new(self.training, &offers, constraints, self.options).without_sets();
        let (quick, mut lists) = (Quick::new(&space, self.monitor), Vec::new());
        for size in (1..=self.options.max_conditions).filter(|_| !space.splits.is_empty()) {
            let judge = Judge::new(&space, size, 0, Ranking::new(self.objective, KEPT, []));
            if size == 1 {
                quick.singles(&judge);
            } else {
                quick.search(&judge, &lists, EFFORT);
            }
            lists.push(judge.ranking().best_first());
        }
        let sketch = |rule: &Candidate| {
            let (mut conditions, mut covered) = (Vec::new(), space.scope(0).to_vec());
            for coded in rule.conditions.iter().map(|&number| space.conditions[number as usize]) {
                let ((offer, _), at) = (offers[coded.column as usize], coded.offered as usize);
                if self.options.missing != Missing::NotMet {
                    covered.iter_mut().zip(&offer.known).for_each(|(rows, known)| *rows &= known);
                }
                let (test, rows) = (offer.conditions[at].test.clone(), offer.rows_of(at).to_vec());
                conditions.push(SketchCondition {
                    offer: entrants[coded.column as usize].0,
                    test,
                    rows,
                });
            }
            let table = Shapes::of_size(conditions.len()).formulas[rule.formula].table;
            let entrant = rule.columns.iter().find(|&&column| column as usize >= admitted.len());
            (
                Sketch { conditions, table, covered },
                entrant.map(|&column| entrants[column as usize]),
            )
        };
        lists.iter().map(|list| list.iter().map(sketch).collect()).collect()
    }

    /// Whether the column is a measurement that may get more cuts.
    pub fn may_cut(&self, offer: &Offer) -> bool {
        let is_comparison = offer.derived.as_ref().is_some_and(|derived| derived.is_comparison());
        offer.levels == 0
            && !offer.cuts.is_empty()
            && !is_comparison
            && !self.options.own_cuts.contains_key(offer.column.name())
    }

    /// Moves the cuts of `sketch`, and returns the variables of those that moved.
    pub fn sharpened(&self, sketch: &mut Sketch) -> Vec<usize> {
        let (mut moved, size) = (Vec::new(), sketch.conditions.len());
        for turn in (0..2 * size).take_while(|_| !self.monitor.cancelled()) {
            let (variable, offer) =
                (turn % size, &self.offers[sketch.conditions[turn % size].offer].0);
            // A second turn is of use only if another cut has moved since the first.
            let is_due = turn < size || moved.last().is_some_and(|&last| last != variable);
            let numbers = offer.numbers().filter(|_| is_due && self.may_cut(offer));
            let metric = self.objective.metric;
            let cut = numbers.and_then(|of| sharpen(sketch, variable, of, metric, self.training));
            moved.extend(cut.map(|_| variable));
        }
        moved
    }

    /// Adds the `moved` cuts of `sketch` to their columns, and the sets that two of its conditions
    /// stand for. Returns whether any is new.
    pub fn grant(&mut self, sketch: &Sketch, moved: &[usize]) -> bool {
        let (offering, mut is_new) = (self.offering(), false);
        for (variable, own) in sketch.conditions.iter().enumerate() {
            let cuts = Vec::from_iter(own.test.cut().filter(|_| moved.contains(&variable)));
            let sets =
                Vec::from_iter((0..variable).filter_map(|other| sketch.set_of(variable, other)));
            if cuts.len() + sets.len() > 0 {
                let offer = &mut self.offers[own.offer].0;
                let extended = offering.extended(offer, &cuts, &sets);
                is_new |= extended.conditions.len() > offer.conditions.len();
                *offer = extended;
            }
        }
        is_new
    }

    pub fn add_limit_cuts(&mut self) {
        let floors = self.options.floors;
        let is_fit = |&at: &usize| {
            let offer = &self.offers[at].0;
            floors != Floors::default() && self.may_cut(offer) && offer.strength() > CLEAR_LINK
        };
        let mut places: Vec<usize> =
            self.admitted().into_iter().map(|(at, _)| at).filter(is_fit).collect();
        places
            .sort_by(|&a, &b| self.offers[b].0.strength().total_cmp(&self.offers[a].0.strength()));
        for at in places.into_iter().take(LIMIT_COLUMNS).take_while(|_| !self.monitor.cancelled()) {
            let cuts = limits::cuts_at(floors, &self.offers[at].0, self.training);
            self.offers[at].0 = self.offering().extended(&self.offers[at].0, &cuts, &[]);
        }
    }
}
