//! What a score is made of, what each part costs the reader, and which parts may go together.

use fearless_simd::{dispatch, mask16x32, prelude::*, u16x32};
use thumbrule_rules::Rule;

use super::options::ScoreOptions;
use crate::objective::Mass;
use crate::space::{Space, Training, bitset};

/// One line of a score. Conditions go by their numbers, the lower first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Item {
    One(u32),
    Both(u32, u32),
    Either(u32, u32),
}

impl Item {
    pub fn conditions(self) -> impl Iterator<Item = u32> + Clone {
        let (first, second) = match self {
            Self::One(only) => (only, None),
            Self::Both(first, second) | Self::Either(first, second) => (first, Some(second)),
        };
        [first].into_iter().chain(second)
    }

    pub fn rule(self, space: &Space) -> Rule {
        let mut of: Vec<Rule> =
            self.conditions().map(|number| Rule::Condition(space.condition(number))).collect();
        match self {
            Self::One(_) => of.remove(0),
            Self::Both(..) => Rule::AtLeast { count: 2, of },
            Self::Either(..) => Rule::AtLeast { count: 1, of },
        }
    }
}

/// Items with their points. Its loss is in nats, with what the items cost.
#[derive(Clone, Debug, Default)]
pub(super) struct Card {
    /// Ascending.
    pub items: Vec<Item>,
    pub points: Vec<u16>,
    /// The log odds of the event are `intercept + slope × total`.
    pub intercept: f64,
    pub slope: f64,
    pub loss: f64,
}

impl Card {
    /// Orders cards from the best; the names of their items break ties.
    pub fn rank(&self, other: &Self) -> std::cmp::Ordering {
        self.loss.total_cmp(&other.loss).then_with(|| self.items.cmp(&other.items))
    }
}

/// The conditions that items are made of.
pub(super) struct Pool<'a> {
    pub space: &'a Space,
    /// How many independent rows one unit of weight is worth. Scaling all weights changes nothing.
    pub worth: f64,
    /// The precision of the normal prior on an item's log odds.
    pub ridge: f64,
    /// What each condition must gain to be used: nothing, unless it runs against the link that it
    /// has with the event alone.
    pub costs: Vec<f64>,
    /// What an item must gain by its second condition.
    pub pair_cost: f64,
    /// The conditions that are offered, ascending.
    pub offered: Vec<u32>,
    /// Their splits, ascending, and the place of each condition's among them.
    pub splits: Vec<u32>,
    pub split_places: Vec<u32>,
    options: ScoreOptions,
}

impl<'a> Pool<'a> {
    pub fn new(space: &'a Space, options: &ScoreOptions) -> Self {
        /// Wider tables offer only the conditions that do best alone.
        const MOST_OFFERED: usize = 1500;
        const RIDGE: f64 = 3.0;
        let training = &space.training;
        let squares = (0..training.len()).map(|at| u128::from(training.weight(at)).pow(2));
        let worth = training.total.total() as f64 / squares.sum::<u128>().max(1) as f64;
        let link = |at: usize| {
            let [unmet, met, ..] = space.cells(&[space.conditions[at].side]);
            link(met, met + unmet, worth)
        };
        let links: Vec<f64> = (0..space.conditions.len()).map(link).collect();
        let mut offered: Vec<u32> = (0..links.len() as u32).collect();
        let is_required = |number: u32| {
            space.constraints.required.contains(&space.conditions[number as usize].column)
        };
        let strength = |&at: &u32| if is_required(at) { f64::MAX } else { links[at as usize] };
        offered.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        offered.truncate(MOST_OFFERED);
        offered.sort_unstable();
        // A gain is clear when it is beyond the luck of many tries, and not slight beside the
        // whole loss, as in a long table it may be.
        let tries = (links.len().max(1) as f64).ln();
        let whole = entropy(training.total) * worth;
        let pair_cost = options.penalty * (0.5 * tries + 0.002 * whole);
        let costs = links.iter().map(|&link| if link > 0.0 { 0.0 } else { pair_cost }).collect();
        let split = |&number: &u32| space.conditions[number as usize].side / 2;
        let mut splits: Vec<u32> = offered.iter().map(split).collect();
        splits.sort_unstable();
        splits.dedup();
        let place = |number| splits.partition_point(|&other| other < split(number)) as u32;
        let split_places = offered.iter().map(place).collect();
        let ridge = (RIDGE * options.penalty).max(1e-3);
        Self {
            space,
            worth,
            ridge,
            costs,
            pair_cost,
            offered,
            splits,
            split_places,
            options: *options,
        }
    }

    pub fn training(&self) -> &'a Training {
        &self.space.training
    }

    pub fn cost(&self, item: Item) -> f64 {
        let own: f64 = item.conditions().map(|number| self.costs[number as usize]).sum();
        own + if matches!(item, Item::One(_)) { 0.0 } else { self.pair_cost }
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
        own.0 != own.1
            && !is_padded()
            && columns.len() <= self.options.max_conditions
            && self.space.constraints.affords(&columns)
            && items.iter().all(|&other| splits(other) != own)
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
        [0..training.events, training.events..training.len()].map(|class| {
            let mut sums = vec![0; usize::from(values.iter().sum::<u16>()) + 1];
            match &training.weights {
                None => totals[class].iter().for_each(|&total| sums[usize::from(total)] += 1),
                Some(weights) => class.for_each(|at| sums[usize::from(totals[at])] += weights[at]),
            }
            sums.into_iter().map(|sum| sum as i64 as f64 * self.worth).collect()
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

/// How many standard errors more events the `met` rows hold than their share of `all`.
fn link(met: Mass, all: Mass, worth: f64) -> f64 {
    let rows = all.total() as f64;
    let (rate, share) = (all.events as f64 / rows, met.total() as f64 / rows);
    let excess = i128::from(met.events) * i128::from(all.others)
        - i128::from(met.others) * i128::from(all.events);
    let variance = rows / worth * rate * (1.0 - rate) * share * (1.0 - share);
    if variance > 0.0 { excess as f64 / rows / variance.sqrt() } else { 0.0 }
}

/// The loss of giving every row the same risk, for each unit of weight, times the weight.
fn entropy(all: Mass) -> f64 {
    let part = |own: u64| own as f64 * (all.total() as f64 / own.max(1) as f64).ln();
    part(all.events) + part(all.others)
}
