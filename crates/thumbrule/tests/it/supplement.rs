//! What a full report adds to a result.

use thumbrule::{Column, RulesOptions, Silent, Table, find_rules};

#[test]
fn a_search_without_a_column_is_that_of_a_table_without_it() {
    let [a, b, c] =
        [11, 7, 3].map(|period| Vec::from_iter((0..200).map(|row| f64::from(row % period))));
    let y = a.iter().zip(&b).map(|(a, b)| Some(if *a > 6.0 && *b > 1.0 { "yes" } else { "no" }));
    let y = Column::category("y", y);
    let columns = [("a", a), ("b", b), ("c", c)].map(|(name, values)| Column::number(name, values));
    let table = Table::new(columns.into_iter().chain([y]).collect()).unwrap();
    let mut options = RulesOptions { full_report: true, ..RulesOptions::for_target("y") };
    (options.validation.folds, options.search.max_conditions) = (0, 2);
    let result = find_rules(&table, None, &options, &Silent).unwrap();
    let without = &result.supplement.without;
    assert_eq!(Vec::from_iter(without.iter().map(|of| of.0.as_str())), ["a", "b"]);
    for (column, found) in without {
        options.data.drop = vec![column.clone()];
        let dropped = find_rules(&table, None, &options, &Silent).unwrap();
        assert_eq!(found.outcomes[0].recommended, dropped.outcomes[0].recommended);
    }
    let groups = &result.supplement.characteristics.groups;
    assert!(groups.contains(&(Some("yes".into()), result.outcomes[0].events)));
}
