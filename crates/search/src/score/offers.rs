//! Finds the few items that promise most beside those of a card, without fitting any.

use fearless_simd::dispatch;

use super::item::{Card, Item};
use super::planes::Planes;
use super::pool::Pool;

/// How many single conditions and pairs are offered, and how many singles a pair may start from.
const SINGLES: usize = 4;
const PAIRS: usize = 3;
const ANCHORS: usize = 1;

/// Over some rows: how hard the events pull their risk up, how hard the others pull it down, and
/// both pulls times the rows' totals.
pub(super) type Sums = [f64; 3];
type Units = [u64; 3];

/// What each row asks of a card.
#[derive(Clone)]
pub(super) struct Pull<'a> {
    pool: &'a Pool<'a>,
    planes: [Planes; 3],
}

impl<'a> Pull<'a> {
    /// `strength` gives the pull of an event, and of another row, that has some total.
    pub fn new(pool: &'a Pool<'a>, card: &Card, strength: impl Fn(usize) -> [f64; 2]) -> Self {
        let (training, totals) = (pool.training(), pool.totals(&card.items, &card.points));
        let (events, rows) = (training.events, training.len());
        let most = usize::from(card.points.iter().sum::<u16>());
        let strengths: Vec<[f32; 2]> = (0..=most)
            .map(strength)
            .map(|of| [0, 1].map(|at| (of[at] * pool.worth[at]) as f32))
            .collect();
        let mut values = Vec::with_capacity(rows);
        values.extend(totals[..events].iter().map(|&total| strengths[usize::from(total)][0]));
        values.extend(totals[events..].iter().map(|&total| strengths[usize::from(total)][1]));
        if let Some(weights) = &training.weights {
            values.iter_mut().zip(weights).for_each(|(value, &of)| *value *= of as i64 as f32);
        }
        let moments: Vec<f32> = values.iter().zip(totals).map(|(v, t)| v * f32::from(t)).collect();
        let planes = [(0..events, &values), (events..rows, &values), (0..rows, &moments)];
        let planes =
            planes.map(|(places, of)| Planes::new(training.level, places.clone(), &of[places]));
        Self { pool, planes }
    }

    fn units_of(&self, sets: impl Iterator<Item = &'a [u64]>) -> Vec<Units> {
        let ([events, others, moments], mut all) = (&self.planes, Vec::new());
        dispatch!(self.pool.training().level, simd => for rows in sets {
            all.push([events.units(simd, rows), others.units(simd, rows), moments.units(simd, rows)]);
        });
        all
    }

    /// The sums of each offered condition.
    fn by_condition(&self) -> Vec<Units> {
        let Pool { space, splits, offered, .. } = self.pool;
        let inside = self.units_of(splits.iter().map(|&split| space.bits_of(split)));
        let scopes = self.units_of(space.scopes());
        let own = |(&number, &place): (&u32, &u32)| {
            let (side, inside) = (self.pool.side(number), inside[place as usize]);
            let scope = scopes[space.split_of(side).scope as usize];
            if side % 2 == 0 { inside } else { std::array::from_fn(|at| scope[at] - inside[at]) }
        };
        offered.iter().zip(&self.pool.split_places).map(own).collect()
    }

    #[inline(always)]
    fn sums(&self, units: Units) -> Sums {
        std::array::from_fn(|at| self.planes[at].value(units[at]))
    }

    pub fn all_rows(&self) -> Sums {
        self.sums(self.units_of(self.pool.space.scopes().take(1))[0])
    }

    /// The best few items to add to `items` by their `gain`, other than `dropped`.
    ///
    /// Pairs are looked for around anchors: the conditions of the dropped item, the best single
    /// conditions, and then the partner that did best with those.
    pub fn offers(
        &self,
        (items, dropped): (&[Item], Option<Item>),
        gain: impl Fn(Sums) -> f64,
    ) -> Vec<Item> {
        let (pool, alone) = (self.pool, self.by_condition());
        let mut singles = Shortlist::new(pool, items, dropped, SINGLES);
        for (&number, &units) in pool.offered.iter().zip(&alone) {
            singles.offer(Item::One(number), gain(self.sums(units)));
        }
        let mut pairs = Shortlist::new(pool, items, dropped, PAIRS);
        let mut tried = Vec::new();
        let mut try_beside = |anchor: u32, pairs: &mut Shortlist| {
            let Ok(place) = pool.offered.binary_search(&anchor) else { return };
            if tried.contains(&anchor) {
                return;
            }
            tried.push(anchor);
            let rows = pool.rows_of(Item::One(anchor));
            let planes = self.planes.each_ref().map(|planes| planes.within(&rows));
            let shared = Self { pool, planes }.by_condition();
            for ((&other, own), both) in pool.offered.iter().zip(&alone).zip(shared) {
                let (low, high) = (anchor.min(other), anchor.max(other));
                let either = std::array::from_fn(|at| alone[place][at] + own[at] - both[at]);
                // A pair that is one of its conditions would only crowd the list.
                if both != *own && both != alone[place] {
                    pairs.offer(Item::Both(low, high), gain(self.sums(both)));
                    pairs.offer(Item::Either(low, high), gain(self.sums(either)));
                }
            }
        };
        if pool.has_room_for_pair(items) {
            let best = singles.items().take(ANCHORS);
            for anchor in dropped.into_iter().chain(best).flat_map(Item::conditions) {
                try_beside(anchor, &mut pairs);
            }
            let leader = pairs.items().next();
            leader.into_iter().flat_map(Item::conditions).for_each(|of| try_beside(of, &mut pairs));
        }
        singles.items().chain(pairs.items()).collect()
    }
}

/// The most promising items, one for each set of columns.
struct Shortlist<'a> {
    pool: &'a Pool<'a>,
    beside: &'a [Item],
    dropped: Option<Item>,
    length: usize,
    best: Vec<(f64, Item)>,
    /// What a newcomer must beat.
    bar: f64,
}

impl<'a> Shortlist<'a> {
    fn new(pool: &'a Pool, beside: &'a [Item], dropped: Option<Item>, length: usize) -> Self {
        Self { pool, beside, dropped, length, best: Vec::new(), bar: f64::NEG_INFINITY }
    }

    #[inline(always)]
    fn offer(&mut self, item: Item, gain: f64) {
        if gain > self.bar {
            self.consider(item, gain - self.pool.cost(item));
        }
    }

    fn consider(&mut self, item: Item, gain: f64) {
        let columns = |item: Item| item.conditions().map(|number| self.pool.column(number));
        let rival = self.best.iter().position(|&(_, other)| columns(other).eq(columns(item)));
        let bar = rival.map_or(self.bar, |at| self.best[at].0);
        if gain > bar && Some(item) != self.dropped && self.pool.allows(self.beside, item) {
            rival.map(|at| self.best.remove(at));
            self.best.insert(self.best.partition_point(|other| other.0 >= gain), (gain, item));
            self.best.truncate(self.length);
            self.bar = self.best.get(self.length - 1).map_or(self.bar, |last| last.0);
        }
    }

    fn items(&self) -> impl Iterator<Item = Item> {
        self.best.iter().map(|&(_, item)| item)
    }
}
