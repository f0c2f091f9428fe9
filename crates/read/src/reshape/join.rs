use foldhash::{HashMap, HashSet};
use thumbrule_table::{counted, listed, message, quoted};

use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::raw::{RawCells, RawColumn, RawTable};
use crate::{ReadOptions, Request, Source, formats, names};

/// One way to pair the table's rows with the sheet's.
struct Pairing {
    sample_column: usize,
    key_column: usize,
    /// The sheet's row for each row of the table.
    rows: Vec<Option<usize>>,
    /// A sample that the sheet lists twice, with different values.
    conflict: Option<String>,
}

impl Pairing {
    fn matched(&self) -> usize {
        self.rows.iter().flatten().count()
    }
}

/// Adds the columns of a sample sheet to `table`, matching rows by sample name.
pub fn join(
    table: &mut RawTable,
    source: &Source,
    options: &ReadOptions,
    notes: &mut Notes,
) -> Result<()> {
    let file = source.name();
    let sheet = load_sheet(source, options, notes)?;
    let pairing = best_pairing(table, &sheet, file)?;
    report(&pairing, table, &sheet, file, notes);
    for (at, column) in sheet.columns.into_iter().enumerate() {
        if at != pairing.key_column && !column.is_index {
            let cell =
                |row: &Option<usize>| row.map_or(String::new(), |row| column.cells.text(row));
            let cells = RawCells::Texts(pairing.rows.iter().map(cell).collect());
            table.columns.push(RawColumn { cells, ..column });
        }
    }
    names::settle_columns(&mut table.columns, options, notes);
    Ok(())
}

fn load_sheet(source: &Source, options: &ReadOptions, notes: &mut Notes) -> Result<RawTable> {
    let label_columns = options.label_columns.clone();
    let options = &ReadOptions { label_columns, ..ReadOptions::default() };
    let mut own = Notes::default();
    let sheet = formats::load_samples(source, &Request { options, as_text: &|_| true }, &mut own)
        .map_err(|refusal| refusal.within(source.name()))?;
    for note in own.0 {
        notes.add(note.important, message!("{}: {}", source.name(), note.text));
    }
    Ok(sheet)
}

fn texts(column: &RawColumn) -> Vec<String> {
    column.cells.texts().map(|cell| cell.trim().to_owned()).collect()
}

/// A name without what R and spreadsheets change: case, punctuation, a leading X or zeros.
fn loosely(name: &str) -> String {
    let name = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ".");
    let numbered =
        name.strip_prefix('x').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let name = numbered.unwrap_or(&name);
    let bare = name.trim_start_matches('0');
    if bare.is_empty() { name } else { bare }.to_owned()
}

fn distinct(names: &[String]) -> usize {
    names.iter().collect::<HashSet<_>>().len()
}

fn best_pairing(table: &RawTable, sheet: &RawTable, file: &str) -> Result<Pairing> {
    let keys: Vec<Vec<String>> = sheet.columns.iter().map(texts).collect();
    let mut pairings = Vec::new();
    for (sample_column, column) in table.columns.iter().enumerate() {
        let is_names =
            matches!(&column.cells, RawCells::Texts(t) if t.levels.len() == table.rows());
        let shared = sheet.columns.iter().any(|other| other.name == column.name);
        if sample_column == 0 || is_names || shared {
            let samples = texts(column);
            // A key names most of the sheet's rows apart; the outcome does not.
            let candidates = (0..keys.len()).filter(|&at| 2 * distinct(&keys[at]) > sheet.rows());
            pairings.extend(
                candidates.map(|at| Pairing { sample_column, ..pair(&samples, &keys, at) }),
            );
        }
    }
    let rank = |pairing: &Pairing| {
        let (sample, key) =
            (&table.columns[pairing.sample_column], &sheet.columns[pairing.key_column]);
        let named = !sample.is_index && !key.is_index;
        let by_name = sample.cells.text(0).parse::<f64>().is_err();
        (pairing.matched() > 0, named || by_name, pairing.matched(), sample.name == key.name)
    };
    pairings.sort_by_key(|pairing| std::cmp::Reverse(rank(pairing)));
    let mut pairings = pairings.into_iter().filter(|pairing| pairing.matched() > 0);
    let Some(best) = pairings.next() else {
        let samples = listed(&texts(&table.columns[0]));
        refuse!("no column of {file} holds the names of the samples ({samples})");
    };
    if let Some(rival) =
        pairings.find(|other| rank(other) == rank(&best) && other.rows != best.rows)
    {
        let names = [&best, &rival].map(|pairing| &sheet.columns[pairing.key_column].name);
        let (names, name) = (listed(&names), quoted(&table.columns[best.sample_column].name));
        refuse!("in {file}, each of {names} could name the samples; call the right one {name}");
    }
    if let Some(sample) = &best.conflict {
        refuse!("{file} lists sample {} twice with different values; keep one row", quoted(sample));
    }
    Ok(best)
}

fn pair(samples: &[String], sheet: &[Vec<String>], key_column: usize) -> Pairing {
    let keys = &sheet[key_column];
    let loose = [samples, keys].map(|names| names.iter().map(|n| loosely(n)).collect::<Vec<_>>());
    let keeps_apart =
        distinct(&loose[0]) == distinct(samples) && distinct(&loose[1]) == distinct(keys);
    let (wanted, offered) = if keeps_apart { (&loose[0][..], &loose[1]) } else { (samples, keys) };
    let (mut row_of, mut conflicts) = (HashMap::default(), HashSet::default());
    for (row, key) in offered.iter().enumerate().filter(|(_, key)| !key.is_empty()) {
        let first = *row_of.entry(key).or_insert(row);
        if sheet.iter().any(|column| column[first] != column[row]) {
            conflicts.insert(first);
        }
    }
    let rows: Vec<_> = wanted.iter().map(|name| row_of.get(name).copied()).collect();
    let conflict =
        rows.iter().flatten().find(|row| conflicts.contains(row)).map(|&row| keys[row].clone());
    Pairing { sample_column: 0, key_column, rows, conflict }
}

fn report(pairing: &Pairing, table: &RawTable, sheet: &RawTable, file: &str, notes: &mut Notes) {
    let (sample, key) = (&table.columns[pairing.sample_column], &sheet.columns[pairing.key_column]);
    notes.tell(format!("Joined {} of {file} to {}.", quoted(&key.name), quoted(&sample.name)));
    let mut unlabelled = texts(sample);
    let mut rows = pairing.rows.iter();
    unlabelled.retain(|_| rows.next() == Some(&None));
    if !unlabelled.is_empty() {
        let count = counted(unlabelled.len(), "sample");
        notes.warn(format!("{file} has no row for {count}, left blank: {}.", listed(&unlabelled)));
    }
    let keys = texts(key);
    let used: HashSet<&String> = pairing.rows.iter().flatten().map(|&row| &keys[row]).collect();
    let spare: Vec<&String> = keys.iter().filter(|key| !used.contains(key)).collect();
    if !spare.is_empty() {
        let count = counted(spare.len(), "sample");
        notes.warn(format!("{file} lists {count} that the table lacks: {}.", listed(&spare)));
    }
}
