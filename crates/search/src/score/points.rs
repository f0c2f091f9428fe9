//! Scores whose risk rises with the sum of their points. A checklist is one with single points.

use super::beam::Scoring;
use super::item::{Card, Item};
use super::logistic::{Bowl, Cells, Line};
use super::offers::{Pull, Sums};
use super::pool::Pool;

pub(super) struct Points<'a> {
    pub pool: &'a Pool<'a>,
    pub most: u16,
}

impl Points<'_> {
    /// The same items and points, with the line and the loss that these rows give them.
    pub fn calibrated(&self, card: Card) -> Card {
        let cells = self.cells(&card.items);
        self.card(card.items, card.points, &cells)
    }

    /// The best card of `items`, from trying every choice of points.
    pub fn fit_exactly(&self, items: Vec<Item>) -> Card {
        let (cells, most) = (self.cells(&items), usize::from(self.most));
        let card = |choice: usize| {
            let points = (0..items.len() as u32).map(|item| choice / most.pow(item) % most + 1);
            self.card(items.clone(), points.map(|points| points as u16).collect(), &cells)
        };
        (0..most.pow(items.len() as u32)).map(card).min_by(Card::rank).unwrap_or_default()
    }

    fn cells(&self, items: &[Item]) -> Cells {
        self.pool.histogram(items, &Vec::from_iter((0..items.len()).map(|item| 1 << item)))
    }

    fn card(&self, items: Vec<Item>, mut points: Vec<u16>, cells: &Cells) -> Card {
        let common = points.iter().fold(0, |common, &points| num_integer::gcd(common, points));
        points.iter_mut().for_each(|points| *points /= common);
        let Line { intercept, slope, loss } = Line::fit(cells, &points, self.pool.ridge);
        Card { loss: loss + self.pool.cost_of(&items), items, points, intercept, slope }
    }
}

impl Scoring for Points<'_> {
    fn fit(&self, items: Vec<Item>, near: &Card) -> Card {
        let cells = self.cells(&items);
        if self.most == 1 || items.len() < 2 {
            return self.card(items.clone(), vec![1; items.len()], &cells);
        }
        let known = |item: &Item| {
            let place = near.items.binary_search(item);
            place.map_or(0.0, |at| near.slope * f64::from(near.points[at]))
        };
        let start: Vec<f64> = items.iter().map(known).chain([near.intercept]).collect();
        self.card(items, Bowl::new(&cells, &start, self.pool.ridge).points(self.most), &cells)
    }

    fn polish(&self, mut card: Card) -> Card {
        let cells = self.cells(&card.items);
        loop {
            let moved = |(item, by): (usize, i16)| {
                let mut points = card.points.clone();
                points[item] = points[item].saturating_add_signed(by).clamp(1, self.most);
                (points != card.points).then(|| self.card(card.items.clone(), points, &cells))
            };
            let moves = (0..card.items.len()).flat_map(|item| [(item, -1), (item, 1)]);
            match moves.filter_map(moved).min_by(Card::rank) {
                Some(better) if better.loss < card.loss - 1e-6 => card = better,
                _ => return card,
            }
        }
    }

    /// An item's gain is that of one Newton step, with the intercept and the slope free to follow.
    /// A row's pull is its residual, whose size is on average twice the row's curvature.
    fn offers(&self, card: &Card, dropped: Option<Item>) -> Vec<Item> {
        let strength = |total: usize| {
            let safe = 1.0 / (1.0 + (card.intercept + card.slope * total as f64).exp());
            [safe, 1.0 - safe]
        };
        let pull = Pull::new(self.pool, card, strength);
        let [all_up, all_down, all_moment] = pull.all_rows();
        let (all, excess) = (all_up + all_down, all_up - all_down);
        let (mean, ridge) = (all_moment / all, self.pool.ridge);
        let [events, others] = self.pool.histogram(&card.items, &card.points);
        let spread = |total: usize| {
            let [up, down] = strength(total);
            (events[total] * up + others[total] * down) * (total as f64 - mean).powi(2)
        };
        let spread: f64 = (0..events.len()).map(spread).sum();
        let (per_all, per_spread) = (1.0 / all, 1.0 / (spread + ridge));
        // What whole points can give the new item, even after the others are rounded anew.
        let ends = card.points.iter().min().zip(card.points.iter().max());
        let (least, most) = ends.map_or((0.01, f64::MAX), |(&least, &most)| {
            let (step, limit) = (card.slope.max(0.01), f64::from(self.most));
            (0.75 * step * f64::from(most) / limit, 1.25 * step * limit / f64::from(least))
        });
        pull.offers((&card.items, dropped), |[up, down, moment]: Sums| {
            let own = up + down;
            let (gradient, lean) = (up - down - excess * own * per_all, moment - own * mean);
            let free = (own - own * own * per_all - lean * lean * per_spread).max(0.0);
            // A long step flattens the loss: the logarithmic mean of the two pulls, and not
            // their average, gives the step ln(up / down) that such rows really want.
            let (up, down) =
                if 2.0 * own < all { (up, down) } else { (all_up - up, all_down - down) };
            let even = 2.0 * ((up + 0.5) * (down + 0.5)).sqrt() / (up + down + 1.0);
            let curvature = free * (1.0 + 2.0 * even) / 6.0 + ridge;
            let step = (gradient / curvature).max(least).min(most);
            step * (gradient - curvature * step / 2.0)
        })
    }
}
