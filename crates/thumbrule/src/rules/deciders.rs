//! Points out what decides most of an answer without being named in the rule.

use std::collections::BTreeMap;

use thumbrule_rules::{Findings, Predicate, Test};
use thumbrule_table::{Message, Values, listed, message, quoted};

/// The share of an answer's rows from which something is said.
const MOST: f64 = 0.5;

/// Notes on blanks, and on levels behind `!=`, among `rows`.
pub(super) fn unnamed(rule: &Predicate, found: &Findings, rows: &[u32]) -> Vec<Message> {
    let (yes, by_blank) = (found.yes(), found.depends_on_blank());
    let given = [true, false].map(|answer| {
        Vec::from_iter(rows.iter().map(|&row| row as usize).filter(|&row| yes[row] == answer))
    });
    let share = |rows: &Vec<usize>, count: usize| count as f64 / rows.len().max(1) as f64;
    let shares =
        given.each_ref().map(|rows| share(rows, rows.iter().filter(|&&row| by_blank[row]).count()));
    let mut notes = Vec::new();
    if shares.iter().any(|&share| share > MOST) {
        let mut blank =
            Vec::from_iter(found.columns().iter().filter(|of| of.blanks() > 0).map(|of| of.name()));
        blank.sort_unstable();
        blank.dedup();
        let [yes, no] = shares.map(|share| (100.0 * share).floor());
        notes.push(message!(
            "Blanks in {} decide {yes}% of the rule's yes answers and {no}% of its no answers, so it \
             partly tells what was recorded.",
            listed(&blank)
        ));
    }
    for (at, condition) in rule.rule().conditions().into_iter().enumerate() {
        let Values::Category(labels) = found.columns()[at].values() else { continue };
        // With one other level, the reader knows what is meant.
        let has_several = labels.levels().len() > condition.test.levels().len() + 1;
        if !(has_several && matches!(condition.test, Test::IsNot(_) | Test::NotIn(_))) {
            continue;
        }
        let without = |row: usize| {
            rule.rule().answer(
                &mut found.met().iter().enumerate().map(|(other, met)| other != at && met[row]),
            )
        };
        let mut decided: BTreeMap<&str, usize> = BTreeMap::new();
        for level in
            given[0].iter().filter(|&&row| !without(row)).filter_map(|&row| labels.get(row))
        {
            *decided.entry(level).or_default() += 1;
        }
        for (level, count) in decided.into_iter().filter(|of| share(&given[0], of.1) > MOST) {
            let (text, percent) = (rule.condition_text(condition), 100 * count / given[0].len());
            notes.push(message!(
                "The level {}, behind {text}, decides {percent}% of the rule's yes answers.",
                quoted(level)
            ));
        }
    }
    notes
}
