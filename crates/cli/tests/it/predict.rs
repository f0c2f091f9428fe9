use std::process::Stdio;

use crate::shell::{Shell, assert_says};

/// A shell with a model of `dose > 2 and site = "01"`, whose labels are `=ill` and `well`.
fn with_model() -> Shell {
    let shell = Shell::new();
    let row = |row: usize| {
        let (dose, site) = (row % 5, ["01", "02", "other"][row % 3]);
        format!("{dose},{site},{}\n", if dose > 2 && site == "01" { "=ill" } else { "well" })
    };
    shell.write("train.csv", format!("dose,site,y\n{}", (0..150).map(row).collect::<String>()));
    shell.run("rules train.csv --target y --missing-code -999 --save model.json");
    shell
}

fn columns(csv: &str, count: usize) -> Vec<String> {
    csv.lines().map(|line| line.split(',').take(count).collect::<Vec<_>>().join(",")).collect()
}

#[test]
fn new_rows_are_read_as_training_was_and_blanks_are_flagged() {
    let shell = with_model();
    shell.write("new.csv", "id,site,dose\n007,01,4\n008,01,\n009,02,\n010,03,4\n011,01,-999\n");
    let (csv, notes) = shell.run("predict model.json new.csv --keep id");
    let expected = [
        "row,id,prediction,depends_on_blank",
        "1,007,'=ill,no",
        "2,008,well,yes",
        "3,009,well,no",
        "4,010,well,no",
        "5,011,well,yes",
    ];
    assert_eq!(columns(&csv, 4), expected);
    assert_says(&csv, "not met: dose > 2; blank: dose");
    assert_says(&notes, "\"03\", never seen in training");
}

#[test]
fn one_row_is_enough_even_with_a_column_left_blank() {
    let shell = with_model();
    shell.write("one.csv", "dose,site\n4,\n");
    assert_eq!(columns(&shell.run("predict model.json one.csv").0, 3)[1], "1,well,yes");
    shell.write("short.csv", "doses,site\n4,01\n");
    assert_says(&shell.error("predict model.json short.csv"), "no column \"dose\"");
}

#[test]
fn saved_and_typed_rules_are_scored_alike() {
    let shell = with_model();
    let saved = shell.json("evaluate train.csv --model model.json");
    let typed = shell.json("evaluate train.csv --target y --rule 'dose >= 3 AND site = 1'");
    for result in [saved, typed] {
        assert_eq!([&result["tp"], &result["fp"], &result["fn"], &result["tn"]], [20, 0, 0, 130]);
    }
    assert_says(&shell.run("evaluate train.csv --model model.json").0, "found 20, missed 0");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let shell = with_model();
    shell.write("many.csv", format!("dose,site\n{}", "4,01\n".repeat(20_000)));
    let mut command = shell.command("predict model.json many.csv");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("error"));
}
