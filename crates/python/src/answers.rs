//! Applies rules to a frame in runs of rows that fit the cache, so that it is read from memory
//! once, whatever its layout.

use fearless_simd::{Level, dispatch};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use thumbrule::{
    Categories, Column, Numbers, Predicate, Result, RulesModel, Table, Values, typed_rule,
};
use thumbrule_cli::show::counted;

use crate::error::raised;
use crate::frame::{Frame, Typed};
use crate::session::Session;

const RUN_ROWS: usize = 1 << 14;
/// With fewer rows than this, starting threads costs more than they save.
const THREADED_ROWS: usize = 1 << 17;
/// The class of a row that gets no answer.
const UNANSWERED: u8 = u8::MAX;

/// What is wanted beside each row's class.
#[derive(Clone, FromPyObject)]
pub struct Detail {
    /// The caller's number for each of the model's classes.
    order: Vec<u8>,
    rates: bool,
    why: bool,
}

#[derive(Default)]
struct Run {
    classes: Vec<u8>,
    /// Empty where no cell is blank.
    depends_on_blank: Vec<bool>,
    rates: Vec<f64>,
    why: Vec<String>,
    has_notes: bool,
}

pub fn of_model<'py>(
    py: Python<'py>,
    model: RulesModel,
    (mut frame, rows): (Frame, usize),
    session: &Session,
    detail: Detail,
) -> PyResult<Bound<'py, PyDict>> {
    frame.reading = model.inputs.read_options(frame.reading);
    let (runs, mut notes) = in_runs(py, session, (frame, rows), move |typed| {
        let runs = each_run(&typed, rows, |table, rows| answer(&model, table, rows, &detail))?;
        let mut notes = typed.notes.clone();
        if runs.iter().any(|run| run.has_notes) {
            notes.extend(model.predict(&typed.table(0..rows, false)?)?.notes());
        }
        Ok((runs, notes))
    })?;
    let mut whole = Run { classes: Vec::with_capacity(rows), ..Run::default() };
    for run in runs {
        if !run.depends_on_blank.is_empty() {
            whole.depends_on_blank.resize(whole.classes.len(), false);
            whole.depends_on_blank.extend(run.depends_on_blank);
        }
        whole.classes.extend(run.classes);
        whole.rates.extend(run.rates);
        whole.why.extend(run.why);
    }
    notes.extend(blank_note(whole.depends_on_blank.iter().filter(|&&open| open).count()));
    let answers = PyDict::new(py);
    answers.set_item("classes", whole.classes.into_pyarray(py))?;
    answers.set_item("depends_on_blank", whole.depends_on_blank.into_pyarray(py))?;
    answers.set_item("rates", whole.rates.into_pyarray(py))?;
    answers.set_item("why", whole.why)?;
    answers.set_item("notes", notes)?;
    Ok(answers)
}

fn answer(model: &RulesModel, table: &Table, rows: usize, detail: &Detail) -> Result<Run> {
    // A model without rules needs no column, but its table must still have the rows.
    let filler = || Table::new(vec![Column::number("", vec![0.0; rows])]);
    let prediction =
        model.predict(&if model.rules.is_empty() { filler()? } else { table.clone() })?;
    let mut classes = vec![UNANSWERED; rows];
    for (step, &class) in prediction.step_classes().iter().enumerate() {
        let (step, class) = (step as u8, detail.order[class]);
        for (own, &decider) in classes.iter_mut().zip(prediction.steps()) {
            *own = if decider == step { class } else { *own };
        }
    }
    let mut run = Run { classes, has_notes: !prediction.notes().is_empty(), ..Run::default() };
    let makes_blanks = !model.inputs.missing_codes.is_empty()
        || model.rules.iter().any(|step| !step.rule.derived().is_empty());
    if makes_blanks || table.columns().iter().any(may_have_blank) {
        run.depends_on_blank = prediction.depends_on_blank();
    }
    for row in 0..if detail.rates { rows } else { 0 } {
        let rate = |class| prediction.probability(row, class).unwrap_or(f64::NAN);
        run.rates.extend((0..detail.order.len()).map(rate));
    }
    if detail.why {
        run.why = (0..rows).map(|row| prediction.why(row)).collect();
    }
    Ok(run)
}

/// False only where no cell is blank.
fn may_have_blank(column: &Column) -> bool {
    dispatch!(Level::new(), _simd => match column.values() {
        Values::Number(Numbers::F64(values)) => any(values, f64::is_nan),
        Values::Number(Numbers::F32(values)) => any(values, f32::is_nan),
        Values::Category(labels) => any(labels.codes(), |code| code == Categories::BLANK),
        _ => true,
    })
}

/// Without an early exit, and inlined, this vectorises.
#[inline(always)]
fn any<T: Copy>(values: &[T], is: impl Fn(T) -> bool) -> bool {
    let mut found = false;
    for &value in values {
        found |= is(value);
    }
    found
}

/// Runs `work` on a pool where that is needed or pays.
fn in_runs<T: Send + 'static>(
    py: Python<'_>,
    session: &Session,
    (frame, rows): (Frame, usize),
    work: impl FnOnce(Typed) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    if frame.has_text() || rows >= THREADED_ROWS {
        session.run(py, |_| work(frame.typed()?))
    } else {
        py.detach(|| work(frame.typed()?)).map_err(raised)
    }
}

fn each_run<T: Send>(
    typed: &Typed,
    rows: usize,
    work: impl Fn(&Table, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    // Every run goes through a column's levels, which must not outweigh its rows.
    let length = RUN_ROWS.max(64 * typed.levels());
    let run = |run: usize| {
        let rows = run * length..rows.min((run + 1) * length);
        work(&typed.table(rows.clone(), false)?, rows.len())
    };
    let runs = 0..rows.div_ceil(length).max(1);
    match rayon::current_thread_index() {
        Some(_) => runs.into_par_iter().map(run).collect::<Vec<_>>().into_iter().collect(),
        None => runs.map(run).collect(),
    }
}

/// A rule's printed text, its size, and the columns that a table must have.
#[pyfunction]
pub fn parse_rule(text: &str) -> PyResult<(String, usize, Vec<String>)> {
    let rule = text.parse::<Predicate>().map_err(|error| raised(error.into()))?;
    let sources = rule.sources().into_iter().map(str::to_owned).collect();
    Ok((rule.to_string(), rule.rule().size(), sources))
}

/// A rule as code that gives the first of `labels` where it holds.
#[pyfunction]
pub fn export_rule(text: &str, to: &str, labels: (String, String)) -> PyResult<String> {
    let code = || {
        let language = to.parse().map_err(thumbrule::Error::Options)?;
        thumbrule::export_rule(&text.parse()?, [&labels.0, &labels.1], language)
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
    let rows = frame.rows();
    let (runs, notes) = in_runs(py, &session, (frame, rows), move |typed| {
        let rule = typed_rule(&text, &typed.table(0..0, false)?, &[])?;
        let apply = |table: &Table| {
            let answers = rule.apply(table)?;
            let may_be_open =
                !rule.derived().is_empty() || table.columns().iter().any(may_have_blank);
            let open = if may_be_open { answers.depends_on_blank() } else { Vec::new() };
            Ok((answers.yes(), open.into_iter().filter(|&open| open).count()))
        };
        // An error must count rows from the start of the whole table.
        let whole = |_| apply(&typed.table(0..rows, false)?).map(|run| vec![run]);
        Ok((each_run(&typed, rows, |table, _| apply(table)).or_else(whole)?, typed.notes))
    })?;
    let (answers, open): (Vec<_>, Vec<usize>) = runs.into_iter().unzip();
    let notes = notes.into_iter().chain(blank_note(open.iter().sum())).collect();
    Ok((answers.concat().into_pyarray(py).into_any(), notes))
}

fn blank_note(rows: usize) -> Option<String> {
    (rows > 0).then(|| format!("In {} the answer depends on a blank.", counted(rows, "row")))
}
