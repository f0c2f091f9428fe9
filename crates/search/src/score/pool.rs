//! The conditions that items are made of, which items may go together, and the rows that meet them.

use fearless_simd::{dispatch, mask16x32, prelude::*, u16x32};

use super::costs::Costs;
use super::item::Item;
use super::options::ScoreOptions;
use crate::space::{Space, Training, bitset};

#[derive(Clone)]
pub(super) struct Pool<'a> {
    pub space: &'a Space,
    /// How many independent rows one unit of weight is worth, in an event and in another row.
    /// Scaling all weights changes nothing.
    pub worth: [f64; 2],
    /// The precision of the normal prior on an item's log odds.
    pub ridge: f64,
    costs: Costs,
    /// The conditions that are offered, ascending.
    pub offered: Vec<u32>,
    /// Their splits, ascending, and the place of each condition's among them.
    pub splits: Vec<u32>,
    pub split_places: Vec<u32>,
    options: ScoreOptions,
}

impl<'a> Pool<'a> {
    pub fn new(space: &'a Space, options: &ScoreOptions, rules_out: bool) -> Self {
        /// Wider tables offer only the conditions that do best alone.
        const MOST_OFFERED: usize = 1500;
        const RIDGE: f64 = 3.0;
        let training = &space.training;
        let squares = (0..training.len()).map(|at| u128::from(training.weight(at)).pow(2));
        let worth = training.total.total() as f64 / squares.sum::<u128>().max(1) as f64;
        let costs = Costs::new(space, worth, options, rules_out);
        let mut offered: Vec<u32> = (0..costs.links.len() as u32).collect();
        let is_required = |number: u32| {
            space.constraints.required.contains(&space.conditions[number as usize].column)
        };
        let strength =
            |&at: &u32| if is_required(at) { f64::MAX } else { costs.links[at as usize] };
        offered.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        offered.truncate(MOST_OFFERED);
        offered.sort_unstable();
        let split = |&number: &u32| space.conditions[number as usize].side / 2;
        let mut splits: Vec<u32> = offered.iter().map(split).collect();
        splits.sort_unstable();
        splits.dedup();
        let place = |number| splits.partition_point(|&other| other < split(number)) as u32;
        let split_places = offered.iter().map(place).collect();
        let ridge = (RIDGE * options.penalty).max(1e-3);
        Self {
            space,
            worth: [worth; 2],
            ridge,
            costs,
            offered,
            splits,
            split_places,
            options: *options,
        }
    }

    /// The same with the events weighing `ratio` times all other rows, unless they nearly do.
    pub fn tilted(&self, ratio: f64) -> Option<Self> {
        let all = self.training().total;
        let [events, others] = [all.events, all.others].map(|units| units as f64 * self.worth[0]);
        let tilt = ratio * others / events;
        let worth = self.worth[0] * (tilt * events + others) / (tilt * tilt * events + others);
        (tilt > 1.5).then(|| Self { worth: [tilt * worth, worth], ..self.clone() })
    }

    pub fn training(&self) -> &'a Training {
        &self.space.training
    }

    pub fn cost(&self, item: Item) -> f64 {
        let own: f64 =
            item.conditions().map(|number| self.costs.of_conditions[number as usize]).sum();
        own + if matches!(item, Item::One(_)) { 0.0 } else { self.costs.of_pair }
    }

    pub fn cost_of(&self, items: &[Item]) -> f64 {
        items.iter().map(|&item| self.cost(item)).sum()
    }

    pub fn side(&self, condition: u32) -> u32 {
        self.space.conditions[condition as usize].side
    }

    pub fn column(&self, condition: u32) -> u32 {
        self.space.conditions[condition as usize].column
    }

    pub fn has_room_for_pair(&self, items: &[Item]) -> bool {
        self.options.pairs && conditions(items).count() + 2 <= self.options.max_conditions
    }

    /// Whether `item` may join `items`. No two items part the rows by the same splits.
    pub fn fits(&self, items: &[Item], item: Item) -> bool {
        let splits = |item: Item| {
            let mut own = item.conditions().map(|number| self.side(number) / 2);
            let (first, second) = (own.next(), own.next());
            (first.min(second), first.max(second))
        };
        let (own, all) = (splits(item), conditions(items).chain(item.conditions()));
        let columns: Vec<u32> = all.clone().map(|number| self.column(number)).collect();
        // Where one half of a pair implies the other, the pair says no more than a half does.
        let implies = |a: u32, b: u32| {
            let [a, b] = [a, b].map(|half| self.space.rows_of(self.side(half)));
            a.zip(b).all(|(a, b)| a & !b == 0)
        };
        // Nor may it be another way to write one condition, as `x = 0 or x = 1` is.
        let is_single = |column: u32| {
            let (all, rows) = (&self.space.conditions, self.rows_of(item));
            let own = all[all.partition_point(|of| of.column < column)..].iter();
            let mut own = own.take_while(|of| of.column == column);
            own.any(|of| self.space.rows_of(of.side).eq(rows.iter().copied()))
        };
        let is_padded = || match item {
            Item::Both(a, b) | Item::Either(a, b) => {
                implies(a, b)
                    || implies(b, a)
                    || self.column(a) == self.column(b) && is_single(self.column(a))
            }
            Item::One(_) => false,
        };
        // A pair can spell another item of its column anew, and so get round the limit on points.
        let repeats = |&other: &Item| {
            let is_shared = |a: u32| other.conditions().any(|b| self.column(a) == self.column(b));
            !matches!((item, other), (Item::One(_), Item::One(_)))
                && item.conditions().any(is_shared)
                && [0, self.training().len()]
                    .contains(&self.training().distance(&self.rows_of(item), &self.rows_of(other)))
        };
        own.0 != own.1
            && !is_padded()
            && columns.len() <= self.options.max_conditions
            && self.space.constraints.affords(&columns)
            && items.iter().all(|&other| splits(other) != own)
            && !items.iter().any(repeats)
            && (!self.space.omits_rows() || self.covers_enough(all))
    }

    /// Whether `item` may be the next of `items`. The required columns come first.
    pub fn allows(&self, items: &[Item], item: Item) -> bool {
        let required = self.space.constraints.required.len().min(items.len() + 1);
        self.required_among(conditions(items).chain(item.conditions())) >= required
            && self.fits(items, item)
    }

    /// Whether `items` use every required column.
    pub fn is_complete(&self, items: &[Item]) -> bool {
        self.required_among(conditions(items)) == self.space.constraints.required.len()
    }

    fn required_among(&self, conditions: impl Iterator<Item = u32> + Clone) -> usize {
        let is_used = |&&column: &&u32| conditions.clone().any(|of| self.column(of) == column);
        self.space.constraints.required.iter().filter(is_used).count()
    }

    fn covers_enough(&self, conditions: impl Iterator<Item = u32>) -> bool {
        let mut known = bitset(self.training().len(), 0..self.training().len());
        for number in conditions {
            let scope = self.space.scope(self.space.split_of(self.side(number)).scope);
            known.iter_mut().zip(scope).for_each(|(known, scope)| *known &= scope);
        }
        self.space.covers_enough(self.training().mass(&known))
    }

    pub fn rows_of(&self, item: Item) -> Vec<u64> {
        let rows = |number: u32| self.space.rows_of(self.side(number));
        match item {
            Item::One(only) => rows(only).collect(),
            Item::Both(a, b) => rows(a).zip(rows(b)).map(|(a, b)| a & b).collect(),
            Item::Either(a, b) => rows(a).zip(rows(b)).map(|(a, b)| a | b).collect(),
        }
    }

    /// For each row, the sum of the `values` of the items that it meets.
    pub fn totals(&self, items: &[Item], values: &[u16]) -> Vec<u16> {
        let mut totals = vec![0; 64 * self.training().words()];
        for (&item, &value) in items.iter().zip(values) {
            let rows = self.rows_of(item);
            dispatch!(self.training().level, simd => add_where(simd, &mut totals, &rows, value));
        }
        totals.truncate(self.training().len());
        totals
    }

    /// The events and the others at each sum of `values`, counted in independent rows.
    pub fn histogram(&self, items: &[Item], values: &[u16]) -> [Vec<f64>; 2] {
        let (training, totals) = (self.training(), self.totals(items, values));
        let classes = [0..training.events, training.events..training.len()];
        std::array::from_fn(|side| {
            let class = classes[side].clone();
            let mut sums = vec![0; usize::from(values.iter().sum::<u16>()) + 1];
            match &training.weights {
                None => totals[class].iter().for_each(|&total| sums[usize::from(total)] += 1),
                Some(weights) => class.for_each(|at| sums[usize::from(totals[at])] += weights[at]),
            }
            sums.into_iter().map(|sum| sum as i64 as f64 * self.worth[side]).collect()
        })
    }
}

fn conditions(items: &[Item]) -> impl Iterator<Item = u32> + Clone {
    items.iter().flat_map(|item| item.conditions())
}

#[inline(always)]
fn add_where<S: Simd>(simd: S, totals: &mut [u16], rows: &[u64], value: u16) {
    for (totals, &word) in totals.chunks_exact_mut(64).zip(rows) {
        for (totals, half) in totals.chunks_exact_mut(32).zip([word & 0xffff_ffff, word >> 32]) {
            let before = u16x32::from_slice(simd, totals);
            mask16x32::from_bitmask(simd, half).select(before + value, before).store_slice(totals);
        }
    }
}
