//! What clinical systems and statistics programs export.

use serde_json::json;
use thumbrule_read::{split_codes, unmatched_codes};
use thumbrule_table::Kind::{Category, Date, Number, Text};

use crate::{assert_refused, assert_warns, attempt, names, shown, table, table_with};

fn column(name: &str, cells: impl IntoIterator<Item = impl ToString>) -> String {
    let rows = cells.into_iter().map(|cell| format!("k\t{}\n", cell.to_string()));
    format!("key\t{name}\n{}", rows.collect::<String>())
}

#[test]
fn blanks_that_give_a_reason_are_blanks() {
    let reading = attempt(column("x", ["1", ".a", "2", "[Not Available]"]), json!({})).unwrap();
    assert_eq!(shown(&reading.table, "x"), (Number, "1||2|".to_owned()));
    assert_warns(&reading, "\".a\", \"[Not Available]\"");
    assert_eq!(shown(&table(column("x", [".c", ".py", ".c"])), "x").1, ".c|.py|.c");
    let model = json!({"kinds": {"x": "category"}, "levels": {"x": ["I", "[Unknown]"]}});
    assert_eq!(shown(&table_with(column("x", ["I", "[Unknown]"]), model), "x").1, "I|[Unknown]");
}

#[test]
fn every_code_is_pointed_out_in_a_form_that_blanks_it() {
    let cases: [(&[i32], _); 6] = [
        (&[-9, -8, -7], 0..80),
        (&[777, 999], 0..80),
        (&[99, 999], 0..20),
        (&[-9999, -8888], -5..80),
        (&[-9, 998, 999], 1..80),
        (&[7, 9], 1..6),
    ];
    for (codes, values) in cases {
        let text = column("x", values.clone().chain(codes.repeat(3)));
        let note = attempt(&text, json!({})).unwrap().notes.pop().unwrap().text.spelt(crate::flag);
        let list = note.split_once("--missing-code ").unwrap().1.trim_end_matches('.');
        let read =
            table_with(&text, json!({"missing_codes": split_codes(&list.replace("COLUMN", "x"))}));
        assert_eq!(read.column("x").unwrap().blanks(), 3 * codes.len(), "{note}");
    }
    for values in [-9..10, 0..100, 1..10, -2..9] {
        let notes = attempt(column("x", values.cycle().take(400)), json!({})).unwrap().notes;
        assert!(notes.iter().all(|note| !note.important), "{notes:?}");
    }
}

#[test]
fn a_list_of_codes_is_told_from_a_number_with_a_comma() {
    assert_eq!(split_codes("age=-7,-8,bmi=0"), ["age=-7", "age=-8", "bmi=0"]);
    assert_eq!(split_codes("Refused,Lost"), ["Refused", "Lost"]);
    for one in ["9,999", "-99,9", "-200,0", "999,999", "No answer, refused"] {
        assert_eq!(split_codes(one), [one]);
    }
    assert_eq!(
        shown(&table_with("k;x\na;1,5\nb;-99,9\n", json!({"missing_codes": ["-99,9"]})), "x").1,
        "1.5|"
    );
}

#[test]
fn a_code_that_matches_nothing_is_named() {
    let codes = ["-9", "lost", "-99", "k=-9"].map(String::from);
    let read = table_with("k,x\na,1\nlost,-9\n", json!({"missing_codes": codes}));
    assert!(unmatched_codes(&read, &codes).unwrap().to_string().ends_with(" \"-99\", \"k=-9\"."));
}

#[test]
fn one_refusal_lists_every_column_but_identifiers() {
    let row = |at| format!("{at},{at}.5,{at},{at}\n");
    let text = format!(
        "a,b,patient_id,CaseNo\n{}about 5,<0.1,new,new\n",
        (1..30).map(row).collect::<String>()
    );
    assert_refused(&text, json!({}), &["2 columns need", "\"a\"", "\"b\"", "--censored"]);
    assert_eq!(shown(&table_with(&text, json!({"unused": ["a", "b"]})), "CaseNo").0, Text);
}

#[test]
fn the_target_is_found_in_another_case() {
    let given = json!({"target": "died", "label_columns": ["died"]});
    assert_eq!(names(&table_with("x,Died\n1,0\n2,1\n", given)), ["x", "died"]);
}

#[test]
fn a_blood_pressure_is_two_numbers() {
    let text = column("BP", ["120/80", "135 / 85", "", "99/60", "160/100 mmHg", "141/90"]);
    assert_eq!(shown(&table(&text), "BP_systolic"), (Number, "120|135||99|160|141".to_owned()));
    assert_eq!(shown(&table(&text), "BP_diastolic").1, "80|85||60|100|90");
    assert_eq!(shown(&table_with(&text, json!({"category": ["BP"]})), "BP").0, Category);
    let model = json!({"kinds": {"BP_diastolic": "number"}, "needed": ["BP_diastolic"]});
    assert_eq!(shown(&table_with(column("BP", ["120/80"]), model), "BP_diastolic").1, "80");
    let eyesight = column("sight", [20, 25, 30, 40, 60, 200].map(|feet| format!("20/{feet}")));
    assert_eq!(shown(&table(eyesight), "sight").0, Category);
}

#[test]
fn months_are_dates() {
    for month in ["Feb-1970", "February 1970", "02/1970", "1970/02", "1970-Feb", "Feb-70"] {
        assert_eq!(
            shown(&table(column("m", [month; 2])), "m"),
            (Date, "2678400|2678400".to_owned())
        );
    }
}

#[test]
fn a_records_own_row_fills_its_repeats() {
    let text = "record_id,redcap_repeat_instrument,redcap_repeat_instance,smoker,pulse\n\
                1,,,1,\n1,visit,1,,68\n2,,,0,\n2,visit,1,,70\n2,visit,2,,\n3,visit,1,,90\n";
    assert_eq!(shown(&table(text), "smoker").1, "1|1|0|0|0|");
    assert_eq!(shown(&table(text), "pulse").1, "|68||70||90");
    let reading = attempt(text, json!({"target": "smoker"})).unwrap();
    assert_eq!(shown(&reading.table, "smoker").1, "1||0|||");
    assert_warns(&reading, "\"pulse\" blank");
}

#[test]
fn r_writes_row_names_and_backslashes() {
    assert_eq!(names(&table("a\tb\n7157\t1.5\t2\n672\t2.5\t3\n")), ["row_name", "a", "b"]);
    let text = "\"x\" \"note\"\n\"1\" 5 \"said \\\"no way\\\" twice\"\n\"2\" 6 \"5\\\"\"\n\"3\" 7 \"C:\\\"\n";
    assert_eq!(shown(&table(text), "note").1, "said \"no way\" twice|5\"|C:\\");
    assert_refused("RDX3\nX\n", json!({}), &["R data file", "write.csv"]);
}

#[test]
fn a_series_matrix_is_a_sample_sheet_whatever_its_descriptions_hold() {
    let protocol = format!("!Sample_protocol\t\"{}\"\n", "Step one.\rStep two. ".repeat(20_000));
    let head = format!(
        "!Series_title\t\"t\"\n{protocol}!Sample_characteristics_ch1\t\"group: a\"\t\"group: b\"\n\
         !series_matrix_table_begin\n\"ID_REF\"\t\"GSM1\"\t\"GSM2\"\n"
    );
    let whole = format!("{head}\"p\"\t1\t2\n\"q\"\t3\t4\n!series_matrix_table_end\n");
    assert_eq!(shown(&table(whole), "group").1, "a|b");
    let sheet = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&sheet, format!("{head}!series_matrix_table_end\n")).unwrap();
    let given = json!({"transpose": true, "labels": sheet.path()});
    assert_eq!(shown(&table_with("gene,GSM2,GSM1\ng,1,2\nh,3,4\n", given), "group").1, "b|a");
}
