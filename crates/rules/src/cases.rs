//! What a rule could answer on rows that no table holds, from a few values that stand for all.

use crate::condition::Meaning;
use crate::{Condition, Item, Rule, Test};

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

/// What a filled blank could make of each condition; `gaps` says which have blanks. Each
/// pulls one way, so two extremes serve, except where one value must answer several conditions.
pub(crate) fn fillings(rule: &Rule, gaps: &[bool]) -> Vec<Vec<bool>> {
    let conditions = rule.conditions();
    let helps = helps(rule);
    let extreme = |yes: bool| {
        let fill = |(Condition { test, .. }, &helps): (&&Condition, &bool)| match test.meaning() {
            Meaning::Known(known) => known,
            Meaning::Cut { .. } | Meaning::Among(..) => helps == yes,
        };
        conditions.iter().zip(&helps).map(fill).collect()
    };
    let mut fillings: Vec<Vec<bool>> = vec![extreme(false), extreme(true)];
    for name in rule.columns() {
        let uses = conditions.iter().zip(gaps).filter(|&(of, &gap)| gap && of.column == name);
        if (2..MAX_FILLINGS).contains(&uses.count()) {
            fillings =
                varied(&fillings, &conditions, name, false, MAX_FILLINGS).unwrap_or(fillings);
        }
    }
    fillings
}

/// For each condition, whether meeting it counts for the rule, and not against it.
pub(crate) fn helps(rule: &Rule) -> Vec<bool> {
    let of_item = |item: &Item| {
        Vec::from_iter(helps(&item.rule).into_iter().map(|helps| helps == (item.points >= 0.0)))
    };
    match rule {
        Rule::Condition(_) => vec![true],
        Rule::AtLeast { of, .. } => of.iter().flat_map(helps).collect(),
        Rule::Points { items, .. } => items.iter().flat_map(of_item).collect(),
    }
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
    let levels: Vec<&str> = tests().flat_map(Test::levels).map(String::as_str).collect();
    let mut outcomes: Vec<Vec<bool>> = if tests().any(|test| test.cut().is_some()) {
        let cuts = tests().filter_map(Test::cut).chain(levels.iter().flat_map(|text| text.parse()));
        let values = cuts.flat_map(|cut: f64| [cut.next_down(), cut, cut.next_up()]);
        values.map(|value| tests().map(|test| test.met_by_number(value)).collect()).collect()
    } else {
        let another = levels.concat() + "?";
        let answers = |label: &str| tests().map(|test| test.met_by_label(Some(label))).collect();
        levels.into_iter().map(answers).chain([answers(&another)]).collect()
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
