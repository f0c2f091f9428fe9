//! New data read for a saved model, and what is written back.

use serde_json::json;
use thumbrule_read::{CsvWriter, Source, read_text};
use thumbrule_table::Kind::{Category, Number, Text};

use crate::{assert_refused, options, shown, table, table_with, writers};

#[test]
fn one_row_is_read_as_training_was() {
    let model = json!({
        "kinds": {"ward": "category", "smoker": "category", "site": "category", "blood_sugar": "number"},
        "levels": {"ward": ["01", "02", "A3"], "smoker": ["No", "Yes"]},
    });
    for row in ["02,yes,,", "2,YES,NA,-"] {
        let table = table_with(format!("ward,smoker,site,Blood Sugar\n{row}\n"), model.clone());
        assert_eq!(shown(&table, "ward"), (Category, "02".to_owned()));
        assert_eq!(shown(&table, "smoker"), (Category, "Yes".to_owned()));
        assert_eq!(shown(&table, "site"), (Category, String::new()));
        assert_eq!(shown(&table, "blood_sugar"), (Number, String::new()));
    }
    assert_refused("ward,blood_sugar\n01,high\n", model, &["\"blood_sugar\"", "\"high\" (row 1)"]);
}

#[test]
fn a_barely_measured_patient_is_not_a_footnote() {
    for last in [",Yes,", ",,7.5", ",Ex,"] {
        let text = format!("ward,smoker,sugar\n02,Yes,5\n01,No,5\n,,\n{last}\n");
        assert_eq!(table_with(text, json!({"needed": ["sugar"]})).rows(), 4, "{last}");
    }
}

#[test]
fn a_new_genotype_is_not_taken_for_a_known_one() {
    let model = json!({"kinds": {"g": "category"}, "levels": {"g": ["AA", "BB"]}});
    assert_eq!(shown(&table_with("g,n\naa,1\n", model), "g").1, "aa");
}

#[test]
fn original_text_lines_up_with_the_table() {
    let source = Source::from_bytes("data", "Title\n\nid;x;y\n007;1,50;a\n;;\n008;NA;b\n");
    let text = read_text(&source, &options(json!({})), &["x".to_owned(), "id".to_owned()]).unwrap();
    assert_eq!(crate::names(&text), ["x", "id"]);
    assert_eq!(shown(&text, "id"), (Text, "007|008".to_owned()));
    assert_eq!(shown(&text, "x").1, "1,50|NA");
}

#[test]
fn written_text_runs_nothing_and_reads_back() {
    let cells = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", "-1", "-2.5%", "<=50K", "++", "-"];
    let mut bytes = Vec::new();
    let mut writer = CsvWriter::new(&mut bytes);
    writer.row(["x", "k"]).unwrap();
    cells.iter().for_each(|cell| writer.row([cell, "a"]).unwrap());
    writer.finish().unwrap();
    let written = String::from_utf8(bytes).unwrap();
    let expected = "x,k\n'=1+1 '@SUM(A1) '+cmd|x '-2+3 -1 -2.5% <=50K ++ - ";
    assert_eq!(written.replace(",a\n", " "), expected);
    assert_eq!(shown(&table(written), "x").1, cells.join("|"));
}

#[test]
fn a_row_of_blanks_is_a_row_of_new_data() {
    let lac = |bytes: &[u8]| {
        let model = json!({"kinds": {"lac": "number"}, "needed": ["lac"]});
        shown(&table_with(bytes, model), "lac").1
    };
    for (text, expected) in [
        ("age,lac\n70,2\n,\n30,1\n,\n", "2||1|"),
        ("age,lac\r\n,\r\n70,2\r\n\"\",\"\"", "|2|"),
        ("age\tlac\n70\t2\n\t\n", "2|"),
        ("age,lac\n,\n", ""),
        ("age,lac\n\n70,2\n\n30,1\n\n", "2|1"),
        ("age,lac\n70,2\n30,1\n,\nSource: the ward,\n,\n", "2|1"),
        ("lac\n3\n\"\"\n1\n", "3||1"),
        ("lac\n\n3\n\n1\n\n", "|3||1|"),
        ("lac\r\r\n3\r\r\n1\r\r\n", "3|1"),
        ("name,age,lac\nBob,70,2\nAnn,30,1\nthe man in bed four,,\n", "2|1|"),
    ] {
        assert_eq!(lac(text.as_bytes()), expected, "{text}");
    }
    let grid = [["age", "lac"], ["70", "2"], ["", ""], ["", ""], ["30", "1"]];
    let grid = grid.map(|row| row.map(String::from).to_vec()).to_vec();
    assert_eq!(lac(&writers::xlsx(&[("Data", &grid)])), "2|||1");
}
