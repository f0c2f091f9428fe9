//! Models that version 0.1.0 saved, each beside what it predicted. Never edit those files.

use std::fs;
use std::path::Path;

use crate::shell::Shell;

#[test]
fn a_model_of_each_kind_keeps_its_predictions() {
    let (shell, folder) =
        (Shell::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format_1"));
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    shell.write("rows.csv", read("rows.csv"));
    for kind in ["rule", "list", "derived", "omit", "typed", "tree"] {
        shell.write("model.json", read(&format!("{kind}.json")));
        assert_eq!(
            shell.run("predict model.json rows.csv").0,
            read(&format!("{kind}.csv")),
            "{kind}"
        );
    }
}
