use serde_json::json;
use thumbrule_table::Kind;

use crate::{assert_refused, assert_warns, attempt, names, shown, table, table_with};

const CLEAN: &str = "name,age,sex\nAda,31,f\nBo,45.5,m\nCy,27,m\nDi,52,f\n";

#[test]
fn untidy_files_equal_the_clean_one() {
    let body = CLEAN.split_once('\n').unwrap().1;
    for untidy in [
        format!("# Exported: 2024-01-01, 10:00\n# Source: here\n{CLEAN}"),
        format!("Ward report\nDate:,2024-01-01,\n\n{CLEAN}"),
        format!("The \"new\" ward\n\"Unclosed title\n{CLEAN}"),
        format!("Details,Values,\n{CLEAN}"),
        format!("name,age,sex\n,years,\n{body}"),
        format!("{CLEAN}Total,155.5,\n"),
        format!("{CLEAN}\nPrinted by the ward\n"),
        format!("{CLEAN},,\n,38.9,\n"),
        format!("```csv\n{CLEAN}```\n"),
        format!("name,age,sex,\n{body}"),
        format!("name,age,sex\n{}", body.replace('\n', ",\n")),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.replace(',', "  "),
        CLEAN.replace(",f", ", \"f\""),
        "\"name\" \"age\" \"sex\"\n\"1\" Ada 31 f\n\"2\" Bo 45.5 m\n\"3\" Cy 27 m\n\"4\" Di 52 f\n"
            .to_owned(),
    ] {
        assert_eq!(table(&untidy), table(CLEAN), "{untidy}");
    }
}

#[test]
fn rows_with_little_in_them_are_kept() {
    for last in [
        "Eve,,",
        "P17,,",
        "Mary Ann van Dyke,,",
        ",33,",
        ",,m",
        ",,other",
        ",unknown,",
        "NA,NA,NA",
        "Average,40,",
        "Total,60,m",
    ] {
        assert_eq!(table(format!("{CLEAN}{last}\n")).rows(), 5, "{last}");
        assert_eq!(table(CLEAN.replacen('\n', &format!("\n{last}\n"), 1)).rows(), 5, "{last}");
    }
}

#[test]
fn broken_files_are_refused_by_line() {
    for (text, part) in [
        ("", "empty"),
        ("\n \n,,\n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2,3\n", "line 2 has 3 cells"),
        ("a,b,c\n1,2\n3,4,5\n", "line 2 has 2 cells"),
        ("a,b,c\n1,2,3\n4,5,6\n7\n", "line 4 has 1 cell"),
        ("a,b\n1,x\n2,\"y\n3,z\n", "quote opens on line 3"),
        ("a,b\n1,\"x\n2,y\n3,\"z\"\n", "quote opens on line 2"),
    ] {
        assert_refused(text, json!({}), &["data: ", part]);
    }
    assert_refused(format!("{CLEAN}Ev"), json!({}), &["line 6"]);
}

#[test]
fn a_missing_header_is_noticed() {
    for text in ["5.1,3.5,a\n4.9,3.0,a\n4.7,3.2,b\n", "x,s\nx,y\nb,s\nb,y\n", "1,0\n0,1\n1,1\n"] {
        let reading = attempt(text, json!({})).unwrap();
        assert_eq!(reading.table.rows(), text.lines().count());
        assert_eq!(names(&reading.table)[..2], ["column_1", "column_2"]);
        assert_warns(&reading, "no header");
    }
}

#[test]
fn numbers_can_be_names() {
    let body = "\n7,4,9\n3,8,2\n6,1,5\n";
    for header in ["0,1,2", "2019,2021,2024", "id,207,31", "<30,>=7,[0-10)"] {
        assert_eq!(names(&table(format!("{header}{body}"))).join(","), header);
    }
    assert_eq!(
        names(&table_with(format!("9,4,7{body}"), json!({"header": true}))),
        ["9", "4", "7"]
    );
}

#[test]
fn options_overrule_the_guesses() {
    let text = format!("a,b,c\n{CLEAN}Total,1,\n");
    assert_eq!(table_with(&text, json!({"skip_rows": 1, "skip_footer": 0})).rows(), 5);
    assert_eq!(table_with(&text, json!({"skip_rows": 1, "skip_footer": 2})).rows(), 3);
    assert_eq!(table_with("a,b\nc,d\n", json!({"header": false})).rows(), 2);
    assert_eq!(names(&table_with("a:b\n1:2\n", json!({"delimiter": ":"}))), ["a", "b"]);
    let greek = table_with(b"x\n\xe1\n", json!({"encoding": "greek"}));
    assert_eq!(shown(&greek, "x").1, "α");
}

#[test]
fn names_are_made_distinct() {
    let table = table(",a,a,a_2,,\"two\nlines\"\nr1,1,2,3,4,5\nr2,6,7,8,9,0\n");
    assert_eq!(names(&table), ["row_name", "a", "a_3", "a_2", "column_5", "two lines"]);
    assert_eq!(shown(&table, "row_name").0, Kind::Text);
}

#[test]
fn a_header_may_start_like_a_comment() {
    assert_eq!(names(&table("#,age\n1,30\n2,40\n")), ["#", "age"]);
    assert_eq!(
        names(&table("## Version 2\n#gene\tsymbol\ng1\tABL\ng2\tBCR\n")),
        ["#gene", "symbol"]
    );
}

#[test]
fn a_first_row_of_codes_is_not_units() {
    assert_eq!(shown(&table("ward,x\nA3,\n01,1\n02,2\n01,3\n"), "ward").1, "A3|01|02|01");
}

#[test]
fn a_single_column_keeps_its_spaces() {
    assert_eq!(shown(&table("full name\nAda L\nBo D\n"), "full name").1, "Ada L|Bo D");
}

#[test]
fn a_total_must_be_borne_out_in_a_table_of_any_length() {
    for rows in [50, 60_000] {
        let row = |at: usize| format!("{},{},{}\n", ["good", "poor"][at % 2], 40 + at % 10, at % 2);
        let text = format!("grade,age,y\n{}", (0..rows).map(row).collect::<String>());
        let total = format!("Total,{},{}", rows / 2 * 89, rows / 2);
        for (last, kept) in [
            ("average,61,1", 1),
            ("total,44,1", 1),
            ("average,44.5,0.5", 0),
            (&total, 0),
            (&format!("fair,,\n{total}"), 1),
        ] {
            assert_eq!(table(format!("{text}{last}\n")).rows(), rows + kept, "{last}");
        }
    }
}

#[test]
fn an_index_is_kept_unless_it_counts_the_rows() {
    let indexed = |index: &str| {
        table(index.split('|').fold(",x\n".to_owned(), |text, at| format!("{text}{at},2.5\n")))
    };
    for index in ["0|1|2", "1|2|3"] {
        assert_eq!(names(&indexed(index)), ["x"]);
    }
    assert_eq!(
        names(&table_with(",x\n0,2.5\n1,3.5\n", json!({"kinds": {"row_name": "text"}}))),
        ["x"]
    );
    for index in ["1000|1000|1007", "0|1|0|1", "1|2|5", "007|008|009"] {
        assert_eq!(shown(&indexed(index), "row_name"), (Kind::Text, index.to_owned()));
    }
}
