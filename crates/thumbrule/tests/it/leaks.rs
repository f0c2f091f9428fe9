//! Rows that would pass for unseen, and test tables that do not go with the training table.

use rand::RngExt;
use thumbrule::{Column, Result, RulesResult, Silent, Table, find_rules};

use crate::tables::*;

/// Noise, with `rows` rows for each of 40 subjects, which differ by up to `jitter`.
fn subjects(rows: usize, jitter: f64) -> Table {
    let mut random = seeded(3);
    let mut column = |name: &str| {
        let own: Vec<f64> = (0..40).map(|_| random.random()).collect();
        numbers(name, 40 * rows, |row| own[row / rows] + jitter * random.random::<f64>())
    };
    let measurements = ["a", "b", "c", "d"].map(&mut column);
    let y = numbers("y", 40 * rows, |row| f64::from((row / rows).is_multiple_of(3)));
    table(measurements.into_iter().chain([y]))
}

fn tested(train: &Table, test: &Table, group: Option<&str>) -> Result<RulesResult> {
    let options = options(|options| options.data.group = group.map(Into::into));
    find_rules(train, Some(test), &options, &Silent)
}

#[test]
fn subjects_are_found_with_many_rows_and_under_any_name() {
    let serial = |name| numbers(name, 960, |row| (1000 + row / 24) as f64);
    let words = Column::category("wer", (0..960).map(|row| Some(format!("P{}", row / 24))));
    for column in [serial("stay_id"), serial("loan_id"), serial("Fallnummer"), words] {
        let data = fit(&with(&subjects(24, 0.01), column.clone()), |_| ()).data;
        assert_eq!(data.group.as_deref(), Some(column.name()));
        assert_eq!((data.groups, data.columns), (Some(40), 4));
    }
}

/// `subjects` times `visits` rows, in which `column` gives each cell from its row's subject.
fn visited(subjects: usize, visits: usize, columns: Vec<Column>) -> RulesResult {
    let y = numbers("y", subjects * visits, |row| (row / visits % 2) as f64);
    fit(&table(columns.into_iter().chain([y])), |options| options.search.max_conditions = 1)
}

/// A number from 0 to 1 for each subject, which the same `salt` gives again.
fn own(subject: usize, salt: u64) -> f64 {
    seeded(salt << 32 | subject as u64).random()
}

#[test]
fn subjects_without_a_column_are_found_by_their_cells() {
    for (subjects, visits) in [(24, 12), (150, 3), (40, 150)] {
        let rows = subjects * visits;
        let exact =
            |name, salt| numbers(name, rows, |row| (own(row / visits, salt) * 70.0).round());
        let pulse = numbers("pulse", rows, |row| own(row, 3));
        let result = visited(subjects, visits, vec![exact("age", 1), exact("height", 2), pulse]);
        assert_near(result.data.groups.unwrap() as f64, subjects as f64, 4.0);
        assert_says(&said(&result.notes), "agree exactly in");
        for (columns, jitter) in [(4, 0.01), (60, 0.5)] {
            let near = |at: u64| {
                numbers(&format!("g{at}"), rows, |row| {
                    own(row / visits, at) + jitter * own(row, at + 100)
                })
            };
            let groups = visited(subjects, visits, (0..columns).map(near).collect()).data.groups;
            assert_near(groups.unwrap_or(0) as f64, subjects as f64, 4.0);
        }
    }
    let fine = numbers("age", 600, |row| 30.0 + 50.0 * own(row / 5, 1));
    assert_eq!(
        visited(120, 5, vec![fine, numbers("pulse", 600, |row| own(row, 2))]).data.groups,
        Some(120)
    );
}

#[test]
fn a_stem_names_the_subject_where_its_rows_are_alike() {
    let names: [fn(usize, usize) -> String; 3] = [
        |subject, visit| format!("{}_{visit}", 18_800 + subject),
        |subject, visit| format!("02-4{subject:02}{}", char::from(b'A' + visit as u8)),
        |subject, visit| format!("v{visit}.P{subject}"),
    ];
    for (name, (likeness, groups)) in
        names.into_iter().flat_map(|name| [(1.0, Some(50)), (0.0, None)].map(|of| (name, of)))
    {
        let column = |at: u64| {
            numbers(&format!("x{at}"), 300, |row| likeness * own(row / 6, at) + own(row, at + 9))
        };
        let names = Column::category("specimen", (0..300).map(|row| Some(name(row / 6, row % 6))));
        assert_eq!(visited(50, 6, (0..5).map(column).chain([names]).collect()).data.groups, groups);
    }
}

#[test]
fn independent_rows_stay_apart_however_their_columns_are_related() {
    for rows in [60, 600, 6000] {
        let whole = |row, salt| (own(row, salt) * 40.0).round();
        let columns = vec![
            numbers("height", rows, |row| 150.0 + whole(row, 1)),
            numbers("inches", rows, |row| (150.0 + whole(row, 1)) / 2.54),
            numbers("weight", rows, |row| 50.0 + whole(row, 1) / 2.0 + whole(row, 2)),
            numbers("bmi", rows, |row| {
                (50.0 + whole(row, 1) / 2.0 + whole(row, 2)) / (150.0 + whole(row, 1)).powi(2)
            }),
            numbers("count", rows, |row| (own(row, 3).powi(3) * 300.0).round().ln_1p()),
        ];
        assert_eq!(visited(rows, 1, columns).data.groups, None, "{rows}");
    }
}

#[test]
fn what_only_the_target_shows_is_pointed_out_and_kept() {
    let diagnosis =
        Column::category("diagnosis", (0..400).map(|row| Some(format!("D{}", row / 10))));
    let result = visited(40, 10, vec![diagnosis, numbers("%", 400, |row| (row * 7 % 11) as f64)]);
    assert_eq!((result.data.groups, result.data.columns), (None, 2));
    assert_says(&said(&result.notes), "values of \"diagnosis\"");
    let sites = with(&clinic(360, 0.1, 1), numbers("site_id", 360, |row| (row / 30) as f64));
    assert_says(&said(&fit(&sites, |_| ()).notes), "\"site_id\" runs in 12 blocks");
}

#[test]
fn copied_rows_stay_together_unless_they_are_few_or_chance() {
    let copied = subjects(4, 0.0);
    let result = fit(&copied, |_| ());
    assert_eq!((result.data.group, result.data.groups), (None, Some(40)));
    assert_says(&said(&result.notes), "120 of the 160 rows repeat");
    assert_eq!(fit(&copied, |options| options.data.group = Some("none".into())).data.groups, None);
    let stray = fit(&clinic(200, 0.1, 1).take(&Vec::from_iter((0..200).chain([7, 9]))), |_| ());
    assert_eq!((stray.data.groups, stray.notes.len()), (None, 0));
    let coarse = clinic(400, 0.1, 1).select(&[0, 1, 4, 5]).unwrap();
    assert_eq!(fit(&coarse, |_| ()).data.groups, None);
}

#[test]
fn a_test_table_of_training_rows_is_refused() {
    let train = clinic(120, 0.1, 1);
    assert_says(
        &tested(&train, &train, None).unwrap_err().message().spelt(flag),
        "120 of 120 rows equal",
    );
    assert_says(&said(&tested(&train, &train, Some("none")).unwrap().notes), "not unseen");
    let named = |first| with(&train, numbers("subject", 120, |row| (first + row / 4) as f64));
    assert_says(&said(&tested(&named(0), &named(100), None).unwrap().notes), "not unseen");
    let coarse = train.select(&[0, 1, 5]).unwrap();
    assert_says(&said(&tested(&coarse, &coarse, None).unwrap().notes), "not unseen");
}

#[test]
fn a_test_table_that_differs_is_named() {
    let (train, test) = (clinic(120, 0.1, 1), clinic(80, 0.1, 2));
    assert_eq!(tested(&train, &test, None).unwrap().notes, []);
    let respelt = with(&test, labels("smoker", 80, |row| ["Y", "N"][row % 2]));
    let notes = said(&tested(&train, &respelt, None).unwrap().notes);
    assert_says(&notes, "In the test table, \"smoker\" holds");
    let grouped = with(&train, numbers("patient_id", 120, |row| (row / 4) as f64));
    assert_says(&said(&tested(&grouped, &test, None).unwrap().notes), "no group for 80 rows");
    let recoded = with(&test, numbers("y", 80, |row| (row % 2) as f64));
    let refusal = tested(&train, &recoded, None).unwrap_err().message().spelt(flag);
    assert_says(&refusal, "in the test table, the target \"y\" holds \"0\"");
}

#[test]
fn a_line_that_cannot_be_reached_leaves_the_list_but_not_the_outcomes() {
    let class = |row: usize| ["a", "a", "b", "c", "c", "c"][row % 6];
    let table = table([numbers("x", 120, |row| (row % 6 / 3) as f64), labels("y", 120, class)]);
    let result = fit(&table, |_| ());
    assert_eq!(Vec::from_iter(result.model.rules.iter().map(|step| &step.label)), ["c", "a"]);
    assert!(result.outcomes.iter().all(|outcome| outcome.recommended.is_some()));
    assert_says(&said(&result.notes), "meets the rule for \"b\"");
}
