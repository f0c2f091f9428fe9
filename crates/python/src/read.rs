//! Files in and out.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use thumbrule::host::{write_atomically, write_into};
use thumbrule::read::{ReadOptions, Source, read};
use thumbrule::table::{Numbers, Values};
use thumbrule::{Column, Table};

use crate::error::{options, raised};
use crate::parameters::parameter;
use crate::session::Session;

type Columns<'py> = Vec<Bound<'py, PyAny>>;

/// A file's columns, and each note with whether it is important. `text` stands in for its bytes.
#[pyfunction]
pub fn read_table<'py>(
    py: Python<'py>,
    path: PathBuf,
    text: Option<String>,
    reading: &str,
    session: Session,
) -> PyResult<(Columns<'py>, Vec<(String, bool)>)> {
    let reading: ReadOptions = options(reading)?;
    let found = session.run(py, move |_| {
        let source = match text {
            Some(text) => Source::from_bytes(path.display().to_string(), text),
            None => Source::open(path)?,
        };
        Ok(read(&source, &reading)?)
    })?;
    let notes =
        found.notes.into_iter().map(|note| (note.text.spelt(parameter), note.important)).collect();
    Ok((columns_of(py, &found.table)?, notes))
}

/// Each column's name, kind, values and levels. With levels the values are codes; -1 is a blank.
pub fn columns_of<'py>(py: Python<'py>, table: &Table) -> PyResult<Columns<'py>> {
    let cells = |column: &Column| {
        let (values, levels) = match column.values() {
            Values::Number(Numbers::F32(values)) => {
                (PyArray1::from_slice(py, values).into_any(), &[][..])
            }
            Values::Number(values) | Values::Date(values) => {
                (PyArray1::from_slice(py, &values.to_f64()).into_any(), &[][..])
            }
            Values::Category(labels) | Values::Text(labels) => {
                let codes: Vec<i32> = labels.codes().iter().map(|&code| code as i32).collect();
                (codes.into_pyarray(py).into_any(), labels.levels())
            }
        };
        (column.name(), column.kind().to_string(), values, levels).into_bound_py_any(py)
    };
    table.columns().iter().map(cells).collect()
}

/// Writes a file that appears whole or not at all.
#[pyfunction]
pub fn write_text(py: Python<'_>, path: PathBuf, text: &str) -> PyResult<()> {
    py.detach(|| write_atomically(&path, |out| out.write_all(text.as_bytes()))).map_err(raised)
}

/// Writes each chart of a page into a folder.
#[pyfunction]
pub fn write_figures(py: Python<'_>, folder: PathBuf, page: &str) -> PyResult<()> {
    py.detach(|| write_into(&folder, &thumbrule_report::figures(page))).map_err(raised)
}

/// The missing codes in a list such as `-7,-8,-9`.
#[pyfunction]
pub fn split_codes(list: &str) -> Vec<String> {
    thumbrule::read::split_codes(list)
}
