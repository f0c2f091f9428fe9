//! A column's origin tells another program how to get our values from the file.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use thumbrule_table::Values;

use crate::{table, table_with};

#[test]
fn the_recorded_repairs_give_every_value() {
    let styles: [fn(&str, u32, u32) -> String; 8] = [
        |sign, high, low| format!("{sign}{high}.{low}"),
        |sign, high, low| format!("{sign}{high}.{low}%"),
        |sign, high, low| format!("{sign}{high},{low}5 mg/dL"),
        |sign, high, low| format!("{sign}${high},{low:03}.50"),
        |sign, high, low| format!("{sign}{high}.{low:03},5 €"),
        |sign, high, low| format!("{}{high}\u{a0}{low:03}", sign.replace('-', "−")),
        |sign, high, _| if sign.is_empty() { format!("{high}") } else { format!("({high})") },
        |sign, high, low| format!("{}{high},{low}", sign.replace('-', "< ")),
    ];
    for seed in 0..80 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut cell = |_| match random.random_range(0..12) {
            at @ 0..3 => ["", "NA", "?"][at].to_owned(),
            at => styles[seed as usize % 8](
                if at == 3 { "-" } else { "" },
                random.random_range(1..99),
                random.random_range(0..9),
            ),
        };
        let cells: Vec<String> = (0..60).map(&mut cell).collect();
        let text =
            format!("k\tx\n{}", cells.iter().map(|c| format!("a\t{c}\n")).collect::<String>());
        let read = table_with(&text, json!({"censored": "limit"}));
        let column = read.column("x").unwrap();
        let (Values::Number(numbers), Some(origin)) = (column.values(), column.origin()) else {
            panic!("{text}")
        };
        assert_eq!((&origin.obstacle, origin.aliases.len()), (&None, 0), "{text}");
        for (row, cell) in cells.iter().enumerate() {
            let plain =
                origin.repairs.iter().fold(cell.clone(), |cell, (from, to)| cell.replace(from, to));
            match cell.is_empty() || origin.blanks.contains(cell) {
                true => assert!(column.is_blank(row)),
                false => assert_eq!(plain.parse(), Ok(numbers.get(row)), "{cell} {origin:?}"),
            }
        }
    }
}

#[test]
fn names_spellings_and_obstacles_are_recorded() {
    let read = table("\"age\n(years) \", ok,a,a,plain\n1,Yes,1,2,3\n2,Yes,1,2,3\n3,yes.,1,2,3\n");
    let origin = |name| read.column(name).unwrap().origin().cloned().unwrap_or_default();
    assert_eq!(origin("age (years)").header.unwrap(), "age\n(years) ");
    assert_eq!(origin("ok").header.unwrap(), " ok");
    assert_eq!(origin("ok").aliases, [("yes.".to_owned(), "Yes".to_owned())]);
    assert!(origin("a").obstacle.is_some() && origin("a_2").obstacle.is_some());
    assert!(origin("plain").is_plain());
}
