use std::io::Write;

use serde_json::json;
use thumbrule_read::{ReadError, Reading};
use thumbrule_table::Kind::{Category, Number, Text};

use crate::{assert_refused, assert_warns, attempt, names, shown, table, table_with};

const MATRIX: &str = "About,Probe,3,call,1,call,2,call\n\
    a gene,g1,30,A,10,P,20,A\nanother gene,g2,3.5,P,NA,A,2.5,A\n";

fn joined(matrix: &str, labels: &str) -> Result<Reading, ReadError> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(labels.as_bytes()).unwrap();
    attempt(matrix, json!({"transpose": true, "labels": file.path()}))
}

#[test]
fn labels_are_joined_by_name_not_by_order() {
    let reading = joined(MATRIX, ",patient,cancer\n1,2,ALL\n2,3,AML\n3,9,ALL\n").unwrap();
    assert_eq!(names(&reading.table), ["sample", "g1", "g2", "cancer"]);
    assert_eq!(shown(&reading.table, "sample"), (Text, "3|1|2".to_owned()));
    assert_eq!(shown(&reading.table, "g2"), (Number, "3.5||2.5".to_owned()));
    assert_eq!(shown(&reading.table, "cancer").1, "AML||ALL");
    assert_warns(&reading, "no row for 1 sample, left blank: \"1\"");
    assert_warns(&reading, "that the table lacks: \"9\"");
}

#[test]
fn names_that_r_has_changed_still_match() {
    let matrix = "X01.A\tX02.A\ng1\t1.5\t2.5\ng2\t3.5\t4.5\n";
    let table = joined(matrix, "id,y\n02-A,b\n01-A,a\n").unwrap().table;
    assert_eq!(shown(&table, "y").1, "a|b");
    assert_eq!(shown(&table, "g2").1, "3.5|4.5");
}

#[test]
fn a_doubtful_sample_sheet_is_refused() {
    for (labels, part) in [
        ("id,y\ns1,a\ns2,b\n", "names of the samples (\"3\", \"1\", \"2\")"),
        ("id,y\n1,a\n2,b\n3,b\n1,b\n", "sample \"1\" twice"),
        ("id,rank,y\n1,2,a\n2,3,b\n3,1,b\n", "\"id\", \"rank\""),
    ] {
        let message = joined(MATRIX, labels).unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn a_row_of_classes_becomes_a_column() {
    let text = "gene,s1,s2\nclass,ALL,AML\ng1,1.5,2\ng2,3,4\ng1,5,6\n";
    let table = table_with(text, json!({"transpose": true}));
    assert_eq!(names(&table), ["sample", "class", "g1", "g2", "g1_2"]);
    assert_eq!(shown(&table, "class"), (Category, "ALL|AML".to_owned()));
    assert_eq!(shown(&table, "g1"), (Number, "1.5|2".to_owned()));
}

const GEO: &str = "!Series_title\t\"A study\"\n\n!Sample_title\t\"first\"\t\"second\"\n\
    !Sample_characteristics_ch1\t\"age: 61\"\t\"tissue: normal\"\n\
    !Sample_characteristics_ch1\t\"tissue: tumour\"\t\"\"\n\
    !series_matrix_table_begin\n\"ID_REF\"\t\"GSM1\"\t\"GSM2\"\n";

#[test]
fn a_series_matrix_gives_samples_and_their_characteristics() {
    let table = table(format!("{GEO}7\t6.471\tnull\n8\t5.070\t4.497\n!series_matrix_table_end\n"));
    assert_eq!(names(&table), ["sample", "title", "age", "tissue", "7", "8"]);
    assert_eq!(shown(&table, "tissue"), (Category, "tumour|normal".to_owned()));
    assert_eq!(shown(&table, "age"), (Number, "61|".to_owned()));
    assert_eq!(shown(&table, "7"), (Number, "6.471|".to_owned()));
    assert_refused(format!("{GEO}!series_matrix_table_end\n"), json!({}), &["no measurements"]);
}
