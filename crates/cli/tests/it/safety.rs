//! No file is lost, and no table's text steers the screen.

use std::fs::File;

use crate::shell::{Shell, assert_says};

fn table(labels: [&str; 3]) -> String {
    let row = |at: usize| format!("{},\"{}\",\"{}\"\n", at % 7, labels[at % 3], labels[at % 3]);
    format!("x\u{202e}Z,c,y\n{}", (0..60).map(row).collect::<String>())
}

#[test]
fn an_output_does_not_replace_standard_input() {
    let (shell, text) = (Shell::new(), table(["a", "b", "c"]));
    shell.write("in.csv", &text);
    let mut command = shell.command("select - --target y --out in.csv");
    let input = File::open(command.get_current_dir().unwrap().join("in.csv")).unwrap();
    let output = command.stdin(input).output().unwrap();
    assert_says(&String::from_utf8_lossy(&output.stderr), "is also an input");
    assert_eq!(shell.read("in.csv"), text);
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_takes_no_files_is_found_before_the_table_is_read() {
    assert_says(&Shell::new().error("rules absent.csv --target y --save /proc/m.json"), "m.json");
}

#[test]
fn names_and_labels_are_escaped_on_the_screen() {
    let shell = Shell::new();
    shell.write("t.csv", table(["a\nZ", "b\tZ\u{1b}", "c\u{200f}Z"]));
    let event = "--positive 'a\nZ'";
    let lines = [
        "rules --max-conditions 1".to_owned(),
        format!("rules --max-conditions 1 {event} --by c"),
        format!("evaluate --rule 'c = \"a\nZ\"' {event}"),
        "patterns".to_owned(),
        "select".to_owned(),
    ];
    for line in lines {
        let (screen, notes) = shell.run(&format!("{line} t.csv --target y"));
        let shown = screen + &notes;
        assert!(!shown.contains(['\t', '\u{1b}', '\u{200f}', '\u{202e}']), "{shown}");
        assert!(shown.lines().all(|line| !line.ends_with('a')), "{shown}");
        assert!(
            shown.contains(r"\nZ") || shown.contains(r"\u{200f}Z") || shown.contains(r"\tZ"),
            "{shown}"
        );
    }
    assert_says(&shell.error("rules t.csv --target y --min-precision 1e300"), "not 1e300");
}
