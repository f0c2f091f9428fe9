//! Which levels of a category, alone and in sets, are worth a condition.

use std::cmp::Reverse;

use thumbrule_rules::Test;
use thumbrule_table::Categories;

use super::offer::{CLEAR_LINK, Offering};
use super::order::order_of;
use crate::objective::Mass;
use crate::{Direction, MAX_CUTS};

/// The most levels that a set names, unless they are a run of ordered ones.
const MAX_NAMED: usize = 10;
/// A category with no more levels than this offers each of them.
const FEW_LEVELS: usize = 10;
/// What a longer category offers of single levels, and what any offers of sets.
const BEST_SINGLES: usize = 5;
const BEST_SETS: usize = 6;
/// A level of a long category is rare under this many rows. It is also rare under this share of
/// the rows, unless its link is this strong.
const RARE_ROWS: f64 = 5.0;
const RARE_SHARE: f64 = 0.005;
const STRONG_LINK: f64 = 5.0;
/// How many average rows are added to a level before its rate is ranked.
const SMOOTHING: f64 = 10.0;

/// The tests of a column whose levels have `masses`, each with the end of the order that it takes.
/// Those of `wanted` are among them if they are short, or keep the order.
pub(super) fn tests(
    labels: &Categories,
    masses: &[Mass],
    wanted: &[Test],
    Offering { training, options }: Offering<'_>,
) -> Vec<(Test, Option<Direction>)> {
    let mut seen: Vec<usize> = (0..masses.len()).filter(|&code| masses[code].total() > 0).collect();
    let name = |code: &usize| labels.levels()[*code].clone();
    if options.plain {
        seen.sort_by_key(|&code| Reverse(masses[code].total()));
        seen.truncate(MAX_CUTS);
        seen.sort_unstable();
        // `=` comes first, so it is the one kept where `!=` means the same.
        let all = [Test::Is, Test::IsNot].into_iter();
        return all
            .flat_map(|test| seen.iter().map(move |code| (test(name(code)), None)))
            .collect();
    }
    let order = order_of(labels, &seen);
    let rest: Vec<usize> = seen.iter().copied().filter(|code| !order.contains(code)).collect();
    let levels = Levels { masses, all: seen.iter().map(|&code| masses[code]).sum(), training };
    let mut sets = levels.unordered(&rest);
    for test in wanted {
        let codes = test.levels().iter().filter_map(|level| labels.code_of(level));
        let set: Vec<usize> = codes.map(|code| code as usize).collect();
        // A middle run of ordered levels, or both ends without it.
        let turns = order.windows(2).filter(|two| set.contains(&two[0]) != set.contains(&two[1]));
        let fits = (1..=MAX_NAMED).contains(&set.len()) && [0, 2].contains(&turns.count());
        sets.extend(fits.then_some(set));
    }
    // Named in their order, and else alphabetically.
    let all = [order.as_slice(), &rest].concat();
    let spelt = |set: &[usize], inside: bool| {
        let size = if inside { set.len() } else { all.len() - set.len() };
        let is_positive = 2 * size <= all.len();
        let named = all.iter().filter(|code| set.contains(code) == (inside == is_positive));
        let test = <[String; 1]>::try_from(Vec::from_iter(named.map(name)))
            .map_or_else(Test::In, |[only]| Test::Is(only));
        if is_positive { test } else { test.negated() }
    };
    let mut tests = Vec::new();
    for at in levels.boundaries(&order, options.cuts) {
        let (low, high) = order.split_at(at);
        tests.push((spelt(high, true), Some(Direction::High)));
        tests.push((spelt(low, true), Some(Direction::Low)));
    }
    for set in sets.iter().filter(|set| set.len() < all.len()) {
        for test in [spelt(set, true), spelt(set, false)] {
            if tests.iter().all(|(known, _)| *known != test) {
                tests.push((test, None));
            }
        }
    }
    tests
        .sort_by_key(|(test, _)| (test.levels().len(), !matches!(test, Test::Is(_) | Test::In(_))));
    tests
}

struct Levels<'a> {
    masses: &'a [Mass],
    all: Mass,
    training: &'a super::Training,
}

impl Levels<'_> {
    fn mass(&self, set: &[usize]) -> Mass {
        set.iter().map(|&code| self.masses[code]).sum()
    }

    fn link(&self, set: &[usize]) -> f64 {
        self.training.link(self.mass(set), self.all)
    }

    /// Up to `count` places that part `order` into runs of about equal weight.
    fn boundaries(&self, order: &[usize], count: usize) -> Vec<usize> {
        let whole = self.mass(order).total() as f64;
        let bin = |at: usize| {
            (self.mass(&order[..at]).total() as f64 / whole * (count + 1) as f64) as usize
        };
        (1..order.len()).filter(|&at| order.len() <= count + 1 || bin(at) > bin(at - 1)).collect()
    }

    /// Single levels, and those of the highest and of the lowest rates together. A rare level is
    /// never named, so it goes with the rest.
    fn unordered(&self, codes: &[usize]) -> Vec<Vec<usize>> {
        let rows = |mass: u64| self.training.rows_in(mass);
        let is_common = |&code: &usize| {
            let own = rows(self.masses[code].total());
            let stands_out = self.link(&[code]).abs() > STRONG_LINK;
            own >= RARE_ROWS && (own >= RARE_SHARE * rows(self.all.total()) || stands_out)
        };
        let is_short = codes.len() <= FEW_LEVELS;
        let mut common: Vec<usize> =
            codes.iter().copied().filter(|c| is_short || is_common(c)).collect();
        let strongest = |mut sets: Vec<Vec<usize>>, count: usize| {
            sets.sort_by(|a, b| self.link(b).abs().total_cmp(&self.link(a).abs()));
            sets.truncate(count);
            sets
        };
        let singles = common.iter().map(|&code| vec![code]).collect();
        let singles = if is_short { singles } else { strongest(singles, BEST_SINGLES) };
        // Sets of levels that differ by chance would only fit noise.
        let spread: f64 = common.iter().map(|&code| self.link(&[code]).powi(2)).sum();
        if spread <= common.len() as f64 + CLEAR_LINK * (2.0 * common.len() as f64).sqrt() {
            return singles;
        }
        let mean = self.all.events as f64 / self.all.total() as f64;
        let rate = |&code: &usize| {
            let own = self.masses[code];
            (rows(own.events) + SMOOTHING * mean) / (rows(own.total()) + SMOOTHING)
        };
        common.sort_by(|a, b| rate(a).total_cmp(&rate(b)));
        let is_whole = common.len() == codes.len();
        let longest = if is_whole { common.len() / 2 } else { common.len() }.min(MAX_NAMED);
        let ends = |size: usize| [common[..size].to_vec(), common[common.len() - size..].to_vec()];
        [singles, strongest((2..=longest).flat_map(ends).collect(), BEST_SETS)].concat()
    }
}
