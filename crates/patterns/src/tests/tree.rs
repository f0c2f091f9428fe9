use fearless_simd::Level;
use proptest::prelude::*;
use thumbrule_table::{Column, Monitor, Silent, Table};

use super::{all_rows, cases, labels, mixed, noise, numeric, on_threads, oracle, random};
use crate::select::{features::features, gram::Gram};
use crate::tree::node::Node;
use crate::{Branch, PatternError, Tree, Value, contrasts, typical_values};

fn grow(table: &Table) -> Tree {
    Tree::grow(table, &all_rows(table), &Silent).unwrap()
}

fn branches(branch: Branch) -> Vec<Branch> {
    std::iter::once(branch).chain(branch.children().flat_map(branches)).collect()
}

fn outline(tree: &Tree) -> Vec<Vec<u32>> {
    branches(tree.root()).into_iter().map(|branch| branch.rows().to_vec()).collect()
}

fn gram_outline(node: &Node<Gram>) -> Vec<Vec<u32>> {
    std::iter::once(node.rows.clone()).chain(node.children.iter().flat_map(gram_outline)).collect()
}

fn union<'a>(branches: impl IntoIterator<Item = Branch<'a>>) -> Vec<u32> {
    let mut rows: Vec<u32> = branches.into_iter().flat_map(Branch::rows).copied().collect();
    rows.sort_unstable();
    rows
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn both_forms_give_the_tree_as_defined(rows in 1..150_usize, columns in 1..24_usize, seed: u64) {
        let table = mixed(rows, columns, seed);
        let expected = oracle::Node::learn(&oracle::points(&table, rows)).outline();
        prop_assert_eq!(&outline(&grow(&table)), &expected);
        let rows = all_rows(&table);
        for level in [Level::new(), Level::baseline()] {
            let gram = Gram::new(level, &features(&table, &rows), &rows, &Silent);
            let mut root = Node::new(rows.clone(), false);
            root.grow(&gram, &Silent);
            prop_assert_eq!(&gram_outline(&root), &expected);
        }
    }

    #[test]
    fn batches_give_the_tree_of_one_pass(first in 20..400_usize, step in 1..200_usize, seed: u64) {
        let table = mixed(500, 6, seed);
        let rows = all_rows(&table);
        let mut tree = Tree::grow(&table, &rows[..first], &Silent).unwrap();
        rows[first..].chunks(step).for_each(|batch| tree.extend(&table, batch).unwrap());
        let expected = oracle::Node::learn(&oracle::points(&table, first)).outline();
        prop_assert_eq!(outline(&tree), expected);
    }

    #[test]
    fn new_rows_descend_by_the_cheapest_child(known in 20..400_usize, seed: u64) {
        let table = mixed(known + 30, 6, seed);
        let (rows, points) = (all_rows(&table), oracle::points(&table, known));
        let tree = Tree::grow(&table, &rows[..known], &Silent).unwrap();
        let root = oracle::Node::learn(&points[..known]);
        for (place, x) in tree.locate(&table, &rows[known..]).unwrap().iter().zip(&points[known..]) {
            let mut node = &root;
            while !node.children.is_empty() {
                node = &node.children[node.choose(&points, x).0];
            }
            prop_assert_eq!(place.leaf, &node.rows);
            prop_assert_eq!(place.unfamiliar, !root.choose(&points, x).1);
        }
    }

    #[test]
    fn a_parent_is_the_weighted_mean_of_its_children(rows in 2..200_usize, seed: u64) {
        let mut random = random(seed);
        let table = numeric(rows, 3, |_, _| noise(&mut random));
        let sum = |branch: Branch| match typical_values(&table.columns()[0], &[branch.rows()])[0] {
            Value::Number(mean) => mean * branch.rows().len() as f64,
            _ => f64::NAN,
        };
        let tree = grow(&table);
        for parent in branches(tree.root()).into_iter().filter(|branch| branch.rows().len() > 1) {
            prop_assert_eq!(union(parent.children()), parent.rows());
            prop_assert!((parent.children().map(sum).sum::<f64>() - sum(parent)).abs() < 1e-9);
        }
    }

    #[test]
    fn patterns_partition_the_rows_and_are_pure_and_topmost(rows in 1..200_usize, seed: u64) {
        let table = mixed(rows, 4, seed);
        let (tree, classes) = (grow(&table), labels(rows, 3, seed));
        prop_assert_eq!(union(tree.patterns(None)), all_rows(&table));
        let patterns = tree.patterns(Some(&classes));
        prop_assert_eq!(union(patterns.clone()), all_rows(&table));
        let pure = |rows: &[u32]| rows.iter().all(|&row| classes[row as usize] == classes[rows[0] as usize]);
        // Labels only choose among the branches of the one tree.
        let all = branches(tree.root());
        for pattern in patterns {
            prop_assert!(pure(pattern.rows()) || pattern.children().next().is_none());
            prop_assert!(all.iter().any(|branch| branch.rows() == pattern.rows()));
            let mut above = all.iter().filter(|branch| (1..pattern.depth()).contains(&branch.depth()));
            prop_assert!(!above.any(|branch| branch.rows().contains(&pattern.rows()[0]) && pure(branch.rows())));
        }
    }
}

#[test]
fn threads_do_not_change_the_tree() {
    let table = mixed(3000, 8, 1);
    assert_eq!(on_threads(1, || outline(&grow(&table))), on_threads(3, || outline(&grow(&table))));
}

#[test]
fn identical_rows_make_one_leaf() {
    let table = numeric(300, 2, |_, column| [7.0, f64::NAN][column]);
    assert_eq!(outline(&grow(&table)), [all_rows(&table), all_rows(&table)]);
}

#[test]
fn offsets_and_units_do_not_change_the_tree() {
    let table = |offset: f64, unit: f64| {
        let mut random = random(2);
        numeric(100, 4, |_, _| offset + unit * (noise(&mut random) * 256.0).round())
    };
    let expected = outline(&grow(&table(0.0, 1.0)));
    assert_eq!(outline(&grow(&table(1e9, 0.5_f64.powi(20)))), expected);
    assert_eq!(outline(&grow(&table(0.0, 2e305))), expected);
}

#[test]
fn equidistant_and_sorted_rows_give_a_shallow_narrow_tree() {
    let distinct = Column::category("id", (0..5000).map(|row| Some(row.to_string())));
    for table in [Table::new(vec![distinct]).unwrap(), numeric(5000, 1, |row, _| row as f64)] {
        let tree = grow(&table);
        let all = branches(tree.root());
        assert!(all.iter().all(|branch| branch.depth() < 20 && branch.children().count() <= 256));
        assert_eq!(all.iter().filter(|branch| branch.rows().len() == 1).count(), 5000);
    }
}

#[test]
fn a_remote_row_stands_alone_even_in_a_full_cell() {
    let ids = Column::category("id", (0..1000).map(|row| Some(row.to_string())));
    let table = numeric(1000, 9, |row, _| f64::from(row == 999)).extended([ids]).unwrap();
    let tree = grow(&table);
    assert_eq!((tree.patterns(None).len(), tree.patterns(None)[256].rows()), (257, &[999][..]));
}

#[test]
fn a_later_batch_may_bring_new_levels() {
    let table =
        |labels: &[&str]| Table::new(vec![Column::category("c", labels.iter().map(Some))]).unwrap();
    let mut tree = grow(&table(&["b", "b", "c", "c"]));
    assert!(tree.locate(&table(&["a"]), &[0]).unwrap()[0].unfamiliar);
    tree.extend(&table(&["a", "c", "a"]), &[0, 1, 2]).unwrap();
    assert_eq!(outline(&tree)[1..], [vec![0, 1], vec![2, 3, 5], vec![4, 6]]);
}

#[test]
fn bad_input_is_refused() {
    struct Cancelled;
    impl Monitor for Cancelled {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let table = numeric(3, 1, |row, _| [0.0, f64::INFINITY, 1.0][row]);
    assert_eq!(Tree::grow(&table, &[], &Silent).err(), Some(PatternError::NoRows));
    assert_eq!(Tree::grow(&table, &[0], &Cancelled).err(), Some(PatternError::Cancelled));
    let words = Table::new(vec![Column::category("x0", [Some("high")])]).unwrap();
    assert!(matches!(grow(&table).extend(&words, &[0]), Err(PatternError::NotNumbers { .. })));
}

#[test]
fn descriptions_leave_blanks_out_and_find_the_telling_column() {
    let table = Table::new(vec![
        Column::number("same", vec![1.0, 3.0, f64::NAN, 1.0, 3.0, f64::NAN]),
        Column::category("telling", [Some("a"), Some("a"), None, Some("b"), Some("b"), None]),
    ])
    .unwrap();
    let sets: [&[u32]; 2] = [&[0, 1, 2], &[5]];
    let values = |column: usize| typical_values(&table.columns()[column], &sets);
    assert_eq!(values(0), [Value::Number(2.0), Value::Blank]);
    assert_eq!(values(1), [Value::Level("a".to_owned()), Value::Blank]);
    assert_eq!(crate::effects(&table.columns()[1], &sets), [2.0 / 3.0, 0.0]);
    let telling = contrasts(&table, &sets, 2);
    assert_eq!((telling[0].len(), telling[0][0].column, telling[1].len()), (1, 1, 0));
}
