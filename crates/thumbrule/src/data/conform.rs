//! Makes the columns of one table mean what they meant in another.

use std::collections::{HashMap, HashSet};

use thumbrule_read::{caseless_levels, target_codes};
use thumbrule_rules::{Derived, Expression};
use thumbrule_table::{
    Categories, Column, Kind, Message, Numbers, Setting, Table, Values, listed, message, quoted,
};

use crate::error::{Error, Result};

/// Where `wanted` is among `labels`: as it is spelt, or else in another case or as the same number.
pub(crate) fn find_label(labels: &[String], wanted: &str) -> Option<usize> {
    labels.iter().position(|label| label == wanted).or_else(|| {
        let wanted = plain_form(wanted);
        labels.iter().position(|label| plain_form(label) == wanted)
    })
}

fn plain_form(label: &str) -> String {
    match label.trim().parse::<f64>() {
        // Longer runs of digits can differ and still round to the same number.
        Ok(number) if number.abs() < 1e15 => (number + 0.0).to_string(),
        _ => label.trim().to_lowercase(),
    }
}

/// `column` as `kind`. Another spelling of one of the known `levels` (`1` for `01`, `yes` for
/// `Yes`) becomes that level, unless case matters in it. No row depends on another.
pub(crate) fn conformed(column: &Column, kind: Kind, levels: &[String]) -> Result<Column> {
    let name = column.name();
    match kind {
        Kind::Number | Kind::Date if column.kind() == kind => Ok(column.clone()),
        Kind::Number | Kind::Date => {
            let expression = Expression::Column(name.to_owned());
            Ok(Derived { name: name.to_owned(), expression }
                .compute(&Table::new(vec![column.clone()])?)?)
        }
        Kind::Category | Kind::Text => {
            let cells = column.labels();
            let spelling = respelt(cells.levels(), levels);
            let cells = if spelling == cells.levels() {
                cells
            } else {
                Categories::from_codes(spelling, cells.codes().to_vec())
            };
            Ok(Column::new(name, Values::Category(cells)))
        }
    }
}

fn respelt(labels: &[String], levels: &[String]) -> Vec<String> {
    let known: HashSet<&String> = levels.iter().collect();
    if labels.iter().all(|label| known.contains(label)) {
        return labels.to_vec();
    }
    let caseless: HashSet<&str> = caseless_levels(levels).into_iter().collect();
    let plain: HashMap<String, &String> =
        levels.iter().map(|level| (plain_form(level), level)).collect();
    let spelling = |label: &String| {
        let is_same =
            |level: &&String| caseless.contains(level.as_str()) || level.trim() == label.trim();
        let level = plain.get(&plain_form(label)).copied().filter(is_same);
        level.filter(|_| !known.contains(label)).unwrap_or(label).clone()
    };
    labels.iter().map(spelling).collect()
}

pub(crate) fn stacked(above: &Column, below: &Column) -> Result<Column> {
    let values = match above.values() {
        Values::Category(own) | Values::Text(own) => {
            let more = conformed(below, above.kind(), own.levels())?.labels();
            let shifted =
                more.codes().iter().map(|code| code.saturating_add(own.levels().len() as u32));
            let codes = own.codes().iter().copied().chain(shifted).collect();
            Values::Category(
                Categories::from_codes([own.levels(), more.levels()].concat(), codes)
                    .ordered_like(own),
            )
        }
        Values::Number(own) | Values::Date(own) => {
            let below = conformed(below, above.kind(), &[])?;
            let (Values::Number(more) | Values::Date(more)) = below.values() else {
                unreachable!("a column conformed to numbers holds numbers")
            };
            let written = (0..more.len()).map(|row| more.written(more.get(row)));
            Values::Number(with_precision(own, own.to_f64().iter().copied().chain(written)))
        }
    };
    Ok(above.with_values(values))
}

fn with_precision(of: &Numbers, values: impl Iterator<Item = f64>) -> Numbers {
    match of {
        Numbers::F32(_) => values.map(|value| value as f32).collect::<Vec<_>>().into(),
        Numbers::F64(_) => values.collect::<Vec<_>>().into(),
    }
}

/// The missing codes that hold for the target, each under its name.
pub(super) fn codes_of_target(
    target: Option<&Column>,
    all: &[String],
    notes: &mut Vec<Message>,
) -> Vec<String> {
    let Some(target) = target.filter(|_| !all.is_empty()) else { return Vec::new() };
    let (name, labels) = (target.name(), target.labels());
    let codes = target_codes(name, labels.levels(), all);
    for code in all.iter().map(|code| code.trim()) {
        if !codes.contains(&code) && find_label(labels.levels(), code).is_some() {
            notes.push(message!(
                "{code:?} is not a blank in the target {name:?}, which would have one class left."
            ));
        }
    }
    codes.iter().map(|code| format!("{name}={code}")).collect()
}

/// The table with `codes` blanked: `age=-999` in that column, and `-999` in those that `general`
/// accepts.
pub(crate) fn without_codes(
    table: &Table,
    codes: &[String],
    general: impl Fn(&str) -> bool,
) -> Result<Table> {
    if codes.is_empty() {
        return Ok(table.clone());
    }
    let clean = |column: &Column| {
        let own = |code| String::as_str(code).strip_prefix(column.name())?.strip_prefix('=');
        let applies = |code| own(code).or(general(column.name()).then_some(code.as_str()));
        blanked(column, &codes.iter().filter_map(applies).map(str::trim).collect::<Vec<_>>())
    };
    Ok(Table::new(table.columns().iter().map(clean).collect())?)
}

fn blanked(column: &Column, codes: &[&str]) -> Column {
    let values = match column.values() {
        Values::Number(numbers) => {
            let codes = codes.iter().filter_map(|code| code.parse().ok());
            let codes: Vec<f64> = codes.map(|code| numbers.stored(code)).collect();
            let values = numbers.to_f64();
            if !values.iter().any(|value| codes.contains(value)) {
                return column.clone();
            }
            let blank = |value: &f64| if codes.contains(value) { f64::NAN } else { *value };
            Values::Number(with_precision(numbers, values.iter().map(blank)))
        }
        Values::Category(labels) if codes.iter().any(|code| labels.code_of(code).is_some()) => {
            let label = |row| labels.get(row).filter(|label| !codes.contains(label));
            Values::Category(
                Categories::from_iter((0..column.rows()).map(label)).ordered_like(labels),
            )
        }
        _ => return column.clone(),
    };
    column.with_values(values)
}

/// A column of numbers or dates, as the option `role` needs.
pub(crate) fn numbers(column: &Column, role: Setting) -> Result<Vec<f64>> {
    match column.values() {
        Values::Number(numbers) | Values::Date(numbers) => Ok(numbers.to_f64().into_owned()),
        _ => Err(Error::Data(message!(
            "{} needs numbers{}, and {} holds labels such as {}",
            role,
            if matches!(role, Setting::Time | Setting::FollowUp) { " or dates" } else { "" },
            quoted(column.name()),
            listed(column.labels().levels()),
        ))),
    }
}
