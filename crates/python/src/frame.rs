//! A table as the package hands it over.

use std::collections::HashMap;
use std::ops::Range;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use thumbrule::host::Runs;
use thumbrule::read::{ReadOptions, type_columns};
use thumbrule::table::{Categories, Values};
use thumbrule::{Column, Message, Result, Table};

use crate::error::{options, raised};
use crate::matrix::Matrix;

/// The cells of a data frame or an array.
#[derive(FromPyObject)]
pub struct Frame {
    /// Every column, in order.
    names: Vec<String>,
    pub rows: usize,
    numbers: Vec<Block>,
    /// Seconds since 1970.
    dates: Vec<Block>,
    /// Text, which is typed as a file's would be.
    texts: Vec<Labels>,
    /// Labels that stay as they are.
    labels: Vec<Labels>,
    #[pyo3(from_py_with = read_options)]
    pub reading: ReadOptions,
}

/// Some columns of one array.
#[derive(FromPyObject)]
struct Block {
    names: Vec<String>,
    columns: Vec<usize>,
    matrix: Matrix,
}

#[derive(FromPyObject)]
struct Labels {
    name: String,
    levels: Vec<String>,
    #[pyo3(from_py_with = codes)]
    codes: Vec<u32>,
    /// The levels from lowest to highest, for an ordered categorical.
    order: Option<Vec<String>>,
}

/// The package's blank, -1, becomes [`Categories::BLANK`].
fn codes(array: &Bound<'_, PyAny>) -> PyResult<Vec<u32>> {
    let array: PyReadonlyArray1<'_, i32> = array.extract()?;
    Ok(array.as_slice()?.iter().map(|&code| code as u32).collect())
}

fn read_options(json: &Bound<'_, PyAny>) -> PyResult<ReadOptions> {
    options(json.extract()?)
}

/// A frame whose text has been typed.
pub struct Typed {
    rows: usize,
    names: Vec<String>,
    numbers: Vec<Block>,
    dates: Vec<Block>,
    others: Vec<Column>,
    /// What the user must know about how the text was read.
    pub notes: Vec<Message>,
}

impl Frame {
    pub fn has_text(&self) -> bool {
        !self.texts.is_empty()
    }

    /// With text, this needs a pool to run on.
    pub fn typed(self) -> Result<Typed> {
        let named =
            |Labels { name, levels, codes, .. }| (name, Categories::from_codes(levels, codes));
        let order = |text: &Labels| Some((text.name.clone(), text.order.clone()?));
        let orders: HashMap<_, _> = self.texts.iter().filter_map(order).collect();
        let ordered = |column: &Column| match (column.values(), orders.get(column.name())) {
            (Values::Category(labels), Some(order)) => {
                column.with_values(Values::Category(labels.clone().ordered(order)))
            }
            _ => column.clone(),
        };
        let (has_text, mut notes) = (self.has_text(), Vec::new());
        let column = |(name, labels): (String, _)| Column::new(name, Values::Category(labels));
        let mut others: Vec<Column> = self.labels.into_iter().map(named).map(column).collect();
        if has_text {
            let read = type_columns(self.texts.into_iter().map(named).collect(), &self.reading)?;
            others.extend(read.table.columns().iter().map(ordered));
            notes.extend(read.notes.into_iter().filter(|note| note.important).map(|n| n.text));
        }
        Ok(Typed {
            rows: self.rows,
            names: self.names,
            numbers: self.numbers,
            dates: self.dates,
            others,
            notes,
        })
    }

    /// The whole table and its notes. A model that keeps its rows must `own` them.
    pub fn table(self, own: bool) -> Result<(Table, Vec<Message>)> {
        let typed = self.typed()?;
        Ok((typed.table(0..typed.rows, own)?, typed.notes))
    }
}

impl Runs for Typed {
    fn rows(&self) -> usize {
        self.rows
    }

    fn run(&self, rows: Range<usize>) -> Result<Table> {
        self.table(rows, false)
    }

    fn levels(&self) -> usize {
        let levels = |column: &Column| match column.values() {
            Values::Category(labels) | Values::Text(labels) => labels.levels().len(),
            _ => 0,
        };
        self.others.iter().map(levels).max().unwrap_or(0)
    }
}

impl Typed {
    fn table(&self, rows: Range<usize>, own: bool) -> Result<Table> {
        let mut columns: Vec<Column> = Vec::with_capacity(self.names.len());
        for (blocks, kind) in
            [(&self.numbers, Values::Number as fn(_) -> _), (&self.dates, Values::Date)]
        {
            for block in blocks {
                let numbers = block.matrix.columns(&block.columns, rows.clone(), own);
                let named = block.names.iter().zip(numbers);
                columns.extend(named.map(|(name, values)| Column::new(&**name, kind(values))));
            }
        }
        columns.extend(self.others.iter().map(|column| match column.rows() == rows.len() {
            true => column.clone(),
            false => column.take(&Vec::from_iter(rows.start as u32..rows.end as u32)),
        }));
        if !columns.iter().map(Column::name).eq(&self.names) {
            let places: HashMap<&str, usize> = self.names.iter().map(|n| &**n).zip(0..).collect();
            columns.sort_by_cached_key(|column| places.get(column.name()).copied());
        }
        Ok(if columns.is_empty() {
            Table::without_columns(rows.len())
        } else {
            Table::new(columns)?
        })
    }
}

/// Refuses a name that is not among `names`, and suggests a near one.
#[pyfunction]
pub fn check_column(name: &str, names: Vec<String>) -> PyResult<()> {
    let empty = names.into_iter().map(|name| Column::number(name, Vec::<f64>::new()));
    let found = Table::new(empty.collect()).and_then(|table| table.position(name));
    found.map(drop).map_err(|error| raised(error.into()))
}
