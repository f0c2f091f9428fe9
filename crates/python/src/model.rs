use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use serde_json::json;
use thumbrule::host::Detail;
use thumbrule::results::ScoreItem;
use thumbrule::{Error, Result, RulesModel, TreeModel};

use crate::answers;
use crate::error::{raised, to_json};
use crate::found::{Finding, Found};
use crate::frame::Frame;
use crate::parameters::spelt;
use crate::read::columns_of;
use crate::session::Session;

/// Fitted rules or a tree. It pickles as its file.
#[pyclass(frozen, module = "thumbrule._core")]
pub struct Model(Arc<Mutex<thumbrule::Model>>);

impl From<thumbrule::Model> for Model {
    fn from(model: thumbrule::Model) -> Self {
        Self(Arc::new(Mutex::new(model)))
    }
}

impl From<RulesModel> for Model {
    fn from(model: RulesModel) -> Self {
        thumbrule::Model::Rules(model).into()
    }
}

impl From<TreeModel> for Model {
    fn from(model: TreeModel) -> Self {
        thumbrule::Model::Tree(model).into()
    }
}

impl Model {
    fn lock(&self) -> MutexGuard<'_, thumbrule::Model> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn rules(&self) -> Result<Box<RulesModel>> {
        match &*self.lock() {
            thumbrule::Model::Rules(model) => Ok(Box::new(model.clone())),
            thumbrule::Model::Tree(_) => Err(Error::Options("this needs rules, not a tree".into())),
        }
    }

    fn with_tree<T: Send + 'static>(
        &self,
        py: Python<'_>,
        session: &Session,
        work: impl FnOnce(&mut TreeModel) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let shared = Self(self.0.clone());
        session.run(py, move |_| match &mut *shared.lock() {
            thumbrule::Model::Tree(tree) => work(tree),
            thumbrule::Model::Rules(_) => Err(Error::Options("this needs a tree".into())),
        })
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, file: &[u8]) -> PyResult<Self> {
        py.detach(|| thumbrule::Model::from_json(file)).map(Self::from).map_err(raised)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, py.detach(|| self.lock().to_json()).as_bytes()),)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| thumbrule::Model::load(&path)).map(Self::from).map_err(raised)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.lock().save(&path)).map_err(raised)
    }

    fn export(&self, options: &str) -> PyResult<String> {
        let options = crate::answers::export_options(options);
        options.and_then(|options| self.rules()?.export(options)).map_err(raised)
    }

    /// The target, labels, columns and rules, as JSON.
    fn outline(&self) -> PyResult<String> {
        let model = self.lock();
        let (target, classes, rules) = match &*model {
            thumbrule::Model::Rules(model) => {
                (Some(&model.target), Some(&model.classes), Some(&model.rules))
            }
            thumbrule::Model::Tree(tree) => (tree.target.as_ref(), tree.classes(), None),
        };
        let kinds: Vec<_> = model.inputs().columns.iter().map(|c| (&c.name, c.kind)).collect();
        let is_truth = |level: &String| level.to_lowercase().parse::<bool>().is_ok();
        let truths = model.inputs().columns.iter().filter(|c| c.levels.iter().any(is_truth));
        let truths: Vec<_> = truths.map(|c| &c.name).collect();
        let omits = matches!(&*model, thumbrule::Model::Rules(model) if model.omit_missing);
        let streamed = matches!(&*model, thumbrule::Model::Tree(tree) if tree.is_streamed());
        let (is_score, sum) = match &*model {
            thumbrule::Model::Rules(model) => (model.score.is_some(), model.sum_of_points()),
            thumbrule::Model::Tree(_) => (false, None),
        };
        let (items, threshold) = sum.map(ScoreItem::all_of).unzip();
        to_json(&json!({
            "is_score": is_score, "items": items, "threshold": threshold,
            "target": target, "classes": classes, "rules": rules, "kinds": kinds, "omits": omits,
            "truths": truths, "streamed": streamed,
        }))
    }

    /// The class of each row of a frame that holds the target alone.
    fn encode(&self, frame: Frame) -> PyResult<Vec<u32>> {
        let encode = |classes: &thumbrule::results::Classes| {
            classes.encode(&frame.table(false)?.0.columns()[0])
        };
        match &*self.lock() {
            thumbrule::Model::Rules(model) => encode(&model.classes),
            thumbrule::Model::Tree(tree) => tree.classes().map_or(Ok(Vec::new()), encode),
        }
        .map_err(raised)
    }

    /// Each row's class by its number in `order` and, if asked, its rates and reason.
    fn answer_rules<'py>(
        &self,
        py: Python<'py>,
        frame: Frame,
        session: Session,
        order: Vec<u8>,
        wanted: (bool, bool),
    ) -> PyResult<Bound<'py, PyDict>> {
        answers::of_model(
            py,
            *self.rules().map_err(raised)?,
            frame,
            &session,
            Detail { order, rates: wanted.0, why: wanted.1 },
        )
    }

    fn answer_tree<'py>(
        &self,
        py: Python<'py>,
        mut frame: Frame,
        session: Session,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (found, notes) = self.with_tree(py, &session, |tree| {
            frame.reading = tree.inputs.read_options(frame.reading);
            let (table, notes) = frame.table(false)?;
            Ok((tree.predict(&table, None)?, notes))
        })?;
        let answers = PyDict::new(py);
        for (name, counts) in [
            ("pattern", found.patterns),
            ("pattern_rows", found.pattern_rows),
            ("blanks", found.blanks),
            ("classes", found.classes),
        ] {
            answers.set_item(name, signed(&counts).into_pyarray(py))?;
        }
        answers.set_item("unfamiliar", found.unfamiliar.into_pyarray(py))?;
        answers.set_item("shares", found.shares.into_pyarray(py))?;
        answers.set_item("numbers", found.numbers.into_pyarray(py))?;
        answers.set_item("notes", spelt(notes.iter().chain(&found.notes)))?;
        Ok(answers)
    }

    /// Adds rows to a tree, and returns the notes.
    fn extend(&self, py: Python<'_>, mut frame: Frame, session: Session) -> PyResult<Vec<String>> {
        self.with_tree(py, &session, |tree| {
            frame.reading = tree.inputs.read_options(frame.reading);
            let (table, notes) = frame.table(false)?;
            Ok(spelt(notes.iter().chain(&tree.extend(&table, None)?)))
        })
    }

    fn describe(&self, py: Python<'_>, session: Session) -> PyResult<Found> {
        self.with_tree(py, &session, |tree| {
            let started = std::time::Instant::now();
            let finding = Finding::Patterns(tree.describe(None)?);
            Ok(Found::new(finding, started.elapsed().as_secs_f64(), Vec::new()))
        })
    }

    fn row_patterns<'py>(&self, py: Python<'py>, session: Session) -> PyResult<Bound<'py, PyAny>> {
        let patterns = self.with_tree(py, &session, |tree| Ok(signed(tree.row_patterns(None)?)))?;
        Ok(patterns.into_pyarray(py).into_any())
    }

    fn centres<'py>(&self, py: Python<'py>, session: Session) -> PyResult<Vec<Bound<'py, PyAny>>> {
        columns_of(py, &self.with_tree(py, &session, |tree| tree.centres(None))?)
    }
}

fn signed(counts: &[usize]) -> Vec<i64> {
    counts.iter().map(|&count| count as i64).collect()
}
