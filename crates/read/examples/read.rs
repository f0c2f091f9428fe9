//! Reads a table, and prints the time that took and its size: `read FILE [OPTIONS AS JSON]`.

use std::error::Error;
use std::time::Instant;

use thumbrule_read::{Source, read};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let source = Source::open(arguments.next().ok_or("name a file")?)?;
    let options = serde_json::from_str(arguments.next().as_deref().unwrap_or("{}"))?;
    let start = Instant::now();
    let table = read(&source, &options).map_err(|error| error.to_string())?.table;
    let seconds = start.elapsed().as_secs_f64();
    println!("{seconds:.3} s, {} rows, {} columns", table.rows(), table.columns().len());
    Ok(())
}
