use serde_json::json;

use crate::writers::{archive, gzip, xlsx_of_rows};
use crate::{assert_refused, table};

#[test]
fn a_huge_cell_is_refused() {
    let text = format!("a,b\n1,x\n2,{}\n", "y".repeat(2 << 20));
    assert_refused(text, json!({}), &["line 3", "limit of 1 MiB"]);
}

#[test]
fn too_many_columns_are_refused() {
    let text = format!("{}a\n{}1\n", "a,".repeat(2_000_000), "1,".repeat(2_000_000));
    assert_refused(text, json!({}), &["more than 2000000 columns"]);
}

#[test]
fn bombs_are_refused() {
    let rows = "0,0\n".repeat(5 << 20);
    assert_refused(gzip(format!("a,b\n{rows}")), json!({}), &["500 times its size"]);
    assert_refused(archive(&[("sheet.xml".to_owned(), rows)]), json!({}), &["500 times its size"]);
}

#[test]
fn a_value_in_the_far_corner_of_a_sheet_costs_nothing() {
    let rows = r#"<row><c><v>5</v></c><c><v>2</v></c></row><row><c><v>7</v></c><c><v>1</v></c></row>
        <row r="1048576"><c r="XFD1048576"><v>1</v></c></row>"#;
    assert_eq!(table(xlsx_of_rows(&[("S", rows.to_owned())])).rows(), 2);
}
