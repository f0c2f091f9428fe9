//! The calls that learn from a table, or score on one.

use std::time::Instant;

use pyo3::prelude::*;
use thumbrule::{
    DiscoverOptions, EvaluateOptions, Inputs, Metric, Monitor, PatternsOptions, Result,
    RulesOptions, RulesResult, SelectOptions, Shard, Study, Subject, Table, Work,
};

use crate::error::{ThumbruleError, options, raised};
use crate::found::{Finding, Found};
use crate::frame::Frame;
use crate::model::Model;
use crate::parameters::spelt;
use crate::session::Session;

/// The arguments of one call.
#[derive(FromPyObject)]
pub struct Job {
    frame: Frame,
    test: Option<Frame>,
    /// The library's options, as JSON.
    options: String,
    /// The metric as the command takes it, which is not how options hold it.
    metric: Option<String>,
}

type Fitted = (Found, Vec<Model>);

impl Job {
    fn metric(&self) -> PyResult<Option<Metric>> {
        let metric = self.metric.as_deref().map(str::parse).transpose();
        metric.map_err(ThumbruleError::new_err::<String>)
    }

    fn with_metric(&self, mut options: RulesOptions) -> PyResult<RulesOptions> {
        options.search.metric = self.metric()?.unwrap_or(options.search.floors.default_metric());
        Ok(options)
    }

    fn rules_options(&self) -> PyResult<RulesOptions> {
        self.with_metric(options(&self.options)?)
    }

    /// The table, the test table read so that it means the same, and the notes on both.
    fn tables(self, own: bool) -> Result<(Table, Option<Table>, Vec<String>)> {
        let (table, mut notes) = self.frame.table(own)?;
        let Some(mut test) = self.test else { return Ok((table, None, spelt(&notes))) };
        test.reading = Inputs::of_table(&table).read_options(test.reading);
        let (test, more) = test.table(false)?;
        notes.extend(more);
        Ok((table, Some(test), spelt(&notes)))
    }

    fn study(self, options: &RulesOptions) -> Result<(Study, Vec<String>)> {
        let (table, test, notes) = self.tables(false)?;
        Ok((Study::new(&table, test.as_ref(), options)?, notes))
    }

    fn run(
        self,
        (py, session, own): (Python<'_>, Session, bool),
        work: impl FnOnce(&Table, Option<&Table>, &dyn Monitor) -> Result<(Finding, Vec<Model>)>
        + Send
        + 'static,
    ) -> PyResult<Fitted> {
        session.run(py, move |monitor| {
            let (table, test, notes) = self.tables(own)?;
            let started = Instant::now();
            let (finding, models) = work(&table, test.as_ref(), monitor)?;
            Ok((Found::new(finding, started.elapsed().as_secs_f64(), notes), models))
        })
    }
}

fn with_model(result: RulesResult) -> (Finding, Vec<Model>) {
    let model = result.model.clone().into();
    (Finding::Rules(result), vec![model])
}

#[pyfunction]
pub fn find_rules(py: Python<'_>, job: Job, session: Session) -> PyResult<Fitted> {
    let options = job.rules_options()?;
    job.run((py, session, false), move |table, test, monitor| {
        Ok(with_model(thumbrule::find_rules(table, test, &options, monitor)?))
    })
}

/// The quick searches, the core-seconds of the exact ones that they plan, and notes on reading.
#[pyfunction]
pub fn warm(py: Python<'_>, job: Job, session: Session) -> PyResult<(String, f64, Vec<String>)> {
    let options = job.rules_options()?;
    session.run(py, move |monitor| {
        let (study, notes) = job.study(&options)?;
        let work = Work::warm(&study, monitor)?;
        Ok((work.to_json(), work.planned_seconds(), notes))
    })
}

/// One shard, given as its index and the count, as the command writes it.
#[pyfunction]
pub fn prove(
    py: Python<'_>,
    job: Job,
    session: Session,
    warm: String,
    shard: (usize, usize),
) -> PyResult<String> {
    let (options, shard) = (job.rules_options()?, Shard { index: shard.0, count: shard.1 });
    session.run(py, move |monitor| {
        let warm = Work::from_json(warm.as_bytes())?;
        Ok(warm.prove(&job.study(&options)?.0, shard, monitor)?.to_json())
    })
}

#[pyfunction]
pub fn merge(
    py: Python<'_>,
    shards: Vec<String>,
    notes: Vec<String>,
    session: Session,
) -> PyResult<Fitted> {
    session.run(py, move |_| {
        let started = Instant::now();
        let parts = shards.iter().map(|shard| Work::from_json(shard.as_bytes()));
        let (finding, models) = with_model(Work::merge(parts.collect::<Result<_>>()?)?);
        Ok((Found::new(finding, started.elapsed().as_secs_f64(), notes), models))
    })
}

#[pyfunction]
pub fn find_patterns(py: Python<'_>, job: Job, session: Session) -> PyResult<Fitted> {
    let options: PatternsOptions = options(&job.options)?;
    job.run((py, session, true), move |table, test, monitor| {
        let (result, tree) = thumbrule::find_patterns(table, test, &options, monitor)?;
        Ok((Finding::Patterns(result), vec![tree.into()]))
    })
}

#[pyfunction]
pub fn select(py: Python<'_>, job: Job, session: Session) -> PyResult<Fitted> {
    let options: SelectOptions = options(&job.options)?;
    job.run((py, session, false), move |table, test, monitor| {
        let result = thumbrule::select(table, test, &options, monitor)?;
        Ok((Finding::Selection(result), Vec::new()))
    })
}

/// Its models are the rules and then the tree.
#[pyfunction]
pub fn discover(py: Python<'_>, job: Job, session: Session) -> PyResult<Fitted> {
    let DiscoverOptions { rules, selection } = options(&job.options)?;
    let options = DiscoverOptions { rules: job.with_metric(rules)?, selection };
    job.run((py, session, true), move |table, test, monitor| {
        let found = thumbrule::discover(table, test, &options, monitor)?;
        let models = vec![found.rules.model.clone().into(), found.tree.clone().into()];
        Ok((Finding::Discovery(Box::new(found)), models))
    })
}

#[derive(FromPyObject)]
pub enum Scored {
    Model(Py<Model>),
    Text(String),
}

#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    mut job: Job,
    session: Session,
    scored: Scored,
) -> PyResult<Fitted> {
    let options = EvaluateOptions { metric: job.metric()?, ..options(&job.options)? };
    let (model, text) = match scored {
        Scored::Model(model) => (Some(model.get().rules().map_err(raised)?), String::new()),
        Scored::Text(text) => (None, text),
    };
    if let Some(model) = &model {
        job.frame.reading = model.inputs.read_options(job.frame.reading);
    }
    job.run((py, session, false), move |table, _, _| {
        let subject = model.as_deref().map_or(Subject::Text(&text), Subject::Model);
        let result = thumbrule::evaluate(table, subject, &options)?;
        let model = result.model.clone().into();
        Ok((Finding::Evaluation(result), vec![model]))
    })
}
