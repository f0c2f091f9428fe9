use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use thumbrule_table::Kind::{Date, Number};

use crate::writers::{grid, merged_xlsx, ods, xlsx};
use crate::{assert_refused, assert_warns, attempt, names, shown, table, table_with};

#[test]
fn each_cell_of_a_merge_has_its_value() {
    for seed in 0..20 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (mut plain, mut merged) = ("id,x,y".to_owned(), "A study,,\nid,x,y".to_owned());
        let (mut merges, mut line) = (vec!["A1:C1".to_owned()], 3);
        for subject in 0..random.random_range(3..9) {
            let id = if seed % 2 == 0 { format!("P{subject}") } else { format!("1{subject}") };
            let rows = random.random_range(1..5);
            for row in 0..rows {
                let rest = format!("{}.5,{}", random.random_range(0..99), subject % 2);
                plain += &format!("\n{id},{rest}");
                merged += &format!("\n{},{rest}", if row == 0 { &id } else { "" });
            }
            merges.push(format!("A{line}:A{}", line + rows - 1));
            line += rows;
        }
        assert_eq!(table(merged_xlsx(&grid(&merged), &merges)), table(plain), "{merged}");
    }
}

#[test]
fn merges_go_across_too_and_may_reach_past_the_table() {
    let book = merged_xlsx(&grid("k,left,right\na,1,\nb,2,3\nc,4,5"), &["B2:C2", "C4:XFD1048576"]);
    assert_eq!(shown(&table(book), "right").1, "1|3|5");
}

#[test]
fn open_document_has_merges_too() {
    let mut cells = grid("id,x\n7,1\n,2\n8,3\n,4");
    cells[1][0] = r#"<table:table-cell table:number-rows-spanned="2" office:value-type="float" office:value="7"/>"#.into();
    cells[2][0] = "<table:covered-table-cell/>".into();
    assert_eq!(shown(&table(ods(&cells)), "id").1, "7|7|8|");
}

#[test]
fn a_merged_header_is_joined() {
    let cells =
        grid("id,BP,,Hb,,died\n,high,low,1,2,\n1,120,80,9,8,no\n2,130,70,7,6,yes\n3,125,75,9,9,no");
    let book = merged_xlsx(&cells, &["A1:A2", "B1:C1", "D1:E1", "F1:F2"]);
    assert_eq!(names(&table(book)), ["id", "BP high", "BP low", "Hb 1", "Hb 2", "died"]);
}

#[test]
fn a_formula_needs_its_stored_value() {
    let book = |cell: &str| xlsx(&[("S", &grid(&format!("x,double\n1,{cell}\n2,{cell}")))]);
    let empty = book("<c><f>2*A2</f><v/></c>");
    assert_refused(&empty, json!({}), &["\"double\" has formulas with no stored value"]);
    assert_eq!(table_with(&empty, json!({"unused": ["double"]})).rows(), 2);
    assert_warns(
        &attempt(book("<c><f>2*A2</f><v>0</v></c>"), json!({})).unwrap(),
        "stored value 0",
    );
    assert_eq!(shown(&table(book("<c t='str'><f>T(1)</f><v></v></c>")), "double").1, "|");
}

#[test]
fn errors_are_blanks_and_day_numbers_among_dates_are_dates() {
    let cells =
        grid("x,seen\n1.5,<c s='1'><v>25570</v></c>\n<c t='e'><v>#SPILL!</v></c>,25571\n2,25572");
    let table = table(xlsx(&[("S", &cells)]));
    assert_eq!(shown(&table, "x"), (Number, "1.5||2".to_owned()));
    assert_eq!(shown(&table, "seen"), (Date, "86400|172800|259200".to_owned()));
}
