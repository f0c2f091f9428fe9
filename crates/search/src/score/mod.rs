//! Point scores, checklists and any-of lists over the conditions of a search.
//!
//! All are fitted by likelihood, and know no metric: the caller sets the threshold. A `beam` grows
//! cards from the `offers` that one pass of bit counts finds, and a form (`points` or `any`) fits
//! each. Where there are few cards, `exhaustive` tries them all.

mod any;
mod beam;
mod exhaustive;
mod item;
mod logistic;
mod offers;
mod options;
mod planes;
mod points;

use thumbrule_rules::Rule;
use thumbrule_table::Monitor;

use crate::Search;
use any::AnyOf;
use beam::{Beam, Scoring, worthwhile};
use item::{Card, Pool};
pub use options::{Form, MAX_ITEMS, MAX_POINTS, ScoreOptions};
use points::Points;

/// How many cards grow side by side.
const BEAM_WIDTH: usize = 3;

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
    /// The most likely card of each size at which one more item still helps. An any-of list has
    /// no threshold to move, so it has several cards of each size, from strict to lenient.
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
        let (pool, most) = (Pool::new(&self.space, options), options.most_points());
        let lists = Vec::from_iter(AnyOf::range(&pool).filter(|_| options.form == Form::Any));
        let seconds = exhaustive::seconds(&pool, options.items, most) * lists.len().max(1) as f64;
        let proven = seconds <= proof_seconds;
        let mut run = Run { pool: &pool, sizes: options.items, proven, monitor, last: Vec::new() };
        let mut cards = match options.form {
            Form::Any => lists.iter().flat_map(|list| run.cards(list, 1)).collect(),
            _ => run.cards(&Points { pool: &pool, most }, BEAM_WIDTH),
        };
        cards.sort_by(|a, b| (a.items.len(), &a.items).cmp(&(b.items.len(), &b.items)));
        cards.dedup_by(|a, b| a.items == b.items);
        if options.form == Form::Any {
            // A list's risks are by the number of its items that hold, as a checklist's are.
            for card in &mut cards {
                let counted = Points { pool: &pool, most }.fit_exactly(card.items.clone());
                (card.intercept, card.slope) = (counted.intercept, counted.slope);
            }
        }
        let spelt = |Card { items, points, intercept, slope, loss }| {
            let item = |(points, item): (u16, item::Item)| (points.into(), item.rule(&self.space));
            let mut items: Vec<(u32, Rule)> = points.into_iter().zip(items).map(item).collect();
            items.sort_by_key(|&(points, _)| std::cmp::Reverse(points));
            Scorecard { items, intercept, slope, loss }
        };
        Scorecards { cards: cards.into_iter().map(spelt).collect(), proven: run.proven }
    }
}

/// The searches of one fit.
struct Run<'a> {
    pool: &'a Pool<'a>,
    sizes: usize,
    proven: bool,
    monitor: &'a dyn Monitor,
    /// The cards of the search before, which the next may start from.
    last: Vec<Card>,
}

impl Run<'_> {
    fn cards(&mut self, scoring: &impl Scoring, width: usize) -> Vec<Card> {
        let Self { pool, sizes, monitor, .. } = *self;
        let all = self.proven.then(|| exhaustive::search(pool, scoring, sizes, monitor)).flatten();
        self.proven = all.is_some();
        self.last =
            all.unwrap_or_else(|| Beam::new(scoring, width, monitor).search(sizes, &self.last));
        worthwhile(pool, self.last.clone(), scoring.fit_exactly(Vec::new()).loss)
    }
}
