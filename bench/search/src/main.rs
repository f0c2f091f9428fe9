//! Times one search of a table that is already in memory. Takes a [`Job`] as JSON, prints JSON.

use std::error::Error;
use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};
use thumbrule_read::{ReadOptions, Source, read};
use thumbrule_rules::search::{InstructionSet, Plan, Problem, Search, SearchOptions, Shard};
use thumbrule_table::{Silent, Table};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Job {
    file: String,
    target: String,
    positive: String,
    drop: Vec<String>,
    weight: Option<String>,
    options: SearchOptions,
    quick: bool,
    /// Also time this many shards, one after another.
    shards: usize,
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
    let weights = match job.weight.as_ref().map(|name| table.column(name)).transpose()? {
        Some(column) => match column.values() {
            thumbrule_table::Values::Number(numbers) => Some(numbers.to_f64()),
            _ => return Err("the weights are not numbers".into()),
        },
        None => None,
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
        let search = Search::prepare(&problem, &job.options)?.using(set);
        let prepared = start.elapsed().as_secs_f64();
        let found = search.run(plan, None, &Silent);
        runs.push((start.elapsed().as_secs_f64(), prepared, search, found));
    }
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (seconds, prepared, search, found) = &runs[0];
    let best = || found.sizes.iter().map(|list| list.rules.first());
    let sizes = 1..=job.options.max_conditions;
    Ok(json!({
        "seconds": seconds,
        "prepare_seconds": prepared,
        "estimated_seconds": match job.quick {
            true => search.quick_seconds(),
            false => sizes.map(|size| search.exact_seconds(size)).sum(),
        },
        "shard_seconds": time_shards(search, job.shards),
        "instructions": set.name,
        "splits": search.splits(),
        "scores": best().map(|best| best.map(|best| best.score)).collect::<Vec<_>>(),
        "rules": best().map(|best| best.map(|best| best.rule.to_string())).collect::<Vec<_>>(),
        "conditions": job.list_conditions.then(|| search.condition_list()),
    }))
}

fn time_shards(search: &Search, count: usize) -> Vec<f64> {
    let warm = (count > 0).then(|| search.run(Plan::QUICK, None, &Silent));
    let time = |index| {
        let start = Instant::now();
        let plan = Plan { shard: Some(Shard { index, count }), ..Plan::EXACT };
        search.run(plan, warm.as_ref(), &Silent);
        start.elapsed().as_secs_f64()
    };
    (0..count).map(time).collect()
}
