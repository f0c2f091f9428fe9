//! Scores against an enumerator of every set of items and every choice of points.

use rand::prelude::*;
use thumbrule_rules::{Predicate, Rule};
use thumbrule_search::{Form, InstructionSet, Missing, ScoreOptions, Scorecard};
use thumbrule_table::Silent;

use crate::cases::Case;

/// The method as docs/score.md states it, row by row.
struct Naive<'a> {
    case: &'a Case,
    /// Scaled to the number of equal rows that would tell as much.
    weights: Vec<f64>,
    /// What a second condition, or one that runs against its column, must gain.
    clear_gain: f64,
}

impl<'a> Naive<'a> {
    fn new(case: &'a Case) -> Self {
        let raw = case.weights.clone().unwrap_or(vec![1.0; case.events.len()]);
        let worth = raw.iter().sum::<f64>() / raw.iter().map(|of| of * of).sum::<f64>();
        let weights = raw.iter().map(|weight| weight * worth).collect();
        let naive = Self { case, weights, clear_gain: 0.0 };
        let tries = (case.search().conditions() as f64).ln();
        Self { clear_gain: 0.5 * tries + 0.002 * naive.loss(&[]), ..naive }
    }

    fn holds(&self, rule: &Rule) -> Vec<bool> {
        Predicate::from(rule.clone()).apply(&self.case.table).unwrap().yes()
    }

    fn cost(&self, item: &Rule) -> f64 {
        let is_against = |rule: Rule| {
            let mut cells = [[0.0; 2]; 2];
            for (row, met) in self.holds(&rule).into_iter().enumerate() {
                cells[usize::from(met)][usize::from(self.case.events[row])] += self.weights[row];
            }
            cells[1][1] * cells[0][0] <= cells[1][0] * cells[0][1] + 1e-9
        };
        let against =
            item.conditions().into_iter().filter(|&of| is_against(Rule::Condition(of.clone())));
        (against.count() + item.size() - 1) as f64 * self.clear_gain
    }

    /// The least penalised loss of a rising line, by nested golden sections.
    fn loss(&self, items: &[(u32, &Vec<bool>)]) -> f64 {
        let mut cells = vec![[0.0; 2]; 1 + items.iter().map(|item| item.0 as usize).sum::<usize>()];
        for (row, weight) in self.weights.iter().enumerate() {
            let total: u32 = items.iter().map(|(points, met)| points * u32::from(met[row])).sum();
            cells[total as usize][usize::from(self.case.events[row])] += weight;
        }
        let squares: f64 = items.iter().map(|item| f64::from(item.0).powi(2)).sum();
        let at = |intercept: f64, slope: f64| {
            let cell = |(total, [others, events]): (usize, &[f64; 2])| {
                let odds = intercept + slope * total as f64;
                (others + events) * odds.exp().ln_1p() - events * odds
            };
            cells.iter().enumerate().map(cell).sum::<f64>() + 1.5 * squares * slope * slope
        };
        least(0.0, 4.0, |slope| least(-12.0, 8.0, |intercept| at(intercept, slope)))
    }

    fn of_card(&self, card: &Scorecard) -> f64 {
        let met = Vec::from_iter(card.items.iter().map(|item| self.holds(&item.1)));
        let items = Vec::from_iter(card.items.iter().map(|item| item.0).zip(&met));
        self.loss(&items) + card.items.iter().map(|item| self.cost(&item.1)).sum::<f64>()
    }

    /// The least loss of each size.
    fn best(&self, options: &ScoreOptions) -> Vec<f64> {
        let singles =
            Vec::from_iter(self.case.search().condition_list().into_iter().map(Rule::Condition));
        let mut rules = singles.clone();
        for (at, first) in singles.iter().enumerate().filter(|_| options.pairs) {
            for (second, count) in singles[..at].iter().flat_map(|of| [(of, 1), (of, 2)]) {
                rules.push(Rule::AtLeast { count, of: vec![first.clone(), second.clone()] });
            }
        }
        let items = Vec::from_iter(rules.iter().map(|of| (self.holds(of), self.cost(of))));
        let mut cards: Vec<Vec<(u32, usize)>> = vec![Vec::new()];
        let grow = |card: &Vec<(u32, usize)>| {
            // The same rows twice, or beside their opposite, would get round the limit on points.
            let differs = |&at: &usize| {
                let alike = |other: usize| {
                    items[other].0.iter().zip(&items[at].0).filter(|(a, b)| a == b).count()
                };
                card.iter().all(|&(_, other)| alike(other) % self.weights.len() != 0)
            };
            let free = (card.last().map_or(0, |last| last.1 + 1)..items.len()).filter(differs);
            let next =
                free.flat_map(|at| (1..=options.max_points as u32).map(move |points| (points, at)));
            Vec::from_iter(next.map(|item| [&card[..], &[item]].concat()))
        };
        let loss = |card: &Vec<(u32, usize)>| {
            self.loss(&Vec::from_iter(card.iter().map(|&(points, at)| (points, &items[at].0))))
                + card.iter().map(|&(_, at)| items[at].1).sum::<f64>()
        };
        let of_size = |_| {
            cards = cards.iter().flat_map(grow).collect();
            cards.iter().map(loss).fold(f64::INFINITY, f64::min)
        };
        (0..options.items).map(of_size).collect()
    }
}

fn least(mut low: f64, mut high: f64, of: impl Fn(f64) -> f64) -> f64 {
    let share = (5_f64.sqrt() - 1.0) / 2.0;
    let (mut a, mut b) = (high - share * (high - low), low + share * (high - low));
    let (mut at_a, mut at_b) = (of(a), of(b));
    for _ in 0..24 {
        if at_a < at_b {
            (high, b, at_b) = (b, a, at_a);
            a = high - share * (high - low);
            at_a = of(a);
        } else {
            (low, a, at_a) = (a, b, at_b);
            b = low + share * (high - low);
            at_b = of(b);
        }
    }
    at_a.min(at_b)
}

/// A case with no limits on its columns, and no row of weight 0.
fn free_case(seed: u64, rows: usize, columns: usize, cuts: usize) -> Case {
    let mut case = Case::new(seed, rows, columns, cuts);
    let options = &mut case.options;
    (options.required, options.budget, options.missing) = (Vec::new(), None, Missing::NotMet);
    case.weights.iter_mut().flatten().for_each(|weight| *weight += 0.25);
    case
}

#[test]
fn tiny_tables_give_what_trying_everything_gives() {
    let (mut sizes, mut beam_equals) = (0, 0);
    for seed in 0..60 {
        let (pairs, max_points) = (seed % 3 == 0, if seed % 4 == 0 { 1 } else { 2 });
        let case = free_case(seed, 120, if pairs { 2 } else { 4 }, 1);
        let options = ScoreOptions {
            items: if pairs { 2 } else { 3 },
            max_points,
            pairs,
            ..Default::default()
        };
        let (search, naive) = (case.search(), Naive::new(&case));
        if !(1..=if pairs { 6 } else { 10 }).contains(&search.conditions()) {
            continue;
        }
        let (exact, beam) =
            (search.scores(&options, 1e9, &Silent), search.scores(&options, 0.0, &Silent));
        assert!(exact.proven && !beam.proven);
        let mut bar = naive.loss(&[]);
        for (size, best) in (1..).zip(naive.best(&options)) {
            let [exact, beam] =
                [&exact, &beam].map(|of| of.cards.iter().find(|card| card.items.len() == size));
            for card in exact.iter().chain(&beam) {
                assert!((card.loss - naive.of_card(card)).abs() < 1e-3, "seed {seed}: {card:?}");
                assert!(card.loss > best - 1e-3, "seed {seed}: {card:?} beats {best}");
            }
            if best < bar - 1e-3 {
                assert!(
                    exact.is_some_and(|card| card.loss < best + 1e-3),
                    "seed {seed}: {exact:?} is not {best}"
                );
                beam_equals += usize::from(beam.is_some_and(|card| card.loss < best + 1e-3));
                (bar, sizes) = (best, sizes + 1);
            }
        }
    }
    assert!(sizes >= 30 && beam_equals * 10 >= sizes * 9, "{beam_equals} of {sizes}");
}

#[test]
fn scores_keep_their_limits_and_depend_on_no_order_or_instruction_set() {
    for seed in 0..60 {
        let mut case = Case::new(seed, 700, 8, 5).steered();
        let form = [Form::Points, Form::Checklist, Form::Any][seed as usize % 3];
        let options = ScoreOptions { form, items: 5, max_conditions: 6, ..Default::default() };
        let found = case.search().scores(&options, 0.0, &Silent);
        for card in &found.cards {
            let of = Vec::from_iter(card.items.iter().map(|item| item.1.clone()));
            let (whole, limits) = (Rule::AtLeast { count: 1, of }, &case.options);
            let cost: f64 =
                whole.columns().into_iter().filter_map(|name| limits.costs.get(name)).sum();
            assert!(whole.size() <= 6 && limits.budget.is_none_or(|budget| cost <= budget));
            assert!(limits.required.iter().all(|name| whole.columns().contains(&name.as_str())));
            let most = if form == Form::Points { 3 } else { 1 };
            assert!(card.items.iter().all(|item| (1..=most).contains(&item.0)));
        }
        let mut order = Vec::from_iter(0..700_u32);
        order.shuffle(&mut case.random);
        let columns = case.table.columns().iter().rev().map(|column| column.take(&order));
        case.table = thumbrule_table::Table::new(columns.collect()).unwrap();
        case.events = order.iter().map(|&row| case.events[row as usize]).collect();
        case.weights =
            case.weights.map(|of| order.iter().map(|&row| 4.0 * of[row as usize]).collect());
        for set in InstructionSet::available() {
            assert_eq!(
                case.search().using(set).scores(&options, 0.0, &Silent),
                found,
                "seed {seed}"
            );
        }
    }
}
