//! Point scores, checklists and any-of lists over the conditions of a search.
//!
//! All are fitted by likelihood, and know no metric: the caller sets the threshold. A `beam` grows
//! cards from the `offers` that one pass of bit counts finds, and a form (`points` or `any`) fits
//! each. Where there are few cards, `exhaustive` tries them all.

mod any;
mod beam;
mod costs;
mod exhaustive;
mod item;
mod logistic;
mod offers;
mod options;
mod planes;
mod points;
mod pool;

use thumbrule_rules::Rule;
use thumbrule_table::Monitor;

use crate::Search;
use any::AnyOf;
use beam::{Beam, worthwhile};
use item::Card;
pub use options::{Form, MAX_ITEMS, MAX_POINTS, ScoreOptions};
use points::Points;
use pool::Pool;

/// How many cards grow side by side.
const BEAM_WIDTH: usize = 3;
/// Above this floor on sensitivity, what matters is the order of the lowest risks, which the plain
/// likelihood hardly sees.
const RULES_OUT: f64 = 0.75;
/// Cards are then also fitted with the events weighing these many times all other rows.
const TILTS: [f64; 2] = [1.0, 4.0];

/// Items with their points, before any threshold.
#[derive(Clone, Debug, PartialEq)]
pub struct Scorecard {
    /// The points and the rule of each item, the most points first.
    pub items: Vec<(u32, Rule)>,
    /// The fitted log odds of the event at no points.
    pub intercept: f64,
    /// What each point adds to them.
    pub slope: f64,
    /// Minus the log likelihood of the training rows, with the ridge penalty and what items cost.
    pub loss: f64,
}

/// What [`Search::scores`] found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scorecards {
    /// The most likely card of each size at which one more item still helps. There are several of
    /// each size for any-of lists, from strict to lenient, and under a high floor on sensitivity.
    pub cards: Vec<Scorecard>,
    /// Whether trying every card gives exactly these.
    pub proven: bool,
}

impl Search {
    /// Fits scores on one thread. Every card is tried if that takes under about `proof_seconds`.
    /// If cancelled, returns the sizes so far.
    pub fn scores(
        &self,
        options: &ScoreOptions,
        proof_seconds: f64,
        monitor: &dyn Monitor,
    ) -> Scorecards {
        if self.conditions() == 0 {
            return Scorecards { cards: Vec::new(), proven: true };
        }
        let rules_out = self.objective.floors.min_sensitivity > Some(RULES_OUT);
        let (pool, most) = (Pool::new(&self.space, options, rules_out), options.most_points());
        let (plain, sizes) = (Points { pool: &pool, most }, options.items);
        let tilts = TILTS.into_iter().filter(|_| rules_out);
        let tilted = Vec::from_iter(tilts.filter_map(|ratio| pool.tilted(ratio)));
        let is_provable = options.form != Form::Any
            && tilted.is_empty()
            && exhaustive::seconds(&pool, sizes, most) <= proof_seconds;
        let all = is_provable.then(|| exhaustive::search(&pool, &plain, sizes, monitor)).flatten();
        let (proven, mut cards) = (all.is_some(), Vec::new());
        if options.form == Form::Any {
            let mut last = Vec::new();
            for list in AnyOf::range(&pool) {
                last = Beam::new(&list, 1, monitor).search(sizes, &last);
                cards.extend(worthwhile(&pool, &list, last.clone()));
            }
        } else {
            let all =
                all.unwrap_or_else(|| Beam::new(&plain, BEAM_WIDTH, monitor).search(sizes, &[]));
            cards = worthwhile(&pool, &plain, all);
            for pool in &tilted {
                let own = Points { pool, most };
                cards.extend(worthwhile(
                    pool,
                    &own,
                    Beam::new(&own, 1, monitor).search(sizes, &[]),
                ));
            }
        }
        // However a card was found, its risks are those of the rows as they are.
        let mut cards = Vec::from_iter(cards.into_iter().map(|card| plain.calibrated(card)));
        cards.sort_by(|a, b| a.items.len().cmp(&b.items.len()).then(a.rank(b)));
        cards.dedup_by(|a, b| (&a.items, &a.points) == (&b.items, &b.points));
        let spelt = |Card { items, points, intercept, slope, loss }| {
            let item = |(points, item): (u16, item::Item)| (points.into(), item.rule(&self.space));
            let mut items: Vec<(u32, Rule)> = points.into_iter().zip(items).map(item).collect();
            items.sort_by_key(|&(points, _)| std::cmp::Reverse(points));
            Scorecard { items, intercept, slope, loss }
        };
        Scorecards { cards: cards.into_iter().map(spelt).collect(), proven }
    }
}
