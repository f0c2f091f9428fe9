//! The fast paths against naive oracles, on generated tables.

mod oracle;
mod selection;
mod settled;
mod tree;

use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use thumbrule_table::{Column, Table};

fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn random(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Nearly normal, with mean zero and variance one.
fn noise(random: &mut ChaCha8Rng) -> f64 {
    (0..3).map(|_| random.random_range(-1.0..1.0)).sum()
}

fn all_rows(table: &Table) -> Vec<u32> {
    (0..table.rows() as u32).collect()
}

fn numeric(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Table {
    let column = |column| {
        let values: Vec<f64> = (0..rows).map(|row| cell(row, column)).collect();
        Column::number(format!("x{column}"), values)
    };
    Table::new((0..columns).map(column).collect()).unwrap()
}

/// Numbers, few-valued numbers and categories, with blanks, repeated rows and dead columns.
fn mixed(rows: usize, columns: usize, seed: u64) -> Table {
    let mut random = random(seed);
    let column = |column: usize| {
        let name = format!("x{column}");
        let blanks = [0.0, 0.0, 0.0, 0.2, 0.2, 1.0][random.random_range(0..6)];
        let (kind, levels) = (random.random_range(0..3), random.random_range(1..6));
        let mut cell = |_| {
            let level = f64::from(random.random_range(0..levels));
            let value = if kind == 0 { noise(&mut random) } else { level };
            (!random.random_bool(blanks)).then_some(value)
        };
        let cells = (0..rows).map(&mut cell);
        match kind {
            2 => Column::category(name, cells.map(|cell| cell.map(|level| level.to_string()))),
            _ => Column::number(name, Vec::from_iter(cells.map(|cell| cell.unwrap_or(f64::NAN)))),
        }
    };
    let table = Table::new((0..columns).map(column).collect()).unwrap();
    table.take(&Vec::from_iter((0..rows).map(|_| random.random_range(0..rows as u32))))
}

fn labels(rows: usize, classes: u32, seed: u64) -> Vec<u32> {
    let mut random = random(!seed);
    (0..rows).map(|_| random.random_range(0..classes)).collect()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
