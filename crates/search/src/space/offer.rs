//! The conditions that one column offers, and the rows that meet each.

use fearless_simd::{dispatch, f64x8, prelude::*};
use thumbrule_rules::{Derived, Test};
use thumbrule_table::{Categories, Column, Numbers, Values, format_number};

use super::training::{Training, bitset};
use super::{cuts, levels};
use crate::{Direction, Missing, SearchOptions};

/// A link of more standard errors than this is clear.
pub(crate) const CLEAR_LINK: f64 = 2.0;

/// One condition of an [`Offer`].
#[derive(Clone, Debug)]
pub(crate) struct Offered {
    pub test: Test,
    /// The end of the column's order that meets it, if there is an order.
    pub end: Option<Direction>,
    /// How many standard errors more events it has than the column's other rows.
    pub link: f64,
    /// Whether it runs against a link that the column clearly has.
    pub is_contrary: bool,
}

/// A column's conditions in their canonical order.
#[derive(Clone, Debug)]
pub(crate) struct Offer {
    pub column: Column,
    /// How the column is computed, if it is not the table's own.
    pub derived: Option<Derived>,
    /// Whether the search thought of the column itself.
    pub is_automatic: bool,
    pub conditions: Vec<Offered>,
    /// Ascending; empty unless the column holds numbers.
    pub cuts: Vec<f64>,
    /// The number of levels that occur; 2 for a number such as 0 or 1, and 0 for any other.
    pub levels: usize,
    /// The rows that are not blank.
    pub known: Vec<u64>,
    /// One bitset for each condition, end to end.
    bits: Vec<u64>,
}

/// What every offer of one search is made from.
#[derive(Clone, Copy)]
pub(crate) struct Offering<'a> {
    pub training: &'a Training,
    pub options: &'a SearchOptions,
}

impl Offer {
    pub fn rows_of(&self, condition: usize) -> &[u64] {
        &self.bits[condition * self.known.len()..][..self.known.len()]
    }

    /// The condition with the strongest link to the event.
    pub fn strongest(&self) -> Option<&Offered> {
        self.conditions.iter().max_by(|a, b| a.link.total_cmp(&b.link))
    }

    pub fn strength(&self) -> f64 {
        self.strongest().map_or(0.0, |condition| condition.link)
    }

    pub fn numbers(&self) -> Option<&Numbers> {
        if let Values::Number(numbers) = self.column.values() { Some(numbers) } else { None }
    }

    fn push(&mut self, test: Test, end: Option<Direction>, bits: impl IntoIterator<Item = u64>) {
        self.conditions.push(Offered { test, end, link: 0.0, is_contrary: false });
        self.bits.extend(bits);
    }
}

impl Offering<'_> {
    /// The column's quantile cuts or its levels.
    pub fn offer(self, column: Column, derived: Option<Derived>, is_automatic: bool) -> Offer {
        let (conditions, cuts, known, bits) = Default::default();
        let blank =
            Offer { column, derived, is_automatic, conditions, cuts, levels: 0, known, bits };
        self.filled(blank, &[], &[])
    }

    /// `offer` with more cuts, or more sets of levels.
    pub fn extended(self, offer: &Offer, cuts: &[f64], sets: &[Test]) -> Offer {
        let own = offer.conditions.iter().map(|condition| &condition.test);
        let sets: Vec<Test> = own.chain(sets).cloned().collect();
        let blank = Offer { conditions: Vec::new(), bits: Vec::new(), ..offer.clone() };
        self.filled(blank, cuts, &sets)
    }

    fn filled(self, mut offer: Offer, cuts: &[f64], sets: &[Test]) -> Offer {
        let (column, training) = (offer.column.clone(), self.training);
        match column.values() {
            Values::Number(numbers) => self.add_cuts(&mut offer, numbers, cuts),
            Values::Category(labels) => self.add_levels(&mut offer, labels, sets),
            Values::Date(_) | Values::Text(_) => return offer,
        }
        let compared = offer.conditions.len();
        let asks_for_blanks = self.options.missing == Missing::NotMet && !offer.is_automatic;
        if asks_for_blanks && training.count(&offer.known) < training.len() {
            let (all, known) = (bitset(training.len(), 0..training.len()), offer.known.clone());
            offer.push(Test::Missing, None, all.iter().zip(&known).map(|(all, known)| all ^ known));
            offer.push(Test::Present, None, known);
        }
        if !self.options.plain {
            let known = training.mass(&offer.known);
            for at in 0..offer.conditions.len() {
                let among = if at < compared { known } else { training.total };
                offer.conditions[at].link = training.link(training.mass(offer.rows_of(at)), among);
            }
            if !self.options.directions.contains_key(column.name()) {
                mark_contrary(&mut offer.conditions);
            }
        }
        offer
    }

    fn add_cuts(self, offer: &mut Offer, numbers: &Numbers, more: &[f64]) {
        let (Self { training, options }, name) = (self, offer.column.name());
        let mut values = numbers.gather(&training.rows);
        let (own, direction) = (options.own_cuts.get(name), options.directions.get(name).copied());
        if offer.cuts.is_empty() {
            let learn = || match offer.derived.as_ref().is_some_and(Derived::is_comparison) {
                true => vec![0.0],
                false => cuts::learn(numbers, &values, training, options.cuts),
            };
            offer.cuts = own.map_or_else(learn, Vec::clone);
        }
        offer.cuts.extend(more);
        offer.cuts.sort_by(f64::total_cmp);
        offer.cuts.dedup();
        let may_be_code = offer.cuts.len() == 1 && own.is_none() && offer.derived.is_none();
        let codes = may_be_code.then(|| two_codes(&values)).flatten();
        offer.levels = codes.map_or(0, |codes| codes.len());
        values.resize(64 * training.words(), f64::NAN);
        let at_most = |cut| dispatch!(training.level, simd => rows_at_most(simd, &values, cut));
        let known = at_most(f64::INFINITY);
        for cut in offer.cuts.clone() {
            let under = at_most(numbers.stored(cut));
            let equals = |codes: [f64; 2]| codes.map(|code| Test::Equals(format_number(code)));
            let [low, high] = codes.map_or([Test::AtMost(cut), Test::Above(cut)], equals);
            if direction != Some(Direction::Low) {
                offer.push(
                    high,
                    Some(Direction::High),
                    known.iter().zip(&under).map(|(k, u)| k ^ u),
                );
            }
            if direction != Some(Direction::High) {
                offer.push(low, Some(Direction::Low), under);
            }
        }
        offer.known = known;
    }

    fn add_levels(self, offer: &mut Offer, labels: &Categories, sets: &[Test]) {
        let rows = self.training.len();
        let mut places = vec![Vec::new(); labels.levels().len()];
        for (place, &row) in self.training.rows.iter().enumerate() {
            if let Some(level) = places.get_mut(labels.codes()[row as usize] as usize) {
                level.push(place);
            }
        }
        let mass = |places: &Vec<usize>| places.iter().map(|&at| self.training.mass_of(at)).sum();
        let masses = Vec::from_iter(places.iter().map(mass));
        let known = bitset(rows, places.iter().flatten().copied());
        for (test, end) in levels::tests(labels, &masses, sets, self) {
            let codes = test.levels().iter().filter_map(|level| labels.code_of(level));
            let named = bitset(rows, codes.flat_map(|code| &places[code as usize]).copied());
            let flip = if matches!(test, Test::IsNot(_) | Test::NotIn(_)) { u64::MAX } else { 0 };
            offer.push(test, end, named.iter().zip(&known).map(|(named, k)| named ^ (k & flip)));
        }
        offer.levels = places.iter().filter(|places| !places.is_empty()).count();
        offer.known = known;
    }
}

/// The two values of a column that stands for a choice, such as 0 and 1, 1 and 2 or -1 and 1.
fn two_codes(values: &[f64]) -> Option<[f64; 2]> {
    let ends = [f64::min, f64::max].map(|end| values.iter().copied().fold(f64::NAN, end));
    let are_codes = ends.iter().all(|end| end.fract() == 0.0) && ends[1] - ends[0] <= 2.0;
    (are_codes && values.iter().all(|value| value.is_nan() || ends.contains(value))).then_some(ends)
}

/// An end of a column is contrary if only the other end has a clear link, so a U shape has no
/// contrary end. A condition without an end answers for itself.
fn mark_contrary(conditions: &mut [Offered]) {
    let is_linked = |end| conditions.iter().any(|of| of.end == Some(end) && of.link > CLEAR_LINK);
    let (high, low) = (is_linked(Direction::High), is_linked(Direction::Low));
    for condition in conditions {
        condition.is_contrary = match condition.end {
            Some(Direction::High) => low && !high,
            Some(Direction::Low) => high && !low,
            None => condition.link < -CLEAR_LINK,
        };
    }
}

#[inline(always)]
fn rows_at_most<S: Simd>(simd: S, values: &[f64], cut: f64) -> Vec<u64> {
    let mut bits = vec![0; values.len() / 64];
    for (word, values) in bits.iter_mut().zip(values.chunks_exact(64)) {
        for (index, eight) in values.chunks_exact(8).enumerate() {
            *word |= f64x8::from_slice(simd, eight).simd_le(cut).to_bitmask() << (8 * index);
        }
    }
    bits
}
