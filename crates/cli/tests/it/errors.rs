use crate::shell::{Shell, assert_says};

#[test]
fn a_bad_table_gets_one_message_that_names_it() {
    let shell = Shell::new();
    for (contents, cause) in [
        ("", "empty"),
        ("a,y\n", "no rows"),
        ("a,y\n1,no\n2,no\n", "only one class"),
        ("a,y\n1,no\n2,yes,3\n3,no\n", "3"),
        ("a,y_\n1,no\n2,yes\n", "did you mean \"y_\""),
    ] {
        shell.write("bad.csv", contents);
        let message = shell.error("rules bad.csv --target y");
        assert!(
            message.starts_with("error: bad.csv: ") && message.lines().count() == 1,
            "{message}"
        );
        assert_says(&message, cause);
    }
    assert_says(&shell.error("rules absent.csv --target y"), "absent.csv");
    assert_says(&shell.error("predict penguins.csv penguins.csv"), "not a whole thumbrule model");
}

#[test]
fn a_bad_option_is_named() {
    let shell = Shell::new();
    for (option, cause) in [
        ("--metric auc", "balanced-accuracy"),
        ("--min-sensitivity 90", "sensitivity"),
        ("--max-conditions 5", "4"),
        ("--threads 0", "--threads"),
        ("--shard 0/4", "from 1 to N"),
        ("--search fast", "exact"),
        ("--direction year=up", "high"),
        ("--derive 'r = year /'", "expected a column"),
        ("--require yaer", "did you mean \"year\""),
        ("--time year --repeats 2", "--repeats"),
    ] {
        assert_says(&shell.error(&format!("rules penguins.csv --target sex {option}")), cause);
    }
    assert_says(&shell.error("rules penguins.csv"), "--target");
}

#[test]
fn no_output_overwrites_an_input() {
    let shell = Shell::new();
    let before = shell.read("penguins.csv");
    for line in [
        "rules penguins.csv --target sex --save ./penguins.csv",
        "rules breast_cancer.csv --target diagnosis --test penguins.csv --save penguins.csv",
        "evaluate penguins.csv --target sex --rule year>2007 --save penguins.csv",
        "merge penguins.csv --save penguins.csv",
    ] {
        assert_says(&shell.error(line), "is also an input");
    }
    assert_eq!(shell.read("penguins.csv"), before);
}
