//! Damaged files give a table or a message, and never a panic. `FUZZ_ROUNDS` makes the run longer.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::writers::{batch, feather, grid, merged_xlsx, parquet};
use crate::{assert_refused, attempt};

const TEXTS: [&str; 6] = [
    "Title\n,Day 0,,Day 3,\nid,Hb,CRP,Hb,BP\n,g/dL,,,\nP1,1.5,\"2,5\",45%,120/80\nP2,<1,NA,.a,130/85\nTotal,3,,,\n",
    "sep=;\r\n\"a\";größe;d\r\n1,5;\"x \\\"y\\\"\";Feb-2018\r\n-999;é;01/02/2020 10:00+01\r\n",
    "\"a\" \"b\"\n\"1\" 2 $3\n\"2\" (4) €5\n",
    "record_id,redcap_repeat_instance,a,b\n1,,1,\n1,1,,2\n",
    "@relation r\n@attribute a numeric\n@attribute 'b c' {x,'y z'}\n@attribute d date \"yy-MM\"\n@data\n1,x,20-01,{2}\n{0 2,1 'y z'}\n",
    "!Series_title\t\"t\"\n!Sample_title\t\"a\"\t\"b\"\n!Sample_characteristics_ch1\t\"k: v\"\t\"w\"\n!series_matrix_table_begin\n\"ID_REF\"\t\"G1\"\t\"G2\"\n\"p\"\t1\t2\n!series_matrix_table_end\n",
];

fn damaged(file: &[u8], random: &mut ChaCha8Rng, keeps_length: bool) -> Vec<u8> {
    const PIECES: [&str; 18] = [
        "\"",
        "'",
        "\\",
        ",",
        "\t",
        "\n",
        "\r",
        " ",
        "{",
        "}",
        "%",
        "é",
        "€",
        ".",
        "-",
        "#",
        "1e999",
        "99999999999999999999",
    ];
    let mut bytes = file.to_vec();
    for _ in 0..random.random_range(1..5) {
        let at = random.random_range(0..bytes.len().max(1));
        let span = at..bytes.len().min(at + random.random_range(0..30));
        match if keeps_length { 0 } else { random.random_range(0..8) } {
            0 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte = random.random()),
            1 => bytes.truncate(at),
            2 | 3 => drop(bytes.drain(span)),
            4 => drop(bytes.splice(at..at, bytes[span].to_vec())),
            _ => drop(bytes.splice(at..at, PIECES.choose(random).unwrap().bytes())),
        }
    }
    bytes
}

#[test]
fn no_damage_causes_a_panic() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(500, |rounds| rounds.parse().unwrap());
    let cells = grid("a,b\n1,x\n2,y\n,x");
    let binaries =
        [parquet(&batch(&cells)), feather(&batch(&cells)), merged_xlsx(&cells, &["A3:A4"])];
    let options = [
        json!({}),
        json!({"transpose": true}),
        json!({"needed": ["a"], "kinds": {"a": "number", "d": "date"}, "skip_footer": 1}),
        json!({"header": false, "skip_rows": 1, "censored": "limit", "missing_codes": ["-999"]}),
    ];
    let (mut read, mut refused) = (0, 0);
    for seed in 0..rounds {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let files = TEXTS.iter().map(|text| (text.as_bytes(), false));
        for (file, is_binary) in files.chain([(&binaries[seed as usize % 3][..], true)]) {
            let (bytes, given) =
                (damaged(file, &mut random, is_binary), options.choose(&mut random).unwrap());
            match std::panic::catch_unwind(|| attempt(&bytes, given.clone())) {
                Ok(Ok(_)) => read += 1,
                Ok(Err(_)) => refused += 1,
                Err(_) => panic!("seed {seed}, {given}: {:?}", String::from_utf8_lossy(&bytes)),
            }
        }
    }
    assert!(read > rounds && refused > rounds, "{read} read, {refused} refused");
}

#[test]
fn a_footer_that_states_gigabytes_is_refused() {
    let mut bytes = feather(&batch(&grid("a\n1\n2")));
    let (rest, end) = bytes.split_last_chunk::<10>().unwrap();
    let length = arrow_ipc::reader::read_footer_length(*end).unwrap();
    let footer = arrow_ipc::root_as_footer(&rest[rest.len() - length..]).unwrap();
    let block = footer.recordBatches().unwrap().get(0).0;
    let at = bytes.windows(block.len()).rposition(|window| window == block).unwrap();
    bytes[at + 16..at + 24].copy_from_slice(&(4_i64 << 30).to_le_bytes());
    assert_refused(bytes, json!({}), &["footer points past its end"]);
}
