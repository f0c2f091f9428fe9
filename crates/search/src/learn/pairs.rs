//! Finds the comparisons, ratios, differences, sums and products of two columns that are worth a
//! trial.

use rayon::prelude::*;
use thumbrule_rules::{Derived, Operator};
use thumbrule_table::Monitor;

use super::screen::{EDGES, Merit, ROWS_PER_CLASS, Screen};
use super::sharpen::BEYOND_CHANCE;
use super::sketch::Sketch;
use crate::space::{Offer, Training};

/// How many are kept from each way of judging, and how many of those may share a column.
const KEPT: usize = 6;
const SHARED: usize = 2;
/// The most pairs times rows, and the most columns. Only the strongest columns are paired.
const MAX_WORK: usize = 10_000_000;
const MAX_COLUMNS: usize = 128;
/// Two columns are on one scale if their typical sizes are within this factor.
const ONE_SCALE: f32 = 3.0;

struct Source<'a> {
    name: &'a str,
    values: Vec<f32>,
    merit: Merit,
    /// The median size of the values that are not 0.
    size: f32,
    /// How many values are 0 or less.
    awkward: usize,
}

impl<'a> Source<'a> {
    fn new(offer: &'a Offer, screen: &Screen<'_>) -> Option<Self> {
        let values = screen.values(offer.numbers()?);
        let mut sizes: Vec<f32> =
            values.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect();
        sizes.sort_unstable_by(f32::total_cmp);
        let (size, awkward) =
            (*sizes.get(sizes.len() / 2)?, values.iter().filter(|&&x| x <= 0.0).count());
        Some(Self {
            name: offer.column.name(),
            merit: screen.merit_of(&values),
            values,
            size,
            awkward,
        })
    }
}

#[derive(Clone, Copy)]
struct Pairing {
    merit: Merit,
    operator: Operator,
    pair: [usize; 2],
}

/// The few derived columns that do best, and clearly better than either of their `sources`, which
/// come strongest first.
pub(super) fn promising<'a>(
    sources: impl Iterator<Item = &'a Offer>,
    rule: &Sketch,
    training: &Training,
    monitor: &dyn Monitor,
) -> Vec<Derived> {
    let rows = training.len().min(2 * ROWS_PER_CLASS);
    // Arithmetic on a yes/no column says nothing that a rule cannot say more plainly.
    let offers = sources.filter(|offer| offer.cuts.len() > 1);
    let offers: Vec<&Offer> = offers.take((2 * MAX_WORK / rows).isqrt().min(MAX_COLUMNS)).collect();
    if offers.len() < 2 {
        return Vec::new();
    }
    let screen = Screen::new(&offers, rule, training);
    let sources: Vec<Source> =
        offers.par_iter().filter_map(|offer| Source::new(offer, &screen)).collect();
    let mut pairings: Vec<[Option<Pairing>; 2]> = (0..sources.len())
        .into_par_iter()
        .flat_map_iter(|second| (0..second).map(move |first| [first, second]))
        .filter(|_| !monitor.cancelled())
        .map(|pair| best_of_pair(&screen, &sources, pair))
        .filter(|found| found.iter().any(Option::is_some))
        .collect();
    let mut kept: Vec<Derived> = Vec::new();
    for way in 0..2 {
        let merit = |found: &[Option<Pairing>; 2]| found[way].map_or(0.0, |of| of.merit[way]);
        pairings.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        // Those that share a column are mostly near-copies of each other.
        let mut uses = vec![0; sources.len()];
        let is_fresh = |Pairing { pair, .. }: &Pairing| {
            let is_fresh = pair.iter().all(|&at| uses[at] < SHARED);
            pair.iter().for_each(|&at| uses[at] += usize::from(is_fresh));
            is_fresh
        };
        for found in pairings.iter().filter_map(|found| found[way]).filter(is_fresh).take(KEPT) {
            let [left, right] = found.pair.map(|at| sources[at].name);
            let derived = Derived::of_pair(left, found.operator, right);
            kept.extend((!kept.contains(&derived)).then_some(derived));
        }
    }
    kept
}

/// For each way of judging, the best use of two columns, if it clearly beats both.
fn best_of_pair(screen: &Screen<'_>, sources: &[Source], pair: [usize; 2]) -> [Option<Pairing>; 2] {
    let by = |key: fn(&Source) -> f32| {
        let [a, b] = pair.map(|at| (key(&sources[at]), sources[at].name));
        if (a.0, b.1) > (b.0, a.1) { pair } else { [pair[1], pair[0]] }
    };
    // A difference reads best if it is positive, and a ratio over what is always positive.
    let ([large, small], ratio) = (by(|of| of.size), by(|of| of.awkward as f32));
    let forms = [
        (Operator::Versus, [large, small]),
        (Operator::Versus, [small, large]),
        (Operator::Minus, [large, small]),
        (Operator::Plus, by(|_| 0.0)),
        (Operator::Over, ratio),
        (Operator::Times, by(|_| 0.0)),
    ];
    let on_one_scale = sources[large].size <= ONE_SCALE * sources[small].size;
    let mut bar: Merit = [0, 1].map(|way| sources[large].merit[way].max(sources[small].merit[way]));
    // The best of so many pairs and cuts seldom gets this far on noise.
    let chance = 2.0 * ((sources.len().pow(2) * EDGES) as f32).ln() + 2.0;
    let (mut best, mut room) = ([None; 2], vec![0.0; sources[large].values.len()]);
    for (operator, pair) in forms.into_iter().skip(if on_one_scale { 0 } else { 4 }) {
        let merit =
            screen.merit_of_pair(operator, pair.map(|at| &sources[at].values[..]), &mut room);
        for way in 0..2 {
            // The columns alone, and then their comparison, yield only to what is clearly better.
            let is_plainer =
                |of: Pairing| of.operator == Operator::Versus && of.operator != operator;
            let margin = if best[way].is_none_or(is_plainer) { BEYOND_CHANCE as f32 } else { 0.0 };
            if merit[way] > (bar[way] + margin).max(chance) {
                (bar[way], best[way]) = (merit[way], Some(Pairing { merit, operator, pair }));
            }
        }
    }
    best
}
