//! The conditions that a search is given, seen in the rules that it finds.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use thumbrule_rules::{Metric, Predicate};
use thumbrule_search::{Plan, SearchOptions};
use thumbrule_table::{Categories, Column, Silent, Table, Values};

use crate::cases::Case;

/// Whole numbers from 1 to 100 in the columns `a` to `f`, and an outcome that follows `truth` but
/// for a share of `flips`.
fn planted(seed: u64, rows: usize, flips: f64, truth: impl Fn([f64; 6]) -> bool) -> Case {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let cells =
        Vec::from_iter((0..rows).map(|_| [0; 6].map(|_| f64::from(random.random_range(1..=100)))));
    let events = cells.iter().map(|&row| truth(row) ^ random.random_bool(flips)).collect();
    let column = |(at, name)| {
        Column::number(name, Vec::from_iter(cells.iter().map(|row: &[f64; 6]| row[at])))
    };
    let table =
        Table::new(["a", "b", "c", "d", "e", "f"].into_iter().enumerate().map(column).collect());
    Case { table: table.unwrap(), events, weights: None, options: SearchOptions::default(), random }
}

/// `case` with `a` replaced by what `make` makes of it.
fn with_a(mut case: Case, make: impl Fn(&[f64]) -> Vec<Column>) -> Case {
    let Values::Number(a) = case.table.columns()[0].values() else { panic!("a holds numbers") };
    case.table = Table::new([&make(&a.to_f64()), &case.table.columns()[1..]].concat()).unwrap();
    case
}

fn labelled(name: &str, a: &[f64], label: impl Fn(usize) -> String) -> Column {
    Column::category(name, a.iter().map(|&a| Some(label(a as usize - 1))))
}

/// Every listed rule, by size.
fn listed(case: &Case) -> Vec<Vec<String>> {
    let search = case.search();
    let lists = search.run(Plan::EXACT, None, &Silent).sizes.into_iter().map(|list| list.rules);
    let text = |rule| Predicate::new(rule, search.derived()).to_string();
    lists.map(|rules| rules.into_iter().map(|scored| text(scored.rule)).collect()).collect()
}

fn best(case: &Case, size: usize) -> String {
    listed(case)[size - 1][0].clone()
}

#[test]
fn cuts_are_where_the_data_has_them() {
    assert_eq!(best(&planted(1, 2000, 0.0, |[a, ..]| a <= 3.0 || a > 94.0), 2), "a <= 3 or a > 94");
    assert_eq!(
        best(&planted(2, 2000, 0.02, |[a, b, ..]| a > 97.0 || b <= 13.0), 2),
        "a > 97 or b <= 13"
    );
    assert_eq!(best(&planted(3, 2000, 0.05, |[a, ..]| a > 36.0 && a <= 58.0), 2), "36 < a <= 58");
}

#[test]
fn a_cap_gets_a_cut() {
    let mut case = planted(1, 3000, 0.0, |[a, b, ..]| a > 2.0 * b);
    (case.options.metric, case.options.floors.max_flagged) = (Metric::Sensitivity, Some(0.02));
    case.options.max_conditions = 1;
    let counts = case.search().run(Plan::EXACT, None, &Silent).sizes[0].rules[0].counts;
    assert!((0.008..=0.02).contains(&counts.flagged().unwrap()), "{counts:?}");
}

#[test]
fn two_columns_are_compared_or_combined() {
    assert_eq!(best(&planted(1, 500, 0.05, |[a, b, ..]| b > a), 1), "b > a");
    assert_eq!(best(&planted(2, 1000, 0.0, |[a, b, ..]| a + b > 120.0), 1), "a + b > 120");
    assert!(best(&planted(3, 1000, 0.02, |[a, b, ..]| a / b > 2.0), 1).starts_with("a / b > "));
    assert!(best(&planted(4, 1000, 0.02, |[a, b, ..]| a * b > 1500.0), 1).starts_with("a * b > "));
    assert_eq!(
        best(&planted(5, 1000, 0.02, |[a, b, c, d, ..]| a > b && c > d), 2),
        "a > b and c > d"
    );
    let three = planted(6, 2000, 0.0, |[a, b, c, d, e, f]| a > b && c > d && e > f);
    assert_eq!(three.search().derived().len(), 2);
}

#[test]
fn columns_on_two_scales_are_not_added() {
    let case = planted(1, 1000, 0.0, |[a, b, ..]| a + b > 100.0);
    let case =
        with_a(case, |a| vec![Column::number("a", Vec::from_iter(a.iter().map(|a| a * 10.0)))]);
    assert!(case.search().derived().iter().all(|derived| derived.name.contains(['*', '/'])));
}

#[test]
fn noise_and_plain_rules_get_no_derived_column() {
    let derives = |case: Case| usize::from(!case.search().derived().is_empty());
    let noise: usize = (0..20).map(|seed| derives(planted(seed, 400, 0.3, |_| false))).sum();
    let plain: usize = (0..20)
        .map(|seed| derives(planted(seed, 400, 0.1, |[a, b, ..]| a > 40.0 && b > 30.0)))
        .sum();
    assert!(noise <= 1 && plain <= 2, "{noise} and {plain} of 20");
}

#[test]
fn plain_conditions_are_quantiles_and_single_levels() {
    let mut case = with_a(planted(1, 500, 0.0, |[a, b, c, ..]| a <= 40.0 || b > c), |a| {
        vec![labelled("kind", a, |a| format!("k{}", a / 20))]
    });
    case.options.plain = true;
    let search = case.search();
    assert_eq!((search.conditions(), search.derived().len()), (2 * (5 + 5 * 9), 0));
}

#[test]
fn levels_come_in_short_sets() {
    let regions = |truth: fn([f64; 6]) -> bool| {
        with_a(planted(1, 1000, 0.05, truth), |a| {
            vec![labelled("region", a, |a| format!("r{}", a / 10))]
        })
    };
    assert_eq!(best(&regions(|[a, ..]| a <= 30.0), 1), r#"region in ("r0", "r1", "r2")"#);
    assert_eq!(best(&regions(|[a, ..]| a > 20.0), 1), r#"region not in ("r0", "r1")"#);
    let apart = listed(&regions(|[a, b, ..]| a <= 20.0 && b > 50.0 || a > 80.0));
    assert!(!apart.concat().iter().any(|rule| rule.starts_with(r#"region = "r8" or region"#)));
}

#[test]
fn ordered_labels_keep_their_order() {
    let scales = [
        ["Stage I", "Stage II", "Stage IV", "Stage IX"],
        ["<5", "5-9", "10-19", "20+"],
        ["1_low", "2_fair", "3_high", "10_top"],
        ["none", "mild", "moderate", "severe"],
        ["never", "seldom", "often", "always"],
    ];
    for scale in scales {
        // The second level is the worst, but no set may skip the third to reach the fourth.
        let case =
            planted(1, 1000, 0.0, |[a, b, ..]| b < [0.0, 90.0, 60.0, 70.0][(a as usize - 1) / 25]);
        let case = with_a(case, |a| {
            let labels: Categories = labelled("x", a, |a| scale[a / 25].to_owned()).labels();
            vec![Column::new(
                "x",
                Values::Category(if scale[0] == "never" { labels.ordered(scale) } else { labels }),
            )]
        });
        let conditions = case.search().condition_list();
        let sets = Vec::from_iter(
            conditions.iter().map(|of| of.test.levels()).filter(|set| set.len() > 1),
        );
        assert!(
            !sets.is_empty() && sets.iter().all(|set| scale.windows(2).any(|run| run == *set)),
            "{sets:?}"
        );
    }
}

#[test]
fn a_long_category_costs_about_what_a_number_does() {
    let mut case = planted(1, 20_000, 0.1, |[a, ..]| a <= 6.0);
    let codes = Vec::from_iter((0..20_000).map(|_| case.random.random_range(0..9000)));
    case = with_a(case, |a| {
        let label = |(&a, code): (&f64, &u32)| {
            Some(if a <= 6.0 { format!("big {a}") } else { format!("c{code}") })
        };
        vec![Column::category("code", a.iter().zip(&codes).map(label))]
    });
    assert!(case.search().splits() < 5 * 9 + 15);
    assert!(
        best(&case, 1)
            .starts_with(r#"code in ("big 1", "big 2", "big 3", "big 4", "big 5", "big 6")"#)
    );
}

#[test]
fn a_clear_link_sets_the_direction_unless_the_other_gains_clearly() {
    let additive = planted(1, 2000, 0.1, |[a, b, c, ..]| a + b + c > 170.0);
    let is_backward = |rule: &String| ["a <=", "b <=", "c <="].iter().any(|low| rule.contains(low));
    assert!(!listed(&additive).concat().iter().any(is_backward));
    // Alone, `x` goes with events, since it mostly follows `b`. Beside `b` it speaks against them.
    let mut case = planted(2, 2000, 0.02, |[a, b, ..]| b > 70.0 && a > 25.0 || b > 95.0);
    let Values::Number(b) = case.table.columns()[1].values().clone() else {
        panic!("b holds numbers")
    };
    case = with_a(case, |a| {
        let x = |(row, &a): (usize, &f64)| {
            f64::from(b.get(row) > 70.0 && a <= 25.0 || b.get(row) > 95.0)
        };
        vec![Column::number("x", Vec::from_iter(a.iter().enumerate().map(x)))]
    });
    assert_eq!(best(&case, 3), "b > 95 or (b > 70 and x = 0)");
}

#[test]
fn rules_are_spelt_plainly() {
    let mut case = planted(1, 2000, 0.0, |[a, b, ..]| a > 70.0 || a > 30.0 && b > 60.0);
    assert_eq!(best(&case, 3), "a > 70 or (a > 30 and b > 60)");
    case = with_a(planted(2, 300, 0.0, |[a, ..]| a > 50.0), |a| {
        let flag = |name, high: bool| {
            Column::number(name, Vec::from_iter(a.iter().map(|&a| f64::from((a > 50.0) == high))))
        };
        vec![flag("absent", false), flag("vomiting", true)]
    });
    let lists = listed(&case);
    assert_eq!(lists[0][0], "vomiting = 1");
    // Any longer rule that is perfect too would be a padded copy.
    let longer = case.search().run(Plan::EXACT, None, &Silent).sizes.split_off(1);
    assert!(longer.iter().flat_map(|list| &list.rules).all(|rule| rule.score < 1.0));
    assert!(!lists.concat().iter().any(|rule| rule.contains("absent")));
}
