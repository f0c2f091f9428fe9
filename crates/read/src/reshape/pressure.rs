//! Blood pressures written as `120/80`.

use thumbrule_table::{listed, quoted};

use crate::ReadOptions;
use crate::notes::Notes;
use crate::raw::{RawCells, RawColumn, RawTable, Texts};
use crate::spelling::blank;

const HALVES: [&str; 2] = ["systolic", "diastolic"];

/// Puts two columns of numbers in the place of each such column, unless it is wanted whole.
pub fn split_pressures(table: &mut RawTable, options: &ReadOptions, notes: &mut Notes) {
    for at in (0..table.columns.len()).rev() {
        let RawColumn { name, cells: RawCells::Texts(texts), declared, .. } = &table.columns[at]
        else {
            continue;
        };
        let names = HALVES.map(|half| format!("{name}_{half}"));
        let is_asked_for = names.iter().any(|half| options.kinds.contains_key(half));
        let is_whole = options.kind_of(name).is_some()
            || options.is_label(name)
            || options.unused.contains(name);
        let is_taken = || table.columns.iter().any(|column| names.contains(&column.name));
        if is_whole || !(is_asked_for || (declared.is_none() && are_pressures(texts))) || is_taken()
        {
            continue;
        }
        notes.warn(format!("Column {} is read as two: {}.", quoted(name), listed(&names)));
        let half = |side: usize| {
            let half =
                |cell: &String| halves(cell).map_or(cell.as_str(), |both| both[side]).to_owned();
            let levels: Vec<String> = texts.levels.iter().map(half).collect();
            let cells =
                RawCells::Texts(texts.codes.iter().map(|&code| &levels[code as usize]).collect());
            let mut column = RawColumn::new(&names[side], cells);
            column.origin.obstacle = Some(format!("it is one half of {}", quoted(name)));
            column
        };
        let both = [half(0), half(1)];
        table.columns.splice(at..=at, both);
    }
}

fn halves(cell: &str) -> Option<[&str; 2]> {
    let (high, low) = cell.trim().trim_end_matches("mmHg").split_once('/')?;
    Some([high.trim(), low.trim()])
}

/// Scores such as 3/5, and eyesight such as 20/40, are labels.
fn are_pressures(texts: &Texts) -> bool {
    let is_pressure = |cell: &str| {
        let values = halves(cell).map(|both| both.map(|half| half.parse::<u32>().ok()));
        matches!(values, Some([Some(high @ 50..=300), Some(low @ 20..=200)]) if high > low)
    };
    let known = texts
        .levels
        .iter()
        .filter(|cell| !blank::is_blank(cell) && !blank::is_blank_measurement(cell));
    let (fitting, others): (Vec<_>, Vec<_>) = known.take(200).partition(|cell| is_pressure(cell));
    fitting.len() >= 5 && fitting.len() >= 4 * others.len()
}
