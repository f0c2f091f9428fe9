//! Times one search of a table that is already in memory. Takes a [`Job`] as JSON, prints JSON.

use std::error::Error;
use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};
use thumbrule_read::{ReadOptions, Source, read};
use thumbrule_rules::Predicate;
use thumbrule_search::{
    Deriving, Found, InstructionSet, Plan, Problem, ScoreOptions, Search, SearchOptions,
};
use thumbrule_table::{Column, Silent, Table, Values};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Job {
    file: String,
    target: String,
    positive: String,
    drop: Vec<String>,
    /// The column of weights.
    weight: Option<String>,
    options: SearchOptions,
    quick: bool,
    /// Fit this score in place of the rules.
    score: Option<ScoreOptions>,
    /// 0 for all cores.
    threads: usize,
    instructions: Option<String>,
    /// The fastest of this many runs counts.
    runs: usize,
    /// List the conditions, so that a peer can be given the same cuts.
    list_conditions: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let job: Job = serde_json::from_str(&std::env::args().nth(1).ok_or("give a job as JSON")?)?;
    let table = read(&Source::open(&job.file)?, &ReadOptions::default())?.table;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(job.threads).build()?;
    println!("{}", pool.install(|| measure(&job, &table).map_err(|error| error.to_string()))?);
    Ok(())
}

fn measure(job: &Job, table: &Table) -> Result<Value, Box<dyn Error>> {
    let labels = table.column(&job.target)?.labels();
    let events: Vec<bool> =
        (0..table.rows()).map(|row| labels.get(row) == Some(&job.positive)).collect();
    let left_out = [&job.target].into_iter().chain(&job.drop).chain(&job.weight);
    let left_out = left_out.map(|name| table.position(name)).collect::<Result<Vec<_>, _>>()?;
    let columns: Vec<usize> =
        (0..table.columns().len()).filter(|c| !left_out.contains(c)).collect();
    let rows: Vec<u32> = (0..table.rows() as u32).collect();
    let weights =
        match job.weight.as_ref().map(|name| table.column(name)).transpose()?.map(Column::values) {
            Some(Values::Number(numbers)) => Some(numbers.gather(&rows)),
            _ => None,
        };
    let weights = weights.as_deref();
    let problem = Problem { table, columns: &columns, rows: &rows, events: &events, weights };
    let wanted =
        |set: &InstructionSet| job.instructions.as_ref().is_none_or(|name| name == set.name);
    let Some(set) = InstructionSet::available().into_iter().find(wanted) else {
        return Ok(Value::Null);
    };
    let plan = if job.quick { Plan::QUICK } else { Plan::EXACT };
    let mut runs = Vec::new();
    for _ in 0..job.runs.max(1) {
        let start = Instant::now();
        let search =
            Search::learn(&problem, Deriving { own: &[], automatic: true }, &job.options, &Silent)?
                .using(set);
        let prepared = start.elapsed().as_secs_f64();
        let (found, card) = match &job.score {
            None => (search.run(plan, None, &Silent), None),
            Some(score) => (Found::default(), search.scores(score, 0.0, &Silent).cards.pop()),
        };
        runs.push((start.elapsed().as_secs_f64(), prepared, search, found, card));
    }
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (seconds, prepared, search, found, card) = &runs[0];
    let best = || found.sizes.iter().map(|list| list.rules.first());
    Ok(json!({
        "seconds": seconds,
        "prepare_seconds": prepared,
        "estimated_seconds": found.sizes.iter().map(|list| search.exact_seconds(list, f64::INFINITY)).sum::<f64>(),
        "instructions": set.name,
        "splits": search.splits(),
        "scores": best().map(|best| best.map(|best| best.score)).collect::<Vec<_>>(),
        "rules": best().map(|best| best.map(|best| Predicate::new(best.rule.clone(), search.derived()).to_string())).collect::<Vec<_>>(),
        "items": card.as_ref().map(|card| &card.items),
        "conditions": job.list_conditions.then(|| search.condition_list()),
    }))
}
