//! Applies rules to a frame.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use thumbrule::host::{Detail, apply_in_runs};
use thumbrule::{Error, Predicate, Result, RulesModel};

use crate::error::raised;
use crate::frame::{Frame, Typed};
use crate::parameters::spelt;
use crate::session::Session;

/// With fewer rows than this, starting threads costs more than they save.
const THREADED_ROWS: usize = 1 << 17;

pub fn of_model<'py>(
    py: Python<'py>,
    model: RulesModel,
    mut frame: Frame,
    session: &Session,
    detail: Detail,
) -> PyResult<Bound<'py, PyDict>> {
    frame.reading = model.inputs.read_options(frame.reading);
    let (batch, notes) = typed(py, session, frame, move |typed| {
        Ok((model.predict_in_runs(&typed, &detail)?, typed.notes))
    })?;
    let answers = PyDict::new(py);
    answers.set_item("classes", batch.classes.into_pyarray(py))?;
    answers.set_item("depends_on_blank", batch.depends_on_blank.into_pyarray(py))?;
    answers.set_item("rates", batch.rates.into_pyarray(py))?;
    answers.set_item("points", batch.points.into_pyarray(py))?;
    answers.set_item("tiers", batch.tiers)?;
    answers.set_item("why", batch.why)?;
    answers.set_item("notes", spelt(notes.iter().chain(&batch.notes)))?;
    Ok(answers)
}

/// Runs `work` on the typed frame, on a pool where that is needed or pays.
fn typed<T: Send + 'static>(
    py: Python<'_>,
    session: &Session,
    frame: Frame,
    work: impl FnOnce(Typed) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    if frame.has_text() || frame.rows >= THREADED_ROWS {
        session.run(py, |_| work(frame.typed()?))
    } else {
        py.detach(|| work(frame.typed()?)).map_err(raised)
    }
}

/// A rule's printed text, its size, and the columns that a table must have.
#[pyfunction]
pub fn parse_rule(text: &str) -> PyResult<(String, usize, Vec<String>)> {
    let rule = text.parse::<Predicate>().map_err(|error| raised(error.into()))?;
    let sources = rule.sources().into_iter().map(str::to_owned).collect();
    Ok((rule.to_string(), rule.rule().size(), sources))
}

pub fn export_options(json: &str) -> thumbrule::Result<thumbrule::ExportOptions> {
    let options = serde_json::from_str(json).and_then(serde_json::from_value);
    options.map_err(|problem| Error::Options(problem.to_string().into()))
}

/// A rule as code that gives the first of `labels` where it holds.
#[pyfunction]
pub fn export_rule(text: &str, options: &str, labels: (String, String)) -> PyResult<String> {
    let code = || {
        thumbrule::host::export_rule(
            &text.parse()?,
            [&labels.0, &labels.1],
            export_options(options)?,
        )
    };
    code().map_err(raised)
}

/// Whether each row meets a rule, and the notes.
#[pyfunction]
pub fn apply_rule<'py>(
    py: Python<'py>,
    text: String,
    frame: Frame,
    session: Session,
) -> PyResult<(Bound<'py, PyAny>, Vec<String>)> {
    let ((yes, note), notes) =
        typed(py, &session, frame, move |typed| Ok((apply_in_runs(&text, &typed)?, typed.notes)))?;
    Ok((yes.into_pyarray(py).into_any(), spelt(notes.iter().chain(&note))))
}
