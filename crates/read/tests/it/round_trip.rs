//! A random table, written in each form, reads back as the table that was meant.

use csv::{QuoteStyle, Terminator, WriterBuilder};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use thumbrule_table::{Column, Numbers, Table, Values};

use crate::attempt;
use crate::writers::{self, Grid, delimited};

const LABELS: [&str; 12] = [
    "None",
    "<=50K",
    "a, b",
    "x;y",
    "say \"no\"",
    "two\nlines",
    "café crème",
    "Müller",
    "it's",
    "[0-10)",
    "p|q",
    "0<=X<200",
];

/// A column as text, and as it should be read.
fn random_column(
    name: String,
    rows: usize,
    rng: &mut ChaCha8Rng,
    sort: usize,
) -> (Vec<String>, Column) {
    let levels: Vec<&str> = LABELS.sample(rng, 3).copied().collect();
    let blanks = if sort == 0 { 0.0 } else { 0.1 };
    let mut cell = |row: usize| -> (String, f64) {
        if row > 1 && rng.random_bool(blanks) {
            return (String::new(), f64::NAN);
        }
        let number = match sort {
            0 => f64::from(rng.random_range(-400_000..400_000) * 2 + 1) / 100.0,
            1 => f64::from(rng.random_range(0..90)),
            2 => rng.random::<f64>() * 10_f64.powi(rng.random_range(-9..9)),
            3 => {
                let day = if row == 0 { 31 } else { rng.random_range(1..=31) };
                return (format!("1970-01-{day:02}"), f64::from(day - 1) * 86_400.0);
            }
            _ => return (levels.choose(rng).unwrap().to_string(), 0.0),
        };
        (number.to_string(), number)
    };
    let (cells, numbers): (Vec<String>, Vec<f64>) = (0..rows).map(&mut cell).unzip();
    let column = match sort {
        0..=2 => Column::number(name, numbers),
        3 => Column::new(name, Values::Date(Numbers::from(numbers))),
        _ => Column::category(name, cells.iter().map(|cell| Some(cell).filter(|c| !c.is_empty()))),
    };
    (cells, column)
}

fn random_table(rng: &mut ChaCha8Rng) -> (Grid, Table) {
    let (rows, width) = (rng.random_range(8..40), rng.random_range(3..8));
    let mut grid = vec![Vec::new(); rows + 1];
    let mut columns = Vec::new();
    for at in 0..width {
        let name = format!("{} {at}", ["dose (mg)", "größe", "a,b", "x"].choose(rng).unwrap());
        let sort = if at == 1 { 0 } else { rng.random_range(0..6) };
        let (cells, column) = random_column(name.clone(), rows, rng, sort);
        grid.iter_mut().zip([name].into_iter().chain(cells)).for_each(|(row, cell)| row.push(cell));
        columns.push(column);
    }
    (grid, Table::new(columns).unwrap())
}

fn edited(grid: &Grid, edit: impl Fn(&str) -> String) -> Grid {
    grid.iter().map(|row| row.iter().map(|cell| edit(cell)).collect()).collect()
}

fn respelt_numbers(grid: &Grid, thousands: &str, point: &str) -> Grid {
    edited(grid, |cell| match cell.parse::<f64>().ok().and(cell.split_once('.')) {
        Some((whole, fraction)) if whole.trim_start_matches('-').len() == 4 => {
            let (high, low) = whole.split_at(whole.len() - 3);
            format!("{high}{thousands}{low}{point}{fraction}")
        }
        Some((whole, fraction)) => format!("{whole}{point}{fraction}"),
        None => cell.to_owned(),
    })
}

fn layouts(grid: &Grid) -> Vec<(&'static str, Grid)> {
    let line = |text: &str| {
        let mut row = vec![String::new(); grid[0].len()];
        row[0] = text.to_owned();
        vec![row]
    };
    let each = |edit: &dyn Fn(usize, &[String]) -> Vec<String>| -> Grid {
        grid.iter().enumerate().map(|(at, row)| edit(at, row)).collect()
    };
    let index = |at: usize| at.checked_sub(1).map(|row| row.to_string()).unwrap_or_default();
    let day_first = |cell: &str| cell.strip_prefix("1970-01-").map(|day| format!("{day}/01/1970"));
    vec![
        ("plain", grid.clone()),
        ("title", [line("Study of 2024"), line(""), grid.clone()].concat()),
        ("notes", [grid.clone(), line(""), line("Source: the registry")].concat()),
        ("empty rows", [&grid[..3], &line(""), &grid[3..], &line(""), &line("")].concat()),
        ("repeated header", [&grid[..4], &grid[..1], &grid[4..]].concat()),
        ("empty columns", each(&|_, row| [&[String::new()], row, &[String::new()]].concat())),
        ("index", each(&|at, row| [&[index(at)], row].concat())),
        ("spaces", edited(grid, |cell| format!(" {cell} "))),
        ("NA", edited(grid, |cell| if cell.is_empty() { "NA" } else { cell }.to_owned())),
        ("day first", edited(grid, |cell| day_first(cell).unwrap_or(cell.to_owned()))),
    ]
}

fn forms(grid: &Grid) -> Vec<(&'static str, Vec<u8>)> {
    let with = |grid: &Grid, delimiter| delimited(grid, WriterBuilder::new().delimiter(delimiter));
    let ending = |end| delimited(grid, WriterBuilder::new().terminator(end));
    let csv = with(grid, b',');
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{csv}").encode_utf16().flat_map(bytes).collect()
    };
    vec![
        ("commas", csv.clone().into()),
        ("semicolons", with(grid, b';').into()),
        ("tabs", with(grid, b'\t').into()),
        ("pipes", with(grid, b'|').into()),
        ("sep line", format!("sep=;\n{}", with(grid, b';')).into()),
        ("decimal commas", with(&respelt_numbers(grid, "", ","), b';').into()),
        ("thousands points", with(&respelt_numbers(grid, ".", ","), b';').into()),
        ("thousands commas", with(&respelt_numbers(grid, ",", "."), b',').into()),
        (
            "all quoted",
            delimited(grid, WriterBuilder::new().quote_style(QuoteStyle::Always)).into(),
        ),
        ("CRLF", ending(Terminator::CRLF).into()),
        ("CR", ending(Terminator::Any(b'\r')).into()),
        ("mark", format!("\u{feff}{csv}").into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("Windows-1252", encoding_rs::WINDOWS_1252.encode(&csv).0.into()),
        ("gzip", writers::gzip(&csv)),
        ("xlsx", writers::xlsx(&[("Data", grid)])),
        ("ods", writers::ods(grid)),
    ]
}

#[test]
fn every_form_reads_back_the_same() {
    for seed in 0..20 {
        let (grid, expected) = random_table(&mut ChaCha8Rng::seed_from_u64(seed));
        let check = |form: &str, bytes: Vec<u8>| {
            let read =
                attempt(&bytes, json!({})).map(|reading| reading.table).map_err(|e| e.to_string());
            let text = String::from_utf8_lossy(&bytes);
            assert!(read.as_ref() == Ok(&expected), "seed {seed}, {form}:\n{text}\n{read:?}");
        };
        for (layout, grid) in layouts(&grid) {
            for (form, bytes) in forms(&grid) {
                check(&format!("{layout}, {form}"), bytes);
            }
        }
        check("ARFF", writers::arff(&grid).into());
        check("Parquet", writers::parquet(&writers::batch(&grid)));
        check("Feather", writers::feather(&writers::batch(&grid)));
    }
}

#[test]
fn damaged_text_never_panics() {
    const PIECES: [&str; 20] = [
        "\"", ",", ";", "\n", "\r", " ", "\t", "#", "!", "é", "\u{feff}", "1", "-", "(", "%", "{",
        "'", "sep=", "Total", "\0",
    ];
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let (mut read, mut refused) = (0, 0);
    for _ in 0..3000 {
        let mut grid = random_table(&mut rng).0;
        grid.truncate(rng.random_range(1..7));
        let csv = delimited(&grid, &mut WriterBuilder::new());
        let geo = format!(
            "!Series_title\tx\n!Sample_title\ta\n!series_matrix_table_begin\n{}",
            csv.replace(',', "\t")
        );
        let mut bytes = [&csv, &csv, &writers::arff(&grid), &geo, ""]
            .choose(&mut rng)
            .unwrap()
            .as_bytes()
            .to_vec();
        for _ in 0..rng.random_range(0..8) {
            let at = rng.random_range(0..=bytes.len());
            let end = bytes.len().min(at + rng.random_range(0..9));
            bytes.splice(at..end, PIECES.choose(&mut rng).unwrap().bytes());
        }
        match attempt(&bytes, json!({"transpose": rng.random_bool(0.2)})) {
            Ok(reading) => read += usize::from(reading.table.rows() > 0),
            Err(_) => refused += 1,
        }
    }
    assert!(
        read > 300 && refused > 300 && read + refused == 3000,
        "{read} read, {refused} refused"
    );
}
