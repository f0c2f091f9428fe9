//! Parquet and Arrow (Feather), whose columns come typed.

mod arrays;
mod batches;
mod folder;
mod pandas;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field};
use rayon::prelude::*;
use thumbrule_table::{Kind, listed};

use super::guard::unpanicked;
use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::raw::{RawCells, RawColumn, RawTable};
use crate::spelling::number::DecimalMarks;
use crate::{ReadOptions, Source, limits, names};
use batches::Contents;
use pandas::IndexLevel;

pub const MAGICS: [&[u8]; 3] = [b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"];

pub fn load(source: &Source, options: &ReadOptions, notes: &mut Notes) -> Result<RawTable> {
    let (Contents { schema, batches }, keys) = match source.folder() {
        Some(folder) => read_parts(&folder::parts(folder, &[])?)?,
        None => (batches::read(source.bytes()?)?, Vec::new()),
    };
    limits::check_columns(schema.fields().len())?;
    let rows: usize = batches.iter().map(|batch| batch.num_rows()).sum();
    let parts = |at| batches.iter().map(|batch| batch.column(at).clone()).collect();
    let parts: Vec<Vec<ArrayRef>> = (0..schema.fields().len()).map(parts).collect();
    // Each column's arrays are freed as it is made.
    drop(batches);
    let fields = parts.into_par_iter().zip(&schema.fields()[..]);
    let made: Vec<_> =
        fields.map(|(parts, field)| unpanicked(|| Ok(column(field, &parts, options)))).collect();

    let (mut columns, mut unread) = (Vec::new(), Vec::new());
    for (column, field) in made.into_iter().zip(schema.fields()) {
        column?.map_or_else(|| unread.push(field.name()), |column| columns.push(column));
    }
    if !unread.is_empty() {
        let unread = listed(&unread);
        notes.warn(format!("Left out, as they hold lists or other compound values: {unread}."));
    }
    columns.extend(keys.into_iter().filter(|key| schema.index_of(&key.name).is_err()));
    put_index_first(&mut columns, &pandas::index(&schema), rows, options);
    names::settle_columns(&mut columns, options, notes);
    Ok(RawTable { columns, marks: DecimalMarks::POINT })
}

/// The batches of all `parts`, and a column for each key in their folders' names.
fn read_parts(parts: &[folder::Part]) -> Result<(Contents, Vec<RawColumn>)> {
    let names = |part: &folder::Part, contents: &Contents| -> Vec<String> {
        let own = contents.schema.fields().iter().map(|field| field.name());
        own.chain(part.keys.iter().map(|(key, _)| key)).cloned().collect()
    };
    let (mut whole, mut part_of_row) = (None::<Contents>, Vec::new());
    for part in parts {
        let source = Source::open(&part.path).map_err(|error| error.0)?;
        if !part.path.is_file() || !source.start()?.starts_with(b"PAR1") {
            refuse!("{}", folder::NO_TABLE);
        }
        let contents =
            batches::read(source.bytes()?).map_err(|refusal| refusal.within(source.name()))?;
        let rows: usize = contents.batches.iter().map(|batch| batch.num_rows()).sum();
        limits::check_cells(part_of_row.len() + rows, contents.schema.fields().len())?;
        part_of_row.extend(std::iter::repeat_n(part, rows));
        match &mut whole {
            None => whole = Some(contents),
            Some(whole)
                if names(&parts[0], whole) == names(part, &contents)
                    && part.keys.len() == parts[0].keys.len() =>
            {
                whole.batches.extend(contents.batches)
            }
            Some(_) => refuse!("{} has other columns than the folder's first file", source.name()),
        }
    }
    let Some(whole) = whole else { refuse!("{}", folder::NO_TABLE) };
    let key = |(at, (name, _)): (usize, &(String, String))| {
        RawColumn::new(
            name,
            RawCells::Texts(part_of_row.iter().map(|part| &part.keys[at].1).collect()),
        )
    };
    Ok((whole, parts[0].keys.iter().enumerate().map(key).collect()))
}

fn column(field: &Field, parts: &[ArrayRef], options: &ReadOptions) -> Option<RawColumn> {
    let mut cells = arrays::cells(parts)?;
    if let (Some(frequency), RawCells::Numbers(ordinals)) = (pandas::frequency(field), &cells)
        && options.kind_of(field.name()) != Some(Kind::Number)
    {
        let start = |&ordinal: &f64| pandas::period_start(ordinal, &frequency);
        cells = RawCells::Dates(
            ordinals.to_f64().iter().map(start).collect::<Option<Vec<_>>>()?.into(),
        );
    }
    let declared = matches!(field.data_type(), DataType::Dictionary(..)).then_some(Kind::Category);
    let order = (field.dict_is_ordered() == Some(true)).then(|| arrays::levels(parts)).flatten();
    Some(RawColumn { declared, order, ..RawColumn::new(field.name(), cells) })
}

/// Lays the index out as pandas would in CSV: first, and with no name where it has none.
fn put_index_first(
    columns: &mut Vec<RawColumn>,
    index: &[IndexLevel],
    rows: usize,
    options: &ReadOptions,
) {
    let is_unnamed = |name: &String| {
        (pandas::is_placeholder(name) || names::is_unnamed(name))
            && !options.kinds.contains_key(name)
    };
    let is_stored = |name: &String| {
        index.iter().any(|level| matches!(level, IndexLevel::Stored(stored) if stored == name))
    };
    columns
        .sort_by_key(|column| !(is_stored(&column.name) || pandas::is_placeholder(&column.name)));
    for column in columns.iter_mut().filter(|column| is_unnamed(&column.name)) {
        column.is_index = true;
        if pandas::is_placeholder(&column.name) {
            column.name.clear();
        }
    }
    if let [IndexLevel::Range { name: Some(name), start, step }] = index
        && columns.iter().all(|column| column.name != *name)
    {
        let numbers = Vec::from_iter((0..rows).map(|row| start + step * row as f64));
        columns.insert(0, RawColumn::new(name, RawCells::Numbers(numbers.into())));
    }
}
