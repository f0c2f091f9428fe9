//! The whole list of each size equals the oracle's, by both routes and on every instruction set.

use rand::prelude::*;
use rayon::prelude::*;
use thumbrule_rules::{Condition, Metric, Test};
use thumbrule_search::{Direction, Found, InstructionSet, Missing, Plan, Route, Search, SizeRules};
use thumbrule_table::{Column, Kind, Silent, Table};

use crate::cases::Case;
use crate::oracle::{Best, best_rules, truth_table};

/// Set `ORACLE_ROUNDS` to test that many times as many tables.
fn for_seeds(count: u64, check: impl Fn(u64) + Sync + Send) {
    let rounds = std::env::var("ORACLE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    (0..count * rounds).into_par_iter().for_each(check);
}

/// A start with single conditions alone, so that a warm bar cannot hide a fault in the proof.
pub fn cold(search: &Search) -> Found {
    let mut found = search.run(Plan::QUICK, None, &Silent);
    for list in &mut found.sizes[1..] {
        *list = SizeRules { size: list.size, proven: false, rules: Vec::new() };
    }
    found
}

fn check(case: &Case, seed: u64) {
    let search = case.search();
    let (conditions, sizes) = (search.condition_list(), case.options.max_conditions);
    let expected: Vec<_> = (1..=sizes).map(|size| best_rules(case, &search, size)).collect();
    let warm = search.run(Plan::EXACT, None, &Silent);
    for (list, expected) in warm.sizes.iter().zip(&expected) {
        assert_same(list, expected, &conditions, &format!("seed {seed}, {:?}", case.options));
    }
    let cold = cold(&search);
    let sets = InstructionSet::available();
    let mut trials = Vec::from_iter(sets.iter().map(|&set| (set, Route::Bounds)));
    // Without a bar, the search by parts judges every subset many times over.
    let has_bar = expected[sizes - 1].len() == case.options.top;
    let is_small = conditions.len().pow(sizes as u32) * case.events.len() < 40_000_000;
    if conditions.len() <= 12 || has_bar && is_small {
        trials.push((sets[seed as usize % sets.len()], Route::Parts));
    }
    for (set, route) in trials {
        let found = search.clone().using(set).taking(route).run(Plan::EXACT, Some(&cold), &Silent);
        assert_eq!(found, warm, "seed {seed} by {route:?} on {}", set.name);
    }
}

fn assert_same(list: &SizeRules, expected: &[Best], conditions: &[Condition], context: &str) {
    assert!(list.proven);
    assert_eq!(list.rules.len(), expected.len(), "size {}, {context}", list.size);
    for (found, best) in list.rules.iter().zip(expected) {
        let variable = |used: &Condition| {
            let variable = best.conditions.iter().position(|&c| conditions[c] == *used);
            variable.unwrap_or_else(|| panic!("{} is not {best:?}: {context}", found.rule))
        };
        let variables: Vec<usize> = found.rule.conditions().into_iter().map(variable).collect();
        let holds =
            |cell: u16| found.rule.answer(&mut variables.iter().map(|v| cell >> v & 1 == 1));
        let table = truth_table(list.size, holds);
        assert!(best.formulas.contains(&(table, found.counts)), "{found:?}, {best:?}: {context}");
    }
}

#[test]
fn f1_on_awkward_tables() {
    for_seeds(40, |seed| {
        check(&Case::new(seed, 4 + seed as usize % 40 * 3, 7, 2).within(22), seed)
    });
}

#[test]
fn every_metric_floor_weight_and_constraint() {
    for_seeds(200, |seed| check(&Case::new(seed, 60, 6, 2).steered().within(18), seed));
}

#[test]
fn row_counts_around_words_vectors_and_lane_widths() {
    let counts = [63, 64, 65, 511, 512, 513, 1025, 10_922, 16_383, 16_384, 32_767, 32_768, 65_537];
    for_seeds(counts.len() as u64 * 2, |seed| {
        let mut case = Case::new(seed, counts[seed as usize / 2 % counts.len()], 5, 1);
        case.options.plain = true;
        case = case.within(12);
        case.options.metric = crate::cases::METRICS[seed as usize % 2 * 2];
        check(&case, seed);
    });
}

#[test]
fn three_conditions_over_several_blocks() {
    for_seeds(8, |seed| {
        let mut case = Case::new(seed, 80, 16, 17).steered().within(75);
        case.options.max_conditions = 3;
        check(&case, seed);
    });
}

#[test]
fn four_conditions_over_several_blocks() {
    for_seeds(4, |seed| {
        // One direction to a column gives the most splits for the conditions.
        let mut case = Case::new(seed, 50, 24, 6);
        for column in case.table.columns().iter().filter(|column| column.kind() == Kind::Number) {
            case.options.directions.insert(column.name().to_owned(), Direction::High);
        }
        check(&case.within(44), seed);
    });
}

#[test]
fn rare_conditions() {
    for_seeds(10, |seed| {
        let mut case = Case::new(seed, 300, 1, 1);
        let mut column = |index: usize| {
            let cell = |&event| f64::from(case.random.random_bool(if event { 0.03 } else { 0.01 }));
            Column::number(format!("x{index}"), case.events.iter().map(cell).collect::<Vec<_>>())
        };
        case.table = Table::new((0..7).map(&mut column).collect()).unwrap();
        check(&case.steered(), seed);
    });
}

#[test]
fn sets_sharp_cuts_and_derived_columns() {
    for_seeds(6, |seed| {
        let mut case = Case::new(3 * seed, 400, 1, 2);
        let mut draw =
            |most: u32| Vec::from_iter((0..400).map(|_| case.random.random_range(1..most)));
        let [a, b, kind, noise] = [100, 100, 6, 20].map(&mut draw);
        let holds = |row: usize| match seed % 3 {
            0 => a[row] > b[row],
            1 => a[row] * b[row] > 2000,
            _ => a[row] > 93,
        };
        case.events =
            (0..400).map(|row| (holds(row) || kind[row] % 2 == 0) ^ (noise[row] == 1)).collect();
        let number = |name, cells: &[u32]| {
            Column::number(name, Vec::from_iter(cells.iter().map(|&x| f64::from(x))))
        };
        let kinds = Column::category("kind", kind.iter().map(|kind| Some(format!("k{kind}"))));
        case.table = Table::new(vec![number("a", &a), number("b", &b), kinds]).unwrap();
        let search = case.search();
        assert!(search.condition_list().iter().any(|of| matches!(of.test, Test::In(_))));
        assert_eq!(search.derived().is_empty(), seed % 3 == 2, "seed {seed}");
        check(&if seed < 3 { case } else { case.steered() }, seed);
    });
}

#[test]
fn masses_of_perfect_rules() {
    for_seeds(12, |seed| {
        let mut case = Case::new(seed, 14, 1, 2);
        case.events = (0..14).map(|row| row <= seed % 6).collect();
        let mut column = |index: usize| {
            let shift = f64::from(case.random.random_range(0..4));
            let cell =
                |&event| f64::from(case.random.random_range(0..4)) + shift * f64::from(event);
            Column::number(format!("x{index}"), case.events.iter().map(cell).collect::<Vec<_>>())
        };
        case.table = Table::new((0..6).map(&mut column).collect()).unwrap();
        check(&case, seed);
    });
}

#[test]
fn the_conditions_are_all_that_differ() {
    let mut case = Case::new(0, 4, 1, 9);
    case.table = Table::new(vec![
        Column::number("x", vec![1.0, 2.0, 2.0, f64::NAN]),
        Column::category("sex", ["m", "f", "f", "m"].map(Some)),
        Column::number("flat", vec![7.0; 4]),
        Column::number("blank", vec![f64::NAN; 4]),
    ])
    .unwrap();
    let tests = |case: &Case| -> Vec<Test> {
        case.search().condition_list().into_iter().map(|condition| condition.test).collect()
    };
    let is = |level: &str| Test::Is(level.to_owned());
    let equals = |code: &str| Test::Equals(code.to_owned());
    let all = [is("f"), is("m"), equals("2"), equals("1"), Test::Missing, Test::Present];
    assert_eq!(tests(&case), all);
    case.options.missing = Missing::Omit { min_coverage: 0.5 };
    case.options.own_cuts.insert("x".to_owned(), vec![9.0, 1.5]);
    assert_eq!(tests(&case), [is("f"), is("m"), Test::Above(1.5), Test::AtMost(1.5)]);
}

/// The oracle prunes nothing. Its cost follows the distinct rows, so many rows are made of few.
#[test]
fn several_blocks_with_weights_mcc_floors_and_wide_lanes() {
    for_seeds(12, |seed| {
        let mut case = Case::new(seed + 100, 60, 26, 6);
        case.options.plain = true;
        for column in case.table.columns().iter().filter(|column| column.kind() == Kind::Number) {
            case.options.directions.insert(column.name().to_owned(), Direction::High);
        }
        let kind = seed % 6;
        if kind >= 3 {
            let rows: Vec<u32> = (0..34_000).map(|_| case.random.random_range(0..60)).collect();
            let mut event = |&row: &u32| case.events[row as usize] ^ case.random.random_bool(0.1);
            case.events = rows.iter().map(&mut event).collect();
            case.table = case.table.take(&rows);
        }
        if kind % 2 == 0 {
            let weight = |_| f64::from(case.random.random_range(1..400)) / 4.0;
            case.weights = Some((0..case.events.len()).map(weight).collect());
        }
        match kind % 3 {
            1 => case.options.metric = Metric::Mcc,
            2 if seed % 4 < 2 => {
                case.options.floors.min_sensitivity = Some(0.9);
                case.options.metric = [Metric::Specificity, Metric::F1][seed as usize % 2];
            }
            2 => {
                case.options.floors.max_flagged = Some(0.2);
                case.options.metric = [Metric::Precision, Metric::Sensitivity][seed as usize % 2];
            }
            _ => {}
        }
        let (sizes, conditions) = if seed % 12 < 6 { (4, 42) } else { (3, 90) };
        case.options.max_conditions = sizes;
        check(&case.within(conditions), seed);
    });
}

/// Too large for the oracle, and large enough for what small tables skip: splits that clear their
/// neighbours, gathered lists, and bands of bars. The routes share none of that.
#[test]
fn the_routes_agree_on_larger_tables() {
    for_seeds(16, |seed| {
        let (rows, columns, sizes) = if seed % 2 == 0 { (70, 60, 3) } else { (200, 8, 4) };
        let mut case = Case::new(seed, rows, 1, 5);
        case.events = (0..rows).map(|row| row % 3 == 0).collect();
        let shared = Vec::from_iter((0..rows).map(|_| case.random.random::<f64>()));
        let mut column = |index: usize| {
            let (lean, own) = (0.7 / (1 + index % 7) as f64, [1.0, 0.1][index % 4 / 3]);
            let cell = |(&event, shared): (&bool, &f64)| match case.random.random_bool(0.01) {
                true if index.is_multiple_of(5) => f64::NAN,
                _ => lean * f64::from(event) + own * case.random.random::<f64>() + shared / 4.0,
            };
            let cells = Vec::from_iter(case.events.iter().zip(&shared).map(cell));
            Column::number(format!("x{index}"), cells)
        };
        case.table = Table::new((0..columns).map(&mut column).collect()).unwrap();
        case = if seed % 8 < 4 { case } else { case.steered() };
        (case.options.max_conditions, case.options.missing) = (sizes, Missing::NotMet);
        case.options.top = if seed % 8 == 2 { 300 } else { case.options.top };
        let search = case.search().taking(Route::Bounds);
        let mut start = search.run(Plan::EXACT, Some(&cold(&search)), &Silent);
        let expected = start.clone();
        // With only its best rule to find again, a search prunes as hard as it ever does.
        for list in &mut start.sizes[1..] {
            list.proven = list.rules.len() < case.options.top;
            list.rules.drain(..usize::from(!list.proven));
        }
        for route in [Route::Bounds, Route::Parts] {
            let found = search.clone().taking(route).run(Plan::EXACT, Some(&start), &Silent);
            assert_eq!(found, expected, "seed {seed} by {route:?}");
        }
    });
}

#[test]
fn a_table_without_a_split_is_proven_to_have_no_rule() {
    let mut case = Case::new(0, 8, 1, 2);
    case.table = Table::new(vec![Column::number("flat", vec![7.0; 8])]).unwrap();
    check(&case, 0);
}
