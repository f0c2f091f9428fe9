//! Grows cards an item at a time, several side by side, and exchanges the items of the best.

use std::collections::HashMap;

use thumbrule_table::Monitor;

use super::item::{Card, Item};
use super::pool::Pool;

/// A way to turn items into a loss.
pub(super) trait Scoring {
    /// The best card of `items`. It may start from the card `near`, which shares most of them.
    fn fit(&self, items: Vec<Item>, near: &Card) -> Card;

    /// A last, dearer look at the points of a card that has won.
    fn polish(&self, card: Card) -> Card {
        card
    }

    /// The items that promise most beside those of `card`, other than the one just `dropped`.
    fn offers(&self, card: &Card, dropped: Option<Item>) -> Vec<Item>;
}

pub(super) struct Beam<'a, S> {
    scoring: &'a S,
    width: usize,
    monitor: &'a dyn Monitor,
    fitted: HashMap<Vec<Item>, Card>,
}

impl<'a, S: Scoring> Beam<'a, S> {
    pub fn new(scoring: &'a S, width: usize, monitor: &'a dyn Monitor) -> Self {
        Self { scoring, width, monitor, fitted: HashMap::new() }
    }

    /// The best card found of each size from 1, for as long as an item can be added. The `seeds`
    /// are entered at their own sizes.
    pub fn search(&mut self, sizes: usize, seeds: &[Card]) -> Vec<Card> {
        let (mut beam, mut best) = (vec![self.scoring.fit(Vec::new(), &Card::default())], vec![]);
        while best.len() < sizes && (best.is_empty() || !self.monitor.cancelled()) {
            let mut grown: Vec<Card> = beam.iter().flat_map(|of| self.extended(of, None)).collect();
            grown.extend(seeds.get(best.len()).map(|seed| self.fit(seed.items.clone(), seed)));
            let Some(leader) = grown.iter().min_by(|a, b| a.rank(b)) else { break };
            let leader = self.exchanged(leader.clone());
            grown.push(self.scoring.polish(leader));
            grown.sort_by(Card::rank);
            beam.clear();
            for card in grown {
                if beam.len() < self.width && beam.iter().all(|other| other.items != card.items) {
                    beam.push(card);
                }
            }
            best.push(beam[0].clone());
        }
        best
    }

    fn fit(&mut self, items: Vec<Item>, near: &Card) -> Card {
        let known = self.fitted.entry(items);
        known.or_insert_with_key(|items| self.scoring.fit(items.clone(), near)).clone()
    }

    fn extended(&mut self, card: &Card, dropped: Option<Item>) -> Vec<Card> {
        let with = |item: Item| {
            let mut items = card.items.clone();
            items.insert(items.partition_point(|&other| other < item), item);
            items
        };
        let offers = self.scoring.offers(card, dropped);
        offers.into_iter().map(|item| self.fit(with(item), card)).collect()
    }

    /// Replaces each item in turn by the best other, until a whole round changes nothing.
    fn exchanged(&mut self, mut card: Card) -> Card {
        /// Gains below this many nats are not worth another round.
        const SLIGHT: f64 = 1e-3;
        let mut settled: Vec<Item> = Vec::new();
        while let Some(&item) = card.items.iter().find(|item| !settled.contains(item))
            && !self.monitor.cancelled()
        {
            let rest = card.items.iter().copied().filter(|&other| other != item).collect();
            let rest = self.fit(rest, &card);
            let rival = self.extended(&rest, Some(item)).into_iter().min_by(Card::rank);
            match rival.filter(|rival| rival.loss < card.loss - SLIGHT) {
                Some(better) => {
                    settled.clear();
                    card = better;
                }
                None => settled.push(item),
            }
        }
        card
    }
}

/// The cards that use every required column, and in which the last item earns its place.
pub(super) fn worthwhile(pool: &Pool, scoring: &impl Scoring, mut cards: Vec<Card>) -> Vec<Card> {
    let empty = scoring.fit(Vec::new(), &Card::default()).loss;
    let mut bar = if pool.is_complete(&[]) { empty } else { f64::INFINITY };
    let earns = |card: &Card| {
        let earns = pool.is_complete(&card.items) && card.loss < bar - 1e-6;
        bar = if earns { card.loss } else { bar };
        earns
    };
    cards.retain(earns);
    cards
}
