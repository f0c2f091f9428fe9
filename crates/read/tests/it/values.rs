use serde_json::{Value, json};
use thumbrule_read::type_columns;
use thumbrule_table::Kind::{self, Category, Date, Number, Text};

use crate::{assert_refused, assert_warns, attempt, options, shown, table, table_with};

/// A file whose column `x` holds the cells between the bars.
fn file(cells: &str) -> String {
    cells.split('|').fold("k\tx\n".to_owned(), |text, cell| format!("{text}a\t{cell}\n"))
}

#[track_caller]
fn assert_reads(cells: &str, given: Value, kind: Kind, expected: &str) {
    assert_eq!(shown(&table_with(file(cells), given), "x"), (kind, expected.to_owned()), "{cells}");
}

#[test]
fn numbers_are_read_as_people_write_them() {
    for (cells, expected) in [
        ("1|NA|N/A|#N/A|NaN|?|.|#DIV/0!|inf", "1||||||||inf"),
        ("12%|7.5 %|0", "12|7.5|0"),
        ("$1,200.50|-$3|($4)|$-5|6", "1200.5|-3|-4|-5|6"),
        ("1.200,5 €|3 €", "1200.5|3"),
        ("1 234,5|1\u{a0}000|2,25", "1234.5|1000|2.25"),
        ("1'234.5|12,34,567", "1234.5|1234567"),
        ("−1.5|2.5-|１２|1E+3|+4", "-1.5|-2.5|12|1000|4"),
        ("1.5 kg|2.5 kg|70 kg", "1.5|2.5|70"),
        ("1.5|-|2.5|None|3.5", "1.5||2.5||3.5"),
        ("16777217|1700000000.001", "16777217|1700000000.001"),
    ] {
        assert_reads(cells, json!({}), Number, expected);
    }
}

#[test]
fn labels_stay_labels() {
    for cells in [
        "None|Mild|None",
        "Na|K|Na",
        "<0|0<=X<200|>=200",
        "<30|>30|NO",
        "0|1|2|3+|1|0|2|1",
        "10th|20th|30th|40th",
        "250.83|V57|276|E909|401.9",
        "AA|Aa|aa",
        "AaBb|AABB|aabb",
        "1.2.10|1.3.11",
        "10³|10⁴",
        "9007199254740993|9007199254740992",
    ] {
        assert_reads(cells, json!({}), Category, cells);
    }
    assert_reads("01|02|1", json!({"category": ["x"]}), Category, "01|02|1");
    assert_refused(file("1"), json!({"category": ["xx"]}), &["--category", "did you mean \"x\""]);
}

#[test]
fn spellings_of_a_label_merge() {
    assert_reads(
        "yes|Yes|YES|Yes|no|No|no.|no",
        json!({}),
        Category,
        "Yes|Yes|Yes|Yes|no|no|no|no",
    );
    assert_reads("M|m|F|M", json!({}), Category, "M|M|F|M");
    assert_reads("café|cafe\u{301}", json!({}), Category, "café|café");
}

#[test]
fn stray_cells_among_measurements_are_named() {
    let cells = "0.5|<0.01|1.2|3.4";
    assert_refused(file(cells), json!({}), &["column \"x\"", "\"<0.01\" (row 2)", "--censored"]);
    assert_reads(cells, json!({"censored": "limit"}), Number, "0.5|0.01|1.2|3.4");
    assert_reads(cells, json!({"censored": "blank"}), Number, "0.5||1.2|3.4");
    assert_reads(cells, json!({"unused": ["x"]}), Text, cells);
    assert_reads(cells, json!({"needed": ["k"]}), Text, cells);
    for stray in ["about 2", "ND", "12%", "5k"] {
        assert_refused(file(&format!("0.5|1.2|3.4|{stray}")), json!({}), &[stray, "row 4"]);
    }
    assert_refused(file("70 kg|80.5 kg|65 kg|150 lb"), json!({}), &["150 lb"]);
}

#[test]
fn an_ambiguous_mark_is_settled_or_refused() {
    assert_refused(file("1,234|2,500"), json!({}), &["\"1,234\" (row 1)", "--decimal"]);
    assert_refused("k;x\na;1.234\nb;2.500\n", json!({}), &["\"1.234\"", "--decimal"]);
    assert_reads("1,234|2,500", json!({"decimal": "comma"}), Number, "1.234|2.5");
    assert_reads("1,234|2,500", json!({"decimal": "point"}), Number, "1234|2500");
    assert_reads("1,234|0,500", json!({}), Number, "1.234|0.5");
    assert_eq!(shown(&table("y;x\n0,5;1.234\n1,5;2.500\n"), "x").1, "1234|2500");
}

#[test]
fn missing_codes_are_suggested_and_applied() {
    assert_warns(&attempt(file("1|-999|3"), json!({})).unwrap(), "--missing-code -999");
    assert_reads("1|-999.0|3", json!({"missing_codes": ["-999"]}), Number, "1||3");
    assert_reads("1.5|ND|3", json!({"missing_codes": ["x=ND"]}), Number, "1.5||3");
    assert_reads("1|0", json!({"missing_codes": ["0"], "label_columns": ["x"]}), Number, "1|0");
    assert_reads("1|9|3", json!({"missing_codes": ["k=9"]}), Number, "1|9|3");
    assert_refused(file("1"), json!({"missing_codes": ["age=9"]}), &["no column \"age\""]);
}

#[test]
fn dates_are_read_in_the_usual_spellings() {
    for cell in [
        "2024-01-31",
        "2024/01/31",
        "31/01/2024",
        "1/31/2024",
        "31.01.2024",
        "31 Jan 2024",
        "31-Jan-24",
        "January 31, 2024",
        "31JAN2024",
        "1/31/24 12:00 AM",
        "2024-01-31T00:00:00Z",
        "2024-01-31 05:30:00+05:30",
        "2024-01-30T19:00:00.000-0500",
        "2024-01-31 01:00:00+01",
    ] {
        assert_reads(cell, json!({}), Date, "1706659200");
    }
}

#[test]
fn an_ambiguous_date_is_never_guessed() {
    let cells = "01/02/1970|02/01/1970";
    assert_reads(cells, json!({}), Text, cells);
    assert_refused(file(cells), json!({"label_columns": ["x"]}), &["01/02/1970", "--date-order"]);
    assert_reads(cells, json!({"date_order": "dmy"}), Date, "2678400|86400");
    assert_reads(cells, json!({"date_order": "mdy"}), Date, "86400|2678400");
    assert_reads("13/01/1970|01/13/1970", json!({}), Text, "13/01/1970|01/13/1970");
}

#[test]
fn day_numbers_are_dates_only_under_such_a_name() {
    let table = table("Visit date,salary,paid_to_date\n45322,45322,45322\n");
    let kinds: Vec<_> = table.columns().iter().map(|column| column.kind()).collect();
    assert_eq!(kinds, [Date, Number, Number]);
    assert_eq!(shown(&table, "Visit date").1, "1706659200");
}

#[test]
fn a_target_keeps_its_spelling() {
    assert_reads("01|02|1.0|01", json!({"label_columns": ["x"]}), Number, "01|02|01|01");
}

#[test]
fn columns_of_text_agree_with_files() {
    for cells in ["1.5|NA|2", "yes|YES|no|yes", "2024-01-31|", "5%|6%"] {
        let column = ("x".to_owned(), cells.split('|').map(Some).collect());
        let typed = type_columns(vec![column], &options(json!({}))).unwrap().table;
        assert_eq!(typed.column("x"), table(file(cells)).column("x"));
    }
}

#[test]
fn a_limit_among_few_integers_is_never_silent() {
    let (scale, grades) = ("<5|5|6|7|8|9|10|".repeat(3) + "5", "0|1|2|3+|1|0|2|1");
    assert_refused(file(&scale), json!({}), &["\"<5\" (row 1)", "--censored"]);
    assert_reads(&scale, json!({"censored": "limit"}), Number, &scale.replace('<', ""));
    assert_warns(&attempt(file(grades), json!({})).unwrap(), "\"3+\"; for numbers, use --censored");
    assert_reads(grades, json!({"censored": "blank"}), Number, "0|1|2||1|0|2|1");
    assert_reads("0|1+|2+|0", json!({"censored": "blank"}), Category, "0|1+|2+|0");
}

#[test]
fn a_code_for_all_columns_is_a_blank_in_the_target_if_classes_remain() {
    let given = json!({"missing_codes": ["0", "-", "-200"], "label_columns": ["x"], "target": "x"});
    for (cells, kind, expected) in [
        ("-|0|1|-200", Number, "|0|1|"),
        ("2.5|-200.0|3.5|0", Number, "2.5||3.5|"),
        ("+|-|NA", Category, "+|-|"),
    ] {
        assert_reads(cells, given.clone(), kind, expected);
    }
}

#[test]
fn eight_digits_are_dates_if_the_name_and_all_values_say_so() {
    let text =
        "AdmitDate,cost,end_date,visit_date\n19700102,19700102,19700102,45322\n,1,19701301,\n";
    let saved = json!({"kinds": {"AdmitDate": "date", "visit_date": "date"}});
    for table in [table(text), table_with(text, saved)] {
        let kinds: Vec<_> = table.columns().iter().map(|column| column.kind()).collect();
        assert_eq!(kinds, [Date, Number, Number, Date]);
        assert_eq!(shown(&table, "AdmitDate").1, "86400|");
    }
}

#[test]
fn leading_zeros_are_pointed_out() {
    assert_warns(&attempt(file("01|02|10|01"), json!({})).unwrap(), "--category");
    assert_reads("01|02|10|01", json!({}), Number, "1|2|10|1");
    assert!(attempt(file("0|0.5|10|0"), json!({})).unwrap().notes.iter().all(|n| !n.important));
}
