use serde_json::json;
use thumbrule_table::Kind::{Category, Date};

use crate::{assert_refused, shown, table, table_with};

fn arff(kind: &str, rows: &str) -> String {
    format!("@relation r\n@attribute x {kind}\n@attribute y {{no,yes}}\n@data\n{rows}\n")
}

#[test]
fn dates_follow_their_declared_format() {
    let forms = [
        ("", "1970-02-01T00:00:00"),
        ("\"dd/MM/yyyy\"", "01/02/1970"),
        ("yy-MM-dd", "70-02-01"),
        ("yyyyMM", "197002"),
        ("'d MMM yyyy h:mm a Z'", "'1 Feb 1970 1:00 AM +0100'"),
    ];
    for (form, cell) in forms {
        let read = table(arff(&format!("date {form}"), &format!("{cell},no\n?,yes")));
        assert_eq!(shown(&read, "x"), (Date, "2678400|".to_owned()), "{form}");
    }
    assert_refused(arff("date yyyy-ww", "1970-05,no"), json!({}), &["date format"]);
    assert_refused(arff("date dd/MM/yyyy", "02/13/1970,no"), json!({}), &["line 5"]);
}

#[test]
fn declared_levels_and_strings_are_taken_as_written() {
    assert_eq!(shown(&table(arff("{EU,NA}", "NA,no\n?,no\nEU,yes")), "x").1, "NA||EU");
    let strings = table(arff("string", "'007',no\n'7',no"));
    assert_eq!(shown(&strings, "x"), (Category, "007|7".to_owned()));
}

#[test]
fn spaces_separate_cells_too() {
    assert_eq!(shown(&table(arff("numeric", "1 no\n2,,yes,\n3\tno")), "y").1, "no|yes|no");
}

#[test]
fn weights_are_never_dropped_unasked() {
    for rows in ["1,no,{5}\n2,yes", "{0 1},{5}\n{0 2,1 yes} {1}"] {
        assert_refused(arff("numeric", rows), json!({}), &["--weight instance_weight"]);
        let read = table_with(arff("numeric", rows), json!({"weight": "instance_weight"}));
        assert_eq!(shown(&read, "instance_weight").1, "5|1");
    }
}
