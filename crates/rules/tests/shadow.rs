//! A line of a list that earlier lines leave nothing for.

use thumbrule_rules::{Predicate, is_shadowed};

fn shadowed(rule: &str, earlier: &[&str]) -> bool {
    let parse = |text: &str| text.parse::<Predicate>().unwrap().rule().clone();
    is_shadowed(&parse(rule), Vec::from_iter(earlier.iter().map(|text| parse(text))).iter())
}

#[test]
fn a_line_is_shadowed_only_if_no_row_could_reach_it() {
    assert!(shadowed("a <= 1.4", &["a <= 1.4"]));
    assert!(shadowed("a > 3 and c = \"x\"", &["b > 0", "a > 2"]));
    assert!(shadowed("a is present", &["a > 2", "a <= 2"]));
    assert!(shadowed("c = \"x\"", &["c != \"y\""]));
    assert!(!shadowed("a > 2", &["a > 3"]));
    assert!(!shadowed("a > 3 or b > 0", &["a > 2"]));
    assert!(!shadowed("c != \"y\"", &["c = \"x\""]));
    assert!(!shadowed("b > 0 or a is missing", &["a > 2", "a <= 2"]));
}
