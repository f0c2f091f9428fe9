//! Rules as people type them, set against the table that they are meant for.

use thumbrule_rules::{Condition, Derived, Predicate, Rule, Test};
use thumbrule_search::Missing;
use thumbrule_table::{Table, Values};

use crate::Result;
use crate::data::find_label;
use crate::rules::Marks;

/// Reads a rule that a person typed for `table`. It may use the `derived` columns by name, and
/// its labels take the table's spelling.
pub fn typed_rule(text: &str, table: &Table, derived: &[Derived]) -> Result<Predicate> {
    let typed = Predicate::parse_for(text, table)?;
    let own = typed
        .derived()
        .iter()
        .map(|column| Ok(Derived { name: column.name.clone(), ..column.expanded(derived)? }));
    let definitions = own.chain(derived.iter().cloned().map(Ok)).collect::<Result<Vec<_>>>()?;
    let mut rule = typed.rule().clone();
    respell(&mut rule, table);
    Ok(Predicate::new(rule, &definitions))
}

fn respell(rule: &mut Rule, table: &Table) {
    match rule {
        Rule::AtLeast { of, .. } => of.iter_mut().for_each(|part| respell(part, table)),
        Rule::Condition(Condition { column, test: Test::Is(level) | Test::IsNot(level) }) => {
            if let Some(levels) = levels(table, column)
                && let Some(spelt) = find_label(levels, level)
            {
                level.clone_from(&levels[spelt]);
            }
        }
        Rule::Condition(_) => {}
    }
}

fn levels<'t>(table: &'t Table, column: &str) -> Option<&'t [String]> {
    match table.get(column)?.values() {
        Values::Category(labels) | Values::Text(labels) => Some(labels.levels()),
        _ => None,
    }
}

/// Applies a typed rule, and points out labels that no row has.
pub(crate) fn answer_typed_rule(
    rule: &Predicate,
    table: &Table,
    missing: Missing,
    notes: &mut Vec<String>,
) -> Result<Marks> {
    for Condition { column, test } in rule.rule().conditions() {
        if let Some((level, levels)) = test.level().zip(levels(table, column))
            && !levels.iter().any(|known| known == level)
        {
            let known = crate::error::listed(levels);
            notes.push(format!("No row has {column} = {level:?}; that column holds {known}."));
        }
    }
    Marks::new(rule, table, missing)
}
