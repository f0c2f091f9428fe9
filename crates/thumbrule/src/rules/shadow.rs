//! Tells when earlier lines of a list leave nothing for a later one.

use thumbrule_rules::{Condition, Rule, Test};

/// A line with more cases than this to check is taken to be reachable.
const MOST_CASES: usize = 100_000;

/// A value that stands for all those that answer the conditions alike.
#[derive(Clone, Copy)]
enum Cell<'a> {
    Number(f64),
    Label(Option<&'a str>),
}

/// Whether every conceivable row that meets `rule` meets one of the `earlier` rules that have no
/// other columns.
pub(super) fn is_shadowed<'a>(rule: &Rule, earlier: impl Iterator<Item = &'a Rule>) -> bool {
    let columns = rule.columns();
    let earlier: Vec<&Rule> =
        earlier.filter(|other| other.columns().iter().all(|name| columns.contains(name))).collect();
    let conditions: Vec<&Condition> =
        earlier.iter().flat_map(|other| other.conditions()).chain(rule.conditions()).collect();
    let cells: Vec<Vec<Cell>> = columns.iter().map(|name| cells(name, &conditions)).collect();
    let holds = |rule: &Rule, row: usize| {
        let met = |condition: &Condition| {
            let at = columns.iter().position(|&name| name == condition.column).unwrap_or_default();
            let stride: usize = cells[..at].iter().map(Vec::len).product();
            match cells[at][row / stride % cells[at].len()] {
                Cell::Number(value) => condition.test.met_by_number(value),
                Cell::Label(label) => condition.test.met_by_label(label),
            }
        };
        rule.answer(&mut rule.conditions().into_iter().map(met))
    };
    let cases = cells.iter().map(Vec::len).product();
    cases <= MOST_CASES
        && (0..cases).all(|row| !holds(rule, row) || earlier.iter().any(|other| holds(other, row)))
}

fn cells<'a>(column: &str, conditions: &[&'a Condition]) -> Vec<Cell<'a>> {
    let tests: Vec<&Test> =
        conditions.iter().filter(|one| one.column == column).map(|one| &one.test).collect();
    if tests.iter().all(|test| test.cut().is_none()) {
        let levels = tests.iter().filter_map(|test| test.level());
        return levels.map(Some).chain([Some(""), None]).map(Cell::Label).collect();
    }
    let cuts = tests.iter().filter_map(|test| test.cut().or_else(|| test.level()?.parse().ok()));
    let around = cuts.flat_map(|cut: f64| [cut.next_down(), cut, cut.next_up()]);
    around.chain([f64::NAN]).map(Cell::Number).collect()
}

#[cfg(test)]
mod tests {
    use thumbrule_rules::Predicate;

    use super::*;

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
}
