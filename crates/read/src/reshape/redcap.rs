//! REDCap's repeating forms, which get rows of their own below the row of their record.

use foldhash::HashMap;
use thumbrule_table::listed;

use crate::ReadOptions;
use crate::notes::Notes;
use crate::raw::RawTable;

/// Copies what a record's own row holds into its repeats.
pub fn fill_repeats(table: &mut RawTable, options: &ReadOptions, notes: &mut Notes) {
    let named = |name: &str| table.columns.iter().find(|column| column.name == name);
    let Some(instance) = named("redcap_repeat_instance") else { return };
    let (record, event) = (&table.columns[0].cells, named("redcap_event_name"));
    let (own, repeats): (Vec<usize>, Vec<usize>) =
        (0..table.rows()).partition(|&row| instance.cells.is_blank(row));
    let key = |row: usize| (record.text(row), event.map(|event| event.cells.text(row)));
    let own_rows: HashMap<_, usize> = own.iter().map(|&row| (key(row), row)).collect();
    let source = |row: usize| *own_rows.get(&key(row)).unwrap_or(&row) as u32;
    let mut sources: Vec<u32> = (0..table.rows() as u32).collect();
    repeats.iter().for_each(|&row| sources[row] = source(row));

    let (mut filled, mut of_repeats, mut is_per_record) = (Vec::new(), Vec::new(), false);
    for column in table.columns.iter_mut().filter(|column| !column.name.starts_with("redcap_")) {
        let has = |rows: &[usize]| rows.iter().any(|&row| !column.cells.is_blank(row));
        match (has(&own), has(&repeats) || repeats.is_empty()) {
            // Copies of the outcome would count a record once for each of its forms.
            (true, false) if options.target.as_ref() == Some(&column.name) => is_per_record = true,
            (true, false) => {
                column.cells = column.cells.take(&sources);
                column.origin.obstacle =
                    Some("its repeating rows were filled from their record's own".to_owned());
                filled.push(column.name.clone());
            }
            (false, true) => of_repeats.push(column.name.clone()),
            _ => {}
        }
    }
    if is_per_record && !of_repeats.is_empty() {
        let names = listed(&of_repeats);
        notes.warn(format!(
            "The target is in each REDCap record's own row, where the repeating forms leave \
             {names} blank; summarise them to a row a record to use them."
        ));
    } else if !filled.is_empty() {
        notes.warn(format!(
            "REDCap's repeating rows take {} from their record's own row.",
            listed(&filled)
        ));
    }
}
