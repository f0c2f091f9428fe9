//! What a rule could answer on rows that no table holds, from a few values that stand for all.

use crate::{Condition, Rule, Test};

/// The most ways of filling a row's blanks that are tried one by one.
const MAX_FILLINGS: usize = 128;
/// A rule with more cases than this to check is taken to be reachable.
const MAX_CASES: usize = 100_000;

/// Whether every conceivable row that meets `rule` meets one of the `earlier` rules that have no
/// other columns.
pub fn is_shadowed<'a>(rule: &Rule, earlier: impl Iterator<Item = &'a Rule>) -> bool {
    let columns = rule.columns();
    let earlier: Vec<&Rule> =
        earlier.filter(|other| other.columns().iter().all(|name| columns.contains(name))).collect();
    let conditions: Vec<&Condition> =
        earlier.iter().chain([&rule]).flat_map(|rule| rule.conditions()).collect();
    let vary = |cases: Vec<_>, name| varied(&cases, &conditions, name, true, MAX_CASES);
    let is_taken = |case: &Vec<bool>| {
        let met = &mut case.iter().copied();
        earlier.iter().any(|other| other.answer(met)) || !rule.answer(met)
    };
    let cases = columns.into_iter().try_fold(vec![vec![false; conditions.len()]], vary);
    cases.is_some_and(|cases| cases.iter().all(is_taken))
}

/// What a filled blank could make of each condition; `gaps` says which have blanks. Rules are
/// monotone, so two extremes serve, except where one value must answer several conditions.
pub(crate) fn fillings(rule: &Rule, gaps: &[bool]) -> Vec<Vec<bool>> {
    let conditions = rule.conditions();
    let tests = || conditions.iter().map(|condition| &condition.test);
    let mut fillings: Vec<Vec<bool>> = vec![
        tests().map(|test| *test == Test::Present).collect(),
        tests().map(|test| *test != Test::Missing).collect(),
    ];
    for name in rule.columns() {
        let uses = conditions.iter().zip(gaps).filter(|&(of, &gap)| gap && of.column == name);
        if (2..MAX_FILLINGS).contains(&uses.count()) {
            fillings =
                varied(&fillings, &conditions, name, false, MAX_FILLINGS).unwrap_or(fillings);
        }
    }
    fillings
}

/// Each of `cases` with each way in which one value of `column` can answer the conditions on it,
/// unless that makes more than `most`.
fn varied(
    cases: &[Vec<bool>],
    conditions: &[&Condition],
    column: &str,
    may_be_blank: bool,
    most: usize,
) -> Option<Vec<Vec<bool>>> {
    let places = || (0..conditions.len()).filter(|&at| conditions[at].column == column);
    let tests: Vec<&Test> = places().map(|at| &conditions[at].test).collect();
    let tests = || tests.iter().copied();
    let another = tests().filter_map(Test::level).collect::<String>() + "?";
    let mut outcomes: Vec<Vec<bool>> = if tests().any(|test| test.cut().is_some()) {
        let cuts = tests().filter_map(|test| test.cut().or_else(|| test.level()?.parse().ok()));
        let values = cuts.flat_map(|cut: f64| [cut.next_down(), cut, cut.next_up()]);
        values.map(|value| tests().map(|test| test.met_by_number(value)).collect()).collect()
    } else {
        let labels = Vec::from_iter(tests().filter_map(Test::level)).into_iter();
        let labels = labels.chain([another.as_str()]);
        labels.map(|label| tests().map(|test| test.met_by_label(Some(label))).collect()).collect()
    };
    outcomes.extend(may_be_blank.then(|| tests().map(|test| test.met_by_label(None)).collect()));
    outcomes.sort_unstable();
    outcomes.dedup();
    let with = |case: &Vec<bool>, outcome: &Vec<bool>| {
        let mut case = case.clone();
        places().zip(outcome).for_each(|(at, &met)| case[at] = met);
        case
    };
    let all = cases.iter().flat_map(|case| outcomes.iter().map(move |outcome| with(case, outcome)));
    (cases.len() * outcomes.len() <= most).then(|| all.collect())
}
