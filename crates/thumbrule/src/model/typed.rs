//! Rules as people type them, set against the table that they are meant for.

use thumbrule_rules::{Condition, Derived, Predicate, Rule};
use thumbrule_table::{Message, Table, Values, listed, message};

use crate::data::find_label;
use crate::error::Result;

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
    for Condition { column, test } in rule.conditions_mut() {
        if let Some(levels) = levels(table, column) {
            *test =
                test.respelt(|own| find_label(levels, own).map_or(own, |at| &levels[at]).clone());
        }
    }
}

fn levels<'t>(table: &'t Table, column: &str) -> Option<&'t [String]> {
    match table.get(column)?.values() {
        Values::Category(labels) | Values::Text(labels) => Some(labels.levels()),
        _ => None,
    }
}

/// A note for each label of a typed rule that no row has.
pub(crate) fn absent_labels(rule: &Predicate, table: &Table) -> Vec<Message> {
    let mut notes = Vec::new();
    for Condition { column, test } in rule.rule().conditions() {
        let Some(levels) = levels(table, column) else { continue };
        notes.extend(test.levels().iter().filter(|level| !levels.contains(level)).map(|level| {
            message!("No row has {column} = {level:?}; that column holds {}.", listed(levels))
        }));
    }
    notes
}
