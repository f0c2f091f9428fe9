//! Reads a test table, which may come from another laboratory in another layout.

use std::path::Path;

use thumbrule::read::{ReadOptions, Reading, Source, read};
use thumbrule::{Inputs, Table};

use super::input::with_notes;
use crate::failure::Failure;

/// Reads `source` so that its cells mean what those of `table` do, which was read as `reading` says.
/// Its layout is the first that shows the target and most of the table's columns. If none does, it
/// is the table's own, so that the error is about what the user asked for.
pub fn read_cohort(
    source: &Source,
    labels: Option<&Path>,
    table: &Table,
    reading: &ReadOptions,
) -> Result<Table, Failure> {
    let labels = labels.map(Path::to_owned);
    let alike = ReadOptions {
        needed: None,
        labels: labels.clone().or(reading.labels.clone()),
        ..Inputs::of_table(table).read_options(reading.clone())
    };
    let detected = ReadOptions {
        delimiter: None,
        header: None,
        sheet: None,
        skip_rows: None,
        skip_footer: None,
        ..alike.clone()
    };
    let mut layouts: Vec<ReadOptions> = Vec::new();
    for layout in [&alike, &detected] {
        for transpose in [alike.transpose, !alike.transpose] {
            // Its own outcomes come before the other table's sheet, whose samples may share names.
            for labels in [labels.clone(), alike.labels.clone()] {
                let layout = ReadOptions { transpose, labels, ..layout.clone() };
                layouts.extend((!layouts.contains(&layout)).then_some(layout));
            }
        }
    }
    let fits = |own: &Reading| {
        let shared = table.columns().iter().filter(|of| own.table.get(of.name()).is_some());
        2 * shared.count() > table.columns().len()
            && reading.target.as_ref().is_none_or(|target| own.table.get(target).is_some())
    };
    let found = layouts.iter().filter_map(|layout| read(source, layout).ok()).find(fits);
    Ok(with_notes(found.map_or_else(|| read(source, &alike), Ok)?))
}
