//! Lists that say yes when any item holds.
//!
//! A list gives one risk to the rows that it flags and another to the rest. Those are fixed, one
//! step of log odds either side of a tipping point, and the list is fitted by its likelihood. A low
//! tipping point gives a rule-out list and a high one knock-out rules, so a range of them is tried.

use super::beam::Scoring;
use super::item::{Card, Item};
use super::offers::Pull;
use super::pool::Pool;

/// How far the log odds of the flagged and of the cleared are from the tipping point.
const STEP: f64 = 1.0;

pub(super) struct AnyOf<'a> {
    pool: &'a Pool<'a>,
    /// The loss of a missed event, and of a false alarm.
    losses: [f64; 2],
}

impl<'a> AnyOf<'a> {
    /// From the highest tipping point to the lowest.
    pub fn range(pool: &'a Pool<'a>) -> impl Iterator<Item = Self> {
        let all = pool.training().total;
        let base = (all.events as f64 / all.others as f64).ln();
        (-7..=10).rev().map(move |halves| {
            let tipping = base + f64::from(halves) / 2.0;
            let false_alarm = (tipping + STEP).exp().ln_1p() - (tipping - STEP).exp().ln_1p();
            Self { pool, losses: [2.0 * STEP - false_alarm, false_alarm] }
        })
    }
}

impl Scoring for AnyOf<'_> {
    fn fit(&self, items: Vec<Item>, _near: &Card) -> Card {
        let (points, [miss, false_alarm]) = (vec![1; items.len()], self.losses);
        let [events, others] = self.pool.histogram(&items, &points);
        let errors = miss * events[0] + false_alarm * others[1..].iter().sum::<f64>();
        let loss = errors + self.pool.cost_of(&items);
        Card { items, points, loss, ..Card::default() }
    }

    fn offers(&self, card: &Card, dropped: Option<Item>) -> Vec<Item> {
        let strength = |total: usize| if total == 0 { self.losses } else { [0.0; 2] };
        Pull::new(self.pool, card, strength)
            .offers((&card.items, dropped), |[up, down, _]| up - down)
    }
}
