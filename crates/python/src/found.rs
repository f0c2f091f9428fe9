use pyo3::prelude::*;
use thumbrule::{Discovery, Evaluation, PatternsResult, RulesResult, SelectResult};
use thumbrule_report::Show;

use crate::error::to_json;
use crate::parameters::{parameter, spelt};

#[expect(clippy::large_enum_variant, reason = "there is one for each call, never a list")]
pub enum Finding {
    Rules(RulesResult),
    Patterns(PatternsResult),
    Selection(SelectResult),
    Discovery(Box<Discovery>),
    Evaluation(Evaluation),
}

/// Does the same with a result of any kind.
macro_rules! shown {
    ($finding:expr, $result:ident => $shown:expr) => {
        match $finding {
            Finding::Rules($result) => $shown,
            Finding::Patterns($result) => $shown,
            Finding::Selection($result) => $shown,
            Finding::Discovery($result) => $shown,
            Finding::Evaluation($result) => $shown,
        }
    };
}

/// The result of one call. It is turned into text only when asked.
#[pyclass(frozen, module = "thumbrule._core")]
pub struct Found {
    pub finding: Finding,
    /// How long the library took, once it had the table.
    #[pyo3(get)]
    pub seconds: f64,
    /// What the user should know, from reading the table on.
    #[pyo3(get)]
    pub notes: Vec<String>,
}

impl Found {
    pub fn new(finding: Finding, seconds: f64, mut notes: Vec<String>) -> Self {
        notes.extend(shown!(&finding, result => spelt(result.notes())));
        Self { finding, seconds, notes }
    }
}

#[pymethods]
impl Found {
    /// What the command prints with `--json`.
    #[getter]
    fn json(&self) -> PyResult<String> {
        shown!(&self.finding, result => to_json(&result.spelt(parameter)))
    }

    /// What the command prints.
    #[getter]
    fn text(&self) -> String {
        shown!(&self.finding, result => result.screen(parameter))
    }

    /// What the command writes with `--report`.
    #[getter]
    fn page(&self) -> String {
        shown!(&self.finding, result => result.page())
    }

    /// Of a selection, the names of all columns, kept or not, and for each its confidence, its
    /// correlations over patterns and over rows, and its false discovery rate.
    fn candidates(&self) -> (Vec<&str>, Vec<[f64; 4]>) {
        let Finding::Selection(result) = &self.finding else { return Default::default() };
        result
            .candidates
            .iter()
            .map(|of| (&*of.name, [of.confidence, of.correlation, of.row_correlation, of.fdr]))
            .collect()
    }

    /// Of a discovery, the rules alone.
    fn rules(&self) -> Option<Self> {
        let Finding::Discovery(found) = &self.finding else { return None };
        Some(Self::new(Finding::Rules(found.rules.clone()), self.seconds, Vec::new()))
    }
}
