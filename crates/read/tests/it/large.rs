//! Files of many blocks, against the csv crate and the standard library's parser.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use thumbrule_table::{Column, Kind, Table};

use crate::writers::{Grid, delimited};
use crate::{assert_refused, shown, table};

#[test]
fn blocks_split_anywhere_without_changing_a_cell() {
    const LABELS: [&str; 6] = ["a\nb", "\"q\"", "x,\"\ny", "5\" tall", "r\r\ns", "plain"];
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut grid: Grid = vec![["x", "label", "y", "padding"].map(String::from).to_vec()];
    grid.extend((0..70_000).map(|_| {
        let (x, y) = (rng.random::<f64>() - 0.5, rng.random::<f32>() * 1e9);
        let label = LABELS.choose(&mut rng).unwrap().to_string();
        vec![
            x.to_string(),
            label,
            format!("{y:e}"),
            "line\n".repeat(rng.random_range(1..20)) + "end",
        ]
    }));
    let cells = |at: usize| grid[1..].iter().map(move |row| &row[at]);
    let numbers = |at| cells(at).map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
    let expected = Table::new(vec![
        Column::number("x", numbers(0)),
        Column::category("label", cells(1).map(Some)),
        Column::number("y", numbers(2)),
        Column::category("padding", cells(3).map(Some)),
    ]);
    for (threads, end) in [(1, csv::Terminator::CRLF), (3, csv::Terminator::Any(b'\r'))] {
        let text = delimited(&grid, csv::WriterBuilder::new().terminator(end));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(Ok(pool.install(|| table(&text))) == expected);
    }
}

fn long_file(last_rows: &[u8]) -> Vec<u8> {
    [
        "code,x,place\n".as_bytes(),
        "01,1.5,here\n02,2.5,there\n".repeat(30_000).as_bytes(),
        last_rows,
    ]
    .concat()
}

#[test]
fn a_late_label_keeps_the_spelling_of_earlier_cells() {
    let table = table(long_file(b"other,3.5,here\n"));
    let code = table.column("code").unwrap();
    assert_eq!(code.kind(), Kind::Category);
    assert_eq!(code.labels().levels(), ["01", "02", "other"]);
}

#[test]
fn a_late_accent_is_decoded() {
    let table = table(long_file(b"01,3.5,caf\xe9 cr\xe8me\n"));
    assert!(shown(&table, "place").1.ends_with("there|café crème"));
}

#[test]
fn a_late_fault_names_its_line() {
    assert_refused(long_file(b"01,2\n02,3,here\n"), json!({}), &["line 60002 has 2 cells"]);
}

#[test]
fn rows_longer_than_a_block_are_read() {
    let row = |cell: &dyn Fn(usize) -> String| (0..40_000).map(cell).collect::<Vec<_>>().join(",");
    let mut lines = vec![row(&|at| format!("gene{at}"))];
    lines.extend((1..6).map(|sample| row(&|at| format!("{}.25", at * sample % 9973))));
    let table = table(lines.join("\n"));
    assert_eq!(table.columns().len(), 40_000);
    assert_eq!(shown(&table, "gene39999").1, "107.25|214.25|321.25|428.25|535.25");
}
