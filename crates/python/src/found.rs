use pyo3::prelude::*;
use thumbrule::{Discovery, Evaluation, PatternsResult, RulesResult, SelectResult};
use thumbrule_cli::show;

use crate::error::to_json;

/// What a table from memory is called in a result.
pub const TABLE_NAME: &str = "Table";

#[expect(clippy::large_enum_variant, reason = "there is one for each call, never a list")]
pub enum Finding {
    Rules(RulesResult),
    Patterns(PatternsResult),
    Selection(SelectResult),
    Discovery(Box<Discovery>),
    Evaluation(Evaluation),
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
        notes.extend_from_slice(match &finding {
            Finding::Rules(result) => &result.notes,
            Finding::Patterns(result) => &result.notes,
            Finding::Selection(result) => &result.notes,
            Finding::Discovery(found) => &found.rules.notes,
            Finding::Evaluation(result) => &result.notes,
        });
        Self { finding, seconds, notes }
    }
}

#[pymethods]
impl Found {
    /// What the command prints with `--json`.
    #[getter]
    fn json(&self) -> PyResult<String> {
        match &self.finding {
            Finding::Rules(result) => to_json(result),
            Finding::Patterns(result) => to_json(result),
            Finding::Selection(result) => to_json(result),
            Finding::Discovery(found) => to_json(found),
            Finding::Evaluation(result) => to_json(result),
        }
    }

    /// What the command prints.
    #[getter]
    fn text(&self) -> String {
        match &self.finding {
            Finding::Rules(result) => show::rules(result),
            Finding::Patterns(result) => show::patterns(TABLE_NAME, result, show::PATTERNS),
            Finding::Selection(result) => show::selection(result),
            Finding::Discovery(found) => show::discovery(found),
            Finding::Evaluation(result) => show::evaluation(result),
        }
    }

    /// What the command writes with `--report`.
    #[getter]
    fn page(&self) -> String {
        match &self.finding {
            Finding::Rules(result) => thumbrule_report::rules(result),
            Finding::Patterns(result) => thumbrule_report::patterns(result),
            Finding::Selection(result) => thumbrule_report::selection(result),
            Finding::Discovery(found) => thumbrule_report::discovery(found),
            Finding::Evaluation(result) => thumbrule_report::evaluation(result),
        }
    }

    /// Of a selection, the names, confidences and correlations of all columns, kept or not.
    fn candidates(&self) -> (Vec<&str>, Vec<f64>, Vec<f64>) {
        let Finding::Selection(result) = &self.finding else { return Default::default() };
        result.candidates.iter().map(|one| (&*one.name, one.confidence, one.correlation)).collect()
    }

    /// Of a discovery, the rules alone.
    fn rules(&self) -> Option<Self> {
        let Finding::Discovery(found) = &self.finding else { return None };
        Some(Self::new(Finding::Rules(found.rules.clone()), self.seconds, Vec::new()))
    }
}
