//! Times one job on a generated single-precision table in memory, and prints JSON.
//!
//! ```text
//! cargo run --release --example time_patterns -- select 897 58056 [THREADS]
//! cargo run --release --example time_patterns -- discover 897 58056
//! cargo run --release --example time_patterns -- tree 1000000 30
//! cargo run --release --example time_patterns -- patterns 1000000 30
//! ```

use std::error::Error;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use thumbrule::{
    Column, DiscoverOptions, PatternsOptions, RulesOptions, SelectOptions, Silent, Table,
    TreeModel, discover, select,
};

const USAGE: &str = "usage: time_patterns select|discover|tree|patterns ROWS COLUMNS [THREADS]";
const CLASSES: [&str; 3] = ["a", "b", "c"];
/// One column in this many is raised in one class.
const PLANTED_EVERY: usize = 29;

fn generated(rows: usize, columns: usize) -> Result<Table, Box<dyn Error>> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let classes: Vec<usize> = (0..rows).map(|_| random.random_range(0..CLASSES.len())).collect();
    let column = |column: usize| {
        let cell = |&class: &usize| {
            let is_raised = column.is_multiple_of(PLANTED_EVERY) && column % CLASSES.len() == class;
            let noise: f32 = (0..3).map(|_| random.random_range(-1.0..1.0)).sum();
            noise + if is_raised { 2.5 } else { 0.0 }
        };
        Column::number(format!("g{column}"), classes.iter().map(cell).collect::<Vec<_>>())
    };
    let target = Column::category("class", classes.iter().map(|&class| Some(CLASSES[class])));
    Ok(Table::new((0..columns).map(column).chain([target]).collect())?)
}

/// The most memory that the process has held, the table included. Linux only.
fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

/// Runs the job, and returns how many columns it kept or patterns it found.
fn run(job: &str, table: &Table, threads: Option<usize>) -> Result<usize, Box<dyn Error>> {
    Ok(match job {
        "select" => {
            let mut options = SelectOptions { threads, ..SelectOptions::for_target("class") };
            (options.validation.folds, options.selection.resamples) = (0, 0);
            options.selection.confidence = Some(0.5);
            select(table, None, &options, &Silent)?.features.len()
        }
        "discover" => {
            let rules = RulesOptions { threads, ..RulesOptions::for_target("class") };
            let options = DiscoverOptions { rules, ..DiscoverOptions::default() };
            discover(table, None, &options, &Silent)?.select.features.len()
        }
        "tree" | "patterns" => {
            let mut options =
                PatternsOptions { threads, stream: job == "tree", ..PatternsOptions::default() };
            options.data.drop.push("class".into());
            let tree = TreeModel::fit(table, &options, &Silent)?;
            tree.row_patterns(threads)?.iter().max().map_or(0, |last| last + 1)
        }
        _ => return Err(USAGE.into()),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [job, rows, columns, threads @ ..] = args.as_slice() else { return Err(USAGE.into()) };
    let (rows, columns): (usize, usize) = (rows.parse()?, columns.parse()?);
    let threads = threads.first().map(|threads| threads.parse()).transpose()?;
    let table = generated(rows, columns)?;
    let started = Instant::now();
    let found = run(job, &table, threads)?;
    let figures = json!({
        "job": job,
        "rows": rows,
        "columns": columns,
        "threads": threads,
        "seconds": started.elapsed().as_secs_f64(),
        "table_bytes": 4 * rows * columns,
        "peak_bytes": peak_bytes(),
        "planted": columns.div_ceil(PLANTED_EVERY),
        "found": found,
    });
    println!("{figures}");
    Ok(())
}
